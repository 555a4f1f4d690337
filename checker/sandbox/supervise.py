"""Runs a student's function on a list of calls, and holds it to the limits from outside."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import psutil

from checker.sandbox.job import (
    MEGABYTE,
    PRINTS,
    REPLIES,
    REPLIES_LIMIT,
    SCRATCH,
    SHOWN_BYTES,
    Error,
    Job,
    Limits,
    LoadFailed,
    Loading,
    NoFunction,
    Program,
    Raised,
    Reply,
    Returned,
)
from checker.sandbox.launch import Child, SandboxError, launch

Cause = Literal["call_time", "part_time", "memory", "output", "files", "ended"]

SCRATCH_FILES = 32
_TICK = 0.02
_KILLED = -9  # SIGKILL, which Windows has no name for
_INTERPRETER_BYTES = 256 * MEGABYTE  # Python, numpy and scipy are not the student's
_ATTEMPTS = 10
_PATIENCE = 20  # times a part's limit, by the clock, before the machine is blamed
_replies = msgspec.json.Decoder(Reply)


@dataclass(frozen=True)
class Stopped:
    """The process was killed at a limit, or ended by itself, before it had replied."""

    cause: Cause
    prints: str


Result = Returned | Raised | Stopped


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)  # up to the first call that did not return
    load_failures: dict[int, Error | Stopped] = field(default_factory=dict)  # by statement
    seconds: float = 0


def run(program: Program, calls: list[tuple[Any, ...]], limits: Limits) -> Outcome:
    """No results means that the program defines no such function.

    A top-level statement that takes the process down is left out of the next attempt.
    """
    outcome = Outcome()
    while True:
        skipped = frozenset(key for key, end in outcome.load_failures.items() if isinstance(end, Stopped))
        seconds = limits.part_seconds - outcome.seconds
        job = Job(program, calls, skipped, seconds, limits.memory_mb * MEGABYTE, _output_bytes(limits))
        replies, stopped, spent = _attempt(job, limits)
        outcome.seconds += spent
        outcome.load_failures |= {r.statement: r.error for r in replies if isinstance(r, LoadFailed)}
        outcome.results = [reply for reply in replies if isinstance(reply, Returned | Raised)]
        del outcome.results[len(calls) :]
        match replies[-1] if replies else None:
            case NoFunction() | Raised():
                return outcome
            case Loading(statement=int(number)) if stopped.cause != "part_time" and len(skipped) < _ATTEMPTS:
                if number not in skipped:
                    outcome.load_failures[number] = stopped
                    continue
        if len(outcome.results) < len(calls):
            outcome.results.append(stopped)
        return outcome


def _output_bytes(limits: Limits) -> int:
    return int(limits.output_mb * MEGABYTE)


def _attempt(job: Job, limits: Limits) -> tuple[list[Reply], Stopped, float]:
    try:
        with launch(job) as child:
            cause, spent = _watch(child, job, limits)
            with (child.folder / REPLIES).open("rb") as stream:
                lines = stream.read(REPLIES_LIMIT).splitlines()
            with (child.folder / PRINTS).open("rb") as stream:
                prints = stream.read(SHOWN_BYTES).decode(errors="replace")
                if stream.seek(0, os.SEEK_END) > job.output_bytes:
                    cause = "output"
    except OSError as error:
        raise SandboxError(str(error)) from error
    # The first reply is sent before any of the student's code runs.
    if not lines and cause == "ended":
        raise SandboxError(f"the process ended before it had started. {prints}".strip())
    replies = []
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        for line in lines:
            replies.append(_replies.decode(line))
    return replies, Stopped(cause, prints), spent


def _watch(child: Child, job: Job, limits: Limits) -> tuple[Cause, float]:
    """Time is CPU time plus time asleep. Waiting for a core is free, so a busy machine changes no mark."""
    asleep = spent = call_start = 0.0
    replied = 0
    for _ in range(int(_PATIENCE * max(limits.part_seconds, 10) / _TICK)):
        if (status := child.wait(_TICK)) == _KILLED:
            raise SandboxError("the process was killed from outside, perhaps for lack of memory")
        if status is not None:
            return "ended", spent
        try:
            processes = child.processes()
            memory = sum(process.memory_info().rss for process in processes)
            if all(process.status() == psutil.STATUS_SLEEPING for process in processes):
                asleep += _TICK
            spent = asleep + sum(sum(process.cpu_times()[:2]) for process in processes)
        except psutil.NoSuchProcess:
            continue
        size = (child.folder / REPLIES).stat().st_size
        if size != replied or not size:
            replied, call_start = size, spent
        breaches: dict[Cause, bool] = {
            "output": (child.folder / PRINTS).stat().st_size > job.output_bytes,
            "files": sum(1 for _ in (child.folder / SCRATCH).iterdir()) > SCRATCH_FILES,
            "memory": memory > job.memory_bytes + _INTERPRETER_BYTES,
            "call_time": spent - call_start > limits.call_seconds,
            "part_time": spent > job.seconds,
        }
        for cause, breached in breaches.items():
            if breached:
                child.kill()
                return cause, spent
    raise SandboxError("the machine was too busy to run the code")
