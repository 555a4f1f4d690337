"""The pytest plugin's entry point, which pytest loads in every project's run.

Until it meets an exercise it imports nothing and adds no option,
since other projects have a `checker` and a `--lang` too.
"""

import os
import re
from pathlib import Path

import pytest

_OUR_KEYS = re.compile(rb"^\s*(stem|installed)\s*=|^\[parts\.", re.MULTILINE)


def is_exercise(folder: Path) -> bool:
    try:
        return _OUR_KEYS.search((folder / "exercise.toml").read_bytes().replace(b"\0", b"")) is not None
    except OSError:
        return False


def holds_exercises(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(is_exercise(Path(entry)) for entry in entries if entry.is_dir())
    except OSError:
        return False


def is_for_students(path: Path) -> bool:
    """Whether all Python in this file or folder is a student's, and so none of it is for pytest to import."""
    return (
        is_exercise(path) or is_exercise(path.parent) or (path.name == "exercises" and holds_exercises(path))
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    here = early_config.invocation_params.dir
    known = early_config.known_args_namespace

    def targets() -> list[Path]:
        paths = (Path(os.path.normpath(here / name.partition("::")[0])) for name in known.file_or_dir)
        return [path for path in paths if os.path.lexists(path)] or [here]

    # An option that pytest does not know yet, such as `--answers solutions`, passes its value for a target.
    candidates = [*targets(), here] if "--answers" in args else targets()
    if not any(
        is_for_students(p) or holds_exercises(p) or holds_exercises(p / "exercises") for p in candidates
    ):
        return
    from checker.garbage import collect_rarely

    collect_rarely()
    from checker.app import plugin

    early_config.pluginmanager.register(plugin, "stepcheck-exercises")
    known.file_or_dir = parser.parse_known_args(args).file_or_dir
    if all(map(is_for_students, targets())):
        known.noconftest = True
