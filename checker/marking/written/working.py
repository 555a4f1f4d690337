"""Whether a derivation shows its working: a waypoint in its rows, or in a side calculation that it uses."""

from collections.abc import Sequence

from msgspec.structs import replace

from checker.deciding.exercise import Probe, as_reference
from checker.marking.written.asides import (
    function_rows,
    has_stray_working,
    inner_values,
    working_beside,
    works_out_terms,
)
from checker.marking.written.form import OPERATIONS, flaw, operation
from checker.marking.written.pieces import (
    has_derivative,
    ingredient_keys,
    is_written_alike,
    pieces,
    up_to_factor,
)
from checker.marking.written.routes import Route, definitions
from checker.marking.written.waypoints import Working, working_in
from checker.marking.written.work import Work
from checker.marking.written_parts import DerivationPart
from checker.reading.tree import Node


def working_of(part: DerivationPart, work: Work, route: Route) -> Working:
    found = _working_found(part, work, route)
    return "unknown" if found == "shown" and not _removes_symbols(part, work, route) else found


def _removes_symbols(part: DerivationPart, work: Work, route: Route) -> bool:
    """Where the task is to get rid of some symbols, rows that never hold one can only restate the result."""
    stated = list(work.subject.walk())
    names = [
        name for name in part.without if name not in OPERATIONS and work.setting.read(name) not in stated
    ]
    if not names or any("wrong" in line.verdicts for line in work.lines):
        return True
    form = replace(part, using=None, without=tuple(names), max_size=None, plainly=None)
    rows = (row for line in work.lines for row in line.read_rows)
    return any(flaw(work.setting, form, row) and not is_written_alike(row, route.starts[0]) for row in rows)


def _working_found(part: DerivationPart, work: Work, route: Route) -> Working:
    waypoints = [work.setting.probe(work.setting.read(latex)) for latex in part.waypoints]
    # Where the student stopped short, that row is working too, unless it is offered as the proof of a sign.
    is_end = not route.shortfall or part.plainly
    start, ends = route.starts[0], [*route.starts, *([route.last] if route.last and is_end else [])]
    rows = _without_detours(part, work, route)
    found = working_in(rows, ends, waypoints)
    if found == "shown" and (
        _jumps_first(route) or (part.goal and _only_pastes(work, part.goal, rows, ends))
    ):
        found = "unknown"
    if found == "shown" or _substitutes(work, route, rows, ends) or _fills_in(work, route):
        return "shown"
    if has_derivative(start, start.tree) and (found == "unknown" or _has_inner_derivative(start, rows)):
        found = "unknown"
        # The function may be written out on a line of its own, and then differentiated.
        if working_in(function_rows(work, start), ends, waypoints) == "shown":
            return "shown"
        if _differentiates_in_parts(route, rows, waypoints):
            return "shown"
    used, perhaps = working_beside(work, route, ends, waypoints, is_jump=found == "none")
    # The main rows may do something new, and the idea behind it stand beside them.
    if used == "shown" or (perhaps == "shown" and found == "unknown" and not _jumps_first(route)):
        return "shown"
    if has_derivative(start, start.tree) and works_out_terms(work, start, waypoints):
        return "shown"
    is_absent = found == perhaps == "none" and not has_stray_working(work, route, ends, waypoints)
    return "none" if is_absent else "unknown"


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
    chains = [line.read_rows for line in route.lines if line.steps]
    if route.shortfall or len(chains) != 1 or chains[0][1:2] != [route.last]:
        return False
    head, _, *rest = chains[0]
    returns = (has_derivative(row, row.tree) or is_written_alike(row, route.starts[0]) for row in rest)
    return is_written_alike(head, route.starts[0]) and not any(returns)


def _only_pastes(work: Work, goal: str, rows: Sequence[Probe], ends: Sequence[Probe]) -> bool:
    """Whether the rows between the start and a goal such as Ψ(w) only write out the start."""
    if not work.setting.read(goal).is_call:
        return False
    between = [row for row in rows if all(row.tree != end.tree for end in ends)]
    if (
        not between
        or ends[0].tree.op == "ref"
        or not all(is_written_alike(between[0], row) for row in between[1:])
    ):
        return False
    known = ingredient_keys(ends[0])
    return all(piece.key in known for piece in pieces(between[0]) if not piece.chosen_from)


def _differentiates_in_parts(route: Route, rows: Sequence[Probe], waypoints: Sequence[Probe]) -> bool:
    """Whether a row still holds a waypoint's derivative, and the rest of the differentiation is in sight.

    It is if that is the chain rule's inner derivative, or if the last row is left with a waypoint in it.
    """
    start = route.starts[0]
    slopes = [point for point in waypoints if has_derivative(point, point.tree)]
    keys = {up_to_factor(point.values or ()) for point in slopes}
    functions = set()
    for row in rows:
        left = [node for node in row.walk() if operation(node) == "derivative"]
        if all(
            up_to_factor(row.values_at(node) or ()) in keys and start.tree.args[0].text not in node.names()
            for node in left
        ):
            found = (piece for piece in pieces(row) if piece.nodes[0] in left)
            functions |= {up_to_factor(row.values_at(piece.nodes[0].args[0]) or ()) for piece in found}
    if not functions.isdisjoint(inner_values(start)):
        return True
    others = [point for point in waypoints if point not in slopes]
    return bool(functions) and working_in(rows, route.starts, others) == "shown"


def _has_inner_derivative(start: Probe, rows: Sequence[Probe]) -> bool:
    """Whether a row differentiates something other than the start's function, as the chain rule does."""
    function = up_to_factor(start.values_at(start.tree.args[0]) or ())
    found = (piece for row in rows for piece in pieces(row) if piece.is_differentiated)
    return any(piece.key != function and not piece.has_derivative for piece in found)


def _fills_in(work: Work, route: Route) -> bool:
    """Whether a name in the start that stands for a derivative is written out, as H is in v^T H v."""
    start = route.starts[0].tree
    if route.shortfall or start.op == "ref":
        return False
    return any(
        row.key == body.key and not has_derivative(row, row.tree) and name not in row.walk()
        for name in _outer_names(start)
        for body in definitions(work, work.setting.probe(name))
        if has_derivative(body, body.tree)
        for line in work.lines
        if set(line.verdicts) == {"right"}
        for row in line.read_rows
    )


def _substitutes(work: Work, route: Route, rows: Sequence[Probe], ends: Sequence[Probe]) -> bool:
    """Whether each name in the start is written out beside the main rows, which go on from there."""
    start = route.starts[0]
    lines = [line for line in work.lines if line not in route.lines and set(line.verdicts) == {"right"}]
    stated = {line.read_rows[0].key: line for line in lines if line.read_rows[0].tree.op == "ref"}
    names = [work.setting.probe(name) for name in _outer_names(start.tree)]
    unknown = [name for name in names if not work.setting.definitions(as_reference(name.tree) or name.tree)]
    if not unknown or any(name.key not in stated for name in unknown):
        return False
    brought = {piece.key for name in unknown for row in stated[name.key].read_rows for piece in pieces(row)}
    written = [piece.writing for end in ends for piece in pieces(end)]
    found = (piece for row in rows for piece in pieces(row))
    return any(piece.key in brought and piece.functions and piece.writing not in written for piece in found)


def _outer_names(node: Node) -> list[Node]:
    return [node] if node.op == "ref" else [name for arg in node.args for name in _outer_names(arg)]
