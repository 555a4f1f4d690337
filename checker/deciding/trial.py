"""Tries a claim under every reasonable reading. It holds if it does in one, and fails only if it does in all."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Literal

from flint import ctx

from checker.deciding import conditions
from checker.deciding.axes import ShapeError
from checker.deciding.claims import DERIVATIVES, Claim, read_claim, settled
from checker.deciding.compare import Relation, Witness, order, search, search_grid
from checker.deciding.evaluate import PRECISION, evaluate
from checker.deciding.interpret import Interpreter
from checker.deciding.scope import Scope
from checker.deciding.terms import ZERO
from checker.findings import Finding, FindingError
from checker.reading.printing import latex
from checker.topics.meanings import SHORTHAND, Topic

MAX_READINGS = 250
MAX_ODDITY = 3  # a reasonable reading departs from the usual one in at most this many ways
_HOPELESS = ("optimum", "dots_unclear", "indefinite_integral")  # no other reading would help
_FATAL = ("too_much_work", "too_deep")
# A literal reading is preferred to one that carries a slip, and both to the textbook's shorthand.
_COSTS = {"under conditions": 5, "carried": 4, **dict.fromkeys(SHORTHAND, 2.2), "multiplier_solved": 8}


@dataclass
class Outcome:
    kind: Literal["holds", "fails", "unsure"]
    reading: Interpreter | None = None
    relation: Relation | None = None
    witness: Witness | None = None
    finding: Finding | None = None  # why it is unsure, or why it cannot be meant
    conditional: bool = False  # it was judged in worlds that meet the conditions
    scope: Scope | None = None  # for a failure: what had been said by then, to try edits against
    rivals: Sequence["Outcome"] = ()  # for a failure: the outcome under each reading

    @property
    def is_loose(self) -> bool:
        return self.kind == "holds" and self.reading is not None and bool(self.reading.shorthand)

    @property
    def rests_on_conditions(self) -> bool:
        return self.conditional or self.is_loose

    @property
    def carried(self) -> bool:
        return self.reading is not None and "carried" in self.reading.choices.values()


@dataclass(order=True)
class _Pending:
    cost: float
    serial: int
    topic: Topic = field(compare=False)
    preset: dict[str, str] = field(compare=False)
    oddity: int = field(compare=False)
    was_sound: bool = field(default=False, compare=False)  # the reading that it departs from could be evaluated


def unsure(code: str, **values: str) -> Outcome:
    return Outcome("unsure", finding=Finding(code, values))


def check(scope: Scope, claim: Claim, use_conditions: bool = True, oddity: int | None = None) -> Outcome:
    """The outcome of a claim. It spends from the scope's budget, which the caller refills for each step."""
    failures: list[Outcome] = []
    try:
        with ctx.workprec(PRECISION):
            for outcome in _outcomes(scope, claim, use_conditions, oddity or MAX_ODDITY):
                if outcome.kind == "holds" or (not failures and outcome.finding and outcome.finding.code in _HOPELESS):
                    return outcome
                failures.append(outcome)
            outcome = _conclusion(scope, claim, failures)
        return replace(outcome, scope=scope.copy(), rivals=failures) if outcome.kind == "fails" else outcome
    except FindingError as error:
        return Outcome("unsure", finding=error.finding)
    except RecursionError:
        return Outcome("unsure", finding=Finding("too_deep"))


def check_one(reading: Interpreter, claim: Claim) -> Outcome:
    """The outcome under one reading alone, with no conditions."""
    try:
        with ctx.workprec(PRECISION):
            return attempt(reading, claim)
    except (FindingError, RecursionError):
        return unsure("too_much_work")


def _outcomes(scope: Scope, claim: Claim, use_conditions: bool, most_odd: int) -> Iterator[Outcome]:
    """One for each reading, the most usual first. Each choice met along the way opens further readings."""
    serial, seen = count(), dict[object, Outcome]()
    queue = [_Pending(1.5 * rank, next(serial), topic, {}, min(rank, 1)) for rank, topic in enumerate(scope.topics)]
    fewest_unknown, usually_unusable = math.inf, dict[Topic, set[str]]()
    for _ in range(MAX_READINGS):
        if not queue:
            return
        pending = heapq.heappop(queue)
        reading = Interpreter(scope, pending.topic, pending.preset, claim.left[:1] + claim.right[:1])
        outcome = attempt(reading, claim, use_conditions, seen)
        unusable = {doubt.values["name"] for doubt in reading.doubts if doubt.code == "definition_unusable"}
        if not unusable <= usually_unusable.setdefault(pending.topic, unusable):
            continue  # a reading that breaks the writer's own definitions is not the writer's
        yield outcome
        is_sound = outcome.relation is not None
        if not pending.preset:
            # A topic that knows fewer of the step's functions than a likelier one is not worth varying.
            if reading.unknown_functions > fewest_unknown:
                continue
            fewest_unknown = reading.unknown_functions if is_sound else fewest_unknown
        oddity = pending.oddity + (pending.was_sound and not is_sound)
        settled_forks = max((n + 1 for n, (key, _) in enumerate(reading.forks) if key in pending.preset), default=0)
        for key, options in reading.forks[settled_forks:]:
            for option in options[1:]:
                odder = oddity + (option not in ("under conditions", "carried", "used"))
                if option == "under conditions" and not claim.derived:
                    odder += most_odd - 1  # solving is dear, and this row does not ask for it
                if odder <= most_odd:
                    cost, preset = pending.cost + _COSTS.get(option, 1), pending.preset | {key: option}
                    heapq.heappush(queue, _Pending(cost, next(serial), pending.topic, preset, odder, is_sound))
    if any(len(pending.preset) < 2 for pending in queue):
        raise FindingError("too_many_readings")


def attempt(reading: Interpreter, claim: Claim, use_conditions: bool = False, seen: dict[object, Outcome] | None = None) -> Outcome:
    """The outcome under one reading. `seen` spares evaluating the same terms again."""
    scope, seen = reading.scope, {} if seen is None else seen
    try:
        sides = read_claim(reading, claim)
        if sides.left is ZERO and claim.left[0].op in DERIVATIVES and claim.right[0].names():
            raise FindingError("dependence_unclear", name=latex(claim.left[0].args[-1]))  # 0 = 0 would show nothing
        assumed = conditions.in_force(reading, claim, sides) if use_conditions else None
        relation, *equations = settled(reading, [assumed.claim, *assumed.equations] if assumed else [sides])
        key = (relation, *equations)
        if key not in seen:
            if equations:
                result = conditions.search(reading, relation, equations)
            else:
                worlds = (scope.world(relation.layout, *plan) for plan in relation.plan())
                result = search(relation, worlds, relation.worlds_wanted)
                if result is True and relation.sign != "=":
                    result = search_grid(relation, scope.world(relation.layout, 0, "plain")) or True
            seen[key] = _outcome(result)
        return replace(seen[key], reading=reading, relation=relation, conditional=bool(equations))
    except FindingError as error:
        if error.finding.code in _FATAL:
            raise
        is_meaningless = isinstance(error, ShapeError) and error.finding.code.count("_equated_with_") + (error.finding.code in _MEANINGLESS)
        return Outcome("fails" if is_meaningless else "unsure", reading, finding=error.finding)


_MEANINGLESS = ("lengths_differ", "cannot_multiply", "vector_with_matrix", "index_twice", "argument_missing")


def _outcome(result: Witness | Finding | bool) -> Outcome:
    if isinstance(result, Witness):
        return Outcome("fails", witness=result)
    if isinstance(result, Finding):
        return Outcome("unsure", finding=result)
    return Outcome("holds") if result else Outcome("unsure", finding=Finding("undefined"))


def _conclusion(scope: Scope, claim: Claim, outcomes: Sequence[Outcome]) -> Outcome:
    """No reading holds. The most usual reading that could be evaluated decides whether that is an accusation."""

    usual = {outcome.reading.topic: outcome.reading for outcome in outcomes if outcome.reading and not outcome.reading.preset}

    def usualness(outcome: Outcome) -> tuple[int, bool, int, bool, bool]:
        assert outcome.reading is not None
        is_numeric = outcome.relation is not None and not outcome.relation.left.tables | outcome.relation.right.tables
        uses_values = (outcome.conditional or is_numeric) and outcome.reading.choices.get("values") == "used"
        is_guess = any(doubt.code == "meaning_guessed" for doubt in outcome.reading.doubts)
        topic = outcome.reading.topic
        return usual[topic].unknown_functions, is_guess, scope.topics.index(topic), outcome.witness is None, not uses_values

    failed = sorted((outcome for outcome in outcomes if outcome.kind == "fails" and not outcome.carried), key=usualness)
    if not failed:
        return outcomes[0]
    if ambiguous := next((o for o in outcomes if o.finding and o.finding.code == "some_solutions"), None):
        return ambiguous
    chosen = failed[0]
    if chosen.witness is None and outcomes[0].kind != "fails":
        return outcomes[0]
    if claim.derived and (tried := [outcome for outcome in outcomes if outcome.conditional and not outcome.carried]):
        refuted = [outcome for outcome in tried if outcome.kind == "fails"]
        if not refuted:
            return tried[0]
        chosen = min(refuted, key=usualness)
    reading = chosen.reading
    assert reading is not None
    doubts = [doubt for doubt in reading.doubts if not (chosen.conditional and doubt.code in conditions.EXPLAINED)]
    unmet = [o.finding for o in outcomes if o.conditional and o.reading and o.reading.topic is reading.topic]
    if unmet and not reading.topic.unknowns and all(finding and finding.code == "no_solution" for finding in unmet):
        doubts.append(Finding("no_solution"))  # the step may rest on an assumption that could not be built into a world
    if not (chosen.conditional or scope.frozen) and _may_be_an_example(scope, claim, chosen):
        doubts.append(Finding("holds_in_some"))
    if chosen.witness is None and (guessed := [name for table, name in reading.own.items() if not _is_declared(scope, name)]):
        doubts.append(Finding("shape_unknown", {"name": guessed[0]}))
    rivals = (outcome for outcome in failed if outcome.reading and outcome.reading.topic is reading.topic)
    for outcome in () if doubts or chosen.conditional else islice(rivals, 6):
        doubts += _unstated_assumption(scope, outcome)
    return replace(chosen, kind="unsure", finding=doubts[0]) if doubts else chosen


def _may_be_an_example(scope: Scope, claim: Claim, outcome: Outcome) -> bool:
    """Numbers put in for symbols may come from a table or the prose. Only a constant can be refuted then."""
    relation, right = outcome.relation, claim.right[0]
    if relation is None or relation.sign != "=" or relation.left.tables <= relation.right.tables:
        return False
    has_decimals = any(node.op == "num" and "." in node.text for node in right.walk())
    is_number = not relation.right.tables and claim.left[0].op not in DERIVATIVES
    if not (has_decimals or is_number) or (right.text in ("0", "1") and not claim.stands_alone):
        return False
    worlds = [scope.world(relation.layout, seed, "plain") for seed in range(4)]
    values = [evaluate(relation.left, world, indices) for world in worlds for indices in islice(relation.assignments(world), 2)]
    return any(order(values[0], value, 0) != "=" for value in values)


def _is_declared(scope: Scope, name: str) -> bool:
    shapes = [shape for (shaped, _), shape in scope.shapes.items() if shaped == name]
    return all(axis[0] != "?" for shape in shapes for axis in shape) if shapes else name in scope.domains or name in "nNmdK"


def _is_reversed(scope: Scope, relation: Relation) -> bool:
    turned = replace(relation, left=relation.right, right=relation.left)
    return search(turned, (scope.world(relation.layout, *plan) for plan in turned.plan()), turned.worlds_wanted) is True


def _unstated_assumption(scope: Scope, outcome: Outcome) -> list[Finding]:
    """A step that holds once its undeclared symbols are positive, symmetric or sum to 1 may be meant so."""
    relation, reading = outcome.relation, outcome.reading
    if relation is None or reading is None or outcome.conditional:
        return []
    tables = relation.left.tables | relation.right.tables
    undeclared = sorted(reading.own[table] for table in tables if not table.domain.stated and table.name not in reading.axes)
    worlds = (scope.world(relation.layout, seed, "tame") for seed in range(40))
    is_loose_bound = relation.sign in "≤≥" and bool(undeclared) and len(tables & reading.own.keys()) > 2 and not _is_reversed(scope, relation)
    if is_loose_bound or (undeclared and search(relation, worlds, max(relation.worlds_wanted, 8)) is True):
        return [Finding("needs_declaration", {"names": ", ".join(undeclared)})]
    return []
