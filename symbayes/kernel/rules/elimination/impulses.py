"""The jumps of an integrand: its point masses, and the steps of a floor or a ceiling."""

from __future__ import annotations

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import ZERO, Assumptions
from symbayes.kernel.algebra.cases import BRANCHING, guard, open_tests, settle
from symbayes.kernel.algebra.divisors import vanishing_factors
from symbayes.kernel.algebra.isolate import zeros
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import choice, descend, holds_any, less, linear, put
from symbayes.kernel.functions import Expr, symbols_in

SPIKES = (fn.Impulse, fn.Observed)
MOST_STEPS = 100  # each step is a piece; with more, the floor is left as it is


def has_spike(expr: Expr, x: Expr) -> bool:
    return holds_any(expr, *SPIKES) and any(x in symbols_in(a.args[0]) for a in expr.atoms(*SPIKES))


def positions(spike: Expr, x: Expr, assumed: Assumptions) -> list[Expr] | None:
    """Each x at which the mass may lie; None if they are not known, or if it may be every x.

    The event n x = 0 is the point x = 0 only if n is not 0.
    """
    subject = spike.args[0]
    return None if list(vanishing_factors(subject, assumed)) else zeros(subject, x, assumed)


def spikes(expr: Expr, x: Expr, assumed: Assumptions) -> list[tuple[Expr, Expr]]:
    """`expr` as a sum of spike * rest. The spike is in x with one formula, or else it is 1.

    A true point mass comes before an observation, which then asks whether that point was seen.
    """
    expr = settle(expr, assumed)
    if not has_spike(expr, x):
        return [] if expr is S.Zero else [(S.One, expr)]
    if expr.is_Add:
        return [pair for term in expr.args for pair in spikes(term, x, assumed)]
    factors = list(sympy.Mul.make_args(expr))
    for k, factor in enumerate(factors):
        if has_spike(factor, x) and (parts := _parts(factor, assumed)) is not None:
            others = (*factors[:k], *factors[k + 1 :])
            return [pair for part in parts for pair in spikes(sympy.Mul(part, *others), x, assumed)]
    bases = [f.as_base_exp()[0] for f in factors if has_spike(f, x)]
    first = min(bases, key=lambda base: (not isinstance(base, fn.Impulse), values.order(base)))
    for factor in vanishing_factors(first.args[0], assumed.assuming(expr)):
        if isinstance(first, fn.Observed):  # n x = 0 is certain if n is 0, and else a point
            parts = [guard(factor, ZERO) * (expr / first)]
            parts += [guard(factor, frozenset([s])) * expr for s in assumed.signs(factor) - ZERO]
            return [pair for part in parts for pair in spikes(part, x, assumed)]
    return [(first, expr / first)]


def _parts(factor: Expr, assumed: Assumptions) -> list[Expr] | None:
    if factor.is_Add:
        return list(factor.args)
    if isinstance(factor, fn.If):
        test, then, otherwise = factor.args
        return [test * then, values.negate(test) * otherwise]
    if factor.is_Pow and not isinstance(factor.base, SPIKES):
        rest = factor.base ** (factor.exp - 1)
        return [part * rest for part in _parts(factor.base, assumed) or ()]
    spike = factor.as_base_exp()[0]
    subject = spike.args[0]
    if holds_any(subject, *BRANCHING) and (test := next(open_tests(subject), None)) is not None:
        sides = (test[1], frozenset([-1, 0, 1]) - test[1])
        return [
            guard(test[0], side)
            * put(factor, {subject: settle(subject, assumed.given(test[0], side))})
            for side in sides
        ]
    if len(symbols_in(plain := simplify(subject, assumed))) < len(symbols_in(subject)):
        return [put(factor, {subject: plain})]
    return None


def by_steps(body: Expr, x: Expr, assumed: Assumptions) -> Expr:
    """The same function of x, with a choice among integers in place of each rounded line."""
    if x not in symbols_in(body) or not holds_any(body, sympy.floor, sympy.ceiling):
        return body
    if isinstance(body, fn.Condition | fn.Binder | fn.Impulse | fn.Observed):
        return body
    if not isinstance(body, sympy.floor | sympy.ceiling) or not linear(body.args[0], x):
        return descend(body, lambda part: by_steps(part, x, assumed))
    side = 1 if isinstance(body, sympy.floor) else -1  # ceiling(u) is -floor(-u)
    line = side * body.args[0]
    bounds = assumed.bounds(line)
    if bounds.low is None or bounds.high is None or bounds.high - bounds.low > MOST_STEPS:
        return body
    steps = [sympy.Integer(k) for k in range(int(bounds.low.floor()), int(bounds.high.floor()) + 1)]
    found = side * steps[-1]
    for step in reversed(steps[:-1]):
        found = choice(less(line, step + 1, strictly=True), side * step, found)
    return found
