"""Exercise 12: quasi-Newton methods. 练习 12：拟牛顿法。"""

import numpy as np


def dfp_maxent(
    w: np.ndarray, F: np.ndarray, joint: np.ndarray, l2: float, rate: float, steps: int
) -> np.ndarray:
    """12f. The weights after some steps of DFP. 作若干步 DFP 后的权值。

    w: (n,), F: (n_x, n_y, n), joint: (n_x, n_y) -> (n,)
    """
    raise NotImplementedError


def lbfgs_direction(g: np.ndarray, deltas: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """12g. The search direction of L-BFGS. L-BFGS 的搜索方向。

    g: (n,), deltas, ys: (m, n) with the oldest pair in row 0 -> (n,)
    """
    raise NotImplementedError
