"""Shorthands for the reader's tests."""

from checker.reading.chains import read_chains
from checker.reading.cursor import UnreadError
from checker.reading.passage import Passage
from checker.reading.printing import latex
from checker.reading.rows import parse_row
from checker.reading.tree import Node

FUNCTIONS = {"f", "g", "h", "F", "H", "L", "P", "Z", "E", r"\sigma", r"\pi"}


def is_function(name):
    return name.text in FUNCTIONS


def essence(node):
    """A tree without what only its spelling decides: brackets, and the signs of products and quotients."""
    node = node.bare
    args = tuple(map(essence, node.args))
    if node.op == "mul":
        args = tuple(factor for arg in args for factor in (arg.args if arg.op == "mul" else [arg]))
        return Node("mul", " " * (len(args) - 1), args)
    return Node(node.op, "" if node.op == "frac" else node.text, args)


def only_row(text):
    (chain,) = read_chains([Passage(text)])
    _, row = chain.rows
    return row


def trees(source):
    """All readings of a row, the usual one first."""
    return parse_row(only_row(f"$$u = {source}$$").tokens, is_function).trees


def meaning(source):
    return essence(trees(source)[0])


def _shown(row):
    sign = f"{row.sign.text}{'?' * row.detached} " if row.sign else ""
    if row.problem or not row.tokens:
        return sign + (row.problem.code if row.problem else "")
    try:
        return sign + latex(parse_row(row.tokens, is_function).usual).replace(r"\,", " ")
    except UnreadError as error:
        return sign + error.finding.code


def statements(text, kind="markdown"):
    """The chains that hold a relation, with ; between them. A ? marks a row whose row before is a guess."""
    chains = [chain for chain in read_chains([Passage(text, kind)]) if chain.rows[1:]]
    return "; ".join(" ".join(map(_shown, chain.rows)).strip() for chain in chains)
