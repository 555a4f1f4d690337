"""Other ways to take an answer, of which the student is given the best."""

from collections.abc import Callable, Iterator
from functools import partial

from checker.marking.written.constants import new_constants, with_constants_solved
from checker.marking.written.form import symbols
from checker.marking.written.respelling import (
    along,
    closed_by,
    indexed,
    is_differential,
    replaced,
    swapped,
    unmarked,
)
from checker.marking.written.routes import find_route
from checker.marking.written.work import Learnt, Variant, Work
from checker.marking.written_parts import DerivationPart, FormulaPart
from checker.reading.chains import Chain
from checker.reading.cues import recognises
from checker.reading.printing import latex
from checker.reading.tree import ref

_MOST_LETTERS = 2  # each costs a marking


def other_variants(work: Work, part: FormulaPart | DerivationPart, learnt: Learnt) -> Iterator[Variant]:
    if work.judged.worked_out_names():
        yield Variant(works_out_names=True)
    for spellings in _own_letters(work, part.any_letter) if part.any_letter else ():
        yield _each_chain(partial(replaced, spellings=spellings))
    if isinstance(part, FormulaPart):
        return
    if (
        part.goal
        and work.subject.op != "rel"
        and work.lines
        and recognises(work.lines[-1].chain.formula.after)
    ):
        yield Variant(partial(closed_by, goal=part.goal))
    if marked := _marked_arguments(work):
        yield _each_chain(partial(unmarked, marked=marked))
    if not find_route(part, work, learnt).rows and (pair := _other_letter(work)):
        yield Variant(lambda chains: (swapped(chain, *pair) for chain in chains))
    if work.subject.op == "rel" and (constants := new_constants(work)):
        yield Variant(lambda chains: with_constants_solved(chains, constants))
    if work.subject.op == "derivative" and any(is_differential(line.chain) for line in work.lines):
        used = {token.text for line in work.lines for row in line.chain.rows for token in row.tokens}
        for letter in sorted(set("uv") - used - work.setting.letters)[-1:]:
            yield _each_chain(partial(along, variable=latex(work.subject.args[-1]), direction=letter))
    allowed = map(work.setting.read, part.using or ())
    indices = {one.text: one.subs[0].text for one in allowed if one.subs and one.subs[0].text in "ijkn"}
    if any(indexed(line.chain, indices) != line.chain for line in work.lines if line.steps):
        yield Variant(lambda chains: (indexed(chain, indices) for chain in chains))


def _each_chain(respell: Callable[[Chain], Chain]) -> Variant:
    return Variant(partial(map, respell))


def _own_letters(work: Work, symbol: str) -> Iterator[dict[str, str]]:
    """The answer's spellings of `symbol`: α or α_x for w_0(x) if nobody defined α, and w_0^x or w_x."""
    name, arguments = symbol.partition("(")[0], [node.text for node in work.setting.read(symbol).inputs]
    own = {one.name.text for one in work.judged.definitions if not one.is_wrong_result}
    rows = [row for line in work.lines for row in line.read_rows]
    letters = {node.text for row in rows for node in symbols(row, row.walk())}
    for letter in sorted(letters - work.setting.letters - own)[:_MOST_LETTERS]:
        marks = (mark for x in arguments for mark in (f"_{x}", f"^{{({x})}}", f"_{{0,{x}}}"))
        yield {letter: name, f"{letter}_0": name} | {letter + mark: symbol for mark in marks}
    spellings = {old: symbol for x in arguments for old in (f"{name}^{x}", f"{name.partition('_')[0]}_{x}")}
    if any(replaced(line.chain, spellings) != line.chain for line in work.lines):
        yield spellings


def _marked_arguments(work: Work) -> dict[str, str]:
    """x_0 → x and y_0 → y, if the start's P(y|x) is written for one pair, as P(y_0|x_0) or P(y′|x′)."""
    for call in (node for node in work.subject.walk() if node.op == "ref" and node.given):
        letters = [latex(node) for node in (*call.inputs, *call.given)]
        nodes = (node for line in work.lines for row in line.read_rows for node in row.tree.walk())
        for node in (node for node in nodes if node.op == "ref" and node.text == call.text):
            written = [latex(argument).replace("_{0}", "_0") for argument in (*node.inputs, *node.given)]
            if any(written == [letter + mark for letter in letters] for mark in ("_0", "'")):
                return dict(zip(written, letters, strict=True))
    return {}


def _other_letter(work: Work) -> tuple[str, str] | None:
    """A letter of the start, and one that stands in its place: z and x, if σ′(x) is written for σ′(z)."""
    stated = work.subject.names()
    for names in (row.tree.names() for line in work.lines for row in line.read_rows):
        lost, new = stated - names, names - stated
        if len(lost) == len(new) == 1 and names & stated:
            # w^T H w is only a case of v^T H v, since H depends on w.
            taken = work.setting.probe(work.subject).unknowns - work.setting.probe(ref(min(lost))).unknowns
            if taken.isdisjoint(new):
                return min(lost), min(new)
    return None
