"""Marks answers to the built-in course that a test types in place."""

from checker.marking.answer import Answer
from checker.marking.course import load_course
from checker.marking.written import mark_written_parts
from checker.reading.passage import Passage

EXERCISES = load_course().exercises


def marks_of(answers, exercise=None):
    exercise = exercise or next(each for each in EXERCISES if answers.keys() <= each.parts.keys())
    return mark_written_parts(
        exercise, {part: Answer("a.md", (Passage(text),)) for part, text in answers.items()}
    )


def mark_of(part, text, exercise=None):
    return marks_of({part: text}, exercise)[part]


def told(mark):
    """What a failing test should show."""
    steps = [(step.line, step.verdict, step.code, step.values) for step in mark.steps]
    return mark.code, mark.details, [step for step in steps if step[1] not in ("right", "given")]


def cases(path):
    """A file of answers, each under a line `=== PART EXPECTED what it shows`."""
    for block in ("\n" + path.read_text("utf-8")).split("\n=== ")[1:]:
        title, _, text = block.partition("\n")
        part, expected, _ = title.split(" ", 2)
        yield title, part, expected, text
