"""Derivatives of terms, with respect to a cell of a table or to any subterm."""

from collections.abc import Callable

from checker.deciding.values.terms import (
    BINDERS,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    bind,
    div,
    equal,
    fn,
    fresh_variable,
    mul,
    neg,
    num,
    pick,
    power,
    sub,
    substituted,
)
from checker.findings import FindingError

_SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda u: fn("exp", u),
    "log": lambda u: div(ONE, u),
    "sqrt": lambda u: div(ONE, mul(num(2), fn("sqrt", u))),
    "sin": lambda u: fn("cos", u),
    "cos": lambda u: neg(fn("sin", u)),
    "tan": lambda u: power(fn("cos", u), num(-2)),
    "sinh": lambda u: fn("cosh", u),
    "cosh": lambda u: fn("sinh", u),
    "tanh": lambda u: power(fn("cosh", u), num(-2)),
    "arctan": lambda u: div(ONE, add(ONE, mul(u, u))),
    "abs": lambda u: fn("sign", u),
    "sign": lambda _: ZERO,
    "gamma": lambda u: mul(fn("gamma", u), fn("digamma", u)),
    "erf": lambda u: div(mul(num(2), fn("exp", neg(mul(u, u)))), fn("sqrt", fn("pi"))),
}


def derivative(term: Term, variable: Term) -> Term:
    """∂term/∂variable. The variable's other entries, such as w_j beside w_i, give [i = j]."""
    done: dict[Term, Term] = {}

    def slope(part: Term) -> Term:
        if part not in done:
            same = coincidence(variable, part)
            done[part] = same or (_rule(part, slope) if variable.tables <= part.tables else ZERO)
        return done[part]

    return slope(term)


def coincidence(pattern: Term, term: Term, bound: frozenset[int] = frozenset()) -> Term | None:
    """The test on indices under which two terms are the same entry, or None if they differ in form."""
    if pattern is term:
        return ONE
    if "var" in (pattern.op, term.op) and {pattern.op, term.op} <= {"var", "num", "last"}:
        return None if (pattern.free | term.free) & bound else equal(pattern, term)
    if (pattern.op, pattern.data, len(pattern.args)) != (term.op, term.data, len(term.args)):
        return None
    if pattern.op == "cell":
        differing = [
            (mine, theirs) for mine, theirs in zip(pattern.args, term.args, strict=True) if mine is not theirs
        ]
        is_free = not any((mine.free | theirs.free) & bound for mine, theirs in differing)
        return mul(*(equal(*pair) for pair in differing)) if is_free else None
    inside = bound | set(pattern.data) if pattern.op in BINDERS else bound
    tests = []
    for mine, theirs in zip(pattern.args, term.args, strict=True):
        if not (test := coincidence(mine, theirs, inside)):
            return None
        tests.append(test)
    return mul(*dict.fromkeys(tests))


def _rule(term: Term, slope: Callable[[Term], Term]) -> Term:
    args = term.args
    match term.op:
        case "cell" | "test":
            return ZERO
        case "add":
            return add(*map(slope, args))
        case "mul":
            return add(*(mul(slope(factor), *args[:n], *args[n + 1 :]) for n, factor in enumerate(args)))
        case "div":
            above, below = args
            return sub(_over(slope(above), below), _over(mul(slope(below), above), mul(below, below)))
        case "pow":
            base, exponent = args
            lowered = num(exponent.data - 1) if exponent.op == "num" else add(exponent, MINUS_ONE)
            return add(
                mul(slope(base), exponent, power(base, lowered)), mul(slope(exponent), term, fn("log", base))
            )
        case "fn" if term.data in _SLOPES:
            return mul(slope(args[0]), _SLOPES[term.data](args[0]))
        case "pick":
            return pick(args[0], slope(args[1]), slope(args[2]))
        case "sum":
            return _rebuilt(term, "sum", slope(args[0]))
        case "prod":
            return mul(_rebuilt(term, "sum", _over(slope(args[0]), args[0])), term)
        case "max" | "min" if term.op != term.args[0].op:  # the slope of the entry that wins
            return _rebuilt(term, "sum", mul(equal(args[0], term), slope(args[0])))
        case "integral":
            body, low, high = args
            ends = (mul(slope(end), substituted(body, {term.data[0]: end})) for end in (high, low))
            return add(_rebuilt(term, "integral", slope(body)), sub(*ends))
        case "det" | "inverse":
            return _matrix_rule(term, slope(args[0]))
        case _:
            raise FindingError("cannot_differentiate")


def _over(above: Term, below: Term) -> Term:
    return ZERO if above is ZERO else div(above, below)


def _rebuilt(binder: Term, op: str, body: Term) -> Term:
    return ZERO if body is ZERO else Term(op, binder.data, body, *binder.args[1:3])


def _matrix_rule(term: Term, change: Term) -> Term:
    """d det A = det A · tr(A⁻¹ dA), and d A⁻¹ = −A⁻¹ dA A⁻¹."""
    entry, low, high, *wanted = term.args
    row, column = fresh_variable(), fresh_variable()
    changed = substituted(change, dict(zip(term.data, (row, column), strict=True)))

    def inverse(i: Term, j: Term) -> Term:
        return Term("inverse", term.data, entry, low, high, i, j)

    if wanted:
        body = neg(mul(changed, inverse(wanted[0], row), inverse(column, wanted[1])))
    else:
        body = mul(changed, inverse(column, row), term)
    return bind("sum", (row,), bind("sum", (column,), body, low, high), low, high)
