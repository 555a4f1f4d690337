"""The formulas: derivatives against finite differences, extreme scores, and the models against each other."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference_impl import logistic, maxent, softmax
from reference_impl.objective import LogLinear
from reference_impl.sparse import as_sparse

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=range(10))
def random(request):
    return np.random.default_rng(request.param)


def samples(random, classes):
    N, d = random.integers(1, 7, size=2)
    return random.normal(size=(N, d)), random.integers(classes, size=N)


def table(random):
    shape = random.integers(2, 6, size=3)
    joint = random.random(shape[:2])
    return random.normal(size=shape) * (random.random(shape) < 0.6), joint / joint.sum()


def assert_derivative(function, derivative, w):
    steps = 1e-5 * np.eye(w.size).reshape(-1, *w.shape)
    differences = np.array([function(w + step) - function(w - step) for step in steps]) / 2e-5
    assert_allclose(np.ravel(derivative(w)), differences.ravel(), atol=1e-7)


def test_logistic_loss_is_the_negative_log_of_the_likelihood(random):
    X, y = samples(random, 2)
    w = random.normal(size=X.shape[1])
    p = 1 / (1 + np.exp(-X @ w - 0.3))
    assert_allclose(logistic.predict_proba(w, 0.3, X), p)
    with_ones = np.column_stack([X, np.ones(len(X))])
    assert_allclose(logistic.nll(np.append(w, 0.3), with_ones, y), -np.log(np.prod(np.where(y, p, 1 - p))))


def test_logistic_derivatives(random):
    X, y = samples(random, 2)
    w = random.normal(size=X.shape[1])
    assert_derivative(lambda w: logistic.nll(w, X, y), lambda w: logistic.nll_gradient(w, X, y), w)
    assert_derivative(lambda w: logistic.nll_gradient(w, X, y), lambda w: logistic.nll_hessian(w, X), w)


def test_softmax_gradient(random):
    X, y = samples(random, 4)
    W = random.normal(size=(4, X.shape[1]))
    assert_derivative(lambda W: softmax.nll(W, X, y), lambda W: softmax.nll_gradient(W, X, y), W)


def test_softmax_of_two_classes_is_logistic_regression(random):
    X, _ = samples(random, 2)
    W = random.normal(size=(2, X.shape[1]))
    assert_allclose(softmax.predict_proba(W, X)[:, 1], logistic.predict_proba(W[1] - W[0], 0, X))


@pytest.mark.parametrize("stored", [np.asarray, as_sparse])
def test_the_dual_is_the_log_likelihood(random, stored):
    F, joint = table(random)
    w = random.normal(size=F.shape[2])
    model = np.exp(F @ w) / np.exp(F @ w).sum(axis=1, keepdims=True)
    F = stored(F)
    assert_allclose(maxent.conditional(w, F), model)
    assert_allclose(maxent.dual(w, F, joint), np.sum(joint * np.log(model)))
    assert_derivative(lambda w: maxent.dual(w, F, joint), lambda w: maxent.dual_gradient(w, F, joint), w)


def test_penalised_derivatives(random):
    F, joint = table(random)
    objective = LogLinear(F, joint, l2=random.random(F.shape[2]))
    w = random.normal(size=objective.size)
    assert_derivative(objective.loss, objective.gradient, w)
    assert_derivative(objective.gradient, objective.hessian, w)
    by_sample = [objective.sample_gradient(w, x) for x in range(len(F))]
    assert_allclose(np.mean(by_sample, axis=0), objective.gradient(w), atol=1e-12)


def test_objectives_are_the_mean_loss_plus_the_penalty(random):
    X, y = samples(random, 2)
    W = random.normal(size=(3, X.shape[1]))
    w = W[0]
    assert_allclose(logistic.objective(X, y, l2=3).loss(w), logistic.nll(w, X, y) / len(X) + 1.5 * w @ w)
    assert_allclose(softmax.objective(X, y, classes=3).loss(W.ravel()), softmax.nll(W, X, y) / len(X))


def test_scores_of_800():
    w, X, y = np.array([800.0]), np.array([[1.0], [-1.0], [1.0]]), np.array([0, 1, 1])
    assert_allclose(logistic.sigmoid([800, -800]), [1, 0])
    assert_allclose(logistic.predict_proba(w, 0, X), [1, 0, 1])
    assert_allclose(logistic.nll(w, X, y), 1600)
    assert_allclose(logistic.nll_gradient(w, X, y), [2])
    assert_allclose(logistic.nll_hessian(w, X), [[0]])

    W = np.array([[0], [800.0]])
    assert_allclose(softmax.nll(W, X, y), 1600)
    assert_allclose(softmax.nll_gradient(W, X, y), [[-2], [2]])

    F, joint = np.array([[[1.0], [-1.0]], [[-1.0], [-1.0]]]), np.full((2, 2), 0.25)
    assert_allclose(maxent.log_partition(w, F), [800, np.log(2) - 800])
    assert_allclose(maxent.conditional(w, F), [[1, 0], [0.5, 0.5]])
    assert_allclose(maxent.dual(w, F, joint), -400 - np.log(2) / 2)
    assert_allclose(maxent.dual_gradient(w, F, joint), [-0.5])


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda: logistic.objective([[1], [2]], [-1, 1]), "from 0 to 1"),
        (lambda: logistic.objective([[1], [2]], ["no", "yes"]), "from 0 to 1"),
        (lambda: softmax.objective([[1], [2]], [1, 3], classes=3), "from 0 to 2"),
        (lambda: logistic.objective([1, 2], [0, 1]), "shape"),
        (lambda: logistic.objective([[1], [np.nan]], [0, 1]), "NaN"),
        (lambda: logistic.objective(np.zeros((0, 2)), []), "at least one sample"),
        (lambda: logistic.objective([[1], [2]], [0, 1], l2=-1), "l2"),
        (lambda: logistic.objective([[1], [2]], [0, 1], l2=[1, 2]), "l2"),
        (lambda: LogLinear(np.ones((2, 2)), np.ones((2, 2))), "F must have shape"),
        (lambda: LogLinear(np.ones((2, 2, 1)), np.ones((2, 3))), "counts has shape"),
        (lambda: logistic.objective([[1], [2]], [0, 1]).loss(np.zeros(2)), "w has shape"),
    ],
)
def test_bad_input_is_named(build, complaint):
    with pytest.raises(ValueError, match=complaint):
        build()


def test_importing_needs_numpy_alone():
    script = (
        "import sys, numpy; before = set(sys.modules);"
        "from reference_impl import features, iis, logistic, maxent, softmax, training;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert set(imported.stdout.split()) - {"numpy"} == {"reference_impl"}
