"""Runs an optimiser, records its progress, and says truthfully why it stopped."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from reference_impl import optimisers
from reference_impl._arrays import Array
from reference_impl.line_search import Point, point_at
from reference_impl.objective import LogLinear, Objective
from reference_impl.separation import is_separable

Status = Literal["converged", "separable", "out_of_passes", "stalled", "diverged"]

# Each optimiser, and what it needs of an objective besides its loss and gradient.
_METHODS: dict[str, tuple[Callable[..., Iterator[Point]], tuple[str, ...]]] = {
    "gradient_descent": (optimisers.gradient_descent, ()),
    "sgd": (optimisers.sgd, ("sample_gradient", "joint")),
    "newton": (optimisers.newton, ("hessian",)),
    "iis": (optimisers.iis, ("F", "joint", "l2")),
    "bfgs": (optimisers.bfgs, ()),
    "dfp": (optimisers.dfp, ()),
    "lbfgs": (optimisers.lbfgs, ()),
}

_WARNINGS: dict[Status, str] = {
    "separable": "the data are separable, so no weights are best and these depend on when it stopped; set l2",
    "out_of_passes": "the gradient is still above the tolerance; raise max_passes or try another method",
    "stalled": "it found no way down; rescale the features, raise the tolerance, or check the gradient",
    "diverged": "the loss or its gradient is no longer finite; lower the rate",
}


@dataclass(frozen=True, eq=False)
class Fit:
    """The last weights and why they are the last. The lists have an entry for the start and each iterate."""

    w: Array
    status: Status
    passes: list[int]
    losses: list[float]
    validation_losses: list[float]


def train(
    objective: Objective,
    method: str = "lbfgs",
    *,
    start: ArrayLike | None = None,
    tolerance: float = 1e-8,
    max_passes: int = 1000,
    validation: Objective | None = None,
    **options: float,
) -> Fit:
    """Minimises `objective` until its whole gradient is within `tolerance` of 0, and warns if it cannot."""
    optimiser = _optimiser_for(objective, method)
    w = np.zeros(objective.size) if start is None else np.array(start, dtype=float)
    if w.shape != (objective.size,) or not np.isfinite(w).all():
        raise ValueError(f"start must be {objective.size} finite numbers")

    passes, losses, validation_losses = [], [], []
    status: Status = "stalled"
    with np.errstate(all="ignore"):  # The status reports these.
        here = point_at(objective, w, passes=0)
        for point in chain([here], optimiser(objective, here, **options)):
            w = point.w
            passes.append(point.passes)
            losses.append(point.loss)
            if validation is not None:
                validation_losses.append(validation.loss(w))
            if reason := _reason_to_stop(point, tolerance, max_passes):
                status = reason
                break

    if status != "diverged" and isinstance(objective, LogLinear) and is_separable(objective):
        status = "separable"
    if status != "converged":
        message = f"{method} stopped after {passes[-1]} passes: {_WARNINGS[status]}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return Fit(w, status, passes, losses, validation_losses)


def _optimiser_for(objective: Objective, method: str) -> Callable[..., Iterator[Point]]:
    if method not in _METHODS:
        raise ValueError(f"there is no method {method!r}; choose from {', '.join(_METHODS)}")
    optimiser, needs = _METHODS[method]
    if missing := [name for name in needs if not hasattr(objective, name)]:
        raise TypeError(f"{method} needs an objective with {', '.join(missing)}, such as a LogLinear")
    return optimiser


def _reason_to_stop(point: Point, tolerance: float, max_passes: int) -> Status | None:
    if not (np.isfinite(point.loss) and np.isfinite(point.gradient).all()):
        return "diverged"
    if np.abs(point.gradient).max() <= tolerance:
        return "converged"
    return "out_of_passes" if point.passes >= max_passes else None
