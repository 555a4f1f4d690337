"""Exercise 6: the logistic distribution. 练习 6：逻辑斯谛分布。"""

import numpy as np


def logistic_log_density(x: np.ndarray, mu: float, gamma: float) -> np.ndarray:
    """6g. The logarithm of the density at each x. 各点处密度的对数。

    x: (N,), mu: float, gamma: float > 0 -> (N,)
    """
    # By symmetry every point can be taken to the right of the centre, where exp(−z) cannot overflow.
    # 由对称性，可以把每个点都看作在中心右侧，这时 exp(−z) 不会上溢。
    z = np.abs(x - mu) / gamma
    return -z - 2 * np.log1p(np.exp(-z)) - np.log(gamma)
