"""Formulas → chains: rows joined by relation signs, a = b ≤ c."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from checker.findings import Finding, FindingError
from checker.reading.cues import Cue, cue_of, ends_sentence
from checker.reading.formulas import Formula, find_formulas, macro_definitions
from checker.reading.nesting import depths, resolve_environments, unwrap_braces
from checker.reading.passage import Passage
from checker.reading.tokens import Token, tokenize

MAX_FORMULA = 20_000


@dataclass
class Row:
    formula: Formula
    sign: Token | None  # the relation that leads to this row; None for the head of a chain
    tokens: list[Token]
    detached: bool = False  # it goes on after prose or an equation number, so the row before is a guess
    problem: Finding | None = None  # why the formula could not be split into rows at all


@dataclass
class Chain:
    rows: list[Row]
    cue: Cue = ""
    before: str = ""  # the prose that leads to it
    listed: list[list[Token]] = field(default_factory=list)  # a and b in "a, b, c > 0"
    is_range: bool = False  # i = 1, 2, …, n
    implies: bool = False  # an arrow leads from it to the next chain

    @property
    def formula(self) -> Formula:
        return self.rows[0].formula

    @property
    def is_aside(self) -> bool:
        return self.is_range or (len(self.rows) == 2 and (self.cue == "where" or _declares(self.rows[1])))


def _declares(row: Row) -> bool:
    return row.sign is not None and (row.sign.text == "∈" or (row.sign.text in "<>≤≥≠" and len(row.tokens) == 1))


def read_chains(passages: Sequence[Passage]) -> list[Chain]:
    """Every statement in order. One with no relation sign is a chain of one row."""
    reader = _ChainReader()
    for formula in find_formulas(passages):
        try:
            reader.read(formula, tokens_of(formula))
        except FindingError as error:
            sign = Token("rel", "=", formula.start, formula.start + 1)
            reader.chains.append(Chain([Row(formula, None, []), Row(formula, sign, [], problem=error.finding)]))
    return reader.chains


def tokens_of(formula: Formula) -> list[Token]:
    text, start = formula.passage.text, formula.start
    if formula.end - start > MAX_FORMULA:
        raise FindingError("formula_too_long", limit=f"{MAX_FORMULA:,}")
    if formula.style == "unclosed" and re.search(r"[=<>]|\\[lg]e", text[start : formula.end]):
        raise FindingError("formula_unclosed")
    for _, end in macro_definitions(text, start, formula.end):
        start = min(end, formula.end)
    try:
        tokens = tokenize(text, start, formula.end, formula.vocabulary, plain=formula.style == "plain")
    except RecursionError:
        raise FindingError("too_deep") from None
    return unwrap_braces(resolve_environments(tokens))


def _pieces(tokens: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """The stretches between separators that stand outside all brackets, each after its separators."""
    separators: list[Token] = []
    piece: list[Token] = []
    padded = [*tokens, Token("sign", "row", 0, 0)]
    for index, (token, depth) in enumerate(zip(padded, [*depths(tokens), 0], strict=True)):
        starts_column = token.is_sign("&") and index > 0 and tokens[index - 1].is_sign("&")
        is_script = index > 0 and tokens[index - 1].is_sign("_", "^")
        separates = token.kind in ("text", "arrow") or token.is_sign("row", "gap", ",", ";", ".", ":")
        if depth or is_script or not (separates or starts_column):
            piece.append(token)
        elif any(not part.is_sign("&") for part in piece):
            yield separators, piece
            separators, piece = [token], []
        else:
            separators, piece = [*separators, token], []


def _is_label(tokens: list[Token]) -> bool:
    """An equation number such as (1) or {3}."""
    return [token.kind for token in tokens] == ["open", "num", "close"]


class _ChainReader:
    def __init__(self) -> None:
        self.chains: list[Chain] = []

    def read(self, formula: Formula, tokens: list[Token]) -> None:
        first = True
        for separators, piece in _pieces(tokens):
            aligned = any({a.kind, b.text} == {"rel", "&"} or {b.kind, a.text} == {"rel", "&"} for a, b in pairwise(piece))
            piece = [token for token, depth in zip(piece, depths(piece), strict=True) if depth or not token.is_sign("&")]
            if not first and _is_label(piece[:3]) and not any(token.is_sign("row") for token in separators):
                piece = piece[3:]
            if piece and not all(token.kind in ("open", "close", "text") for token in piece):
                self._add(formula, separators, self._rows(formula, piece), first, aligned)
                first = False

    def _rows(self, formula: Formula, piece: list[Token]) -> list[Row]:
        rows = [Row(formula, None, [])]
        for token, depth in zip(piece, depths(piece), strict=True):
            is_script = bool(rows[-1].tokens) and rows[-1].tokens[-1].is_sign("_", "^")
            if token.kind == "rel" and not depth and not is_script:
                rows.append(Row(formula, token, []))
            else:
                rows[-1].tokens.append(token)
        return rows

    def _add(self, formula: Formula, separators: list[Token], rows: list[Row], first: bool, aligned: bool) -> None:
        head, last = rows[0].tokens, self.chains[-1] if self.chains else None
        if last and last.rows[-1].formula.section != formula.section:
            last = None
        words = " ".join(token.text for token in separators if token.kind in ("text", "arrow"))
        after_prose = first and bool(formula.before.strip("\0> \t\n"))
        after_comma = not first and any(token.is_sign(",") for token in separators) and not words
        new_row = first or any(token.is_sign("row") for token in separators)

        if last and len(rows) > 1 and (not head or _is_label(head)):
            chain = self._open_chain(formula) if new_row else last
            if first and len(chain.rows) > 1 and not chain.rows[-1].tokens and not chain.rows[-1].problem:
                chain.rows.pop()  # the sign was typed at the end of one row and again before the next
            rows[1].detached = bool(head) or (after_prose and (formula.style != "display" or chain is not last))
            chain.rows += rows[1:]
        elif last and not after_prose and not words and not after_comma and _goes_on(last.rows[-1], rows, aligned):
            last.rows[-1].tokens += head
            last.rows += rows[1:]
        elif last and after_comma and not new_row and len(rows) == 1 and len(last.rows) == 2 and _counts(last):
            last.is_range = True
            last.rows[1].tokens += [separators[0], *head]
        else:
            before = (formula.before if first else "") + " " + words
            chain = Chain(rows, cue_of(before, formula.after if formula.style != "display" else ""), before)
            if last:
                self._relate(last, chain, separators, after_comma and not new_row)
            self.chains.append(chain)

    def _relate(self, last: Chain, chain: Chain, separators: list[Token], listed: bool) -> None:
        last.implies = any(token.kind == "arrow" for token in separators) and len(last.rows) > 1
        if listed and len(last.rows) == 1:
            chain.listed = [*last.listed, last.rows[0].tokens]
        same_sentence = not ends_sentence(chain.before) and len(chain.before.strip()) < 25
        inherits = listed or last.cue != "consequence" and (chain.formula.style != "display" or len(last.rows) == 1 or chain.formula is last.formula)
        if not chain.cue and same_sentence and inherits:
            under_constraints = bool(re.search(r"s ?\. ?t|subject", last.before))
            if listed or under_constraints or chain.formula is not last.formula or len(last.rows) == 1:
                chain.cue, chain.before = last.cue, last.before + chain.before
        if chain.cue == "consequence" and len(last.rows) == 1 and any(token.text == "→" for token in separators):
            chain.cue = ""

    def _open_chain(self, formula: Formula) -> Chain:
        """The chain that a row starting with a relation continues: the last one that is no aside."""
        recent = [chain for chain in self.chains[-12:] if chain.rows[-1].formula.section == formula.section]
        shown = [chain for chain in recent if chain.rows[-1].formula.style != "inline"]
        if formula.style == "display" and shown and formula.before.strip("\0> \t\n") and shown[-1].formula is not formula:
            recent = shown
        for previous, chain in reversed(list(pairwise(recent))):
            is_remark = len(chain.rows) == 1 and len(previous.rows) > 1 and not any(
                token.kind in ("big", "sign") for token in chain.rows[0].tokens
            )
            if not (chain.is_aside or is_remark) or chain.formula is not previous.rows[-1].formula:
                return chain
        return recent[0]


def _goes_on(last: Row, rows: list[Row], aligned: bool) -> bool:
    """Whether a piece continues the expression before it."""
    head = rows[0].tokens
    if not head or last.problem or last.formula.passage is not rows[0].formula.passage:
        return False
    if not last.tokens or last.tokens[-1].is_sign("+", "-", "·", "×", "*"):
        return last.formula is rows[0].formula or rows[0].formula.style == "display"
    if head[0].is_sign("-") and len(rows) > 1:
        return False
    if len(last.tokens) > 1 and last.tokens[0].kind == "big" and last.tokens[-1].kind == "close" and last.sign is None:
        return last.formula is rows[0].formula and all(depths(last.tokens)[3:-1])  # \max_w \quad f(w)
    return head[0].is_sign("+", "-", "·", "×", "*") and not aligned


def _counts(chain: Chain) -> bool:
    """Whether a chain starts like i = 1, so that what follows a comma lists more values."""
    head, row = chain.rows
    is_number = bool(row.tokens) and row.tokens[0].kind == "num" and len(row.tokens) == 1
    return chain.is_range or (len(head.tokens) <= 3 and is_number and row.sign == replace(row.sign or row.tokens[0], text="="))
