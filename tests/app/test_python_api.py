from pathlib import Path

import pytest

import stepcheck

RIGHT = r"$$\log(e^{a} e^{b}) = a + b$$"
WRONG = r"$$\frac{1}{1+e^{-z}} = \frac{1}{1+e^{z}}$$"


@pytest.mark.parametrize(
    ("text", "ok"),
    [
        (RIGHT, True),
        (RIGHT.strip("$"), True),
        (RIGHT + WRONG, False),
        (RIGHT + r"$a = \unheard{a}$ $a^2 = a \cdot$", False),
        ("Only words.", False),
    ],
)
def test_ok_promises_no_more_than_was_checked(text, ok):
    result = stepcheck.check(text, prove=False)
    assert (result.ok, bool(result)) == (ok, ok)


def test_a_file_gives_steps_text_and_html(tmp_path):
    (tmp_path / "note.md").write_text("梯度\n\n" + WRONG, "gbk")
    result = stepcheck.check(tmp_path / "note.md", lang="zh", topic="Logistic", prove=False)
    [step] = result.steps
    assert (step["line"], step["verdict"], result.counts["wrong"]) == (3, "wrong", 1)
    assert step["message"] in repr(result)
    assert step["message"] in result._repr_html_()
    assert not step["message"].isascii()


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("$\frac12 = 0.5$", {}, "`r` before"),
        ("$\theta = 1$", {}, "`r` before"),
        ("notes.md", {}, "pathlib.Path"),
        (" ", {}, "empty"),
        (RIGHT, {"topic": "astrology"}, "logistic"),
        (RIGHT, {"lang": "fr"}, "en, zh"),
    ],
)
def test_an_unusable_call_names_the_cause(source, options, cause):
    with pytest.raises(ValueError, match=cause):
        stepcheck.check(source, **{"lang": "en", **options})


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    names = {}
    exec(page.split("```")[1].removeprefix("python"), names)
    assert not names["result"].ok
