"""Rigorous bounds on a function all the way to 0 or to infinity, where no ball can reach.

Let t be the variable or its reciprocal, so that 0 < t <= epsilon, and let L = log(1/t). A germ says
that the function is c t^p L^q exp(E) throughout, for some c in a ball and a germ E. The arithmetic
of germs gives up, by raising `NoBound`, where leading terms cancel.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import arb, fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import ONE, UNIT, ZERO, Ball, Exact
from symbayes.kernel.balls.compiler import is_condition, operation
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.operators import numeric
from symbayes.solvers.quadrature.scope import FastScope
from symbayes.solvers.quadrature.shapes import as_one_fraction, parts

_NONE: Exact = fmpq(0)
_EITHER_SIGN = arb(0, 1)


class NoBound(Exception):
    """No bound was found."""


@dataclass(frozen=True, eq=False)
class Germ:
    c: Ball
    p: Exact = _NONE
    q: Exact = _NONE
    exponent: Germ | None = None

    def __post_init__(self) -> None:
        if type(self.c) is not arb or not self.c.is_finite():
            raise NoBound

    def scaled(self, factor: Any) -> Germ:
        return replace(self, c=self.c * factor)

    def __pow__(self, n: Exact) -> Germ:
        exponent = self.exponent and self.exponent.scaled(n)
        return Germ(ar.power(self.c, arb(n)), self.p * n, self.q * n, exponent)


_L = Germ(ONE, q=fmpq(1))


@lru_cache(maxsize=256)
def _over_one_line(total: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The numerator and denominator of a short sum of fractions, such as 1/x - 1/(x + 1)."""
    inside = parts(total)
    exponents = [e.exp for e in inside if e.is_Pow]
    plain = all(e.is_Atom or e.is_Add or e.is_Mul or e.is_Pow for e in inside)
    if not plain or len(inside) > 24 or not all(e.is_Integer and abs(e) < 5 for e in exponents):
        return None
    top, bottom = total.as_numer_denom()
    return (sympy.expand(top), bottom) if x in symbols_in(bottom) else None


class Germs:
    """The germs of expressions in x, for 0 < x <= edge or for x >= edge."""

    def __init__(self, scope: FastScope, x: Expr, edge: Ball, at_infinity: bool) -> None:
        self.scope = scope
        self.x = x
        self.depth = edge.log() if at_infinity else -edge.log()  # the least L
        self.known = {x: Germ(ONE, fmpq(-1 if at_infinity else 1))}
        if not self.depth > 1:
            raise NoBound

    def times(self, a: Germ, b: Germ) -> Germ:
        exponent = a.exponent or b.exponent
        if a.exponent and b.exponent:
            exponent = self.plus(a.exponent, b.exponent)
        if exponent and exponent.c.is_zero():
            exponent = None
        return Germ(a.c * b.c, a.p + b.p, a.q + b.q, exponent)

    def plus(self, a: Germ, b: Germ) -> Germ:
        if a.c.is_zero() or b.c.is_zero():
            return b if a.c.is_zero() else a
        for large, small in ((a, b), (b, a)):
            with suppress(NoBound):
                return self._absorb(large, small)
        if a.exponent is None and b.exponent is None:
            raise NoBound
        return self.plus(self.plain(a), self.plain(b))

    def _absorb(self, large: Germ, small: Germ) -> Germ:
        if large.exponent is small.exponent:
            share = Germ(small.c, small.p - large.p, small.q - large.q)
        else:
            share = self.times(small, replace(large, c=ONE) ** -1)
        return replace(large, c=large.c + self.range(share))

    def plain(self, g: Germ) -> Germ:
        """A germ that holds g and has no exponential."""
        if g.exponent is None:
            return g
        if g.exponent.c < 0:
            try:
                rate = 1 / self.range(self.times(_L, g.exponent**-1)).abs_upper()
            except NoBound:
                rate = ZERO
        else:
            rate = -self.range(self.times(g.exponent, _L**-1)).upper()
        if not rate > -(1 << 60):
            raise NoBound
        steps = (rate.min(1 << 60) * 1024).lower().floor().unique_fmpz()
        return Germ(g.c * UNIT, g.p + fmpq(steps, 1024), g.q)

    def range(self, g: Germ) -> Ball:
        """A ball that holds every value."""
        if g.c.is_zero():
            return ZERO
        g = self.plain(g)
        if g.p == 0 and g.q == 0:
            return g.c
        if g.p < 0 or (g.p == 0 and g.q > 0):
            raise NoBound
        top = self.depth.max(arb(g.q / g.p)) if g.q > 0 else self.depth
        return g.c * (g.q * top.log() - g.p * top).exp().union(ZERO)

    def diverges(self, g: Germ) -> bool:
        """Whether g keeps one sign and is no smaller than a multiple of 1 / (t L)."""
        try:
            self.range(self.times(g, Germ(ONE, fmpq(1), fmpq(1))) ** -1)
        except NoBound:
            return False
        return True

    def integral(self, g: Germ) -> Ball:
        """A ball for the integral of g with respect to t."""
        if g.c.is_zero():
            return ZERO
        g = self.plain(g)
        rate, order = arb(g.p + 1), arb(g.q + 1)
        if not rate > 0:
            raise NoBound
        if g.q == 0:
            return g.c * (-rate * self.depth).exp() / rate
        return g.c * (rate * self.depth).gamma_upper(order) / rate**order

    def of(self, expr: Expr) -> Germ:
        if expr not in self.known:
            self.known[expr] = self._germ(expr)
        return self.known[expr]

    def _germ(self, expr: Expr) -> Germ:
        if self.x not in symbols_in(expr):
            return Germ(self.scope.compile(expr)())
        if expr.is_Add and (fraction := as_one_fraction(expr)) is not None:
            return self.of(fraction)
        if expr.is_Add:
            # Largest first, so that no two small terms have to be compared with each other.
            terms = sorted(map(self.of, expr.args), key=lambda g: (g.exponent is not None, g.p))
            total = reduce(self.plus, terms)
            if total.c.contains(0) and (fraction := _over_one_line(expr, self.x)) is not None:
                return self.times(self.of(fraction[0]), self.of(fraction[1]) ** -1)
            return total
        if expr.is_Mul:
            if any(is_condition(f) and self.of(f).c.is_zero() for f in expr.args):
                return Germ(ZERO)
            return reduce(self.times, map(self.of, expr.args))
        if expr.func in (sympy.Pow, fn.Power):
            return self._power(*expr.args)
        if expr.func is fn.If:
            test = self.range(self.of(expr.args[0]))
            if not test.is_exact():
                raise NoBound
            return self.of(expr.args[2 if test.is_zero() else 1])
        if isinstance(expr, fn.Binder):
            raise NoBound
        return self._call(expr.func, [self.of(arg) for arg in expr.args])

    def _power(self, base: Expr, exponent: Expr) -> Germ:
        g = self.of(base)
        if self.x not in symbols_in(exponent) and (n := self.scope.exact(exponent)) is not None:
            power: Germ = g**n
            return power
        if g.c < 0:  # defined at whole exponents only
            size = self._exp(self.times(self.of(exponent), self._log(g.scaled(-1))))
            return size.scaled(_EITHER_SIGN)
        return self._exp(self.times(self.of(exponent), self._log(g)))

    def _exp(self, g: Germ) -> Germ:
        try:
            return Germ(self.range(g).exp())
        except NoBound:
            return Germ(ONE, exponent=g)

    def _log(self, g: Germ) -> Germ:
        log_l = Germ(UNIT * g.q, q=fmpq(1, 2))  # 0 < log L < sqrt L
        terms = [g.exponent or Germ(ZERO), _L.scaled(-g.p), log_l, Germ(g.c.log())]
        return reduce(self.plus, terms)

    def _call(self, func: type, args: list[Germ]) -> Germ:
        g = args[0]
        if func is sympy.exp:
            return self._exp(g)
        if func is sympy.log:
            return self._log(g)
        if func is fn.Abs:
            return replace(g, c=abs(g.c))
        if issubclass(func, fn.Condition):
            return Germ(operation(func)(g.c))
        if func in (fn.Max, fn.Min) and (side := ar.sign_of(self.plus(g, args[1].scaled(-1)).c)):
            return g if (side > 0) == (func is fn.Max) else args[1]
        try:
            return Germ(operation(func)(*map(self.range, args)))
        except NoBound:
            return self._far_call(func, args)

    def _far_call(self, func: type, args: list[Germ]) -> Germ:
        """A function whose argument is unbounded, or runs into a pole."""
        g = args[0]
        if func in (sympy.floor, sympy.ceiling):
            return self.plus(g, Germ(_EITHER_SIGN))
        if func is sympy.Mod:
            return args[1].scaled(UNIT)
        if func is fn.GammaRegularized and g.c > 0 and args[1].c > 0:
            return Germ(UNIT)
        side = ar.sign_of(g.c)
        if func is sympy.atan and side:
            return Germ(side * arb.pi() / 2 - self.range(g**-1).atan())
        if func is fn.Phi and side:
            tail = Germ(UNIT / 2, exponent=(g**2).scaled(-0.5))
            return tail if side < 0 else self.plus(Germ(ONE), tail.scaled(-1))
        if func is fn.Gamma and side == 1:
            return self._gamma(g)
        if func is fn.Digamma and side == 1:  # log u - 1/u < Digamma(u) < log u
            return self.plus(self._log(g), (g**-1).scaled(-UNIT))
        return self._image(func, g)

    def _image(self, func: type, g: Germ) -> Germ:
        """A bounded function that is defined everywhere stays within its image.

        If it is monotone, the values on the side to which its argument runs off are enough.
        """
        record = numeric.BY_NODE.get(func)
        if record is None or record.image is None or record.domain or record.undefined:
            raise NoBound
        ends = [self.scope.compile(end)() for end in record.image]
        if record.directions and (side := ar.sign_of(g.c)):
            nearest = side / self.range(g**-1).abs_upper()
            ends = [record.ball(nearest), ends[side * record.directions[0] > 0]]
        return Germ(ends[0].union(ends[1]))

    def _gamma(self, g: Germ) -> Germ:
        try:
            return (g**-1).scaled((1 + self.range(g)).gamma())
        except NoBound:  # Stirling's formula, whose error is between 0 and 1 / (12 x)
            c = (2 * arb.pi()).sqrt() * (self.range(g**-1) * UNIT / 12).exp()
            exponent = self.times(g, self.plus(self._log(g), Germ(-ONE)))
            return self.times(Germ(c, exponent=exponent), g ** fmpq(-1, 2))
