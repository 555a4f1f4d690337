"""WRONG versions of the reference, as students write them. Not part of the public interface.

Each exercise.toml names some and explains them. Code that returns what one of them does is told why.
"""

import numpy as np

from reference_impl._arrays import Array, log_sum_exp
from reference_impl.iis import iis_step
from reference_impl.logistic import nll, nll_gradient, nll_hessian, sigmoid
from reference_impl.maxent import conditional, dual, dual_gradient, log_partition


def sigmoid_mirrored(z: Array) -> Array:
    return sigmoid(-z)


def sigmoid_without_brackets(z: Array) -> Array:
    return 1 + np.exp(-z)


def proba_without_bias(w: Array, b: float, X: Array) -> Array:
    return sigmoid(X @ w)


def proba_with_bias_negated(w: Array, b: float, X: Array) -> Array:
    return sigmoid(X @ w - b)


def proba_with_bias_outside(w: Array, b: float, X: Array) -> Array:
    return sigmoid(X @ w) + b


def proba_of_other_class(w: Array, b: float, X: Array) -> Array:
    return sigmoid(-(X @ w + b))


def score_for_proba(w: Array, b: float, X: Array) -> Array:
    return X @ w + b


def label_for_proba(w: Array, b: float, X: Array) -> Array:
    return np.heaviside(X @ w + b, 0)


def log_likelihood(w: Array, X: Array, y: Array) -> float:
    return -nll(w, X, y)


def nll_for_signed_labels(w: Array, X: Array, y: Array) -> float:
    return float(np.logaddexp(0, -y * (X @ w)).sum())


def nll_of_positives(w: Array, X: Array, y: Array) -> float:
    return float(y @ np.logaddexp(0, -X @ w))


def nll_with_labels_swapped(w: Array, X: Array, y: Array) -> float:
    return nll(w, X, 1 - y)


def log_likelihood_gradient(w: Array, X: Array, y: Array) -> Array:
    return -nll_gradient(w, X, y)


def gradient_for_signed_labels(w: Array, X: Array, y: Array) -> Array:
    return -X.T @ (y * sigmoid(-y * (X @ w)))


def gradient_with_extra_slope(w: Array, X: Array, y: Array) -> Array:
    p = sigmoid(X @ w)
    return X.T @ ((p - y) * p * (1 - p))


def gradient_without_sigmoid(w: Array, X: Array, y: Array) -> Array:
    return X.T @ (X @ w - y)


def log_likelihood_hessian(w: Array, X: Array) -> Array:
    return -nll_hessian(w, X)


def hessian_weighted_by_p(w: Array, X: Array) -> Array:
    return (X.T * sigmoid(X @ w)) @ X


def hessian_unweighted(w: Array, X: Array) -> Array:
    return X.T @ X


def hessian_with_squared_weights(w: Array, X: Array) -> Array:
    p = sigmoid(X @ w)
    return (X.T * (p * (1 - p)) ** 2) @ X


def hessian_diagonal(w: Array, X: Array) -> Array:
    return np.diag(np.diag(nll_hessian(w, X)))


def partition(w: Array, F: Array) -> Array:
    return np.exp(log_partition(w, F))


def log_partition_over_x(w: Array, F: Array) -> Array:
    return log_sum_exp((F @ w).T)


def log_partition_left_shifted(w: Array, F: Array) -> Array:
    return np.asarray(log_partition(w, F) - (F @ w).max(axis=1))


def log_partition_shifted_in_base_ten(w: Array, F: Array) -> Array:
    return np.asarray((F @ w).max(axis=1) + log_partition_left_shifted(w, F) / np.log(10))


def sum_of_scores(w: Array, F: Array) -> Array:
    return np.asarray((F @ w).sum(axis=1))


def negative_dual(w: Array, F: Array, joint: Array) -> float:
    return -dual(w, F, joint)


def dual_without_marginal(w: Array, F: Array, joint: Array) -> float:
    return float(np.sum(joint * (F @ w)) - log_partition(w, F).sum())


def dual_with_uniform_marginal(w: Array, F: Array, joint: Array) -> float:
    return float(np.sum(joint * (F @ w)) - log_partition(w, F).mean())


def dual_without_log(w: Array, F: Array, joint: Array) -> float:
    return float(np.sum(joint * (F @ w)) - joint.sum(axis=1) @ partition(w, F))


def dual_in_base_ten(w: Array, F: Array, joint: Array) -> float:
    return float(np.sum(joint * (F @ w)) - joint.sum(axis=1) @ log_partition(w, F) / np.log(10))


def negative_dual_gradient(w: Array, F: Array, joint: Array) -> Array:
    return -dual_gradient(w, F, joint)


def dual_gradient_with_joint(w: Array, F: Array, joint: Array) -> Array:
    return np.tensordot(joint - joint * conditional(w, F), F, axes=2)


def dual_gradient_without_marginal(w: Array, F: Array, joint: Array) -> Array:
    return np.tensordot(joint - conditional(w, F), F, axes=2)


def dual_gradient_with_uniform_marginal(w: Array, F: Array, joint: Array) -> Array:
    return np.tensordot(joint - conditional(w, F) / len(F), F, axes=2)


def _log_ratio(w: Array, F: Array, joint: Array) -> Array:
    empirical = np.tensordot(joint, F, axes=2)
    return np.log(empirical / (empirical - dual_gradient(w, F, joint)))


def iis_closed_form(w: Array, F: Array, joint: Array) -> Array:
    return np.asarray(w + _log_ratio(w, F, joint) / F.sum(axis=2).max())


def iis_closed_form_by_mean(w: Array, F: Array, joint: Array) -> Array:
    return np.asarray(w + _log_ratio(w, F, joint) / F.sum(axis=2).mean())


def iis_closed_form_by_first_pair(w: Array, F: Array, joint: Array) -> Array:
    return np.asarray(w + _log_ratio(w, F, joint) / F[0, 0].sum())


def iis_closed_form_by_feature_count(w: Array, F: Array, joint: Array) -> Array:
    return w + _log_ratio(w, F, joint) / len(w)


def iis_without_feature_sum(w: Array, F: Array, joint: Array) -> Array:
    return w + _log_ratio(w, F, joint)


def iis_closed_form_inverted(w: Array, F: Array, joint: Array) -> Array:
    return 2 * w - iis_closed_form(w, F, joint)


def iis_backwards(w: Array, F: Array, joint: Array) -> Array:
    return 2 * w - iis_step(w, F, joint)


def iis_with_joint(w: Array, F: Array, joint: Array) -> Array:
    delta = np.zeros(len(w))
    weight = (joint * conditional(w, F))[:, :, None] * F
    total = F.sum(axis=2, keepdims=True)
    for _ in range(50):  # Newton's method on the logarithm of each equation
        terms = weight * np.exp(delta * total)
        model = terms.sum(axis=(0, 1))
        delta -= np.log(model / np.tensordot(joint, F, axes=2)) * model / (terms * total).sum(axis=(0, 1))
    return w + delta


def iis_one_newton_step(w: Array, F: Array, joint: Array) -> Array:
    weight = joint.sum(axis=1, keepdims=True) * conditional(w, F) * F.sum(axis=2)
    return np.asarray(w + dual_gradient(w, F, joint) / np.tensordot(weight, F, axes=2))
