import os
from dataclasses import replace

import pytest

from checker.app.live.answer_files import AnswerFile
from checker.app.live.editors import by_part
from checker.findings import FindingError

STUB = "# Title\n\n## 2a\n\n<!-- First\n     hint -->\n\n## 2b\n\n<!-- Second -->\n"
PARTS = ("2a", "2b")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "stub.md").write_text(STUB)
    (tmp_path / "work").mkdir()
    return AnswerFile(tmp_path / "work", tmp_path / "work" / "a.md", tmp_path / "stub.md", PARTS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_from_any_editor_is_read_and_saved_as_utf8(file, encoding):
    file.path.write_bytes("梯度的推导\n".encode(encoding))
    content = file.read()
    assert content.text == "梯度的推导\n"
    assert file.save(content.text + "σ", content.version) == file.read().version
    assert file.path.read_bytes() == "梯度的推导\nσ".encode()


def test_a_save_keeps_line_ends_and_permissions_and_leaves_nothing_behind(file):
    file.path.write_bytes(b"a\r\nb\r\n")
    file.path.chmod(0o600)
    mode = file.path.stat().st_mode
    file.save("a\nc\n", file.read().version)
    assert (file.path.read_bytes(), file.path.stat().st_mode) == (b"a\r\nc\r\n", mode)
    assert list(file.root.iterdir()) == [file.path]


def test_a_missing_file_starts_from_the_stub(file):
    content = file.read()
    assert content.text == STUB
    file.save("mine", content.version)
    assert file.path.read_text() == "mine"


def test_a_change_made_during_a_save_is_kept(file, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: file.path.write_text("theirs"))
    assert file.save("mine", file.read().version) is None
    assert [path.read_text() for path in file.root.iterdir()] == ["theirs"]


def test_a_failed_save_leaves_the_file_whole(file, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    file.path.write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(FindingError, match="output_unwritten"):
        file.save("new", file.read().version)
    assert [path.read_text() for path in file.root.iterdir()] == ["old"]


def test_an_unreadable_file_is_not_offered_for_editing(file):
    file.path.write_bytes(b"\0\1\2")
    assert file.read().problem.code == "file_binary"


def test_a_link_out_of_the_workspace_is_not_written_through(file):
    file.path.symlink_to(file.stub)
    with pytest.raises(FindingError, match="live_file_outside"):
        file.save("mine", file.read().version)


def test_a_version_is_good_for_one_workspace(file):
    assert replace(file, path=file.root / "b.md").save("mine", file.read().version) is None


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (STUB, ["", ""]),
        (STUB.replace("hint -->\n", "hint -->\n\na = b\n\nc\n") + "\nd\n", ["a = b\n\nc", "d"]),
        ("## 2a\n\n<!-- mine -->\na\n## 2b\nb\n", ["<!-- mine -->\na", "b"]),
        ("## 2a\n\n## 2b\n", ["", ""]),
        (STUB + "<!-- unclosed\n", ["", "<!-- unclosed"]),
    ],
)
def test_each_part_gets_an_editor_and_nothing_is_lost(text, shown):
    editors = by_part(text, PARTS, STUB)
    assert [editor.text for editor in editors] == shown
    assert "".join(editor.before + editor.text for editor in editors).rstrip() == text.rstrip()
    typed = "".join(editor.before + "x = 1" for editor in editors)
    assert [editor.text for editor in by_part(typed, PARTS, STUB)] == ["x = 1", "x = 1"]


@pytest.mark.parametrize(
    "text",
    [
        "## 2a\na\n",
        "## 2b\nb\n## 2a\na\n",
        "## 2a\na\n## 2b\nb\n## 2a\nc\n",
        "## 2a and 2b\na\n",
        "**2a** a = b\n\n**2b** c\n",
        "My own note\n" + STUB,
        STUB + "\n# Appendix\nmore\n",
        "## 2a\n## 2b",
        "## 2a\na\n## 2b",
    ],
)
def test_any_other_layout_is_edited_whole(text):
    assert by_part(text, PARTS, STUB) == [(PARTS, "", text)]
