"""Markdown passages → what stands under each part's heading."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from checker.reading.passage import Passage

_HASHES = re.compile(r" {0,3}(#{1,6})(?!#)( ?)(.*)")
_HTML_HEADING = re.compile(r" {0,3}<h([1-6])\b[^>]*>(.*)", re.IGNORECASE)
_UNDERLINE = re.compile(r" {0,3}(?:(={2,})|-{2,})\s*")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_DECORATION = re.compile(r"[*`$\u200b\ufeff]|(?<!\w)_+|(?<!_)_+(?!\w)|</?[A-Za-z][^<>]*>|\\(?=[.()])")
_LEAD_IN = re.compile(
    r"(?:[\W_]|(?:part|exercise|ex|problem|question|q|task|(?:answer|solution)(?: to| for)?)(?![a-z])"
    r"|[第习练问题解答案目])*",
    re.IGNORECASE,
)
_STILL_THE_ANSWER = re.compile(
    r"\W*(?:(?:my |final )?(?:answer|solution|proof|derivation|working|step|result|conclusion)s?\b"
    r"|解|答|证|推导|步骤|结论|第.步)",
    re.IGNORECASE,
)
_AND = re.compile(r"\)?\s*(?:[,/&+、和与]|and\b|(?P<through>[-–~至到]))\s*\(?", re.IGNORECASE)
_NUMBER = re.compile(r"(\d+)(?![\w.]?\d|[a-z])", re.IGNORECASE)
_LETTER = re.compile(r"([a-z])(?:[).:、】]|\s*$)", re.IGNORECASE)
# A line that opens with a bold or punctuated label: **2b**, 2b., 2b), (2b), 【2b】.
_LABEL = re.compile(
    r"\s*(?:[-*] )?(?:(\*\*|__).{1,80}?\1|.{1,16}?(?:[):：）、】]|\.(?!\d))|\w+(?= *$| +[$\d]))"
)
_LABEL_BEFORE_VALUE = re.compile(r"[#\s]*\S{1,8}?[\s:：]+(?=.*\d\.\d{3})")  # "## 1d: 0.426"
_DIMENSIONS = re.compile(r"[123]D [a-z]")  # "2D example"
_ANY_ID = r"\d{1,2}[a-j]"
_LABEL_LEVEL = 7
_LONGEST_TITLE = 300


Section = list[Passage]


@dataclass(frozen=True)
class _Heading:
    row: int
    level: int
    title: str
    certain: bool = False  # else it is a heading only if it names a part
    height: int = 1
    width: int | None = None  # of a label, after which the answer may start on the same line


def find_sections(passages: Iterable[Passage], part_ids: Sequence[str]) -> dict[str, list[Section]]:
    """Comments are blanked out, so every character keeps its line and column."""
    prose = [_without_comments(passage) for passage in passages if passage.kind == "markdown"]
    return _split(prose, part_ids, labels=False) or _split(prose, part_ids, labels=True)


def _split(prose: list[Passage], part_ids: Sequence[str], labels: bool) -> dict[str, list[Section]]:
    sections: dict[str, list[Section]] = {}
    names = _PartNames(part_ids)
    current: Section | None = None
    level = 0
    for passage in prose:
        lines = passage.text.split("\n")
        start = 0
        for heading in _headings(lines, labels):
            named = names.in_heading(heading, inside_level=None if current is None else level)
            just_opened = current == [] and not any(
                lines[row] for row in range(heading.row - 1, start - 1, -1)
            )
            if not named and not _ends_answer(heading, level, just_opened):
                continue
            if current is not None:
                current.append(_rows(passage, lines, start, heading.row))
            start, level = heading.row + heading.height, heading.level
            current = [] if named else None
            if heading.width is not None:
                start = heading.row
                lines[start] = " " * heading.width + lines[start][heading.width :]
            for part_id in named:
                if current is not None and part_id in part_ids:
                    sections.setdefault(part_id, []).append(current)
        if current is not None:
            current.append(_rows(passage, lines, start, len(lines)))
    return sections


def _ends_answer(heading: _Heading, level: int, just_opened: bool) -> bool:
    """For a heading that names no part. Right under `## 2b`, `## Gradient` is the answer's title."""
    is_title = just_opened and heading.level == level and not re.search(r"\d", heading.title)
    goes_on = is_title or _STILL_THE_ANSWER.match(heading.title)
    return heading.certain and heading.level <= level and not goes_on


class _PartNames:
    """Reads part ids off headings, in order, since `(b)` means 2b only after a heading for exercise 2."""

    def __init__(self, part_ids: Sequence[str]) -> None:
        self._ids = list(part_ids)
        # A part that is not being marked still ends the answer before it.
        spellings = [*map(_spelling, self._ids), _ANY_ID]
        either = "|".join(f"({spelling})" for spelling in spellings)
        self._pattern = re.compile(rf"(?:{either})(?![a-z\d^{{]|[._-]\d)", re.IGNORECASE)
        self._number = ""

    def in_heading(self, heading: _Heading, inside_level: int | None) -> list[str]:
        title = _DECORATION.sub("", heading.title)
        title = _LEAD_IN.sub("", title, count=1)
        if inside_level is not None and heading.level > inside_level:
            return [] if _DIMENSIONS.match(title) else self._listed(title)
        if named := self._listed(title):
            return named
        if number := _NUMBER.match(title):
            if heading.level != _LABEL_LEVEL:
                self._number = str(int(number[1]))
        elif (letter := _LETTER.match(title)) and self._number:
            return [self._number + letter[1].lower()]
        return []

    def _listed(self, title: str) -> list[str]:
        """`2b`, `5a and 5b`, `5a–5c`."""
        named: list[str] = []
        position, previous, through = 0, -1, False
        while found := self._pattern.match(title, position):
            index = (found.lastindex or 0) - 1
            if index <= previous:  # "2b - 2a revisited"
                break
            if through and index < len(self._ids):
                named += self._ids[previous + 1 : index]
            named.append(self._ids[index] if index < len(self._ids) else found[0].lower())
            if not (joint := _AND.match(title, found.end())):
                break
            position, previous, through = joint.end(), index, bool(joint["through"])
        return named


def _spelling(part_id: str) -> str:
    """2b, 2.b, 2(b), 2 (b), 2题(b); and `2 b` unless it starts a phrase, as in `5 A single step`."""
    joint = r"(?:[._-]?|[.题]? ?\( ?|\.? (?=\w+(?:$|[).:、]| ?[^\x00-\x7f])))"
    return joint.join(re.findall(r"\d+|[a-z]+", part_id))


def _headings(lines: list[str], labels: bool) -> Iterator[_Heading]:
    for row in _rows_outside_fences(lines):
        line = unicodedata.normalize("NFKC", lines[row][:_LONGEST_TITLE]).replace("\t", " ")
        if hashes := _HASHES.match(line):
            certain = hashes[1] + hashes[2] != "#"  # `#{i : y_i = 1}` is a count
            label = _LABEL_BEFORE_VALUE.match(lines[row][:_LONGEST_TITLE])
            yield _Heading(
                row, len(hashes[1]), hashes[3].strip("# "), certain, width=label.end() if label else None
            )
        elif tag := _HTML_HEADING.match(line):
            yield _Heading(row, int(tag[1]), tag[2], certain=True)
        elif row + 1 < len(lines) and (rule := _UNDERLINE.fullmatch(lines[row + 1])) and line[:1].isalnum():
            yield _Heading(row, 1 if rule[1] else 2, line.strip(), height=2)
        elif labels and (label := _LABEL.match(lines[row])) and not re.search(r"[$=\\]", label[0]):
            title = unicodedata.normalize("NFKC", label[0])
            yield _Heading(row, _LABEL_LEVEL, title, width=label.end())


def _rows_outside_fences(lines: list[str]) -> Iterator[int]:
    """A fence that is never closed hides nothing, or one slip would cost every later part."""
    never_closed: set[str] = set()
    row = 0
    while row < len(lines):
        if (fence := _FENCE.match(lines[row])) and (marker := fence[1]) not in never_closed:
            closing = (end for end in range(row + 1, len(lines)) if _closes(lines[end].strip(), marker))
            if (end := next(closing, None)) is None:
                never_closed.add(marker)
            else:
                row = end
        else:
            yield row
        row += 1


def _closes(line: str, marker: str) -> bool:
    return line.startswith(marker) and not line.strip(marker[0])


def _without_comments(passage: Passage) -> Passage:
    """A comment that is never closed hides nothing either."""
    first, *opened = passage.text.split("<!--")
    pieces = [first]
    for piece in opened:
        comment, closer, rest = piece.partition("-->")
        pieces.append(re.sub(r".", " ", f"<!--{comment}-->") + rest if closer else "    " + piece)
    return replace(passage, text="".join(pieces))


def _rows(passage: Passage, lines: list[str], start: int, end: int) -> Passage:
    return replace(passage, text="\n".join(lines[start:end]), first_line=passage.first_line + start)
