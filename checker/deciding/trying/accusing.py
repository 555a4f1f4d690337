"""No reading makes a claim hold. Whether that is enough to call it wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from checker.deciding.meaning.interpret import Interpreter
from checker.deciding.meaning.reading import USUAL_INDICES
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import DERIVATIVES, Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.values.compare import Relation, order, search
from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.terms import ONE
from checker.findings import Finding
from checker.reading.printing import latex
from checker.reading.tree import Node

# A symbol on one side only may be tied to the other unsaid, unless it cancels or a condition ties it.
_ABOUT_LONE_SYMBOLS = ("symbol_unknown", "sides_unrelated")
_USUAL_COUNTS = "nNmdK"


def conclusion(scope: Scope, claim: Claim, outcomes: Sequence[Outcome]) -> Outcome:
    """The most usual failing reading speaks for all. Any doubt about it makes the step undecided."""
    failed = _by_usualness(scope, outcomes)
    if not failed:
        return outcomes[0]
    if ambiguous := next((outcome for outcome in outcomes if outcome.code == "some_solutions"), None):
        return ambiguous
    chosen = next((outcome for outcome in failed if not outcome.conditional), failed[0])
    is_far_fetched = bool(_reading_of(chosen).preset) and _reading_of(chosen).topic is not scope.topics[0]
    if outcomes[0].kind != "fails" and (
        chosen.witness is None or (is_far_fetched and not chosen.conditional)
    ):
        return outcomes[0]
    conditional = [outcome for outcome in outcomes if outcome.conditional and not outcome.carried]
    if claim.derived and conditional:
        chosen = next((outcome for outcome in failed if outcome.conditional), conditional[0])
        if chosen.kind == "unsure":
            return chosen
    topic = _reading_of(chosen).topic
    doubts = _doubts(
        scope,
        claim,
        chosen,
        failed=[outcome for outcome in failed if _reading_of(outcome).topic is topic],
        conditional=[outcome for outcome in conditional if _reading_of(outcome).topic is topic],
    )
    doubt = next(doubts, None)
    return chosen.doubted(doubt) if doubt else chosen


def _reading_of(outcome: Outcome) -> Interpreter:
    assert outcome.reading is not None
    return outcome.reading


def _by_usualness(scope: Scope, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The failures: by the topic that knows most of the step, then with a counterexample before without."""
    readings = map(_reading_of, outcomes)
    unknown = {r.topic: len(r.doubted_names("function_unknown")) for r in readings if not r.preset}

    def oddness(outcome: Outcome) -> tuple[int, bool, int, bool, bool]:
        reading = _reading_of(outcome)
        is_guess = bool(reading.doubted_names("meaning_guessed"))
        is_numeric = outcome.relation is not None and not outcome.relation.tables
        uses_values = (outcome.conditional or is_numeric) and reading.choices.get("values") == "used"
        rank = scope.topics.index(reading.topic)
        return unknown[reading.topic], is_guess, rank, outcome.witness is None, not uses_values

    return sorted((o for o in outcomes if o.kind == "fails" and not o.carried), key=oddness)


def _doubts(
    scope: Scope, claim: Claim, chosen: Outcome, failed: list[Outcome], conditional: list[Outcome]
) -> Iterator[Finding]:
    reading = _reading_of(chosen)
    relation = chosen.relation
    is_constant = relation is not None and not relation.right.tables and not _varies(scope, relation)
    is_settled = chosen.conditional or is_constant
    yield from (doubt for doubt in reading.doubts if not (is_settled and doubt.code in _ABOUT_LONE_SYMBOLS))
    # The step may rest on an assumption that no world could be made to meet.
    if conditional and not reading.topic.unknowns and all(o.code == "no_solution" for o in conditional):
        yield Finding("no_solution")
    if chosen.witness is None:
        guessed = (name for name in reading.own.values() if not _has_declared_shape(scope, name))
        yield from (Finding("shape_unknown", {"name": name}) for name in guessed)
    if chosen.conditional:
        if not scope.frozen:
            yield from _entries_passed_over(scope, claim)
        return
    if relation and not scope.frozen:
        if _may_be_an_example(scope, claim, relation, reading):
            yield Finding("holds_in_some")
        yield from _merged_symbols(claim)
        # In Σ y_k log p_k = log p_c, the new index says what the vanished symbol did.
        is_summed = any(node.op == "big" for node in claim.left[0].walk())
        if is_summed and relation.left.tables - relation.right.tables:
            picked = (relation.right.free - relation.left.free) & USUAL_INDICES - claim.left[0].names()
            yield from (Finding("symbol_unknown", {"name": name}) for name in sorted(picked))
    for outcome in failed[:6]:
        if outcome.relation and not outcome.conditional:
            yield from _unstated_assumption(scope, _reading_of(outcome), outcome.relation)


def _has_declared_shape(scope: Scope, name: str) -> bool:
    shapes = [shape for (shaped, _), shape in scope.shapes.items() if shaped == name]
    if shapes:
        return all(axis[0] != "?" for shape in shapes for axis in shape)
    return name in scope.domains or name in _USUAL_COUNTS


def _entries_passed_over(scope: Scope, claim: Claim) -> Iterator[Finding]:
    """Writers state the equation for p_3, and take those for p_4 and p_5 as read."""

    def entries(*trees: Node) -> set[Node]:
        refs = (node for tree in trees for node in tree.walk() if node.op == "ref")
        return {node for node in refs if node.subs and node.subs[0].op == "num"}

    stated = entries(*(side for one in scope.contexts[0].conditions for side in (one.left, one.right)))
    for entry in sorted(entries(claim.left[0], claim.right[0]) - stated, key=latex):
        if sum(other.text == entry.text for other in stated) > 2:
            yield Finding("symbol_new", {"name": latex(entry)})


def _merged_symbols(claim: Claim) -> Iterator[Finding]:
    """A bare θ that takes the place of θ_1 and θ_2 may be a new name for their difference."""
    left, right = (
        {node for node in side[0].walk() if node.op == "ref"} for side in (claim.left, claim.right)
    )
    for name in sorted(node.text for node in right - left if node.is_letter):
        old, kept = ({node for node in side if node.text == name and node.subs} for side in (left, right))
        if len(old) == 2 and not kept and all(node.subs[0].op == "num" for node in old):
            yield Finding("symbol_unknown", {"name": name})


def _may_be_an_example(scope: Scope, claim: Claim, relation: Relation, reading: Interpreter) -> bool:
    """Numbers put in for symbols may come from a table or the prose. Only a constant can be refuted then."""
    # With stated values put in, a sum may still run over more or fewer outcomes than the example has.
    is_filled_in = not relation.tables and reading.choices.get("values") == "used"
    if relation.sign != "=" or (relation.left.tables <= relation.right.tables and not is_filled_in):
        return False
    has_decimals = any(node.op == "num" and "." in node.text for node in claim.right[0].walk())
    is_number = not relation.right.tables and claim.left[0].op not in DERIVATIVES
    return (has_decimals or is_number) and _varies(scope, relation)


def _varies(scope: Scope, relation: Relation) -> bool:
    """Whether the left side differs from world to world."""
    relation = replace(relation, guard=ONE)  # few of these worlds may meet the stated inequalities
    worlds = (scope.world(relation.layout, seed, "plain") for seed in range(4))
    values = [evaluate(relation.left, w, at) for w in worlds for at in islice(relation.assignments(w), 2)]
    return any(order(values[0], value, 0) != "=" for value in values)


def _unstated_assumption(scope: Scope, reading: Interpreter, relation: Relation) -> Iterator[Finding]:
    """A step that holds once its undeclared symbols are positive, symmetric or sum to 1 may be meant so."""
    own = relation.tables & reading.own.keys()
    is_open = (t for t in own if not t.domain.stated or (t.may_be_weights and not scope.frozen))
    undeclared = sorted(reading.own[t] for t in is_open if t.name not in reading.axes)
    if not undeclared:
        return
    # A bound in many symbols may hold for suitable constants, unless it is simply the wrong way round.
    turned = replace(relation, left=relation.right, right=relation.left)
    is_bound = relation.sign in "≤≥" and len(own) > 2
    may_hold = is_bound and search(turned, scope.worlds_for(turned), turned.worlds_wanted) is not True
    tame = (scope.world(relation.layout, seed, "tame") for seed in range(40))
    if may_hold or search(relation, tame, max(relation.worlds_wanted, 8)) is True:
        yield Finding("needs_declaration", {"names": ", ".join(undeclared)})
