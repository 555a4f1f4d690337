import numpy as np
from log_odds import sigmoid


def nll_hessian(w, X):
    p = sigmoid(X @ w)
    return X.T @ np.diag(p * (1 - p)) @ X
