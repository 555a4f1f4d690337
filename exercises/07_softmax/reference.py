"""Wrong versions of this exercise's functions, which exercise.toml explains."""

import numpy as np

from reference_impl.logistic import sigmoid
from reference_impl.softmax import nll_gradient, predict_proba


def normalised_over_samples(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    return predict_proba(X, W).T


def normalised_over_all(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    return np.exp(X @ W.T) / np.exp(X @ W.T).sum()


def one_against_rest(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    return sigmoid(X @ W.T)


def own_class_only(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (np.eye(len(W))[y] * (predict_proba(W, X) - 1)).T @ X


def labels_from_one(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return nll_gradient(W, X, (y - 1) % len(W))


def label_for_indicator(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (predict_proba(W, X) - y[:, None]).T @ X
