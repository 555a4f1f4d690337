"""This exercise's functions, and the wrong versions that exercise.toml explains."""

from numpy import ndarray

from reference_impl.logistic import nll_gradient


def batch_descent(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float, steps: int) -> ndarray:
    for _ in range(steps):
        w = w - rate * (nll_gradient(w, X, y) + l2 * w)
    return w


def sgd_pass(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float) -> ndarray:
    for i in range(len(y)):
        w = batch_descent(w, X[i : i + 1], y[i : i + 1], l2 / len(y), rate, 1)
    return w


def batch_without_penalty(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float, steps: int) -> ndarray:
    return batch_descent(w, X, y, 0, rate, steps)


def batch_ascent(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float, steps: int) -> ndarray:
    return batch_descent(w, X, y, l2, -rate, steps)


def batch_by_mean(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float, steps: int) -> ndarray:
    return batch_descent(w, X, y, l2 * len(y), rate / len(y), steps)


def batch_with_stale_gradient(
    w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float, steps: int
) -> ndarray:
    return batch_descent(w, X, y, l2, rate * steps, 1)


def sgd_with_whole_penalty(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float) -> ndarray:
    return sgd_pass(w, X, y, l2 * len(y), rate)


def sgd_without_moving(w: ndarray, X: ndarray, y: ndarray, l2: float, rate: float) -> ndarray:
    return batch_descent(w, X, y, l2, rate, 1)
