"""A chain with some of its symbols written otherwise. Each new token keeps the place of the old."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from checker.reading.chains import Chain
from checker.reading.tokenizing import tokenize
from checker.reading.tokens import Token
from checker.reading.vocabulary import Vocabulary


def replaced(chain: Chain, spellings: Mapping[str, str]) -> Chain:
    """With each key's LaTeX replaced by its value's, the longest first."""
    spellings = {**spellings, **{re.sub(r"([_^])(\w)", r"\1{\2}", old): spellings[old] for old in spellings}}
    olds = sorted(spellings, key=lambda old: -len(_words(old)))

    def respelt(tokens: list[Token]) -> Iterator[Token]:
        words, place = [(token.kind, token.text) for token in tokens], 0
        while place < len(tokens):
            old = next((old for old in olds if words[place : place + len(_words(old))] == _words(old)), None)
            if old is None:
                yield tokens[place]
                place += 1
            else:
                start, place = tokens[place].start, place + len(_words(old))
                yield from (Token(*word, start, tokens[place - 1].end) for word in _words(spellings[old]))

    return replace(chain, rows=[replace(row, tokens=list(respelt(row.tokens))) for row in chain.rows])


@lru_cache(maxsize=256)
def _words(latex: str) -> list[tuple[str, str]]:
    return [(token.kind, token.text) for token in tokenize(latex, Vocabulary())]


def unmarked(chain: Chain, marked: Mapping[str, str]) -> Chain:
    """With x for x_0, if it has one. Its own x, which may be summed over, then becomes x′."""
    present = {old: new for old, new in marked.items() if replaced(chain, {old: new}) != chain}
    primed = {x: f"{x}'" for x in present.values()} | {f"_{x}": f"_{{{x}'}}" for x in present.values()}
    return replaced(chain, present | primed)


def swapped(chain: Chain, one: str, other: str) -> Chain:
    letters = {one: other, other: one}

    def respelt(token: Token) -> Token:
        return token.as_a("name", letters.get(token.text, token.text)) if token.kind == "name" else token

    return replace(chain, rows=[replace(row, tokens=list(map(respelt, row.tokens))) for row in chain.rows])


def closed_by(chains: list[Chain], goal: str) -> list[Chain]:
    """With "= goal" after the last row."""
    if not chains or not (row := chains[-1].rows[-1]).tokens:
        return chains
    place = row.tokens[0].start, row.tokens[-1].end
    closing = replace(
        row, sign=Token("rel", "=", *place), tokens=[Token(*word, *place) for word in _words(goal)]
    )
    return [*chains[:-1], replace(chains[-1], rows=[*chains[-1].rows, closing])]


def is_differential(chain: Chain) -> bool:
    """As in dL = …"""
    head = chain.rows[0].tokens
    return len(head) > 1 and head[0].text == "d" and head[1].kind == "name"


def along(chain: Chain, variable: str, direction: str) -> Chain:
    """A calculation in differentials as one in slopes: dw is a direction u, and dL is ∇L·u."""
    if not is_differential(chain):
        return chain
    spellings = {}
    for tokens in (row.tokens for row in chain.rows):
        for place, (first, second) in enumerate(pairwise(tokens)):
            if first.text == "d" and second.kind == "name":
                script = [token.text for token in tokens[place + 2 : place + 4]]
                name = second.text + ("".join(script) if script[:1] == ["_"] else "")
                spellings[f"d {name}"] = rf"((\nabla_{{{variable}}} {name}) \cdot {direction})"
    return replaced(chain, spellings | {f"d {variable}": direction})


def indexed(chain: Chain, indices: dict[str, str]) -> Chain:
    """A calculation for one sample, in x and y, as one in x_i and y_i."""
    if any(token.text in indices.values() for row in chain.rows for token in row.tokens):
        return chain

    def respelt(tokens: list[Token]) -> Iterator[Token]:
        for place, token in enumerate(tokens):
            is_bare = not any(after.is_sign("_") for after in tokens[place + 1 : place + 2])
            if token.kind == "name" and token.text in indices and is_bare:
                name = (token, token.as_a("sign", "_"), token.as_a("name", indices[token.text]))
                yield from (token.as_a("open", "{"), *name, token.as_a("close", "{"))
            else:
                yield token

    return replace(chain, rows=[replace(row, tokens=list(respelt(row.tokens))) for row in chain.rows])
