"""Sound steps, and seeded slips of the pen in them."""

import random
import re

from checker.deciding.proofread import proofread
from checker.reading.passage import Passage

LOGISTIC = (
    r"Labels are 0 or 1, $p_i=\sigma(w^Tx_i)$ and "
    r"$L(w)=-\sum_{i=1}^N\left[y_i\log p_i+(1-y_i)\log(1-p_i)\right]$."
)
MAXENT = "In the maximum entropy model,"
ENTROPY = "The entropy of discrete variables."
SOFTMAX = r"The softmax of $z\in\mathbb R^K$ is $p_k=\frac{e^{z_k}}{\sum_{j=1}^Ke^{z_j}}$."
MATRICES = r"Let $A\in\mathbb R^{n\times n}$, $B\in\mathbb R^{n\times n}$, $x\in\mathbb R^n$."
POSITIVE = "Let $a>0$, $b>0$."

# What the text has said, then the two sides of an equality.
SOUND = [
    ("", "(a-b)^3", "a^3-3a^2b+3ab^2-b^3"),
    ("", r"\frac{d}{dx}\left(x^2e^{-x}\right)", "(2x-x^2)e^{-x}"),
    ("", r"\sigma'(z)", r"\frac{e^{-z}}{(1+e^{-z})^2}"),
    ("", r"\tanh z", r"\frac{2}{1+e^{-2z}}-1"),
    ("", r"\sum_{i=1}^n(x_i-c)^2", r"\sum_{i=1}^nx_i^2-2c\sum_{i=1}^nx_i+nc^2"),
    (POSITIVE, r"\log\frac{a^2}{\sqrt b}", r"2\log a-\frac{1}{2}\log b"),
    (MATRICES, r"\nabla_x(x^TAx)", "Ax+A^Tx"),
    (LOGISTIC, "L(w)", r"\sum_{i=1}^N\left[\log(1+e^{w^Tx_i})-y_iw^Tx_i\right]"),
    (LOGISTIC, "L(w)", r"-\log\prod_{i=1}^Np_i^{y_i}(1-p_i)^{1-y_i}"),
    (LOGISTIC, r"\nabla_wL", r"\sum_{i=1}^N(p_i-y_i)x_i"),
    (LOGISTIC, r"\nabla^2L", r"\sum_{i=1}^Np_i(1-p_i)x_ix_i^T"),
    (SOFTMAX, r"\frac{\partial p_k}{\partial z_j}", r"p_k(\delta_{jk}-p_j)"),
    (MAXENT, r"\frac{\partial\log Z_w(x)}{\partial w_i}", r"\sum_yP_w(y|x)f_i(x,y)"),
    (ENTROPY, "H(X,Y)", r"H(X)-\sum_{x,y}p(x,y)\log p(y|x)"),
]
_SLIPS = [
    (r"\+", "-"),
    ("-", "+"),
    ("-", ""),
    ("2", "3"),
    (r"\^2", ""),
    (r"\\log ?", ""),
    (r"\\sum", r"\\prod"),
    ("1-", ""),
    (r"\^T", ""),
    (r"y\|x", "x|y"),
    (r"x,y\)", "x)"),
    ("p_i", "y_i"),
    ("_j", "_k"),
    ("^", "2"),
]


def steps(text, prove=False):
    return proofread([Passage(text)], prove=prove)


def note(said, row):
    return f"{said}\n$${row}$$\n"


def slipped(right, seed, count):
    """Some of the rows that one slip makes of a side. A few of them are still equal to it."""
    rows = [
        right[: found.start()] + found.expand(new) + right[found.end() :]
        for old, new in _SLIPS
        for found in re.finditer(old, right)
    ]
    return random.Random(seed).sample(rows, min(count, len(rows)))
