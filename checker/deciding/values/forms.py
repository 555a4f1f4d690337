"""Vectors and matrices with a property, such as being orthogonal, built from free numbers."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb

Free = Callable[..., arb]  # the free number at some indices


class Construction(NamedTuple):
    rank: int
    entry: Callable[..., arb]  # of the free numbers, the range of the first index, and the indices


def _projection(free: Free, places: range, row: int, i: int, j: int) -> arb:
    """Onto one row of the free numbers."""
    return free(row, i) * free(row, j) / sum(free(row, k) * free(row, k) for k in places)


def _orthogonal(free: Free, places: range, i: int, j: int) -> arb:
    """Two reflections, since one alone is symmetric as well."""

    def reflection(row: int, i: int, j: int) -> arb:
        return int(i == j) - 2 * _projection(free, places, row, i, j)

    return sum((reflection(1, i, k) * reflection(2, k, j) for k in places), arb(0))


def _idempotent(free: Free, places: range, i: int, j: int) -> arb:
    return int(i == j) - _projection(free, places, 1, i, j)


def _unit(free: Free, places: range, i: int) -> arb:
    return free(i) / sum((free(k) * free(k) for k in places), arb(0)).sqrt()


FORMS = {
    "diagonal": Construction(2, lambda free, _, i, j: abs(free(i, j)) if i == j else arb(0)),
    "orthogonal": Construction(2, _orthogonal),
    "orthonormal": Construction(2, _orthogonal),  # its first columns
    "idempotent": Construction(2, _idempotent),
    "unit": Construction(1, _unit),
    "centred": Construction(1, lambda free, places, i: free(i) - sum(map(free, places)) / len(places)),
}
