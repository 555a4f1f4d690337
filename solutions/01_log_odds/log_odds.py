"""Exercise 1: log odds. 练习 1：对数几率。"""

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1e. σ of each element. 逐元素计算 σ。

    z: any shape -> the same shape
    """
    # exp(−|z|) is at most 1, so it cannot overflow. For z < 0, σ(z) = exp(z) / (1 + exp(z)).
    # exp(−|z|) 不超过 1，不会上溢；z < 0 时改用 σ(z) = exp(z) / (1 + exp(z))。
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


def predict_proba(w: np.ndarray, b: float, X: np.ndarray) -> np.ndarray:
    """1f. P(Y=1|x) for each row x of X. 对 X 的每一行 x 计算 P(Y=1|x)。

    w: (d,), b: float, X: (N, d) -> (N,)
    """
    # X @ w holds the inner product of w with every row. X @ w 一次算出 w 与每一行的内积。
    return sigmoid(X @ w + b)
