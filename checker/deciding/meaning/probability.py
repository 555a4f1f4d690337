"""Probabilities in any letters, and the averages, entropies and divergences that are made of them.

Each distribution is a mixture of two in which all variables are independent. So every marginal has a closed
form, the sum rule and the product rule hold, and nothing else does. A variable has a few values, its points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from checker.deciding.elaborating.symbols import AVERAGES
from checker.deciding.elaborating.usage import variable_of
from checker.deciding.meaning import moments
from checker.deciding.meaning.opaque import hidden, opaque, wave
from checker.deciding.meaning.reading import Interpreting, Names
from checker.deciding.meaning.series import bound_index
from checker.deciding.meaning.survey import variable_name
from checker.deciding.meaning.symbols import RANDOM, UNDEFINED, is_random, is_tag, points
from checker.deciding.values.tensors import Tensor, entrywise, scalar
from checker.deciding.values.terms import (
    ONE,
    Term,
    bind,
    div,
    fresh_variable,
    mul,
    substituted,
    sum_over,
    whole,
)
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.references import is_label
from checker.reading.tree import Node, free_names, listed, ref
from checker.topics.meanings import Domain, filled

_PARTS = "=2"
_WEIGHTS = Domain(low=Fraction(0), sums_over=1)
_MOST_VARIABLES = 3  # that an expectation sums over one by one
_DIVERGENCES = (r"\mathrm{KL}", "D", r"\mathcal{D}")
_VARIANCES = (r"\mathrm{Var}", r"\mathrm{Cov}", "V", "D")
Event = tuple[str, Tensor, list[Tensor]]  # a variable, its value, and its own indices


def is_standard(it: Interpreting, call: Node) -> bool:
    """Whether a name means something in probability, whatever the text has defined."""
    is_known = call.text in it.symbols.densities or call.text in AVERAGES
    return call.is_call and (is_known or _information(it, call) is not None)


def value(it: Interpreting, call: Node, names: Names) -> Tensor | None:
    if call.text in it.symbols.densities:
        return scalar(_probability(it, call, names))
    if call.text == "E" and not call.inputs[1:]:
        is_likely = not call.inputs[0].bare.is_letter or not it.step.parents
        return _expectation(it, call, names) if it.prefers("E", "an average", "its own", is_likely) else None
    if call.text in _VARIANCES and len(call.inputs) <= 1 + (call.text == r"\mathrm{Cov}"):
        is_likely = "E" in it.mentioned or bool(moments.stated(it))
        if call.text in "VD" and not it.prefers(call.text, "a variance", "its own", is_likely):
            return None
        average = replace(call, text="E")
        first, last = (average.with_slots(inputs=(one,)) for one in (call.inputs[0], call.inputs[-1]))
        spread = filled(r"(A - M)(B - N)^\top", A=call.inputs[0], B=call.inputs[-1], M=first, N=last)
        return _expectation(it, average.with_slots(inputs=(spread,)), names)
    formula = _information(it, call)
    is_meant = formula is not None and it.prefers(f"{call.text}(…)", "as in information theory", "its own")
    return it.value(formula, names) if formula and is_meant else None


def _probability(it: Interpreting, call: Node, names: Names) -> Term:
    about, given = list(_flattened(call.inputs)), list(_flattened(call.given))
    named = [node for sub in call.subs for node in sub.walk() if node.op == "ref"]
    family, parameters = call.text, list(call.parameters)
    if len(named) == len(about + given) and all(is_label(one) and len(one.text) == 1 for one in named):
        events = [Node("rel", "=", pair) for pair in zip(named, about + given, strict=True)]  # f_{X,Y}(x,y)
        family, about, given = "Q" if family == "Q" else "P", events[: len(about)], events[len(about) :]
    else:
        family += "".join(latex(sub) for sub in call.subs if is_label(sub))
        parameters += [sub for sub in call.subs if not is_label(sub)]
    is_varied = it.step.varied is None or any(one.names() & it.step.varied for one in parameters)
    if parameters and (
        is_varied or it.step.has_rival_parameters or it.prefers("parameters", "kept", "understood")
    ):
        given += parameters
    it.axes.add(_PARTS)
    if it.scope.fixed and call.text not in it.scope.fixed | it.topic.letters:
        it.doubt("function_unknown", name=latex(call))
    is_stated = "independent" in it.symbols.properties
    if it.choose("variables", ("any", "independent")[: 1 + is_stated]) == "independent":
        fixed = [_event(it, one, names) for one in given if variable_name(one) in it.step.held_fixed]
        return mul(*(_conditional(it, family, [_event(it, one, names)], fixed) for one in about))
    return _conditional(it, family, *([_event(it, one, names) for one in side] for side in (about, given)))


def _flattened(events: Sequence[Node]) -> Iterator[Node]:
    for event in (event.bare for event in events):
        if event.op in ("tuple", "set") or (event.op, event.text) == ("sets", "∩"):
            yield from _flattened(event.args)
        elif event.op == "mul" and all(factor.is_letter and factor.text.isupper() for factor in event.args):
            yield from event.args
        else:
            yield event


def _event(it: Interpreting, event: Node, names: Names) -> Event:
    name, variable = variable_name(event), variable_of(event)
    is_valued = event.op == "rel" and event.text == "="
    try:
        taken = event.args[1] if is_valued else event
        is_index = taken.is_letter and not is_tag(it, taken, names) and is_valued
        value = (
            scalar(it.index(taken, names)) if is_index else it.value(taken, {**names, UNDEFINED: scalar(ONE)})
        )
    except FindingError:
        value = opaque(it, event, names)
    indices = []
    if variable and name in it.symbols.crowded:
        subs = [sub for sub in variable.subs if not is_tag(it, sub, names)]
        indices = [scalar(it.index(sub, names)) for sub in subs]
        name = f"{name} {variable.text} {[latex(sub) for sub in variable.subs if sub not in subs]}"
    letter = name.partition(" ")[0]
    term = None if value.rank else value.at()
    if term and (term.op == "var" or (term.op == "num" and isinstance(term.data, int))):  # the k-th value
        it.runs_along(term, f"?{letter}0")
        value = points(it, letter, ()).indexed(term)
        if term.op == "num":
            it.doubt("outcomes_unknown", name=latex(event))
    return name, value, indices


def _conditional(it: Interpreting, family: str, about: list[Event], given: list[Event]) -> Term:
    def share(event: Event, part: Term) -> Term:
        name, value, indices = event
        label, every = f"{family} {name} {value.rank}", points(it, name.partition(" ")[0], value.axes)

        def weight(value: Tensor) -> Term:
            return wave(label, [value, *indices], (_PARTS,), [part])

        value = Tensor(every.axes[1:], value.at)
        return div(weight(value), sum_over(every.axes[0], lambda k: weight(every.indexed(k))))

    def marginal(events: list[Event]) -> Term:
        weights, events = hidden(family, (_PARTS,), _WEIGHTS), sorted(events, key=lambda event: event[0])
        return sum_over(_PARTS, lambda part: mul(weights.at(part), *(share(one, part) for one in events)))

    return div(marginal(about + given), marginal(given) if given else ONE)


def summed(variables: Sequence[Node], body: Node) -> Node:
    return Node("big", "sum", (listed(*variables), listed(), body)) if variables else body


def _expectation(it: Interpreting, call: Node, names: Names) -> Tensor:
    """A sum under its distribution, where the step names one. Else an average over a few outcomes."""
    quantity = call.inputs[0]
    weights = [_distribution(it, sub, call) for sub in call.subs]
    is_conditional = any(one.given for one in it.step.calls if one.text in AVERAGES)
    if not call.subs and (call.given or is_conditional or it.step.probabilities):
        held = {variable_name(one) for one in call.given}
        drawn = {variable_name(one) for p in it.step.probabilities for one in p.inputs}
        symbols = (
            one for one in map(variable_of, _symbols(quantity)) if one and variable_name(one) not in held
        )
        variables = [
            one for one in dict.fromkeys(symbols) if variable_name(one) in drawn or is_random(it, one.text)
        ]
        if 0 < len(variables) <= _MOST_VARIABLES:
            weights = [ref("P", (), tuple(variables), call.given)]
    known = [weight for weight in weights if weight]
    variables = [variable_of(one) or one for weight in known for one in _flattened(weight.inputs)]
    letters = {name.lower() for name in free_names(quantity)}
    if known and len(known) == len(weights) and all(one.op == "ref" for one in variables):
        has_variables = any(one.text.lower() in letters for one in variables)
        moved = it.step.differentiated_by
        is_moved = any(sub.names() & moved for weight in known for sub in (*weight.subs, *weight.parameters))
        if (has_variables and is_moved) or it.prefers(
            f"E over {latex(known[0])}", "as written", "all that is random", has_variables
        ):
            return it.value(summed(variables, Node("mul", " " * len(known), (*known, quantity))), names)
    if not (call.given or call.subs) and (exact := _by_moments(it, call, names)):
        return exact
    label = "outcome " + latex(ref("", call.subs, (), call.given).with_slots(inputs=call.given))
    with bound_index(it, "?outcome") as outcome:
        inside = it.value(quantity, {**names, RANDOM: scalar(outcome)})
        weight = hidden(label, ("?outcome",), _WEIGHTS).at(outcome)
        is_constant = outcome.data not in inside.at(*[ONE] * inside.rank).free
    if (
        is_constant
        and "constant" in it.reading.preset.values()
        and not quantity.names() & it.step.outside_averages
    ):
        raise FindingError("no_value", part=latex(call))  # with nothing random, any rule would hold
    return entrywise(
        it.axes, lambda term: bind("sum", (outcome,), mul(weight, term), *whole("?outcome")), inside
    )


def _by_moments(it: Interpreting, call: Node, names: Names) -> Tensor | None:
    """Where a mean, a variance or independence is stated. In an exercise, that is the usual reading."""
    stated, is_fixed = moments.stated(it), bool(it.scope.fixed)
    are_independent = "independent" in it.symbols.properties or "variables" in it.reading.preset
    if is_fixed and not call.inputs[0].names() <= it.scope.fixed | it.scope.meanings.keys() | it.any_index:
        it.doubt("randomness_unknown")
    if not (stated or are_independent) or RANDOM in names:
        return None
    if "variables" not in it.reading.preset and not it.prefers("moments", "used", "unused", is_fixed):
        if is_fixed:
            it.doubt("randomness_unknown")
        return None
    averager, inside = moments.Averager(it, stated, are_independent), it.value(call.inputs[0], names)
    is_constant = not averager.varies(inside.at(*[ONE] * inside.rank))
    if is_constant and not is_fixed and not call.inputs[0].names() & it.step.outside_averages - it.any_index:
        raise FindingError("randomness_unknown")  # with nothing random, any rule would hold
    indices = [fresh_variable() for _ in inside.axes]
    mean, letters = averager.mean(inside.at(*indices)), [index.data for index in indices]
    return replace(inside, at=lambda *at: substituted(mean, dict(zip(letters, at, strict=True))))


def _symbols(node: Node) -> Iterator[Node]:
    if (symbol := variable_of(node)) and not symbol.inputs and node.op != "rel":
        yield symbol
    else:
        yield from (
            one for arg in (node.args[1:] if node.op == "ref" else node.args) for one in _symbols(arg)
        )


def _distribution(it: Interpreting, sub: Node, call: Node) -> Node | None:
    """The probability that an expectation's subscript stands for: q(z), z ∼ q, q, z|x or z."""
    sub = sub.bare
    if sub.op == "rel" and sub.text == "∼":
        variable, law = (side.bare for side in sub.args)
        named = _named(it, law, (variable,))
        return named or ref("P", (ref(rf"\mathrm{{{latex(law)}}}"),), (variable,))
    if sub.op == "sets" and sub.text == "|":
        return ref("P", (), sub.args[0].args, sub.args[1].args)
    if named := _named(it, sub, ()):
        return named
    is_variable = sub.op == "ref" and not sub.inputs and sub.text.upper() not in it.symbols.densities
    is_variable &= not sub.text.startswith(r"\mathrm")  # E_{data} names a distribution
    return ref("P", (), (sub,), call.given) if is_variable else None


def _named(it: Interpreting, law: Node, variables: tuple[Node, ...]) -> Node | None:
    """A distribution with its arguments. Where they are left out, those that it has elsewhere in the step."""
    name = law.text if law.text in it.symbols.densities else law.text.replace("p", "P").replace("q", "Q")
    if law.op != "ref" or name not in it.symbols.densities:
        return None
    if law.inputs:
        return law
    letters = [variable_name(one) for one in variables]
    calls = (call for call in it.step.probabilities if call.text == name and law.subs in ((), call.subs))
    fitting = (
        call for call in calls if not letters or letters == [variable_name(one) for one in call.inputs]
    )
    return next(fitting, ref(name, law.subs, variables) if variables else None)


def _information(it: Interpreting, call: Node) -> Node | None:
    """H(X), H(Y|X), H(p), H(p,q), I(X;Y) and KL(p‖q), in terms of probabilities."""
    if call.text not in ("H", "h", "I", *_DIVERGENCES) or not call.is_call:
        return None
    both = call.inputs + call.given
    shown = [one.inputs for one in (*both, *it.step.probabilities) if one.is_call]
    laws = [_named(it, one, shown[0] if shown else (ref("x"),)) for one in both]
    if call.text in _DIVERGENCES and laws[1:] and laws[0] and both[1].bare.op == "mul":
        factors = both[1].bare.args  # as in KL(p(x,y) ‖ p(x)p(y))
        laws[1] = (
            both[1] if all(one.is_call and one.text in it.symbols.densities for one in factors) else None
        )
    if (
        call.text != "I"
        and laws[0]
        and laws[-1]
        and len(laws) in ((2,) if call.text in _DIVERGENCES else (1, 2))
    ):
        form = r"A \log\frac{A}{B}" if call.text in _DIVERGENCES else r"(-A \log B)"
        variables = [variable_of(one) or one for one in laws[0].inputs]
        values = {
            one: ref(one.text.lower())
            for one in variables
            if one.is_letter and one.text.lower() in it.topic.variables
        }
        return summed(variables, filled(form, A=laws[0], B=laws[-1])).rewritten(values.get)
    drawn = {variable_name(one) for p in it.step.probabilities for one in p.inputs + p.given}
    events = [one.args[0] if one.op == "rel" else one for one in _flattened(both)]
    if call.subs or not all(one.is_letter and (one.text.isupper() or one.text in drawn) for one in events):
        return None
    if call.text == "I" and len(call.inputs) == 2:
        entropy, (first, second) = replace(call, text="H"), call.inputs
        alone, knowing = (
            entropy.with_slots(inputs=tuple(_flattened([first])), given=given)
            for given in (call.given, (*_flattened([second]), *call.given))
        )
        return filled("A - B", A=alone, B=knowing)
    if call.text != "H":
        return None
    fixed = tuple(one for one in call.given if one.op == "rel")
    about, others = (
        tuple(ref(one.text.lower()) for one in side if one.op != "rel") for side in (call.inputs, call.given)
    )
    weight, surprise = ref("P", (), about + others, fixed), ref("P", (), about, others + fixed)
    return filled("-A", A=summed(about + others, filled(r"A \log B", A=weight, B=surprise)))
