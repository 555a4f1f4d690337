"""Exercise 2: the gradient. 练习 2：梯度。"""

import numpy as np


def nll(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """2d. The negative log-likelihood, summed over the samples. 各样本的负对数似然之和。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> float
    """
    # The form of 2a needs no probability, and logaddexp(0, z) is log(1 + exp(z)) without overflow.
    # 2a 的形式无须计算概率；logaddexp(0, z) 即 log(1 + exp(z))，且不会上溢。
    z = X @ w
    return float(np.sum(np.logaddexp(0, z) - y * z))


def nll_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """2e. The gradient of nll with respect to w. nll 对 w 的梯度。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> (d,)
    """
    # log σ(z) = −log(1 + exp(−z)) is never positive, so its exponential is safe.
    # log σ(z) = −log(1 + exp(−z)) 不大于 0，再取指数不会上溢。
    p = np.exp(-np.logaddexp(0, -(X @ w)))
    return X.T @ (p - y)
