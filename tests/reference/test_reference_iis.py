import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference_impl.iis import iis_deltas, iis_step
from reference_impl.maxent import conditional, dual
from reference_impl.objective import LogLinear

pytestmark = pytest.mark.filterwarnings("error")

# The table of exercise 5.
TABLE = np.array([[[0, 1, 1], [1, 1, 0]], [[1, 0, 1], [1, 1, 0]]])
JOINT = np.array([[1, 5], [3, 1]]) / 10


@pytest.fixture(params=range(15))
def case(request):
    """Weights, features of unlike sizes with f# = 0 in one cell, and data in which one input is absent."""
    random = np.random.default_rng(request.param)
    F = random.random((4, 3, 4)) * (random.random((4, 3, 4)) < 0.6) * random.choice([0.05, 1, 4], size=4)
    F[0, 0] = 0
    F[1, 1] += 0.01
    joint = random.random((4, 3))
    joint[3] = 0
    return random.normal(size=4), F, joint / joint.sum()


def sides(w, delta, F, joint):
    model = joint.sum(axis=1, keepdims=True) * conditional(w, F)
    growth = np.exp(delta * F.sum(axis=2, keepdims=True) * (F > 0))
    return np.einsum("xy,xyi->i", model, F * growth), np.einsum("xy,xyi->i", joint, F)


def test_constant_total_gives_the_closed_form():
    assert_allclose(iis_step(np.zeros(3), TABLE, JOINT), np.log([9 / 7, 7 / 8, 4 / 5]) / 2)


def test_varying_total_gives_the_root_of_the_quadratic():
    assert_allclose(iis_step(np.zeros(2), TABLE[:, :, :2], JOINT)[0], np.log((np.sqrt(46) - 1) / 5))


def test_every_delta_solves_its_equation(case):
    w, F, joint = case
    assert_allclose(*sides(w, iis_step(w, F, joint) - w, F, joint), rtol=1e-10)


def test_sequential_deltas_see_the_earlier_ones(case):
    w, F, joint = case
    new = iis_step(w, F, joint, sequential=True)
    for i in range(len(w)):
        left, right = sides(np.concatenate([new[:i], w[i:]]), new - w, F, joint)
        assert_allclose(left[i], right[i], rtol=1e-10)


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("scale", [1, 800])
def test_the_likelihood_never_falls(case, sequential, scale):
    w, F, joint = case
    path = [scale * w]
    for _ in range(5):
        path.append(iis_step(path[-1], F, joint, sequential))
    assert np.all(np.diff([dual(w, F, joint) for w in path]) > 0)


@pytest.mark.parametrize("scale", [1, 800])
@pytest.mark.parametrize("l2", [1e-3, 5])
def test_a_penalty_lowers_the_right_side(case, scale, l2):
    w, F, joint = case
    w, objective = scale * w, LogLinear(F, joint, l2)
    delta = iis_deltas(w, objective.F, joint, l2)
    assert objective.loss(w + delta) < objective.loss(w)
    if scale == 1:
        left, right = sides(w, delta, F, joint)
        assert_allclose(left, right - l2 * (w + delta), atol=1e-10)


@pytest.mark.parametrize("F", [TABLE - 0.1, TABLE * [1, 1, 0]], ids=["negative", "never on"])
def test_unfit_features_are_refused(F):
    with pytest.raises(ValueError, match="IIS needs"):
        iis_step(np.zeros(3), F, JOINT)
