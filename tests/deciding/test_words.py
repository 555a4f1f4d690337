import pytest

from checker.deciding.elaborating.words import described
from checker.reading.formulas import find_formulas
from checker.reading.passage import Passage


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take a symmetric $A$ and a positive number.", {"symmetric"}),
        ("$A$ is positive definite.", {"definite"}),
        ("Let $A$ symmetric positive definite.", {"symmetric", "definite"}),
        ("Let $A$ be symmetric and positive definite.", {"symmetric", "definite"}),
        ("Take $A$, symmetric, and $B$.", {"symmetric"}),
        ("Take a vector $a$ and symmetric $B$.", {"vector"}),
        ("Take $a$, positive definite $B$.", set()),
        ("设$a$ 非负，", {"nonnegative"}),
        ("The positive class has $n$ samples.", set()),
    ],
)
def test_what_the_prose_calls_the_first_symbol(text, expected):
    assert next(described(list(find_formulas([Passage(text)])))) == expected
