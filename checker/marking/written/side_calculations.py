"""The working of a derivation, in its own rows or in side calculations that those rows use."""

from collections.abc import Iterable, Sequence

from checker.deciding.statements import Given
from checker.marking.written.probe import Probe, up_to_factor
from checker.marking.written.routes import Route
from checker.marking.written.work import Line, Work
from checker.marking.written.working import (
    Key,
    Working,
    has_derivative,
    is_written_alike,
    pieces,
    summands,
    working_in,
)
from checker.marking.written_parts import DerivationPart


def working_of(part: DerivationPart, work: Work, route: Route) -> Working:
    waypoints = [work.setting.probe(work.setting.read(latex)) for latex in part.waypoints]
    # Where the student stopped short, that row is working too, unless it is offered as the proof of a sign.
    is_end = not route.shortfall or part.plainly
    ends = [*route.starts, *([route.last] if route.last and is_end else [])]
    found = working_in(route.rows, ends, waypoints)
    if found == "shown":
        return found
    differentiates = _differentiates(route.starts[:1])
    asides = [
        line for line in work.lines if line not in route.lines and _is_calculation(line, differentiates)
    ]
    if not asides:
        return found
    main = [*route.starts, *route.rows]
    written = {piece.key for row in main for piece in pieces(row)}
    # g′ is a stage on the way to g″ though neither row names it.
    implied = written | {up_to_factor(values) for row in main for values in row.ingredients()}
    if working_in(_feeding(asides, implied if differentiates else written), ends, waypoints) == "shown":
        return "shown"
    return found if working_in(_feeding(asides, implied), ends, waypoints) == "none" else "unknown"


def _differentiates(rows: Iterable[Probe]) -> bool:
    return any(has_derivative(row, row.tree) for row in rows)


def _is_calculation(line: Line, must_differentiate: bool) -> bool:
    """Definitions and restated facts are none, nor is mere algebra where the task is to differentiate."""
    rows = line.read_rows
    if line.is_doubtful or line.is_remark or all(isinstance(link.result, Given) for link in line.links):
        return False
    if all(is_written_alike(rows[0], row) for row in rows[1:]):
        return False
    if must_differentiate:
        return _differentiates(rows)
    return len(rows) > 2 or rows[0].tree.op != "ref" or rows[0].definition(rows[0].tree) is not None


def _feeding(lines: Sequence[Line], keys: set[Key]) -> list[Probe]:
    """The rows of the calculations that work out one of these values, or a piece of another that does."""
    used: list[Line] = []
    for line in [*reversed(lines), *lines]:
        if line not in used and any(not keys.isdisjoint(summands(row)) for row in line.read_rows):
            used.append(line)
            keys = keys | {piece.key for row in line.read_rows for piece in pieces(row)}
    return [row for line in used for row in line.read_rows]
