"""A text → a verdict on every step in it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from checker.deciding.judging.judge import Link, judge_chain
from checker.deciding.elaborating.elaborate import elaborate
from checker.deciding.judging.policy import Policy, in_notes
from checker.deciding.judging.statements import Given
from checker.deciding.meaning.scope import Scope
from checker.deciding.steps import to_step
from checker.deciding.trying.outcome import Outcome
from checker.findings import Step
from checker.reading.chains import Chain, read_chains
from checker.reading.cues import ends_sentence
from checker.reading.formulas import refuse_damaged
from checker.reading.passage import Passage
from checker.topics import TOPICS, evidence
from checker.topics.general import GENERAL
from checker.topics.meanings import Topic

MAX_TOPICS = 3


def proofread(passages: Sequence[Passage], topic: str | None = None, prove: bool = True) -> list[Step]:
    refuse_damaged(passages)
    chains = read_chains(passages)
    scope = Scope([TOPICS[topic]] if topic else [])
    judged = sorted(judge_chains(scope, chains), key=lambda pair: pair[0])
    return [
        to_step(chains[number], number, link, is_first=place == 0, prove=prove)
        for number, links in judged
        for place, link in enumerate(links)
    ]


def judge_chains(scope: Scope, chains: Sequence[Chain]) -> Iterator[tuple[int, list[Link]]]:
    """Each chain's number with its links, in the order of judging. With no topic in the scope, it is inferred."""
    texts, tables, is_inferred = _texts(chains), elaborate(chains, scope.is_function), not scope.topics
    signs = [Counter(evidence(text) if is_inferred else {}) for text in texts]
    overall = sum(signs, Counter[Topic]())
    for section, group in groupby(range(len(chains)), key=lambda number: chains[number].formula.section):
        numbers = list(group)
        nearby = sum((signs[number] for number in numbers), Counter[Topic]())
        scope.enter(section)
        scope.domains |= tables[numbers[0]].domains

        def prepare(number: int, first: int = numbers[0], nearby: Counter[Topic] = nearby) -> None:
            if is_inferred:
                recent = sum(signs[max(number - 4, first) : number + 2], Counter[Topic]())
                scope.topics = _likeliest([(signs[number], 4), (recent, 3), (nearby, 2), (overall, 1)])
            scope.symbols = tables[number]
            scope.hear(texts[number])

        yield from judge_in_order(scope, chains, numbers, in_notes, prepare)


def judge_in_order(
    scope: Scope,
    chains: Sequence[Chain],
    numbers: Iterable[int],
    policy: Policy,
    prepare: Callable[[int], None] = lambda _: None,
) -> Iterator[tuple[int, list[Link]]]:
    """The chains of one section. The scope learns from them as it goes."""
    follows_condition, links = False, list[Link]()
    for number in _definitions_first(chains, list(numbers)):
        chain = chains[number]
        prepare(number)
        others = list(takewhile(lambda other: other.is_alternative, chains[number + 1 : number + 6]))
        links = judge_chain(scope, _rejoined(chain, links), policy, follows_condition, others)
        if links and not chain.is_aside:
            follows_condition = _is_conditional(links[-1]) or any(map(_is_conditional, links[:1]))
        yield number, links


def _rejoined(chain: Chain, before: list[Link]) -> Chain:
    """If the step before took this chain's head as its last factor, the chain goes on from that row."""
    head = chain.rows[0]
    if not (before and head.tokens and before[-1].row.formula is head.formula):
        return chain
    tokens = before[-1].row.tokens
    is_taken = tokens[-1:] == head.tokens[-1:]
    return replace(chain, rows=[replace(head, tokens=tokens), *chain.rows[1:]]) if is_taken else chain


def _texts(chains: Sequence[Chain]) -> list[str]:
    """Each chain's source, after the prose that leads to it."""
    texts, previous = [], None
    for chain in chains:
        pieces = [] if chain.formula is previous else [chain.formula.before[-600:]]
        for row in chain.rows:
            if row.tokens:
                pieces.append(
                    row.formula.passage.text[(row.sign or row.tokens[0]).start : row.tokens[-1].end + 1]
                )
        previous = chain.rows[-1].formula
        texts.append(" ".join(pieces))
    if chains:
        texts[-1] += chains[-1].rows[-1].formula.after[:600]
    return texts


def _likeliest(weighted: list[tuple[Counter[Topic], int]]) -> list[Topic]:
    score = Counter[Topic]()
    for signs, weight in weighted:
        for topic, times in signs.items():
            score[topic] += round(1000 * weight * times / (signs.total() + 1))
    ranked = [topic for topic in sorted(TOPICS.values(), key=lambda topic: -score[topic]) if score[topic]]
    return [*ranked[:MAX_TOPICS], GENERAL]


def _definitions_first(chains: Sequence[Chain], numbers: list[int]) -> list[int]:
    """A name may be defined just after its use ("where …"), and a case singled out just after its formula."""
    order: list[int] = []
    place, explains = 0, False
    for number in numbers:
        chain = chains[number]
        before = chains[number - 1]
        trails = chain.is_aside and before.rows[-1].formula is chain.formula and not before.implies
        goes_on = not chain.cue and chain.formula.style == "inline" and not ends_sentence(chain.before)
        explains = chain.cue == "where" or (explains and goes_on)
        if order and (trails or (explains and not _builds_on(chain, chains[order[place]]))):
            order.insert(place, number)
            place += 1
        else:
            order.append(number)
            place = len(order) - 1 if len(chain.rows) > 1 else place
    return order


def _builds_on(chain: Chain, above: Chain) -> bool:
    """Whether a display after "where" uses the name that heads the chain above, and explains no other."""
    if chain.formula.style != "display":
        return False
    head, own = above.rows[0].tokens[:1], [token for row in chain.rows for token in row.tokens]
    if not (head and own) or head[0].kind != "name" or head[0].text not in (token.text for token in own[1:]):
        return False
    used = {token.text for row in above.rows for token in row.tokens if token.kind == "name"}
    return own[0].text not in used


def _is_conditional(link: Link) -> bool:
    if isinstance(link.result, Given):
        return link.result.code == "condition"
    return isinstance(link.result, Outcome) and link.result.rests_on_conditions
