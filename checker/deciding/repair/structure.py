"""Edits to how a row is put together: its signs, factors, sums and transposes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise, product
from operator import or_

from checker.deciding.repair.draft import Draft
from checker.deciding.repair.places import is_in_exponent, is_product, is_symbol, is_term
from checker.deciding.repair.source import Edit, Phrase, Site, Splice, phrase
from checker.deciding.repair.symbols import neighbours
from checker.reading.tree import Node, bound_names, free_names, listed, number, ref


def flipped(draft: Draft, site: Site) -> Iterator[Edit]:
    """A written sign, turned."""
    sign = draft.source.token(site.node, -1)
    if site.node.op == "neg" or (site.under == "add" and sign and sign.is_sign("+")):
        yield draft.source.negated(site)


def with_minus(draft: Draft, site: Site) -> Iterator[Edit]:
    if is_term(site) and site.node.op != "neg" and site.under != "big":
        yield draft.source.negated(site)


def with_lost_minus(draft: Draft, site: Site) -> Iterator[Edit]:
    """A minus that the row before has in front of such a term."""
    nodes = list(draft.other.walk())
    later = {id(term) for node in nodes if node.op == "add" for term in node.args[1:]}
    negated = [node.args[0] for node in nodes if node.op == "neg" and id(node) not in later]
    if any((node.op, node.text) == (site.node.op, site.node.text) for node in negated if node.op != "mul"):
        yield from with_minus(draft, site)


def all_flipped(draft: Draft, site: Site) -> Iterator[Edit]:
    """Every term of a sum, or the later ones: a minus that was not carried into a bracket."""
    flips = [draft.source.negated(draft.source.site(term)) for term in site.node.args]
    for chosen in (flips, flips[1:], flips[-2:]):
        if len(chosen) > 1:
            yield reduce(or_, chosen)


def reversed_difference(draft: Draft, site: Site) -> Iterator[Edit]:
    first, second, *others = site.node.args
    if first.op != "neg" and second.op == "neg" and not others:
        template = draft.source.habit(" - ", "-").join("AB")
        yield draft.source.put(site, phrase(template, A=draft.spelt(second.args[0]), B=draft.spelt(first)))


def complement(draft: Draft, site: Site) -> Iterator[Edit]:
    """1 - p for p, and p for 1 - p."""
    inner = site.node.bare
    if (
        inner.op == "add"
        and len(inner.args) == 2
        and inner.args[0] == number(1)
        and inner.args[1].op == "neg"
    ):
        if not (site.parent and site.under == "group" and site.parent.under == "mul") and site.under != "fn":
            yield draft.source.put(site, draft.spelt(inner.args[1].args[0]))
    elif is_symbol(site) or site.node.op == "frac":
        yield draft.source.put(site, phrase("1-A", A=draft.spelt(site.node)))


def with_count(draft: Draft, site: Site) -> Iterator[Edit]:
    if is_product(site) and site.under in ("", "add", "neg") and not is_in_exponent(site):
        for count in map(phrase, draft.counted):
            yield draft.source.times(site, phrase(r"\frac{1}{A}", A=count))
            yield draft.source.times(site, count)


def dropped(draft: Draft, site: Site) -> Iterator[Edit]:
    yield draft.source.dropped(site)


def two_dropped(draft: Draft, site: Site) -> Iterator[Edit]:
    for one, other in pairwise(site.node.args) if site.node.args[2:] else ():
        first, second = (draft.source.dropped(draft.source.site(factor)) for factor in (one, other))
        yield Edit({**first.nodes, **second.nodes}, (Splice(first.start, second.end, ""),))


def other_power(draft: Draft, site: Site) -> Iterator[Edit]:
    exponent = draft.source.site(site.node.args[1].bare)
    for option in neighbours(exponent.node.text):
        yield draft.source.shown_within(site, draft.source.put(exponent, option))


def raised_to_label(draft: Draft, site: Site) -> Iterator[Edit]:
    """p^y and (1-p)^{1-y}, the factors of a likelihood."""
    labels = [symbol for symbol in draft.symbols if symbol.text[0] in "yt"]
    for label, template in product(labels[:2], ("A^{B}", "A^{1-B}")):
        yield draft.source.put(site, phrase(template, A=draft.spelt(site.node), B=label))


def upside_down(draft: Draft, site: Site) -> Iterator[Edit]:
    above, below = (draft.spelt(part) for part in site.node.args)
    if site.node.text:
        yield _swapped(draft, above.tree, below.tree)
    else:
        is_reciprocal = above.tree == number(1)
        yield draft.source.put(site, below if is_reciprocal else phrase(r"\frac{A}{B}", A=below, B=above))


def _swapped(draft: Draft, one: Node, other: Node) -> Edit:
    source = draft.source
    return source.put(source.site(one), draft.spelt(other)) | source.put(source.site(other), draft.spelt(one))


def _under_sign(letters: list[str]) -> str:
    return letters[0] if len(letters) == 1 else f"{{{','.join(letters)}}}"


def summed(draft: Draft, site: Site) -> Iterator[Edit]:
    """A Σ before a term, over indices that the term uses."""
    used = [letter for letter in draft.indices if letter in free_names(site.node)]
    for letters in [*([letter] for letter in used), *[["x", "y"]] * ({"x", "y"} <= set(used))]:
        for name in ("sum", "prod") if site.under in ("", "fn") else ("sum",):
            tree = Node("big", name, (listed(*map(ref, letters)), listed(), site.node))
            yield draft.source.headed(site, tree, rf"\{name}_{_under_sign(letters)} ")


def unsummed(draft: Draft, site: Site) -> Iterator[Edit]:
    yield draft.source.retyped(site, site.node.args[-1], *draft.source.operator(site), "")


def other_range(draft: Draft, site: Site) -> Iterator[Edit]:
    """The same Σ over other indices."""
    letters, body = bound_names(site.node), site.node.args[-1]
    used = [letter for letter in draft.indices if letter in free_names(body)]
    options = [[letter] for letter in dict.fromkeys(letters + used)]
    options += [sorted([*letters, letter]) for letter in used if letter not in letters]
    for option in (option for option in options if option != letters):
        tree = replace(site.node, args=(listed(*map(ref, option)), listed(), body))
        text = rf"\{site.node.text}_{{{','.join(option)}}}"
        yield draft.source.retyped(site, tree, *draft.source.operator(site), text)


def operators_swapped(draft: Draft, site: Site) -> Iterator[Edit]:
    """log Σ for Σ log, and the other way round."""

    def operand(node: Node) -> Node:
        return node.args[-1 if node.op == "big" else 0]

    def around(node: Node, new: Node) -> Node:
        return replace(node, args=tuple(new if arg is operand(node) else arg for arg in node.args))

    source, outer = draft.source, site.node
    if outer.op not in ("big", "fn") or {outer.op, operand(outer).bare.op} != {"big", "fn"}:
        return
    inner = source.site(operand(outer).bare)
    tree = around(inner.node, around(outer, operand(inner.node)))
    first, second = (source.operator(one) for one in (site, inner))
    splices = Splice(*first, source.text[slice(*second)]), Splice(*second, source.text[slice(*first)])
    yield Edit({id(outer): tree}, splices)


def transposed(draft: Draft, site: Site) -> Iterator[Edit]:
    """A transpose added or taken away."""
    if site.node.op == "transpose":
        yield draft.source.put(site, draft.spelt(site.node.args[0]))
    elif (site.symbol or site.node.op == "group") and site.under in ("mul", "add", "neg", ""):
        yield draft.source.put(
            site, phrase("A^" + draft.source.habit(r"\top", "T"), A=draft.spelt(site.node))
        )


def _factor_pairs(site: Site) -> Iterator[tuple[Node, Node]]:
    return pairwise(factor for factor in site.node.args if factor.op != "num")


def transpose_moved(draft: Draft, site: Site) -> Iterator[Edit]:
    for pair in _factor_pairs(site):
        edits = [edit for factor in pair for edit in transposed(draft, draft.source.site(factor))]
        if [factor.op for factor in pair].count("transpose") == 1 and len(edits) == 2:
            yield edits[0] | edits[1]


def reordered(draft: Draft, site: Site) -> Iterator[Edit]:
    """Two neighbours, or the first and last factor, in the other order, with or without their transposes."""
    for pair in dict.fromkeys([*_factor_pairs(site), (site.node.args[0], site.node.args[-1])]):
        stems = [factor.args[0] if factor.op == "transpose" else factor for factor in pair]
        for one, other in dict.fromkeys([pair, (stems[0], stems[1])]):
            if one != other and other.op != "big":
                yield draft.source.shown_over(pair, _swapped(draft, one, other))


def _joined(draft: Draft, one: Node, other: Node, both: Phrase, nothing: int) -> Edit:
    """Two neighbours as one phrase. The second gives way to the 0 or 1 that changes nothing."""
    splice = Splice(draft.source.site(one).start, draft.source.site(other).end, both.text)
    return Edit({id(one): both.tree, id(other): number(nothing)}, (splice,))


def added(draft: Draft, site: Site) -> Iterator[Edit]:
    """Two factors as the terms of a sum."""
    is_alone = is_term(site) and len(site.node.args) == 2 and site.under != "big"
    for one, other in pairwise(site.node.args):
        for template in ("A+B", "A-B") if is_alone else ("(A+B)", "(A-B)"):
            yield _joined(draft, one, other, phrase(template, A=draft.spelt(one), B=draft.spelt(other)), 1)


def multiplied(draft: Draft, site: Site) -> Iterator[Edit]:
    """Two terms as a product, or as a quotient if one is taken from the other."""
    source = draft.source
    for one, other in (pair for pair in pairwise(site.node.args) if pair[0].op != "neg"):
        first, sign = draft.spelt(one), source.token(other, -1)
        if other.op == "neg":
            yield _joined(draft, one, other, phrase(r"\frac{A}{B}", A=first, B=draft.spelt(other.args[0])), 0)
        elif sign:
            nodes = {id(one): Node("mul", "·", (one, other)), id(other): number(0)}
            dot, place = Splice(sign.start, sign.end, r"\cdot"), source.site(one)
            yield Edit(nodes, (dot,))
            yield Edit(nodes, (Splice(place.start, place.end, f"({first.text})"), dot))
