"""Edits that move, add or remove one pair of brackets."""

from collections.abc import Iterator
from dataclasses import replace

from checker.deciding.repair.draft import Draft
from checker.deciding.repair.source import Edit, Site, Source, Splice
from checker.reading.tree import Node, number


def narrowed(draft: Draft, group: Site) -> Iterator[Edit]:
    """What stands before a bracket, made to cover less of it."""
    if group.node.args[0].op == "add":
        yield from _operator_taken_in(draft.source, group)
        yield from _term_let_out(draft.source, group)
        yield from _function_let_out(draft.source, group)


def _ending_with(site: Site) -> Site:
    """The whole term that ends where a bracket does."""
    while site.parent and site.parent.end == site.end and site.parent.node.op not in ("add", "group", "list"):
        site = site.parent
    return site


def _sum(*terms: Node) -> Node:
    return Node("add", "", terms) if terms[1:] else terms[0]


def _term_let_out(source: Source, group: Site) -> Iterator[Edit]:
    """a(b + c) → a(b) + c"""
    *kept, last = group.node.args[0].args
    term, inner = _ending_with(group), source.site(group.node.args[0])
    cut = source.site(kept[-1]).end
    shortened = source.edited(Edit({id(inner.node): _sum(*kept)}), term.node)
    closing, rest = source.text[inner.end : group.end].strip(), source.text[cut : inner.end]
    start = cut + len(rest) - len(rest.lstrip())
    if term.parent is None or term.under in ("add", "group"):
        yield source.retyped(term, _sum(shortened, last), start, group.end, closing + rest)


def _operator_taken_in(source: Source, group: Site) -> Iterator[Edit]:
    """Σ(a + b) → (Σa + b), and the same for a factor or a function before the bracket."""
    outer, inner = group.parent, source.site(group.node.args[0])
    if outer is None or outer.node.op not in ("big", "fn", "mul") or outer.end != group.end:
        return
    first, *others = inner.node.args
    if first.op != "neg":
        tree = _sum(source.edited(Edit({id(group.node): first}), outer.node), *others)
        head, opening = source.text[outer.start : group.start], source.text[group.start : inner.start]
        yield source.retyped(
            outer, replace(group.node, args=(tree,)), outer.start, inner.start, opening + head
        )


def _function_let_out(source: Source, group: Site) -> Iterator[Edit]:
    """(1 - log p) → log(1 - p)"""
    for term in group.node.args[0].args:
        call = source.site(term.args[0] if term.op == "neg" else term)
        if call.node.op == "fn" and (token := source.token(call.node)) and token.text == call.node.text:
            inside = source.edited(Edit({id(call.node): call.node.args[0]}), group.node)
            start, end = source.operator(call)
            text = (
                source.text[start:end]
                + source.text[group.start : start]
                + source.text[end : group.end].lstrip()
            )
            tree = replace(call.node, args=(inside, *call.node.args[1:]))
            yield source.retyped(group, tree, group.start, group.end, text)


def widened(draft: Draft, whole: Site) -> Iterator[Edit]:
    """ab + c → a(b + c), Σa + c → Σ(a + c) and a(b) + c → a(b + c); and a + bc → (a + b)c."""
    source, terms = draft.source, whole.node.args
    for place, term in enumerate(terms[:-1]):
        for count in dict.fromkeys((1, len(terms) - place - 1)):
            later = terms[place + 1 : place + 1 + count]
            end, gone = source.site(later[-1]).end, {id(node): number(0) for node in later}
            for tail in _tails(source, term):
                content = source.site(tail.node.args[0]) if tail.node.op == "group" else tail
                nodes = {id(tail.node): Node("group", "(", (_sum(content.node, *later),)), **gone}
                rest, closing = source.text[tail.end : end], source.text[content.end : tail.end].strip()
                if tail.node.op == "group":
                    yield Edit(nodes, (Splice(content.end, end, rest + closing),))
                else:
                    yield Edit(nodes, (Splice(tail.start, end, f"({source.text[tail.start : end]})"),))
        yield from _factor_shared(source, terms[place], terms[place + 1])


def _tails(source: Source, node: Node) -> Iterator[Site]:
    """The last factor of a term, and what stands under each Σ, logarithm or minus that leads to it."""
    if node.op in ("mul", "big", "neg", "fn"):
        tail = node.args[0 if node.op == "fn" else -1]
        if source.site(tail).end == source.site(node).end:
            yield source.site(tail)
            yield from _tails(source, tail)


def _factor_shared(source: Source, first: Node, second: Node) -> Iterator[Edit]:
    product = second.args[0] if second.op == "neg" else second
    if product.op == "mul" and first.op != "neg" and product in source:
        start, end = source.site(first).start, source.site(product.args[-2]).end
        lead = source.edited(Edit({id(product.args[-1]): number(1)}), second)
        tree = Node("mul", " ", (Node("group", "(", (_sum(first, lead),)), product.args[-1]))
        yield Edit(
            {id(first): tree, id(second): number(0)}, (Splice(start, end, f"({source.text[start:end]})"),)
        )
