"""An equation that is no definition: an identity, a condition, or a consequence of earlier conditions."""

from dataclasses import replace
from itertools import product

from checker.deciding.claims import DERIVATIVES, Claim
from checker.deciding.conditions import CONSTANTS
from checker.deciding.interpret import Interpreter
from checker.deciding.lookup import has_meaning
from checker.deciding.outcome import Outcome
from checker.deciding.patterns import as_reference
from checker.deciding.scope import Context, Scope
from checker.deciding.statements import Given, Statement, is_constrained, usual_reading
from checker.deciding.trial import check, check_one
from checker.reading.rows import template
from checker.reading.tree import Node, free_names, number, ref
from checker.topics.meanings import filled


def judge_equation(scope: Scope, statement: Statement) -> Given | Outcome:
    left, right = statement.left[0], statement.right[0]
    if left == number(0) and right.op in DERIVATIVES:
        return judge_equation(scope, replace(statement, left=statement.right, right=statement.left))
    if starts_flow(scope, left, right):
        return Given("condition")
    if integrated := _integrated(scope, statement):
        return integrated
    is_stationary = right == number(0) and left.op in DERIVATIVES
    is_imposed = statement.cue == "condition" or is_stationary
    # A gradient is worked out, whatever was set to 0 before it.
    derived = statement.derived and not is_imposed and left.op not in DERIVATIVES
    claim = replace(statement.claim, derived=derived)
    outcome = check(
        scope,
        claim,
        use_conditions=not is_imposed and (left.op not in DERIVATIVES or scope.only_assumes()),
        oddity=1 if is_imposed else None,
    )
    is_strained = outcome.is_loose or (
        outcome.reading is not None and outcome.reading.topic is not scope.topics[0]
    )
    if outcome.kind == "holds" and not (is_imposed and is_strained):
        if outcome.is_loose and left.op not in DERIVATIVES:
            branch(scope, statement, outcome.carried)
        elif not outcome.conditional and (
            is_imposed or (right.op == "num" and is_known_equation(scope, statement))
        ):
            scope.assume(statement.condition)
        return outcome
    if (
        outcome.finding
        and outcome.finding.code == "symbol_unknown"
        and starts_flow(scope, left, right, anew=True)
    ):
        return Given("condition")
    has_unknowns = outcome.relation is None or bool(
        outcome.relation.left.tables | outcome.relation.right.tables
    )
    if (is_imposed and has_unknowns) or is_known_equation(scope, statement):
        scope.assume(statement.condition)
        return Given("condition")
    if derived and outcome.conditional and outcome.kind == "fails":
        branch(scope, statement, carried=True)
        return outcome
    if derived and outcome.conditional and statement.cue == "consequence":
        scope.assume(statement.condition)
        return outcome
    if number(0) in (left, right) and has_unknowns:
        scope.assume(statement.condition)
        return Given("condition")
    if left.op in DERIVATIVES or left.is_call or scope.frozen:
        return outcome
    if outcome.kind == "unsure":
        scope.assume(statement.condition)
    return outcome


def branch(scope: Scope, statement: Statement, carried: bool) -> None:
    """A result that does not literally follow starts a context for the rows that go on from it."""
    result = Context((statement.condition,), carried)
    scope.contexts = [*scope.contexts[:1], result] if carried else [result, *scope.contexts[:1]]


def is_known_equation(scope: Scope, statement: Statement) -> bool:
    """Whether it is one of the topic's own conditions, with its terms on whichever side."""
    gap = filled("A - B", A=statement.left[0], B=statement.right[0])
    if any(node.op in DERIVATIVES for node in gap.walk()):
        return False
    letter = min(free_names(gap) & set("ijk"), default="i")
    for topic in scope.topics[:2]:
        own = {name: meanings for name, meanings in scope.meanings.items() if name not in topic.letters}
        alone = replace(scope, topics=[topic], meanings=own)
        for equation, model in product(
            topic.equations, ("any table", "the model")[: 1 + bool(topic.unknowns)]
        ):
            left, right = (
                template(equation).rewritten(lambda node: ref(letter) if node == ref("i") else None).args
            )
            claim = Claim((filled("(A)^2", A=gap),), "=", (filled("(A - B)^2", A=left, B=right),))
            outcome = check_one(Interpreter(alone, topic, {"P": model}, (gap,)), claim)
            if outcome.kind == "holds" and (model == "any table" or right != number(1)):
                return True
    return False


def starts_flow(scope: Scope, left: Node, right: Node, anew: bool = False) -> bool:
    """dx/dt = … of an undefined x is a differential equation. From then on it says how x changes with t."""
    if left.op == "prime" and left.args[0].is_call and left.args[0].inputs[0].is_letter:
        left = Node("derivative", "", (left.args[0], left.args[0].inputs[0]))
    if left.op != "derivative" or len(left.args) != 2 or (name := as_reference(left.args[0])) is None:
        return False
    time = left.args[1]
    is_defined = scope.definitions(name) or (
        time != ref("t") and has_meaning(usual_reading(scope, name), name)
    )
    is_free = not name.subs and (
        name.text in right.names() if anew else name.text not in scope.flows and not is_defined
    )
    if not (
        is_free
        and time.is_letter
        and time.text in ("t", "x")
        and time.text != name.text
        and right != number(0)
    ):
        return False
    if any(node.op in DERIVATIVES for node in right.walk()):
        return False
    scope.meanings.pop(name.text, None)
    scope.flows[name.text] = (time, right)
    return True


def solves_flow(scope: Scope, name: Node, statement: Statement) -> bool:
    """Whether name = … puts forward a solution of a differential equation."""
    times = {time.text for time, _ in scope.flows.values()}
    return name.text in scope.flows and bool(times & statement.right[0].names())


def _integrated(scope: Scope, statement: Statement) -> Outcome | None:
    """An equation that brings in a constant of integration is checked by differentiating it."""
    left, right = statement.left[0], statement.right[0]
    names = left.names() | right.names()
    integrals = [
        node.args[2]
        for side in (left, right)
        for node in side.walk()
        if node.op == "integral" and not node.args[0].args
    ]
    times = [time for time, _ in scope.flows.values() if time.text in names]
    has_differentials = "d" in names or any(
        node.op in DERIVATIVES for side in (left, right) for node in side.walk()
    )
    is_first = bool(times) and not has_differentials and not is_constrained(scope, times[0])
    has_new_constant = any(name in names and not is_constrained(scope, ref(name)) for name in CONSTANTS)
    if not (integrals or is_first or (times and has_new_constant and not has_differentials)):
        return None
    variable = [*(time for time, _ in scope.flows.values()), *integrals][0]

    def slope(side: Node) -> Node:
        if side.op == "integral" and not side.args[0].args:
            return Node("mul", " ", (side.args[1], Node("derivative", "", (side.args[2], variable))))
        if side.op in ("add", "neg") or (side.op == "mul" and side.args[-1].op == "integral"):
            return replace(
                side,
                args=tuple(
                    slope(arg) if side.op != "mul" or arg.op == "integral" else arg for arg in side.args
                ),
            )
        changing = {variable.text, *scope.flows, *scope.meanings}
        return Node("derivative", "", (side, variable)) if side.names() & changing else number(0)

    claim = Claim((slope(left),), "=", (slope(right),), derived=not integrals)
    if integrals:
        return check(scope, claim, use_conditions=False)
    scope.contexts = [Context((statement.condition,))]
    outcome = check(scope, claim)
    scope.contexts = [Context((statement.condition,), carried=outcome.kind == "fails")]
    return replace(outcome, conditional=True)
