"""Relations between maxima, minima, and the places where they are reached."""

from checker.deciding.judging.statements import Given, Statement, is_opaque, name_of, standing
from checker.deciding.meaning.scope import Scope
from checker.reading.tree import Node, bound_names

_INDICES = set("ijkly")


def is_optimum(node: Node) -> bool:
    """A maximum over a few indices has a value. One over all weights or all distributions has none here."""
    if node.op != "big" or node.text[-3:] not in ("max", "min"):
        return False
    return node.text.startswith("arg") or not set(bound_names(node) or "w") <= _INDICES


def stated_objective(head: Node, right: Node) -> Node:
    """In "max_P H(P) = …" the sign states the objective, not the maximum."""
    if not is_optimum(head) or head.text not in ("max", "min") or any(map(is_optimum, right.walk())):
        return head
    objective = head.args[-1]
    is_named = (objective.args[0] if objective.op == "neg" else objective).is_call
    return objective if is_named and not right.is_call else head


def judge_optima(scope: Scope, statement: Statement) -> Given | None:
    """None leaves the statement to be judged like any other."""
    left, right = statement.left[0], statement.right[0]
    if is_optimum(left) and is_optimum(right):
        return _named_objective(scope, left, right)
    optimum, other = (left, right) if is_optimum(left) else (right, left)
    name = name_of(scope, other)
    if optimum.text.startswith("arg"):
        return Given("definition") if name or other.op == "tuple" else None
    # f(x + λp) = min f(x + λp) says how λ is chosen.
    is_choice = not name and other.op == "ref" and other.text == optimum.args[-1].text
    return Given("condition") if is_choice or (statement.cue == "condition" and not name) else None


def _named_objective(scope: Scope, left: Node, right: Node) -> Given | None:
    """min J = min … says what J is."""
    one, other = left.args[-1], right.args[-1]
    name = name_of(scope, one)
    if name and standing(scope, name) == "new" and left.text == right.text and not is_opaque(scope, other):
        scope.define(name, (other,))
        return Given("definition")
    return None
