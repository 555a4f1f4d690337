"""The output folder: files written whole or not at all, marks kept for the next run, and nothing stale."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

PRIVATE = ".stepcheck"
REPORTS = "students"


class Output:
    """Only files that a run has written are ever removed, so each is noted in a journal first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._journal = folder / PRIVATE / "written.jsonl"
        self._current: set[str] = set()
        self._journal.parent.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, *chunks: bytes) -> None:
        with self._journal.open("a", encoding="ascii") as journal:
            journal.write(f"\n{json.dumps(name)}")  # the newline first, in case a kill cut the last entry
        self._current.add(name)
        self._replace(self.folder / name, chunks)

    def write_unless_made(self, name: str, recipe: str, make: Callable[[], bytes]) -> None:
        """For files that are slow to make. `recipe` is a digest of all that goes into one."""
        stamp = f"{PRIVATE}/made/{recipe}"
        with suppress(FileNotFoundError):
            if (self.folder / stamp).read_bytes() == _checksum((self.folder / name).read_bytes()):
                self._current |= {name, stamp}
                return
        self.write(name, data := make())
        self.write(stamp, _checksum(data))

    def remember(self, key: str, marksheet: bytes) -> None:
        self.write(_kept(key), marksheet)

    def recall(self, key: str) -> bytes | None:
        try:
            marksheet = (self.folder / _kept(key)).read_bytes()
        except FileNotFoundError:
            return None
        self._current.add(_kept(key))
        return marksheet

    def sweep(self) -> None:
        """Removes what earlier runs wrote and this one did not."""
        current = [self.folder / name for name in self._current]
        for name in self._journalled() - self._current:
            path = self.folder / name
            if not path.is_file() or not path.resolve().is_relative_to(self.folder.resolve()):
                continue
            # Where case is ignored, the old `Alice.html` is the new `alice.html`.
            if any(path.samefile(new) for new in current if new.name.casefold() == path.name.casefold()):
                continue
            path.unlink()
            if path.parent != self.folder:
                with suppress(OSError):  # it holds other files
                    path.parent.rmdir()
        for draft in self._journal.parent.glob("draft-*"):
            draft.unlink()
        self._replace(self._journal, (f"\n{json.dumps(name)}".encode() for name in sorted(self._current)))

    def _journalled(self) -> set[str]:
        names = set()
        for line in self._journal.read_bytes().split(b"\n"):
            with suppress(ValueError):
                names.add(str(json.loads(line)))
        return names

    def _replace(self, path: Path, chunks: Iterable[bytes]) -> None:
        draft = self.folder / PRIVATE / f"draft-{os.getpid()}"
        with draft.open("wb") as file:
            file.writelines(chunks)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def _kept(key: str) -> str:
    return f"{PRIVATE}/marks/{key}.json"
