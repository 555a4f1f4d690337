"""A formula's text → tokens, with decoration removed and every spelling reduced to one."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from checker.findings import FindingError
from checker.reading import spellings as spelt

MAX_PIECES = 40_000  # twice the longest formula, so that only runaway macros reach it


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # num name fn big rel arrow sign open close text begin end unknown
    text: str
    start: int
    end: int
    bold: bool = False

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts


@dataclass
class Vocabulary:
    """What one file adds to the common spellings."""

    macros: dict[str, tuple[int, str]] = field(default_factory=dict)  # name → arguments taken, body
    words: set[str] = field(default_factory=set)  # names of several letters, such as Ent


Piece = tuple[str, int, int]  # raw text and its place

_TABLES = (
    ("rel", spelt.RELATIONS),
    ("arrow", spelt.ARROWS),
    ("sign", spelt.SIGNS),
    ("open", spelt.OPENING),
    ("close", spelt.CLOSING),
    ("big", spelt.BIG),
    ("fn", spelt.FUNCTIONS),
    ("name", spelt.LETTERS),
    ("name", spelt.WORDS),
)
_KNOWN = {spelling: (kind, meaning) for kind, table in _TABLES for spelling, meaning in table.items()}
_LONG_SIGNS = sorted((s for s in _KNOWN if len(s) > 1 and s[0] != "\\" and not s[0].isalpha()), key=len)
_CJK = "\u3400-\u9fff“”「」？！"
_COMMON = (
    r"\\\\(?:\\\\|\[-?[\d.]+[a-z]{2}\])?|\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\not\s*=|\\[A-Za-z]+|\\[\s\S]|#\d"
    rf"|s\.t\.?|i\.e\.|(?:np|numpy|math)\.(?=[a-z])|[0-9]+(?:\.[0-9]+)?|[A-Za-z]+|[{_CJK}]+"
    rf"|[{''.join(spelt.RAISED)}]+|[{''.join(spelt.LOWERED)}]+|\.{{3,}}"
)
_PIECE = re.compile(
    r"(?P<skip>(?<![\d ])%.*| %.*|\n[ \t]*(?:>[ \t]*)+(?=[\\&=$\n]|(?<=\s))|[\s\u200b-\u200f\u2060-\u2064\ufeff])|"
    + "|".join([_COMMON, *(re.escape(s) for s in reversed(_LONG_SIGNS) if s not in ("<-", "!=")), r"<-(?= )"])
    + r"|(?<= )!=|."
)
_GLUED = re.compile(r"argmax|argmin|sigmoid|softmax|logit(?![a-z])|sqrt|tanh|exp|log|ln|max|min|.")


def tokenize(text: str, start: int, end: int, vocabulary: Vocabulary, plain: bool = False) -> list[Token]:
    """The tokens of text[start:end]. In plain text, `theta` is a Greek letter and a new line a new row."""
    pieces = _expanded(_pieces(text, start, end, plain), vocabulary)
    return list(_Scanner(text, pieces, vocabulary, plain).tokens())


def _pieces(text: str, start: int, end: int, plain: bool = False) -> list[Piece]:
    return [
        ("\\\\" if match["skip"] else match[0], *match.span())
        for match in _PIECE.finditer(text, start, end)
        if not match["skip"] or (plain and "\n" in match[0])
    ]


def _take_argument(pending: list[Piece]) -> list[Piece]:
    """Pop one TeX argument from a reversed list: a group with its braces, or one character."""
    if not pending:
        return []
    raw, start, end = pending.pop()
    if raw.isalnum() and len(raw) > 1:
        pending.append((raw[1:], start + 1, end))
        return [(raw[0], start, start + 1)]
    taken, depth = [(raw, start, end)], int(raw == "{")
    while depth and pending:
        taken.append(pending.pop())
        depth += (taken[-1][0] == "{") - (taken[-1][0] == "}")
    return taken


def _expanded(pieces: list[Piece], vocabulary: Vocabulary) -> list[Piece]:
    if not vocabulary.macros:
        return pieces
    pending, done, work = pieces[::-1], [], 0
    while pending:
        raw, start, end = piece = pending.pop()
        if raw not in vocabulary.macros:
            done.append(piece)
            continue
        count, body = vocabulary.macros[raw]
        arguments = {f"#{n + 1}": _take_argument(pending) for n in range(count)}
        end = max([end, *(argument[-1][2] for argument in arguments.values() if argument)])
        parts = [part for word, _, _ in _pieces(body, 0, len(body)) for part in arguments.get(word, [(word, 0, 0)])]
        pending += [(part[0], start, end) for part in reversed(parts)]
        work += len(parts) + 1
        if work > MAX_PIECES:
            raise FindingError("macro_loop", name=raw)
    return done


class _Scanner:
    def __init__(self, text: str, pieces: list[Piece], vocabulary: Vocabulary, plain: bool) -> None:
        self.text, self.pending, self.vocabulary, self.plain = text, pieces[::-1], vocabulary, plain

    def tokens(self) -> Iterator[Token]:
        while self.pending:
            yield from self._next()

    def _peek(self) -> str:
        return self.pending[-1][0] if self.pending else ""

    def _scan(self, pieces: list[Piece]) -> list[Token]:
        return list(_Scanner(self.text, pieces, self.vocabulary, self.plain).tokens())

    def _argument(self) -> list[Token]:
        """The next argument, which may itself start with a font or an accent."""
        if self._peek() == "{" or self._peek().isalnum():
            return self._scan(_take_argument(self.pending))
        return self._next() if self.pending else []

    def _next(self) -> list[Token]:
        raw, start, end = self.pending.pop()
        if raw in spelt.DECORATIONS or raw.endswith((r"np.", "numpy.", "math.")):
            if raw in (r"\left", r"\right") and self._peek() == ".":
                self.pending.pop()
            return []
        if raw in spelt.DECORATIONS_WITH_ARGUMENT:
            if self._peek() == "*":
                self.pending.pop()
            _take_argument(self.pending)
            return []
        if raw in spelt.TEXT_FONTS:
            return self._text(start, upright=not raw.startswith((r"\text", r"\mbox", r"\inter")))
        if raw[0] == "\\" and (raw in spelt.BOLD_FONTS or raw in spelt.ACCENTS or raw in spelt.SCRIPT_FONTS):
            return self._styled(raw, start)
        if raw in (r"\overset", r"\stackrel", r"\underset"):
            return self._stacked(raw, start)
        if raw in (r"\underbrace", r"\overbrace"):
            content = self._argument()
            if self._peek() in ("_", "^"):
                self.pending.pop()
                _take_argument(self.pending)
            return content
        if raw in (r"\xlongequal", r"\xrightarrow"):
            _take_argument(self.pending)
        if raw.startswith((r"\begin", r"\end")) and raw.endswith("}"):
            kind, name = re.findall(r"[A-Za-z]+", raw)
            if kind == "begin" and name in ("array", "alignat", "alignedat", "subarray"):
                _take_argument(self.pending)
            return [Token(kind, name, start, end)]
        tokens = self._simple(raw, start, end)
        if self._peek() in spelt.ACCENTS and self._peek()[0] != "\\":  # a combining accent follows its letter
            accent, _, end = self.pending.pop()
            tokens[-1] = replace(tokens[-1], text=rf"\{spelt.ACCENTS[accent]}{{{tokens[-1].text}}}", end=end)
        return tokens

    def _simple(self, raw: str, start: int, end: int) -> list[Token]:
        def token(kind: str, text: str) -> list[Token]:
            return [Token(kind, text, start, end)]

        if raw.startswith("\\\\"):
            return token("sign", "row")
        if self.plain and raw == "log" and self._peek() in ("2", "10") and self.pending[-1][1] == end:
            raw += self.pending.pop()[0]
        if raw in (r"\Sigma", r"\Pi") and self._peek() in ("_", r"\limits"):
            return token("big", "sum" if raw == r"\Sigma" else "prod")
        is_subscript = self.text[start - 1 : start] in ("_", "^") and not self.plain
        if raw in _KNOWN and not (is_subscript and raw.isalpha() and raw.isascii()):
            return token(*_KNOWN[raw])
        if raw in spelt.PROSE_WORDS and not is_subscript or re.match(f"[{_CJK}]", raw):
            return token("text", raw)
        if raw[0] in "0123456789":
            return token("num", raw)
        if raw[0] in spelt.RAISED or raw[0] in spelt.LOWERED:
            script = "".join((spelt.RAISED | spelt.LOWERED)[character] for character in raw)
            words = ["^" if raw[0] in spelt.RAISED else "_", "{", *re.findall(r"\d+|.", script), "}"]
            return self._scan([(word, start, end) for word in words])
        if raw.isascii() and raw.isalpha():
            return self._word(raw, start, end)
        if raw in ("%", "..") or raw.startswith("..."):
            return token("sign", "%" if raw == "%" else "…")
        if len(raw) == 1 and (folded := unicodedata.normalize("NFKD", raw)) != raw:
            return self._scan([(character, start, end) for character in folded.replace("⁄", "/")]) or token("text", raw)
        return token("unknown", raw)

    def _word(self, word: str, start: int, end: int) -> list[Token]:
        if word in self.vocabulary.words:
            return [Token("name", rf"\mathrm{{{word}}}", start, end)]
        if word in spelt.GREEK_WORDS and (self.plain or len(word) > 3):
            return [Token("name", spelt.GREEK_WORDS[word], start, end)]
        if self.plain and word[0] == "d" and word[1:] in spelt.GREEK_WORDS:
            return self._word("d", start, start + 1) + self._word(word[1:], start + 1, end)
        exact = end - start == len(word)  # a macro's letters all share the place of its call
        return [
            Token(*_KNOWN.get(part[0], ("name", part[0])), *((start + part.start(), start + part.end()) if exact else (start, end)))
            for part in _GLUED.finditer(word)
        ]

    def _text(self, start: int, upright: bool) -> list[Token]:
        if self._peek() == "*":
            self.pending.pop()
        pieces = _take_argument(self.pending)
        if not pieces:
            return []
        end = pieces[-1][2]
        inner = [piece for piece in pieces if piece[0] not in ("{", "}") and piece[0] not in spelt.DECORATIONS]
        words = "".join(piece[0] for piece in inner)
        spaced = not upright and " " in self.text[start:end]
        if not words:
            return []
        if words.isascii() and words.isalpha() and not spaced and words not in spelt.PROSE_WORDS:
            if words in _KNOWN or len(words) == 1:
                return [Token(*_KNOWN.get(words, ("name", words)), start, end)]
            if words[0] == "d" and len(words) == 2:
                return self._scan(pieces)
            return [Token("name", rf"\mathrm{{{words}}}", start, end)]
        if upright and words not in spelt.PROSE_WORDS:
            return self._scan(pieces)
        return [Token("text", " ".join(piece[0] for piece in inner), start, end)]

    def _styled(self, command: str, start: int) -> list[Token]:
        """Put a font or an accent on the first letter of its argument."""
        tokens = self._argument()
        if not tokens:
            return []
        end = tokens[-1].end
        if tokens[0].kind == "open" and tokens[0].text == "{":
            tokens = tokens[1:-1]
        if not tokens:
            return []
        first = replace(tokens[0], start=start, end=end if len(tokens) == 1 else tokens[0].end)
        font = spelt.SCRIPT_FONTS.get(command)
        if first.text == "1" and command not in spelt.ACCENTS or (font == "mathbb" and first.text == "I"):
            first = replace(first, kind="name", text=r"\mathbb{1}")
        elif command in spelt.BOLD_FONTS:
            return [replace(token, bold=True) for token in (first, *tokens[1:])]
        elif first.kind == "name" and not (font == "mathbb" and first.text in ("E", "P")):
            first = replace(first, text=rf"\{font or spelt.ACCENTS[command]}{{{first.text}}}")
        return [first, *tokens[1:]]

    def _stacked(self, command: str, start: int) -> list[Token]:
        note, base = self._argument(), self._argument()
        inner = [token for token in base if token.text != "{"]
        if inner and inner[-1].kind == "big":
            return [*inner, Token("sign", "_" if command == r"\underset" else "^", start, start), *note]
        if len(inner) != 1 or inner[0].kind not in ("rel", "arrow"):
            return base
        defines = any(word in "".join(t.text for t in note) for word in ("def", "Delta", "定义", "记"))
        return [replace(inner[0], text=":=" if defines else inner[0].text, start=start, end=base[-1].end)]
