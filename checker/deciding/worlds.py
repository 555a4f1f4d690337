"""A world: lengths for the axes and exact values for the tables, drawn when first asked for."""

from fractions import Fraction
from hashlib import blake2b
from itertools import product
from math import ceil, floor
from typing import Any, Literal

from flint import arb

from checker.deciding.axes import Layout
from checker.findings import FindingError
from checker.topics.meanings import UNIT, Domain, Table

# plain: no coincidences. round: small enough to redo by hand. wide, narrow: far from and near to 0.
# edge: zeros, equal values and closed bounds. tame: what a writer may assume of a symbol without saying so.
Style = Literal["plain", "round", "wide", "narrow", "edge", "tame"]
Number = Any  # a Python int where that is exact, else an arb
Cell = tuple[Table, tuple[int, ...]]

MAX_LENGTH = 60
_ROLE_ORDER = {"#sample": 1, "#feature": 0, "#input": 2, "#label": 1, "#class": 2}
_SCALES = {"wide": Fraction(6), "narrow": Fraction(1, 16)}


class Budget:
    """The operations that one step may still use. A count, unlike a clock, gives the same verdict everywhere."""

    OPERATIONS = 1_500_000

    def __init__(self) -> None:
        self.refill()

    def refill(self) -> None:
        self.left = self.OPERATIONS

    def spend(self, operations: int) -> None:
        self.left -= operations
        if self.left < 0:
            raise FindingError("too_much_work")


class World:
    def __init__(self, layout: Layout, seed: int, style: Style, budget: Budget) -> None:
        self.layout, self.seed, self.style, self.budget = layout, seed, style, budget
        self.ranges: dict[str, range] = {}
        for place, extent in enumerate(layout):
            order = min((_ROLE_ORDER[name] for name in extent.names if name in _ROLE_ORDER), default=place)
            usual = 2 + (seed // 6 > order % 2) if style == "round" else (2, 3, 4, 3, 2, 3)[(seed + order) % 6]
            last = extent.exactly or max(usual - (extent.first == 0 and usual > 2), extent.at_least + (extent.at_least > 1))
            if last > MAX_LENGTH:
                raise FindingError("too_large", limit=MAX_LENGTH)
            self.ranges |= dict.fromkeys(extent.names, range(extent.first, last + 1))
        self.numbers: dict[tuple[Any, ...], Number] = {}  # cells, as the evaluator reads them
        self.moved: dict[Cell, Number] = {}  # cells that were solved for, before any normalising
        self.memo: dict[tuple[Any, ...], Number] = {}
        self.read: dict[Cell, Number] = {}
        self.solutions: dict[object, World | None] = {}  # for some equations, the nearby world that meets them

    def with_moved(self, moved: dict[Cell, Number]) -> "World":
        world = World(self.layout, self.seed, self.style, self.budget)
        world.moved = moved
        tables = {table for table, _ in moved}
        world.read = {cell: value for cell, value in self.read.items() if cell[0] not in tables}
        return world

    def range_of(self, axis: str) -> range:
        return self.ranges.get(axis, range(1, 4))

    def value(self, table: Table, indices: tuple[int, ...]) -> Number:
        cell = (table, indices)
        if cell not in self.read:
            self.read[cell] = self._value(table, indices)
        return self.read[cell]

    def _value(self, table: Table, indices: tuple[int, ...]) -> Number:
        if not table.axes and table.name in self.ranges:
            return self.ranges[table.name][-1]
        if table.one_at_zero and indices[-1] == 0:
            return 1
        count = self.domain_of(table).sums_over
        if not count:
            return self.raw(table, indices)
        rows = product(*map(self.range_of, table.axes[-count:]))
        return arb(self.raw(table, indices)) / sum(self.raw(table, indices[:-count] + row) for row in rows)

    def domain_of(self, table: Table) -> Domain:
        if table.domain.stated or self.style != "tame":
            return table.domain
        if len(table.axes) == 2 and table.name[0].isupper() and self.range_of(table.axes[0]) == self.range_of(table.axes[1]):
            return Domain(matrix="definite")
        return Domain(low=Fraction(0), sums_over=1) if table.axes else UNIT

    def raw(self, table: Table, indices: tuple[int, ...]) -> Number:
        """A cell's value before its row is scaled to sum to 1."""
        if self.domain_of(table).matrix:
            indices = indices[:-2] + tuple(sorted(indices[-2:]))
        if (table, indices) in self.moved:
            return self.moved[table, indices]
        value = self._drawn(table, indices)
        return int(value) if value.denominator == 1 else arb(value.numerator) / value.denominator

    def _random(self, *key: object) -> int:
        return int.from_bytes(blake2b(repr((self.seed, self.style, *key)).encode(), digest_size=6).digest())

    def _drawn(self, table: Table, indices: tuple[int, ...]) -> Fraction | int:
        domain, draw = self.domain_of(table), self._random(table.name, indices)
        if choices := domain.among or (domain.place_on and self.range_of(domain.place_on)):
            # Consecutive samples differ, so that both labels occur.
            turn = self.seed + sum(indices) if sum(indices) < 3 else draw
            return int(choices[turn % len(choices)])
        if domain.integer:
            low = floor(domain.low) + (not domain.closed) if domain.low is not None else 1
            high = ceil(domain.high) - (not domain.closed) if domain.high is not None else low + 5
            return low + draw % max(high - low + 1, 1)
        if domain.sums_over:
            return 1 + draw % 4 if self.style in ("round", "edge") else (1 + draw % 61) ** (3 if self.style == "wide" else 1)
        if domain.matrix == "definite":  # a dominant diagonal makes it so
            entry = draw % 3 - 1 if self.style == "round" else Fraction(draw % 127 - 63, 64)
            return entry + (len(self.range_of(table.axes[-1])) + 1) * (indices[-1] == indices[-2])
        if self.style == "edge" and (edge := self._edge(table, indices, domain)) is not None:
            return edge
        return self._between(domain, draw)

    def _between(self, domain: Domain, draw: int) -> Fraction:
        is_round = self.style in ("round", "edge")
        if domain.low is not None and domain.high is not None:
            share = Fraction((5, 2, 8, 4)[draw % 4], 10) if is_round else Fraction(1 + draw % 508, 509)
            share = {"narrow": share**4, "wide": 1 - share**4}.get(self.style, share)
            return domain.low + (domain.high - domain.low) * share
        size = Fraction(1 + draw // 2 % (2 + self.seed // 3)) if is_round else Fraction(37 + 2 * (draw // 2 % 480), 512)
        size *= _SCALES.get(self.style, 1)
        if domain.low is not None:
            return domain.low + size
        if domain.high is not None:
            return domain.high - size
        # Across a few worlds, each symbol takes both signs.
        return size if (draw % 2 if not is_round else draw // 64 % 4) else -size

    def _edge(self, table: Table, indices: tuple[int, ...], domain: Domain) -> Fraction | int | None:
        bound = domain.low if domain.low is not None else domain.high
        if bound is not None and not domain.closed:
            return None
        if indices:  # one component alone is not 0, so vectors are often orthogonal but never null
            places = self.range_of(table.axes[-1])
            return None if indices[-1] == places[self._random(table.name) % len(places)] else bound or 0
        return None if domain.nonzero or self._random(table.name) % 2 else bound or 0
