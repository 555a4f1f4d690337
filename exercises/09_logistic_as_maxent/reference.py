"""This exercise's function, and the wrong versions that exercise.toml explains."""

import numpy as np

from reference_impl import softmax


def class_features(X: np.ndarray, K: int) -> np.ndarray:
    return softmax.objective(X, np.zeros(len(X)), K).F.dense()


def interleaved(X: np.ndarray, K: int) -> np.ndarray:
    return np.kron(X[:, None, :], np.eye(K))


def same_for_every_label(X: np.ndarray, K: int) -> np.ndarray:
    return np.tile(X[:, None, :], (1, K, K))
