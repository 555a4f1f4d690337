"""The numbers in an answer, each with the name that it is given: in a formula, a sentence or a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise

from checker.deciding.judge import Link, read_row
from checker.deciding.scope import Scope
from checker.deciding.statements import Given
from checker.marking.answer import Answer
from checker.marking.written.amounts import Amount, amount_of
from checker.marking.written.value_names import Name, name_in
from checker.reading.chains import Chain, Row, bare_chains, read_chains
from checker.reading.nesting import depths
from checker.reading.rows import Trees
from checker.reading.tokens import Token
from checker.reading.tree import Node

_EQUALS = ("=", "≈", ":=", "≡", "←")
_ALTERNATIVE = re.compile(r"(?:\bor|\bmaybe|\bperhaps|或者?是?|还是)\W*$")
_CELL_BORDER = re.compile(r"\$[^$]*\$|\([^()]*\)|\\\||(\|)")


@dataclass(eq=False)
class Stated:
    chain: Chain
    names: list[Name] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    is_unread: bool = False  # its last row was not understood
    is_about_something: bool = False  # its head is an expression that is no name and no number

    @property
    def is_alternative(self) -> bool:
        return bool(_ALTERNATIVE.search(self.chain.before))

    @property
    def place(self) -> tuple[int, int, int]:
        """The cell, line and column where it starts."""
        row = self.chain.rows[0]
        passage = row.formula.passage
        return passage.cell or 0, *passage.position(row.tokens[0].start if row.tokens else row.formula.start)


def stated_values(scope: Scope, answer: Answer) -> list[Stated]:
    scope = scope.copy()
    chains = [
        *read_chains(answer.passages),
        *(piece for chain in bare_chains(answer.passages) for piece in _listed(chain)),
    ]
    found = [stated for chain in chains for run in _equalities(chain) for stated in _read(scope, run)]
    found.sort(key=lambda stated: stated.place)
    _name_cells(found)
    for before, stated in pairwise(found):
        if not stated.names and not stated.is_about_something and _goes_with(before, stated):
            stated.names = before.names
    return found


def _listed(chain: Chain) -> Iterator[Chain]:
    """One chain for each item of "0.9, 0.7, 0.4"."""
    (row,) = chain.rows
    items: list[list[Token]] = [[]]
    for token, depth in zip(row.tokens, depths(row.tokens), strict=True):
        if token.is_sign(",", ";") and not depth:
            items.append([])
        else:
            items[-1].append(token)
    for place, tokens in enumerate(filter(None, items)):
        yield replace(chain, rows=[replace(row, tokens=tokens)], before="" if place else chain.before)


def _equalities(chain: Chain) -> Iterator[Chain]:
    """The runs of equal rows in a chain. A mere bound, as in "… < 0.5", states no value."""
    starts = [place for place, row in enumerate(chain.rows) if not row.sign or row.sign.text not in _EQUALS]
    for start, stop in pairwise([*starts, len(chain.rows)]):
        if stop - start > 1 or len(starts) == 1:
            yield replace(chain, rows=chain.rows[start:stop])


def _read(scope: Scope, chain: Chain) -> Iterator[Stated]:
    rows = [row for row in chain.rows if row.tokens or row.problem]
    sides = [read_row(scope, _without_percent(row)) for row in rows]
    trees = [side.usual if isinstance(side, Trees) else None for side in sides]
    links = [
        Link(row, left, right, Given("value") if isinstance(right, Trees) else right)
        for row, left, right in zip(rows[1:], sides, sides[1:], strict=False)
    ]
    amounts = [tree and amount_of(scope, tree) for tree in trees]
    names = [
        name
        for row, amount in zip(rows, amounts, strict=True)
        if not amount and (name := name_in(row.tokens))
    ]
    vectors = [items for tree in trees if tree and (items := _entries(tree))]
    if vectors and amount_of(scope, vectors[-1][0]):
        yield from _entry_by_entry(scope, Stated(chain, names, links=links), rows[0], vectors)
        return
    is_unread = (
        bool(trees)
        and trees[-1] is None
        and not name_in(rows[-1].tokens)
        and (bool(links) or chain.formula.style != "plain")
    )
    is_about_something = bool(rows) and not names and not amounts[0] and not is_unread
    if (
        trees and trees[0] and trees[0].is_letter and any(amounts) and trees[0].text.islower()
    ):  # u = …, then log u
        scope.define(
            trees[0], tuple(tree for tree, amount in zip(trees, amounts, strict=True) if tree and amount)[:1]
        )
    yield Stated(chain, names, [amount for amount in amounts if amount], links, is_unread, is_about_something)


def _without_percent(row: Row) -> Row:
    """42.56% as 0.4256, which keeps the count of its decimals."""
    digits = [token for token in row.tokens if not token.is_sign("%")]
    if len(digits) != 1 or digits[0].kind != "num":
        return row
    is_percent = re.match(r" ?\\?%", row.formula.passage.text[digits[0].end : digits[0].end + 3])
    text = f"{Decimal(digits[0].text).scaleb(-2):f}"
    return replace(row, tokens=[digits[0].as_a("num", text)]) if is_percent else row


def _entries(tree: Node) -> tuple[Node, ...]:
    tree = tree.args[0] if tree.op == "transpose" else tree
    if tree.op == "matrix":
        return tuple(entry for row in tree.args for entry in row.args)
    return tree.args if tree.op == "tuple" else ()


def _entry_by_entry(
    scope: Scope, whole: Stated, head: Row, vectors: Sequence[tuple[Node, ...]]
) -> Iterator[Stated]:
    """δ = (…), or (δ_1, δ_2) = (…)."""
    for place in range(len(vectors[-1])):
        entries = [vector[place] for vector in vectors if len(vector) == len(vectors[-1])]
        amounts = [amount for entry in entries if (amount := amount_of(scope, entry))]
        own = name_in([token for token in head.tokens if entries[0].start <= token.start < entries[0].end])
        names = [name.with_mark(str(place + 1)) for name in whole.names] or ([own] if own else [])
        yield replace(whole, names=names, amounts=amounts, links=[] if place else whole.links)


def _goes_with(before: Stated, stated: Stated) -> bool:
    """Whether a number belongs to the name before it, as in "$δ_1$ is about 0.13" and "… = 0.4 or 0.6"."""
    if _cell(stated) is not None:
        return False
    if before.amounts:
        return stated.is_alternative
    is_left_open = not before.chain.rows[-1].tokens or stated.chain.before.strip().endswith((":", "："))
    return before.place[:2] == stated.place[:2] or is_left_open


def _cell(stated: Stated) -> int | None:
    """Its column, if it stands in a table."""
    passage, (_, line, column) = stated.chain.formula.passage, stated.place
    text = passage.text.split("\n")[line - passage.first_line]
    borders = [found.start() for found in _CELL_BORDER.finditer(text) if found[1]]
    return sum(border < column - 1 for border in borders) if len(borders) > 1 else None


def _name_cells(found: Sequence[Stated]) -> None:
    """A number in a table is named by the label of its row, the heading of its column, or both."""
    cells = [(stated, column) for stated in found if (column := _cell(stated)) is not None]
    headings: dict[int, Name] = {}
    label: Name | None = None
    previous = (0, -9)
    for stated, column in cells:
        cell, line, _ = stated.place
        if (cell, line) != previous:
            label = None
            headings = headings if cell == previous[0] and line - previous[1] <= 2 else {}
        previous = (cell, line)
        if stated.names:
            label = label or stated.names[0]
            if not stated.amounts and column > 1:
                headings[column] = stated.names[0]
            if column == 1:
                headings.setdefault(column, stated.names[0])
        elif (
            stated.amounts
            and column == 1
            and headings.get(1, Name((), frozenset())).stem in (("i",), ("k",), ())
        ):
            label = Name((), frozenset({f"{stated.amounts[-1].value:g}"}))
            stated.is_about_something = bool(headings)
        elif stated.amounts:
            heading = headings.get(column)
            label_here = label if column > 1 else None
            both = [label_here | heading, heading | label_here] if label_here and heading else []
            stated.names = both or [name for name in (label_here, heading) if name]
