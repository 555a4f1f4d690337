"""No reading makes a claim hold. Which failure speaks for all, and the guesses that reach it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from flint import ctx

from checker.deciding.meaning.reading import Reading
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.values.compare import Relation, order
from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.terms import ONE
from checker.deciding.values.worlds import PRECISION
from checker.findings import Finding, FindingError
from checker.reading.printing import latex

# A symbol on one side only may be tied to the other unsaid, unless it cancels or a condition ties it.
_ABOUT_LONE_SYMBOLS = ("symbol_unknown", "sides_unrelated")


def conclusion(scope: Scope, claim: Claim, outcomes: Sequence[Outcome]) -> Outcome:
    """The most usual failing reading. If a guess reaches it, it is unsure, but keeps its counterexample."""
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
    chosen = replace(chosen, rivals=outcomes, guesses=list(_doubts(scope, claim, chosen, conditional)))
    return chosen.doubted(chosen.guesses[0]) if chosen.guesses else chosen


def _reading_of(outcome: Outcome) -> Reading:
    assert outcome.reading is not None
    return outcome.reading


def _by_usualness(scope: Scope, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The failures: by the topic that knows most of the step, then with a counterexample before without."""
    readings = map(_reading_of, outcomes)
    unknown = {r.topic: len(r.doubted_names("function_unknown")) for r in readings if not r.preset}

    def oddness(outcome: Outcome) -> tuple[int | bool, ...]:
        reading = _reading_of(outcome)
        is_guess = bool(reading.doubted_names("meaning_guessed"))
        is_numeric = outcome.relation is not None and not outcome.relation.tables
        uses_values = (outcome.conditional or is_numeric) and reading.choices.get("values") == "used"
        # The values of a name that was left opaque would go against its definition.
        is_opaque = (
            reading.choices.get("names in both rows") == "opaque" or "opaque" in reading.preset.values()
        )
        rank = scope.topics.index(reading.topic)
        return (
            scope.is_only_possible(reading.topic),
            is_opaque,
            unknown.get(reading.topic, 0),
            is_guess,
            rank,
            outcome.witness is None,
            not uses_values,
        )

    return sorted((o for o in outcomes if o.kind == "fails" and not o.carried), key=oddness)


def _doubts(scope: Scope, claim: Claim, chosen: Outcome, conditional: list[Outcome]) -> Iterator[Finding]:
    reading, relation = _reading_of(chosen), chosen.relation
    is_constant = relation is not None and not relation.right.tables and not varies(scope, relation)
    is_settled = chosen.conditional or is_constant
    # A part that both rows have, as it is, is no guess: whatever it stands for, the rest differs.
    left, right = (
        {latex(node) for node in side[0].walk() if node.op != "list"} for side in (claim.left, claim.right)
    )
    for doubt in reading.doubts:
        is_copied = doubt.code == "function_unknown" and doubt.values["name"] in left & right
        if not (is_copied or (is_settled and doubt.code in _ABOUT_LONE_SYMBOLS)):
            yield doubt
    # The step may rest on an assumption that no world could be made to meet.
    codes = {outcome.code for outcome in conditional if _reading_of(outcome).topic is reading.topic}
    if codes == {"no_solution"} and not reading.topic.unknowns:
        yield Finding("no_solution")
    if chosen.witness is None:
        known = scope.symbols.certain | scope.symbols.counts | scope.fixed | scope.domains.keys()
        yield from (
            Finding("shape_unknown", {"name": name}) for name in reading.own.values() if name not in known
        )


def varies(scope: Scope, relation: Relation) -> bool:
    """Whether the left side differs from world to world."""
    relation = replace(relation, guard=ONE)  # few of these worlds may meet the stated inequalities
    worlds = (scope.world(relation.layout, seed, "plain") for seed in range(4))
    with ctx.workprec(PRECISION), suppress(FindingError):
        values = [evaluate(relation.left, w, at) for w in worlds for at in islice(relation.assignments(w), 2)]
        return any(order(values[0], value, 0) != "=" for value in values)
    return True
