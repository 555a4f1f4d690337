"""Times the marking of code answers: `python benchmarks/code_answers.py`."""

import statistics
import time
from pathlib import Path

from checker.marking.code import CodePart, isolation, mark_code_parts
from checker.marking.course import Exercise, load_course

SOLUTIONS = Path(__file__).parents[1] / "solutions"
SUBMISSIONS = 30
FIVE = ("1e", "1f", "2d", "2e", "3d")
NINE = (*FIVE, "4f", "4g", "4h", "5f")


def seconds(
    exercises: tuple[Exercise, ...],
    files: dict[str, bytes],
    parts: tuple[str, ...],
    status: str,
    shrink: bool,
) -> float:
    start = time.perf_counter()
    marks = [mark for each in exercises for mark in mark_code_parts(each, files, parts, shrink).values()]
    elapsed = time.perf_counter() - start
    if [mark.status for mark in marks] != [status] * len(parts):
        raise SystemExit(f"Expected every part to be {status}: {marks}")
    return elapsed


def wrong_answers(exercises: tuple[Exercise, ...]) -> dict[str, bytes]:
    """Each function returns its first argument, so that every known mistake is tried in vain."""
    parts = [part for each in exercises for part in each.parts.values() if isinstance(part, CodePart)]
    return {"answers.py": "".join(f"def {part.function}(a, *rest): return a\n" for part in parts).encode()}


def main() -> None:
    exercises = load_course().exercises[:5]
    right = {
        path.name: path.read_bytes() for each in exercises for path in (SOLUTIONS / each.name).glob("*.py")
    }
    wrong = wrong_answers(exercises)
    first = seconds(exercises, right, NINE, "correct", shrink=False)
    print(f"isolation: {isolation()}")
    print(f"{'nine right functions, with the start of the sandbox':<55}{first:.3f} s")
    for title, files, parts, status, shrink in (
        ("five right functions", right, FIVE, "correct", False),
        ("nine right functions", right, NINE, "correct", False),
        ("nine wrong functions", wrong, NINE, "incorrect", False),
        ("nine wrong functions, with shrinking", wrong, NINE, "incorrect", True),
    ):
        times = [seconds(exercises, files, parts, status, shrink) for _ in range(SUBMISSIONS)]
        print(f"{title:<55}{statistics.median(times):.3f} s (median of {SUBMISSIONS})")


if __name__ == "__main__":
    main()
