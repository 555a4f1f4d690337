"""The kinds of place in a row at which an edit can apply."""

from collections.abc import Callable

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


def is_operand(site: Site) -> bool:
    """Whether a function could be taken of it."""
    return is_product(site) or is_factor(site)


def may_have_power(site: Site) -> bool:
    above = next((outer.node for outer in site.ancestors if outer.node.text != "{"), None)
    is_denominator = above is not None and above.op == "frac" and above.args[1].bare is site.node.bare
    return is_denominator or (is_factor(site) and site.node.op not in ("big", "frac"))


def is_symbol(site: Site) -> bool:
    return site.symbol is not None and site.under not in ("derivative", "nabla")


def is_matrix(site: Site) -> bool:
    return is_symbol(site) and site.node.text[:1].isupper() and not site.node.is_call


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


def is_in_exponent(site: Site) -> bool:
    return any(map(_is_exponent, (site, *site.ancestors)))


def _is_exponent(site: Site) -> bool:
    outer = site.parent.node if site.parent else site.node
    return outer is not site.node and (
        outer.text == "exp" or (outer.op == "pow" and outer.args[1] is site.node)
    )


def _is_argument_bracket(site: Site) -> bool:
    return site.node.op == "group" and site.under == "fn"
