"""A formula part: the last expression must equal the target and have the required form."""

from dataclasses import dataclass

from checker.deciding.statements import Given
from checker.deciding.trial import unsure
from checker.findings import Finding
from checker.marking.marks import Mark
from checker.marking.written.form import flaw, size
from checker.marking.written.mistakes import named_mistakes
from checker.marking.written.outcomes import earned, in_doubt
from checker.marking.written.probe import Probe
from checker.marking.written.work import EQUALS, Line, Work, first_line
from checker.marking.written_parts import FormulaPart

_LEAST_SIZE = 3  # anything shorter that stands alone is a symbol mentioned in a sentence


@dataclass(frozen=True)
class _Offer:
    """An expression that may be meant as the answer."""

    line: Line
    row: Probe
    flaw: Finding | None
    is_named: bool  # it is equated with the target itself


def mark_formula(part: FormulaPart, work: Work) -> tuple[Mark, Probe | None]:
    offers = [offer for line in work.lines if (offer := _offer(part, work, line))]
    unread = [line for line in work.lines if None in line.rows and (line.links or not offers)]
    if not offers:
        return (_unread(part, unread[-1]) if unread else earned(part, 0, Finding("formula_absent"))), None
    # The last that has the required form; a side remark after it cannot displace one that names the target.
    offer = max(
        reversed(offers),
        key=lambda offer: (offer.is_named and not offer.flaw, not _is_aside(offer), not offer.flaw),
    )
    claim, outcome = work.compare(work.subject, offer.row)
    for line in work.lines:
        if not any(other.line is line and (other.is_named or other is offer) for other in offers):
            work.excuse(line)
    if outcome.kind == "holds" and not offer.flaw:
        rivals = [
            other
            for other in offers
            if other.is_named == offer.is_named and not other.flaw and not _is_aside(other)
        ]
        if any(_is_rival(work, other, offer) for other in rivals):
            return in_doubt(part, Finding("formulas_differ")), None
        if not offer.line.links:
            work.show(offer.line, offer.row, claim, outcome)
        return earned(part, 1, Finding("formula_right")), offer.row
    if later := [line for line in unread if work.lines.index(line) >= work.lines.index(offer.line)]:
        return _unread(part, later[-1]), None
    if outcome.kind == "holds" and offer.flaw:
        return earned(part, 0, offer.flaw), None
    if outcome.kind == "fails" and offer.flaw and (foreign := _foreign(work, offer)):
        outcome = unsure("symbol_unknown", name=foreign)
    if "wrong" not in offer.line.verdicts:
        work.show(offer.line, offer.row, claim, outcome)
    hints = named_mistakes(work, part, offer.row)
    if outcome.kind == "unsure" and not hints:
        return in_doubt(part, Finding("step_in_doubt", {"line": first_line(offer.line.chain.rows[-1])})), None
    if any(_is_right(work, other) for other in offers if not offer.is_named and other is not offer):
        return in_doubt(part, Finding("formulas_differ")), None
    return earned(part, 0, Finding("formula_wrong"), hints), None


def _offer(part: FormulaPart, work: Work, line: Line) -> _Offer | None:
    """The end of a chain's equalities, or its head if it runs toward the target."""
    count = next(
        (place for place, sign in enumerate(line.signs) if sign not in (*EQUALS, "≈")), len(line.signs)
    )
    count = count or int(line.signs == [""])  # all that it says is a number, as in H = 0
    rows = [row for row in line.rows[: count + 1] if row]
    if not rows or line.chain.is_range or (line.links and not count and size(rows[0]) < _LEAST_SIZE):
        return None
    if not line.links and (size(rows[0]) < _LEAST_SIZE or not rows[0].tree.names()):
        return None
    target = work.setting.probe(work.subject)
    flaws = {end: flaw(work.setting, part, end) for end in (rows[0], rows[-1])}
    names = [
        end for end in flaws if flaws[end] and rows[1:] and target.key in (end.key, work.probe(end.tree).key)
    ]
    row = rows[0] if names == [rows[-1]] else rows[-1]
    return _Offer(line, row, flaws[row], bool(names))


def _is_aside(offer: _Offer) -> bool:
    """A name that is defined for use in another formula."""
    line = offer.line
    if offer.is_named or not line.links or not isinstance(line.links[0].result, Given) or not line.rows[0]:
        return False
    others = [trees.usual for other in line.work.lines if other is not line for trees in other.trees if trees]
    return line.chain.cue == "where" or any(line.rows[0].tree.text in tree.names() for tree in others)


def _foreign(work: Work, offer: _Offer) -> str | None:
    """A symbol that neither the statement nor the student defines. It may stand for something right."""
    tables = offer.row.reading.own.values()
    return next((name for name in tables if name not in work.setting.letters), None)


def _is_right(work: Work, offer: _Offer) -> bool:
    return not offer.flaw and work.compare(work.subject, offer.row)[1].kind == "holds"


def _is_rival(work: Work, other: _Offer, offer: _Offer) -> bool:
    """Another formula for the same thing, with another value."""
    stands_alone = not other.line.links and not offer.line.links
    is_alternative = (
        other.line.chain.formula.style == "display" or not other.line.chain.formula.before.strip()
    )
    may_be_meant = offer.is_named or (
        stands_alone and is_alternative and size(other.row) * 2 > size(offer.row)
    )
    return other is not offer and may_be_meant and not _is_right(work, other)


def _unread(part: FormulaPart, line: Line) -> Mark:
    row = line.chain.rows[line.rows.index(None)]
    return in_doubt(part, Finding("step_in_doubt", {"line": first_line(row)}))
