import numpy as np


def sigmoid(z):
    return 0.5 * (1 + np.tanh(z / 2))


def predict_proba(w, b, X):
    return sigmoid(X @ w + b)


def nll(w, X, y):
    z = X @ w
    return np.sum(np.log(1 + np.exp(z)) - y * z)


def nll_gradient(w, X, y):
    return X.T @ (y - sigmoid(X @ w))


def nll_hessian(w, X):
    p = sigmoid(X @ w)
    return sum(p_i * (1 - p_i) * np.outer(x_i, x_i) for p_i, x_i in zip(p, X, strict=True))


def log_partition(w, F):
    return np.log(np.exp(F @ w).sum(axis=1))
