"""Exercise 9: logistic regression as maximum entropy. 练习 9：作为最大熵模型的逻辑斯谛回归。"""

import numpy as np


def class_features(X: np.ndarray, K: int) -> np.ndarray:
    """9f. The features that make maximum entropy softmax. 使最大熵模型成为 softmax 的特征。

    X: (N, d), K: int -> (N, K, K * d)
    """
    # With label k, x stands in block k, where it meets row k of W and no other.
    # 标签为 k 时，x 放在第 k 段，于是只与 W 的第 k 行相乘。
    N, d = X.shape
    F = np.zeros((N, K, K * d))
    for k in range(K):
        F[:, k, k * d : (k + 1) * d] = X
    return F
