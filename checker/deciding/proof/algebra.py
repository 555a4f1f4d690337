"""Rational functions, exponentials and logarithms in a normal form, for a counted amount of work.

Exp and Log are symbols to sympy, so that it applies no rule to them but those written here.
"""

from collections.abc import Iterable

import sympy
from sympy import Add, Expr, Function, Mul, S

MAX_WORK = 12_000  # products of two monomials
_MAX_DEGREE = 12
_MAX_FACTORED = 24  # terms of a polynomial that is factored
_MAX_INTEGER = 10**12

Exp = Function("Exp", positive=True)
Log = Function("Log", real=True)


class UnprovedError(Exception):
    """The proof has met something beyond its rules, or has used up its work."""


def is_sum_power(factor: Expr) -> bool:
    base, exponent = factor.as_base_exp()
    return bool(base.is_Add and exponent.is_Integer and exponent > 0)


class Algebra:
    def __init__(self) -> None:
        self._work = MAX_WORK
        self._factored: dict[Expr, dict[Expr, Expr]] = {}
        # A function with values in an open interval → that value, in terms of any positive number.
        self.within: dict[Expr, Expr] = {}

    def spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise UnprovedError

    def monomials(self, expr: Expr) -> tuple[Expr, ...]:
        """The terms, once numerators are multiplied out. Denominators stay as they are."""
        self.spend(1)
        if expr.is_Add:
            return self._gathered(term for arg in expr.args for term in self.monomials(arg))
        sums = [factor for factor in Mul.make_args(expr) if is_sum_power(factor)]
        if not sums:
            return (expr,) if expr != 0 else ()
        terms = (Mul(*(factor for factor in Mul.make_args(expr) if factor not in sums)),)
        for base, exponent in (factor.as_base_exp() for factor in sums):
            others = self.monomials(base)
            for _ in range(exponent):
                self.spend(len(terms) * len(others) + 1)
                terms = self._gathered(term * other for term in terms for other in others)
        # √u·√u is u again, which may be a sum.
        return self._gathered(part for term in terms for part in self.monomials(term))

    def _gathered(self, terms: Iterable[Expr]) -> tuple[Expr, ...]:
        total = Add(*terms)
        return Add.make_args(total) if total != 0 else ()

    def expanded(self, expr: Expr) -> Expr:
        return Add(*self.monomials(expr))

    def fraction(self, expr: Expr) -> tuple[Expr, dict[Expr, Expr]]:
        """The numerator, multiplied out, and the power of each factor of the common denominator."""
        terms = self.monomials(expr)
        below: dict[Expr, Expr] = {}
        for base, exponent in (factor.as_base_exp() for term in terms for factor in Mul.make_args(term)):
            if exponent.is_Rational and exponent < 0 and not base.is_Number:
                below[base] = max(below.get(base, S.Zero), -exponent)
        powers = [base**exponent for base, exponent in below.items()]
        return self.expanded(Add(*(Mul(*Mul.make_args(term), *powers) for term in terms))), below

    def factors(self, expr: Expr) -> dict[Expr, Expr]:
        """Each irreducible factor with its power, which is negative for those of the denominator."""
        if expr not in self._factored:
            above, below = self.fraction(expr)
            if above == 0:
                raise UnprovedError
            powers = {base: -exponent for base, exponent in below.items()}
            for factor in Mul.make_args(self._factored_polynomial(above)):
                base, exponent = (factor, S.One) if factor.is_Number else factor.as_base_exp()
                powers[base] = powers.get(base, S.Zero) + exponent
            self._factored[expr] = {base: exponent for base, exponent in powers.items() if exponent}
        return self._factored[expr]

    def _factored_polynomial(self, polynomial: Expr) -> Expr:
        terms = Add.make_args(polynomial)
        numbers, products = zip(*(term.as_coeff_Mul() for term in terms), strict=True)
        powers = [factor.as_base_exp() for product in products for factor in Mul.make_args(product)]
        is_tame = all(exponent.is_Integer and 0 < exponent <= _MAX_DEGREE for _, exponent in powers)
        is_tame = is_tame and all(max(abs(c.p), c.q) < _MAX_INTEGER for c in numbers)
        bases = list(dict.fromkeys(base for base, _ in powers if base != 1))
        if not is_tame or not 1 < len(terms) <= _MAX_FACTORED or len(bases) > _MAX_DEGREE:
            return polynomial
        self.spend(10 * len(terms) * len(bases))
        letters = sympy.symbols(f"u:{len(bases)}")  # or factor would multiply out the arguments of functions
        factored = sympy.factor(polynomial.xreplace(dict(zip(bases, letters, strict=True))))
        return factored.xreplace(dict(zip(letters, bases, strict=True)))

    def power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_Integer and (base.is_Rational or abs(exponent) <= _MAX_DEGREE):
            number, _ = base.as_coeff_Mul()
            self.spend(int(abs(exponent)) * (max(abs(number.p), number.q).bit_length() - 1) // 8)
            if exponent >= 0:
                return base**exponent
            return Mul(*(factor ** (power * exponent) for factor, power in self.factors(base).items()))
        if self.is_positive(base):
            return self.exp(exponent * self.log(base))
        if exponent == S.Half and not base.is_Number:
            return sympy.sqrt(self.expanded(base))
        return Function("power", real=True)(self.expanded(base), exponent)

    def exp(self, expr: Expr) -> Expr:
        factors = []
        for times, term in (monomial.as_coeff_Mul() for monomial in self.monomials(expr)):
            if max(abs(times.p), times.q) > _MAX_DEGREE:
                factors.append(Exp(abs(times) * term) ** sympy.sign(times))
            elif term.func == Log and self.is_positive(term.args[0]):
                factors.append(term.args[0] ** times)
            else:
                factors.append(Exp(term) ** times)
        return Mul(*factors)

    def log(self, expr: Expr) -> Expr:
        """The logarithm of a product is split only over the factors whose sign is known."""
        known, rest = [], S.One
        for base, exponent in self.factors(expr).items():
            if exponent.is_Integer and self.is_positive(-base):
                base, rest = -base, rest * (-1) ** exponent
            if self.is_positive(base):
                known.append(exponent * self._log_of_factor(base))
            else:
                rest *= base**exponent
        return Add(*known, 0 if rest == 1 else Log(rest))

    def _log_of_factor(self, base: Expr) -> Expr:
        if base.is_Rational and max(base.p, base.q) < _MAX_INTEGER:
            return Add(*(times * Log(prime) for prime, times in sympy.factorrat(base).items()))
        return base.args[0] if base.func == Exp else Log(base)

    def is_positive(self, expr: Expr) -> bool:
        if expr.is_positive:
            return True
        if expr.is_Mul and all(self.is_positive(factor.as_base_exp()[0]) for factor in expr.args):
            return True
        if expr.is_Pow:
            return self.is_positive(expr.base)
        if expr.is_Number or expr.is_Function:
            return False
        above, below = self.fraction(expr.xreplace(self.within))
        return bool(above.is_positive and all(base.is_positive for base in below))
