"""How far to go along a direction."""

from typing import NamedTuple

import numpy as np

from reference_impl._arrays import Array
from reference_impl.objective import Objective

_TRIALS = 60  # Enough to double or halve a step across the whole precision of a float.
_LEAST_GAIN = 1e-4  # The share of the fall that the slope promises which a step must deliver.
_ROUNDING = 1e-12  # Near a minimum, losses differ by less than their rounding, and the slope must decide.


class Point(NamedTuple):
    """Weights, the objective there, and the passes over the data that it took to get there."""

    w: Array
    loss: float
    gradient: Array
    passes: int


def point_at(objective: Objective, w: Array, passes: int) -> Point:
    return Point(w, objective.loss(w), objective.gradient(w), passes)


def line_search(objective: Objective, here: Point, direction: Array, flatness: float = 0.9) -> Point | None:
    """A lower point where the slope has shrunk to `flatness` times its size here, or None if none is found.

    The book asks for the exact minimum along the line. These, the strong Wolfe conditions, cost far fewer
    passes and still make y·δ > 0, which keeps the quasi-Newton matrices positive definite.
    """
    slope = here.gradient @ direction
    if not slope < 0:
        return None
    ceiling = here.loss + _ROUNDING * (1 + abs(here.loss))
    short, step, long = 0.0, 1.0, np.inf
    for trial in range(1, _TRIALS + 1):
        there = point_at(objective, here.w + step * direction, here.passes + trial)
        lower = there.loss <= ceiling + _LEAST_GAIN * step * slope
        new_slope = there.gradient @ direction
        if lower and abs(new_slope) <= flatness * abs(slope):
            return there
        short, long = (step, long) if lower and new_slope < 0 else (short, step)
        step = min(2 * step, (short + long) / 2)
    return None
