"""Random expressions, judged by the checker and by mpmath, which shares no code with it."""

import os
import random
import subprocess
import sys

import mpmath
import pytest
from sound_rows import SOUND

from checker.deciding.proofread import proofread
from checker.reading.passage import Passage

# Each operation: its value, and the ways in which people spell it. Every value is positive.
OPERATIONS = {
    "add": (lambda a, b: a + b, [r"(A+B)", r"\left(B+A\right)", r"[A + B]", r"\big(A+B\big)"]),
    "mul": (lambda a, b: a * b, [r"(A\cdot B)", r"(B\times A)", r"(A*B)"]),
    "div": (lambda a, b: a / b, [r"\frac{A}{B}", r"\dfrac{A}{B}", r"((A)/(B))", r"{A\over B}"]),
    "square": (lambda a, b: a * a + b, [r"((A)^2+B)", r"(B+\left(A\right)^{2})", r"((A)²+B)"]),
    "root": (lambda a, b: mpmath.sqrt(a + b), [r"\sqrt{A+B}", r"(A+B)^{1/2}", r"(B+A)^{\frac12}"]),
    "log": (
        lambda a, b: mpmath.log(1 + a + b),
        [r"\log(1+A+B)", r"\ln\left(A+B+1\right)", r"\text{log}(1+B+A)"],
    ),
    "exp": (
        lambda a, b: mpmath.exp(-a / (a + b)),
        [r"e^{-\frac{A}{A+B}}", r"\exp\left(-\frac{A}{B+A}\right)"],
    ),
}


def expression(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "2"])
    return (rng.choice(list(OPERATIONS)), expression(rng, depth - 1), expression(rng, rng.randrange(depth)))


def spelt(tree, rng):
    if isinstance(tree, str):
        return tree
    form = rng.choice(OPERATIONS[tree[0]][1])
    parts = {"A": f" {spelt(tree[1], rng)}", "B": f" {spelt(tree[2], rng)}"}
    return "".join(parts.get(character, character) for character in form)


def value(tree, point):
    if isinstance(tree, str):
        return point[tree]
    return OPERATIONS[tree[0]][0](value(tree[1], point), value(tree[2], point))


def mutated(tree, rng):
    if isinstance(tree, str):
        return rng.choice([leaf for leaf in "ab2" if leaf != tree])
    name, left, right = tree
    return rng.choice(
        [
            (rng.choice(list(OPERATIONS)), left, right),
            (name, right, left),
            (name, mutated(left, rng), right),
            (name, left, mutated(right, rng)),
        ]
    )


def are_equal(one, other):
    with mpmath.workdps(60):
        points = [
            {"a": mpmath.mpf(a) / 7, "b": mpmath.mpf(b) / 11, "2": mpmath.mpf(2)}
            for a, b in [(3, 19), (23, 5)]
        ]
        return all(abs(value(one, point) - value(other, point)) < 1e-40 for point in points)


def verdict(left, right, said="Let $a>0$, $b>0$."):
    return proofread([Passage(f"{said}\n\n$$ {left} = {right} $$")], prove=False)[-1].verdict


def with_both_symbols(tree):
    return ("add", tree, ("mul", "a", "b"))  # a symbol on one side only would make the step undecided


@pytest.mark.parametrize("seed", range(60))
def test_a_respelt_row_stays_right(seed):
    rng = random.Random(seed)
    tree = expression(rng, 3)
    assert verdict(spelt(tree, rng), spelt(tree, rng)) == "right"


@pytest.mark.parametrize("seed", range(60))
def test_a_mutated_row_is_wrong_unless_it_is_still_equal(seed):
    rng = random.Random(seed)
    tree = expression(rng, 2)
    left, right = with_both_symbols(tree), with_both_symbols(mutated(tree, rng))
    assert verdict(spelt(left, rng), spelt(right, rng)) == ("right" if are_equal(left, right) else "wrong")


def test_mutations_are_mostly_but_not_always_slips():
    rngs = map(random.Random, range(60))
    equal = sum(are_equal(tree := expression(rng, 2), mutated(tree, rng)) for rng in rngs)
    assert 0 < equal < 30


RESPELLINGS = [
    [(r"\log", r"\ln"), ("^T", r"^{\top}"), (r"\frac", r"\dfrac")],
    [(r"\sum_", r"\sum\limits_"), (r"\tilde P", r"\hat{p}"), ("|", r"\mid ")],
    [(r"\left", r"\big"), (r"\right", r"\big"), ("y_i", "y^{(i)}"), ("w^Tx_i", r"\mathbf{w}\cdot\vec x_i")],
]


@pytest.mark.parametrize("respelling", RESPELLINGS)
@pytest.mark.parametrize("row", SOUND)
def test_a_sound_row_of_the_chapter_stays_right_in_another_hand(row, respelling):
    for old, new in respelling:
        row = [text.replace(old, new) for text in row]
    said, left, right = row
    assert verdict(left, right, said) == "right"


def test_verdicts_do_not_depend_on_the_hash_seed_or_the_locale(tmp_path):
    note = tmp_path / "note.md"
    rows = [f"# {n}\n{said}\n$${left}=2{right}$$\n" for n, (said, left, right) in enumerate(SOUND[::3])]
    note.write_text("\n".join(rows), "utf-8")
    command = [
        sys.executable,
        "-c",
        "from checker.app.cli import main; main()",
        "check",
        "--json",
        "--lang",
        "en",
        note,
    ]
    outputs = [
        subprocess.run(
            command, env=os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": locale}, capture_output=True
        ).stdout
        for seed, locale in [("1", "C"), ("2", "C.UTF-8")]
    ]
    assert b'"wrong"' in outputs[0]
    assert outputs[0] == outputs[1]
