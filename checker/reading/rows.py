"""The trees that a row can mean: the usual one first, then those of other habits and other mendings."""

from dataclasses import dataclass
from functools import cache

from checker.reading.cursor import IsFunction, UnreadError
from checker.reading.nesting import balances, depths, mendings, partners, resolve_environments
from checker.reading.parser import Parser
from checker.reading.tokens import Token, Vocabulary, tokenize
from checker.reading.tree import Node


@dataclass(frozen=True)
class Trees:
    trees: tuple[Node, ...]
    mended: bool = False

    @property
    def usual(self) -> Node:
        return self.trees[0]


def parse_row(tokens: list[Token], is_function: IsFunction) -> Trees:
    tokens = _without_layout(tokens)
    if balances(tokens):
        return Trees(_habits(tokens, is_function))
    trees: dict[Node, None] = {}
    for mended in mendings(tokens):
        try:
            trees |= dict.fromkeys(_habits(mended, is_function))
        except UnreadError:
            continue
    if not trees:
        pairs = partners(tokens)
        paired = {place for pair in pairs.items() if tokens[pair[0]].text == tokens[pair[1]].text for place in pair}
        stray = next(token for n, token in enumerate(tokens) if token.kind in ("open", "close") and n not in paired)
        raise UnreadError("unbalanced", stray)
    return Trees(tuple(trees), mended=True)


def _without_layout(tokens: list[Token]) -> list[Token]:
    """Inside brackets, row breaks and alignment marks mean nothing, except in a matrix, cases or a limit."""
    kept, tables = [], 0
    for token, depth in zip(tokens, depths(tokens), strict=True):
        if token.text in ("matrix", "cases") and token.kind in ("open", "close"):
            tables += 1 if token.kind == "open" else -1
        if tables or not token.is_sign("&", "gap", "row") or not depth:
            kept.append(token)
    return kept


def _habits(tokens: list[Token], is_function: IsFunction) -> tuple[Node, ...]:
    parser = Parser(tokens, is_function, frozenset())
    try:
        trees = [parser.row()]
    except RecursionError:
        raise UnreadError("too_deep", parser.token) from None
    for habit in sorted(parser.ambiguities):
        try:
            trees.append(Parser(tokens, is_function, frozenset([habit])).row())
        except UnreadError:
            continue
    return tuple(dict.fromkeys(trees))


def parse(latex: str, is_function: IsFunction) -> Node:
    """The usual tree of one expression or relation."""
    tokens = resolve_environments(tokenize(latex, 0, len(latex), Vocabulary()))
    return parse_row(tokens, is_function).usual


@cache
def template(latex: str) -> Node:
    """A formula of the checker's own, in which a bracket that touches a name always holds its arguments."""
    return parse(latex, lambda _: True)
