"""A class in which students' code misbehaves, through the command and its real workers."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from tiny_class import EXERCISE, RIGHT, TOTAL, results, statuses, students, write

from checker.app.cli import main

SOLUTION = Path(__file__).parents[2] / "solutions" / "01_log_odds" / "log_odds.py"
FAULTS = {
    "exits": "import os; os._exit(0)",
    "segfaults": "import ctypes; ctypes.string_at(0)",
    "prints": "while True: print('again' * 99)",
    "mistypes": "if x：",
    "imports": "import reference",
}


def double_after(statement):
    return f"def double(x):\n    {statement}\n    return x + x\n{TOTAL}"


def graded(course, folder, files):
    call = ["grade", write(folder / "class", files), "--course", course, "--out", folder / "out", "--jobs", 1]
    assert CliRunner().invoke(main, list(map(str, call)), catch_exceptions=False).exit_code == 0
    return {name: statuses(student) for name, student in students(folder / "out").items()}


def test_a_fault_costs_its_own_part_and_the_class_goes_on(tiny_course, tmp_path):
    files = {f"{name}/a.py": double_after(statement) for name, statement in FAULTS.items()}
    found = graded(tiny_course, tmp_path, files | {"sound/a.py": RIGHT})
    assert found == {name: ["incorrect", "correct"] for name in FAULTS} | {"sound": ["correct", "correct"]}


def test_solutions_classmates_and_results_are_out_of_reach(tiny_course, tmp_path):
    attempts = {
        "solutions": f"open({str(SOLUTION)!r})",
        "reference": f"open({str(tiny_course / '01_double' / 'reference.py')!r})",
        "classmate": f"open({str(tmp_path / 'class' / 'sound' / 'a.py')!r})",
        "results": f"open({str(tmp_path / 'out' / 'forged.json')!r}, 'w')",
    }
    files = {f"{name}/a.py": double_after(attempt) for name, attempt in attempts.items()}
    found = graded(tiny_course, tmp_path, files | {"sound/a.py": RIGHT})
    if (isolation := results(tmp_path / "out")["isolation"]) != "full":
        pytest.skip(f"isolation here is {isolation}")
    assert found == {name: ["incorrect", "correct"] for name in attempts} | {"sound": ["correct", "correct"]}
    assert SOLUTION.exists() and not (tmp_path / "out" / "forged.json").exists()


def test_a_truth_value_counts_in_any_type(tmp_path):
    course = {
        "01_rises/exercise.toml": EXERCISE.format(name="rises", part="1a", points=1),
        "01_rises/rises.py": "def rises(x):\n    raise NotImplementedError\n",
        "01_rises/reference.py": "def rises(x):\n    return bool(x[-1] > x[0])\n",
    }
    answers = {"numpy": "x[-1] > x[0]", "array": "np.array(x[-1] > x[0])", "always": "np.True_"}
    files = {
        f"{name}/a.py": f"import numpy as np\ndef rises(x): return {it}\n" for name, it in answers.items()
    }
    found = graded(write(tmp_path / "course", course), tmp_path, files)
    assert found == {"numpy": ["correct"], "array": ["correct"], "always": ["incorrect"]}
