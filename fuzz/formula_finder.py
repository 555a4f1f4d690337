"""Fuzzes the finding of formulas in a file, as Markdown and as TeX."""

from harness import SOLUTIONS, SPELLINGS, Passage, fuzz, read_everything

MARKUP = [
    *(
        "$",
        "$$",
        "\n\n",
        "\n> ",
        "\n    ",
        "\n- ",
        "\n# ",
        "`",
        "\n```\n",
        "\n```math\n",
        " | ",
        "**",
        "其中",
    ),
    *(r"\(", r"\)", r"\[", r"\]", r"\\(", r"\\)", "<!--", "-->", "<pre>", "</pre>", "<sub>", "</sub>"),
    *("{% math %}", "{% endmath %}", r"\verb|", r"\iffalse", r"\fi", r"\end{document}", "&lt;", "%5C"),
]
SEEDS = [
    "dL/dw = sum over i of (p_i - y_i)*x[i]   (by the chain rule)\n  = w1*x1 + y_hat\n  + P~(x)",
    '![a=b](https://a.b/latex?a%3Db) <img src="math?tex=c=d"> $a$ = $b$ `x = 1/y` costs $5',
    r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}} \be a = b \ee % $c = d$",
    "---\ntitle: x\n---\n> $$\n> a = b\n> $$\n\n```math\nc = d\n```\n| x = 1 | y |\n",
]


def read(text: str) -> None:
    read_everything(Passage(text, "markdown"))
    read_everything(Passage(text, "tex"))


if __name__ == "__main__":
    texts = [path.read_text("utf-8") for path in sorted(SOLUTIONS.glob("*/*.md"))]
    fuzz(read, [*SEEDS, *(text[:400] for text in texts)], [*MARKUP * 10, *SPELLINGS])
