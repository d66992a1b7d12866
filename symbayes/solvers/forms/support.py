"""Where a formula is not zero."""

from __future__ import annotations

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import cases, equal, guard
from symbayes.kernel.functions import Expr


def support(expr: Expr, assumed: Assumptions) -> list[Expr] | None:
    """Products of conditions, outside all of which it is zero. None if they leave nothing out."""
    possible = (case for case in cases(expr, assumed) if not case.is_zero)
    regions = [sympy.Mul(*(guard(*each) for each in case.guards)) for case in possible]
    return None if equal(sympy.Add(*regions), sympy.S.One, assumed) else regions
