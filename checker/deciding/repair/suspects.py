"""The stretch of a wrong row that is left when what agrees with the other side is set aside."""

from collections.abc import Iterator
from itertools import combinations

from checker.deciding.repair.probe import Probe
from checker.deciding.repair.source import Source
from checker.deciding.values.terms import MINUS_ONE, Term, neg
from checker.reading.tree import Node

_MAX_PIECES = 12


def suspects(
    source: Source, other: Node, probe: Probe | None = None, term: Term | None = None
) -> tuple[int, int]:
    """The start and end of that stretch. With a probe and the other side's term, values are compared too."""
    parts = _unmatched(source.tree, other)
    terms = source.tree.bare.args if source.tree.bare.op == "add" else ()
    if probe and term and len(parts) != 1:
        innocent = [id(part) for part in terms if _cancels(part, probe, term)]
        parts = [part for part in parts or terms if id(part) not in innocent]
    elif probe and term and parts[0] is source.tree.bare:
        parts = [part for part in terms if not _cancels(part, probe, term)]
    sites = [site for site in map(source.site, parts) if source.start <= site.start < site.end]
    return (sites[0].start, sites[-1].end) if sites else (source.start, source.end)


def _unmatched(mine: Node, theirs: Node) -> list[Node]:
    """The parts of a tree that were not copied from another."""
    mine, theirs = mine.bare, theirs.bare
    if mine.op != theirs.op or mine.op in ("ref", "num"):
        return [mine]
    if mine.op in ("add", "mul"):
        new = [arg for arg in mine.args if arg not in theirs.args]
        old = [arg for arg in theirs.args if arg not in mine.args]
    elif mine.text == theirs.text and len(mine.args) == len(theirs.args):
        changed = [pair for pair in zip(mine.args, theirs.args, strict=True) if pair[0] != pair[1]]
        new, old = [pair[0] for pair in changed], [pair[1] for pair in changed]
        if len(new) != 1 or new[0].op == "list":
            return [mine]
    else:
        return [mine]
    return _unmatched(new[0], old[0]) if len(new) == len(old) == 1 else new or [mine]


def _cancels(part: Node, probe: Probe, other: Term) -> bool:
    """Whether a term has the value of a few of the other side's terms."""
    value = next(probe.of_tree(part), None)
    pieces = [probe.of_term(piece)[0] for piece in list(_pieces(other))[:_MAX_PIECES]]
    groups = (group for count in (1, 2, 3) for group in combinations(pieces, count))
    return value is not None and any(abs(sum(group) - value) < 1e-12 * abs(value) for group in groups)


def _pieces(term: Term) -> Iterator[Term]:
    """The terms of a sum, with each Σ and each minus taken term by term."""
    if term.op == "add":
        for arg in term.args:
            yield from _pieces(arg)
    elif term.op == "sum":
        yield from (Term("sum", term.data, piece, *term.args[1:]) for piece in _pieces(term.args[0]))
    elif term.op == "mul" and term.args[0] is MINUS_ONE and len(term.args) == 2:
        yield from map(neg, _pieces(term.args[1]))
    else:
        yield term
