"""Whether the sign of a row is plain from its form, by carrying an interval up its tree."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import reduce
from math import exp, inf, log, sqrt
from typing import NamedTuple

from checker.deciding.exercise.samples import LENGTH, rounded, values_of
from checker.deciding.values.axes import Axes, Layout
from checker.deciding.values.tensors import Tensor
from checker.deciding.values.terms import Term, fresh_variable, mul, substituted
from checker.findings import FindingError


class Interval(NamedTuple):
    low: float = -inf
    high: float = inf
    is_open: bool = False  # neither end is reached

    @property
    def is_positive(self) -> bool:
        return self.low > 0 or (self.low == 0 and self.is_open)


ANY = Interval(is_open=True)
_FUNCTIONS = {
    "cosh": Interval(1),
    "tanh": Interval(-1, 1, True),
    "pi": Interval(3, 4, True),
}
_RISING: dict[str, Callable[[float], float]] = {
    "exp": lambda x: exp(x) if x < 700 else inf,
    "log": lambda x: log(x) if x > 0 else -inf,
    "sqrt": sqrt,
    "abs": abs,
}


def is_plainly(row: Tensor, axes: Axes, layout: Layout, sign: str) -> bool:
    try:
        bounds, term = _Bounds(axes, layout), row.at(*(fresh_variable() for _ in row.axes))
        found = bounds.of(term) if all(map(bounds.is_defined, term.walk())) else ANY
    except FindingError:
        return False
    if sign[0] == "<":
        found = _times(found, Interval(-1, -1))
    return found.low >= 0 if "=" in sign else found.is_positive


def _plus(one: Interval, other: Interval) -> Interval:
    return Interval(one.low + other.low, one.high + other.high, one.is_open or other.is_open)


def _times(one: Interval, other: Interval) -> Interval:
    ends = [a * b if a and b else 0 for a in one[:2] for b in other[:2]]
    reaches_zero = any(not side.is_open and side.low <= 0 <= side.high for side in (one, other))
    return Interval(min(ends), max(ends), (one.is_open or other.is_open) and not reaches_zero)


def _inverse(interval: Interval) -> Interval:
    if interval.low < 0 < interval.high or interval[:2] == (0, 0):
        return ANY
    low, high = 1 / interval.high if interval.high else -inf, 1 / interval.low if interval.low else inf
    if not interval.is_open and not low:  # 1/cosh reaches 1 but not 0, and only the sign matters
        return Interval(0, inf, True)
    return Interval(low, high, interval.is_open)


def _squared(interval: Interval) -> Interval:
    return Interval(0) if interval.low < 0 < interval.high else _times(interval, interval)


class _Bounds:
    def __init__(self, axes: Axes, layout: Layout) -> None:
        self.axes, self.layout = axes, layout

    def is_defined(self, term: Term) -> bool:
        """A root or logarithm of something whose sign is not plain would only assume that sign."""
        is_root = term.op == "pow" and not (term.args[1].op == "num" and isinstance(term.args[1].data, int))
        return (
            not (is_root or (term.op == "fn" and term.data in ("sqrt", "log")))
            or self.of(term.args[0]).low >= 0
        )

    def of(self, term: Term) -> Interval:
        match term.op:
            case "num":
                return Interval(float(term.data), float(term.data))
            case "cell":
                return self._cell(term)
            case "add":
                return reduce(_plus, map(self.of, term.args))
            case "mul" | "div":
                return self._product(term)
            case "pow":
                return self._power(*term.args)
            case "fn" if term.data in ("abs", "sqrt") and not self.of(term.args[0]).is_positive:
                return (
                    Interval(0) if term.args[0].op == "sum" and term.data == "sqrt" else ANY
                )  # a norm, or no proof
            case "fn" if term.data in _RISING:
                low, high, is_open = self.of(term.args[0])
                if term.data == "exp" and low == -inf and not is_open:  # it may reach its top, but never 0
                    return Interval(0, inf, True)
                return Interval(_RISING[term.data](low), _RISING[term.data](high), is_open)
            case "fn":
                return _FUNCTIONS.get(term.data, ANY)
            case "sum":
                return _times(self.of(term.args[0]), Interval(1))
            case "prod":
                entry = self.of(term.args[0])
                return Interval(0, inf, entry.is_positive) if entry.low >= 0 else ANY
            case "test":
                return Interval(0, 1)
            case "last":
                return Interval(1)
        return ANY

    def _cell(self, cell: Term) -> Interval:
        domain = cell.data.domain
        if domain.among:
            return Interval(min(domain.among), max(domain.among))
        if domain.sums_over:
            return Interval(0, 1, True)
        if not cell.args and cell.data.name in self.axes:  # a count, such as N
            return Interval(1)
        low, high = -inf if domain.low is None else domain.low, inf if domain.high is None else domain.high
        return Interval(float(low), float(high), not domain.closed)

    def _power(self, base: Term, exponent: Term) -> Interval:
        inner = self.of(base)
        if exponent.op == "num" and exponent.data % 2 == 0 and not inner.is_positive:
            return Interval(0, inf, inner.is_open and inner.high <= 0)
        if inner.low < 0:
            return ANY
        if exponent.op == "num" and exponent.data in (-1, 2):
            return _inverse(inner) if exponent.data < 0 else _squared(inner)
        return Interval(0, inf, inner.is_positive)

    def _product(self, term: Term) -> Interval:
        """Factors of equal value are a square, and a/(a+b) of positive a and b lies between 0 and 1."""
        if term.op == "div":
            above, below = term.args
            parts = below.args if below.op == "add" else ()
            if all(self.of(part).is_positive for part in parts) and self._key(above) in map(self._key, parts):
                return Interval(0, 1, True)
            return _times(self.of(above), _inverse(self.of(below)))
        factors = list(_factors(term))
        keys = [self._key(factor) for factor in factors]
        one_of = dict(zip(keys, factors, strict=True))
        result = Interval(1, 1)
        for key, times in Counter(keys).items():
            factor = self.of(one_of[key])
            result = reduce(_times, [_squared(factor)] * (times // 2) + [factor] * (times % 2), result)
        return result

    def _key(self, term: Term) -> object:
        """Equal for terms of equal value, for every value of their free indices."""
        free = sorted(term.free, key=str)
        places = [
            {index: 1 + (n * step + step) % LENGTH for n, index in enumerate(free)} for step in (0, 1, 2)
        ]
        found = [values_of(term, self.layout, at) for at in places[: 3 if free else 1]]
        return (term.free, *(rounded(values) if values else term for values in found))


def _factors(term: Term) -> Iterator[Term]:
    """The factors of a product. A sum that a diagonal matrix leaves with one term is that term."""
    if term.op == "mul":
        for factor in term.args:
            yield from _factors(factor)
        return
    inner = list(_factors(term.args[0])) if term.op == "sum" else []
    for test in inner:
        index = Term("var", term.data[0])
        if test.op == "test" and test.data == "=" and index in test.args:
            other = test.args[test.args[0] is index]
            yield from _factors(
                substituted(mul(*(rest for rest in inner if rest is not test)), {index.data: other})
            )
            return
    yield term
