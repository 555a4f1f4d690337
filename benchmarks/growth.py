"""How time and memory grow with ten times the input: `python benchmarks/growth.py`.

Each text is checked in a fresh process that has warmed up on a few other rows. Every tenth step is wrong.
"""

import time
import tracemalloc
from collections.abc import Callable
from multiprocessing import get_context
from statistics import median

from checker.deciding.proofread import proofread
from checker.garbage import collect_rarely
from checker.reading.passage import Passage

SMALL, RUNS = 50, 5

Text = Callable[[range], str]


def one_chain(numbers: range) -> str:
    lines = (rf"&= (x+{n})^2 {'-+'[n % 10 == 0]} {2 * n}x - {n * n} \\" for n in numbers)
    return "$$\\begin{aligned} x^2 " + "\n".join(lines) + "\\end{aligned}$$"


def many_formulas(numbers: range) -> str:
    formula = r"$$\nabla_w\sum_i {n}\log(1+e^{{w\cdot x_i}})=\sum_i {n}\sigma({sign}w\cdot x_i)x_i$$"
    lines = (formula.format(n=n + 1, sign="-" * (n % 10 == 0)) for n in numbers)
    return "\n\nIn logistic regression:\n".join(lines)


def check(text: Text, numbers: range) -> None:
    verdicts = [step.verdict for step in proofread([Passage(text(numbers))], prove=False)]
    if verdicts != (["right"] * 9 + ["wrong"]) * (len(numbers) // 10):
        raise RuntimeError("Expected every tenth step to be wrong, and no other")


def cost(text: Text, size: int, of_memory: bool) -> float:
    """CPU seconds, or the most megabytes that Python held beyond those at the start."""
    collect_rarely()  # as the command does
    check(text, range(1, 11))
    if of_memory:
        tracemalloc.start()
    start = time.process_time()
    check(text, range(11, 11 + size))
    return tracemalloc.get_traced_memory()[1] / 2**20 if of_memory else time.process_time() - start


def main() -> None:
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for title, text in (("rows of one chain", one_chain), ("formulas in a file", many_formulas)):
            for unit, runs in (("s", RUNS), ("MB", 1)):
                jobs = [(text, size, unit == "MB") for size in (SMALL, 10 * SMALL)]
                costs = [[pool.apply(cost, job) for job in jobs] for _ in range(runs)]
                small, large = map(median, zip(*costs, strict=True))
                print(
                    f"{SMALL} {title} {small:.2f} {unit}, {10 * SMALL} {large:.2f} {unit}:"
                    f" {large / small:.1f} times"
                )


if __name__ == "__main__":
    main()
