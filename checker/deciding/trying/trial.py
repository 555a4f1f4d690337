"""Tries a claim under every reasonable reading. It holds if it does in one, and fails if it does in all."""

import heapq
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count

from flint import arb, ctx

from checker.deciding.meaning.interpret import Interpreter
from checker.deciding.meaning.opaque import HIDDEN
from checker.deciding.meaning.reading import Reading
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying import conditions
from checker.deciding.trying.claims import DERIVATIVES, Claim, read_claim, settled
from checker.deciding.trying.failures import conclusion
from checker.deciding.trying.outcome import Outcome, unsure
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.compare import Relation, Witness, search, search_grid
from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.terms import ONE, ZERO
from checker.deciding.values.worlds import PRECISION
from checker.findings import Finding, FindingError
from checker.reading.printing import latex
from checker.topics.general import GENERAL
from checker.topics.meanings import SHORTHAND, Table, Topic

MAX_READINGS = 250
_ENOUGH_READINGS = 10  # to go by, if the work runs out
_FOR_SOLVING = 6  # times the usual work, where a topic says what its conditions are solved for
_BEFORE_ACCUSING = 2  # times the usual work
_FAR_APART = 3  # with more symbols than this on one side only, a statement is no identity
MAX_ODDITY = 3  # a reasonable reading departs from the usual one in at most this many ways
_FATAL = ("too_much_work", "too_deep")
_MEANINGLESS = ("lengths_differ", "cannot_multiply", "vector_with_matrix", "index_twice", "argument_missing")
# Readings are tried in order of cost. Any other option costs 1, and each less likely topic 1.5.
_COSTS = {
    **dict.fromkeys(SHORTHAND, 2.2),
    "subscript_dropped": 2.2,
    "written out": 0.3,
    "used": 0.7,
    "carried": 4,
    "under conditions": 5,
    "multiplier_solved": 8,
}
_NOT_ODD = {"under conditions", "carried", "used", "written out"}  # these only draw on what the text has said


@dataclass(order=True)
class _Candidate:
    cost: float
    serial: int
    topic: Topic = field(compare=False)
    preset: dict[str, str] = field(compare=False)
    oddity: int = field(compare=False)
    has_sound_parent: bool = field(default=False, compare=False)
    apart: int = field(default=0, compare=False)  # in its parent


@dataclass
class _Memory:
    outcome: Outcome | None = None
    budget: tuple[int, frozenset[object]] = 0, frozenset()  # as the trial left it


def check(scope: Scope, claim: Claim, use_conditions: bool = True, oddity: int | None = None) -> Outcome:
    """The outcome of a claim. It spends from the scope's budget, which the caller refills for each step."""
    how = claim, use_conditions, oddity or MAX_ODDITY
    outcome = _recalled(scope, *how) if scope.fixed else _tried(scope, *how)
    return replace(outcome, scope=scope.copy()) if outcome.rivals else outcome


def check_thoroughly(scope: Scope, claim: Claim) -> Outcome:
    """With more work allowed, for a step whose readings ran out."""
    scope.budget.refill()
    scope.budget.left *= _BEFORE_ACCUSING
    return _tried(scope, claim, claim.left[0].op not in DERIVATIVES, MAX_ODDITY, is_thorough=True)


def _recalled(scope: Scope, claim: Claim, use_conditions: bool, most_odd: int) -> Outcome:
    """In an exercise a step comes again: from a classmate, or each time that an answer is edited."""
    budget = scope.budget
    memory = memory_of(scope.snapshot(), budget, budget.left, budget.paid, claim, use_conditions, most_odd)
    known = memory.outcome
    if known and all(rival.witness.world.may_be_shared for rival in known.rivals if rival.witness):
        budget.left, budget.paid = memory.budget
        return known
    memory.outcome = _tried(scope, claim, use_conditions, most_odd)
    memory.budget = budget.left, budget.paid
    return memory.outcome


@lru_cache(maxsize=1024)  # about 100 MB
def memory_of(*question: object) -> _Memory:
    return _Memory()


def _tried(
    scope: Scope, claim: Claim, use_conditions: bool, most_odd: int, is_thorough: bool = False
) -> Outcome:
    tried: list[Outcome] = []
    if claim.derived and scope.topics[0] is not GENERAL and not scope.fixed:
        scope.budget.left = scope.budget.operations * (_FOR_SOLVING if scope.topics[0].unknowns else 2)
    try:
        with ctx.workprec(PRECISION):
            for outcome in _outcomes(scope, claim, use_conditions, most_odd):
                if outcome.kind == "holds":
                    return outcome
                tried.append(outcome)
            return conclusion(scope, claim, tried)
    except FindingError as error:
        is_solved = any(one.conditional and one.witness for one in tried)
        if len(tried) >= _ENOUGH_READINGS and (is_solved or not claim.derived):
            scope.budget.refill()
            with ctx.workprec(PRECISION), suppress(FindingError):
                if (found := conclusion(scope, claim, tried)).kind == "unsure":
                    return found
                if not scope.fixed:  # the writer's reading may be among those not reached
                    return replace(found, is_cut_short=not (is_solved or is_thorough))
        failure = next((one for one in tried if one.witness), Outcome("unsure"))
        return replace(failure.doubted(error.finding), rivals=tried * bool(failure.witness))
    except RecursionError:
        return unsure("too_deep")


def check_one(scope: Scope, claim: Claim, topic: Topic, preset: Mapping[str, str]) -> Outcome:
    """The outcome under one reading alone, with no conditions."""
    try:
        with ctx.workprec(PRECISION):
            return attempt(Interpreter(scope, topic, preset, claim.left[:1] + claim.right[:1]), claim)
    except (FindingError, RecursionError):
        return unsure("too_much_work")


def _outcomes(scope: Scope, claim: Claim, use_conditions: bool, most_odd: int) -> Iterator[Outcome]:
    """One for each reading, the most usual first. Each choice met along the way opens further readings."""
    serial, seen = count(), dict[object, Outcome]()
    queue = [
        _Candidate(1.5 * n, next(serial), topic, {}, _oddity_of(scope, topic))
        for n, topic in enumerate(scope.topics)
    ]
    fewest_unknown, usually_unusable = math.inf, dict[Topic, set[str]]()
    for _ in range(MAX_READINGS if scope.fixed or claim.derived else MAX_READINGS // 3):
        if not queue:
            return
        candidate = heapq.heappop(queue)
        it = Interpreter(scope, candidate.topic, candidate.preset, claim.left[:1] + claim.right[:1])
        outcome, reading = attempt(it, claim, use_conditions, seen), it.reading
        unusable = reading.doubted_names("definition_unusable")
        if not unusable <= usually_unusable.setdefault(candidate.topic, unusable):
            continue  # a reading that breaks the writer's own definitions is not the writer's
        yield outcome
        is_sound, apart = outcome.relation is not None, _apart(outcome)
        if not candidate.preset and candidate.topic is not GENERAL:
            unknown = len(reading.doubted_names("function_unknown"))
            if unknown > fewest_unknown:
                continue  # a likelier topic knows more of the step's functions
            fewest_unknown = unknown if is_sound else fewest_unknown
        # An odd option that did nothing to bring the sides together is not combined with another.
        is_idle = (
            0 < candidate.apart <= apart
            and not scope.fixed
            and not _NOT_ODD.issuperset(candidate.preset.values())
        )
        is_idle |= apart > _FAR_APART and claim.stands_alone and not (claim.derived or scope.fixed)
        oddity = candidate.oddity + (candidate.has_sound_parent and not is_sound)
        for key, option in reading.alternatives():
            odder = oddity + (option not in _NOT_ODD)
            if option == "under conditions" and not claim.derived:
                odder += most_odd - 1  # solving is dear, and this row does not ask for it
            if odder <= most_odd and not (is_idle and option not in _NOT_ODD):
                cost = candidate.cost + _COSTS.get(option, 1) * (
                    2 if candidate.topic is not scope.topics[0] else 1
                )
                preset = candidate.preset | {key: option}
                heapq.heappush(
                    queue, _Candidate(cost, next(serial), candidate.topic, preset, odder, is_sound, apart)
                )
    if any(len(one.preset) < 2 and one.topic is scope.topics[0] for one in queue):
        raise FindingError("too_many_readings")


def _oddity_of(scope: Scope, topic: Topic) -> int:
    return 2 if scope.is_only_possible(topic) else min(scope.topics.index(topic), 1)


def strangers(reading: Reading, tables: frozenset[Table]) -> set[str]:
    """The writer's symbols and unknown functions among some tables."""
    return {
        table.name.partition(" ")[0] for table in tables if table in reading.own or table.name[0] == HIDDEN
    }


def _apart(outcome: Outcome) -> int:
    """How many of those stand on one side only."""
    if outcome.relation is None or outcome.reading is None or outcome.conditional:
        return 0
    return len(strangers(outcome.reading, outcome.relation.left.tables ^ outcome.relation.right.tables))


def attempt(
    it: Interpreter,
    claim: Claim,
    use_conditions: bool = False,
    seen: dict[object, Outcome] | None = None,
) -> Outcome:
    """The outcome under one reading. `seen` spares evaluating the same terms again."""
    seen, preset = {} if seen is None else seen, it.reading.preset
    try:
        sides = read_claim(it, claim)
        is_lost = sides.left is ZERO and claim.left[0].op in DERIVATIVES
        is_usual = not preset and it.topic is it.scope.topics[0]
        if is_lost and (not is_usual or claim.right[0].names()):
            # This reading lost the dependence, and 0 = 0 would show nothing.
            raise FindingError("dependence_unclear", name=latex(claim.left[0].args[-1]))
        assumed = conditions.in_force(it, claim, sides) if use_conditions else None
        relation, *equations = settled(it, [assumed.claim, *assumed.equations] if assumed else [sides])
        key = (relation, *equations)
        if key not in seen:
            found = conditions.search(it, relation, equations) if equations else _search(it, relation)
            seen[key] = _as_outcome(found)
        is_emptied = not {"written out", "under conditions"}.issuperset(preset.values())
        may_be_empty = is_emptied or it.reading.doubted_names("dependence_unclear")
        if seen[key].kind == "holds" and may_be_empty and _is_empty(it, claim, relation):
            raise FindingError("vacuous")
        return replace(seen[key], reading=it.reading, relation=relation, conditional=bool(equations))
    except FindingError as error:
        code = error.finding.code
        if code in _FATAL:
            raise
        cannot_be_meant = isinstance(error, ShapeError) and (code in _MEANINGLESS or "_equated_with_" in code)
        return Outcome("fails" if cannot_be_meant else "unsure", it.reading, finding=error.finding)


def _is_empty(it: Interpreter, claim: Claim, relation: Relation) -> bool:
    """Whether the reading has made 0 of two sides that both have symbols."""
    if not all(side[0].names() for side in (claim.left, claim.right)) or relation.sign != "=":
        return False
    return conditions.is_vacuous(relation, it.scope.world(relation.layout, 0, "positive"), even_zero=True)


def _search(it: Interpreter, relation: Relation) -> Witness | bool:
    found = search(relation, it.scope.worlds_for(relation), relation.worlds_wanted)
    if found is False and relation.guard is not ONE:  # what holds everywhere holds where no world was found
        everywhere = replace(relation, guard=ONE)
        found = search(everywhere, it.scope.worlds_for(relation), relation.worlds_wanted) is True
    if found is False and _overflows(it, relation):
        raise FindingError("number_too_large")
    if found is True and relation.sign != "=":
        return search_grid(relation, it.scope.world(relation.layout, 0, "plain")) or True
    return found


def _overflows(it: Interpreter, relation: Relation) -> bool:
    """Whether a power of a positive number has no value, though its base and exponent have."""
    world = it.scope.world(relation.layout, 0, "plain")
    for part in (*relation.left.walk(), *relation.right.walk()):
        if not part.free and (part.op == "pow" or (part.op, part.data) == ("fn", "exp")):
            value, *operands = (arb(evaluate(term, world, {})) for term in (part, *part.args))
            if not value.is_finite() and operands[0] > 0 and all(one.is_finite() for one in operands):
                return True
    return False


def _as_outcome(found: Witness | Finding | bool) -> Outcome:
    if isinstance(found, Witness):
        return Outcome("fails", witness=found)
    if isinstance(found, Finding):
        return Outcome("unsure", finding=found)
    return Outcome("holds") if found else unsure("undefined")
