"""The pages of `stepcheck serve`, and the pieces that their script swaps in."""

from collections.abc import Sequence

from reports import typeset
from reports.messages import Document, next_hint_level, worded
from reports.pages import environment
from reports.statements import Statement


def course_page(outline: Sequence[Document], lang: str) -> str:
    student: Document = {"parts": {}, "flags": []}
    return environment(lang).get_template("live/course.html").render(outline=outline, student=student)


def scratch_page(topics: Sequence[str], lang: str) -> str:
    return environment(lang).get_template("live/scratch.html").render(topics=topics)


def exercise_page(
    outline: Sequence[Document], name: str, statement: Statement, files: Sequence[Document], lang: str
) -> str:
    index = [exercise["name"] for exercise in outline].index(name)
    following = next(iter(outline[index + 1 :]), None)
    template = environment(lang).get_template("live/exercise.html")
    return template.render(exercise=outline[index], following=following, statement=statement, files=files)


def progress(student: Document, outline: Sequence[Document], lang: str) -> str:
    return _piece("progress", lang, worded(student, lang, hints=0), outline)


def answer_file(file: Document, statement: Statement, lang: str) -> str:
    return _piece("answer_file", lang, file, statement)


def scratch_result(file: Document, lang: str) -> str:
    return _piece("scratch_result", lang, file)


def part_result(part_id: str, mark: Document, file: str, hints: int, lang: str) -> dict[str, str]:
    """What the hint level hides is not sent. The button asks for the next level that shows more."""
    shown, more = worded(mark, lang, hints), next_hint_level(mark, hints)
    return {
        "status": mark["status"],
        "chip": _piece("chip", lang, part_id, mark["status"]),
        "html": _piece("part_result", lang, part_id, shown, file, hints, more),
    }


def problem(finding: Document, lang: str) -> str:
    return typeset.sentence(finding, lang)


def _piece(macro: str, lang: str, *arguments: object) -> str:
    return str(getattr(environment(lang).get_template("live/pieces.html").module, macro)(*arguments))
