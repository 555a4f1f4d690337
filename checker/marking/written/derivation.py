"""A derivation part: sound steps from the start to the required form, with the working shown."""

from collections.abc import Iterable, Sequence

from checker.deciding.statements import Given
from checker.deciding.trial import Outcome
from checker.findings import Finding
from checker.marking.marks import Mark
from checker.marking.written.mistakes import named_mistakes
from checker.marking.written.outcomes import earned, in_doubt
from checker.marking.written.probe import Probe, is_constant, up_to_factor
from checker.marking.written.routes import Route, find_route
from checker.marking.written.work import Learnt, Line, Work, first_line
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

_SLIP = 0.5  # of the points; stopping short costs as much


def mark_derivation(part: DerivationPart, work: Work, learnt: Learnt) -> tuple[Mark, Probe | None]:
    route = find_route(part, work, learnt)
    if not route.shortfall and not _slips(route.lines) and not _is_carried(route):
        for line in work.lines:
            if line not in route.lines:
                work.excuse(line)
    slips = _slips(work.lines)
    waypoint = Finding("waypoint", {"waypoint": part.waypoints[0]})
    doubtful = [line for line in route.lines if line.is_doubtful]
    if route.last and not route.shortfall and not slips and not doubtful:
        claim, outcome = work.compare(route.value, route.last)
        if outcome.kind == "unsure" or (outcome.kind == "fails" and _is_carried(route)):
            return in_doubt(
                part, Finding("result_in_doubt" if outcome.kind == "unsure" else "rests_on_slip")
            ), None
        if outcome.kind == "fails":
            work.show(
                next(line for line in route.lines if route.last in line.rows), route.last, claim, outcome
            )
            slips = 1
    working = _working(part, work, route)
    hints = [*named_mistakes(work, part, route.last if slips else None), waypoint]
    if working != "shown" or route.shortfall:  # what is lacking may stand in a row that was not understood
        doubtful = [line for line in work.lines if line.is_doubtful]
    if doubtful and slips * _SLIP < 1:
        line = doubtful[0]
        link = next(
            link for link, verdict in zip(line.links, line.verdicts, strict=True) if verdict.startswith("un")
        )
        return in_doubt(part, Finding("step_in_doubt", {"line": first_line(link.row)}), hints), None
    if working == "unknown" and not route.shortfall and not slips:
        return in_doubt(part, Finding("working_unknown"), hints), route.last
    if working != "shown":
        why = "slip_without_working" if slips else "working_absent" if route.rows else "start_absent"
        mark = earned(part, 0, Finding(why), hints)
    elif slips:
        mark = earned(
            part,
            1 - _SLIP * (slips + bool(route.shortfall)),
            Finding("slip" if slips == 1 else "slips"),
            hints,
        )
    elif route.shortfall:
        mark = earned(part, 1 - _SLIP, Finding("stopped_short"))
    else:
        mark = earned(part, 1, Finding("derivation_right"))
    mark.details = [route.shortfall] if route.shortfall and route.rows else []
    return mark, None if route.shortfall or slips else route.last


def _is_carried(route: Route) -> bool:
    """Whether the rows up to the end build on a wrong result from elsewhere."""
    links = [
        link
        for line in route.lines
        for link, row in zip(line.links, line.rows[1:], strict=False)
        if row and not is_constant(row.values or ())
    ]
    return any(isinstance(link.result, Outcome) and link.result.carried for link in links)


def _slips(lines: Sequence[Line]) -> int:
    """The wrong steps, less those that repeat an earlier one or take up an earlier chain's wrong result."""
    count = 0
    meaningless: list[Finding] = []
    wrong_results: set[Key] = set()
    for line in lines:
        places = [place for place, verdict in enumerate(line.verdicts) if verdict == "wrong"]
        for place in places:
            row, result = line.rows[place + 1], line.links[place].result
            finding = result.finding if isinstance(result, Outcome) else None
            is_taken_up = (
                place == places[0] and row and any(piece.key in wrong_results for piece in pieces(row))
            )
            count += not (is_taken_up or finding in meaningless)
            meaningless += [finding] if finding else []
        if places and (last := line.rows[-1]) and last.values:
            wrong_results.add(up_to_factor(last.values))
    return count


def _working(part: DerivationPart, work: Work, route: Route) -> Working:
    waypoints = [work.setting.probe(work.setting.read(latex)) for latex in part.waypoints]
    # Where the student stopped short, that row is working too, unless it is offered as a proof of a sign.
    is_end = not route.shortfall or part.plainly
    ends = [*route.starts, *([route.last] if route.last and is_end else [])]
    found = working_in(route.rows, ends, waypoints)
    asides = [line for line in work.lines if line not in route.lines and _is_calculation(line, route)]
    if found == "shown" or not asides:
        return found
    main = [*route.starts, *route.rows]
    written = {piece.key for row in main for piece in pieces(row)}
    implied = {up_to_factor(values) for row in main for values in row.ingredients()}
    used = _feeding(asides, written | implied if _differentiates(route.starts[:1]) else written)
    if working_in(_rows(used), ends, waypoints) == "shown":
        return "shown"
    return (
        found
        if working_in(_rows(_feeding(asides, written | implied)), ends, waypoints) == "none"
        else "unknown"
    )


def _rows(lines: Iterable[Line]) -> list[Probe]:
    return [row for line in lines for row in line.rows if row]


def _differentiates(rows: Iterable[Probe]) -> bool:
    return any(has_derivative(row, row.tree) for row in rows)


def _is_calculation(line: Line, route: Route) -> bool:
    """Definitions and restated facts are none, nor is mere algebra where the task is to differentiate."""
    rows = _rows([line])
    if line.is_doubtful or all(isinstance(link.result, Given) for link in line.links) or len(rows) < 2:
        return False
    if _differentiates(route.starts[:1]):
        return _differentiates(rows) and not all(is_written_alike(rows[0], row) for row in rows[1:])
    is_restated = rows[0].tree.op == "ref" and not rows[0].definition(rows[0].tree) and len(rows) == 2
    return not is_restated and not all(is_written_alike(rows[0], row) for row in rows[1:])


def _feeding(lines: Sequence[Line], keys: set[Key]) -> list[Line]:
    """The side calculations that work out one of these values, or a piece of another that does."""
    used: list[Line] = []
    keys = set(keys)
    for line in [*reversed(lines), *lines]:
        rows = _rows([line])
        if line not in used and any(not keys.isdisjoint(summands(row)) for row in rows):
            used.append(line)
            keys |= {piece.key for row in rows for piece in pieces(row)}
    return used
