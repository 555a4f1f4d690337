"""LaTeX → one readable line of Unicode, for the terminal."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from reports import mathml

_RAISED = dict(zip("0123456789+−()niTN⊤′″", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᴺᵀ′″", strict=True))
_LOWERED = dict(zip("0123456789+−=()ijkmnt", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₘₙₜ", strict=True))
_COMBINING = {"˜": "\u0303", "~": "\u0303", "ˆ": "\u0302", "^": "\u0302", "¯": "\u0304", "\u0332": "\u0304"}
_SPACED = set("=≠<>≤≥⩽⩾≈≡≔∈←→⇒⟹⇔⟺+−×")
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}
_SMALL = "".join([*_RAISED.values(), *_LOWERED.values(), *_COMBINING.values()])
_ONE_FACTOR = re.compile(rf"[\d.]+|(?:[∂d]²?)?[\w∂][{_SMALL}]*")
_APPLIED = re.compile(r"∂?\w+\^?\([^()]*\)")  # exp(z) or e^(2z), which need no brackets above a bar
_BRACKETED = re.compile(r"\([^()]*\)")


def readable(latex: str, reading: str | None = None) -> str:
    """The formula in Unicode. If it is not LaTeX that we can set, its reading, or else the text as typed."""
    tree = mathml.parse(latex)
    if tree is None and reading:
        tree = mathml.parse(reading)
    return " ".join((latex if tree is None else _line(tree)).split())


def _line(element: Element) -> str:
    if element.tag in ("mi", "mn", "mtext", "mo"):
        return _token(element)
    if element.tag == "mspace":
        return " " if element.get("width") else ""
    parts = [_line(child) for child in element]
    if element.tag in _SCRIPTS:
        return _scripted(element.tag, parts[0], parts[1:])
    match element.tag:
        case "mfrac" if element.get("linethickness") == "0":
            return "; ".join(parts)
        case "mfrac":
            above = parts[0].strip()
            return f"{above if _APPLIED.fullmatch(above) else _grouped(above)}/{_grouped(parts[1])}"
        case "msqrt":
            return "√" + _grouped("".join(parts))
        case "mroot":
            return f"{_grouped(parts[0])}^(1/{_grouped(parts[1])})"
        case "mtable":
            return "; ".join(parts)
        case "mtr":
            return ", ".join(parts)
    return _row(element, parts)


def _row(element: Element, parts: list[str]) -> str:
    """Children side by side. A fraction that is a factor gets brackets, since 1/2 x reads two ways."""
    line = ""
    for child, part, following in zip(element, parts, [*parts[1:], ""], strict=False):
        if part == " − " and (not line.strip() or line.rstrip()[-1] in _SPACED | set("([{,")):
            part = "−"
        if re.search(r"[_^]\w$", line) and part[:1].isalnum():
            line += " "
        is_factor = line.rstrip()[-1:].isalnum() or following.strip()[:1] not in _SPACED | {"", ")", "]", ","}
        line += f"({part})" if child.tag == "mfrac" and is_factor else part
    return line


def _token(element: Element) -> str:
    # Few terminal fonts have the bold and script alphabets.
    text = re.sub(
        "[\U0001d400-\U0001d7ff]", lambda letter: unicodedata.normalize("NFKC", letter[0]), element.text or ""
    )
    text = re.sub("[\ufe00\ufe01]", "", text).replace("⋅", "·").replace("∗", "*")
    if text == "\u2061":
        return "" if element.get("lspace", "0") == "0" else " "
    return f" {text} " if text in _SPACED else ", " if text == "," else text


def _scripted(tag: str, base: str, scripts: list[str]) -> str:
    accent = _COMBINING.get(scripts[0], scripts[0])
    if tag == "mover" and len(accent) == 1 and unicodedata.combining(accent):
        return _grouped(base) + accent
    if scripts[0] in ("⏟", "⏞"):
        return f"({base})"
    line = base
    for sign, script in zip(_SCRIPTS[tag], scripts, strict=True):
        small = _RAISED if sign == "^" else _LOWERED
        tight = re.sub(r"(?<![a-z]) | (?![a-z])", "", script)
        if all(character in small for character in tight):
            line += "".join(small[character] for character in tight)
        else:
            line += sign + (tight if len(tight) == 1 or _BRACKETED.fullmatch(tight) else f"({tight})")
    return line + " " if base in ("∑", "∏", "∫") else line


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _ONE_FACTOR.fullmatch(text) or _BRACKETED.fullmatch(text) else f"({text})"
