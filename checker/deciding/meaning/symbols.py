"""Names that no definition explains: cells of tables, free indices and unknown functions."""

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from checker.deciding.meaning.patterns import is_label
from checker.deciding.meaning.reading import USUAL_INDICES, Deferred, Names
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.tensors import Tensor, identity, ones, product, scalar
from checker.deciding.values.terms import ONE, Term, add, equal, fn, mul, sum_over
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.rows import template
from checker.reading.tree import Node, ref
from checker.topics.meanings import UNSTATED, Domain, Meaning, Table

if TYPE_CHECKING:
    from checker.deciding.meaning.interpret import Interpreter

_CONSTANTS = {r"\pi": fn("pi"), "e": fn("exp", ONE), r"\infty": fn("infinity")}
_SMALL = Domain(low=Fraction(1, 20), high=Fraction(2, 5))
HIDDEN = "?"  # starts the name of a table that stands in for something unknown, and is never shown


def free_index(it: "Interpreter", reference: Node) -> Tensor | None:
    """An index that nothing binds. A step must hold for each of its values."""
    name = reference.text
    axis = it.topic.variables.get(name.rstrip("'°").lower())
    if it.scope.shapes.get((name, 0)) == () or (axis and it.is_bounded(name)):
        return None  # declared to be a number
    if (
        not reference.is_letter
        or not (axis or name in it.indices)
        or (it.scope.definitions(reference) and not axis)
    ):
        return None
    index = Term("var", name.lower() if axis else name)
    if axis:
        it.runs_along(index, axis)
    return scalar(index)


def table_value(it: "Interpreter", meaning: Meaning, names: Names, written: str) -> Tensor:
    table = meaning.table
    assert table is not None
    if table.name[0] == "#":
        it.axes.add(table.name)
        return scalar(Term("last", table.name))
    declared = it.scope.domains.get(written)
    if declared and table.domain == Domain() and not declared.among:
        table = replace(table, domain=declared)
    feature = names.get("i") if meaning.pattern.inputs else None
    if isinstance(feature, Deferred) and feature.node.text in it.topic.variables:
        raise ShapeError("index_twice", name=written)
    axis_of = meaning.axis_of
    fixed = {letter: it.index(template(letter), names, axis_of[letter]) for letter in meaning.written_letters}
    if (
        len(set(fixed.values())) < len(fixed)
        and any(index.op == "var" for index in fixed.values())
        and len(set(table.axes)) > 1
    ):
        raise FindingError("index_roles_clash")
    open_letters = [letter for letter in meaning.letters if letter not in fixed]
    _register(it, table)
    if it.topic.entangled:
        it.own[table] = written

    def cell(*indices: Term) -> Term:
        places = fixed | dict(zip(open_letters, indices, strict=True))
        return Term("cell", table, *(places[letter] for letter in axis_of))

    return Tensor(tuple(axis_of[letter] for letter in open_letters), cell)


def _register(it: "Interpreter", table: Table) -> None:
    it.touched.add(table)
    for axis in (*table.axes, table.domain.place_on):
        if axis:
            it.axes.add(axis)


def free_symbol(it: "Interpreter", reference: Node, names: Names) -> Tensor:
    name, scope = reference.text, it.scope
    if name.endswith("'") and (primed := _primed(it, reference, names)) is not None:
        return primed
    if name in scope.flows and reference.inputs == scope.flows[name][:1]:
        reference = reference.with_slots(inputs=())
    if reference.inputs:
        return _unknown_call(it, reference, names)
    if name not in scope.domains and (standard := _standard(it, reference, names)) is not None:
        return standard

    labels = [sub for sub in reference.subs if is_label(sub)]
    subs = [sub for sub in reference.subs if not is_label(sub)]
    shown = latex(ref(name, tuple(labels)))
    count, shape = _shape(it, name, len(subs), bool(labels), names)
    table = Table(
        shown, (*(f"?{shown}{place}" for place in range(count)), *shape), scope.domains.get(name, UNSTATED)
    )
    it.axes.declared |= {axis for axis in shape if axis[0] not in "?#="}
    it.own[table] = shown
    _register(it, table)
    return it.component(Tensor(table.axes, lambda *indices: Term("cell", table, *indices)), subs, names)


def _shape(
    it: "Interpreter", name: str, subs: int, labelled: bool, names: Names
) -> tuple[int, tuple[str, ...]]:
    """How many of a symbol's subscripts number it, and the axes that each such value has."""
    shapes = it.scope.shapes
    if (name, subs + labelled) in shapes:
        return subs, shapes[name, subs + labelled]
    stem = name.rstrip("^{*+-}'") if name[0] != "\\" else name.removesuffix("^{*}")
    for count in (0, 1, 2):
        if shape := shapes.get((name, count)) or shapes.get((stem, count)):
            is_component = count < subs <= count + len(shape) and (name, count) in shapes
            if (
                is_component
                and it.choose(f"{name} with a subscript", ("component", "one of many")) == "component"
            ):
                return count, shape
            return subs, shape
    for letters in it.topic.spellings:
        # A second weight vector has the shape of the first, but λ beside w is a plain number.
        is_variant = name in letters[1:] or (stem in letters and (labelled or stem != name))
        if (
            is_variant
            and (name != r"\lambda" or subs)
            and it.choose(f"shape of {name}", ("vector", "number")) == "vector"
        ):
            like = [
                m.table.axes for m in it.topic.meanings.get(letters[0], []) if m.table and m.pattern.is_letter
            ]
            if like and subs <= len(like[0]):
                return 0, like[0]
    return subs, ()


def _standard(it: "Interpreter", reference: Node, names: Names) -> Tensor | None:
    name, subs = reference.text, reference.subs
    if name in _CONSTANTS and not subs:
        return scalar(_CONSTANTS[name])
    if name in (r"\delta", "I", r"\mathbb{1}") and len(subs) == 2:
        return scalar(equal(*(it.index(sub, names) for sub in subs)))
    if name in ("I", r"\mathbb{1}") and len(subs) < 2:
        axis = f"?{name}{reference.start}"
        it.axes.add(axis)
        usual = ("matrix", "number") if name == "I" else ("vector", "matrix")
        return {"matrix": identity(axis), "vector": ones(axis)}.get(it.choose(name, usual))
    return None


def _primed(it: "Interpreter", reference: Node, names: Names) -> Tensor | None:
    """y′ of a defined y is its derivative, and w′ may be a transpose."""
    stem = replace(reference, text=reference.text[:-1])
    if it.scope.definitions(stem) or stem.text in it.scope.flows:
        return it.value(Node("prime", "", (stem,)), names)
    if it.choose(reference.text, ("its own", "transposed")) == "transposed":
        return it.value(stem, names).transposed()
    return None


def _unknown_call(it: "Interpreter", reference: Node, names: Names) -> Tensor:
    """A function of which nothing is known: a smooth one of its arguments, different in each world."""
    arguments = reference.inputs + reference.given
    may_be_product = (
        len(arguments) == 1 and reference.text not in it.scope.flows and reference.text not in "fFPgh"
    )
    if may_be_product and it.choose(f"{reference.text}(…)", ("call", "product")) == "product":
        return product(
            it.axes, it.value(reference.with_slots(inputs=()), names), it.value(arguments[0], names)
        )
    it.doubt("function_unknown", name=latex(reference))
    tags = [
        sub
        for sub in reference.subs
        if not (sub.op == "num" or sub.text in USUAL_INDICES or sub.text in names)
    ]
    stem = HIDDEN + latex(ref(reference.text, tuple(tags)))
    values = [scalar(it.index(sub, names)) for sub in reference.subs if sub not in tags]
    values += [it.value(node.args[1] if node.op == "rel" else node, names) for node in arguments]

    def coefficient(label: str, axes: tuple[str, ...] = ()) -> Tensor:
        table = Table(f"{stem}{label}", axes, _SMALL)
        it.touched.add(table)
        return Tensor(axes, lambda *indices: Term("cell", table, *indices))

    def weighted(weights: Tensor, value: Tensor) -> Term:
        if not value.axes:
            return mul(weights.at(), value.at())
        return sum_over(value.axes[0], lambda k: weighted(weights.indexed(k), value.indexed(k)))

    def wave(label: str) -> Term:
        parts = (weighted(coefficient(f"{label}{n}", value.axes), value) for n, value in enumerate(values))
        return mul(coefficient(label).at(), fn("exp", fn("sin", add(*parts))))

    return scalar(add(wave("a"), wave("b")))
