"""A file's bytes → passages, or one finding that says why it cannot be read."""

import logging
import re
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import msgspec

from checker.findings import FindingError
from checker.reading.passage import Passage

MEGABYTE = 2**20
TEXT_LIMIT = 5 * MEGABYTE
NOTEBOOK_LIMIT = 50 * MEGABYTE

# Work that a person can read and the checker cannot.
DOCUMENT_SUFFIXES = frozenset(
    {".pdf", ".doc", ".docx", ".odt", ".rtf", ".wps", ".pages", ".ppt", ".pptx"}
    | {".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".heic", ".heif", ".tif", ".tiff"}
)

_LINE_END = re.compile(r"\r\r?\n|\r")
# Standard input has no suffix, and browsers save a notebook as .json or .ipynb.txt.
_OPENINGS = {
    ".ipynb": re.compile(r'\s*\{\s*"(cells|metadata|nbformat)"'),
    ".tex": re.compile(r"\s*(%.*\n\s*)*\\documentclass"),
}
_PROSE_MAGIC = re.compile(r"%%(latex|markdown)\b.*")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream)
    except FileNotFoundError:
        raise FindingError("file_missing") from None
    except OSError as error:
        code = "file_is_folder" if path.is_dir() else "file_unopened"
        raise FindingError(code, reason=error.strerror) from None


def read_stream(stream: BinaryIO) -> bytes:
    """Stops just past the largest limit, which is enough for `read_passages` to refuse."""
    return stream.read(NOTEBOOK_LIMIT + 1)


def decode(data: bytes) -> str:
    """The text, with bare newlines."""
    from bs4.dammit import UnicodeDammit

    # Its warning about undecodable bytes would stand beside our own message on the file.
    logging.getLogger("bs4.dammit").disabled = True
    if not data:
        return ""
    return _LINE_END.sub("\n", UnicodeDammit(data, user_encodings=["utf-8", "gb18030"]).unicode_markup or "")


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def read_passages(name: str, data: bytes) -> list[Passage]:
    """The name's suffix gives the format, or else the first words do. The default is Markdown."""
    suffix = suffix_of(name)
    if suffix in DOCUMENT_SUFFIXES:
        raise FindingError("file_is_document")
    limit = NOTEBOOK_LIMIT if suffix == ".ipynb" else TEXT_LIMIT
    if len(data) > limit:
        raise FindingError("file_too_large", megabytes=limit // MEGABYTE)
    text = decode(data)
    _refuse_unless_whole_text(text, data)
    if suffix not in (".md", ".tex", ".py"):
        suffix = next((known for known, opening in _OPENINGS.items() if opening.match(text)), suffix)
    match suffix:
        case ".ipynb":
            return _cells(text)
        case ".tex":
            return [Passage(text, "tex")]
        case ".py":
            return [Passage(text, "code")]
    return [Passage(text)]


def _refuse_unless_whole_text(text: str, data: bytes) -> None:
    if not text.strip():
        raise FindingError("file_empty")
    if "\0" in text.rstrip("\0"):
        raise FindingError("file_binary")
    # An interrupted save leaves zeros where the rest should be, or stops inside a character.
    if text.endswith("\0") or _stops_inside_character(data):
        raise FindingError("file_cut_short", line=text.count("\n") + 1)


def _stops_inside_character(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.reason == "unexpected end of data"
    return False


def _cells(text: str) -> list[Passage]:
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except msgspec.ValidationError as error:
        raise FindingError("file_not_notebook", reason=error) from None
    except (msgspec.DecodeError, RecursionError):
        raise FindingError("notebook_damaged") from None
    return [_cell_passage(cell, number) for number, cell in enumerate(notebook.cells, 1)]


def _cell_passage(cell: _Cell, number: int) -> Passage:
    text = _LINE_END.sub("\n", "".join(cell.source))
    if cell.cell_type != "code":
        return Passage(text, "markdown", number)
    if magic := _PROSE_MAGIC.match(text):
        return Passage(text[magic.end() :], "markdown", number)
    return Passage(text, "code", number)
