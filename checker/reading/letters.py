"""What a run of letters is: a function, a name of several letters, prose, or a product such as `ylogp`."""

import re
from collections.abc import Set
from typing import Literal

from checker.reading import spellings
from checker.reading.pieces import Piece
from checker.reading.tokens import Token

# tex: between delimiters. plain: typed with no backslash at all. prose: inside \text{…}.
Mode = Literal["tex", "plain", "prose"]

_TABLES = (
    ("rel", spellings.RELATIONS),
    ("arrow", spellings.ARROWS),
    ("sign", spellings.SIGNS),
    ("open", spellings.OPENING),
    ("close", spellings.CLOSING),
    ("big", spellings.BIG),
    ("fn", spellings.FUNCTIONS),
    ("name", spellings.LETTERS),
    ("name", spellings.WORDS),
)
KNOWN = {spelling: (kind, meaning) for kind, table in _TABLES for spelling, meaning in table.items()}

_GLUED = r"argmax|argmin|sigmoid|softmax|logit(?![a-z])|sqrt|tanh|exp|log|ln|max|min|sin|cos"
_FACTOR = re.compile(_GLUED + "|.")
_PRODUCT_WITH_FUNCTION = re.compile(rf"[A-Za-z]{{0,2}}(?:(?:{_GLUED})[A-Za-z]{{0,2}})+")
_UNSPEAKABLE = re.compile(
    r"[^aeiouy]{5}|(?<![aeio])x|^ax|abc|^[^aeiou]*$|^(?:[^aeou]i)+$|[A-Z](?<!^.)(?![a-z]{2})|^[A-Z]{2}"
)
_FUNCTION_NAME = re.compile("[AEIOU][a-z]{2}|[A-Za-z][aeiou][a-w]|Gini")


def word_name(word: str) -> str:
    """Words as one name."""
    return rf"\mathrm{{{''.join(filter(str.isalnum, word))}}}"


def looks_like_word(letters: str) -> bool:
    """`count` and `Gain` do. `abcd`, `dxdy` and `ylogp` are products."""
    if len(letters) < 4 or _PRODUCT_WITH_FUNCTION.fullmatch(letters):
        return False
    return not _UNSPEAKABLE.search(letters)


def tokens_of_letters(piece: Piece, words: Set[str], mode: Mode, following: str) -> list[Token]:
    """`words` are those that the file defines, and `following` is the next piece."""
    letters, start, end = piece
    has_own_places = end - start == len(letters)  # a macro's letters all share the place of its call

    def token(meaning: tuple[str, str], first: int, stop: int) -> Token:
        return Token(*meaning, start + first, start + stop) if has_own_places else Token(*meaning, start, end)

    if meaning := _listed(letters, words, mode):
        return [Token(*meaning, start, end)]
    if letters[0] == "d" and (meaning := _listed(letters[1:], words, "plain")) and meaning[0] == "name":
        return [token(("name", "d"), 0, 1), token(meaning, 1, len(letters))]  # dtheta
    if meaning := _guessed(letters, mode, following):
        return [Token(*meaning, start, end)]
    return [token(KNOWN.get(part[0], ("name", part[0])), *part.span()) for part in _FACTOR.finditer(letters)]


def _listed(letters: str, words: Set[str], mode: Mode) -> tuple[str, str] | None:
    is_spelt_out = len(letters) > 3 or (mode == "plain" and letters != "xi")  # xi is x_i more often than ξ
    if letters in spellings.GREEK_WORDS and is_spelt_out:
        return "name", spellings.GREEK_WORDS[letters]
    if letters in KNOWN:
        return KNOWN[letters]
    is_name = (
        letters in words or letters in spellings.LABELS
    ) and letters.lower() not in spellings.PROSE_WORDS
    return ("name", word_name(letters)) if is_name else None


def _guessed(letters: str, mode: Mode, following: str) -> tuple[str, str] | None:
    if following == "^" and letters.endswith("e"):  # Are^{-rt}
        return None
    is_lower = letters[1:].islower() and following not in ("^", "_")
    if is_lower and letters.lower() in spellings.PROSE_WORDS:
        return "text", letters
    if mode == "prose" and (len(letters) > 2 or letters in spellings.SHORT_WORDS):
        return "text", letters
    is_function = following in ("(", r"\left") and _FUNCTION_NAME.fullmatch(letters)
    return ("name", word_name(letters)) if is_function or looks_like_word(letters) else None
