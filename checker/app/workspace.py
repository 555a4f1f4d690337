"""`stepcheck init`, and reading a workspace back."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from checker.findings import Finding, FindingError
from checker.marking.answer_search import CODE_SUFFIXES, PROSE_SUFFIXES
from checker.marking.course import EXERCISE_FILE, Course, builtin_folder, exercise_folders
from checker.marking.own_work import is_junk
from checker.reading.files import read_bytes, suffix_of

_COPY = ".course"
_POINTER = """\
# Marks come from the course. Answers go in the .md and .py files beside this one.
format = 1
installed = "{name}"
"""


class Handed(NamedTuple):
    root: Path
    files: dict[str, bytes]  # by path from the root
    unopened: list[Finding]


def lay_out(course: Course, root: Path) -> tuple[int, int]:
    """How many files were written, and how many were there already."""
    written = kept = 0
    for name, data in handout(course).items():
        path = root / "exercises" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(data)
            written += 1
        except FileExistsError:
            kept += 1
    return written, kept


def handout(course: Course) -> dict[str, bytes]:
    """A workspace's `exercises/`. A course that is not installed goes along, in a hidden folder."""
    files, pointer = {}, _POINTER
    if any(exercise.folder.parent != builtin_folder() for exercise in course.exercises):
        from checker.classroom.assignment import course_files

        files = {f"{_COPY}/{name}": data for name, data in course_files(course.exercises).items()}
        pointer += f'course = "{_COPY}"\n'
    for exercise in course.exercises:
        files[f"{exercise.name}/{EXERCISE_FILE}"] = pointer.format(name=exercise.name).encode()
        for name in exercise.student_files():
            if not (path := exercise.folder / name).is_file():
                raise FindingError("course_file_absent", file=path)
            files[f"{exercise.name}/{name}"] = path.read_bytes()
    return files


def read_workspace(exercise_folder: Path) -> Handed:
    """All that is in the exercises' folders, and loose files above them, but no other folder's."""
    course = exercise_folder.parent
    root = course.parent if course.name == "exercises" else course
    loose = [path for folder in {root, course} for path in folder.glob("*")]
    inside = [path for folder in exercise_folders(course) for path in _walk(folder)]
    return _read(root, loose + inside)


def read_answers(path: Path) -> Handed:
    return _read(path, _walk(path)) if path.is_dir() else _read(path.parent, [path])


def _walk(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not is_junk(name)]
        yield from (Path(folder, name) for name in names)


def _read(root: Path, paths: Iterable[Path]) -> Handed:
    """Typed files only: the textbook's PDF in a workspace is no reason to doubt that a part is to do."""
    handed = Handed(root, {}, [])
    for path in sorted(paths):
        if suffix_of(path.name) in PROSE_SUFFIXES | CODE_SUFFIXES and path.is_file():
            name = path.relative_to(root).as_posix()
            try:
                handed.files[name] = read_bytes(path)
            except FindingError as error:
                handed.unopened.append(
                    Finding("answer_file_unopened", {"file": name, **error.finding.values})
                )
    return handed
