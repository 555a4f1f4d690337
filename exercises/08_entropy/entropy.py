"""Exercise 8: entropy. 练习 8：熵。"""

import numpy as np


def mutual_information(joint: np.ndarray) -> float:
    """8g. I(X;Y), with natural logarithms. 互信息，用自然对数。

    joint: (n_x, n_y), which may hold zeros -> float
    """
    raise NotImplementedError
