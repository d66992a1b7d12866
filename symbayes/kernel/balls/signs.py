"""The ball and the sign of a closed value.

Both are proved here, except for a value that holds an infinite series, or an integral that is
improper, multiple or too rough for Arb. That is put to an estimator, and its use is recorded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.arithmetic import NAN, Ball, magnitude, precision, sign_of, two_to
from symbayes.kernel.balls.compiler import BallScope
from symbayes.kernel.balls.exact import rational
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import Expr

_PRECISIONS = (64, 128, 256, 512, 1024, 2112)  # in bits: a value still undecided is most likely 0
_INTEGRAL_PRECISIONS = (64, 128, 224)
_MOST_BINARY_PLACES = 1000  # of a value that is bounded by rationals


@dataclass
class Estimates:
    """An estimator, which takes what `ball` takes, and whether it has been asked."""

    estimator: Callable[[Expr, int], Ball] | None = None
    was_used: bool = False


OUTSIDE_CHECKS = Estimates()  # for the search and the pages. No check reads it.
_estimates: ContextVar[Estimates] = ContextVar("estimates", default=OUTSIDE_CHECKS)


@contextmanager
def estimating(estimator: Callable[[Expr, int], Ball] | None) -> Iterator[Estimates]:
    """A check runs inside this, and so rests on no estimator but the one that it was given."""
    token = _estimates.set(Estimates(estimator))
    try:
        yield _estimates.get()
    finally:
        _estimates.reset(token)


def ball(expr: Expr, bits: int) -> Ball:
    """An `arb` that holds the value, worked out with `bits` bits. Cancellation widens it.

    It is nan if the value is undefined or not real, or cannot be told from such a value.
    """
    value = NAN
    if not any(map(_is_beyond_arb, integrals_and_series(expr))):
        with precision(bits), suppress(RecursionError):
            value = BallScope().compile(expr)()
    estimates = _estimates.get()
    if value.is_finite() or not integrals_and_series(expr) or estimates.estimator is None:
        return value
    estimates.was_used = True
    return estimates.estimator(expr, bits)


@lru_cache(maxsize=1 << 14)
def integrals_and_series(expr: Expr) -> frozenset[Expr]:
    """The integrals and the infinite series in it."""
    is_limit = expr.func is fn.Integral or (expr.func is fn.Series and _is_unbounded(expr))
    return frozenset([expr] if is_limit else []).union(*map(integrals_and_series, expr.args))


def _is_unbounded(binder: Expr) -> bool:
    return any(end.has(sympy.oo, -sympy.oo) for end in binder.args[2:])


def _is_beyond_arb(binder: Expr) -> bool:
    return _is_unbounded(binder) or bool(binder.args[0].has(fn.Integral, fn.Root))


def _balls(expr: Expr) -> Iterator[Ball]:
    """At rising precision. They end early if the value has none."""
    try:
        has_integral = any(each.func is fn.Integral for each in integrals_and_series(expr))
        for bits in _INTEGRAL_PRECISIONS if has_integral else _PRECISIONS:
            yield ball(expr, bits)
    except OutOfTime:
        raise  # an unknown sign would be remembered as the answer
    except (Unsupported, RecursionError):
        return


def sign(expr: Expr) -> int | None:
    """-1, 0 or 1; None if the value is undefined, not real, or too near 0 to tell."""
    if expr.is_Rational:
        return int(expr.p > 0) - int(expr.p < 0)
    for attempt, value in enumerate(_balls(expr)):
        if (side := sign_of(value)) is not None:
            return side
        if attempt == 1 and (number := rational(expr, {})) is not None:
            return int(number > 0) - int(number < 0)
    return None


def rational_bounds(expr: Expr, bits: int = 64) -> tuple[Expr, Expr] | None:
    """Rationals strictly below and above a value of moderate size, if that many bits can be had."""
    value = next((x for x in _balls(expr) if x.rel_accuracy_bits() >= bits), NAN)
    if not value.is_finite() or abs(magnitude(value)) > _MOST_BINARY_PLACES:
        return None
    with precision(2 * bits):
        margin = abs(value) * two_to(-bits)
        low, high = (value - margin).lower().fmpq(), (value + margin).upper().fmpq()
    return sympy.Rational(int(low.p), int(low.q)), sympy.Rational(int(high.p), int(high.q))
