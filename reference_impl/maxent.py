"""The maximum entropy model and its dual (section 6.2).

F is (n_x, n_y, n) with F[x, y, i] = f_i(x, y), w is (n,), and joint is P̃(x, y), (n_x, n_y).
F may be an array or `SparseFeatures`.
"""

import numpy as np

from reference_impl._arrays import Array, log_softmax, log_sum_exp
from reference_impl.sparse import Features, expectation


def log_partition(w: Array, F: Features) -> Array:
    """log Z_w(x) = log Σ_y exp Σ_i w_i f_i(x, y); (n_x,)."""
    return log_sum_exp(F @ w)


def conditional(w: Array, F: Features) -> Array:
    """P_w(y|x) = exp(Σ_i w_i f_i(x, y)) / Z_w(x); (n_x, n_y)."""
    return np.exp(log_softmax(F @ w))


def dual(w: Array, F: Features, joint: Array) -> float:
    """Ψ(w) = Σ_{x,y} P̃(x, y) Σ_i w_i f_i(x, y) − Σ_x P̃(x) log Z_w(x), which is the log-likelihood."""
    return float(np.sum(joint * (F @ w)) - joint.sum(axis=1) @ log_partition(w, F))


def dual_gradient(w: Array, F: Features, joint: Array) -> Array:
    """∂Ψ/∂w_i = E_P̃(f_i) − E_{P_w}(f_i); (n,)."""
    model_joint = joint.sum(axis=1, keepdims=True) * conditional(w, F)
    return expectation(joint - model_joint, F)
