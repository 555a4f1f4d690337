"""Sums, products, integrals, maxima and limits.

An index runs over whole numbers. Any other variable is taken at a few random points, so that a sum, an
integral and a maximum over it keep every property that holds whatever the points are.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial

from checker.deciding.meaning.lists import RUNNING
from checker.deciding.meaning.opaque import hidden
from checker.deciding.meaning.reading import Interpreting, Names
from checker.deciding.meaning.survey import USUAL_INDICES, region_of, variable_name
from checker.deciding.meaning.symbols import EVERY
from checker.deciding.values.tensors import Tensor, entrywise, scalar
from checker.deciding.values.terms import (
    INFINITY,
    ONE,
    REMAINDER,
    ZERO,
    Term,
    add,
    bind,
    fresh_variable,
    mul,
    neg,
    num,
    pick,
    substituted,
    sum_over,
    whole,
)
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.tree import DOTS, Node, bound_names, kept, listed, number, ref, selects
from checker.topics.meanings import Domain

_NEUTRAL = {"sum": ZERO, "prod": ONE, "max": neg(INFINITY), "min": INFINITY}
_FAR = num(10**40)
_LARGEST_INTEGRAND = 150  # terms, for a quadrature
_MEMBERSHIP = Domain(among=(0, 1))
_SHARE = Domain(low=Fraction(1, 10), high=Fraction(1))  # never 0, or two empty integrals would be equal
Body = Callable[[Names], Tensor]


@contextmanager
def bound_index(it: Interpreting, axis: str = "") -> Iterator[Term]:
    """Not a fresh variable, so that equal sums are made only once."""
    index = Term("var", f"'sum {it.open_sums}")
    it.axis_of.pop(index.data, None)
    it.open_sums += 1
    try:
        if axis:
            it.runs_along(index, axis)
        yield index
    finally:
        it.open_sums -= 1


def big(it: Interpreting, node: Node, names: Names) -> Tensor:
    if node.text == "lim":
        return _limit(it, node, names)
    node = _with_selected_index(node, names)
    variables = _variables(node)
    if node.text not in ("sum", "prod") and not (
        variables and all(_is_index(it, node, one) for one in variables)
    ):
        return _optimum(it, node, variables, names)
    variables = variables or _unbound_indices(it, node, names)
    if not variables:
        raise FindingError("no_value", part=latex(node))
    return _over(it, node, [*variables, *_partner(it, node, variables, names)], names, [])


def _partner(it: Interpreting, node: Node, variables: list[Node], names: Names) -> list[Node]:
    """Σ_{i<j} may run over the pairs."""
    pairs = (one.args for one in node.args[0].args if one.op == "rel" and one.text in "<>≤≥≠")
    others = [other for _, other in pairs if other.is_letter and other.text in USUAL_INDICES - names.keys()]
    others = [other for other in others if other not in variables and _is_subscript(it, node, other)]
    is_summed = others and others[0].text in it.step.summed
    return others if is_summed and it.prefers("pairs", "both run", "one runs", usually=False) else []


@kept
def _variables(node: Node) -> list[Node]:
    """As they are written below the sign: z_i, where its letter is z."""
    written = [part for part in node.args[0].walk() if part.op in ("ref", "pow")]
    raised = {part.args[0].text: part for part in node.args[0].args if part.op == "pow"}
    found = [next(part for part in written if part.text == letter) for letter in bound_names(node)]
    return found or list(raised.values())


def _is_index(it: Interpreting, node: Node, variable: Node) -> bool:
    letter = variable.text.rstrip("'°")
    if not variable.is_letter:
        return False
    is_counter = node.text in ("sum", "prod") or any(  # unlike the c of min_c (y − c)²
        part.op == "ref" and variable.text in listed(*part.args).names() for part in node.args[-1].walk()
    )
    if node.args[1].args or (letter in USUAL_INDICES and is_counter) or letter.lower() in it.topic.variables:
        return True
    ranges = (one for one in node.args[0].args if one.op == "rel" and one.text in "=≤<∈")
    if any(_is_counted(one) and (is_counter or one.text in "=∈") for one in ranges):
        return True
    return _is_subscript(it, node, variable)


def _is_subscript(it: Interpreting, node: Node, variable: Node) -> bool:
    scripts = (one for one in map(it.reference, node.args[2].walk()) if one and not one.inputs)
    return any(variable.text in one.args[0].names() for one in scripts)


def _is_counted(condition: Node) -> bool:
    sides = [side.bare for side in condition.args]
    return sides[1].op in ("set", "num") if condition.text in "=∈" else sides[0].op == "rel"


def _with_selected_index(node: Node, names: Names) -> Node:
    """With no upper bound, a sum over y_i = 1 is one over the i that have it."""
    conditions, upper, body = node.args
    if len(conditions.args) != 1 or upper.args or conditions.args[0].text != "=":
        return node
    indices = [letter for letter in "ijkn" if letter not in names and selects(conditions.args[0], [letter])]
    return node.with_args(listed(ref(indices[0]), *conditions.args), upper, body) if indices else node


def _unbound_indices(it: Interpreting, node: Node, names: Names) -> list[Node]:
    """A bare Σ sums over the index that its body leaves free, or else over what a probability is of."""
    below = [sub.text for part in node.args[-1].walk() if (name := it.reference(part)) for sub in name.subs]
    usual = {*"ijkn", *it.symbols.indices} - it.counts
    indices = [letter for letter in dict.fromkeys(below) if letter in usual]
    found = [letter for letter in indices if letter not in names] or indices
    if len(found) > 1:
        it.doubt("sum_without_index")
    if found or it.topic.variables:
        return [ref(it.choose(f"index at {node.start}", found))] if found else [ref("x"), ref("y")]
    return _drawn(it, node.args[-1])


def _drawn(it: Interpreting, body: Node) -> list[Node]:
    calls = (part for part in body.walk() if part.is_call and part.text in it.symbols.densities)
    return [one for call in list(calls)[:1] for one in call.inputs if one.op == "ref"]


def _over(it: Interpreting, node: Node, variables: list[Node], names: Names, filters: list[Node]) -> Tensor:
    """Bind the variables one after another. Conditions that give no range become filters on the body."""
    op = node.text[-3:] if node.text.startswith("arg") else node.text
    if not variables:
        body = it.value(node.args[-1], names)
        test = mul(*(it.test(condition, names) for condition in filters))
        return entrywise(it.axes, lambda term: pick(test, term, _NEUTRAL[op]), body)
    variable, *rest = variables
    letter, low, high = variable.text, None, node.args[1].args[0] if node.args[1].args else None
    items: Sequence[Node] = ()
    for condition in node.args[0].args:
        if selects(condition, [letter]):
            filters = [*filters, condition]
        if condition.op != "rel" or bound_names(node.with_args(listed(condition)))[:1] != [letter]:
            continue
        left, right = condition.args
        if condition.text == "∈" and right.bare.op == "set" and right.bare.args[0].op != "words":
            items = right.bare.args
            low, high = items[0], items[-1]
        elif condition.text == "=" and left.op == "ref":
            low = right
        elif condition.text == "≤" and left.op == "rel" and left.text == "≤" and left.args[0].op == "num":
            low, high = left.args[0], right
        elif condition.text == "≥" and right.op == "num" and not (high or _is_subscript(it, node, variable)):
            low, high = right, ref(r"\infty")
        elif condition.text not in "∈∉⊂":
            filters = [*filters, condition]
    if low is None and rest and high is not None:  # in Σ_{i,j=1}^n the start is written once
        low = next((c.args[1] for c in node.args[0].args if c.op == "rel" and c.text == "="), None)
    if op == "sum" and high is None and letter == RUNNING.text and not _is_subscript(it, node, variable):
        high = ref(r"\infty")  # 1 + q + q² + …
    count = it.step.divisors.get(letter) if op == "sum" and not (high or items or region_of(node)) else None
    if count and count.text not in names and not it.scope.definitions(count):
        high = count if it.prefers("divisor", "counts the terms", "is its own") else None
    domain = it.scope.domains.get(letter)
    if not items and domain and variable.is_letter and not high and letter not in it.topic.variables:
        items = [number(value) for value in domain.among]
    if items and DOTS not in items and op in ("sum", "prod"):
        parts = [_over(it, node, rest, {**names, letter: it.defer(item, names)}, filters) for item in items]
        return entrywise(it.axes, add if op == "sum" else mul, *parts)

    def inside(names: Names) -> Tensor:
        return _over(it, node, rest, names, filters)

    if not _is_index(it, node, variable):
        return _at_points(it, node, op, variable, names, inside)
    with bound_index(it, it.topic.variables.get(letter.rstrip("'°").lower(), "")) as index:
        body = inside({**_without(names, letter), letter: scalar(index)})
        bounds = _bounds(it, letter, index, low, high, names)
        member = ONE if items else _membership(it, node, letter, index, names)
    is_series = op == "sum" and not (high or items or index.data in it.axis_of) and not it.scope.fixed
    if is_series and any(part.op == "factorial" for part in node.args[-1].walk()):
        it.doubt("no_value", part=latex(node))  # it may go on for ever
    if node.text.startswith("arg") and not rest:
        return _ranking(op, body.term, index, it.axis_of.get(index.data, f"?{letter}"))
    if op == "prod" and body.rank == 2:
        raise FindingError("no_value", part=latex(node))
    return entrywise(
        it.axes, lambda term: bind(op, (index,), pick(member, term, _NEUTRAL[op]), *bounds), body
    )


def _without(names: Names, letter: str) -> Names:
    return {key: value for key, value in names.items() if key not in (letter, f"@{letter}", f"@{letter}_")}


def _membership(it: Interpreting, node: Node, letter: str, index: Term, names: Names) -> Term:
    """How far each value counts, where a step confines a variable in more ways than one."""
    region, others = region_of(node), it.step.regions.get(letter, set())
    is_one_of_many = len(others - {None}) > 1 or (None in others and letter in it.indices)
    if region is None or not (
        is_one_of_many or (node.op == "integral" and len(others) > 1) or region.names() & names.keys()
    ):
        return ONE
    it.doubt("no_value", part=latex(region) if region.op != "list" else latex(node))
    outer = [it.force(names[name]) for name in sorted(region.names() & names.keys())]
    indices = [value.at() for value in outer if not value.rank and value.at().op == "var"]
    label = " ".join(part.text for part in region.walk() if part.text not in names)
    domain = _SHARE if node.op == "integral" else _MEMBERSHIP
    return hidden(f"in {label}", ("?",) * (1 + len(indices)), domain).at(*indices, index)


def size_of_region(it: Interpreting, region: Node) -> Node | None:
    """|S| beside a sum over i ∈ S, as that sum of ones."""
    sums = (one for one in it.step.nodes if one.op == "big" and one.text == "sum" and not one.args[1].args)
    return next((one.with_args(*one.args[:2], number(1)) for one in sums if region_of(one) == region), None)


def _point_key(it: Interpreting, variable: Node, body: Node) -> str:
    """Σ_z moves z itself if the body has it, and else all of z_1, z_2, …"""
    variable = it.reference(variable) or variable
    inside = [one for one in map(it.reference, body.walk()) if one]
    if variable.text not in body.names() and variable.text.swapcase() in body.names():
        variable = Node("ref", variable.text.swapcase(), variable.args)
    is_family = variable.is_letter and variable not in inside and variable.text in body.names()
    return "@" + latex(Node("ref", it.canonical(variable.text), variable.args)) + "_" * is_family


def _at_points(it: Interpreting, node: Node, op: str, variable: Node, names: Names, inside: Body) -> Tensor:
    key = _point_key(it, variable, node.args[-1 if node.op == "big" else 1])
    is_shared = len(it.step.regions) > 1 and not it.prefers("bound variables", "each its own", "alike")
    axis = f"?{'any' if is_shared else variable_name(variable)}0"
    with bound_index(it, axis) as point:
        outer = _without(names, key[1:]) if variable.is_letter else names
        body = inside({**outer, key: scalar(point)})
        member = _membership(it, node, variable.text, point, names)

    def confined(term: Term) -> Term:
        return mul(member, term) if node.op == "integral" else pick(member, term, _NEUTRAL[op])

    return entrywise(it.axes, lambda term: bind(op, (point,), confined(term), *whole(axis)), body)


def _optimum(it: Interpreting, node: Node, variables: list[Node], names: Names) -> Tensor:
    """All the variables move together. If none is named or none is met, every symbol moves."""
    op, objective = node.text[-3:], node.args[-1]
    it.doubt("optimum", part=f"\\{op}")
    axis = "?" + " ".join(map(variable_name, variables or [ref("any")])) + "0"
    moved = [_point_key(it, one, objective) for one in variables]
    for keys in (
        [key.removesuffix("_") + "_" * (len(moved) > 1 or key[-1] == "_") for key in moved],
        [EVERY],
    ):
        with bound_index(it, axis) as point:
            outer = {name: value for name, value in names.items() if name not in bound_names(node)}
            term = it.value(objective, {**outer, **dict.fromkeys(keys, scalar(point))}).term
            member = _membership(it, node, variables[0].text, point, names) if variables else ONE
        if point.data in term.free:
            break
    if node.text.startswith("arg"):
        return _ranking(op, mul(member, term), point, axis)
    return scalar(bind(op, (point,), pick(member, term, _NEUTRAL[op]), *whole(axis)))


def _ranking(op: str, objective: Term, point: Term, axis: str) -> Tensor:
    """In place of the best point, a number that two objectives share if they put all points in one order."""
    weights = hidden("order", (axis, axis))

    def is_better(one: Term, other: Term) -> Term:
        first, second = (substituted(objective, {point.data: at}) for at in (one, other))
        return mul(weights.at(one, other), Term("test", ">" if op == "max" else "<", first, second))

    return scalar(sum_over(axis, lambda one: sum_over(axis, partial(is_better, one))))


def _bounds(
    it: Interpreting, letter: str, index: Term, low: Node | None, high: Node | None, names: Names
) -> tuple[Term, Term]:
    """The written bounds. They also say how long the axis is that the index runs along."""
    used = it.axis_of.get(index.data)
    axis = used or it.axis_of.get(letter + " in a sum") or f"?{letter}"
    it.axes.add(axis)
    if used:
        it.axis_of[letter + " in a sum"] = used
        if high is None and f"?{letter}" in it.axes:  # a count of the same range, read before this
            it.axes.join(f"?{letter}", used)
    first, last = whole(axis)
    if high is not None and high.bare.op != "abs":
        it.counts |= high.names()
        last = it.value(high, names).term
        if last.op == "cell" and last.args:  # N_k, of which a world has no whole number
            last = whole(axis)[1]
        for table in last.tables & it.own.keys():
            if not table.axes:
                it.axes.join(table.name, axis if used else table.name)
        if last.op == "num" and used and isinstance(last.data, int):
            it.axes.highest[axis] = max(last.data, it.axes.highest.get(axis, 0))
    elif not used and letter == "y" and "labels" in it.reading.choices:
        first, last = ZERO, ONE
    if low is not None:
        first = it.index(low, names) if low.names() else it.value(low, names).term
        if last.op == "num" and first.op != "num":
            it.doubt("no_value", part=rf"\sum_{{{latex(low)}}}")  # it may count downward
        is_one_short = last.op == "add" and last.args[-1] is num(-1)
        if used and is_one_short and first is ONE:
            it.axes.cut_short.add(axis)
        if first is ZERO and used:
            if is_one_short and it.prefers("from 0 to n-1", "all", "part"):
                return whole(axis)
            it.axes.from_zero.add(axis)
    return first, last


def _limit(it: Interpreting, node: Node, names: Names) -> Tensor:
    """The value very near the limit, which can confirm a limit but not refute one."""
    conditions = node.args[0].args
    if len(conditions) != 1 or conditions[0].op != "rel" or not conditions[0].args[0].is_letter:
        raise FindingError("no_value", part=latex(node))
    variable, target = conditions[0].args
    goal = it.value(target, names).term
    if INFINITY in goal.walk():
        near = goal.rewritten(lambda term: _FAR if term is INFINITY else None)
    else:
        is_from_below = target.op == "add" and target.args[-1] == Node("neg", "", (number(0),))
        near = add(goal, Term("div", None, num(-1 if is_from_below else 1), _FAR))
    it.doubt("limit")
    value = it.value(node.args[-1], {**names, variable.text: scalar(near)})
    return entrywise(it.axes, partial(add, REMAINDER), value)


def integral(it: Interpreting, node: Node, names: Names) -> Tensor:
    """As a sum over a few points, which knows nothing of calculus, or by quadrature, given a formula."""
    bounds, body, variable = node.args
    is_inner = any(key == "∫" for key in names) or any(part.op == "integral" for part in body.walk())
    is_kept = it.step.rows[1:] and all(
        any(part.op == "integral" for part in row.walk()) for row in it.step.rows
    )
    has_formula = len(bounds.args) == 2 and variable.is_letter and not is_inner
    if has_formula and it.prefers("integrals", "by quadrature", "as sums", not is_kept):
        point = fresh_variable()
        low, high = (it.value(bound, names).term for bound in bounds.args)
        value = it.value(body, {**names, it.canonical(variable.text): scalar(point), "∂": scalar(point)})
        if value.at(*[ONE] * value.rank).size > _LARGEST_INTEGRAND:
            raise FindingError("integral_as_sum")
        return entrywise(it.axes, lambda term: bind("integral", (point,), term, low, high), value)
    if variable.op == "words":
        regions = [one for one in bounds.args[: len(bounds.args) % 2] if one.op == "ref"]
        others = [one.args[2] for one in it.step.nodes if one.op == "integral" and one.args[2].op == "ref"]
        named = [one for one in regions + others if one.text.lower() in map(str.lower, body.names())]
        variable = (named or _drawn(it, body) or [variable])[0]
    if variable.bare.op != "ref" or variable.is_call:
        raise FindingError("no_value", part=latex(node))
    it.doubt("integral_as_sum")
    return _at_points(it, node, "sum", variable.bare, {**names, "∫": scalar(ONE)}, partial(it.value, body))


def extreme(op: str, vector: Tensor) -> Tensor:
    index = fresh_variable()
    return scalar(bind(op, (index,), vector.at(index), *whole(vector.axes[0])))
