"""What a mark says: points, the row that is blamed, named mistakes, and what earlier parts contribute."""

from pathlib import Path

import msgspec
import pytest
from written_marks import EXERCISES, mark_of, marks_of, told

from checker.marking.answer import Answer
from checker.marking.submission import mark_submission
from checker.marking.written import bare_jump, mark_written_parts
from checker.marking.written_parts import DerivationPart, SymbolicPart, WrittenPart, each
from checker.reading.passage import Passage
from reports import LANGUAGES, worded
from reports.messages import catalogue

ROOT = Path(__file__).parents[2]
FIRST_FIVE = EXERCISES[:5]
WRITTEN = {
    part_id: part
    for exercise in FIRST_FIVE
    for part_id, part in exercise.parts.items()
    if isinstance(part, WrittenPart)
}
GRADIENT = r"\frac{\partial L}{\partial w}"
CHAIN_RULE = r"\sum_i \left(\frac{y_i}{p_i} - \frac{1-y_i}{1-p_i}\right) p_i(1-p_i) x_i"


def marks_in(folder):
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.md")}
    return mark_submission(FIRST_FIVE, files, list(WRITTEN))


@pytest.mark.parametrize("folder", ["solutions", "examples/class/student_a"])
def test_right_answers_earn_full_marks(folder):
    marks = marks_in(ROOT / folder)
    assert {part: told(mark) for part, mark in marks.items() if mark.points != mark.max} == {}
    assert [step for mark in marks.values() for step in mark.steps if step.verdict == "wrong"] == []


def test_stubs_are_missing():
    assert {mark.status for mark in marks_in(ROOT / "exercises").values()} == {"missing"}
    assert mark_of("5c", "$M = $\n\n$\\delta_1 = $").status == "missing"


@pytest.mark.parametrize(
    ("part", "rows", "points", "line", "idea"),
    [
        (
            "2b",
            [
                f"{GRADIENT} = -{CHAIN_RULE}",
                r"= \sum_i (y_i(1-p_i) - (1-y_i)p_i) x_i",
                r"= \sum_i (y_i - p_i) x_i",
            ],
            2,
            2,
            "log-likelihood",
        ),
        ("4a", [r"L(P,w) = -H(P) + \sum_i w_i (E_{\tilde P}(f_i) - E_P(f_i))"], 0, 1, "w₀"),
        (
            "4d",
            [
                r"\sum_{x,y} \tilde P(x,y) \log P_w(y|x)"
                r" = \sum_{x,y} \tilde P(x,y) (\sum_i w_i f_i(x,y) - \log Z_w(x))",
                r"= \sum_{x,y} \tilde P(x,y) \sum_i w_i f_i(x) - \sum_x \tilde P(x) \log Z_w(x)",
                r"= \Psi(w)",
            ],
            2,
            2,
            "",
        ),
        ("2c", [r"\sum_i (\sigma(w \cdot x_i) - y_i) x_i"], 0, 1, "labels 0 and 1"),
        ("2c", [r"\sum_i y_i x_i"], 0, 1, ""),
        ("1d", ["0.378"], 0, 1, "bias"),
        (
            "5c",
            ["M = 2", r"\delta_1 = -0.126", r"\delta_2 = -0.067", r"\delta_3 = -0.112"],
            3,
            2,
            "upside down",
        ),
    ],
)
def test_a_slip_is_found_in_its_row_and_named(part, rows, points, line, idea):
    mark = mark_of(part, "\n".join(f"$${row}$$" for row in rows))
    assert mark.points == points, told(mark)
    assert [step.line for step in mark.steps if step.verdict == "wrong"] == [line]
    assert idea in "".join(hint.values.get("en", "") for hint in mark.hints)


@pytest.mark.parametrize(
    "part_id", [name for name, part in WRITTEN.items() if isinstance(part, SymbolicPart) and part.mistakes]
)
def test_no_named_mistake_is_a_right_answer(part_id):
    for mistake in WRITTEN[part_id].mistakes:
        result = each(mistake.result)[0].replace(r"\pm", "+")
        assert mark_of(part_id, f"$${result}$$").points == 0


@pytest.mark.parametrize("lang", LANGUAGES)
def test_help_comes_in_steps(lang):
    mark = msgspec.to_builtins(mark_of("2b", rf"$${GRADIENT} = {CHAIN_RULE} = \sum_i (y_i - p_i) x_i$$"))
    first, second = (worded(mark, lang, hints) for hints in (0, 1))
    assert (first["hints"], first["steps"][0]["fix"], first["steps"][0]["mistake"]) == ([], None, None)
    assert first["steps"][0]["counterexample"]
    assert [hint["code"] for hint in second["hints"]] == ["written_mistake", "waypoint"]
    assert {mark["code"], *(hint["code"] for hint in mark["hints"])} <= catalogue(lang).keys()


def test_a_wrong_number_is_not_shown_the_right_one():
    mark = mark_of("5e", r"$\delta_1 = 0.126$")
    assert "0.145" not in repr(mark)


SHARES = r"$E_{\tilde P}(f_1) = 0.9$, $E_{\tilde P}(f_2) = 0.7$, $E_{\tilde P}(f_3) = 0.4$"
UNIFORM = "$E_P(f_1) = 0.75$, $E_P(f_2) = 0.75$, $E_P(f_3) = 0.5$"


def steps(total, *deltas):
    return f"$M = {total}$" + "".join(rf", $\delta_{n} = {delta}$" for n, delta in enumerate(deltas, 1))


def gain(probability, change):
    return rf"$P(1|a) = {probability}$, $\Delta L = {change}$"


@pytest.mark.parametrize(
    ("answers", "points"),
    [
        ({"5b": UNIFORM, "5c": steps(2, 0.091, -0.034, -0.112), "5d": gain(0.551, "0.030")}, [1, 4, 2]),
        ({"5b": UNIFORM, "5c": steps(2, 0.126, -0.067, -0.112)}, [1, 4]),
        ({"5b": UNIFORM, "5e": r"$\delta_1 = 0.109$"}, [1, 1]),
        ({"5c": steps(2, 0.091, -0.034, -0.112)}, [2]),
        ({"5c": steps(3, 0.0838, -0.0445, -0.0744), "5d": gain(0.5395, 0.0267)}, [3, 2]),
        ({"5c": steps(2, 0.1257, -0.0668, -0.0993), "5d": gain("0.5560", 0.0379)}, [4, 2]),
        ({"5c": steps(2, 0.1257, -0.0668, -0.0993), "5d": gain("0.5590", 0.0387)}, [4, 0]),
        ({"5c": steps(2, 0.13, -0.07, -0.11), "5d": gain(0.5597, 0.0393)}, [1, 2]),
        ({"5a": SHARES.replace("0.9", "0"), "5c": steps(2, 0.126, -0.067, -0.112)}, [2, 4]),
    ],
)
def test_follow_through(answers, points):
    marks = marks_of(answers)
    assert [marks[part].points for part in answers] == points


def test_a_name_from_an_earlier_part_may_be_used_or_defined_anew():
    earlier = r"Let $s_i = w \cdot x_i$. $L(w) = \sum_i \log(1 + e^{s_i}) - y_i s_i$"
    used = rf"${GRADIENT} = \sum_i (\frac{{e^{{s_i}}}}{{1 + e^{{s_i}}}} - y_i) x_i = \sum_i (p_i - y_i) x_i$"
    anew = r"Let $s_i = y_i w \cdot x_i$. Then $-\sum_i \sigma(-s_i) y_i x_i$"
    marks = marks_of({"2a": earlier, "2b": used, "2c": anew})
    assert [marks[part].status for part in ("2b", "2c")] == ["correct", "correct"]


def test_an_earlier_name_does_not_displace_the_statements():
    marks = marks_of(
        {
            "1a": r"With $z = w \cdot x + b$, $\sigma(-z)$",
            "1c": r"$\sigma'(z) = e^{-z}/(1+e^{-z})^2 = \sigma(z)\sigma(-z)$",
        }
    )
    assert marks["1c"].status == "correct"


def test_the_result_of_an_earlier_part_stands_for_the_goal():
    data = r"\sum_i w_i E_{\tilde P}(f_i)"
    end = rf"\log Z_w(x) = {data} - \sum_x \tilde P(x) \log Z_w(x)$"
    dual = rf"$\Psi(w) = {data} - \sum_{{x,y}} \tilde P(x) P_w(y|x) {end}"
    likelihood = rf"$\sum_{{x,y}} \tilde P(x,y) \log P_w(y|x) = {data} - \sum_{{x,y}} \tilde P(x,y) {end}"
    assert marks_of({"4c": dual, "4d": likelihood})["4d"].status == "correct"


def test_sound_steps_from_an_earlier_wrong_result_go_to_a_person():
    marks = marks_of(
        {
            "3a": r"$H = \sum_i p_i x_i x_i^T$",
            "3b": r"$v^T H v = \sum_i p_i v^T x_i x_i^T v = \sum_i p_i (v^T x_i)^2 \ge 0$",
        }
    )
    assert (marks["3b"].status, marks["3b"].code) == ("review", "rests_on_slip")


def test_the_bare_jump_of_a_derivation_earns_nothing():
    solution = Answer(
        "a.md", (Passage(r"Let $r_i = p_i - y_i$. $$" + rf"{GRADIENT} = -{CHAIN_RULE} = \sum_i r_i x_i$$"),)
    )
    exercise = FIRST_FIVE[1]
    assert isinstance(exercise.parts["2b"], DerivationPart)
    assert mark_written_parts(exercise, {"2b": solution})["2b"].status == "correct"
    mark = mark_written_parts(exercise, {"2b": bare_jump(exercise, "2b", solution)})["2b"]
    assert (mark.code, mark.details) == ("working_absent", [])


@pytest.mark.parametrize(
    "text",
    [
        "$a = b + 1$, $b = a + 1$, $H = a$",
        "$H = " + "(" * 500 + "$",
        "$H = " + "+".join(["x_i x_i^T"] * 60) + "$",
        "$= = =$ | | $$",
        "$a = a$ " * 5000,
    ],
    ids=["circular", "nested", "long", "signs", "flood"],
)
@pytest.mark.parametrize("part", ["3a", "3b", "5c"])
def test_bad_input_earns_nothing_and_raises_nothing(part, text):
    assert mark_of(part, text).points == 0


def test_a_slip_is_mended_in_the_students_own_version_of_the_lagrangian():
    text = (
        r"$$L(P,w) = \sum_{x,y}\tilde P(x,y)P(y|x)\log P(y|x) + \sum_x\tilde P(x)w_0(x)(1-\sum_y P(y|x))"
        r" + \sum_i w_i(E_{\tilde P}(f_i)-E_P(f_i))$$"
    )
    assert [step.fix for step in mark_of("4a", text).steps] == [r"\tilde P(x)"]


def test_a_lone_formula_that_is_not_read_shows_why():
    mark = mark_of("2c", "Let $s_i = w^T x_i$.\n" + r"$$\sum_i \oint(s_i) x_i$$")
    assert (mark.code, mark.values) == ("step_in_doubt", {"line": "2"})
    assert [(step.line, step.code) for step in mark.steps] == [(1, "definition"), (2, "unknown_command")]


def test_one_mistake_on_two_rows_is_not_called_one_step():
    mark = mark_of(
        "4d",
        r"$$\sum_{x,y}\tilde P(x,y)\log P_w(y|x) = \sum_{x,y}\tilde P(x,y)[\sum_i w_i f_i(x) - \log Z_w(x)]"
        r"= \sum_i w_i\sum_{x,y}\tilde P(x,y) f_i(x) - \sum_x\tilde P(x)\log Z_w(x) = \Psi(w)$$",
    )
    assert [step.verdict for step in mark.steps].count("wrong") == 2
    assert (mark.points, mark.code) == (2, "slip_repeated")


def test_values_in_and_after_a_latex_table_keep_their_lines():
    table = ["$$", r"\begin{array}{cc}", r"E_P(f_1) & 0.7 \\", "E_P(f_2) & 0.3", r"\end{array}", "$$"]
    mark = mark_of("5b", "\n".join([*table, "", "$E_P(f_3) = 0.1$"]))
    assert [step.line for step in mark.steps if step.verdict == "wrong"] == [4, 8]
