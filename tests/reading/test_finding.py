"""Which parts of a file are mathematics."""

import pytest
from readings import statements

from checker.reading.formulas import find_formulas
from checker.reading.passage import Passage

# Each holds the one statement a = b.
MARKDOWN = [
    *("$a=b$", "$ a = b $", "text$$a=b$$text", r"\(a=b\)", r"\[a=b\]", r"\\(a=b\\)", r"\\[a=b\\]"),
    *("$`a=b`$", "`$a=b$`", "`a = b`", "```math\na=b\n```", "```latex\n$$a=b$$\n```", "```\na = b\n```"),
    *("{% math %}a=b{% endmath %}", "[latex]a=b[/latex]", "$latex a=b$", "{% raw %}$$a=b$${% endraw %}"),
    '<script type="math/tex">a=b</script>',
    "![](https://example.org/gif.latex?a%20%3D&space;b)",
    "![a=b](https://example.org/math?formula=c)",
    '<img src="https://example.org/equation?tex=a=b">',
    "\\begin{align*}\na &= b\n\\end{align*}",
    "> $$\n> a\n> = b\n> $$",
    "$$\na = b\n\n$$",
    "It costs $5, or $10 with tax, and $a=b$.",
    "A lone $ sign in some words, and then $a=b$.",
    "<pre> is never closed, and $a=b$",
    "---\ntitle: x = 1\n---\n$a=b$",
    "```python\nx = 1\n```\n$a=b$\n<!-- $c=d$ -->",
    # With no delimiters
    *("a = b", "- a = b", "1. a = b", "> a = b", "**a = b**", "so *a = b* holds", "<center>a = b</center>"),
    *(
        "因为a=b，所以",
        "We have a = b. Then",
        "(where a = b)",
        "| a = b | c |",
        "a = b  # nice",
        "a = b <- nice",
    ),
    *("the loss a = b", "the sum a = b", "a = b I think", "a = b, a constant"),
]

TEX = [
    "% $c=d$\n$a=b$",
    r"50\% and \$3 and $a=b$",
    r"one line\\[2pt] \(a=b\)",
    r"\verb|$c=d$| \url{x?c=d} \iffalse $c=d$ \fi $a=b$ \end{document} $c=d$",
    "\\begin{lstlisting}\n$c=d$\n\\end{lstlisting}\nx = y $a=b$",
    r"\begin{IEEEeqnarray}{rCl} a &=& b \end{IEEEeqnarray}",
    r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}} \be a=b \ee",
    r"\newcommand{\same}[2]{#1=#2}\def\first{a} $\same{\first}b$",
    r"\newcommand{\is}[2][a]{#1=#2} $\is{b}$",
    r"\newcommand{\unused}{$c=d$} $\def\other{b} a=\other$",
]

NOT_MATHEMATICS = [
    "more data = better",
    "Set epochs = 10 or `C=1.0`.",
    "n = number of samples",
    "要求(1)=(2)，并令偏导= 0",
    "see https://example.org/?a=1&b=2 or [x=1](notes.md) ![](a.png =300x200)",
    '<font size=4 color="red">Title</font>',
    "Title\n=====\n",
    "LogisticRegression(C=1.0, penalty='l2')",
    "X.shape = (m, n)",
    "call `model.fit(x=1)`",
    "    for i in range(n):\n        w = w - g",
    "```\nw = np.zeros(3)\nb = 0\n```",
    "~~~c\nx = 1;\n~~~",
    "{% highlight r %}\nx = 1\n{% endhighlight %}",
    "<code>x = 1</code>",
    "epoch 1 loss = 0.69",
    "It needs Python >= 3.11 and `tool==1.2.3`; run it with --mode=a, or ws = book.active",
    "Written by A. Writer <a.writer@example.org>",
]


@pytest.mark.parametrize("text", MARKDOWN)
def test_markdown(text):
    assert statements(text) == "a = b"


@pytest.mark.parametrize("text", TEX)
def test_tex(text):
    assert statements(text, "tex") == "a = b"


@pytest.mark.parametrize("text", NOT_MATHEMATICS)
def test_prose_and_code_give_no_step(text):
    assert statements(text) == ""


def test_a_code_cell_gives_no_step():
    assert statements("a = b  # $c = d$", "code") == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x<sub>i</sub> = e<sup>z</sup>", r"x_{i} = \exp(z)"),
        ("[a + b](c + d) = e", "(a + b) (c + d) = e"),
        ("sig(z) = z\nsig'(z) = 1", r"\mathrm{sig}(z) = z; \mathrm{sig}'(z) = 1"),
        ("LL = b\ndLL/db = 1", r"\mathrm{LL} = b; \frac{\partial \mathrm{LL}}{\partial b} = 1"),
        ("theta_new = b", r"\theta_{\mathrm{new}} = b"),
        ("(f(x), g'(x)) = (a, f'(x))", "(f(x), g'(x)) = (a, f'(x))"),
        ("w = w - step * grad", r"w = w - \mathrm{step} \cdot \mathrm{grad}"),
        (
            "f = \\begin{cases} 1 & x > 0 \\\\\n0 & x < 0 \\end{cases}",
            r"f = \begin{cases} 1 & x > 0 \\ 0 & x < 0 \end{cases}",
        ),
    ],
)
def test_plain_text(text, expected):
    assert statements(text) == expected


def test_an_unclosed_formula_does_not_take_the_next_ones_with_it():
    assert statements("$$a = b\n\nAnd here is $x = 1$\n\n$$c = d$$") == "= formula_unclosed; x = 1; c = d"


@pytest.mark.parametrize(
    "heading",
    [
        "## Title",
        "#标题",
        "3.2. Title",
        "2. Title\n",
        "二、标题",
        "**2 Title**",
        "Title\n---",
        "<h2>A</h2>",
        r"\section{A}",
    ],
)
def test_a_heading_starts_a_section(heading):
    formulas = find_formulas([Passage(f"$a$\n\n{heading}\n$b$\n\n1. First, $c$")])
    assert [formula.section for formula in formulas] == [0, 1, 1]


def test_a_long_plain_formula_is_refused_and_not_passed_over():
    assert statements("a = " + "x+" * 10_000 + "1") == "= formula_too_long"
