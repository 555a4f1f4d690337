import pytest
from tiny_class import COURSE, HALF, RIGHT, WRONG, Grader, contents, write, zip_of

from checker.classroom import assignment
from checker.classroom.names import file_names

CLASS = {"a/x.py": RIGHT, "b/x.py": HALF, "c/x.py": WRONG, "d/scan.pdf": "%PDF"}


def test_only_what_changed_is_marked_again(tmp_path, monkeypatch):
    grade = Grader(write(tmp_path / "course", COURSE), tmp_path)

    def marked_after(files=None):
        grade(files)
        return len(grade.marked)

    assert marked_after({"a/x.py": RIGHT, "b/x.py": HALF}) == 2
    assert marked_after() == 0
    assert marked_after({"b/x.py": WRONG}) == 1
    write(grade.course, {"course.toml": "format = 1\nlimits = { call_seconds = 4 }"})
    assert marked_after() == 2
    monkeypatch.setattr(assignment, "checker_digest", lambda: "a later release")
    assert marked_after() == 2
    next(grade.out.glob(".stepcheck/marks/*")).write_text('{"marks')
    assert marked_after() == 1


def test_an_interrupted_run_goes_on_and_ends_with_the_same_files(grade, tiny_course, tmp_path):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(CLASS, progress=interrupt)
    grade()
    assert len(grade.marked) == 2
    unbroken = Grader(tiny_course, tmp_path / "again")
    unbroken(CLASS)
    assert contents(grade.out) == contents(unbroken.out)


def test_nothing_stale_stays_and_nothing_of_the_instructors_goes(grade):
    grade(CLASS)
    write(grade.out, {"students/my notes.html": "mine"})
    grade(source=write(grade.out.parent / "smaller", {"a/x.py": RIGHT}))
    assert sorted(path.name for path in (grade.out / "students").iterdir()) == ["a.html", "my notes.html"]
    assert len(list(grade.out.glob(".stepcheck/marks/*"))) == 1


def test_a_report_is_made_again_only_if_it_would_differ(grade):
    grade(CLASS)
    before = {path: path.stat().st_ino for path in grade.out.glob("students/*.html")}
    write(grade.out, {"overrides.csv": "b,2a,1", "students/c.html": "edited"})
    grade()
    assert sorted(path.stem for path, inode in before.items() if path.stat().st_ino != inode) == ["b", "c"]
    grade(lang="zh")
    assert 'lang="zh' in (grade.out / "students/a.html").read_text("utf-8")


def test_an_output_folder_inside_the_class_is_not_a_student(grade):
    grade.out = grade.source / "marks"
    grade({"a/x.py": RIGHT})
    assert list(grade()) == ["a"]


def test_any_id_gets_a_report_of_its_own(grade, tmp_path):
    ids = ["Ab", "aB", "NUL", "<b>?#%", "学" * 120, "x."]
    write(tmp_path, {"class.zip": zip_of({f"{student_id}/x.py": RIGHT for student_id in ids})})
    found = grade(source=tmp_path / "class.zip")
    assert found.keys() == set(ids)
    assert len({each["report"].lower() for each in found.values()}) == len(ids)
    assert all((grade.out / each["report"]).is_file() for each in found.values())


@pytest.mark.parametrize("text", ["../x", "a/b", "a\\b", "", ".", "con", "a:b", "-rf", "a\n"])
def test_file_names_are_plain(text):
    name = file_names([text])[text]
    assert name[0].isalnum() and name != text and not set(name) & set('/\\:*?"<>|\n')


def test_a_report_shows_nothing_of_another_student(grade):
    found = grade({"student_one/x.py": HALF, "student_two/x.py": HALF})
    page = (grade.out / found["student_two"]["report"]).read_text("utf-8")
    assert "student_two" in page and "student_one" not in page
