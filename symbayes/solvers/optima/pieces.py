"""The search for the stretches on which a function of one symbol has one formula."""

from __future__ import annotations

from itertools import pairwise

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import at_most, compare, in_order
from symbayes.kernel.algebra.cases import is_zero_here, open_tests, settle
from symbayes.kernel.algebra.isolate import isolated, zeros
from symbayes.kernel.algebra.values import Span, extreme, is_infinite, put
from symbayes.kernel.curves.stretches import Stretch
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, Max, symbols_in
from symbayes.solvers.quadrature.digits import decimal

_NO_BREAKS = "the function changes its formula at points that cannot be found"


def stretches(expr: Expr, x: Expr, span: Span, assumed: Assumptions) -> list[Stretch]:
    """They fill the span, in order."""
    here = assumed.within(x, Stretch(span.low, span.high, expr).span(span.is_integer))
    formula = isolated(expr, x, here)
    if span.is_integer and span.low == span.high and next(open_tests(formula), None):
        formula = settle(put(formula, {x: span.low}), assumed)
    test = next((t for t, _ in open_tests(formula) if x in symbols_in(t)), None)
    if test is None:
        return [Stretch(span.low, span.high, formula)]
    breaks = zeros(test, x, here) or []
    if span.is_integer and breaks:
        halves = _halves(formula, x, breaks, span, assumed)
        return [part for half in halves for part in stretches(formula, x, half, assumed)]
    if len(breaks) == 1 and span.high is S.Infinity and not is_infinite(span.low):
        if found := _zero_up_to(breaks[0], formula, x, span.low, assumed):
            return found
    if not (inner := in_order(breaks, span.low, span.high, assumed)):
        raise Unsupported(_NO_BREAKS)
    ends = [span.low, *inner, span.high]
    return [s for a, b in pairwise(ends) for s in stretches(formula, x, Span(a, b), assumed)]


def _zero_up_to(
    point: Expr, formula: Expr, x: Expr, low: Expr, assumed: Assumptions
) -> list[Stretch] | None:
    """If the function is 0 below a point that may lie below the range, a stretch may be empty."""
    if not isinstance(start := settle(extreme(Max, low, point), assumed), Max):
        return None
    here = assumed.within(x, Span(low, open_low=True, open_high=True))
    left, right = (settle(formula, here.given(x - point, [side])) for side in (-1, 1))
    if not is_zero_here(left, here):
        return None
    return [Stretch(low, start, S.Zero), *stretches(right, x, Span(start), assumed)]


def _halves(
    formula: Expr, x: Expr, breaks: list[Expr], span: Span, assumed: Assumptions
) -> list[Span]:
    """A range of integers, cut in two at one of the points where the formula may change."""
    here = assumed.within(x, span)
    for point in breaks:
        if assumed.is_integer(point):
            from_it, after_it = (settle(formula, here.given(x - point, s)) for s in ([0, 1], [1]))
            joins_right = (from_it == after_it and point != span.low) or point == span.high
            last = point - 1 if joins_right else point
        else:
            last = integer_part(point, assumed)
        if at_most(span.low, last, assumed) and at_most(last + 1, span.high, assumed):
            return [
                Span(span.low, last, is_integer=True),
                Span(last + 1, span.high, is_integer=True),
            ]
    in_order(breaks, span.low, span.high, assumed)  # it asks for cases, if symbols decide
    raise Unsupported(_NO_BREAKS)


def integer_part(value: Expr, assumed: Assumptions) -> Expr:
    if value.is_Rational or assumed.is_integer(value):
        return value.floor() if value.is_Rational else value
    if symbols_in(value):
        mend = "Give the symbols values with `set`."
        raise Unsupported("the answer is a rounded formula in the symbols", mend)
    near = sympy.Rational(decimal(value, 60)).floor()
    return near - 1 if compare(value, near, assumed) < 0 else near
