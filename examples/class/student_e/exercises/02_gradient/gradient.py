"""Exercise 2: the gradient. 练习 2：梯度。"""

import numpy as np


def nll(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """2d. The negative log-likelihood, summed over the samples. 各样本的负对数似然之和。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> float
    """
    raise NotImplementedError


def nll_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """2e. The gradient of nll with respect to w. nll 对 w 的梯度。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> (d,)
    """
    raise NotImplementedError
