"""The text of an answer to a number part, with one way to write a decimal and one to write a table."""

import re

_ARRAY = re.compile(r"\$*\s*\\begin\{(array|tabular)\}\{[^{}]*\}(.*?)\\end\{\1\}\s*\$*", re.DOTALL)
# Not 1,000, nor a list such as 0,1,1.
_DECIMAL_COMMA = re.compile(r"(?<![\d_^])(?<!\d,)(?:0,|\d++\{,\}|\d++,(?=\d{4}))\d++(?!,\d)")


def plain_text(text: str) -> str:
    return _with_points(_ARRAY.sub(_as_table, text))


def _as_table(array: re.Match[str]) -> str:
    """A LaTeX table in Markdown, a row to a line. An array of equations stays as it is."""
    if "=" in array[2] or "&" not in array[2]:
        return array[0]
    text = "\n" * array.string.count("\n", array.start(), array.start(2))
    for place, row in enumerate(re.sub(r"\\hline|\$", "", array[2]).split("\\\\")):
        if row.strip():
            # Rows keep their line numbers, unless they share a line.
            text += "\n" * max(row.count("\n", 0, len(row) - len(row.lstrip())), bool(place))
            text += "|" + "".join(f" ${cell.strip()}$ |" if cell.strip() else " |" for cell in row.split("&"))
    return text + "\n" * (array[0].count("\n") - text.count("\n"))


def _with_points(text: str) -> str:
    """0,426 and 0{,}426 as 0.426, each in as many characters. Beside decimal points, a comma separates."""
    if re.search(r"\d\.\d", text):
        return text
    return _DECIMAL_COMMA.sub(lambda found: re.sub(r"\D+", ".", found[0]).ljust(len(found[0])), text)
