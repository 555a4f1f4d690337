"""Every code that the engine's source can give has a sentence, with a value for each placeholder."""

import ast
import re
from pathlib import Path

import pytest

import checker
from checker.topics.meanings import SHORTHAND
from reports.messages import LANGUAGES, PLACEHOLDER, catalogue

ROOT = Path(checker.__file__).parent
MAKERS = {"Finding", "FindingError", "ShapeError", "UnreadError", "Given", "doubt"}
RANKS = ("number", "vector", "matrix")


def literals(node):
    """The strings that an expression can be."""
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def findings():
    for file in [*(ROOT / "deciding").rglob("*.py"), *(ROOT / "topics").rglob("*.py")]:
        for call in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(call, ast.Call) and call.args and ast.unparse(call.func).split(".")[-1] in MAKERS:
                keys = [key for arg in call.args if isinstance(arg, ast.Dict) for key in arg.keys]
                names = {keyword.arg for keyword in call.keywords} | {ast.literal_eval(key) for key in keys}
                yield from ((code, names) for code in literals(call.args[0]))


FINDINGS = list(findings())


def test_the_search_finds_codes_of_each_kind():
    assert {"differs", "definition", "too_much_work", "symbol_unknown"} <= {code for code, _ in FINDINGS}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_code_has_wording(lang):
    mismatches = {f"{left}_equated_with_{right}" for left in RANKS for right in RANKS if left != right}
    codes = {code for code, _ in FINDINGS} | set(SHORTHAND) | mismatches
    assert sorted(codes - catalogue(lang).keys()) == []


def test_every_placeholder_is_given_a_value():
    def placeholders(sentence):
        return set(PLACEHOLDER.findall(re.sub(r"(\\[a-z]+|[_^}])\{\w+\}", "", sentence)))

    sentences = catalogue("en")
    added = {"file", "key"}  # by whoever reads an exercise's file
    assert [code for code, names in FINDINGS if placeholders(sentences.get(code, "")) - names - added] == []
