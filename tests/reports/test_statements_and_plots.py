import re

import pytest
from bs4 import BeautifulSoup

from reports import plots
from reports.statements import typeset_statement


def opening(text, **pictures):
    files = tuple((f"{name}.svg", data) for name, data in pictures.items())
    return BeautifulSoup(typeset_statement(text, (), files).opening, "html.parser")


def test_a_statement_is_cut_at_its_parts():
    text = "# T\n## Data\n## 1a. One\nx\n## Aside\n## 1B 二\ny"
    statement = typeset_statement(text, ("1a", "1b", "1c"), ())
    headings = [re.findall("<h2>(.*)</h2>", html) for html in (statement.opening, *statement.parts.values())]
    assert headings == [["Data"], ["1a. One", "Aside"], ["1B 二"], []]


@pytest.mark.parametrize(
    ("text", "shown", "absent"),
    [
        ("$a_i$ and $b_j$", "msub", "em"),
        ("$$a\n- b$$", ".display math", "ul"),
        ("| p |\n|---|\n| $P(y|x)$ |", "td math", "td + td"),
        ("`$a$`", "code", "math"),
        ("<script>a</script> $<img>$", "p", "script, img"),
    ],
)
def test_markdown_and_mathematics_leave_each_other_alone(text, shown, absent):
    assert opening(text).select(shown)
    assert not opening(text).select(absent)


def test_a_wrapped_line_of_chinese_gains_no_space():
    assert opening("损失，\n梯度").p.text == "损失，梯度"


def test_a_picture_is_embedded_with_a_typeset_caption():
    page = opening("![Gain $L$](a.svg)\n\n![Far](http://other.test/b.svg)", a=b"<svg/>")
    assert [image["src"] for image in page.select("img")] == ["data:image/svg+xml;base64,PHN2Zy8+"]
    assert page.select("figcaption math")


def test_a_curve_breaks_at_a_gap_and_at_a_pole():
    smooth = [float(n) for n in range(40)]
    gap, pole = [*smooth[:9], None, *smooth[10:]], [1 / (n - 19.5) ** 3 for n in range(40)]
    assert [plots.plot(0, 1, [curve]).paths[0].count("M") for curve in (smooth, gap, pole)] == [1, 2, 2]


def test_ticks_are_round_and_level_with_the_curve():
    drawn = plots.plot(-4, 4, [[0, 0.5, 1]])
    assert [text for _, text in drawn.x_ticks] == ["−4", "−2", "0", "2", "4"]
    (x, _), (y, height) = drawn.x_ticks[2], drawn.y_ticks[1]
    assert height == "0.5"
    assert f"L{x:g} {y:g}" in drawn.paths[0]
