"""Wrong versions of this exercise's function, which exercise.toml explains."""

import numpy as np

from reference_impl.iis import gain_bound
from reference_impl.maxent import conditional, dual


def empty_pairs_dropped(w: np.ndarray, delta: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    model = joint.sum(axis=1, keepdims=True) * conditional(w, F)
    return gain_bound(w, delta, F, joint) + model[F.sum(axis=2) == 0].sum()


def divided_by_zero(w: np.ndarray, delta: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    return gain_bound(w, delta, F, joint) if F.sum(axis=2).all() else np.nan


def first_bound(w: np.ndarray, delta: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    model = joint.sum(axis=1, keepdims=True) * conditional(w, F)
    return float(np.sum(joint * (F @ delta)) + 1 - np.sum(model * np.exp(F @ delta)))


def true_gain(w: np.ndarray, delta: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    return dual(w + delta, F, joint) - dual(w, F, joint)
