"""Other ways to take an answer, of which the student is given the best."""

from collections.abc import Iterator
from dataclasses import replace

from checker.deciding.values.terms import ONE
from checker.marking.written.constants import new_constants, with_constants_solved
from checker.marking.written.routes import find_route
from checker.marking.written.work import Learnt, Reading, Work
from checker.marking.written_parts import DerivationPart, FormulaPart
from checker.reading.chains import Chain
from checker.reading.tokens import Token
from checker.reading.tree import Node, ref


def other_readings(work: Work, part: FormulaPart | DerivationPart, learnt: Learnt) -> Iterator[Reading]:
    if work.worked_out_names():
        yield Reading(works_out_names=True)
    if isinstance(part, FormulaPart):
        return
    if not find_route(part, work, learnt).rows and (pair := _other_letter(work)):
        yield Reading(lambda chains: (_swapped(chain, *pair) for chain in chains))
    if work.subject.op == "rel" and (constants := new_constants(work)):
        yield Reading(lambda chains: with_constants_solved(chains, constants))
    symbols = map(work.setting.read, part.using or ())
    indices = {one.text: one.subs[0].text for one in symbols if one.subs and one.subs[0].text in "ijkn"}
    if any(_indexed(line.chain, indices) != line.chain for line in work.lines if line.links):
        yield Reading(lambda chains: (_indexed(chain, indices) for chain in chains))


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
