"""Searches for the edit that makes a wrong step right, from the likeliest slips to the rarest."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, combinations, islice, product

from flint import arb, ctx

from checker.deciding.meaning.interpret import Interpreter
from checker.deciding.meaning.opaque import OPAQUE
from checker.deciding.meaning.scope import Scope
from checker.deciding.repair import borrowing, numbers
from checker.deciding.repair.draft import Draft, size
from checker.deciding.repair.edits import COMMON, RARER, candidates
from checker.deciding.repair.probe import Probe
from checker.deciding.repair.source import Edit, Source, Splice
from checker.deciding.repair.suspects import suspects
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.failures import varies
from checker.deciding.trying.obstacles import occurrences, rests_on
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import attempt, check
from checker.deciding.values.compare import Relation
from checker.deciding.values.worlds import PRECISION
from checker.findings import Diagnosis, Finding, FindingError
from checker.reading.chains import Row
from checker.reading.printing import relation_latex
from checker.reading.tree import Node, ref

MAX_PROBES = 900  # quick looks at an edit, for one step
MAX_TRIALS = 24  # edits that get a proper check
MAX_BORROWED = 300
MAX_READINGS = 8
THOROUGH_READINGS = 2  # under the others, only the commonest slips are tried
_OPERATIONS = 1_000_000
MAX_TOKENS = 400
_LONG_ROW = 80  # tokens; a probe counts once more for each such stretch
_CLOSE = 1e-9
_NEAR = 0.1  # a bound worth stating comes this near to the other side somewhere
_COPYING_SLIPS = ("sign", "exponent_sign", "term_extra")  # of these, a faithful copy is the usual cause
_RENAMINGS = (
    "conditional_wanted",
    "marginal_wanted",
    "count_missing",
    "index_wrong",
    "index_missing",
    "symbol_wrong",
)
_TURNED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "≻": "≺", "≺": "≻", "⪰": "⪯", "⪯": "⪰"}
_RELAXED = {"<": "≤", ">": "≥", "≻": "⪰", "≺": "⪯"}

Candidate = tuple[str, Edit]  # the kind of slip, and the edit that undoes it


@dataclass
class _Allowance:
    probes: int
    trials: int

    def spend(self, probes: int = 0, trials: int = 0) -> None:
        self.probes, self.trials = self.probes - probes, self.trials - trials
        if min(self.probes, self.trials) < 0:
            raise FindingError("too_much_work")


def diagnose(
    row: Row,
    claim: Claim,
    outcome: Outcome,
    before: Row | None = None,
    accepts: Callable[[Outcome], bool] = lambda _: True,
) -> Diagnosis:
    """Where the row before starts its chain, it may be the one edited."""
    passage, allowance = (
        row.formula.passage,
        _Allowance(MAX_PROBES, MAX_TRIALS),
    )
    assert outcome.scope is not None
    outcome.scope.budget.refill()
    outcome.scope.budget.left = _OPERATIONS
    shown = _Search(row, before, claim, outcome, outcome.scope, allowance)
    blamed = shown.source.start, shown.source.end
    with ctx.workprec(PRECISION), suppress(FindingError, RecursionError):
        for search, found in _rounds(shown) if len(row.tokens) <= MAX_TOKENS else ():
            for kind, edit in found:
                if fix := search.verified(edit, accepts):
                    span = search.source.row.formula.passage.span(fix.start, fix.end)
                    return Diagnosis(span, Finding(f"slip_{kind}"), fix.text)
    outcome.scope.budget.refill()
    with ctx.workprec(PRECISION), suppress(FindingError, RecursionError):
        blamed = shown.suspect
    return Diagnosis(passage.span(*blamed))


def find_slip(
    row: Row, claim: Claim, outcome: Outcome, kinds: Sequence[str], strict: Collection[str] = ()
) -> tuple[Diagnosis, Node] | None:
    """One edit of these kinds that makes a real step of a failing one, and the row as edited.

    After an edit of a `strict` kind, the sides must differ in more than how they are written.
    """
    scope, allowance = outcome.scope, _Allowance(MAX_PROBES, MAX_TRIALS // 3)
    if scope is None or len(row.tokens) > MAX_TOKENS:
        return None
    scope.budget.refill()
    scope.budget.left //= (
        2 if claim.stands_alone and not claim.derived else 1
    )  # a statement is more often a new one than a slip
    searches = [
        _Search(row, None, claim, one, scope, allowance)
        for one in _failures(outcome)[: THOROUGH_READINGS + 2]
    ]
    tries = sorted(product(range(len(searches)), enumerate(kinds)), key=lambda one: 6 * one[0] + one[1][0])
    with ctx.workprec(PRECISION), suppress(FindingError, RecursionError):
        for place, (_, kind) in tries:
            search = searches[place]
            if kind not in _RENAMINGS and search.needs_other_symbols:
                continue
            for edit in search.edits_of(kind):
                mended = search.source.edited(edit)
                is_step = edit.sign or mended.bare != search.draft.other.bare  # y = y is none
                if is_step and (
                    fix := search.verified(edit, partial(_is_telling, scope, claim, kind in strict))
                ):
                    span = row.formula.passage.span(fix.start, fix.end)
                    return Diagnosis(span, Finding(f"slip_{kind}"), fix.text), mended
    return None


def _is_telling(scope: Scope, claim: Claim, is_strict: bool, mended: Outcome) -> bool:
    """Not if the edit only restates an equation of the text, needs an unlikely topic, or leaves 0 = 0."""
    relation, reading = mended.relation, mended.reading
    assert relation is not None and reading is not None
    uses_more = any(key.startswith("fact ") or key == "variables" for key in reading.preset)
    if scope.is_only_possible(reading.topic):
        return False
    if (is_strict and relation.left is relation.right) or (uses_more and (is_strict or claim.stands_alone)):
        return False
    return not (relation.left.tables and relation.right.tables) or varies(scope, relation)


def _rounds(shown: "_Search") -> Iterator[tuple["_Search", Iterable[Candidate]]]:
    """Under the likeliest reading, then the others: one edit, a borrowed part, and at last two edits."""
    variants = (replace(shown, outcome=failure) for failure in _failures(shown.outcome))
    usual, others = next(variants), []
    is_likeliest = usual.outcome.relation is not None  # a row that cannot be meant favours no reading
    yield usual, usual.single_edits(stages=None if is_likeliest else 1)
    for search in variants:
        others.append(search)
        yield search, search.single_edits(stages=1)
    if not is_likeliest:
        yield usual, usual.single_edits()
    yield usual, usual.borrowed()
    thorough = others[:THOROUGH_READINGS] + [replace(usual, edits_left=True)] * usual.may_edit_left
    for search in thorough:
        yield search, search.single_edits()
    for search in (usual, *thorough):
        yield search, search.pairs()


def _failures(shown: Outcome) -> list[Outcome]:
    """The readings that fail: first those whose sides share most symbols, then the usual, then by parts."""

    def mismatch(failure: Outcome) -> tuple[int, bool, int]:
        if failure.relation is None:
            return 0, False, 0
        left, right = failure.relation.left, failure.relation.right
        symbols = 2 * len(left.free ^ right.free) + len(left.tables ^ right.tables)
        return symbols, failure is not first, len(set(left.walk()) ^ set(right.walk()))

    def kind(outcome: Outcome) -> object:
        has_failed = outcome.kind == "fails" or outcome is shown
        return has_failed, outcome.conditional, outcome.carried

    alike = [rival for rival in shown.rivals if kind(rival) == kind(shown)] or [shown]
    first, *others = sorted(
        alike,
        key=lambda one: bool(one.reading and shown.reading and one.reading.topic is not shown.reading.topic),
    )
    distinct = {rival.relation: rival for rival in others if rival.relation not in (None, first.relation)}
    if first.relation is None and not distinct:  # the row cannot be meant under any
        return [first, *others][:MAX_READINGS]
    return sorted([first, *distinct.values()], key=mismatch)[:MAX_READINGS]


@dataclass
class _Search:
    """The edits of one side of a claim, under one reading."""

    row: Row
    before: Row | None
    claim: Claim
    outcome: Outcome
    scope: Scope
    allowance: _Allowance
    edits_left: bool = False

    def __post_init__(self) -> None:
        assert self.outcome.reading is not None
        self.reading = self.outcome.reading
        chosen = (int(self.reading.choices.get(side, 0)) for side in ("left", "right"))
        sides = zip((self.claim.left, self.claim.right), chosen, strict=True)
        self.left, self.right = (trees[min(place, len(trees) - 1)] for trees, place in sides)
        left = Source(self.before, self.left) if self.before and self.before.tokens else None
        right = Source(self.row, self.right)
        self.source = left if left and self.edits_left else right
        other = (self.right, right) if self.edits_left else (self.left, left)
        self.draft = Draft(self.scope, self.reading.topic, self.source, *other)
        self.seen: dict[tuple[Splice, ...], tuple[Candidate, list[arb]]] = {}

    @property
    def may_edit_left(self) -> bool:
        """A left side that is short, or a name, is what the writer set out from."""
        is_open = self.outcome.conditional or size(self.left) > size(self.right)
        is_head = self.before is not None and not self.before.sign and bool(self.before.tokens)
        return is_open and is_head and self.left.op != "ref" and not self.scope.fixed

    def _attempt(self, claim: Claim, choices: dict[str, str]) -> Outcome:
        reading = Interpreter(self.scope, self.reading.topic, choices, (self.left, self.right))
        return attempt(reading, claim, use_conditions=self.outcome.conditional)

    @cached_property
    def relation(self) -> Relation | None:
        """The claim as terms. Where the row cannot be meant, the other side stands in for it."""
        if self.outcome.relation:
            return self.outcome.relation
        factors = (self.draft.other, *map(ref, self.draft.counted))  # so that worlds know these lengths
        stand_in = Claim(factors[:1], "=", (Node("mul", " " * (len(factors) - 1), factors),))
        return self._attempt(stand_in, self.reading.choices).relation

    @cached_property
    def probe(self) -> Probe:
        if self.relation is None:
            raise FindingError("undefined")
        rows = (self.left, self.right)
        return Probe(
            self.scope, self.reading, self.relation, self.outcome.witness, rows, self.draft.is_written
        )

    @cached_property
    def wanted(self) -> list[arb]:
        """The other side's value in each of the probe's places."""
        assert self.relation is not None
        return self.probe.of_term(self.relation.right if self.edits_left else self.relation.left)

    @cached_property
    def written(self) -> list[arb]:
        assert self.relation is not None
        return self.probe.of_term(self.relation.left if self.edits_left else self.relation.right)

    @cached_property
    def tolerance(self) -> float:
        """A gap this small is closed, whatever the scale of the sides."""
        return _CLOSE * (abs(float(self.wanted[0] - self.written[0])) or abs(float(self.wanted[0])) or 1)

    @cached_property
    def is_bound(self) -> bool:
        return self.claim.sign in _TURNED

    @cached_property
    def needs_other_symbols(self) -> bool:
        """Whether the row lacks a symbol that the other side depends on, or has one that cannot cancel."""
        if (relation := self.outcome.relation) is None:
            return False
        lost, gained = (
            relation.left.tables - relation.right.tables,
            relation.right.tables - relation.left.tables,
        )
        counts = occurrences(relation.right) if gained else {}
        single = {table for table in gained if counts[table] == 1 and not table.domain.sums_over}
        is_respelt = any(table.name.startswith(OPAQUE) for table in gained)
        return rests_on(
            self.outcome, {one for one in lost | single if not (is_respelt and one.name.startswith(OPAQUE))}
        )

    @cached_property
    def suspect(self) -> tuple[int, int]:
        """The stretch of the row that is left when its innocent parts are set aside."""
        if self.outcome.witness is None or self.relation is None or self.is_bound:
            return suspects(self.source, self.left)
        return suspects(self.source, self.left, self.probe, self.relation.left)

    def _values(self, edit: Edit) -> Iterator[arb]:
        self.allowance.spend(probes=1 + len(self.source.row.tokens) // _LONG_ROW)
        return self.probe.of_tree(self.source.edited(edit))

    def _mends(self, candidate: Candidate) -> bool:
        """Whether an edit that has not been seen before makes the step true in the probe's places."""
        if candidate[1].splices in self.seen:
            return False
        values: list[arb] = []
        self.seen[candidate[1].splices] = candidate, values
        upward = 1 if (self.claim.sign in "<≤") != self.edits_left else -1
        for value, wanted in zip(self._values(candidate[1]), self.wanted, strict=False):
            gap, is_first = (value - wanted) * upward, not values
            values.append(value)
            is_closed = gap > -self.tolerance and (self.is_bound or gap < self.tolerance)
            if not is_closed and (is_first or gap.is_finite()):
                return False
        return bool(values)

    def _stages(self) -> Iterator[list[Candidate]]:
        """The edits that work, stage by stage, and within a stage the likeliest first."""
        for stage in (*COMMON, None, *RARER):
            if stage:
                working = list(filter(self._mends, candidates(self.draft, stage)))
                kinds = [kind for kind, _ in working]
                # Of two alike, the later: in p·p for p(1-p), the second p is the slip.
                yield sorted(working, key=lambda c: (-self._likeness(c[1]), kinds.index(c[0]), -c[1].end))
            elif self.outcome.witness:
                yield list(filter(self._mends, numbers.solved(self.draft, self._needed, self.is_bound)))

    def _needed(self, edit: Edit) -> Fraction | None:
        """How many times an edit's effect would close the gap."""
        value = next(self._values(edit), None)
        return (
            None
            if value is None
            else numbers.simple((self.wanted[0] - self.written[0]) / (value - self.written[0]))
        )

    def single_edits(self, stages: int | None = None) -> Iterator[Candidate]:
        if self.relation is None:
            return
        if self.is_bound:
            yield from self._tightest(stages)
            return
        # An edit that undoes what was copied from the other side waits for one that does not.
        waiting, copied = [], self._likeness(Edit())
        for candidate in chain.from_iterable(islice(self._stages(), stages)):
            if candidate[0] in _COPYING_SLIPS or self._likeness(candidate[1]) >= copied:
                yield candidate
            else:
                waiting.append(candidate)
        yield from waiting
        if self.outcome.witness and not self.relation.left.tables and not self.edits_left:
            yield from numbers.worked_out(self.source, self.wanted[0])

    def edits_of(self, kind: str) -> Iterator[Edit]:
        """Those of one kind that work."""
        found = candidates(
            self.draft, [slip for stage in (*COMMON, *RARER) for slip in stage if slip[0] == kind]
        )
        if kind == "direction":
            yield from (edit for other, edit in self._other_signs() if other == kind)
        elif self.relation is not None:
            if kind == "constant_missing" and self.outcome.witness:
                found = chain(numbers.solved(self.draft, self._needed, self.is_bound), found)
            yield from (edit for _, edit in filter(self._mends, found))

    def _likeness(self, edit: Edit) -> int:
        """How much the edited row has in common with the other side. What was copied is seldom the slip."""
        return (features(self.source.edited(edit)) & features(self.draft.other)).total()

    def _tightest(self, stages: int | None) -> Iterator[Candidate]:
        """Many edits make an inequality true by making it slack. The one that was meant leaves least room."""
        ranked = [(0.5, candidate) for candidate in self._other_signs()]
        for rarity, stage in enumerate(islice(self._stages(), stages)):
            for kind, edit in stage:
                triples = zip(self.wanted, self.written, self.seen[edit.splices][1], strict=False)
                sides = [(float(a), float(b), float(c)) for a, b, c in triples if (a + b + c).is_finite()]
                room = [
                    abs(new - other) / (abs(new - other) + abs(old - other) or 1) for other, old, new in sides
                ]
                is_attained = any(abs(new - other) <= _NEAR * (1 + abs(other)) for other, _, new in sides)
                if is_attained:
                    is_equality = max(room) < _CLOSE
                    ranked.append(
                        ((0.5 if is_equality else sum(room) / len(room)) + rarity / 20, (kind, edit))
                    )
        return (candidate for _, candidate in sorted(ranked, key=lambda pair: pair[0]))

    def _other_signs(self) -> Iterator[Candidate]:
        token = self.row.sign
        for kind, signs in (("strict", _RELAXED), ("direction", _TURNED)):
            if token and token.text == self.claim.sign and token.text in signs and not self.edits_left:
                sign = signs[token.text]
                yield kind, Edit({}, (Splice(token.start, token.end, relation_latex(sign)),), sign)

    def borrowed(self) -> Iterator[Candidate]:
        if self.is_bound or self.relation is None:
            return
        lent = islice(borrowing.borrowed(self.draft, *self.suspect), MAX_BORROWED)
        value = self.probe.of_number
        solved = (
            numbers.completed(self.draft, value, self.wanted[0], self.written[0])
            if self.outcome.witness and self.relation.left.tables
            else ()
        )
        for kind, edit in filter(self._mends, chain(lent, solved)):
            if self.source.edited(edit) != self.draft.other:  # that would be no step at all
                yield kind, edit

    def pairs(self) -> Iterator[Candidate]:
        """Two edits whose effects, as already seen one by one, add or multiply up to the gap."""
        if self.is_bound or not self.outcome.witness:
            return
        wanted, written = float(self.wanted[0]), float(self.written[0])
        effects = [
            (edit, float(values[0]))
            for (kind, edit), values in self.seen.values()
            if values and kind not in borrowing.USES
        ]
        tolerance = self.tolerance
        found = [
            one | other
            for (one, a), (other, b) in combinations(
                [e for e in effects if abs(e[1] - written) > tolerance], 2
            )
            if (
                abs(a + b - written - wanted) < tolerance
                or abs(a * b - written * wanted) < tolerance * abs(written)
            )
            and not one.overlaps(other)
        ]
        found.sort(key=lambda edit: (len(edit.splices), sum(len(splice.text) for splice in edit.splices)))
        for edit in found:
            around = [
                site for site in self.source.values if site.start <= edit.start and edit.end <= site.end
            ]
            if around and self._mends(("two", edit)) and self.source.edited(edit) != self.draft.other:
                yield "two", self.source.shown_within(around[-1], edit)

    def verified(self, edit: Edit, accepts: Callable[[Outcome], bool]) -> Splice | None:
        """The edit as one replacement, if the row that it makes is read and checked as right."""
        tree, fix = self.source.edited(edit), self.source.merged(edit)
        self.allowance.spend(trials=1)
        if edit.sign:
            claim = replace(self.claim, sign=edit.sign)
        else:
            try:
                trees = self.source.reread(fix, self.scope.is_function)
            except FindingError:
                return None
            claim = replace(self.claim, left=trees) if self.edits_left else replace(self.claim, right=trees)
        # A failure is quick to show under one reading, and slow under all.
        left, right = (tree, self.right) if self.edits_left else (self.left, tree)
        quick = replace(claim, left=(left,), right=(right,))
        if edit.nodes and self._attempt(quick, self.probe.choices).kind != "holds":
            return None
        outcome = check(self.scope, claim)
        is_sound = not outcome.carried and (claim.derived or claim.stands_alone or not outcome.conditional)
        return fix if outcome.kind == "holds" and is_sound and accepts(outcome) else None


def features(tree: Node) -> Counter[object]:
    """Its subtrees, and what each minus stands before."""
    nodes = [node for node in tree.walk() if node.op not in ("list", "group", "num")]
    signs = [
        (node.args[0].op, node.args[0].text)
        for node in nodes
        if node.op == "neg" and node.args[0].op != "mul"
    ]
    return Counter[object]([*nodes, *signs])
