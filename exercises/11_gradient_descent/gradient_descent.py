"""Exercise 11: gradient descent. 练习 11：梯度下降。"""

import numpy as np


def batch_descent(
    w: np.ndarray, X: np.ndarray, y: np.ndarray, l2: float, rate: float, steps: int
) -> np.ndarray:
    """11f. The weights after some steps of gradient descent on J. 对 J 作若干步梯度下降后的权值。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> (d,)
    """
    raise NotImplementedError


def sgd_pass(w: np.ndarray, X: np.ndarray, y: np.ndarray, l2: float, rate: float) -> np.ndarray:
    """11g. The weights after one step for each sample, in order. 按顺序对每个样本各走一步后的权值。

    w: (d,), X: (N, d), y: (N,) of 0 and 1 -> (d,)
    """
    raise NotImplementedError
