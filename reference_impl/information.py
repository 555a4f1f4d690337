"""Entropies in nats (section 6.2). joint is P(x, y), (n_x, n_y), and 0 log 0 counts as 0."""

import numpy as np

from reference_impl._arrays import Array


def entropy(p: Array) -> float:
    """−Σ p log p over all the entries."""
    p = p[p > 0]
    return float(-p @ np.log(p))


def conditional_entropy(joint: Array) -> float:
    """H(Y|X) = H(X, Y) − H(X)."""
    return entropy(joint) - entropy(joint.sum(axis=1))


def mutual_information(joint: Array) -> float:
    """I(X; Y) = H(Y) − H(Y|X)."""
    return entropy(joint.sum(axis=0)) - conditional_entropy(joint)
