"""Logistic regression with two classes, and the logistic distribution."""

import re

from checker.reading.tree import Node
from checker.topics.general import common
from checker.topics.meanings import (
    POSITIVE,
    Chooser,
    Domain,
    Meaning,
    Table,
    Topic,
    entry_or_column,
    filled,
    free,
    means,
)

SAMPLE, FEATURE = "#sample", "#feature"
WEIGHT_LETTERS = (
    "w",
    r"\omega",
    r"\theta",
    r"\beta",
    "W",
    r"\hat{w}",
    r"\hat{\theta}",
    r"\hat{\beta}",
    "w^{*}",
    r"\theta^{*}",
)
INPUT_LETTERS = ("x", r"\hat{x}", r"\tilde{x}", "x^{*}")
LABELS = {"labels_zero_one": Domain(among=(0, 1)), "labels_signed": Domain(among=(-1, 1))}
_ZERO_ONE = r"\{ *0 *, *1 *(?:\\right)?\\?\}|\{ *1 *, *0 *\\?\}|\b0/1\b|0 (?:or|and) 1|0 ?[或和与] ?1"
_OR = " ?(?:or|and|或|和|/) ?"
_SIGNED = rf"[-−]1 *, *\+?1\b|\b1 *, *[-−]1\b|± ?1|\\pm ?1|[-−]1{_OR}\+?1|1{_OR}[-−]1|正负 ?[1一]"
_LOG_LIKELIHOOD = r"\sum_i \log P(y_i|x_i)"
_OBJECTIVES = {
    "as_total_loss": f"-{_LOG_LIKELIHOOD}",
    "as_log_likelihood": _LOG_LIKELIHOOD,
    "as_mean_loss": rf"-\frac{{{_LOG_LIKELIHOOD}}}{{\mathrm{{samples}}}}",
    "as_mean_log_likelihood": rf"\frac{{{_LOG_LIKELIHOOD}}}{{\mathrm{{samples}}}}",
    "as_likelihood": r"\prod_i P(y_i|x_i)",
    "as_one_loss": r"-\log P(y|x)",
    "as_one_log_likelihood": r"\log P(y|x)",
}


def inputs() -> list[Meaning]:
    """A new input x, the samples x_i, and the matrix X of them."""
    samples = Table("x", (SAMPLE, FEATURE), one_at_zero=True)
    return [
        free("x_i", samples, "ij", choice="*", option="sample"),
        free("x", Table("x^{new}", (FEATURE,), one_at_zero=True), "j", choice="*", option="component"),
        free("x_i", Table("x", (SAMPLE,)), "i", choice="*", option="one number each"),
        free("x", Table("x^{new}"), choice="*", option="one number"),
        free("x_{j,i}", samples, "ij", choice="*", option="component first"),
        free(r"\phi_i", samples, "ij"),
        *(free(name, samples, "ij", choice="layout", option="rows") for name in ("X", r"\Phi")),
        free("X", samples, "ji", choice="layout", option="columns"),
        means(r"\phi = x", "guess"),
    ]


def _prelude() -> list[Meaning]:
    meanings = [
        *common(),
        *inputs(),
        free("w", Table("w", (FEATURE,)), "j", choice="*", option="component"),
        free(
            "w_t",
            Table("w^{(#1)}_{#2}", ("#iterate", FEATURE)),
            "tj",
            choice="*",
            option="iterate",
            standing="guess",
        ),
        free("b", Table("b")),
        free(r"\mathrm{samples}", Table(SAMPLE)),
        means(r"P(1|x) = \sigma(w \cdot x + b)"),
        means("P(0|x) = 1 - P(1|x)", "firm"),
        means("P(-1|x) = 1 - P(1|x)", "firm"),
        means("P(C_1|x) = P(1|x)"),
        means("P(C_2|x) = 1 - P(C_1|x)"),
        means(r"P(y|x) = \begin{cases} P(1|x) & y = 1 \\ 1 - P(1|x) & y \ne 1 \end{cases}"),
        *(means(f"{name}(x) = P(1|x)") for name in (r"\pi", "h_w", r"h_\theta", "P", "p_1")),
        means("p_0(x) = P(0|x)"),
        means("p_i = P(1|x_i)", choice="*", option="sample"),
        *(means(f"p_{label} = P({label}|x)", choice="*", option="class") for label in "01"),
        means(r"\pi_i = P(1|x_i)"),
        *(
            means(f"{name}_i = P(1|x_i)", "guess")
            for name in (r"\mu", r"\hat{y}", "h", "a", r"\sigma", r"\hat{p}")
        ),
        *(means(f"{name} = P(1|x)", "guess") for name in (r"\hat{y}", "a", r"\hat{p}")),
        *(means(rf"{name}(z) = \sigma(z)", "guess") for name in ("g", r"\phi", "S")),
        means(r"z_i = w \cdot x_i + b", "guess"),
        means(r"z = w \cdot x + b", "guess"),
        means(r"H = \nabla^2 L(w)", "guess"),
        means(r"g = \nabla L(w)", "guess"),
        *(free(name, Table(name, (FEATURE,)), "j") for name in ("v", r"\Delta w")),
        *(free(name, Table(name, (FEATURE,)), "j", standing="guess") for name in ("u", "d", r"\delta")),
    ]
    for option, domain in LABELS.items():
        for name in "yt":
            meanings.append(free(f"{name}_i", Table("y", (SAMPLE,), domain), "i", "labels", option))
            meanings.append(free(name, Table("y^{new}", (), domain), "", "labels", option))
    for option, body in _OBJECTIVES.items():
        for name in ("L", "J", "l", r"\ell", r"\mathcal{L}", "E"):
            meanings.append(means(f"{name}(w) = {body}", "guess", f"objective {name}", option))
    return meanings


def _bias(reference: Node, reading: Chooser) -> Node | None:
    """A step that never writes b, or that writes extended vectors, may have absorbed it into w."""
    if not (reference.is_letter and reference.text == "b"):
        return None
    may_be_absorbed = "b" not in reading.mentioned or reading.has_extended_vectors
    return (
        filled("0")
        if may_be_absorbed and reading.choose("bias", ("absorbed", "apart")) == "absorbed"
        else None
    )


def _stacked_labels(reference: Node, reading: Chooser) -> Node | None:
    """Beside the matrix X or a transpose, y is the column of all labels."""
    if (
        reference.is_letter
        and reference.text in "yt"
        and not reading.is_bounded(reference.text)
        and reading.choose("bare y", entry_or_column(reading)) == "all entries"
    ):
        return Node("stack", "", (filled(f"{reference.text}_i"), filled("i")))
    return None


def _called_sigmoid(name: str) -> str:
    symbol, words = (
        rf"(?<![A-Za-z]){re.escape(name)}(?:\(\w\))?\$?",
        r"(?:[Ss]igmoid|logistic function|对数几率函数)",
    )
    called = r" ?(?:is|be|denotes|为|是|表示)[^.。$]{0,12}"
    return rf"{symbol}{called}{words}|{words}(?: function| ?函数)? ?\$?{symbol}"


LOGISTIC = Topic(
    "logistic",
    signs=(
        r"logistic(?! distribution)|sigmoid|逻辑(?:斯[谛蒂特])?回归|对数几率|log-odds|\blabels\b|标签",
        r"\\sigma *(?:\\left)?\(|σ\(|\\pi *(?:\\left)?\(|h_\{?\\theta",
        r"[Yy] *= *[01] *(?:\||\\mid)|1 *- *[yt](?:_|\^)|1 *\+ *(?:\\?exp|e\^|\\mathrm\{e\})",
    ),
    prelude=_prelude,
    rules=(_bias, _stacked_labels),
    spellings=(WEIGHT_LETTERS, INPUT_LETTERS),
    sizes={"N": SAMPLE, "m": SAMPLE, "n": SAMPLE, "M": SAMPLE, "D": FEATURE},
    conventions={
        ("labels", "labels_zero_one"): _ZERO_ONE,
        ("labels", "labels_signed"): _SIGNED,
        **{(f"name {name}", "the topic's"): _called_sigmoid(name) for name in ("g", r"\phi", "S")},
        ("layout", "rows"): r"\^\{ *[Nm] *\\times *\(?[dDnp]\b",
        ("layout", "columns"): r"\^\{ *[dDp] *\\times *[Nnm]\b",
    },
)


def _distribution() -> list[Meaning]:
    return [
        *common(),
        free(r"\mu", Table(r"\mu")),
        free(r"\gamma", Table(r"\gamma", (), POSITIVE)),
        means(r"F(x) = \frac{1}{1+e^{-(x-\mu)/\gamma}}"),
        means("f(x) = F'(x)"),
    ]


DISTRIBUTION = Topic(
    "distribution",
    signs=(
        r"logistic distribution|逻辑斯[谛蒂特]分布|verhulst",
        r"x *- *(?:\\mu|μ) *[)}] *[/{] *(?:\\gamma|γ|s\b)",
    ),
    prelude=_distribution,
    spellings=((r"\gamma", "s"),),
)
