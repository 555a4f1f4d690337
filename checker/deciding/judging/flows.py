"""Differential equations, and the equations that are put forward as their solutions."""

from dataclasses import replace

from checker.deciding.judging.statements import Statement, is_constrained, usual_reading
from checker.deciding.meaning.lookup import has_meaning
from checker.deciding.meaning.scope import Context, Scope
from checker.deciding.trying.claims import DERIVATIVES, Claim
from checker.deciding.trying.conditions import CONSTANTS
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check
from checker.reading.references import as_reference
from checker.reading.tree import Node, number, ref


def has_derivative(*trees: Node) -> bool:
    return any(node.op in DERIVATIVES for tree in trees for node in tree.walk())


def starts_flow(scope: Scope, left: Node, right: Node, anew: bool = False) -> bool:
    """dx/dt = … of an undefined x says from then on how x changes with t. `anew` overrides a definition."""
    if left.op == "prime" and left.args[0].is_call and left.args[0].inputs[0].is_letter:
        left = Node("derivative", "", (left.args[0], left.args[0].inputs[0]))
    if left.op != "derivative" or len(left.args) != 2 or right == number(0) or has_derivative(right):
        return False
    name, time = as_reference(left.args[0]), left.args[1]
    if name is None or name.subs or time not in (ref("t"), ref("x")) or time.text == name.text:
        return False
    if scope.definitions(time):  # a substitution, as in t = e^{-z}
        return False
    is_the_topics = time != ref("t") and has_meaning(usual_reading(scope, name), name)
    is_undefined = not (name.text in scope.flows or scope.definitions(name) or is_the_topics)
    if not (name.text in right.names() if anew else is_undefined):
        return False
    scope.meanings.pop(name.text, None)
    scope.flows[name.text] = (time, right)
    return True


def solves_flow(scope: Scope, name: Node, statement: Statement) -> bool:
    """Whether name = … puts forward a solution of a differential equation."""
    times = {time.text for time, _ in scope.flows.values()}
    return name.text in scope.flows and bool(times & statement.right[0].names())


def judge_integrated(scope: Scope, statement: Statement) -> Outcome | None:
    """An equation that was got by integrating is checked by differentiating it. None for any other."""
    sides = statement.left[0], statement.right[0]
    names = sides[0].names() | sides[1].names()
    times = [time for time, _ in scope.flows.values()]
    variables = [node.args[2] for side in sides for node in side.walk() if _is_indefinite(node)]
    is_bound = all(
        side.names().isdisjoint(variable.names()) or _has_indefinite(side)
        for side in sides
        for variable in variables
    )
    if variables and ((is_bound and not times) or not names.isdisjoint(scope.symbols.densities)):
        return None  # the integral is over all values
    if variables:
        left, right = (_slope(scope, side, [*times, *variables][0]) for side in sides)
        return check(scope, Claim((left,), "=", (right,)), use_conditions=False)
    if not times or times[0].text not in names or "d" in names or has_derivative(*sides):
        return None
    if all(is_constrained(scope, ref(name)) for name in (times[0].text, *CONSTANTS) if name in names):
        return None  # it brings in neither the time nor a new constant, so it follows by algebra
    left, right = (_slope(scope, side, times[0]) for side in sides)
    scope.contexts = [Context((statement.condition,))]
    outcome = check(scope, Claim((left,), "=", (right,), derived=True))
    scope.contexts = [Context((statement.condition,), carried=outcome.kind == "fails")]
    return replace(outcome, conditional=True)


def _has_indefinite(tree: Node) -> bool:
    return any(map(_is_indefinite, tree.walk()))


def _is_indefinite(node: Node) -> bool:
    return node.op == "integral" and not node.args[0].args


def _slope(scope: Scope, side: Node, variable: Node) -> Node:
    if _is_indefinite(side):
        return Node("mul", " ", (side.args[1], Node("derivative", "", (side.args[2], variable))))
    if side.op in ("add", "neg"):
        return replace(side, args=tuple(_slope(scope, term, variable) for term in side.args))
    if side.op == "mul" and _is_indefinite(side.args[-1]):
        return replace(side, args=(*side.args[:-1], _slope(scope, side.args[-1], variable)))
    changes = not side.names().isdisjoint({variable.text, *scope.flows, *scope.meanings})
    return Node("derivative", "", (side, variable)) if changes else number(0)
