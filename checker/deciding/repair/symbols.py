"""Edits to one name: its letter, its indices, the events of a probability."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from checker.deciding.repair.draft import Draft, Finder
from checker.deciding.repair.places import PROBABILITIES
from checker.deciding.repair.source import Edit, Phrase, Site, phrase
from checker.reading.printing import latex
from checker.reading.references import USUALLY_RAISED, as_reference
from checker.reading.tree import Node, ref

Slots = tuple[tuple[Node, ...], tuple[Node, ...]]  # before and after the bar


def neighbours(digits: str) -> list[Phrase]:
    return [phrase(str(n)) for n in (int(digits) - 1, int(digits) + 1) if n >= 0] if digits.isdigit() else []


def other_index(draft: Draft, site: Site) -> Iterator[Edit]:
    """Another letter or number for one index of a name, or for a bound of a sum."""
    for inner in draft.source.indices_of(site):
        node = inner.node
        options = neighbours(node.text) if node.op == "num" else []
        if node.is_letter and site.node.op != "big" and node.text in draft.indices:
            options += [phrase(letter) for letter in draft.indices if letter != node.text]
        if node.is_letter and inner.under != "add" and node.text in ("k", "t", *draft.counted):
            options += [phrase(template, A=draft.spelt(node)) for template in ("A+1", "A-1")]
        if node.op == "add":
            options.append(draft.spelt(node.args[0]))
        for option in options:
            edit = draft.source.put(inner, option)
            yield edit if site.node.op == "big" else draft.source.shown_within(site, edit)


def with_index(draft: Draft, site: Site) -> Iterator[Edit]:
    assert site.symbol is not None
    old = site.symbol.subs
    letters = [ref(letter) for letter in draft.indices if letter not in "xy" and letter != site.symbol.text]
    # f(x,y) may be one of many features, but in h(x) it is x that lacks the index.
    has_room = len(old) + site.symbol.is_call < 2 and len(site.symbol.inputs) != 1
    for letter in letters if has_room else ():
        for subs in dict.fromkeys([(*old, letter), (letter, *old)]) if letter not in old else ():
            yield draft.source.put(site, draft.indexed(site.node, subs))


def without_index(draft: Draft, site: Site) -> Iterator[Edit]:
    assert site.symbol is not None
    subs = site.symbol.subs
    for place in range(len(subs)):
        yield draft.source.put(site, draft.indexed(site.node, subs[:place] + subs[place + 1 :]))


def with_arguments(draft: Draft, site: Site) -> Iterator[Edit]:
    """All the arguments that the topic gives a function, where only some are written."""
    node, source = site.node, draft.source
    for meaning in draft.topic.meanings.get(node.text, []) if node.is_call and not node.given else ():
        inputs = meaning.pattern.inputs
        if set(node.inputs) < set(inputs):
            head = source.text[site.start : source.site(node.inputs[0]).start]
            tail = source.text[source.site(node.inputs[-1]).end : site.end]
            text = head + ",".join(map(latex, inputs)) + tail
            yield source.put(site, Phrase(node.with_slots(inputs=inputs), text))


def indices_swapped(draft: Draft, site: Site) -> Iterator[Edit]:
    if site.symbol and len(set(site.symbol.subs)) == 2:
        yield draft.source.put(site, draft.indexed(site.node, site.symbol.subs[::-1]))


def other_symbol(draft: Draft, site: Site) -> Iterator[Edit]:
    """Another name from nearby, as it is or with this one's indices."""
    name = site.symbol
    assert name is not None
    for symbol in draft.symbols:
        other = as_reference(symbol.tree, USUALLY_RAISED) or symbol.tree
        if other != name:
            yield draft.source.put(site, symbol)
        if other.text != name.text and name.subs and len(other.subs) >= other.is_call:
            yield draft.source.put(site, draft.indexed(symbol.tree, name.subs))


def events(slots: Callable[[Node, Node], Slots]) -> Finder:
    """The same distribution of other events: each way to fill the slots with two of its variables."""

    def find(draft: Draft, site: Site) -> Iterator[Edit]:
        node, source = site.node, draft.source
        known = [*node.given, *node.inputs]
        calls = (call for call in draft.other.walk() if call.is_call and call.text == node.text)
        others = [event for call in calls for event in call.inputs + call.given if event.is_letter]
        first, second = [*dict.fromkeys([*known, *others, ref("x"), ref("y")])][:2]
        head = source.text[site.start : source.site(node.inputs[0]).start]
        tail = source.text[source.site((node.inputs + node.given)[-1]).end : site.end]
        for inputs, given in (slots(first, second), slots(second, first)):
            texts = [",".join(draft.spelt(event).text for event in slot) for slot in (inputs, given) if slot]
            if set(inputs) != set(node.inputs) or given != node.given:
                text = head + source.habit(r"\mid ", "|").join(texts) + tail
                yield source.put(site, Phrase(node.with_slots(None, inputs, given), text))

    return find


def other_distribution(draft: Draft, site: Site) -> Iterator[Edit]:
    node, source = site.node, draft.source
    opening = source.token(node.inputs[0], -1)
    nearby = [(symbol.tree.text, symbol.tree.subs) for symbol in draft.symbols if symbol.tree.is_call]
    for name, subs in dict.fromkeys([*nearby, ("P", ()), (r"\tilde{P}", ()), ("P", (ref("w"),))]):
        if opening and name in PROBABILITIES and (name, subs) != (node.text, node.subs):
            text = latex(ref(name, subs)) + source.text[opening.start : site.end]
            yield source.put(site, Phrase(replace(node.with_slots(subs=subs), text=name), text))


def other_expectation(draft: Draft, site: Site) -> Iterator[Edit]:
    for distribution in (r"\tilde P", "P", "P_w"):
        edit = draft.source.put(draft.source.site(site.node.subs[0]), phrase(distribution))
        yield draft.source.shown_within(site, edit)
