"""Binary logistic regression (section 6.1).

X is (N, d) with a sample in each row, w is (d,), and y is (N,) with labels 0 and 1.
Only `predict_proba` has a separate bias: elsewhere, give X a column of ones.
"""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl._arrays import Array
from reference_impl.objective import LogLinear, checked_samples


def sigmoid(z: ArrayLike) -> Array:
    """σ(z) = 1 / (1 + exp(−z)), elementwise."""
    z = np.asarray(z, dtype=float)
    small = np.exp(-np.abs(z))  # At most 1, so nothing overflows.
    return np.asarray(np.where(z >= 0, 1, small) / (1 + small))


def predict_proba(w: Array, b: float, X: Array) -> Array:
    """P(Y=1|x) = σ(w·x + b) for each row x of X; (N,)."""
    return sigmoid(X @ w + b)


def nll(w: Array, X: Array, y: Array) -> float:
    """L(w) = Σ_i [log(1 + exp(w·x_i)) − y_i w·x_i], the negative log-likelihood."""
    z = X @ w
    return float(np.sum(np.logaddexp(0, z) - y * z))


def nll_gradient(w: Array, X: Array, y: Array) -> Array:
    """∂L/∂w = Σ_i (p_i − y_i) x_i, where p_i = σ(w·x_i); (d,)."""
    return X.T @ (sigmoid(X @ w) - y)


def nll_hessian(w: Array, X: Array) -> Array:
    """∇²L = Σ_i p_i (1 − p_i) x_i x_iᵀ; (d, d)."""
    z = X @ w
    # σ(−z) keeps the digits that 1 − σ(z) loses when z is large.
    return (X.T * (sigmoid(z) * sigmoid(-z))) @ X


def objective(X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> LogLinear:
    """nll / N + ½ l2 ‖w‖², for `train`: the log-linear model with f(x, 1) = x and f(x, 0) = 0."""
    X, counts = checked_samples(X, y, classes=2)
    return LogLinear(np.stack([np.zeros_like(X), X], axis=1), counts, l2)
