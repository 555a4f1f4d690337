"""The logistic distribution with location mu and scale gamma > 0 (section 6.1). All is elementwise in x."""

import numpy as np

from reference_impl._arrays import Array
from reference_impl.logistic import sigmoid


def cdf(x: Array, mu: float, gamma: float) -> Array:
    """F(x) = σ((x − μ) / γ)."""
    return sigmoid((x - mu) / gamma)


def log_density(x: Array, mu: float, gamma: float) -> Array:
    """log F′(x), where F′ = F (1 − F) / γ."""
    z = (x - mu) / gamma
    return np.asarray(-np.logaddexp(0, z) - np.logaddexp(0, -z) - np.log(gamma))
