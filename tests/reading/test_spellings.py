"""Each row of a table is one meaning: first spelt plainly, then as people spell it."""

import pytest
from readings import essence, is_function, meaning, only_row, trees

from checker.reading import spellings
from checker.reading.printing import latex
from checker.reading.rows import parse, parse_row

LATEX = [
    (r"\exp(x)", r"e^x", r"e^{x}", r"\mathrm{e}^{x}", r"\text{exp}(x)", r"exp(x)", r"\exp x", r"\exp\{x\}"),
    (
        r"\exp(x)",
        r"exp^{x}",
        r"{{\rm{e}}^x}",
        r"\operatorname { e x p } ( x )",
        "𝑒𝑥𝑝(𝑥)",
        r"\exp\left[x\right]",
    ),
    (r"\exp(-z_{i})", r"e^-z_i", r"\exp{-z_i}", r"e^{{ - {z_i}}}", r"e^-(z_i)", r"\exp -z_i"),
    (
        r"\log(p)",
        r"\ln p",
        r"logp",
        r"\text{log}\,p",
        r"\text{ln }p",
        r"\log{p}",
        r"{\rm log}\ p",
        r"\mathrm{logp}",
    ),
    (r"y \log(P(y|x))", r"ylogP(y|x)", r"y\log{P}(y\mid x)", r"y\log P\left( {y\left| x \right.} \right)"),
    (r"\log_{2}(3)", r"\log_23", r"log_{2}3", r"log_2^{3}"),
    (r"\log(2 x)", r"\ln 2x"),
    (r"\log((1-p)^{y})", r"\log(1-p)^y"),
    (r"(\log(p))^{2}", r"\log^2p", r"\log(p)^2"),
    (r"K A r \exp(-t)", r"KAre^{-t}"),
    (r"\frac{1}{2}", r"\frac12", r"\tfrac 1 2", r"{1\over2}", "1/2", "½", r"1\div2", r"\dfrac{{1}}{{2}}"),
    (r"\frac{d}{2} + \frac{d_{1}}{d_{2}}", r"\frac d2+\frac{d_1}{d_2}"),
    (r"\frac{(d)^T g}{(d)^T d}", r"\frac{d^Tg}{d^{\top}d}"),
    (r"\max(1 - z, 0)", "[1-z]_+", "(1-z)_{+}"),
    (r"\log(P(x))", r"\text{logP}(x)", r"\text{log(P(x))}"),
    (r"\det(B) \cdot c", r"\det B\cdot c"),
    (r"(\exp(x))^2", r"\exp^2(x)"),
    ("x_i^2", r"x\\_i\\^2", r"x\_i\^2"),
    (r"\binom{n}{k}", r"{n\choose k}"),
    (r"\sqrt{x}", r"\sqrt x", "√x", "√(x)"),
    ("0.001", "1e-3", ".001", "0 . 0 0 1", r"0.001\text{ bits}", r"0.001\ \text{nats}"),
    (r"\frac{50}{100}", r"50\%", "50%"),
    # Sums
    (
        r"\sum_{i=1}^{N} x_{i}",
        r"\sum^N_{i=1}x_i",
        r"\sum\limits_{i=1}^Nx_i",
        r"\Sigma_{i=1}^N x_i",
        "∑ᵢ₌₁ᴺ xᵢ",
    ),
    (r"\sum_{i=1}^{N} x_{i}", r"\sum_{i=1,\dots,N}x_i", r"\overset{N}{\underset{i=1}{\sum}}x_i"),
    (r"\sum_{i=1}^{N} x_{i}", r"\sum\_{i=1}^N x\_i", r"\\sum\_{i=1}^N x\_i", r"\mathop{\sum}_{i=1}^N{{x_i}}"),
    (r"\sum_{i}^{n} w_{i} f_{i}", r"\sum_i^nw_if_i"),
    (r"\sum_{x,y} P(x, y)", r"\sum_{xy}p(x,y)", r"\sum_{x,y}^{}{P\left({x,y}\right)}", r"\sum{_{x,y}}P(x,y)"),
    (r"\sum_{j=1, j \ne k} p_{j}", r"\sum_{\substack{j=1\\j\neq k}}p_j", r"\sum_{j=1:j\not=k}p_j"),
    (r"\sum_{i} (x_{i} + y_{i}) + b", r"\sum_ix_i+y_i+b", r"\sum_i\left[x_i\right.\\\left.+y_i\right]+b"),
    (r"-\sum_{i} (x_{i} - y_{i})", r"-\sum_ix_i-y_i"),
    (r"(\sum_{x,y} f(x,y)) + w(1 - \sum_{y} P(y|x))", r"\sum_{x,y}f(x,y)+w(1-\sum_yP(y|x))"),
    (
        r"\argmax_{w} L(w)",
        r"\arg\max_wL(w)",
        r"\underset{w}{\operatorname{argmax}}\ L(w)",
        r"arg\ max_w\quad L(w)",
    ),
    (r"\argmax_{w} L(w)", r"\mathop{\arg\max}\limits_{w}L(w)", r"\text{arg max}_wL(w)"),
    # Products, transposes and indices
    (
        r"w x",
        "wx",
        r"w\cdot x",
        r"w\times x",
        "w*x",
        "w.x",
        r"\mathbf{wx}",
        r"\vec w\bullet\bm x",
        r"\langle w,x\rangle",
    ),
    (r"w x", "<w,x>", r"\left<w,x\right>", r"\textbf{wx}", r"\bw\vx", r"w\ \ x"),
    (
        r"w^{\top} x",
        "w^Tx",
        r"w^{\mathrm T}x",
        r"{\bf w}^\intercal{\bf x}",
        "wᵀx",
        r"w\T x",
        r"{w^{\rm{T}}}x",
    ),
    (r"(x^{(i)})^{\top}", "x^{(i)T}", "x^{(i)^T}", "{x^{(i)}}^T", r"x^{(i)\top}", r"x^{\left(i\right)}{}^T"),
    (r"(x_{i})^{\top}", "x^T_i", "x_i^T", "{x_i}^T", r"\vec{x_i}^\top"),
    (r"(A^{-1})^{\top}", "A^{-T}", r"A^{-\top}", r"(A_{n\times n}^{-1})^T"),
    (r"x_{i,j}", "x_{ij}", "x_{i j}"),
    (r"x_{10}", "x_10", "x₁₀"),
    (r"w_{\mathrm{new}}", "w_{new}", r"w_\text{new}", "w_new"),
    (r"\Sigma_{k}^{-1} x", r"\varSigma_k^{-1}x"),
    (r"\left\|w\right\|^{2}", "||w||^2", r"\|w\|_2^2", r"\lVert w\rVert^2_2", r"\norm{w}^2", "∥w∥²"),
    (r"\left|\left(\left|x\right|\right) + 1\right|", r"\abs{(\abs{x})+1}", "||x|+1|"),
    (r"\det(\begin{pmatrix}a&b\\c&d\end{pmatrix})", r"\begin{vmatrix}a&b\\c&d\end{vmatrix}"),
    (r"\begin{pmatrix}a\\b\end{pmatrix}", r"\left[\begin{array}{c}a\\b\end{array}\right]"),
    # Names
    (r"\tilde{P}(x)", r"\widetilde P(x)", r"\hat p(x)", r"\bar{P}{(x)}", r"\overset{\sim}{P}(x)", "P̃(x)"),
    (r"\tilde{P}(x)", r"\tilde{P(x)}", r"\mathop{P}\limits^{\sim}(x)", r"{\tilde P\left( x \right)}"),
    (
        r"P(y|x)",
        r"p(y\vert x)",
        r"\Pr(y|x)",
        r"P\{y|x\}",
        "P_r(y|x)",
        "P（y｜x）",
        r"\mathbb P[y|x]",
    ),
    (
        r"f^{\#}(x,y)",
        r"f^\#(x,y)",
        r"f^\sharp(x,y)",
        r"f^{\\#}(x,y)",
        "f^#(x,y)",
        r"{f^\# }\left( {x,y} \right)",
    ),
    (r"E_{P}(f_{i})", r"\mathbb E_P[f_i]", r"E_P\left(f_i\right)", "E_Pf_i"),
    (r"\sigma(z)", "σ(z)", "sigmoid(z)", r"\mathrm{sigm}(z)", r"\text{Sigmoid}(z)", r"{\sigma}{(z)}"),
    (
        r"\mathbb{1}\{y = k\}",
        "I(y=k)",
        r"1\{y=k\}",
        r"\mathbf{1}_{y=k}",
        "[y=k]",
        r"\mathbb{I}[y=k]",
        r"1_{\{y=k\}}",
    ),
    (r"I(X, Y)", "I(X;Y)", r"\mathbb I(X;Y)", r"\mathrm{I}[X,Y]"),
    (r"\mathrm{KL}(p, q)", "KL(p||q)", r"\mathbb{KL}(p\|q)", r"\text{KL}[p\parallel q]"),
    (r"\mathrm{count}(x) + \mathrm{Ent}(D)", "count(x)+Ent(D)"),
    (r"\frac{\mathrm{正例}}{\mathrm{总数}}", r"\frac{正例}{\text{总数}}"),
    (r"x + \mathrm{aconstant}", r"x+\text{a constant}"),
    # Derivatives and integrals
    (
        r"\frac{\partial L}{\partial w}",
        r"\frac{\partial}{\partial w}L",
        r"\frac{{\rm d}L}{{\rm d}w}",
        "dL/dw",
    ),
    (
        r"\frac{\partial L}{\partial w}",
        r"\partial_wL",
        r"\partial L/\partial w",
        r"\frac{\delta L}{\delta w}",
        r"\pdv{L}{w}",
    ),
    (
        r"\frac{\partial^2 L}{\partial w \partial w}",
        r"\frac{d^2L}{dw^2}",
        "d²L/dw²",
        r"\frac{\partial L^2}{\partial w^2}",
    ),
    (r"\frac{\partial (w^{\top} x)}{\partial w}", r"\frac{\partial}{\partial w}w^Tx"),
    (r"\frac{\partial \sum_i (a_i - b_i)}{\partial w}", r"\frac{\partial}{\partial w}\sum_ia_i-b_i"),
    (r"(\nabla f(x))^{\top} d", r"\nabla f(x)^Td", r"\nabla^Tf(x)d"),
    (r"(\nabla^2 f(x))^{-1} g", r"\nabla^2f(x)^{-1}g"),
    (r"f''(x)", r"f^{\prime\prime}(x)", "f^{''}(x)", "f″(x)", "{f}''(x)"),
    (r"\int \frac{1}{x}\,dx", r"\int\frac{dx}{x}", r"\int dx\,\frac1x", r"\int\frac1x\mathrm{d}x"),
    (r"\int_0^1 \left(\int_0^y x\,dx\right) dy", r"\int_0^1\int_0^yx\,dx\,dy"),
    (r"(x^2|_{x=1}) - (x^2|_{x=0})", "[x^2]_0^1", r"\left.x^2\right|_{x=0}^{1}"),
    # Decoration
    (
        "a - b",
        r"a\color{red}{-b}",
        r"\boxed{a-b}",
        r"\underbrace{a}_{=c}-\cancel{b}",
        r"a{\rm{ - }}b",
        r"a\text{-}b",
    ),
    (
        "a - b",
        r"a-b\tag{1}\label{x}",
        r"a-b\eqno(1)",
        "a\u200b−b",
        "a-b % a comment\n",
        r"a-b\quad\cdots\cdots(3)",
    ),
    (
        "a - b",
        r"a-b\qquad\text{by (2)}",
        "a-b（链式法则）",
        "a-b ①",
        r"a-b&&{3}",
        r"a-b\ \ //注释",
        "a - b .",
    ),
    ("(a + b) c", r"{[a}+b{]}c", r"\bigl(a+b\bigr)c", r"\left\{a+b\right\}c", r"\left\\{a+b\right\\}c"),
    (
        r"\begin{cases} p & y = 1 \\ q & y = 0 \end{cases}",
        r"\begin{cases}p,&\text{if $y=1$}\\q,&\text{if y=0}.\end{cases}",
    ),
    (
        r"\begin{cases} p & y = 1 \\ q & y = 0 \end{cases}",
        r"\left\{\begin{matrix}p\ \ y=1\\q\quad(y=0)\end{matrix}\right.",
    ),
]

PLAIN = [
    (
        r"\sum_i (p_i - y_i) x_i",
        "sum_i (p_i - y_i)*x_i",
        "sum over i of (p[i] - y[i]) * x[i]",
        "∑_i (pi - yi)·xi",
    ),
    (r"\sum_{i=1}^N x_i", "sum_i=1^N x_i", "Σ(i=1..N) x_i", "sum_{i=1 to N} x_i"),
    (r"\frac{1}{1 + \exp(-w x)}", "1/(1+e^-wx)", "1 / (1 + np.exp(-w @ x))", "1/(1 + e**(-w*x))"),
    (r"\theta^\top x", "theta.T @ x", "θTx", "θ^T x"),
    (r"w_1 x_1 + \beta_0", "w1*x1 + beta0", "w1x1 + β0", "w1 times x1 plus β₀"),
    (r"\hat y \log_2(p)", "y_hat*log2(p)", "ŷ log2 p"),
    (r"\tilde P(x) x_{i,j}", "P~(x) x_ij"),
    (r"\frac{\partial f(\theta)}{\partial \theta}", "d/dtheta f(theta)", "(d/dθ) f(θ)", "df(θ)/dθ"),
    (r"h_\theta(x^{(i)})", "hθ(x(i))"),
    (r"x^2 \sqrt{x} 0.00025", "x**2 * sqrt(x) * 2.5e-4", "x² √x 0.00025"),
]


def pairs(table):
    return [(plainly, spelling) for plainly, *others in table for spelling in others]


@pytest.mark.parametrize(("plainly", "spelling"), pairs(LATEX))
def test_latex_spelling(plainly, spelling):
    assert latex(meaning(spelling)) == latex(meaning(plainly))


@pytest.mark.parametrize(("plainly", "spelling"), pairs(PLAIN))
def test_plain_spelling(plainly, spelling):
    tree = parse_row(only_row(f"u = {spelling}").tokens, is_function).usual
    assert latex(essence(tree)) == latex(meaning(plainly))


# The commoner ambiguities are in docs/notation.md, whose tables are tested too.
@pytest.mark.parametrize(
    ("source", "usual", "other"),
    [
        (r"\log p/q", r"\frac{\log p}{q}", r"\log\frac{p}{q}"),
        (r"a \ (2)", r"a \cdot 2", "a"),
        (r"1 + x|_{x=2}", "1 + (x|_{x=2})", "(1+x)|_{x=2}"),
    ],
)
def test_a_row_with_two_readings(source, usual, other):
    assert [essence(tree) for tree in trees(source)] == [meaning(usual), meaning(other)]


@pytest.mark.parametrize(
    "source", [r"\frac{1}{2} a + \log(x)", r"\sum_i (a_i + b_i) - c", r"x + 1 \quad + x"]
)
def test_a_clear_row_has_one_reading(source):
    assert len(trees(source)) == 1


@pytest.mark.parametrize(
    "source", ["f(a+b)", "p(x)", "p(C_2)", "p(y')", "q(x^{(i)})", "v(x,y)", "u(y|x)", "relu(-a)"]
)
def test_a_bracket_holds_arguments(source):
    assert trees(source)[0].is_call


@pytest.mark.parametrize(
    "source", ["p(1-p)", r"\sigma(1-\sigma)", r"y_i(w\cdot x_i)", "a(x^2)", "f^y(1-x)", "I[x+y]"]
)
def test_a_bracket_is_a_factor(source):
    assert trees(source)[0].op == "mul"


def test_an_inverse_function_is_no_reciprocal():
    assert trees(r"\sigma^{-1}(p)")[0].text == r"\sigma^{-1}"


def test_t_is_a_power_where_a_sum_runs_up_to_it():
    assert meaning(r"\sum_{t=0}^{T} a + \gamma^T").args[1].op == "pow"
    assert meaning(r"\sum_{t=0}^{N} a + \gamma^T").args[1].op == "transpose"


@pytest.mark.parametrize(("spelling", "sign"), spellings.RELATIONS.items())
def test_every_spelling_of_a_relation(spelling, sign):
    assert parse(f"a {spelling} b", is_function).text == sign


@pytest.mark.parametrize(
    ("spelling", "sign"),
    [
        (r"\overset{(a)}{\le}", "≤"),
        (r"\stackrel{\text{def}}{=}", ":="),
        (r"\xlongequal[x]{y=1}", "="),
        (": =", ":="),
        ("< =", "≤"),
        ("&lt;", "<"),
        (r"\text{=}", "="),
        (r"\not\in", "∉"),
        ("＝", "="),
    ],
)
def test_relations_put_together(spelling, sign):
    assert parse(f"a {spelling} b", is_function).text == sign


@pytest.mark.parametrize(
    ("source", "mended"),
    [
        (r"[y - \log(1 + \exp(x)]", r"y - \log(1 + \exp(x))"),
        ("(a + b] c", "(a + b) c"),
        ("a + b) c", "(a + b) c"),
        (r"\frac{a}{b", r"\frac{a}{b}"),
    ],
)
def test_a_bracket_is_mended(source, mended):
    read = parse_row(only_row(f"$$u = {source}$$").tokens, is_function)
    assert read.mended
    assert meaning(mended) in map(essence, read.trees)


def test_an_interval_needs_no_mending():
    assert not parse_row(only_row(r"$x \in [0, 1)$").tokens, is_function).mended
