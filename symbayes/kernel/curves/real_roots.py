"""The real roots of a polynomial with rational coefficients, each in an interval of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import sympy
from flint import fmpq, fmpq_poly
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.polynomials import Factored, by_powers
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Ratio, is_infinite, ratio, rational
from symbayes.kernel.functions import Expr, symbols_in

MAX_DEGREE = 3000


def _as_polynomial(base: Expr, x: Expr) -> Any:
    found = by_powers(Factored(fmpq(1), {base: S.One}), x) if symbols_in(base) == {x} else None
    if not found or not all(c.is_Rational for c in found.values()) or max(found) > MAX_DEGREE:
        return None
    return fmpq_poly([ratio(found.get(k, S.Zero)) for k in range(max(found) + 1)])


def numerator(expr: Expr, x: Expr, assumed: Assumptions) -> Any:
    """A polynomial with rational coefficients among whose roots are all the zeros; or None."""
    result = fmpq_poly([1])
    for base in factorise(expr, assumed).powers:
        if x in symbols_in(base) and not assumed.nonzero(base):
            if (polynomial := _as_polynomial(base, x)) is None:
                return None
            result *= polynomial
    return result


def slope_numerator(powers: Mapping[Expr, Expr], x: Expr) -> Any:
    """Of the logarithmic derivative, if the Gamma functions cancel to a rational function."""
    factors, classes = [], defaultdict(list)
    for base, exponent in powers.items():
        is_gamma = isinstance(base, fn.Gamma)
        polynomial = _as_polynomial(base.args[0] if is_gamma else base, x)
        if polynomial is None or not exponent.is_Rational:
            return None
        if is_gamma:
            steps = int(polynomial[0].floor())
            classes[str(polynomial - steps)].append((steps, polynomial - steps, ratio(exponent)))
        else:
            factors.append((polynomial, ratio(exponent)))
    for members in classes.values():
        every = [steps for steps, _, _ in members]
        if sum(count for *_, count in members) or max(every) - min(every) > MAX_DEGREE:
            return None
        for k in range(min(every), max(every)):
            factors.append(
                (members[0][1] + k, sum(count for steps, _, count in members if steps > k))
            )
    top, bottom = fmpq_poly([0]), fmpq_poly([1])
    for polynomial, count in factors:
        top = top * polynomial + bottom * polynomial.derivative() * count
        bottom *= polynomial
    return top if top.is_zero() else top // top.gcd(bottom)


def real_roots(expr: Expr, polynomial: Any, x: Expr, low: Expr, high: Expr) -> list[Expr] | None:
    """Those of a polynomial that has the zeros of `expr`. A long one is shown as `expr` itself."""
    if polynomial is None or polynomial.is_zero() or symbols_in(low) or symbols_in(high):
        return None
    found = []
    for factor, count in polynomial.factor()[1]:
        if factor.degree() == 1:
            found.append(rational(-factor[0] / factor[1]))
            continue
        degree, top = factor.degree(), abs(factor.leading_coefficient())
        sizes = (
            abs(c / top).ceil().bit_length() // (degree - k)
            for k, c in enumerate(factor.coeffs()[:-1])
        )
        bound = fmpq(2) ** (max(sizes) + 2)  # Fujiwara's, on the size of the roots
        start, stop = (ratio(e) if e.is_Rational else s * bound for e, s in ((low, -1), (high, 1)))
        brackets = _isolated(factor, start, stop)
        if (
            count % 2
            and polynomial.degree() > 6
            and factor.degree() == polynomial.degree()
            and low.is_Rational
        ):
            body = expr
        else:
            body = sympy.Add(*(rational(c) * x**k for k, c in enumerate(factor.numer().coeffs())))
        ends = {
            start: low if is_infinite(low) else rational(start),
            stop: high if is_infinite(high) else rational(stop),
        }
        found += [fn.Root(body, x, *(ends.get(e, rational(e)) for e in pair)) for pair in brackets]
    return found


def _isolated(polynomial: Any, low: Ratio, high: Ratio) -> list[tuple[Ratio, Ratio]]:
    """An interval for each root of an irreducible polynomial, by Descartes' rule of signs."""
    found, waiting = [], [(low, high)]
    while waiting:
        a, b = waiting.pop()
        moved = fmpq_poly(polynomial(fmpq_poly([a, b - a])).coeffs()[::-1])(fmpq_poly([1, 1]))
        signs = [c > 0 for c in moved.numer().coeffs() if c]
        changes = sum(s != t for s, t in pairwise(signs))
        if changes == 1:
            found.append((a, b))
        elif changes:
            middle = fmpq(0) if a < 0 < b else (a + b) / 2
            waiting += [(a, middle), (middle, b)]
    return found
