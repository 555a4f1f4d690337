"""Published figures, and the fits of other libraries. Their data are read from the installed packages."""

import ast
import doctest
from importlib.metadata import distribution

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from statsmodels.datasets import anes96, spector
from statsmodels.discrete.discrete_model import Logit, MNLogit

from reference_impl import logistic, maxent, softmax
from reference_impl.features import FeatureSet
from reference_impl.training import train

METHODS = ["newton", "bfgs", "dfp", "lbfgs"]


def with_ones(dataset):
    data = dataset.load()
    return np.column_stack([data.exog, np.ones(len(data.exog))]), np.asarray(data.endog)


@pytest.mark.parametrize("method", METHODS)
def test_spector(method):
    X, y = with_ones(spector)
    fit = train(logistic.objective(X, y), method, tolerance=1e-10)
    assert fit.status == "converged"
    assert -logistic.nll(fit.w, X, y) == pytest.approx(-12.889634, abs=5e-7)
    assert_allclose(fit.w, Logit(y, X).fit(disp=False).params, atol=1e-6, rtol=0)


@pytest.mark.parametrize("method", ["newton", "bfgs"])
def test_anes96(method):
    X, y = with_ones(anes96)
    fit = train(softmax.objective(X, y, classes=7), method, tolerance=1e-10)
    W = fit.w.reshape(7, -1)
    assert fit.status == "converged"
    assert -softmax.nll(W, X, y) == pytest.approx(-1461.922747, abs=5e-7)
    assert_allclose(W[1:] - W[0], MNLogit(y, X).fit(disp=False).params.T, atol=1e-6, rtol=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", [2, 3])
def test_scikit_learn_with_a_penalty(method, classes):
    random = np.random.default_rng(classes)
    X, y = random.normal(size=(40, 3)), random.integers(classes, size=40)
    peer = LogisticRegression(C=1 / (40 * 0.05), solver="newton-cholesky", tol=1e-12).fit(X, y)

    X, l2 = np.column_stack([X, np.ones(40)]), [0.05, 0.05, 0.05, 0]
    objective = logistic.objective(X, y, l2) if classes == 2 else softmax.objective(X, y, 3, l2 * 3)
    W = train(objective, method, tolerance=1e-10).w.reshape(-1, 4)
    assert_allclose(W[:, :3], peer.coef_, atol=1e-6, rtol=0)
    # Only the differences between the classes' biases are determined.
    bias = W[:, 3] if classes == 2 else W[:, 3] - W[:, 3].mean()
    assert_allclose(bias, peer.intercept_, atol=1e-6, rtol=0)


def nltk_list(name):
    """The first list of that name in nltk's classifier doctest, read without running it."""
    text = distribution("nltk").locate_file("nltk/test/classify.doctest").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_examples(text)
    source = next(example.source for example in examples if example.source.startswith(f"{name} = ["))
    return ast.parse(source).body[0].value.elts


def attributes(call):
    return {keyword.arg: keyword.value.value for keyword in call.keywords}


@pytest.mark.parametrize("method", ["iis", *METHODS])
def test_nltk_nine_rows(method):
    samples = [(attributes(row.elts[0]), row.elts[1].value) for row in nltk_list("train")[:9]]
    features = FeatureSet(samples, {"attribute": dict.items})
    fit = train(features.objective(samples), method)
    model = maxent.conditional(fit.w, features.encode([attributes(row) for row in nltk_list("test")]))
    assert fit.status == "converged"
    assert_allclose(model[:, features.labels.index("x")], [0.158799, 0.459685, 0.413202, 0.760393], atol=1e-6)
