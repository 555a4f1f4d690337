"""A definition's body, read with a name's arguments in place of its letters."""

from collections.abc import Iterator
from dataclasses import replace

from checker.deciding.meaning import symbols
from checker.deciding.meaning.lookup import Match
from checker.deciding.meaning.patterns import Fit, fit
from checker.deciding.meaning.reading import Interpreting, Names
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.tensors import Tensor, product
from checker.reading.printing import latex
from checker.reading.references import as_reference, stem
from checker.reading.tree import Node, ref
from checker.topics.meanings import MATRIX_LETTERS, Meaning, entry_or_column


def instance(it: Interpreting, reference: Node, match: Match, names: Names) -> Tensor:
    meaning, found = match
    dropped = [sub.text for sub in meaning.pattern.subs if not reference.subs and sub.text in "ijkn"]
    if dropped and names.keys().isdisjoint(dropped) and (dropped[1:] or _is_column(it, reference)):
        entry = reference.with_slots(subs=tuple(map(ref, dropped)))
        return it.stack(
            Node("stack", "", (entry, ref(dropped[1]))) if dropped[1:] else entry, dropped[0], names
        )
    if not meaning.table and _is_for_all_samples(it, reference, match, names):
        entry = reference.rewritten(lambda node: ref("x") if node == ref("X") else None)
        for letter in "yx":
            entry = Node("let", "", (ref(letter), ref(letter, (ref("i"),)), entry))
        return it.stack(entry, "i", names)

    if not meaning.table:  # the marker knows the arguments that were read by their identity
        found = fit(meaning, reference) or found
    spare = (reference.inputs + reference.given)[len(meaning.pattern.inputs + meaning.pattern.given) :]
    shown = {
        stem(one.text): one for one in spare if one.op == "ref" and stem(one.text) in meaning.free_letters
    }
    found = (
        replace(found, bindings=shown | found.bindings) if shown and meaning.section is not None else found
    )
    inner, extra_subs = _with_arguments(it, found, names), found.extra_subs
    value = (
        symbols.table_value(it, meaning, inner, reference.text)
        if meaning.table
        else _body(it, meaning, inner)
    )
    if extra_subs and _names_the_weights(it, extra_subs[0], names):  # the w of P_w is no index
        if value.rank:
            raise ShapeError("too_many_indices")
        extra_subs = extra_subs[1:]
    if len(extra_subs) == 1 and extra_subs[0].is_letter and not value.rank and _speaks_of_x(it, meaning):
        # z_i, after z = w·x: the same quantity for sample i.
        per_sample = {letter: it.defer(ref(letter, extra_subs), names) for letter in "xy"}
        value, extra_subs = _body(it, meaning, {**inner, **per_sample}), ()
    return _with_ignored(it, reference, found.ignored, it.component(value, extra_subs, names), names)


def _names_the_weights(it: Interpreting, sub: Node, names: Names) -> bool:
    is_weights = "w" in it.topic.meanings and sub.is_letter and it.canonical(sub.text) == "w"
    return is_weights and sub.text not in names


def _with_arguments(it: Interpreting, found: Fit, names: Names) -> Names:
    inner = dict(names)
    for letter, argument in found.bindings.items():
        key = it.canonical(letter)
        if not (argument.is_letter and it.canonical(argument.text) == key):
            inner[key] = it.defer(argument, names)
            if letter in "pq":  # a call of p is read as one of P
                inner[letter.upper()] = inner[key]
    return inner


def _body(it: Interpreting, meaning: Meaning, names: Names) -> Tensor:
    body = it.variant(latex(meaning.pattern) + " as defined" if meaning.bodies[1:] else "", meaning.bodies)
    if meaning.section is not None and not meaning.pattern.inputs[1:] and not meaning.pattern.given:
        it.counts |= meaning.counts
    outer = it.expanding
    it.expanding = outer | {meaning}
    try:
        return it.value(body, names)
    finally:
        it.expanding = outer


def _with_ignored(
    it: Interpreting, reference: Node, ignored: tuple[Node, ...], value: Tensor, names: Names
) -> Tensor:
    """A bracket after a name that was defined without one is a factor, or says what the name depends on."""
    are_names = all(node.op == "ref" for node in ignored)
    if len(ignored) == 1 and (not are_names or it.choose(latex(reference), ("call", "product")) == "product"):
        return product(it.axes, value, it.value(ignored[0], names))
    if not are_names:
        raise ShapeError("not_a_function", name=reference.text)
    return value


def _is_column(it: Interpreting, reference: Node) -> bool:
    return it.choose(f"bare {reference.text}", entry_or_column(it)) == "all entries"


def _is_for_all_samples(it: Interpreting, reference: Node, match: Match, names: Names) -> bool:
    """Beside the matrix X, a function of one input may be the column of its values: h(X), X(π − y)."""
    meaning, found = match
    if "X" not in it.topic.meanings or "x" in names or found.extra_subs:
        return False
    if reference.inputs:
        return found.bindings.get("x") == ref("X") and not reference.given
    if it.expanding or (reference.subs and not found.literals) or not _speaks_of_x(it, meaning):
        return False
    if names.keys() & set("in"):
        it.doubt("sample_implied", name=latex(reference))
    return bool(it.mentioned & MATRIX_LETTERS) and _is_column(it, reference)


def _speaks_of_x(it: Interpreting, meaning: Meaning) -> bool:
    """Whether a definition is about one input x, directly or through another definition."""
    deeper = [inner for used in meaning.letters_used for inner in it.scope.meanings.get(used, [])]
    bodies = (body for one in (meaning, *deeper) for body in one.bodies[:1])
    return any(node == ref("x") for body in bodies for node in _outside_scripts(body))


def _outside_scripts(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args if not as_reference(node) or node.is_call else ():
        yield from _outside_scripts(arg)
