"""The values of a row and of each piece of it in a few fixed worlds, to recognise them in other rows."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, wraps
from itertools import islice, pairwise
from math import isfinite
from typing import Any, TypeVar

from flint import arb, ctx

from checker.deciding.meaning.interpret import Interpreter
from checker.deciding.meaning.patterns import as_reference
from checker.deciding.meaning.reading import Names
from checker.deciding.meaning.scope import Scope
from checker.deciding.values.axes import Layout
from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.tensors import Tensor
from checker.deciding.values.terms import ONE, Term
from checker.deciding.values.worlds import Budget, World
from checker.findings import FindingError
from checker.reading.tree import Node

T = TypeVar("T")
Values = tuple[float, ...]  # one for each world

WORLDS = 4  # so that each of two labels occurs twice
LENGTH = 3
_PRECISION = 128
_MOST_NODES = 3000  # names that are defined by one another can go round, or double a formula again and again
_OPERATIONS = 30_000  # to read one row, which is far less than a step may use
_BUDGET = Budget()


@lru_cache(maxsize=64)
def _worlds(layout: Layout) -> list[World]:
    return [World(layout, seed, "plain", _BUDGET) for seed in range(WORLDS)]


def values_of(term: Term, layout: Layout, indices: Mapping[object, int] | None = None) -> Values | None:
    """Each free index is 1 unless it is given, so its letter does not matter. None if never defined."""
    _BUDGET.left = 10 * _OPERATIONS
    at = {index: (indices or {}).get(index, 1) for index in term.free}
    worlds = _worlds(layout)
    for seed, world in enumerate(worlds):
        if not world.may_be_shared:
            worlds[seed] = World(layout, seed, "plain", _BUDGET)
    try:
        with ctx.workprec(_PRECISION):
            balls = [arb(evaluate(term, world, at)) for world in worlds]
    except FindingError:
        return None
    values = tuple(0.0 if ball.is_finite() and ball.contains(0) else float(ball) for ball in balls)
    return values if any(map(isfinite, values)) else None


@lru_cache(maxsize=8192)
def rounded(values: Values) -> tuple[str, ...]:
    """Equal for equal values. The odd factor keeps the worlds' short fractions away from ties."""
    return tuple(f"{value * 0.7310585786300049 + 0.0:.9g}" for value in values)


@lru_cache(maxsize=8192)
def up_to_factor(values: Values) -> tuple[str, ...]:
    unit = next((value for value in values if value and isfinite(value)), 1)
    return rounded(tuple(value / unit for value in values))


@lru_cache(maxsize=8192)
def is_constant(values: Values) -> bool:
    return len(set(rounded(values))) == 1


class _Recorder(Interpreter):
    """Keeps the value of every node that it reads, with the names that were bound there."""

    read: dict[int, tuple[Node, Tensor, Names]]

    def value(self, node: Node, names: Names) -> Tensor:
        tensor = super().value(node, names)
        self.read.setdefault(id(node), (node, tensor, names))
        return tensor


def once_per_node(work: Callable[["Probe", Node], T]) -> Callable[["Probe", Node], T]:
    """A row is compared with many others, and shared by all students who write it."""

    @wraps(work)
    def remembered(row: "Probe", node: Node) -> T:
        if (key := (work, id(node))) not in row.found:
            row.found[key] = node, work(row, node)  # with the node, so that its id stays its own
        result: T = row.found[key][1]
        return result

    return remembered


class Probe:
    """One row under one reading. `statement` is the scope before the student defined anything."""

    def __init__(
        self, scope: Scope, statement: Scope, tree: Node, choices: Mapping[str, str] | None = None
    ) -> None:
        self.scope, self.statement, self.tree = scope, statement, tree
        self.written = tree  # with its places in the student's own text
        self._values: dict[object, Values | None] = {}  # of a node, by its id, or of a run of factors
        self.found: dict[object, Any] = {}  # see `once_per_node`
        # A row with a slip such as a dropped argument may still be working, so it is read as in free notes.
        self.tensor = self._read(scope, choices or {}) or self._read(
            replace(scope, frozen=False), choices or {}
        )
        self._looks_through = True
        self._looks_through = len(self.walk()) < _MOST_NODES

    def _read(self, scope: Scope, choices: Mapping[str, str]) -> Tensor | None:
        self.reading = _Recorder(scope, scope.topics[0], choices, [self.tree])
        self.reading.read = {}
        scope.budget.left = _OPERATIONS
        try:
            return self.reading.value(self.tree, {})
        except (FindingError, RecursionError):
            return None

    def written_as(self, tree: Node) -> "Probe":
        """For an equal tree in another place, which then need not be read again."""
        twin = copy(self)
        twin.written = tree
        return twin

    @cached_property
    def layout(self) -> Layout:
        """Every axis has the same length, so that rows with different axes meet the same values."""
        extents = self.reading.axes.layout(False)
        return tuple(replace(one, exactly=one.exactly or max(LENGTH, one.at_least)) for one in extents)

    @property
    def values(self) -> Values | None:
        return self.values_at(self.tree)

    @cached_property
    def key(self) -> tuple[str, ...] | None:
        """Shared by rows of equal value, and by a vector and its general entry."""
        return rounded(self.values) if self.values else None

    @property
    def is_constant(self) -> bool:
        return is_constant(self.values or ())

    @property
    def has_either_sign(self) -> bool:
        return any(node.op == "neg" and node.text for node in self.walk())

    @property
    def free_indices(self) -> list[str]:
        return sorted(map(str, self.tensor.at(*[ONE] * self.tensor.rank).free)) if self.tensor else []

    def values_at(self, node: Node) -> Values | None:
        """The values of a piece of the row; of a vector or matrix, those of its first entry."""
        if id(node) not in self._values:
            found = self.reading.read.get(id(node)) or self.reading.read.get(id(node.bare))
            self._values[id(node)] = found and self._first_entry(found[1])
        return self._values[id(node)]

    def _first_entry(self, tensor: Tensor) -> Values | None:
        try:
            return values_of(tensor.at(*[ONE] * tensor.rank), self.layout)
        except FindingError:
            return None

    def rank_at(self, node: Node) -> int:
        found = self.reading.read.get(id(node))
        return found[1].rank if found else 0

    def values_of_run(self, product: Node, start: int, stop: int) -> Values | None:
        """The values of some neighbouring factors of a product of vectors and matrices."""
        key = id(product), start, stop
        if key not in self._values:
            self._values[key] = self._read_run(product, start, stop)
        return self._values[key]

    def _read_run(self, product: Node, start: int, stop: int) -> Values | None:
        run = Node("mul", product.text[start : stop - 1], product.args[start:stop])
        self.scope.budget.left = _OPERATIONS
        self.reading.open_sums = _MOST_NODES  # a sum in the run must not bind the index of one around it
        try:
            return self._first_entry(self.reading.value(run, self.reading.read[id(product)][2]))
        except (FindingError, KeyError):
            return None

    def ingredients(self) -> Iterator[Values]:
        """The values of all that the row is made of, down through every definition."""
        nodes = [node for node, _, _ in self.reading.read.values()]
        return filter(None, map(self.values_at, nodes))

    def expansion(self, name: Node) -> Node | None:
        """The sum that an average of a formula, E[…], stands for. It is the last node read before E is."""
        if name.op != "ref" or name.text != "E" or all(inner.bare.op == "ref" for inner in name.inputs):
            return None
        nodes = (node for node, _, _ in self.reading.read.values())
        return next((body for body, node in pairwise(nodes) if node is name), None)

    def definition(self, node: Node) -> Node | None:
        """What a name of the student's own stands for."""
        name = as_reference(node) if node.op == "ref" and self._looks_through else None
        for meaning in self.scope.definitions(name)[:1] if name else ():
            if meaning not in self.statement.meanings.get(node.text, ()):
                return meaning.bodies[0]
        return None

    def children(self, node: Node) -> tuple[Node, ...]:
        """The pieces of a node: of a name, its arguments, and its definition if it is the student's own."""
        if node.op == "ref":
            body = self.definition(node)
            return (*node.inputs, *node.given, *([body] if body else []))
        if node.op in ("derivative", "nabla", "index"):
            return node.args[:1]
        if node.op == "pow" and as_reference(node):  # x^{(i)}
            return node.args[:1]
        return node.args[-1:] if node.op == "big" else node.args

    def walk(self, top: Node | None = None) -> list[Node]:
        """Every piece of the row, looking through the student's own names."""

        def nodes() -> Iterator[Node]:
            pending = [top or self.tree]
            while pending:
                yield (node := pending.pop())
                pending += reversed(self.children(node))

        return list(islice(nodes(), _MOST_NODES))
