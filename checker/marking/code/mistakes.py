"""Names a mistake by finding a wrong version that returns what the student's function does."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from checker.findings import Finding, FindingError
from checker.marking.code.compare import NEAR, Trial, agrees
from checker.marking.code.domains import Array
from checker.marking.code.part import Mistake
from checker.marking.code.reference import Reference

Slip = Callable[[Array, Trial], Array]  # what a slip makes of a version's value

_FEWEST_TRIALS = 4
_FACTORS = {"code_negated": -1.0, "code_base_ten": 1 / math.log(10), "code_base_two": 1 / math.log(2)}


def name_mistakes(reference: Reference, trials: Sequence[Trial]) -> list[Finding]:
    """One of the part's own mistakes, a slip that any function can have, or one of each."""
    mild = [trial for trial in trials if trial.case.is_mild and trial.got is not None]
    if len(mild) < _FEWEST_TRIALS or all(trial.is_near for trial in mild):
        return []
    mild.sort(key=lambda trial: trial.is_near)  # the failures rule a guess out soonest

    @cache
    def value(mistake: int | None, index: int) -> Array:
        trial = mild[index]
        return trial.expected if mistake is None else reference.value(mistakes[mistake], trial.case)

    def explains(mistake: int | None, slip: Slip) -> bool:
        try:
            with np.errstate(all="ignore"):
                return all(_is_same(t.got, slip(value(mistake, i), t)) for i, t in enumerate(mild))
        except (FindingError, ValueError):  # the guess does not even fit these inputs
            return False

    mistakes = reference.part.mistakes
    named: dict[int | None, list[Finding]] = {i: [_finding(each)] for i, each in enumerate(mistakes)}
    for mistake, findings in named.items():
        if explains(mistake, lambda value, _: value):
            return findings
    for mistake, findings in {None: [], **named}.items():
        for finding, slip in _slips(mild[0]):
            if explains(mistake, slip):
                return [*findings, finding]
    return _patterns(mild)


def _is_same(got: Array | None, guess: Array) -> bool:
    """Where the guess divides by zero, the student's function has to as well."""
    if got is not None and not np.isfinite(guess).all():
        return not np.isfinite(got).all()
    return agrees(got, guess, NEAR)


def _finding(mistake: Mistake) -> Finding:
    name = mistake.reference.partition(":")[2]
    return Finding("code_mistake", {"name": name, "en": mistake.en, "zh": mistake.zh or mistake.en})


def _slips(sample: Trial) -> Iterator[tuple[Finding, Slip]]:
    for code, factor in _FACTORS.items():
        yield Finding(code), partial(_times, factor)
    for size in sample.case.draw.sizes:
        yield Finding("code_mean_for_sum", {"size": size}), partial(_by_size, size, -1)
        yield Finding("code_sum_for_mean", {"size": size}), partial(_by_size, size, 1)
    for name in sample.case.arguments:
        yield Finding("code_change_only", {"argument": name}), partial(_less_argument, name)
    yield Finding("code_transposed"), lambda value, _: value.T
    yield Finding("code_summed"), lambda value, _: value.sum()
    yield Finding("code_column"), lambda value, _: value.reshape(-1, 1)
    yield Finding("code_row"), lambda value, _: value.reshape(1, -1)


def _times(factor: float, value: Array, _: Trial) -> Array:
    return value * factor


def _by_size(size: str, power: int, value: Array, trial: Trial) -> Array:
    return value * float(trial.case.draw.sizes[size]) ** power


def _less_argument(name: str, value: Array, trial: Trial) -> Array:
    return np.asarray(value - trial.case.arguments[name])


def _patterns(trials: Sequence[Trial]) -> list[Finding]:
    """What the student's values show by themselves."""
    pairs = [(trial.got, trial.expected) for trial in trials if trial.got is not None]
    values = np.concatenate([got.ravel() for got, _ in pairs])
    if not np.isfinite(values).all():
        return [Finding("code_undefined")]
    if (values == values[0]).all() or all(np.array_equal(got, pairs[0][0]) for got, _ in pairs):
        return [Finding("code_constant")]
    with np.errstate(all="ignore"):
        if all(got.ndim > right.ndim and agrees(got.sum(axis=0), right, NEAR) for got, right in pairs):
            return [Finding("code_not_summed")]
        got, right = max(pairs, key=lambda pair: np.abs(pair[1]).max())
        factor = got.flat[np.abs(right).argmax() % got.size] / right.flat[np.abs(right).argmax()]
        if all(agrees(got, factor * right, NEAR) for got, right in pairs):
            return [Finding("code_factor", {"factor": f"{factor:.4g}"})]
    return []
