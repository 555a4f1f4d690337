"""Finds mathematics that was typed into prose with no delimiters."""

import re
from collections.abc import Iterator

from checker.reading import spellings as spelt

_MATH_WORDS = {*spelt.FUNCTIONS, *spelt.BIG, *spelt.WORDS, *spelt.GREEK_WORDS, "np", "dot"}
_SHORT_WORDS = {
    *("an", "as", "at", "be", "by", "do", "if", "in", "is", "it", "of", "on", "or", "so", "to", "we", "up", "my"),
    *("no", "us", "he", "eq", "vs", "ok"),
}
_RELATION = re.compile(r"[=≤≥≈<>≠∈←]|\\(?:[lg]eq?|approx|in|neq?|leftarrow)(?![a-z])")
# What cannot be part of a formula: Chinese, markup, the end of a sentence, and any word, to be looked at.
_BREAK = re.compile(
    r"(?P<keep>\\(?:text|mathrm|operatorname|begin|end|label|tag)\s*\{[^{}]*\}|\\[A-Za-z]+|[_^]\{?[A-Za-z]+)"
    r"|^[ \t>]*(?:[-*+][ \t]+(?=\S.*=)|\d+[.)][ \t]+|#+[ \t]+|[=-]{3,}\s*$)|^[ \t]*(?:>[ \t]*)+(?!=|\d+\s*$)"
    r"|</?[A-Za-z][^<>\n]*>|\]\([^()\s]*[/.][^()\s]*\)|https?://\S+|&[a-z]+;|(?<![\w)\]])\*\*|\*\*(?![\w(-])"
    r"|[\0`\"\u3400-\u9fff。：；“”？！?]+|(?<!\.)[.:](?=\s|$)|^[ \t]*\||\|[ \t]*$|(?P<word>[A-Za-z]{2,}(?:'[a-z]+)?)",
    re.MULTILINE,
)


def plain_formulas(prose: str) -> Iterator[tuple[int, int]]:
    """The stretches of each line that hold a relation, or that go on from the line above."""
    position, previous_end = 0, -2
    for line in prose.split("\n"):
        goes_on = previous_end == position - 1 and re.match(r"\s+[+-] |\+ ", line)
        leads = prose[position + len(line) : position + len(line) + 40].lstrip().startswith(("= ", "&="))
        if len(line) < 5000 and (goes_on or leads or _RELATION.search(line)):
            for start, end in _stretches(line):
                stretch = line[start:end]
                whole = stretch == line.strip()
                if _states_something(stretch, whole) or (whole and (goes_on or leads)):
                    previous_end = position + len(line)
                    yield position + start, position + end
        position += len(line) + 1


def _states_something(stretch: str, whole: bool) -> bool:
    relation = _RELATION.search(stretch)
    if not relation or not re.search(r"\w", stretch[relation.end() :]):
        return False
    return whole or bool(re.search(r"\w", stretch[: relation.start()])) or stretch[0] in "=≈"


def _stretches(line: str) -> Iterator[tuple[int, int]]:
    in_table = line.lstrip().startswith("|") and line.rstrip().endswith("|") and " | " in line
    breaks = [match.span() for match in _BREAK.finditer(line) if not match["keep"] and _is_prose(match, line)]
    breaks += [match.span() for match in re.finditer(r" \| ", line)] if in_table else []
    start = 0
    for end, resume in [*sorted(breaks), (len(line), len(line))]:
        stretch = line[start:end].rstrip(" \t,，;(（")
        trimmed = stretch.lstrip(" \t,，;)）")
        if trimmed:
            yield start + len(stretch) - len(trimmed), start + len(stretch)
        start = max(start, resume)


def _is_prose(match: re.Match[str], line: str) -> bool:
    word = match["word"]
    if not word:
        return True
    if word in _MATH_WORDS or (word[0] == "d" and word[1:] in _MATH_WORDS):
        return False
    if word.lower() in _SHORT_WORDS:
        return True
    looks_like_a_product = len(word) == 2 or (len(word) == 3 and not re.search("[aeiou]", word[1:]) and word != "and")
    is_glued = line[match.end() : match.end() + 1] in ("(", "_", "^") or line[match.start() - 1 : match.start()] == "\\"
    return word.lower() in ("and", "any", "add", "all", "its") or not (looks_like_a_product or is_glued)
