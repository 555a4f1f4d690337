"""Edits that take a subexpression from the row before, from a definition or from elsewhere in the row."""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod

from checker.deciding.repair.draft import Draft, size
from checker.deciding.repair.places import PROBABILITIES, is_product
from checker.deciding.repair.source import Edit, Phrase, Site, Source, phrase

_LARGEST_SLIP = 8  # nodes; to replace more is to rewrite the row, which shows nothing
Use = Callable[[Source, Site, Phrase], Iterator[Edit]]


def _multiplied(source: Source, site: Site, donor: Phrase) -> Iterator[Edit]:
    if is_product(site) and donor.tree.op != "num":
        is_matrix_product = site.node.op in ("mul", "transpose") and donor.text[:1].isupper()
        leads = site.node.op in ("big", "fn") or donor.tree.text in PROBABILITIES
        for in_front in (True, False) if is_matrix_product else (leads,):
            yield source.times(site, donor, in_front)


def _divided(source: Source, site: Site, donor: Phrase) -> Iterator[Edit]:
    if is_product(site) and site.under != "group" and donor.tree.op != "num":
        yield source.times(site, phrase(r"\frac{1}{A}", A=donor))


def _replaced(source: Source, site: Site, donor: Phrase) -> Iterator[Edit]:
    if site.node.op not in ("group", "neg") and site.parent and size(site.node) <= _LARGEST_SLIP:
        yield source.put(site, donor)


def _added(source: Source, site: Site, donor: Phrase) -> Iterator[Edit]:
    is_whole = site.node.op == "add" or site.parent is None or site.parent.node.text in ("(", "[")
    if is_whole and donor.tree.op != "add":
        yield source.plus(site, donor)
        yield source.plus(site, phrase("-A", A=donor))


USES: dict[str, Use] = {
    "factor_missing": _multiplied,
    "miscopied": _replaced,
    "term_missing": _added,
    "divisor_missing": _divided,
}


def borrowed(draft: Draft, start: int, end: int) -> Iterator[tuple[str, Edit]]:
    """Each use of each donor at each place that touches the suspect stretch, the likeliest of each first."""
    copied = set(draft.other.walk())

    def innocence(site: Site) -> tuple[bool, bool]:
        is_whole = site.node.op == "add" or site.under in ("", "add", "neg", "big")
        return site.node in copied, not is_whole

    sites = sorted(
        (site for site in draft.source.values if site.start < end and start < site.end), key=innocence
    )
    triples = product(enumerate(sites), enumerate(draft.donors), enumerate(USES.items()))
    for (_, site), (_, donor), (_, (kind, use)) in sorted(
        triples, key=lambda t: prod(rank + 2 for rank, _ in t)
    ):
        yield from ((kind, edit) for edit in use(draft.source, site, donor))
