"""Whether some rows meet one of a derivation's waypoints."""

from collections.abc import Sequence
from itertools import chain, pairwise, starmap
from typing import Literal

from checker.deciding.exercise import Probe
from checker.marking.written.form import operation
from checker.marking.written.pieces import (
    Piece,
    averaged,
    cancelled_terms,
    cancels,
    has_derivative,
    holds_operands,
    ingredient_keys,
    is_written_alike,
    multiplied_through,
    pieces,
    up_to_factor,
)

Working = Literal["shown", "unknown", "none"]


def working_in(rows: Sequence[Probe], ends: Sequence[Probe], waypoints: Sequence[Probe]) -> Working:
    """`unknown` if the rows meet no waypoint, yet hold something that the `ends` are not made of."""
    rows = [row for row in rows if all(row.tree != end.tree for end in ends)]
    if not rows:
        return "none"
    # A waypoint in which something cancels is met by that very cancellation, which elsewhere is padding.
    cancelling = [point for point in waypoints if cancels(point)]
    for point in cancelling:
        if any(holds_operands(row, point) for row in rows) and not any(
            holds_operands(end, point) for end in ends
        ):
            return "shown"
    wanted = [
        Piece(point, (point.tree,), point.values)
        for point in waypoints
        if point.values and point not in cancelling
    ]
    written = [piece for end in ends for piece in pieces(end)]
    found = []
    for piece in (piece for row in rows for piece in pieces(row)):
        found.append(piece)
        if any(_meets(piece, waypoint, rows, written) for waypoint in wanted):
            return "shown"
    respelt = [row for row in rows if any(is_written_alike(row, end) for end in ends)]
    # (1+a) - a is padding only in a row that has nothing else to it.
    hidden = chain(
        *(cancelled_terms(row) for row in rows if row not in respelt),
        *map(averaged, rows),
        *starmap(multiplied_through, pairwise(rows)),
    )
    if any(_meets(piece, waypoint, rows, written) for piece in hidden for waypoint in wanted):
        return "shown"
    if any(map(_is_chain_rule, found)):
        return "unknown"
    new = {piece.key for piece in found if not piece.chosen_from and piece.row not in respelt} - {
        piece.key for piece in written
    }
    return "unknown" if new and new.difference(*map(ingredient_keys, ends)) else "none"


def _is_chain_rule(piece: Piece) -> bool:
    factors = piece.nodes[0].args if piece.nodes[0].op == "mul" else ()
    return sum(operation(factor) == "derivative" for factor in factors) > 1


def _meets(piece: Piece, waypoint: Piece, rows: Sequence[Probe], written: Sequence[Piece]) -> bool:
    if piece.key != waypoint.key or piece.has_derivative:
        return False
    is_copied = any(piece.key == other.key and piece.writing == other.writing for other in written)
    if not waypoint.has_derivative:
        return piece.looks_like(waypoint) and not is_copied and not piece.is_undone
    # A derivative must have been worked out: it is differentiated again, or equated with one.
    # σ′/σ = 1 - σ is no such equation, since it only rearranges the result.
    heads = (row for row in rows if not is_copied or operation(row.tree.bare) == "derivative")
    derivatives = {up_to_factor(row.values) for row in heads if row.values and has_derivative(row, row.tree)}
    return piece.is_differentiated or (piece.nodes[0] is piece.row.tree and piece.key in derivatives)
