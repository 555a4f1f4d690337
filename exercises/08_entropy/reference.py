"""Wrong versions of this exercise's function, which exercise.toml explains."""

import numpy as np

from reference_impl.information import conditional_entropy, entropy


def with_marginal_of_x(joint: np.ndarray) -> float:
    return entropy(joint.sum(axis=1)) - conditional_entropy(joint)


def with_empty_cells(joint: np.ndarray) -> float:
    return float(np.sum(joint * np.log(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))))
