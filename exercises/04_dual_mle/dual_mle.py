"""Exercise 4: the dual is maximum likelihood. 练习 4：对偶问题就是极大似然估计。

F[x, y, i] = f_i(x, y), joint[x, y] = P̃(x, y).
"""

import numpy as np


def log_partition(w: np.ndarray, F: np.ndarray) -> np.ndarray:
    """4f. log Z_w(x) for each x. 对每个 x 计算 log Z_w(x)。

    w: (n,), F: (n_x, n_y, n) -> (n_x,)
    """
    raise NotImplementedError


def dual(w: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    """4g. The dual function Ψ(w). 对偶函数 Ψ(w)。

    w: (n,), F: (n_x, n_y, n), joint: (n_x, n_y) -> float
    """
    raise NotImplementedError


def dual_gradient(w: np.ndarray, F: np.ndarray, joint: np.ndarray) -> np.ndarray:
    """4h. The gradient of Ψ with respect to w. Ψ 对 w 的梯度。

    w: (n,), F: (n_x, n_y, n), joint: (n_x, n_y) -> (n,)
    """
    raise NotImplementedError
