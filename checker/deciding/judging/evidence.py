"""What shows that a failing step is a slip, and does not rest on something unsaid.

Each rule gives the failure, with all that it found out about the slip, or None.
"""

from collections import Counter
from dataclasses import dataclass, replace

from checker.deciding.meaning.scope import Scope
from checker.deciding.repair.search import diagnose, features, find_slip
from checker.deciding.trying.claims import DERIVATIVES, Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check, strangers
from checker.deciding.values.terms import ONE
from checker.findings import Diagnosis
from checker.reading.chains import Chain, Row
from checker.reading.tree import Node

# No assumption that a writer leaves unsaid is undone by one of these edits. Each has the operator that it
# brings back, and is tried first if the row has fewer of that than the row before.
_SLIPS_OF_THE_PEN = {
    "sign": "",
    "log_missing": "log",
    "series_wrong": "series",
    "inverse_missing": "inverse",
    "power_missing": "pow",
    "constant_missing": "frac",
    "exponent_sign": "",
    "power_wrong": "",
    "difference_reversed": "",
    "ratio_inverted": "",
    "complement": "",
    "min_for_max": "",
    "conditional_wanted": "",
}
# These can also make up for a wrong guess, so they count only where the guesses are mild.
_RARER_SLIPS = ("count_missing", "signs", "bracket", "log_of_sum", "function_extra", "function_missing")
# These can also undo a change of name, so they count only in a row that brings in no new one.
_MISCOPYINGS = ("index_wrong", "index_missing", "symbol_wrong", "marginal_wanted", "factor_order")
# Where conditions tie the symbols together, one of these can be found for almost any equation.
_FITTED = ("slip_term_missing", "slip_factor_missing", "slip_miscopied")
_MILD_GUESSES = frozenset(("symbol_unknown", "function_unknown", "too_much_work", "may_rest_on_more"))
_USING_MORE = frozenset(("carried", "used", "independent"))  # options that draw on more than the two rows


@dataclass(frozen=True)
class Place:
    """Where a step stands."""

    chain: Chain
    row: Row  # its right side
    defining: Row | None = (
        None  # its left side, if that was just given as a definition or is a conditional probability
    )
    following: tuple[Node, ...] = ()  # the next row, if that is said to be equal
    beyond: tuple[Node, ...] = ()  # and the one after that


def small_repair(claim: Claim, failure: Outcome, place: Place, guesses: set[str]) -> Outcome | None:
    """One small edit makes the step right."""
    left, right = claim.left[0], claim.right[0]
    kinds = _likeliest_slips(left, right)
    if claim.sign in "<>≤≥":  # too many edits make an inequality true
        is_general = guesses <= _MILD_GUESSES and not (
            failure.conditional or (claim.stands_alone and guesses)
        )
        kinds = ["direction"] * (
            is_general and failure.relation is not None and failure.relation.guard is ONE
        )
    elif claim.stands_alone and "optimum" in guesses:
        kinds = ["sign", "min_for_max"]
    elif guesses <= _MILD_GUESSES:
        is_copy = right.names() <= left.names() and not (claim.stands_alone and (guesses or left.op == "ref"))
        kinds = [*kinds[:7], *_MISCOPYINGS * is_copy, *kinds[7:], *_RARER_SLIPS]
    if "optimum" in guesses:  # two distributions often put a few points in one order
        kinds = [kind for kind in kinds if kind != "conditional_wanted"]
    rivals = [one for one in failure.rivals if claim.derived or not one.conditional]
    is_near = any(_is_near(one, claim) for one in rivals)
    found = (
        is_near
        and kinds
        and find_slip(place.row, claim, replace(failure, rivals=rivals), kinds, _MISCOPYINGS)
    )
    return replace(failure, diagnosis=found[0], mended=(found[1],)) if found else None


def repair_without_conditions(scope: Scope, claim: Claim, place: Place) -> Outcome | None:
    """A row that one slip keeps from being an identity does not rest on the conditions."""
    alone = replace(claim, derived=False)
    scope.budget.refill()
    failure = check(scope, alone, use_conditions=False, oddity=1)
    if failure.kind != "fails" or claim.sign != "=" or not failure.witness:
        return None
    return _repaired(alone, failure, place, _likeliest_slips(claim.left[0], claim.right[0])[:3])


def lost_power(claim: Claim, failure: Outcome, place: Place) -> Outcome | None:
    """A square or an inverse makes the step right."""
    return _repaired(claim, failure, place, ["inverse_missing", "power_missing"])


def _repaired(claim: Claim, failure: Outcome, place: Place, kinds: list[str]) -> Outcome | None:
    found = find_slip(place.row, claim, failure, kinds)
    return replace(failure, diagnosis=found[0], mended=(found[1],)) if found else None


def any_repair(claim: Claim, failure: Outcome, place: Place) -> Outcome | None:
    """One edit of any kind makes a plain step right, other than by copying out its left side."""

    def is_a_step(mended: Outcome) -> bool:
        return mended.relation is not None and mended.relation.left is not mended.relation.right

    head, first = place.chain.rows[:2]
    found = diagnose(place.row, claim, failure, head if place.row is first else None, is_a_step)
    unfit = ("slip_two", *_FITTED * failure.conditional)
    return replace(failure, diagnosis=found) if found.mistake and found.mistake.code not in unfit else None


def repair_of_definition(scope: Scope, claim: Claim, failure: Outcome, place: Place) -> Outcome | None:
    """In name = a = b, one small edit of a does. So does one of P(x|y) in P(x|y) = a."""
    if not (
        place.defining
        and claim.sign == "="
        and failure.witness
        and any(_is_near(one, claim) for one in failure.rivals)
    ):
        return None
    found = _slip_before(scope, place.defining, Claim(claim.right, "=", claim.left))
    return replace(failure, diagnosis=found[0]) if found else None


def neighbours_agree(
    scope: Scope, claim: Claim, failure: Outcome, place: Place, guesses: set[str]
) -> Outcome | None:
    """The rows before and after are equal, and this one brings in nothing that could tie it to them."""
    if claim.sign != "=" or not place.following or "no_value" in guesses or not failure.witness:
        return None
    if not _symbols(claim.right[0]) <= claim.left[0].names() | place.following[0].names():
        return None
    scope.budget.refill()
    bridge = check(scope, replace(claim, right=place.following), use_conditions=False, oddity=1)
    is_sound = (
        bridge.kind == "holds" and bridge.reading and _USING_MORE.isdisjoint(bridge.reading.preset.values())
    )
    return failure if is_sound and not _are_equal(scope, claim.right, place.following) else None


def _are_equal(scope: Scope, left: tuple[Node, ...], right: tuple[Node, ...]) -> bool:
    scope.budget.refill()
    return check(scope, Claim(left, "=", right), use_conditions=False, oddity=1).kind == "holds"


def unlike_both_neighbours(scope: Scope, claim: Claim, failure: Outcome, place: Place) -> Outcome | None:
    """One small edit makes the row equal to the next, and more like the one before as well."""
    if claim.sign != "=" or not place.following or not failure.witness:
        return None
    found = _slip_before(scope, place.row, Claim(place.following, "=", claim.right))
    if found is None or _likeness(found[1], claim.left[0]) <= _likeness(claim.right[0], claim.left[0]):
        return None
    if place.beyond and _are_equal(scope, claim.right, place.beyond):
        return None  # the next row is the odd one
    return replace(failure, diagnosis=Diagnosis(found[0].span, found[0].mistake), mended=(found[1],))


def _slip_before(scope: Scope, row: Row, backward: Claim) -> tuple[Diagnosis, Node] | None:
    """An edit of a row, the right side of `backward`, that makes it equal to the row after it."""
    scope.budget.refill()
    failure = check(scope, backward, use_conditions=False, oddity=2)
    if failure.witness is None or not any(_is_near(one, backward) for one in failure.rivals):
        return None
    kinds = [
        kind for kind in _likeliest_slips(backward.left[0], backward.right[0]) if kind != "count_missing"
    ]
    return find_slip(row, backward, failure, [*kinds[:7], "conditional_wanted", "index_wrong"], _MISCOPYINGS)


def _symbols(node: Node) -> set[str]:
    """Its names, but for those of the regions that it sums or integrates over."""
    inside = node.args[1:] if node.op in ("big", "integral") else node.args
    return {name for arg in inside for name in _symbols(arg)} | ({node.text} if node.op == "ref" else set())


def _is_near(failure: Outcome, claim: Claim) -> bool:
    """Whether both sides have the same symbols, but for one. No slip of the pen brings in more."""
    if failure.relation is None or failure.reading is None or failure.conditional:
        return failure.kind == "fails"
    left, right = failure.relation.left.tables, failure.relation.right.tables
    new, lost = (len(strangers(failure.reading, tables)) for tables in (right - left, left - right))
    may_lose = not claim.stands_alone or claim.left[0].op in DERIVATIVES
    return new + lost < 2 or (may_lose and new == 0) or (new == lost == 1)


def _likeliest_slips(before: Node, row: Node) -> list[str]:
    lacking = _operators(before) - _operators(row)
    lacking["series"] = lacking["sum"] + lacking["prod"]
    first = [kind for kind, operator in _SLIPS_OF_THE_PEN.items() if kind == "sign" or lacking[operator]]
    return list(dict.fromkeys([*first, *["count_missing"] * lacking["frac"], *_SLIPS_OF_THE_PEN]))


def _operators(tree: Node) -> Counter[str]:
    def name(node: Node) -> str:
        is_inverse = node.op == "pow" and node.args[1].bare.op == "neg"
        return node.text if node.op in ("fn", "big") else "inverse" if is_inverse else node.op

    return Counter(map(name, tree.walk()))


def _likeness(row: Node, other: Node) -> int:
    """What two rows have in common."""

    def parts(tree: Node) -> Counter[object]:
        terms = (term for node in tree.walk() if node.op == "add" for term in node.args[1:])
        added = Counter[object](("+", term.op, term.text) for term in terms if term.op != "neg")
        return features(tree) + Counter[object](_operators(tree)) + added

    return (parts(row) & parts(other)).total()
