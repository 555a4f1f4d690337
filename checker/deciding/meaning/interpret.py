"""A written tree → a number, vector or matrix of terms, under one reading."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from checker.deciding.meaning import algebra, derivatives, lists, series
from checker.deciding.meaning.applying import applied
from checker.deciding.meaning.facts import by_facts
from checker.deciding.meaning.names import binding_key, resolve
from checker.deciding.meaning.opaque import HIDDEN, opaque
from checker.deciding.meaning.reading import Deferred, Interpreting, Names
from checker.deciding.meaning.survey import USUAL_INDICES
from checker.deciding.values.axes import ShapeError
from checker.deciding.values.tensors import Tensor, scalar
from checker.deciding.values.terms import ONE, ZERO, Term, add, fn, fresh_variable, mul, num, substituted
from checker.findings import FindingError
from checker.reading.printing import latex
from checker.reading.references import as_reference
from checker.reading.tree import Node, Op, free_names, kept
from checker.topics.meanings import Domain, Table


def _let(it: Interpreting, node: Node, names: Names) -> Tensor:
    name, value, body = node.args
    return it.value(body, {**names, binding_key(it, name): it.defer(value, names)})


# The value of each operator. Any other is opaque, and so is one whose rule finds that it has no value.
OPERATORS: dict[Op, Callable[[Interpreting, Node, Names], Tensor]] = {
    "num": algebra.numeral,
    "group": lambda it, node, names: it.value(node.args[0], names),
    "add": algebra.added,
    "neg": algebra.negated,
    "mul": algebra.multiplied,
    "frac": algebra.divided,
    "pow": algebra.raised,
    "transpose": algebra.transposed,
    "index": algebra.indexed,
    "fn": algebra.function,
    "abs": algebra.length,
    "norm": algebra.length,
    "factorial": algebra.factorial,
    "binom": algebra.binomial,
    "cases": algebra.cases,
    "indicator": lambda it, node, names: scalar(it.test(node.args[0], names)),
    "let": _let,
    "stack": lambda it, node, names: it.stack(node.args[0], node.args[1].text, names),
    "tuple": lists.written_out,
    "matrix": lists.written_out,
    "big": series.big,
    "integral": series.integral,
    "derivative": derivatives.differentiated,
    "nabla": derivatives.differentiated,
    "prime": derivatives.differentiated,
    "differential": derivatives.differential,
}
_HAS_NO_VALUE = ("no_value", "dots_unclear")


@kept
def _small_letters(node: Node) -> set[str]:
    letters = {part.text for part in node.walk() if part.is_letter and "{" not in part.text}
    return {letter for letter in letters & free_names(node) if not letter.isupper()}


class Interpreter(Interpreting):
    def value(self, node: Node, names: Names) -> Tensor:
        """A name or a sum that comes again in the same place is not read again."""
        if node.op not in ("ref", "big"):
            return self._value(node, names)
        key = node, id(names) if names else 0, self.expanding, self.is_reading_index
        if known := self._known.get(key):
            self.touched |= known[1]
            return known[0]
        outer, self.touched = self.touched, set()
        try:
            value = self._value(node, names)
            if not self.reading.valued:
                self._known[key] = value, self.touched, names  # while `names` lives, its id is its own
        finally:
            outer |= self.touched
            self.touched = outer
        return value

    @cached_property
    def _known(self) -> dict[object, tuple[Tensor, set[Table], Names]]:
        return {}

    def _value(self, node: Node, names: Names) -> Tensor:
        self.scope.budget.spend(120)
        for idiom in self.topic.idioms:
            node = idiom(node, self) or node
        if node.op in self.facts and (stated := by_facts(self, node, names)):
            return stated
        if node.op in ("mul", "pow", "transpose") or node.is_call:
            meant = derivatives.with_differentials(self, node) or applied(self, node, names)
            if meant:
                return self.value(meant, names)
        if reference := self.reference(node):
            return resolve(self, reference, node if node.op == "ref" else reference, names)
        try:
            return OPERATORS.get(node.op, opaque)(self, node, names)
        except FindingError as error:
            if error.finding.code not in _HAS_NO_VALUE or "constant" in self.reading.preset.values():
                raise
        return opaque(self, node, names)

    def reference(self, node: Node) -> Node | None:
        if node.op not in ("ref", "pow"):
            return None
        reference = as_reference(node, self.raised)
        if node.op == "ref" or reference is None or self.topic.spellings or node.args[1].names() & set("ij"):
            return reference
        is_plain = node.args[1].op != "group" or node.args[1].text == "{"
        key = f"{reference.text} with a superscript" if is_plain else latex(node)
        return reference if self.prefers(key, "index", "power") else None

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
            letters = _small_letters(node) - self.counts - self.indices - ({"y"} & self.topic.meanings.keys())
            self.indices |= letters
            outer, self.is_reading_index = self.is_reading_index, True
            try:
                index = self.value(node, names).term
            finally:
                self.is_reading_index = outer
                self.indices -= letters - USUAL_INDICES
        if axis:
            index = self._as_place(index, axis)
            self.runs_along(index, axis)
        return index

    def _as_place(self, term: Term, axis: str) -> Term:
        """The c_i of x_{c_i} is one of the places on that axis."""
        if term.op != "cell" or not term.args or term.data.domain.among or term.data.domain.place_on:
            return term
        self.doubt("meaning_guessed", name=self.own.get(term.data, term.data.name))
        return Term("cell", replace(term.data, domain=Domain(place_on=axis)), *term.args)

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
            second = Node("rel", relation.text, (left.args[1], right))
            return mul(self.test(left, names), self.test(second, names))
        is_indices = relation.text in "=≠" and (right.op != "num" or left.text in self.symbols.indices)
        is_indices &= not (right.text in self.scope.domains and self.scope.domains[right.text].among)
        read = self.index if is_indices else lambda node, names: self.value(node, names).term
        one, other = read(left, names), read(right, names)
        for index, partner in ((one, other), (other, one)):
            is_label = partner.op == "cell" and partner.data.domain.place_on
            if axis := self.axis_of.get(partner.data) if partner.op == "var" else is_label:
                self.runs_along(index, axis)
        if relation.text in "=≠":
            one, other = self._as_label(one, other), self._as_label(other, one)
        return Term("test", relation.text, one, other)

    def _as_label(self, term: Term, partner: Term) -> Term:
        """Random numbers are never equal, so what is tested for equality takes one of a few values."""
        if any(table.name[0] == HIDDEN for table in term.tables):
            return add(ONE, Term("test", ">", fn("sin", mul(num(97), term)), ZERO))
        if term.op != "cell" or term.data.domain.among:
            return term
        if term.data not in self.own and (term.data.domain.stated or self.scope.fixed):
            return term
        self.doubt("meaning_guessed", name=self.own.get(term.data, term.data.name))
        axis = self.axis_of.get(partner.data, "?class") if partner.op == "var" else "?class"
        self.runs_along(partner if partner.op != "cell" else term, axis)
        return Term("cell", replace(term.data, domain=Domain(place_on=axis)), *term.args)
