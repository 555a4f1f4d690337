"""LaTeX as people type it → a MathML tree, with the faulty term marked."""

import re
from functools import cache
from xml.etree.ElementTree import Element, ParseError, fromstring

from math_core import LatexError, LatexToMathML

# Longer or deeper formulas are shown as typed: browsers and the converter both recurse.
MAX_LENGTH = 3000
MAX_DEPTH = 60

# Private-use characters carry the term's two ends through the tidying.
_OPEN, _CLOSE = "\ue000", "\ue001"
_TERM = re.compile(f"(.*){_OPEN}(.*){_CLOSE}(.*)", re.DOTALL)
_TERM_STYLE = "color:#010203;"

_MACROS = {
    "pmb": r"\boldsymbol",
    "mathbbm": r"\mathbb",
    "mathds": r"\mathbb",
    "mbox": r"\text",
    "hbox": r"\text",
    "T": r"\top",
}
_GRID = r"[pbvBV]?matrix|smallmatrix|[dr]?cases|array"
_FUNCTIONS = "log|ln|exp|sum|prod|max|min|argmax|argmin|tanh"
_LETTERS = "alpha|beta|gamma|delta|theta|lambda|sigma|omega|Psi"
# At each place, the first pattern that matches is replaced; None keeps the text as it is.
_TIDYING: list[tuple[str, str | None]] = [
    (rf"\\begin\{{(?:{_GRID})\}}.*?\\end\{{(?:{_GRID})\}}", None),
    (r"\\(?:text[a-z]{0,2}|math[a-z]{2}|mbox|operatorname\*?)\s*\{[^{}]*\}", None),
    (r"\\begin\{(?:array|alignat\*?|alignedat)\}\{[^{}]*\}|\\(?:begin|end)\{[a-zA-Z*]+\}", " "),
    (r"\\(?:tag\*?|label|color|textcolor|[hv]space\*?)\s*(?:\[\w+\])?\{[^{}]*\}|\\tag\s*\d+", " "),
    (r"\\(?:nonumber|notag|limits|displaystyle)(?![a-zA-Z])|\\\\\[[-\d.]+[a-z]{2}\]", " "),
    (r"\\[a-zA-Z]+|\\.", None),
    (r"%[^\n]*|[&$]", " "),
    (r"[\u200b-\u200f\u2060\ufeff]", ""),
    (rf"(?<![a-zA-Z])(?:{_FUNCTIONS}|{_LETTERS})(?![a-z])", r"\{} "),
    (r"[\u3000-\u9fff\uff00-\uffef]+", r"\text{{{}}}"),
    ("#", r"\#"),
    (">=", r"\ge "),
    ("<=", r"\le "),
    ("!=", r"\ne "),
]
_TIDY = re.compile("|".join(f"({pattern})" for pattern, _ in _TIDYING), re.DOTALL)
_SIGN = re.compile(r"[-+=<>≤≥]|\\(?:[lg]eq?|[lg]t|[lg]eqslant)(?![a-z])")
_SIZED_BRACKET = re.compile(r"\\(?:left|right|middle)(?![a-zA-Z])\s*\.?")
# LaTeX would set `e^(-z)`, `x**2` or `sqrt(x)` as something other than what they mean.
_PLAIN_TEXT = re.compile(r"\*\*|[\^_](?:\(|-\w|\d\d)|(?<!\\)sqrt\(")


def parse(before: str, term: str = "", after: str = "") -> Element | None:
    """The formula `before + term + after`, or None if it cannot be typeset faithfully."""
    whole = before + term + after
    if len(whole) > MAX_LENGTH or _OPEN in whole or _CLOSE in whole:
        return None
    if re.search(r"\\\\[a-zA-Z]{2}", whole) and not re.search(r"(?<!\\)\\[a-zA-Z]", whole):
        before, term, after = (text.replace("\\\\", "\\") for text in (before, term, after))
    latex = _TIDY.sub(_tidied, before + (_OPEN + term + _CLOSE if term else "") + after)
    if _PLAIN_TEXT.search(latex.replace(_OPEN, "").replace(_CLOSE, "")):
        return None
    if term:
        ends = _TERM.fullmatch(latex)
        if ends is None:
            return None
        latex = _coloured(*ends.groups())
    tree = _convert(latex)
    # A row may open a bracket that the next row closes.
    return _convert(_SIZED_BRACKET.sub(" ", latex)) if tree is None else tree


def _tidied(found: re.Match[str]) -> str:
    replacement = _TIDYING[(found.lastindex or 0) - 1][1]
    return found[0] if replacement is None else replacement.format(found[0])


def _coloured(before: str, term: str, after: str) -> str:
    # An empty group stands in for the operand outside, so that a marked sign keeps its spacing.
    sign = _SIGN.match(term.lstrip())
    operand = "{}" if sign and re.search(r"[\w)\]}|]\s*$", before) else ""
    closing = "{}" if operand and _SIGN.fullmatch(term.strip()) else ""
    return rf"{before}{{\color[RGB]{{1,2,3}}{operand}{term}{closing}}}{after}"


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(
        macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False, max_expansions=100
    )


def _convert(latex: str) -> Element | None:
    try:
        markup = _converter().convert_with_local_state(latex, displaystyle=True)
        tree = fromstring(markup.replace("&ApplyFunction;", "\u2061").replace("&nbsp;", "\u00a0"))
    except (LatexError, ParseError, UnicodeError):
        return None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
        for element in level:
            if element.get("style") == _TERM_STYLE:
                element.attrib = {"class": "term"}
        if not level:
            return tree
    return None
