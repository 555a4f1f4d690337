"""Names that no definition explains: cells of tables, free indices and unknown functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from checker.deciding.elaborating.properties import PROPERTIES
from checker.deciding.elaborating.symbols import RANKS, Key, Kind, key_of
from checker.deciding.meaning.opaque import unknown_function
from checker.deciding.meaning.reading import Deferred, Interpreting, Names
from checker.deciding.meaning.survey import quantity_of
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.tensors import Tensor, scalar
from checker.deciding.values.terms import Term
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.references import is_label, stem
from checker.reading.rows import template
from checker.reading.tree import Node, ref
from checker.topics.general import USUAL_DOMAINS
from checker.topics.meanings import REAL, UNSTATED, Domain, Meaning, Table

# Keys of `Names`: every random symbol, and every symbol at all, is taken at the point that they hold.
RANDOM, EVERY = "@ random", "@ every"
UNDEFINED = "@ undefined"  # a key under which names are not written out: they are variables of a probability
_FORM_RANKS: dict[str, tuple[int, ...]] = {
    one.domain.form: one.ranks for one in PROPERTIES.values() if one.domain.form
}


def free_index(it: Interpreting, reference: Node) -> Tensor | None:
    """An index that nothing binds. A step must hold for each of its values."""
    name = reference.text
    axis = it.topic.variables.get(name.rstrip("'°").lower())
    if not reference.is_letter or not (axis or (name in it.indices and not it.scope.definitions(reference))):
        return None
    if it.scope.shapes.get((name, 0)) == () or (axis and it.is_bounded(name)):
        return None  # declared to be a number
    index = Term("var", name.lower() if axis else name)
    if axis:
        it.runs_along(index, axis)
    return scalar(index)


def table_value(it: Interpreting, meaning: Meaning, names: Names, written: str) -> Tensor:
    """One of a topic's free symbols."""
    table = meaning.table
    assert table is not None
    if table.name[0] == "#":
        it.axes.add(table.name)
        return scalar(Term("last", table.name))
    declared = it.scope.domains.get(written)
    if declared and table.domain == REAL and not (declared.among or declared.form):
        table = replace(table, domain=declared)
    feature = names.get("i") if meaning.pattern.inputs else None
    if isinstance(feature, Deferred) and feature.node.text in it.topic.variables:
        raise ShapeError("index_twice", name=written)
    axis_of = meaning.axis_of
    fixed = {letter: it.index(template(letter), names, axis_of[letter]) for letter in meaning.written_letters}
    is_repeated = len(set(fixed.values())) < len(fixed) and any(one.op == "var" for one in fixed.values())
    if is_repeated and len(set(table.axes)) > 1:
        raise FindingError("index_roles_clash")
    open_letters = [letter for letter in meaning.letters if letter not in fixed]
    cells = _cells(it, table, _point(it, it.canonical(written), names), written * it.topic.entangled)

    def cell(*indices: Term) -> Term:
        places = fixed | dict(zip(open_letters, indices, strict=True))
        return cells(*(places[letter] for letter in axis_of))

    return Tensor(tuple(axis_of[letter] for letter in open_letters), cell)


def _cells(it: Interpreting, table: Table, point: Term | None, shown: str) -> Callable[..., Term]:
    """At a point, a symbol has the values of one more table, with an axis for the points."""
    if point:
        table = replace(table, name=table.name + "@", axes=(it.axis_of[point.data], *table.axes))
    it.touched.add(table)
    if shown:
        it.own[table] = shown
    for axis in filter(None, (*table.axes, table.domain.place_on)):
        it.axes.add(axis)
    return partial(Term, "cell", table, point) if point else partial(Term, "cell", table)


def _point(it: Interpreting, name: str, names: Names, is_whole: bool = True) -> Term | None:
    """The point at which a symbol is taken, if some sum, integral, average or maximum moves it."""
    if not names:
        return None
    keys = [f"@{name}"] * is_whole + [f"@{name}_"]
    if EVERY in names and name not in it.symbols.counts | it.counts:
        keys.append(EVERY)
    elif RANDOM in names and is_random(it, name):
        keys.append(RANDOM)
    return next((it.force(names[key]).term for key in keys if key in names), None)


def is_random(it: Interpreting, name: str) -> bool:
    """To take a symbol for random assumes least, unless the step shows that it is not."""
    symbols = it.symbols
    if name in symbols.random:
        return True
    if name in it.step.outside_averages or name in symbols.constant or name in symbols.counts | it.counts:
        return False
    return it.prefers(f"{name} is", "random", "constant")


def points(it: Interpreting, variable: str, axes: tuple[str, ...]) -> Tensor:
    """The few values over which a variable is summed or integrated. They are those of x_1, x_2, … too."""
    own = (f"?{variable}0", *_guessed_axes(variable, len(axes)))
    for mine, theirs in zip(own[1:], axes, strict=True):
        it.axes.join(mine, theirs)
    name = variable if variable in it.mentioned else variable.title()
    domain = domain_of(it, name, "matrix" if axes[1:] else "column" if axes else "number")
    table = Table(variable, own, domain, is_matrix=len(axes) == 2)
    it.axes.add(own[0])
    return Tensor(own, lambda *indices: Term("cell", table, *indices))


def variable_at(it: Interpreting, reference: Node, point: Term) -> Tensor:
    kind = kind_of(it, key_of(reference))
    axes = _axes(it, reference.text, len(reference.subs), kind)
    variable = it.axis_of[point.data][1:-1]
    value = points(it, variable, axes).indexed(point)
    return replace(value, is_row=kind == "row")


def free_symbol(it: Interpreting, reference: Node, names: Names) -> Tensor:
    name = reference.text
    if name in it.scope.flows and reference.inputs == it.scope.flows[name][:1]:
        reference = reference.with_slots(inputs=())
    key = key_of(reference)
    if reference.inputs or _parents(it, reference):
        return _unknown(it, reference, names)
    subs = [sub for sub in reference.subs if not is_tag(it, sub, names)]
    tags = tuple(sub for sub in reference.subs if sub not in subs)
    shown = latex(ref(name, tags)) if tags else name
    count, kind = _whole(it, key, len(subs))
    if key.scripts[:1] == "^" and 0 < count < len(subs) and Key(name, "^") not in it.typing:
        subs = [*subs[1:], subs[0]]  # the j of x_i^{(j)} is the component
    axes = _axes(it, name, count + len(key.scripts) - len(subs), kind)
    domain = domain_of(it, name, kind, count)
    if domain.form and kind == "matrix":
        it.axes.join("=2" if domain.form == "orthonormal" else axes[0], axes[1])  # no more columns than rows
    if not count and f"@{name}" in names:
        return it.component(variable_at(it, ref(name), it.force(names[f"@{name}"]).term), subs, names)
    table = Table(
        shown, (*(f"?{shown}{place}" for place in range(count)), *axes), domain, is_matrix=kind == "matrix"
    )
    whole = Tensor(table.axes, _cells(it, table, _point(it, name, names, is_whole=False), shown))
    if len(subs) == len(table.axes) == 2 > count and not it.prefers(
        f"indices of {name}", "in order", "swapped"
    ):
        subs.reverse()
    if (kind, count, len(subs)) == ("matrix", 0, 1) and not it.prefers(f"{name} by", "rows", "columns"):
        whole = whole.transposed()
    value = it.component(whole, subs, names)
    return replace(value, is_row=True) if value.rank == 1 and kind_of(it, key) == "row" else value


def is_tag(it: Interpreting, sub: Node, names: Names) -> bool:
    """Whether a subscript names a variant, as in s_x or w_{new}, and indexes nothing."""
    if not sub.is_letter:
        return sub.op not in ("num", "add", "ref", "mul", "neg", "group", "pow")
    name = sub.text
    if name in names or name in it.counts:
        return isinstance(names.get(name), Tensor) and bool(it.force(names[name]).rank)
    is_index = name.rstrip("'") in it.any_index or name in it.topic.variables
    return is_label(sub) or (not is_index and (name not in "mntKNTM" or bool(it.scope.definitions(sub))))


def kind_of(it: Interpreting, key: Key) -> Kind:
    """A use that the text does not have, as a fix may, is like the nearest one that it has."""
    if key in it.typing:
        return it.typing[key]
    kin = [one for one in it.symbols.uses.get(key.name, ()) if one.is_call == key.is_call]
    if alike := [one for one in kin if len(one.scripts) == len(key.scripts)]:
        return it.typing[alike[0]]
    lost = [
        RANKS[it.typing[one]] - len(key.scripts) + len(one.scripts)
        for one in kin
        if one.scripts < key.scripts
    ]
    return "column" if 1 in lost else "number"


def _whole(it: Interpreting, key: Key, indices: int) -> tuple[int, Kind]:
    """How many of a symbol's indices number it, and what each one so numbered is. The rest pick an entry."""
    own = kind_of(it, key)
    tags = len(key.scripts) - indices
    for count in range(indices):
        for other in it.symbols.uses.get(key.name, ()):
            kind, is_shorter = it.typing[other], (len(other.scripts), other.is_call) == (count + tags, False)
            if is_shorter and RANKS[kind] == RANKS[own] + indices - count:
                is_entry = it.prefers(f"{key.name} with a subscript", "component", "one of many")
                return (count, kind) if is_entry else (indices, kind)
    is_numbered = key.scripts == "#" and RANKS[own] == 1 == RANKS[it.typing.get(Key(key.name), "number")]
    shown = (node.args[0] for node in it.step.nodes if node.op in ("transpose", "norm"))
    is_numbered = is_numbered and not any(one.op == "ref" and key_of(one) == key for one in shown)
    if is_numbered and not it.prefers("vectors with a number", "several", "components"):
        return 0, "column"  # x_1 was a sample, and is now an entry of x
    for letters in it.topic.spellings[:1] if own == "number" and indices < 2 else ():
        # A second weight vector is like the first, but λ beside w is a plain number.
        is_variant = key.name in letters[1:] or (
            stem(key.name) in letters and (tags or key.name not in letters)
        )
        if is_variant and (key.name != r"\lambda" or indices) and len(letters) > 2:
            return (0, "column") if it.prefers(f"shape of {key.name}", "vector", "number") else (indices, own)
    return indices, own


def _guessed_axes(name: str, rank: int) -> tuple[str, ...]:
    return (f"?{name} rows", f"?{name} columns") if rank == 2 else (f"?{name}",) * rank


def _axes(it: Interpreting, name: str, scripts: int, kind: Kind) -> tuple[str, ...]:
    if kind == "number":
        return ()
    shapes = it.scope.shapes
    declared = (shapes.get((one, count)) for one in (name, stem(name)) for count in (scripts, 0, 1))
    axes = next((axes for axes in declared if axes and len(axes) == RANKS[kind]), None)
    if axes and (name, scripts) in shapes:
        it.axes.declared |= {axis for axis in axes if axis[0] not in "?#="}
    return axes or _guessed_axes(name + "_" * (scripts > 0 and kind == "matrix"), RANKS[kind])


def domain_of(it: Interpreting, name: str, kind: Kind, indices: int = 0) -> Domain:
    """What is being tried, else what the text says, else what is usual for the letter."""
    supposed = it.reading.preset.get(f"property of {name}")
    rank = RANKS[kind] or min(indices, 1)
    for domain in (
        supposed and PROPERTIES[supposed].domain,
        it.scope.domains.get(name),
        USUAL_DOMAINS.get(stem(name)),
    ):
        is_elementwise = domain and not domain.form and (rank or not domain.sums_over)
        is_elementwise = is_elementwise or (
            domain and domain.form == "symmetric" and (kind, indices) == ("number", 2)
        )
        if domain and (is_elementwise or rank in _FORM_RANKS.get(domain.form, ())):
            return domain
    return UNSTATED


def _parents(it: Interpreting, reference: Node) -> list[Node]:
    """What the step's derivatives show a name to depend on. An index that the name lacks takes all values."""
    found, quantity = [], quantity_of(reference)
    if quantity not in it.step.parents or quantity in it.expanding or reference.text in it.scope.flows:
        return []
    for written, parent in it.step.parents[quantity]:
        tied = dict(zip(written.subs, reference.subs, strict=False))
        is_raised = parent.args[0].text == "^"
        loose = [
            sub
            for sub in parent.subs[is_raised:]
            if sub.is_letter and sub not in tied and not is_tag(it, sub, {})
        ]
        subs = parent.args[0].with_args(*(tied.get(sub, sub) for sub in parent.subs))
        argument = parent.with_args(subs, *parent.args[1:])
        for letter in loose:
            argument = Node("stack", "", (argument, letter))
        found.append(argument)
    return found


def _unknown(it: Interpreting, reference: Node, names: Names) -> Tensor:
    name = reference.text
    it.doubt("function_unknown", name=latex(reference))
    tags = [sub for sub in reference.subs if is_tag(it, sub, names)]
    # In f_θ(x), θ is one more argument if the step has it on its own as well.
    parameters = [tag for tag in tags if tag.is_letter and not is_label(tag)]
    label = latex(ref(name, tuple(tag for tag in tags if tag not in parameters)))
    indices = [sub for sub in reference.subs if sub not in tags]
    values = [scalar(it.index(sub, names, f"?{label}{place}")) for place, sub in enumerate(indices)]
    for node in (*reference.inputs, *reference.given, *reference.parameters, *parameters):
        values.append(it.value(node.args[1] if node.op == "rel" and node.text == "=" else node, names))
    parents, outer = _parents(it, reference), it.expanding
    it.expanding = outer | {quantity_of(reference)}
    if parents:  # the same ∂ may be a total derivative in one place and a partial one in another
        it.doubt("dependence_unclear", name=latex(parents[0] if parents[0].op == "ref" else reference))
    try:
        values += [it.value(parent, names) for parent in parents]
    finally:
        it.expanding = outer
    is_moved = f"@{name}" in names or RANDOM in names or not reference.inputs
    if is_moved and (point := _point(it, name, names)):
        values.append(scalar(point))
    kind = kind_of(it, key_of(reference))
    axes = _guessed_axes(f"{name}()", RANKS[kind])
    for axis in axes:
        it.axes.add(axis)
    return replace(unknown_function(label, values, axes, domain_of(it, name, "number")), is_row=kind == "row")
