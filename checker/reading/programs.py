"""Tells program code, and what programs print, from mathematics typed in plain text."""

import re

_SIGNS_OF_CODE = [
    r"^[ \t]*+(?:import|def|class|return|from [\w.]++ import|#include|>>>|In \[|\$ )(?:\b|\s)",
    r"^[ \t]*+(?:for|while|if|elif|else)\b[^\n]{0,200}[:{][ \t]*$(?<![a-z]{3}:)",
    r"^[ \t]*+(?:for \w++ in |else:|end$)",
    r"\b(?:print|printf|range|len|zeros|ones|array|shape|size)\(|\bself\.|\b(?:True|False|None)\b",
    r"\b(?!np\.(?:exp|log|sqrt|sum|tanh)\b)[A-Za-z_]{2}\w{0,40}\.[a-z_]{2,40}[(\[]",  # model.fit(
    r"\b[A-Z]\.[a-z]{3,40}[(\[]|\.shape\b",
    r"[a-z]{3}(?<!eta|sum|rod|pha|lta|bda)_(?!new|old|hat|reg)[a-z]{3}",  # max_iter, but not theta_new
    r"[a-z]{2}[A-Z][a-z]{2,20}[A-Z(]",  # LogisticRegression(
    r"\b(?!np\.|math\.)[A-Za-z]{2,40}\.[a-z]{4}",  # a field
    r"\d\.\d{1,3}\.[\d*]| --[a-z]",  # a version or a flag
    r"\b(?:[Ee]poch|[Ii]ter(?:ation)?) ?[:=]? ?\d",  # a training log
    r"\[ ?-?\d+\.(?:\d+ +-?\d+\.|[ \]])",  # an array as numpy prints it
    r"[(,] ?[a-z]{3,20}=[\w'\"]",  # a keyword argument
    r"[=(,:\[] ?(?:'[^'=()]{1,60}'(?![\w(])|\"[\w .-]{1,60}\")|\"\w{1,60}\":",  # a string
]
_PROGRAM = re.compile("|".join(_SIGNS_OF_CODE), re.MULTILINE)

PROGRESS_BAR = r"\d%\||[█▏▎▍▌▋▊▉━]{2}|\[={2,}+>?\.*+\]|\d ?(?:it/s|s/it|[mµu]?s/step)\b"
# An exported notebook indents what a cell has printed. A formula there is the writer's.
INDENTED_OUTPUT = r"(?:(?:    |\t)(?:[^\n$\\]|\\(?![a-z]{2}))*+(?:\n|\Z)(?:[ \t]*+\n)*+)++"
_LEADS_TO_OUTPUT = re.compile(r"\s*+(?:.{0,40}(?i:output|prints?|results?|输出|结果|打印).{0,10}\n\s*+)?")


def leads_to_output(between: str) -> bool:
    """Whether a block that stands this far after program code is what the code prints."""
    return len(between) < 200 and bool(_LEADS_TO_OUTPUT.fullmatch(between))


def is_program(text: str) -> bool:
    return bool(_PROGRAM.search(text))
