"""∂f/∂x, ∇f and f′ as they are written: which variable, at which point, in which layout."""

from collections.abc import Collection
from functools import reduce

from checker.deciding.elaborating.symbols import AVERAGES
from checker.deciding.meaning.lookup import own_matches, topic_matches
from checker.deciding.meaning.names import from_writer
from checker.deciding.meaning.opaque import HIDDEN
from checker.deciding.meaning.reading import Interpreting, Names
from checker.deciding.values.calculus import coincidence, derivative
from checker.deciding.values.tensors import Tensor
from checker.deciding.values.terms import ZERO, Term, add, div, fresh_variable, mul
from checker.findings import FindingError
from checker.reading.cursor import product
from checker.reading.printing import latex
from checker.reading.references import differential_name
from checker.reading.tree import Node, free_names, ref
from checker.topics.meanings import Meaning, Table

_POINT = ref("u°")
_PARAMETERS = (r"\theta", r"\phi", "w")
_USUAL_VARIABLES = ("x", "z", "t", "w", r"\theta", "a", "p", "u")


def differentiated(it: Interpreting, node: Node, names: Names) -> Tensor:
    value = _differentiated(it, as_partial(it, node, names), names)
    is_of_vector = node.op == "prime" and value.rank == 2 and node.args[0].is_call
    if is_of_vector and it.prefers("a prime on a vector", "entry by entry", "a matrix", "⊙" in it.step.gaps):
        it.axes.match(*value.axes)
        return Tensor(value.axes[:1], lambda i: value.at(i, i))
    return value


def _differentiated(it: Interpreting, node: Node, names: Names) -> Tensor:
    if node.op != "derivative":
        return it.value(node, names)
    function, *variables = node.args
    if not variables:
        raise FindingError("no_value", part=latex(function))
    if variables[1:]:
        function = Node("derivative", "", (function, *variables[:-1]))
    variable = variables[-1].bare
    if result := result_name(function, variable):
        stated = from_writer(it, result, own_matches(it, result), names)
        if stated is not None:
            return stated
    target = variable.args[0] if variable.op == "transpose" else variable
    key = it.canonical(target.text) if target.op == "ref" and not target.inputs else ""
    if key not in names:
        return _slope(it, function, target, names, variable.op == "transpose")

    # The variable has a value here, as w has in g(w + δ): differentiate first, then put the value in.
    point = it.force(names[key])
    stand_in = Table(f"{key}@{len(names)}", point.axes)
    free = Tensor(point.axes, lambda *indices: Term("cell", stand_in, *indices))
    slope = _slope(it, function, target, {**names, key: free}, variable.op == "transpose")

    def at_point(term: Term) -> Term | None:
        if stand_in not in term.tables:
            return term
        return point.at(*term.args) if term.op == "cell" and term.data == stand_in else None

    return Tensor(slope.axes, lambda *indices: slope.at(*indices).rewritten(at_point), slope.is_row)


def result_name(function: Node, variable: Node) -> Node | None:
    """The name under which a stated derivative is remembered, so that later steps can build on it."""
    if function.bare.op != "ref" or variable.op != "ref":
        return None
    return ref(f"∂{function.bare.text}/∂{variable.text}", function.bare.subs + variable.subs)


def as_partial(it: Interpreting, node: Node, names: Names) -> Node:
    """∇f(a) and f′(a) as a derivative by a named variable, taken at a."""
    if node.op == "derivative":
        return node
    order, function = int(node.text == "2") + 1, node.args[0]
    if node.op == "nabla" and node.text not in ("1", "2"):
        raise FindingError("no_value", part=latex(node))
    while node.op == "prime" and function.op == "prime":
        order, function = order + 1, function.args[0]
    function = function.bare
    if node.op == "prime" and function.op == "ref":
        renamed = Node("ref", function.text + "'" * order, function.args)
        if it.scope.definitions(renamed):
            return renamed  # J′ as the name of a second objective
    variable = node.args[1] if node.args[1:] else _variable(it, function, node.op == "nabla")
    point = function.inputs[0] if function.is_call else variable
    # In ∇_w L(w + δ) and ∇_w L(w^{(t)}) the subscript names the slot, and the argument is the point.
    names_slot = (
        variable.is_letter
        and variable.text in point.names()
        and point.op != "mul"
        and function.op == "ref"
        and function.text not in AVERAGES
        and variable not in function.inputs
        and it.prefers("the subscript of ∇", "a slot", "the variable", _is_moved(point, variable))
    )
    if variable != _POINT and not (function.is_call and names_slot):
        return Node("derivative", "", (function, *[variable] * order))
    moved = function.with_slots(inputs=(_POINT, *function.inputs[1:]))
    return Node("let", "", (_POINT, point, Node("derivative", "", (moved, *[_POINT] * order))))


def _is_moved(point: Node, variable: Node) -> bool:
    """Whether the point is the variable with a script or a step added, unlike wᵀx + b."""
    terms = point.args if point.op == "add" else (point,)
    return any((term.args[0] if term.op == "pow" else term).text == variable.text for term in terms)


def _variable(it: Interpreting, function: Node, is_gradient: bool) -> Node:
    """What a bare ∇ or prime differentiates by."""
    weights = it.topic.spellings[0] if "w" in it.topic.meanings and it.topic.spellings else ()
    fitting = own_matches(it, function) + topic_matches(it, function) if function.op == "ref" else []
    meaning = fitting[0].meaning if fitting else None
    if function.is_call and is_gradient and (parameter := _parameter(function)):
        return parameter
    if function.is_call:
        slots = meaning.pattern.inputs if meaning else ()
        plain = [
            node
            for node in function.inputs
            if node.is_letter and (node.text in weights or node in slots or not slots)
        ]
        return next(
            (node for node in plain if node.text in weights),
            function.inputs[0] if function.inputs[0] in plain else _POINT,
        )
    letters: Collection[str] = free_names(function)
    if function.op == "ref":
        if function.text in it.scope.flows:
            return it.scope.flows[function.text][0]
        if not meaning and (is_gradient or function.text not in _USUAL_VARIABLES[:3]):
            raise FindingError("no_value", part=latex(function))  # ∇g is not taken by g
        letters = _depends_on(meaning) if meaning else letters
        if meaning and not meaning.pattern.inputs:
            letters = {*letters, *it.scope.beneath(meaning)}

    def likeliest(among: Collection[str]) -> list[str]:
        return [letter for letter in (*weights[:4], *_USUAL_VARIABLES) if letter in among] or sorted(among)

    candidates = likeliest(letters) or ["x"]
    calls = (node for node in function.walk() if node.is_call)
    candidates = [one.text for one in map(_parameter, calls) if one and is_gradient] + candidates
    if function.op != "ref":  # (1/f)′, after f(z) = …
        defined = (one for letter in sorted(letters) for one in it.scope.definitions(ref(letter)))
        candidates += [letter for one in defined for letter in likeliest(_depends_on(one))]
    return ref(it.choose(f"variable of {latex(function)}", list(dict.fromkeys([*candidates, *weights[:1]]))))


def _parameter(call: Node) -> Node | None:
    """The θ of p_θ(x) or p(x; θ)."""
    return next((one for one in call.subs + call.parameters if one.text in _PARAMETERS), None)


def _depends_on(meaning: Meaning) -> set[str]:
    return {node.text for node in meaning.pattern.inputs if node.is_letter} or set(meaning.letters_used)


def _slope(it: Interpreting, function: Node, variable: Node, names: Names, by_row: bool) -> Tensor:
    value, target = _with_room(it, function, variable, names)
    if value.rank + target.rank > 2:
        raise FindingError("no_value", part=latex(Node("derivative", "", (function, variable))))
    sample = target.at(*(fresh_variable() for _ in target.axes))
    if not sample.tables:
        raise FindingError("not_a_variable", name=latex(variable))
    whole = value.at(*(fresh_variable() for _ in value.axes))
    flows = [
        (it.value(ref(name), {}).term, it.value(rate, {}).term)
        for name, (time, rate) in it.scope.flows.items()
        if time == variable
    ]
    through = None  # the one number that the variable is a function of, as σ is for σ²
    if sample.op == "cell":
        is_clear = sample.data in whole.tables or bool(flows)
    else:  # by an expression, which is clear if the function is written wholly in terms of it
        rest = whole.rewritten(lambda term: ZERO if coincidence(sample, term) else None)
        is_clear = rest is not whole and not sample.tables <= rest.tables
        cells = [part for part in sample.walk() if part.op == "cell"]
        if not is_clear and len(cells) == 1 and not target.rank and cells[0].data in whole.tables:
            through, is_clear = cells[0], True
    if not is_clear and it.expanding and not it.is_in_topic() and whole.tables.isdisjoint(sample.tables):
        raise FindingError("no_value", part=latex(function))  # a name for a slope is not meant to be 0
    if not is_clear:
        it.doubt("dependence_unclear", name=latex(variable))

    def entry(*indices: Term) -> Term:
        term = value.at(*indices[: value.rank])
        if through:
            return div(derivative(term, through), derivative(sample, through))
        carried_along = (mul(derivative(term, moving), rate) for moving, rate in flows)
        slope = add(derivative(term, target.at(*indices[value.rank :])), *carried_along)
        if sample.op != "cell" or not _is_nudge(sample.data):
            return slope
        key = sample.data.name.partition("[")[0]  # other uses of the letter were nudged too
        return reduce(_without, (one for one in slope.tables if one.name.startswith(key)), slope)

    slope = Tensor(value.axes + target.axes, entry, by_row if target.rank else value.is_row)
    if slope.rank == 2 and value.rank < 2:
        if value.rank and not it.scope.fixed and not it.topic.spellings and function.op != "derivative":
            it.doubt("layout_unknown")
        key = "layout of derivatives" if value.rank else "layout of gradients"
        return slope if it.prefers(key, "by rows", "by columns") else slope.transposed()
    return Tensor(slope.axes, entry, slope.is_row and slope.rank == 1)


def _with_room(it: Interpreting, function: Node, variable: Node, names: Names) -> tuple[Tensor, Tensor]:
    """A function and its variable. A variable that is itself worked out is moved by a nudge added to it."""
    target, name = it.value(variable, names), it.reference(variable)
    if name and not name.inputs and target.at(*(fresh_variable() for _ in target.axes)).op != "cell":
        moving = {**names, f"∂{name.text} {len(names)}": target}
        value, moved = it.value(function, moving), it.value(variable, moving)
        nudge = Tensor(moved.axes, lambda *at: _last_term(moved.at(*at)))
        cell = nudge.at(*(fresh_variable() for _ in nudge.axes))
        if cell.op == "cell" and cell.data in value.at(*(fresh_variable() for _ in value.axes)).tables:
            return value, nudge
    return it.value(function, names), target


def _last_term(term: Term) -> Term:
    return term.args[-1] if term.op == "add" else term


def _is_nudge(table: Table) -> bool:
    return table.name.startswith(HIDDEN + "∂")


def _without(term: Term, table: Table) -> Term:
    return term.rewritten(
        lambda part: (
            part if table not in part.tables else ZERO if part.op == "cell" and part.data == table else None
        )
    )


def with_differentials(it: Interpreting, node: Node) -> Node | None:
    """In dx/(x(1-x)) = r dt, dx stands for dx/dt and dt for 1. To a programmer, dz is a name."""
    if "d" not in node.names():
        return None
    if node.is_call and node.text == "d" and it.step.differentials and "d" not in it.symbols.counts:
        node = Node("mul", " ", (ref("d"), Node("group", "(", node.inputs)))
    by = next((time for time, _ in it.scope.flows.values()), None)
    for place, (first, second) in enumerate(
        zip(node.args, node.args[1:], strict=False) if node.op == "mul" else ()
    ):
        name = differential_name(first, second)
        if name and (by or it.scope.definitions(name)):
            meant = Node("derivative", "", (second, by)) if by else name
        elif first == ref("d") and it.step.differentials and _is_differential(it):
            meant = Node("differential", "", (second,))
        else:
            continue
        return product(
            [*node.args[:place], meant, *node.args[place + 2 :]], node.text[:place] + node.text[place + 1 :]
        )
    return None


def _is_differential(it: Interpreting) -> bool:
    return it.prefers("d", "a differential", "its own", usually="d" not in it.symbols.counts)


def differential(it: Interpreting, node: Node, names: Names) -> Tensor:
    """The change in a value as each symbol moves by its own differential."""
    value = it.value(node.args[0], names)
    operands = (one.bare.args[0] if one.bare.op == "transpose" else one for one in it.step.differentials)
    moving = {one.bare.text for one in operands if one.bare.op == "ref" and not one.bare.inputs}
    if "w" in it.topic.meanings and it.scope.fixed and moving <= {*it.scope.meanings, *it.topic.letters}:
        moving.add("w")  # dL and dz are what a change in the weights makes of them
    elif moving <= it.scope.meanings.keys():
        # All that they are made of, unless what only some of them hold is held still, as a label is.
        made_of = [it.scope.beneath(one) for name in sorted(moving) for one in it.scope.meanings[name][-1:]]
        shared = set.intersection(*made_of or [set()])
        is_total = all(one == shared for one in made_of) or it.prefers("d", "total", "of what they share")
        moving = set() if is_total else shared
    amount = Term("cell", Table(HIDDEN + "∂ amount"))
    it.doubt("dependence_unclear", name=latex(node.args[0]))

    def moved(term: Term) -> Term | None:
        if term.op != "cell" or (moving and it.own.get(term.data, term.data.name) not in moving):
            return None
        return add(term, mul(amount, Term("cell", Table("d" + term.data.name, term.data.axes), *term.args)))

    def entry(*at: Term) -> Term:
        return _without(derivative(value.at(*at).rewritten(moved), amount), amount.data)

    return Tensor(value.axes, entry, value.is_row)
