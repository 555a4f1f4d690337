"""A formula's source → ordinary LaTeX, from the escapes of blog engines, Unicode and plain text.

Each character of the result keeps the place in the source that it came from.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from checker.reading.spellings import GREEK_WORDS

Rule = tuple[str, str | Callable[[re.Match[str]], str]]  # what to look for, and what to put in its place

WIDE_SPACE = r"\ \ "
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱʲⁿᵐᵀᴺᶻˣʸᵏᵗʷᵃᵇ", "0123456789+-()ijnmTNzxyktwab", strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₙₘₓₜₚ", "0123456789+-=ijklnmxtp", strict=True))
_COMBINING = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar", "\u20d7": r"\vec"}
_BOLD_LETTERS = "𝐀-𝐳𝑨-𝒛𝚨-𝛡𝜜-𝝕"
_GROUP = r"\{(?:[^{}]|\{[^{}]{0,60}\}){1,60}\}"
_LENGTH = r"-?[\d.]{1,9} ?(?:em|ex|pt|cm|mm|mu|in)"


class Respelt(NamedTuple):
    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def _folded(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _accented(found: re.Match[str]) -> str:
    parts = unicodedata.normalize("NFD", found[0])
    return f"{_COMBINING[parts[-1]]}{{{parts[0]}}}"


def _script(sign: str, characters: dict[str, str]) -> Rule:
    def spelt(found: re.Match[str]) -> str:
        return sign + "{" + "".join(characters[character] for character in found[0]) + "}"

    return f"[{''.join(characters)}]+", spelt


def _subscripted(found: re.Match[str]) -> str:
    return re.sub("(.)(.)", r"\1_\2 ", found[0])


def _digits(found: re.Match[str]) -> str:
    return re.sub(r"\D", "", found[0])


def _decimal(found: re.Match[str]) -> str:
    return f"{Decimal(found[0]):f}"


_ESCAPES: list[Rule] = [
    (r"&(?:[a-z]{2,8}|#\d{2,5});", lambda found: html.unescape(found[0].replace("&space;", " "))),
    (r"<sub>", "_{"),
    (r"<sup>", "^{"),
    (r"</su[bp]>", "}"),
    (r"<br ?/?>", " "),
]
_UNICODE: list[Rule] = [
    (f"[{_BOLD_LETTERS}]", lambda found: rf"\mathbf{{{_folded(found)}}}"),
    # Mathematical italics and full-width forms. A full-width ！ or ？ belongs to the sentence.
    ("[\U0001d400-\U0001d7ff\uff02-\uff1e\uff20-\uff5dℎ″‴]", _folded),
    (f"[^\\W\\d][{''.join(_COMBINING)}]|[ŷŵẑĥĝâỹȳ]", _accented),
    _script("^", _RAISED),
    _script("_", _LOWERED),
    ("[¼½¾⅓⅔]", lambda found: r"\frac{" + _folded(found).replace("⁄", "}{") + "}"),
    ("[①-⑳]", lambda found: rf"\quad({_folded(found)})"),
    ("[\u2003\u3000]+", lambda _: WIDE_SPACE),
]
_TEX: list[Rule] = [
    (r"\\(?<!\\\\)\\{2,}+(?=[\s&\d=+-]|$|\[[\d.]+[a-z]{2}\])", lambda _: "\\\\"),  # escaped for Markdown
    (r"\\(?<!\\\\)\\\|([^\n&]{1,200}?)\\\\\|", r"\\|\1\\|"),
    (r"(?<=\d)\.(?=\\(?:overline|bar|dot)\b)", ""),  # so that a recurring decimal ends no sentence
    (r"(?<![\d.,(\[{_^])[1-9]\d{0,2}(?:,\d{3})++(?!\d| *(?:[)\]}]|\\(?:right|\})|, *[\d.\\]))", _digits),
    (r"(?<![\d.,])\d{1,3}(?:(?:\{,\}|\\,|,(?=0))\d{3})+(?!\d)", _digits),  # these also in a bracket
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (r"\\buildrel\b([^\n]{1,60}?)\\over\b", r"\\overset{\1}"),
    (rf"(?:\\mathop\s*\{{?=\}}?|(?<![<>:!=])=)\s*(?:\\limits)?[_^]\s*({_GROUP})", r"\\overset\1="),
    (r"\\dd\[(\w)\]", r"\\dd^{\1}"),
    (r"\\(?<!\\\\)\\(?=[#,;!^_])", lambda _: "\\"),
    (r"\\not\s*(=|\\in\b|\\equiv\b)", lambda found: "∉" if found[1] == r"\in" else "≠"),
    (r"\\doteq(?=\s*-?\d)", "≈"),
    (rf"\\(?:[mh]?kern|[hm]skip|hspace\*?)\s*\{{?({_LENGTH})\}}?", lambda found: _spacing(found[1])),
    (r"\\l?eqno\b", lambda _: r"\quad "),
    (r"\\(?:bbox|color|textcolor)\[[^\[\]]{0,60}\]", lambda found: r"\color" * ("color" in found[0][:10])),
    (r"\\(?<!\\\\)[ \t]*\n", lambda _: "\\\\"),  # Markdown has eaten one of two backslashes
    (r"\d(?: \d){0,9} \. \d(?: \d){0,9}", lambda found: found[0].replace(" ", "")),  # from a scanned page
    (r"(?<=[_^])([-+*<>])(?==)", r"{\1}"),  # B_+=
    (r"//", lambda _: r"\quad "),  # a comment follows
    (r"1(?<![\w.]1)e-(?:[2-9]|\d\d)(?![\w.^])", _decimal),
    (r"\.(?<![\w.)\]}]\.)(?=\d)", "0."),
]
# Some editors show each line of a formula as a row. This is a line that begins a statement: f_i(x) = …
_NEW_STATEMENT: Rule = (
    r"\n(?=[ \t]*\\?[A-Za-z]{1,8}(?:[_^](?:\\?\w{1,8}|\{[^{}\n]{1,12}\})){0,2}(?:\([^()\n]{1,30}\))? ?=)",
    lambda _: WIDE_SPACE,
)
_PLAIN: list[Rule] = [
    (r"(?<=\S) {3,}(?=\S)", lambda _: WIDE_SPACE),
    (r"\b(?:np|numpy|math)\.(?=[a-z])", " "),
    (r"\b\d(?:\.\d{1,9})?[eE]-?\d\d?(?![\w.^])", _decimal),
    (r"\b(sum|prod)(?:uct)? over (\w(?:, ?\w)?)\b(?: of\b)?", r"\1_{\2}"),
    (r"(sum|prod|[∑Σ∏Π])(?:_|(?=[a-z]=))([a-z]=\d)", r"\1_{\2}"),
    (r"(sum|prod|[∑Σ∏Π])_?[(\[]([a-z] ?= ?\d[^()\[\]]{1,12})[)\]]", r"\1_{\2}"),
    (r"(?<= )times\b", "·"),
    (r"(?<= )plus\b", "+"),
    (r"(?<= )minus\b", "-"),
    (r"(?<= )divided by\b", "/"),
    (r"\(([d∂] ?/ ?[d∂]\w{1,8})\)", r" \1 "),
    (r"(?<=[^\W\d_])\*(?= *(?:[=≈),²]|$))", "^*"),
    (r"\bd([a-z])(hat)\b", r"d \\\2 \1"),
    (r"\b(\w)_?(hat|bar|tilde)\b", r"\\\2 \1"),
    (r"\bgrad(?= [A-Za-z]\b)", r"\\nabla"),
    (rf"\b({'|'.join(GREEK_WORDS)})_?(hat|bar|tilde)\b", r"\\\2{\\\1}"),
    (r"\b(?:np\.linalg\.)?inv\(((?:[^()]|\([^()]*\))*)\)", r"(\1)^{-1}"),
    (r"([Pp])\^?~(?=[(}_])|(?<![^ (=*_])~([Pp])(?=\()", r"\\tilde \1\2"),
    (r"(?<=log)(2|10)(?= ?[(\w])", r"_{\1}"),
    (r"(?<=[^\W\d_])\[(\d|[ijkn](?:, ?[ijk])?)\]", r"_{\1}"),
    (r"_(\d{2,}|[ijkl]{2}|[A-Za-z]{3,})\b", r"_{\1}"),
    (r"(?:(?<=[A-Za-zα-ω])(?<![A-Za-z_^].)|(?<=theta)|(?<=beta))(\d{1,2})(?![\d.]\d)", r"_{\1}"),  # w1
    (r"\bpi\b(?=.{0,200}\b[xy]i\b)|(?<=yi.log.)pi\b", "p_i"),
    (r"\^([xyt])([ij])\b", r"^{\1_\2}"),
    (r"(?<![A-Za-z_])(?:[xXywz][ijk])+\b|[βδθλω][ijk]", _subscripted),  # wixi
    (r"(?<=[βθw])n([xX])n\b", r"_n \1_n"),
    (r"(?<=\b[xy])\(i\)", "^{(i)}"),
    (r"(?<=[wθβ])T(?=[xX])", "^T "),
    (r"(?<=\bh)(?=θ\()", "_"),
]
_PERCENT_CODES: Rule = (r"(?:%[0-9A-Fa-f]{2})+?", lambda found: unquote(found[0]))
_SINGLE_BACKSLASH = re.compile(r"(?<!\\)\\[A-Za-z]")
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\(?!log|ln|exp|max|min)[a-z]{3}")


def _spacing(length: str) -> str:
    is_wide = not length.startswith(("-", "0", ".")) and length.endswith(("em", "cm", "in"))
    return r"\quad " if is_wide else " "


def respelt(
    source: str,
    *,
    plain: bool = False,
    link: bool = False,
    quotes: int = 0,
    wrapped: bool = False,
) -> Respelt:
    """`link` is for the address of an image. `quotes` counts the > that start each line of the formula."""
    result = Respelt(source, range(len(source)), range(1, len(source) + 1))
    if link:
        result = _applied(_PERCENT_CODES, result)
    for rule in _rules_for(result.text, plain, quotes, wrapped):
        result = _applied(rule, result)
    return result


def _rules_for(text: str, plain: bool, quotes: int, wrapped: bool) -> Iterator[Rule]:
    if quotes:
        yield rf"(?<=\n)(?:[ \t]*+>){{1,{min(quotes, 20)}}}", " "
    if "&" in text or "<" in text:
        yield from _ESCAPES
    if "\\\\" in text:
        if _DOUBLED_COMMAND.search(text) and not _SINGLE_BACKSLASH.search(text):
            yield r"\\\\", lambda _: "\\"
        elif r"\\}" in text or r"\left\\{" in text or r"\left\\\{" in text:
            yield r"(?<!\\)\\{2,3}(?=[{}])", lambda _: "\\"
    if r"\]" in text and not plain and not text.lstrip().startswith(r"\["):
        yield r"(?<!\\)\\([\[\]])", r"\1"  # escaped, so that Markdown sees no link
    if not text.isascii():
        yield from _UNICODE
    yield from _TEX
    if "\n" in text and not wrapped:
        yield _NEW_STATEMENT
    if plain:
        yield from _PLAIN


def _applied(rule: Rule, old: Respelt) -> Respelt:
    pattern, replacement = rule
    if not re.search(pattern, old.text):
        return old
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    position = 0
    for found in re.finditer(pattern, old.text):
        new = found.expand(replacement) if isinstance(replacement, str) else replacement(found)
        first, stop = found.span()
        parts += [old.text[position:first], new]
        starts += [*old.starts[position:first], *[old.starts[first]] * len(new)]
        ends += [*old.ends[position:first], *[old.ends[max(stop - 1, first)]] * len(new)]
        position = stop
    text = "".join(parts) + old.text[position:]
    return Respelt(text, [*starts, *old.starts[position:]], [*ends, *old.ends[position:]])
