"""A place in the tokens of one row, and the error that says where reading stopped."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from checker.findings import FindingError
from checker.reading.nesting import outline, partners
from checker.reading.tokens import Token, shape_of
from checker.reading.tree import Node, Op

MAX_NESTING = 100
CLOSERS = ")]}⦄⟩W"
END = "$"  # in the shape, after the last token
IsFunction = Callable[[Node], bool]


class UnreadError(FindingError):
    def __init__(self, code: str, token: Token, **values: str) -> None:
        super().__init__(code, **values)
        self.token = token


class Cursor(ABC):
    """The base of the parser. Each subclass adds a part of the grammar, and `parser.Parser` is the whole.

    Where a row can be read in two ways, the parser takes the usual one unless it has the other's habit.
    """

    def __init__(self, tokens: list[Token], is_function: IsFunction, habit: str = "") -> None:
        edge = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, *[Token("stop", "", edge, edge)] * 3]  # so that looking ahead is safe
        self.shape = shape_of(tokens) + END * 3
        self.partners = partners(self.shape)
        self.is_function, self.habit = is_function, habit
        self.ambiguities: set[str] = set()  # the habits that would change this row's tree
        self.place = self.depth = 0
        self.bars = ""  # the | or ‖ that would end the expression being read
        self._cut = (-1, 0)  # the place of the number that last lost a digit, and where that digit ends

    @abstractmethod
    def expression(self) -> Node: ...

    @abstractmethod
    def signed_term(self) -> Node: ...

    @abstractmethod
    def rest_of_term(self, first: int, factor: Node) -> Node: ...

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def operand(self, calls: bool = True) -> Node: ...

    @property
    def token(self) -> Token:
        return self.tokens[self.place]

    @property
    def here(self) -> str:
        """The shape of the next token."""
        return self.shape[self.place]

    def sees(self, *shapes: str) -> bool:
        """Whether the next tokens have one of these shapes."""
        return self.shape.startswith(shapes, self.place)

    def after(self, place: int) -> int:
        """The place after a token, or after the whole bracket that it opens."""
        return self.partners.get(place, place) + 1

    def inside(self, opening: int) -> str:
        """The outline of what a bracket holds."""
        return outline(self.shape, self.partners, opening + 1, self.partners.get(opening, opening))

    def touches(self) -> bool:
        """Whether the next token was typed with no space before it."""
        return self.token.start == self.tokens[self.place - 1].end

    def take(self) -> Token:
        if self.shape[self.place] == END:
            raise self.unexpected()
        self.place += 1
        return self.tokens[self.place - 1]

    def take_digit(self) -> Node:
        """In \\frac12 and \\log_23 a number is several arguments."""
        _, digits, start, end = self.token
        middle = min(start + 1, end)
        self.tokens[self.place] = Token("num", digits[1:], middle, end)
        self._cut = (self.place, middle)
        return Node("num", digits[0], (), start, middle)

    def skip(self, shapes: str) -> bool:
        found = self.shape[self.place] in shapes
        self.place += found
        return found

    def close(self) -> None:
        if not self.skip(CLOSERS):
            raise self.unexpected()

    def unexpected(self) -> UnreadError:
        if self.here == END:
            return UnreadError("ends_early", self.tokens[max(self.place - 1, 0)])
        is_command = self.here == "?" and self.token.text.startswith("\\")
        return UnreadError("unknown_command" if is_command else "unexpected", self.token)

    def has_habit(self, habit: str) -> bool:
        self.ambiguities.add(habit)
        return habit == self.habit

    def node(self, first: int, op: Op, text: str = "", *args: Node) -> Node:
        """A node that spans the tokens from `first` to here."""
        place, cut = self._cut
        end = cut if place == self.place else self.tokens[max(first, self.place - 1)].end
        return Node(op, text, args, self.tokens[first].start, end)

    def starts_factor(self) -> bool:
        here = self.shape[self.place]
        if here in "|‖":
            is_opening = here not in self.bars and self.shape[self.place + 1] not in "_^"
            return is_opening and self.shape.find(here, self.place + 1) > 0
        return here in "a1fSF([{⦃⟨M∂∇∫…"

    def signed_factor(self) -> Node:
        first = self.place
        if self.skip("-"):
            operand = self.factor()
            return self.node(first, "neg", "", operand)
        return self.factor()


def product(factors: list[Node], gaps: str) -> Node:
    if len(factors) == 1:
        return factors[0]
    return Node("mul", gaps, tuple(factors), factors[0].start, factors[-1].end)
