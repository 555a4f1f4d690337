"""Multinomial logistic regression (section 6.1).

W is (K, d) with the weights of class k in row k, X is (N, d), and y is (N,) with labels 0 to K − 1.
Adding one vector to every row of W changes no probability, so the book's K − 1 form is W − W[-1].
"""

import numpy as np
from numpy.typing import ArrayLike

from reference_impl._arrays import Array, log_softmax
from reference_impl.objective import LogLinear, checked_samples
from reference_impl.sparse import SparseFeatures


def predict_proba(W: Array, X: Array) -> Array:
    """P(Y=k|x) = exp(w_k·x) / Σ_j exp(w_j·x) for each row x of X; (N, K)."""
    return np.exp(log_softmax(X @ W.T))


def nll(W: Array, X: Array, y: ArrayLike) -> float:
    """L(W) = −Σ_i log P(Y=y_i|x_i)."""
    X, indicators = checked_samples(X, y, len(W))
    return float(-np.sum(indicators * log_softmax(X @ W.T)))


def nll_gradient(W: Array, X: Array, y: ArrayLike) -> Array:
    """∂L/∂w_k = Σ_i [P(Y=k|x_i) − I(y_i = k)] x_i; (K, d)."""
    X, indicators = checked_samples(X, y, len(W))
    return (predict_proba(W, X) - indicators).T @ X


def objective(X: ArrayLike, y: ArrayLike, classes: int, l2: ArrayLike = 0.0) -> LogLinear:
    """nll / N + ½ l2 ‖w‖² with w = W.ravel(), for `train`: feature (k, j) is x_j for label k, else 0."""
    X, counts = checked_samples(X, y, classes)
    N, d = X.shape
    x, k, j = np.nonzero(np.broadcast_to(X[:, None, :], (N, classes, d)))
    return LogLinear(SparseFeatures((N, classes, classes * d), x, k, k * d + j, X[x, j]), counts, l2)
