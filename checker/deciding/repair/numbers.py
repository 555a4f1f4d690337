"""Edits that put in a number, which is solved for rather than guessed."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from math import prod

from flint import arb

from checker.deciding.repair.draft import Draft
from checker.deciding.repair.places import is_product
from checker.deciding.repair.source import Edit, Phrase, Source, Splice, phrase
from checker.reading.tree import Node, number

Needed = Callable[[Edit], Fraction | None]  # how many times an edit's effect would close the gap
_MAX_FACTORS = 12
_SMALL = 12  # a larger coefficient that fits is more likely a coincidence
_TWO = Phrase(number(2), "2")


def simple(value: arb) -> Fraction | None:
    """The value, if it is a fraction that someone could have written."""
    if not abs(value) < 10**6:
        return None
    fraction = Fraction(float(value)).limit_denominator(1000)
    return fraction if abs(value * fraction.denominator - fraction.numerator) <= 1e-12 * abs(value) else None


def _spelt(value: Fraction) -> Phrase:
    size = (
        rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
        if value.denominator > 1
        else str(abs(value))
    )
    return phrase("-" * (value < 0) + size)


def solved(draft: Draft, needed: Needed, is_bound: bool) -> Iterator[tuple[str, Edit]]:
    """Another value for each number, then a factor for each term. Doubling shows what either is worth."""
    source = draft.source
    for site in source.values:
        if site.node.op == "num" and (old := Fraction(site.node.text)):
            times = None if is_bound else needed(source.put(site, _spelt(2 * old)))
            # The side is linear in a numerator, and in the reciprocal of a denominator.
            values = [old * (1 + times), old / (1 - times / 2 or 1)] if times else []
            for value in dict.fromkeys([*values, old - 1, old + 1, old * 2, old / 2]):
                if value > 0 and (value.denominator == 1 or (value in values and site.under == "mul")):
                    yield "number_wrong", source.put(site, _spelt(value))
    factors = []
    for site in (site for site in reversed(source.values) if is_product(site) and site.node.names()):
        if is_bound:
            factors += [(Fraction(2), site), (Fraction(1, 2), site)]
        elif (times := needed(source.times(site, _TWO))) and times > -1:
            factors.append((1 + times, site))
    for factor, site in sorted(factors, key=lambda pair: pair[0].numerator * pair[0].denominator):
        yield "constant_missing", source.times(site, _spelt(factor))


def completed(
    draft: Draft, value: Callable[[Node], arb | None], wanted: arb, written: arb
) -> Iterator[tuple[str, Edit]]:
    """A last term or a first factor that is a small multiple of up to two donors, as 2ab and 2x are."""
    source, whole = draft.source, draft.source.site(draft.source.tree)
    values = (
        (donor, value(donor.tree)) for donor in draft.donors[:_MAX_FACTORS] if not donor.text[0].isdigit()
    )
    known = [(donor, worth) for donor, worth in values if worth is not None]
    for factors in (group for count in (0, 1, 2) for group in combinations_with_replacement(known, count)):
        worth = prod(worth for _, worth in factors)
        for kind, needed in (("factor_missing", wanted / written), ("term_missing", wanted - written)):
            times = simple(needed / worth)
            if times and max(abs(times.numerator), times.denominator) <= _SMALL:
                parts = [_spelt(abs(times))] * (abs(times) != 1 or not factors) + [
                    donor for donor, _ in factors
                ]
                extra = phrase(
                    "-" * (times < 0) + " ".join("ABC"[: len(parts)]), **dict(zip("ABC", parts, strict=False))
                )
                yield (
                    kind,
                    source.plus(whole, extra) if kind == "term_missing" else source.times(whole, extra),
                )


def worked_out(source: Source, value: arb) -> Iterator[tuple[str, Edit]]:
    """The value of a calculation: a fraction if it is one, else as many places as were written."""
    if source.tree.names() or not abs(value) < 10**12:
        return
    places = max(
        (len(node.text.partition(".")[2]) for node in source.tree.walk() if node.op == "num"), default=0
    )
    exact = simple(value)
    text = _spelt(exact).text if exact is not None and not places else f"{float(value):.{places or 4}f}"
    if exact is not None or float(text):
        yield "arithmetic", Edit({}, (Splice(source.start, source.end, text),))
