"""This exercise's functions, the conditions on their inputs, and the wrong versions of exercise.toml."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray

from reference_impl import optimisers
from reference_impl.objective import LogLinear

Update = Callable[[ndarray, ndarray, ndarray], ndarray]


def _iterate(
    update: Update, w: ndarray, F: ndarray, joint: ndarray, l2: float, rate: float, steps: int
) -> ndarray:
    gradient, G = LogLinear(F, joint, l2).gradient, np.eye(len(w))
    for _ in range(steps):
        delta = -rate * G @ gradient(w)
        G = update(G, delta, gradient(w + delta) - gradient(w))
        w = w + delta
    return w


dfp_maxent = partial(_iterate, optimisers.dfp_update)
with_bfgs_update = partial(_iterate, optimisers.bfgs_update)
without_update = partial(_iterate, lambda G, delta, y: G)
with_pair_exchanged = partial(_iterate, lambda G, delta, y: optimisers.dfp_update(G, y, delta))


def keeps_moving(w: ndarray, F: ndarray, joint: ndarray, l2: float, rate: float, steps: int) -> bool:
    """No step is so short that the update divides rounding by rounding, or that a stopping rule ends it."""
    path = [dfp_maxent(w, F, joint, l2, rate, done) for done in range(steps + 1)]
    return bool(np.all(np.linalg.norm(np.diff(path, axis=0), axis=1) > 1e-3))


def direction(g: ndarray, deltas: ndarray, ys: ndarray) -> ndarray:
    return optimisers.lbfgs_direction(g, list(zip(deltas, ys, strict=True)))


def curves_upwards(g: ndarray, deltas: ndarray, ys: ndarray) -> bool:
    return bool(np.all(np.sum(deltas * ys, axis=1) > 0.455))


def newest_first(g: ndarray, deltas: ndarray, ys: ndarray) -> ndarray:
    return direction(g, deltas[::-1], ys[::-1])


def from_identity(g: ndarray, deltas: ndarray, ys: ndarray) -> ndarray:
    G = np.eye(len(g))
    for delta, y in zip(deltas, ys, strict=True):
        G = optimisers.bfgs_update(G, delta, y)
    return -G @ g
