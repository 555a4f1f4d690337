"""Sampled curves → the coordinates of a picture."""

from collections.abc import Iterator, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

Samples = Sequence[float | None]  # at even steps; None where the curve is undefined

LEFT, RIGHT, TOP, BOTTOM = 44, 340, 30, 180


class Plot(NamedTuple):
    paths: list[str]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def plot(
    start: float, stop: float, curves: Sequence[Samples], heights: tuple[float, float] | None = None
) -> Plot:
    low, high = heights or _heights(curves)

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (x - start) / (stop - start), 1)

    def up(y: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(max((y - low) / (high - low), -9), 9), 1)

    def path(samples: Samples) -> Iterator[str]:
        previous = None
        for index, y in enumerate(samples):
            if y is not None:
                # A leap from beyond one edge to beyond the other is a pole, and no part of the curve.
                is_joined = previous is not None and not (min(previous, y) < low and max(previous, y) > high)
                x = start + (stop - start) * index / (len(samples) - 1)
                yield f"{'L' if is_joined else 'M'}{across(x):g} {up(y):g}"
            previous = y

    return Plot(
        ["".join(path(samples)) for samples in curves],
        [(across(x), _label(x)) for x in _ticks(start, stop)],
        [(up(y), _label(y)) for y in _ticks(low, high)],
    )


def _heights(curves: Sequence[Samples]) -> tuple[float, float]:
    """All of every curve, but for a spike that would flatten the rest."""
    defined = [sorted(y for y in samples if y is not None) for samples in curves]
    low = min(values[len(values) // 8] for values in defined)
    high = max(values[-1 - len(values) // 8] for values in defined)
    room = (high - low) / 2 or 1
    low, high = max(min(map(min, defined)), low - room), min(max(map(max, defined)), high + room)
    margin = (high - low) / 16 or 1
    return low - margin, high + margin


def _ticks(low: float, high: float) -> list[float]:
    unit = 10 ** floor(log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 5)
    return [n * step for n in range(ceil(low / step), floor(high / step) + 1)]


def _label(value: float) -> str:
    return f"{value:.4g}".replace("-", "−")
