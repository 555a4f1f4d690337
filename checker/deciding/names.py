"""What a name stands for: an argument or index, the writer's definition, the topic's, or a free symbol."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from checker.deciding import symbols
from checker.deciding.axes import ShapeError
from checker.deciding.patterns import Fit, as_reference, fit
from checker.deciding.reading import USUAL_INDICES, Deferred, Names
from checker.deciding.tensors import Tensor, product, scalar
from checker.deciding.terms import ZERO, equal, pick
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.tree import Node, number, ref
from checker.topics.meanings import MATRIX_LETTERS, SHORTHAND, Meaning, Topic, entry_or_column

if TYPE_CHECKING:
    from checker.deciding.interpret import Interpreter

Match = tuple[Meaning, Fit]
# What a wrong result or a stated number needs before it is used. Without it, a step is checked in general.
_OPT_IN = {"values": ("ignored", "used"), "carried": ("ignored", "carried")}


def resolve(it: "Interpreter", reference: Node, names: Names) -> Tensor:
    if (bound := _bound(it, reference, names)) is not None:
        return bound
    own, known = matches(it, reference)
    if known and known[0][0].table and known[0][0].pattern.subs and known[0][0].pattern.inputs:
        own = [match for match in own if not match[1].extra_subs]  # the objective f(w) is no feature f_i
    if (value := from_writer(it, reference, [match for match in own if match[1].misfit < 2], names)) is not None:
        return value
    if not it.scope.frozen and any(_is_special_case(meaning, reference) for meaning in it.scope.meanings.get(reference.text, [])):
        it.doubt("special_cases", name=latex(reference))
    for rule in it.topic.rules:
        if rewritten := rule(reference, it):
            return it.value(rewritten, names)
    if known and not known[0][1].misfit:
        own = []
    if (value := from_writer(it, reference, [match for match in own if match[1].misfit == 2], names)) is not None:
        return value
    if known and (value := _from_topic(it, reference, known, names)) is not None:
        return value
    return symbols.free_symbol(it, reference, names)


def _is_special_case(meaning: Meaning, reference: Node) -> bool:
    """Whether the writer has said what p_1 is, while the step speaks of p_i."""
    is_numbered = not meaning.pattern.given and any(node.op == "list" and [item.op for item in node.args] == ["num"] for node in meaning.pattern.walk())
    return is_numbered and len(meaning.pattern.inputs) == len(reference.inputs) and bool(reference.names() & USUAL_INDICES)


def matches(it: "Interpreter", reference: Node) -> tuple[list[Match], list[Match]]:
    """The writer's definitions and the topic's that fit a name, the closest first."""

    def fitting(meanings: list[Meaning]) -> list[Match]:
        return [(m, found) for m in meanings if m not in it.expanding and (found := fit(m, reference))]

    own = fitting(it.scope.visible(reference.text, it.topic))
    own.sort(key=lambda match: (not match[0].choice, match[1].misfit + bool(match[1].extra_subs), -match[1].literals))
    known = [match for match in _known(it.topic, it.canonical(reference.text), reference) if match[0] not in it.expanding]
    if reference.text in it.scope.domains and not reference.inputs:
        known = [match for match in known if not match[1].misfit]
    elif (reference.text, 0) in it.scope.shapes and not reference.inputs:
        known = [match for match in known if not match[0].pattern.inputs]
    if it.is_bounded(reference.text):
        known = [match for match in known if not (match[0].table and match[0].table.domain.among)]  # after t > 0, t is no label
    is_count = reference.is_letter and reference.text in it.counts
    if is_count or any(reference.text in (name, time.text) for name, (time, _) in it.scope.flows.items()):
        known = []
    return own, known


@lru_cache(maxsize=4096)
def _known(topic: Topic, name: str, reference: Node) -> list[Match]:
    def distance(match: Match) -> tuple[int, int, int]:
        meaning, found = match
        if meaning.choice == "*":
            return found.misfit, 1, 0
        has_lost_index = not reference.subs and bool(meaning.pattern.subs)
        return found.misfit, 2 * bool(found.extra_subs or has_lost_index), -found.literals

    return sorted(((m, found) for m in topic.meanings.get(name, []) if (found := fit(m, reference))), key=distance)


def _bound(it: "Interpreter", reference: Node, names: Names) -> Tensor | None:
    """An index of an enclosing sum, or an argument of the definition being read."""
    if reference.subs and reference.subs[0].op == "num":
        if (binding := names.get(key_of(it, reference))) is not None:
            return it.force(binding)
        if any(found.literals for _, found in matches(it, reference)[1]):
            return None  # w_0 is no component of the argument w
    binding = names.get(it.canonical(reference.text))
    if binding is None:
        return symbols.free_index(it, reference)
    if reference.inputs:
        if isinstance(binding, Deferred) and binding.node.op == "ref" and reference.text in ("P", "Q", "f") and not reference.subs:
            # L(P_w, w): the argument is itself a function.
            name = ref(binding.node.text.replace("p", "P").replace("q", "Q"), binding.node.subs)
            outer = {key: value for key, value in names.items() if key != reference.text}
            return it.value(name.with_slots(inputs=reference.inputs, given=reference.given), outer)
        return None
    value = it.force(binding)
    if isinstance(binding, Deferred) and binding.node == number(0):  # the zero of whatever shape the argument has
        outer = {key: value for key, value in names.items() if value is not binding}
        value = Tensor(it.value(ref(reference.text), outer).axes, lambda *_: ZERO)
    return it.component(value, reference.subs, names) if len(reference.subs) <= value.rank else None


def key_of(it: "Interpreter", reference: Node) -> str:
    return latex(ref(it.canonical(reference.text), reference.subs))


def from_writer(it: "Interpreter", reference: Node, own: list[Match], names: Names) -> Tensor | None:
    for place, (meaning, found) in enumerate(own):
        if meaning.choice and it.choose(meaning.choice, _OPT_IN[meaning.choice]) == "ignored":
            continue
        overrides = any(m.table and m.standing != "guess" for m, _ in matches(it, meaning.pattern)[1])
        if not (meaning.choice or it.scope.frozen) and _is_forgotten(it, reference, meaning, overrides):
            continue
        try:
            value = _instance(it, reference, meaning, found, names)
        except FindingError as error:
            if error.finding.code in ("too_much_work", "too_deep", "index_roles_clash", "index_twice", "argument_missing"):
                raise
            if not found.extra_subs and not overrides:
                it.doubt("definition_unusable", name=latex(meaning.pattern))
            continue
        if meaning.choice == "values":
            it.valued.add(latex(meaning.pattern))
        return _with_special_cases(it, reference, own[place], value, names)
    return None


def _is_forgotten(it: "Interpreter", reference: Node, meaning: Meaning, overrides: bool) -> bool:
    """Writers reuse a letter after a heading, or on turning to another topic, without saying so."""
    if meaning.topic not in (it.topic.name, "general") and reference.text in it.topic.letters:
        return it.choose("letters of other topics", ("forgotten", "kept")) == "forgotten"
    is_old = meaning.section != it.scope.section and not any(outer.section is not None for outer in it.expanding)
    has_lost_index = reference.is_letter and bool(meaning.pattern.subs)
    is_optional = is_old or overrides or has_lost_index
    return is_optional and it.choose(f"earlier {latex(meaning.pattern)}", ("kept", "forgotten")) == "forgotten"


def _with_special_cases(it: "Interpreter", reference: Node, match: Match, value: Tensor, names: Names) -> Tensor:
    """P(Y=k|x) follows its general formula, but where k is K, the formula given for P(Y=K|x)."""
    if not reference.given or match[1].literals:
        return value
    for special in it.scope.meanings[reference.text]:
        outcome = special.pattern.inputs[:1]
        if special not in it.expanding and not special.choice and outcome and outcome[0].text in ("K", "C"):
            instance = reference.with_slots(inputs=outcome)
            if found := fit(special, instance):
                test = equal(it.index(reference.inputs[0], names), it.index(outcome[0], names))
                return scalar(pick(test, _instance(it, instance, special, found, names).term, value.term))
    return value


def _from_topic(it: "Interpreter", reference: Node, known: list[Match], names: Names) -> Tensor | None:
    meaning, found = known[0]
    if meaning.choice and meaning.option not in SHORTHAND:  # w_0(x), written out, is no shorthand
        rivals = {m.option: (m, f) for m, f in reversed(known) if m.choice == meaning.choice}
        options = list(dict.fromkeys(m.option for m, _ in known if m.choice == meaning.choice))
        if meaning.choice == "*":
            options = _usable_options(it, reference, options, names)
        key = latex(reference) if meaning.choice == "*" else meaning.choice
        meaning, found = rivals.get(it.choose(key, options), known[0]) if options[1:] or meaning.choice != "*" else rivals[options[0]]
    is_guess = meaning.standing == "guess" and it.scope.allowed.keys().isdisjoint((meaning.choice, f"name {reference.text}"))
    if found.misfit == 2 and meaning.table and (it.scope.frozen or (reference.text, len(meaning.pattern.inputs)) in it.arities):
        raise ShapeError("argument_missing", name=latex(reference), full=latex(meaning.pattern))
    if found.misfit and found.extra_subs and meaning.table:
        return None  # γ_x is not an entry of γ(x)
    may_be_unrelated = is_guess or (not it.scope.frozen and ((found.misfit and meaning.bodies) or it.topic.entangled))
    options = ["its own", "the topic's"] if is_guess and not it.is_reading_index else ["the topic's", "its own"]
    if may_be_unrelated and it.choose(f"name {reference.text}", options) == "its own":
        return None
    if is_guess:
        it.doubt("meaning_guessed", name=latex(reference))
    return _instance(it, reference, meaning, found, names)


def _usable_options(it: "Interpreter", reference: Node, options: list[str], names: Names) -> list[str]:
    """What a subscript may be. A topic's own formulas are not ambiguous, and no sum runs over iterates."""
    if any(outer.section is None for outer in it.expanding):
        return options[:1]
    first = reference.subs[0] if reference.subs else reference
    may_iterate = first.names() <= set("tkn") and not first.names() & names.keys()
    return [option for option in options if option != "iterate" or may_iterate] or options


def _instance(it: "Interpreter", reference: Node, meaning: Meaning, found: Fit, names: Names) -> Tensor:
    """A definition's body, read with the arguments in place of its letters."""
    inner = dict(names)
    for letter, argument in found.bindings.items():
        key = it.canonical(letter)
        if not (argument.is_letter and it.canonical(argument.text) == key):
            inner[key] = it.defer(argument, names)
            if letter in "pq":
                inner[letter.upper()] = inner[key]
    extra_subs = found.extra_subs
    dropped = [sub.text for sub in meaning.pattern.subs if not reference.subs and sub.text in "ijkn"]
    stacked = len(dropped) == 1 and dropped[0] not in names
    if stacked and it.choose(f"bare {reference.text}", entry_or_column(it)) == "all entries":
        return it.stack(reference.with_slots(subs=(ref(dropped[0]),)), dropped[0], names)
    if meaning.table:
        value = symbols.table_value(it, meaning, inner, reference.text)
    elif _is_for_all_samples(it, reference, meaning, found, names):
        for_one = Node("let", "", (ref("x"), ref("x", (ref("i"),)), Node("let", "", (ref("y"), ref("y", (ref("i"),)), reference))))
        return it.stack(for_one.rewritten(lambda node: ref("x") if node == ref("X") else None), "i", names)
    else:
        value = _body(it, meaning, inner)
        if len(extra_subs) == 1 and not value.rank and _speaks_of_x(it, meaning):
            # z_i, after z = w·x: the same quantity for sample i.
            per_sample = {letter: it.defer(ref(letter, extra_subs), names) for letter in "xy"}
            value, extra_subs = _body(it, meaning, inner | per_sample), ()
    value = it.component(value, extra_subs, names)
    if len(found.ignored) == 1 and (found.ignored[0].op != "ref" or it.choose(latex(reference), ("call", "product")) == "product"):
        return product(it.axes, value, it.value(found.ignored[0], names))
    if not all(node.op == "ref" for node in found.ignored):
        raise ShapeError("not_a_function", name=reference.text)
    return value


def _speaks_of_x(it: "Interpreter", meaning: Meaning) -> bool:
    """Whether a definition is about one input x, directly or through another definition."""
    deeper = [inner for used in meaning.letters_used for inner in it.scope.meanings.get(used, [])]
    bodies = (body for one in (meaning, *deeper) for body in one.bodies[:1])
    return any(node == ref("x") for body in bodies for node in _outside_scripts(body))


def _outside_scripts(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args if not as_reference(node) or node.is_call else ():
        yield from _outside_scripts(arg)


def _is_for_all_samples(it: "Interpreter", reference: Node, meaning: Meaning, found: Fit, names: Names) -> bool:
    """Beside the matrix X, a function of one input may stand for the column of its values, as in h(X) or X(π − y)."""
    if "X" not in it.topic.meanings or "x" in names or it.expanding or found.extra_subs:
        return False
    if reference.inputs:
        return found.bindings.get("x") == ref("X") and not reference.given
    if not _speaks_of_x(it, meaning) or reference.subs and not found.literals:
        return False
    if names.keys() & set("in"):
        it.doubt("sample_implied", name=latex(reference))
    return bool(it.mentioned & MATRIX_LETTERS) and it.choose(f"bare {reference.text}", entry_or_column(it)) == "all entries"


def _body(it: "Interpreter", meaning: Meaning, names: Names) -> Tensor:
    body = it.variant(latex(meaning.pattern) + " as defined" if meaning.bodies[1:] else "", meaning.bodies)
    if meaning.section is not None and not meaning.pattern.inputs[1:] and not meaning.pattern.given:
        it.counts |= {name for node in body.walk() if node.op == "big" for name in node.args[1].names()}
    outer = it.expanding
    it.expanding = outer | {meaning}
    try:
        return it.value(body, names)
    finally:
        it.expanding = outer
