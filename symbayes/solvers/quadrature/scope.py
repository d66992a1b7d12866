"""The kernel's compiler of balls, with the short cuts that pay over a million evaluations."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import lru_cache, reduce

import sympy
from flint import arb, fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import Ball, BallFunction
from symbayes.kernel.balls.compiler import BallScope, Code, is_condition
from symbayes.kernel.balls.tails import SPLITS
from symbayes.kernel.functions import Expr
from symbayes.solvers.quadrature.shapes import as_one_fraction, completed_square

_SMALL_GAMMA = 10**4  # below this, many digits of Gamma at a rational come much sooner by itself


class FastScope(BallScope):
    def __init__(self, symbol: Expr = None, outer: FastScope | None = None) -> None:
        super().__init__(symbol, outer)
        self.in_integrand: bool = outer is not None and outer.in_integrand

    def integrand(self, body: Expr, x: Expr) -> BallFunction:
        """As `function`, and an integral in the body is known to be an inner one."""
        before, self.in_integrand = self.in_integrand, True
        try:
            return self.function(body, x)
        finally:
            self.in_integrand = before

    def _build(self, expr: Expr) -> Code:
        if expr.is_Add:
            for better in (as_one_fraction(expr), completed_square(expr, self.symbol)):
                if better is not None:
                    return self.compile(better)
        if expr.func is fn.Gamma and expr.args[0].is_Rational and 0 < expr.args[0] < _SMALL_GAMMA:
            return lambda: arb.gamma_fmpq(fmpq(expr.args[0].p, expr.args[0].q))
        if expr.is_Add and not any(map(_has_tail, expr.args)):
            return self._chained(operator.add, expr)
        if _has_infinity(expr):
            return super()._build(expr)
        if expr.is_Mul and not any(map(is_condition, expr.args)):
            return self._chained(operator.mul, expr)
        if expr.is_Pow and expr.exp == -1:
            base = self.compile(expr.base)
            return lambda: ar.ONE / base()
        return super()._build(expr)

    def _chained(self, combine: Callable[[Ball, Ball], Ball], expr: Expr) -> Code:
        codes = [self.compile(arg) for arg in expr.args]
        if len(codes) == 2:
            a, b = codes
            return lambda: combine(a(), b())
        return lambda: reduce(combine, map(operator.call, codes))


def _has_tail(term: Expr) -> bool:
    return any(factor.func in SPLITS for factor in sympy.Mul.make_args(term))


@lru_cache(maxsize=1 << 14)
def _has_infinity(expr: Expr) -> bool:
    return expr in (sympy.oo, -sympy.oo) or any(map(_has_infinity, expr.args))
