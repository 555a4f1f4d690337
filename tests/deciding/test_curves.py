import math

import pytest

from checker.deciding.proofread import proofread
from checker.reading.passage import Passage


def wrong_step(text):
    [step] = [step for step in proofread([Passage(text)], prove=False) if step.verdict == "wrong"]
    return step


@pytest.mark.parametrize(
    ("text", "variable", "window", "left", "right"),
    [
        ("$(x+1)^2 = x^2 + 1$", "x", (-4, 4), lambda x: (x + 1) ** 2, lambda x: x * x + 1),
        (
            r"$\frac{d}{dt} e^{2t} = e^{2t}$",
            "t",
            (-4, 4),
            lambda t: 2 * math.exp(2 * t),
            lambda t: math.exp(2 * t),
        ),
        (r"For $0<p<1$, $p(1-p) \ge p$.", "p", (0, 1), lambda p: p * (1 - p), lambda p: p),
    ],
)
def test_the_samples_are_the_two_sides(text, variable, window, left, right):
    curves = wrong_step(text).curves
    assert (curves.variable, curves.start, curves.stop) == (variable, *window)
    last = len(curves.left) - 1
    for n in range(1, last):
        x = curves.start + (curves.stop - curves.start) * n / last
        assert (curves.left[n], curves.right[n]) == pytest.approx((left(x), right(x)), rel=1e-3, abs=1e-9)


def test_a_side_has_a_gap_where_it_is_undefined():
    curves = wrong_step(r"$\frac{1}{x} = \frac{2}{x}$").curves
    assert [n for n, value in enumerate(curves.left) if value is None] == [len(curves.left) // 2]


@pytest.mark.parametrize("text", ["$(a+b)^2 = a^2 + b^2$", "$1 + 1 = 3$", "$e^x = e^x (1 + 10^{-9})$"])
def test_no_picture_where_it_would_teach_nothing(text):
    assert wrong_step(text).curves is None
