"""The kinds of place in a row at which an edit can apply."""

from collections.abc import Callable

from checker.deciding.elaborating.kinds import is_capital
from checker.deciding.repair.source import Site

Where = Callable[[Site], bool]
PROBABILITIES = ("P", "Q", r"\tilde{P}")


def has(op: str, *texts: str) -> Where:
    return lambda site: site.node.op == op and (not texts or site.node.text in texts) and not site.symbol


def under(*ops: str) -> Where:
    return lambda site: site.under in ops


def is_term(site: Site) -> bool:
    """Whether a sign or a factor could be written before it."""
    is_base = site.parent is not None and site.under == "pow" and site.parent.node.args[0] is site.node
    is_operand = is_base or site.under in ("mul", "neg", "transpose", "derivative", "nabla", "prime", "rel")
    return not is_operand and site.node.op != "add" and not _is_argument_bracket(site)


def is_product(site: Site) -> bool:
    """A term without its sign."""
    return site.node.op != "neg" and (is_term(site) or site.under == "neg")


def is_factor(site: Site) -> bool:
    is_single = site.node.op not in ("add", "neg", "mul", "num") and not _is_argument_bracket(site)
    return is_single and site.under not in ("transpose", "derivative", "nabla")


def may_have_log(site: Site) -> bool:
    return is_factor(site) or (
        site.under in ("derivative", "nabla") and not is_variable(site) and site.node.op == "ref"
    )


def may_have_sign(site: Site) -> bool:
    return not is_variable(site)


def is_power(site: Site) -> bool:
    """A lone letter above may be an index, as in g^k."""
    return has("pow")(site) and not (
        site.node.args[1].bare.is_letter and site.node.args[1].bare.text in "ijkt"
    )


def is_operand(site: Site) -> bool:
    """Whether a function could be taken of it."""
    return is_product(site) or is_factor(site)


def may_have_power(site: Site) -> bool:
    above = next((outer.node for outer in site.ancestors if outer.node.text != "{"), None)
    is_denominator = above is not None and above.op == "frac" and above.args[1].bare is site.node.bare
    return is_denominator or (is_factor(site) and site.node.op not in ("big", "frac"))


def is_symbol(site: Site) -> bool:
    return site.symbol is not None and site.under not in ("derivative", "nabla")


def is_number_factor(site: Site) -> bool:
    return is_symbol(site) and site.under == "mul" and not is_matrix(site)


def is_matrix(site: Site) -> bool:
    is_bracket = site.node.op == "group" and site.node.text != "{" and site.under == "mul"
    return is_bracket or (is_symbol(site) and is_capital(site.node.text) and not site.node.is_call)


def is_variable(site: Site) -> bool:
    """What a derivative is taken by."""
    is_operated_on = site.parent is not None and site.parent.node.args[0] is site.node
    return site.symbol is not None and site.under in ("derivative", "nabla") and not is_operated_on


def is_probability(site: Site) -> bool:
    return site.node.is_call and site.node.text in (*PROBABILITIES, "H")


def is_expectation(site: Site) -> bool:
    return site.node.op == "ref" and site.node.text == "E" and len(site.node.subs) == 1


def is_label(site: Site) -> bool:
    return site.symbol is not None and site.symbol.text in ("y", "t") and not site.symbol.inputs


def is_in_argument(site: Site) -> bool:
    """A term under a function, where a missing factor cannot be solved for."""
    is_inside = any(
        outer.node.op == "fn" or _is_exponent(outer) or outer.node.is_call for outer in site.ancestors
    )
    return is_inside and is_product(site)


def is_in_exponent(site: Site) -> bool:
    return any(map(_is_exponent, (site, *site.ancestors)))


def _is_exponent(site: Site) -> bool:
    outer = site.parent.node if site.parent else site.node
    return outer is not site.node and (
        outer.text == "exp" or (outer.op == "pow" and outer.args[1] is site.node)
    )


def _is_argument_bracket(site: Site) -> bool:
    return site.node.op == "group" and site.under == "fn"
