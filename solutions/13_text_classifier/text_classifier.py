"""Exercise 13: a text classifier. 练习 13：文本分类器。"""

import numpy as np


def select_features(cues: np.ndarray, y: np.ndarray, K: int, cutoff: int) -> np.ndarray:
    """13d. Which pairs of a cue and a label become features. 哪些线索与标签的搭配成为特征。

    cues: (N, V) of 0 and 1, y: (N,) of integers 0 to K − 1 -> (V, K) of True and False
    """
    # One product counts, for every cue and label, the texts that have both.
    # 一次矩阵乘法就数出了同时具有每条线索和每个标签的文本数。
    return cues.T @ np.eye(K)[y] >= cutoff


def sparse_scores(
    w: np.ndarray, texts: np.ndarray, labels: np.ndarray, features: np.ndarray, N: int, K: int
) -> np.ndarray:
    """13e. Each text's score for each label. 每条文本在每个标签下的得分。

    w: (n,), texts, labels, features: (M,) of integers -> (N, K)
    """
    # Unlike `scores[texts, labels] += …`, this adds every entry that falls in a cell.
    # 与 `scores[texts, labels] += …` 不同，这样写会累加落在同一格的所有条目。
    scores = np.zeros((N, K))
    np.add.at(scores, (texts, labels), w[features])
    return scores


def sparse_expectation(
    table: np.ndarray, texts: np.ndarray, labels: np.ndarray, features: np.ndarray, n: int
) -> np.ndarray:
    """13f. For each feature, the total of the table where it is 1. 对每个特征，把它取 1 处的表值相加。

    table: (N, K), texts, labels, features: (M,) of integers -> (n,)
    """
    # The transpose of 13e: read at the cell, and add at the feature.
    # 这是 13e 的转置：从格子读取，向特征累加。
    return np.bincount(features, weights=table[texts, labels], minlength=n)


def mean_log_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """13g. The mean of −log P(true label). 真实标签的负对数概率的平均值。

    scores: (N, K), y: (N,) of integers 0 to K − 1 -> float
    """
    # Staying with logarithms keeps a confident mistake finite.
    # 始终在对数域中计算，即使是自信的错误，损失也是有限值。
    return float(np.mean(np.logaddexp.reduce(scores, axis=1) - scores[np.arange(len(y)), y]))
