"""Gauss's multiplication formula, of which Legendre's duplication formula is the first case."""

from __future__ import annotations

from collections import defaultdict

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import spread
from symbayes.kernel.algebra.values import gamma, power, put
from symbayes.kernel.functions import Expr

MAX_MULTIPLE = 6


def on_one_scale(expr: Expr, assumed: Assumptions) -> Expr:
    """The same value, with Gamma(2x) in terms of Gamma(x) wherever both appear, and the like."""
    opened = {
        c: gamma(c.args[0] + 1) / (gamma(c.args[1] + 1) * gamma(c.args[0] - c.args[1] + 1))
        for c in expr.atoms(fn.Choose)
        if all(assumed.positive(x + 1) for x in (*c.args, c.args[0] - c.args[1]))
    }
    expr = put(expr, opened)
    scales: dict[Expr, dict[Expr, Expr]] = defaultdict(dict)
    changes = {}
    for found in expr.atoms(fn.Gamma):
        x = spread(found.args[0], assumed)
        if x.is_Rational and x.q == 2 and x > 1:
            k = x - S.Half
            changes[found] = gamma(2 * k) / gamma(k) * sympy.sqrt(S.Pi) * power(S(2), 1 - 2 * k)
        elif not x.is_Rational:
            scale, direction = x.as_coeff_Add()[1].as_content_primitive()
            scales[direction][found] = scale
    for members in scales.values():
        unit = sympy.gcd(list(members.values()))
        for found, scale in members.items():
            if 1 < (m := scale / unit) <= MAX_MULTIPLE:
                z = spread(found.args[0], assumed) / m
                factors = (gamma(z + k / m) for k in range(m))
                constant = power(2 * S.Pi, (1 - m) / 2) * power(m, m * z - S.Half)
                changes[found] = sympy.Mul(constant, *factors)
    return put(expr, changes)
