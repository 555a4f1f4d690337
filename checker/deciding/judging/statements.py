"""A relation that stands by itself, as the first of a chain does, and what is known of its names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from checker.deciding.meaning.interpret import Interpreter
from checker.deciding.meaning.lookup import has_meaning, topic_matches
from checker.deciding.meaning.patterns import fit
from checker.deciding.meaning.probability import is_standard
from checker.deciding.meaning.scope import Condition, Scope
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.outcome import Outcome
from checker.findings import FindingError
from checker.reading.cues import Cue
from checker.reading.references import USUALLY_RAISED, as_reference, differential_name
from checker.reading.tree import Node, number, ref
from checker.topics.meanings import Meaning

Trees = tuple[Node, ...]
# own: defined in this section. instance: a case of the writer's definition. firm, soft: as in `Standing`.
# table: one of the topic's free symbols. standard: known from probability, as P(x|y) and E[X] are.
NameKind = Literal["own", "instance", "firm", "soft", "table", "standard", "new"]
_VARIANCE = Node("pow", "", (ref(r"\sigma"), number(2)))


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
    prose: str = ""  # the words that lead to it
    is_displayed: bool = False
    derived: bool = False  # it is put forward as following from the conditions in force
    goes_on: bool = False  # its chain has more rows
    is_equivalent: bool = False  # it is said to mean the same as the statement before it
    alternatives: Trees = ()  # the other values in "x = 2 or x = 3"
    weighed: Callable[[Claim, Outcome], Outcome] = lambda _, outcome: outcome  # by the policy for accusing

    @property
    def claim(self) -> Claim:
        return Claim(self.left, self.sign, self.right, stands_alone=True, derived=self.derived)

    @property
    def condition(self) -> Condition:
        return Condition(self.left[0], self.right[0], self.line)


def usual_reading(scope: Scope, *trees: Node) -> Interpreter:
    return Interpreter(scope, scope.topics[0], {}, trees)


def weights_letter(scope: Scope, tree: Node) -> str:
    spellings = scope.topics[0].spellings
    return next((letter for letters in spellings[:1] for letter in letters if letter in tree.names()), "w")


def name_of(scope: Scope, node: Node) -> Node | None:
    """The node as the left side of a definition, if it can be one: p_i or h(x), but not h(1/2) or L(w+δ)."""
    if node.op == "prime" and node.args[0].op == "ref" and scope.primes_are_names():
        node = Node("ref", node.args[0].text + "'", node.args[0].args)
    if node.op == "mul" and len(node.args) == 2 and not scope.flows:
        node = differential_name(*node.args) or node
    reference = as_reference(
        node, scope.symbols.raised | USUALLY_RAISED if scope.topics[0].spellings else scope.symbols.raised
    )
    if reference is None or (reference.is_letter and reference.text == "e"):
        return None
    arguments = [as_reference(node) or node for node in reference.inputs + reference.given]
    variances = () if scope.definitions(reference) else (_VARIANCE,)  # ℓ(μ, σ²) = … defines ℓ
    plain = all(
        node.op in ("ref", "rel", "set") or node in variances or (reference.text == "P" and not node.names())
        for node in arguments
    )
    return reference.with_slots(inputs=tuple(arguments[: len(reference.inputs)])) if plain else None


def standing(scope: Scope, name: Node) -> NameKind:
    for meaning in scope.definitions(name):
        found = fit(meaning, name)
        if found and found.misfit < 2 and not (found.misfit and found.extra_subs):
            is_instance = found.extra_subs or not fit(Meaning(name, meaning.bodies), meaning.pattern)
            if meaning.section == scope.section or name.text in scope.fixed:
                return "instance" if is_instance else "own"
            if is_instance and name.inputs and not name.given:
                return "instance"
    if is_one_outcome(name):
        return "new"
    it = usual_reading(scope, name)
    if name.text == "P" and name.inputs and scope.definitions(name):
        return "soft"
    if any(rule(name, it) for rule in it.topic.rules) and not name.is_letter:
        return "firm"
    known = topic_matches(it, name)
    for meaning, found in known[:1]:
        if found.misfit < 2 and not (found.misfit and name.is_letter) and meaning.standing != "guess":
            rivals = [
                rival for rival, _ in known if rival is meaning or rival.choice == meaning.choice == name.text
            ]
            if meaning.standing == "exact":
                return "standard"
            return (
                "table"
                if any(rival.table for rival in rivals[: 1 if name.text == "P" else None])
                else meaning.standing
            )
    return "standard" if is_standard(it, name) else "new"


def is_one_outcome(name: Node) -> bool:
    """P(A), P(3) or P(y_1), to which a worked example gives a value."""
    if name.text not in ("P", r"\tilde{P}") or name.given or len(name.inputs) != 1:
        return False
    outcome = name.inputs[0].args[1] if name.inputs[0].op == "rel" else name.inputs[0]
    return any(node.op == "num" for node in outcome.walk()) or (
        outcome.is_letter and outcome.text in "ABCDEFG"
    )


def is_new_name(scope: Scope, node: Node, others: set[str] | frozenset[str]) -> bool:
    """Whether one side of a relation is a name that means nothing yet. `others` stand on the other side."""
    name = name_of(scope, node)
    if name is None or name.text in others or standing(scope, name) not in ("new", "soft"):
        return False
    it = usual_reading(scope, name)
    is_known = has_meaning(it, name) or name.text in it.topic.variables or name.text in it.topic.sizes
    is_used = any(
        name.text in meaning.letters_used or name.text in scope.beneath(meaning)
        for used in others
        for meaning in scope.meanings.get(used, [])
    )
    is_used |= (
        name.is_letter
        and any(  # after f(x) = … b …, "Ax = b" is no definition of b
            name.text in meaning.free_letters and meaning.section == scope.section
            for meanings in scope.meanings.values()
            for meaning in meanings[-1:]
            if meaning.pattern.inputs
        )
    )
    is_used |= any(name.text in moment.names() for moment in scope.symbols.moments)
    is_constant = name.text in (r"\pi", "I", r"\infty")
    return not (
        is_known or is_used or is_constant or scope.declares(name.text) or is_constrained(scope, name)
    )


def is_constrained(scope: Scope, name: Node) -> bool:
    """Whether the conditions in force speak of a name, directly or through a definition."""
    conditions = [condition for context in scope.contexts for condition in context.conditions]
    names = {name for condition in conditions for name in condition.left.names() | condition.right.names()}
    for _ in range(2):
        names |= {
            used
            for name in names
            for meaning in scope.meanings.get(name, [])
            for used in meaning.letters_used
        }
    is_parameter = any(name.text in letters for letters in scope.topics[0].spellings)
    return name.text in names or (is_parameter and bool(names))


def is_opaque(scope: Scope, tree: Node) -> bool:
    """Whether an expression has no value that could be worked out: it holds words, or an unknown function."""
    it = usual_reading(scope, tree)
    try:
        it.value(tree, {})
    except (FindingError, RecursionError):
        return True
    return any(
        doubt.code in ("function_unknown", "definition_unusable", "no_value") for doubt in it.reading.doubts
    )
