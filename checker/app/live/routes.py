"""The live pages, and the requests that their script makes."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from checker.app.live import editors
from checker.app.live.answer_files import AnswerFile, Content
from checker.app.live.changes import changes
from checker.app.live.marker import Marker
from checker.app.workspace import Workspace, read_workspace
from checker.findings import FindingError
from checker.marking.course import Exercise, outline
from checker.marking.marks import Mark
from checker.reading.files import MEGABYTE, TEXT_LIMIT, decode, read_bytes
from checker.topics import TOPIC_NAMES
from reports import LANGUAGES, live
from reports.statements import Statement, typeset_statement

Body = TypeVar("Body")
_LARGEST_REQUEST = 3 * TEXT_LIMIT  # JSON doubles every backslash


class _Save(msgspec.Struct):
    text: str
    version: str


class _Draft(msgspec.Struct):
    text: str | None = None  # None: the file as it is on disk
    hints: Annotated[int, msgspec.Meta(ge=0, le=2)] = 0


class _Note(msgspec.Struct):
    text: str
    topic: str = ""


class Site:
    """A request names an exercise and a file of the course. No path is ever made from its text."""

    def __init__(self, workspace: Workspace, lang: str, is_stopping: Callable[[], bool]) -> None:
        self._workspace, self._lang, self._is_stopping = workspace, lang, is_stopping
        self._exercises = {exercise.name: exercise for exercise in workspace.exercises}
        self._outline = outline(workspace.exercises)
        self._marker = Marker(workspace.exercises)

    def routes(self) -> list[Route]:
        return [
            Route("/", self._course_page),
            Route("/scratch", self._scratch_page),
            Route("/exercises/{exercise}", self._exercise_page),
            Route("/internal/changes", self._changes),
            Route("/internal/progress/{count:int}", self._progress),
            Route("/internal/scratch", self._check_scratch, methods=["POST"]),
            Route("/internal/files/{exercise}/{file}", self._read),
            Route("/internal/files/{exercise}/{file}", self._save, methods=["PUT"]),
            Route("/internal/files/{exercise}/{file}/{part}", self._mark, methods=["POST"]),
        ]

    async def _course_page(self, request: Request) -> Response:
        return HTMLResponse(live.course_page(self._outline, self._language(request)))

    async def _scratch_page(self, request: Request) -> Response:
        return HTMLResponse(live.scratch_page(TOPIC_NAMES, self._language(request)))

    async def _exercise_page(self, request: Request) -> Response:
        exercise, lang = self._exercise(request), self._language(request)
        files = [_shown(file, file.read()) for file in self._files(exercise).values()]
        page = live.exercise_page(self._outline, exercise.name, _statement(exercise, lang), files, lang)
        return HTMLResponse(page)

    async def _changes(self, request: Request) -> Response:
        events = ("retry: 500\ndata: changed\n\n" async for _ in changes(self._workspace, self._is_stopping))
        return StreamingResponse(events, media_type="text/event-stream")

    async def _progress(self, request: Request) -> Response:
        """With the marks of the first `count` exercises, so that the page can fill up as they come."""
        handed = read_workspace(self._workspace.course_folder)
        marks: dict[str, Mark] = {}
        for exercise in self._workspace.exercises[: request.path_params["count"]]:
            for file in self._files(exercise).values():
                marks |= await self._marker.marks(file.parts, handed.files, file.is_code)
        student = msgspec.to_builtins({"parts": marks, "flags": handed.unopened})
        return JSONResponse({"html": live.progress(student, self._outline, self._language(request))})

    async def _check_scratch(self, request: Request) -> Response:
        note, lang = await _body(request, _Note), self._language(request)
        checked = await self._marker.note(note.text, note.topic if note.topic in TOPIC_NAMES else None)
        return JSONResponse({"html": live.scratch_result(checked.entry(lang), lang)})

    async def _read(self, request: Request) -> Response:
        exercise, file, lang = self._exercise(request), self._file(request), self._language(request)
        content = file.read()
        html = live.answer_file(_shown(file, content), _statement(exercise, lang), lang)
        return JSONResponse({"version": content.version, "text": content.text, "html": html})

    async def _save(self, request: Request) -> Response:
        # On the event loop, so that saves from two tabs take turns.
        file, save = self._file(request), await _body(request, _Save)
        try:
            version = file.save(save.text, save.version)
        except FindingError as error:
            problem = live.problem(msgspec.to_builtins(error.finding), self._language(request))
            return JSONResponse({"problem": problem}, 422)
        return JSONResponse({"version": version}, 200 if version else 409)

    async def _mark(self, request: Request) -> Response:
        file, part, draft = self._file(request), request.path_params["part"], await _body(request, _Draft)
        if part not in file.parts:
            raise HTTPException(404)
        files = read_workspace(self._workspace.course_folder).files
        if draft.text is not None and not file.is_code:  # code runs only once it is saved
            files[file.name] = draft.text.encode()
        mark = msgspec.to_builtins((await self._marker.marks([part], files, file.is_code))[part])
        return JSONResponse(live.part_result(part, mark, file.name, draft.hints, self._language(request)))

    def _language(self, request: Request) -> str:
        asked = request.query_params.get("lang", "")
        return asked if asked in LANGUAGES else self._lang

    def _exercise(self, request: Request) -> Exercise:
        if exercise := self._exercises.get(request.path_params["exercise"]):
            return exercise
        raise HTTPException(404)

    def _file(self, request: Request) -> AnswerFile:
        if file := self._files(self._exercise(request)).get(request.path_params["file"]):
            return file
        raise HTTPException(404)

    def _files(self, exercise: Exercise) -> dict[str, AnswerFile]:
        root, folder = self._workspace.root, self._workspace.folders[exercise.name]
        parts: dict[str, tuple[str, ...]] = {}
        for part in exercise.parts:
            name = exercise.answer_file(part)
            parts[name] = (*parts.get(name, ()), part)
        return {name: AnswerFile(root, folder / name, exercise.folder / name, parts[name]) for name in parts}


async def _body(request: Request, kind: type[Body]) -> Body:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > _LARGEST_REQUEST:
            raise HTTPException(413, f"The limit of a text is {TEXT_LIMIT // MEGABYTE} MB.")
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise HTTPException(400, str(error)) from None


def _shown(file: AnswerFile, content: Content) -> dict[str, Any]:
    pieces = (
        editors.whole_file(content.text, file.parts)
        if file.is_code
        else editors.by_part(content.text, file.parts, file.blank())
    )
    return {
        "name": file.name,
        "is_code": file.is_code,
        "version": content.version,
        "problem": msgspec.to_builtins(content.problem),
        "editors": [piece._asdict() for piece in pieces],
    }


def _statement(exercise: Exercise, lang: str) -> Statement:
    path = exercise.folder / exercise.statement(lang)
    text = decode(read_bytes(path)) if path.is_file() else ""
    pictures = tuple((path.name, path.read_bytes()) for path in sorted(exercise.folder.glob("*.svg")))
    return typeset_statement(text, tuple(exercise.parts), pictures)
