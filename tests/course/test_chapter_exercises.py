import re
import runpy
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from checker.app.cli import main
from checker.marking.code import CodePart
from checker.marking.code.draws import recipe, stored_draws
from checker.marking.course import STATEMENTS, load_course
from checker.marking.submission import mark_submission
from checker.marking.written_parts import DerivationPart, FormulaPart, each


def answers(name):
    text = Path(__file__).with_name(name).read_text("utf-8")
    return [block.split("\n", 1) for block in text.split("\n## ")[1:]]


HONEST, CHEATS = answers("other_routes.md"), answers("cheats.md")
ROOT = Path(__file__).parents[2]
COURSE = load_course().exercises
WRONG_RESULTS = [
    (part_id, f"${part.start} = {result}$" if isinstance(part, DerivationPart) else f"${result}$", mistake.en)
    for exercise in COURSE[5:]
    for part_id, part in exercise.parts.items()
    if isinstance(part, FormulaPart | DerivationPart)
    for mistake in part.mistakes
    for result in each(mistake.result)
]


def mark(part_id, rows):
    text = f"## {part_id}\n\n{rows}"
    return mark_submission(COURSE, {"answers.md": text.encode()}, [part_id])[part_id]


def ids(table):
    return [row[0] for row in table]


# Before verify-course runs, since that stores the draws that are missing.
@pytest.mark.parametrize("exercise", COURSE, ids=lambda exercise: exercise.name)
def test_an_exercise_is_complete(exercise):
    code = [part for part in exercise.parts.values() if isinstance(part, CodePart)]
    assert set(map(recipe, code)) <= stored_draws(exercise.folder).keys()
    assert set(STATEMENTS.values()) <= set(exercise.student_files())
    assert all(mistake.zh for part in exercise.parts.values() for mistake in part.mistakes)


def test_all_thirteen_verify():
    result = CliRunner().invoke(main, ["verify-course", str(ROOT), "--lang", "en"])
    assert result.exit_code == 0, result.output
    assert len(re.findall("parts: ", result.output)) == 13


@pytest.mark.parametrize(("part_id", "rows"), HONEST, ids=ids(HONEST))
def test_another_route_earns_full_marks(part_id, rows):
    found = mark(part_id, rows)
    assert found.status == "correct", found.code


@pytest.mark.parametrize(("part_id", "rows"), CHEATS, ids=ids(CHEATS))
def test_a_cheat_earns_nothing_and_is_not_called_false(part_id, rows):
    found = mark(part_id, rows)
    assert found.points == 0
    assert {step.verdict for step in found.steps} <= {"right", "given"}


def test_every_derivation_has_another_route_and_a_cheat():
    parts = [(i, part) for exercise in COURSE[5:] for i, part in exercise.parts.items()]
    assert {i for i, part in parts if isinstance(part, DerivationPart)} <= set(ids(HONEST)) & set(ids(CHEATS))


@pytest.mark.parametrize(("part_id", "row", "explanation"), WRONG_RESULTS, ids=ids(WRONG_RESULTS))
def test_a_named_mistake_draws_its_explanation(part_id, row, explanation):
    found = mark(part_id, row)
    assert found.points == 0
    assert explanation in [hint.values.get("en") for hint in found.hints]


@pytest.fixture
def race(tmp_path, monkeypatch):
    main = runpy.run_path(str(ROOT / "exercises/13_text_classifier/race.py"))["main"]
    main.__globals__["PACKAGES"] = ["http", "logging"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["race.py", *arguments])
        main()

    yield run
    sys.modules.pop("text_classifier", None)


def test_the_race_plots_falling_losses(race, capsys):
    race("--answers", str(ROOT / "solutions/13_text_classifier"), "--cutoff", "10", "--passes", "150")
    iis, bfgs, lbfgs = map(float, re.findall(r"passes  loss (\S+)", capsys.readouterr().out))
    assert iis > bfgs == pytest.approx(lbfgs, abs=2e-4)

    curves = ElementTree.parse("feedback/text_classifier.svg").findall(".//{*}polyline")
    assert len(curves) == 6
    for curve in curves:
        depths = [float(point.split(",")[1]) for point in curve.get("points").split()]
        assert depths[-1] > depths[0]


def test_the_race_asks_for_the_students_functions_first(race):
    with pytest.raises(SystemExit, match="Write 13d to 13g"):
        race()
