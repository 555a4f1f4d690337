"""The drawn inputs of an exercise, kept in its folder as a lock file is.

Stored draws are the same on every machine and under every release of hypothesis, and cost nothing to get.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from checker.marking.code.part import CodePart

DRAWS_FILE = "draws.json"


class Draw(Struct, frozen=True, array_like=True):
    sizes: dict[str, int]
    numbers: dict[str, list[int]]  # each argument, flattened

    def complexity(self) -> tuple[int, int]:
        """The work of redoing it by hand, in which a number counts double unless it is ±1 or ±2."""
        numbers = [number for each in self.numbers.values() for number in each]
        return sum(1 if number in (10, -10, 20, -20) else 2 for number in numbers), sum(map(abs, numbers))


class _DrawsFile(Struct):
    format: Literal[1]
    draws: dict[str, list[Draw]]


_drawn_here: dict[str, list[Draw]] = {}  # spares a course in a read-only folder from drawing for each student


def recipe(part: CodePart) -> str:
    """All that a part's draws depend on."""
    arguments = [f"{name}={''.join(text.split())}" for name, text in part.arguments.items()]
    sizes = [f"{name}={least}..{most}" for name, (least, most) in part.size_ranges().items()]
    return " ".join([*arguments, *sizes, f"draws={part.draws}", f"seed={part.seed}"])


def stored_draws(folder: Path) -> dict[str, list[Draw]]:
    try:
        return msgspec.json.decode((folder / DRAWS_FILE).read_bytes(), type=_DrawsFile).draws
    except (OSError, msgspec.DecodeError):
        return {}


def draws_for(folder: Path, parts: Sequence[CodePart]) -> dict[str, list[Draw]]:
    """By recipe, for all the code parts of one exercise. Draws and stores what the file lacks."""
    wanted = {recipe(part): part for part in parts}
    draws = stored_draws(folder)
    if wanted.keys() <= draws.keys():
        return draws
    if new := [key for key in wanted if key not in draws and key not in _drawn_here]:
        _drawn_here.update(zip(new, _draw([wanted[key] for key in new]), strict=True))
    draws = {key: draws.get(key) or _drawn_here[key] for key in wanted}
    with suppress(OSError):
        _store(folder, draws)
    return draws


def _draw(parts: Sequence[CodePart]) -> list[list[Draw]]:
    with tempfile.TemporaryDirectory() as scratch:  # hypothesis leaves a folder where it runs
        output = subprocess.run(
            [sys.executable, "-m", "checker.marking.code.strategies"],
            input=msgspec.json.encode(parts),
            stdout=subprocess.PIPE,
            cwd=scratch,
            check=True,
        ).stdout
    return msgspec.json.decode(output, type=list[list[Draw]])


def _store(folder: Path, draws: dict[str, list[Draw]]) -> None:
    """Workers that race here write the same bytes, each under its own name first."""
    partial = folder / f".{DRAWS_FILE}.{os.getpid()}"
    partial.write_bytes(msgspec.json.encode(_DrawsFile(1, draws)) + b"\n")
    partial.replace(folder / DRAWS_FILE)
