"""Exercise 6: the logistic distribution. 练习 6：逻辑斯谛分布。"""

import numpy as np


def logistic_log_density(x: np.ndarray, mu: float, gamma: float) -> np.ndarray:
    """6g. The logarithm of the density at each x. 各点处密度的对数。

    x: (N,), mu: float, gamma: float > 0 -> (N,)
    """
    raise NotImplementedError
