from scipy.special import logsumexp, softmax


def log_partition(w, F):
    return logsumexp(F @ w, axis=1)


def dual(w, F, joint):
    return (joint * (F @ w - log_partition(w, F)[:, None])).sum()


def dual_gradient(w, F, joint):
    gap = joint - joint.sum(axis=1)[:, None] * softmax(F @ w, axis=1)
    return (gap[:, :, None] * F).sum(axis=(0, 1))
