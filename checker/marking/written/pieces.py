"""The pieces of a row: its subexpressions and runs of terms or factors, without padding."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from itertools import combinations
from math import isfinite, prod
from typing import TypeVar

from checker.deciding.exercise import Probe, Values, is_constant, rounded
from checker.marking.written.form import operation
from checker.reading.tree import Node

T = TypeVar("T")
Key = tuple[str, ...]
Operand = tuple[Node, int]  # with its sign in a sum, or its exponent in a product

_MOST_OPERANDS = 8  # of which every subset is tried


@lru_cache(maxsize=8192)
def up_to_factor(values: Values) -> Key:
    unit = next((value for value in values if value and isfinite(value)), 1)
    return rounded(tuple(value / unit for value in values))


def ingredient_keys(row: Probe) -> set[Key]:
    return {up_to_factor(values) for values in map(row.values_at, row.ingredients()) if values}


def _once_per_node(work: Callable[[Probe, Node], T]) -> Callable[[Probe, Node], T]:
    """A row is compared with many others, and shared by all students who write it."""

    @wraps(work)
    def remembered(row: Probe, node: Node) -> T:
        if (key := (work, id(node))) not in row.found:
            row.found[key] = node, work(row, node)  # with the node, so that its id stays its own
        result: T = row.found[key][1]
        return result

    return remembered


@dataclass(frozen=True)
class Piece:
    """A subexpression, or some of the terms of a sum or the factors of a product."""

    row: Probe
    nodes: tuple[Node, ...]
    values: Values
    chosen_from: str = ""  # "add" or "mul" for a choice of operands, as opposed to a subexpression
    is_differentiated: bool = False

    @cached_property
    def key(self) -> Key:
        return up_to_factor(self.values)

    @cached_property
    def has_derivative(self) -> bool:
        return any(has_derivative(self.row, node) for node in self.nodes)

    @cached_property
    def functions(self) -> set[str | None]:
        found = {operation(inner) for node in self.nodes for inner in self.row.walk(node)}
        return found & {"exp", "log"}

    @property
    def shape(self) -> str | None:
        """Its outermost operation."""
        node = self.nodes[0].bare
        return self.chosen_from if self.nodes[1:] else "add" if node.op == "add" else operation(node)

    @property
    def is_undone(self) -> bool:
        """Whether it is the exponential in log e^a."""
        return self.shape == "exp" and any(
            operation(node) == "log" and node.args[0].bare is self.nodes[0].bare for node in self.row.walk()
        )

    def looks_like(self, other: "Piece") -> bool:
        """σ(z)² has the value of (1+e^{-z})^{-2}, and log(a/b) that of log a - log b, but not its looks."""
        return other.functions <= self.functions and other.shape in (self.shape, None, "exp", "inverse")

    @cached_property
    def writing(self) -> tuple[Key, list[Key]]:
        """The same for pieces that differ only in spelling, order, brackets and constants."""
        return self.key, sorted(atom for node in self.nodes for atom in _atoms(self.row, node))


@_once_per_node
def has_derivative(row: Probe, node: Node) -> bool:
    return any(operation(inner) == "derivative" for inner in row.walk(node))


@_once_per_node
def _atoms(row: Probe, node: Node) -> list[Key]:
    return list(_atoms_in(row, node))


def _atoms_in(row: Probe, node: Node) -> Iterator[Key]:
    """The symbols and operations of a piece, each symbol known by its value."""
    if body := row.definition(node) or row.expansion(node):
        yield from _atoms(row, body)
    elif (values := row.values_at(node)) and is_constant(values):
        return
    elif row.is_name(node):
        yield up_to_factor(values) if values else (node.text,)
    else:
        if (word := operation(node)) == "log":  # log(1/a) is not written as log a is
            yield (word, *up_to_factor(row.values_at(node.args[0]) or ()))
        elif word and word not in ("inverse", "sum"):
            yield (word,)
        for child in _kept(row, node):
            yield from _atoms(row, child)


def _operands(row: Probe, node: Node, kind: str, sign: int = 1) -> Iterator[Operand]:
    """The terms of a sum or the factors of a product, through brackets, minus signs and fractions."""
    if node.op == "group" and kind == "mul" and any(map(row.rank_at, node.bare.args)):
        yield node.bare, sign  # an inner product is one factor
    elif node.op == "group" or node.op == kind:
        for arg in node.args:
            yield from _operands(row, arg, kind, sign)
    elif node.op == "neg":
        yield from _operands(row, node.args[0], kind, -sign if kind == "add" else sign)
    elif node.op == "frac" and kind == "mul":
        yield from _operands(row, node.args[0], kind, sign)
        yield from _operands(row, node.args[1], kind, -sign)
    else:
        yield node, sign


def _kind(node: Node) -> str:
    return "add" if node.op == "add" else "mul" if node.op in ("mul", "frac") else ""


def _combined(row: Probe, operands: Sequence[Operand], kind: str) -> Values | None:
    nodes, signs = zip(*operands, strict=True)
    columns = tuple(map(row.values_at, nodes))
    return None if None in columns else _combination(columns, signs, kind)


@lru_cache(maxsize=8192)
def _combination(columns: tuple[Values, ...], signs: tuple[int, ...], kind: str) -> Values:
    combined = []
    for world in zip(*columns, strict=True):
        pairs = zip(world, signs, strict=True)
        if kind == "add":
            total = sum(value * sign for value, sign in pairs)
            combined.append(total if abs(total) > 1e-11 * max(map(abs, world)) else 0.0)
        else:
            combined.append(
                prod(value if sign > 0 else 1 / value if value else float("nan") for value, sign in pairs)
            )
    return tuple(combined)


def _subsets(operands: Sequence[Operand]) -> Iterator[tuple[Operand, ...]]:
    most = len(operands) if len(operands) <= _MOST_OPERANDS else 2
    for count in range(most, 1, -1):
        yield from combinations(operands[:40], count)


@_once_per_node
def _uncancelled(row: Probe, node: Node) -> list[Operand]:
    """The operands of a sum or product, less those that cancel one another, as in +a-a and ·a/a."""
    kind = _kind(node)
    operands = list(_operands(row, node, kind))
    numbers = [(n, sign) for n, sign in operands if kind == "add" and n.op == "num"]
    is_nil = numbers[1:] and not any(_combined(row, numbers, kind) or (1,))
    gone = {id(number) for number, _ in numbers if is_nil}
    for subset in _subsets(
        [(n, sign) for n, sign in operands if not is_constant(row.values_at(n) or (0, 1))]
    ):
        ids = {id(operand) for operand, _ in subset}
        if gone.isdisjoint(ids) and (values := _combined(row, subset, kind)) and is_constant(values):
            gone |= ids
    return [(operand, sign) for operand, sign in operands if id(operand) not in gone]


def _kept(row: Probe, node: Node) -> Sequence[Node]:
    return [operand for operand, _ in _uncancelled(row, node)] if _kind(node) else row.children(node)


def pieces(row: Probe, node: Node | None = None, is_differentiated: bool = False) -> Iterator[Piece]:
    """The pieces of a row that are no padding."""
    if node is None and row.is_constant:
        yield from _inside_constant(row, row.tree)
        return
    node = node or row.tree
    values = row.values_at(node)
    if values and is_constant(values):
        return
    if values:
        yield Piece(row, (node,), values, is_differentiated=is_differentiated)
    if kind := _kind(node):
        yield from _choices(row, node, kind)
    is_named = node.op == "prime" and node.args[0].op == "ref" and not row.definition(node.args[0])  # σ′(z)
    is_differentiated = (operation(node) == "derivative" and not is_named) or (
        is_differentiated and node.op == "group"
    )
    for child in _kept(row, node):
        yield from pieces(row, child, is_differentiated)


def _inside_constant(row: Probe, node: Node) -> Iterator[Piece]:
    """A whole row may be constant without being padding: a difference that is shown to be 0, or a bound."""
    children = [term for term, _ in _operands(row, node, "add")] if node.op == "add" else _kept(row, node)
    wholes = [next(pieces(row, child), None) for child in children]
    for child, whole in zip(children, wholes, strict=True):
        if whole is None:
            yield from _inside_constant(row, child)
        elif sum(other.writing == whole.writing for other in wholes if other) == 1:
            yield from pieces(row, child)


def cancelled_terms(row: Probe) -> Iterator[Piece]:
    """The terms of a denominator that comes to a number, as the 1+a of 1+a-a."""
    for node in (node.args[1].bare for node in row.walk() if node.op == "frac"):
        if node.op == "add" and (total := row.values_at(node)) and is_constant(total):
            for terms in _subsets(list(_operands(row, node, "add"))):
                if values := _combined(row, terms, "add"):
                    yield Piece(row, tuple(term for term, _ in terms), values, chosen_from="add")


def multiplied_through(row: Probe, after: Probe) -> Iterator[Piece]:
    """The factors of a fraction's numerator, if the next row works out both it and the denominator."""

    def fractions(row: Probe) -> dict[tuple[Key, ...], Node]:
        found = (node for node in row.walk() if node.op == "frac")
        return {tuple(rounded(row.values_at(half) or ()) for half in node.args): node for node in found}

    later = fractions(after)
    for halves, node in fractions(row).items():
        if halves in later and _has_cancelling(row, node) and not _has_cancelling(after, later[halves]):
            for factor, _ in _operands(row, node.args[0], "mul"):
                yield from pieces(row, factor)


def averaged(row: Probe) -> Iterator[Piece]:
    """The pieces of the sum that each E[…] stands for."""
    for node in row.walk():
        if body := row.expansion(node):
            yield from pieces(row, body)


def cancels(row: Probe) -> bool:
    """Whether some of a row's outermost terms or factors cancel."""
    return _has_cancelling(row, row.tree.bare)


def _has_cancelling(row: Probe, node: Node) -> bool:
    return bool(_kind(node)) and len(_uncancelled(row, node)) < len(list(_operands(row, node, _kind(node))))


def holds_operands(row: Probe, other: Probe) -> bool:
    """Whether a sum or product in a row has all the terms or factors of another, cancelling or not."""

    def counted(row: Probe, node: Node) -> Counter[tuple[Key, int]]:
        found = ((row.values_at(operand), sign) for operand, sign in _operands(row, node, kind))
        varying = ((values, sign) for values, sign in found if values and not is_constant(values))
        return Counter((up_to_factor(values), sign if kind == "mul" else 1) for values, sign in varying)

    kind = _kind(other.tree.bare)
    wanted = counted(other, other.tree.bare)
    return any(_kind(node) == kind and counted(row, node) >= wanted for node in row.walk())


def _choices(row: Probe, node: Node, kind: str) -> Iterator[Piece]:
    kept = _uncancelled(row, node)
    is_plain = kind == "add" or sum(bool(row.rank_at(factor)) for factor, _ in kept) < 2
    scalars = [(operand, sign) for operand, sign in kept if is_plain or not row.rank_at(operand)]
    found = [
        (tuple(part for part, _ in subset), _combined(row, subset, kind)) for subset in _subsets(scalars)
    ]
    # A bracket or fraction stays a piece when another operand cancels a part of it.
    kept_ids = {id(operand) for operand, _ in kept}
    for arg in node.args:
        if (
            any(id(operand) in kept_ids for operand, _ in _operands(row, arg, kind))
            and id(arg) not in kept_ids
        ):
            found.append(((arg,), row.values_at(arg)))
    if node.op == "mul" and len(node.args) <= _MOST_OPERANDS and any(map(row.rank_at, node.args)):
        for start, stop in combinations(range(len(node.args) + 1), 2):
            run = node.args[start:stop]
            if 1 < len(run) < len(node.args) and any(map(row.rank_at, run)):
                found.append((run, row.values_of_run(node, start, stop)))
    for nodes, values in found:
        if values and not is_constant(values):
            yield Piece(row, nodes, values, chosen_from=kind)


def summands(row: Probe) -> set[Key]:
    """The values of a row, of its terms, and of what a sum among them adds up."""
    nodes = [row.tree, *(term for term, _ in _operands(row, row.tree, "add"))]
    nodes += [node.args[-1] for node in nodes if node.op == "big"]
    return {
        up_to_factor(values) for values in map(row.values_at, nodes) if values and not is_constant(values)
    }


def is_written_alike(one: Probe, other: Probe) -> bool:
    if one.is_constant:
        return one.tree == other.tree
    return one.key == other.key and sorted(_atoms(one, one.tree)) == sorted(_atoms(other, other.tree))
