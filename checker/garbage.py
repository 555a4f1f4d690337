"""The garbage collector's setting for processes that are ours. The Python API leaves it alone."""

import gc


def collect_rarely() -> None:
    """At Python's threshold of 700, a sixth of the time goes on searching the engine's caches."""
    gc.set_threshold(50_000, 50)
