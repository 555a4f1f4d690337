"""The tables of docs/notation.md say what the reader does."""

import re
from pathlib import Path

import pytest
from readings import essence, is_function, meaning, only_row, trees

from checker.reading.rows import parse_row

PAGE = (Path(__file__).parents[2] / "docs" / "notation.md").read_text("utf-8")


def table(heading):
    """The formulas in each row of the table whose last column has this heading."""
    _, _, rows = PAGE.partition(f"| {heading} |\n")[2].partition("\n\n")[0].partition("\n")
    assert rows
    return [re.findall("`([^`]+)`", row) for row in rows.split("\n")]


@pytest.mark.parametrize("row", table("Also typed") + table("Undefined macro"), ids=str)
def test_spellings(row):
    assert len({meaning(source) for source in row}) == 1


@pytest.mark.parametrize("row", table("In plain text"), ids=str)
def test_plain_text(row):
    read = {essence(parse_row(only_row(f"u = {source}").tokens, is_function).usual) for source in row[1:]}
    assert read == {meaning(row[0])}


@pytest.mark.parametrize(("source", "usual", "other"), table("The other"))
def test_an_ambiguous_row_has_each_reading(source, usual, other):
    readings = [essence(tree) for tree in trees(source)]
    assert readings[0] == meaning(usual)
    assert meaning(other) in readings[1:]
