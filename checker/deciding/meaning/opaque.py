"""What has no formula is a random smooth function of what it depends on, different in each world."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from checker.deciding.meaning.reading import Interpreting, Names
from checker.deciding.values.tensors import Tensor
from checker.deciding.values.terms import INFINITY, Term, add, fn, mul, neg, num, sum_over
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.tree import Node, free_names, kept
from checker.topics.meanings import UNSTATED, Domain, Table

HIDDEN = "?"  # starts the name of a table that stands in for something unknown, and is never shown
OPAQUE = 2 * HIDDEN  # and this, the name of one that stands for a part as it is spelt
_SLOPE = Domain(low=Fraction(1, 10), high=Fraction(9, 10))
_ENDS = {INFINITY: num(10**9), neg(INFINITY): num(-(10**9))}  # a wave has no value at infinity


@lru_cache(maxsize=4096)
def hidden(name: str, axes: tuple[str, ...] = (), domain: Domain = _SLOPE) -> Tensor:
    table = Table(HIDDEN + name, axes, domain)
    return Tensor(axes, lambda *indices: Term("cell", table, *indices))


def wave(name: str, arguments: Sequence[Tensor], axes: tuple[str, ...], at: Sequence[Term]) -> Term:
    """A positive function of the arguments. Each entry `at` of the `axes` is another one."""

    def weighted(weights: Tensor, value: Tensor, *places: Term) -> Term:
        if len(places) == len(value.axes):
            entry = value.at(*places)
            return mul(weights.at(*at, *places), _ENDS.get(entry, entry))
        return sum_over(value.axes[len(places)], lambda k: weighted(weights, value, *places, k))

    parts = [weighted(hidden(f"{name} {n}", axes + one.axes), one) for n, one in enumerate(arguments)]
    return fn("exp", fn("sin", add(hidden(f"{name} phase", axes).at(*at), *parts)))


def unknown_function(
    name: str, arguments: Sequence[Tensor], axes: tuple[str, ...] = (), domain: Domain = UNSTATED
) -> Tensor:
    """Of either sign, unless `domain` says otherwise."""

    def entry(*at: Term) -> Term:
        labels = (f"{name} {label}" for label in "ab")
        return add(
            *(mul(hidden(one, axes, domain).at(*at), wave(one, arguments, axes, at)) for one in labels)
        )

    return Tensor(axes, entry)


def opaque(it: Interpreting, node: Node, names: Names, axes: tuple[str, ...] = ()) -> Tensor:
    """A part that no rule covers. It is equal to itself and to nothing else, so it can confirm a step."""
    it.doubt("no_value", part=latex(node))
    arguments = []
    for symbol in _free_symbols(node):
        with suppress(FindingError):
            arguments.append(it.value(symbol, names))
    return unknown_function(HIDDEN + _spelling(node), arguments, axes)


@kept
def _free_symbols(node: Node) -> list[Node]:
    symbols = dict.fromkeys(part for part in node.walk() if part.op == "ref" and not part.inputs)
    return [symbol for symbol in symbols if symbol.names() <= free_names(node) and symbol is not node]


@kept
def _spelling(node: Node) -> str:
    """Unlike its LaTeX, this leaves out nothing."""
    node = node.bare
    return f"{node.op}{node.text}({','.join(map(_spelling, node.args))})"
