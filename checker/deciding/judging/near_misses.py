"""Ways in which a failing relation may be nearly right. Each test says whether it is so in that way."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from flint import ctx

from checker.deciding.meaning.opaque import HIDDEN
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.outcome import Outcome
from checker.deciding.values.compare import Relation, refute, search
from checker.deciding.values.draws import Style
from checker.deciding.values.terms import MINUS_ONE, ONE, ZERO, Term, div, equal, fn, mul, num, sub
from checker.deciding.values.worlds import PRECISION, World
from checker.findings import FindingError
from checker.topics.meanings import Table, by_name

_READINGS = 6  # the most usual ones
_STYLES: tuple[Style, ...] = ("plain", "positive")  # in the second, logarithms have values
_WORLDS = [(seed, style) for style in _STYLES for seed in range(6)]
_ENOUGH = 4  # worlds, for a smooth equality
_HALF = div(ONE, num(2))


def fits(test: Callable[[Relation, list[World]], bool], scope: Scope, failure: Outcome) -> bool:
    """Whether a test is met under some reading of a step."""
    failures = [failure, *(rival for rival in failure.rivals if rival.witness and not rival.conditional)]
    scope.budget.refill()
    try:
        with ctx.workprec(PRECISION):
            return any(
                test(relation, [scope.world(relation.layout, *which) for which in _WORLDS])
                for relation in dict.fromkeys(one.relation for one in failures[:_READINGS] if one.relation)
            )
    except FindingError:
        return True  # it cannot be ruled out


def is_free_of(scope: Scope, relation: Relation, table: Table) -> bool:
    """Whether the left side stays the same as a symbol moves."""
    scope.budget.refill()
    worlds = [scope.world(relation.layout, *which) for which in _WORLDS]
    moved = replace(relation, sign="=", right=_scaled(relation.left, table, div(num(5), num(7))))
    try:
        with ctx.workprec(PRECISION):
            return worlds[0].is_continuous(table) and search(moved, worlds, _ENOUGH) is True
    except FindingError:
        return False


def holds_for_some_signs(relation: Relation, worlds: list[World]) -> bool:
    """As |z| = −z does, or a formula for one label."""
    sums = [part for part in relation.left.walk() if part.op == "sum"]
    if any(table.domain.among for part in sums for table in part.tables):
        return False  # a small world may have labels of one kind by chance
    first = mul(relation.guard, *(equal(index, ONE) for index in _indices(relation)))
    return any(refute(replace(relation, guard=first), world) is True for world in worlds)


def holds_on_or_off_the_diagonal(relation: Relation, worlds: list[World]) -> bool:
    ties = [equal(*pair) for pair in combinations(_indices(relation), 2)]
    cases = (*ties, *(sub(ONE, tie) for tie in ties))
    return any(_holds(replace(relation, guard=mul(relation.guard, case)), worlds) for case in cases)


def holds_at_a_plain_value(relation: Relation, worlds: list[World]) -> bool:
    """With 0 or ±1 for a quantity that the right side has lost."""
    left, kept = relation.left, relation.right.tables
    if not kept:
        return False  # any number could be matched
    lost = [part for part in left.walk() if part.tables and part.tables.isdisjoint(kept)]
    return any(
        _holds(replace(relation, left=_with_value(left, part, value)), worlds)
        for part in lost
        for value in (ZERO, ONE, MINUS_ONE)
    )


def is_of_one_sample(relation: Relation, _: list[World]) -> bool:
    """The left side sums over the samples, and the right side speaks of one."""
    left, right = relation.left, relation.right
    return _upper_bounds(right) < _upper_bounds(left) and bool(
        right.free - left.free or right.tables - left.tables
    )


def differs_by_a_constant(relation: Relation, worlds: list[World]) -> bool:
    """As some symbol moves, the sides keep their difference, or a positive ratio."""

    def holds(left: Term, sign: str, right: Term) -> bool:
        return _holds(replace(relation, left=left, sign=sign, right=right), worlds)

    left, right = relation.left, relation.right
    for table in filter(worlds[0].is_continuous, by_name(left.tables & right.tables)):
        new_left, new_right = _scaled(left, table, _HALF), _scaled(right, table, _HALF)
        if holds(sub(left, right), "=", sub(new_left, new_right)):
            return True
        if holds(mul(left, new_right), "=", mul(new_left, right)) and holds(mul(left, right), "≥", ZERO):
            return True
    return False


def holds_with_a_symbol_rescaled(relation: Relation, worlds: list[World]) -> bool:
    """As when a learning rate takes in a 2 or a 1/N."""
    scalars = [table for table in by_name(relation.tables) if not table.axes]
    factors = [num(2), *(Term("cell", table) for table in scalars)]
    return any(
        _holds(replace(relation, right=_scaled(relation.right, table, factor)), worlds)
        for table in filter(worlds[0].is_continuous, scalars)
        for factor in (*factors, *(div(ONE, factor) for factor in factors))
        if table not in factor.tables
    )


def holds_without_the_bias(relation: Relation, worlds: list[World]) -> bool:
    """As w·x + b = w·x does, where the second w has b for its last entry."""
    left, kept = relation.left, relation.right.tables
    lost = [part for part in left.walk() if part.op == "cell" and not part.args and part.data not in kept]
    return any(_holds(replace(relation, left=_with_value(left, part, ZERO)), worlds) for part in lost)


def holds_near_zero(relation: Relation, worlds: list[World]) -> bool:
    """As the symbols shrink, the gap shrinks much faster than the left side changes."""
    small, smaller = (div(ONE, num(n * 10**6)) for n in (1, 2))
    for moved in _movable(relation, worlds):
        left, further, right = (
            _all_scaled(side, moved, factor)
            for side, factor in ((relation.left, small), (relation.left, smaller), (relation.right, small))
        )
        gap, change = fn("abs", mul(num(1000), sub(left, right))), fn("abs", sub(left, further))
        if _holds(replace(relation, left=gap, sign="<", right=change), worlds):
            return True
    return False


def holds_far_out(relation: Relation, worlds: list[World]) -> bool:
    """The sides meet in some world, once one symbol or all are very large."""
    gaps = (
        _all_scaled(sub(relation.left, relation.right), moved, num(10**4))
        for moved in _movable(relation, worlds)
    )
    return any(
        refute(replace(relation, left=gap, right=ZERO), world, 1e-3) is True
        for gap in gaps
        for world in worlds
    )


def _movable(relation: Relation, worlds: list[World]) -> list[list[Table]]:
    tables = [
        table
        for table in by_name(relation.tables)
        if worlds[0].is_continuous(table) and table.name[0] != HIDDEN
    ]
    return [*([table] for table in tables), tables]


def _all_scaled(term: Term, tables: list[Table], factor: Term) -> Term:
    return term.rewritten(
        lambda part: mul(factor, part) if part.op == "cell" and part.data in tables else None
    )


def _holds(relation: Relation, worlds: list[World]) -> bool:
    return search(relation, worlds, len(worlds)) is True


def _indices(relation: Relation) -> list[Term]:
    return [Term("var", name) for name, _ in relation.ranges]


def _upper_bounds(term: Term) -> set[Term]:
    return {part.args[2] for part in term.walk() if part.op == "sum"}


def _with_value(term: Term, quantity: Term, value: Term) -> Term:
    """A value for one cell is meant for all of its table."""

    def is_meant(part: Term) -> bool:
        return part is quantity or (part.op == quantity.op == "cell" and part.data == quantity.data)

    return term.rewritten(lambda part: value if is_meant(part) else None)


def _scaled(term: Term, table: Table, factor: Term) -> Term:
    return term.rewritten(lambda part: mul(factor, part) if part.data == table else None)
