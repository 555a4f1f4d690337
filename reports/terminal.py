"""Documents → text for a terminal. Its plain form says everything that its colours do."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from reports.messages import Document, message, pieces
from reports.steps import (
    RUN_FIELDS,
    SIGNS,
    cut_at_span,
    headline,
    headline_values,
    needs_comment,
    next_part,
    number,
    parts_in_order,
    shown_verdict,
    total,
    verdict_counts,
    visible,
    wrong_steps,
)
from reports.unicode_math import readable

WIDTH = 78
MAX_LISTED_STEPS = 20  # in a longer file, steps that need no comment are only counted
SOURCE_CONTEXT = 200  # characters shown of a row, on each side of the faulty term

_STYLES = {
    **dict.fromkeys(("right", "proved", "correct"), "green"),
    **dict.fromkeys(("wrong", "incorrect"), "bold red"),
    **dict.fromkeys(("partial", "loose", "carried"), "yellow"),
    **dict.fromkeys(("undecided", "unread", "review"), "cyan"),
    **dict.fromkeys(("given", "missing"), "dim"),
}
_JOINTS = {"label_counterexample": "(?<=;  )", "label_read_as": "(?<= )(?=[=≤≥<>≈] )"}
_INDENT = " " * 4
# A line may end after a space or a Chinese character, but punctuation stays with what it follows.
_WORD = re.compile(r"(?:[\u3400-\u9fff]|[^\s\u3400-\u9fff，。；：]{1,60})[，。；：、）]* *|\S *| +")


def finding_text(finding: Document, lang: str) -> Text:
    """One finding as a sentence, with its mathematics in Unicode."""
    return Text(_sentence(finding, lang))


def check_text(document: Document, lang: str) -> Text:
    """Each file's steps, then the count of each verdict."""
    lines: list[Text] = []
    for file in document["files"]:
        if file["error"]:
            lines.append(Text(_file_error(file, lang), "red"))
        elif not file["steps"]:
            lines.append(Text(f"{_one_line(file['path'])}: {_say('report_no_steps', lang)}"))
        else:
            lines += [Text(_one_line(file["path"]), "bold"), *_steps(file["steps"], lang)]
            lines += [Text()] if lines[-1] else []
    places = [
        _place(file["path"], step, lang) for file in document["files"] for step in wrong_steps(file["steps"])
    ]
    if places:
        lines.append(Text(_say("report_first_mistake_at", lang, place=places[0]), "bold"))
    elif (summary := headline(document["files"])) != "headline_nothing":
        lines += _wrapped(_say(summary, lang, **headline_values(document["files"])))
    elif any(file["steps"] for file in document["files"]):
        lines += _wrapped(_say("report_nothing_decided", lang))
    counts = (
        Text(_say(f"count_{verdict}", lang, count=count), _STYLES[verdict] if count else "dim")
        for verdict, count in verdict_counts(document["files"]).items()
    )
    return _joined([*lines, Text(_say("report_comma", lang)).join(counts)])


def part_text(part_id: str, mark: Document, lang: str) -> Text:
    """One part's mark, with the evidence for it."""
    heading = Text.assemble((part_id, "bold"), "  ", _badge(mark["status"], lang), "  ", _score(mark))
    if mark.get("file"):
        heading.append("  " + _one_line(mark["file"]), "dim")
    lines = [heading, *_wrapped(_sentence(mark, lang))]
    for detail in mark.get("details", ()):
        lines += _wrapped(_sentence(detail, lang), "  - ")
    if mark.get("steps"):
        lines += [Text(), *_steps(mark["steps"], lang)]
    if mark.get("run"):
        lines += [Text(), *_run(mark["run"], lang)]
    if mark.get("hints") and lines[-1]:
        lines.append(Text())
    for hint in mark.get("hints", ()):
        lines += _wrapped(_sentence(hint, lang), _label("label_hint", lang))
    return _joined(lines)


def summary_text(student: Document, outline: Sequence[Document], lang: str) -> Text:
    """The marks by exercise, the score and the next thing to do."""
    lines = []
    width = max((len(exercise["name"]) for exercise in outline), default=0)
    for exercise in outline:
        if marks := parts_in_order(student, [exercise]):
            signs = (Text(f"{part} {SIGNS[mark['status']]}", _STYLES[mark["status"]]) for part, mark in marks)
            lines.append(
                Text.assemble(
                    f"{exercise['name']:<{width}}{_score(total(marks)):>9}  ", Text("  ").join(signs)
                )
            )
    marks = parts_in_order(student, outline)
    statuses = dict.fromkeys(mark["status"] for _, mark in marks)
    lines.append(Text("  ".join(_badge(status, lang).plain for status in statuses), "dim"))
    for flag in student.get("flags", ()):
        lines += _wrapped(_sentence(flag, lang), "! ")
    lines.append(Text(_label("label_score", lang) + _score(student), "bold"))
    return _joined([*lines, Text(_next(marks, lang))])


def _next(marks: Sequence[tuple[str, Document]], lang: str) -> str:
    if not (found := next_part(marks)):
        return _say("next_nothing", lang)
    code, part_id, mark = found
    wrong = wrong_steps(mark.get("steps", ()))
    place = mark.get("file") and (_place(mark["file"], wrong[0], lang) if wrong else mark["file"])
    return _say(code, lang, part=part_id, where=_say("next_place", lang, place=place) if place else "")


def _steps(steps: Sequence[Document], lang: str) -> Iterator[Text]:
    for step in steps:
        if len(steps) <= MAX_LISTED_STEPS or needs_comment(step) or step.get("remarks"):
            yield from _step(step, lang)


def _step(step: Document, lang: str) -> Iterator[Text]:
    heading = Text.assemble("  ", _badge(shown_verdict(step), lang))
    heading.pad_right(max(16 - heading.cell_len, 1))
    heading.append(_line_label(step, lang), "dim")
    if step["verdict"] in ("wrong", "unread"):
        yield heading
        yield from _underlined(*cut_at_span(step))
    else:
        heading.append("  " + _one_line(readable("".join(cut_at_span(step)), step.get("reading"))))
        heading.truncate(WIDTH, overflow="ellipsis")
        yield heading
    if needs_comment(step):
        yield from _wrapped(_sentence(step, lang), _INDENT)
    for label, text in _evidence(step, lang):
        yield from _wrapped(text, _INDENT + _label(label, lang), _JOINTS.get(label, "$"))
    if step["verdict"] == "wrong":
        yield Text()


def _evidence(step: Document, lang: str) -> Iterator[tuple[str, str]]:
    if step["verdict"] == "wrong" and step.get("reading"):
        yield "label_read_as", readable(step["reading"])
    if example := step.get("counterexample"):
        if example["values"]:
            settings = (f"{readable(name)} = {value}" for name, value in example["values"].items())
            yield "label_counterexample", ";  ".join(settings)
        yield "label_left", example["left"]
        yield "label_right", example["right"]
    if step.get("mistake"):
        yield "label_mistake", _sentence(step["mistake"], lang)
    if step.get("fix") is not None:
        yield "label_fix", step["fix"].strip() or _say("report_delete_term", lang)
        before, term, after = cut_at_span(step)
        if term and (before.strip(" =") or after.strip()):
            yield "label_mended", readable(f"{before} {step['fix']} {after}")
    for remark in step.get("remarks", ()):
        yield "label_remark", _sentence(remark, lang)


def _underlined(before: str, term: str, after: str) -> Iterator[Text]:
    """The row as typed, with carets under the term. It is broken here, so that the carets stay in place."""
    before, term, after = (visible(re.sub(r"\s+", " ", text)) for text in (before, term, after))
    before = "…" + before[-SOURCE_CONTEXT:] if len(before) > SOURCE_CONTEXT else before
    term, after = (
        text[:SOURCE_CONTEXT] + "…" if len(text) > SOURCE_CONTEXT else text for text in (term, after)
    )
    start, end = len(before), len(before + term)
    for row in _broken(before + term + after, WIDTH - len(_INDENT) - 2):
        lead, marked = row[: max(start, 0)], row[max(start, 0) : max(end, 0)]
        yield Text.assemble(
            _INDENT, ("| ", "dim"), lead, (marked, "bold red underline"), row[len(lead + marked) :]
        )
        if marked.strip():
            carets = "^" * cell_len(marked.rstrip())
            yield Text.assemble(_INDENT, ("| ", "dim"), " " * cell_len(lead), (carets, "bold red"))
        start, end = start - len(row), end - len(row)


def _run(run: Document, lang: str) -> Iterator[Text]:
    """The call is neither indented nor broken, since it is there to be pasted."""
    for key in RUN_FIELDS:
        if run.get(key):
            yield Text(_label(f"run_{key}", lang).rstrip(), "bold")
            indent = "" if key == "call" else _INDENT
            yield from (Text(indent + line) for line in visible(run[key]).rstrip("\n").split("\n"))


def _wrapped(text: str, lead: str = "", joint: str = "$") -> Iterator[Text]:
    for index, row in enumerate(_broken(_one_line(text), WIDTH - cell_len(lead), joint)):
        yield Text.assemble((lead, "bold") if index == 0 else " " * cell_len(lead), row.rstrip())


def _broken(text: str, width: int, joint: str = "$") -> list[str]:
    """What lies between two matches of `joint` stays on one row, if it fits."""
    rows = [""]
    phrases = re.split(joint, text)
    for word in (w for p in phrases for w in ([p] if cell_len(p) <= width else _WORD.findall(p))):
        if rows[-1] and cell_len(rows[-1] + word.rstrip()) > width:
            rows.append("")
        rows[-1] += word
    return rows


def _sentence(finding: Document, lang: str) -> str:
    cut = pieces(finding["code"], finding.get("values", {}), lang)
    return _one_line(
        "".join(
            readable(text) if kind == "math" else f"`{text}`" if kind == "code" else text
            for kind, text in cut
        )
    )


def _file_error(file: Document, lang: str) -> str:
    return f"{_one_line(file['path'])}: {_sentence(file, lang)}"


def _place(path: str, step: Document, lang: str) -> str:
    """In the form that editors open with a click, where there is one."""
    return f"{path}:{step['line']}" if step.get("cell") is None else f"{path}, {_line_label(step, lang)}"


def _line_label(step: Document, lang: str) -> str:
    return message("place_line" if step.get("cell") is None else "place_cell", step, lang)


def _badge(kind: str, lang: str) -> Text:
    return Text(f"{SIGNS[kind]} {_say(f'badge_{kind}', lang)}", _STYLES[kind])


def _score(mark: Document) -> str:
    return f"{number(mark['points'])}/{number(mark['max'])}"


def _label(code: str, lang: str) -> str:
    return _say(code, lang) + _say("report_colon", lang)


def _say(code: str, lang: str, /, **values: object) -> str:
    return _one_line(message(code, values, lang))


def _one_line(text: str) -> str:
    return re.sub(r"[^\S ]", " ", visible(text))


def _joined(lines: Iterable[Text]) -> Text:
    text = Text("\n").join(lines)
    text.rstrip()
    return text
