"""One answer file, which other programs may be editing too."""

import hashlib
import os
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from checker.findings import Finding, FindingError
from checker.reading.files import MEGABYTE, TEXT_LIMIT, decode, read_bytes, read_passages


class Content(NamedTuple):
    version: str
    text: str
    problem: Finding | None = None  # why it cannot be edited


@dataclass(frozen=True)
class AnswerFile:
    root: Path
    path: Path
    stub: Path
    parts: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).as_posix()

    @property
    def is_code(self) -> bool:
        return self.path.suffix == ".py"

    def blank(self) -> str:
        return decode(read_bytes(self.stub)) if self.stub.is_file() else ""

    def read(self) -> Content:
        """A file that is missing or empty reads as the stub."""
        data = b""
        try:
            data = self._bytes()
            if decode(data).strip():
                read_passages(self.path.name, data)
                return Content(self._version(data), decode(data))
        except FindingError as error:
            return Content(self._version(data), "", error.finding)
        return Content(self._version(data), self.blank())

    def save(self, text: str, version: str) -> str | None:
        """The new version; or None, with nothing written, if the file is no longer at `version`."""
        target = self.path.resolve()
        if not target.is_relative_to(self.root.resolve()):
            raise FindingError("live_file_outside")
        if target.exists() and not os.access(target, os.W_OK):
            raise FindingError("live_file_read_only")
        data = (text.replace("\n", "\r\n") if b"\r\n" in self._bytes() else text).encode()
        if len(data) > TEXT_LIMIT:
            raise FindingError("file_too_large", megabytes=TEXT_LIMIT // MEGABYTE)
        try:
            return self._version(data) if self._replace(target, data, version) else None
        except OSError as error:
            raise FindingError("output_unwritten", file=self.name, reason=error.strerror) from None

    def _replace(self, target: Path, data: bytes, version: str) -> bool:
        draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            # Compared last, since the writing above is what takes time.
            if self._version(self._bytes()) != version:
                return False
            draft.replace(target)
            return True
        finally:
            draft.unlink(missing_ok=True)

    def _bytes(self) -> bytes:
        return read_bytes(self.path) if self.path.exists() else b""

    def _version(self, data: bytes) -> str:
        """With the path, so that a page left open cannot save into the next workspace served on its port."""
        return hashlib.sha256(os.fsencode(self.path) + b"\0" + data).hexdigest()
