"""What a site, a package or an editor makes people type is read as the plain LaTeX that it stands for."""

import pytest
from readings import meaning, only_row, statements

from checker.reading.chains import read_chains
from checker.reading.commands import RARE_OPERATORS, USUAL_MACROS
from checker.reading.passage import Passage

ALIKE = [
    (r"\dv[2]{t}\qty(t^5)", r"\frac{d^2}{dt^2}(t^5)"),
    (r"\pdv{g}{a}{b}", r"\frac{\partial^2 g}{\partial a \partial b}"),
    (r"\int t \dd{t}", r"\int t \space dt"),
    (r"\norm*{v} + \abs{c}", r"\|v\| + |c|"),
    (r"\vb{a} \vdot \va{b}", r"a \cdot b"),
    (r"\mqty(1 & 0 \\ 0 & 2)", r"\begin{pmatrix} 1 & 0 \\ 0 & 2 \end{pmatrix}"),
    (r"\pmatrix{1 \cr 2}", r"\begin{bmatrix} 1 \\\ 2 \end{bmatrix}"),
    (r"\left[{\begin{array}{c} 5 \\ 6 \end{array}}\right]", r"\begin{bmatrix} 5 \\ 6 \end{bmatrix}"),
    (r"\bmu + \bSigma + \evx_i", r"\mu + \Sigma + x_i"),
    (r"\frac{\p g}{\p t}", r"{\partial g}/{\partial t}"),
    (r"\Var{a + b} + \KL{q}{r}", r"\mathrm{Var}(a + b) + \mathrm{KL}(q \| r)"),
    (r"\N(0, 1)", r"\mathcal{N}(0, 1)"),
    (r"\underset{z}{\mathbb E}\[z + 1\]", "E_z[z + 1]"),
    (r"P(a\|b) + \\|v\\|", r"P(a|b) + \|v\|"),
    (r"\|\|v\|\|", r"\|v\|"),
    (r"{\rm Ga}(a, b)", r"\mathrm{Ga}(a, b)"),
    (r"\color{teal} a + b \nonumber \QED", "a + b"),
    (r"a \quad \Box", "a"),
    (r"h_\text{t+1} + h^{<t>}", "h_{t+1} + h^{(t)}"),
    (r"v_- + v^\star", "v_{-} + v^*"),
    (r"12{,}500 + 3\,000", "12500 + 3000"),
    (r"\iint g(s, t) ds dt", r"\int \int g(s, t) ds dt"),
    (r"a \circ b", r"a \odot b"),
    (r"\frac{\cancel{c} a}{\cancel{c}}", r"\frac{c a}{c}"),
]
UNLIKE = [
    (r"a \mp b", r"a \pm b"),
    (r"a \star b", "a * b"),
    (r"f \circ g", r"f \odot g"),
    (r"\overline{t^2}", r"\bar{t}^2"),
    (r"\overline{s + t}", r"\overline{s t}"),
    (r"\overline{s + t}", r"\overline{s - t}"),
    (r"\est{w}", "w"),
    (r"\overset{*}{w}", "w"),
    (r"\mathfrak{g}", r"\mathcal{g}"),
    (r"t_{<i}", r"t_{>i}"),
    (r"M_{:,j}", r"M_{j,:}"),
    (r"\begin{Vmatrix} a \\ b \end{Vmatrix}", r"\begin{pmatrix} a \\ b \end{pmatrix}"),
]
STATEMENTS = [
    *[(f"$$a &= b {end}\n &= c$$", "a = b = c") for end in ("\\" * 3, "\\" * 4, "\\" * 6, r"\\[\jot]")],
    (r"$$a \&= b \\ (\text{Bayes}) &= c$$", "a = b =? c"),
    (r"$$a \overset{\eqref{one}}{=} b =^{(2)} c \buildrel \rm def \over = d$$", "a = b = c := d"),
    (r"$$a \overset{d}{=} b \cancel{=} c$$", r"a \asymp b ≠ c"),
    (r"$$a = b \Leftarrow c = d$$", "a = b; c = d"),
    (r"$$w -= a + b$$", "w ← w - (a + b)"),
    (r"$$\text{low} = a \text{, high} = b$$", r"\mathrm{low} = a; \mathrm{high} = b"),
    (r"$$u = \text{flip2}(A)$$", r"u = \mathrm{flip2}(A)"),
    (r"$$\rows{a &= b \\ &= c}$$", "a = b = c"),
    ("- > $$\n  > a = b\n  > + c\n  > $$", "a = b + c"),
    ("$$\n> a = b\n> = c\n$$", "a = b = c"),
    ("$$\na\n> b\n$$", "a > b"),
    ("{{< katex display >}} a = b {{< /katex >}}", "a = b"),
    ("```{math}\n:label: one\na = b\n```", "a = b"),
    ("```python\nrun()\n```\n\n    $a = b$", "a = b"),
    ("So:\n\n    a = b + c", "a = b + c"),
]
PREAMBLES = [
    (r"\let\two\beta $a = \two$", r"a = \beta"),
    (r"\DeclarePairedDelimiter\len{\lvert}{\rvert} $a = \len*{b}$", r"a = \left|b\right|"),
    (r"\NewDocumentCommand{\cube}{m}{#1^3} $a = \cube{b}$", "a = b^{3}"),
    (r"\newcommand{\shown}[1]{\begin{align}#1\end{align}} \shown{a &= b \\ &= c}", "a = b = c"),
    ("\\beq\na = b\n\\eeq\n", "a = b"),
]
NOT_THE_WRITERS = [
    "```python\nrun()\n```\n\n    k = 3\n\n    k = k + 2\n",
    "```python\nrun()\n```\nIt prints:\n```\nk = 3\n```",
    "Fit." + "\n" * 8 + "    k = 3",
    " 40%|████      | 2/5 [00:02<00:03, J=0.7]",
    "The score (= log of the odds) is used.",
    "+++\nn = 4\n+++\n",
    "<img src=a.png\n h=40 w=30>",
    "{{< figure w=3 >}} {% include a.html n=3 %} {: x=2}",
    "[one](/find?q=1) www.example.org/?a=b\n\n[two]: /find?q=2",
]


@pytest.mark.parametrize(("typed", "plain"), ALIKE)
def test_spellings_that_mean_the_same(typed, plain):
    assert meaning(typed) == meaning(plain)


@pytest.mark.parametrize(("one", "other"), UNLIKE)
def test_spellings_that_differ_are_not_merged(one, other):
    assert meaning(one) != meaning(other)


@pytest.mark.parametrize(("text", "read"), STATEMENTS)
def test_statements(text, read):
    assert statements(text) == read


@pytest.mark.parametrize(("text", "read"), PREAMBLES)
def test_ways_to_define_a_macro(text, read):
    assert statements(text, "tex") == read


@pytest.mark.parametrize("text", NOT_THE_WRITERS)
def test_what_programs_and_sites_write_is_passed_over(text):
    assert statements(text) == ""


@pytest.mark.parametrize(
    "source",
    [r"\oint g", r"a \pmod 7", r"a \uparrow b", r"a \myeq b", r"\sumk a_k", r"a \cdotb", r"0.\overline{6}"],
)
def test_a_sign_or_a_slip_never_becomes_a_symbol(source):
    assert statements(f"$$u = {source}$$") == "u = unknown_command"


@pytest.mark.parametrize("operator", sorted(RARE_OPERATORS))
def test_a_rare_operator_stands_for_itself(operator):
    assert meaning(f"f {operator} g").text == operator


@pytest.mark.parametrize("macro", sorted(USUAL_MACROS))
@pytest.mark.parametrize("arguments", range(5))
def test_a_usual_macro_is_written_in_known_commands(macro, arguments):
    for chain in read_chains([Passage(f"$$u = {macro}{'{a}' * arguments}$$")]):
        assert not any(row.problem or any(token.is_guess for token in row.tokens) for row in chain.rows)


def test_an_undefined_macro_is_marked_as_a_guess():
    tokens = only_row(r"$$u = \rate \horizon \vx y$$").tokens
    assert [token.is_guess for token in tokens] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "implies", "is_equivalent", "is_alternative"),
    [
        (r"$$2t = 6 \Rightarrow t = 3$$", True, False, False),
        (r"$$2t = 6 \iff t = 3$$", True, True, False),
        (r"$2t = 6$ $\Leftrightarrow$ $t = 3$", True, True, False),
        ("$2t = 6$ if and only if $t = 3$", False, True, False),
        (r"$$t^2 = 9 \Leftarrow t = 3$$", False, False, False),
        (r"$$t = 1 \text{ or } t = 4$$", False, False, True),
        (r"$$t = 1 \lor t = 4$$", False, False, True),
        ("$t = 1$ 或 $t = 4$", False, False, True),
    ],
)
def test_what_leads_from_one_chain_to_the_next(text, implies, is_equivalent, is_alternative):
    first, second = read_chains([Passage(text)])
    assert (first.implies, second.is_equivalent, second.is_alternative) == (
        implies,
        is_equivalent,
        is_alternative,
    )
