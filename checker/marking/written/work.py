"""An answer's chains, judged in the setting of its part."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from checker.deciding.judging.judge import Link, read_row
from checker.deciding.judging.statements import Given, name_of
from checker.deciding.meaning.scope import Condition, Scope
from checker.deciding.steps import to_step, verdict_of
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.outcome import Outcome, unsure
from checker.deciding.trying.trial import check
from checker.findings import Finding, Step
from checker.marking.answer import Answer
from checker.marking.written.form import size
from checker.marking.written.judging import judge, restore
from checker.marking.written.pieces import has_derivative
from checker.marking.written.probe import Probe
from checker.marking.written.setting import Setting
from checker.reading.chains import Chain, Row, bare_chains, read_chains
from checker.reading.cues import ends_in_since, ends_sentence, refers_back
from checker.reading.cursor import UnreadError
from checker.reading.passage import Passage
from checker.reading.rows import Trees
from checker.reading.tokens import Token
from checker.reading.tree import Node, ref
from checker.topics.meanings import Meaning

EQUALS = ("=", "≡", ":=", "=:")
_REMARK_SIZE = 4  # a longer side is a formula that was worked out, not a case
DOUBTS = frozenset(("unread", "undecided"))


@dataclass(frozen=True)
class Learnt:
    """What a student's earlier parts leave to the later ones."""

    meanings: tuple[Meaning, ...] = ()  # their own names, and their wrong results
    results: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Variant:
    """A way to take an answer."""

    respell: Callable[[list[Chain]], Iterable[Chain]] | None = None
    works_out_names: bool = False  # a name stands for what the student simplified it to


@dataclass(eq=False)
class Line:
    """A chain with its verdicts."""

    work: "Work"
    chain: Chain
    links: list[Link]
    is_remark: bool = False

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
            rows.append(self.work.probe(tree, choices) if tree else None)
        return rows

    @property
    def read_rows(self) -> list[Probe]:
        return [row for row in self.rows if row]

    @property
    def signs(self) -> list[str]:
        """The sign before each row but the first; empty where that row is only assumed, as in "… = 0"."""
        assumed = (Given("condition"), Given("value"))
        return [
            link.row.sign.text if link.row.sign and link.result not in assumed else "" for link in self.links
        ]

    @property
    def verdicts(self) -> list[str]:
        return [verdict_of(link)[0] for link in self.links]

    @property
    def is_displayed(self) -> bool:
        return self.chain.formula.style == "display"

    @property
    def is_in_sentence(self) -> bool:
        formula = self.chain.formula
        around = formula.before.rpartition("\n")[2] + formula.after.partition("\n")[0]
        return not self.is_displayed and bool(re.search(r"\w", around))

    @property
    def is_reason(self) -> bool:
        """Whether it is offered as an identity, in a sentence that goes on: "since …, we have"."""
        formula = self.chain.formula
        if not ends_in_since(formula.before) or ends_sentence(formula.after):
            return False
        return set(self.signs) == {"="} and not any(row.is_constant for row in self.read_rows)

    @property
    def is_doubtful(self) -> bool:
        return not self.is_remark and not DOUBTS.isdisjoint(self.verdicts)


class Work:
    """`subject` is the LaTeX of the target or start, which an answer that begins with `=` leaves out."""

    def __init__(
        self, setting: Setting, answer: Answer, subject: str, learnt: Learnt, variant: Variant
    ) -> None:
        self.setting, self.answer, self.variant = setting, answer, variant
        self.subject = setting.read(subject)
        chains = [_without_label(chain) for chain in read_chains(answer.passages)]
        if variant.respell:
            chains = list(variant.respell(chains))
        if chains and not chains[0].rows[0].tokens and not chains[0].rows[-1].problem:
            chains[0].rows[0] = read_chains([Passage(f"$${subject}$$")])[0].rows[0]
        if not any(chain.rows[1:] for chain in chains):
            chains += bare_chains(answer.passages)
        scope = setting.scope.copy()
        if self.subject.op == "rel":
            scope.assume(Condition(self.subject.args[0], self.subject.args[1], 0))
        judged = judge(scope, setting.letters, chains, learnt.meanings)
        self.lines = [Line(self, chain, links) for chain, links in zip(chains, judged, strict=True)]
        self.meanings = tuple(
            meaning
            for name, meanings in scope.meanings.items()
            for meaning in meanings
            if meaning not in setting.scope.meanings.get(name, ()) and meaning.choice != "values"
        )
        # Results are compared under the statement and the student's names, not under what they assumed.
        self.scope = setting.scope.copy()
        self.scope.shapes = scope.shapes
        self._strict = self.scope.copy()
        own = [meaning for meaning in self.meanings if not meaning.choice]
        own = [meaning for meaning in own if not _restates(setting, scope, meaning)]
        if variant.works_out_names:
            results = self.worked_out_names()
            own = [replace(one, bodies=results.get(one.pattern, one.bodies)) for one in own]
        restore(self.scope, own)
        new = [one for one in own if one.pattern.subs or one.pattern.text not in setting.letters]
        restore(self._strict, new)
        # Whether the steps were judged in narrower worlds than the statement's.
        self._is_narrowed = new != own or (scope.domains, scope.guards) != (
            self.scope.domains,
            self.scope.guards,
        )

    def worked_out_names(self) -> dict[Node, tuple[Node, ...]]:
        """The student's names that head a sound calculation, each with its last row."""
        defined = {meaning.pattern: meaning.bodies for meaning in self.meanings if not meaning.choice}
        results = {}
        for line in self.lines:
            head, last = line.trees[0], line.trees[-1]
            name = name_of(self.scope, head.usual) if head else None
            is_sound = set(line.signs) <= set(EQUALS) and set(line.verdicts) <= {"right", "given"}
            if name and name in defined and last and is_sound and name.text not in last.usual.names():
                results[name] = last.trees
        return {name: trees for name, trees in results.items() if trees != defined[name]}

    def probe(self, tree: Node, choices: Mapping[str, str] | None = None) -> Probe:
        if not choices and not any(meaning.pattern.text in tree.names() for meaning in self.meanings):
            return self.setting.probe(tree).written_as(tree)
        return Probe(self.scope, self.setting.scope, tree, choices)

    def compare(self, stated: Node, row: Probe) -> tuple[Claim, Outcome]:
        """Whether a row equals a formula of the statement's, with any index letters, or its general entry."""
        derived = bool(self.scope.contexts)
        tried = []
        for tree in _versions(self.setting.probe(stated), row):
            self.scope.budget.refill()
            claim = Claim((tree,), "=", (row.written,), derived=derived)
            tried.append((claim, outcome := check(self._strict, claim)))
            if outcome.kind == "holds":
                return claim, unsure("plus_or_minus") if row.has_either_sign else outcome
        return tried[0]

    def is_confirmed(self, stated: Node, line: Line, row: Probe) -> bool:
        """Whether the chain's own steps already show that the row equals the stated formula."""
        if row.has_either_sign or self._is_narrowed:
            return False
        places = [place for place, other in enumerate(line.rows) if other and other.tree == stated]
        if not places:
            return False
        low, high = sorted((places[0], line.rows.index(row)))
        steps = list(zip(line.signs, line.links, strict=True))[low:high]
        return bool(steps) and all(sign in EQUALS and _holds_in_general(link) for sign, link in steps)

    def show(self, line: Line, row: Probe, claim: Claim, outcome: Outcome) -> None:
        """Put a comparison in place of the step that leads to the row, for the student to see."""
        place = line.rows.index(row)
        written = as_step(line.chain.rows[place])
        left = line.trees[max(place - 1, 0)] or Trees(claim.left)
        line.links[max(place - 1, 0) : place] = [Link(written, left, Trees(claim.right), outcome, claim)]

    def show_unread(self, line: Line) -> None:
        """A lone expression is no step, so it needs one to carry the reason why it was not read."""
        row = line.chain.rows[0]
        if not line.links and row.tokens and isinstance(error := read_row(self.scope, row), UnreadError):
            line.links.append(Link(as_step(row), Trees((self.subject,)), error, error))

    def excuse(self, line: Line) -> None:
        """A sentence may speak of a special case, as in "when p_i = y_i". That is no step, and no slip."""
        if not line.is_in_sentence:
            return
        if "wrong" not in line.verdicts or any(has_derivative(row, row.tree) for row in line.rows if row):
            return
        is_long = any(size(row) > _REMARK_SIZE for row in line.read_rows)
        if is_long and not any(row.is_constant for row in line.read_rows):
            return
        for link in line.links:
            if isinstance(link.result, Outcome) and link.result.kind == "fails":
                link.result = replace(link.result, kind="unsure", finding=Finding("remark"))
        line.is_remark = True

    def steps(self, prove: bool) -> list[Step]:
        return [
            to_step(line.chain, number, link, is_first=place == 0, prove=prove)
            for number, line in enumerate(self.lines)
            for place, link in enumerate(line.links)
        ]


def _without_label(chain: Chain) -> Chain:
    """A closing "= RHS" only says that the end is reached."""
    last = chain.rows[-1].tokens
    is_label = chain.rows[2:] and len(last) == 1 and refers_back(last[0].text)
    return replace(chain, rows=chain.rows[:-1]) if is_label else chain


def _restates(setting: Setting, scope: Scope, meaning: Meaning) -> bool:
    """Whether a definition only says what a letter of the statement means already, as σ = 1/u may."""
    if meaning.pattern.text not in setting.letters:
        return False
    key = setting.probe(meaning.pattern).key
    return key is not None and key == Probe(scope, setting.scope, meaning.bodies[0]).key


def _holds_in_general(link: Link) -> bool:
    """Without a condition, a stated number or a wrong result."""
    result = link.result
    if not isinstance(result, Outcome) or result.kind != "holds" or result.reading is None:
        return False
    return not (result.conditional or result.carried or link.carried or result.reading.valued)


def mended(answer: Answer, step: Step) -> Answer:
    """The answer with a wrong step's fix applied."""
    passages = []
    for passage in answer.passages:
        lines, span = passage.text.split("\n"), step.span
        if span and passage.cell == step.cell and 0 <= span.line - passage.first_line < len(lines):
            first, last = span.line - passage.first_line, span.end_line - passage.first_line
            lines[first : last + 1] = [
                f"{lines[first][: span.column - 1]} {step.fix} {lines[last][span.end_column - 1 :]}"
            ]
        passages.append(replace(passage, text="\n".join(lines)))
    return replace(answer, passages=tuple(passages))


def _versions(stated: Probe, row: Probe) -> Iterator[Node]:
    """The stated formula in the row's letters; then as an entry, or a vector, with the row's indices."""

    def respelt(node: Node) -> Node | None:
        letter = row.reading.spelt.get(node.text) if node.op == "ref" and not node.inputs else None
        return replace(node, text=letter) if letter else None

    tree = stated.tree.rewritten(respelt)
    yield tree
    if stated.tensor is None or row.tensor is None:
        return
    mine, theirs = stated.free_indices, row.free_indices
    if len(mine) == row.tensor.rank == 1 and not theirs and not stated.tensor.rank:
        yield Node("stack", "", (tree, ref(mine[0])))
    if len(theirs) != len(mine) + stated.tensor.rank - row.tensor.rank or not len(mine) <= len(theirs) <= 3:
        return
    for order in permutations(theirs):
        letters = {ref(old): ref(new) for old, new in zip(mine, order, strict=False)}
        renamed, entry = tree.rewritten(letters.get), order[len(mine) :]
        if entry or renamed != tree:
            yield Node("index", "", (renamed, *map(ref, entry))) if entry else renamed


def as_step(row: Row) -> Row:
    """A lone expression, as if an = stood before it."""
    start = row.tokens[0].start
    return row if row.sign else replace(row, sign=Token("rel", "=", start, start))
