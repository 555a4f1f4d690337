"""Times five numpy functions here and under nbgrader: `python benchmarks/beside_nbgrader.py`.

nbgrader gets the worked solutions in one notebook, with one assertion for each function. Its time for a
submission leaves out its own start: it is what each further student adds to one `nbgrader autograde`.
"""

import os
import shutil
import statistics
import subprocess
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from code_answers import FIVE, SOLUTIONS, SUBMISSIONS, seconds
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.api import Gradebook

from checker.marking.course import load_course

FURTHER_STUDENTS = 8
PATH = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath}  # nbgrader runs alembic by name
DATA = "w, X, y = np.zeros(2), np.eye(2), np.array([0, 1])"
ASSERTIONS = [
    "sigmoid(w), [0.5, 0.5]",
    "predict_proba(w, 0.0, X), [0.5, 0.5]",
    "nll(w, X, y), np.log(4)",
    "nll_gradient(w, X, y), [0.5, -0.5]",
    "nll_hessian(w, X), X / 4",
]


def notebook(files: dict[str, bytes]) -> nbformat.NotebookNode:
    cells = [new_code_cell(source.decode()) for source in files.values()]
    for number, pair in enumerate(ASSERTIONS):
        test = {"grade": True, "solution": False, "locked": True, "points": 1, "schema_version": 3}
        metadata = {"nbgrader": test | {"grade_id": f"test{number}"}}
        cells.append(new_code_cell(f"{DATA}\nassert np.allclose({pair})", metadata=metadata))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def nbgrader_seconds(files: dict[str, bytes], students: int) -> float:
    with TemporaryDirectory() as scratch:

        def nbgrader(command: str) -> None:
            call = ["nbgrader", command, "set"]
            subprocess.run(call, cwd=scratch, env=os.environ | PATH, check=True, capture_output=True)

        source = Path(scratch, "source/set")
        source.mkdir(parents=True)
        nbformat.write(notebook(files), source / "answers.ipynb")
        nbgrader("generate_assignment")
        for number in range(students):
            shutil.copytree(Path(scratch, "release/set"), Path(scratch, f"submitted/s{number}/set"))
        start = time.perf_counter()
        nbgrader("autograde")
        elapsed = time.perf_counter() - start
        with Gradebook(f"sqlite:///{scratch}/gradebook.db") as book:
            scores = [submission.score for submission in book.assignment_submissions("set")]
    if scores != [len(ASSERTIONS)] * students:
        raise SystemExit(f"Expected full marks from nbgrader: {scores}")
    return elapsed


def main() -> None:
    exercises = load_course().exercises[:3]
    files = {path.name: path.read_bytes() for path in sorted(SOLUTIONS.glob("0[1-3]_*/*.py"))}
    own = statistics.median(seconds(exercises, files, FIVE, "correct", False) for _ in range(SUBMISSIONS))
    peer = (nbgrader_seconds(files, 1 + FURTHER_STUDENTS) - nbgrader_seconds(files, 1)) / FURTHER_STUDENTS
    print(f"five functions: {own:.3f} s beside nbgrader's {peer:.2f} s, {peer / own:.0f} times faster")


if __name__ == "__main__":
    main()
