"""The small end of the grammar: numbers, names with their scripts and arguments, brackets, matrices."""

from abc import ABC, abstractmethod
from dataclasses import replace

from checker.reading.cursor import Cursor, UnreadError
from checker.reading.tree import Node, listed, ref

_EMPIRICAL = {rf"\{accent}{{{letter}}}" for accent in ("tilde", "hat", "bar") for letter in "Pp"}
_INDICATORS = (r"\mathbb{1}", "I", "1", r"\mathcal{I}", r"\delta")
_MARKS = {"*": "^{*}", "#": r"^{\#}", "+": "^{+}", "-": "^{-}"}


class OperandParser(Cursor, ABC):
    @abstractmethod
    def expression(self) -> Node: ...

    def starts_factor(self) -> bool:
        token = self.token
        if token.is_sign("|", "‖"):
            pairs_up = any(later.text == token.text for later in self.tokens[self.place + 1 :])
            return pairs_up and not (self.bars and token.text in self.bars[-1])
        return token.kind in ("num", "name", "fn", "big", "open") or token.is_sign("frac", "binom", "∂", "∇", "∫", "…")

    def items(self) -> list[Node]:
        """Expressions or relations with commas between them."""
        items = [self._item()]
        while self.skip(",", "row") or (self.token.kind == "text" and self.take()):
            if self.token.kind not in ("close", "stop", "text"):
                items.append(self._item())
        return items

    def _item(self) -> Node:
        first = self.place
        if self.token.is_sign("·") and self.ahead().kind == "close":
            self.take()
            return self.node(first, "dots")
        item = self.expression()
        while self.token.kind in ("rel", "arrow"):
            sign, right = self.take().text, self.expression()
            item = self.node(first, "rel", sign, item, right)
        return item

    def argument(self) -> Node:
        """What a command takes: a group in braces, or one character."""
        first = self.place
        self.split_digit()
        if self.token.kind == "name":
            return replace(ref(self.take().text), start=self.tokens[first].start, end=self.tokens[first].end)
        return self.operand()

    def limits(self) -> tuple[list[Node], list[Node]]:
        """The scripts of an operator, in either order."""
        scripts: dict[str, list[Node]] = {}
        while self.token.is_sign("_", "^") and self.token.text not in scripts:
            position = self.take().text
            scripts[position] = self._script(position)
        return scripts.get("_", []), scripts.get("^", [])

    def _script(self, position: str) -> list[Node]:
        first = self.place
        if self.opens("{") or (self.opens("(") and position == "_"):
            self.take()
            with self.nested():
                items = self.items() if self.token.kind != "close" else []
            self.close()
            return items
        if self.skip("-"):
            operand = self._script(position)
            return [self.node(first, "neg", "", *operand)]
        if position == "^" and self.token.kind == "num" and not (self.token.text.isdigit() and self._is_glued_digit()):
            return [self.operand()]
        return [self.argument()]

    def _is_glued_digit(self) -> bool:
        """x^10 is a tenth power, but in \\sum_{i=1}^32x the 2 is a factor."""
        return self.token.text[1:2] not in ("", "0") and self.ahead().kind == "name"

    def operand(self, calls: bool = True) -> Node:
        first, token = self.place, self.token
        if token.text in _INDICATORS and (indicator := self._indicator()):
            return indicator
        if token.kind == "num":
            if len(token.text) > 300:
                raise UnreadError("unexpected", token)
            self.take()
            return self.node(first, "num", token.text)
        if token.kind == "name":
            return self._reference(calls)
        if token.kind == "open":
            return self._table() if token.text in ("matrix", "cases") else self._bracket()
        if token.is_sign("frac", "binom"):
            self.take()
            above, below = self.argument(), self.argument()
            return self.node(first, token.text, "", above, below)
        if token.is_sign("|", "‖"):
            return self._bars()
        if self.skip("…"):
            return self.node(first, "dots")
        raise self.unexpected()

    def _indicator(self) -> Node | None:
        first = self.place
        opening = first + 1 + self.ahead().is_sign("_")
        inside = self.tokens[opening + 1 : self.partners.get(opening, opening)]
        if not any(token.kind == "rel" for token in inside) or any(token.is_sign("|", ";") for token in inside):
            return None
        self.place = opening
        condition = self._bracket().bare
        condition = condition.args[0] if condition.op in ("set", "indicator") else condition
        return self.node(first, "indicator", "", condition)

    def _bracket(self) -> Node:
        first, bracket = self.place, self.take().text
        closing = self.partners.get(first, first)
        inside = self.tokens[first + 1 : closing]
        describes = any(token.is_sign("|", ":") for token in inside) and any(token.kind == "rel" for token in inside)
        if bracket == "⦃" and (describes or any(token.kind == "text" for token in inside)):
            self.place = closing + 1
            return self.node(first, "set", bracket, self.node(first, "words"))
        with self.nested():
            items = self.items()
            while self.skip(";"):
                items += self.items()
        self.close()
        if bracket == "⟨" and len(items) == 2:
            return self.node(first, "group", "(", self.node(first, "mul", "·", *items))
        if len(items) > 1:
            return self.node(first, "set" if bracket in "⦃{" else "tuple", bracket + self.tokens[self.place - 1].text, *items)
        if items[0].op == "rel":
            return self.node(first, "indicator", "", items[0])
        return self.node(first, "group", bracket, items[0])

    def _bars(self) -> Node:
        first, bar = self.place, self.take().text
        doubled = bar == "|" and self.skip("|")
        with self.nested(bar):
            content = self.expression()
        if not self.skip(bar) or (doubled and not self.skip(bar)):
            raise self.unexpected()
        if bar == "|" and not doubled:
            return self.node(first, "abs", "", content)
        kind = self._script(self.take().text)[0].text if self.token.is_sign("_") else "2"
        return self.node(first, "norm", kind, content)

    def _table(self) -> Node:
        """A matrix, or cases. A cell that is prose becomes `words`."""
        first, kind = self.place, self.take().text
        closing = self.partners.get(first, first)
        rows: list[list[Node]] = [[]]
        while self.place < closing:
            if self.skip("row"):
                rows.append([])
            elif self.token.kind == "text":
                if self.token.text.strip(" ,") not in ("if", "when", "for", "若", "当", "如果", "时"):
                    rows[-1].append(self.node(self.place, "words", self.token.text))
                self.take()
            elif not self.skip("&", ",", "gap", ".", ";"):
                with self.nested():
                    rows[-1].append(self._cell())
            closing = self.partners.get(first, first)
        self.close()
        return self.node(first, kind, "", *(listed(*row) for row in rows if row))

    def _cell(self) -> Node:
        first, depth, bars = self.place, self.depth, len(self.bars)
        try:
            return self._item()
        except UnreadError:
            self.place, self.depth, self.bars = first + 1, depth, self.bars[:bars]
            return self.node(first, "words")

    def _reference(self, calls: bool) -> Node:
        first, name = self.place, self.take().text
        if name == r"\Delta" and self.token.kind == "name":
            name += " " + self.take().text
        subs: list[Node] = []
        primes, power = 0, None
        while name != "e" or self.token.is_sign("_"):
            if mark := self._mark():
                primes, name = (primes + len(mark), name) if mark[0] == "'" else (primes, name + mark)
            elif self.token.is_sign("_") and not subs:
                subs = self._subscripts()
            elif self.token.is_sign("^") and not power and not self._transposes():
                power = self._exponent()
            else:
                break
        node = replace(ref(name, tuple(subs)), start=self.tokens[first].start, end=self.tokens[self.place - 1].end)
        if calls and self._is_call(node, primes, power):
            node = self._called(first, node)
        if primes and not node.is_call and not self.is_function(node):
            node, primes = replace(node, text=name + "'" * primes), 0
        for _ in range(primes):
            node = self.node(first, "prime", "", node)
        return self.node(first, "pow", "", node, power) if power else node

    def _mark(self) -> str:
        """Primes, or a star or sharp that is part of a name."""
        if self.skip("'"):
            return "'"
        if self.skip("#"):
            return _MARKS["#"]
        if not self.token.is_sign("^", "_"):
            return ""
        braced = self.ahead().kind == "open" and self.ahead().text == "{"
        end = self.partners.get(self.place + 1, self.place) if braced else self.place + 2
        signs = self.tokens[self.place + 1 + braced : end]
        if signs and all(sign.is_sign("'") for sign in signs):
            mark = "'" * len(signs)
        elif len(signs) == 1 and signs[0].is_sign(*_MARKS) and (braced or signs[0].text != "-"):
            mark = _MARKS[signs[0].text]
        else:
            return ""
        self.place = end + braced
        return mark

    def _subscripts(self) -> list[Node]:
        self.take()
        closing = self.partners.get(self.place, self.place)
        inside = self.tokens[self.place + 1 : closing]
        letters = "".join(token.text for token in inside)
        if inside and all(token.kind in ("name", "text", "fn", "big") for token in inside) and letters.isalpha():
            is_label = not letters.isascii() or letters.isupper() or (len(letters) > 2 and not set(letters) <= set("ijkl"))
            if len(letters) > 1 and is_label:
                self.place = closing + 1
                return [ref(rf"\mathrm{{{letters}}}")]
        subs = self._script("_")
        is_run = len(subs) == 1 and subs[0].op == "mul" and not subs[0].text.strip()
        if is_run and (subs[0].args[0].op == "ref" or subs[0].args[1].text in "ijk"):
            return list(subs[0].args)  # x_{ij}
        return subs

    def _transposes(self) -> bool:
        """Whether ^T comes next."""
        signs = [token.text for token in self.tokens[self.place : self.place + 6] if token.text != "{"]
        closes = self.ahead().kind != "open" or self.partners.get(self.place + 1, 0) - self.place <= 5
        alone = self.ahead().kind != "open" or sum(t.text != "{" for t in self.tokens[self.place + 1 : self.partners.get(self.place + 1, 0)]) == 1
        return signs[:2] in (["^", "T"], ["^", "⊤"]) and closes and alone

    def _exponent(self) -> Node:
        self.take()
        first = self.place
        items = self._script("^")
        if len(items) != 1:
            raise UnreadError("unexpected", self.tokens[first])
        exponent = items[0]
        if self.tokens[first].is_sign("-") and self.token.is_sign("_"):
            subs = self._subscripts()  # e^-z_i
            return self.node(first, "neg", "", exponent.args[0].with_slots(subs=tuple(subs))) if exponent.args[0].op == "ref" else exponent
        return exponent

    def _is_call(self, node: Node, primes: int, power: Node | None) -> bool:
        """a(b) is a call if a is a function, or if no product would be written that way."""
        is_expectation = node.text in ("E", r"\bar{E}", r"\tilde{E}", r"\hat{E}", r"\mathrm{Var}")
        if not self.opens("(", *("[⦃" if is_expectation or node.text in "PH" else "")) or node.text == "e":
            return False
        closing = self.partners.get(self.place, self.place)
        place, outermost = self.place + 1, []
        while place < closing:
            outermost.append(self.tokens[place])
            place = self.partners.get(place, place) + 1
        bars = sum(token.is_sign("|", "‖") for token in outermost)
        if bars % 2 or (bars and node.text in ("D", r"\mathrm{KL}")) or any(token.is_sign(",", ";") or token.kind == "rel" for token in outermost):
            return True
        if power is not None and power.bare.op != "num" and power.op != "group":
            return False
        inside = self.tokens[self.place + 1 : closing + 1]
        if any(token.text == node.text and not self._has_arguments(self.place + 1 + n) for n, token in enumerate(inside)):
            return False  # p(1-p)
        is_lone = bool(outermost) and outermost[0].kind == "name" and (len(outermost) == 1 or (outermost[1].is_sign("_", "^") and len(outermost) == 3 and outermost[2].text != "2"))
        return is_lone or bool(primes) or is_expectation or self.is_function(node)

    def _has_arguments(self, place: int) -> bool:
        place += 1
        while self.tokens[place].is_sign("_", "^") and place + 2 < len(self.tokens):
            place = self.partners.get(place + 1, place + 1) + 1
        return self.tokens[place].kind == "open"

    def _called(self, first: int, node: Node) -> Node:
        self.take()
        given: list[Node] = []
        with self.nested("|‖"):
            inputs = self.items()
            while self.token.is_sign("|", "‖", ";"):
                separator = self.take().text
                is_divergence = separator == "‖" or (separator == "|" and self.skip("|"))
                if is_divergence or (separator == ";" and not given and node.text not in "Pp"):
                    inputs += self.items()
                elif separator == "|":
                    given += self.items()
                else:
                    self.items()  # the parameters in P(y|x;θ) go without saying
        self.close()
        name = r"\tilde{P}" if node.text in _EMPIRICAL else {"p": "P", "q": "Q"}.get(node.text, node.text)
        call = node.with_slots(inputs=tuple(inputs), given=tuple(given))
        return replace(call, text=name, end=self.tokens[self.place - 1].end, start=self.tokens[first].start)

    def postfixed(self, first: int, node: Node) -> Node:
        while True:
            if self.token.is_sign("^") and self._transposes():
                self.place = self.partners.get(self.place + 1, self.place + 1) + 1
                if node.op == "ref" and not node.subs and self.token.is_sign("_"):
                    node = node.with_slots(subs=tuple(self._subscripts()))
                node = self.node(first, "transpose", "", node)
            elif self.token.is_sign(".") and self.ahead().text == "T":
                self.place += 2
                node = self.node(first, "transpose", "", node)
            elif self.token.is_sign("'") or (self.token.is_sign("^") and any(self.ahead(n).is_sign("'") for n in (1, 2))):
                for _ in self._mark() or self.take().text:
                    node = self.node(first, "prime", "", node)
            elif self.token.is_sign("^"):
                exponent = self._exponent()
                is_e = node.is_letter and node.text == "e"
                node = self.node(first, "fn", "exp", exponent) if is_e else self.node(first, "pow", "", node, exponent)
            elif self.token.is_sign("_"):
                subs = self._subscripts()
                node = self.node(first, "index", "", node, *subs)
            elif self.skip("!"):
                node = self.node(first, "factorial", "", node)
            elif self.skip("%"):
                node = self.node(first, "frac", "", node, Node("num", "100"))
            else:
                return node
