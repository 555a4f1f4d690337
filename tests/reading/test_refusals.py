"""What cannot be read: each message, the limits, and input that would be slow to a careless reader."""

import tomllib

import pytest
from readings import is_function, only_row, statements

from checker.findings import FindingError
from checker.reading.chains import read_chains
from checker.reading.cursor import MAX_NESTING, UnreadError
from checker.reading.files import TEXT_LIMIT
from checker.reading.formulas import refuse_damaged
from checker.reading.passage import Passage
from checker.reading.printing import latex
from checker.reading.rows import parse_row
from checker.reading.tokenizing import MAX_FORMULA
from reports.messages import LANGUAGES, PLACEHOLDER, WORDING, message

# A code, a text that draws it, and the part of the text that is pointed at.
REFUSED = [
    ("damaged_copy", r"\frac{1}{2} \sum x \log y \exp z \cdot w", ""),
    ("formula_too_long", f"$$a = {'x' * MAX_FORMULA}$$", ""),
    ("formula_unclosed", r"\[ a = b", ""),
    ("macro_loop", r"\def\again{x\again} $a = \again$", ""),
    ("ends_early", "$a = b +$", "+"),
    ("unexpected", "$a = b + / c$", "/"),
    ("unknown_command", r"$a = b + \lamda$", r"\lamda"),
    ("unbalanced", "$a = ((b + c$", "("),
    ("empty_sum", r"$a = (\sum_i) x_i$", r"\sum"),
    ("derivative_order", r"$a = \frac{d^9 f}{dx^9}$", "9"),
    ("variable_unclear", "$a = (b + c)|_0^1$", "|"),
]
NESTINGS = [
    ("(", ")"),
    (r"\frac{1}{", "}"),
    (r"\log(", ")"),
    ("e^{", "}"),
    ("f(", ")"),
    ("x_{", "}"),
    (r"\ln ", ""),
]


def refusal(text):
    """The finding that stops the reading of a text's one step, and what it points at."""
    try:
        refuse_damaged([Passage(text)])
        row = only_row(text)
        if not row.problem:
            parse_row(row.tokens, is_function)
    except UnreadError as error:
        return error.finding, text[error.token.start : error.token.end]
    except FindingError as error:
        return error.finding, ""
    return row.problem, ""


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(("code", "text", "found"), REFUSED, ids=[row[0] for row in REFUSED])
def test_each_message_is_drawn_and_filled(code, text, found, lang):
    finding, pointed_at = refusal(text)
    assert (finding.code, pointed_at) == (code, found)
    sentence = message(code, {"found": found, **finding.values}, lang)
    assert sentence != code
    assert not {"found", *finding.values} & set(PLACEHOLDER.findall(sentence.replace("mathrm{name}", "")))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_message_has_an_input(lang):
    worded = tomllib.loads((WORDING / lang / "reading.toml").read_text("utf-8"))
    assert set(worded) == {code for code, _, _ in REFUSED}


def test_the_longest_formula_is_read():
    source = "a=" + "x+" * (MAX_FORMULA // 2 - 2) + "10"
    assert len(source) == MAX_FORMULA
    assert refusal(f"$${source}$$")[0] is None
    assert refusal(f"$${source}0$$")[0].code == "formula_too_long"


def test_a_row_cannot_outgrow_the_limit_over_several_formulas():
    assert refusal("$$a = b$$\n" + f"$${'+x' * 6000}$$\n" * 2)[0].code == "formula_too_long"


@pytest.mark.parametrize(("opening", "closing"), NESTINGS)
def test_a_hundred_levels_are_read_and_no_more(opening, closing):
    def nested(levels):
        return f"$$a = {opening * levels}x{closing * levels}$$"

    assert latex(parse_row(only_row(nested(MAX_NESTING)).tokens, is_function).usual)
    assert refusal(nested(MAX_NESTING + 1))[0].code == "too_deep"
    assert refusal(nested(1500))[0].code == "too_deep"


@pytest.mark.parametrize(
    "row",
    [
        "x" + "!" * 5000,
        "a/" * 5000 + "a",
        "-" * 5000 + "x",
        "[" * 40 + "x" + "]_0^1" * 40,
        r"\hat " * 3900 + "x",
    ],
    ids=["factorials", "quotients", "signs", "bounds", "accents"],
)
def test_depth_without_brackets_is_refused_too(row):
    assert refusal(f"$$a = {row}$$")[0].code == "too_deep"


@pytest.mark.parametrize(
    "macros",
    [r"\def\m{\m}", r"\def\m{\n}\def\n{\m}", r"\def\m{\m\m}", r"\def\m{\n{x}}\def\n#1{\n{#1#1}}"],
)
def test_a_recursive_macro_costs_only_its_formula(macros):
    assert statements(macros + r" $a = \m$ and $b = c$") == "= macro_loop; b = c"


@pytest.mark.parametrize(
    "unit",
    [
        r"\sum_i x_i+",
        r"\sum_i x_j+\sum_j x_i+",
        r"\nabla x ",
        r"\int x+",
        r"\frac12",
        "{",
        "(",
        "|",
        r"\begin{cases}",
    ],
)
def test_a_formula_full_of_one_thing_costs_only_itself(unit):
    assert statements(f"$$a = {unit * (MAX_FORMULA // len(unit) - 5)} x$$ $b = c$").endswith("; b = c")


# A reader that searched the rest of the file once for each opener would not finish these.
@pytest.mark.parametrize("kind", ["markdown", "tex"])
@pytest.mark.parametrize(
    "opener", ["$", r"\(", r"\[", r"\begin{align}", "<!--", "![", "<img ", r"\def\a{", "\n", "> "]
)
def test_a_flood_of_openers_leaves_the_rest_readable(opener, kind):
    assert statements(opener * 30_000 + "\n\nSome more words.\n\n$a = b$", kind) == "a = b"


def test_the_largest_file_is_read_to_its_end():
    paragraph = "Some words, and then more of them. " * 50 + "\n\n"
    text = paragraph * (TEXT_LIMIT // len(paragraph)) + "$a = b$"
    (chain,) = read_chains([Passage(text)])
    assert chain.formula.end == len(text) - 1
