"""Who has been in which review group with which answer, so that a decision outlives the group.

A group rests on how the engine read an answer, and that changes with the release. So a member's answer is
kept as fingerprints that owe nothing to the engine: of the whole submission, and of the text as typed.
"""

import json
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress

import msgspec

from checker.classroom.archives import unpack
from checker.classroom.assignment import Assignment
from checker.classroom.batch import Marked
from checker.classroom.output import PRIVATE, Output
from checker.classroom.review import group_id, review_groups, typed_answers
from checker.marking.own_work import own_work

_FILE = f"{PRIVATE}/groups.json"


class _Membership(msgspec.Struct):
    part: str
    group: str
    fingerprints: set[str]  # an answer with any of these is the one that was in the group


class _Record(msgspec.Struct):
    students: dict[str, list[_Membership]]  # the oldest first
    format: int = 1


class _PublishedMark(msgspec.Struct):
    group: str = ""
    answer: str = ""
    file: str | None = None
    values: dict[str, str] = {}


class _PublishedStudent(msgspec.Struct):
    id: str
    parts: dict[str, _PublishedMark]


class _Published(msgspec.Struct):
    students: list[_PublishedStudent]


class Memberships:
    """Nothing is forgotten, since a student or a part may be left out of one run and be back in the next."""

    def __init__(self, assignment: Assignment, output: Output) -> None:
        self._assignment, self._output = assignment, output
        self._students: dict[str, list[_Membership]] = {}
        try:
            kept = json.loads((output.folder / _FILE).read_bytes())
            self._students = msgspec.convert(kept, _Record).students
        except (FileNotFoundError, ValueError, msgspec.ValidationError):
            self._recover()
            self.save()  # at once, since this run replaces the files that they were recovered from

    def save(self) -> None:
        record = msgspec.to_builtins(_Record(self._students), order="deterministic")
        self._output.write(_FILE, json.dumps(record).encode())

    def note(self, marked: Marked) -> None:
        """Adds the groups that this run has put a student in."""
        for part_id, group in marked.groups.items():
            mark, whole = marked.marks[part_id], group_id(part_id, *marked.whole)
            known = self._join(marked.submission.id, part_id, group)
            if whole not in known:
                known.add(whole)
                if mark.file and "file" not in mark.values:  # else the typed text is not all of the answer
                    files = unpack(marked.submission.entries).files
                    known |= self._typed(part_id, {mark.file: files.get(mark.file, b"")})

    def groups(self, marked: Marked, part_id: str, among: Container[str]) -> Iterator[str]:
        """Those that the student's present answer has been in, the oldest first."""
        for member in self._students.get(marked.submission.id, ()):
            if member.part == part_id and member.group in among:
                whole = group_id(part_id, *marked.whole)
                if whole in member.fingerprints:
                    yield member.group
                elif not self._fingerprints(marked, part_id).isdisjoint([member.group, *member.fingerprints]):
                    member.fingerprints.add(whole)
                    yield member.group

    def _fingerprints(self, marked: Marked, part_id: str) -> set[str]:
        """With the ids that a group has if no step was judged, as for code or a scan."""
        files = own_work(unpack(marked.submission.entries).files)
        found = {group_id(part_id, *marked.whole), *self._typed(part_id, files)}
        unjudged = msgspec.structs.replace(marked.marks[part_id], status="review", steps=[])
        with suppress(Exception):  # what made a marking fail may strike again
            found.update(review_groups(self._assignment, files, {part_id: unjudged}).values())
        return found

    def _typed(self, part_id: str, files: Mapping[str, bytes]) -> set[str]:
        with suppress(Exception):  # as above
            return {_of_text(*answer) for answer in typed_answers(self._assignment, files, [part_id])}
        return set()

    def _join(self, student_id: str, part_id: str, group: str) -> set[str]:
        members = self._students.setdefault(student_id, [])
        if all(member.group != group for member in members):
            members.append(_Membership(part_id, group, set()))
        return next(member.fingerprints for member in members if member.group == group)

    def _recover(self) -> None:
        """A folder without the record still has each member's group and answer in results.json."""
        folder = self._output.folder
        try:
            published = msgspec.json.decode((folder / "results.json").read_bytes(), type=_Published)
        except (FileNotFoundError, msgspec.DecodeError):
            return
        for student in published.students:
            for part_id, mark in student.parts.items():
                known = self._join(student.id, part_id, mark.group) if mark.group else set()
                if mark.group and mark.answer and "file" not in mark.values:
                    known.add(_of_text(part_id, mark.answer))
                    with suppress(KeyError, OSError):  # `answer` may be cut short, but the file's copy is not
                        copy = (folder / mark.values["link"]).read_bytes()
                        known |= self._typed(part_id, {mark.file or "": copy})


def _of_text(part_id: str, text: str) -> str:
    return group_id(part_id, "as typed", text)
