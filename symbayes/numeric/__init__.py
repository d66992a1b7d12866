"""Certified digits of exact values: every digit given is right, or the request is refused."""

from symbayes.numeric.balls import ball
from symbayes.numeric.digits import NearZero, compare, decimal, evalf, sign
from symbayes.numeric.integrals import MAX_INTEGRAL_DIGITS
from symbayes.numeric.work import Divergent, progress, time_limit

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
