"""The value of one cell of a table: random, but fixed by the seed and the cell's name on every machine."""

from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from math import ceil, floor
from typing import Literal

from checker.topics.meanings import Domain

# plain: no coincidences. round: small enough to redo by hand. wide, narrow: far from and near to 0.
# edge: zeros, equal values and closed bounds.
# positive: undeclared numbers lie between 0 and 1 and determinants are positive, so logarithms have values.
Style = Literal["plain", "round", "wide", "narrow", "edge", "positive"]

_SCALES = {"wide": Fraction(6), "narrow": Fraction(1, 16)}


def drawn(
    seed: int, style: Style, name: str, indices: tuple[int, ...], domain: Domain, places: range
) -> Fraction | int:
    """`places` is the range of the table's last axis or, for a label, of the classes."""
    draw = _random(seed, style, name, indices)
    if choices := domain.among or (domain.place_on and places):
        # Each label occurs in the first samples and in each pair of worlds, but two symbols are not in step.
        start = seed + (seed // 2 and _random(seed // 2, name))
        turn = start + sum(indices) if sum(indices) < 3 else draw
        return int(choices[turn % len(choices)])
    if domain.integer:
        low = floor(domain.low) + (not domain.closed) if domain.low is not None else 1
        high = ceil(domain.high) - (not domain.closed) if domain.high is not None else low + 5
        return low + draw % max(high - low + 1, 1)
    if domain.sums_over:
        return (
            1 + draw % 4 if style in ("round", "edge") else (1 + draw % 61) ** (3 if style == "wide" else 1)
        )
    if domain.form in ("definite", "dominant"):  # a dominant diagonal makes it so
        entry = Fraction(draw % 3 - 1) if style == "round" else Fraction(draw % 127 - 63, 64)
        value = (entry + (len(places) + 1) * (indices[-1] == indices[-2])) * _SCALES.get(style, 1)
    elif style == "edge" and _is_on_edge(_random(seed, style, name), indices, domain, places):
        value = next(bound for bound in (domain.low, domain.high, Fraction(0)) if bound is not None)
    else:
        value = _between(style, domain, *_dice(seed, style, domain, draw))
    return int(value) if value.denominator == 1 else value


def _random(*key: object) -> int:
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=6).digest())


def _is_on_edge(draw: int, indices: tuple[int, ...], domain: Domain, places: range) -> bool:
    """Whether the cell is 0, or at its closed bound."""
    if (domain.low is not None or domain.high is not None) and not domain.closed:
        return False
    if indices:  # one component alone is not 0, so vectors are often orthogonal but never null
        return indices[-1] != places[draw % len(places)]
    return not (domain.nonzero or draw % 2)


def _dice(seed: int, style: Style, domain: Domain, draw: int) -> tuple[int, int]:
    """A fraction: the share of a bounded interval, or else a signed distance."""
    is_round = style in ("round", "edge")
    if domain.low is not None and domain.high is not None:
        return ((5, 2, 8, 4)[draw % 4], 10) if is_round else (1 + draw % 508, 509)
    if is_round:
        return (1 + draw // 2 % (2 + seed // 3)) * (1 if draw // 64 % 4 else -1), 1
    return (37 + 2 * (draw // 2 % 480)) * (1 if draw % 2 else -1), 512


@lru_cache(maxsize=32768)  # fractions are slow
def _between(style: Style, domain: Domain, above: int, below: int) -> Fraction:
    share = Fraction(above, below)
    if domain.low is not None and domain.high is not None:
        share = share**4 if style == "narrow" else 1 - share**4 if style == "wide" else share
        return domain.low + (domain.high - domain.low) * share
    size = share * _SCALES.get(style, 1)
    if domain.low is not None:
        return domain.low + abs(size)
    return size if domain.high is None else domain.high - abs(size)
