"""Whether a derivation shows its working: a waypoint in its rows, or in a side calculation that it uses."""

from collections.abc import Iterator, Sequence
from typing import Literal

from checker.deciding.judging.statements import Given
from checker.deciding.meaning.patterns import as_reference
from checker.marking.written.form import flaw, operation, size
from checker.marking.written.pieces import (
    Key,
    Piece,
    cancels,
    has_derivative,
    holds_operands,
    is_written_alike,
    pieces,
    summands,
)
from checker.marking.written.probe import Probe, rounded, up_to_factor
from checker.marking.written.routes import Route, definitions
from checker.marking.written.work import Line, Work
from checker.marking.written_parts import DerivationPart
from checker.reading.tree import Node

Working = Literal["shown", "unknown", "none"]


def working_of(part: DerivationPart, work: Work, route: Route) -> Working:
    waypoints = [work.setting.probe(work.setting.read(latex)) for latex in part.waypoints]
    # Where the student stopped short, that row is working too, unless it is offered as the proof of a sign.
    is_end = not route.shortfall or part.plainly
    ends = [*route.starts, *([route.last] if route.last and is_end else [])]
    rows = _without_detours(part, work, route)
    found = _working_in(rows, ends, waypoints)
    if found == "shown" and _jumps_first(route):
        found = "unknown"
    elif found == "unknown" and _only_respells(part, work, route):
        found = "none"
    if found == "shown" or _substitutes(work, route, rows, ends) or _fills_in(work, route):
        return "shown"
    differentiates = has_derivative(route.starts[0], route.starts[0].tree)
    inner = (row for row in rows if has_derivative(row, row.tree) and row.tree.op == "big")
    if differentiates and (found == "unknown" or any(inner)):
        # The function may be written out on a line of its own, and then differentiated.
        function = route.starts[0].values_at(route.starts[0].tree.args[0]) or ()
        restated = [row for row in _rows(work.lines) if row.key == rounded(function)]
        if _working_in(restated, ends, waypoints) == "shown":
            return "shown"
    asides = [
        line for line in work.lines if line not in route.lines and _is_calculation(line, differentiates)
    ]
    if not asides:
        return found
    main = [*route.starts, *route.rows]
    written = {piece.key for row in main for piece in pieces(row)}
    implied = written | {up_to_factor(values) for row in main for values in row.ingredients()}
    # A calculation of the task's own kind may be on what the rows only imply, as g′ is on the way to g″.
    akin = [line for line in asides if differentiates or not set(line.signs).isdisjoint("<>≤≥")]
    slopes = [line for line in asides if _differentiates_one_of(line, implied)]
    used = [
        *_feeding(asides, written),
        *_feeding(akin, implied),
        *(line for line in slopes if line.links[1:]),
        *(line for line in asides if differentiates and _is_other_slope(line, route.starts[0])),
    ]
    applied = [row for line in asides for row in _rule_applied(work, line, waypoints, written)]
    if _working_in([*_rows(used), *applied], ends, waypoints) == "shown":
        return "shown"
    # Both sides of an equation may be differentiated, and the start solved for.
    implicit = [line for line in asides if differentiates and _holds(line, route.starts[0])]
    slopes_wanted = [point for point in waypoints if has_derivative(point, point.tree)]
    if _working_in(_rows(implicit), ends, slopes_wanted) == "shown":
        return "shown"
    if any(_differentiates_a_line(work, line, route.starts[0]) for line in implicit):
        return "shown"
    letters = {
        piece.key
        for row in main
        for piece in pieces(row)
        if piece.nodes[0].is_letter and not piece.chosen_from
    }
    perhaps = _rows([*_feeding(asides, implied - letters), *slopes])
    beside = _working_in(perhaps, ends, waypoints)
    if beside == "shown" and found == "unknown" and not _jumps_first(route):
        return "shown"  # the main rows write the start out, and the idea stands beside them
    return found if beside == "none" else "unknown"


def _without_detours(part: DerivationPart, work: Work, route: Route) -> list[Probe]:
    """Rows that leave the result only to come back to it do nothing to reach it."""
    last = route.last
    if last is None or is_written_alike(last, route.starts[0]):  # the end may be another name for the start
        return route.rows

    def is_result(row: Probe) -> bool:
        """1 - P(0|x) is written like 1 - σ(-w·x), but only one of them may have the required form."""
        return is_written_alike(row, last) and flaw(work.setting, part, row) == flaw(work.setting, part, last)

    detours: list[Probe] = []
    for rows in (line.read_rows for line in route.lines):
        places = [place for place, row in enumerate(rows) if is_result(row)]
        between = rows[places[0] + 1 : places[-1]] if places else []
        if not any(
            has_derivative(row, row.tree) or is_written_alike(row, route.starts[0]) for row in between
        ):
            detours += between
    return [row for row in route.rows if row not in detours]


def _jumps_first(route: Route) -> bool:
    """Whether its one chain goes from the start straight to the result, and never comes back to the start."""
    chains = [line.read_rows for line in route.lines if line.links]
    if route.shortfall or len(chains) != 1 or chains[0][1:2] != [route.last]:
        return False
    head, _, *rest = chains[0]
    returns = (has_derivative(row, row.tree) or is_written_alike(row, route.starts[0]) for row in rest)
    return is_written_alike(head, route.starts[0]) and not any(returns)


def _only_respells(part: DerivationPart, work: Work, route: Route) -> bool:
    """Whether the first step lands on a finished result, which the later rows then hardly shorten."""
    rows = [row for row in route.rows if not is_written_alike(row, route.starts[0])]
    if (
        not (part.states_form and rows and route.last)
        or part.goal
        or any(flaw(work.setting, part, row) for row in rows)
    ):
        return False
    return rows[0] is not route.rows[0] and size(rows[0]) <= size(route.last) + 1


def _fills_in(work: Work, route: Route) -> bool:
    """Whether a name in the start that stands for a derivative is worked out, and the result follows."""
    start = route.starts[0]
    names = [name for name in _outer_names(start.tree) if name != start.tree]
    bodies = [body for name in names for body in definitions(work, work.setting.probe(name))]
    wanted = {body.key for body in bodies if has_derivative(body, body.tree)}
    stated = _rows([line for line in work.lines if set(line.verdicts) == {"right"}])
    return not route.shortfall and any(
        row.key in wanted and row.tree.op in ("big", "mul") and not has_derivative(row, row.tree)
        for row in stated
    )


def _substitutes(work: Work, route: Route, rows: Sequence[Probe], ends: Sequence[Probe]) -> bool:
    """Whether each name in the start is written out beside the main rows, which go on from there."""
    start = route.starts[0]
    lines = [line for line in work.lines if line not in route.lines and set(line.verdicts) == {"right"}]
    stated = {line.read_rows[0].key: line for line in lines if line.read_rows[0].tree.op == "ref"}
    names = [work.setting.probe(name) for name in _outer_names(start.tree)]
    unknown = [
        name for name in names if not work.setting.scope.definitions(as_reference(name.tree) or name.tree)
    ]
    if not unknown or any(name.key not in stated for name in unknown):
        return False
    brought = {piece.key for name in unknown for row in stated[name.key].read_rows for piece in pieces(row)}
    written = [piece.writing for end in ends for piece in pieces(end)]
    found = (piece for row in rows for piece in pieces(row))
    return any(piece.key in brought and piece.functions and piece.writing not in written for piece in found)


def _outer_names(node: Node) -> list[Node]:
    return [node] if node.op == "ref" else [name for arg in node.args for name in _outer_names(arg)]


def _rule_applied(work: Work, line: Line, waypoints: Sequence[Probe], used: set[Key]) -> Iterator[Probe]:
    """What a rule such as d/dz log(1+e^z) = σ(z) differentiates, at a z where its result is used."""
    head, result = line.read_rows[0].tree, line.read_rows[-1].tree
    if head.op != "derivative" or (letter := head.args[-1]).text in work.setting.letters:
        return
    powers = (node for point in waypoints for node in point.walk() if operation(node) == "exp")
    for exponent in dict.fromkeys(node.args[-1] for node in powers):
        at = {letter: Node("group", "(", (exponent,))}
        if (values := work.probe(result.rewritten(at.get)).values) and up_to_factor(values) in used:
            yield work.probe(head.args[0].rewritten(at.get))


def _rows(lines: Sequence[Line]) -> list[Probe]:
    return [row for line in dict.fromkeys(lines) for row in line.read_rows]


def _working_in(rows: Sequence[Probe], ends: Sequence[Probe], waypoints: Sequence[Probe]) -> Working:
    """`unknown` if the rows meet no waypoint, yet hold something that the `ends` are not made of."""
    rows = [row for row in rows if all(row.tree != end.tree for end in ends)]
    if not rows:
        return "none"
    # A waypoint in which something cancels is met by that very cancellation, which elsewhere is padding.
    cancelling = [point for point in waypoints if cancels(point)]
    for point in cancelling:
        if any(holds_operands(row, point) for row in rows) and not any(
            holds_operands(end, point) for end in ends
        ):
            return "shown"
    wanted = [
        Piece(point, (point.tree,), point.values)
        for point in waypoints
        if point.values and point not in cancelling
    ]
    written = [piece for end in ends for piece in pieces(end)]
    found = []
    for piece in (piece for row in rows for piece in pieces(row)):
        found.append(piece)
        if any(_meets(piece, waypoint, rows, written) for waypoint in wanted):
            return "shown"
    if any(map(_is_chain_rule, found)):
        return "unknown"
    respelt = [row for row in rows if any(is_written_alike(row, end) for end in ends)]
    new = {piece.key for piece in found if not piece.chosen_from and piece.row not in respelt} - {
        piece.key for piece in written
    }
    return (
        "unknown"
        if new and new - {up_to_factor(values) for end in ends for values in end.ingredients()}
        else "none"
    )


def _is_chain_rule(piece: Piece) -> bool:
    factors = piece.nodes[0].args if piece.nodes[0].op == "mul" else ()
    return sum(operation(factor) == "derivative" for factor in factors) > 1


def _meets(piece: Piece, waypoint: Piece, rows: Sequence[Probe], written: Sequence[Piece]) -> bool:
    if piece.key != waypoint.key or piece.has_derivative:
        return False
    if not waypoint.has_derivative:
        is_copied = any(piece.key == other.key and piece.writing == other.writing for other in written)
        return piece.looks_like(waypoint) and not is_copied
    # A derivative must have been worked out: it is differentiated again, or equated with one.
    derivatives = {up_to_factor(row.values) for row in rows if row.values and has_derivative(row, row.tree)}
    is_again = piece.is_differentiated and piece.nodes[0].op != "ref"  # σ′ only names a derivative
    return is_again or (piece.nodes[0] is piece.row.tree and piece.key in derivatives)


def _is_calculation(line: Line, must_differentiate: bool) -> bool:
    """Definitions and restated facts are none, nor is mere algebra where the task is to differentiate."""
    rows = line.read_rows
    if line.is_doubtful or line.is_remark or all(isinstance(link.result, Given) for link in line.links):
        return False
    if all(is_written_alike(rows[0], row) for row in rows[1:]):
        return False
    if must_differentiate:
        return any(has_derivative(row, row.tree) for row in rows)
    return len(rows) > 2 or rows[0].tree.op != "ref" or rows[0].definition(rows[0].tree) is not None


def _holds(line: Line, start: Probe) -> bool:
    found = (piece for row in line.read_rows for piece in pieces(row) if piece.has_derivative)
    return any(rounded(piece.values) == start.key for piece in found)


def _is_other_slope(line: Line, start: Probe) -> bool:
    """The start's function is differentiated by another variable, or along a line."""
    head, function = line.read_rows[0], start.tree.args[0]
    return (
        function.op == "ref"
        and has_derivative(head, head.tree)
        and function.text in head.tree.names()
        and not _holds(line, start)
    )


def _differentiates_a_line(work: Work, line: Line, start: Probe) -> bool:
    """Whether it is the derivative of another equation that the start's function satisfies."""
    function = start.tree.args[0]
    heads = (
        one.read_rows[0].tree for one in work.lines if one is not line and set(one.verdicts) == {"right"}
    )
    return (
        start.tree.op == "derivative"
        and any(line.read_rows[0].values or ())
        and any(
            work.probe(start.tree.with_args(head, *start.tree.args[1:])).key == line.read_rows[0].key
            for head in heads
            if head.op != "ref" and function.text in head.names()
        )
    )


def _differentiates_one_of(line: Line, keys: set[Key]) -> bool:
    head = line.read_rows[0]
    values = head.values_at(head.tree.args[0]) if operation(head.tree) == "derivative" else None
    return values is not None and up_to_factor(values) in keys


def _feeding(lines: Sequence[Line], keys: set[Key]) -> list[Line]:
    """The calculations that work out one of these values, or a piece of another that does."""
    used: list[Line] = []
    for line in [*reversed(lines), *lines]:
        if line not in used and any(not keys.isdisjoint(summands(row)) for row in line.read_rows):
            used.append(line)
            keys = keys | {piece.key for row in line.read_rows for piece in pieces(row)}
    return used
