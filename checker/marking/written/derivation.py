"""A derivation part: sound steps from the start to the required form, with the working shown."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from checker.deciding.exercise import Probe
from checker.findings import Finding
from checker.marking.marks import Mark
from checker.marking.written.awards import earned, in_doubt, step_in_doubt
from checker.marking.written.mistakes import named_mistakes
from checker.marking.written.pieces import Key, is_written_alike, pieces, up_to_factor
from checker.marking.written.routes import Route, find_route
from checker.marking.written.waypoints import Working
from checker.marking.written.work import DOUBTS, Learnt, Line, Work, mended
from checker.marking.written.working import working_of
from checker.marking.written_parts import DerivationPart
from checker.reading.tree import free_names

_SLIP = 0.5  # of the points; stopping short costs as much


# The id, start and goal of each later derivation.
Later = tuple[tuple[str, str, str], ...]
_SIGN_WORDS = r"positive|negative|at (?:least|most)|非[负正]|[为是][正负]|[大小]于"
_WITHDRAWAL = re.compile(
    r"[^$\1\n]{0,40}(?:\n\n?[^$\1\n]{0,30})?(?:(?:that|this)(?: is|'s| was) (?:wrong|a mistake)|scratch that"
    r"|oops|let me (?:redo|start (?:again|over))|[写算推]错了|不对[，。,！]|作废|重新?[来算推])",
    re.IGNORECASE,
)


def mark_derivation(
    part: DerivationPart, work: Work, learnt: Learnt, later: Later
) -> tuple[Mark, Probe | None]:
    """The mark, and the result if it is right. A mark is lost only on evidence; any other gap is a review."""
    if not any(
        line.steps or line.is_displayed or line.chain.formula.style == "inline" for line in work.lines
    ):
        return in_doubt(part, Finding("answer_in_words"), share=0), None
    _excuse_withdrawn(work)
    route = find_route(part, work, learnt)
    _excuse_remarks(work, route)
    slips = _slips(work.lines)
    doubtful = [line for line in route.lines if line.is_doubtful and not _only_names(line, route)]
    line = next((line for line in route.lines if route.last in line.read_rows), None)
    is_complete = not (route.shortfall or slips or doubtful)
    if line and route.last and is_complete and not work.is_confirmed(route.value, line, route.last):
        # No step is wrong, but one may rest on something that the student assumed.
        comparison = work.judged.compare(route.value, route.last)
        if comparison == "unsure":
            return in_doubt(part, Finding("result_in_doubt"), share=1 - _SLIP), None
        if comparison == "fails" and _is_carried(route):
            return in_doubt(part, Finding("rests_on_slip"), share=1), None
        if comparison == "fails":
            work.judged.show(line.number, line.rows.index(route.last), route.value, route.last)
            slips = 1
    working = working_of(part, work, route)
    if slips == 1 and working != "shown":
        working = _working_once_mended(part, work, learnt)
    is_repeated = sum(line.verdicts.count("wrong") for line in work.lines) > slips
    mark = _mark(part, route, working, slips, is_repeated)
    hints = named_mistakes(work, part, route.last) if slips else []
    hints += [Finding("waypoint", {"waypoint": waypoint}) for waypoint in part.waypoints[:1]]
    if working != "shown" or route.shortfall:  # what is lacking may stand in a row that was not understood
        doubtful = [line for line in work.lines if line.is_doubtful]
    # A step that fails after one that was not decided may rest on the same unsaid thing.
    if doubtful and _slips([line for line in work.lines if not line.is_doubtful]) * _SLIP < 1:
        return step_in_doubt(part, doubtful[0], mark.points / part.points, hints), None
    if not slips and (why := _other_doubt(part, work, route, working, later)):
        return in_doubt(part, why, hints, share=0), None
    mark.hints = [] if mark.status == "correct" else hints
    mark.details = [route.shortfall] if route.shortfall and route.rows else []
    return mark, None if route.shortfall or slips else route.last


def _other_doubt(
    part: DerivationPart, work: Work, route: Route, working: Working, later: Later
) -> Finding | None:
    inside = (piece.key for line in work.lines for row in line.read_rows for piece in pieces(row))
    sought = {up_to_factor(end.values or ()) for end in route.starts}
    is_elsewhere = working != "shown" or (not route.rows and not sought.isdisjoint(inside))
    if not route.rows and any(line.steps for line in work.lines) and is_elsewhere:
        return Finding("start_absent")  # perhaps in other letters, or inside a larger expression
    is_a_bound = part.relation != "=" or part.plainly
    if working == "shown" and route.shortfall and is_a_bound and _ends_in_words(work, route):
        return Finding("answer_in_words")  # why each term has its sign is often said so
    if working == "shown" and (name := _special_value(work, route)):
        return Finding("special_value", {"name": name})
    if working == "shown" and (stray := _out_of_sequence(work, route)):
        return Finding(
            "row_unlinked", {"line": str(stray.chain.formula.passage.position(stray.chain.formula.start)[0])}
        )
    for name, *ends in later if working != "none" else ():
        trees = [work.setting.read(latex) for latex in ends]
        steps = (pair for line in route.lines for pair in pairwise(line.read_rows))
        if any(
            all(any(is_written_alike(row, work.setting.probe(end)) for row in pair) for end in trees)
            for pair in steps
        ):
            return Finding("rests_on_later_part", {"part": name})
    return None


def _ends_in_words(work: Work, route: Route) -> bool:
    lines = work.lines[max(map(work.lines.index, route.lines), default=0) :]
    return any(re.search(_SIGN_WORDS, line.chain.rows[-1].formula.after) for line in lines)


def _only_names(line: Line, route: Route) -> bool:
    """Whether its one doubt is a name of the student's for the start, as in Var(z) = (the start) = …"""
    head, second = line.rows[0], line.rows[1] if line.rows[1:] else None
    is_name = bool(head and head.tree.op == "ref" and (head.tree.is_call or head.free_symbols))
    is_start = bool(second and second.key == route.starts[0].key and line.signs[0] == "=")
    return is_name and is_start and DOUBTS.isdisjoint(line.verdicts[1:])


def _special_value(work: Work, route: Route) -> str | None:
    """A letter of the start that is given one number before the main rows, and that they then lack."""
    first = min(map(work.lines.index, route.lines), default=0)
    valued = [line for line in work.lines if [step.code for step in line.steps] == ["value"] and line.rows[0]]
    letters = [line.read_rows[0].tree for line in valued]
    for line, letter in zip(valued, letters, strict=True):
        is_free = letter.is_letter and letter.text in free_names(work.subject)
        if is_free and letters.count(letter) == 1 and work.lines.index(line) < first:
            between = [row for row in route.rows if not is_written_alike(row, route.starts[0])]
            if not any(letter.text in row.tree.names() for row in between):
                return letter.text
    return None


def _excuse_withdrawn(work: Work) -> None:
    for line in work.lines:
        if "wrong" in line.verdicts and _WITHDRAWAL.match(line.chain.rows[-1].formula.after):
            work.judged.excuse(line.number, Finding("withdrawn"))
            line.is_remark = True


def _out_of_sequence(work: Work, route: Route) -> Line | None:
    """Among displays that only words join, one that does not equal those before and after it."""
    for three in zip(work.lines, work.lines[1:], work.lines[2:], strict=False):
        are_lone = all(line.is_displayed and not line.steps for line in three)
        if are_lone and [line in route.lines for line in three] == [True, False, True]:
            return three[1]
    return None


def _working_once_mended(part: DerivationPart, work: Work, learnt: Learnt) -> Working:
    """A slip may have spoilt the very piece that was a waypoint."""
    step = next((step for step in work.judged.report(prove=False) if step.fix is not None), None)
    if step is None:
        return "none"
    again = Work(work.setting, part, mended(work.answer, step), work.notation, learnt)
    return working_of(part, again, find_route(part, again, learnt))


def _mark(part: DerivationPart, route: Route, working: Working, slips: int, is_repeated: bool) -> Mark:
    if working == "shown":
        sound = "stopped_short" if route.shortfall else "derivation_right"
        why = "slips" if slips > 1 else "slip_repeated" if is_repeated else "slip" if slips else sound
        return earned(part, 1 - _SLIP * (slips + bool(route.shortfall)), Finding(why))
    if working == "unknown" and not slips:
        return in_doubt(part, Finding("working_unknown"), share=0)
    return earned(
        part,
        0,
        Finding("slip_without_working" if slips else "working_absent" if route.rows else "start_absent"),
    )


def _excuse_remarks(work: Work, route: Route) -> None:
    """A relation in a sentence is a remark, unless the derivation rests on it."""

    def is_threshold(line: Line) -> bool:
        """The start may be positive or 0 in some case, but it cannot be another formula."""
        return (
            len(line.steps) == 1
            and route.last not in line.rows
            and any(row.is_constant for row in line.read_rows)
        )

    main = [line for line in route.lines if not is_threshold(line)]
    if not _is_carried(route):
        for line, following in zip_longest(work.lines, work.lines[1:]):
            if line not in main and not (following in main and line.is_reason):
                work.excuse(line)


def _is_carried(route: Route) -> bool:
    """Whether its rows build on a wrong result from elsewhere."""
    return any(
        step.is_carried and row and not row.is_constant
        for line in route.lines
        for step, row in zip(line.steps, line.rows[1:], strict=False)
    )


def _slips(lines: Sequence[Line]) -> int:
    """The wrong steps, less those that repeat an earlier one or take up an earlier chain's wrong result."""
    count = 0
    meaningless: list[Finding] = []
    wrong_results: set[Key] = set()
    for line in lines:
        places = [place for place, verdict in enumerate(line.verdicts) if verdict == "wrong"]
        for place in places:
            row, finding = line.rows[place + 1], line.steps[place].reason
            is_taken_up = (
                place == places[0] and row and any(piece.key in wrong_results for piece in pieces(row))
            )
            count += not (is_taken_up or finding in meaningless)
            meaningless += [finding] if finding else []
        if places and (last := line.rows[-1]) and last.values:
            wrong_results.add(up_to_factor(last.values))
    return count
