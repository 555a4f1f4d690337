"""A verdict depends on what a text says of its symbols, and not on their letters or on what else it holds."""

import random
import re

import numpy as np
import pytest

from checker.deciding.proofread import proofread
from checker.reading.passage import Passage

# <a> is a small letter and <A> a capital. Each row is a sum, and each text has a slip in its last row.
TEXTS = [
    (
        r"Let $<A>\in\mathbb R^{3\times 3}$, $<a>\in\mathbb R^3$ and $<b>\in\mathbb R^3$.",
        [
            ["(<a>+<b>)^T<A>(<a>+<b>)"],
            ["<a>^T<A><a>", "<a>^T<A><b>", "<b>^T<A><a>", "<b>^T<A><b>"],
            ["<a>^T<A><a>", "<a>^T(<A>-<A>^T)<b>", "<b>^T<A><b>"],
        ],
    ),
    (
        "Here $<A>$ is a symmetric matrix.",
        [
            [r"\|<A>(\mathbf <a>-\mathbf <b>)\|^2"],
            [r"\|<A>\mathbf <a>\|^2", r"(-2\mathbf <a>^T<A>^2\mathbf <b>)", r"\|<A>\mathbf <b>\|^2"],
            [r"\mathbf <a>^T<A>^2(\mathbf <a>+2\mathbf <b>)", r"\|<A>\mathbf <b>\|^2"],
        ],
    ),
    (
        "By the product rule,",
        [
            [r"\log p(<a>,<b>|<c>)"],
            [r"\log p(<a>|<b>,<c>)", r"\log p(<b>|<c>)"],
            [r"\log p(<b>|<a>,<c>)", r"p(<a>|<c>)"],
        ],
    ),
    (
        "$<A>$ and $<B>$ are random variables, and $<a>$ is a constant.",
        [
            ["E[(<A>+<a><B>)^2]"],
            ["E[<A>^2]", "2<a>E[<A><B>]", "<a>^2E[<B>^2]"],
            ["E[<A>(<A>+2<a><B>)]", "<a>E[<B>^2]"],
        ],
    ),
    (
        "With a free function,",
        [
            [r"\int q(<a>)(f(<a>)-<b>)^2\,d<a>"],
            [r"\left(\int q(<a>)f(<a>)(f(<a>)-2<b>)\,d<a>\right)", "<b>^2"],
            [r"\left(\int q(<a>)f(<a>)^2\,d<a>\right)", r"\left(2<b>\int q(<a>)f(<a>)\,d<a>\right)", "<b>^2"],
        ],
    ),
]
SMALL = ["a", "b", "g", "r", "s", "u", "v", "w", "x", "y", "z", r"\theta ", r"\mu ", r"\beta ", r"\lambda "]
CAPITALS = list("ABGMRSUWXYZ")
UNRELATED = [
    "# Counting\nLet $A$, $B$, $M$, $W$ and $X$ be integers, and $x=3$, $w=2$. Then $A+x=x+A$.\n",
    "# Logistic regression\n$p_i=\\sigma(w^Tx_i)$, $L(w)=-\\sum_i\\log p_i$ and $z=w^Tx+b$.\n",
    "# Geometry\nFor orthogonal matrices $U$, $R$ and $S$, and a unit vector $v$, $\\|Uv\\|=1$.\n",
]


def written(text, rng, shuffles=False):
    said, rows = text
    sides = [" + ".join(rng.sample(terms, len(terms)) if shuffles else terms) for terms in rows]
    letters = dict(zip("abcAB", [*rng.sample(SMALL, 3), *rng.sample(CAPITALS, 2)], strict=True))
    source = f"# A derivation\n{said}\n$$" + "\n= ".join(sides) + "$$\n"
    return re.sub("<(.)>", lambda found: letters[found[1]], source)


def chain_verdicts(source):
    return [step.verdict for step in proofread([Passage(source)], prove=False)[-2:]]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("text", TEXTS)
def test_letters_and_the_order_of_terms_change_no_verdict(text, seed):
    source = written(text, random.Random(seed), shuffles=bool(seed % 2))
    assert chain_verdicts(source) == ["right", "wrong"], source


@pytest.mark.parametrize("other", UNRELATED)
@pytest.mark.parametrize("text", TEXTS)
def test_an_unrelated_section_changes_no_verdict(text, other):
    source = other + written(text, random.Random(other))
    assert chain_verdicts(source) == ["right", "wrong"], source


# Each operation on square matrices: its LaTeX, and its value.
OPERATIONS = {
    "(@+#)": np.add,
    "(@-#)": np.subtract,
    "(@\\,#)": np.matmul,
    "(@^T\\,#)": lambda a, b: a.T @ b,
    "(@^{-1}#)": np.linalg.solve,
    "(@\\odot #)": np.multiply,
    "(@^{2}+#)": lambda a, b: a @ a + b,
    "(\\operatorname{tr}(@)\\,#)": lambda a, b: np.trace(a) * b,
}


def expression(rng, depth):
    if not depth:
        return rng.choice("AB")
    return rng.choice(list(OPERATIONS)), expression(rng, depth - 1), expression(rng, rng.randrange(depth))


def mutated(tree, rng):
    if isinstance(tree, str):
        return "AB".replace(tree, "")
    form, left, right = tree
    other = rng.choice(list(OPERATIONS))
    return rng.choice([(other, left, right), (form, right, left), (form, mutated(left, rng), right)])


def spelt(tree):
    if isinstance(tree, str):
        return f" {tree}"
    return re.sub("[@#]", lambda found: spelt(tree[1 + (found[0] == "#")]), tree[0])


def value(tree, matrices):
    if isinstance(tree, str):
        return matrices[tree]
    return OPERATIONS[tree[0]](value(tree[1], matrices), value(tree[2], matrices))


def comparisons():
    for seed in range(60):
        rng = random.Random(seed)
        tree = expression(rng, 2)
        other, matrices = (
            mutated(tree, rng),
            dict(zip("AB", np.random.default_rng(seed).normal(size=(2, 3, 3)), strict=True)),
        )
        try:
            yield spelt(tree), spelt(other), np.allclose(value(tree, matrices), value(other, matrices))
        except np.linalg.LinAlgError:
            continue


def test_some_mutations_change_nothing_and_most_do():
    assert 0 < sum(are_equal for *_, are_equal in comparisons()) < 20


@pytest.mark.parametrize(("left", "right", "are_equal"), list(comparisons()))
def test_a_mutated_matrix_row_is_right_only_if_numpy_finds_it_equal(left, right, are_equal):
    source = rf"Let $A, B\in\mathbb R^{{n\times n}}$. $$AB + {left} = AB + {right}$$"
    assert (chain_verdicts(source)[-1] == "right") == are_equal, source
