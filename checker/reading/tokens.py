"""Tokens, and the shape of a row: one character for each token, so that a regular expression can describe it.

| In a shape | Stands for |
|---|---|
| a, 1, f, S, t, ? | a name, a number, a function, a big operator such as ∑, words, anything unknown |
| = < > ← ∈ ∼ | those relations; ≤ stands for every other one |
| ⇒ | an arrow |
| ( ) [ ] { } ⦃ ⦄ ⟨ ⟩ | brackets; { } are TeX's invisible braces and ⦃ ⦄ the visible ones |
| M W, b e | the ends of a matrix or of cases, and of an environment that is not resolved yet |
| F, o, ∪ | \\frac or \\binom, \\over or \\choose, an operation on sets |
| n, q, w | a new row, a \\quad, a smaller space that is wider than usual |
| ¦ | the place after which the rest may be a remark, and no part of the row |
| any other sign | itself |
"""

from collections.abc import Iterable
from typing import NamedTuple


class Token(NamedTuple):
    kind: str  # num name fn big rel arrow sign open close text begin end unknown
    text: str  # one spelling for each meaning; a closing bracket has the text of its opening one
    start: int
    end: int

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def as_a(self, kind: str, text: str) -> "Token":
        """Another token in the same place."""
        return Token(kind, text, self.start, self.end)


# Classes of characters in a shape. Each can stand inside [] in a regular expression.
RELATIONS = "=<>←∈∼≤"
OPERATORS = "+±·×*⊙⊗/∪\\-"
OPERAND_ENDS = "a1)}⦄⟩W'!|‖…%#⊤\\]"
OPERAND_STARTS = "a1fSF({⦃⟨M∂∇∫…\\["
# A subscript or superscript, in an outline (see `nesting.outline`).
SCRIPT = r"(?:[_^](?:\{ *\}|[^{]))"

_BY_KIND = {
    **{"name": "a", "num": "1", "fn": "f", "big": "S", "text": "t", "unknown": "?"},
    **{"rel": "≤", "arrow": "⇒", "begin": "b", "end": "e"},
}
_BY_TEXT = {
    "rel": {sign: sign for sign in RELATIONS},
    "open": {"matrix": "M", "cases": "M"},
    "close": {"(": ")", "[": "]", "{": "}", "⦃": "⦄", "⟨": "⟩", "matrix": "W", "cases": "W"},
    "sign": {
        **{"frac": "F", "binom": "F", "over": "o", "choose": "o", "∩": "∪", "∖": "∪", "mod": "∪"},
        **{"row": "n", "gap": "q", "space": "w", "tail": "¦"},
    },
}
_SHAPES = {(kind, text): shape for kind, shapes in _BY_TEXT.items() for text, shape in shapes.items()}


def shape_of(tokens: Iterable[Token]) -> str:
    return "".join([_SHAPES.get((kind, text)) or _BY_KIND.get(kind, text) for kind, text, _, _ in tokens])
