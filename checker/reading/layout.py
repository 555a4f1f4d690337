"""Removes what only arranges a formula on the page: environments that align rows, and idle braces."""

import re

from checker.reading.mending import strays
from checker.reading.nesting import Partners, outline, partners
from checker.reading.tokens import OPERAND_ENDS, OPERATORS, RELATIONS, SCRIPT, Token, shape_of

_HAS_RELATION = re.compile(f"[{RELATIONS}]")
# Before an environment: nothing that it could be a part of.
_STATEMENT_START = re.compile(r"(?:^|[n.:,t⇒b])[&qw{]*$")
_SYMBOL = re.compile(rf"(?:a'*|\( *\)){SCRIPT}{{0,2}}")  # or a bracket, which may hold a symbol's arguments
_NEEDS_WHAT_FOLLOWS = re.compile(rf"(?:f?S|f|∇|∫){SCRIPT}{{0,2}}|.*[{OPERATORS}]|[_^].*", re.DOTALL)
_ONE_BRACKET = re.compile(r"[(\[⦃{] *[)\]⦄}]")
_BROKEN_LINE = re.compile(f"n[&qw]*[{OPERATORS}]|[{OPERATORS}]n")
_BRACED_TABLE = re.compile(r"(?<=[(\[⦃|‖])\{b")
_ENDS_OPERAND = re.compile(f"[{OPERAND_ENDS}]")


def resolve_environments(tokens: list[Token]) -> list[Token]:
    """Turn matrices and cases into brackets, and environments that only align rows into row breaks."""
    shape = shape_of(tokens)
    if "b" not in shape and "e" not in shape:
        return tokens
    if _BRACED_TABLE.search(shape):
        pairs = partners(re.sub("[^{}]", " ", shape))
        braces = [found.start() for found in _BRACED_TABLE.finditer(shape)]
        tokens = without_brackets(
            tokens, pairs, [n for n in braces if n in pairs and shape[pairs[n] - 1] == "e"]
        )
        shape = shape_of(tokens)
    done: list[Token] = []
    kinds: list[str] = []
    for place, token in enumerate(tokens):
        if token.kind == "begin":
            kinds.append(_kind_of(token.text, shape, place))
            if shape[max(place - 1, 0)] == "⦃" and kinds[-1] != "matrix":
                done.pop()
            if token.text == "vmatrix":
                done.append(token.as_a("fn", "det"))
            done += [token.as_a("sign", "‖")] * (token.text == "Vmatrix")
            done.append(token.as_a("open", kinds[-1]) if kinds[-1] else token.as_a("sign", "row"))
        elif token.kind == "end":
            kind = kinds.pop() if kinds else ""
            done.append(token.as_a("close", kind) if kind else token.as_a("sign", "row"))
            done += [token.as_a("sign", "‖")] * (token.text == "Vmatrix")
        elif not (shape[place] == "⦄" and shape[max(place - 1, 0)] == "e" and done[-1].text != "matrix"):
            done.append(token)
    return done


def _kind_of(name: str, shape: str, place: int) -> str:
    """Whether an environment is a "matrix", is "cases", or is neither and holds statements."""
    before = shape[max(place - 8, 0) : place]
    if before.endswith("⦃") or name.endswith("cases"):
        return "" if _STATEMENT_START.search(before.removesuffix("⦃")) else "cases"
    content = shape[place + 1 : place + 200].partition("e")[0]
    has_entries = name == "array" or ("n" in content.strip("n") and not _BROKEN_LINE.search(content))
    if name.endswith("matrix") or (has_entries and before.endswith(("(", "[", "|", "‖"))):
        return "" if _HAS_RELATION.search(outline(content, partners(content))) else "matrix"
    return ""


def unwrap_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces that group nothing, as in \\boxed{a = b}, {P}(y|x) and a \\color{red}{- b}."""
    shape = shape_of(tokens)
    if "{" not in shape:
        return tokens
    if strays(shape):  # equation editors let braces cross brackets: {[a} + b{]}
        pairs = partners(re.sub("[^{}]", " ", shape))
        loose = loose_braces(tokens, shape, pairs)
        tokens = without_brackets(tokens, pairs, [n for n in loose if _crosses(shape[n + 1 : pairs[n]])])
        shape = shape_of(tokens)
    tokens = _without_idle_braces(tokens, shape)
    # Equation editors brace a letter, and then the letter with its scripts: {{f}_{i}}(x).
    return _without_idle_braces(tokens, shape_of(tokens)) if "{{" in shape else tokens


def _without_idle_braces(tokens: list[Token], shape: str) -> list[Token]:
    pairs = partners(shape)
    idle = [
        opening for opening in loose_braces(tokens, shape, pairs) if _is_idle(tokens, shape, pairs, opening)
    ]
    return without_brackets(tokens, pairs, idle)


def _crosses(content: str) -> bool:
    return sum(map(content.count, "([⦃")) != sum(map(content.count, ")]⦄"))


def without_brackets(tokens: list[Token], pairs: Partners, openings: list[int]) -> list[Token]:
    dropped = {place for opening in openings for place in (opening, pairs[opening])}
    return [token for place, token in enumerate(tokens) if place not in dropped] if dropped else tokens


def loose_braces(tokens: list[Token], shape: str, pairs: Partners) -> list[int]:
    """Where the braces open that hold no argument of a script, a fraction or a root."""
    arguments = set()
    for found in re.finditer("[_^Ff]", shape):
        first = found.end()
        if found[0] == "f" and tokens[first - 1].text != "sqrt":
            continue
        arguments.add(first)
        is_both_in_one = shape.startswith("1", first) and len(tokens[first].text) > 1  # \frac12
        if (found[0] == "F" and not is_both_in_one) or shape.startswith("f[", first - 1):
            arguments.add(pairs.get(first, first) + 1)
    return [opening for opening in pairs if shape[opening] == "{" and opening not in arguments]


def _is_idle(tokens: list[Token], shape: str, pairs: Partners, opening: int) -> bool:
    closing = pairs[opening]
    content = outline(shape, pairs, opening + 1, closing)
    before, after = shape[max(opening - 1, 0) : opening], shape[closing + 1 : closing + 2]
    if before == "&" and content == "1":
        return False  # an equation number
    if _HAS_RELATION.search(content):
        return not (before and tokens[opening - 1].text in (r"\mathbb{1}", "1", "I"))
    if content[:1] == "∂" and "/" in (before, after):
        return True
    if pairs.get(opening - 1) == closing + 1 or _ONE_BRACKET.fullmatch(content):
        return True
    if before == "f" and content not in ("", "w") and not shape.startswith(("(", "_", "{("), closing + 1):
        return False  # the braces mark where the function's argument ends
    if len(content) <= 1 or "t" in content or "n" in content or _NEEDS_WHAT_FOLLOWS.fullmatch(content):
        return "o" not in content
    if content[0] in "+-·×":
        return bool(_ENDS_OPERAND.match(before)) and "o" not in content
    has_same_script_twice = after in ("^", "_") and after in content
    return bool(_SYMBOL.fullmatch(content)) and not has_same_script_twice
