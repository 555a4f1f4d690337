from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference_impl import logistic, softmax
from reference_impl.features import FeatureSet
from reference_impl.objective import LogLinear
from reference_impl.optimisers import bfgs_update, dfp_update, lbfgs_direction
from reference_impl.training import train

pytestmark = pytest.mark.filterwarnings("error")

EXACT_METHODS = ["gradient_descent", "newton", "iis", "bfgs", "dfp", "lbfgs"]
# Label 1 has probability 1/4 where x = 0 and 3/4 where x = 1. The second column is the bias's.
X = np.array([[0, 1]] * 4 + [[1, 1]] * 4)
Y = np.array([0, 0, 0, 1, 0, 1, 1, 1])
BEST = np.log([9, 1 / 3])
BOWL = SimpleNamespace(size=2, loss=lambda w: (w - 1) ** 2 @ [1, 9], gradient=lambda w: (w - 1) * [2, 18])


@pytest.mark.parametrize("method", EXACT_METHODS)
def test_each_method_descends_to_the_known_optimum(method):
    fit = train(logistic.objective(X, Y), method)
    assert fit.status == "converged"
    assert_allclose(fit.w, BEST, atol=1e-6)
    assert fit.losses[0] == pytest.approx(np.log(2))
    assert np.all(np.diff(fit.losses) < 1e-12)
    assert np.all(np.diff(fit.passes) > 0)


@pytest.mark.parametrize("method", EXACT_METHODS)
@pytest.mark.parametrize("start", [[0, 0], [800, -800]])
def test_each_method_finds_the_penalised_optimum(method, start):
    w = train(logistic.objective(X, Y, l2=0.1), method, start=start).w
    assert_allclose(logistic.nll_gradient(w, X, Y) / len(X), -0.1 * w, atol=1e-7)


def test_newton_does_not_mind_the_units():
    units = np.array([1e7, 1e-2])
    assert_allclose(train(logistic.objective(X * units, Y), "newton").w * units, BEST, atol=1e-5)


def test_sgd_comes_close_and_repeats_itself():
    fits = [train(logistic.objective(X, Y), "sgd", rate=2, seed=seed, tolerance=1e-3) for seed in (0, 0, 1)]
    assert_allclose(fits[0].w, BEST, atol=0.05)
    assert fits[0].losses == fits[1].losses != fits[2].losses


@pytest.mark.parametrize("method", ["gradient_descent", "bfgs", "dfp", "lbfgs"])
def test_any_objective_will_do_and_every_evaluation_is_a_pass(method):
    visited = []
    counted = SimpleNamespace(
        size=2, loss=BOWL.loss, gradient=lambda w: visited.append(w) or BOWL.gradient(w)
    )
    fit = train(counted, method)
    assert_allclose(fit.w, [1, 1])
    assert fit.passes[-1] == len(visited) - 1


def test_validation_loss_is_recorded_beside_the_loss():
    held_out = logistic.objective(X, 1 - Y)
    fit = train(logistic.objective(X, Y), validation=held_out)
    assert len(fit.validation_losses) == len(fit.losses) == len(fit.passes)
    assert fit.validation_losses[-1] == held_out.loss(fit.w)


@pytest.mark.parametrize("seed", range(5))
def test_quasi_newton_updates(seed):
    random = np.random.default_rng(seed)
    A = random.normal(size=(4, 4))
    pairs = [(delta, (A @ A.T + np.eye(4)) @ delta) for delta in random.normal(size=(3, 4))]
    delta, y = pairs[-1]
    bfgs = dfp = np.eye(4) * (y @ delta) / (y @ y)
    for pair in pairs:
        bfgs, dfp = bfgs_update(bfgs, *pair), dfp_update(dfp, *pair)
    for G in bfgs, dfp:
        assert_allclose(G @ y, delta)
        assert np.linalg.eigvalsh(G).min() > 0
    assert_allclose(lbfgs_direction(A[0], pairs), -bfgs @ A[0])
    # DFP's formula with δ and y exchanged is BFGS's for B, the inverse of G.
    assert_allclose(dfp_update(np.linalg.inv(dfp), y, delta), np.linalg.inv(bfgs_update(dfp, delta, y)))


@pytest.mark.parametrize(
    ("objective", "options", "status", "advice"),
    [
        (logistic.objective(X, Y), {"method": "iis", "max_passes": 3}, "out_of_passes", "after 3 passes"),
        (BOWL, {"method": "gradient_descent", "rate": 1}, "diverged", "lower the rate"),
        (SimpleNamespace(size=2, loss=BOWL.loss, gradient=lambda w: 1 - w), {}, "stalled", "the gradient"),
    ],
)
def test_failure_is_reported(objective, options, status, advice):
    with pytest.warns(RuntimeWarning, match=advice):
        assert train(objective, **options).status == status


def on_a_line(points, labels, l2=0.0):
    return logistic.objective([[x, 1] for x in points], labels, l2)


@pytest.mark.parametrize(
    "objective",
    [
        pytest.param(on_a_line([1, 2, 3, 4], [0, 0, 1, 1]), id="with a gap"),
        pytest.param(on_a_line([1, 2, 2, 3], [0, 0, 1, 1]), id="but for points on the boundary"),
        pytest.param(on_a_line([1e-12, 2e-12, 3e-12], [0, 0, 1]), id="in tiny units"),
        pytest.param(on_a_line([1, 2], [1, 1], l2=[1, 0]), id="by an unpenalised bias"),
        pytest.param(softmax.objective([[1, 1], [1, 1], [2, 1]], [0, 1, 2], 3), id="one class of three"),
        pytest.param(LogLinear(np.array([[[1.0], [0.0]]]), [[3, 0]]), id="a feature with one label"),
    ],
)
@pytest.mark.parametrize("method", ["newton", "lbfgs"])
def test_separable_data_never_count_as_converged(objective, method):
    with pytest.warns(RuntimeWarning, match="separable"):
        assert train(objective, method).status == "separable"


@pytest.mark.parametrize(
    "objective",
    [
        pytest.param(on_a_line([1, 2, 3, 4], [0, 0, 1, 1], l2=0.01), id="penalised"),
        pytest.param(on_a_line([1, 2, 3, 4], [0, 0, 1, 1], l2=[0.01, 0]), id="penalised but for the bias"),
        pytest.param(on_a_line([1, 2.001, 2, 3], [0, 0, 1, 1]), id="barely overlapping"),
        pytest.param(logistic.objective(np.column_stack([X, X, 0 * X]), Y), id="redundant columns"),
    ],
)
def test_data_with_an_optimum_are_not_called_separable(objective):
    assert train(objective, "newton").status == "converged"


@pytest.mark.parametrize(
    ("options", "error", "complaint"),
    [
        ({"method": "adam"}, ValueError, "choose from"),
        ({"method": "newton"}, TypeError, "hessian"),
        ({"start": [0]}, ValueError, "2 finite numbers"),
    ],
)
def test_a_bad_call_is_named(options, error, complaint):
    with pytest.raises(error, match=complaint):
        train(BOWL, **options)


REVIEWS = [("good good film", "+"), ("good plot", "+"), ("dull film", "-"), ("not good", "-")]
TEMPLATES = {"word": str.split, "first": lambda text: text.split()[0]}


def test_the_cutoff_counts_samples():
    kept = FeatureSet(REVIEWS, TEMPLATES, cutoff=2).features
    assert kept == [("first", "good", "+"), ("word", "good", "+")]
    with pytest.raises(ValueError, match="3 or more of the 4 samples"):
        FeatureSet(REVIEWS, TEMPLATES, cutoff=3)


def test_features_fire_for_their_cue_and_label():
    features = FeatureSet(REVIEWS, TEMPLATES)
    F = features.encode(["unheard of", "a good good film"]).dense()
    assert not F[0].any()
    for y, label in enumerate(features.labels):
        on = {("word", "good", label), ("word", "film", label)}
        assert list(F[1, y]) == [feature in on for feature in features.features]


def test_misuse_of_features_is_named():
    features = FeatureSet(REVIEWS, TEMPLATES)
    with pytest.raises(ValueError, match="'neutral'"):
        features.objective([("a film", "neutral")])
    with pytest.raises(TypeError, match="list of inputs"):
        features.encode("a film")
