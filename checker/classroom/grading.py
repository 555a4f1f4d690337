"""One run of `stepcheck grade`, from the export to the gradebook."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from checker.classroom.archives import listing
from checker.classroom.assignment import Assignment
from checker.classroom.batch import GRADER_FAILURES, mark_all
from checker.classroom.exports import divide
from checker.classroom.output import REPORTS, Output
from checker.classroom.overrides import FILE_NAME, Overrides
from checker.classroom.pools import Pool
from checker.classroom.results import Results
from checker.classroom.roster import Roster
from checker.findings import Finding, FindingError

_WRITTEN_SHEET = re.compile(r"grades|.*-graded", re.IGNORECASE)


def grade_class(
    source: Path,
    out: Path,
    assignment: Assignment,
    workers: AbstractContextManager[Pool],
    roster: Roster | None = None,
    lang: str = "en",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Finding]:
    """Writes everything to `out`, and returns what the instructor should be told."""
    _refuse_to_overwrite(source, out, roster)
    with listing(source, without=[out, *([roster.path] if roster else [])]) as entries:
        if entries and {entry.parts[0] for entry in entries} <= {*assignment.workspace_names(), "feedback"}:
            raise FindingError("class_is_workspace", file=source)
        zip_name = source.stem if source.is_file() else ""
        submissions, unclaimed = divide(entries, roster, assignment.workspace_names(), zip_name)
        if not any(submission.entries for submission in submissions):
            raise FindingError("class_empty", file=source)
        student_ids = [submission.id for submission in submissions]
        overrides = Overrides(out / FILE_NAME, assignment, student_ids)
        with workers as pool:
            output = Output(out)
            results = Results(student_ids, assignment, overrides, output, lang)
            reused = 0
            progress(0, len(submissions))
            for done, marked in enumerate(mark_all(submissions, assignment, pool, output), 1):
                results.add(marked)
                reused += not marked.is_fresh
                progress(done, len(submissions))
    notices = overrides.mistakes() + (roster.notices if roster else [])
    results.write_class(unclaimed, notices)
    if roster:
        notices += _fill_in(roster, results, sum(assignment.points.values()), output)
    overrides.start_file()
    output.sweep()
    told = [*_summary(results, reused, unclaimed), *_untouched(results, assignment), *notices]
    return [*told, _told("class_written", file=out / "index.html")]


def _refuse_to_overwrite(source: Path, out: Path, roster: Roster | None) -> None:
    if source.resolve() == out.resolve() or source.resolve().is_relative_to((out / REPORTS).resolve()):
        raise FindingError("out_is_class", folder=out)
    if (
        roster
        and roster.path.resolve().parent == out.resolve()
        and _WRITTEN_SHEET.fullmatch(roster.path.stem)
    ):
        raise FindingError("out_is_roster", file=roster.path)


def _fill_in(roster: Roster, results: Results, maximum: float, output: Output) -> list[Finding]:
    totals = results.settled_totals()
    name = f"{roster.path.stem}-graded{roster.path.suffix}"
    data, notices = roster.filled(totals, maximum)
    output.write(name, data)
    if waiting := sum(member.id not in totals for member in roster.members):
        notices.append(_told("roster_waiting", count=waiting))
    return [_told("roster_filled", file=output.folder / name, column=roster.column_title), *notices]


def _summary(results: Results, reused: int, unclaimed: list[str]) -> list[Finding]:
    students, queue = results.students, results.review_queue()
    marks = [mark for student in students for mark in student["parts"].values()]
    counts = {
        "class_reused": reused,
        "class_flagged": sum(bool(student["flags"]) for student in students),
        "class_failures": sum(
            mark["status"] == "review" and mark["code"] in GRADER_FAILURES for mark in marks
        ),
    }
    told = [_told("class_graded", count=len(students)), _told("class_isolation", level=results.isolation)]
    told += [_told(code, count=count) for code, count in counts.items() if count]
    if unclaimed:
        told.append(_told("class_unclaimed", count=len(unclaimed), file=unclaimed[0]))
    if queue:
        told.append(
            _told("class_review", count=sum(len(each["students"]) for each in queue), groups=len(queue))
        )
    if results.isolation != "full":
        told.append(_told("class_unconfined"))
    return told


def _untouched(results: Results, assignment: Assignment) -> list[Finding]:
    """Exercises that nobody has answered were probably not set, and yet they count towards the maximum."""
    answered = {
        part_id
        for student in results.students
        for part_id, mark in student["parts"].items()
        if mark["status"] not in ("missing", "review")
    }
    names = {each["name"]: {part["id"] for part in each["parts"]} for each in assignment.outline()}
    done = [name for name, part_ids in names.items() if part_ids & answered]
    if not done or len(done) == len(names) or len(names) < len(assignment.exercises):
        return []
    only = ",".join(number if (number := name.partition("_")[0]).isdigit() else name for name in done)
    return [_told("class_untouched", count=len(names) - len(done), only=only)]


def _told(code: str, /, **values: object) -> Finding:
    return Finding(code, {name: str(value) for name, value in values.items()})
