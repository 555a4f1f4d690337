"""A chain → a verdict on each of its steps, with the blame on one row."""

import re
from dataclasses import dataclass, field, replace

from checker.deciding import declarations
from checker.deciding.claims import DERIVATIVES, CHECKABLE, Claim
from checker.deciding.patterns import as_reference
from checker.deciding.scope import Scope
from checker.deciding.conventions import fix_conventions
from checker.deciding.equations import starts_flow
from checker.deciding.naming import remember_result
from checker.deciding.optima import is_optimum
from checker.deciding.roles import judge_statement
from checker.deciding.statements import Given, Statement, is_new_name, is_opaque, name_of, standing
from checker.deciding.trial import Outcome, check, unsure
from checker.findings import Finding
from checker.reading.chains import Chain, Row
from checker.reading.cues import last_sentence, qualities
from checker.reading.cursor import UnreadError
from checker.reading.rows import Trees, parse_row
from checker.reading.tree import Node, number

_EQUALS = ("=", "≡", ":=", "=:", "←")
_AT_OPTIMUM = r"at (?:the|an?) (?:optim|M[LA]|m(?:ax|in)im|solution|stationary)|feasible|at convergence|agree on|最优(?:解|点|值)?(?:处|时)|收敛[时后]|驻点处|极值点处|可行"
_DIRECTIONS = ({"<", "≤"}, {">", "≥"})


@dataclass
class Link:
    """One step of a chain, with all that was found out about it."""

    row: Row
    left: Trees | UnreadError
    right: Trees | UnreadError
    result: Given | Outcome | UnreadError
    claim: Claim | None = None  # what the result is about; its left side may be an earlier row
    carried: bool = False
    conventions: list[Finding] = field(default_factory=list)


def composed(first: str, second: str) -> str | None:
    """The relation between the ends of two links: ≤ then < gives <, and ≤ then ≥ gives none."""
    if first in _EQUALS or second in _EQUALS:
        return "=" if first in _EQUALS and second in _EQUALS else second if first in _EQUALS else first
    if first == second == "≈":
        return first
    return min(first, second) if {first, second} <= _DIRECTIONS[0] or {first, second} <= _DIRECTIONS[1] else None


def read_row(scope: Scope, row: Row) -> Trees | UnreadError:
    try:
        return parse_row(row.tokens, scope.is_function)
    except UnreadError as error:
        return error if row.tokens or row.sign is None else UnreadError("side_missing", row.sign)


def judge_chain(scope: Scope, chain: Chain, follows_condition: bool = False) -> list[Link]:
    return _ChainJudge(scope, chain, follows_condition).links()


class _ChainJudge:
    def __init__(self, scope: Scope, chain: Chain, follows_condition: bool) -> None:
        self.scope, self.chain = scope, chain
        self.prose = _lead_in(chain)
        self.derived = bool(scope.contexts) and (chain.cue == "consequence" or follows_condition)
        self.rows: list[Trees | UnreadError] = [read_row(scope, chain.rows[0])]
        # The latest row that is soundly linked to the head, and how it stands to the row before the current one.
        self.anchor, self.since = 0, "="
        self.names: set[str] = set()  # those of the rows before the current one
        self.is_stipulating = False  # the last link was a condition or a declaration

    def links(self) -> list[Link]:
        self._describe()
        links = []
        for row in self.chain.rows[1:]:
            self.scope.budget.refill()
            self.rows.append(self._read(row))
            self.names |= self.rows[-2].usual.names() if isinstance(self.rows[-2], Trees) else set()
            if isinstance(self.rows[-1], Trees) and "T" not in self.names:
                declarations.guess_shapes(self.scope, self.rows[-1].trees[:1])
            links.append(self._guarded_link(row))
            if len(links) == 2:
                self._blame_definition(*links)
            self.is_stipulating = links[-1].result in (Given("condition"), Given("declaration"))
        if links:
            self._remember(links)
        return links

    def _read(self, row: Row) -> Trees | UnreadError:
        head, tree = self.rows[0], read_row(self.scope, row)
        if len(self.rows) == 1 and isinstance(head, Trees) and isinstance(tree, Trees):
            self.rows[0] = Trees(tuple(_objective(side, tree.usual) for side in head.trees), head.mended)
        return tree

    def _describe(self) -> None:
        """Take in what the prose beside a lone symbol or a declaration calls it."""
        head, formula = self.rows[0], self.chain.formula
        if not isinstance(head, Trees):
            return
        declarations.guess_shapes(self.scope, head.trees[:1])
        if len(self.chain.rows) == 1 or self.chain.is_aside:
            said = qualities(formula.before, formula.after)
            for symbol in self._subjects() if said else ():
                if not self.scope.definitions(symbol):
                    declarations.declare_qualities(self.scope, symbol, said)

    def _subjects(self) -> list[Node]:
        """The symbols that a declaration is about: all of a, b, c in "a, b, c > 0"."""
        rows = [read_row(self.scope, replace(self.chain.rows[0], tokens=tokens)) for tokens in self.chain.listed]
        return [name for row in (*rows, self.rows[0]) if isinstance(row, Trees) and (name := as_reference(row.usual))]

    def _guarded_link(self, row: Row) -> Link:
        """A fault of the checker's own costs one step, and is never blamed on the writer."""
        try:
            return self._link(row)
        except Exception as error:
            return Link(row, self.rows[-2], self.rows[-1], unsure("checker_failed", error=type(error).__name__))

    def _link(self, row: Row) -> Link:
        assert row.sign is not None
        sign, place = row.sign.text, len(self.rows) - 1
        left, right = self.rows[-2:]
        if row.problem:
            return Link(row, left, right, UnreadError(row.problem.code, row.sign, **row.problem.values))
        if self.chain.is_range:
            return Link(row, left, right, Given("declaration"))
        if isinstance(right, UnreadError) or isinstance(left, UnreadError):
            return self._unread(row, left, right)
        if place == 1 or self._starts_afresh(sign, left.usual, right.usual):
            statement = self._statement(row, left.trees, right.trees)
            result = judge_statement(self.scope, statement)
            if place == 1 and isinstance(result, Given) and result.code == "declaration":
                for symbol in self._subjects()[:-1]:
                    judge_statement(self.scope, replace(statement, left=(symbol,)))
                self._describe()
            link = Link(row, left, right, result, statement.claim)
            self.since = composed(self.since, sign) or ""
            # The rest of a chain rests on the conditions only if its start does.
            self.derived = self.derived and isinstance(result, Outcome) and (result.rests_on_conditions or name_of(self.scope, left.usual) is not None) and left.usual.op not in DERIVATIVES
        else:
            link = self._later(row, left, right)
        if isinstance(link.result, Outcome) and link.claim:
            link.result = self._unless_special(link.claim, link.result)
            link.conventions = fix_conventions(self.scope, link.claim, link.result)
        if not (isinstance(link.result, Outcome) and link.result.kind == "fails") and not link.carried:
            self.anchor, self.since = place, "="
        return link

    def _unless_special(self, claim: Claim, outcome: Outcome) -> Outcome:
        """The prose may put a step at the optimum, or in some other special case that no formula states."""
        if outcome.kind != "fails" or outcome.conditional or self.scope.frozen or claim.left[0].op in DERIVATIVES:
            return outcome
        words = [_AT_OPTIMUM, self.scope.topics[0].special_cases if claim.stands_alone else ""]
        sentence = last_sentence(self.prose)
        is_special = any(pattern and re.search(pattern, sentence, re.IGNORECASE) for pattern in words)
        return replace(outcome, kind="unsure", finding=Finding("holds_in_some")) if is_special else outcome

    def _statement(self, row: Row, left: tuple[Node, ...], right: tuple[Node, ...]) -> Statement:
        assert row.sign is not None
        line, _ = row.formula.passage.position(row.sign.start)
        is_imposed = (self.chain.implies and not self.derived) or (self.is_stipulating and row.sign.text in "<≤>≥")
        cue = "condition" if is_imposed else self.chain.cue
        return Statement(left, row.sign.text, right, line, cue, self.prose, row.formula.style != "inline", self.derived)

    def _unread(self, row: Row, left: Trees | UnreadError, right: Trees | UnreadError) -> Link:
        if isinstance(right, UnreadError):
            name = name_of(self.scope, left.usual) if isinstance(left, Trees) else None
            if name and standing(self.scope, name) in ("new", "soft"):
                self.scope.define(name, (Node("words"),))  # it is something, though not what the topic would guess
            return Link(row, left, right, right)
        assert isinstance(left, UnreadError) and row.sign is not None
        anchor, claim = self.rows[self.anchor], None
        result: Outcome | UnreadError = left
        if isinstance(anchor, Trees) and row.sign.text == "=":
            claim = Claim(anchor.trees, "=", right.trees, derived=self.derived)
            outcome = check(self.scope, claim)
            result = outcome if outcome.kind == "holds" else Outcome("unsure", finding=Finding("after_unread"))
        self.anchor, self.since = len(self.rows) - 1, "="
        return Link(row, left, right, result, claim)

    def _starts_afresh(self, sign: str, left: Node, right: Node) -> bool:
        """Whether a later link is a statement of its own, as the second is in 0 < p < 1 and in F(x) = P(X ≤ x) = …"""
        if sign not in CHECKABLE or sign in (":=", "=:", "←") or is_new_name(self.scope, right, self.names) and sign in _EQUALS:
            return True
        if self.is_stipulating and sign in "<≤>≥":
            return True
        if is_optimum(left) or is_optimum(right) or (sign == "=" and starts_flow(self.scope.copy(), left, right)):
            return True
        name = name_of(self.scope, left)
        if name is None or self.anchor != len(self.rows) - 2:
            return False
        if not right.names() and all(isinstance(row, Trees) and name_of(self.scope, row.usual) for row in self.rows[:-1]):
            return True  # w = b = 0
        return standing(self.scope, name) in ("new", "soft") or (sign not in _EQUALS and standing(self.scope, name) == "table")

    def _later(self, row: Row, left: Trees, right: Trees) -> Link:
        """A step is right if it follows from the row before, or from the last sound row."""
        assert row.sign is not None
        sign, anchor = row.sign.text, self.rows[self.anchor]
        claim = Claim(left.trees, sign, right.trees, derived=self.derived)
        outcome = check(self.scope, claim)
        link = Link(row, left, right, outcome, claim)
        overall = composed(self.since, sign) if self.since else None
        if anchor is not left and isinstance(anchor, Trees):
            link.carried = outcome.kind == "holds"
            # After an inequality the wrong way round, the true relation is not the written one.
            sound = Claim(anchor.trees, overall or sign, right.trees, derived=self.derived)
            if overall and (second := check(self.scope, sound)).kind == "holds" and not second.carried:
                return Link(row, left, right, second, sound)
        self.since = overall or ""
        is_plain = outcome.kind == "holds" and not outcome.is_loose
        if is_plain and outcome.conditional and self.scope.only_assumes():
            link.claim = replace(claim, derived=True)
        if is_plain:
            return link
        if sign == "=" and (condition := self._condition(row, left, right, outcome)):
            link.result = condition
        elif row.detached and outcome.kind == "fails":
            link.result = replace(outcome, kind="unsure", finding=Finding("row_before_unclear"))
        return link

    def _blame_definition(self, first: Link, second: Link) -> None:
        """If a chain's second row is what its name usually means, the slip is in the first."""
        head, outcome = self.rows[0], second.result
        if first.result != Given("definition") or not isinstance(outcome, Outcome) or outcome.kind != "fails":
            return
        assert second.claim is not None
        name = name_of(self.scope, head.usual) if isinstance(head, Trees) else None
        if name is None or second.claim.sign != "=" or self.scope.frozen:
            return
        unnamed = self.scope.copy()
        unnamed.meanings.pop(name.text, None)
        unnamed.budget.refill()
        usual = check(unnamed, Claim((name,), "=", second.claim.right), use_conditions=False, oddity=2)
        if usual.kind != "holds" or usual.reading is None or name_of(self.scope, second.claim.right[0]):
            return
        claim = Claim((name,), "=", second.claim.left)
        unnamed.allowed |= {key: (option,) for key, option in usual.reading.choices.items()}
        slip = check(unnamed, claim, use_conditions=False, oddity=2)
        if slip.kind == "fails":
            first.result, first.claim = slip, claim
            second.result, second.claim = usual, Claim((name,), "=", second.claim.right)
            self.scope.define(name, second.claim.right)
            self.anchor, self.since = 2, "="

    def _condition(self, row: Row, left: Trees, right: Trees, outcome: Outcome) -> Given | None:
        """A chain may end by setting what it worked out to 0, or to a number that the text asks for."""
        head = self.rows[0]
        varies = outcome.relation is None or bool(outcome.relation.left.tables)
        is_slope = isinstance(head, Trees) and head.usual.op in DERIVATIVES
        is_set = (right.usual == number(0) and is_slope) or (self.chain.cue == "condition" and not right.usual.names())
        if not (varies and is_set):
            return None
        self.scope.assume(self._statement(row, left.trees, right.trees).condition)
        return Given("condition")

    def _remember(self, links: list[Link]) -> None:
        head, last = self.rows[0], self.rows[-1]
        if not isinstance(head, Trees) or any(link.row.sign and link.row.sign.text not in _EQUALS for link in links):
            return
        if isinstance(links[-1].result, Given) and links[1:]:
            last = self.rows[-2]
        first = links[0].result
        if isinstance(last, Trees) and self.anchor < len(self.rows) - 1:
            remember_result(self.scope, head.usual, last.trees, "carried")
        elif isinstance(last, Trees) and first == Given("definition") and links[1:] and isinstance(self.rows[1], Trees):
            if not is_optimum(self.rows[1].usual) and is_opaque(self.scope, self.rows[1].usual) and not is_opaque(self.scope, last.usual):
                remember_result(self.scope, head.usual, last.trees, "")
        elif isinstance(last, Trees) and isinstance(first, Outcome) and first.kind == "unsure" and head.usual.op != "ref":
            remember_result(self.scope, head.usual, last.trees, "values")


def _lead_in(chain: Chain) -> str:
    """The last words before a chain, back to the displayed formula before it."""
    formula = chain.formula
    text = formula.passage.text[max(formula.start - 200, 0) : formula.start].rstrip("$\\[( \n")
    return re.split(r"\$\$\s*\n|\\end\{\w+\*?\}|\\\]", text)[-1] + chain.before[-60:]


def _objective(head: Node, right: Node) -> Node:
    """In "max_P H(P) = …" the sign states the objective, not the maximum."""
    is_stated = is_optimum(head) and head.text in ("max", "min") and not any(map(is_optimum, right.walk()))
    is_named = is_stated and (head.args[-1].args[0] if head.args[-1].op == "neg" else head.args[-1]).is_call
    return head.args[-1] if is_named and not right.is_call else head
