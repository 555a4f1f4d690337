import numpy as np


def sigmoid(z):
    return np.exp(z) / (1 + np.exp(z))


def predict_proba(w, b, X):
    return sigmoid(X @ w)


def nll(w, X, y):
    p = sigmoid(X @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def nll_gradient(w, X, y):
    return X.T @ (y - sigmoid(X @ w))


def nll_hessian(w, X):
    p = sigmoid(X @ w)
    return X @ np.diag(p * (1 - p)) @ X.T
