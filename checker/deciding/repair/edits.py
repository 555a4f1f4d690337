"""The slips that people make, each with the edits that would undo it at one place in a row."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import or_

from checker.deciding.repair import brackets, structure, symbols
from checker.deciding.repair import places as at
from checker.deciding.repair.draft import Draft, Finder
from checker.deciding.repair.places import Where, has, under
from checker.deciding.repair.source import Edit, Site, phrase

Slip = tuple[str, Where, Finder]  # its kind, where it can be, and the edits there


def becomes(*templates: str) -> Finder:
    """A stands for the node itself, and B and C for its operands."""

    def find(draft: Draft, site: Site) -> Iterator[Edit]:
        for template in templates:
            nodes = zip("ABC", (site.node, *site.node.args), strict=False)
            parts = {letter: draft.spelt(node.bare) for letter, node in nodes if letter in template}
            yield draft.source.put(site, parts.get(template) or phrase(template, **parts))

    return find


def respelt(*pairs: tuple[str, str]) -> Finder:
    """One operator for another, as Π for Σ."""
    partners = dict(pairs) | {second: first for first, second in pairs}

    def find(draft: Draft, site: Site) -> Iterator[Edit]:
        token = draft.source.token(site.node)
        if token and token.text == site.node.text and (name := partners.get(token.text)):
            tree = replace(site.node, text=name)
            yield draft.source.retyped(site, tree, token.start, token.end, "\\" + name)

    return find


def throughout(finder: Finder) -> Finder:
    """The same edit wherever the node stands, as when one letter is miscopied all along a row."""

    def find(draft: Draft, site: Site) -> Iterator[Edit]:
        twins = [twin for twin in draft.source.values if twin.node == site.node]
        if twins[1:] and twins[0] is site:
            for edits in zip(*(finder(draft, twin) for twin in twins), strict=False):
                yield reduce(or_, edits)

    return find


def _anywhere(_: Site) -> bool:
    return True


def _is_operator(site: Site) -> bool:
    return site.node.op in ("big", "fn")


_SERIES = has("big", "sum", "prod")
_RELABELLED = becomes(r"\frac{1+A}{2}", "2A-1")
_NAMES: list[Slip] = [
    ("index_missing", at.is_symbol, symbols.with_index),
    ("index_wrong", at.is_symbol, symbols.other_index),
    ("index_extra", at.is_symbol, symbols.without_index),
    ("symbol_wrong", at.is_symbol, symbols.other_symbol),
]

# Stages are searched in order, each as a whole. The first edit that works gives the diagnosis.
COMMON: list[list[Slip]] = [
    [
        ("argument_missing", at.is_symbol, symbols.with_arguments),
        ("exponent_sign", at.is_in_exponent, structure.flipped),
        (
            "exponent_sign",
            lambda site: at.is_in_exponent(site) and has("add")(site),
            structure.reversed_difference,
        ),
        ("exponent_sign", at.is_in_exponent, structure.with_minus),
        ("sign", _anywhere, structure.flipped),
        ("difference_reversed", has("add"), structure.reversed_difference),
        ("sign", at.may_have_sign, structure.with_lost_minus),
        ("ratio_inverted", has("frac"), structure.upside_down),
        ("log_of_sum", _is_operator, structure.operators_swapped),
        ("series_wrong", _is_operator, respelt(("sum", "prod"))),
        ("min_for_max", _is_operator, respelt(("min", "max"))),
    ],
    [
        ("conditional_wanted", at.is_probability, symbols.events(lambda a, b: ((b,), (a,)))),
        ("marginal_wanted", at.is_probability, symbols.events(lambda a, _: ((a,), ()))),
        ("joint_wanted", at.is_probability, symbols.events(lambda a, b: ((a, b), ()))),
        ("distribution_wrong", at.is_probability, symbols.other_distribution),
        ("distribution_wrong", at.is_expectation, symbols.other_expectation),
        ("complement", _anywhere, structure.complement),
        ("sign", at.may_have_sign, structure.with_minus),
        ("signs", has("add"), structure.all_flipped),
        *_NAMES[:2],
        ("index_wrong", at.is_symbol, symbols.indices_swapped),
    ],
    [
        ("bracket", has("group"), brackets.narrowed),
        ("term_extra", under("add"), structure.dropped),
        ("power_wrong", at.is_power, becomes("B")),
        ("power_wrong", has("pow"), structure.other_power),
        ("factor_extra", under("mul"), structure.dropped),
        ("factor_extra", has("frac"), becomes("B")),
        ("factor_extra", has("mul"), structure.two_dropped),
        ("ratio_inverted", at.is_number_factor, becomes(r"\frac{1}{A}")),
        ("count_missing", _anywhere, structure.with_count),
        ("power_missing", at.may_have_power, becomes("A^2")),
        ("factor_missing", at.is_symbol, becomes("A(1-A)")),
        ("log_missing", at.may_have_log, becomes(r"\log A")),
    ],
]
RARER: list[list[Slip]] = [
    [
        ("transpose", has("mul"), structure.transpose_moved),
        ("transpose", _anywhere, structure.transposed),
        ("factor_order", has("mul"), structure.reordered),
        ("sum_extra", _SERIES, structure.unsummed),
        ("sum_range", _SERIES, structure.other_range),
        ("sum_range", _SERIES, symbols.other_index),
        ("sum_missing", at.is_product, structure.summed),
        ("bracket", has("add"), brackets.widened),
    ],
    [
        *_NAMES[2:],
        ("variable_wrong", at.is_variable, symbols.other_symbol),
        ("function_extra", has("fn"), becomes("B")),
        ("product_for_sum", has("mul"), structure.added),
        ("product_for_sum", has("frac"), becomes("B-C")),
        ("sum_for_product", has("add"), structure.multiplied),
        ("function_wrong", has("fn"), respelt(("sin", "cos"), ("sinh", "cosh"), ("log", "exp"))),
    ],
    [
        *((kind, where, throughout(finder)) for kind, where, finder in _NAMES),
        ("labels_mixed", at.is_label, _RELABELLED),
        ("labels_mixed", at.is_label, throughout(_RELABELLED)),
        ("complement", _anywhere, throughout(structure.complement)),
        ("power_missing", at.may_have_power, structure.raised_to_label),
        ("factor_missing", at.is_symbol, becomes("A A^T")),
        ("constant_missing", at.is_in_argument, becomes(r"\frac{1}{2} A", "2 A")),
        ("power_wrong", at.is_power, throughout(becomes("B"))),
        ("inverse_missing", at.is_matrix, becomes("A^{-1}")),
        ("absolute_value", at.is_product, becomes("|A|")),
        ("function_missing", at.is_operand, becomes("e^{A}", r"\sqrt{A}", r"\sigma(A)")),
    ],
]


def candidates(draft: Draft, stage: list[Slip]) -> Iterator[tuple[str, Edit]]:
    for kind, where, find in stage:
        for site in filter(where, draft.source.values):
            yield from ((kind, edit) for edit in find(draft, site))
