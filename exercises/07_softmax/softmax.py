"""Exercise 7: softmax. 练习 7：多项逻辑斯谛回归。"""

import numpy as np


def softmax_proba(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """7f. Each sample's probability of each class. 各样本属于各类的概率。

    W: (K, d), X: (N, d) -> (N, K)
    """
    raise NotImplementedError


def softmax_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """7g. The gradient of the loss, with class k in row k. 损失的梯度，第 k 行对应第 k 类。

    W: (K, d), X: (N, d), y: (N,) of integers 0 to K − 1 -> (K, d)
    """
    raise NotImplementedError
