import pytest

from checker.findings import FindingError
from checker.marking.course import Limits, load_course, outline
from reports import LANGUAGES, message

EXERCISE = """\
format = 1
title = { en = "Squash" }
stem = "squash"
given = ['\\beta > 0']

[parts.7a]
kind = "code"
points = 3
function = "squash"
reference = "reference_impl.logistic:sigmoid"
arguments = { z = "real[N]" }
"""


def write(folder, text=EXERCISE, encoding="utf-8"):
    folder.mkdir(parents=True)
    (folder / "exercise.toml").write_text(text, encoding)


def complaint(folder):
    with pytest.raises(FindingError) as caught:
        load_course(folder)
    finding = caught.value.finding
    for lang in LANGUAGES:
        assert str(folder) in message(finding.code, finding.values, lang)
    return finding.code, finding.values.get("key")


def test_the_built_in_course():
    first, second, *_ = load_course().exercises
    assert (first.name, second.name) == ("01_log_odds", "02_gradient")
    assert (second.answer_file("2b"), second.answer_file("2e")) == ("gradient.md", "gradient.py")
    assert outline([second])[0]["parts"][1] == {"id": "2b", "kind": "derivation", "points": 4}


@pytest.mark.parametrize("named", ["", "exercises", "exercises/squash"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_course_of_ones_own(tmp_path, named, encoding):
    write(tmp_path / "exercises" / "squash", encoding=encoding)
    (tmp_path / "exercises" / "course.toml").write_text("format = 1\n[limits]\ncall_seconds = 2\n")
    [exercise] = load_course(tmp_path / named).exercises
    assert (exercise.name, exercise.title["zh"], exercise.given) == ("squash", "Squash", (r"\beta > 0",))
    assert exercise.limits == Limits(call_seconds=2, part_seconds=30, memory_mb=1024, output_mb=1)


def test_a_workspace_points_at_the_installed_exercise(tmp_path):
    write(tmp_path / "renamed", 'format = 1\ninstalled = "02_gradient"')
    assert load_course(tmp_path).exercises == load_course().exercises[1:2]


@pytest.mark.parametrize(
    ("old", "new", "code", "key"),
    [
        ('stem = "squash"', "stem = squash", "course_syntax", None),
        ('stem = "squash"', "", "course_key_missing", "stem"),
        ('stem = "squash"', 'stem = "../squash"', "course_value_like", "stem"),
        ("given", "gievn", "course_key_unknown", "gievn"),
        ("'", '"', "course_backslash", "given"),
        ("format = 1", "format = 2", "course_format", None),
        ("{ en =", "{ fr =", "course_value_like", "title"),
        ("7a", '"7 A"', "course_part_id", "parts.7 A"),
        ('"code"', '"coding"', "course_choice", "parts.7a.kind"),
        ("points = 3", "", "course_key_missing", "parts.7a.points"),
        ("points = 3", 'points = "3"', "course_value", "parts.7a.points"),
        ("points = 3", "points = -3", "course_points", "parts.7a.points"),
        ("points = 3", "points = 3\nhint = 1", "course_key_unknown", "parts.7a.hint"),
        (EXERCISE, 'format = 1\ninstalled = "99_none"', "course_not_installed", None),
    ],
)
def test_a_mistake_is_reported_with_file_and_key(tmp_path, old, new, code, key):
    write(tmp_path / "squash", EXERCISE.replace(old, new))
    assert complaint(tmp_path) == (code, key)


@pytest.mark.parametrize(
    ("part", "code"), [("7a", "course_repeated_part"), ("8a", "course_repeated_function")]
)
def test_names_are_unique_across_a_course(tmp_path, part, code):
    write(tmp_path / "one")
    write(tmp_path / "two", EXERCISE.replace("7a", part))
    assert complaint(tmp_path) == (code, f"parts.{part}")


def test_a_bad_limit(tmp_path):
    write(tmp_path / "squash")
    (tmp_path / "course.toml").write_text("format = 1\n[limits]\nmemory_mb = 0\n")
    assert complaint(tmp_path) == ("course_value", "limits.memory_mb")


def test_a_folder_without_exercises(tmp_path):
    assert complaint(tmp_path / "none") == ("course_without_exercises", None)
