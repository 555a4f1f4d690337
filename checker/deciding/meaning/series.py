"""Sums, products and integrals, and the lists and dots that stand for them."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from checker.deciding.meaning.reading import Names
from checker.deciding.values.tensors import Tensor, entrywise, scalar
from checker.deciding.values.terms import (
    ONE,
    ZERO,
    Term,
    add,
    bind,
    equal,
    fn,
    fresh_variable,
    mul,
    neg,
    num,
    pick,
    whole,
)
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.tree import DOTS, Node, bound_names, listed, ref, selects

if TYPE_CHECKING:
    from checker.deciding.meaning.interpret import Interpreter

_RUNNING = ref("k°")  # the index of a list that was written with dots
_NEUTRAL = {"sum": ZERO, "prod": ONE, "max": neg(fn("infinity")), "min": fn("infinity")}
_FAR = num(10**40)


def big(it: "Interpreter", node: Node, names: Names) -> Tensor:
    node = _with_selected_index(node, names)
    letters = bound_names(node)
    if node.text == "lim":
        return _limit(it, node, names)
    if not letters and node.text in ("sum", "prod"):
        letters = _unbound_indices(it, node, names)
    is_discrete = node.text in ("sum", "prod") or all(
        letter in "ijkly" or letter in it.indices for letter in letters
    )
    if node.text not in _NEUTRAL or not letters or not is_discrete:
        raise FindingError("optimum" if node.text not in ("sum", "prod") else "no_value", part=latex(node))
    return _over(it, node, letters, names, [])


def _with_selected_index(node: Node, names: Names) -> Node:
    """With no upper bound, a sum over y_i = 1 is one over the i that have it."""
    conditions, upper, body = node.args
    if len(conditions.args) != 1 or upper.args or conditions.args[0].text != "=":
        return node
    indices = [letter for letter in "ijkn" if letter not in names and selects(conditions.args[0], [letter])]
    return node.with_args(listed(ref(indices[0]), *conditions.args), upper, body) if indices else node


def _unbound_indices(it: "Interpreter", node: Node, names: Names) -> list[str]:
    """A bare Σ sums over the index that its body leaves free."""
    below = [sub.text for part in node.args[-1].walk() if (name := it.reference(part)) for sub in name.subs]
    found = [letter for letter in dict.fromkeys(below) if letter in "ijkn" and letter and letter not in names]
    if len(found) > 1:
        it.doubt("sum_without_index")
    return found[:1] or ([] if "y" not in it.topic.variables else ["x", "y"])


def _over(it: "Interpreter", node: Node, letters: list[str], names: Names, filters: list[Node]) -> Tensor:
    """Bind the letters one after another. Conditions that give no range become filters on the body."""
    if not letters:
        body = it.value(node.args[-1], names)
        test = mul(*(it.test(condition, names) for condition in filters))
        return entrywise(it.axes, lambda term: pick(test, term, _NEUTRAL[node.text]), body)
    letter, *rest = letters
    low: Node | None = None
    high = node.args[1].args[0] if node.args[1].args else None
    for condition in node.args[0].args:
        if selects(condition, [letter]):
            filters = [*filters, condition]
        if condition.op != "rel" or bound_names(node.with_args(listed(condition)))[:1] != [letter]:
            continue
        left, right = condition.args
        if condition.text == "∈" and right.bare.op in ("set", "tuple"):
            items = right.bare.args
            if DOTS not in items:
                return _over_values(it, node, letters, names, items)
            low, high = items[0], items[-1]
        elif condition.text == "=" and left.op == "ref":
            low = right
        elif condition.text == "≤" and left.op == "rel" and left.text == "≤" and left.args[0].op == "num":
            low, high = left.args[0], right
        elif condition.text != "∈":
            filters = [*filters, condition]
    if low is None and rest and high is not None:  # in Σ_{i,j=1}^n the start is written once
        low = next((c.args[1] for c in node.args[0].args if c.op == "rel" and c.text == "="), None)

    index = Term("var", f"'sum {it.open_sums}")  # not a fresh one, so that equal sums are made only once
    it.axis_of.pop(index.data, None)
    it.open_sums += 1
    try:
        if axis := it.topic.variables.get(letter.rstrip("'°").lower()):
            it.runs_along(index, axis)
        body = _over(it, node, rest, {**names, letter: scalar(index)}, filters)
        bounds = _bounds(it, letter, index, low, high, names)
    finally:
        it.open_sums -= 1
    return entrywise(it.axes, lambda term: bind(node.text, (index,), term, *bounds), body)


def _over_values(
    it: "Interpreter", node: Node, letters: list[str], names: Names, items: Sequence[Node]
) -> Tensor:
    if node.text not in ("sum", "prod"):
        raise FindingError("no_value", part=latex(node))
    parts = [_over(it, node, letters[1:], {**names, letters[0]: it.defer(item, names)}, []) for item in items]
    return entrywise(it.axes, add if node.text == "sum" else mul, *parts)


def _bounds(
    it: "Interpreter", letter: str, index: Term, low: Node | None, high: Node | None, names: Names
) -> tuple[Term, Term]:
    """The written bounds. They also say how long the axis is that the index runs along."""
    used = it.axis_of.get(index.data)
    axis = used or it.axis_of.get(letter + " in a sum") or f"?{letter}"
    it.axes.add(axis)
    if used:
        it.axis_of[letter + " in a sum"] = used
    first, last = whole(axis)
    if high is not None and high.bare.op != "abs":
        it.counts |= high.names()
        last = it.value(high, names).term
        for table in last.tables & it.own.keys():
            if not table.axes:
                it.axes.join(table.name, axis if used else table.name)
        if last.op == "num" and used and isinstance(last.data, int):
            it.axes.join(f"={last.data}", axis)
    elif not used and letter == "y" and "labels" in it.choices:
        first, last = ZERO, ONE
    if low is not None:
        first = it.value(low, names).term
        if first is ZERO and used:
            if (
                last.op == "add"
                and last.args[-1] is num(-1)
                and it.choose("from 0 to n-1", ("all", "part")) == "all"
            ):
                return whole(axis)
            it.axes.from_zero.add(axis)
    return first, last


def _limit(it: "Interpreter", node: Node, names: Names) -> Tensor:
    """The value very near the limit, which can confirm a limit but not refute one."""
    conditions = node.args[0].args
    if len(conditions) != 1 or conditions[0].op != "rel" or not conditions[0].args[0].is_letter:
        raise FindingError("no_value", part=latex(node))
    variable, target = conditions[0].args
    goal = it.value(target, names).term
    is_infinite = fn("infinity") in goal.walk()
    near = (
        goal.rewritten(lambda term: _FAR if term is fn("infinity") else None)
        if is_infinite
        else add(goal, Term("div", None, ONE, _FAR))
    )
    it.doubt("limit")
    value = it.value(node.args[-1], {**names, variable.text: scalar(near)})
    return entrywise(it.axes, partial(add, Term("about", (0, Fraction(1, 10**20)))), value)


def integral(it: "Interpreter", node: Node, names: Names) -> Tensor:
    bounds, body, variable = node.args
    if len(bounds.args) != 2 or variable.op != "ref":
        raise FindingError("indefinite_integral")
    point = fresh_variable()
    low, high = (it.value(bound, names).term for bound in bounds.args)
    value = it.value(body, {**names, it.canonical(variable.text): scalar(point)})
    return entrywise(it.axes, lambda term: bind("integral", (point,), term, low, high), value)


def extreme(op: str, vector: Tensor) -> Tensor:
    if vector.rank != 1:
        raise FindingError("optimum", part=f"\\{op}")
    index = fresh_variable()
    return scalar(bind(op, (index,), vector.at(index), *whole(vector.axes[0])))


def diagonal(it: "Interpreter", argument: Node, value: Tensor, names: Names) -> Tensor:
    """diag of a vector, or of an entry with a free index."""
    letters = [letter for letter in "ink" if letter in argument.names() and letter not in names]
    if not letters and not value.rank:  # D_ii in a sum over i, where D = diag(p_i)
        letters = [letter for letter in "ink" if letter in argument.names()]
    if letters and DOTS not in argument.walk() and (not value.rank or letters[0] not in it.mentioned):
        value = it.stack(argument, letters[0], names)
    if value.rank != 1:
        raise FindingError("no_value", part=latex(argument))
    return Tensor(value.axes * 2, lambda i, j: mul(equal(i, j), value.at(i)))


def written_out(it: "Interpreter", node: Node, names: Names) -> Tensor:
    """A vector or matrix given entry by entry."""
    rows = [row.args for row in node.args] if node.op == "matrix" else [(item,) for item in node.args]
    if len(rows) == 1:
        return written_out(it, Node("tuple", "", rows[0]), names).transposed()
    if all(len(row) == 1 for row in rows) and (DOTS,) in rows:
        entry, low, high = _general_entry([row[0] for row in rows])
        vector = it.stack(entry, _RUNNING.text, names)
        for end in (low, high):
            it.index(end, names, vector.axes[0])
        is_columns = vector.rank == 2 and entry.op != "transpose" and node.op == "tuple"
        return vector.transposed() if is_columns else vector
    cells = [[it.value(item, names) for item in row] for row in rows]
    if len({len(row) for row in cells}) != 1 or any(cell.rank for row in cells for cell in row):
        raise FindingError("no_value", part=latex(node))
    axes = (f"={len(cells)}", f"={len(cells[0])}")
    for axis in axes:
        it.axes.add(axis)

    def at(i: Term, j: Term = ONE) -> Term:
        return _select(i, [_select(j, [cell.at() for cell in row]) for row in cells])

    return Tensor(axes[: 1 + (len(cells[0]) > 1)], at)


def _select(index: Term, items: list[Term]) -> Term:
    chosen = items[-1]
    for place in range(len(items) - 1, 0, -1):
        chosen = pick(equal(index, num(place)), items[place - 1], chosen)
    return chosen


def is_gap(operand: Node) -> bool:
    """Dots, perhaps with a sign."""
    return operand.bare.op == "dots" or (bool(operand.args) and operand.args[0].op == "dots")


def without_dots(node: Node) -> Node:
    """a_1 + … + a_n as a sum, or as a product. Terms before the pattern starts stay as they are."""
    gap = next(place for place, arg in enumerate(node.args) if is_gap(arg))
    before, after = node.args[:gap], node.args[gap + 1 :]
    for start in range(len(before) - 1) if not after else ():  # a_1 + a_2 + …, to the end of the axis
        try:
            entry, low, _ = _general_entry([before[start], before[-1]])
        except FindingError:
            continue
        return _with_series(node, before[:start], entry, low, (), ())
    for start in range(len(before)):
        for end in range(len(after), 0, -1):
            try:
                entry, low, high = _general_entry([before[start], after[end - 1]])
            except FindingError:
                continue
            return _with_series(node, before[:start], entry, low, (high,), after[end:])
    raise FindingError("dots_unclear")


def _with_series(
    node: Node, before: Sequence[Node], entry: Node, low: Node, high: Sequence[Node], after: Sequence[Node]
) -> Node:
    op = "sum" if node.op == "add" else "prod"
    parts = (
        *before,
        Node("big", op, (listed(Node("rel", "=", (_RUNNING, low))), listed(*high), entry)),
        *after,
    )
    return Node(node.op, " " * (len(parts) - 1) * (op == "prod"), parts)


def _general_entry(items: Sequence[Node]) -> tuple[Node, Node, Node]:
    """The entry that the first and last items are instances of, and the index values that they have."""
    ends: set[tuple[Node, Node]] = set()

    def general(first: Node, last: Node) -> Node:
        if first == last:
            return first
        if first.op == "num":
            ends.add((first, last))
            return _RUNNING
        if (first.op, first.text, len(first.args)) != (last.op, last.text, len(last.args)):
            raise FindingError("dots_unclear")
        return replace(first, args=tuple(map(general, first.args, last.args)))

    entry = general(items[0], items[-1])
    if len(ends) != 1 or DOTS in items[-1:]:
        raise FindingError("dots_unclear")
    return entry, *ends.pop()
