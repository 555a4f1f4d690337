"""A number part: each value is right, or follows from the student's own earlier ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, product

from msgspec.structs import replace

from checker.deciding.steps import to_step
from checker.deciding.terms import Term
from checker.findings import Finding, FindingError, Step
from checker.marking.answer import Answer
from checker.marking.marks import Mark
from checker.marking.written.amounts import DECIMALS, ball_of, states, term_of
from checker.marking.written.mistakes import explained
from checker.marking.written.outcomes import earned, in_doubt
from checker.marking.written.setting import Setting
from checker.marking.written.stated_values import Stated, stated_values
from checker.marking.written.value_names import distance, spellings
from checker.marking.written_parts import Formulas, NumberPart, each
from checker.reading.tree import Node, ref

_CREDITED = ("value_right", "value_follows")
_MOST_MIXTURES = 500


@dataclass
class Ledger:
    """The values of an exercise so far."""

    # The true values, once for each right way to go that agrees with what the student has stated.
    ways: list[dict[str, float]] = field(default_factory=lambda: [{}])
    own: dict[str, list[float]] = field(
        default_factory=dict
    )  # as the student wrote them: exact, then rounded

    def advance(self, setting: Setting, name: str, formulas: Formulas) -> None:
        ways = [
            way | {name: value}
            for way in self.ways
            for latex in each(formulas)
            if (value := compute(setting, latex, way)) is not None
        ]
        if not ways:
            raise FindingError("course_no_number", latex=each(formulas)[0])
        self.ways = list({tuple(round(value, 11) for value in way.values()): way for way in ways}.values())
        self.own.pop(name, None)

    def followed(self, setting: Setting, formulas: Formulas) -> Iterator[float]:
        """What the formulas give from any mixture of the student's values and the true ones."""
        for latex, way in product(each(formulas), self.ways):
            term = _formula(setting, latex, tuple(way))
            names = sorted(term.free) if term else []
            for values in islice(
                product(*([*self.own.get(name, ()), way[name]] for name in names)), _MOST_MIXTURES
            ):
                if (
                    value := compute(setting, latex, way | dict(zip(names, values, strict=True)))
                ) is not None:
                    yield value


@lru_cache(maxsize=1024)
def _formula(setting: Setting, latex: str, names: tuple[str, ...]) -> Term | None:
    """A value's formula, with a variable for each earlier value that it names."""
    variables: dict[Node, str] = {}
    for name in names:
        tree = setting.read(name)
        while tree.op == "rel":
            variables[tree.args[1]], tree = name, tree.args[0]
        variables[tree] = name

    def named(node: Node) -> Node | None:
        if node in variables:
            return ref(variables[node])
        for start in (
            range(len(node.args) - 1) if node.op == "mul" and node.args[2:] else ()
        ):  # \Delta L among other factors
            if name := variables.get(Node("mul", " ", node.args[start : start + 2])):
                args = (*node.args[:start], ref(name), *node.args[start + 2 :])
                return Node("mul", " " * (len(args) - 1), args).rewritten(named)
        return None

    return term_of(setting.scope, setting.read(latex).rewritten(named), names)


def compute(setting: Setting, latex: str, values: Mapping[str, float]) -> float | None:
    term = _formula(setting, latex, tuple(values))
    ball = term and ball_of(setting.scope, term, {name: values[name] for name in term.free})
    return ball[0] if ball else None


def mark_numbers(part: NumberPart, setting: Setting, answer: Answer, ledger: Ledger) -> Mark:
    stated = stated_values(setting.scope, answer)
    earlier = [name for name in ledger.ways[0] if name not in part.values]
    offers, spare = _offers(list(part.values), earlier, stated)
    details: list[Finding] = []
    hints: list[Finding] = []
    verdicts: dict[Stated, Finding] = {}
    for name, formulas in part.values.items():
        before = Ledger(ledger.ways, dict(ledger.own))
        ledger.advance(setting, name, formulas)
        mine = offers[name] or _only_number(name, part, ledger, spare)
        code = _judge(name, mine, ledger, before.followed(setting, formulas))
        if not mine and any(
            other.is_unread or _matching(name, other, ledger)
            for other in stated
            if other in spare or other.is_unread
        ):
            code = "value_unclear"
        if code == "value_wrong":
            hints += [hint for hint in _mistakes(part, setting, name, mine[-1], ledger) if hint not in hints]
        details.append(Finding(code, {"name": name, "decimals": str(DECIMALS)}))
        verdicts |= dict.fromkeys(mine, details[-1])
    right = sum(detail.code in _CREDITED for detail in details)
    why = Finding(
        "numbers_right" if right == len(details) else "numbers_wrong",
        {"right": str(right), "count": str(len(details))},
    )
    is_unclear = any(detail.code == "value_unclear" for detail in details)
    mark = (
        in_doubt(part, Finding("numbers_in_doubt"), hints)
        if is_unclear
        else earned(part, right / len(details), why, hints)
    )
    mark.details = [detail for detail in details if detail.code != "value_right"]
    mark.steps = [
        step for number, one in enumerate(stated) for step in _steps(one, number, verdicts.get(one))
    ]
    return mark


def _offers(
    names: Sequence[str], earlier: Sequence[str], stated: Sequence[Stated]
) -> tuple[dict[str, list[Stated]], list[Stated]]:
    """What is stated of each name, under its closest spelling; and the numbers that belong to none."""
    claims: dict[str, list[tuple[int, Stated]]] = {name: [] for name in names}
    stems = {spelling.stem for name in names for spelling in spellings(name)}
    spare = []
    for one in stated:
        if not one.amounts:
            continue
        near = {
            name: min((d for written in one.names if (d := distance(written, name)) is not None), default=3)
            for name in (*names, *earlier)
        }
        least = min(near.values())
        closest = [name for name in names if near[name] == least]
        if (least < 2 and closest) or (least == 2 and len(closest) == 1):
            for name in closest:
                claims[name].append((least, one))
        elif least == 2 or (least > 2 and stems.isdisjoint(name.stem for name in one.names)):
            spare.append(one)  # but P(0|x) is no candidate for P(1|x)
    offers = {}
    for name, found in claims.items():
        # Of P_0(1|a) and then P_1(1|a), the later is the result.
        _, best = min(reversed(found), key=lambda pair: pair[0], default=(0, None))
        offers[name] = [one for _, one in found if best and not set(one.names).isdisjoint(best.names)]
        if any(one.amounts[-1].value % 1 for one in offers[name]):
            offers[name] = [one for one in offers[name] if one.links or one.amounts[-1].value % 1]
    unnamed = [one for one in spare if not one.names and not one.is_about_something]
    if len(unnamed) == len(names) > 1 and not any(offers.values()):
        return {name: [one] for name, one in zip(names, unnamed, strict=True)}, []
    return offers, spare


def _only_number(name: str, part: NumberPart, ledger: Ledger, spare: Sequence[Stated]) -> list[Stated]:
    """Where one value is asked for and not named. Whole numbers in a sentence are seldom meant."""
    is_whole = ledger.ways[0][name] % 1 == 0
    numbers = [one for one in spare if is_whole or one.amounts[-1].value % 1 or len(spare) == 1]
    unnamed = [one for one in numbers if not one.names and not one.is_about_something]
    chosen = unnamed or numbers
    is_clear = (
        len(chosen) == 1
        or len({_matching(name, one, ledger) for one in chosen}) == 1
        or any(one.is_alternative for one in chosen)
    )
    return chosen if len(part.values) == 1 and is_clear else []


def _matching(name: str, stated: Stated, ledger: Ledger) -> bool:
    return bool(stated.amounts) and any(states(stated.amounts, way[name]) == "yes" for way in ledger.ways)


def _judge(name: str, mine: Sequence[Stated], ledger: Ledger, followed: Iterator[float]) -> str:
    """The outcome of one value. The ledger keeps it, and only the ways that agree with it."""
    if not mine:
        return "value_absent"
    if any(one.is_unread for one in mine):
        return "value_unclear"
    ledger.own[name] = list(dict.fromkeys(amount.value for amount in mine[-1].amounts[-3:]))

    def outcome(values: Sequence[float]) -> set[str]:
        order = ("yes", "roughly", "in part", "no")
        return {
            min((states(one.amounts, value) for value in values), key=order.index, default="no")
            for one in mine
        }

    true = outcome([way[name] for way in ledger.ways])
    if "yes" in true and true <= {"yes", "roughly"}:
        ledger.ways = [way for way in ledger.ways if "yes" in outcome([way[name]])]
        return "value_right"
    carried = outcome(list(followed))
    if "yes" in carried and carried <= {"yes", "roughly"}:
        return "value_follows"
    if not {"yes", "in part"}.isdisjoint(true | carried):
        return "value_conflict"
    return "value_too_rough" if {"roughly"} in (true, carried) else "value_wrong"


def _mistakes(part: NumberPart, setting: Setting, name: str, stated: Stated, ledger: Ledger) -> list[Finding]:
    own = Ledger(ledger.ways, {other: values for other, values in ledger.own.items() if other != name})
    for mistake in part.mistakes:
        formulas = [
            formula
            for key, listed in mistake.values.items()
            if key in _keys(name)
            for formula in each(listed)
        ]
        if formulas and any(
            states(stated.amounts, value) in ("yes", "roughly")
            for value in own.followed(setting, tuple(formulas))
        ):
            return [explained(mistake)]
    return []


def _keys(name: str) -> list[str]:
    return [name, *(spelling.strip() for spelling in name.split(" = "))]


def _steps(stated: Stated, number: int, outcome: Finding | None) -> list[Step]:
    """The last step carries the outcome, with no counterexample: that would be the answer."""
    steps = [
        to_step(stated.chain, number, link, is_first=place == 0) for place, link in enumerate(stated.links)
    ]
    if steps and outcome and outcome.code != "value_unclear":
        verdict = "right" if outcome.code in _CREDITED else "wrong"
        steps[-1] = replace(steps[-1], verdict=verdict, code=outcome.code, values=outcome.values)
    return steps
