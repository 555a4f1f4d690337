"""Exercise 3: convexity. 练习 3：凸性。"""

import numpy as np


def nll_hessian(w: np.ndarray, X: np.ndarray) -> np.ndarray:
    """3d. The Hessian of the negative log-likelihood. 负对数似然的黑塞矩阵。

    w: (d,), X: (N, d) -> (d, d)
    """
    raise NotImplementedError
