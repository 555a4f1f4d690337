"""Sums over whole axes, by linearity alone.

A sum is split into monomials, and each loses the factors that its index does not touch. What is left is one
symbol, the same whatever the indices are called and in whichever order they are summed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, permutations

from sympy import Add, Expr, Function, Mul, S, Symbol

from checker.deciding.proof.algebra import Algebra, UnprovedError

Bounds = tuple[Expr, Expr]
_MAX_INDICES = 5


@dataclass(frozen=True)
class _Series:
    """What a sum's symbol means. The body has numbered places: its indices, then its arguments."""

    bounds: tuple[Bounds, ...]
    body: Expr


def _place(number: int) -> Symbol:
    return Symbol(f"#{number}", integer=True)


class Summation:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._serial = count()
        self._indices: dict[Symbol, None] = {}
        self._symbols: dict[_Series, type[Function]] = {}
        self._meanings: dict[type[Function], _Series] = {}

    def new_index(self) -> Symbol:
        index = Symbol(f"i{next(self._serial):04}", integer=True)
        self._indices[index] = None
        return index

    def total(self, index: Symbol, bounds: Bounds, summand: Expr) -> Expr:
        """The sum over a range that is never empty."""
        terms = []
        for monomial in self.algebra.monomials(summand):
            constant, varying = monomial.as_independent(index, as_Add=False)
            length = bounds[1] - bounds[0] + 1
            terms.append(constant * (length if varying == 1 else self._joined({index: bounds}, varying)))
        return Add(*terms)

    def _joined(self, ranges: dict[Symbol, Bounds], monomial: Expr) -> Expr:
        """One multiple sum, with each sum among the monomial's factors taken into it."""
        factors: list[Expr] = []
        for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(monomial)):
            if base.func in self._meanings and exponent.is_Integer and exponent > 0:
                self.algebra.spend(10 * exponent)
                for _ in range(exponent):
                    inner, body = self._opened(base)
                    ranges, factors = ranges | inner, [*factors, body]
            else:
                factors.append(base**exponent)
        product = Mul(*factors)
        return self._cancelled(ranges, product) or self._symbol(ranges, product)

    def _cancelled(self, ranges: dict[Symbol, Bounds], product: Expr) -> Expr | None:
        """Σ_y Σ_x e(x,y)/Z(x) is simple only if y is summed first."""
        powers = [factor.as_base_exp() for factor in Mul.make_args(product)]
        below = [base for base, exponent in powers if base.func in self._meanings and exponent.is_negative]
        for index in ranges if below and len(ranges) > 1 else ():
            constant, varying = product.as_independent(index, as_Add=False)
            if (inner := self._symbol({index: ranges[index]}, varying)) in below:
                total = constant * inner
                for other in (other for other in ranges if other != index):
                    total = self.total(other, ranges[other], total)
                return total
        return None

    def _opened(self, symbol: Expr, indices: list[Symbol] | None = None) -> tuple[dict[Symbol, Bounds], Expr]:
        series = self._meanings[symbol.func]
        indices = indices or [self.new_index() for _ in series.bounds]
        places = {_place(number): value for number, value in enumerate([*indices, *symbol.args])}
        return dict(zip(indices, series.bounds, strict=True)), series.body.xreplace(places)

    def _symbol(self, ranges: dict[Symbol, Bounds], body: Expr) -> Expr:
        arguments = sorted((s for s in body.free_symbols if s in self._indices and s not in ranges), key=str)
        if max(len(ranges), len(arguments)) > _MAX_INDICES:
            raise UnprovedError
        spellings = []
        for series, order in self._spellings(ranges, arguments, body):
            if series in self._symbols:
                return self._symbols[series](*order)
            spellings.append((series, order))
        series, order = spellings[0]
        sign = {"positive": True} if self.algebra.is_positive(body) else {"real": True}
        symbol = self._symbols[series] = Function(f"S{len(self._symbols)}", **sign)
        self._meanings[symbol] = series
        return symbol(*order)

    def _spellings(
        self, ranges: dict[Symbol, Bounds], arguments: list[Symbol], body: Expr
    ) -> Iterator[tuple[_Series, tuple[Symbol, ...]]]:
        """The sum under each numbering of its indices and arguments."""
        bounds = tuple(sorted(ranges.values(), key=str))
        for indices in permutations(ranges):
            for order in permutations(arguments) if tuple(map(ranges.get, indices)) == bounds else ():
                self.algebra.spend(5)
                places = {index: _place(number) for number, index in enumerate([*indices, *order])}
                yield _Series(bounds, body.xreplace(places)), order

    def is_zero(self, expr: Expr, depth: int = 2) -> bool:
        """As it stands; or else summand by summand, for all the sums that run over the same ranges."""
        if self.algebra.fraction(expr)[0] == 0:
            return True
        summands: dict[tuple[Bounds, ...], list[Expr]] = defaultdict(list)
        indices = [self.new_index() for _ in range(_MAX_INDICES)]
        outside = S.Zero
        for monomial in self.algebra.monomials(expr) if depth else ():
            sums = [factor for factor in Mul.make_args(monomial) if factor.func in self._meanings]
            if sums:
                largest = max(sums, key=lambda symbol: self._meanings[symbol.func].body.count_ops())
                bounds = self._meanings[largest.func].bounds
                summands[bounds].append(monomial / largest * self._opened(largest, indices[: len(bounds)])[1])
            else:
                outside += monomial
        if not summands:
            return False
        # What stands outside is spread evenly over the shortest sum.
        shortest = min(summands, key=len)
        summands[shortest].append(outside / Mul(*(last - first + 1 for first, last in shortest)))
        return all(self.is_zero(Add(*terms), depth - 1) for terms in summands.values())
