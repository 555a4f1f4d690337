"""The training algorithms. Each yields its iterates, and ends only if it can find no way down.

As in the book's appendix on Newton's method, δ is the change in w over a step, y the change in the
gradient, and G stands in for the inverse of the Hessian.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from reference_impl._arrays import Array
from reference_impl.iis import iis_deltas
from reference_impl.line_search import Point, line_search, point_at
from reference_impl.objective import LogLinear, Objective


def gradient_descent(objective: Objective, here: Point, rate: float | None = None) -> Iterator[Point]:
    """Steps against the gradient, by `rate` times it or else as far as a line search says."""
    if rate is None:
        while there := line_search(objective, here, -here.gradient):
            yield (here := there)
    else:
        while True:
            yield (here := point_at(objective, here.w - rate * here.gradient, here.passes + 1))


def sgd(objective: LogLinear, here: Point, rate: float = 0.1, seed: int = 0) -> Iterator[Point]:
    """A step for each input, in a new order on each pass. The steps shrink, or their noise would stay."""
    random, w = np.random.default_rng(seed), here.w
    for passes in count(1):
        for x in random.permutation(len(objective.joint)):
            w = w - rate / passes * objective.sample_gradient(w, x)
        yield point_at(objective, w, passes)


def iis(objective: LogLinear, here: Point) -> Iterator[Point]:
    while True:
        delta = iis_deltas(here.w, objective.F, objective.joint, objective.l2)
        yield (here := point_at(objective, here.w + delta, here.passes + 1))


def newton(objective: LogLinear, here: Point) -> Iterator[Point]:
    """Solves H p = −gradient for the direction p."""
    while True:
        # H vanishes where the model is sure of everything: a ridge that fades with the gradient keeps p
        # finite there.
        H = objective.hessian(here.w) + 1e-8 * np.linalg.norm(here.gradient) * np.eye(objective.size)
        # Least squares copes with redundant weights, such as softmax's. Scaling the diagonal to 1 keeps it
        # from taking a feature in small units for one of those.
        unit = np.sqrt(np.diag(H))
        direction = np.linalg.lstsq(H / np.outer(unit, unit), -here.gradient / unit)[0] / unit
        there = line_search(objective, here, direction)
        if there is None:
            return
        yield (here := there)


def bfgs(objective: Objective, here: Point) -> Iterator[Point]:
    return _quasi_newton(objective, here, bfgs_update, flatness=0.9)


def dfp(objective: Objective, here: Point) -> Iterator[Point]:
    # DFP is slow to mend a poor G unless its line searches are nearly exact.
    return _quasi_newton(objective, here, dfp_update, flatness=0.1)


def _quasi_newton(
    objective: Objective, here: Point, update: Callable[[Array, Array, Array], Array], flatness: float
) -> Iterator[Point]:
    G = np.eye(objective.size)
    while there := line_search(objective, here, -(G @ here.gradient), flatness):
        G = update(G, there.w - here.w, there.gradient - here.gradient)
        yield (here := there)


def bfgs_update(G: Array, delta: Array, y: Array) -> Array:
    """(I − δyᵀ/y·δ) G (I − yδᵀ/y·δ) + δδᵀ/y·δ, multiplied out so that it takes n² operations."""
    Gy, curvature = G @ y, y @ delta
    u = ((1 + y @ Gy / curvature) * delta / 2 - Gy) / curvature
    return G + np.outer(u, delta) + np.outer(delta, u)


def dfp_update(G: Array, delta: Array, y: Array) -> Array:
    """G + δδᵀ/y·δ − G y yᵀ G / yᵀGy."""
    Gy = G @ y
    return G + np.outer(delta, delta / (y @ delta)) - np.outer(Gy, Gy / (y @ Gy))


def lbfgs(objective: Objective, here: Point, memory: int = 10) -> Iterator[Point]:
    """BFGS that keeps the last `memory` pairs (δ, y) in place of G."""
    pairs: deque[tuple[Array, Array]] = deque(maxlen=memory)
    while there := line_search(objective, here, lbfgs_direction(here.gradient, pairs)):
        pairs.append((there.w - here.w, there.gradient - here.gradient))
        yield (here := there)


def lbfgs_direction(gradient: Array, pairs: Sequence[tuple[Array, Array]]) -> Array:
    """−G gradient, where G is a multiple of I after a BFGS update by each pair, the oldest first."""
    p, alphas = -gradient, []
    for delta, y in reversed(pairs):
        alphas.append(delta @ p / (y @ delta))
        p = p - alphas[-1] * y
    if pairs:
        delta, y = pairs[-1]
        p = p * (y @ delta) / (y @ y)  # The multiple: the inverse of the curvature last seen.
    for delta, y in pairs:
        p = p + (alphas.pop() - y @ p / (y @ delta)) * delta
    return p
