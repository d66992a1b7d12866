"""The floor or the ceiling of a bounded variable, written step by step."""

from __future__ import annotations

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import choice, descend, holds_any, less, linear
from symbayes.kernel.functions import Expr, symbols_in

MOST_STEPS = 100  # each step is a piece; with more, the floor is left as it is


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
