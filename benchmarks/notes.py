"""Times `stepcheck check` and the editor on a folder of notes: `python benchmarks/notes.py [FOLDER]`.

`--beside COMMIT` measures that commit in the same run. Flags pick measurements; with none, all are made.
The notes in benchmarks/notes/ are model-written, and hold planted slips.
Proofs are off except under `--proofs`. Needs Linux or macOS.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.append(str(CHECKOUT / "tests" / "app"))
from lsp_client import Client  # noqa: E402

SUFFIXES = (".md", ".txt", ".tex", ".ipynb")
COMMAND = "from checker.app.cli import main; main()"
LINES, EDITS = 1000, 15

Diagnostics = list[dict[str, Any]]


class Run(NamedTuple):
    steps: int
    cpu: float
    wall: float
    megabytes: float  # of the largest process


class Version:
    """One tree of source, with a copy of the notes and a cache of its own."""

    def __init__(self, name: str, source: Path, notes: Path, home: Path) -> None:
        self.name, self.source, self.home = name, source, home
        shutil.copytree(notes, home / "notes", ignore=shutil.ignore_patterns(".git", ".stepcheck*"))
        self.files = sorted(path for path in (home / "notes").rglob("*") if path.suffix in SUFFIXES)
        variables = {"PYTHONPATH": str(source), "XDG_CACHE_HOME": str(home / "cache")}
        self.where: dict[str, Any] = {"cwd": home, "env": os.environ | variables}
        # Also compiles the engine, so that no measurement pays for that.
        usage = self.python("-c", f"import checker.deciding.proofread; {COMMAND}", "check", "--help")
        self.takes_folder = "--jobs" in usage

    def python(self, *arguments: str | Path) -> str:
        return subprocess.check_output([sys.executable, *arguments], text=True, **self.where)

    def check(self, *flags: str, jobs: int | None = None, cache: bool = False) -> Run:
        notes = self.files
        if self.takes_folder:
            notes = [self.home / "notes"]
            flags += (*(["--jobs", str(jobs)] if jobs else []), *([] if cache else ["--no-cache"]))
        command = [sys.executable, "-c", COMMAND, "check", "--json", *flags, *notes]
        with tempfile.TemporaryFile() as output:
            start, most = time.perf_counter(), 0
            process = psutil.Popen(command, stdout=output, **self.where)
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                # Workers that a fork server starts are missing from the usage that wait4 gives.
                with suppress(psutil.Error):
                    most = max([most, *(one.memory_info().rss for one in process.children(recursive=True))])
                time.sleep(min((time.perf_counter() - start) / 50, 0.2))
            wall, usage = time.perf_counter() - start, ended[2]
            output.seek(0)
            steps = sum(len(file["steps"]) for file in json.load(output)["files"])
        most = max(most, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        return Run(steps, usage.ru_utime + usage.ru_stime, wall, most / 2**20)

    @cached_property
    def on_one_core(self) -> Run:
        return self.check("--no-prove", jobs=1)

    @cached_property
    def on_all_cores(self) -> Run:
        """The first run that may fill the cache."""
        return self.check("--no-prove", cache=True) if self.takes_folder else self.on_one_core


def cpu(version: Version) -> str:
    """CPU time a step, cold, in one process"""
    run = version.on_one_core
    each = 1000 * run.cpu / max(run.steps, 1)
    return f"{each:.1f} ms ({run.steps} steps, {run.cpu:.1f} s, {run.megabytes:.0f} MB)"


def wall(version: Version) -> str:
    """wall time, cold, on all cores"""
    return f"{version.on_all_cores.wall:.1f} s ({os.cpu_count()} cores)"


def memory(version: Version) -> str:
    """peak memory of a process, on all cores"""
    return f"{version.on_all_cores.megabytes:.0f} MB"


def again(version: Version) -> str:
    """wall time of a second run, unchanged"""
    if not version.takes_folder:
        return "has no cache"
    first = version.on_all_cores
    return f"{version.check('--no-prove', cache=True).wall:.2f} s (the first: {first.wall:.1f} s)"


def slowest(version: Version) -> str:
    """CPU time of the slowest note, and of the slowest step with its diagnosis"""
    notes, steps = json.loads(version.python(CHECKOUT / "benchmarks" / "notes_probe.py", *version.files))
    if not steps:
        return "no steps"
    (note_time, note), (step_time, step), late = max(notes), max(steps), sum(one > 1 for one, _ in steps)
    return f"{note_time:.1f} s ({note}); {step_time:.2f} s ({step}; {late} of {len(steps)} take over 1 s)"


def proofs(version: Version) -> str:
    """CPU time with proofs on, against off"""
    off, on = version.on_one_core.cpu, version.check(jobs=1).cpu
    return f"{on / off:.2f} times ({on:.1f} s against {off:.1f} s)"


def edit(version: Version) -> str:
    """from an edit in a note of 1,000 lines to its diagnostic, through `stepcheck lsp`"""
    if version.source != CHECKOUT:
        return "measured for the checkout alone"
    texts = [path.read_text("utf-8", "replace") for path in version.files if path.suffix == ".md"]
    lines = list(islice(cycle("\n".join(texts).split("\n")), LINES))
    with Client() as client:
        editor = Editor(client, lines)
        times = [editor.slip_and_mend(line, column) for line, column in list(places_for_slips(lines))]
    if not times:
        return "no right step to spoil"
    slips, mends = zip(*times, strict=True)
    return (
        f"median {median(slips + mends):.0f} ms of {2 * len(times)} edits; a slip {median(slips):.0f} ms"
        f" (most {max(slips):.0f}), its mending {median(mends):.0f} ms (most {max(mends):.0f})"
    )


def with_term(lines: list[str], line: int, column: int, term: int) -> list[str]:
    """With a term added after the sign at that place."""
    return [
        *lines[: line - 1],
        f"{lines[line - 1][:column]} {term} +{lines[line - 1][column:]}",
        *lines[line:],
    ]


def places_for_slips(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Equalities, evenly spread, that adding 7 makes wrong and adding 0 leaves right."""
    from checker.deciding.memory import Memory
    from checker.deciding.proofread import chain_by_chain
    from checker.findings import Step
    from checker.reading.passage import Passage

    remembered = Memory()

    def steps(lines: list[str]) -> Iterator[Step]:
        chains = chain_by_chain([Passage("\n".join(lines))], prove=False, memory=remembered)
        return (step for chain in chains for step in chain)

    def verdict(place: tuple[int, int], term: int) -> str | None:
        edited = steps(with_term(lines, *place, term))
        return next((step.verdict for step in edited if (step.line, step.column) == place), None)

    right = sorted((step.line, step.column) for step in steps(lines) if step.verdict == "right")
    places = [(line, column) for line, column in right if lines[line - 1][column - 1] == "="]
    for part in range(EDITS):
        near = places[len(places) * part // EDITS : len(places) * (part + 1) // EDITS]
        yield from islice(
            (one for one in near if (verdict(one, 7), verdict(one, 0)) == ("wrong", "right")), 1
        )


class Editor:
    URI = "file:///note.md"
    END = ("", "# End", "", "$$1 + 1 = 3$$")  # its error shows that the whole note has been judged

    def __init__(self, client: Client, lines: list[str]) -> None:
        self.client, self.lines, self.version = client, lines, 0
        client.open(self.URI, "")

    def slip_and_mend(self, line: int, column: int) -> tuple[float, float]:
        """Milliseconds. Both texts are new to the server, which is at rest before the slip."""
        self._send(self.lines)
        self._send([*self.lines, *self.END])
        last = len(self.lines) + len(self.END) - 1
        errors = faulty_lines(self._await(lambda found: any(first_line(one) == last for one in found)))
        time.sleep(0.5)
        slip = self._timed(
            with_term(self.lines, line, column, 7), lambda found: not faulty_lines(found) <= errors
        )
        time.sleep(0.2)  # to the next key
        mend = self._timed(
            with_term(self.lines, line, column, 0), lambda found: faulty_lines(found) <= errors
        )
        return slip, mend

    def _timed(self, lines: list[str], until: Callable[[Diagnostics], bool]) -> float:
        start = time.perf_counter()
        self._send([*lines, *self.END])
        self._await(until)
        return 1000 * (time.perf_counter() - start)

    def _send(self, lines: list[str]) -> None:
        self.version += 1
        self.client.change(self.URI, self.version, "\n".join(lines))

    def _await(self, until: Callable[[Diagnostics], bool]) -> Diagnostics:
        return self.client.diagnostics(self.URI, self.version, until)


def first_line(diagnostic: dict[str, Any]) -> int:
    return diagnostic["range"]["start"]["line"]


def faulty_lines(found: Diagnostics) -> set[int]:
    """Not their number, since a new slip can take the blame from a later row."""
    return {first_line(one) for one in found if one["severity"] == 1}


# `edit` is last, since it makes this process large, and a child's peak memory starts from its parent's.
MEASUREMENTS = (cpu, wall, memory, again, slowest, proofs, edit)


def exported(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"Could not export {commit}.")
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CHECKOUT / "benchmarks" / "notes")
    parser.add_argument("--beside", metavar="COMMIT")
    for measure in MEASUREMENTS:
        parser.add_argument(f"--{measure.__name__}", action="store_true", help=measure.__doc__)
    options = parser.parse_args()
    if not any(path.suffix in SUFFIXES for path in options.folder.rglob("*")):
        parser.error(f"no notes in {options.folder}")
    versions = [Version("checkout", CHECKOUT, options.folder, scratch / "now")]
    if commit := options.beside:
        versions.append(
            Version(commit, exported(commit, scratch / "source"), options.folder, scratch / "then")
        )
    for measure in [one for one in MEASUREMENTS if getattr(options, one.__name__)] or MEASUREMENTS:
        print(measure.__doc__, flush=True)
        for version in versions:
            print(f"  {version.name:<10}{measure(version)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
