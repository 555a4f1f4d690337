"""The grammar of numbers and of names, with their scripts and arguments."""

import re
from dataclasses import replace

from checker.reading.brackets import BracketParser
from checker.reading.cursor import UnreadError, product
from checker.reading.letters import word_name
from checker.reading.tokens import RELATIONS, SCRIPT
from checker.reading.tree import Node, listed, ref

MAX_DIGITS = 300

_INDICATORS = (r"\mathbb{1}", "I", "1", r"\mathcal{I}", r"\delta", r"\chi")
_EXPECTATIONS = ("E", r"\bar{E}", r"\tilde{E}", r"\hat{E}", r"\mathrm{Var}", r"\mathrm{Cov}")
_DIVERGENCES = ("D", r"\mathrm{KL}", r"\mathcal{D}")
_TAKE_ANY_BRACKET = (*_EXPECTATIONS, *_DIVERGENCES, "P", "H", "I")
_ALSO_NUMBERS = ("p", "q")
_INVERTIBLE = ("f", "g", "h", "F", r"\sigma", r"\Phi")
# With arguments, each of these is one distribution, however it is spelt.
_DISTRIBUTIONS = {"p": "P", "q": "Q"} | {
    rf"\{accent}{{{letter}}}": r"\tilde{P}" for accent in ("tilde", "hat", "bar") for letter in "Pp"
}
_MARKS = {"*": "^{*}", "#": r"^{\#}", "+": "^{+}", "-": "^{-}", "": "^{**}"}  # ** is scanned as ^

_INDICES = re.compile("[A-Za-z]|[A-Za-z][a-z]|[a-z][A-Z]|[ijkl]+")
_PRIMES = re.compile(r"'+|\^'|\^\{'+\}")
_MARK = re.compile(r"#|[_^][*#+]|[_^]\{[-*#+^]\}|\^-(?!1)")
_POLICY = re.compile(r"\^(?:a|\{a\})(?=\()")
_ONE_ABOVE = re.compile(r"\^(?:[a⊤]|\{[a⊤]\})")
_LIST_OR_EVENT = re.compile(f"[,;t{RELATIONS}]")
_LONE_NAME = re.compile(rf"a'?{SCRIPT}{{0,2}}")
_LONE_NAME_OR_CALL = re.compile(rf"a'?{SCRIPT}{{0,2}}(?:\( *\))?")


class OperandParser(BracketParser):
    def operand(self, calls: bool = True) -> Node:
        """`calls` is False where a bracket after a name cannot hold its arguments."""
        first, token, here = self.place, self.token, self.here
        if token.text in _INDICATORS and (indicator := self._indicator()):
            return indicator
        if here == "a":
            return self._reference(calls)
        if here == "1" and len(token.text) <= MAX_DIGITS:
            return self.node(first, "num", self.take().text)
        if here == "⟨" and not re.search("[,;|]", self.inside(first)):
            return self._average()
        if here in "([{⦃⟨":
            return self.bracket()
        if here == "F":
            self.take()
            above, below = self.argument(), self.argument()
            return self.node(first, "binom" if token.text == "binom" else "frac", "", above, below)
        if here in "|‖":
            return self.between_bars()
        if here == "M":
            return self.table()
        if here == "t":
            return self._named_in_words()
        if self.skip("…"):
            return self.node(first, "dots")
        raise self.unexpected()

    def _average(self) -> Node:
        """⟨f⟩_q is an expectation."""
        first, quantity = self.place, self.bracket().args[0]
        subs = self.subscripts() if self.here == "_" else []
        return self.node(first, "ref", "E", *ref("E", tuple(subs), (quantity,)).args)

    def _named_in_words(self) -> Node:
        """Where a quantity has to stand, words are its name."""
        first, words = self.place, ""
        if not any(map(str.isalnum, self.token.text)):
            raise self.unexpected()
        while self.here == "t":
            words += self.take().text
        name = word_name(words)
        return self.node(first, "ref", name, *ref(name).args)

    def _indicator(self) -> Node | None:
        first = self.place
        opening = first + 1 + (self.shape[first + 1] == "_")
        condition = opening + (self.inside(opening).replace(" ", "") in ("()", "[]", "⦃⦄"))
        if not self.holds_relation(condition) or re.search("[|;]", self.inside(condition)):
            return None
        self.place = opening
        inner = self.bracket().bare
        tests = inner.args if inner.op in ("set", "tuple", "indicator") else (inner,)
        return product([self.node(first, "indicator", "", test) for test in tests], " " * (len(tests) - 1))

    def _reference(self, calls: bool) -> Node:
        first, name = self.place, self.take().text
        if name == r"\Delta" and self.here == "a":
            name += " " + self.take().text
        subs: list[Node] = []
        primes, power = 0, None
        while self.here in "_^'#" and (name != "e" or subs or self.here == "_"):
            if count := self._primes():
                primes += count
            elif mark := self._mark():
                name += mark
            elif self.here == "_" and not subs:
                subs = self.subscripts()
            elif self.here == "^" and not power and not self._transposes():
                power = self._exponent()
            else:
                break
        node = self.node(first, "ref", name, *ref(name, tuple(subs)).args)
        if power and self._is_inverse_function(node, power):
            node, power = self._called(first, replace(node, text=name + "^{-1}")), None
        elif power and (order := self._order_of_derivative(node, power)):
            node, primes, power = self._called(first, node), primes + order, None
        elif name == "E" and subs and self.token.text == "f":  # E_p f_i
            node = self.node(first, "ref", name, *ref(name, tuple(subs), (self.factor(),)).args)
        elif calls and self.here in "([⦃" and self._is_call(node, primes, power):
            node = self._called(first, node)
        node = self._primed(first, node, primes) if primes else node
        return self.node(first, "pow", "", node, power) if power else node

    def _primes(self) -> int:
        found = _PRIMES.match(self.shape, self.place)
        self.place = found.end() if found else self.place
        return found[0].count("'") if found else 0

    def _primed(self, first: int, node: Node, primes: int) -> Node:
        """A prime differentiates a function. On any other name it makes a new name, or it transposes."""
        if primes == 1 and not node.is_call and self.here == "a" and self.has_habit("prime_transposes"):
            return self.node(first, "transpose", "", node)
        if node.op == "ref" and not node.is_call and not self.is_function(node):
            return replace(node, text=node.text + "'" * primes)
        for _ in range(primes):
            node = self.node(first, "prime", "", node)
        return node

    def _mark(self) -> str:
        """A star, a sharp or a sign, which is part of a name."""
        found = _MARK.match(self.shape, self.place) or _POLICY.match(self.shape, self.place)
        if found and "a" in found[0]:  # V^π(s)
            is_policy = self.tokens[self.place + found[0].index("a")].text == r"\pi"
            self.place = found.end() if is_policy else self.place
            return r"^{\pi}" * is_policy
        is_small = self.sees("^-a") and self.tokens[self.place + 2].text.islower()
        if is_small and self.has_habit("sign_and_letter_above"):  # q^-n, typed without its braces
            return ""
        self.place = found.end() if found else self.place
        return _MARKS[found[0].strip("_^{}")] if found else ""

    def _transposes(self) -> bool:
        """Whether ^T comes next."""
        found = _ONE_ABOVE.match(self.shape, self.place)
        return found is not None and self.tokens[self.place + 1 + self.sees("^{")].text in ("T", "⊤")

    def subscripts(self) -> list[Node]:
        self.take()
        first = self.place
        if label := self._label():
            self.place = self.after(first)
            return [ref(label)]
        is_whole = self.token.text.isdigit() and not (self.loses_digit() or self.token.text[0] == "0")
        if self.here == "1" and is_whole:
            return [self.operand()]
        subs = self._split_subscripts() or self.script("_")
        is_run = len(subs) == 1 and subs[0].op == "mul" and not subs[0].text.strip()
        if is_run and (subs[0].args[0].op == "ref" or subs[0].args[1].text in ("i", "j", "k")):
            return list(subs[0].args)  # x_{ij}
        return subs

    def _split_subscripts(self) -> list[Node]:
        """The one subscript of μ_{1|2}, x_{1:t} or E_{z|x,θ}, which is no list of indices."""
        first = self.place
        sign = next((sign for sign in "|:" if self.inside(first).count(sign) == 1), None)
        if self.here != "{" or sign is None:
            return []
        self.take()
        before = self.items("|", ",nt;")
        if not self.skip(sign):
            raise self.unexpected()
        after = self.items("|", ",nt;")
        self.close()
        return [self.node(first, "sets", sign, Node("set", "", tuple(before)), Node("set", "", tuple(after)))]

    def _label(self) -> str:
        """The letters in x_{old} or H_{AB}, which are no indices."""
        letters = "".join(token.text for token in self.tokens[self.place + 1 : self.after(self.place) - 1])
        return word_name(letters) if letters.isalpha() and not _INDICES.fullmatch(letters) else ""

    def _exponent(self) -> Node:
        self.take()
        first = self.place
        items = self.script("^")
        if len(items) != 1:
            raise UnreadError("unexpected", self.tokens[first])
        return items[0]

    def _exponent_of_e(self) -> Node:
        """Without braces, e^-z_i and e^wx are still meant to have all of that above."""
        first = self.place + 1
        if self.shape[first] not in "-a1":
            return self._exponent()
        self.take()
        is_negative = self.skip("-")
        factors = [self.postfixed(self.place, self.operand(calls=False), powers=False)]
        while self.touches() and self.sees("a", "·a", "*a"):
            is_usual = is_negative and self.sees("a") and self.token.text != "e"
            if is_usual == self.has_habit("other_exponent"):
                break
            self.skip("·*")
            factors.append(self.postfixed(self.place, self.operand(calls=False), powers=False))
        exponent = product(factors, " " * (len(factors) - 1))
        return self.node(first, "neg", "", exponent) if is_negative else exponent

    def _is_inverse_function(self, node: Node, power: Node) -> bool:
        is_minus_one = power.op == "neg" and power.args[0].text == "1"
        return is_minus_one and self.here == "(" and node.text in _INVERTIBLE and self.is_function(node)

    def _order_of_derivative(self, node: Node, power: Node) -> int:
        """The 2 of g^{(2)}(z), which may also be a label."""
        is_order = power.op == "group" and power.text == "(" and power.bare.text in ("1", "2", "3")
        is_function = (
            self.here == "(" and node.is_letter and node.text in _INVERTIBLE and self.is_function(node)
        )
        return int(power.bare.text) if is_order and is_function and not self.has_habit("label_above") else 0

    def _is_call(self, node: Node, primes: int, power: Node | None) -> bool:
        """a(b) is a call if a is a function, or if no product would be written that way."""
        inside = self.inside(self.place)
        takes_any = node.text in _TAKE_ANY_BRACKET or _LONE_NAME_OR_CALL.fullmatch(inside) or "," in inside
        if node.text == "e" or not (self.here == "(" or takes_any or self.is_word(node)):
            return False
        if node.text == "I" and self.here != "(" and not _LIST_OR_EVENT.search(inside):
            return False
        bars = inside.count("|") + inside.count("‖")
        if bars % 2 or (bars and node.text in _DIVERGENCES) or _LIST_OR_EVENT.search(inside):
            return True
        if power is not None and power.bare.op != "num" and power.op != "group":
            return False  # p^y(1-p)
        if (self._recurs(node.text) and node.text not in _EXPECTATIONS) or (
            node.text == "P" and node.subs and inside.startswith("S")
        ):
            return False  # p(1-p), or P_w(Σ…) with the arguments of P_w left out
        if power is not None and self._is_transposed_bracket() and not self.is_function(node):
            return False  # δ^{(2)} (a^{(1)})^T
        is_sure = bool(primes) or self.is_word(node) or node.text in _EXPECTATIONS
        is_entropy = node.text == "H" and re.fullmatch("[a1]a+", inside)  # H(XY)
        if is_sure or is_entropy or self._holds_lone_name(inside):
            return True
        # f²(a+b) is seldom meant, and σ²(a+b) often.
        is_usual = power is None or power.op == "group"
        is_open = node.text in _ALSO_NUMBERS or not is_usual
        return self.is_function(node) and is_usual != (is_open and self.has_habit("other_call"))

    def _is_transposed_bracket(self) -> bool:
        after = self.after(self.place)
        script = after + 1 + self.shape.startswith("^{", after)
        return self.shape[after] == "^" and self.tokens[script].text in ("T", "⊤")

    def is_word(self, node: Node) -> bool:
        return node.text.startswith(r"\mathrm") and self.touches()

    def _holds_lone_name(self, inside: str) -> bool:
        """Nobody brackets a factor such as x, x_i or x^{(i)}, though some do x^2."""
        is_power = re.search(r"\^(?!\{\(|a\))", self.shape[self.place : self.after(self.place)])
        return bool(_LONE_NAME.fullmatch(inside)) and not is_power

    def _recurs(self, name: str) -> bool:
        """Whether the next bracket holds the name again, with no arguments of its own."""
        for place in range(self.place + 1, self.after(self.place)):
            if self.tokens[place].text == name:
                following = place + 1
                while self.shape[following] in "_^":
                    following = self.after(following + 1)
                if self.shape[following] not in "([{⦃":
                    return True
        return False

    def _called(self, first: int, node: Node) -> Node:
        inside = self.inside(self.place)
        bars = "".join(bar for bar in "|‖" if inside.count(bar) % 2 or node.text not in _EXPECTATIONS)
        self.take()
        inputs, given, parameters = self.items(bars), [], []
        while self.here in "|‖;":
            separator = self.take().text
            is_divergence = separator == "‖" or (separator == "|" and self.skip("|"))
            items = self.items("|‖")
            if separator == "|" and not is_divergence:
                given += items
            elif node.text == "I" and not (is_divergence or given) and len(inputs + items) > 2:
                inputs = [
                    one[0] if not one[1:] else Node("tuple", "((", tuple(one)) for one in (inputs, items)
                ]
            elif is_divergence or not (given or node.text in ("P", *_DISTRIBUTIONS)):
                inputs += items
            else:
                parameters += items
        self.close()
        name = _DISTRIBUTIONS.get(node.text, node.text)
        subs = () if name == "P" and node.subs == (ref("r"),) else node.subs  # P_r is Pr
        slots = ref(name, subs, tuple(inputs), tuple(given)).args
        return self.node(first, "ref", name, *slots, *([listed(*parameters)] if parameters else []))

    def postfixed(self, first: int, node: Node, powers: bool = True) -> Node:
        """An operand with the transposes, primes, powers and subscripts that follow it."""
        while self.here in "^_'!%":
            if self._transposes():
                node = self._transposed(first, node)
            elif count := self._primes():
                node = self._primed(first, node, count)
            elif self.here == "^" and node.is_letter and node.text == "e":
                exponent = self._exponent_of_e()
                node = self.node(first, "fn", "exp", exponent)
            elif self.here == "^" and not powers:
                break
            elif self.here == "^":
                exponent = self._exponent()
                node = self.node(first, "pow", "", node, exponent)
            elif self.sees("_+", "_{+}"):  # the positive part
                self.place = self.after(self.place + 1)
                node = self.node(first, "fn", "max", self.node(first, "tuple", "((", node, Node("num", "0")))
            elif self.here == "_":
                subs = self.subscripts()
                node = self.node(first, "index", "", node, *subs)
            elif self.take().text == "!":
                node = self.node(first, "factorial", "", node)
            else:
                node = self.node(first, "frac", "", node, Node("num", "100"))
        return node

    def _transposed(self, first: int, node: Node) -> Node:
        self.place = self.after(self.place + 1)
        if node.op == "ref" and not node.subs and self.here == "_":  # x^T_i
            node = node.with_slots(subs=tuple(self.subscripts()))
        return self.node(first, "transpose", "", node)
