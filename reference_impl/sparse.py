"""A table of features that stores only what is not zero."""

from dataclasses import dataclass

import numpy as np

from reference_impl._arrays import Array, Indices


@dataclass(frozen=True, eq=False)
class SparseFeatures:
    """Stands for an array F of this `shape`: F[x[k], y[k], i[k]] = value[k], and all else is 0.

    The entries are in order of x, and none is listed twice.
    """

    shape: tuple[int, int, int]
    x: Indices
    y: Indices
    i: Indices
    value: Array

    def __matmul__(self, w: Array) -> Array:
        """The scores Σ_i w_i f_i(x, y); (n_x, n_y)."""
        n_x, n_y, n = self.shape
        if np.shape(w) != (n,):
            raise ValueError(f"w has shape {np.shape(w)}, but there are {n} features")
        return sum_by(self.x * n_y + self.y, self.value * w[self.i], n_x * n_y).reshape(n_x, n_y)

    def of_input(self, x: int) -> "SparseFeatures":
        """F[x : x + 1]."""
        own = slice(*np.searchsorted(self.x, [x, x + 1]))
        return SparseFeatures(
            (1, *self.shape[1:]), self.x[own] - x, self.y[own], self.i[own], self.value[own]
        )

    def dense(self) -> Array:
        F = np.zeros(self.shape)
        F[self.x, self.y, self.i] = self.value
        return F


Features = Array | SparseFeatures


def as_sparse(F: Features) -> SparseFeatures:
    if isinstance(F, SparseFeatures):
        return F
    F = np.asarray(F, dtype=float)
    if F.ndim != 3:
        raise ValueError(f"F must have shape (n_x, n_y, n), not {F.shape}")
    x, y, i = np.nonzero(F)
    return SparseFeatures((F.shape[0], F.shape[1], F.shape[2]), x, y, i, F[x, y, i])


def expectation(table: Array, F: Features) -> Array:
    """Σ_{x,y} table[x, y] f_i(x, y) for each i; (n,)."""
    if isinstance(F, SparseFeatures):
        return sum_by(F.i, table[F.x, F.y] * F.value, F.shape[2])
    return np.tensordot(table, F, axes=2)


def sum_by(group: Indices, terms: Array, groups: int) -> Array:
    """The sum of the terms in each group."""
    return np.bincount(group, terms, groups).astype(float)
