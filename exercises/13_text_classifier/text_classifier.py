"""Exercise 13: a text classifier. 练习 13：文本分类器。"""

import numpy as np


def select_features(cues: np.ndarray, y: np.ndarray, K: int, cutoff: int) -> np.ndarray:
    """13d. Which pairs of a cue and a label become features. 哪些线索与标签的搭配成为特征。

    cues: (N, V) of 0 and 1, y: (N,) of integers 0 to K − 1 -> (V, K) of True and False
    """
    raise NotImplementedError


def sparse_scores(
    w: np.ndarray, texts: np.ndarray, labels: np.ndarray, features: np.ndarray, N: int, K: int
) -> np.ndarray:
    """13e. Each text's score for each label. 每条文本在每个标签下的得分。

    w: (n,), texts, labels, features: (M,) of integers -> (N, K)
    """
    raise NotImplementedError


def sparse_expectation(
    table: np.ndarray, texts: np.ndarray, labels: np.ndarray, features: np.ndarray, n: int
) -> np.ndarray:
    """13f. For each feature, the total of the table where it is 1. 对每个特征，把它取 1 处的表值相加。

    table: (N, K), texts, labels, features: (M,) of integers -> (n,)
    """
    raise NotImplementedError


def mean_log_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """13g. The mean of −log P(true label). 真实标签的负对数概率的平均值。

    scores: (N, K), y: (N,) of integers 0 to K − 1 -> float
    """
    raise NotImplementedError
