"""The working that stands beside a derivation's main rows, in side calculations that they use."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from operator import add, sub

from checker.deciding.exercise import Probe, rounded
from checker.marking.written.form import operation
from checker.marking.written.pieces import (
    Key,
    has_derivative,
    ingredient_keys,
    is_written_alike,
    pieces,
    summands,
    up_to_factor,
)
from checker.marking.written.respelling import is_differential
from checker.marking.written.routes import Route
from checker.marking.written.waypoints import Working, working_in
from checker.marking.written.work import Line, Work
from checker.reading.tree import Node, ref


def working_beside(
    work: Work, route: Route, ends: Sequence[Probe], waypoints: Sequence[Probe], is_jump: bool
) -> tuple[Working, Working]:
    """In the calculations that the main rows use, and in those that they may use."""
    start = route.starts[0]
    differentiates = has_derivative(start, start.tree)
    others = [line for line in work.lines if line not in route.lines]
    asides = [line for line in others if _is_calculation(line, differentiates)]
    if not asides:
        return "none", "none"
    main = [*route.starts, *route.rows]
    written = {piece.key for row in main for piece in pieces(row)}
    implied = written | {key for row in main for key in ingredient_keys(row)}
    if differentiates:
        implied |= {piece.key for row in function_rows(work, start) for piece in pieces(row)}
    # A calculation of the task's own kind may be on what the rows only imply, as g′ is on the way to g″.
    akin = [line for line in asides if differentiates or not set(line.signs).isdisjoint("<>≤≥")]
    slopes = [line for line in asides if _differentiates_one_of(line, implied)]
    used = [
        *_feeding(asides, written),
        *_feeding(akin, implied),
        *(line for line in slopes if line.steps[1:]),
        *(_term_by_term(asides, route.last) if differentiates and route.last else ()),
        *(line for line in asides if differentiates and _is_along_a_line(work, line, start)),
        *(line for line in asides if differentiates and _is_projection(line, start)),
    ]
    applied = [row for line in asides for row in _rule_applied(work, line, waypoints, written)]
    quoted = [line for line in dict.fromkeys(used) if is_jump and _is_quoted(line, start)]
    # Before a jump, they leave out how they were used. Two logarithms only need to be added up.
    if differentiates or sum(working_in(line.read_rows, ends, waypoints) == "shown" for line in quoted) < 2:
        used = [line for line in used if line not in quoted]
    if working_in([*_rows(used), *applied], ends, waypoints) == "shown":
        return "shown", "shown"
    if differentiates and _is_implicit(work, asides, start, ends, waypoints):
        return "shown", "shown"
    letters = {
        piece.key
        for row in main
        for piece in pieces(row)
        if piece.nodes[0].is_letter and not piece.chosen_from
    }
    return "none", working_in(_rows([*_feeding(asides, implied - letters), *slopes]), ends, waypoints)


def has_stray_working(work: Work, route: Route, ends: Sequence[Probe], waypoints: Sequence[Probe]) -> bool:
    """Whether a calculation meets a waypoint, though it is not clear how the main rows use it."""
    differentiates = has_derivative(route.starts[0], route.starts[0].tree)
    lines = [
        line
        for line in work.lines
        if line not in route.lines
        and _is_calculation(line, differentiates and not is_differential(line.chain))
    ]
    return working_in(_rows(lines), ends, waypoints) == "shown"


def function_rows(work: Work, start: Probe) -> list[Probe]:
    """The rows that write out the function which the start differentiates."""
    function = rounded(start.values_at(start.tree.args[0]) or ())
    return [row for row in _rows(work.lines) if row.key == function]


def inner_values(start: Probe) -> set[Key]:
    """The inner functions of what the start differentiates. A logarithm is a term of a loss, not one."""
    outer = [node for node in start.ingredients() if operation(node) == "log"]
    keys = {up_to_factor(start.values_at(node) or ()) for node in (*outer, _function(start.tree))}
    return ingredient_keys(start) - keys


def _is_quoted(line: Line, start: Probe) -> bool:
    """Whether it only states a logarithm, an inner derivative, or the result in another arrangement."""
    head = line.read_rows[0]
    if operation(head.tree) == "log":
        return head.tree.args[0].bare.op == "ref" or not line.steps[1:]
    if operation(head.tree) != "derivative":
        return False
    is_circular = start.tree.op == "derivative" and not _has_explicit_side(line, start)
    return is_circular or up_to_factor(head.values_at(head.tree.args[0]) or ()) in inner_values(start)


def _has_explicit_side(line: Line, start: Probe) -> bool:
    """One with the start's function on all sides may be just the result, rearranged."""
    return any(start.tree.args[0].text not in row.tree.names() for row in line.read_rows)


def works_out_terms(work: Work, start: Probe, waypoints: Sequence[Probe]) -> bool:
    """Whether two of the waypoints' functions are given with their derivatives, as in a proof by cases."""
    rows = _rows([line for line in work.lines if set(line.verdicts) <= {"right"}])
    given = {
        up_to_factor((*(row.values_at(_function(row.tree)) or ()), *after.values))
        for row, after in pairwise(rows)
        if after.values and not has_derivative(after, after.tree)
    }
    slopes = (point for point in waypoints if operation(point.tree) == "derivative")
    pairs = ((slope.values_at(slope.tree.args[0]) or (), slope.values or ()) for slope in slopes)
    inner = inner_values(start)
    return sum(up_to_factor(of + slope) in given and up_to_factor(of) not in inner for of, slope in pairs) > 1


def _function(node: Node) -> Node:
    return node.args[0] if operation(node) == "derivative" else node


def _term_by_term(asides: Sequence[Line], last: Probe) -> Iterator[Line]:
    """Two derivatives whose sum or difference is the result, or what the result adds up."""
    slopes = [line for line in asides if operation(line.read_rows[0].tree) == "derivative"]
    for pair in combinations(slopes, 2):
        one, other = (line.read_rows[0].values or () for line in pair)
        if any(up_to_factor(tuple(map(join, one, other))) in summands(last) for join in (add, sub)):
            yield from pair


def _is_along_a_line(work: Work, line: Line, start: Probe) -> bool:
    """Whether it differentiates the start's function by a letter of the student's, as d/dt L(w+tu) does."""
    return any(
        node.op == "derivative"
        and len(node.args) == len(start.tree.args)
        and node.args[0].is_call
        and node.args[0].text == start.tree.args[0].text
        and node.args[-1].text not in work.setting.letters
        for node in line.read_rows[0].walk()
    )


def _is_projection(line: Line, start: Probe) -> bool:
    """Whether it works out the start's inner product with some vector, which settles the start."""
    head = line.read_rows[0]
    factors = head.tree.bare.args if head.tree.bare.op == "mul" and not head.rank_at(head.tree) else ()
    return any(
        head.rank_at(factor) and rounded(head.values_at(factor) or ()) == start.key for factor in factors
    )


def _is_implicit(
    work: Work, asides: Sequence[Line], start: Probe, ends: Sequence[Probe], waypoints: Sequence[Probe]
) -> bool:
    """Whether an equation for the start's function is differentiated, so that the start can be solved for."""
    lines = [line for line in asides if _has_explicit_side(line, start)]
    slopes = [point for point in waypoints if has_derivative(point, point.tree)]
    if working_in(_rows([line for line in lines if _holds(line, start)]), ends, slopes) == "shown":
        return True
    heads = {line.read_rows[0].key for line in lines if any(line.read_rows[0].values or ())}
    if not heads or start.tree.op != "derivative":
        return False
    function = up_to_factor(start.values_at(start.tree.args[0]) or ())
    stated = (line.read_rows[0] for line in work.lines if set(line.verdicts) == {"right"})
    return any(
        work.probe(start.tree.with_args(head.tree, *start.tree.args[1:])).key in heads
        for head in stated
        if not has_derivative(head, head.tree)
        if up_to_factor(head.values or ()) != function
        and any(piece.key == function for piece in pieces(head))
    )


def _rule_applied(work: Work, line: Line, waypoints: Sequence[Probe], used: set[Key]) -> Iterator[Probe]:
    """A rule in a letter of its own, at a value where its result is used.

    Of d/dz log(1+e^z) = σ(z), what counts is the function that it differentiates.
    """
    trees = [row.tree for row in line.read_rows]
    head, result = trees[0], trees[-1]
    if head.op == "derivative":
        letter, trees = head.args[-1], [head.args[0]]
    elif len(letters := {node.text for node in head.walk() if node.is_letter} - {"e"}) == 1:
        letter = ref(min(letters))
    else:
        return
    if letter.text in work.setting.letters:
        return
    powers = (node for point in waypoints for node in point.walk() if operation(node) == "exp")
    for exponent in dict.fromkeys(node.args[-1] for node in powers):
        at = {letter: Node("group", "(", (exponent,))}
        if (values := work.probe(result.rewritten(at.get)).values) and up_to_factor(values) in used:
            yield from (work.probe(tree.rewritten(at.get)) for tree in trees)


def _rows(lines: Sequence[Line]) -> list[Probe]:
    return [row for line in dict.fromkeys(lines) for row in line.read_rows]


def _is_calculation(line: Line, must_differentiate: bool) -> bool:
    """Definitions and restated facts are none, nor is mere algebra where the task is to differentiate."""
    rows = line.read_rows
    if line.is_doubtful or line.is_remark or set(line.verdicts) <= {"given"}:
        return False
    if all(is_written_alike(rows[0], row) for row in rows[1:]):
        return False
    if must_differentiate:
        return any(has_derivative(row, row.tree) for row in rows)
    return len(rows) > 2 or rows[0].tree.op != "ref" or rows[0].definition(rows[0].tree) is not None


def _holds(line: Line, start: Probe) -> bool:
    found = (piece for row in line.read_rows for piece in pieces(row) if piece.has_derivative)
    return any(rounded(piece.values) == start.key for piece in found)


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
