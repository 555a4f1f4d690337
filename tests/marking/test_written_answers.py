"""Right answers by other routes and spellings, tricks and slips, each with the status that it should get."""

from pathlib import Path

import pytest
from written_marks import cases, mark_of, told

ANSWERS = [
    pytest.param(*case, id=title)
    for path in sorted(Path(__file__).with_name("answers").glob("*.md"))
    for title, *case in cases(path)
]


@pytest.mark.parametrize(("part", "status", "text"), ANSWERS)
def test_status(part, status, text):
    mark = mark_of(part, text)
    assert mark.status == status, told(mark)
