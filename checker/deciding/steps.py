"""A judged link → the step that reports show."""

from checker.deciding.counterexample import counterexample
from checker.deciding.curves import curves
from checker.deciding.judge import Link
from checker.deciding.statements import Given
from checker.deciding.trial import Outcome
from checker.findings import Finding, Step, Verdict
from checker.reading.chains import Chain
from checker.reading.cursor import UnreadError
from checker.reading.printing import latex, relation_latex
from checker.reading.rows import Trees


def verdict_of(link: Link) -> tuple[Verdict, Finding]:
    result = link.result
    if isinstance(result, Given):
        return "given", Finding(result.code)
    if isinstance(result, UnreadError):
        return "wrong" if result.finding.code == "empty_sum" and result is link.right else "unread", result.finding
    if result.kind == "unsure":
        assert result.finding is not None
        return "undecided", result.finding
    if result.kind == "fails":
        is_equality = result.relation is not None and result.relation.sign == "="
        return "wrong", result.finding or Finding("does_not_follow" if result.conditional else "differs" if is_equality else "fails")
    assert result.reading is not None and link.claim is not None
    if link.carried or result.carried:
        return "right", Finding("carried")
    if result.reading.shorthand:
        return "loose", Finding(result.reading.shorthand[0])
    if result.conditional and not (link.claim.derived or link.claim.stands_alone):
        return "undecided", Finding("only_under_conditions")
    return "right", Finding("follows" if result.conditional else "holds")


def to_step(chain: Chain, number: int, link: Link, is_first: bool) -> Step:
    row, result = link.row, link.result
    assert row.sign is not None
    passage, head = row.formula.passage, chain.rows[0]
    starts_at_head = is_first and head.tokens and head.formula is row.formula
    start = head.tokens[0].start if starts_at_head else row.sign.start
    end = max([row.sign.end, *(token.end for token in row.tokens)]) if not row.problem else min(row.formula.end, start + 200)
    start, end = widened(passage.text, start, end, row.formula.start, row.formula.end)
    verdict, finding = verdict_of(link)
    step = Step(
        line=passage.position(row.sign.start)[0],
        cell=passage.cell,
        chain=number,
        source=passage.text[start:end],
        source_span=passage.span(start, end),
        reading=_reading(link),
        verdict=verdict,
        code=finding.code,
        values=finding.values,
        remarks=list(link.conventions),
    )
    if any(isinstance(side, Trees) and side.mended for side in (link.right, link.left)[: 1 + is_first]):
        step.remarks.append(Finding("bracket_mended"))
    if isinstance(result, UnreadError):
        step.span = passage.span(result.token.start, result.token.end)
        step.values = step.values | {"found": passage.text[result.token.start : result.token.end]}
    elif verdict == "wrong" and isinstance(result, Outcome):
        step.span = passage.span(*widened(passage.text, row.tokens[0].start, row.tokens[-1].end, row.sign.end, end))
        if result.reading and result.relation and result.witness:
            step.counterexample = counterexample(result.reading, result.relation, result.witness)
            step.curves = None if result.conditional else curves(result.relation, result.witness, result.reading.spelt)
    return step


def widened(text: str, start: int, end: int, low: int, high: int) -> tuple[int, int]:
    """A span, grown over the decoration that belongs to it: a \\left before it, the brace that closes it."""
    for command in (r"\left", r"\big", r"\Big", r"\bigl", r"\Bigl", r"\bigg", r"\Bigg"):
        if text[low:start].rstrip().endswith(command):
            start = text.rindex(command, low, start)
    while text.count("{", start, end) - text.count(r"\{", start, end) > text.count("}", start, end) - text.count(r"\}", start, end):
        closing = text.find("}", end, high)
        if closing < 0:
            break
        end = closing + 1
    return start, end


def _reading(link: Link) -> str:
    assert link.row.sign is not None
    choices = link.result.reading.choices if isinstance(link.result, Outcome) and link.result.reading else {}
    sides = []
    for name, side in (("left", link.left), ("right", link.right)):
        trees = getattr(link.claim, name) if link.claim else side.trees if isinstance(side, Trees) else ()
        sides.append(latex(trees[min(int(choices.get(name, 0)), len(trees) - 1)]) if trees else r"\ldots")
    return f" {relation_latex(link.claim.sign if link.claim else link.row.sign.text)} ".join(sides)
