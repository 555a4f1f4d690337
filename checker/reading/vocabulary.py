"""What one file adds to the common spellings: its macros, and its own names of several letters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from checker.reading.commands import USUAL_MACROS
from checker.reading.passage import Passage

MAX_MACRO_BODY = 1000


class Macro(NamedTuple):
    arguments: int
    body: str
    default: str | None = None  # of the first argument, which is then optional and stands in [ ]
    longer: "Macro | None" = None  # what it is if one more argument in braces follows


def _usual_macro(bodies: Sequence[str], has_option: bool) -> Macro:
    body = re.sub(r"(?<=#)\d", lambda number: str(int(number[0]) + has_option), bodies[0])
    arguments = max(map(int, re.findall(r"#(\d)", body)), default=0)
    longer = _usual_macro(bodies[1:], has_option) if bodies[1:] else None
    return Macro(arguments, body, "" if has_option else None, longer)


_USUAL_MACROS = {name: _usual_macro(bodies, "#0" in bodies[0]) for name, bodies in USUAL_MACROS.items()}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    macros: dict[str, Macro] = field(default_factory=_USUAL_MACROS.copy)
    words: frozenset[str] = frozenset()  # such as Ent


MACRO_HEAD = (
    r"\\(?:(?:re)?newcommand|providecommand|[gex]?def|(?:Declare|New|Renew)[A-Z][A-Za-z]{9,20})(?![A-Za-z])"
)
_MACRO = re.compile(
    rf"(?P<head>{MACRO_HEAD})\*?\s*+\{{?(?P<name>\\(?:[A-Za-z]++|\d))\}}?\s*+"
    r"(?:\[(?P<count>\d)\](?:\[(?P<default>[^\[\]]{0,60})\])?"
    r"|\{(?P<mandatory>[m ]{0,17})\}(?=\s*\{)|(?P<parameters>(?:#\d){0,9}))\s*+\{"
)
_ALIAS = re.compile(r"\\let\s*(\\[A-Za-z]+)\s*=?\s*(\\[A-Za-z]+)")
_CLOSING_DELIMITER = re.compile(r"\s*\{((?:\\.|[^{}]){1,20})\}")
_BRACE = re.compile(rf"{MACRO_HEAD}|\\.|[{{}}]")
_DEFINED_WORD = re.compile(
    r"""(?: ^ | \$ | \\\\ | \\\[ | \\\( ) [ \t&>]{0,40}+
        (?: ( [A-Z][a-z]{2,20}+ | [A-Z]{2,4}+ | [a-z]{3,20}+ )             # a function, as in Ent(D) =
            (?: _\w | _\{\w{1,20}\} )? [ ]? (?:\\left)? \( [^()=+\n-]{0,60}+ \)
          | ( [A-Z]?[a-z]{0,20}[aeiou][a-z]{2,20}+ | [a-z]?[A-Z]{3,9}+ | LL | CE )  # a quantity, as in gain =
        ) [ \t&]{0,40}+ :?=""",
    re.MULTILINE | re.VERBOSE,
)
_GLUED_FUNCTION = re.compile("log|ln|exp|min|max|^d")


def learn_vocabulary(passages: Sequence[Passage]) -> Vocabulary:
    """The same object as before, if the text defines the same, so that its formulas are not scanned again."""
    known, names = _USUAL_MACROS.copy(), set[str]()
    for macros, aliases, words in (_defined_in(one.text) for one in passages if one.kind != "code"):
        known |= macros
        for new, old in aliases:
            if old not in known and old not in (r"\relax", r"\undefined"):
                known.setdefault(new, Macro(0, old))
        names |= words
    return _vocabulary(tuple(known.items()), frozenset(names))


@lru_cache(maxsize=32)
def _vocabulary(macros: tuple[tuple[str, Macro], ...], words: frozenset[str]) -> Vocabulary:
    return Vocabulary(dict(macros), words)


@lru_cache(maxsize=128)  # each answer of a submission has those before it as its context
def _defined_in(text: str) -> tuple[dict[str, Macro], list[tuple[str, str]], set[str]]:
    words = {function or quantity for function, quantity in _DEFINED_WORD.findall(text)}
    macros = {name: macro for name, macro, _, _ in macro_definitions(text)}
    return macros, _ALIAS.findall(text), {word for word in words if not _GLUED_FUNCTION.search(word)}


def macro_definitions(text: str) -> Iterator[tuple[str, Macro, int, int]]:
    """Each macro's name and meaning, and where its definition starts and ends."""
    for found in _MACRO.finditer(text):
        if end := group_end(text, found.end(), MAX_MACRO_BODY):
            body = text[found.end() : end - 1]
            if "Operator" in found["head"]:
                body = rf"\operatorname{{{body}}}"
            arguments = int(
                found["count"] or len(re.findall("[#m]", found["parameters"] or found["mandatory"] or ""))
            )
            if "Delimiter" in found["head"] and (closing := _CLOSING_DELIMITER.match(text, end)):
                arguments, body, end = 1, f"{body} #1 {closing[1]}", closing.end()
            yield found["name"], Macro(arguments, body, found["default"]), found.start(), end


def group_end(text: str, start: int, limit: int) -> int | None:
    """Just after the brace that closes the one before `start`."""
    depth = 1
    for brace in _BRACE.finditer(text, start, start + limit):
        if len(brace[0]) > 2:  # the next definition has begun
            break
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    return None


def without_definitions(text: str) -> str:
    """The text with spaces in place of its macro definitions."""
    parts, position = [], 0
    for _, _, start, end in macro_definitions(text):
        parts += [text[position:start], re.sub(".", " ", text[start:end])]
        position = end
    return "".join(parts) + text[position:]
