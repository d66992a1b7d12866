"""Certified digits of exact values: every digit given is right, or the request is refused."""

from symbayes.solvers.quadrature.estimates import ball
from symbayes.kernel.balls.digits import NearZero, compare, decimal, evalf, sign
from symbayes.kernel.balls.work import Divergent
from symbayes.runtime.timing import progress, time_limit
from symbayes.solvers.quadrature.integrals import MAX_INTEGRAL_DIGITS

__all__ = [
    "MAX_INTEGRAL_DIGITS",
    "Divergent",
    "NearZero",
    "ball",
    "compare",
    "decimal",
    "evalf",
    "progress",
    "sign",
    "time_limit",
]
