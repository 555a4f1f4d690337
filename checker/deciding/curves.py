"""Both sides of a wrong step in one variable, sampled for a picture."""

from fractions import Fraction
from math import ceil, floor

from flint import arb, ctx

from checker.deciding.values.compare import Relation, Witness
from checker.deciding.values.evaluate import evaluate
from checker.deciding.values.terms import Term
from checker.deciding.values.worlds import Budget, World
from checker.findings import Curves, FindingError
from checker.topics.meanings import Domain, Table

_INTERVALS = 80
_REACH = 4  # of the window on each side of 0, where the variable has no bound
_PRECISION = 64
_OPERATIONS = 50_000  # a picture is not worth a wait
_VISIBLE_GAP = 0.02  # of the sides' size


def curves(relation: Relation, witness: Witness, spelt: dict[str, str]) -> Curves | None:
    """None unless one real number is all that varies, and the picture would show the sides apart."""
    tables = relation.left.tables | relation.right.tables
    if len(tables) != 1 or relation.ranges or relation.layout:
        return None
    [table] = tables
    if table.axes or table.domain.integer or table.domain.among or table.domain.place_on:
        return None
    budget = Budget()
    budget.left = _OPERATIONS
    try:
        with ctx.workprec(_PRECISION):
            start, stop = _window(table.domain, float(witness.world.value(table, ())))
            worlds = [
                _world(table, start + (stop - start) * n / _INTERVALS, budget) for n in range(_INTERVALS + 1)
            ]
            left, right = (
                [_sample(side, relation.guard, world) for world in worlds]
                for side in (relation.left, relation.right)
            )
    except FindingError:
        return None
    pairs = [(a, b) for a, b in zip(left, right, strict=True) if a is not None and b is not None]
    if sum(abs(a - b) > _VISIBLE_GAP * max(abs(a), abs(b)) for a, b in pairs) < 3:
        return None
    return Curves(spelt.get(table.name, table.name), float(start), float(stop), left, right)


def _window(domain: Domain, failing: float) -> tuple[Fraction, Fraction]:
    start = min(floor(failing), (domain.high or 0) - _REACH) if domain.low is None else domain.low
    stop = max(ceil(failing), (domain.low or 0) + _REACH) if domain.high is None else domain.high
    return Fraction(start), Fraction(stop)


def _world(table: Table, value: Fraction, budget: Budget) -> World:
    return World((), 0, "plain", budget).with_moved({(table, ()): arb(value.numerator) / value.denominator})


def _sample(side: Term, guard: Term, world: World) -> float | None:
    value = arb(evaluate(side, world, {}))
    is_shown = evaluate(guard, world, {}) and abs(value) < 1e15 and value.rad() < 1e-6 * (1 + abs(value))
    return float(f"{float(value):.4g}") if is_shown else None
