"""Exercise 5: one step of IIS. 练习 5：一步 IIS。

F[x, y, i] = f_i(x, y), joint[x, y] = P̃(x, y).
"""

import numpy as np


def iis_step(w: np.ndarray, F: np.ndarray, joint: np.ndarray) -> np.ndarray:
    """5f. The new weights after one step, for any f#. 迭代一步后的新权值，f# 不一定是常数。

    w: (n,), F: (n_x, n_y, n) with no negative entry, joint: (n_x, n_y) -> (n,)
    """
    raise NotImplementedError
