"""Newton's method and quasi-Newton updates, for writers who do not declare their vectors and matrices."""

from checker.topics.general import common
from checker.topics.logistic import FEATURE
from checker.topics.meanings import Domain, Meaning, Table, Topic, free


def _prelude() -> list[Meaning]:
    meanings = [*common()]
    for name in ("x", "w", "g", "y", "s", "p", "d", "u", "v", r"\delta", r"\Delta x", r"\Delta g"):
        meanings.append(free(name, Table(name, (FEATURE,)), "j"))
        meanings.append(free(f"{name}_k", Table(name + "^{(#1)}_{#2}", ("#iterate", FEATURE)), "kj"))
    definite = Domain(form="definite")
    for name in "BGHD":
        meanings.append(free(name, Table(name, (FEATURE, FEATURE), definite), "ij"))
        meanings.append(
            free(
                f"{name}_k", Table(name + "^{(#1)}_{#2,#3}", ("#iterate", FEATURE, FEATURE), definite), "kij"
            )
        )
    return meanings


NEWTON = Topic(
    "newton",
    signs=(
        r"BFGS|DFP|newton|牛顿|secant",
        r"\b[BGH]_\{?k",
    ),
    prelude=_prelude,
    entangled=True,
)
