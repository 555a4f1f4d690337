"""The array type, and the one trick that keeps exponentials from overflowing."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


def log_sum_exp(scores: Array) -> Array:
    """log Σ exp(scores) over the last axis."""
    return np.asarray(np.logaddexp.reduce(scores, axis=-1))


def log_softmax(scores: Array) -> Array:
    """The logarithm of exp(scores) / Σ exp(scores) over the last axis."""
    return scores - log_sum_exp(scores)[..., None]
