"""Grades a generated class of differing submissions, and prints the time and the peak memory.

    python benchmarks/large_class.py [N] [--jobs J] [--keep DIR]

Every student starts from the worked solutions of exercises 1 to 5. Each row is respelled at random, and
parts are left out, cut short or given a slip. Each function gets its own variable names and sometimes a
fault. Remarks are never the only difference, so no cache of texts or syntax trees can stand in for marking.
"""

import argparse
import ast
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"
ONLY = "01,02,03,04,05"
MISSING, SLIP, CUT_SHORT = 0.06, 0.15, 0.04  # shares of the parts

RESPELLINGS = [
    (r"\\frac(?![a-z])", r"\\dfrac"),
    (r"\\log(?![a-z])", r"\\ln"),
    (r"w\\cdot x", r"w^T x"),
    (r"w\\cdot x", r"w^\\top x"),
    (r"\\sum_\{i=1\}\^N", r"\\sum_i"),
    (r"\\sum_\{", r"\\sum\\limits_{"),
    (r"\\(?:left|right)(?=[][()])", ""),
    (r"\\tilde P", r"\\widetilde{P}"),
    (r"y\|x", r"y\\mid x"),
    (r"_i(?![a-z])", "_{i}"),
    (r"\\exp\(([^()]*)\)", r" e^{\1}"),
    (r"\\,", " "),
    (r" ([-+]) ", r"\1"),
]
SLIPS = [
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"1\+", "1-"),
    (r"\\tilde P\(x\)", r"\\tilde P(x,y)"),
    (r"f_i\(x,y\)", "f_i(x)"),
    (r"\\log(?![a-z])", ""),
    (r"(?<=\d\.)\d", "3"),
]
FAULTS = [
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"return ", "return -"),
    (r"return ", "return 0.5 * "),
    (r"np\.sum\(", "np.mean("),
    (r"np\.exp\(", "np.expp("),
    (r"np\.logaddexp\(0, (\w+)\)", r"np.log(1 + np.exp(\1))"),
    (r"\.T\b", ""),
]


def changed_once(text: str, edits: list[tuple[str, str]], rng: random.Random) -> str:
    places = [(found, new) for old, new in edits for found in re.finditer(old, text)]
    if not places:
        return text
    found, new = rng.choice(places)
    return text[: found.start()] + found.expand(new) + text[found.end() :]


def written_answers(solution: str, rng: random.Random) -> str:
    habits = rng.sample(RESPELLINGS, 6)
    answers = []
    for heading, body in re.findall(r"^(## .*)\n((?:(?!## ).*\n)*)", solution, re.MULTILINE):
        if rng.random() < MISSING:
            continue
        text = "\n\n".join(re.findall(r"\$\$.*?\$\$", body, re.DOTALL))
        if rng.random() < SLIP:
            text = changed_once(text, SLIPS, rng)
        if rng.random() < CUT_SHORT:
            text = re.sub(r"\\\\\n.*\n(?=\\end)", "\n", text)
        rows = text.split("\n")
        for old, new in habits:
            rows = [re.sub(old, new, row) if rng.random() < 0.7 else row for row in rows]
        answers.append("\n".join([heading, "", *rows, ""]))
    return "\n".join(answers)


def code_answers(solution: str, rng: random.Random) -> str:
    statements = []
    for statement in ast.parse(solution).body[1:]:
        if not isinstance(statement, ast.FunctionDef):
            statements.append(ast.unparse(statement))
            continue
        if rng.random() < MISSING:
            statement.body = ast.parse("raise NotImplementedError").body
        elif isinstance(last := statement.body[-1], ast.Return) and last.value:
            statement.body[-1:] = ast.parse(f"result = {ast.unparse(last.value)}\nreturn result").body
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own -= {argument.arg for argument in statement.args.args}
        ending = f"_{rng.randrange(10**6)}"
        for node in names:
            node.id += ending * (node.id in own)
        if ast.get_docstring(statement):
            del statement.body[0]
        text = ast.unparse(statement)
        statements.append(changed_once(text, FAULTS, rng) if rng.random() < SLIP else text)
    return "\n\n\n".join(statements) + "\n"


def generate(folder: Path, count: int) -> None:
    writers = {".md": written_answers, ".py": code_answers}
    solutions = {path: path.read_text("utf-8") for path in sorted(SOLUTIONS.glob("0[1-5]_*/*.*"))}
    for number in range(count):
        rng = random.Random(number)
        for path, solution in solutions.items():
            target = folder / f"s{number:05}" / "exercises" / path.relative_to(SOLUTIONS)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(writers[path.suffix](solution, rng), "utf-8")


def measure(arguments: list[str]) -> str:
    """Sampled twice a second, to leave the cores to the grader. Shared pages count once for each process."""
    start = time.perf_counter()
    judge = psutil.Popen([sys.executable, "-c", "from checker.app.cli import main; main()", *arguments])
    alone = together = 0
    busy: dict[int, float] = {}
    while judge.poll() is None:
        with suppress(psutil.Error):
            processes = [judge, *judge.children(recursive=True)]
            sizes = [process.memory_info().rss for process in processes]
            alone, together = max(alone, sizes[0]), max(together, sum(sizes))
            busy |= {process.pid: sum(process.cpu_times()[:2]) for process in (judge, *judge.children())}
        with suppress(psutil.TimeoutExpired):
            judge.wait(0.5)
    if judge.returncode:
        raise subprocess.CalledProcessError(judge.returncode, arguments)
    seconds, own = time.perf_counter() - start, busy.pop(judge.pid, 0)
    return (
        f"{seconds:.1f} s; peak {alone >> 20} MB in the judge, {together >> 20} MB with its workers; "
        f"CPU {own:.0f} s in the judge, {sum(busy.values()):.0f} s in the markers without students' code"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("students", metavar="N", type=int, nargs="?", default=1000)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the class and its results")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch, "benchmark")
        folder.mkdir(parents=True)
        generate(folder / "class", options.students)
        call = ["grade", f"{folder}/class", "--out", f"{folder}/out", "--only", ONLY, "--jobs", options.jobs]
        first, again = measure(call), measure(call)
        students = json.loads((folder / "out/results.json").read_bytes())["students"]
    statuses = Counter(mark["status"] for student in students for mark in student["parts"].values())
    print(f"\n{len(students)} students, {options.jobs} jobs. Parts: {dict(statuses.most_common())}")
    print(f"First run:        {first}\nAgain, unchanged: {again}")


if __name__ == "__main__":
    main()
