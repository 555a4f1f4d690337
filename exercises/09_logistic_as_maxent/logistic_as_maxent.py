"""Exercise 9: logistic regression as maximum entropy. 练习 9：作为最大熵模型的逻辑斯谛回归。"""

import numpy as np


def class_features(X: np.ndarray, K: int) -> np.ndarray:
    """9f. The features that make maximum entropy softmax. 使最大熵模型成为 softmax 的特征。

    X: (N, d), K: int -> (N, K, K * d)
    """
    raise NotImplementedError
