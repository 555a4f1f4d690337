"""When a step that fails is called wrong. docs/verdicts.md gives the reasons."""

from collections.abc import Callable
from dataclasses import replace

from checker.deciding.judging import evidence
from checker.deciding.judging.circumstances import circumstance
from checker.deciding.judging.constants import but_for_a_constant
from checker.deciding.judging.evidence import Place
from checker.deciding.judging.guesses import guess_about, is_plain, only_rearranges
from checker.deciding.judging.supposing import holds_for_some_signs, under_properties
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check_thoroughly
from checker.findings import Finding

Policy = Callable[[Scope, Claim, Outcome, Place], Outcome]

# With one of these, the counterexample may be none.
_FATAL_GUESSES = ("approximation", "limit", "plus_or_minus", "no_solution", "may_be_reused", "names_equated")
# A writer who meant one of these would drop the factor that it makes 1, and not just its power.
_NO_REASON_FOR_A_POWER = ("holds_if_unit", "holds_if_orthonormal", "holds_if_orthogonal")
_UNSOLVED = ("some_solutions", "no_solution", "too_much_work")


def in_an_exercise(scope: Scope, claim: Claim, outcome: Outcome, place: Place) -> Outcome:
    """The statement says all that may be assumed, so a counterexample that no guess reaches is enough."""
    if outcome.kind != "fails":
        return outcome
    if supposed := under_properties(scope, claim, outcome):
        return supposed
    why = circumstance(scope, place.chain, claim, outcome)
    if why and why.code in ("case_in_words", "denied"):
        return outcome.explained(why)
    if not claim.stands_alone or outcome.conditional or only_rearranges(scope, claim, outcome):
        return outcome
    # A lone equation may speak of the point under study, as Z = … does of Z(α) at its minimum.
    return evidence.any_repair(claim, outcome, place) or outcome.explained(Finding("holds_in_some"))


def _accused(failure: Outcome) -> Outcome:
    return replace(failure, kind="fails", finding=None if failure.witness else _cause(failure))


def _cause(failure: Outcome) -> Finding | None:
    """Why a row has no meaning, which a doubt may have taken the place of."""
    return next(one.finding for one in failure.rivals if one.reading is failure.reading)


def in_notes(scope: Scope, claim: Claim, outcome: Outcome, place: Place) -> Outcome:
    """A writer assumes much without saying so. Unless the step is plain, a counterexample is not enough."""
    verdict = _on_evidence(scope, claim, outcome, place)
    if verdict.is_open and not claim.stands_alone and (outcome.conditional or outcome.code in _UNSOLVED):
        return evidence.repair_without_conditions(scope, claim, place) or verdict
    if verdict.kind != "fails" or not outcome.is_cut_short:
        return verdict
    second_look = check_thoroughly(scope, claim)
    return verdict if second_look.rivals else second_look


def _on_evidence(scope: Scope, claim: Claim, outcome: Outcome, place: Place) -> Outcome:
    failure = outcome
    if outcome.rivals:
        outcome = (
            but_for_a_constant(scope, claim, outcome) or under_properties(scope, claim, outcome) or outcome
        )
    if outcome.code in _NO_REASON_FOR_A_POWER and not claim.stands_alone:
        return evidence.lost_power(claim, _accused(failure), place) or outcome
    if not outcome.rivals:
        return outcome
    guesses = [*filter(None, [outcome.finding if outcome.kind == "unsure" else None]), *outcome.guesses]
    guesses += filter(None, [guess_about(scope, claim, outcome, place.chain)])
    codes, accused = {guess.code for guess in guesses}, _accused(outcome)
    undecided = outcome.doubted(guesses[0] if guesses else Finding("may_rest_on_more"))
    if why := circumstance(scope, place.chain, claim, outcome):
        is_vague = why.code == "remainder_left_out"  # many gaps vanish in some limit
        return (is_vague and evidence.small_repair(claim, accused, place, {why.code})) or outcome.explained(
            why
        )
    if holds_for_some_signs(scope, outcome):
        return outcome.explained(Finding("holds_in_some"))
    if not codes.isdisjoint(_FATAL_GUESSES):
        return undecided
    plain = not guesses and is_plain(scope, claim, outcome, place.chain)
    if plain and only_rearranges(scope, claim, outcome):
        return accused
    return (
        (plain and evidence.any_repair(claim, accused, place))
        or evidence.small_repair(claim, accused, place, codes)
        or ("optimum" not in codes and evidence.repair_of_definition(scope, claim, accused, place))
        or evidence.neighbours_agree(scope, claim, accused, place, codes)
        or evidence.unlike_both_neighbours(scope, claim, accused, place)
        or undecided
    )
