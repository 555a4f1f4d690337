"""How far a sum reaches: it runs on over + and - while its index is free in later terms."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from checker.findings import FindingError
from checker.reading.cursor import MAX_NESTING
from checker.reading.tree import Node, bound_names, free_names

Names = tuple[set[str], set[str]]  # those free in a term, and those that sums in it bind


def run_on(terms: list[Node], has_habit: Callable[[str], bool]) -> list[Node]:
    """The terms of an expression, with those that belong under a sum moved there."""
    names, moves = cache(names_in), 0
    for position in range(len(terms) - 2, -1, -1):
        term, later = terms[position], terms[position + 1 :]
        for big in reversed(trailing_sums(term)):
            indices = set(bound_names(big))
            reach = max((n for n, other in enumerate(later, 1) if needs(names(other), indices)), default=0)
            if not reach or has_habit("sums_stop"):
                continue
            taken = later[:reach]
            if term.op == "neg" and has_habit("minus_inside"):  # -∑a + b as ∑(-a + b)
                taken = [_negated(other) for other in taken]
            terms[position : position + reach + 1] = [_extended(term, big, taken)]
            moves += 1
            break
        if moves > MAX_NESTING:
            raise FindingError("too_deep")
    return terms


def names_in(term: Node) -> Names:
    return free_names(term), {name for node in term.walk() if node.op == "big" for name in bound_names(node)}


def needs(names: Names, indices: set[str]) -> bool:
    """Whether a later term is under the sum. The book's w_0 term, which sums over y itself, is not."""
    free, bound = names
    return not indices.isdisjoint(free) and (indices <= free or indices.isdisjoint(bound))


def trailing_sums(term: Node) -> list[Node]:
    """The sums whose bodies end where the term ends, outermost first."""
    sums = []
    while (place := _last_part(term)) is not None:
        if term.op == "big":
            sums.append(term)
        term = term.args[place]
    return sums


def _last_part(term: Node) -> int | None:
    """Which operand ends the term and could go on."""
    if term.op in ("neg", "mul") or (term.op, term.text) == ("big", "sum"):
        return len(term.args) - 1
    is_operator = term.op in ("derivative", "nabla") and term.args[0].end == term.end > 0
    return 0 if is_operator else None


def _negated(term: Node) -> Node:
    return (
        term.args[0] if term.op == "neg" and not term.text else Node("neg", "", (term,), term.start, term.end)
    )


def _extended(term: Node, big: Node, later: list[Node]) -> Node:
    place, end = _last_part(term) or 0, later[-1].end
    part = term.args[place]
    part = Node("add", "", (part, *later), part.start, end) if term is big else _extended(part, big, later)
    return replace(term, args=(*term.args[:place], part, *term.args[place + 1 :]), end=end)
