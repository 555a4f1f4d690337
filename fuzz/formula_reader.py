"""Fuzzes the reading of one formula, from its source to its printed trees."""

import re

from harness import SOLUTIONS, SPELLINGS, Passage, fuzz, read_everything

SEEDS = [
    r"a = \int_0^1 \frac{dx}{1+x} + \left. f(x) \right|_{x=0}^{1} + [e^x]_0^t",
    r"f = \begin{cases} 1 & \text{if $x>0$} \\ 0 & (x \le 0) \end{cases} \quad (1.2)",
    r"a &= \|w\|_2^2 + d^2y/dx^2 & b &= \nabla^2 f(x)^{-1} <u,v> \\ &\quad + \mathbb 1\{y=k\}, i=1..n",
    "σ′(x) = ½x² + P̃(x) ① + \\Sigma_{i=1}^n x^{(i)T} + {n \\choose k}",
]


def read(text: str) -> None:
    read_everything(Passage(f"$${text.replace('$$', '')}$$"))


if __name__ == "__main__":
    solutions = "\n".join(path.read_text("utf-8") for path in sorted(SOLUTIONS.glob("*/*.md")))
    fuzz(read, [*SEEDS, *re.findall(r"\$\$([^$]{1,600})\$\$", solutions)], SPELLINGS)
