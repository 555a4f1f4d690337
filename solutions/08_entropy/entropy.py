"""Exercise 8: entropy. 练习 8：熵。"""

import numpy as np


def mutual_information(joint: np.ndarray) -> float:
    """8g. I(X;Y), with natural logarithms. 互信息，用自然对数。

    joint: (n_x, n_y), which may hold zeros -> float
    """
    # The sum of 8b, over the cells that occur. Their marginals are positive too.
    # 即 8b 的和式，只对概率为正的格子求和；这些格子的边缘概率也是正的。
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    occurs = joint > 0
    return float(joint[occurs] @ np.log(joint[occurs] / independent[occurs]))
