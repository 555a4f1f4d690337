import numpy as np
from log_odds import sigmoid


def nll(w, X, y):
    signs = 2 * y - 1
    return np.logaddexp(0, -signs * (X @ w)).sum()


def nll_gradient(w, X, y):
    return (sigmoid(X @ w) - y) @ X
