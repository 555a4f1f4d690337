"""Runs of tokens that mean something else together, each found by its shape (see `tokens`)."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import takewhile

from checker.reading.nesting import outline, partners
from checker.reading.spellings import HANDMADE_ACCENTS
from checker.reading.tokens import OPERAND_ENDS, OPERAND_STARTS, SCRIPT, Token, shape_of

# Gives the tokens that take the place of a run, or None to leave it.
Rewrite = Callable[[list[Token]], list[Token] | None]
Idiom = tuple[re.Pattern[str], Rewrite]

_INDICES = frozenset("ijklmntc")
_TRANSPOSE = ("T", "⊤")
_MARKS = {"†": r"\dagger", "⊥": r"\perp"}
_SELECTIONS = {
    "<": "<",
    ">": ">",
    "≤": r"\le",
    "≥": r"\ge",
    "∖": r"\neg",
    r"\neg": r"\neg",
    "·": r"\cdot",
    ":": ":",
}
_MAPS = frozenset([*"fghFGHT", r"\phi", r"\psi", r"\sigma", r"\Phi"])
_TAKES_CONDITION = re.compile(r"[PpQqEHNf]|\\pi|\\mathrm\{(?:Var|Cov)\}|\\\w+\{[PpqNL]\}")
_OWNER = re.compile(rf"a{SCRIPT}{{0,2}}$")
_RATES = (r"\gamma", r"\lambda", r"\alpha", r"\rho", "r", "q")
_UPPER_BOUND = re.compile(r"S_\{a=1\}\^\{?a")
_ONE_ABOVE = re.compile(r"a\^(?:a|\{a\})")
_CAPITAL_OPERATORS = {r"\Sigma": "sum", r"\Pi": "prod"}
# After Σ: limits and then a term. A matrix Σ has a number below it, or a power above.
_LIMITS = re.compile(rf"(?:{SCRIPT}{{2}}|_(?:\{{ *\}}|a))[-{OPERAND_STARTS}|‖]")


def rewritten(
    tokens: list[Token], idioms: Iterable[Idiom], view: Callable[[list[Token]], str]
) -> list[Token]:
    """Apply each idiom in turn to the runs that it finds in a view of the tokens, such as their shape."""
    seen = view(tokens)
    for pattern, rewrite in idioms:
        done: list[Token] = []
        position = 0
        for found in pattern.finditer(seen):
            if (new := rewrite(tokens[found.start() : found.end()])) is not None:
                done += tokens[position : found.start()] + new
                position = found.end()
        if position:
            tokens = done + tokens[position:]
            seen = view(tokens)
    return tokens


def _merged(kind: str, text: str) -> Rewrite:
    return lambda run: [Token(kind, text, run[0].start, run[-1].end)]


def _dotted(run: list[Token]) -> list[Token] | None:
    """X.T and w.x"""
    before, dot, name = run
    if dot.start != before.end or dot.end != name.start or name.text.startswith(r"\mathrm"):
        return None
    return [before, dot.as_a("sign", "^" if name.text == "T" else "·"), name]


def _transposed_last(run: list[Token]) -> list[Token] | None:
    """x^{(i)T} → x^{(i)}^T, and A^{-T} → A^{-1}^T"""
    *script, letter = (token for token in run[2:] if token.text not in ("{", "^"))
    if letter.text not in _TRANSPOSE:
        return None
    if shape_of(script) == "-":
        script.append(letter.as_a("num", "1"))
    closing = Token("close", "{", letter.start, letter.start)
    return [
        *run[:2],
        *script,
        closing,
        letter.as_a("sign", "^"),
        Token("sign", "⊤", letter.start, run[-1].end),
    ]


def _angled(run: list[Token]) -> list[Token]:
    return [run[0].as_a("open", "⟨"), *run[1:-1], run[-1].as_a("close", "⟨")]


def _counted(run: list[Token]) -> list[Token] | None:
    """i = 1:n, i = 1..n and {1..n} → 1, …, n"""
    *head, dots, last = run
    if (head[0].kind == "name" and head[0].text not in _INDICES) or (
        dots.kind == "text" and dots.text != "to"
    ):
        return None
    return [*head, dots.as_a("sign", ","), dots.as_a("sign", "…"), dots.as_a("sign", ","), last]


def _accented(run: list[Token]) -> list[Token]:
    """P^{\\sim}"""
    return [Token("name", rf"\{HANDMADE_ACCENTS['∼']}{{{run[0].text}}}", run[0].start, run[-1].end)]


def _in_braces(run: list[Token]) -> list[Token]:
    return [run[0].as_a("open", "{"), *run, run[-1].as_a("close", "{")]


def _star(run: list[Token]) -> list[Token] | None:
    """w^\\star is w^*, though between two operands the stars differ."""
    return [run[0].as_a("sign", "*")] if run[0].text == r"\star" else None


def _marked(run: list[Token]) -> list[Token] | None:
    """A^† and V^⊥ are names of their own."""
    mark = next((_MARKS[token.text] for token in run if token.text in _MARKS), None)
    return (
        [replace(run[0], text=f"{run[0].text}^{{{mark}}}", end=run[-1].end, is_guess=True)] if mark else None
    )


def _selected(run: list[Token]) -> list[Token] | None:
    """x_{<t} and A_{:,j} pick several entries. Each is a family of its own, with the index that is left."""
    name, mark, opening, *inside, closing = run
    sign = inside[0] if inside[0].text in _SELECTIONS else inside[-1]
    if sign.text not in _SELECTIONS:
        return None
    index = [token for token in inside if token is not sign and not token.is_sign(",")]
    selection = _SELECTIONS[sign.text] if sign is inside[0] else "," + _SELECTIONS[sign.text]
    family = replace(name, text=f"{name.text}^{{{selection}}}", is_guess=True)
    return [family, mark, opening, *index, closing]


def _positive(run: list[Token]) -> list[Token]:
    """ℝ_{>0} and ℝ_{++} → ℝ_{+}"""
    return [*run[:2], Token("sign", "+", run[2].start, run[-2].end), run[-1]]


def _from_one_side(run: list[Token]) -> list[Token]:
    """x → 0^+ is x → 0, and x → 0^- is x → 0 − 0."""
    side = next(token for token in run[2:] if token.text in "+-")
    return [*run[:2], side, side.as_a("num", "0")] if side.text == "-" else run[:2]


def _as_prose(run: list[Token]) -> list[Token] | None:
    """Names of several letters with spaces between them are words of a sentence."""
    names = [token for token in run if token.kind == "name"]
    is_word = [
        token.kind == "text" or (token.text.startswith(r"\mathrm") and not token.is_guess) for token in run
    ]
    sentence = [
        token.as_a("text", token.text.removeprefix(r"\mathrm{").rstrip("}"))
        if is_word[place] and sum(is_word[max(place - 1, 0) : place + 2]) > 1 and token.text[-2:].islower()
        else token
        for place, token in enumerate(run)
    ]
    return sentence if names and sentence != run else None


_IDIOMS: list[Idiom] = [
    (re.compile(shape), rewrite)
    for shape, rewrite in [
        (r"[_^]\{\}", lambda _: []),
        (r"_\{[a1]×[a1]\}", lambda _: []),  # the size of a matrix
        (r"(?<=_)-(?![a1])|(?<=\^)-(?![a1fSF({\[])", _in_braces),  # x_- and H^-
        (r"(?<=[\^_{(])∪", _star),
        (r"a_\{(?:[<>≤∪?][-+a1]+|[·:],?[a1]|[a1],?[·:])\}", _selected),
        (
            r"(?<=\^\{)<[-+a1]+>(?=\})",
            lambda run: [run[0].as_a("open", "("), *run[1:-1], run[-1].as_a("close", "(")],
        ),
        (r"(?<=_\{)t(?=a)", lambda run: [] if run[0].text in ("∀", r"\forall") else None),
        (r"a\^(?:[†≤]|\{[†≤]\})", _marked),
        (
            r"(?<=[\^_{-])S(?=\})",
            lambda run: [run[0].as_a("name", r"\infty")] if run[0].text == "min" else None,
        ),
        (r":=", _merged("rel", ":=")),
        (r"<=", _merged("rel", "≤")),
        (r">=", _merged("rel", "≥")),
        (r"==", _merged("rel", "=")),
        (r"···+|…{2,}", _merged("sign", "…")),
        (r"[a)\]}]\.a", _dotted),
        (r"(?<![\^{)*-])⊤|(?<=\))⊤(?!\})", lambda run: [run[0].as_a("sign", "^"), *run]),
        (r"\^\{(?:\([a1](?:[-+]1)?\)|[-*])(?:\^?[a⊤]|\^?\{[a⊤]\})\}", _transposed_last),
        (r"<[a1_^{}()'*]{1,30},[a1_^{}()'*]{1,30}>(?![-a1fSF({\[|‖])", _angled),
        (rf"(?<![{OPERAND_ENDS}n&qw])<[a1_^{{}}()'*+-]{{1,30}},[a1_^{{}}()'*+-]{{1,30}}>", _angled),
        (r"(?:a=|⦃)1[:∼…t][a1](?![=<>≤∈])", _counted),
        (r"a\^(?:∼|\{∼\})", _accented),
        (r"_\{(?:[>≤]1|\+\+)\}", _positive),
        (r"⇒1\^(?:[-+]|\{[-+]\})", _from_one_side),
        (r"(?<![a_^{])#(?=[({⦃])", _merged("name", r"\#")),
        (r"[at]{2,}(?![_^(])", _as_prose),
    ]
]


def with_idioms(tokens: list[Token]) -> list[Token]:
    tokens = _with_escaped_bars(_with_rings(rewritten(tokens, _IDIOMS, shape_of)))
    return _with_powers_of_t(_with_capital_operators(tokens))


def _with_rings(tokens: list[Token]) -> list[Token]:
    """∘ multiplies entry by entry, unless it stands between maps or is the sign for degrees."""
    if not any(token.text == r"\circ" for token in tokens):
        return tokens
    shape = shape_of(tokens)

    def is_product(place: int) -> bool:
        left = _OWNER.search(
            re.sub(r"(?<=\{)[^{}]*", lambda inside: " " * len(inside[0]), shape[max(place - 20, 0) : place])
        )
        right = tokens[place + 1 : place + 2]
        if not right or shape[place + 1] == "}" or shape[place - 1 : place] in ("^", ""):
            return False
        is_after_map = left is not None and tokens[place - len(left[0])].text in _MAPS
        return not (is_after_map and (right[0].text in _MAPS or right[0].kind == "fn"))

    return [
        token.as_a("sign", "⊙") if token.text == r"\circ" and is_product(place) else token
        for place, token in enumerate(tokens)
    ]


def _with_escaped_bars(tokens: list[Token]) -> list[Token]:
    """Markdown takes | for the edge of a table's cell, so people type P(y\\|x) and \\|\\|w\\|\\|."""
    shape = shape_of(tokens)
    if "‖" not in shape:
        return tokens
    is_doubled = "‖" not in shape.replace("‖‖", "")
    if is_doubled:
        return rewritten(tokens, [(re.compile("‖‖"), _merged("sign", "‖"))], shape_of)
    pairs, tokens = partners(shape), tokens.copy()
    openings = {closing: opening for opening, closing in pairs.items()}
    for opening, closing in pairs.items():
        owner = opening - 1
        while owner > 1 and shape[(script := openings.get(owner, owner)) - 1] in "_^":
            owner = script - 2
        if shape[opening] == "{" or owner < 0 or not _TAKES_CONDITION.fullmatch(tokens[owner].text):
            continue
        inside = outline(shape, pairs, opening + 1, closing)
        is_divergence = tokens[owner].text == "H" and tokens[opening + 1].text in ("p", "P", "q", "Q")
        if inside.count("‖") == 1 and not is_divergence:
            bar = opening + 1 + inside.index("‖")
            tokens[bar] = tokens[bar].as_a("sign", "|")
    return tokens


def _with_powers_of_t(tokens: list[Token]) -> list[Token]:
    """Where a sum runs up to T, γ^T is a power and no transpose."""

    def power(run: list[Token]) -> list[Token] | None:
        letter = next(token for token in run[2:] if token.kind == "name")
        if run[0].text not in _RATES or letter.text != "T":
            return None
        opening, closing = letter.as_a("open", "{"), letter.as_a("close", "{")
        return [*run[:2], opening, opening, letter, closing, closing]

    if not any(token.text in _RATES for token in tokens):
        return tokens
    bounds = (tokens[found.end() - 1].text for found in _UPPER_BOUND.finditer(shape_of(tokens)))
    return rewritten(tokens, [(_ONE_ABOVE, power)], shape_of) if "T" in bounds else tokens


def _with_capital_operators(tokens: list[Token]) -> list[Token]:
    """\\Sigma and \\Pi are a sum and a product where they have limits."""
    places = [place for place, token in enumerate(tokens) if token.text in _CAPITAL_OPERATORS]
    if not places:
        return tokens
    shape, tokens = shape_of(tokens), tokens.copy()
    for place in places:
        following = shape[place + 1 : place + 40]
        is_inverted = "^{-1}" in following[:12]
        limits = _LIMITS.match(outline(following, partners(following)))
        if limits and not is_inverted and _uses_index(tokens[place + 1 : place + 40], limits.end() - 1):
            tokens[place] = tokens[place].as_a("big", _CAPITAL_OPERATORS[tokens[place].text])
    return tokens


def _uses_index(tokens: list[Token], body: int) -> bool:
    below = {token.text for token in tokens[:body] if token.kind == "name"}
    rest = takewhile(lambda token: token.kind != "rel", tokens[body:])
    return "=" in shape_of(tokens[:body]) or any(token.text in below for token in rest)
