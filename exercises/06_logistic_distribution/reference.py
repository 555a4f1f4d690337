"""Wrong versions of this exercise's function, which exercise.toml explains."""

import numpy as np

from reference_impl.distribution import cdf, log_density


def density(x: np.ndarray, mu: float, gamma: float) -> np.ndarray:
    return np.exp(log_density(x, mu, gamma))


def without_inner_derivative(x: np.ndarray, mu: float, gamma: float) -> np.ndarray:
    return log_density(x, mu, gamma) + np.log(gamma)


def log_cdf(x: np.ndarray, mu: float, gamma: float) -> np.ndarray:
    return np.log(cdf(x, mu, gamma))
