"""Text for any terminal, including one that has no σ, ✓ or 梯度."""

import io
import sys
import unicodedata

import click
from rich.text import Text

_PLAIN = {"✓": "+", "✗": "x", "◐": "/", "○": "o", "•": "*", "↳": ">"}
_PLAIN |= {"−": "-", "·": "*", "…": "...", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~"}
_PLAIN |= {"∑": "sum", "∏": "prod", "∂": "d", "∇": "grad", "∈": "in", "′": "'", "→": "->", "←": "<-"}


def show(text: Text) -> None:
    click.echo(printable(coloured(text) if sys.stdout.isatty() else text.plain))


def coloured(text: Text) -> str:
    from rich.console import Console

    buffer = io.StringIO()
    Console(file=buffer, force_terminal=True, legacy_windows=False).print(text, soft_wrap=True, end="")
    return buffer.getvalue()


def printable(text: str) -> str:
    encoding = sys.__stdout__.encoding if sys.__stdout__ else "utf-8"  # pytest replaces sys.stdout
    lacking = {sign for sign in set(text) if not sign.encode(encoding, "ignore")}
    spelled = text.translate({ord(sign): _spelled(sign) for sign in lacking})
    return spelled.encode(encoding, "replace").decode(encoding)


def _spelled(sign: str) -> str:
    name = unicodedata.name(sign, "")
    plain = unicodedata.normalize("NFKC", sign)
    if name.startswith("GREEK"):
        letter = name.split()[-1].replace("LAMDA", "LAMBDA")
        return letter.title() if sign.isupper() else letter.lower()
    if "SUBSCRIPT" in name:
        return "_" + plain
    if name.startswith(("SUPERSCRIPT", "MODIFIER LETTER")):
        return "^" + _PLAIN.get(plain, plain)
    return {"COMBINING TILDE": "~", "COMBINING CIRCUMFLEX ACCENT": "^"}.get(name) or _PLAIN.get(sign, plain)
