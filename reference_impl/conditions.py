"""Conditions on the inputs that the exercises try students' code on. Not part of the public interface."""

import numpy as np

from reference_impl._arrays import Array
from reference_impl.iis import iis_step
from reference_impl.maxent import dual_gradient


def iis_step_is_moderate(w: Array, F: Array, joint: Array) -> bool:
    """Every feature occurs, and any sound root finder gets each new weight to six digits.

    Far from the root, plain Newton crawls and a fixed bracket misses. Near a weight of 0, a relative
    tolerance asks for more digits than a usual stopping rule gives.
    """
    empirical = np.tensordot(joint, F, axes=2)
    if np.any(empirical <= 0):
        return False
    model = empirical - dual_gradient(w, F, joint)
    new = [iis_step(w, F, joint, sequential) for sequential in (False, True)]
    return bool(np.all(np.abs(np.log(empirical / model)) < 1.3) and np.all(np.abs(new) > 0.043))
