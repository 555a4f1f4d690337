"""The instructor's list of students: who is on it, whose a file is, and where the marks go."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from checker.classroom.names import id_key, name_keys, name_words, stretches, was_rounded
from checker.classroom.sheets import Cell, Sheet, figure, heading, narrow, number, read_sheets
from checker.findings import Finding, FindingError

NEW_COLUMN = "stepcheck"

# Headings as `heading` spells them. Of several id columns the first here names the student; all match files.
_IDS = (
    *("学号", "学生学号", "学号工号", "学工号", "username", "studentid", "studentnumber", "studentno"),
    *("idnumber", "matriculationnumber", "sid", "id", "identifier", "userid", "netid", "login"),
    *("sisuserid", "sisloginid", "用户名", "账号", "考号", "email", "emailaddress", "邮箱"),
)
_NAMES = ("姓名", "学生姓名", "name", "fullname", "studentname", "student", "学生", "全名", "名字")
_NAME_HALVES = (
    ("firstname", "lastname"),
    ("firstname", "surname"),
    ("givenname", "familyname"),
    ("姓", "名"),
)
_MARKS = ("grade", "score", "points", "mark", "marks", "total", "成绩", "作业成绩", "分数", "得分", "总分")
_SUMMARIES = ("total", "sum", "average", "mean", "count", "合计", "总计", "平均", "平均分")

# Titles as `narrow` spells them, so full-width brackets count too.
_CANVAS_ASSIGNMENT = re.compile(r".+\(\d+\)")
_OUT_OF = re.compile(r"(.+?)[(\[/]\D*([\d.]+)[^\d%]*")  # `Score /50`, `成绩(满分100分)`
_BLACKBOARD_ASSIGNMENT = re.compile(r".+\[[^]:]*: *([\d.,]+)[^]]*\] *\|\d+")
_MOODLE_PARTICIPANT = re.compile(r"(\D{3,})(\d+)")
_POINTS_POSSIBLE = "pointspossible"
_SHORTEST_ID_WITHIN_A_NAME = 4  # or the 6 of `homework_6` would be somebody's


@dataclass(frozen=True)
class Member:
    id: str
    name: str


@dataclass(frozen=True)
class _Layout:
    header: int
    ids: Sequence[int]
    names: Sequence[int]
    assignments: Mapping[int, float | None]  # a platform's columns for marks → what each is out of
    id_prefix: str = ""


class Roster:
    def __init__(self, path: Path, column: str | None = None, scale: bool = False) -> None:
        self.path = path
        self._scale = scale
        self.notices: list[Finding] = []
        self._sheet, self._layout = _find_table(path)
        self._rows = dict(self._read_rows())
        self.members = list(dict.fromkeys(self._rows.values()))
        if not self.members:
            raise FindingError("roster_empty", file=path)
        self._by_exact_id = {member.id: member for member in self.members}
        self._by_id = [
            self._index((id_key(self._id(row, at)), row) for row in self._rows) for at in self._layout.ids
        ]
        self._by_name = self._index(
            (key, row) for row, one in self._rows.items() for key in name_keys(one.name)
        )
        self._column = self._named_column(column) if column else self._likely_column()
        self.column_title = self._sheet.cell(self._layout.header, self._column) or NEW_COLUMN

    def with_id(self, text: str) -> Member | None:
        if member := self._by_exact_id.get(text):
            return member
        return _only(next((index[key] for index in self._by_id if (key := id_key(text)) in index), set()))

    def with_id_in(self, label: str) -> Member | None:
        found = {
            text: member
            for start, text in stretches(label)
            if (start == 0 or len(text) >= _SHORTEST_ID_WITHIN_A_NAME) and (member := self.with_id(text))
        }
        longest = [text for text in found if not any(text in other for other in found if other != text)]
        return _only({found[text] for text in longest})

    def named_in(self, label: str) -> set[Member]:
        """Those who have the longest name that the label holds."""
        keys = ["".join(name_words(text)) for _, text in stretches(label)]
        return self._by_name.get(max(filter(self._by_name.__contains__, keys), key=len, default=""), set())

    def filled(self, totals: Mapping[str, float], maximum: float) -> tuple[bytes, list[Finding]]:
        """The instructor's own file with the totals in it. A student without one is left alone."""
        header, column = self._layout.header, self._column
        changes: dict[tuple[int, int], Cell] = {}
        if column is None:
            column = max(at for row in self._sheet.rows for at, cell in enumerate(row) if cell) + 1
            changes = {
                (row, column): "" for row, cells in enumerate(self._sheet.rows) if row > header and cells
            }
            changes[header, column] = NEW_COLUMN
            if (row := _points_possible_row(self._sheet, header)) is not None:
                changes[row, column] = maximum
        notices, factor = [], 1.0
        out_of = {**self._mark_columns(), **self._layout.assignments}.get(column)
        if out_of and maximum and out_of != maximum:
            factor = out_of / maximum if self._scale else 1.0
            values = {"theirs": figure(out_of), "ours": figure(maximum)}
            notices.append(Finding("roster_scaled" if self._scale else "roster_other_maximum", values))
        for row, member in self._rows.items():
            if member.id in totals:
                changes[row, column] = round(totals[member.id] * factor, 2)
            # Written again as text, in case the platform stored a student's name as a formula.
            changes |= {
                (row, at): text for at in self._layout.names if (text := self._sheet.cell(row, at))[:1] == "="
            }
        return self._sheet.saved_with(changes), notices

    def _id(self, row: int, column: int) -> str:
        text = re.sub(r'^="(.*)"$|^\'', r"\1", self._sheet.cell(row, column))
        return text.removeprefix(self._layout.id_prefix)

    def _read_rows(self) -> Iterator[tuple[int, Member]]:
        sheet, layout = self._sheet, self._layout
        id_title = heading(sheet.cell(layout.header, layout.ids[0]))  # comes again in joined lists
        seen: dict[str, Member] = {}
        for row in range(layout.header + 1, len(sheet.rows)):
            place = {"file": str(self.path), "line": str(sheet.lines[row])}
            name = " ".join(word for at in layout.names for word in sheet.cell(row, at).split())
            ids = [text for at in layout.ids if (text := self._id(row, at))]
            if ids and (heading(ids[0]) == id_title or _is_remark(ids[0], name)):
                continue
            if not ids:
                if name and heading(name) != _POINTS_POSSIBLE:
                    self.notices.append(Finding("roster_row_without_id", place | {"name": name}))
                continue
            if was_rounded(ids[0]):
                raise FindingError("sheet_id_rounded", **place, id=ids[0])
            if (member := seen.setdefault(ids[0], Member(ids[0], name))).name != name:
                raise FindingError("roster_id_twice", **place, id=member.id)
            yield row, member

    def _index(self, keyed_rows: Iterable[tuple[str, int]]) -> dict[str, set[Member]]:
        index = defaultdict(set)
        for key, row in keyed_rows:
            if key:
                index[key].add(self._rows[row])
        return dict(index)

    def _named_column(self, name: str) -> int:
        titles = self._sheet.rows[self._layout.header]
        exact = [at for at, title in enumerate(titles) if heading(title) == heading(name)]
        found = exact or [at for at, title in enumerate(titles) if heading(title).startswith(heading(name))]
        if len(found) != 1 or found[0] in (*self._layout.ids, *self._layout.names):
            raise FindingError(
                "roster_column", file=self.path, column=name, choices=", ".join(filter(None, titles))
            )
        return found[0]

    def _likely_column(self) -> int | None:
        """A platform's only assignment, or the only column for marks that has none yet."""
        columns = list(self._layout.assignments)
        if len(columns) == 1:
            return columns[0]
        columns = columns or list(self._mark_columns())
        empty = [
            at for at in columns if not any(_holds_mark(self._sheet.cell(row, at)) for row in self._rows)
        ]
        return empty[0] if len(empty) == 1 else None

    def _mark_columns(self) -> dict[int, float | None]:
        """The columns headed as marks → what each is out of, if its heading says."""
        columns = {}
        for at, title in enumerate(self._sheet.rows[self._layout.header]):
            stated = _OUT_OF.fullmatch(narrow(title))
            if heading(stated[1] if stated else title) in _MARKS:
                columns[at] = number(stated[2]) if stated else None
        return columns


def _only(members: set[Member]) -> Member | None:
    return next(iter(members)) if len(members) == 1 else None


def _holds_mark(cell: str) -> bool:
    return heading(cell) not in ("", "needsgrading")


def _is_remark(first_id: str, name: str) -> bool:
    """A line under the table, such as `Total` or `共 30 人`, whose text happens to stand in the id column."""
    return heading(first_id) in _SUMMARIES or not (name or re.fullmatch(r"\w[\w.@+-]*", first_id, re.ASCII))


def _find_table(path: Path) -> tuple[Sheet, _Layout]:
    """The header is the row with the most known headings, so a title such as `Student ID` above it is not."""
    found = [(sheet, layout) for sheet in read_sheets(path) for layout in _layouts(sheet)]
    if not found:
        raise FindingError("roster_without_header", file=path)
    return max(found, key=lambda pair: (bool(pair[1].assignments), len({*pair[1].ids, *pair[1].names}) > 1))


def _layouts(sheet: Sheet) -> Iterator[_Layout]:
    if moodle := _translated_moodle_layout(sheet):
        yield moodle
    for header, titles in enumerate(sheet.rows):
        column = {heading(title): at for at, title in reversed(list(enumerate(titles)))}
        is_canvas = {"id", "sisloginid"} <= column.keys() or {"id", "sisuserid"} <= column.keys()
        ids = [column[title] for title in (["id", *_IDS] if is_canvas else _IDS) if title in column]
        spellings = [*((title,) for title in _NAMES), *_NAME_HALVES]
        names = next(
            ([column[title] for title in each] for each in spellings if set(each) <= column.keys()), []
        )
        if {"identifier", "grade"} <= column.keys():
            maximum = _shared_number(sheet, range(header + 1, len(sheet.rows)), column.get("maximumgrade"))
            yield _Layout(
                header, [column["identifier"], *ids], names, {column["grade"]: maximum}, "Participant "
            )
        elif ids or len(names) == 1:
            assignments = _canvas_assignments(sheet, header) if is_canvas else _blackboard_assignments(titles)
            yield _Layout(header, ids or names, names, assignments)


def _points_possible_row(sheet: Sheet, header: int) -> int | None:
    rows = range(header, len(sheet.rows))
    return next((row for row in rows if _POINTS_POSSIBLE in map(heading, sheet.rows[row])), None)


def _canvas_assignments(sheet: Sheet, header: int) -> dict[int, float | None]:
    row = _points_possible_row(sheet, header)
    return {
        at: None if row is None else number(sheet.cell(row, at))
        for at, title in enumerate(sheet.rows[header])
        if _CANVAS_ASSIGNMENT.fullmatch(narrow(title))
    }


def _blackboard_assignments(titles: Sequence[str]) -> dict[int, float | None]:
    matches = enumerate(map(_BLACKBOARD_ASSIGNMENT.fullmatch, map(narrow, titles)))
    return {at: number(match[1]) for at, match in matches if match}


def _translated_moodle_layout(sheet: Sheet) -> _Layout | None:
    """In other languages Moodle's worksheet is known by its shape.

    Every row starts like `Participant 123`, and the grade stands before a maximum that all rows share.
    """
    starts = ((row, _MOODLE_PARTICIPANT.fullmatch(sheet.cell(row, 0))) for row in range(1, len(sheet.rows)))
    prefixes = {row: match[1] for row, match in starts if match and sheet.cell(row, 1)}
    if len(set(prefixes.values())) != 1:
        return None
    first = min(prefixes)
    header = max((row for row in range(first) if any(sheet.rows[row])), default=0)
    titles = [heading(title) for title in sheet.rows[header]]
    # Status comes before the grade; after the maximum come `Grade can be changed` and two dates.
    for grade in range(3, len(titles) - 4):
        maximum = _shared_number(sheet, prefixes, grade + 1)
        if maximum and (titles[0] == "id" or titles[0] not in _IDS):
            ids = [0, *(at for at in range(2, grade) if titles[at] in _IDS)]
            return _Layout(header, ids, [1], {grade: maximum}, prefixes[first])
    return None


def _shared_number(sheet: Sheet, rows: Iterable[int], column: int | None) -> float | None:
    values = {number(sheet.cell(row, column)) for row in rows if sheet.cell(row, column)}
    return values.pop() if len(values) == 1 else None
