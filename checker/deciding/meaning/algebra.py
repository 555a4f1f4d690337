"""Sums, products, powers and functions of numbers, vectors and matrices."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce

from checker.deciding.meaning import lists, series
from checker.deciding.meaning.opaque import opaque
from checker.deciding.meaning.reading import Interpreting, Names
from checker.deciding.meaning.standard import sized_axis
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.tensors import (
    Tensor,
    chained,
    entrywise,
    identity,
    inner,
    ones,
    scalar,
    square,
    total,
)
from checker.deciding.values.terms import (
    ONE,
    ZERO,
    Term,
    add,
    div,
    fn,
    mul,
    neg,
    num,
    pick,
    power,
    sub,
    sum_over,
)
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.tree import DOTS, Node, free_names, listed, number, ref
from checker.topics.meanings import filled

_MOST_FACTORS = 6  # in a power of a matrix
_RECIPROCALS = {"sech": "cosh", "csch": "sinh", "coth": "tanh"}
_COSINE = r"\frac{A^\top B}{\|A\| \|B\|}"
_ENTRYWISE = (
    "exp",
    "log",
    "sqrt",
    "sin",
    "cos",
    "tan",
    "tanh",
    "sinh",
    "cosh",
    "arctan",
    "abs",
    "sign",
    "arcsin",
    "arccos",
    "erf",
    "cot",
    "sec",
    "csc",
)
_OTHERWISE = ("otherwise", "else", "否则", "其他", "其它")


def numeral(it: Interpreting, node: Node, _: Names) -> Tensor:
    digits = node.text
    if digits.isdecimal():
        return scalar(num(int(digits)))
    value, places = Fraction(digits), len(digits.partition(".")[2])
    is_long = len(digits.replace(".", "").lstrip("0")) + places > 4
    if places and it.rounding and (is_long or it.is_result):
        return scalar(Term("about", (value, Fraction(1, 2 * 10**places))))
    return scalar(num(value))


def negated(it: Interpreting, node: Node, names: Names) -> Tensor:
    value = it.value(node.args[0], names)
    if node.text and it.prefers("±", "+", "-"):
        it.doubt("plus_or_minus")
        return value
    return entrywise(it.axes, neg, value)


def added(it: Interpreting, node: Node, names: Names) -> Tensor:
    if any(map(lists.is_gap, node.args)):
        return it.value(lists.without_dots(node), names)
    terms = [it.value(arg, names) for arg in node.args]
    if len({term.rank for term in terms}) > 1:
        for table in it.own.keys() & {t for term in terms if not term.rank for t in term.at().tables}:
            if not table.domain.stated and not table.axes and table.name not in it.symbols.counts:
                it.doubt("shape_unknown", name=it.own[table])
    return entrywise(it.axes, add, *terms)


def multiplied(it: Interpreting, node: Node, names: Names) -> Tensor:
    if any(map(lists.is_gap, node.args)):
        return it.value(lists.without_dots(node), names)
    numbers: list[Term] = []
    shaped: list[Tensor] = []
    previous = scalar(ONE)
    for place, (gap, factor) in enumerate(zip(" " + node.text, node.args, strict=True)):
        is_ones = it.step.has_ones and factor == number(1) and it.prefers("1", "a vector", "a number")
        value = ones(sized_axis(it, factor, (), names)) if is_ones else it.value(factor, names)
        if factor.op == "tuple" and gap == " " and numbers:  # likelier the arguments of an unknown name
            it.doubt("function_unknown", name=latex(node))
        columns = (
            bool(shaped) and shaped[-1].rank == value.rank == 1 and not (value.is_row or shaped[-1].is_row)
        )
        is_alike = bool(shaped) and shaped[-1].rank == value.rank == 1 and shaped[-1].is_row == value.is_row
        if is_alike and gap == " " and (guessed := _guessed_shapes(it)):  # one of them may lie the other way
            it.doubt("shape_unknown", name=guessed[0])
        if gap == "⊗" and not columns:
            raise FindingError("no_value", part=r"\otimes")
        if gap == "⊙" and shaped and shaped[-1].rank < value.rank and node.args[place + 1 :]:
            rest = Node("mul", node.text[place:], node.args[place:])  # y ⊙ Xw is y ⊙ (Xw)
            shaped[-1] = entrywise(it.axes, mul, shaped[-1], it.value(rest, names))
            break
        if not value.rank:
            numbers.append(value.at())
        elif gap == "⊗":
            shaped.append(value.transposed())
        elif (shaped and gap == "⊙") or (columns and _is_entrywise(it, shaped[-1], value)):
            shaped[-1] = entrywise(it.axes, mul, shaped[-1], value)
        elif columns and gap == "·" and previous is shaped[-1]:  # the dot binds first: v w·x is (w·x) v
            numbers.append(inner(it.axes, shaped.pop(), value).at())
        else:
            shaped.append(value)
        previous = value
    if not shaped:
        return scalar(mul(*numbers))
    return entrywise(it.axes, partial(mul, *numbers), _chained(it, shaped))


def _chained(it: Interpreting, factors: list[Tensor]) -> Tensor:
    """Writers who declare nothing often leave a transpose out. A vector then lies as its neighbour needs."""
    try:
        return chained(it.axes, factors)
    except ShapeError as error:
        if error.finding.code != "cannot_multiply" or not _guessed_shapes(it):
            raise
    it.doubt("shape_unknown", name=_guessed_shapes(it)[0])
    turned = (replace(one, is_row=one.rank == 1 and place == 0) for place, one in enumerate(factors))
    return chained(it.axes, list(turned))


def _guessed_shapes(it: Interpreting) -> list[str]:
    return [
        name
        for table, name in it.own.items()
        if table.axes and name not in it.symbols.certain | it.scope.fixed
    ]


def _is_entrywise(it: Interpreting, left: Tensor, right: Tensor) -> bool:
    """p(1-p), for the column of all probabilities."""
    return "#feature" not in left.axes + right.axes and not it.prefers(
        "two columns", "inner product", "entrywise"
    )


def divided(it: Interpreting, node: Node, names: Names) -> Tensor:
    above, below = (it.value(arg, names) for arg in node.args)
    if below.rank == 2 and it.prefers("a matrix below", "its inverse", "entrywise", above.rank < 2):
        return chained(it.axes, [Tensor(below.axes, square(it.axes, "inverse", below)), above])
    return entrywise(it.axes, div, above, below)


def raised(it: Interpreting, node: Node, names: Names) -> Tensor:
    base, exponent = (it.value(arg, names) for arg in node.args)
    is_length = node.args[0].bare.op == "norm" and (base.at().op, base.at().data) == ("fn", "sqrt")
    if is_length and node.args[1].bare == number(2):  # a ball around 0 has no root
        return scalar(base.at().args[0])
    if base.rank and node.args[1].bare == ref("t") and it.prefers("a raised t", "transpose", "power"):
        return base.transposed()
    if base.rank == 2:
        return _matrix_power(it, base, exponent.term) or opaque(it, node, names, base.axes)
    is_squared = base.rank == 1 and not exponent.rank and exponent.at() is num(2)
    if is_squared and not it.prefers("a vector squared", "entrywise", "its length"):
        return inner(it.axes, base, base)
    return entrywise(it.axes, power, base, exponent)


def _matrix_power(it: Interpreting, matrix: Tensor, exponent: Term) -> Tensor | None:
    """Whole and half powers."""
    if exponent.op != "num" or (2 * exponent.data).denominator != 1 or abs(exponent.data) > _MOST_FACTORS:
        return None
    it.axes.match(*matrix.axes)
    times = Fraction(exponent.data)
    for op in ["inverse"] * (times < 0) + ["root"] * (times.denominator == 2):
        matrix = Tensor(matrix.axes, square(it.axes, op, matrix))
    return chained(it.axes, [matrix] * abs(times.numerator) or [identity(matrix.axes[0])])


def transposed(it: Interpreting, node: Node, names: Names) -> Tensor:
    operand, written = it.value(node.args[0], names), node.args[0].bare
    if written.op == "tuple" and operand.rank == 1:
        return operand
    has_two_indices = written.op == "ref" and len(written.subs) == 2 and not written.is_call
    if has_two_indices and not it.prefers(f"{written.text} transposed", "after its indices", "before them"):
        return it.value(written.with_slots(subs=written.subs[::-1]), names)
    if operand.rank:
        return operand.transposed()
    if written.text == "1":
        return ones(sized_axis(it, written, (), names)).transposed()
    if (name := it.reference(written)) and latex(name) in it.reading.preset:
        raise ShapeError("not_a_vector")
    if "T" in it.mentioned and written.op == "ref" and it.prefers("a raised T", "power", "transpose"):
        return entrywise(it.axes, power, operand, it.value(ref("T"), names))
    return operand


def indexed(it: Interpreting, node: Node, names: Names) -> Tensor:
    """0_n and 1_n are vectors of that length."""
    value = it.value(node.args[0], names)
    if node.args[0].op == "num" and value.at() in (ZERO, ONE):
        axes = tuple(sized_axis(it, size, (size,), names) for size in node.args[1:3])
        return Tensor(axes, lambda *_: value.at())
    return it.component(value, node.args[1:], names)


def function(it: Interpreting, node: Node, names: Names) -> Tensor:
    name, argument = node.text, node.args[0]
    if name in ("max", "min") and argument.op in ("tuple", "set") and DOTS not in argument.args:
        sign = "≥" if name == "max" else "≤"
        items = [it.value(item, names) for item in argument.args]
        return entrywise(
            it.axes, lambda *all: reduce(lambda a, b: pick(Term("test", sign, a, b), a, b), all), *items
        )
    if name == "cos" and argument.op == "tuple":
        return it.value(filled(_COSINE, A=argument.args[0], B=argument.args[-1]), names)
    value = it.value(argument, names)
    if name in ("exp", "log") and "#feature" in value.axes:
        raise ShapeError("not_a_scalar")  # a reading that leads here has taken a number for a vector
    base = it.value(node.args[1], names).term if node.args[1:] else _unwritten_base(it, name, argument)
    match name:
        case "diag":
            return lists.diagonal(it, argument, value, names)
        case "max" | "min" if value.rank == 1:
            return series.extreme(name, value)
        case "max" | "min":
            return it.value(Node("big", name, (listed(), listed(), argument)), names)
        case "det" if value.rank:
            return scalar(square(it.axes, "det", value)())
        case "trace" if value.rank == 2:
            it.axes.match(*value.axes)
            return scalar(sum_over(value.axes[0], lambda k: value.at(k, k)))
        case "trace" | "det":
            return scalar(value.term)
        case "sqrt" if value.rank == 2:
            return Tensor(value.axes, square(it.axes, "root", value))
        case "log" | "lg" if base:
            return entrywise(it.axes, lambda term: div(fn("log", term), fn("log", base)), value)
        case _ if name in _RECIPROCALS:
            return entrywise(it.axes, lambda term: div(ONE, fn(_RECIPROCALS[name], term)), value)
        case _ if name in _ENTRYWISE and not base:
            return entrywise(it.axes, partial(fn, name), value)
    raise FindingError("no_value", part=latex(node))


def _unwritten_base(it: Interpreting, name: str, argument: Node) -> Term | None:
    if name == "lg":
        return num(2 if "base 2" in it.bases and not it.prefers("lg", "base 10", "base 2") else 10)
    base = it.choose("log", ("natural", *it.bases)) if name == "log" and it.bases else "natural"
    if base == "base 2 beside ln 2":
        return None if argument.bare == number(2) else num(2)
    return {"base 2": num(2), "base 10": num(10)}.get(base)


def length(it: Interpreting, node: Node, names: Names) -> Tensor:
    """|x| and ‖x‖. Of a matrix, these are its determinant and its Frobenius norm."""
    if node.op == "abs" and (count := series.size_of_region(it, node.args[0])):
        return it.value(count, names)
    value = it.value(node.args[0], names)
    if value.rank == 2 and node.op == "abs":
        return scalar(square(it.axes, "det", value)())
    sizes = entrywise(it.axes, partial(fn, "abs"), value)
    if not value.rank or (node.text == "1" and value.rank == 1):
        return scalar(total(it.axes, sizes))
    if node.text == "2" and value.rank == 2 and not value.at(ONE, ONE).tables:
        it.doubt("no_value", part=latex(node))  # of a matrix of numbers, it may be the spectral norm
    if node.text in ("", "2", "F"):
        return scalar(fn("sqrt", total(it.axes, entrywise(it.axes, lambda term: mul(term, term), value))))
    if node.text == r"\infty" and value.rank == 1:
        return series.extreme("max", sizes)
    raise FindingError("no_value", part=latex(node))


def factorial(it: Interpreting, node: Node, names: Names) -> Tensor:
    return scalar(_factorial(it.value(node.args[0], names).term))


def binomial(it: Interpreting, node: Node, names: Names) -> Tensor:
    n, k = (it.value(arg, names).term for arg in node.args)
    return scalar(div(_factorial(n), mul(_factorial(k), _factorial(sub(n, k)))))


def _factorial(term: Term) -> Term:
    return fn("gamma", add(term, ONE))


def cases(it: Interpreting, node: Node, names: Names) -> Tensor:
    return _cases(it, node.args, names)


def _cases(it: Interpreting, rows: Sequence[Node], names: Names) -> Tensor:
    if not rows:
        return scalar(fn("undefined"))
    entry, *conditions = rows[0].args
    value = it.value(entry, names)
    if not conditions or any(word in conditions[0].text for word in _OTHERWISE):
        return value
    indices = {sub.text for one in conditions for name in one.walk() if name.op == "ref" for sub in name.subs}
    if indices and (indices & entry.names()) - free_names(entry) - names.keys():
        raise FindingError("no_value", part=latex(conditions[0]))  # y_i = 0, beside a whole sum over i
    test = mul(*(it.test(condition, names) for condition in conditions))
    return entrywise(it.axes, partial(pick, test), value, _cases(it, rows[1:], names))
