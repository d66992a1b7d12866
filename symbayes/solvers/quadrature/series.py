"""Infinite sums.

The tail of an infinite sum is bounded rigorously if the terms fall geometrically or faster. Terms
that fall like a power are extrapolated, and two estimates from different terms must agree.
"""

from __future__ import annotations

from contextlib import suppress
from math import comb
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import NAN, ONE, ZERO, Ball, precision, two_to
from symbayes.kernel.balls.compiler import MAX_TERMS, Code
from symbayes.kernel.clock import tick
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.solvers.quadrature.errors import NotConvergent, Unsettled
from symbayes.solvers.quadrature.germs import Germ, Germs, NoBound
from symbayes.solvers.quadrature.scope import FastScope
from symbayes.solvers.quadrature.shapes import coefficients, components, shifted

_ACTIVITY = "summing a series"
_EXTRAPOLATIONS = 5
_GAMMA_STEPS = range(-8, 9)  # Gamma(z + m) / Gamma(z) is written as a product for these m


def series(scope: FastScope, expr: Expr, finite: Code) -> Code:
    """`finite` gives the sum if neither limit turns out to be infinite."""
    body, x, low, high = expr.args
    start, stop = (scope.sharpened(limit, scope.compile(limit)) for limit in (low, high))
    sides: dict[int, list[_Infinite]] = {}

    def side(step: int, first: Ball) -> Ball:
        if (n := first.unique_fmpz()) is None:
            return NAN
        if step not in sides:
            s = sympy.Dummy()
            terms = components(shifted(body, x, 0, step, s), s)
            sides[step] = [_Infinite(scope, term, s) for term in terms]
        return sum(part.sum_from(int(n)) for part in sides[step])

    def run() -> Ball:
        a, b = start(), stop()
        if type(a) is not arb or type(b) is not arb:
            return NAN
        if ar.infinite(a) < 0 < ar.infinite(b):
            return side(1, ZERO) + side(-1, ONE)
        if ar.infinite(b) > 0 and a.is_integer():
            return side(1, a)
        return side(-1, -b) if ar.infinite(a) < 0 and b.is_integer() else finite()

    return run


def _ratio(term: Expr, x: Expr) -> Expr:
    """term(x + 1) / term(x), with Gamma functions and powers cancelled factor by factor."""
    if x not in symbols_in(term):
        return sympy.S.One
    if term.is_Mul:
        return sympy.Mul(*(_ratio(f, x) for f in term.args), evaluate=False)
    if term.func is fn.Choose:
        n, k = term.args
        return _over(*(_ratio(fn.Gamma(e + 1), x) for e in (n, k, n - k)))
    if term.func is fn.Gamma and (m := _slope(term.args[0], x)) in _GAMMA_STEPS:
        z = term.args[0]
        rising = sympy.Mul(*(z + i for i in range(min(m, 0), max(m, 0))), evaluate=False)
        return rising if m >= 0 else _over(sympy.S.One, rising)
    if term.func is sympy.exp and (terms := coefficients(term.args[0], x)):
        rise = (c * comb(k, j) * x**j for k, c in enumerate(terms) for j in range(k))
        return sympy.exp(sympy.Add(*rise), evaluate=False)
    if term.func in (sympy.Pow, fn.Power):
        base, exponent = term.args
        if x not in symbols_in(exponent):
            return sympy.Pow(_ratio(base, x), exponent, evaluate=False)
        if x not in symbols_in(base) and (m := _slope(exponent, x)) is not None:
            return sympy.Pow(base, m, evaluate=False)
    return _over(shifted(term, x, 1, 1, x), term)


def _slope(linear: Expr, x: Expr) -> Any:
    """None if it is not linear in x."""
    terms = coefficients(linear, x)
    return [*terms, sympy.S.Zero][1] if terms and len(terms) <= 2 else None


def _over(top: Expr, *others: Expr) -> Expr:
    return sympy.Mul(top, *(sympy.Pow(b, -1, evaluate=False) for b in others), evaluate=False)


class _Infinite:
    """The sum of one term from a whole number upwards."""

    def __init__(self, scope: FastScope, body: Expr, x: Expr) -> None:
        self.scope, self.body, self.x = scope, body, x
        self.term = scope.function(body, x)
        self.ratio = _ratio(body, x)

    def sum_from(self, first: int) -> Ball:
        total, mass, n, tries = ZERO, ZERO, first, 0
        while n - first < MAX_TERMS:
            stop = max(n + 16 + (n - first) // 2, min(4, n + 4096))
            for k in range(n, stop):
                if k % 64 == 0:
                    tick(_ACTIVITY)
                value = self.term(arb(k))
                total, mass = total + value, mass + abs(value)
            n = stop
            if type(total) is not arb or not total.is_finite():
                return NAN
            if n < 4:
                continue
            allowed = mass.upper() * two_to(-ctx.prec)
            ratio = self._ratios(n)
            if (rest := self._tail(n, ratio)) <= allowed:
                return total + ar.plus_or_minus(rest)
            if abs(abs(ratio) - 1) < 0.25 and self._falls_like_a_power():
                if (rest := self._extrapolate(n, allowed * two_to(12))) is not None:
                    return total + rest
                if (tries := tries + 1) > _EXTRAPOLATIONS and n - first > 20_000:
                    break
        raise Unsettled("An infinite sum does not settle: it may not converge.")

    def _ratios(self, n: int) -> Ball:
        """A ball for all the ratios of successive terms from the nth on."""
        try:
            end = Germs(self.scope, self.x, arb(n), at_infinity=True)
            return end.range(end.of(self.ratio))
        except NoBound:
            return NAN

    def _tail(self, n: int, ratio: Ball) -> Ball:
        """A bound on the size of the sum from the nth term on."""
        lead = self.term(arb(n))
        if lead.is_zero() and ratio.is_finite():
            return ZERO
        if abs(ratio) < 1:
            return (abs(lead) / (1 - ratio.abs_upper())).upper()
        diverges = bool(abs(ratio) >= 1 and ar.sign_of(lead))
        bound = NAN
        with suppress(NoBound):
            end = Germs(self.scope, self.x, arb(n), at_infinity=True)
            germ = end.times(end.of(self.body), Germ(ONE, fmpq(-2)))
            diverges = diverges or end.diverges(germ)
            germ = end.plain(germ)
            if germ.c.is_zero() or (germ.p + 2) * end.depth > germ.q:  # a falling bound
                bound = (abs(lead) + abs(end.integral(germ))).upper()
        if diverges:
            raise NotConvergent("An infinite sum does not converge.")
        return bound

    def _falls_like_a_power(self) -> bool:
        """Whether terms very far out fall like a power.

        A power too slow for a sum is refused: extrapolation would still give it a finite value.
        """
        with precision(ctx.prec + 900):
            far = two_to(200)
            a, b, c = self.term(far), self.term(far + 1), self.term(2 * far)
            decay = abs(a / c).log_base(2)
            if decay < (0.01 if a * b < 0 else 1.01):
                raise Unsettled(
                    "The terms of an infinite sum fall too slowly: it may not converge."
                )
            return bool(decay < 1000)

    def _extrapolate(self, n: int, allowed: Ball) -> Ball | None:
        order = ctx.prec // 2 + 10
        if order > 600:
            raise Unsettled("A slowly converging sum cannot be had to so many digits.")
        with precision(2 * ctx.prec + 2 * order * (n + 2 * order).bit_length()):
            terms = [self.term(arb(k)) for k in range(n, n + 2 * order + 7)]
            near = _levin(terms[:order], n)
            far = sum(terms[:order]) + _levin(terms[order:], n + order)
            gap = abs(near - far)
        return far + ar.plus_or_minus(16 * gap + allowed) if gap < allowed else None


def _levin(terms: list[Ball], first: int) -> Ball:
    """Levin's u-transform: the sum of the series that begins with these terms."""
    k = len(terms) - 1
    partial = top = bottom = ZERO
    for j, term in enumerate(terms):
        tick(_ACTIVITY)
        partial += term
        weight = (-1) ** j * comb(k, j) * arb(first + j) ** (k - 2) / term
        top, bottom = top + weight * partial, bottom + weight
    return top / bottom
