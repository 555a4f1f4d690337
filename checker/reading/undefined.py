"""Macros that a file uses and does not define, as a site's configuration or a book's preamble does that."""

import re
from functools import cache

from checker.reading import spellings
from checker.reading.commands import RARE_LETTERS, RARE_OPERATORS, RARE_RELATIONS, is_unread
from checker.reading.letters import KNOWN, word_name
from checker.reading.pieces import Piece, take_argument, take_option
from checker.reading.tokens import Token

_LETTER = f"(?P<letter>[A-Za-z]|{'|'.join(spellings.GREEK_WORDS)}|Sigma|Pi)"
_CAPITAL = "(?P<letter>[A-Z])"
# The font or accent that a name such as \vtheta, \calX or \yhat puts on its letter.
_STYLED_LETTERS = [
    (re.compile(rf"\\{pattern}"), command)
    for pattern, command in [
        (rf"(?:b[fms]??|r?v|vec|r?m|mb|mat|bold){_LETTER}", r"\mathbf"),
        (rf"{_LETTER}(?:v|vec|bf)", r"\mathbf"),
        (rf"(?:c|g|cal|mc){_CAPITAL}", r"\mathcal"),
        (rf"{_CAPITAL}cal", r"\mathcal"),
        (rf"(?:e[vm]|erv|r){_LETTER}", r"\mathnormal"),  # an entry, or a random variable
        (rf"(?:s|bb){_CAPITAL}", r"\mathbb"),
        *[(f"{accent}{_LETTER}", f"\\{accent}") for accent in ("hat", "bar", "tilde")],
        *[(f"{_LETTER}{accent}", f"\\{accent}") for accent in ("hat", "bar", "tilde")],
    ]
]
_FONTS = [
    (re.compile(r"\\(?:c|mc|mcal)"), r"\mathcal"),
    (re.compile(r"\\(?:bb|mbb)"), r"\mathbb"),
    (re.compile(r"\\(?:[bvmBV]|[bvm][a-z]|mtx|\w*(?:vec|mat|bold|bf|tens)\w*)"), r"\mathbf"),
]
_BRACKETS = re.compile(r"\\[a-z]*(?:br|bracks?|brackets?|braces?|parens?)", re.IGNORECASE)
_PARTIALS = (r"\p", r"\pa", r"\pp", r"\del", r"\ptl")
_LOOK_AHEAD = 60  # pieces


def is_macro(raw: str) -> bool:
    return raw[0] == "\\" and raw[1:].isascii() and raw[1:].isalpha()


def with_partials(pieces: list[Piece]) -> list[Piece]:
    r"""A macro such as \p is ∂ if it starts both halves of a fraction."""
    raws = [raw for raw, _, _ in pieces]
    for macro in set(_PARTIALS).intersection(raws):
        text = " ".join(raws)
        if f"frac {{ {macro} " in text and f"}} {{ {macro} " in text and f"}} {{ {macro} _" not in text:
            pieces = [(r"\partial" if raw == macro else raw, start, end) for raw, start, end in pieces]
    return pieces


def guessed(piece: Piece, pending: list[Piece]) -> list[Token]:
    """What the macro is taken for. If that is other LaTeX, it goes back on `pending`, which is reversed."""
    raw, start, end = piece
    argument = _braced(pending)
    if len(argument) == 1 and (argument[0].isalnum() or argument[0] in spellings.LETTERS):
        if font := next((font for pattern, font in _FONTS if pattern.fullmatch(raw)), None):
            pending.append((font, start, end))
            return []
        is_letter = len(argument[0]) == 1 or argument[0] in spellings.LETTERS
        is_last = pending[-4:-3] == [] or pending[-4][0] != "{"
        if is_letter and is_last and raw != r"\d" and not _is_refused(raw):  # a font or an accent of its own
            name = rf"\overset{{{word_name(raw)}}}{{{spellings.LETTERS.get(argument[0], argument[0])}}}"
            return [Token("name", name, start, take_argument(pending)[-1][2], is_guess=True)]
    for pattern, command in _STYLED_LETTERS:
        if not is_unread(raw) and (found := pattern.fullmatch(raw)):
            letter = found["letter"]
            pending += [("\\" + letter if letter[1:] else letter, start, end), (command, start, end)]
            return []
    if not is_unread(raw) and any(part == "&" or part.startswith("\\\\") for part in argument):
        return []  # it only sets out rows
    if _is_refused(raw):
        return [Token("unknown", *piece)]
    if raw == r"\d":
        return [Token("name", "d", start, end)]
    bracket_arguments(pending)
    if argument and _BRACKETS.fullmatch(raw):
        return []
    return [Token("name", word_name(raw) if raw[2:] else raw[1], start, end, is_guess=True)]


def bracket_arguments(pending: list[Piece]) -> None:
    r"""The braces of \Cov{X}{Y} hold the arguments of a call."""
    call: list[Piece] = []
    while _braced(pending):
        opening, *content, closing = take_argument(pending)
        if closing[0] != "}":
            pending += [closing, *content[::-1], opening]
            break
        call[-1:] = [("," if call else "(", *opening[1:]), *content, (")", *closing[1:])]
    pending += call[::-1]


def lower_first_argument(pending: list[Piece], may_be_braced: bool) -> None:
    r"""The q of \E[q]{f}, and perhaps of \E{q}{f}, is a subscript."""
    ahead = pending[-_LOOK_AHEAD:]
    first = take_option(ahead) or (take_argument(ahead) if may_be_braced and _braced(ahead) else [])
    if first[1:] and _braced(ahead):
        del pending[-len(first) :]
        bracket_arguments(pending)
        pending += [("}", *first[-1][1:]), *first[-2:0:-1], ("{", *first[0][1:]), ("_", *first[0][1:])]


def _braced(pending: list[Piece]) -> list[str]:
    """The start of what stands in the braces that come next."""
    if not pending or pending[-1][0] != "{":
        return []
    return [raw for raw, _, _ in take_argument(pending[-_LOOK_AHEAD:])[1:-1]]


def _is_refused(command: str) -> bool:
    r"""A sign is never a symbol, and neither is a slip of the finger such as \lamda or \cdotx."""
    return is_unread(command) or (len(command) > 4 and not _shortened(command).isdisjoint(_near_commands()))


def _shortened(command: str) -> set[str]:
    return {command, *(command[:place] + command[place + 1 :] for place in range(1, min(len(command), 20)))}


@cache
def _near_commands() -> set[str]:
    known = [
        *KNOWN.keys() - RARE_RELATIONS - RARE_OPERATORS - RARE_LETTERS,
        *spellings.ACCENTS,
        *spellings.BOLD_FONTS,
        *spellings.SIZES,
        *spellings.UPRIGHT_FONTS,
    ]
    return {near for command in known if is_macro(command) and command[4:] for near in _shortened(command)}
