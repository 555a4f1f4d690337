"""Exercise 3: convexity. 练习 3：凸性。"""

import numpy as np


def nll_hessian(w: np.ndarray, X: np.ndarray) -> np.ndarray:
    """3d. The Hessian of the negative log-likelihood. 负对数似然的黑塞矩阵。

    w: (d,), X: (N, d) -> (d, d)
    """
    # p(1 − p) is the same at z and −z, so take the sign at which exp cannot overflow.
    # p(1 − p) 是 z 的偶函数，因此可以选用不会使 exp 上溢的那个符号。
    small = np.exp(-np.abs(X @ w))
    curvature = small / (1 + small) ** 2
    # Scaling the columns of X.T spares an N × N diagonal matrix. 直接缩放 X.T 的各列，省去 N × N 对角阵。
    return (X.T * curvature) @ X
