import pytest
from bs4 import BeautifulSoup
from report_documents import step

from reports import typeset
from reports.steps import cut_at_span
from reports.unicode_math import readable


def shown(typed, **fields):
    return BeautifulSoup(typeset.row(step(typed, "wrong", **fields)), "html.parser")


def letters(element):
    return "".join(element.get_text().replace("\u2061", "").split())


@pytest.mark.parametrize(
    ("typed", "whole", "term"),
    [
        (r"= a ⟦-⟧ b", "=a−b", "−"),
        (r"= x^⟦2⟧", "=x2", "2"),
        (r"= \frac1⟦2⟧", "=12", "2"),
        (r"= ⟦\prod⟧\limits_i x_i", "=∏ixi", "∏"),
        (r"= \frac{⟦1-p⟧}{p}", "=1−pp", "1−p"),
        (r"L &=& ⟦a⟧ \tag{3} \label{eq:a} \nonumber \\[2pt]", "L=a", "a"),
        (r"\begin{split} a &= \color{red}{⟦b⟧}", "a=b", "b"),
        ("= a % why not {\n + ⟦b⟧", "=a+b", "b"),
        ("= a\n> + ⟦b\n> + c⟧", "=a+b+c", "b+c"),
        (r"= \left( a + ⟦b⟧", "=(a+b", "b"),
        (r"= \\frac{⟦a⟧}{\\log b}", "=alogb", "a"),
        (r"= ⟦a⟧，其中 \text{b 为正}", "=a，其中b为正", "a"),
        (r"= \begin{pmatrix} a & ⟦b⟧ \\ c & d \end{pmatrix}", "=(abcd)", "b"),
        (r"= \pmb{w} f^# ⟦x⟧", "=𝒘f#x", "x"),
        (r"= sum_i ⟦sigma(z)⟧ >= 0", "=∑iσ(z)≥0", "σ(z)"),
    ],
)
def test_the_faulty_term_is_marked_inside_the_formula(typed, whole, term):
    row = shown(typed)
    assert row.code is None
    assert letters(row) == whole
    assert [letters(marked) for marked in row.select("math .term")] == [term]


@pytest.mark.parametrize("typed", [r"= \mine{⟦x⟧}", "= e^(-⟦x⟧)", "= ⟦x⟧**2", "= sqrt(⟦x⟧)", "= {⟦x⟧"])
def test_what_latex_cannot_set_is_shown_as_read_and_marked_in_its_source(typed):
    row = shown(typed, reading="q")
    assert letters(row.math) == "q"
    assert row.code.get_text() == step(typed)["source"]
    assert row.mark.get_text() == "x"


@pytest.mark.parametrize(
    "typed", [r"= \mine <b>", r"\sqrt{" * 400 + "x" + "}" * 400, "x+" * 9000, r"\def\a{\a\a}\a", "\ud800\x00"]
)
def test_the_last_resort_is_the_source_as_text(typed):
    assert [tag.name for tag in shown(typed).find_all()] == ["code"]


def test_a_row_may_break_between_summands_but_not_inside_a_short_bracket():
    assert [letters(chunk) for chunk in shown("= -a(1-p) + b").find_all("math")] == ["=−a(1−p)", "+b"]


def test_a_row_may_break_inside_a_long_bracket():
    row = shown(r"\left[" + "+".join([r"\frac{a_i}{b_i}"] * 4) + r"\right]")
    assert len(row.find_all("math")) == 4


@pytest.mark.parametrize(
    ("span", "expected"),
    [((3, 7, 3, 8), "a"), ((2, 1, 2, 9), ""), ((3, 1, 3, 4), ""), ((2, 1, 3, 6), "="), ((4, 3, 9, 1), "b")],
)
def test_a_span_is_clipped_to_its_row(span, expected):
    place = dict(zip(("line", "column", "end_line", "end_column"), span, strict=True))
    cut = cut_at_span(step("= a\n+ b", span=place))
    assert cut[1] == expected
    assert "".join(cut) == "= a\n+ b"


def test_a_relation_at_the_start_of_a_line_is_no_quote_mark():
    assert letters(shown("a\n> b", reading="a > b")) == "a>b"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\sum_{i=1}^N (p_i - y_i) x_i", "∑ᵢ₌₁ᴺ (pᵢ − yᵢ)xᵢ"),
        (r"\frac{\partial L}{\partial w}", "∂L/∂w"),
        (r"\frac{1}{a(b+c)}", "1/(a(b + c))"),
        (r"\frac12 x", "(1/2)x"),
        (r"\log\frac{p}{q}", "log (p/q)"),
        (r"e^{-w\cdot x}", "e^(−w·x)"),
        (r"\frac{\exp(z)}{a(b+c)}", "exp(z)/(a(b + c))"),
        (r"\nabla_w L", "∇_w L"),
        (r"\tilde P(x,y)", "P̃(x, y)"),
        (r"\mathbf w^\top x \ge -1", "wᵀx ≥ −1"),
        (r"\sqrt{x+1}", "√(x + 1)"),
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", "(1, 2; 3, 4)"),
        (r"\mine{x}", r"\mine{x}"),
    ],
)
def test_latex_reads_as_unicode(latex, text):
    assert readable(latex) == text
