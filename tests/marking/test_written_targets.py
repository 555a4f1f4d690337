"""Every formula and number that exercises 1 to 5 ask for agrees with reference_impl."""

import re

import numpy as np
import pytest
from flint import arb
from written_marks import EXERCISES, marks_of

from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.terms import num
from checker.deciding.values.worlds import Budget, World
from checker.marking.written.parts import setting_for
from reference_impl import iis, logistic, maxent

SEEDS = range(3)


class Target:
    """A part's target or start in one world, with that world's tables as arrays."""

    def __init__(self, part_id, seed, key=None):
        exercise = next(each for each in EXERCISES if part_id in each.parts)
        part = exercise.parts[part_id]
        setting = setting_for(exercise, part)
        self.probe = setting.probe(setting.read(getattr(part, key or "target")))
        self.world = World(self.probe._layout, seed, "plain", Budget())

    def table(self, start):
        [table] = [
            table
            for table in self.probe._interpreter.touched
            if re.split(r"\^|_\{|\(", table.name)[0] == start
        ]
        return self._array(table.axes, lambda at: self.world.value(table, at))

    def value(self, **indices):
        tensor = self.probe._tensor
        return self._array(tensor.axes, lambda at: evaluate(tensor.at(*map(num, at)), self.world, indices))

    def _array(self, axes, entry):
        shape = [len(self.world.range_of(axis)) for axis in axes]
        return np.array([float(entry(tuple(n + 1 for n in at))) for at in np.ndindex(*shape)]).reshape(shape)


@pytest.mark.parametrize("seed", SEEDS)
def test_log_odds(seed):
    other, odds = Target("1a", seed), Target("1b", seed, "start")
    [p] = logistic.predict_proba(other.table("w"), other.table("b"), other.table("x")[None])
    assert other.value() == pytest.approx(1 - p)
    assert odds.value() == pytest.approx(np.log(p / (1 - p)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("part", "key", "reference"),
    [
        ("2a", "start", logistic.nll),
        ("2b", "start", logistic.nll_gradient),
        ("2c", "target", lambda w, X, y: logistic.nll_gradient(w, X, (y + 1) / 2)),
        ("3a", "target", lambda w, X, y: logistic.nll_hessian(w, X)),
    ],
)
def test_the_loss_and_its_derivatives(part, key, reference, seed):
    target = Target(part, seed, key)
    assert target.value() == pytest.approx(reference(*map(target.table, "wxy")))


def maxent_arguments(target):
    return target.table("w"), np.moveaxis(target.table("f"), 0, -1), target.table(r"\tilde P")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_dual_and_its_gradient(seed):
    for part in ("4c", "4d"):
        dual = Target(part, seed, "start")
        assert dual.value() == pytest.approx(maxent.dual(*maxent_arguments(dual)))
    slope = Target("4e", seed)
    assert [slope.value(i=i) for i in (1, 2, 3)] == pytest.approx(
        maxent.dual_gradient(*maxent_arguments(slope))
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lagrangian_at_the_model_is_the_dual(seed):
    target = Target("4a", seed)
    [free] = [table for table in target.probe._interpreter.touched if table.name.startswith("P(")]
    w, F, joint = maxent_arguments(target)
    model = maxent.conditional(w, F)
    target.world = target.world.with_moved(
        {(free, (x + 1, y + 1)): arb(p) for (x, y), p in np.ndenumerate(model)}
    )
    assert target.value(x=1) == pytest.approx(maxent.dual(w, F, joint))


def points(answers):
    """For answers that give the reference's values to nine decimals, each in a submission of its own."""
    texts = {
        part: ", ".join(f"${name} = {value:.9f}$" for name, value in values.items())
        for part, values in answers.items()
    }
    return [marks_of({part: text})[part].points for part, text in texts.items()]


def test_one_prediction():
    [p] = logistic.predict_proba(np.array([0.5, -1]), 0.2, np.array([[1.0, 1.0]]))
    assert points({"1d": {"P(Y=1|x)": p}}) == [1]


@pytest.mark.parametrize("sequential", [False, True])
def test_the_step_by_hand(sequential):
    F = np.array([[[0, 1, 1], [1, 1, 0]], [[1, 0, 1], [1, 1, 0]]], dtype=float)
    joint, start = np.array([[1, 5], [3, 1]]) / 10, np.zeros(3)
    in_data = np.einsum("xy,xyi->i", joint, F)
    step = iis.iis_step(start, F, joint, sequential=sequential)

    def numbered(name, values):
        return {name.replace("#", str(n)): value for n, value in enumerate(values, 1)}

    answers = {
        "5a": numbered(r"E_{\tilde P}(f_#)", in_data),
        "5b": numbered("E_P(f_#)", in_data - maxent.dual_gradient(start, F, joint)),
        "5c": {"M": F[0, 0].sum()} | numbered(r"\delta_#", step),
        "5d": {
            "P(1|a)": maxent.conditional(step, F)[0, 1],
            r"\Delta L": maxent.dual(step, F, joint) - maxent.dual(start, F, joint),
        },
        "5e": {r"\delta_1": iis.iis_step(start[:2], F[..., :2], joint)[0]},
    }
    assert points(answers) == [3, 3, 4, 2, 1]
