"""Whether a relation between two terms holds in a number of worlds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice, product
from typing import Literal

from flint import arb

from checker.deciding.values.axes import Layout
from checker.deciding.values.draws import Style
from checker.deciding.values.evaluate import Indices, evaluate
from checker.deciding.values.terms import INFINITY, ONE, REMAINDER, Term
from checker.deciding.values.worlds import Cell, Number, World, exact
from checker.topics.meanings import Table, by_name

Order = Literal["<", "=", ">"]
_SATISFIED_BY = {"=": "=", "≤": "<=", "≥": ">=", "<": "<", ">": ">", "≠": "<>"}
MAX_ASSIGNMENTS = 16
_ROUGH = {"abs", "sqrt", "sign", "max", "min", "<", ">", "≤", "≥", "arctan"}
_GRIDS = {
    count: sorted(
        {Fraction(n, d) for d in denominators for n in range(-reach * d, reach * d + 1)},
        key=lambda x: (x.denominator, abs(x), -x),
    )
    for count, reach, denominators in ((1, 5, (3, 4, 10)), (2, 2, (2,)))
}
_VARIED: tuple[Style, ...] = ("plain", "wide", "edge", "narrow", "round", "edge")
_SIGNED: tuple[Style, ...] = ("plain", "wide", "plain", "plain", "positive", "plain")
_SMOOTH: tuple[Style, ...] = ("plain", "plain", "positive", "plain", "plain", "plain", "narrow")
_SPARE_WORLDS = 24
_HOPELESS = 10  # worlds in none of which a relation has a value
_WIDEST, _WIDEST_ESTIMATE = 2.0**-200, 1e-4  # of a ball that shows equality, beside its size
_STRIDES = (5, 7, 11, 23, 67)  # primes, so that every index still takes each of its values


@dataclass(frozen=True)
class Relation:
    left: Term
    sign: str
    right: Term
    ranges: tuple[tuple[str, str], ...]  # each free index, with its axis
    layout: Layout
    guard: Term = ONE  # the relation is claimed only where this is 1

    @property
    def tables(self) -> frozenset[Table]:
        return self.left.tables | self.right.tables

    @cached_property
    def _parts(self) -> list[Term]:
        return [part for side in (self.left, self.right) for part in side.walk()]

    @cached_property
    def slack(self) -> float:
        """A gap this small is none, where a side is only approximated."""
        return 1e-15 * any(part.op == "integral" or part in (INFINITY, REMAINDER) for part in self._parts)

    @cached_property
    def is_rounded(self) -> bool:
        """Whether a side is a wide ball on purpose, as 0.3 is."""
        return any(part.op == "about" and part is not REMAINDER for part in self._parts)

    @cached_property
    def worlds_wanted(self) -> int:
        """Smooth functions that agree at random points are equal. Kinks and inequalities need more."""
        if not self.tables and not self.layout:
            return 1
        if self.sign != "=":
            return 36
        return 4 if self.is_smooth else 18

    @cached_property
    def is_smooth(self) -> bool:
        if self.sign != "=" or sum(bool(table.domain.among) for table in self.tables) > 1:
            return False  # two labels have to be met in each of their combinations
        return not any(
            part.op in _ROUGH
            or (part.op in ("fn", "test") and part.data in _ROUGH)
            or (part.op == "cell" and bool(part.data.domain.place_on) and part.data.domain.place_on[0] == "?")
            or (part.op == "pow" and part.args[0].op == "pow")
            for part in self._parts
        )

    def plan(self) -> Iterator[tuple[int, Style]]:
        """The worlds to try. The later ones stand in for those in which a side is undefined."""
        styles = _VARIED if self.sign != "=" else _SIGNED if self.worlds_wanted > 4 else _SMOOTH
        for seed in range(self.worlds_wanted + _SPARE_WORLDS):
            is_spare = seed >= self.worlds_wanted and seed % 2
            yield seed + seed // 6, "positive" if is_spare else styles[seed % len(styles)]

    def assignments(self, world: World) -> Iterator[Indices]:
        every = list(islice(product(*(world.range_of(axis) for _, axis in self.ranges)), 1000))
        step = (
            1
            if len(every) <= MAX_ASSIGNMENTS
            else next(n for n in _STRIDES if len(every) <= n * MAX_ASSIGNMENTS)
        )
        for combination in every[::step]:
            indices = {name: value for (name, _), value in zip(self.ranges, combination, strict=True)}
            if self.guard is ONE or evaluate(self.guard, world, indices):
                yield indices


@dataclass(frozen=True)
class Witness:
    """A place where a relation fails."""

    world: World
    indices: Indices
    left: Number
    right: Number


def order(left: Number, right: Number, slack: float, is_rounded: bool = False) -> Order | None:
    """How two balls compare. None if either is undefined, or so wide that overlapping shows nothing."""
    gap = arb(left - right)
    if not gap.is_finite():
        return None
    scale = 1 + max(abs(arb(left).mid()), abs(arb(right).mid()))
    if gap.contains(0) or abs(gap.mid()) < slack * scale:
        return "=" if is_rounded or gap.rad() < (_WIDEST_ESTIMATE if slack else _WIDEST) * scale else None
    return ">" if gap > 0 else "<"


def refute(relation: Relation, world: World, slack: float = 0) -> Witness | bool:
    """A witness against the relation; else True if it holds here, False if this world says nothing."""
    is_usable = False
    for tried, indices in enumerate(relation.assignments(world)):
        left, right = (evaluate(side, world, indices, tried > 0) for side in (relation.left, relation.right))
        found = order(left, right, slack or relation.slack, relation.is_rounded)
        if found and found not in _SATISFIED_BY[relation.sign]:
            return Witness(world, indices, left, right)
        is_usable = is_usable or bool(found)
    return is_usable


def search_grid(relation: Relation, start: World) -> Witness | None:
    """An inequality in one or two numbers may fail at one round value alone, as (x + 1)² > 0 does."""
    tables = by_name(relation.tables)
    if not 0 < len(tables) <= 2 or any(table.axes or not start.is_continuous(table) for table in tables):
        return None
    axes = [[value for value in _GRIDS[len(tables)] if table.domain.holds(value)] for table in tables]
    for point in product(*axes):
        moved: dict[Cell, Number] = {
            (table, ()): exact(value) for table, value in zip(tables, point, strict=True)
        }
        if isinstance(found := refute(relation, start.with_moved(moved)), Witness):
            return found
    return None


def search(relation: Relation, worlds: Iterable[World], wanted: int) -> Witness | bool:
    """As `refute`, over worlds until enough of them were usable."""
    usable = 0
    for tried, world in enumerate(worlds):
        if not usable and tried > _HOPELESS and relation.guard is ONE:
            break
        result = refute(relation, world)
        if isinstance(result, Witness):
            return result
        usable += result
        if usable == wanted:
            break
    return usable >= min(wanted, 3)
