"""A formula → one spelling for all the ways to write it that no teacher would mark differently."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checker.findings import FindingError
from checker.reading.files import read_bytes, read_passages
from checker.reading.formulas import find_formulas
from checker.reading.rows import parse
from checker.reading.tree import Node, listed, number


@dataclass(frozen=True)
class Usage:
    """What an exercise's own formulas settle, so that a student need not repeat it."""

    ranges: frozenset[tuple[Node, Node]]  # an index, and the only bound up to which it runs from 1
    vectors: frozenset[str]  # the letters that stand in its inner products

    def plain(self, node: Node) -> Node:
        """The tree without brackets or known ranges, with terms in order and one form of inner product."""
        node = node.bare
        node = node.with_args(*map(self.plain, node.args))
        if node.op == "add":
            return node.with_args(*sorted(node.args, key=written_out))
        if node.op == "mul":
            return self._product(node)
        if (counted := _range(node)) and counted in self.ranges:
            return node.with_args(listed(counted[0]), listed(), node.args[2])
        return node

    def _product(self, product: Node) -> Node:
        """Factors keep their order, since they may be matrices."""
        factors, gaps = [product.args[0]], ""
        for gap, factor in zip(product.text, product.args[1:], strict=True):
            pair = _inner_product(factors[-1], gap, factor)
            if pair and {vector.text for vector in pair} <= self.vectors:
                factors[-1] = Node("fn", "inner", tuple(sorted(pair, key=written_out)))
            else:
                factors.append(factor)
                gaps += gap.replace("·", " ")
        return Node("mul", gaps, tuple(factors)) if gaps else factors[0]


def tree_of(latex: str) -> Node | None:
    r"""As in a step's reading, a bracket holds a name's arguments unless `\,` parts the two."""
    with suppress(FindingError):
        return parse(latex.replace(r"\,(", r"\cdot(").replace(r"\,\left(", r"\cdot\left("), lambda _: True)
    return None


def written_out(node: Node) -> str:
    """All of a tree but its place in the source."""
    return f"{node.op}:{node.text}({','.join(map(written_out, node.args))})"


@cache
def usage_of(statement: Path, given: tuple[str, ...]) -> Usage:
    trees = filter(None, map(tree_of, [*given, *_formulas_in(statement)]))
    bounds, vectors = defaultdict(set), set()
    for node in (node for tree in trees for node in tree.walk()):
        if counted := _range(node):
            bounds[counted[0]].add(counted[1])
        if node.op == "mul":
            pairs = filter(None, map(_inner_product, node.args, node.text, node.args[1:]))
            vectors |= {vector.text for pair in pairs for vector in pair if vector.text.islower()}
    ranges = {(index, uppers.pop()) for index, uppers in bounds.items() if len(uppers) == 1}
    return Usage(frozenset(ranges), frozenset(vectors))


def _formulas_in(path: Path) -> Iterator[str]:
    with suppress(FindingError):
        for formula in find_formulas(read_passages(path.name, read_bytes(path))):
            yield formula.passage.text[formula.start : formula.end]


def _range(node: Node) -> tuple[Node, Node] | None:
    """The i and N of a sum or product from i = 1 to N."""
    if node.op == "big":
        match node.args[0].args, node.args[1].args:
            case [Node("rel", "=", (index, first))], [upper] if first == number(1):
                return index, upper
    return None


def _inner_product(left: Node, gap: str, right: Node) -> tuple[Node, Node] | None:
    """The a and b of a·b or aᵀb."""
    if left.op == "transpose" and gap in " ·":
        left, gap = left.args[0], "·"
    is_pair = gap == "·" and all(side.op == "ref" and not side.is_call for side in (left, right))
    return (left, right) if is_pair else None
