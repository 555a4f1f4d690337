"""A written relation under one reading → a relation between terms, and the reasons to doubt that reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from checker.deciding.meaning.declarations import constant
from checker.deciding.meaning.interpret import Interpreter
from checker.deciding.meaning.opaque import HIDDEN
from checker.deciding.meaning.standard import CONSTANTS
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.compare import Relation
from checker.deciding.values.evaluate import work_of
from checker.deciding.values.tensors import Tensor, entrywise, product, scalar
from checker.deciding.values.terms import ZERO, Term, mul, sub
from checker.findings import FindingError
from checker.reading.tree import Node, free_names, kept, listed, number
from checker.topics.meanings import Table

_PLAIN_SIGN = {"≈": "=", "≡": "=", ":=": "=", "=:": "=", "←": "="}
_DEFINITE = {"≻": ">", "⪰": "≥", "≺": "<", "⪯": "≤"}
CHECKABLE = {*"=≠<>≤≥", *_PLAIN_SIGN, *_DEFINITE}
DERIVATIVES = ("derivative", "nabla", "prime")
_USUAL_COUNTS = frozenset("nNmMdDpkK")
_NOISE = Fraction(1, 10**13)  # the last digits of a number that a program printed
_NO_ARITHMETIC = ("num", "neg", "tuple", "matrix", "list", "transpose")
SLOTS = ("#1", "#2")  # the indices of a vector's or matrix's entries


@dataclass(frozen=True)
class Claim:
    left: tuple[Node, ...]  # each side as the trees that it can mean
    sign: str
    right: tuple[Node, ...]
    stands_alone: bool = False  # the first link of a chain, which may be an equation rather than an identity
    derived: bool = False  # it may rest on the conditions in force


@dataclass(frozen=True)
class Sides:
    """Two sides as terms, before the lengths of the axes are settled."""

    left: Term
    sign: str
    right: Term
    slots: tuple[str, ...]


def read_claim(it: Interpreter, claim: Claim) -> Sides:
    left_tree, right_tree = it.variant("left", _lefts(claim)), it.variant("right", claim.right)
    has_decimals = _has_decimals(left_tree) or _has_decimals(right_tree)
    it.rounding = (has_decimals or claim.sign == "≈") and it.choose(
        "decimals", ("exact", "rounded")
    ) == "rounded"
    it.bases = _bases(it, left_tree, right_tree, has_decimals)
    values, tables, valued = [], [], []
    for tree in (left_tree, right_tree):
        it.touched, it.reading.valued = set(), set()
        it.is_result = it.rounding and all(node.op in _NO_ARITHMETIC for node in tree.walk())
        values.append((it.rounding and _rounded(tree, claim.sign)) or it.value(tree, {}))
        tables.append(
            {table for table in it.touched if table.name not in it.axes and table.name[0] != HIDDEN}
        )
        valued.append(it.reading.valued)
    it.rounding = False
    if valued[1] and (valued[0] == valued[1] or (tables[1] and not tables[0])):
        raise FindingError("values_on_both_sides")  # then the step is general, and must hold in general
    if tables[0] == tables[1]:
        it.reading.doubts = [doubt for doubt in it.reading.doubts if doubt.code != "special_cases"]
    # In an exercise, only a symbol that the statement does not know can stand in an unsaid relation.
    strangers = {table for table in tables[0] - tables[1] if not table.domain.stated} | (
        tables[1] - tables[0]
    )
    if not it.scope.fixed or strangers & it.own.keys():
        _doubt_symbols(it, claim, left_tree, *tables)
    sides = paired(it, values[0], claim.sign, values[1])
    if values[0].rank > values[1].rank and claim.sign == "=" and sides.right is not ZERO:
        # Only 0 is written for a whole vector, so what was taken for a vector may be a number.
        for name in sorted(set(it.own.values()) - it.scope.domains.keys())[:1]:
            it.doubt("shape_unknown", name=name)
    it.scope.budget.spend(8 * (work_of(sides.left) + work_of(sides.right)))  # what building the terms took
    return sides


def _bases(it: Interpreter, left: Node, right: Node, has_decimals: bool) -> tuple[str, ...]:
    """Notes that work out a logarithm may count bits or decades. One that is typed ln never does."""
    logs = it.step.under_bare_logs
    is_free = not it.scope.fixed and (it.symbols.has_bare_log or not logs)
    if is_free and not right.names() and (has_decimals or not left.names()):
        return "base 2", "base 10"
    has_bits = it.announces("log") or (left.is_call and _has_bits(right))  # H(p) = −Σ p log₂ p
    return ("base 2",) * has_bits + ("base 2 beside ln 2",) * (
        is_free and left.op in DERIVATIVES and number(2) in logs
    )


def _lefts(claim: Claim) -> Sequence[Node]:
    """At the head of a chain, d/dx x²eˣ is no half of a product rule, and so covers the whole product."""
    usual = claim.left[0]
    if not (claim.stands_alone and usual.op in ("derivative", "nabla") and usual.args[0].op == "mul"):
        return claim.left
    is_explicit = usual.args[0].args[0].names() <= listed(*usual.args[1:]).names() | {"e"}
    return [tree for tree in claim.left if tree.op == usual.op or not is_explicit]


@kept
def _has_decimals(tree: Node) -> bool:
    return any(node.op == "num" and "." in node.text for node in tree.walk())


@kept
def _has_bits(tree: Node) -> bool:
    return any(
        node.text == "log2" or (node.text == "log" and node.args[1:] == (number(2),)) for node in tree.walk()
    )


def _rounded(tree: Node, sign: str) -> Tensor | None:
    """All that rounds to a side, if it is one number: 0.37, 37%, 3.7 × 10⁻¹ or, after ≈, about 10⁻¹."""
    scale, inner = Fraction(-1 if tree.op == "neg" else 1), (tree.args[0] if tree.op == "neg" else tree).bare
    if sign == "≈" and (power := _power_of_ten(inner)):
        return scalar(Term("about", (scale * power * Fraction(7, 4), power * Fraction(29, 20))))
    if inner.op == "frac" and inner.args[1] == number(100):
        scale, inner = scale / 100, inner.args[0]
    elif inner.op == "mul" and len(inner.args) == 2 and (power := _power_of_ten(inner.args[1])):
        scale, inner = scale * power, inner.args[0]
    if inner.op != "num":
        return None
    places = len(inner.text.partition(".")[2])
    if sign == "≈" and not places:  # the zeros of 18000 are no digits
        places = len(inner.text.rstrip("0") or inner.text) - len(inner.text)
    radius = Fraction(10) ** -places / 2 if places or sign == "≈" else Fraction(0)
    if sign == "≈" and Fraction(inner.text) >= 20 * radius:
        radius *= 2  # of several digits, the last may be cut off or rounded up
    radius = radius and max(radius, Fraction(inner.text) * _NOISE)
    return scalar(Term("about", (scale * Fraction(inner.text), abs(scale) * radius)))


def _power_of_ten(node: Node) -> Fraction | None:
    exponent = constant(node.args[1]) if node.op == "pow" and node.args[0] == number(10) else None
    return Fraction(10) ** int(exponent) if exponent and exponent % 1 == 0 and abs(exponent) < 100 else None


def _doubt_symbols(
    it: Interpreter, claim: Claim, left_tree: Node, left: set[Table], right: set[Table]
) -> None:
    """A symbol on one side only may stand in a relation that the writer left unsaid."""
    own = it.own.keys()
    vanished = sorted(it.own[table] for table in left - right if table in own)
    is_worked_out = bool(vanished) and _is_worked_out(it, left_tree, vanished)
    if appeared := sorted(it.own[table] for table in right - left if table in own):
        it.doubt("symbol_unknown", name=appeared[0])
    elif (
        vanished
        and claim.sign in "=≈"
        and (right - left or not right or (claim.stands_alone and not is_worked_out))
    ):
        if not is_worked_out or right - left:
            it.doubt("symbol_unknown", name=vanished[0])
    elif claim.stands_alone and left and right and not left & right:
        it.doubt("sides_unrelated")
    if claim.sign == "≈" and (left | right or not _rounded(claim.right[0], "≈")):
        it.doubt("approximation")


def _is_worked_out(it: Interpreter, side: Node, vanished: list[str]) -> bool:
    """Whether symbols may vanish by working: in a derivative, a call, or from inside a defined name."""
    if any(node.op in (*DERIVATIVES, "integral") for node in side.walk()):
        return True
    is_defined = any(it.scope.definitions(node) for node in side.walk() if node.op == "ref")
    return is_defined and (bool(it.scope.fixed) or side.is_call or side.names().isdisjoint(vanished))


def paired(it: Interpreter, left: Tensor, sign: str, right: Tensor) -> Sides:
    if sign in _DEFINITE:
        matrix = entrywise(it.axes, sub, left, right)
        table = Table("v", matrix.axes[:1])
        probe = Tensor(table.axes, lambda *at: Term("cell", table, *at), is_row=True)
        form = product(it.axes, product(it.axes, probe, matrix), probe.transposed())
        return Sides(form.term, _DEFINITE[sign], Term("num", 0), ())
    if max(left.rank, right.rank) > len(SLOTS):
        raise ShapeError("too_many_indices")
    if left.rank != right.rank and any(
        side.at().tables if not side.rank else min(left.rank, right.rank) for side in (left, right)
    ):
        kinds = ("number", "vector", "matrix")
        raise ShapeError(f"{kinds[min(left.rank, 2)]}_equated_with_{kinds[min(right.rank, 2)]}")
    if max(left.rank, right.rank) == 2 and sign in "<>≤≥" and not min(left.rank, right.rank):
        return paired(it, left, next(matrix for matrix, plain in _DEFINITE.items() if plain == sign), right)
    axes = entrywise(it.axes, sub, left, right).axes
    at = [Term("var", slot) for slot in SLOTS]
    return Sides(left.at(*at[: left.rank]), _PLAIN_SIGN.get(sign, sign), right.at(*at[: right.rank]), axes)


def settled(it: Interpreter, all_sides: Sequence[Sides]) -> list[Relation]:
    """The relations, once everything that bears on the lengths of the axes has been read."""
    guards = _guards(it, all_sides[0])
    plain = {table.name for table in it.own if not table.axes}
    for letter, axis in it.topic.sizes.items():
        if letter in plain and letter not in it.axes and axis in it.axes:
            it.axes.join(letter, axis)
    sized = {
        name
        for name in it.step.names
        if name in it.axes and any(one[:2] == "?I" for one in it.axes.add(name))
    }
    for letter in sorted(sized | plain & (it.symbols.counts | _USUAL_COUNTS)):
        if letter not in it.axes or all(name == letter or name[:2] == "?I" for name in it.axes.add(letter)):
            _count_an_axis(it, letter)
    terms = [side for sides in all_sides for side in (sides.left, sides.right) if it.axes.highest]
    parts = (part for term in terms for part in term.walk())
    spanned = {
        part.data.name if part.op == "cell" else part.data for part in parts if part.op in ("last", "cell")
    }
    spanned.update(*(sides.slots for sides in all_sides), it.axis_of.values())
    numbered = {axis for axis in it.axes.highest if not spanned.isdisjoint(it.axes.add(axis))}
    if numbered & it.axes.with_zero:
        it.choose("index 0", ("inside", "apart"))
    is_written_out = any(
        it.axes.highest[axis] > 1 or axis in it.axes.with_zero | it.axes.from_zero for axis in numbered
    )
    layout = it.axes.layout(is_written_out and not it.prefers("length", "any", "as written"))
    relations = []
    for sides in all_sides:
        ranges = {name: it.axis_of.get(name, "?") for name in sorted(sides.left.free | sides.right.free)}
        ranges |= dict(zip(SLOTS, sides.slots, strict=False))
        guard = mul(*(guard for guard in guards if guard.free <= ranges.keys()))
        relations.append(Relation(sides.left, sides.sign, sides.right, tuple(ranges.items()), layout, guard))
    return relations


def _count_an_axis(it: Interpreter, letter: str) -> None:
    """The n of tr I = n, which no sum in the step runs up to."""
    summed = [axis for name, axis in it.axis_of.items() if name.endswith(" in a sum")]
    others = [
        min(extent.names)
        for extent in it.axes.layout(False)
        if not extent.exactly and letter not in extent.names
    ]
    is_usual = summed and (letter in "nN" or letter in it.symbols.counts)
    options = [*summed[:1], "nothing", *others] if is_usual else ["nothing", *summed[:1], *others]
    has_ones = any(axis.startswith("?I") for axis in others)  # 1ᵀ1 is a count that neither row shows
    if is_usual or has_ones or letter in it.axes or not all(letter in row.names() for row in it.step.rows):
        axis = it.choose(f"{letter} counts", list(dict.fromkeys(options))[:4])
        if axis != "nothing":
            it.axes.join(letter, axis)


def _unexplained(it: Interpreter, relation: Node) -> frozenset[str]:
    """The letters in a relation that stand for themselves, in any reading."""
    letters = frozenset(node.text for node in relation.walk() if node.is_letter) & free_names(relation)
    topic = it.topic
    known = it.scope.meanings, topic.meanings, topic.respelt, topic.variables, it.any_index, CONSTANTS
    return letters.difference(*known)


def _guards(it: Interpreter, sides: Sides) -> list[Term]:
    """The stated inequalities that speak only of what this step speaks of."""
    tables, guards = sides.left.tables | sides.right.tables, []
    doubts = list(it.reading.doubts)
    for relation in it.scope.guards:
        if not _unexplained(it, relation) <= it.letters_read:
            continue
        try:
            guard = it.test(relation, {})
        except FindingError:
            continue
        if guard.tables <= tables:
            guards.append(guard)
    it.reading.doubts = doubts
    return guards
