"""A wrong step is given its place, its kind of mistake, a fix that works and a counterexample that is one."""

import ast
import math
import re
from fractions import Fraction

import pytest
from sound_rows import ENTROPY, LOGISTIC, MATRICES, MAXENT, POSITIVE, SOFTMAX, SOUND, note, slipped, steps

from checker.deciding.repair import borrowing, edits, search
from reports.messages import LANGUAGES, catalogue

SIGNED = r"Logistic regression with $y_i\in\{-1,1\}$ and $L(w)=\sum_{i=1}^N\log(1+e^{-y_iw^Tx_i})$."
UPPER = (
    r"Labels are 0 or 1, $h(x)=\sigma(\theta^Tx)$ and "
    r"$J(\theta)=-\sum_{i=1}^m\left[y^{(i)}\log h(x^{(i)})+(1-y^{(i)})\log(1-h(x^{(i)}))\right]$."
)

# The kind of slip, what the text has said, the row with the span between «», and the fix.
SLIPS = [
    ("sign", "", "x-(y-z)=x-y«-»z", "+"),
    ("sign", "", r"\frac{d}{dx}\cos x=«\sin x»", r"-\sin x"),
    ("signs", "", "a-(b+c+d)=a-b«+c+»d", "-c-"),
    ("exponent_sign", "", r"1-\sigma(z)=\frac{1}{1+e^{«-»z}}", ""),
    ("difference_reversed", LOGISTIC, r"\nabla_wL=\sum_{i=1}^N(«y_i-p_i»)x_i", "p_i-y_i"),
    ("ratio_inverted", POSITIVE, r"\log a-\log b=\log«\frac{b}{a}»", r"\frac{a}{b}"),
    ("log_of_sum", MAXENT, r"Z_w(x)=\sum_y«\sum_i\exp» w_if_i(x,y)", r"\exp\sum_i"),
    ("series_wrong", "", r"e^{\sum_{i=1}^na_i}=«\sum»_{i=1}^n2e^{a_i}/2", r"\prod"),
    ("min_for_max", "", r"\frac{a+b+|a-b|}{2}=«\min»(a,b)", r"\max"),
    ("conditional_wanted", ENTROPY, r"H(X,Y)=H(X)+«H(X\mid Y)»", r"H(Y\mid X)"),
    ("marginal_wanted", ENTROPY, r"H(X)=-\sum_{x,y}p(x,y)\log «p(x,y)»", "p(x)"),
    ("joint_wanted", MAXENT, r"E_{\tilde P}(f_i)=\sum_{x,y}«\tilde P(x)»f_i(x,y)", r"\tilde P(x,y)"),
    ("distribution_wrong", MAXENT, r"\partial_{w_i}\log Z_w(x)=\sum_y«\tilde P(y|x)»f_i(x,y)", "P_{w}(y|x)"),
    (
        "distribution_wrong",
        MAXENT,
        r"\sum_{x,y}\tilde P(x,y)\sum_iw_if_i(x,y)=\sum_iw_i«E_{P_w}(f_i)»",
        r"E_{\tilde P}(f_i)",
    ),
    ("ratio_inverted", "", r"\frac{d}{dx}e^{x/s}=«s»e^{x/s}", r"\frac{1}{s}"),
    ("number_wrong", "", "(2a-3b)^2=4a^2-12ab+«3»b^2", "9"),
    ("complement", LOGISTIC, r"\nabla^2L=\sum_{i=1}^Np_i«p_i»x_ix_i^T", "(1-p_i)"),
    ("index_missing", LOGISTIC, r"\nabla_wL=\sum_i(p_i-y_i)«x»", "x_i"),
    ("symbol_wrong", UPPER, r"\partial_{\theta_j}J=\sum_{i=1}^m(h(x^{(i)})-y^{(i)})«\theta_j»", "x^{(i)}_j"),
    ("index_wrong", SOFTMAX, r"\frac{\partial\log p_k}{\partial z_j}=\delta_{jk}-«p_k»", "p_j"),
    ("index_wrong", MAXENT, r"Z_w(x)=\sum_y\exp\sum_{i=1}^nw_i«f_x(x,y)»", "f_i(x,y)"),
    ("argument_missing", MAXENT, r"\sum_y2f_i(x,y)=2\sum_y«f_i(x)»", "f_i(x,y)"),
    ("factor_missing", MAXENT, r"Z_w(x)=\sum_y\exp\sum_i«w_i»", "w_i f_{i}(x, y)"),
    ("index_missing", UPPER, r"\nabla J=\sum_{i=1}^m(h(«x»)-y^{(i)})x^{(i)}", "x^{(i)}"),
    ("index_extra", LOGISTIC, r"\nabla_wL=\sum_i(p_i-y_i)«x_{i,1}»", "x_i"),
    ("symbol_wrong", LOGISTIC, r"\nabla^2L=\sum_{i=1}^Np_i(1-«y_i»)x_ix_i^T", "p_i"),
    ("variable_wrong", "", r"\frac{\partial(x^2y^3+x)}{\partial «x»}=3x^2y^2", "y"),
    ("bracket", LOGISTIC, r"\nabla_wL=\sum_{i=1}^N«p_i-y_i»x_i", "(p_i-y_i)"),
    ("bracket", "", "ab+ac+d=a(b+c«+d)»", ")+d"),
    ("bracket", LOGISTIC, r"L(w)=-\sum_i[y_i\log p_i+(1-y_i)«(1-\log p_i)»]", r"\log(1-p_i)"),
    ("term_extra", "", "(x+1)(x-1)=x^2«+2x»-1", ""),
    ("term_missing", "", "(a+b)^2=«a^2+b^2»", "a^2+b^2 + 2 a b"),
    ("factor_extra", LOGISTIC, r"\nabla_wL=\sum_{i=1}^N(p_i-y_i)«p_i(1-p_i)»x_i", ""),
    ("factor_missing", "", r"\frac{d}{dx}\sin(x^2)=«\cos(x^2)»", r"2 x \cos(x^2)"),
    ("factor_missing", SIGNED, r"\nabla L=-\sum_{i=1}^N\frac{«x_i»}{1+e^{y_iw^Tx_i}}", "x_i y_i"),
    ("divisor_missing", "", r"\frac{d}{dx}\log(1+x^2)=«2x»", r"\frac{1}{1+x^2} \cdot 2x"),
    ("count_missing", "", r"\sum_{i=1}^n(x_i+c)=\sum_{i=1}^nx_i+«c»", "n c"),
    ("constant_missing", "", r"\tanh z=2\sigma(«z»)-1", "2z"),
    ("number_wrong", "", "(a+b)^5=a^5+5a^4b+«7»a^3b^2+10a^2b^3+5ab^4+b^5", "10"),
    ("arithmetic", "", r"\ln 2\approx«0.301»", "0.693"),
    ("power_wrong", "", r"\frac{d}{dx}x^5=5«x^{5}»", "x^{4}"),
    ("power_missing", LOGISTIC, r"L(w)=-\log\prod_{i=1}^N«p_i»(1-p_i)^{1-y_i}", "p_i^{y_i}"),
    ("transpose", LOGISTIC, r"\nabla^2L=\sum_{i=1}^Np_i(1-p_i)«x_i^Tx_i»", "x_ix_i^T"),
    ("factor_order", MATRICES, "(AB)^T=«A^TB^T»", "B^TA^T"),
    ("inverse_missing", MATRICES, "(AB)^{-1}=B^{-1}«A»", "A^{-1}"),
    ("sum_extra", MAXENT, r"\log P_w(y|x)=\sum_iw_if_i(x,y)-«\sum_x»\log Z_w(x)", ""),
    ("sum_missing", LOGISTIC, r"\nabla_wL=«(p_i-y_i)x_i»", r"\sum_i (p_i-y_i)x_i"),
    ("sum_range", MAXENT, r"Z_w(x)=«\sum_{x,y}»\exp\sum_iw_if_i(x,y)", r"\sum_{y}"),
    ("log_missing", MAXENT, r"\log P_w(y|x)=\sum_iw_if_i(x,y)-«Z_w(x)»", r"\log Z_w(x)"),
    ("function_missing", "", r"\frac{\sigma(z)}{1-\sigma(z)}=«z»", "e^{z}"),
    ("function_extra", "", r"\frac{d}{dx}\frac{x^2}{2}=«\sin x»", "x"),
    ("function_wrong", "", r"\frac{d}{dx}\sin x=«\sin» x", r"\cos"),
    ("product_for_sum", POSITIVE, r"\log(ab)=«\log a\log b»", r"\log a+\log b"),
    ("sum_for_product", "", "e^{a+b}=e^a«+»e^b", r"\cdot "),
    ("labels_mixed", SIGNED, r"\nabla L=\sum_i(\sigma(w^Tx_i)-«y_i»)x_i", r"\frac{1+y_i}{2}"),
    ("absolute_value", r"Let $x\in\mathbb R$.", r"\sqrt{x^2}=«x»", "|x|"),
    ("direction", POSITIVE, r"\log a«\ge» a-1", r"\le"),
    ("number_wrong", "", r"e^x\ge«2»+x", "1"),
    ("strict", r"Let $x\in\mathbb R$.", "e^x«>»1+x", r"\ge"),
    ("miscopied", "", r"(a^2+3b)(c+1)=(a^2+3b)c+«\cos c»", "a^2+3b"),
    ("two", LOGISTIC, r"\nabla_wL=\sum_{i=1}^N«(y_i-p_i)x»", "(p_i-y_i)x_i"),
]


def offsets(text, span):
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    return starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1


def marked(text, step):
    start, end = offsets(text, step.span)
    return f"{text[:start]}«{text[start:end]}»{text[end:]}"


def mended(text, step):
    start, end = offsets(text, step.span)
    return text[:start] + step.fix + text[end:]


def unmarked(text):
    return re.sub("[«»]", "", text)


@pytest.mark.parametrize(("kind", "said", "row", "fix"), SLIPS, ids=[slip[0] for slip in SLIPS])
def test_a_slip_is_placed_named_and_mended(kind, said, row, fix):
    text = unmarked(note(said, row))
    step = steps(text)[-1]
    assert step.verdict == "wrong"
    assert (step.mistake.code, marked(text, step), step.fix) == (f"slip_{kind}", note(said, row), fix)
    assert steps(mended(text, step))[-1].verdict == "right"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_kind_of_slip_has_wording_and_a_row_that_draws_it(lang):
    drawn = {f"slip_{kind}" for kind, *_ in SLIPS}
    listed = [kind for stage in edits.COMMON + edits.RARER for kind, *_ in stage] + list(borrowing.USES)
    assert {f"slip_{kind}" for kind in listed} <= drawn
    assert drawn <= catalogue(lang).keys()


@pytest.mark.parametrize(
    "text",
    [
        "(x+1)**2 = «x**3» + 2*x + 1",
        "$(x+1)² = x² + «x» + 1$",
        "$\\newcommand{\\sq}[1]{#1^2}$\n$$(a-b)^2=\\sq{a}«+»2ab+\\sq{b}$$",
        "> $$\\begin{aligned}\n> (a+b)^3 &= a^3+3a^2b \\\\\n> &\\quad «-»3ab^2+b^3\n> \\end{aligned}$$",
        r"$$(a+b)c=\color{red}{ac}«-»\mathbf{b}c \tag{3}$$",
        r"$$(a+b)^2=\underbrace{a^2+b^2}_{\text{squares}}«-»2ab$$",
        r"$$\frac{1}{2}x+\frac{1}{4}x=\frac3«5»x$$",
        r"$$\alpha(\beta+1)=\beta«\beta»+\alpha$$",
    ],
)
def test_a_fix_fits_however_the_row_is_typed(text):
    step = steps(unmarked(text))[-1]
    assert marked(unmarked(text), step) == text
    assert steps(mended(unmarked(text), step))[-1].verdict == "right"


@pytest.mark.parametrize(
    "row",
    [
        r"7a^3+\sin(x+b)+c^2=7a^3+«\tan(x^5)\cosh b»+c^2",
        r"\frac{d}{dx}(x^4+\sin(2x)e^{x}+x^2)=4x^3+«\tan(x^5)\cosh x»+2x",
        r"\frac{\sin(x+b)}{1+c^2}=\frac{«\tan(x^5)\cosh b»}{1+c^2}",
    ],
)
def test_without_a_fix_what_agrees_is_still_left_out(row):
    text = unmarked(note("", row))
    step = steps(text)[-1]
    assert (step.verdict, step.fix, step.mistake) == ("wrong", None, None)
    assert marked(text, step) == note("", row)


def test_a_search_that_runs_out_keeps_the_verdict_and_a_span(monkeypatch):
    monkeypatch.setattr(search, "MAX_PROBES", 2)
    step = steps(note("", "(a+b)^2=a^2+ab+b^2"))[-1]
    assert (step.verdict, step.fix) == ("wrong", None)
    assert step.span is not None


def test_a_fault_in_the_search_costs_only_the_fix(monkeypatch):
    monkeypatch.setattr(search, "candidates", None)
    step = steps(note("", "(a+b)^2=a^2+ab+b^2"))[-1]
    assert (step.verdict, step.fix, step.remarks[0].code) == ("wrong", None, "explanation_failed")
    assert step.span and step.counterexample


def test_a_fix_rests_on_what_had_been_said_by_then():
    text = "$u=x^2$\n$$u+u=3x^2$$\n# Later\n$u=x^3$\n"
    assert [step.fix for step in steps(text)] == [None, "2", None]


@pytest.mark.parametrize(("said", "left", "right"), SOUND)
def test_every_fix_makes_its_step_right(said, left, right):
    fixes = 0
    for row in slipped(right, seed=1, count=4):
        text = note(said, f"{left}={row}")
        step = steps(text)[-1]
        assert not step.remarks, row
        if step.fix is not None:
            fixes += 1
            assert steps(mended(text, step))[-1].verdict == "right", row
    assert fixes


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def residuals(values):
    """Each sample with p_i - y_i."""
    samples = [values[f"x_{{{i}}}"] for i in range(1, values["N"] + 1)]
    scores = [sum(w * x for w, x in zip(values["w"], sample, strict=True)) for sample in samples]
    return [(x, sigmoid(z) - y) for x, z, y in zip(samples, scores, values["y"], strict=True)]


def gradient(values, power):
    return tuple(sum(r**power * x[j] for x, r in residuals(values)) for j in range(len(values["w"])))


def entropy(*chances):
    return -sum(p * math.log(p) for p in chances)


def joint(values):
    return [row for name, row in values.items() if name.startswith("P(")]


def number(text):
    tree = ast.parse(text, mode="eval").body
    if isinstance(tree, ast.Tuple):
        return tuple(number(ast.unparse(item)) for item in tree.elts)
    value = Fraction(text.replace(" ", ""))
    return int(value) if value.denominator == 1 else float(value)


# A wrong row, and its two sides worked out afresh from the values shown.
WORKED = [
    ("", "(a+b)^2=a^2+b^2", lambda v: ((v["a"] + v["b"]) ** 2, v["a"] ** 2 + v["b"] ** 2)),
    ("", r"\sigma(-z)=-\sigma(z)", lambda v: (sigmoid(-v["z"]), -sigmoid(v["z"]))),
    (POSITIVE, r"\sqrt{ab}\ge\frac{a+b}{2}", lambda v: (math.sqrt(v["a"] * v["b"]), (v["a"] + v["b"]) / 2)),
    (
        "",
        r"\left(\sum_{i=1}^nx_i\right)^2=\sum_{i=1}^nx_i^2",
        lambda v: (sum(v["x"]) ** 2, sum(x * x for x in v["x"])),
    ),
    (LOGISTIC, r"\nabla_wL=\sum_{i=1}^N(p_i-y_i)^2x_i", lambda v: (gradient(v, 1), gradient(v, 2))),
    (
        ENTROPY,
        "H(X,Y)=2H(X)",
        lambda v: (entropy(*sum(joint(v), ())), 2 * entropy(*map(sum, joint(v)))),
    ),
]


@pytest.mark.parametrize(("said", "row", "sides"), WORKED)
def test_a_counterexample_can_be_redone_from_its_small_values(said, row, sides):
    shown = steps(note(said, row))[-1].counterexample
    left, right = sides({name: number(text) for name, text in shown.values.items()})
    assert number(shown.left) == pytest.approx(left, rel=1e-3)
    assert number(shown.right) == pytest.approx(right, rel=1e-3)
    assert left != pytest.approx(right, rel=0.02)
    assert all(len(digits) <= 3 for text in shown.values.values() for digits in re.findall(r"\d+", text))
