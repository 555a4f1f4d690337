"""An author's own exercises: the example in the docs, bounds, equations, and faults in exercise.toml."""

import re
from pathlib import Path

import pytest
from written_marks import EXERCISES, mark_of, told

from checker.findings import FindingError
from checker.marking.course import load_exercise
from checker.marking.written import validate_written_parts
from reports.messages import catalogue

DOCS = (Path(__file__).parents[2] / "docs/written-parts.md").read_text("utf-8")
RIDGE = re.search(r"(?s)```toml\n(.*?)```", DOCS)[1]
MORE = r"""
[parts.r4]
kind = "derivation"
points = 4
start = '\nabla_w J(w) = 0'
goal = 'w = (X^TX + \lambda I)^{-1} X^T y'
using = ['X', 'y', '\lambda']
waypoints = ['X^T X w', '(X^TX + \lambda I) w']

[parts.r5]
kind = "derivation"
points = 4
given = ['a > 0', 'c > 0']
start = '\log(a c)'
relation = "<="
goal = 'a + c - 2'
waypoints = ['\log a']

[parts.r6]
kind = "derivation"
points = 4
given = ['p_i > 0', '\sum_{i=1}^n p_i = 1', 'm = \sum_{i=1}^n p_i t_i']
start = '\sum_{i=1}^n p_i (t_i - m)^2'
goal = '\sum_{i=1}^n p_i t_i^2 - m^2'
waypoints = ['t_i m']

[parts.r7]
kind = "derivation"
points = 4
start = '\frac{e^{a+c}}{e^{b+c}}'
without = ['c']
waypoints = ['\frac{e^a e^c}{e^b e^c}']
"""


def written(folder, text):
    (folder / "exercise.toml").write_text(text, "utf-8")
    return load_exercise(folder)


@pytest.fixture(scope="module")
def ridge(tmp_path_factory):
    return written(tmp_path_factory.mktemp("ridge"), RIDGE + MORE)


@pytest.mark.parametrize(
    ("part", "points", "text"),
    [
        (
            "r1",
            4,
            r"\nabla J = \nabla_w (w^TX^TXw - 2y^TXw + y^Ty + \lambda w^Tw) = 2X^TXw - 2X^Ty + 2\lambda w",
        ),
        ("r1", 2, r"\nabla J = \nabla_w (w^TX^TXw - 2y^TXw + y^Ty + \lambda w^Tw) = 2X^TXw - 2X^Ty"),
        ("r1", 0, r"\nabla J = 2X^T(Xw - y) + 2\lambda w"),
        ("r2", 2, r"2(X^TX + \lambda I)"),
        ("r2", 0, r"\nabla^2 J = 2X^TX"),
        ("r3", 2, r"s = 5, w = \frac43"),
        ("r3", 1, r"s = 3, w = 2"),
        (
            "r4",
            4,
            r"2X^T(Xw - y) + 2\lambda w = 0 \Rightarrow (X^TX + \lambda I)w = X^Ty"
            r" \Rightarrow w = (X^TX + \lambda I)^{-1}X^Ty",
        ),
        ("r4", 4, r"X^TXw + \lambda w = X^Ty \Rightarrow \hat w = (\lambda I + X^TX)^{-1}X^Ty"),
        ("r4", 2, r"2X^T(Xw - y) + 2\lambda w = 0 \Rightarrow (X^TX + \lambda I)w = X^Ty"),
        (
            "r4",
            2,
            r"(X^TX - \lambda I)w = X^Ty \Rightarrow X^TXw = \lambda w + X^Ty"
            r" \Rightarrow w = (X^TX - \lambda I)^{-1}X^Ty",
        ),
        ("r4", 0, r"\nabla J = 0 \Rightarrow w = (X^TX + \lambda I)^{-1}X^Ty"),
        ("r5", 4, r"\log(ac) = \log a + \log c \le (a - 1) + (c - 1) = a + c - 2"),
        ("r5", 4, r"a + c - 2 \ge \log a + \log c = \log(ac)"),
        ("r5", 2, r"\log(ac) = \log a + \log c \ge (a - 1) + (c - 1) = a + c - 2"),
        ("r5", 2, r"\log(ac) = \log a + \log c \le a + c"),
        ("r5", 4, r"\log(ac) - (a + c - 2) = (\log a - a + 1) + (\log c - c + 1) \le 0"),
        ("r5", 2, r"\log(ac) = \log a + \log c"),
        ("r7", 4, r"\frac{e^{a+c}}{e^{b+c}} = \frac{e^a e^c}{e^b e^c} = e^{a-b}"),
        ("r7", 0, r"\frac{e^{a+c}}{e^{b+c}} = e^{a-b} \cdot \frac{e^c}{e^c} = e^{a-b}"),
        ("r5", 0, r"\log(ac) \le a + c - 2"),
        ("r5", 0, r"\log(ac) \le (a - 1) + (c - 1) = a + c - 2"),
        ("r6", 4, r"\sum_i p_i(t_i - m)^2 = \sum_i p_i(t_i^2 - 2t_im + m^2) = \sum_i p_it_i^2 - m^2"),
        ("r6", 0, r"\sum_i p_i(t_i - m)^2 = \sum_i p_it_i^2 - m^2"),
    ],
)
def test_an_exercise_from_outside_the_chapter(ridge, part, points, text):
    mark = mark_of(part, f"$${text}$$", ridge)
    assert (mark.points, mark.status == "review") == (points, False), told(mark)


def test_sound_tables_are_valid(ridge):
    for exercise in (ridge, *EXERCISES[:5]):
        validate_written_parts(exercise)


@pytest.mark.parametrize(
    ("old", "new", "code", "key"),
    [
        ('stem = "ridge"', 'stem = "ridge"\ntopic = "ridge"', "course_topic", "topic"),
        (r"'\lambda > 0'", r"'\lambda'", "course_not_a_statement", "given"),
        (r"'a > 0'", r"'a > \frac{1}'", "course_unread", "parts.r5.given"),
        (r"target = '\nabla^2 J(w)'", r"target = 'F(w)'", "course_no_value", "parts.r2.target"),
        (r"target = '\nabla^2 J(w)'", r"target = '\oint J'", "course_unread", "parts.r2.target"),
        (
            r"""without = ["derivative"]""",
            r"""without = ["derivatives"]""",
            "course_no_symbol",
            "parts.r1.without",
        ),
        ("[parts.r2]", "[parts.r2]\nany_letter = '1 + a'", "course_no_symbol", "parts.r2.any_letter"),
        (r"['t_i m']", r"['\log 2']", "course_constant", "parts.r6.waypoints"),
        (r"goal = 'w = (", r"goal = '(", "course_goal_kind", "parts.r4.goal"),
        (r"{s + 1}", r"{t + 1}", "course_no_number", "parts.r3.values.'w'"),
        (r"values.'w'", r"values.'2 + w'", "course_no_name", "parts.r3.values.'2 + w'"),
        (
            "[parts.r4]",
            "[[parts.r3.mistakes]]\nvalues.'q' = '1'\nen = 'No.'\n[parts.r4]",
            "course_not_asked",
            "parts.r3.mistakes",
        ),
    ],
)
def test_a_fault_is_reported_with_its_key(tmp_path, old, new, code, key):
    exercise = written(tmp_path, (RIDGE + MORE).replace(old, new))
    with pytest.raises(FindingError) as raised:
        validate_written_parts(exercise)
    assert (raised.value.finding.code, raised.value.finding.values["key"]) == (code, key)
    assert code in catalogue("en")


def test_a_faulty_table_costs_the_student_nothing_but_a_review(tmp_path):
    exercise = written(tmp_path, RIDGE.replace(r"target = '\nabla^2 J(w)'", r"target = '\oint J'"))
    assert mark_of("r2", "$2X^TX$", exercise).code == "rubric_faulty"
