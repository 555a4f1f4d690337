"""Whether a log-linear model has any best weights at all."""

import numpy as np

from reference_impl.objective import LogLinear


def is_separable(objective: LogLinear) -> bool:
    """Whether the loss falls for ever along some direction of the unpenalised weights.

    A margin is the score of an observed label minus that of another label for the same input. Such a
    direction widens some margin and narrows none. An optimiser cannot tell: far along it, the gradient
    is as small as at a true minimum. A linear programme can.
    """
    free = np.flatnonzero(objective.l2 == 0)
    if free.size == 0:
        return False

    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    F = objective.F
    n_x, n_y, n = F.shape
    # Units do not matter to the question, but they do to the solver's tolerance.
    unit = np.full(n, np.finfo(float).tiny)
    np.maximum.at(unit, F.i, np.abs(F.value))
    rows = csr_array((F.value / unit[F.i], (F.x * n_y + F.y, F.i)), shape=(n_x * n_y, n))[:, free]
    x, y, other = np.nonzero((objective.joint > 0)[:, :, None] & ~np.eye(n_y, dtype=bool))
    margins = rows[x * n_y + y] - rows[x * n_y + other]

    # Often one weight is such a direction by itself: a word that occurs with one label only.
    if np.any(((margins > 0).sum(axis=0) > 0) != ((margins < 0).sum(axis=0) > 0)):
        return True
    # With every margin's gain held between 0 and 1, the greatest total gain is either 0 or at least 1.
    best = milp(-margins.sum(axis=0), constraints=LinearConstraint(margins, 0, 1), bounds=Bounds(-np.inf))
    if not best.success:
        raise RuntimeError(f"could not tell whether the data are separable: {best.message}")
    return bool(-best.fun > 0.5)
