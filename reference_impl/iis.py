"""Improved iterative scaling (algorithm 6.1). Shapes are those of `reference_impl.maxent`."""

import numpy as np

from reference_impl._arrays import Array, log_softmax
from reference_impl.sparse import Features, SparseFeatures, as_sparse, expectation, sum_by

_NEWTON_STEPS = 100
# Newton's method squares its error, so the step that follows a gap this small leaves only rounding.
_SMALL_GAP = 1e-10


def iis_step(w: Array, F: Features, joint: Array, sequential: bool = False) -> Array:
    """The new w after one pass, for f ≥ 0 and every E_P̃(f_i) > 0.

    Each δ_i solves Σ_{x,y} P̃(x) P_w(y|x) f_i(x, y) exp(δ_i f#(x, y)) = E_P̃(f_i), where f# = Σ_i f_i.
    All come from the same w or, if `sequential`, each from the w that holds the earlier ones.
    """
    w, F = np.array(w, dtype=float), as_sparse(F)
    if not sequential:
        return w + iis_deltas(w, F, joint)
    for i in range(len(w)):
        w[i] += iis_deltas(w, F, joint)[i]
    return w


def gain_bound(w: Array, delta: Array, F: Array, joint: Array) -> float:
    """B(δ|w), which Ψ(w + δ) − Ψ(w) is never below when f ≥ 0. IIS takes the δ that maximises it."""
    total = F.sum(axis=2, keepdims=True)
    # Where f# = 0 no score moves, and equal shares make the inner sum 1.
    shares = np.divide(F, total, out=np.full(F.shape, 1 / len(w)), where=total > 0)
    growth = np.sum(shares * np.exp(delta * total), axis=2)
    model_joint = joint.sum(axis=1, keepdims=True) * np.exp(log_softmax(F @ w))
    return float(delta @ expectation(joint, F) + 1 - np.sum(model_joint * growth))


def iis_deltas(w: Array, F: SparseFeatures, joint: Array, l2: Array | float = 0.0) -> Array:
    """Every δ_i from the same w. A penalty ½ l2 w_i² lowers the right side by l2 (w_i + δ_i)."""
    empirical = expectation(joint, F)
    if np.any(F.value < 0) or np.any(empirical <= 0):
        raise ValueError("IIS needs features that are never negative and that each occur in the data")

    # The terms of all the left sides, in one list: term k belongs to feature i[k].
    weight = joint.sum(axis=1)[F.x] * F.value
    x, y, i, weight = (column[weight > 0] for column in (F.x, F.y, F.i, weight))
    log_mass = np.log(weight) + log_softmax(F @ w)[x, y]
    total = (F @ np.ones(len(w)))[x, y]

    # Newton's method on log(left) − log(right), which rises and is convex. With a constant f# and no
    # penalty it is a straight line, and the first step is the book's closed form.
    delta = np.where(empirical > l2 * w, 0, -w)
    right = empirical - l2 * (w + delta)
    for _ in range(_NEWTON_STEPS):
        log_terms = log_mass + delta[i] * total
        top = np.full(len(w), -np.inf)
        np.maximum.at(top, i, log_terms)
        terms = np.exp(log_terms - top[i])
        left = sum_by(i, terms, len(w))
        gap = top + np.log(left) - np.log(right)
        change = -gap / (sum_by(i, terms * total, len(w)) / left + l2 / right)
        change /= np.maximum(1, 2 * l2 * change / right)  # At most halve the right side: it stays positive.
        delta, right = delta + change, right - l2 * change
        if np.all(np.abs(gap) < _SMALL_GAP):
            break
    return delta
