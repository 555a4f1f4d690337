"""Notices a save made in another program."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from watchfiles import awatch

from checker.app.workspace import Workspace, typed_files

_LOOK_EVERY_MS = 1000


async def changes(workspace: Workspace, is_stopping: Callable[[], bool]) -> AsyncIterator[None]:
    """Yields at once, and again whenever a file that could hold an answer has changed.

    An event only prompts a look at the files. So does a timeout, as network drives send no events.
    """
    seen = _stamps(workspace)
    yield
    # Not recursive, since a workspace may hold a virtual environment.
    folders = [folder for folder in {workspace.root, *workspace.folders.values()} if folder.is_dir()]
    async for _ in awatch(*folders, recursive=False, rust_timeout=_LOOK_EVERY_MS, yield_on_timeout=True):
        if is_stopping():
            return
        if (now := _stamps(workspace)) != seen:
            seen = now
            yield


def _stamps(workspace: Workspace) -> set[tuple[object, ...]]:
    stamps: set[tuple[object, ...]] = set()
    for path in typed_files(workspace.course_folder):
        with suppress(OSError):
            status = path.stat()
            stamps.add((path, status.st_ino, status.st_size, status.st_mtime_ns))
    return stamps
