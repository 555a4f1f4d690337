"""The ways to balance a row by changing, adding or dropping one bracket."""

import re
from collections.abc import Iterator
from itertools import islice

from checker.reading.nesting import OPENERS, partners
from checker.reading.tokens import Token, shape_of

MAX_MENDINGS = 12
MAX_MENDED_TOKENS = 400

_BRACKET = re.compile(r"[()\[\]{}⦃⦄⟨⟩MW]")
_TERM_END = re.compile(r"[-+)\]}⦄⟩W]|$")
_TERM_START = re.compile(r"(?<=[-+({\[⦃])|^")


def strays(shape: str) -> list[int]:
    """The places of the brackets that have no partner of their own kind."""
    pairs = partners(shape).items()
    paired = {place for pair in pairs if _fits(shape, *pair) for place in pair}
    return [found.start() for found in _BRACKET.finditer(shape) if found.start() not in paired]


def _fits(shape: str, opening: int, closing: int) -> bool:
    if shape[opening] == OPENERS[shape[closing]]:
        return True
    return closing - opening < 12 and "," in shape[opening:closing]  # an interval such as [0, 1)


def mendings(tokens: list[Token]) -> list[list[Token]]:
    """The likeliest first."""
    if len(tokens) > MAX_MENDED_TOKENS or len(strays(shape_of(tokens))) > 8:
        return []
    return list(islice((edit for edit in _edits(tokens) if not strays(shape_of(edit))), MAX_MENDINGS))


def _edits(tokens: list[Token]) -> Iterator[list[Token]]:
    shape = shape_of(tokens)
    pairs = partners(shape)
    for opening, closing in pairs.items():
        if tokens[opening].text != tokens[closing].text:
            yield [
                *tokens[:closing],
                tokens[closing].as_a("close", tokens[opening].text),
                *tokens[closing + 1 :],
            ]
    unpaired = dict.fromkeys((tokens[place].kind, tokens[place].text) for place in strays(shape))
    for bracket in (text for kind, text in unpaired if kind == "open"):
        for place in reversed([found.start() for found in _TERM_END.finditer(shape, 1)]):
            edge = tokens[place - 1].end
            yield [*tokens[:place], Token("close", bracket, edge, edge), *tokens[place:]]
    for place in reversed([found.start() for found in _BRACKET.finditer(shape)]):
        yield [*tokens[:place], *tokens[place + 1 :]]
    for bracket in (text for kind, text in unpaired if kind == "close" and text in "(["):
        for place in (found.start() for found in _TERM_START.finditer(shape[:-1])):
            edge = tokens[place].start
            yield [*tokens[:place], Token("open", bracket, edge, edge), *tokens[place:]]
