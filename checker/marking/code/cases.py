"""Draws → the cases of a part, from the smallest and mildest to the most extreme."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from checker.marking.code.domains import Array
from checker.marking.code.draws import Draw
from checker.marking.code.part import CodePart


@dataclass(frozen=True)
class Level:
    """How large the scores of a case are."""

    score: float
    sign: int = 1
    stretches: bool = False  # whether smaller scores are scaled up to it
    extreme: bool = False


@dataclass(frozen=True, eq=False)
class Case:
    draw: Draw
    level: Level
    arguments: dict[str, Any]

    @property
    def is_mild(self) -> bool:
        """Too mild for overflow or clipping to matter, so a failure shows a wrong formula."""
        return not self.level.stretches


def build_cases(part: CodePart, draws: Sequence[Draw]) -> list[Case]:
    plan = [(Level(part.ordinary_score), draws)]
    if part.scores and part.extreme_score:
        plan = [
            (Level(part.ordinary_score / 3), draws),
            (Level(part.ordinary_score, stretches=True), draws[1::4]),
            (Level(part.extreme_score, stretches=True, extreme=True), draws[::3]),
            (Level(part.extreme_score, sign=-1, stretches=True, extreme=True), draws[::3]),
            # Between the two, 1 - p has rounded to 0 although nothing overflows yet.
            (Level(part.extreme_score / 16, stretches=True, extreme=True), draws[2::6]),
        ]
    return [build_case(part, draw, level) for level, chosen in plan for draw in chosen]


def build_case(part: CodePart, draw: Draw, level: Level) -> Case:
    arrays = _arrays(part, draw)
    arguments = {name: each.value(arrays[name], draw.sizes) for name, each in part.signature().items()}
    if terms := part.score_terms():
        factors = arguments | {f"{name}.T": np.transpose(value) for name, value in arguments.items()}
        scores = sum(reduce(np.matmul, [factors[name] for name in term]) for term in terms)
        # Rounded, so that no machine's last digit decides which side of a bound the peak is on.
        factor = level.sign * _factor(round(float(np.max(np.abs(scores))), 9), level)
        for name in {term[-1].removesuffix(".T") for term in terms}:
            scaled = np.round(arguments[name] * factor, 9) + 0.0  # without -0.0
            arguments[name] = scaled if scaled.ndim else float(scaled)
    return Case(draw, level, arguments)


def _factor(peak: float, level: Level) -> float:
    """A whole number or a power of ½, which keeps the inputs short."""
    if peak > level.score:
        return 0.5 ** math.ceil(math.log2(peak / level.score))
    if not level.stretches or peak == 0:
        return 1
    return math.ceil(level.score / peak) if level.extreme else math.floor(level.score / peak)


def _arrays(part: CodePart, draw: Draw) -> dict[str, Array]:
    return {name: np.reshape(draw.numbers[name], a.shape(draw.sizes)) for name, a in part.signature().items()}


def simpler_draws(part: CodePart, draw: Draw) -> Iterator[Draw]:
    """The boldest first: without one index of a size, then with round values."""
    signature, arrays = part.signature(), _arrays(part, draw)
    for size, (least, _) in part.size_ranges().items():
        for index in range(draw.sizes[size] if draw.sizes[size] > least else 0):
            numbers = {}
            for name, array in arrays.items():
                for axis, its_size in enumerate(signature[name].axes):
                    array = np.delete(array, index, axis) if its_size == size else array
                numbers[name] = array.ravel().tolist()
            yield Draw(draw.sizes | {size: draw.sizes[size] - 1}, numbers)
    for name, old in draw.numbers.items():
        values = signature[name].domain.round_values
        rounded = [min(values, key=lambda value: abs(value - number)) for number in old]
        for new in ([values[0]] * len(old), rounded):
            if new != old:
                yield Draw(draw.sizes, draw.numbers | {name: new})
