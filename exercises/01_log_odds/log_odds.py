"""Exercise 1: log odds. 练习 1：对数几率。"""

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1e. σ of each element. 逐元素计算 σ。

    z: any shape -> the same shape
    """
    raise NotImplementedError


def predict_proba(w: np.ndarray, b: float, X: np.ndarray) -> np.ndarray:
    """1f. P(Y=1|x) for each row x of X. 对 X 的每一行 x 计算 P(Y=1|x)。

    w: (d,), b: float, X: (N, d) -> (N,)
    """
    raise NotImplementedError
