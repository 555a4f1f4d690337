"""What the first relation of a chain is: a declaration, a definition, a condition or a claim."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from checker.deciding import declarations
from checker.deciding.claims import CHECKABLE, Claim
from checker.deciding.conditions import CONSTANTS
from checker.deciding.derivatives import as_partial, result_name
from checker.deciding.interpret import Interpreter
from checker.deciding.names import matches
from checker.deciding.patterns import as_reference, fit
from checker.deciding.scope import Condition, Context, Scope
from checker.deciding.trial import Outcome, check
from checker.findings import Finding, FindingError
from checker.reading.cues import Cue
from checker.reading.rows import template
from checker.reading.tree import Node, free_names, number, ref
from checker.topics.meanings import Meaning, filled

Trees = tuple[Node, ...]
_OPPOSITE = {"<": "≥", ">": "≤", "≤": "≥", "≥": "≤"}
# Ways in which writers go on using one letter for a likelihood, its logarithm, its negative and its mean.
_CONVENTIONS = ("-A", r"\log A", r"-\log A", "e^A", *(rf"{sign}\frac{{A}}{{{n}}}" for n in "Nnm" for sign in ("", "-")))
_DERIVATIVES = ("derivative", "nabla", "prime")


@dataclass(frozen=True)
class Given:
    """Nothing to check. The code says what kind of statement it is."""

    code: str


@dataclass(frozen=True)
class Statement:
    left: Trees
    sign: str
    right: Trees
    line: int
    cue: Cue = ""
    changes: bool = False  # the prose says that something is different now
    derived: bool = False  # it is put forward as following from the conditions in force

    @property
    def claim(self) -> Claim:
        return Claim(self.left, self.sign, self.right, stands_alone=True, derived=self.derived)


def judge_statement(scope: Scope, statement: Statement) -> Given | Outcome:
    left, sign, right = statement.left[0], statement.sign, statement.right[0]
    if sign == "=:":
        return judge_statement(scope, replace(statement, left=statement.right, sign=":=", right=statement.left))
    if sign == "←":
        return Given("update")
    if sign not in CHECKABLE:
        return _declaration(scope, left, sign, right)
    if sign not in ("=", "≡", ":=", "≈"):
        return _inequality(scope, statement)
    if left.is_letter and right.is_letter and {left.text, right.text} <= set("ijkl"):
        return _guard(scope, statement)
    if sign == ":=" and left.op == "prime" and left.args[0].op == "ref":
        left = replace(left.args[0], text=left.args[0].text + "'")
    if name := name_of(scope, left):
        return _naming(scope, name, statement)
    if is_new_name(scope, right, left):
        scope.define(name_of(scope, right) or right, statement.left)
        return Given("definition")
    return _equation(scope, statement)


def name_of(scope: Scope, node: Node) -> Node | None:
    """The node as the left side of a definition, if it can be one: p_i or h(x), but not h(1/2) or L(w+δ)."""
    reference = as_reference(node, bool(scope.topics[0].spellings))
    if reference is None or (reference.is_letter and reference.text == "e"):
        return None
    arguments = [as_reference(node) or node for node in reference.inputs + reference.given]
    plain = all(node.op in ("ref", "rel", "set") or (reference.given and not node.names()) for node in arguments)
    return reference.with_slots(inputs=tuple(arguments[: len(reference.inputs)])) if plain else None


def standing(scope: Scope, name: Node) -> str:
    """own: defined in this section. instance: a case of such a definition. Else firm, table, soft or new."""
    for meaning in scope.definitions(name):
        found, mirrored = fit(meaning, name), fit(Meaning(name, meaning.bodies), meaning.pattern)
        if found and found.misfit < 2 and (meaning.section == scope.section or scope.frozen):
            return "own" if mirrored and not found.extra_subs else "instance"
    it = Interpreter(scope, scope.topics[0], {}, [name])
    if name.text == "P" and name.inputs and scope.definitions(name):
        return "soft"
    if any(rule(name, it) for rule in it.topic.rules) and not name.is_letter:
        return "firm"
    for meaning, found in matches(it, name)[1][:1]:
        if found.misfit < 2 and not (found.misfit and name.is_letter) and meaning.standing != "guess":
            return "table" if meaning.table else meaning.standing
    return "new"


def is_new_name(scope: Scope, node: Node, other: Node) -> bool:
    name = name_of(scope, node)
    if name is None or name.text in other.names() or standing(scope, name) not in ("new", "soft"):
        return False
    it = Interpreter(scope, scope.topics[0], {}, [name])
    is_known = any(matches(it, name)) or name.text in it.topic.variables or name.text in it.topic.sizes
    is_declared = name.text in scope.domains or any(name.text == shaped for shaped, _ in scope.shapes)
    is_used = any(name.text in m.letters_used for used in other.names() for m in scope.meanings.get(used, []))
    return not (is_known or is_declared or is_used or _is_constrained(scope, name) or name.text in (r"\pi", "I", r"\infty"))


def _is_constrained(scope: Scope, name: Node) -> bool:
    """Whether the conditions in force speak of a name, directly or through a definition."""
    names = {n for c in scope.contexts for condition in c.conditions for n in condition.left.names() | condition.right.names()}
    for _ in range(2):
        names |= {used for n in names for meaning in scope.meanings.get(n, []) for used in meaning.letters_used}
    return name.text in names or any(name.text in letters for letters in scope.topics[0].spellings) and bool(names)


def _declaration(scope: Scope, left: Node, sign: str, right: Node) -> Given | Outcome:
    symbol = as_reference(left)
    if sign == "∈" and symbol and not symbol.inputs:
        declarations.declare_member(scope, symbol, right)
    if sign in "∝≪≫":
        return Outcome("unsure", finding=Finding("sign_unchecked"))
    return Given("declaration")


def _guard(scope: Scope, statement: Statement) -> Given:
    sides = {statement.left[0], statement.right[0]}
    scope.guards = [guard for guard in scope.guards[-6:] if set(guard.args) != sides]
    scope.guards.append(Node("rel", statement.sign, (statement.left[0], statement.right[0])))
    return Given("condition")


def _inequality(scope: Scope, statement: Statement) -> Given | Outcome:
    left, sign, right = statement.left[0], statement.sign, statement.right[0]
    bounded = declarations.bounded_symbol(left, sign, right)
    if bounded and standing(scope, bounded[0]) in ("new", "table") and not scope.definitions(bounded[0]):
        if not bounded[0].inputs:
            declarations.declare_bound(scope, *bounded)
        return Given("declaration")
    if all((name := as_reference(side)) and not name.inputs and standing(scope, name) in ("new", "table") for side in (left, right)):
        return _guard(scope, statement)
    outcome = check(scope, statement.claim)
    if outcome.kind == "holds":
        return outcome
    is_threshold = any(not side.names() or (side.is_letter and standing(scope, side) == "new") for side in (left, right))
    is_curvature = any(node.op in _DERIVATIVES for node in left.walk()) and right.op != "ref" and left.op != "norm"
    if statement.cue == "condition" or sign == "≠" or (is_threshold and not is_curvature and not scope.frozen):
        # y w·x > 0 singles out some cases. It is a mistake only if it holds in none.
        never = statement.cue != "condition" and sign in _OPPOSITE and check(scope, replace(statement.claim, sign=_OPPOSITE[sign])).kind == "holds"
        if not never and (statement.cue != "consequence" or right.is_letter):
            return _guard(scope, statement)
        if not never:
            return Outcome("unsure", finding=Finding("holds_in_some"))
    return outcome


def _naming(scope: Scope, name: Node, statement: Statement) -> Given | Outcome:
    """name = …"""
    right = statement.right[0]
    if any(as_reference(node) == name for node in right.walk()) and right.op not in ("frac", "big"):
        if right.op in ("add", "mul") and (statement.sign == ":=" or name in map(as_reference, right.args)):
            return Given("update")
        return Given("definition") if right.op in ("tuple", "transpose", "set") else _equation(scope, statement)
    kind = standing(scope, name)
    is_number = not free_names(right) - {"e", r"\pi"} and right.op not in ("cases", "set")
    is_chosen = statement.sign == ":=" or statement.cue in ("condition", "definition") or statement.changes
    follows = statement.derived and _is_constrained(scope, name) and statement.cue != "definition" and statement.sign != ":="
    if kind in ("own", "firm", "instance") or follows or scope.frozen and kind != "new":
        outcome = check(scope, statement.claim)
        if outcome.kind == "holds":
            if kind == "firm" and outcome.reading and outcome.reading.preset and name.inputs and not outcome.conditional:
                scope.define(name, statement.right)  # the standard meaning, but in a special case that later steps may need
            return outcome
        if follows and outcome.kind == "fails" and statement.cue == "consequence" and outcome.conditional:
            return _derived(scope, statement, outcome)
        if follows and statement.cue == "consequence" and outcome.finding and outcome.finding.code in ("no_solution", "some_solutions"):
            return outcome
        if kind in ("own", "firm", "instance") or scope.frozen and kind != "new":
            if verdict := _restated(scope, name, statement, outcome, kind, is_number, is_chosen):
                return verdict
    if is_number or (kind == "firm" and right.is_letter):
        scope.define(name, statement.right, "values")
        return Given("value")
    if right.bare.op != "set" and not (right.op in ("tuple", "transpose") and name.text in right.names()):
        scope.define(name, statement.right)
    return Given("definition")


def _restated(scope: Scope, name: Node, statement: Statement, outcome: Outcome, kind: str, is_number: bool, is_chosen: bool) -> Outcome | None:
    """A name that has a meaning is equated with something else. None if that gives it a new meaning or a value."""
    right = statement.right[0]
    if is_number and (outcome.relation is None or outcome.relation.left.tables or statement.cue == "condition"):
        return None
    if scope.frozen:
        return _remembered(scope, name, statement, outcome)
    if kind == "firm":
        if right.is_letter and is_new_name(scope, right, name):
            return None
        is_special = name.text == "P" and not any(meaning.pattern.inputs for meaning in scope.meanings.get("P", []))
        is_special = is_special and bool(name.given) and scope.topics[0].name != "entropy"
        if is_special or right.op == "cases" or outcome.kind == "unsure" and outcome.finding and outcome.finding.code in _NEW_SYMBOLS:
            return None
        if name_of(scope, right) or statement.cue == "condition":
            verdict = _equation(scope, statement)
            return _remembered(scope, name, statement, verdict) if isinstance(verdict, Outcome) else None
        return _remembered(scope, name, statement, outcome)
    if is_chosen or (kind == "instance" and name.text == "P") or outcome.kind == "unsure":
        return None
    if any(check(scope, Claim((filled(change, A=name),), "=", statement.right), False).kind == "holds" for change in _CONVENTIONS):
        return None
    if outcome.relation and outcome.relation.right.tables - outcome.relation.left.tables:
        return None
    return _remembered(scope, name, statement, outcome)


_NEW_SYMBOLS = ("symbol_unknown", "function_unknown", "no_value", "meaning_guessed")


def _remembered(scope: Scope, name: Node, statement: Statement, outcome: Outcome) -> Outcome:
    if outcome.kind == "fails":
        scope.define(name, statement.right, "carried")
    return outcome


def remember_result(scope: Scope, head: Node, result: Trees, choice: str) -> None:
    """Let later steps build on what a chain says of a name or a derivative."""
    name = name_of(scope, head)
    if head.op in _DERIVATIVES:
        try:
            partial = as_partial(Interpreter(scope, scope.topics[0], {}, [head]), head, {})
        except FindingError:
            return
        name = result_name(*partial.args) if partial.op == "derivative" and len(partial.args) == 2 else None
    if name:
        scope.define(name, result, choice)


def _equation(scope: Scope, statement: Statement) -> Given | Outcome:
    left, right = statement.left[0], statement.right[0]
    is_ode = _note_dependence(scope, left)
    outcome = check(scope, statement.claim)
    if outcome.kind == "holds":
        if outcome.conditional and outcome.reading and outcome.reading.shorthand:
            _branch(scope, statement, outcome.carried)
        elif not outcome.conditional and (statement.cue == "condition" or _is_known_equation(scope, statement)):
            assume(scope, statement)
        return outcome
    if integrated := _integrated(scope, statement):
        return integrated
    sets_to_zero = number(0) in (left, right) and not (outcome.relation and not outcome.relation.left.tables | outcome.relation.right.tables)
    is_stationary = sets_to_zero and left.op in _DERIVATIVES
    if statement.derived and statement.cue != "condition" and not is_stationary and not _is_known_equation(scope, statement):
        if outcome.kind == "fails" and outcome.conditional:
            return _derived(scope, statement, outcome)
        if statement.cue == "consequence" and outcome.conditional:
            assume(scope, statement)
            return outcome
    if statement.cue == "condition" or sets_to_zero or is_ode or _is_known_equation(scope, statement):
        assume(scope, statement)
        return Given("condition")
    is_worked_out = left.op in _DERIVATIVES or left.is_call
    if outcome.kind == "fails" and outcome.relation and outcome.relation.left.tables and not right.names() and not is_worked_out and not scope.frozen:
        outcome = replace(outcome, kind="unsure", finding=Finding("holds_in_some"))
    if outcome.kind == "unsure" and not is_worked_out:
        assume(scope, statement)
    return outcome


def assume(scope: Scope, statement: Statement) -> None:
    scope.assume(Condition(statement.left[0], statement.right[0], statement.line))


def _derived(scope: Scope, statement: Statement, outcome: Outcome) -> Outcome:
    _branch(scope, statement, carried=True)
    return outcome


def _branch(scope: Scope, statement: Statement, carried: bool) -> None:
    """A result that does not literally follow starts a context of its own, for the rows that go on from it."""
    result = Condition(statement.left[0], statement.right[0], statement.line)
    scope.contexts = [*scope.contexts[:1], Context((result,), carried), *scope.contexts[1:2]]


def _note_dependence(scope: Scope, left: Node) -> bool:
    """dx/dt of an undefined x makes x a function of t."""
    if left.op != "derivative" or not left.args[1].is_letter or (name := as_reference(left.args[0])) is None:
        return False
    if left.args[1].text in ("t", "x") and not scope.definitions(name) and left.args[1].text != name.text and not name.subs:
        scope.dependent[name.text] = left.args[1]
        return True
    return False


def _integrated(scope: Scope, statement: Statement) -> Outcome | None:
    """An equation that brings in a constant of integration is checked by differentiating it."""
    sides = statement.left[:1] + statement.right[:1]
    new = [name for name in CONSTANTS if any(name in side.names() for side in sides) and not _is_constrained(scope, ref(name))]
    integrals = [node.args[2] for side in sides for node in side.walk() if node.op == "integral" and not node.args[0].args]
    variables = [*scope.dependent.values(), *integrals]
    if not variables or not (new or integrals):
        return None

    def slope(side: Node) -> Node:
        if side.op == "integral" and not side.args[0].args:
            return Node("mul", " ", (side.args[1], Node("derivative", "", (side.args[2], variables[0]))))
        if side.op in ("add", "neg"):
            return replace(side, args=tuple(map(slope, side.args)))
        return Node("derivative", "", (side, variables[0])) if side.names() & {variables[0].text, *scope.dependent} else number(0)

    outcome = check(scope, Claim((slope(sides[0]),), "=", (slope(sides[1]),), derived=True))
    if scope.dependent:
        scope.contexts = []
        assume(scope, statement)
    return outcome


def _is_known_equation(scope: Scope, statement: Statement) -> bool:
    """Whether it is one of the topic's own conditions, with its terms on whichever side."""
    gap = filled("A - B", A=statement.left[0], B=statement.right[0])
    alone = replace(scope, topics=scope.topics[:1])
    for equation in scope.topics[0].equations:
        left, right = template(equation).args
        for letter in ["i", *sorted(free_names(gap) & set("jkn0"))][-1:]:
            for known in (filled("A - B", A=left, B=right), filled("A - B", A=right, B=left)):
                renamed = known.rewritten(lambda node, letter=letter: ref(letter) if node == ref("i") else None)
                outcome = check(alone, Claim((gap,), "=", (renamed,)), use_conditions=False)
                if outcome.kind == "holds":
                    return True
    return False
