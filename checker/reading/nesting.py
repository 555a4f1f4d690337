"""Brackets and environments in a list of tokens, which need not balance."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from checker.reading.tokens import Token

MAX_MENDINGS = 12


def partners(tokens: list[Token]) -> dict[int, int]:
    """The place of each opening bracket that is closed → the place of its closing one."""
    pairs: dict[int, int] = {}
    unclosed: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind == "open":
            unclosed.append(index)
        elif token.kind == "close" and unclosed:
            near = range(len(unclosed) - 1, max(-1, len(unclosed) - 5), -1)
            level = next((n for n in near if tokens[unclosed[n]].text == token.text), None)
            inside_braces = level is not None and any(tokens[n].text == "{" for n in unclosed[level + 1 :])
            if level is None and "{" not in (token.text, tokens[unclosed[-1]].text):
                level = len(unclosed) - 1  # a half-open interval, or a slip of the finger
            if level is not None and not inside_braces:
                pairs[unclosed[level]] = index
                del unclosed[level:]
        elif token.is_sign("row") and _starts_with_relation(tokens[index + 1 : index + 4]):
            while unclosed and tokens[unclosed[-1]].text in "([⦃":
                unclosed.pop()
    return pairs


def _starts_with_relation(tokens: list[Token]) -> bool:
    return next((token.kind == "rel" for token in tokens if not token.is_sign("&", "gap")), False)


def depths(tokens: list[Token]) -> list[int]:
    """How many closed brackets each token stands in, itself included."""
    changes = [0] * (len(tokens) + 1)
    for opening, closing in partners(tokens).items():
        changes[opening] += 1
        changes[closing + 1] -= 1
    return list(accumulate(changes[:-1]))


def resolve_environments(tokens: list[Token]) -> list[Token]:
    """Turn matrices and cases into brackets, and environments that only align rows into row breaks."""
    done: list[Token] = []
    kinds: list[str] = []
    for token in tokens:
        if token.kind == "begin":
            braced = bool(done) and done[-1].kind == "open" and done[-1].text == "⦃"
            if braced:
                done.pop()
            previous = next((earlier for earlier in reversed(done) if not earlier.is_sign("&", "gap")), None)
            in_expression = previous is not None and not (previous.is_sign("row", ".", ":") or previous.kind in ("text", "arrow"))
            if braced or token.text.endswith("cases"):
                kinds.append("cases" if in_expression else "")
            else:
                bracketed = token.text == "array" and previous is not None and previous.kind == "open"
                kinds.append("matrix" if token.text.endswith("matrix") or bracketed else "")
            done.append(replace(token, kind="open", text=kinds[-1]) if kinds[-1] else replace(token, kind="sign", text="row"))
        elif token.kind == "end":
            kind = kinds.pop() if kinds else ""
            done.append(replace(token, kind="close", text=kind) if kind else replace(token, kind="sign", text="row"))
        else:
            done.append(token)
    return done


def unwrap_braces(tokens: list[Token]) -> list[Token]:
    """Drop braces that are empty or hold whole statements, as those of \\boxed{a = b} do."""
    levels, dropped = depths(tokens), set[int]()
    for opening, closing in sorted(partners(tokens).items()):
        is_argument = opening > 0 and tokens[opening - 1].is_sign("_", "^")
        if tokens[opening].text == "{" and closing == opening + 2 and _stands_alone(tokens, opening):
            dropped |= {opening, closing}
        if tokens[opening].text != "{" or is_argument or levels[opening] > 1 + len(dropped) or levels[opening] > 2:
            continue
        inside = [tokens[n] for n in range(opening + 1, closing) if levels[n] == levels[opening]]
        follows_name = opening > 0 and tokens[opening - 1].text in (r"\mathbb{1}", "1", "I")
        if not inside or (any(token.kind == "rel" for token in inside) and not follows_name):
            dropped |= {opening, closing}
    return [token for index, token in enumerate(tokens) if index not in dropped]


def _stands_alone(tokens: list[Token], opening: int) -> bool:
    """Whether braces hold one name or operator that takes what follows, as in {P}(y|x)."""
    before, inside, after = tokens[opening - 1], tokens[opening + 1], tokens[opening + 3 : opening + 4]
    is_argument = opening > 0 and (before.is_sign("_", "^", "frac") or before.text in ("{", "sqrt"))
    takes_more = bool(after) and (after[0].is_sign("_", "^") or (after[0].kind, after[0].text) == ("open", "("))
    return inside.kind in ("fn", "big") or (inside.kind == "name" and takes_more and not is_argument)


def balances(tokens: list[Token]) -> bool:
    pairs = partners(tokens)
    brackets = sum(token.kind in ("open", "close") for token in tokens)
    return brackets == 2 * len(pairs) and all(_fits(tokens, *pair) for pair in pairs.items())


def _fits(tokens: list[Token], opening: int, closing: int) -> bool:
    is_interval = any(token.is_sign(",") for token in tokens[opening:closing]) and closing - opening < 12
    return tokens[opening].text == tokens[closing].text or is_interval


def mendings(tokens: list[Token]) -> list[list[Token]]:
    """The ways to balance a row by changing, adding or dropping one bracket, likeliest first."""
    found: list[list[Token]] = []
    for candidate in _edits(tokens) if len(tokens) < 400 else ():
        if balances(candidate):
            found.append(candidate)
            if len(found) == MAX_MENDINGS:
                break
    return found


def _edits(tokens: list[Token]) -> Iterator[list[Token]]:
    pairs = partners(tokens)
    for opening, closing in pairs.items():
        if tokens[opening].text != tokens[closing].text:
            yield [*tokens[:closing], replace(tokens[closing], text=tokens[opening].text), *tokens[closing + 1 :]]
    brackets = [index for index, token in enumerate(tokens) if token.kind in ("open", "close")]
    for kind in dict.fromkeys(tokens[n].text for n in brackets if tokens[n].kind == "open" and n not in pairs):
        for place in range(len(tokens), 0, -1):
            if place == len(tokens) or tokens[place].kind == "close" or tokens[place].is_sign("+", "-"):
                end = tokens[place - 1].end
                yield [*tokens[:place], Token("close", kind, end, end), *tokens[place:]]
    for index in reversed(brackets):
        yield [*tokens[:index], *tokens[index + 1 :]]
