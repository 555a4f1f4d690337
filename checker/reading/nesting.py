"""Brackets in a row's shape, which need not balance."""

import re
from itertools import accumulate

from checker.reading.tokens import RELATIONS, Token, shape_of

Partners = dict[int, int]  # the place of each opening bracket that is closed → the place of its closing one

OPENERS = {")": "(", "]": "[", "}": "{", "⦄": "⦃", "⟩": "⟨", "W": "M"}
_BRACKET_OR_NEW_STEP = re.compile(rf"[()\[\]{{}}⦃⦄⟨⟩MW]|n(?=[&qw]{{0,4}}[{RELATIONS}])")
_MAX_LEFT_OPEN = 3  # how many unclosed brackets a closing one reaches over


def partners(shape: str) -> Partners:
    pairs: Partners = {}
    unclosed: list[int] = []
    for found in _BRACKET_OR_NEW_STEP.finditer(shape):
        place, bracket = found.start(), found[0]
        if bracket == "n":  # no visible bracket stays open into the next step
            while unclosed and shape[unclosed[-1]] in "([⦃":
                unclosed.pop()
        elif bracket not in OPENERS:
            unclosed.append(place)
        elif unclosed and shape[unclosed[-1]] == OPENERS[bracket]:
            pairs[unclosed.pop()] = place
        elif unclosed and (reach := _reach(bracket, [shape[n] for n in unclosed[-_MAX_LEFT_OPEN - 1 :]])):
            pairs[unclosed[-reach]] = place
            del unclosed[-reach:]
    return pairs


def _reach(closing: str, unclosed: list[str]) -> int:
    """How far back the partner is of a bracket that does not match the last opened. 0 if it has none."""
    for distance, opening in enumerate(reversed(unclosed), 1):
        if opening == OPENERS[closing]:
            return distance
        if opening in "{M":  # nothing visible reaches out of an argument or a matrix
            return 0 if distance == 1 or closing in "}W" else 1
    return 0 if closing in "}W" else 1  # a half-open interval, or a slip of the finger


def outline(shape: str, pairs: Partners, start: int = 0, stop: int | None = None) -> str:
    """A stretch of a shape with spaces for all that stands inside its brackets: `a(a+1)` gives `a(   )`."""
    stop = len(shape) if stop is None else stop
    parts = []
    while start < stop:
        closing = pairs.get(start, start)
        parts.append(
            shape[start] if closing == start else shape[start].ljust(closing - start) + shape[closing]
        )
        start = closing + 1
    return "".join(parts)


def depths(tokens: list[Token]) -> list[int]:
    """How many closed brackets each token stands in, itself included."""
    changes = [0] * (len(tokens) + 1)
    for opening, closing in partners(shape_of(tokens)).items():
        changes[opening] += 1
        changes[closing + 1] -= 1
    return list(accumulate(changes[:-1]))
