import doctest
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run():
    result = doctest.testfile(str(ROOT / "docs/reference.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0
