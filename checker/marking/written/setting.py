"""What a statement fixes before the student writes: its topic, declarations, definitions and conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from checker.deciding.judging.statements import name_of
from checker.deciding.meaning import declarations
from checker.deciding.meaning.patterns import as_reference, fit
from checker.deciding.meaning.scope import Condition, Scope
from checker.findings import FindingError
from checker.marking.written.probe import Probe
from checker.reading.cursor import UnreadError
from checker.reading.rows import parse
from checker.reading.tree import Node
from checker.topics import TOPICS
from checker.topics.general import GENERAL


@dataclass(frozen=True, eq=False)
class Setting:
    scope: Scope  # copied for each answer
    letters: frozenset[str]  # those that the statement uses, which a student cannot define

    def read(self, latex: str) -> Node:
        """One of the author's formulas."""
        return _read_once(self, latex)

    def probe(self, tree: Node) -> Probe:
        """The values of a formula that uses none of the student's names."""
        return _probe_once(self, tree)


@lru_cache(maxsize=1024)
def _probe_once(setting: Setting, tree: Node) -> Probe:
    return Probe(setting.scope, setting.scope, tree)


@lru_cache(maxsize=4096)
def _read_once(setting: Setting, latex: str) -> Node:
    return _read(setting.scope, latex)


def _read(scope: Scope, latex: str) -> Node:
    try:
        return parse(latex, scope.is_function)
    except UnreadError as error:
        raise FindingError("course_unread", latex=latex, found=error.token.text) from None


@lru_cache(maxsize=256)
def setting_of(topic: str | None, *givens: tuple[str, ...], asked: tuple[str, ...] = ()) -> Setting:
    """Each list of `givens` replaces what the earlier ones said of the same names.

    `asked` holds the part's other formulas.
    """
    if topic is not None and topic not in TOPICS:
        raise FindingError("course_topic", choices=", ".join(TOPICS))
    scope = Scope([TOPICS[topic] if topic else GENERAL], frozen=True)
    letters: set[str] = set()
    for given in givens:
        defined: dict[Node, tuple[Node, ...]] = {}
        for latex in given:
            statement = _read(scope, latex)
            if statement.op != "rel":
                raise FindingError("course_not_a_statement", latex=latex)
            letters |= statement.names()
            declarations.guess_shapes(scope, statement)
            _state(scope, statement, defined)
    letters.update(*(_read(scope, latex).names() for latex in asked))
    for letter in letters:  # the topic's meaning is certain here, unless it is only a guess
        is_known = any(one.standing != "guess" for one in scope.topics[0].meanings.get(letter, []))
        scope.allowed[f"name {letter}"] = ("the topic's" if is_known else "its own",)
    return Setting(scope, frozenset(letters))


def _state(scope: Scope, statement: Node, defined: dict[Node, tuple[Node, ...]]) -> None:
    left, right = statement.args
    if left.op == "rel":  # 0 < p < 1
        _state(scope, left, defined)
        left = left.args[1]
    if statement.text not in ("=", ":="):
        _declare(scope, left, statement.text, right)
    elif (name := name_of(scope, left)) and left.text not in right.names() - _called(right):
        defined[name] = (*defined.get(name, ()), *either_sign(right))
        scope.define(name, defined[name])
    else:
        scope.assume(Condition(left, right, 0))


def _called(tree: Node) -> set[str]:
    """The letters that only ever stand as functions, as P does in P(Y=0|x) = 1 - P(Y=1|x)."""
    refs = [node for node in tree.walk() if node.op == "ref"]
    return {node.text for node in refs} - {node.text for node in refs if node.is_letter}


def either_sign(tree: Node) -> Sequence[Node]:
    r"""The two trees that one with `\pm` stands for."""
    if not any(node.op == "neg" and node.text for node in tree.walk()):
        return [tree]
    plus = tree.rewritten(lambda node: node.args[0] if node.op == "neg" and node.text else None)
    return [
        plus,
        tree.rewritten(lambda node: replace(node, text="") if node.op == "neg" and node.text else None),
    ]


def _declare(scope: Scope, left: Node, sign: str, right: Node) -> None:
    if sign == "∈" and (symbol := as_reference(left)):
        declarations.declare_member(scope, symbol, right)
    elif bounded := declarations.bounded_symbol(left, sign, right):
        symbol = bounded[0]
        declarations.declare_bound(scope, *bounded)
    else:
        scope.guards.append(Node("rel", sign, (left, right)))
        return
    # Of the topic's rival conventions for this symbol, only the one with the declared values is left.
    for meaning in scope.topics[0].meanings.get(symbol.text, []):
        found = fit(meaning, symbol)
        is_exact = found and not found.misfit and not found.extra_subs
        if is_exact and meaning.table and meaning.table.domain == scope.domains.get(symbol.text):
            scope.allowed[meaning.choice] = (meaning.option,)
    if symbol.inputs:
        scope.domains.pop(symbol.text, None)  # P(y|x) > 0 says nothing of the letter P alone
        scope.shapes.pop((symbol.text, len(symbol.subs)), None)
