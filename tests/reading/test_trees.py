"""Printing, and the places that nodes keep."""

import pickle
import random

import pytest
from readings import essence, is_function, only_row
from test_spellings import LATEX

from checker.reading.printing import latex
from checker.reading.rows import parse, parse_row
from checker.reading.tree import Node, listed, number, ref

SEEDS = range(300)


def random_tree(draw, depth):
    def part():
        return random_tree(draw, depth - 1)

    def over_i(name):
        return Node("big", name, (listed(Node("rel", "=", (ref("i"), number(1)))), listed(ref("N")), part()))

    if not depth or draw.random() < 0.15:
        leaves = [
            number(2),
            Node("num", "0.5"),
            ref("x"),
            ref(r"\theta"),
            ref("y", (ref("i"),)),
            ref("w^{*}"),
        ]
        return draw.choice(leaves)
    makers = [
        lambda: Node("add", "", (part(), part(), Node("neg", "", (part(),)))),
        lambda: Node("mul", "·", (part(), part())),
        lambda: Node(draw.choice(["frac", "pow", "binom"]), "", (part(), part())),
        lambda: Node(draw.choice(["neg", "transpose", "factorial"]), "", (part(),)),
        lambda: Node("fn", draw.choice(["log", "exp", "sqrt", "trace"]), (part(),)),
        lambda: Node("norm", draw.choice("12"), (ref("w"),)),
        lambda: ref("f", (ref("k"),), (part(), ref("y"))),
        lambda: ref("P", (), (ref("y"),), (part(),)),
        lambda: over_i(draw.choice(["sum", "prod"])),
        lambda: Node("derivative", "", (part(), *[ref("w")] * draw.choice([1, 2]))),
        lambda: Node("nabla", "1", (part(), ref("w"))),
        lambda: Node("integral", "", (listed(number(0), number(1)), part(), ref("t"))),
        lambda: Node("indicator", "", (Node("rel", "≤", (part(), part())),)),
    ]
    return draw.choice(makers)()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_printed_tree_reads_back(seed):
    tree = random_tree(random.Random(seed), 4)
    assert essence(parse(latex(tree), is_function)) == essence(tree), latex(tree)


@pytest.mark.parametrize("source", [row[0] for row in LATEX])
def test_a_printed_row_reads_back(source):
    tree = parse(source, is_function)
    assert essence(parse(latex(tree), is_function)) == essence(tree)


@pytest.mark.parametrize("seed", SEEDS[:50])
def test_every_node_lies_within_its_parent(seed):
    source = latex(random_tree(random.Random(seed), 4))
    for parent in parse(source, is_function).walk():
        parts = [part for arg in parent.args for part in (arg.args if arg.op == "list" else [arg])]
        assert parent.op == "list" or all(
            parent.start <= part.start < part.end <= parent.end for part in parts
        )


@pytest.mark.parametrize(
    ("text", "op", "source"),
    [
        (r"so $a = 1 + \frac12x$", "frac", r"\frac12"),
        (r"$a = 2\log_23 + b$", "fn", r"\log_23"),
        (r"$a = \sum_i x_i - y_i + b$", "big", r"\sum_i x_i - y_i"),
        (r"$a = 2\tilde P(x)$", "ref", r"\tilde P(x)"),
        ("$a = 2ylogp$", "fn", "logp"),
        ("中文 $a = 𝑥² + b$", "pow", "𝑥²"),
        (r"\\(a = \\frac{1}{2} + b\\)", "frac", r"\\frac{1}{2}"),
        (r"\def\sq#1{#1^2} $a = 1 + \sq{x} + b$", "pow", r"\sq{x}"),
        ("> $$a =\n> 1 + x^2$$", "pow", "x^2"),
        ("so a = 1 + w1**2 here", "pow", "w1**2"),
    ],
)
def test_a_node_spans_its_source(text, op, source):
    tree = parse_row(only_row(text).tokens, is_function).usual
    node = next(node for node in tree.walk() if node.op == op)
    assert text[node.start : node.end] == source


def test_a_sign_knows_its_line_and_column():
    row = only_row("text\n$$a\n  \\le b$$")
    assert row.formula.passage.position(row.sign.start) == (3, 3)


def test_a_pickled_node_leaves_its_hash_behind():
    tree = parse("x + 1", is_function)
    fresh = pickle.dumps(tree)
    assert hash(tree) == hash(parse(" x+1", is_function))
    assert pickle.dumps(tree) == fresh
