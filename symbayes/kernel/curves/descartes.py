"""The sign chart of a product of polynomials with rational coefficients."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from math import prod
from typing import Any

import sympy
from flint import fmpq, fmpq_poly

from symbayes.kernel.algebra.calculus import at_most
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Ratio, holds_any, is_infinite, put, ratio, rational
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Chart, sampled
from symbayes.kernel.curves.trends import singular_parts
from symbayes.kernel.errors import require
from symbayes.kernel.functions import Digamma, Expr, Root, symbols_in

MAX_DEGREE = 3000  # one of higher degree takes too long to factor
LONG = 6  # a root of one of higher degree is written as that of the function itself, if it can be
Quotient = tuple[Any, Any]  # of two FLINT polynomials
_ONE = fmpq_poly([1])


@dataclass(frozen=True)
class Descartes(Argument):
    """A polynomial whose coefficients change sign once has one positive root; if never, none.

    For each irreducible factor that is not linear, the `cuts` part the cell into intervals in which
    this rule counts its roots. Between the roots of all the factors lie the `samples`.
    """

    cuts: tuple[tuple[Expr, ...], ...]
    samples: tuple[Expr, ...]

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        return sampled(expr, cell, roots(expr, cell, self.cuts), self.samples)


def roots(expr: Expr, cell: OpenCell, cuts: tuple[tuple[Expr, ...], ...]) -> list[Expr]:
    factors, x = irreducible_factors(expr, cell), cell.x
    found = [rational(-f[0] / f[1]) for f in factors if f.degree() == 1]
    curved = [f for f in factors if f.degree() > 1]
    require(len(curved) == len(cuts), "there is not one list of cuts for each polynomial")
    for factor, ends in zip(curved, cuts, strict=True):
        are_plain = all(end.is_Rational or is_infinite(end) for end in ends)
        is_covered = ends and at_most(ends[0], cell.low, cell.assumed)
        is_covered = is_covered and at_most(cell.high, ends[-1], cell.assumed)
        require(are_plain and is_covered, "the cuts are not fractions that cover the cell")
        terms = (rational(c) * x**k for k, c in enumerate(factor.numer().coeffs()))
        is_own = len(factors) == 1 and (ends[0], ends[-1]) == (cell.low, cell.high)
        body = expr if is_own and factor.degree() > LONG else sympy.Add(*terms)
        for a, b in pairwise(ends):
            changes = sign_changes(factor, finite(a, factor), finite(b, factor))
            require(a < b and changes < 2, "an interval may hold more than one root")
            found += [Root(body, x, a, b)] * changes
    return found


def irreducible_factors(expr: Expr, cell: OpenCell) -> list[Any]:
    """Polynomials among whose roots are all the zeros and the poles of the function."""
    if (key := ("polynomials", expr)) not in cell.known:
        x, assumed, product = cell.x, cell.assumed, _ONE
        known = {x: (fmpq_poly([0, 1]), _ONE)}
        if holds_any(expr, Digamma) and not any(singular_parts(expr, x, assumed)):
            top, bottom = _fraction(_lowered(expr, known), known)
            product = top // top.gcd(bottom)
        else:
            for base in factorise(expr, assumed).powers:
                if x in symbols_in(base) and len(assumed.signs(base)) > 1:
                    product *= prod(_fraction(base, known))
        require(not product.is_zero(), "the polynomial is 0 everywhere")
        cell.known[key] = _factors(tuple(product.coeffs()))
    return cell.known[key]  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _factors(coefficients: tuple[Ratio, ...]) -> list[Any]:
    return [factor for factor, _ in fmpq_poly(list(coefficients)).factor()[1]]


def _lowered(expr: Expr, known: dict[Expr, Quotient]) -> Expr:
    """By Digamma(u + 1) = Digamma(u) + 1/u, so that they cancel. Each sum of fractions is named."""
    shifts = {call: call.args[0].as_coeff_Add()[0].floor() for call in expr.atoms(Digamma)}
    changes, least = {}, min(shifts.values())
    for call, shift in shifts.items():
        start, name = call.args[0] - shift + least, sympy.Dummy()
        top, bottom = _fraction(start, known)
        if shift - least <= MAX_DEGREE:
            terms = ((bottom, top + k * bottom) for k in range(shift - least))
            known[name] = reduce(_plus, terms, (0 * _ONE, _ONE))
            changes[call] = Digamma(start) + name
    return put(expr, changes)


def _plus(a: Quotient, b: Quotient) -> Quotient:
    return a[0] * b[1] + b[0] * a[1], a[1] * b[1]


def _fraction(expr: Expr, known: dict[Expr, Quotient]) -> Quotient:
    if expr in known or expr.is_Rational:
        return known.get(expr) or (fmpq_poly([ratio(expr)]), _ONE)
    is_power = expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= MAX_DEGREE
    require(is_power or expr.is_Add or expr.is_Mul, "it is not a quotient of polynomials")
    if is_power:
        top, bottom = (part ** abs(int(expr.exp)) for part in _fraction(expr.base, known))
        return (top, bottom) if expr.exp > 0 else (bottom, top)
    parts = [_fraction(argument, known) for argument in expr.args]
    if expr.is_Add:
        return reduce(_plus, parts)
    return prod(top for top, _ in parts), prod(bottom for _, bottom in parts)


def finite(end: Expr, polynomial: Any) -> Ratio:
    """The end itself or, for an infinite one, Fujiwara's bound on the size of the roots."""
    if not is_infinite(end):
        return ratio(end)
    *lower, top = polynomial.coeffs()
    sizes = (abs(c / top).ceil().bit_length() // (len(lower) - k) for k, c in enumerate(lower))
    return fmpq(2) ** (max(sizes) + 2) * (1 if end > 0 else -1)


def sign_changes(polynomial: Any, a: Ratio, b: Ratio) -> int:
    """Those of its coefficients, once (a, b) is mapped on to the positive numbers."""
    moved = fmpq_poly(polynomial(fmpq_poly([a, b - a])).coeffs()[::-1])(fmpq_poly([1, 1]))
    return sum(s != t for s, t in pairwise(c > 0 for c in moved.numer().coeffs() if c))
