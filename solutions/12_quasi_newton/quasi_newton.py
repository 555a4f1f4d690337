"""Exercise 12: quasi-Newton methods. 练习 12：拟牛顿法。"""

import numpy as np


def dfp_maxent(
    w: np.ndarray, F: np.ndarray, joint: np.ndarray, l2: float, rate: float, steps: int
) -> np.ndarray:
    """12f. The weights after some steps of DFP. 作若干步 DFP 后的权值。

    w: (n,), F: (n_x, n_y, n), joint: (n_x, n_y) -> (n,)
    """

    def gradient(w: np.ndarray) -> np.ndarray:
        scores = F @ w
        model = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        return np.tensordot(joint.sum(axis=1, keepdims=True) * model - joint, F, axes=2) + l2 * w

    G, g = np.eye(len(w)), gradient(w)
    for _ in range(steps):
        delta = -rate * G @ g
        w = w + delta
        y = gradient(w) - g
        g = g + y
        # For flat arrays `delta @ delta.T` is a number: the matrix needs np.outer.
        # 对一维数组，`delta @ delta.T` 是一个数；要得到矩阵须用 np.outer。
        G = G + np.outer(delta, delta) / (delta @ y) - np.outer(G @ y, G @ y) / (y @ G @ y)
    return w


def lbfgs_direction(g: np.ndarray, deltas: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """12g. The search direction of L-BFGS. L-BFGS 的搜索方向。

    g: (n,), deltas, ys: (m, n) with the oldest pair in row 0 -> (n,)
    """
    # The update of 12c wraps the older matrix in two brackets. The first loop applies the right-hand ones,
    # from the outside in. The second applies the left-hand ones and the added terms, from the inside out.
    # 12c 的更新把旧矩阵夹在两个括号之间。第一个循环由外向内乘右边的括号，
    # 第二个循环由内向外乘左边的括号，并加上附加项。
    p, shares = -g, np.zeros(len(ys))
    for k in reversed(range(len(ys))):
        shares[k] = deltas[k] @ p / (ys[k] @ deltas[k])
        p = p - shares[k] * ys[k]
    p = p * (ys[-1] @ deltas[-1]) / (ys[-1] @ ys[-1])
    for k in range(len(ys)):
        p = p + (shares[k] - ys[k] @ p / (ys[k] @ deltas[k])) * deltas[k]
    return p
