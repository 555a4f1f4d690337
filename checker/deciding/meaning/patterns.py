"""Whether a written name, such as p_n or Z(x), is an instance of a definition's left side."""

from dataclasses import dataclass, replace
from functools import lru_cache

from checker.reading.tree import Node, ref
from checker.topics.meanings import Meaning

_INDEXED_ABOVE = ("x", "y", "w", r"\theta", r"\beta", r"\omega")
_COUNTS = ("K", "N", "C", "M", "D")


@dataclass(frozen=True)
class Fit:
    bindings: dict[str, Node]
    extra_subs: tuple[Node, ...] = ()  # these index the result, as j does in w_j
    ignored: tuple[Node, ...] = ()  # arguments that the definition does not list, as in J(θ) after J = …
    misfit: int = 0  # 1: all subscripts or arguments are left out, 2: some are
    literals: int = 0


def as_reference(node: Node, indexed_above: bool = False) -> Node | None:
    """The name that a node is, with x^{(i)} turned into x_i, and P(Y=1|x) into P(1|x)."""
    node = node.bare
    if node.op == "pow" and (base := node.args[0]).op == "ref" and not base.is_call:
        above = node.args[1]
        head = (
            above.bare.args[0] if above.bare.op == "add" and _is_number(above.bare.args[-1]) else above.bare
        )
        bracketed = (
            above.op == "group"
            and above.text == "("
            and (head.op == "num" or head.is_letter)
            and head.text != "y"
        )
        plain = indexed_above and head.is_letter and head.text in "ijkmnt" and base.text in _INDEXED_ABOVE
        if is_label(above.bare) and above.bare.text.startswith(r"\mathrm"):
            return replace(base.with_slots(subs=(*base.subs, above.bare)), end=node.end)
        return (
            replace(base.with_slots(subs=(above.bare, *base.subs)), end=node.end)
            if bracketed or plain
            else None
        )
    if node.op != "ref":
        return None
    if node.text == "P" and node.given:
        return node.with_slots(
            inputs=tuple(map(_outcome, node.inputs)), given=tuple(map(_outcome, node.given))
        )
    return node


def differential_name(first: Node, second: Node) -> Node | None:
    """dz, as programmers call ∂L/∂z."""
    reference = as_reference(second) if first == ref("d") else None
    return replace(reference, text="d " + reference.text) if reference and not reference.inputs else None


def _is_number(node: Node) -> bool:
    return (node.args[0] if node.op == "neg" else node).op == "num"


def _outcome(event: Node) -> Node:
    if event.op != "rel" or event.text != "=":
        return event
    variable, value = event.args
    return (
        value
        if (as_reference(variable, True) or variable).text.lower() in ("x", "y", "t", "c", "g")
        else event
    )


def is_label(node: Node) -> bool:
    """A subscript that names a variant, as in w_{new}, and indexes nothing."""
    return node.is_letter and (
        node.text.startswith((r"\mathrm", r"\tilde"))
        or node.text.endswith(("{p}", "{P}"))
        or (node.text.isupper() and node.text not in _COUNTS)
    )


def fit(meaning: Meaning, reference: Node) -> Fit | None:
    pattern = meaning.pattern
    bindings: dict[str, Node] = {}
    misfit = literals = 0

    def unify(mine: Node, theirs: Node, is_variable: bool) -> bool:
        nonlocal literals
        pending = [(mine, theirs, is_variable)]
        while pending:
            mine, theirs, is_variable = pending.pop()
            if mine.is_letter and is_variable:
                bindings[mine.text] = theirs
                continue
            theirs = theirs.bare
            literals += 1
            if (mine.op, mine.text, len(mine.args)) != (theirs.op, theirs.text, len(theirs.args)):
                return False
            pairs = zip(mine.args[::-1], theirs.args[::-1], strict=True)
            pending += [(a, b, a.text in _indices(meaning)) for a, b in pairs]
        return True

    if pattern.subs and not reference.subs:
        may_drop = all(
            sub.is_letter and not is_label(sub) and (sub.text in _indices(meaning) or len(sub.text) > 1)
            for sub in pattern.subs
        )
        if meaning.table or not may_drop or pattern.text in meaning.letters_used:
            return None
        misfit = 1
    elif len(reference.subs) < len(pattern.subs):
        return None
    for mine, theirs in zip(pattern.subs, reference.subs, strict=False):
        if not unify(mine, theirs, mine.text in _indices(meaning) and not is_label(theirs)):
            return None
    extra_subs = reference.subs[len(pattern.subs) :]
    if any(map(is_label, extra_subs)):
        return None

    ignored: tuple[Node, ...] = ()
    if not reference.inputs or not pattern.inputs:
        misfit, ignored = (
            max(misfit, int(bool(pattern.inputs or reference.inputs))),
            reference.inputs + reference.given,
        )
        return Fit(bindings, extra_subs, ignored, misfit, literals)
    if pattern.text == "P" and (len(pattern.inputs), bool(pattern.given)) != (
        len(reference.inputs),
        bool(reference.given),
    ):
        return None
    if pattern.text == "P" and (pattern.inputs[0].text.lower() == "x") != (
        reference.inputs[0].text.lower() == "x"
    ):
        return None  # P(x|y) is no case of P(y|x)
    for wanted, written in ((pattern.inputs, reference.inputs), (pattern.given, reference.given)):
        if len(wanted) != len(written):
            spare = written[len(wanted) :] if len(written) > len(wanted) else written
            if not all(node.op == "ref" for node in spare) or (
                len(written) < len(wanted) and not set(written) <= set(wanted)
            ):
                return None
            if len(written) < len(wanted) or (set(wanted) <= set(written) and pattern.text != "P"):
                misfit = 2
                continue
            misfit = 2 * (pattern.text != "P")
        for mine, theirs in zip(wanted, written, strict=False):
            is_tag = meaning.choice == "values" and mine.text not in "xy"  # a in P(1|a) = 0.6
            if not unify(mine, theirs, not is_tag and (not mine.text.isupper() or mine.text in "PQW")):
                return None
    return Fit(bindings, extra_subs, ignored, misfit, literals)


remembered_fit = lru_cache(maxsize=4096)(fit)  # its bindings may be nodes of an equal name in another place


def _indices(meaning: Meaning) -> frozenset[str]:
    """The letters that vary in a definition's subscripts. In L_s = …, with no s on the right, s is a tag."""
    return meaning.letters_used - set(_COUNTS) - {"P"}
