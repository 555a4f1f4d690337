"""A marker keeps its worlds and trials from one student to the next, which must not show in any mark."""

from written_marks import mark_of


def test_an_answer_near_the_limit_of_work_gets_the_same_mark_from_each_student():
    text = r"$$\sigma'(z) = \sum_{k=1}^{90000}\frac{\sigma(z)\sigma(-z)}{90000} = \sigma(z)(1-\sigma(z))$$"
    marks = [mark_of("1c", "\n" * student + text) for student in range(3)]
    assert len({(mark.status, *(step.code for step in mark.steps)) for mark in marks}) == 1


def test_the_same_step_is_judged_by_what_each_student_defined():
    step = r"$$\sigma'(z) = \frac{u}{(1+u)^2}$$"
    for definition, verdict in (("e^{-z}", "right"), ("e^{-2z}", "wrong"), ("e^{z}", "right")):
        steps = mark_of("1c", f"Let $u = {definition}$.\n{step}").steps
        assert [step.verdict for step in steps] == ["given", verdict]


def test_a_slip_that_a_classmate_made_is_shown_in_each_students_own_place():
    row = r"\sigma'(z) = \frac{e^{-z}}{(1-e^{-z})^2}"
    first, second = (mark_of("1c", f"{lead}$${row}$$").steps[0] for lead in ("", "\n\nSo "))
    assert (second.span.line, second.span.column) == (first.span.line + 2, first.span.column + 3)
    assert (second.fix, second.counterexample) == (first.fix, first.counterexample)
    assert first.fix
