"""One row's tokens → its tree, by recursive descent: sums of products of factors."""

from dataclasses import replace

from checker.reading.cursor import UnreadError
from checker.reading.operands import OperandParser
from checker.reading.tree import Node, bound_names, free_names, listed, ref

_PRODUCT_SIGNS = {"·": "·", "×": "·", "*": "·", "⊙": "⊙", "⊗": "⊗"}


class Parser(OperandParser):
    def row(self) -> Node:
        items = self.items()
        if self.token.kind != "stop":
            raise self.unexpected()
        return items[0] if len(items) == 1 else self.node(0, "set", "", *items)

    def expression(self) -> Node:
        first = self.place
        terms = [self._signed_term()]
        while self.token.is_sign("+", "-", "±") and self.ahead().kind != "close":
            terms.append(self._signed_term())
        terms = self._run_on(terms)
        whole = terms[0] if len(terms) == 1 else self.node(first, "add", "", *terms)
        if self.skip("over"):
            denominator = self.expression()
            return self.node(first, "frac", "", whole, denominator)
        return whole

    def _signed_term(self) -> Node:
        first = self.place
        if self.token.is_sign("+", "-", "±"):
            sign = self.take().text
            with self.nested(self.bars[-1] if self.bars else ""):
                term = self._signed_term()
            return term if sign == "+" else self.node(first, "neg", "±" if sign == "±" else "", term)
        return self.term()

    def _run_on(self, terms: list[Node]) -> list[Node]:
        """A sum runs on over + and - while its index is free in later terms."""
        for position in range(len(terms) - 2, -1, -1):
            sums = _trailing_sums(terms[position])
            for big in reversed(sums):
                indices, later = set(bound_names(big)), terms[position + 1 :]
                reach = max((n + 1 for n, term in enumerate(later) if _needs(term, indices)), default=0)
                if reach and not self.has_habit("sums_stop"):
                    taken = later[:reach]
                    if terms[position].op == "neg" and self.has_habit("minus_inside"):
                        taken = [term.args[0] if term.op == "neg" else replace(term, op="neg", text="", args=(term,)) for term in taken]
                    terms[position : position + reach + 1] = [_extended(terms[position], big, taken)]
                    break
        return terms

    def term(self) -> Node:
        first, factors, gaps = self.place, [self.factor()], ""
        while True:
            if self.token.is_sign("/"):
                self.take()
                numerator = _product(factors, gaps)
                denominator = self._denominator()
                factors, gaps = [self.node(first, "frac", "/", numerator, denominator)], ""
            elif self.token.kind == "sign" and self.token.text in _PRODUCT_SIGNS:
                gaps += _PRODUCT_SIGNS[self.take().text]
                factors.append(self._signed_factor())
            elif self.starts_factor():
                gaps += " "
                factors.append(self.factor())
            else:
                return _product(factors, gaps)

    def _signed_factor(self) -> Node:
        first = self.place
        if self.skip("-"):
            operand = self.factor()
            return self.node(first, "neg", "", operand)
        return self.factor()

    def _denominator(self) -> Node:
        """In 1/2a the denominator is 2a to some writers and 2 to others."""
        factors = [self._signed_factor()]
        while self.starts_factor() and self.token.kind != "big":
            touches = self.token.start == self.tokens[self.place - 1].end and self.token.kind == "name"
            if touches == self.has_habit("other_denominator"):
                break
            factors.append(self.factor())
        return _product(factors, " " * (len(factors) - 1))

    def factor(self) -> Node:
        token = self.token
        with self.nested(self.bars[-1] if self.bars else ""):
            if token.kind == "big" or (token.text == "arg" and self.ahead().kind == "big"):
                return self._big()
            if token.is_sign("∫"):
                return self._integral()
            if token.is_sign("∇"):
                return self._nabla()
            if derivative := self._derivative():
                return derivative
            return self.postfixed(self.place, self._function() if token.kind == "fn" else self.operand())

    def _big(self) -> Node:
        first = self.place
        name = self.take().text
        if name == "arg":
            name += self.take().text
        lower, upper = self.limits()
        if self.opens("(", "⦃", "[") and not lower and name in ("max", "min"):
            operand = self.operand()
            return self.node(first, "fn", name, operand)
        self.skip("·", "*", "gap")
        if self.token.kind == "close" and self.token.text == "(" and name in ("sum", "prod"):
            raise UnreadError("empty_sum", self.tokens[first])
        body = self.expression() if name not in ("sum", "prod") and not _is_discrete(lower) else self._signed_term()
        return self.node(first, "big", name, listed(*lower), listed(*upper), body)

    def _function(self) -> Node:
        """A function takes a bracket, one factor with its arguments, or a whole sum or product."""
        first, name = self.place, self.take().text
        if name == "sqrt":
            return self._root(first)
        base, power = self.limits()
        if self.opens("(", "[", "⦃"):
            argument = self.operand()
            follows = self.token.is_sign("^") and self.ahead().text not in ("⊤", "T")
            # log[p^y]^n, log(a)^y: the power may belong to the bracket or to the logarithm.
            if follows and name == "log" and (self.ahead().text != "2") != self.has_habit("power_inside_log"):
                argument = self.postfixed(first + 1, argument)
            if name == "log" and self.opens("(", "[") and self.has_habit("wide_functions"):
                argument = _product([argument, self.factor()], " ")
        else:
            argument = self._loose_argument(name)
        call = self.node(first, "fn", name, argument, *base)
        return self.node(first, "pow", "", call, *power) if power else call

    def _loose_argument(self, name: str) -> Node:
        braced = self.opens("{")
        factors, gaps = [self._signed_factor()], ""
        while self.token.kind not in ("fn", "big") and self.ahead(self.token.is_sign("·")).kind not in ("fn", "big"):
            dotted = self.token.is_sign("·")
            if not (dotted or self.starts_factor()) or (braced and factors[0].bare.op != "ref"):
                break
            usual = name != "log" or (factors[-1].op == "num" and self.token.kind == "name")
            if usual == self.has_habit("wide_functions"):
                break
            self.skip("·")
            gaps += "·" if dotted else " "
            factors.append(self.factor())
        if self.token.is_sign("/") and self.has_habit("wide_functions"):
            self.take()
            denominator = self.factor()
            return Node("frac", "/", (_product(factors, gaps), denominator), factors[0].start, denominator.end)
        return _product(factors, gaps)

    def _root(self, first: int) -> Node:
        if self.opens("["):
            degree, radicand = self.operand(), self.argument()
            return self.node(first, "pow", "", radicand, Node("frac", "", (Node("num", "1"), degree)))
        radicand = self.operand() if self.opens("(") or self.tokens[first].end - self.tokens[first].start == 1 else self.argument()
        return self.node(first, "fn", "sqrt", radicand)

    def _integral(self) -> Node:
        first = self.place
        self.take()
        lower, upper = self.limits()
        stop = self.place
        while self.tokens[stop].kind not in ("stop", "close"):
            if self.tokens[stop].text == "d" and self.tokens[stop + 1].kind == "name":
                break
            stop = self.partners.get(stop, stop) + 1
        if self.tokens[stop].text != "d":
            body = self.term()
            return self.node(first, "integral", "", listed(*lower, *upper), body, Node("words"))
        differential = self.tokens[stop]
        self.tokens[stop] = replace(differential, kind="end")
        body = Node("num", "1") if self.place == stop else self.expression()
        if self.take().kind != "end":
            raise UnreadError("unexpected", self.tokens[self.place - 1])
        variable = ref(self.take().text)
        return self.node(first, "integral", "", listed(*lower, *upper), body, variable)

    def _nabla(self) -> Node:
        first = self.place
        self.take()
        variable, order = self.limits()
        operand = self._operated_on()
        return self.node(first, "nabla", order[0].bare.text if order else "1", operand, *variable[:1])

    def _operated_on(self) -> Node:
        """What ∂/∂w or ∇ acts on: the next factor or, to some writers, the rest of the term."""
        self.skip("·")
        start = self.place
        operand = self._signed_factor()
        if self.starts_factor() or self.token.is_sign("·"):
            is_whole = operand.op == "group" or operand.is_call or self.token.is_sign("frac", "∇", "·")
            if is_whole == self.has_habit("wide_derivatives"):
                self.place = start
                return self._signed_term()
        return operand

    def _derivative(self) -> Node | None:
        """\\frac{∂f}{∂x}, \\frac{d}{dx} f, df/dx or ∂_x f, if one starts here."""
        first = self.place
        stacked = self.token.is_sign("frac")
        if stacked:
            above = first + 1 + (self.ahead().kind == "open")
            below = self.partners.get(first + 1, first + 1) + 2
            if not (self._is_d(above) and self._is_d(below) and self.tokens[below + 1].kind != "close"):
                return None
        elif self.token.is_sign("∂") and self.ahead().is_sign("_"):
            self.take()
            variables, _ = self.limits()
            operand = self._operated_on()
            return self.node(first, "derivative", "", operand, *variables)
        elif not (self._is_d(first) and self._slash_d_follows()):
            return None
        braced = stacked and self.ahead().kind == "open"
        self.place += stacked + braced + 1
        self.limits()  # the order is read from the denominator
        function = None
        with self.nested():
            if self.token.kind != "close" and not self.token.is_sign("/") and (braced or not stacked):
                function = self.expression() if stacked else self.factor()
        self.place += braced
        self.take()
        variables = self._differentials(stacked)
        if stacked:
            self.close()
        function = function or self._operated_on()
        return self.postfixed(first, self.node(first, "derivative", "", function, *variables))

    def _is_d(self, place: int) -> bool:
        return place < len(self.tokens) - 1 and self.tokens[place].text in ("∂", "d")

    def _slash_d_follows(self) -> bool:
        place = self.place + 1
        while self.tokens[place].kind in ("name", "open", "num", "fn") or self.tokens[place].is_sign("_", "^"):
            place = self.partners.get(place, place) + 1
        return self.tokens[place].is_sign("/") and self._is_d(place + 1 + (self.tokens[place + 1].text == "("))

    def _differentials(self, stacked: bool) -> list[Node]:
        bracketed = not stacked and self.opens("(")
        self.place += bracketed
        variables: list[Node] = []
        with self.nested():
            while self._is_d(self.place) and (stacked or bracketed or not variables or self.token.text == "∂"):
                self.take()
                _, order = self.limits()
                variable = self.postfixed(self.place, self.operand(calls=stacked or self.token.text in "Pp"))
                if variable.op == "pow" and variable.args[1].bare.op == "num" and not _is_bracketed(variable.args[1]):
                    variable, order = variable.args[0], [variable.args[1]]
                count = order[0].bare.text if order else "1"
                if count not in ("1", "2", "3", "4"):
                    raise UnreadError("derivative_order", self.tokens[self.place - 1])
                variables += [variable] * int(count)
                self.skip("·")
        self.place += bracketed
        return variables


def _is_bracketed(node: Node) -> bool:
    return node.op == "group" and (node.text == "(" or _is_bracketed(node.args[0]))


def _is_discrete(conditions: list[Node]) -> bool:
    return bool(conditions) and bound_names(Node("big", "", (listed(*conditions),)))[:1] in (["i"], ["j"], ["k"], ["y"])


def _product(factors: list[Node], gaps: str) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", gaps, tuple(factors), factors[0].start, factors[-1].end)


def _trailing_sums(term: Node) -> list[Node]:
    """The sums whose bodies end where the term ends, outermost first."""
    if term.op == "big" and term.text == "sum":
        return [term, *_trailing_sums(term.args[-1])]
    return _trailing_sums(term.args[-1]) if term.op in ("neg", "mul") else []


def _needs(term: Node, indices: set[str]) -> bool:
    """Whether a later term is under the sum. With only some of its indices free, as the book's w_0 term has, it is not."""
    free = free_names(term) & indices
    binds_rest = any(set(bound_names(node)) & indices for node in term.walk() if node.op == "big")
    return bool(free) and (free == indices or not binds_rest) and not (binds_rest and free != indices)


def _extended(term: Node, big: Node, later: list[Node]) -> Node:
    end = later[-1].end
    inner = term.args[-1]
    inner = Node("add", "", (inner, *later), inner.start, end) if term is big else _extended(inner, big, later)
    return replace(term, args=(*term.args[:-1], inner), end=end)
