"""The plain data that passes between marking and the engine."""

from dataclasses import dataclass

from checker.findings import Finding, Verdict
from checker.reading.chains import Row
from checker.reading.cursor import UnreadError
from checker.reading.rows import Trees
from checker.reading.tree import Node

EQUALS = ("=", "≡", ":=", "=:")

Equality = tuple[Row, Trees | UnreadError, Trees | UnreadError]  # a step that is not judged, with its sides


@dataclass(frozen=True)
class JudgedStep:
    row: Row
    sign: str  # empty where the row is only assumed, as in "… = 0"
    verdict: Verdict
    code: str
    reason: Finding | None = None  # why it is undecided, or cannot be meant
    is_carried: bool = False  # it builds on a wrong result from another chain
    is_general: bool = False  # it holds without a condition, a stated number or a wrong result


@dataclass(frozen=True)
class Definition:
    """What a student says that a name is."""

    name: Node
    bodies: tuple[Node, ...]  # one tree for each way to read it
    is_wrong_result: bool
    serial: int  # its place among the definitions of its answer
