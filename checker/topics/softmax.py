"""Logistic regression with K classes."""

from checker.reading.tree import Node
from checker.topics.general import common
from checker.topics.logistic import FEATURE, INPUT_LETTERS, SAMPLE, WEIGHT_LETTERS, inputs
from checker.topics.meanings import Chooser, Domain, Meaning, Table, Topic, filled, free, means

CLASS = "#class"


def _prelude() -> list[Meaning]:
    label = Domain(place_on=CLASS)
    return [
        *common(),
        *inputs(),
        free(r"\mathrm{weights}_k", Table("w", (CLASS, FEATURE)), "kj"),
        means(r"w_k = \mathrm{weights}_k", choice="vectors", option="K"),
        means(r"w_k = \mathbb{1}\{k < \mathrm{classes}\} \mathrm{weights}_k", choice="vectors", option="K-1"),
        free(r"\mathrm{classes}", Table(CLASS)),
        free("b_k", Table("b", (CLASS,)), "k"),
        free("z", Table("z", (CLASS,)), "k"),
        free(r"\mathrm{label}_i", Table("y", (SAMPLE,), label), "i"),
        free(r"\mathrm{label}", Table("y^{new}", (), label)),
        means(r"y_i = \mathrm{label}_i", choice="y", option="one label"),
        means(r"y_k = \mathbb{1}\{\mathrm{label} = k\}", choice="y", option="one-hot"),
        means(r"y = \mathrm{label}"),
        means(r"t_k = \mathbb{1}\{\mathrm{label} = k\}"),
        *(means(rf"{name}_{{i,k}} = \mathbb{{1}}\{{\mathrm{{label}}_i = k\}}") for name in "yt"),
        means(r"P(k|x) = \frac{e^{w_k \cdot x}}{\sum_j e^{w_j \cdot x}}"),
        means("P(C_k|x) = P(k|x)"),
        *(means(f"{name}_{{i,k}} = P(k|x_i)", "guess") for name in ("p", r"\mu", r"\hat{y}", r"\pi")),
        *(
            means(rf"{name}_k = \frac{{e^{{z_k}}}}{{\sum_j e^{{z_j}}}}", "guess")
            for name in ("p", r"\hat{y}")
        ),
    ]


def _one_hot_column(reference: Node, reading: Chooser) -> Node | None:
    if (
        reference.is_letter
        and reference.text in "yt"
        and reading.choose("bare y", ("one label", "column")) == "column"
    ):
        return Node("stack", "", (filled("t_k"), filled("k")))
    return None


SOFTMAX = Topic(
    "softmax",
    signs=(
        r"softmax|multinomial|multi-?class|one-hot|多项|多类|多分类",
        r"[Yy] *= *[kKcj] *(?:\||\\mid)",
        r"(?:w|\\theta)\}?_\{?(?:[kc]\}? *(?:\\cdot|\^)|[jl]\}?\^\{?(?:T|\\top))",
    ),
    prelude=_prelude,
    rules=(_one_hot_column,),
    spellings=(WEIGHT_LETTERS, INPUT_LETTERS),
    sizes={"K": CLASS, "C": CLASS, "N": SAMPLE, "m": SAMPLE, "n": SAMPLE},
)
