"""Exercise 10: the bound behind IIS. 练习 10：IIS 背后的下界。"""

import numpy as np


def iis_gain_bound(w: np.ndarray, delta: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    """10g. The lower bound B(δ|w). 下界 B(δ|w)。

    w, delta: (n,), F: (n_x, n_y, n) and never negative, joint: (n_x, n_y) -> float
    """
    scores = F @ w
    model = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))

    # A pair without features keeps its score, so its inner sum stays at exp(0) = 1.
    # 没有特征的 (x,y) 得分不变，它的内层和式保持为 exp(0) = 1。
    inner = np.ones(joint.shape)
    active = F.sum(axis=2) > 0
    total = F[active].sum(axis=1, keepdims=True)
    inner[active] = np.sum(F[active] / total * np.exp(delta * total), axis=1)

    return float(np.sum(joint * (F @ delta)) + 1 - joint.sum(axis=1) @ np.sum(model * inner, axis=1))
