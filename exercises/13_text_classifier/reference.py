"""This exercise's functions, and the wrong versions that exercise.toml explains."""

import numpy as np
from numpy import ndarray

from reference_impl import softmax
from reference_impl.sparse import SparseFeatures, expectation


def select_features(cues: ndarray, y: ndarray, K: int, cutoff: int) -> ndarray:
    return cues.T @ np.eye(K)[y] >= cutoff


def sparse_scores(w: ndarray, texts: ndarray, labels: ndarray, features: ndarray, N: int, K: int) -> ndarray:
    return SparseFeatures((N, K, len(w)), texts, labels, features, np.ones(len(texts))) @ w


def sparse_expectation(table: ndarray, texts: ndarray, labels: ndarray, features: ndarray, n: int) -> ndarray:
    return expectation(table, SparseFeatures((*table.shape, n), texts, labels, features, np.ones(len(texts))))


def mean_log_loss(scores: ndarray, y: ndarray) -> float:
    return softmax.nll(np.eye(scores.shape[1]), scores, y) / len(y)


def above_cutoff(cues: ndarray, y: ndarray, K: int, cutoff: int) -> ndarray:
    return select_features(cues, y, K, cutoff + 1)


def counted_over_all_labels(cues: ndarray, y: ndarray, K: int, cutoff: int) -> ndarray:
    return cues.T @ np.ones((len(y), K)) >= cutoff


def scores_overwritten(
    w: ndarray, texts: ndarray, labels: ndarray, features: ndarray, N: int, K: int
) -> ndarray:
    scores = np.zeros((N, K))
    scores[texts, labels] += w[features]
    return scores


def expectation_overwritten(
    table: ndarray, texts: ndarray, labels: ndarray, features: ndarray, n: int
) -> ndarray:
    totals = np.zeros(n)
    totals[features] += table[texts, labels]
    return totals


def expectation_cut_short(
    table: ndarray, texts: ndarray, labels: ndarray, features: ndarray, n: int
) -> ndarray:
    return sparse_expectation(table, texts, labels, features, features.max() + 1)


def log_of_mean(scores: ndarray, y: ndarray) -> float:
    return -np.log(softmax.predict_proba(np.eye(scores.shape[1]), scores)[np.arange(len(y)), y].mean())


def unnormalised(scores: ndarray, y: ndarray) -> float:
    return -scores[np.arange(len(y)), y].mean()
