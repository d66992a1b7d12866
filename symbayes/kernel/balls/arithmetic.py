"""The elementary operations on balls.

A ball that is not finite means "undefined, not real, or not known at this precision". An `acb`
argument asks for the analytic continuation of the real function, which is what bounds the error of
quadrature: the result is finite only if the function is analytic on the whole ball.
"""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, TypeAlias

from flint import acb, arb, ctx

Ball: TypeAlias = Any  # flint's arb, or its acb
Exact: TypeAlias = Any  # flint's fmpq or fmpz
BallFunction: TypeAlias = Callable[[Ball], Ball]

NAN, ZERO, ONE, HALF = arb.nan(), arb(0), arb(1), arb(0.5)
INFINITY = arb.pos_inf()
UNIT = arb(0.5, 0.5)  # somewhere from 0 to 1
INTEGRAL_SLACK = 20  # an integral aims at this many bits fewer than the working precision

_LONGEST = 1 << 16  # bits of a number that may be written out
_SHORT_PRODUCT = 30  # factors, which are sooner multiplied than three Gamma functions are found
_lock = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Hold flint's precision, which all threads share, at `bits`."""
    with _lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def infinite(x: Ball) -> int:
    """1 or -1 if x is that infinity, and otherwise 0."""
    if x.is_finite() or type(x) is acb or not x.is_exact():
        return 0
    return 1 if x == INFINITY else -1 if x == -INFINITY else 0


def sign_of(x: Ball) -> int | None:
    """The sign shared by all of the ball. For a complex ball, that of its real part."""
    if not x.is_finite():
        return infinite(x) or None
    real = x.real
    return 1 if real > 0 else -1 if real < 0 else 0 if x.is_zero() else None


def two_to(n: int) -> Ball:
    return arb((1, n))


def magnitude(x: Ball) -> int:
    """The least n with |x| < 2^n, for a finite ball; very negative for zero."""
    mantissa, exponent = x.abs_upper().man_exp()
    return int(exponent + mantissa.bit_length()) if mantissa else -(1 << 62)


def plus_or_minus(x: Ball) -> Ball:
    """The ball round 0 that reaches as far as x does."""
    return arb(0, x.abs_upper())


def midpoint(a: Ball, b: Ball) -> Ball:
    """An exact point between a and b: the geometric mean if one is many times the other."""
    if a * b > 0 and abs(magnitude(a) - magnitude(b)) > 2:
        return two_to((magnitude(a) + magnitude(b)) // 2) * a.sgn()
    return ((a + b) / 2).mid()


def as_exact(x: Ball) -> Exact | None:
    """The number, if the ball is a single real one that is short enough to be written out."""
    is_point = type(x) is arb and x.is_exact() and x.is_finite()
    return x.fmpq() if is_point and abs(x.man_exp()[1]) <= _LONGEST else None


def either(a: Ball, b: Ball) -> Ball:
    """A ball for a value that is a or b."""
    return NAN if type(a) is acb or type(b) is acb else a.union(b)


def _is_integer(x: Ball) -> bool:
    """Whether this is an integer, and short enough to be written out."""
    return bool(type(x) is arb and x.is_integer() and magnitude(x) < _LONGEST)


def integer_power(x: Ball, n: int) -> Ball:
    if n < 0:
        return integer_power(1 / x, -n) if n < -1 else 1 / x
    if not x.is_finite():
        return _infinite_power(x, arb(n))
    if (result := x**n).is_finite():
        return result
    top = x.abs_upper() ** n  # flint gives up on a ball centred at 0
    return plus_or_minus(top) if n % 2 else top * UNIT


def power(x: Ball, y: Ball) -> Ball:
    if not (x.is_finite() and y.is_finite()):
        return _infinite_power(x, y)
    if _is_integer(y):
        return integer_power(x, int(y.unique_fmpz()))
    if type(x) is acb or type(y) is acb:
        return acb(x).pow(y, analytic=True)
    if x.is_zero():
        return ZERO if y > 0 else NAN
    return x**y


def _infinite_power(x: Ball, y: Ball) -> Ball:
    if infinite(x) > 0:
        direction = sign_of(y)
    elif infinite(y) and sign_of(x) == 1:
        direction = (sign_of(x - 1) or 0) * infinite(y)
    else:
        return NAN
    return NAN if not direction else INFINITY if direction > 0 else ZERO


def product(*factors: Ball) -> Ball:
    """Any of the factors may be an infinity."""
    result = reduce(operator.mul, factors)
    if result.is_finite() or not any(map(infinite, factors)):
        return result
    direction = math.prod(sign_of(factor) or 0 for factor in factors)
    return INFINITY * direction if direction else NAN


def log(x: Ball) -> Ball:
    return x.log(analytic=True) if type(x) is acb else x.log()


def bounded(name: str) -> BallFunction:
    """sin, cos or atan, which must not turn an undefined argument into a finite ball."""

    def apply(x: Ball) -> Ball:
        if name == "atan" and type(x) is acb and x.real.contains(0) and not abs(x.imag) < 1:
            return NAN
        defined = x.is_finite() or (name == "atan" and infinite(x))
        return getattr(x, name)() if defined else NAN

    return apply


def floor(x: Ball) -> Ball:
    if type(x) is acb:
        return x.real_floor(analytic=True)
    return x if infinite(x) else x.floor()


def ceiling(x: Ball) -> Ball:
    return -floor(-x)


def mod(x: Ball, m: Ball) -> Ball:
    return x - m * floor(x / m)


def absolute(x: Ball) -> Ball:
    return x.real_abs(analytic=True) if type(x) is acb else abs(x)


def larger(a: Ball, b: Ball) -> Ball:
    if type(a) is acb or type(b) is acb:
        side = sign_of(a - b)
        return NAN if side is None else a if side > 0 else b
    if not all(x.is_finite() or infinite(x) for x in (a, b)):
        return NAN
    return a if a >= b else b if b >= a else a.max(b)


def smaller(a: Ball, b: Ball) -> Ball:
    return -larger(-a, -b)


def condition(*signs: int) -> BallFunction:
    """The indicator that a ball has one of these signs."""

    def apply(x: Ball) -> Ball:
        if (side := sign_of(x)) is None:
            return UNIT if type(x) is arb and x.is_finite() else NAN
        return ONE if side in signs else ZERO

    return apply


def gamma(x: Ball) -> Ball:
    return INFINITY if infinite(x) > 0 else x.gamma()


def choose(n: Ball, k: Ball) -> Ball:
    if not (n.is_finite() and k.is_finite()):
        return NAN
    if type(k) is arb and k < 0:
        return ZERO
    if _is_integer(k):
        count = int(k.unique_fmpz())
        if type(n) is arb and n.is_integer() and 0 <= n < k:
            return ZERO
        if count <= _SHORT_PRODUCT or not n.real > k - 1:
            return (n - k + 1).rising(count) / (k + 1).gamma()
    elif not k.real >= 0:
        return NAN
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()
