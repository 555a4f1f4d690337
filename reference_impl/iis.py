"""Improved iterative scaling (algorithm 6.1). Shapes are those of `reference_impl.maxent`."""

import numpy as np

from reference_impl._arrays import Array, log_softmax, log_sum_exp

_NEWTON_STEPS = 100


def iis_step(w: Array, F: Array, joint: Array, sequential: bool = False) -> Array:
    """The new w after one pass, for f ≥ 0 and every E_P̃(f_i) > 0.

    Each δ_i solves Σ_{x,y} P̃(x) P_w(y|x) f_i(x, y) exp(δ_i f#(x, y)) = E_P̃(f_i), where f# = Σ_i f_i.
    All come from the same w or, if `sequential`, each from the w that holds the earlier ones.
    """
    empirical = np.tensordot(joint, F, axes=2)
    if np.any(F < 0) or np.any(empirical <= 0):
        raise ValueError("IIS needs features that are never negative and that each occur in the data")
    total = F.sum(axis=2)
    new = np.array(w, dtype=float)
    for i in range(len(new)):
        log_conditional = log_softmax(F @ (new if sequential else w))
        weight = joint.sum(axis=1, keepdims=True) * F[:, :, i]
        on = weight > 0
        new[i] += _solve(np.log(weight[on] / empirical[i]) + log_conditional[on], total[on])
    return new


def _solve(log_terms: Array, total: Array) -> float:
    """The root of g(δ) = log Σ exp(log_terms + δ total), which rises and is convex, so Newton finds it."""
    delta = 0.0
    for _ in range(_NEWTON_STEPS):
        exponents = log_terms + delta * total
        gap = float(log_sum_exp(exponents))
        delta -= gap / float(np.exp(exponents - gap) @ total)
        if abs(gap) < 1e-10:
            break
    return delta
