import json

import pytest

from checker.findings import FindingError
from checker.reading.files import NOTEBOOK_LIMIT, TEXT_LIMIT, decode, read_bytes, read_passages
from checker.reading.passage import Passage

TEXT = "# 梯度\n\n由 $σ(z) = p$ 得\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}).encode()


def refusal(function, *arguments):
    with pytest.raises(FindingError) as caught:
        function(*arguments)
    return caught.value.finding


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_reads_alike_however_it_was_saved(encoding, line_end):
    assert read_passages("a.md", TEXT.replace("\n", line_end).encode(encoding)) == [Passage(TEXT)]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.md", "markdown"), ("a.txt", "markdown"), ("-", "markdown"), ("d/A.TEX", "tex"), ("a.py", "code")],
)
def test_the_suffix_gives_the_kind(name, kind):
    assert read_passages(name, b"x = 1") == [Passage("x = 1", kind)]


def test_standard_input_shows_its_format_by_its_opening():
    assert read_passages("-", notebook(("markdown", "$a$"))) == [Passage("$a$", "markdown", 1)]
    assert read_passages("-", b"% mine\n\\documentclass{article}")[0].kind == "tex"


def test_cells_are_numbered_from_one_and_keep_their_lines():
    data = notebook(("code", ["x = 1\r\n", "y"]), ("markdown", "$a$"), ("code", "%%latex\n$b$"), ("raw", "c"))
    assert read_passages("a.ipynb", data) == [
        Passage("x = 1\ny", "code", 1),
        Passage("$a$", "markdown", 2),
        Passage("\n$b$", "markdown", 3),
        Passage("c", "markdown", 4),
    ]


UNUSABLE = {
    "no bytes": ("a.md", b"", "file_empty"),
    "only a byte order mark": ("a.md", b"\xef\xbb\xbf", "file_empty"),
    "only blank lines": ("a.ipynb", b" \r\n\n", "file_empty"),
    "a picture renamed": ("a.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "file_binary"),
    "a PDF": ("a.PDF", b"%PDF-1.7", "file_is_document"),
    "zeros for the rest": ("a.md", b"$a = b$\n\0\0\0\0", "file_cut_short"),
    "half a character": ("a.md", TEXT.encode()[:-2], "file_cut_short"),
    "half a notebook": ("a.ipynb", notebook(("markdown", "$a = b$"))[:-9], "notebook_damaged"),
    "text named as a notebook": ("a.ipynb", b"## 2b", "notebook_damaged"),
    "other JSON": ("a.ipynb", b'{"worksheets": []}', "file_not_notebook"),
    "endless nesting": ("a.ipynb", b'{"metadata": ' + b"[" * 100_000, "notebook_damaged"),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_an_unusable_file_is_refused_with_its_cause(case):
    name, data, code = UNUSABLE[case]
    assert refusal(read_passages, name, data).code == code


@pytest.mark.parametrize(
    ("name", "limit", "named"), [("a.md", TEXT_LIMIT, "5"), ("a.ipynb", NOTEBOOK_LIMIT, "50")]
)
def test_the_limit_is_named(name, limit, named):
    finding = refusal(read_passages, name, b"x" * (limit + 1))
    assert (finding.code, finding.values) == ("file_too_large", {"megabytes": named})


def test_a_notebook_may_be_larger_than_a_text_file():
    assert len(read_passages("a.ipynb", notebook(("markdown", "x" * TEXT_LIMIT)))) == 1


def test_a_path_that_is_no_file(tmp_path):
    assert refusal(read_bytes, tmp_path / "none.md").code == "file_missing"
    assert refusal(read_bytes, tmp_path).code == "file_is_folder"


def test_no_bytes_decode_to_no_text_quietly(caplog):
    assert decode(b"") == ""
    assert not caplog.records
