import doctest
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run():
    result = doctest.testfile(str(ROOT / "docs/reference.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


def test_the_text_classifier_plots_falling_losses(tmp_path, monkeypatch):
    main = runpy.run_path(str(ROOT / "examples/text_classifier.py"))["main"]
    main.__globals__.update(PACKAGES=["http", "logging"], CUTOFF=10, PASSES=10)
    monkeypatch.setattr("sys.argv", ["text_classifier.py", str(tmp_path / "plot.svg")])
    with pytest.warns(RuntimeWarning, match="stopped after"):
        main()

    curves = ElementTree.parse(tmp_path / "plot.svg").findall(".//{*}polyline")
    assert len(curves) == 6
    for curve in curves:
        depths = [float(point.split(",")[1]) for point in curve.get("points").split()]
        assert depths[-1] > depths[0]
