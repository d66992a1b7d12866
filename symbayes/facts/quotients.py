"""Fast exact arithmetic on ratios of polynomials, for searches. A constant is a plain fmpq."""

from __future__ import annotations

from typing import Any, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from symbayes.kernel.algebra.values import rational
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr

MAX_GENERATORS = 16
_RING = fmpq_mpoly_ctx.get(("x", MAX_GENERATORS), "lex")
_ONE = _RING.constant(1)
Number: TypeAlias = Any  # an fmpq or a Quotient


class Quotient:
    """In lowest terms, and never constant."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Any, bottom: Any) -> None:
        self.top, self.bottom = top, bottom

    def __add__(self, other: Number) -> Number:
        top, bottom = parts(other)
        return _reduced(self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: Number) -> Number:
        top, bottom = parts(other)
        return _reduced(self.top * top, self.bottom * bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Number) -> Number:
        top, bottom = parts(other)
        return _reduced(self.top * bottom, self.bottom * top)

    def __rtruediv__(self, other: Number) -> Number:
        return Quotient(self.bottom, self.top) * other


def parts(number: Number) -> tuple[Any, Any]:
    if isinstance(number, Quotient):
        return number.top, number.bottom
    return _RING.constant(number), _ONE


def _reduced(top: Any, bottom: Any) -> Number:
    if top.is_zero():
        return fmpq(0)
    common = top.gcd(bottom) * bottom.leading_coefficient()
    top, bottom = top / common, bottom / common
    is_constant = top.is_constant() and bottom.is_constant()
    return top.leading_coefficient() if is_constant else Quotient(top, bottom)


UNKNOWN = Quotient(_RING.gen(0), _ONE)


def has_unknown(number: Number) -> bool:
    return isinstance(number, Quotient) and max(p.degrees()[0] for p in parts(number)) > 0


class Field:
    """Converts expressions. Whatever is not a ratio of polynomials becomes a generator."""

    def __init__(self) -> None:
        self.generators: list[Expr] = [sympy.Symbol("#unknown")]

    def number(self, expr: Expr) -> Number:
        if expr.is_Rational:
            return fmpq(expr.p, expr.q)
        if expr.is_Add:
            return sum(map(self.number, expr.args), fmpq(0))
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) < 100):
            found = fmpq(1)
            for factor in expr.args if expr.is_Mul else [expr.base] * abs(expr.exp):
                found = found * self.number(factor)
            return 1 / found if expr.is_Pow and expr.exp < 0 else found
        if expr not in self.generators:
            if len(self.generators) == MAX_GENERATORS:
                raise Unsupported(f"the facts have more than {MAX_GENERATORS - 1} symbols")
            self.generators.append(expr)
        return Quotient(_RING.gen(self.generators.index(expr)), _ONE)

    def expression(self, number: Number) -> Expr:
        if not isinstance(number, Quotient):
            return rational(number)
        top, bottom = (
            sympy.Add(
                *(
                    rational(c) * sympy.Mul(*map(pow, self.generators, map(int, exponents)))
                    for exponents, c in polynomial.terms()
                )
            )
            for polynomial in parts(number)
        )
        return top / bottom
