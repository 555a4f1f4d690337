"""The formulas and numbers of exercises 6 to 13 beside `reference_impl`, which shares no code with them."""

import re
import runpy
from itertools import product

import numpy as np
import pytest
from flint import arb, ctx
from scipy.optimize import brentq

from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.terms import num
from checker.deciding.values.worlds import Budget, World
from checker.marking.course import builtin_folder, load_course
from checker.marking.submission import mark_submission
from checker.marking.written.parts import setting_for
from checker.marking.written_parts import FormulaPart, NumberPart
from reference_impl import distribution, iis, information, logistic, maxent, optimisers, softmax
from reference_impl.features import FeatureSet
from reference_impl.objective import LogLinear
from reference_impl.training import train

COURSE = load_course().exercises
PARTS = {i: (exercise, part) for exercise in COURSE[5:] for i, part in exercise.parts.items()}
DESCENT = runpy.run_path(str(builtin_folder() / "11_gradient_descent" / "reference.py"))


def in_a_world(part_id, seed):
    """A part's target or start with each free index at 1, and the world's tables by their first letters."""
    exercise, part = PARTS[part_id]
    setting = setting_for(exercise, part)
    probe = setting.probe(setting.read(part.target if isinstance(part, FormulaPart) else part.start))
    world = World(probe._layout, seed, "plain", Budget())

    def array(axes, entry):
        ranges = [world.range_of(axis) for axis in axes]
        return np.reshape([float(arb(entry(at))) for at in product(*ranges)], [len(one) for one in ranges])

    def entry(at):
        term = probe._tensor.at(*map(num, at))
        return evaluate(term, world, dict.fromkeys(term.free, 1))

    first = probe._tensor.at(*[num(1)] * probe._tensor.rank)
    with ctx.workprec(128):
        tables = {
            re.findall("[A-Za-z]+", table.name)[0]: array(table.axes, lambda at, t=table: world.value(t, at))
            for table in {cell.data for cell in first.walk() if cell.op == "cell"}
        }
        return array(probe._tensor.axes, entry), tables


def slope(function, at, step=1e-4):
    return (function(at + step) - function(at - step)) / (2 * step)


def by_pair(f):
    return np.moveaxis(f, 0, -1)


def largest_entropy(q, m, r):
    """The dual's value at its optimum. A group of m values is one label with its score raised by log m."""
    F = np.array([[[1, np.log(m)], [0, np.log(r)]]])
    w = brentq(lambda w: maxent.conditional(np.array([w, 1]), F)[0, 0] - q, -30, 30)
    return maxent.log_partition(np.array([w, 1]), F)[0] - w * q


def closed_form(w, f, tilde, M):
    """A second feature brings the total to a constant, and the step scales inversely with that."""
    F = by_pair(f)
    total = F.sum(axis=2).max() + 1
    padded = np.dstack([F, total - F.sum(axis=2)])
    return (iis.iis_step(np.append(w, 0), padded, tilde)[0] - w[0]) * total / M


# Each takes the world's tables by name: tilde is the empirical distribution. Classes count from 1 there.
FORMULAS = {
    "6b": lambda x, mu, gamma: np.exp(distribution.log_density(x, mu, gamma)),
    "6f": lambda x, mu, gamma: slope(
        lambda x: slope(lambda mu: distribution.log_density(x, mu, gamma), mu), x
    ),
    "7b": lambda w, x, K: softmax.predict_proba(w, x[None])[0, -1],
    "7d": lambda w, x, y, **_: softmax.nll_gradient(w, x, y - 1)[0],
    "8b": lambda P: information.mutual_information(P),
    "8e": largest_entropy,
    "9a": lambda w, x: np.exp(maxent.log_partition(w, logistic.objective([x], [0]).F)[0]),
    "9d": lambda w, x, y, N: -logistic.objective(x, y).gradient(w),
    "10d": lambda w, delta, f, tilde: slope(
        lambda first: iis.gain_bound(w, np.append(first, delta[1:]), by_pair(f), tilde), delta[0], 1e-6
    ),
    "10e": closed_form,
    "11b": lambda w, x, y, N, **t: N * logistic.objective(x, y, t["lambda"] / N).gradient(w),
    "11c": lambda w, x, y, N, **t: -N * logistic.objective(x, y, t["lambda"] / N).gradient(w),
    "11e": lambda m, alpha, N: logistic.nll_gradient(alpha[None], m[:, None], np.ones(len(m)))[0],
    "12a": lambda A, delta, **_: A @ delta,
    "12e": lambda G, delta, y: optimisers.dfp_update(G, delta, y),
    "13b": lambda w, f, tilde, **t: LogLinear(by_pair(f), tilde, t["lambda"]).gradient(w)[0],
}


def table_of_8a():
    joint = np.array([[2, 0], [1, 1]]) / 4
    functions = information.conditional_entropy, information.mutual_information
    return information.entropy(joint.sum(axis=0)), *(function(joint) for function in functions)


def example_of_8f():
    F = np.array([[[1.0], [1], [0], [0], [0]]])
    w = train(LogLinear(F, [[3, 0, 7, 0, 0]]), "newton").w
    return *maxent.conditional(w, F)[0, [0, 2]], w[0]


def fit_of_9e():
    X = np.array([[0, 1]] * 4 + [[1, 1]] * 6)
    w = train(logistic.objective(X, [0, 0, 0, 1, 0, 0, 1, 1, 1, 1]), "newton").w
    return *logistic.sigmoid(X[[0, -1]] @ w), w[1], w[0]


def equation_of_10f():
    """With f# of 1 and 2 on half and a quarter of the mass, the IIS equation is the statement's, halved."""
    F, w = np.array([[[0.5, 0.5], [1, 1], [0, 0], [0, 0]]]), np.zeros(2)
    joint = np.array([[0, 0.5, 0.5, 0]])

    def g(t):
        return -2 * slope(lambda t: iis.gain_bound(w, np.array([t, 0]), F, joint), t)

    return -g(0) / slope(g, 0), iis.iis_step(w, F, joint)[0]


def steps_of_11d():
    w, X, y = np.zeros(1), np.array([[2.0], [1]]), np.array([1, 0])
    stochastic = (DESCENT["sgd_pass"](w, X[:count], y[:count], 0, 1)[0] for count in (1, 2))
    return DESCENT["batch_descent"](w, X, y, 0, 1, 1)[0], *stochastic


def features_of_13a():
    statement = (PARTS["13a"][0].folder / "README.md").read_text("utf-8")
    samples = re.findall(r"^\| ([a-z ]+) \| `(\w+)` \|$", statement, re.MULTILINE)
    templates = {"word": str.split, "first": lambda text: text.split()[0]}
    return [len(FeatureSet(samples, templates, cutoff).features) for cutoff in (1, 2)]


def losses_of_13c():
    p = np.array([0.9, 0.8, 0.001])
    scores = np.log(np.column_stack([p, *[(1 - p) / 5] * 5]))
    return [softmax.objective(scores, [0, 0, 0], 6).loss(W.ravel()) for W in (np.zeros((6, 6)), np.eye(6))]


SCORES = np.array([[[1000.0], [1001], [1002]]])
NUMBERS = {
    "6d": lambda: (
        distribution.cdf(3, 1, 2),
        np.exp(distribution.log_density(1, 1, 2)),
        brentq(lambda x: distribution.cdf(x, 1, 2) - 0.75, 0, 9),
    ),
    "7e": lambda: (maxent.log_partition(np.ones(1), SCORES)[0], maxent.conditional(np.ones(1), SCORES)[0, 2]),
    "8a": table_of_8a,
    "8f": example_of_8f,
    "9e": fit_of_9e,
    "10f": equation_of_10f,
    "11d": steps_of_11d,
    "13a": features_of_13a,
    "13c": losses_of_13c,
}


def test_every_formula_and_number_is_listed():
    asked = {i for i, (_, part) in PARTS.items() if isinstance(part, FormulaPart | NumberPart)}
    assert asked <= {*FORMULAS, *NUMBERS}


@pytest.mark.parametrize("part_id", FORMULAS)
def test_a_formula_is_the_references(part_id):
    for seed in range(3):
        value, tables = in_a_world(part_id, seed)
        assert value == pytest.approx(FORMULAS[part_id](**tables), rel=1e-5)


@pytest.mark.parametrize("part_id", NUMBERS)
def test_the_references_numbers_are_right(part_id):
    rows = zip(PARTS[part_id][1].values, NUMBERS[part_id](), strict=True)
    text = f"## {part_id}\n\n" + "".join(f"${name} = {value:.5f}$\n\n" for name, value in rows)
    mark = mark_submission(COURSE, {"answers.md": text.encode()}, [part_id])[part_id]
    assert mark.status == "correct"
    assert {detail.code for detail in mark.details} <= {"value_right"}  # and none by follow-through
