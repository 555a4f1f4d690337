"""A place in the tokens of one row, and the error that says where reading stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from checker.findings import FindingError
from checker.reading.nesting import partners
from checker.reading.tokens import Token
from checker.reading.tree import Node

MAX_NESTING = 100
IsFunction = Callable[[Node], bool]


class UnreadError(FindingError):
    def __init__(self, code: str, token: Token, **values: str) -> None:
        super().__init__(code, **values)
        self.token = token


class Cursor:
    """A place in a row's tokens, with the reader's habits for what is ambiguous."""

    def __init__(self, tokens: list[Token], is_function: IsFunction, habits: frozenset[str]) -> None:
        edge = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, Token("stop", "", edge, edge)]
        self.partners = partners(tokens)
        self.place = self.depth = 0
        self.is_function = is_function
        self.habits = habits
        self.ambiguities: set[str] = set()  # the habits that would change this row's tree
        self.bars: list[str] = []  # the | or ‖ that would end the expression being read

    @property
    def token(self) -> Token:
        return self.tokens[self.place]

    def ahead(self, count: int = 1) -> Token:
        return self.tokens[min(self.place + count, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.token
        if token.kind == "stop":
            raise UnreadError("ends_early", self.tokens[max(self.place - 1, 0)])
        self.place += 1
        return token

    def skip(self, *signs: str) -> bool:
        found = self.token.is_sign(*signs)
        self.place += found
        return found

    def opens(self, *brackets: str) -> bool:
        return self.token.kind == "open" and self.token.text in brackets

    def close(self) -> None:
        if self.token.kind != "close":
            raise self.unexpected()
        self.place += 1

    def unexpected(self) -> UnreadError:
        if self.token.kind == "stop":
            return UnreadError("ends_early", self.tokens[max(self.place - 1, 0)])
        is_command = self.token.kind == "unknown" and self.token.text.startswith("\\")
        return UnreadError("unknown_command" if is_command else "unexpected", self.token)

    def has_habit(self, habit: str) -> bool:
        self.ambiguities.add(habit)
        return habit in self.habits

    def node(self, first: int, op: str, text: str = "", *args: Node) -> Node:
        """A node that spans the tokens from `first` to here."""
        return Node(op, text, args, self.tokens[first].start, self.tokens[max(first, self.place - 1)].end)

    def split_digit(self) -> None:
        """In \\frac12 and \\log_23 a number is several arguments."""
        token = self.token
        if token.kind == "num" and len(token.text) > 1 and token.text[1] != ".":
            head = replace(token, text=token.text[0], end=min(token.start + 1, token.end))
            self.tokens[self.place : self.place + 1] = [head, replace(token, text=token.text[1:], start=head.end)]
            self.partners = partners(self.tokens)

    @contextmanager
    def nested(self, bar: str = "") -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise UnreadError("too_deep", self.token)
        self.bars.append(bar)
        yield
        self.bars.pop()
        self.depth -= 1
