"""What Linux can take away from a process: Landlock for files, seccomp for all else, and rlimits.

Both rule sets are built once, in the server, and each fork applies them to itself.
"""

import ctypes
import errno
import fcntl
import math
import os
import resource
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from checker.sandbox.job import LIBRARIES, REPLIES_LIMIT, Job

_OPEN_FILES = 64

# Enough to compute, import, print and use the files that Landlock allows. Every other call is refused,
# with sockets, fork, exec, threads, signals to others, chmod and all that needs root's capabilities.
_SYSTEM_CALLS = """
    brk mmap munmap mremap mprotect madvise mbind futex
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate fsync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir
    unlink unlinkat rename renameat
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep select pselect6
    getpid gettid getuid geteuid getgid getegid getrandom uname sysinfo sched_getaffinity sched_yield
"""


class Confinement:
    def __init__(self, scratch: Path) -> None:
        # Where the kernel or the system lacks one of them, the canary reports what is left open.
        self.steps = [step for step in (_landlock(scratch), _seccomp()) if step and _works(step)]

    def apply(self, job: Job) -> None:
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _limit(resource.RLIMIT_AS, in_use + job.memory_bytes)
        _limit(resource.RLIMIT_CPU, math.ceil(job.seconds) + 2)  # in case the judge is gone
        _limit(resource.RLIMIT_FSIZE, max(REPLIES_LIMIT, 2 * job.output_bytes))
        _limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
        _limit(resource.RLIMIT_CORE, 0)
        for step in self.steps:
            step()


def _works(step: Callable[[], None]) -> bool:
    """A container may offer a feature and still refuse its use."""
    if (pid := os.fork()) == 0:
        try:
            step()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def _limit(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _landlock(scratch: Path) -> Callable[[], None] | None:
    from landlock import FSAccess, Ruleset  # type: ignore[import-untyped]

    try:
        rules = Ruleset()
    except (OSError, ValueError):  # ValueError: the library fails to parse some kernels' versions
        return None
    write = (FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE) & rules.restrict_rules
    rules.allow(scratch, rules=write | FSAccess.READ_DIR | FSAccess.MAKE_REG | FSAccess.REMOVE_FILE)
    rules.allow(os.devnull, rules=write)
    for path in _readable():
        rules.allow(path, rules=FSAccess.READ_FILE | (FSAccess.READ_DIR if path.is_dir() else 0))
    # Python lists a folder before it imports from it. That shows names, never contents.
    rules.allow(sysconfig.get_path("stdlib"), *{each.parent for each in _packages()}, rules=FSAccess.READ_DIR)

    def apply() -> None:
        ctypes.set_errno(0)  # the library takes a stale errno for a failure
        rules.apply()
        os.close(rules._fd)  # the next student's process is confined by the same rule set

    return apply


def _readable() -> Iterator[Path]:
    """The standard library, shared objects and the allowed packages, but no other installed package."""
    system = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", "/etc/ld.so.cache", "/dev/urandom"]
    system += ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
    # This file's own folder, or the checkout, may lie under any of those.
    hidden = [Path(__file__).parents[2], *map(Path, site.getsitepackages())]
    hidden += [path for root in system for path in Path(root).glob("python3*/*-packages")]
    yield from _around({Path(root) for root in system}, {path.resolve() for path in hidden})
    for package in _packages():
        yield from filter(Path.exists, (package, package.with_suffix(".libs")))


def _packages() -> list[Path]:
    return [Path(spec.origin).parent for spec in map(find_spec, LIBRARIES) if spec and spec.origin]


def _around(paths: Iterable[Path], hidden: set[Path]) -> Iterator[Path]:
    """Landlock only grants, so a folder with something to hide is granted entry by entry."""
    above = {parent for path in hidden for parent in path.parents}
    pending = {path.resolve() for path in paths}
    while pending:
        path = pending.pop()
        if path in hidden or not os.access(path, os.R_OK):
            continue
        if path in above:
            pending.update(entry for entry in path.iterdir() if not entry.is_symlink())
        else:
            yield path


def _seccomp() -> Callable[[], None] | None:
    try:
        import pyseccomp as seccomp  # type: ignore[import-untyped]
    except (RuntimeError, OSError, AttributeError):  # no libseccomp, or too old a one
        return None

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))

    def allow(call: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) >= 0:
            rules.add_rule(seccomp.ALLOW, call, *conditions)

    for call in _SYSTEM_CALLS.split():
        allow(call)
    allow("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # to read a limit, not to set one
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a file that may only be read.
    for call, flags in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            allow(call, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value))
    load: Callable[[], None] = rules.load
    return load
