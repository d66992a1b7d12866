"""Short names for the zeros of a function, and simple points between them."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import is_zero
from symbayes.kernel.algebra.values import Span, is_infinite, put
from symbayes.kernel.balls.signs import sign
from symbayes.kernel.curves.charts import Argument, Chart, Renamed
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.solvers.quadrature.digits import decimal

SIMPLE = 1000  # a root is tested for being a fraction with a denominator up to this
_OFFSET = sympy.sqrt(2) / 3  # a value that is 0 in disguise has no digits, so it is moved off 0


def between(low: Expr, high: Expr) -> Expr:
    """A point inside the interval: a rational one, where that is to be had."""
    if is_infinite(low) or is_infinite(high):
        middle = S.Zero if low == -high else high - 1 if is_infinite(low) else low + 1
    else:
        middle = (low + high) / 2
    if symbols_in(middle) or middle.is_Rational:
        return middle
    near = sympy.Rational(decimal(middle + _OFFSET / 10**20, 30))
    return near if Span(low, high, True, True).contains(near) == 1 else middle


def simple_fraction(value: Expr) -> Expr | None:
    """The fraction that a number seems to be."""
    near = sympy.Rational(decimal(value + _OFFSET, 16)) - sympy.Rational(decimal(_OFFSET, 20))
    guess = near.limit_denominator(SIMPLE)
    return guess if abs(near - guess) * 10**13 < 1 + abs(near) else None


def root(expr: Expr, x: Expr, low: Expr, high: Expr) -> Expr:
    """The one change of sign. No digits could show that it falls exactly on a fraction."""
    found = fn.Root(expr, x, low, high)
    if symbols_in(found):
        return found
    guess = simple_fraction(found)
    is_inside = guess is not None and Span(low, high, True, True).contains(guess) == 1
    if is_inside and is_zero(put(expr, {x: guess}), Assumptions()):
        return guess
    return fn.Root(expr, x, _short_of(low, found), _short_of(high, found))


def _short_of(end: Expr, point: Expr) -> Expr:
    """The end itself or, if that is a root too, a short decimal between it and the point."""
    if not end.has(fn.Root):
        return end
    middle = (end + point) / 2 + _OFFSET / 10**20
    decimals = (sympy.Rational(decimal(middle, digits)) for digits in range(1, 12))
    return next((d for d in decimals if sign((end - d) * (d - point)) == 1), end)


def renamed(argument: Argument, chart: Chart, names: Sequence[Expr]) -> Argument:
    """The argument for that chart, with these names for its points."""
    return argument if list(names) == chart.points else Renamed(tuple(names), argument)
