"""A written tree → a scalar, vector or matrix of terms, under one reading."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise

from checker.deciding.meaning import derivatives, series
from checker.deciding.meaning.names import key_of, resolve
from checker.deciding.meaning.patterns import as_reference
from checker.deciding.meaning.reading import USUAL_INDICES, Deferred, Names, Reading
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.tensors import Tensor, chained, entrywise, identity, inner, scalar, square, total
from checker.deciding.values.terms import (
    MINUS_ONE,
    ONE,
    Term,
    add,
    div,
    fn,
    fresh_variable,
    mul,
    neg,
    num,
    pick,
    power,
    sub,
    substituted,
    sum_over,
)
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.tree import DOTS, Node, free_names, ref

_LOG_BASES = {"lg": 10, "log2": 2}
_RECIPROCALS = {"sech": "cosh", "csch": "sinh", "coth": "tanh"}
_OTHERWISE = ("otherwise", "else", "否则", "其他", "其它")


def _subscripts(tree: Node) -> list[Node]:
    return [sub for node in tree.walk() if node.op == "ref" for sub in node.subs]


class Interpreter(Reading):
    rounding = False  # whether decimals stand for every value that rounds to them

    is_reading_index = False
    may_count_bits = False  # whether a bare log may have base 2

    def value(self, node: Node, names: Names) -> Tensor:
        self.scope.budget.spend(40)
        for idiom in self.topic.idioms:
            node = idiom(node, self) or node
        if reference := self.reference(node):
            return resolve(self, reference, names)
        args = node.args
        match node.op:
            case "num":
                return scalar(self._number(node.text))
            case "group":
                return self.value(args[0], names)
            case "add" | "mul" if any(map(series.is_gap, args)):
                return self.value(series.without_dots(node), names)
            case "add":
                return self._sum([self.value(arg, names) for arg in args])
            case "neg" if not node.text or self.choose("±", ("+", "-")) == "-":
                return entrywise(self.axes, neg, self.value(args[0], names))
            case "neg":
                self.doubt("plus_or_minus")
                return self.value(args[0], names)
            case "mul":
                return self._product(derivatives.with_differentials(self, self._applied(node)), names)
            case "frac":
                return entrywise(self.axes, div, self.value(args[0], names), self.value(args[1], names))
            case "pow":
                return self._power(self.value(args[0], names), self.value(args[1], names))
            case "transpose":
                operand = self.value(args[0], names)
                if not operand.rank and any(
                    latex(name) in self.preset for name in filter(None, map(self.reference, args))
                ):
                    raise ShapeError("not_a_vector")
                if not operand.rank and "T" in self.mentioned:
                    return self._power(operand, self.value(ref("T"), names))
                return operand if args[0].bare.op == "tuple" and operand.rank == 1 else operand.transposed()
            case "index":
                return self.component(self.value(args[0], names), args[1:], names)
            case "fn":
                return self._function(node, names)
            case "abs" | "norm":
                return self._length(node, self.value(args[0], names))
            case "factorial":
                return scalar(_factorial(self.value(args[0], names).term))
            case "binom":
                n, k = (self.value(arg, names).term for arg in args)
                return scalar(div(_factorial(n), mul(_factorial(k), _factorial(sub(n, k)))))
            case "indicator":
                return scalar(self.test(args[0], names))
            case "cases":
                return self._cases(args, names)
            case "let":
                return self.value(args[2], {**names, key_of(self, args[0]): self.defer(args[1], names)})
            case "stack":
                return self.stack(args[0], args[1].text, names)
            case "tuple" | "matrix":
                return series.written_out(self, node, names)
            case "big":
                return series.big(self, node, names)
            case "integral":
                return series.integral(self, node, names)
            case "derivative" | "nabla" | "prime":
                return derivatives.differentiated(self, node, names)
        raise FindingError("no_value", part=latex(node))

    def reference(self, node: Node) -> Node | None:
        if node.op not in ("ref", "pow"):
            return None
        reference = as_reference(node, indexed_above=bool(self.topic.spellings) or self.topic.entangled)
        may_be_power = (
            node.op == "pow"
            and reference
            and not self.topic.spellings
            and not node.args[1].names() & set("ij")
        )
        if may_be_power and self.choose(latex(node), ("index", "power")) == "power":
            return None
        return reference

    def variant(self, key: str, trees: Sequence[Node]) -> Node:
        """One of the trees that a row can mean."""
        return trees[int(self.choose(key, [str(n) for n in range(len(trees))]))] if trees[1:] else trees[0]

    def defer(self, node: Node, names: Names) -> Deferred:
        return Deferred(node, names, self.expanding)

    def force(self, binding: Tensor | Deferred, axis: str | None = None) -> Tensor:
        """The value of an argument; with an axis, as an index."""
        if isinstance(binding, Tensor):
            return binding
        outer, self.expanding = self.expanding, binding.expanding
        try:
            if axis is None:
                return self.value(binding.node, binding.names)
            return scalar(self.index(binding.node, binding.names, axis))
        finally:
            self.expanding = outer

    def index(self, node: Node, names: Names, axis: str = "") -> Term:
        """A subscript's value. Here a small letter that means nothing else is an index, and no number."""
        if (bare := node.bare).text in names and bare.is_letter:
            index = self.force(names[bare.text], axis).term
        else:
            letters = {
                part.text
                for part in node.walk()
                if part.is_letter and not part.text.isupper() and "{" not in part.text
            } & free_names(node)
            letters -= self.counts | self.indices | ({"y"} & self.topic.meanings.keys())
            self.indices |= letters
            outer, self.is_reading_index = self.is_reading_index, True
            try:
                index = self.value(node, names).term
            finally:
                self.is_reading_index = outer
                self.indices -= letters - USUAL_INDICES
        if axis:
            self.runs_along(index, axis)
        return index

    def component(self, tensor: Tensor, subs: Sequence[Node], names: Names) -> Tensor:
        if len(subs) > tensor.rank:
            raise ShapeError("too_many_indices")
        for subscript in subs:
            tensor = tensor.indexed(self.index(subscript, names, tensor.axes[0]))
        return tensor

    def stack(self, entry: Node, letter: str, names: Names) -> Tensor:
        """The vector of an entry's values as its index runs."""
        index = fresh_variable()
        value = self.value(entry, {**names, letter: scalar(index)})
        axis = self.axis_of.get(index.data, f"?{letter}")
        self.axes.add(axis)
        return Tensor((axis, *value.axes), lambda at, *rest: substituted(value.at(*rest), {index.data: at}))

    def test(self, relation: Node, names: Names) -> Term:
        if relation.op != "rel" or relation.text not in "=≠<>≤≥":
            raise FindingError("no_value", part=latex(relation))
        left, right = relation.args
        if left.op == "rel":  # a < b < c
            return mul(
                self.test(left, names), self.test(Node("rel", relation.text, (left.args[1], right)), names)
            )
        read = self.index if relation.text in "=≠" else lambda node, names: self.value(node, names).term
        one, other = read(left, names), read(right, names)
        for index, partner in ((one, other), (other, one)):
            axis = (
                self.axis_of.get(partner.data)
                if partner.op == "var"
                else partner.op == "cell" and partner.data.domain.place_on
            )
            if axis:
                self.runs_along(index, axis)
            if (
                index.op == "cell"
                and index.data in self.own
                and relation.text in "=≠"
                and not index.data.domain.among
            ):
                self.doubt("meaning_guessed", name=self.own[index.data])
        return Term("test", relation.text, one, other)

    def _number(self, digits: str) -> Term:
        if digits.isdecimal():
            return num(int(digits))
        value, places = Fraction(digits), len(digits.partition(".")[2])
        if places and len(digits.replace(".", "").lstrip("0")) + places > 4 and self.rounding:
            return Term("about", (value, Fraction(1, 2 * 10**places)))
        return num(value)

    def _sum(self, terms: list[Tensor]) -> Tensor:
        if len({term.rank for term in terms}) > 1:
            for table in self.own.keys() & {t for term in terms if not term.rank for t in term.at().tables}:
                if not table.domain.stated and not table.axes:
                    self.doubt("shape_unknown", name=self.own[table])
        return entrywise(self.axes, add, *terms)

    def _applied(self, product: Node) -> Node:
        """A function whose name is a word takes the next factor, as in logit p."""
        for place, (word, argument) in enumerate(pairwise(product.args)):
            if word.op == "pow" and word.args[0].text.startswith(r"\mathrm") and argument.op == "group":
                self.doubt("function_unknown", name=latex(word.args[0]))  # erf²(x) is likely no product
            if word.is_letter and word.text.startswith(r"\mathrm") and self.scope.is_function(word):
                args = (
                    *product.args[:place],
                    word.with_slots(inputs=(argument.bare,)),
                    *product.args[place + 2 :],
                )
                return replace(product, text=product.text[:place] + product.text[place + 1 :], args=args)
        return product

    def _product(self, node: Node, names: Names) -> Tensor:
        if node.op != "mul":
            return self.value(node, names)
        numbers: list[Term] = []
        shaped: list[Tensor] = []
        previous = scalar(ONE)
        for place, (gap, factor) in enumerate(zip(" " + node.text, node.args, strict=True)):
            value = self.value(factor, names)
            if factor.op == "tuple" and gap == " " and numbers:  # likelier the arguments of an unknown name
                self.doubt("function_unknown", name=latex(node))
            columns = (
                bool(shaped)
                and shaped[-1].rank == value.rank == 1
                and not (value.is_row or shaped[-1].is_row)
            )
            if gap == "⊗" and not columns:
                raise FindingError("no_value", part=r"\otimes")
            if gap == "⊙" and shaped and shaped[-1].rank < value.rank and node.args[place + 1 :]:
                rest = Node("mul", node.text[place:], node.args[place:])  # y ⊙ Xw is y ⊙ (Xw)
                shaped[-1] = entrywise(self.axes, mul, shaped[-1], self._product(rest, names))
                break
            if not value.rank:
                numbers.append(value.at())
            elif gap == "⊗":
                shaped.append(value.transposed())
            elif (shaped and gap == "⊙") or (columns and self._is_entrywise(shaped[-1], value)):
                shaped[-1] = entrywise(self.axes, mul, shaped[-1], value)
            elif columns and gap == "·" and previous is shaped[-1]:  # the dot binds first: v w·x is (w·x) v
                numbers.append(inner(self.axes, shaped.pop(), value).at())
            else:
                shaped.append(value)
            previous = value
        if not shaped:
            return scalar(mul(*numbers))
        return entrywise(self.axes, partial(mul, *numbers), chained(self.axes, shaped))

    def _is_entrywise(self, left: Tensor, right: Tensor) -> bool:
        """p(1-p), for the column of all probabilities."""
        may_be = "#feature" not in left.axes + right.axes
        return may_be and self.choose("two columns", ("inner product", "entrywise")) == "entrywise"

    def _power(self, base: Tensor, exponent: Tensor) -> Tensor:
        if base.rank == 2 and not exponent.rank and exponent.at().data in (-1, 2, 3, 0):
            if exponent.at() is MINUS_ONE:
                return Tensor(base.axes, square(self.axes, "inverse", base))
            return chained(self.axes, [identity(base.axes[0]), *[base] * exponent.at().data])
        is_squared = base.rank == 1 and not exponent.rank and exponent.at().data == 2
        if is_squared and self.choose("a vector squared", ("entrywise", "its length")) == "its length":
            return inner(self.axes, base, base)
        return entrywise(self.axes, power, base, exponent)

    def _function(self, node: Node, names: Names) -> Tensor:
        name, argument = node.text, node.args[0]
        if name in ("max", "min") and argument.op in ("tuple", "set") and DOTS not in argument.args:
            sign = "≥" if name == "max" else "≤"
            items = [self.value(item, names) for item in argument.args]
            return entrywise(
                self.axes,
                lambda *terms: reduce(lambda a, b: pick(Term("test", sign, a, b), a, b), terms),
                *items,
            )
        value = self.value(argument, names)
        if name in ("exp", "log") and "#feature" in value.axes:
            raise ShapeError("not_a_scalar")  # a reading that leads here has taken a number for a vector
        match name:
            case "diag":
                return series.diagonal(self, argument, value, names)
            case "max" | "min":
                return series.extreme(name, value)
            case "det":
                return scalar(square(self.axes, "det", value)())
            case "trace" if value.rank == 2:
                self.axes.match(*value.axes)
                return scalar(sum_over(value.axes[0], lambda k: value.at(k, k)))
            case "trace":
                return scalar(value.term)
            case _ if name in _RECIPROCALS:
                return entrywise(self.axes, lambda term: div(ONE, fn(_RECIPROCALS[name], term)), value)
            case "arg":
                raise FindingError("no_value", part=latex(node))
            case "log" if (
                self.may_count_bits
                and not node.args[1:]
                and self.choose("log", ("natural", "base 2")) == "base 2"
            ):
                return self._function(replace(node, text="log2"), names)
            case "log" | "lg" | "log2" if name != "log" or node.args[1:]:
                base = self.value(node.args[1], names).term if node.args[1:] else num(_LOG_BASES[name])
                return entrywise(self.axes, lambda term: div(fn("log", term), fn("log", base)), value)
        return entrywise(self.axes, partial(fn, name), value)

    def _length(self, node: Node, value: Tensor) -> Tensor:
        if value.rank == 2 and node.op == "abs":
            return scalar(square(self.axes, "det", value)())
        if not value.rank or node.text == "1":
            return scalar(total(self.axes, entrywise(self.axes, partial(fn, "abs"), value)))
        if node.text not in ("", "2", "F"):
            raise FindingError("no_value", part=latex(node))
        return scalar(fn("sqrt", total(self.axes, entrywise(self.axes, lambda term: mul(term, term), value))))

    def _cases(self, rows: Sequence[Node], names: Names) -> Tensor:
        if not rows:
            return scalar(fn("undefined"))
        entry, *conditions = rows[0].args
        value = self.value(entry, names)
        if not conditions or any(word in conditions[0].text for word in _OTHERWISE):
            return value
        indices = {sub.text for condition in conditions for sub in _subscripts(condition)}
        if indices and (indices & entry.names()) - free_names(entry) - names.keys():
            raise FindingError("no_value", part=latex(conditions[0]))  # y_i = 0, beside a whole sum over i
        test = mul(*(self.test(condition, names) for condition in conditions))
        return entrywise(self.axes, partial(pick, test), value, self._cases(rows[1:], names))


def _factorial(term: Term) -> Term:
    return fn("gamma", add(term, ONE))
