"""A bold letter is the same name as a plain one, and its token says that it is bold."""

import pytest
from readings import meaning, only_row


@pytest.mark.parametrize(
    ("source", "bold", "plain"),
    [
        (r"\mathbf{a} b", "a", "a b"),
        (r"\boldsymbol\mu + \bm{c} + \vec d", r"\mu c d", r"\mu + c + d"),
        (r"\mathbf{vv}", "v v", "v v"),
        (r"\mathbf{x_i^T y}", "x y", "x_i^T y"),
        (r"\hat{\mathbf x} + \mathbf{\bar y}", r"\hat{x} \bar{y}", r"\hat x + \bar y"),
        (r"{\bf A x} y", "A x", "{A x} y"),
        (r"\textbf{w} z", "w", "w z"),
        (r"\mM \vv + \vtheta + \rvx", r"M v \theta x", r"M v + \theta + x"),
        (r"\b{v} + \bs{\mu}", r"v \mu", r"v + \mu"),
        (r"\overset{\to}{a}", "a", "a"),
        ("𝐱 + 𝑦", "x", "x + y"),
    ],
)
def test_bold_names(source, bold, plain):
    assert [token.text for token in only_row(f"$$u = {source}$$").tokens if token.is_bold] == bold.split()
    assert meaning(source) == meaning(plain)


def test_a_macro_of_the_file_keeps_its_font():
    (token,) = only_row(r"$\newcommand{\weights}{\mathbf{w}}$ $$u = \weights$$").tokens
    assert token.is_bold
