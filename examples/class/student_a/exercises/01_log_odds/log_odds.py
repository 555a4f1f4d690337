from scipy.special import expit


def sigmoid(z):
    return expit(z)


def predict_proba(w, b, X):
    return sigmoid(X.dot(w) + b)
