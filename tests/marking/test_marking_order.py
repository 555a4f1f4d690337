"""A marker keeps its worlds from one student to the next, which must not show in any mark."""

from written_marks import mark_of


def test_an_answer_near_the_limit_of_work_gets_the_same_mark_from_each_student():
    text = r"$$\sigma'(z) = \sum_{k=1}^{90000}\frac{\sigma(z)\sigma(-z)}{90000} = \sigma(z)(1-\sigma(z))$$"
    marks = [mark_of("1c", "\n" * student + text) for student in range(3)]
    assert len({(mark.status, *(step.code for step in mark.steps)) for mark in marks}) == 1
