"""Whether two terms are equal wherever both are defined, for all values and all lengths of the axes."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy
from sympy import Add, Expr, Function, Mul, Rational, S, Symbol

from checker.deciding.meaning.opaque import HIDDEN
from checker.deciding.proof.algebra import Algebra, UnprovedError
from checker.deciding.proof.ranges import MAX_UNROLLED, Ranges, failing, is_open, opened, replaced
from checker.deciding.proof.summation import Summation
from checker.deciding.values.compare import Relation
from checker.deciding.values.terms import ONE, ZERO, Term, mul, num, sub, substituted
from checker.findings import FindingError
from checker.topics.meanings import Domain

MAX_SIZE = 4000  # of the two terms together
_HYPERBOLIC: dict[str, Callable[[Expr, Expr], tuple[Expr, Expr]]] = {
    "sinh": lambda up, down: (up - down, S(2)),
    "cosh": lambda up, down: (up + down, S(2)),
    "tanh": lambda up, down: (up - down, up + down),
}


def is_proved(relation: Relation) -> bool:
    """False means only that no proof was found."""
    gap = mul(relation.guard, sub(relation.left, relation.right))
    # An unknown function stands in the terms as one family of functions, which proves nothing of the others.
    is_general = not any(table.name[0] == HIDDEN for table in gap.tables)
    if relation.sign == "=" and is_general and gap.size <= MAX_SIZE:
        with suppress(UnprovedError, FindingError, RecursionError):
            return _Proof(relation).vanishes(gap)
    return False


class _Proof:
    def __init__(self, relation: Relation) -> None:
        self.algebra = Algebra()
        self.ranges = Ranges(relation.layout, relation.ranges, self.algebra.spend)
        self.sums = Summation(self.algebra)
        self._done: dict[Term, Expr] = {}
        self._names: dict[object, int] = {}

    def vanishes(self, gap: Term) -> bool:
        return all(self.sums.is_zero(self.expr(case)) for case in self._cases(self.ranges.prepared(gap)))

    def _cases(self, term: Term) -> Iterator[Term]:
        """The term for each value of its labels and of its short indices, and for each way its tests go."""
        self.algebra.spend(term.size // 4)
        for part in filter(is_open, term.walk()):
            low, high = self.ranges.of.get(part, (ZERO, part))
            if part.op == "var" and high.op == "num" and high.data <= MAX_UNROLLED:
                options = [{part: num(value)} for value in range(low.data, high.data + 1)]
            elif part.op == "cell" and part.data.domain.among:
                options = [{part: num(value)} for value in part.data.domain.among]
            elif part.op == "test" and part.data == "=" and {arg.op for arg in part.args} <= {"var", "last"}:
                index, other = sorted(part.args, key=lambda arg: arg.op != "var")
                options = [{index: other}, failing(part)] if index.op == "var" else []
            else:
                options = []
            if options:
                yield from (case for option in options for case in self._cases(replaced(term, option)))
                return
        yield term

    def expr(self, term: Term) -> Expr:
        if term not in self._done:
            self.algebra.spend(1)
            self._done[term] = self._expr(term)
        return self._done[term]

    def _expr(self, term: Term) -> Expr:
        algebra, args = self.algebra, term.args
        match term.op:
            case "num":
                return Rational(term.data)
            case "var":
                return self.sums.new_index()
            case "last":
                return Symbol(self._name(term), integer=True, positive=True)
            case "cell":
                return self._cell(term)
            case "add":
                return Add(*map(self.expr, args))
            case "mul":
                return Mul(*map(self.expr, args))
            case "div":
                return self.expr(args[0]) * algebra.power(self.expr(args[1]), S.NegativeOne)
            case "pow":
                return algebra.power(self.expr(args[0]), algebra.expanded(self.expr(args[1])))
            case "fn" if args:
                return self._function(term.data, self.expr(args[0]))
            case "fn" if term.data == "pi":
                return S.Pi
            case "test" if term.data == "=":
                return sympy.KroneckerDelta(*(algebra.expanded(self.expr(arg)) for arg in args))
            case "pick":
                test, then, otherwise = map(self.expr, args)
                return test * then + (1 - test) * otherwise
            case "sum" | "prod" if self.ranges.is_whole(*args[1:]):
                return self._series(term)
        return self._opaque(term)

    def _name(self, meaning: object) -> str:
        return f"a{self._names.setdefault(meaning, len(self._names))}"

    def _opaque(self, term: Term) -> Expr:
        """Something that no rule is known for, and so is equal only to itself."""
        if any(part.op == "about" or (part.op == "fn" and not part.args) for part in term.walk()):
            raise UnprovedError
        indices = [part for part in term.walk() if part.op == "var" and part.data in term.free]
        pattern = substituted(
            term, {index.data: Term("var", f"place {n}") for n, index in enumerate(indices)}
        )
        return Function(self._name(pattern), real=True)(*map(self.expr, indices))

    def _cell(self, term: Term) -> Expr:
        table, indices = term.data, [self.algebra.expanded(self.expr(arg)) for arg in term.args]
        domain: Domain = table.domain
        if table.one_at_zero and indices[-1] == 0:
            return S.One
        if domain.form in ("symmetric", "definite"):  # every symmetric matrix is A + Aᵀ for some A
            entry = Function(self._name(table), real=True)
            return entry(*indices) + entry(*indices[:-2], indices[-1], indices[-2])
        low, high = (
            None if end is None or domain.closed else Rational(end) for end in (domain.low, domain.high)
        )
        is_positive = low is not None and low >= 0 and not table.one_at_zero
        cell = Function(self._name(table), **{"positive" if is_positive else "real": True})(*indices)
        anything = Function(self._name((table, "share")), positive=True)(*indices)
        if not table.one_at_zero and high is not None:
            self.algebra.within[cell] = high - (anything if low is None else (high - low) / (1 + anything))
        elif not table.one_at_zero and low:
            self.algebra.within[cell] = low + anything
        return cell

    def _function(self, name: str, argument: Expr) -> Expr:
        algebra = self.algebra
        match name:
            case "exp":
                return algebra.exp(argument)
            case "log":
                return algebra.log(argument)
            case "sqrt":
                return algebra.power(argument, S.Half)
            case "abs":
                return sympy.Abs(algebra.expanded(argument))
            case _ if name in _HYPERBOLIC:
                above, below = _HYPERBOLIC[name](algebra.exp(argument), algebra.exp(-argument))
                return above * algebra.power(below, S.NegativeOne)
        return Function(f"the {name}", real=True)(algebra.expanded(argument))

    def _series(self, term: Term) -> Expr:
        """A sum; or a product of positive factors, as the exponential of the sum of their logarithms."""
        index, body = opened(term)
        cases = [(weight, self.expr(case)) for weight, case in self._weighted(index, body)]
        if term.op == "prod":
            if not all(self.algebra.is_positive(value) for _, value in cases):
                return self._opaque(term)
            cases = [(weight, self.algebra.log(value)) for weight, value in cases]
        bounds = self.expr(term.args[1]), self.expr(term.args[2])
        total = self.sums.total(self.expr(index), bounds, Add(*(weight * value for weight, value in cases)))
        return self.algebra.exp(total) if term.op == "prod" else total

    def _weighted(self, index: Term, body: Term) -> Iterator[tuple[Expr, Term]]:
        """A summand for each value of its labels and tests, with the weight that is 1 just for that value."""
        self.algebra.spend(body.size // 4)
        parts = [part for part in body.walk() if index.data in part.free and is_open(part)]
        if label := next((part for part in parts if part.op == "cell" and part.data.domain.among), None):
            values, symbol = label.data.domain.among, self.expr(label)
            options = [
                (
                    Mul(*((symbol - other) / (value - other) for other in values if other != value)),
                    {label: num(value)},
                )
                for value in values
            ]
        elif test := next((part for part in parts if part.op == "test" and part.data == "="), None):
            options = [
                (self.expr(test), dict.fromkeys(failing(test), ONE)),
                (1 - self.expr(test), failing(test)),
            ]
        else:
            yield S.One, body
            return
        for weight, option in options:
            yield from ((weight * rest, case) for rest, case in self._weighted(index, replaced(body, option)))
