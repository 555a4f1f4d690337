"""`stepcheck init`, and reading a workspace back."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from checker.findings import Finding, FindingError
from checker.marking.answer_search import CODE_SUFFIXES, PROSE_SUFFIXES
from checker.marking.course import (
    EXERCISE_FILE,
    Course,
    Exercise,
    builtin_folder,
    exercise_folders,
    load_exercise,
    refuse_repeated_names,
)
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


class Workspace(NamedTuple):
    course_folder: Path  # the one that holds the exercises' folders
    exercises: tuple[Exercise, ...]
    folders: dict[str, Path]  # by exercise, where its answers are

    @property
    def root(self) -> Path:
        return _root(self.course_folder)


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


def find_workspace(here: Path) -> Workspace:
    """The workspace that `here` is, or is an exercise of."""
    above = [here.parent] if (here / EXERCISE_FILE).is_file() else []
    found = next(filter(None, map(exercise_folders, [*above, here, here / "exercises"])), None)
    if not found:
        raise FindingError("live_no_workspace")
    exercises, folders = {}, {}
    for folder in found:
        exercise = load_exercise(folder)
        if exercise.name not in folders or folder.name == exercise.name:  # and not a backup copy of it
            exercises[exercise.name], folders[exercise.name] = exercise, folder
    refuse_repeated_names(list(exercises.values()))
    return Workspace(found[0].parent, tuple(exercises.values()), folders)


def typed_files(course: Path) -> list[Path]:
    """Those in the exercises' folders, and loose ones above them, but no other folder's."""
    loose = [path for folder in {_root(course), course} for path in folder.glob("*")]
    return _typed(loose + [path for folder in exercise_folders(course) for path in _walk(folder)])


def read_workspace(course: Path) -> Handed:
    return _read(_root(course), typed_files(course))


def read_answers(path: Path) -> Handed:
    return _read(path, _typed(_walk(path))) if path.is_dir() else _read(path.parent, _typed([path]))


def _root(course: Path) -> Path:
    return course.parent if course.name == "exercises" else course


def _walk(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not is_junk(name)]
        yield from (Path(folder, name) for name in names)


def _typed(paths: Iterable[Path]) -> list[Path]:
    """The textbook's PDF in a workspace is no reason to doubt that a part is to do."""
    suffixes = PROSE_SUFFIXES | CODE_SUFFIXES
    return sorted(path for path in paths if suffix_of(path.name) in suffixes and path.is_file())


def _read(root: Path, paths: Iterable[Path]) -> Handed:
    handed = Handed(root, {}, [])
    for path in paths:
        name = path.relative_to(root).as_posix()
        try:
            handed.files[name] = read_bytes(path)
        except FindingError as error:
            handed.unopened.append(Finding("answer_file_unopened", {"file": name, **error.finding.values}))
    return handed
