"""Equations with a constant that is yet to be found, as in P = C exp(s) and log P = s + const."""

from collections.abc import Iterator
from dataclasses import replace

from checker.marking.written.work import Work
from checker.reading.chains import Chain, Row
from checker.reading.nesting import depths
from checker.reading.tokenizing import tokenize
from checker.reading.tokens import shape_of
from checker.reading.vocabulary import Vocabulary


def new_constants(work: Work) -> dict[int, str]:
    """Each symbol that left an equation undecided, by the number of the chain that brings it in."""
    first: dict[str, int] = {}
    for number, line in enumerate(work.lines):
        reason = line.steps[0].reason if line.signs == ["="] else None
        if reason and reason.code == "symbol_new":
            first.setdefault(reason.values["name"].partition("_")[0].partition("(")[0], number)
    return {number: name for name, number in first.items()}


def with_constants_solved(chains: list[Chain], constants: dict[int, str]) -> Iterator[Chain]:
    """Such an equation claims that its sides are proportional, and defines the constant for later rows."""
    for number, chain in enumerate(chains):
        yield from _solved(chain, constants[number]) if number in constants else [chain]


def _solved(chain: Chain, constant: str) -> list[Chain]:
    left, right = chain.rows
    tokens = right.tokens
    places = [n for n, depth in enumerate(depths(tokens)) if tokens[n].text == constant and not depth]
    if len(places) != 1 or right.sign is None:
        return [chain]
    start, end = places[0], tokens[-1]
    tail = shape_of(tokens[start + 1 :])
    stop = start + 1 + next((len(one) for one in ("(a)", "_a", "_{a}") if tail.startswith(one)), 0)
    if not start and tokens[stop:]:
        unknown, rest = left.tokens, tokens[stop + tokens[stop].is_sign("·", "×") :]
        shape, value = "B", "(A)/(B)"
    elif start > 1 and tokens[start - 1].is_sign("+") and not tokens[stop:] and left.tokens[0].text == "log":
        # The brace keeps the logarithm's place, so that the step is quoted whole.
        unknown = [left.tokens[0].as_a("open", "{"), *left.tokens[1:], left.tokens[-1].as_a("close", "{")]
        rest, shape, value = tokens[: start - 1], r"\exp(B)", r"\log((A)/\exp(B))"
    else:
        return [chain]

    def filled(template: str) -> Row:
        parts = {"A": unknown, "B": rest}
        words = tokenize(template, Vocabulary())
        found = [one for word in words for one in parts.get(word.text, [end.as_a(word.kind, word.text)])]
        return replace(right, tokens=found)

    claim = [replace(left, tokens=unknown), replace(filled(shape), sign=right.sign.as_a("rel", "∝"))]
    definition = [replace(left, tokens=tokens[start:stop]), filled(value)]
    return [replace(chain, rows=claim), Chain(definition)]
