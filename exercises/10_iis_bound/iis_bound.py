"""Exercise 10: the bound behind IIS. 练习 10：IIS 背后的下界。"""

import numpy as np


def iis_gain_bound(w: np.ndarray, delta: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    """10g. The lower bound B(δ|w). 下界 B(δ|w)。

    w, delta: (n,), F: (n_x, n_y, n) and never negative, joint: (n_x, n_y) -> float
    """
    raise NotImplementedError
