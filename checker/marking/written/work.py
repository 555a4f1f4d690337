"""An answer's chains, judged in the setting of its part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from checker.deciding.claims import Claim
from checker.deciding.judge import Link, read_row
from checker.deciding.proofread import judge_chains
from checker.deciding.scope import Condition, Scope
from checker.deciding.statements import Given, name_of, standing
from checker.deciding.steps import to_step, verdict_of
from checker.deciding.trial import Outcome, check
from checker.findings import Step
from checker.marking.answer import Answer
from checker.marking.written.bare import bare_chains
from checker.marking.written.probe import Probe
from checker.marking.written.setting import Setting
from checker.reading.chains import Chain, Row, read_chains
from checker.reading.passage import Passage
from checker.reading.rows import Trees
from checker.reading.tokens import Token
from checker.reading.tree import Node, free_names, ref
from checker.topics.meanings import Meaning

EQUALS = ("=", "≡", ":=", "=:")


@dataclass(frozen=True)
class Learnt:
    """What a student's earlier parts leave to the later ones."""

    meanings: tuple[Meaning, ...] = ()  # their own names, and their wrong results
    results: tuple[Node, ...] = ()


@dataclass(eq=False)
class Line:
    """A chain with its verdicts."""

    work: "Work"
    chain: Chain
    links: list[Link]

    @cached_property
    def trees(self) -> list[Trees | None]:
        sides = [self.links[0].left, *(link.right for link in self.links)] if self.links else []
        sides = sides or [read_row(self.work.scope, self.chain.rows[0])]
        return [side if isinstance(side, Trees) else None for side in sides]

    @cached_property
    def rows(self) -> list[Probe | None]:
        """Each row as the engine understood it; None if it was not read."""
        rows = []
        for place, trees in enumerate(self.trees):
            result = self.links[place - 1].result if place else None
            choices = result.reading.preset if isinstance(result, Outcome) and result.reading else {}
            tree = trees.trees[min(int(choices.get("right", 0)), len(trees.trees) - 1)] if trees else None
            rows.append(Probe(self.work.scope, self.work.setting.scope, tree, choices) if tree else None)
        return rows

    @property
    def signs(self) -> list[str]:
        """The sign before each row but the first; empty where a chain sets what it found to 0."""
        return [
            "" if (link.result == Given("condition") and place) or not link.row.sign else link.row.sign.text
            for place, link in enumerate(self.links)
        ]

    @property
    def verdicts(self) -> list[str]:
        return [verdict_of(link)[0] for link in self.links]

    @property
    def is_doubtful(self) -> bool:
        return not {"unread", "undecided"}.isdisjoint(self.verdicts)


class Work:
    """`subject` is the LaTeX of the target or start, which an answer that begins with `=` leaves out."""

    def __init__(self, setting: Setting, answer: Answer, subject: str, learnt: Learnt) -> None:
        self.setting, self.answer = setting, answer
        self.subject = setting.read(subject)
        chains = read_chains(answer.passages)
        if chains and not chains[0].rows[0].tokens and not chains[0].rows[-1].problem:
            chains[0].rows[0] = read_chains([Passage(f"$${subject}$$")])[0].rows[0]
        if not any(chain.rows[1:] for chain in chains):
            chains += bare_chains(answer.passages)
        scope = setting.scope.copy()
        if self.subject.op == "rel":
            scope.assume(Condition(self.subject.args[0], self.subject.args[1], 0))
        self.conditions = list(scope.contexts)
        named = self._free_names(scope, chains, learnt)
        for chain in chains if scope.contexts else ():
            chain.cue = chain.cue or "consequence"
        judged = dict(judge_chains(scope, chains))
        self.lines = [Line(self, chain, judged[number]) for number, chain in enumerate(chains)]
        for number in named:
            judged[number][0].result = Given("definition")
        self.meanings = tuple(
            meaning
            for name, meanings in scope.meanings.items()
            for meaning in meanings
            if meaning not in setting.scope.meanings.get(name, ()) and meaning.choice != "values"
        )
        # Results are compared under the statement and the student's names, not under what they assumed.
        self.scope = setting.scope.copy()
        self.scope.shapes = scope.shapes
        _restore(self.scope, [meaning for meaning in self.meanings if not meaning.choice])

    def _free_names(self, scope: Scope, chains: Sequence[Chain], learnt: Learnt) -> list[int]:
        """Let the student define what the statement does not use, even if the topic has a meaning for it.

        Names from earlier parts stay until they are defined anew. Returns the chains that define.
        """
        heads = {chain.rows[0].tokens[0].text for chain in chains if _equates(chain) and _name(scope, chain)}
        _restore(scope, [m for m in learnt.meanings if m.choice or m.pattern.text not in heads])
        named, seen = [], set()
        for number, chain in enumerate(chains):
            name = _name(scope, chain) if _equates(chain) else None
            if (
                name is None
                or (name.text, len(name.subs)) in seen
                or standing(scope, name) in ("new", "firm", "own")
            ):
                continue
            seen.add((name.text, len(name.subs)))
            body = read_row(scope, chain.rows[1])
            if not isinstance(body, Trees) or name.text in body.usual.names() or not free_names(body.usual):
                continue
            if name.text not in self.setting.letters or Probe(scope, scope, name).tensor is None:
                scope.define(name, body.trees)
                named.append(number)
        return named

    def probe(self, tree: Node) -> Probe:
        return Probe(self.scope, self.setting.scope, tree)

    def compare(self, stated: Node, row: Probe) -> tuple[Claim, Outcome]:
        """Whether a row equals a formula of the statement's, or is its general entry."""
        claims = [
            Claim((tree,), "=", (row.tree,), derived=bool(self.scope.contexts))
            for tree in _entries(stated, row)
        ]
        outcomes = []
        for claim in claims:
            self.scope.budget.refill()
            outcomes.append(check(self.scope, claim))
            if outcomes[-1].kind == "holds":
                return claim, outcomes[-1]
        return claims[0], outcomes[0]

    def show(self, line: Line, row: Probe, claim: Claim, outcome: Outcome) -> None:
        """Put a comparison in place of the step that leads to the row, for the student to see."""
        place = line.rows.index(row)
        written = line.chain.rows[place]
        if written.sign is None:
            start = written.tokens[0].start
            written = replace(written, sign=Token("rel", "=", start, start))
        link = Link(written, Trees(claim.left), Trees(claim.right), outcome, claim)
        line.links[max(place - 1, 0) : place] = [link]

    def steps(self, prove: bool) -> list[Step]:
        return [
            to_step(line.chain, number, link, is_first=place == 0)
            for number, line in enumerate(self.lines)
            for place, link in enumerate(line.links)
        ]


def _restore(scope: Scope, meanings: Sequence[Meaning]) -> None:
    for meaning in meanings:
        scope.meanings.setdefault(meaning.pattern.text, []).append(meaning)


def _equates(chain: Chain) -> bool:
    sign = chain.rows[1].sign if chain.rows[1:] else None
    return sign is not None and sign.text in ("=", ":=", "≡") and not chain.is_range


def _name(scope: Scope, chain: Chain) -> Node | None:
    head = read_row(scope, chain.rows[0])
    return name_of(scope, head.usual) if isinstance(head, Trees) else None


def _entries(stated: Node, row: Probe) -> Iterator[Node]:
    yield stated
    if row.tensor is not None and not row.tensor.rank:
        letters = sorted(str(letter) for letter in row.tensor.at().free)
        for order in permutations(letters) if 0 < len(letters) <= 2 else ():
            yield Node("index", "", (stated, *map(ref, order)))


def first_line(row: Row) -> str:
    """The line of the file on which a row stands, for a message."""
    return str(row.formula.passage.position(row.tokens[0].start if row.tokens else row.formula.start)[0])
