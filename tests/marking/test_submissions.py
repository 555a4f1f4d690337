import json

import pytest

from checker.marking import submission
from checker.marking.answer_search import AnswerSearch
from checker.marking.course import load_course
from checker.marking.own_work import own_work
from checker.marking.submission import mark_submission

EXERCISES = load_course().exercises
GRADIENT = EXERCISES[1]
HOME = "exercises/02_gradient/gradient.md"
STUB = (GRADIENT.folder / "gradient.md").read_bytes()
STATEMENT = (GRADIENT.folder / "README.md").read_bytes()
ONE, OTHER = b"## 2c\n$a + b$\n", b"## 2c\n$a - b$\n"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "markdown", "source": ONE.decode()}]}).encode()

# The files → those whose answer to 2c stands. More than one is a conflict.
SEARCHES = {
    "any name": ({"deep/down/HW.MD": ONE}, ["deep/down/HW.MD"]),
    "a notebook": ({"hw.ipynb": NOTEBOOK}, ["hw.ipynb"]),
    "saved by Notepad": ({"gradient.md.txt": ONE.decode().encode("utf-16")}, ["gradient.md.txt"]),
    "the stub is none": ({HOME: STUB}, []),
    "nor are placeholders": ({HOME: b"## 2c\nTODO\n$$\n$$\n$P(Y=1|x) = \\ldots$, $g = $"}, []),
    "the stub yields": ({HOME: STUB, "hw.md": ONE}, ["hw.md"]),
    "a remark yields": ({HOME: b"## 2c\nSee the notebook.", "hw.ipynb": NOTEBOOK}, ["hw.ipynb"]),
    "copies agree": ({"a.md": ONE, "b.md": b"# 2C\r\n\r\n$a+b$", "c.ipynb": NOTEBOOK}, ["a.md"]),
    "the course's name wins": ({"a.md": ONE, "Gradient.md": OTHER}, ["Gradient.md"]),
    "and then its folder": ({"backup/gradient.md": ONE, HOME: OTHER}, [HOME]),
    "a real conflict": ({"a.md": ONE, "b.md": OTHER}, ["a.md", "b.md"]),
    "a statement in place": ({"02_gradient/README.md": b"# Older title\n" + ONE}, []),
    "a statement elsewhere": ({"README-1.md": STATEMENT, "hw.md": ONE}, ["hw.md"]),
    "a statement renamed": ({"questions.md": STATEMENT, "hw.md": ONE}, ["hw.md"]),
    "one's own README": ({"README.md": b"# Homework\n" + ONE}, ["README.md"]),
    "junk": ({"__MACOSX/a.md": OTHER, ".ipynb_checkpoints/a.md": OTHER, "._a.md": OTHER}, []),
    "an environment": ({"env/pyvenv.cfg": b"", "env/share/a.md": OTHER, "env/hw.md": ONE}, ["env/hw.md"]),
    "a clone's solutions": ({"c/pytest_stepcheck.py": b"", "c/solutions/gradient.md": ONE}, []),
    "one's own solutions": ({"solutions/hw.md": ONE}, ["solutions/hw.md"]),
}


@pytest.mark.parametrize("case", SEARCHES)
def test_which_answer_counts(case):
    files, expected = SEARCHES[case]
    found = AnswerSearch(EXERCISES, own_work(files)).answers(GRADIENT, "2c")
    assert [answer.file for answer in found] == expected


def test_tests_and_references_are_not_the_students_code():
    names = ["conftest.py", "test_all.py", "x/reference.py", "reference_impl/logistic.py", "mine.py"]
    assert list(own_work(dict.fromkeys(names, b""))) == ["mine.py"]


def test_every_stub_and_statement_is_missing():
    files = {
        f"{exercise.name}/{path.name}": path.read_bytes()
        for exercise in EXERCISES
        for path in exercise.folder.glob("*.*")
    }
    marks = mark_submission(EXERCISES, files)
    assert list(marks) == [part_id for exercise in EXERCISES for part_id in exercise.parts]
    assert {(mark.status, mark.points) for mark in marks.values()} == {("missing", 0)}


# The files → the code of the mark, and which of 1a, 2c and the code part 2d go to a person.
DOUBTS = {
    "a PDF": ({"hw.pdf": b"%PDF"}, "answer_maybe_in", ["1a", "2c", "2d"]),
    "a photo beside the stub": ({HOME: STUB, "IMG.JPG": b"\xff"}, "answer_maybe_in", ["1a", "2c", "2d"]),
    "a photo in an exercise": ({"02_gradient/p.png": b"\x89"}, "answer_maybe_in", ["2c", "2d"]),
    "a photo under another part": ({"a.md": b"## 3a\n![](my%20p.png)", "my p.png": b"\x89"}, None, []),
    "a damaged answer file": ({HOME: b"\0\1\2"}, "answer_file_unreadable", ["2c"]),
    "damaged code": ({"all.py": b"\0\1\2"}, "answer_file_unreadable", ["2d"]),
    "half a notebook": ({"hw.ipynb": NOTEBOOK[:30]}, "answer_file_unreadable", ["1a", "2c", "2d"]),
    "no headings": ({"hw.md": b"First, $a = b$."}, "answers_without_headings", ["1a", "2c"]),
    "notes beside the stub": ({HOME: STUB, "notes.md": b"$a = b$"}, None, []),
    "rows in the statement": ({"02_gradient/README.md": STATEMENT + b"$a$"}, "answer_in_statement", ["2c"]),
    "a conflict": ({"a.md": ONE, "b.md": OTHER}, "answers_differ", ["2c"]),
    "empty files": ({HOME: b"", "__init__.py": b""}, None, []),
}


@pytest.mark.parametrize("case", DOUBTS)
def test_what_may_hold_an_answer_is_no_silent_zero(case):
    files, code, doubted = DOUBTS[case]
    marks = mark_submission(EXERCISES, files, ["1a", "2c", "2d"])
    assert [part_id for part_id, mark in marks.items() if mark.status != "missing"] == doubted
    for mark in map(marks.get, doubted):
        assert (mark.status, mark.code) == ("review", code)
        assert mark.values["file"] in files


def test_an_answer_that_is_a_picture_goes_to_a_person():
    files = {"hw/a.md": b"## 2c\n![mine](img/p.png)", "hw/img/p.png": b"\x89"}
    [mark] = mark_submission(EXERCISES, files, ["2c"]).values()
    assert (mark.status, mark.code, mark.values) == ("review", "answer_in_picture", {"file": "hw/img/p.png"})


def test_our_own_failure_is_review_and_costs_no_other_part(monkeypatch):
    monkeypatch.setattr(submission, "mark_code_parts", lambda *_, **__: 1 / 0)
    marks = mark_submission(EXERCISES, {}, ["2c", "2d"])
    assert (marks["2c"].status, marks["2d"].status, marks["2d"].max) == ("missing", "review", 3)
    assert "ZeroDivisionError" in marks["2d"].values["error"]
