"""The course's code parts, and an author's own."""

import re
from pathlib import Path

import msgspec
import numpy as np
import pytest
from code_marks import code_parts, hint_names

from checker.findings import FindingError
from checker.marking.code import CodePart, draws, mark_code_parts, reference_for
from checker.marking.code.cases import build_cases
from checker.marking.code.compare import NEAR, agrees
from checker.marking.code.domains import DOMAINS
from checker.marking.code.strategies import draw_inputs
from checker.marking.course import load_exercise
from reports.messages import catalogue

MANUAL = Path(__file__).parents[2] / "docs" / "code-parts.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)


def write_exercise(folder, change=lambda text: text):
    folder = folder / "ridge"
    folder.mkdir()
    head = 'format = 1\ntitle = { en = "Ridge" }\nstem = "ridge"\n'
    (folder / "exercise.toml").write_text(change(head + blocks("toml")[0]), "utf-8")
    (folder.parent / "reference.py").write_text(blocks("python")[0], "utf-8")
    return load_exercise(folder)


def mark_ridge(exercise, result):
    source = f"def ridge_gradient(w, X, y, penalty):\n    return {result}"
    return mark_code_parts(exercise, {"ridge.py": source.encode()}, ["r1"])["r1"]


@pytest.mark.parametrize("part_id", code_parts())
def test_the_stored_draws_are_current(part_id):
    exercise, part = code_parts()[part_id]
    assert draws.recipe(part) in draws.stored_draws(exercise.folder)


@pytest.mark.parametrize("part_id", code_parts())
def test_the_cases_tell_every_named_mistake_from_every_right_version(part_id):
    reference = reference_for(*code_parts()[part_id])
    for mistake in reference.part.mistakes:
        for expected in reference.expected:
            mild = [
                (case, value) for case, value in zip(reference.cases, expected, strict=True) if case.is_mild
            ]
            caught = [not agrees(reference.value(mistake, case), value, NEAR) for case, value in mild]
            assert sum(caught) >= 3, mistake.reference


@pytest.mark.parametrize("part_id", ["1e", "1f", "2d", "4f"])
def test_scores_are_ordinary_or_reach_both_extremes(part_id):
    reference = reference_for(*code_parts()[part_id])
    scores = {case: eval(reference.part.scores, {}, case.arguments) for case in reference.cases}
    ordinary = np.concatenate([each.ravel() for case, each in scores.items() if not case.level.extreme])
    extreme = np.concatenate([each.ravel() for case, each in scores.items() if case.level.extreme])
    assert 10 < np.abs(ordinary).max() <= 15 + 1e-9
    assert -900 < extreme.min() <= -800 and 800 <= extreme.max() < 900


def test_the_iis_cases_cover_what_the_statement_allows():
    cases = [case.arguments for case in reference_for(*code_parts()["5f"]).cases]
    totals = [case["F"].sum(axis=2) for case in cases]
    assert all(np.tensordot(case["joint"], case["F"], 2).min() > 0 for case in cases)
    assert any(total.min() == 0 for total in totals) and any(np.ptp(total) > 1 for total in totals)
    assert any(case["joint"].min() == 0 for case in cases)
    assert any(len(set(case["F"].shape)) == 3 for case in cases)


def test_every_domain_keeps_its_promise():
    promises = {
        "real[a,b]": lambda v: np.abs(v).max() <= 3,
        "positive": lambda v: isinstance(v, float) and v > 0,
        "probability[a]": lambda v: 0 < v.min() <= v.max() < 1,
        "feature[a,2]": lambda v: v.min() >= 0 and v.shape[1] == 2,
        "binary[a]": lambda v: set(v) <= {0, 1},
        "sign[a]": lambda v: set(v) <= {-1, 1},
        "count": lambda v: isinstance(v, int) and v >= 1,
        "label[a] of 3": lambda v: v.dtype.kind == "i" and set(v) <= {0, 1, 2},
        "size of b": lambda v: v in (2, 3),
        "one_hot[a,b]": lambda v: (v.sum(1) == 1).all() and (v.max(1) == 1).all(),
        "distribution[a,b]": lambda v: np.isclose(v.sum(), 1) and v.min() > 0,
        "conditional[a,b]": lambda v: np.allclose(v.sum(1), 1) and v.min() > 0,
        "joint[a,b]": lambda v: np.isclose(v.sum(), 1) and v.sum(1).min() > 0,
        "definite[b,b]": lambda v: (v == v.T).all() and np.linalg.eigvalsh(v).min() > 0,
    }
    assert {re.match(r"\w+", text)[0] for text in promises} == set(DOMAINS)
    assert all(f"`{name}`" in MANUAL.read_text("utf-8") for name in [*DOMAINS, *CodePart.__struct_fields__])
    arguments = {text: text for text in promises}
    part = CodePart(points=1, function="f", reference="a:f", arguments=arguments, sizes={"b": (2, 3)})
    for case in build_cases(part, draw_inputs(part)):
        assert [text for text, holds in promises.items() if not holds(case.arguments[text])] == []


def test_the_manuals_part_marks_and_its_draws_are_stored_once(tmp_path, monkeypatch):
    exercise = write_exercise(tmp_path)
    assert mark_ridge(exercise, "2 * (X.T @ (X @ w - y) + penalty * w)").status == "correct"
    mark = mark_ridge(exercise, "2 * X.T @ (X @ w - y)")
    assert (mark.status, hint_names(mark)) == ("incorrect", ["without_penalty"])
    part = exercise.parts["r1"]
    stored = draws.stored_draws(exercise.folder)
    # In a fresh process, as the stored ones were: here hypothesis would mix in other tests' literals.
    again, reseeded = draws._draw([part, msgspec.structs.replace(part, seed=1)])
    assert stored == {draws.recipe(part): again}
    assert again != reseeded
    monkeypatch.setattr(draws, "_drawn_here", {})
    monkeypatch.delattr(draws, "_draw")
    assert draws.draws_for(exercise.folder, [part]) == stored


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("reference:ridge_gradient", "reference:misspelt", "code_reference_missing"),
        ("reference:ridge_gradient", "nowhere:ridge_gradient", "code_reference_missing"),
        ("reference:ridge_gradient", "math:sqrt", "code_reference_failed"),
        ("points = 3", 'points = 3\nscores = "w @ X"', "code_cases_failed"),
    ],
)
def test_a_fault_of_the_course_is_review(tmp_path, old, new, code):
    mark = mark_ridge(write_exercise(tmp_path, lambda text: text.replace(old, new)), "w")
    assert (mark.status, mark.code) == ("review", code)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("real[d]", "float[d]", "one of real"),
        ("real[d]", "real[d", "should read like"),
        ("real[d]", "label[d]", "of K"),
        ("real[d]", "definite[d]", "at least 2"),
        ("points = 3", 'points = 3\nscores = "X * w"', "scores should"),
        ("points = 3", "points = 3\nsizes = { M = [1, 2] }", "sizes.M"),
    ],
)
def test_a_bad_table_is_refused_with_its_remedy(tmp_path, old, new, reason):
    with pytest.raises(FindingError) as refusal:
        write_exercise(tmp_path, lambda text: text.replace(old, new))
    assert refusal.value.finding.values["key"] == "parts.r1"
    assert reason in refusal.value.finding.values["reason"]


def test_every_code_has_its_wording():
    source = "".join(path.read_text("utf-8") for path in Path(draws.__file__).parent.glob("*.py"))
    assert set(re.findall(r'"(code_\w+)"', source)) <= catalogue("en").keys() & catalogue("zh").keys()
