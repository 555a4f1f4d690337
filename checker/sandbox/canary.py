"""Finds out what the sandbox holds on this machine, by trying each way out of it."""

import marshal
import tempfile
from functools import cache
from typing import NamedTuple

from checker.sandbox import launch
from checker.sandbox.job import Program, Returned
from checker.sandbox.supervise import run

# Each attempt is harmless where it succeeds. `bait` is a file of ours outside the scratch folder.
_ATTEMPTS = {
    "reading files": "open(bait).close()",
    "writing files": "open(bait, 'a').close()",
    "network": "socket.socket().close()",
    "child processes": "os.waitpid(os.fork() or os._exit(0), 0)",
    "signals": "os.kill(os.getppid(), 0)",
}
_SOURCE = """
import os, socket

def is_refused(attempt, bait):
    try:
        exec(attempt)
    except PermissionError:
        return True
    return False
"""


class _Limits(NamedTuple):
    call_seconds: float = 5
    part_seconds: float = 30
    memory_mb: int = 256
    output_mb: float = 1


@cache
def isolation() -> str:
    """`full`, or `partial` or `none` with what is not confined. Deadlines hold at every level."""
    gaps = _gaps() if launch.FORKS else list(_ATTEMPTS)
    if not gaps:
        return "full"
    level = "none" if len(gaps) == len(_ATTEMPTS) else "partial"
    return f"{level} (not confined: {', '.join(gaps)})"


def _gaps() -> list[str]:
    compiled = marshal.dumps(compile(_SOURCE, "canary", "exec"))
    program = Program("canary", "is_refused", {"canary": {0: compiled}})
    with tempfile.NamedTemporaryFile() as bait:
        calls = [(attempt, bait.name) for attempt in _ATTEMPTS.values()]
        try:
            results = run(program, calls, _Limits()).results
        except launch.SandboxError:
            results = []
    refused = {
        name for name, r in zip(_ATTEMPTS, results, strict=False) if isinstance(r, Returned) and any(r.data)
    }
    return [name for name in _ATTEMPTS if name not in refused]
