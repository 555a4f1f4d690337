import tomllib
from collections import Counter

import pytest

from reports import LANGUAGES, message, messages, worded
from reports.messages import PLACEHOLDER, WORDING, catalogue, pieces


@pytest.fixture
def sentences(monkeypatch):
    table = {"said": r"`{file}` has $\sum_{i} {term}$ in {place}.", "plain": "Plain.", "own": "{zh}"}
    monkeypatch.setattr(messages, "catalogue", lambda lang: table)


def test_both_languages_have_the_same_codes():
    assert catalogue("en").keys() == catalogue("zh").keys()


def test_both_languages_have_the_same_placeholders():
    en, zh = (
        {code: set(PLACEHOLDER.findall(s)) - {lang} for code, s in catalogue(lang).items()}
        for lang in LANGUAGES
    )
    assert [code for code in en.keys() & zh.keys() if en[code] != zh[code]] == []


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_code_is_defined_twice(lang):
    files = (WORDING / lang).glob("*.toml")
    codes = Counter(code for file in files for code in tomllib.loads(file.read_text("utf-8")))
    assert codes
    assert [code for code, times in codes.items() if times > 1] == []


def test_values_go_in_and_latex_braces_stay(sentences):
    values = {"file": "a.md", "term": "x_{place}", "place": "row 2"}
    assert message("said", values, "en") == r"`a.md` has $\sum_{i} x_{place}$ in row 2."


def test_a_value_starts_no_formula(sentences):
    assert pieces("said", {"file": "a", "term": "x", "place": "$y$"}, "en")[-1] == ("text", " in $y$.")


def test_a_courses_own_sentence_may_hold_mathematics(sentences):
    assert pieces("own", {"en": "No $b$", "zh": "漏了$b$"}, "zh") == [("text", "漏了"), ("math", "b")]


def test_a_code_without_wording_stands_for_itself(sentences):
    assert message("from_a_later_release", {}, "en") == "from_a_later_release"


@pytest.mark.parametrize(("level", "kind", "edit"), [(0, False, False), (1, True, False), (2, True, True)])
def test_hint_levels(sentences, level, kind, edit):
    finding = {"code": "plain", "values": {}}
    mark = {**finding, "hints": [finding], "steps": [{**finding, "mistake": finding, "fix": "-x"}]}
    shown = worded({"parts": {"2b": mark}}, "en", hints=level)["parts"]["2b"]
    said = {**finding, "message": "Plain."}
    assert shown["hints"] == ([said] if kind else [])
    assert shown["steps"] == [{**said, "mistake": said if kind else None, "fix": "-x" if edit else None}]
    assert "message" not in mark
