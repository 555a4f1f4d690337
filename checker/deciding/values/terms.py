"""Scalar terms with explicit indices: what is left of a formula once every name is resolved.

| op | data | args |
|---|---|---|
| num | an int or a Fraction | |
| about | a value and how far off it may be | |
| var | an index: a letter if free, a number if bound | |
| cell | a Table | its indices |
| first, last | an axis | |
| add, mul, div, pow | | operands |
| fn | exp, log, abs, pi … | its argument, if any |
| test | a relation sign; the value is 1 or 0 | both sides |
| pick | | a test, the value if it is 1, the value if it is 0 |
| sum, prod, max, min, integral | the bound variable, in a tuple | the body, the lower and upper bound |
| det, inverse, root | two bound variables | an entry, the bounds; but for det, the row and column wanted |

Equal terms are one object, whatever their bound variables were called, so `is` compares them.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import count
from typing import Any
from weakref import ref

from checker.findings import FindingError
from checker.topics.meanings import Table

BINDERS = frozenset(("sum", "prod", "max", "min", "integral", "det", "inverse", "root"))
MAX_SIZE = 600_000
_terms: "dict[tuple[Any, ...], ref[Term]]" = {}  # a WeakValueDictionary would double the cost of a term
_serial = count()
_spare: "list[Term]" = []  # variables that are bound by now; with one of these, a sum is often known already
_NOTHING: frozenset[Any] = frozenset()


class Term:
    __slots__ = ("__weakref__", "args", "data", "free", "height", "op", "run", "size", "tables", "work")
    op: str
    data: Any
    args: tuple["Term", ...]
    free: frozenset[Any]  # its free variables
    tables: frozenset[Table]
    height: int  # the highest number of a bound variable in it
    size: int
    work: int  # the operations that the evaluator expects it to take
    run: Any  # the evaluator's compiled form

    def __new__(cls, op: str, data: Any = None, *args: "Term") -> "Term":
        key = (op, data, args)
        known = _terms.get(key)
        if known and (term := known()):
            return term
        term = object.__new__(cls)
        term.op, term.data, term.args, term.run, term.work = op, data, args, None, 0
        free, tables, height, size = _NOTHING, _NOTHING, 0, 1
        for arg in args:
            free = free | arg.free if free else arg.free
            tables = tables | arg.tables if tables else arg.tables
            size += arg.size
            if arg.height > height:
                height = arg.height
        if op == "var":
            free, height = frozenset((data,)), data if isinstance(data, int) else 0
        elif op == "cell":
            tables = tables | {data}
        elif op in BINDERS:
            free, height = (
                (args[0].free - set(data)).union(*(arg.free for arg in args[1:])),
                max(height, *data),
            )
        if size > MAX_SIZE:
            raise FindingError("too_much_work")
        term.free, term.tables, term.height, term.size = free, tables, height, size
        _terms[key] = ref(term, partial(_terms.pop, key))
        return term

    def __repr__(self) -> str:
        label = self.data.name if self.op == "cell" else "" if self.data is None else self.data
        return f"{self.op}[{label}]({', '.join(map(repr, self.args))})" if self.args else str(label)

    def walk(self) -> list["Term"]:
        """Each distinct subterm once."""
        found, seen, pending = [], {self}, [self]
        while pending:
            found.append(term := pending.pop())
            for arg in term.args:
                if arg not in seen:
                    seen.add(arg)
                    pending.append(arg)
        return found

    def rewritten(self, rule: Callable[["Term"], "Term | None"]) -> "Term":
        """The term with each outermost subterm that the rule answers for replaced by its answer."""
        done: dict[Term, Term] = {}

        def visit(term: Term) -> Term:
            if term not in done:
                done[term] = rule(term) or Term(term.op, term.data, *map(visit, term.args))
            return done[term]

        return visit(self)


def num(value: int | Fraction) -> Term:
    return Term("num", int(value) if value.denominator == 1 else value)


ZERO, ONE, MINUS_ONE = num(0), num(1), num(-1)
INFINITY = Term("fn", "infinity")
REMAINDER = Term("about", (0, Fraction(1, 10**20)))  # between a limit and a value very near it


def fresh_variable() -> Term:
    return Term("var", f"'{next(_serial)}")


def add(*terms: Term) -> Term:
    kept = [term for term in terms if term is not ZERO] if ZERO in terms else terms
    return Term("add", None, *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def mul(*factors: Term) -> Term:
    kept = [factor for factor in factors if factor is not ONE] if ONE in factors else factors
    if ZERO in kept:
        return ZERO
    return Term("mul", None, *kept) if len(kept) > 1 else kept[0] if kept else ONE


def neg(term: Term) -> Term:
    return num(-term.data) if term.op == "num" else mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(above: Term, below: Term) -> Term:
    if above.op == below.op == "num" and below is not ZERO:
        return num(Fraction(above.data) / below.data)
    return above if below is ONE else Term("div", None, above, below)


def power(base: Term, exponent: Term) -> Term:
    return base if exponent is ONE else Term("pow", None, base, exponent)


def fn(name: str, *argument: Term) -> Term:
    return Term("fn", name, *argument)


def equal(left: Term, right: Term) -> Term:
    return ONE if left is right else Term("test", "=", left, right)


def pick(test: Term, then: Term, otherwise: Term) -> Term:
    return then if test is ONE or then is otherwise else Term("pick", None, test, then, otherwise)


def substituted(term: Term, values: dict[Any, Term]) -> Term:
    """The term with other terms for some of its free variables."""
    return _substituted(term, values, {})


def _substituted(term: Term, values: dict[Any, Term], done: dict[Term, Term]) -> Term:
    if term.free.isdisjoint(values):
        return term
    if term.op == "var":
        return values[term.data]
    if term not in done:
        done[term] = Term(term.op, term.data, *[_substituted(arg, values, done) for arg in term.args])
    return done[term]


@lru_cache(maxsize=4096)  # this also keeps alive the terms that row after row has in common
def bind(op: str, variables: tuple[Term, ...], body: Term, *rest: Term) -> Term:
    """A sum, product or the like. Its variables get numbers above any in the body, so none is captured."""
    if op == "sum" and body is ZERO:
        return ZERO
    numbers = tuple(range(body.height + 1, body.height + 1 + len(variables)))
    renamed = {
        variable.data: Term("var", number) for variable, number in zip(variables, numbers, strict=True)
    }
    return Term(op, numbers, substituted(body, renamed), *rest)


@lru_cache(maxsize=1024)
def whole(axis: str) -> tuple[Term, Term]:
    return Term("first", axis), Term("last", axis)


def sum_over(axis: str, entry: Callable[[Term], Term]) -> Term:
    index = _spare.pop() if _spare else fresh_variable()
    summed = bind("sum", (index,), entry(index), *whole(axis))
    _spare.append(index)
    return summed
