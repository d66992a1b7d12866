"""Recurrences that bring special functions to a common argument, so that they can cancel."""

from __future__ import annotations

from itertools import permutations

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import beta, gamma, order, power, put
from symbayes.kernel.functions import Expr

MOST_SHIFTS = 8  # each adds a term, and more would make a formula longer than it was


def aligned(expr: Expr, assumed: Assumptions) -> Expr:
    """With each function written by a like one whose parameters are less by small integers."""
    for kind in (fn.Digamma, fn.GammaRegularized, fn.BetaRegularized):
        while (change := _lowered(sorted(expr.atoms(kind), key=order), assumed)) is not None:
            if (changed := put(expr, change)) == expr:  # they are under a sum or an integral
                break
            expr = changed
    return expr


def _lowered(calls: list[Expr], assumed: Assumptions) -> dict[Expr, Expr] | None:
    for start, end in permutations(calls, 2):
        gaps = [b - a for a, b in zip(start.args, end.args, strict=True)]
        if all(gap.is_Integer and abs(gap) <= MOST_SHIFTS for gap in gaps) and _is_ahead(
            start, gaps
        ):
            parameters = start.args[isinstance(start, fn.BetaRegularized) :]
            if isinstance(start, fn.Digamma) or all(map(assumed.positive, parameters)):
                return {end: start + _difference(start, gaps)}
    return None


def _is_ahead(start: Expr, gaps: list[Expr]) -> bool:
    """Whether the point stays as it is, and the first parameter that changes rises."""
    point = {fn.GammaRegularized: 1, fn.BetaRegularized: 0}.get(start.func)
    return (point is None or gaps[point] == 0) and bool(next(gap for gap in gaps if gap) > 0)


def _difference(start: Expr, gaps: list[Expr]) -> Expr:
    """What the function gains as its parameters move by those gaps, one step at a time."""
    if isinstance(start, fn.Digamma):
        return sympy.Add(*(1 / (start.args[0] + k) for k in range(gaps[0])))
    if isinstance(start, fn.GammaRegularized):
        a, x = start.args
        terms = (power(x, a + k) / gamma(a + k + 1) for k in range(gaps[0]))
        return sympy.exp(-x) * sympy.Add(*terms)
    (x, a, b), (_, m, n) = start.args, gaps

    def kernel(p: Expr, q: Expr) -> Expr:
        return power(x, p) * power(1 - x, q) / beta(p, q)

    in_a = (-kernel(a + k, b) / (a + k) for k in range(m))
    in_b = (sympy.sign(n) * kernel(a + m, b + k) / (b + k) for k in range(min(n, 0), max(n, 0)))
    return sympy.Add(*in_a, *in_b)
