"""Exercise 11: gradient descent. 练习 11：梯度下降。"""

import numpy as np


def batch_descent(
    w: np.ndarray, X: np.ndarray, y: np.ndarray, l2: float, rate: float, steps: int
) -> np.ndarray:
    """11f. The weights after some steps of gradient descent on J. 对 J 作若干步梯度下降后的权值。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> (d,)
    """
    # `w = w - …` makes a new array, where `w -= …` would change the caller's.
    # `w = w - …` 生成新数组，而 `w -= …` 会改动调用者的数组。
    for _ in range(steps):
        p = np.exp(-np.logaddexp(0, -(X @ w)))
        w = w - rate * (X.T @ (p - y) + l2 * w)
    return w


def sgd_pass(w: np.ndarray, X: np.ndarray, y: np.ndarray, l2: float, rate: float) -> np.ndarray:
    """11g. The weights after one step for each sample, in order. 按顺序对每个样本各走一步后的权值。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> (d,)
    """
    # Each sample carries one Nth of the penalty, so that the N objectives add up to J.
    # 每个样本分担正则项的 N 分之一，N 个目标函数之和才等于 J。
    for x, label in zip(X, y, strict=True):
        p = np.exp(-np.logaddexp(0, -(x @ w)))
        w = w - rate * ((p - label) * x + l2 / len(y) * w)
    return w
