"""The grammar of derivatives and integrals."""

from dataclasses import replace

from checker.reading.cursor import CLOSERS, END, UnreadError, product
from checker.reading.operands import OperandParser
from checker.reading.tree import Node, free_names, listed, ref

MAX_ORDER = 4
_LOOK_AHEAD = 200  # tokens searched for the dx of an integral or of df/dx
_USUAL_VARIABLES = ("x", "t", "u", "z")
_RARER_VARIABLES = ("y", "s", "v")


class CalculusParser(OperandParser):
    def nabla(self) -> Node:
        first = self.place
        self.take()
        variable, above = self.limits()
        order = above[0].bare.text if above else "1"
        operand = self._operated_on(is_nabla=True)

        def gradient(function: Node) -> Node:
            return self.node(first, "nabla", "1" if order == "T" else order, function, *variable[:1])

        if order == "T":
            return self.node(first, "transpose", "", gradient(operand))
        is_bracketed_sum = operand.is_call and [one.op for one in operand.inputs + operand.given] == ["add"]
        if order == "2" and is_bracketed_sum and self.has_habit("hessian_times"):  # ∇²f (x − y)
            (step,) = operand.inputs
            function = replace(operand.with_slots(inputs=()), end=step.start - 1)
            hessian = replace(gradient(function), end=function.end)
            return product([hessian, Node("group", "(", (step,), function.end, operand.end)], " ")
        if self._is_of_gradient(operand):
            return self.node(first, operand.op, "", gradient(operand.args[0]), *operand.args[1:])
        return gradient(operand)

    def _is_of_gradient(self, operand: Node) -> bool:
        """In ∇f(x)^T and ∇²f(x)^{-1}, the gradient is taken first."""
        is_inverse = operand.op == "pow" and operand.args[1].op == "neg"
        if operand.op != "transpose" and not is_inverse:
            return False
        base = operand.args[0]
        return base.op == "ref" and (base.is_call or self.is_function(base))

    def _operated_on(self, is_nabla: bool = False) -> Node:
        """What ∂/∂w or ∇ acts on: the next factor or, to some writers, the rest of the term."""
        self.skip("·*")
        first = self.place
        operand = self.signed_factor()
        if not (self.starts_factor() or self.here in "·*×/"):
            return operand
        is_whole = operand.op == "group" or operand.is_call or (is_nabla and self._is_of_gradient(operand))
        ends_here = self.here != "/" and (is_whole or self.here in "F∇·*×")
        return (
            self.rest_of_term(first, operand) if ends_here == self.has_habit("wide_derivatives") else operand
        )

    def derivative(self) -> Node | None:
        """\\frac{∂f}{∂x}, \\frac{d}{dx} f, df/dx or ∂_x f, if one starts here."""
        first = self.place
        if self.sees("∂_", "∂^1_"):
            self.take()
            variables, order = self.limits()
            if order and (order[0].text not in ("2", "3") or len(variables) not in (1, int(order[0].text))):
                raise UnreadError("derivative_order", self.tokens[first])
            variables = [*variables] * (int(order[0].text) // len(variables) if order else 1)
            operand = self._operated_on()
            return self.node(first, "derivative", "", operand, *variables)
        if self.here == "F" and self._is_stacked_derivative():
            function, variables = self._stacked_derivative()
        elif self._is_d(first) and self._slash_d_follows():
            function, variables = self._slashed_derivative()
        else:
            return None
        function = function or self._operated_on()
        return self.postfixed(first, self.node(first, "derivative", "", function, *variables))

    def _is_d(self, place: int, letters: tuple[str, ...] = ("∂", "d")) -> bool:
        """Whether a differential starts here, as in dx or d^2y, and not the d of d_1, d^T or d+1."""
        if self.tokens[place].text not in letters:
            return False
        following = place + 1
        if self.shape[following] == "^":
            if self.tokens[place + 2 + self.shape.startswith("^{", following)].text in ("T", "⊤"):
                return False
            following = self.after(place + 2)
        return (
            self.tokens[place].text == "∂"
            or self.shape[min(following, len(self.shape) - 1)] in "afSF([{⦃|‖}/"
        )

    def _is_stacked_derivative(self) -> bool:
        is_braced = self.sees("F{")
        above, below = self.place + 1 + is_braced, self.after(self.place + 1) + 1
        if self.shape[below - 1] != "{":
            return False
        letter = self.tokens[above].text
        if letter == r"\delta":  # typed for ∂, unless it is the step δ of a quasi-Newton method
            is_before_function = self.shape[above + 1] == "}" or self.tokens[above + 1].text.istitle()
            return is_before_function and self.tokens[below].text == letter and self.shape[below + 1] == "a"
        if letter == "∂":
            return True  # some leave out the ∂ below
        has_variable = self.shape[below + 1] != "}" and self._is_d(below)
        return letter == "d" and has_variable and (not is_braced or self._is_d(above))

    def _stacked_derivative(self) -> tuple[Node | None, list[Node]]:
        self.take()
        is_braced = self.skip("{")
        letter = self.take().text
        _, order = self.limits()
        function = self.items(commas="")[0] if is_braced and self.here != "}" else None
        if is_braced:
            self.close()
        self.take()
        below = self.place
        variables = self._differentials((letter, "∂", "d"), is_enclosed=True)
        is_repeated = not order and len(variables) == 2 and variables[0] is variables[1]
        is_squared = function is not None and function.op == "pow" and function.args[1].bare.text == "2"
        if is_repeated and not is_squared and not self.has_habit("order_below"):  # ∂ℓ/∂σ² is by the variance
            variables = [self.node(below + 1, "pow", "", variables[0], Node("num", "2"))]
        self.close()
        if function and is_squared and not order and len(variables) == 2:  # ∂L²/∂w∂w
            function = function.args[0]
        return function, variables

    def _slash_d_follows(self) -> bool:
        place = self.place + 1
        while self.shape[place] in "a1f([{_^" and place < self.place + _LOOK_AHEAD:
            place = self.after(place)
        below = place + 1 + self.shape.startswith("/(", place)
        return self.shape[place] == "/" and self._is_d(below) and self.shape[below + 1] not in "}/"

    def _slashed_derivative(self) -> tuple[Node | None, list[Node]]:
        self.take()
        self.limits()  # the order is read from the denominator
        function = None if self.here == "/" else self.factor()
        if not self.skip("/"):
            raise self.unexpected()
        is_enclosed = self.skip("(")
        variables = self._differentials(("∂", "d"), is_enclosed)
        if is_enclosed:
            self.close()
        return function, variables

    def _differentials(self, letters: tuple[str, ...], is_enclosed: bool) -> list[Node]:
        """The variables in ∂x∂y or dx², each as often as its order."""
        variables: list[Node] = []
        while not variables or self.here == "∂" or (is_enclosed and self.token.text in letters):
            self.place += self.token.text in letters
            _, above = self.limits()
            variable = self._variable(letters, is_enclosed)
            if variable.op == "pow" and _is_order(variable.args[1]):
                variable, above = variable.args[0], [variable.args[1]]
            order = above[0].bare.text if above else "1"
            if order not in map(str, range(1, MAX_ORDER + 1)):
                raise UnreadError("derivative_order", self.tokens[self.place - 1])
            variables += [variable] * int(order)
            if is_enclosed:
                self.skip("·")
        return variables

    def _variable(self, letters: tuple[str, ...], is_enclosed: bool) -> Node:
        if not is_enclosed:
            return self.postfixed(self.place, self.operand(calls=self.token.text in ("P", "p")))
        factors, gaps = [self.factor()], ""
        while self.sees("·a", "a") and self.tokens[self.place + self.sees("·")].text not in letters:  # ∂w·x
            gaps += "·" if self.skip("·") else " "
            factors.append(self.factor())
        return product(factors, gaps)

    def integral(self) -> Node:
        first = self.place
        self.take()
        lower, upper = self.limits()
        differential = self._own_differential()
        if differential is None:
            body, variable = _split_differential(self.signed_term())
        else:
            self.shape = self.shape[:differential] + END + self.shape[differential + 1 :]
            body = Node("num", "1") if self.place == differential else self.expression()
            if self.place != differential:
                raise self.unexpected()
            self.place += 1
            variable = self._integrated_over()
            if body.op == "num" and self.starts_factor():  # ∫dx f(x)
                body = self.signed_term()
        if len(lower) > 1:
            lower = [Node("set", "", tuple(lower))]
        integral = self.node(first, "integral", "", listed(*lower, *upper), body, variable)
        while differential is not None and self.sees("aa") and self._is_d(self.place):  # one sign for dx dy
            self.take()
            variable = self._integrated_over()
            integral = self.node(first, "integral", "", listed(), integral, variable)
        return integral

    def _integrated_over(self) -> Node:
        return self.operand(calls=self.token.text in ("F", "P", "Q"))

    def _own_differential(self) -> int | None:
        """The place of the dx that ends this integral, after those that end the integrals in it."""
        place, inner = self.place, 0
        while self.shape[place] not in CLOSERS + END and place < self.place + _LOOK_AHEAD:
            if self.tokens[place].text == "d" and self.shape[place + 1] in "a({":
                if not inner:
                    return place
                inner -= 1
            inner += self.shape[place] == "∫"
            place = self.after(place)
        return None

    def evaluated(self, first: int, body: Node) -> Node:
        """What follows the bar in f|_{x=1}, or the bar or bracket in F|_a^b."""
        bar = self.token
        self.skip("|")
        lower, upper = self.limits()
        named = [end.args[0] for end in lower + upper if end.op == "rel"]
        usual = [ref(name) for name in _USUAL_VARIABLES if name in free_names(body)]
        if upper and len(usual) != 1:  # the variable is no part of its own bounds
            free = free_names(body).difference(*(end.names() for end in lower + upper))
            usual = [ref(name) for name in (*_USUAL_VARIABLES, *_RARER_VARIABLES) if name in free]
        if not lower or (not named and len(usual) != 1) or (upper and lower[1:]):
            raise UnreadError("variable_unclear", bar)

        if upper and any(node.op == "let" for node in body.walk()):  # each pair of bounds doubles the tree
            raise UnreadError("too_deep", bar)

        def at(end: Node, inner: Node) -> Node:
            variable, value = end.args if end.op == "rel" else ((named or usual)[0], end)
            return self.node(first, "let", "", variable, value, inner)

        if upper:
            return self.node(
                first, "add", "", at(upper[0], body), self.node(first, "neg", "", at(lower[0], body))
            )
        for end in lower:
            body = at(end, body)
        return body


def _is_order(exponent: Node) -> bool:
    """The 2 of ∂w² is an order, and that of ∂w^{(2)} an index."""
    while exponent.op == "group" and exponent.text == "{":
        exponent = exponent.args[0]
    return exponent.op == "num"


def _split_differential(body: Node) -> tuple[Node, Node]:
    """The integrand and the variable of ∫ \\frac{dx}{x}. With no dx anywhere, the variable is `words`."""
    is_ratio = body.op == "frac"
    above = body.args[0].bare if is_ratio else body.bare
    if above.op != "mul" or above.args[-2] != ref("d") or not above.args[-1].is_letter:
        return body, Node("words")
    rest = product(list(above.args[:-2]), above.text[:-2]) if above.args[:-2] else Node("num", "1")
    return body.with_args(rest, body.args[1]) if is_ratio else rest, above.args[-1]
