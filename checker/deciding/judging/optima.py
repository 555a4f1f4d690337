"""Relations between maxima, minima, and the places where they are reached."""

from dataclasses import replace

from checker.deciding.judging.statements import Given, Statement, is_opaque, name_of, standing
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.outcome import Outcome, unsure
from checker.deciding.trying.trial import check
from checker.reading.tree import Node, bound_names, ref
from checker.topics.meanings import filled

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


def judge_optima(scope: Scope, statement: Statement) -> Given | Outcome | None:
    """None leaves the statement to be judged like any other."""
    left, right = statement.left[0], statement.right[0]
    if is_optimum(left) and is_optimum(right):
        return _same_optimum(scope, left, right)
    optimum, other = (left, right) if is_optimum(left) else (right, left)
    name = name_of(scope, other)
    if optimum.text.startswith("arg"):
        return Given("definition") if name or other.op == "tuple" else None
    # f(x + λp) = min f(x + λp) says how λ is chosen.
    is_choice = not name and other.op == "ref" and other.text == optimum.args[-1].text
    return Given("condition") if is_choice or (statement.cue == "condition" and not name) else None


def _same_optimum(scope: Scope, left: Node, right: Node) -> Given | Outcome:
    """Two objectives have the same best point if each rises wherever the other does."""
    one, other = left.args[-1], right.args[-1]
    if is_optimum(one) or is_optimum(other):
        return unsure("optimum", part=r"\min\max")
    name = name_of(scope, one)
    if name and standing(scope, name) == "new" and left.text == right.text and not is_opaque(scope, other):
        scope.define(name, (other,))
        return Given("definition")
    if left.text[-3:] != right.text[-3:]:
        other = filled("-A", A=other)
    outcome = check(scope, Claim((one,), "=", (other,)), use_conditions=False, oddity=2)
    variables = bound_names(left) or bound_names(right)
    if outcome.kind == "holds" or not variables or variables[0] in "Ppyk":
        return outcome if outcome.kind == "holds" else unsure("optimum", part=rf"\{left.text[-3:]}")

    def direction(objective: Node) -> tuple[Node]:
        return (filled(r"\frac{G}{\|G\|}", G=Node("nabla", "1", (objective, ref(variables[0])))),)

    outcome = check(scope, Claim(direction(one), "=", direction(other)), use_conditions=False)
    if outcome.kind == "holds" and not left.text.startswith("arg"):
        return unsure("optimum", part=rf"\{left.text[-3:]}")  # reached at one place, but not equal
    return (
        replace(outcome, relation=None, witness=None, finding=unsure("optima_differ").finding)
        if outcome.kind == "fails"
        else outcome
    )
