"""Times the checking of steps, beside Math-Verify: `python benchmarks/steps.py`.

All times are CPU times. Each pair is timed once, after both tools have warmed up on another, because both
keep caches that a second run would find full.
"""

import time
from collections.abc import Callable
from functools import partial
from statistics import mean, median
from typing import TypeVar

from math_verify import parse, verify

from checker.deciding.proofread import proofread
from checker.findings import Step
from checker.reading.passage import Passage

T = TypeVar("T")

# An expression, one that equals it, and one that a slip has made differ. None needs a definition.
ALGEBRA = [
    ("(a+b)^3", "a^3+3a^2b+3ab^2+b^3", "a^3+3a^2b+2ab^2+b^3"),
    (r"\frac{1}{1+e^{-z}}", r"\frac{e^z}{1+e^z}", r"\frac{e^{-z}}{1+e^z}"),
    (r"1-\frac{1}{1+e^{-z}}", r"\frac{1}{1+e^{z}}", r"\frac{1}{1-e^{z}}"),
    (r"\frac{y}{p}-\frac{1-y}{1-p}", r"\frac{y-p}{p(1-p)}", r"\frac{p-y}{p(1-p)}"),
    (r"\frac{e^{-z}}{(1+e^{-z})^2}", r"\frac{1}{e^z+2+e^{-z}}", r"\frac{1}{e^z+1+e^{-z}}"),
    (r"\ln(1+e^{-z})", r"\ln(1+e^{z})-z", r"\ln(1+e^{z})+z"),
    (r"\frac{d}{dz}\ln(1+e^z)", r"\frac{e^z}{1+e^z}", r"\frac{1}{1+e^z}"),
    (r"\frac{d}{dx}\left(x^2e^{3x}\right)", "(2x+3x^2)e^{3x}", "(2x+x^2)e^{3x}"),
    (r"\tanh z", r"\frac{e^{2z}-1}{e^{2z}+1}", r"\frac{e^{z}-1}{e^{2z}+1}"),
    (r"\frac{e^a}{e^a+e^b}", r"\frac{1}{1+e^{b-a}}", r"\frac{1}{1+e^{a-b}}"),
    (r"\frac{3}{4}-\frac{1}{6}", r"\frac{7}{12}", r"\frac{5}{12}"),
    (r"\sum_{k=1}^{n}k", r"\frac{n(n+1)}{2}", r"\frac{n(n-1)}{2}"),
]
CHAPTER = [
    (r"\sigma(-z)", r"1-\sigma(z)", r"1+\sigma(z)"),
    (r"\sigma'(z)", r"\sigma(z)(1-\sigma(z))", r"\sigma(z)\sigma(z)"),
    (r"\log\frac{\sigma(w\cdot x)}{1-\sigma(w\cdot x)}", r"w\cdot x", r"-w\cdot x"),
    (r"\nabla_w\log(1+e^{w\cdot x_i})", r"\sigma(w\cdot x_i)x_i", r"\sigma(-w\cdot x_i)x_i"),
    (
        r"\nabla_w\sum_{i=1}^N\left[\log(1+e^{w\cdot x_i})-y_iw\cdot x_i\right]",
        r"\sum_{i=1}^N(\sigma(w\cdot x_i)-y_i)x_i",
        r"\sum_{i=1}^N(y_i-\sigma(w\cdot x_i))x_i",
    ),
    (r"\sum_{i=1}^n(x_i+c)", r"\sum_{i=1}^nx_i+nc", r"\sum_{i=1}^nx_i+c"),
    (r"\log P_w(y|x)", r"\sum_iw_if_i(x,y)-\log Z_w(x)", r"\sum_iw_if_i(x,y)-Z_w(x)"),
    (r"\frac{\partial\log Z_w(x)}{\partial w_i}", r"\sum_yP_w(y|x)f_i(x,y)", r"P_w(y|x)f_i(x,y)"),
    (
        r"\sum_{x,y}\tilde P(x,y)\log Z_w(x)",
        r"\sum_x\tilde P(x)\log Z_w(x)",
        r"\sum_{x,y}\tilde P(x)\log Z_w(x)",
    ),
    (
        r"\frac{Z_{w+\delta}(x)}{Z_w(x)}",
        r"\sum_yP_w(y|x)\exp\left(\sum_i\delta_if_i(x,y)\right)",
        r"\sum_yP_w(y|x)\exp\left(\sum_iw_if_i(x,y)\right)",
    ),
    ("H(X,Y)", "H(X)+H(Y|X)", "H(X)+H(X|Y)"),
    ("H(Y|X)", r"-\sum_{x,y}P(x,y)\log P(y|x)", r"-\sum_{x,y}P(y|x)\log P(y|x)"),
]


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def checked(text: str, prove: bool = False) -> list[Step]:
    return proofread([Passage(text)], prove=prove)


def ours(left: str, right: str) -> str:
    return checked(f"$${left}={right}$$")[-1].verdict


def theirs(left: str, right: str) -> str:
    return "right" if verify(parse(f"${left}$"), parse(f"${right}$")) else "wrong"


def pairs() -> None:
    sound: dict[str, list[float]] = {"stepcheck": [], "Math-Verify": []}
    for title, rows in (("algebra", ALGEBRA), ("the chapter", CHAPTER)):
        print(f"{len(rows)} sound and {len(rows)} wrong steps of {title}; ours include the diagnosis")
        for name, judge in (("stepcheck", ours), ("Math-Verify", theirs)):
            judge(r"\frac{x^2-1}{x-1}", "x+1"), judge(r"\frac{x^2-1}{x-1}", "x+2")
            for verdict, column in (("right", 1), ("wrong", 2)):
                runs = [timed(partial(judge, row[0], row[column])) for row in rows]
                times = [1000 * seconds for _, seconds in runs]
                sound[name] += times * (verdict == "right")
                agreed = sum(found == verdict for found, _ in runs)
                print(
                    f"  {name:<12}{agreed:>3} called {verdict}"
                    f"  median {median(times):6.1f} ms  mean {mean(times):6.1f} ms  most {max(times):6.1f} ms"
                )
    own, peer = map(median, sound.values())
    print(f"all sound steps: median {own:.1f} ms beside {peer:.1f} ms, {peer / own:.0f} times faster")


def fixes_and_proofs() -> None:
    rows = ALGEBRA + CHAPTER
    fixed = sum(checked(f"$${left}={wrong}$$")[-1].fix is not None for left, _, wrong in rows)
    checked("$(x+1)^2=x^2+2x+1$", prove=True)
    runs = [timed(partial(checked, f"$${left}={right}$$", prove=True)) for left, right, _ in rows]
    proved, middle = sum(steps[-1].proved for steps, _ in runs), median(seconds for _, seconds in runs)
    print(f"of {len(rows)}: {fixed} given a fix, {proved} proved; with proof, median {1000 * middle:.1f} ms")


if __name__ == "__main__":
    pairs()
    fixes_and_proofs()
