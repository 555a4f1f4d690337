"""Terms made ready for algebra: each sum runs over a whole axis, and none holds a test of its own index."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce

from checker.deciding.values.axes import Layout
from checker.deciding.values.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    add,
    bind,
    div,
    equal,
    fresh_variable,
    mul,
    num,
    pick,
    sub,
    substituted,
)
from checker.topics.meanings import POSITIVE

Range = tuple[Term, Term]
MAX_UNROLLED = 12


def rebuilt(term: Term, *args: Term) -> Term:
    """A term with other operands, less what a 0 or a settled test makes idle."""
    match term.op:
        case "add":
            return add(*args)
        case "mul":
            return mul(*args)
        case "div" | "sum" if args[0] is ZERO:
            return ZERO
        case "pick":
            return args[2] if args[0] is ZERO else pick(*args)
        case "test" if term.data in "=≠" and (args[0] is args[1] or args[0].op == args[1].op == "num"):
            return num(int((args[0] is args[1]) == (term.data == "=")))
        case "test" if term.data == "≠":
            return sub(ONE, equal(*args))
    return Term(term.op, term.data, *args)


def replaced(term: Term, values: dict[Term, Term]) -> Term:
    done = dict(values)

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = rebuilt(part, *map(visit, part.args))
        return done[part]

    return visit(term)


def opened(binder: Term) -> tuple[Term, Term]:
    """A new free variable, and the body of a sum or product in terms of it."""
    index = fresh_variable()
    return index, substituted(binder.args[0], {binder.data[0]: index})


def is_open(term: Term) -> bool:
    """Whether no sum around it binds any of its indices."""
    return all(isinstance(variable, str) for variable in term.free)


def failing(test: Term) -> dict[Term, Term]:
    return {test: ZERO, Term("test", "=", *test.args[::-1]): ZERO}


class Ranges:
    def __init__(self, layout: Layout, free: Iterable[tuple[str, str]], spend: Callable[[int], None]) -> None:
        self._spend = spend
        self._extents = {name: extent for extent in layout for name in extent.names}
        self.of = {Term("var", name): self.whole(axis) for name, axis in free}
        self._done: dict[Term, Term] = {}

    def whole(self, axis: str) -> Range:
        extent = self._extents.get(axis)
        if extent is None:
            return ONE, Term("last", axis)
        return num(extent.first), num(extent.exactly) if extent.exactly else Term("last", min(extent.names))

    def prepared(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._prepared(term)
        return self._done[term]

    def _prepared(self, term: Term) -> Term:
        if term.op in ("first", "last"):
            return self.whole(term.data)[term.op == "last"]
        if term.op == "cell" and not term.args and term.data.name in self._extents:
            return self.whole(term.data.name)[1]
        if term.op == "cell" and term.data.domain.sums_over:
            return self._normalised(term)
        if term.op in ("sum", "prod"):
            return self._series(term)
        if term.op in BINDERS:
            return term
        args = tuple(map(self.prepared, term.args))
        if (
            term.op == "test"
            and term.data == "<"
            and args[1] in (args[0], self.of.get(args[0], (ZERO, None))[1])
        ):
            return sub(ONE, equal(*args))  # an index is below its last value unless it has that value
        return rebuilt(term, *args)

    def _normalised(self, cell: Term) -> Term:
        """Every distribution is some positive table over its total, and that form sums to 1 by algebra."""
        count, table = cell.data.domain.sums_over, replace(cell.data, domain=POSITIVE)
        indices = [fresh_variable() for _ in range(count)]
        total = Term("cell", table, *cell.args[:-count], *indices)
        for index, axis in zip(indices, table.axes[-count:], strict=True):
            total = bind("sum", (index,), total, *self.whole(axis))
        return self.prepared(div(Term("cell", table, *cell.args), total))

    def _series(self, term: Term) -> Term:
        self._spend(term.size // 4)
        index, body = opened(term)
        low, high = map(self.prepared, term.args[1:])
        if low.op == high.op == "num" and abs(high.data - low.data) < MAX_UNROLLED:
            values = map(num, range(int(low.data), int(high.data) + 1))
            terms = [self.prepared(replaced(body, {index: value})) for value in values]
            return add(*terms) if term.op == "sum" else mul(*terms)
        whole, spare = self._widened(low, high) if term.op == "sum" else ((low, high), [])
        self.of[index] = whole
        body = self.prepared(body)
        if term.op == "prod":
            return bind("prod", (index,), body, low, high)
        return reduce(sub, (replaced(body, {index: end}) for end in spare), self._sum(index, body))

    def _widened(self, low: Term, high: Term) -> tuple[Range, list[Term]]:
        """A range that lacks only the first or the last place of an axis: that axis, and that place."""
        short = high.op == "add" and high.args[1:] == (num(-1),)
        last = high.args[0] if short else high
        if last.op == "last":
            first = self.whole(last.data)[0]
            if short and low is first:
                return (first, last), [last]
            if not short and low is num(first.data + 1):
                return (first, last), [first]
        return (low, high), []

    def is_whole(self, low: Term, high: Term) -> bool:
        return high.op == "last" and (low, high) == self.whole(high.data)

    def _sum(self, index: Term, body: Term) -> Term:
        """Σ_j with [j = k] in it is the sum as if that never held, corrected at j = k."""
        self._spend(body.size // 4)
        for test in (part for part in body.walk() if part.op == "test" and part.data == "="):
            other = test.args[test.args[0] is index]
            if index in test.args and index.data not in other.free and self._lies_in(other, self.of[index]):
                elsewhere = replaced(body, failing(test))
                there = sub(replaced(body, {index: other}), replaced(elsewhere, {index: other}))
                return add(self._sum(index, elsewhere), there)
        return bind("sum", (index,), body, *self.of[index])

    def _lies_in(self, place: Term, bounds: Range) -> bool:
        if not is_open(place) or not self.is_whole(*bounds):
            return False
        if place.op == "cell" and place.data.domain.place_on:
            return self.whole(place.data.domain.place_on) == bounds
        extent = self._extents.get(bounds[1].data)
        if place.op == "num" and extent:
            return place.data in range(extent.first, extent.at_least + 1)
        return place is bounds[1] or self.of.get(place) == bounds
