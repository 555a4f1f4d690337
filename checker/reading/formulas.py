"""Finds the formulas in a passage, each with the prose around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from checker.findings import FindingError
from checker.reading.passage import Passage
from checker.reading.plain import plain_formulas
from checker.reading.tokens import Vocabulary


@dataclass(frozen=True)
class Formula:
    passage: Passage
    start: int
    end: int
    style: str  # inline, display, plain (typed without delimiters) or unclosed
    section: int
    before: str  # the prose since the previous formula
    after: str  # the prose up to the next one
    vocabulary: Vocabulary = field(compare=False)


_ENVIRONMENTS = "equation|align|aligned|alignat|flalign|eqnarray|gather|gathered|multline|split|displaymath|math"
_OPENER = re.compile(
    r"(?P<fence>^[ \t>]*(?:```+|~~~+))[ \t]*(?P<language>[\w{}+-]*).*$"
    r"|(?P<skip><!--|\\begin\{(?:verbatim|lstlisting|minted|python|comment)\}|(?<!\\)\\\$)"
    r"|(?P<code>`[^`\n$]+`)|(?P<comment>(?<!\\)%.*)"
    rf"|(?P<environment>\\begin\{{(?:{_ENVIRONMENTS})\*?\}})"
    r"|(?P<delimiter>\$\$|\$`?|\\\\?[(\[])",
    re.MULTILINE,
)
_CLOSERS = {"$$": "$$", "$`": "`$", "<!--": "-->", r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]"}
_INLINE_END = re.compile(r"(?<!\\)\$|\n[ \t>]*\n")
_HEADING = re.compile(
    r"^[ \t>]*(?:#{1,6}(?:[ \t]|(?=[^\x00-\x7f]))|\\(?:chapter|(?:sub)*section)\b"
    r"|(?:\d+(?:\.\d+)+\.?|[一二三四五六七八九十]+[、.])[ \t]*[^\d\s$=\\][^$=\\\n]{0,40}$)"
    r"|(?:\A|(?<=\n\n))\d+\.[ \t]*[^\d\s$=\\][^$=\\\n:：,，。]{0,30}\n\n"
    r"|^[^\n$=]+\n(?:={3,}|-{3,})[ \t]*$",
    re.MULTILINE,
)
_MACRO = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|(?P<operator>DeclareMathOperator))\*?\s*\{?(?P<name>\\[A-Za-z]+)\}?"
    r"\s*(?:\[(?P<count>\d)\]|(?P<parameters>(?:#\d)*))\s*\{"
)
_DEFINED_WORD = re.compile(
    r"(?:^|\$|\\\\|\\\[|\\\()[\s&>]*(?:([A-Z][a-z]{2,}|[A-Z]{2,4}|[a-z]{3,})(?:_\w|_\{\w+\})?\s*(?:\\left\s*)?\([^()=+-]*\)"
    r"|([A-Z]?[a-z]*[aeiou][a-z]{2,}|[A-Z]{3,}))\s*&?\s*:?=",
    re.MULTILINE,
)
_GLUED_FUNCTION = re.compile("log|ln|exp|min|max|^d")


def find_formulas(passages: Sequence[Passage]) -> list[Formula]:
    formulas, section, vocabulary = [], 0, learn_vocabulary(passages)
    for passage in passages:
        if passage.kind == "code":
            continue
        text = passage.text
        places, prose = _delimited(passage)
        if passage.kind == "markdown":
            places += [(start, start, end, end, "plain") for start, end in plain_formulas(prose)]
        places.sort()
        headings = [match.start() for match in _HEADING.finditer(prose)]
        edges = [0, *(edge for place in places for edge in (place[0], place[3])), len(text)]
        for index, (_, start, end, _, style) in enumerate(places):
            before, after = (prose[edges[2 * n] : edges[2 * n + 1]] for n in (index, index + 1))
            here = section + bisect_right(headings, start)
            formulas.append(Formula(passage, start, end, style, here, before, after, vocabulary))
        section += len(headings)
    return formulas


def _delimited(passage: Passage) -> tuple[list[tuple[int, int, int, int, str]], str]:
    """The delimited formulas as (outer start, start, end, outer end, style), and the text with all but prose masked."""
    text, places, prose, position = passage.text, [], [], 0
    absent: set[str] = set()  # closers known not to occur again, so that a flood of openers stays linear
    while match := _OPENER.search(text, position):
        opener, start = match[0], match.end()
        end = stop = start
        style = ""
        if match["fence"]:
            end = _find(text, "\n" + match["fence"], start, absent)
            end = len(text) if end < 0 else end
            stop = end + len(match["fence"]) + 1
            if match["language"].strip("{}") in ("math", "latex", "tex", "katex") and "$" not in text[start:end]:
                style = "display"
            elif match["language"] in ("text", "txt", "plain", "latex", "tex", "") and not _is_program(text[start:end]):
                stop = start  # mathematics typed in a plain fence is read like any other text
                text = text[: end + 1] + " " * len(match["fence"]) + text[end + 1 + len(match["fence"]) :]
        elif match["code"] or (match["comment"] and passage.kind != "tex"):
            stop = match.start() + 1 if match["comment"] or not _is_program(opener) else start
        elif opener == "$":
            closer = _INLINE_END.search(text, start)
            if closer and closer[0] == "$" and not re.fullmatch(r"[\d.,]+ [A-Za-z ,.]*", text[start : closer.start()]):
                end, stop, style = closer.start(), closer.end(), "inline"
        elif opener != r"\$" and not match["comment"]:
            closing = _CLOSERS.get(opener) or opener.replace("begin", "end")
            end = _find(text, closing, start, absent)
            stop = end + len(closing)
            style = "" if match["skip"] else "inline" if opener[-1] in "(`" else "display"
            if end < 0:
                end = stop = _find(text, "\n\n", start, absent) % (len(text) + 1)
                style = style and "unclosed"
            elif match["environment"]:
                start, end = match.start(), stop
        if style:
            places.append((match.start(), start, end, stop, style))
        prose += [text[position : match.start()], re.sub(".", "\0", text[match.start() : stop])]
        position = stop
    return places, "".join(prose) + text[position:]


def _find(text: str, closer: str, start: int, absent: set[str]) -> int:
    place = -1 if closer in absent else text.find(closer, start)
    if place < 0:
        absent.add(closer)
    return place


def _is_program(text: str) -> bool:
    return bool(re.search(r"\b(?:import|def|return|print|self|for \w+ in)\b|[a-z]{2}[._][a-z]{3}|[\"{]\w*[\":]|>>>", text))


def learn_vocabulary(passages: Sequence[Passage]) -> Vocabulary:
    vocabulary = Vocabulary()
    for passage in passages:
        for match, end in macro_definitions(passage.text):
            body = passage.text[match.end() : end - 1]
            count = int(match["count"] or len(match["parameters"] or "") // 2)
            vocabulary.macros[match["name"]] = (count, rf"\mathrm{{{body}}}" if match["operator"] else body)
        words = {called or bare for called, bare in _DEFINED_WORD.findall(passage.text)}
        vocabulary.words |= {word for word in words if not _GLUED_FUNCTION.search(word)}
    return vocabulary


def macro_definitions(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[re.Match[str], int]]:
    """Each \\newcommand, and where its body ends."""
    for match in _MACRO.finditer(text, start, len(text) if end is None else end):
        depth = 1
        for brace in re.compile(r"\\.|[{}]").finditer(text, match.end(), match.end() + 1000):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                yield match, brace.end()
                break


def refuse_damaged(passages: Sequence[Passage]) -> None:
    """Text copied from a web page can lose every =, + and delimiter, and still look like mathematics."""
    text = "".join(passage.text for passage in passages if passage.kind != "code")
    commands = len(re.findall(r"\\(?:frac|sum|exp|log|cdot|partial)(?![a-z])", text))
    signs = len(re.findall(r"[=+$]|\\[(\[]|\\begin|\\[lg]e", text))
    if commands >= 5 and signs * 10 < commands:
        raise FindingError("damaged_copy", commands=commands, signs=signs)
