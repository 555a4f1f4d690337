"""Exercise 7: softmax. 练习 7：多项逻辑斯谛回归。"""

import numpy as np


def softmax_proba(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """7f. Each sample's probability of each class. 各样本属于各类的概率。

    W: (K, d), X: (N, d) -> (N, K)
    """
    # Each row needs its own shift: one maximum for the whole table could leave a row of zeros.
    # 每一行要各自平移：若整张表只减一个最大值，某一行可能全部下溢为零。
    scores = X @ W.T
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def softmax_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """7g. The gradient of the loss, with class k in row k. 损失的梯度，第 k 行对应第 k 类。

    W: (K, d), X: (N, d), y: (N,) of integers 0 to K − 1 -> (K, d)
    """
    # Row y of the identity matrix holds the indicators of label y.
    # 单位矩阵的第 y 行就是标签 y 的各个指示函数值。
    errors = softmax_proba(W, X) - np.eye(len(W))[y]
    return errors.T @ X
