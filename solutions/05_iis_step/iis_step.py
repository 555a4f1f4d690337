"""Exercise 5: one step of IIS. 练习 5：一步 IIS。

F[x, y, i] = f_i(x, y), joint[x, y] = P̃(x, y).
"""

import numpy as np


def iis_step(w: np.ndarray, F: np.ndarray, joint: np.ndarray) -> np.ndarray:
    """5f. The new weights after one step, for any f#. 迭代一步后的新权值，f# 不一定是常数。

    w: (n,), F: (n_x, n_y, n) with no negative entry, joint: (n_x, n_y) -> (n,)
    """
    scores = F @ w
    conditional = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    model_joint = joint.sum(axis=1, keepdims=True) * conditional
    empirical = np.einsum("xy,xyi->i", joint, F)
    total = F.sum(axis=2)

    delta = np.zeros(len(w))
    for i in range(len(w)):
        mass = model_joint * F[:, :, i]
        on = mass > 0
        delta[i] = solve(mass[on], total[on], empirical[i])
    return w + delta


def solve(mass: np.ndarray, total: np.ndarray, target: float) -> float:
    """The δ with Σ mass · exp(δ · total) = target, by Newton's method. 用牛顿法解出 δ。"""
    # The logarithm of the left side is convex, rising and nearly straight, so Newton needs few steps on it.
    # When f# is constant it is exactly straight, and the first step is the closed form of 5c.
    # 方程左端的对数是递增的凸函数，且接近直线，对它用牛顿法几步即可收敛。
    # f# 为常数时它恰是直线，第一步就得到 5c 的解析解。
    delta = 0.0
    for _ in range(100):
        log_terms = np.log(mass) + delta * total
        log_left = np.logaddexp.reduce(log_terms)
        slope = np.exp(log_terms - log_left) @ total
        change = (np.log(target) - log_left) / slope
        delta += change
        if abs(change) < 1e-12:
            break
    return delta
