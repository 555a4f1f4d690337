"""Exercise 4: the dual is maximum likelihood. 练习 4：对偶问题就是极大似然估计。

F[x, y, i] = f_i(x, y), joint[x, y] = P̃(x, y).
"""

import numpy as np


def log_partition(w: np.ndarray, F: np.ndarray) -> np.ndarray:
    """4f. log Z_w(x) for each x. 对每个 x 计算 log Z_w(x)。

    w: (n,), F: (n_x, n_y, n) -> (n_x,)
    """
    # Take each x's own largest score out of its sum: then one term is 1 and none is larger.
    # 对每个 x 分别提出最大得分，剩下的各项都不超过 1，且至少有一项等于 1。
    scores = F @ w
    top = scores.max(axis=1)
    return top + np.log(np.exp(scores - top[:, None]).sum(axis=1))


def dual(w: np.ndarray, F: np.ndarray, joint: np.ndarray) -> float:
    """4g. The dual function Ψ(w). 对偶函数 Ψ(w)。

    w: (n,), F: (n_x, n_y, n), joint: (n_x, n_y) -> float
    """
    # The result of 4c, term for term. 逐项对应 4c 的结果。
    marginal = joint.sum(axis=1)
    return float(np.sum(joint * (F @ w)) - marginal @ log_partition(w, F))


def dual_gradient(w: np.ndarray, F: np.ndarray, joint: np.ndarray) -> np.ndarray:
    """4h. The gradient of Ψ with respect to w. Ψ 对 w 的梯度。

    w: (n,), F: (n_x, n_y, n), joint: (n_x, n_y) -> (n,)
    """
    # Subtract log Z first: dividing by Z afterwards may overflow. 先减去 log Z 再取指数，以免上溢。
    conditional = np.exp(F @ w - log_partition(w, F)[:, None])
    model_joint = joint.sum(axis=1, keepdims=True) * conditional
    return np.einsum("xy,xyi->i", joint - model_joint, F)
