"""The maximum entropy model, its Lagrangian and dual, and the bounds of improved iterative scaling."""

from dataclasses import replace
from fractions import Fraction

from checker.reading.tree import Node, bound_names, ref
from checker.topics.general import common
from checker.topics.information import (
    INPUT,
    LABEL,
    Outcomes,
    cardinality,
    distribution,
    entropies,
    probability,
    sizes,
    summed,
)
from checker.topics.logistic import FEATURE, SAMPLE
from checker.topics.meanings import (
    POSITIVE,
    Chooser,
    Domain,
    Landmark,
    Meaning,
    Table,
    Topic,
    filled,
    free,
    means,
)

_WEIGHTS = ("w", r"\omega", r"\theta", r"\lambda", r"\Lambda", r"\hat{w}", "w^{*}", r"\lambda^{*}", "v")
_EMPIRICAL = {
    r"\tilde{P}",
    r"\tilde{p}",
    r"\hat{P}",
    r"\hat{p}",
    r"\bar{P}",
    r"\bar{p}",
    r"\mathrm{emp}",
    r"\mathrm{data}",
}
_FEATURES = Table("f_{#1}(#2,#3)", (FEATURE, INPUT, LABEL), Domain(low=Fraction(0), closed=True))
_COUNTED = (
    r"\frac{\sum_s \mathbb{1}\{\mathrm{input}_s = A\} \mathbb{1}\{\mathrm{label}_s = B\}}{\mathrm{samples}}"
)
_BINARY = (
    r"binary|indicator|二值|\{ *0 *, *1 *\\?\}|\\begin\{cases\}\s*1"
    r"|0 ?(?:or|或) ?1|1 ?(?:or|或) ?0|(?<!between )\b0 and 1|0 ?[和与、/] ?1(?![\d.]| ?之间)"
)
_GAIN = r"\sum_i \delta_i E_{\tilde P}(f_i) + 1 - \sum_{x,y} \tilde P(x) P_w(y|x)"


def _prelude() -> list[Meaning]:
    return [
        *common(),
        *sizes(),
        free("w", Table("w", (FEATURE,)), "i", choice="*", option="component"),
        free(
            "w_t",
            Table("w^{(#1)}_{#2}", ("#iterate", FEATURE)),
            "ti",
            choice="*",
            option="iterate",
            standing="guess",
        ),
        free(r"\delta", Table(r"\delta", (FEATURE,)), "i"),
        free("f_i(x,y)", _FEATURES, "ixy"),
        free(r"\mathrm{fires}_i(x,y)", replace(_FEATURES, domain=Domain(among=(0, 1))), "ixy"),
        means("f(x,y) = f_1(x,y)", choice="f", option="one feature"),
        free("f(x,y)", _FEATURES, "ixy", choice="f", option="all features"),
        free(r"\phi(x,y)", _FEATURES, "ixy"),
        free(r"\mathrm{input}_i", Table("x", (SAMPLE,), Domain(place_on=INPUT)), "i"),
        free(r"\mathrm{label}_i", Table("y", (SAMPLE,), Domain(place_on=LABEL)), "i"),
        free(r"\mathrm{samples}", Table(SAMPLE)),
        means(r"x_i = \mathrm{input}_i", "guess"),
        means(r"y_i = \mathrm{label}_i", "guess"),
        free(r"\mathrm{data}_{x,y}", distribution(r"\tilde P(#1,#2)", INPUT, LABEL), "xy"),
        # The Lagrangian's P is any positive table, or a forgotten w_0 term would be invisible.
        free("P(y|x)", distribution("P(#2|#1)", INPUT, LABEL, sums_over=1), "xy", "P", "a distribution"),
        means("P(y|x) = P_w(y|x)", choice="P", option="the model"),
        free("P(y|x)", Table("P(#2|#1)", (INPUT, LABEL), POSITIVE), "xy", "P", "any table"),
        free("w_0", Table("w_0"), "", "w_0", "one multiplier"),
        free("w_0(x)", Table("w_0(#1)", (INPUT,)), "x", "w_0", "multiplier_per_x"),
        means(r"w_0 = 1 - \log Z_w(x)", choice="w_0", option="multiplier_solved"),
        *(
            free(f"{name}(x)", Table(f"{name}(#1)", (INPUT,)), "x")
            for name in (r"\mu", r"\gamma", r"\alpha", r"\nu", r"\beta")
        ),
        means(r"Z_w(x) = \sum_y \exp\sum_i w_i f_i(x,y)", "firm"),
        means("Z(w,x) = Z_w(x)", "firm"),
        means(r"P_w(y|x) = \frac{\exp\sum_i w_i f_i(x,y)}{Z_w(x)}", "firm"),
        means("P^*(y|x) = P_w(y|x)"),
        means(r"H(P) = -\sum_{x,y} \tilde P(x) P(y|x) \log P(y|x)", "firm"),
        means(
            r"L(P,w) = -H(P) + w_0 \cdot (1 - \sum_y P(y|x))"
            r" + \sum_i w_i \cdot (E_{\tilde P}(f_i) - E_P(f_i))",
            "soft",
        ),
        means(r"L(w) = \sum_{x,y} \tilde P(x,y) \log P_w(y|x)"),
        means(r"L_{\tilde P}(P) = \sum_{x,y} \tilde P(x,y) \log P(y|x)"),
        means(r"\Psi(w) = \sum_i w_i E_{\tilde P}(f_i) - \sum_x \tilde P(x) \log Z_w(x)"),
        means(r"f^\#(x,y) = \sum_i f_i(x,y)", "firm"),
        means(r"f^*(x,y) = \sum_i f_i(x,y)"),
        means(rf"A(\delta|w) = {_GAIN} \exp\sum_i \delta_i f_i(x,y)"),
        means(rf"B(\delta|w) = {_GAIN} \sum_i \frac{{f_i(x,y)}}{{f^\#(x,y)}} \exp(\delta_i f^\#(x,y))"),
    ]


def _probabilities(reference: Node, reading: Chooser) -> Node | None:
    """The empirical distribution, and the model's, which takes its inputs from the data."""

    def empirical(known: Outcomes) -> Node:
        if reading.mentioned & set("Nm") and reading.choose("data", ("any table", "counted")) == "counted":
            return filled(_COUNTED, A=known["x"], B=known["y"])
        return ref(r"\mathrm{data}", (known["x"], known["y"]))

    def modelled(known: Outcomes) -> Node:
        conditional = reference.with_slots(inputs=(known["y"],), given=(known["x"],))
        return filled(
            "A B", A=ref(r"\tilde{P}", (), (Node("rel", "=", (ref("X"), known["x"])),)), B=conditional
        )

    if reference.text == r"\tilde{P}" and reference.inputs:
        return probability(reference, empirical, "xy")
    if reference.text == "P" and reference.inputs:
        is_conditional = (
            len(reference.inputs) == 1 and reference.given and "x" not in reference.inputs[0].text.lower()
        )
        return None if is_conditional else probability(reference, modelled, "xy")
    return None


def _expectations(reference: Node, reading: Chooser) -> Node | None:
    """E_P(f) for the empirical distribution, the model's, or the one with weights w."""
    if (
        reference.text in ("P", r"\tilde{P}")
        and not reference.given
        and [node.text for node in reference.inputs] == ["f"]
    ):
        return ref("E", (reference.with_slots(inputs=()),), reference.inputs)  # p(f), as Berger writes it
    accented = reference.text in (r"\bar{E}", r"\tilde{E}", r"\hat{E}")
    drawn = [sub.args for sub in reference.subs if sub.op == "rel" and sub.text == "∼"]
    if reference.text == "E" and drawn and "x" in (reference.subs[0].names() - drawn[0][1].names()):
        if drawn[1:] and drawn[0][1].text not in _EMPIRICAL:  # only E_{x∼P̃, y∼P_w} is the model's
            return None
        reference = reference.with_slots(subs=(drawn[-1][1],))
    if not accented and (reference.text != "E" or len(reference.subs) != 1):
        return None
    quantity = reference.inputs[0] if reference.inputs else ref("f")
    under = reference.subs[0] if reference.subs else ref("P")
    if accented or under.text in _EMPIRICAL:
        return filled(r"\sum_{x,y} \tilde P(x,y) A", A=quantity)
    is_distribution = under.op == "ref" and under.text in ("P", "p", r"\mathrm{model}")
    model = ref("P", under.subs if is_distribution else (under,), (ref("y"),), (ref("x"),))
    if "Y" in quantity.names():  # E[f(x,Y)] averages over the label alone
        at = next((node.inputs[0] for node in quantity.walk() if node.is_call), ref("x"))
        labelled = quantity.rewritten(lambda node: ref("y°") if node.text == "Y" else None)
        return Node(
            "big",
            "sum",
            filled(
                r"\sum_{A} B C", A=ref("y°"), B=model.with_slots(inputs=(ref("y°"),), given=(at,)), C=labelled
            ).args,
        )
    return filled(r"\sum_{x,y} \tilde P(x) A B", A=model, B=quantity)


def _binary_features(reference: Node, reading: Chooser) -> Node | None:
    """Where the text says that features are 0 or 1, a step may use that."""
    if reference.text != "f" or len(reference.subs) != 1 or not reading.announces("features"):
        return None
    return (
        replace(reference, text=r"\mathrm{fires}")
        if reading.choose("features", ("non-negative", "binary")) == "binary"
        else None
    )


def _lagrangian_slope(node: Node, reading: Chooser) -> Node | None:
    """∂L/∂P(y|x) cell by cell, or as in the book: with its sums in place, or with w_0 weighted by P̃(x)."""
    if node.op != "derivative" or node.text or node.args[-1] != filled("P(y|x)"):
        return None
    function, plain = node.args[0], Node("derivative", "by cell", node.args)
    match reading.choose("slope", ("by cell", "sums_left_in", "multiplier_weighted")):
        case "sums_left_in":
            cell = ref("P", (), (ref("y°"),), (ref("x°"),))
            return summed(["x°", "y°"], Node("derivative", "", (function, cell)))
        case "multiplier_weighted":
            weighted = Node("let", "", (filled("w_0"), filled(r"\tilde P(x) w_0"), function))
            return Node("derivative", "by cell", (weighted, node.args[-1]))
        case _:
            return plain


def _inner_minimum(node: Node, reading: Chooser) -> Node | None:
    """The minimum of the Lagrangian over P is its value at P_w."""
    if node.op != "big" or node.text != "min" or bound_names(node)[:1] not in (["P"], ["p"]):
        return None
    objective = node.args[-1]
    if not objective.is_call or len(objective.inputs) != 2:
        return None
    return objective.with_slots(inputs=(filled("P_w"), objective.inputs[1]))


# Where P is a distribution the normalising term is 0, however it is written.
_LAGRANGIAN = Landmark(
    r"Lagrang|拉格朗日",
    frozenset((r"\tilde{P}", "E")),
    [
        rf"{one} H(P) {other} \sum_i w_i \cdot (E_{{\tilde P}}(f_i) - E_P(f_i))"
        for one in "-+"
        for other in "+-"
    ],
    {"P": ("a distribution",)},
)

MAXENT = Topic(
    "maxent",
    signs=(
        r"maximum entropy|maxent|log-linear|最大熵|\bIIS\b|迭代尺度|iterative scaling",
        r"Z_\{? *\\?[wlt]|[Pp]_\{?(?:w|\\lambda)",
        r"\\(?:wide)?(?:tilde|bar|hat) *\{? *[Pp]\}? *(?:\\left *)?[(}]",
        r"f(?:_\{?[ijk]\}?|\})? *(?:\\left *)?\( *x[^,=]{0,8}, *y|f\^\{?\\(?:#|sharp)",
    ),
    prelude=_prelude,
    rules=(_expectations, _probabilities, _binary_features, entropies),
    ruled=("P", r"\tilde{P}", "E", "H"),
    idioms=(_lagrangian_slope, _inner_minimum, cardinality),
    spellings=(_WEIGHTS, (r"\delta", r"\Delta", r"\Delta w", r"\Delta \lambda")),
    variables={"x": INPUT, "y": LABEL},
    sizes={"n": FEATURE, "N": SAMPLE},
    conventions={("features", option): _BINARY for option in ("non-negative", "binary")},
    equations=(
        r"E_P(f_i) = E_{\tilde P}(f_i)",
        r"E_P(f) = E_{\tilde P}(f)",
        r"\tilde P(x,y) = \tilde P(x) P(y|x)",
        r"\sum_y P(y|x) = 1",
        r"\sum_{x,y} \tilde P(x) P(y|x) f_i(x,y) \exp(\delta_i f^\#(x,y)) = E_{\tilde P}(f_i)",
    ),
    landmarks=(_LAGRANGIAN,),
    unknowns=(("P(#2|#1)", "w_0", "w_0(#1)", r"\delta"), ("P(#2|#1)", "w_0(#1)", "w")),
)
