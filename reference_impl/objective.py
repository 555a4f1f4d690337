"""What the optimisers minimise. Every model of the chapter is log-linear, so one class serves them all."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from reference_impl._arrays import Array
from reference_impl.maxent import conditional, dual, dual_gradient
from reference_impl.sparse import Features, as_sparse


class Objective(Protocol):
    """A smooth convex function of `size` weights. Newton's method also needs `hessian(w)`."""

    size: int

    def loss(self, w: Array) -> float: ...

    def gradient(self, w: Array) -> Array: ...


class LogLinear:
    """−Ψ(w) + ½ Σ_i l2_i w_i²: the negative log-likelihood per sample, and a penalty.

    counts[x, y] is how often the pair occurs, or its share. l2 is one number, or one for each weight.
    """

    def __init__(self, F: Features, counts: ArrayLike, l2: ArrayLike = 0.0) -> None:
        self.F = as_sparse(F)
        self.size = self.F.shape[2]
        counts, l2 = np.asarray(counts, dtype=float), np.asarray(l2, dtype=float)
        if self.size == 0 or not np.isfinite(self.F.value).all():
            raise ValueError("there must be at least one feature, and no value may be NaN or infinite")
        if counts.shape != self.F.shape[:2]:
            raise ValueError(f"counts has shape {counts.shape}, but F asks for {self.F.shape[:2]}")
        if not (np.all(counts >= 0) and 0 < counts.sum() < np.inf):
            raise ValueError("there must be at least one sample, and no count may be negative or infinite")
        if l2.shape not in ((), (self.size,)) or not np.all((l2 >= 0) & (l2 < np.inf)):
            raise ValueError(f"l2 must be one number or {self.size} numbers, finite and not negative")
        self.joint: Array = counts / counts.sum()
        self.l2: Array = np.broadcast_to(l2, self.size)

    def loss(self, w: Array) -> float:
        return float(self.l2 * w @ w) / 2 - dual(w, self.F, self.joint)

    def gradient(self, w: Array) -> Array:
        return self.l2 * w - dual_gradient(w, self.F, self.joint)

    def sample_gradient(self, w: Array, x: int) -> Array:
        """The gradient as judged from input x alone; its mean over the inputs is the gradient."""
        return self.l2 * w - len(self.joint) * dual_gradient(w, self.F.of_input(x), self.joint[x : x + 1])

    def hessian(self, w: Array) -> Array:
        """The covariance of the features under P_w(y|x), averaged over x, plus the penalty's diagonal."""
        F, P = self.F.dense(), conditional(w, self.F)[:, :, None]
        centred = F - np.sum(P * F, axis=1, keepdims=True)
        weighted = self.joint.sum(axis=1)[:, None, None] * P * centred
        covariance: Array = np.tensordot(weighted, centred, axes=([0, 1], [0, 1]))
        return covariance + np.diag(self.l2)


def checked_samples(X: ArrayLike, y: ArrayLike, classes: int) -> tuple[Array, Array]:
    """X as floats, and the indicators I(y_i = k), (N, classes)."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise ValueError(f"X must have shape (N, d) and y (N,), not {X.shape} and {y.shape}")
    if not np.isin(y, np.arange(classes)).all():
        raise ValueError(f"labels must be whole numbers from 0 to {classes - 1}")
    return X, np.eye(classes)[y.astype(int)]
