import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax


def iis_step(w, F, joint):
    w = np.array(w, dtype=float)
    total = F.sum(axis=2)

    def gap(delta, mass, target):
        return logsumexp(delta * total[mass > 0], b=mass[mass > 0]) - np.log(target)

    for i in range(len(w)):
        mass = joint.sum(axis=1)[:, None] * softmax(F @ w, axis=1) * F[:, :, i]
        w[i] += brentq(gap, -1e6, 1e6, args=(mass, (joint * F[:, :, i]).sum()))
    return w
