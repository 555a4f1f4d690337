"""CSV and xlsx files as people save them → rows of text, and back without making a formula."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from checker.classroom.archives import zipped
from checker.findings import FindingError
from checker.reading.files import decode, read_bytes

if TYPE_CHECKING:
    from openpyxl import Workbook

Cell = str | float
Changes = Mapping[tuple[int, int], Cell]  # by row and column, from 0

_DELIMITERS = ",;\t，|"
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]\d\d?)?")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠].", re.DOTALL)
_OLD_EXCEL = bytes.fromhex("d0cf11e0")


@dataclass(frozen=True)
class Sheet:
    rows: list[list[str]]  # without surrounding space
    lines: Sequence[int]  # where each row starts in the file
    saved_with: Callable[[Changes], bytes]  # the whole file again, with these cells changed

    def cell(self, row: int, column: int | None) -> str:
        return self.rows[row][column] if column is not None and column < len(self.rows[row]) else ""


def read_sheets(path: Path) -> list[Sheet]:
    """The contents give the format, not the name: Blackboard's .xls is tab-separated text."""
    try:
        data = read_bytes(path)
    except FindingError:
        raise FindingError("sheet_unopened", file=path) from None
    if data.startswith(b"PK\x03\x04"):
        return _read_xlsx(data, path)
    text = decode(data)
    if data.startswith(_OLD_EXCEL) or "\0" in text:
        raise FindingError("sheet_format", file=path)
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return [_read_csv(text.removesuffix("\x1a"), encoding, path)]


def narrow(cell: str) -> str:
    """With full-width letters, digits and punctuation in their usual forms."""
    return unicodedata.normalize("NFKC", cell)


def heading(cell: str) -> str:
    """`Student ID`, `student_id` and `学 号*` compare by their letters and digits."""
    return re.sub(r"[\W_]", "", narrow(cell)).casefold()


def number(cell: str) -> float | None:
    text = narrow(cell).lstrip("'").replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def figure(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def csv_bytes(rows: Iterable[Sequence[Cell]], delimiter: str = ",", encoding: str = "utf-8-sig") -> bytes:
    """Without the byte-order mark, Excel would not take the file for UTF-8."""

    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return f"'{cell}" if _FORMULA.match(cell) and number(cell) is None else cell
        # Where cells are parted by semicolons, it is because the comma is the decimal sign.
        return figure(cell).replace(".", "," if delimiter == ";" else ".")

    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([map(text, row) for row in rows])
    return stream.getvalue().encode(encoding)


def xlsx_bytes(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    book.worksheets[0].freeze_panes = "C2"
    return _saved_xlsx(book, 0, {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)})


def _read_csv(text: str, encoding: str, path: Path) -> Sheet:
    lines = text.split("\n")
    delimiter = max(_DELIMITERS, key=lambda sign: (sum(sign in line for line in lines), text.count(sign)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=f'{delimiter} "' in text)
    rows, starts = [], [1]
    try:
        for row in reader:
            # A quote that is never closed swallows every later row, and csv does not object.
            if "".join(lines[starts[-1] - 1 : reader.line_num]).count('"') % 2 and "\n" in "".join(row):
                raise csv.Error
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise FindingError("sheet_quote", file=path, line=starts[-1]) from None

    def saved_with(changes: Changes) -> bytes:
        changed: list[list[Cell]] = [list(row) for row in rows]
        for (row, column), value in changes.items():
            changed[row] += [""] * (column + 1 - len(changed[row]))
            changed[row][column] = value
        return csv_bytes(changed, delimiter, encoding)

    return Sheet([[_trimmed(cell) for cell in row] for row in rows], starts, saved_with)


def _read_xlsx(data: bytes, path: Path) -> list[Sheet]:
    def saved_with(index: int, changes: Changes) -> bytes:
        return _saved_xlsx(_workbook(data, values=False), index, changes)

    try:
        book, formulas = _workbook(data, values=True), _workbook(data, values=False)
    except Exception:  # openpyxl passes on whatever zipfile or its XML parser raises
        raise FindingError("sheet_format", file=path) from None
    sheets = []
    for index, (page, typed) in enumerate(zip(book.worksheets, formulas.worksheets, strict=True)):
        # A formula that no spreadsheet has computed yet is read as its text.
        rows = [
            [_shown(typed[cell.coordinate] if cell.value is None else cell) for cell in row]
            for row in page.rows
        ]
        sheets.append(Sheet(rows, range(1, len(rows) + 1), partial(saved_with, index)))
    return sheets


def _workbook(data: bytes, values: bool) -> "Workbook":
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        return load_workbook(io.BytesIO(data), data_only=values)


def _shown(cell: Any) -> str:
    """An id stored as a number has its leading zeros only in its format."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else _trimmed(str(value))


def _trimmed(cell: str) -> str:
    return cell.replace("\u200b", "").replace("\ufeff", "").strip()


def _saved_xlsx(book: "Workbook", index: int, changes: Changes) -> bytes:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.writer.excel import ExcelWriter

    page = book.worksheets[index]
    for (row, column), value in changes.items():
        for merged in [area for area in page.merged_cells.ranges if (row + 1, column + 1) in area.cells]:
            page.unmerge_cells(merged.coord)
        cell = page.cell(row + 1, column + 1)
        if isinstance(value, str):
            cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
            cell.data_type = "s"
        else:
            cell.value = value
    # Workbook.save stamps the time, in the properties and on every member, so no two runs would agree.
    book.properties.created = book.properties.modified = datetime(1980, 1, 1)
    buffer = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(buffer, "w")).save()
    with zipfile.ZipFile(buffer) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})
