"""Other ways to take an answer, of which the student is given the best."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from checker.deciding.values.terms import ONE
from checker.marking.written.constants import new_constants, with_constants_solved
from checker.marking.written.form import symbols
from checker.marking.written.routes import find_route
from checker.marking.written.work import Learnt, Reading, Work
from checker.marking.written_parts import DerivationPart, FormulaPart
from checker.reading.chains import Chain
from checker.reading.tokenizing import tokenize
from checker.reading.tokens import Token
from checker.reading.tree import Node, number, ref
from checker.reading.vocabulary import Vocabulary


def other_readings(work: Work, part: FormulaPart | DerivationPart, learnt: Learnt) -> Iterator[Reading]:
    if work.worked_out_names():
        yield Reading(works_out_names=True)
    chains = [line.chain for line in work.lines]
    for spellings in (
        _marked_arguments(work),
        *(_own_letters(work, part.any_letter) if part.any_letter else ()),
    ):
        if spellings and list(_with_replaced(spellings, chains)) != chains:
            yield Reading(partial(_with_replaced, spellings))
    if isinstance(part, FormulaPart):
        return
    if not find_route(part, work, learnt).rows and (pair := _other_letter(work)):
        yield Reading(lambda chains: (_swapped(chain, *pair) for chain in chains))
    if work.subject.op == "rel" and (constants := new_constants(work)):
        yield Reading(lambda chains: with_constants_solved(chains, constants))
    allowed = map(work.setting.read, part.using or ())
    indices = {one.text: one.subs[0].text for one in allowed if one.subs and one.subs[0].text in "ijkn"}
    if any(_indexed(line.chain, indices) != line.chain for line in work.lines if line.links):
        yield Reading(lambda chains: (_indexed(chain, indices) for chain in chains))


def _own_letters(work: Work, symbol: str) -> Iterator[dict[str, str]]:
    """A letter that nobody defined stands for `symbol`, as α or α_x does for w_0 or w_0(x)."""
    name, marks = symbol.partition("(")[0], [node.text for node in work.setting.read(symbol).inputs]
    defined = work.setting.letters | {meaning.pattern.text for meaning in work.meanings if not meaning.choice}
    rows = [row for line in work.lines for row in line.read_rows]
    letters = sorted({node.text for row in rows for node in symbols(row, row.walk())} - defined)[:2]
    for letter in letters:
        marked = {
            f"{letter}{mark}": symbol for x in marks for mark in (f"_{x}", f"^{{({x})}}", f"_{{0,{x}}}")
        }
        yield {letter: name, f"{letter}_0": name} | marked
    yield {old: symbol for x in marks for old in (f"{name}^{x}", f"{name.partition('_')[0]}_{x}")}


def _marked_arguments(work: Work) -> dict[str, str]:
    """x_0 for x, where the start is written for one pair (x_0, y_0) in place of (x, y)."""
    letters = {
        node.text for call in work.subject.walk() if call.is_call for node in (*call.inputs, *call.given)
    }
    nodes = (node for line in work.lines for row in line.read_rows for node in row.tree.walk())
    marked = (node for node in nodes if node.op == "ref" and node.subs == (number(0),))
    return {
        f"{node.text}_0": node.text
        for node in marked
        if node.text in letters & work.scope.topics[0].variables.keys()
    }


def _with_replaced(spellings: Mapping[str, str], chains: list[Chain]) -> Iterator[Chain]:
    """Each key's tokens replaced by its value's, the longest first."""
    pairs = [(tokenize(old, Vocabulary()), tokenize(new, Vocabulary())) for old, new in spellings.items()]
    pairs.sort(key=lambda pair: -len(pair[0]))

    def respelt(tokens: list[Token]) -> Iterator[Token]:
        place = 0
        while place < len(tokens):
            same = ([tokens[place]], [tokens[place]])
            fitting = (
                pair for pair in pairs if _texts(tokens[place : place + len(pair[0])]) == _texts(pair[0])
            )
            old, new = next(fitting, same)
            start, end = tokens[place].start, tokens[place + len(old) - 1].end
            yield from (Token(token.kind, token.text, start, end) for token in new)
            place += len(old)

    for chain in chains:
        yield replace(chain, rows=[replace(row, tokens=list(respelt(row.tokens))) for row in chain.rows])


def _texts(tokens: list[Token]) -> list[tuple[str, str]]:
    return [(token.kind, token.text) for token in tokens]


def _other_letter(work: Work) -> tuple[str, str] | None:
    """A letter of the start, and one that stands in its place: z and x, if σ′(x) is written for σ′(z)."""
    stated = work.subject.names()
    for names in (row.tree.names() for line in work.lines for row in line.read_rows):
        lost, new = stated - names, names - stated
        if len(lost) == len(new) == 1 and names & stated:
            # w^T H w is only a case of v^T H v, since H depends on w.
            taken = _unknowns(work, work.subject) - _unknowns(work, ref(min(lost)))
            if taken.isdisjoint(new):
                return min(lost), min(new)
    return None


def _unknowns(work: Work, tree: Node) -> set[str]:
    tensor = work.setting.probe(tree).tensor
    return {table.name for table in tensor.at(*[ONE] * tensor.rank).tables} if tensor else set()


def _swapped(chain: Chain, one: str, other: str) -> Chain:
    letters = {one: other, other: one}

    def respelt(token: Token) -> Token:
        return token.as_a("name", letters.get(token.text, token.text)) if token.kind == "name" else token

    return replace(chain, rows=[replace(row, tokens=list(map(respelt, row.tokens))) for row in chain.rows])


def _indexed(chain: Chain, indices: dict[str, str]) -> Chain:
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
