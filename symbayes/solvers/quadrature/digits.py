"""Decimals and comparisons. Precision rises until the ball decides, or we refuse."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import mpmath
from flint import arb, fmpq, fmpz

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.arithmetic import Ball, Exact, infinite, magnitude, precision, sign_of
from symbayes.kernel.balls.exact import rational
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.functions import Expr
from symbayes.runtime import limits
from symbayes.runtime.timing import time_limit
from symbayes.solvers.quadrature.estimates import estimate
from symbayes.solvers.quadrature.shapes import parts

_GUARD_BITS = 32
# The most bits to spend on cancellation, by the dearest thing in the expression.
_SPARE_BITS: list[tuple[tuple[type, ...], int]] = [
    ((fn.Integral,), 160),
    ((fn.Root, fn.Series, fn.Product, fn.Largest, fn.BetaRegularized, fn.GammaRegularized), 4096),
    ((fn.Gamma, fn.Choose, fn.Phi), 1 << 14),
    ((object,), 1 << 16),
]


class NearZero(Unsupported):
    """The value cannot be told from 0. Its size is below 10 ** `exponent`."""

    def __init__(self, cause: str, exponent: int = 0) -> None:
        super().__init__(cause)
        self.exponent = exponent


def decimal(expr: Expr, digits: int) -> str:
    """The value, correctly rounded to that many significant digits. Ties go away from zero.

    A value that cannot be told from a tie, and is not known to be rational, is given to one digit
    more: 0.125, where neither 0.12 nor 0.13 can be vouched for. One that cannot be told from 0
    raises `NearZero`.
    """
    bits = _bits(digits)
    if expr.is_Rational:
        return _exact_text(fmpq(expr.p, expr.q), digits)
    longer = None
    value = arb.nan()
    with time_limit():
        try:
            for attempt, value in enumerate(_balls(expr, bits)):
                if infinite(value):
                    return "inf" if infinite(value) > 0 else "-inf"
                if text := _ball_text(value, digits):
                    return text
                if attempt == 1 and (number := rational(expr, {})) is not None:
                    return _exact_text(number, digits)
                longer = _ball_text(value, digits + 1) or longer
                if longer and value.rel_accuracy_bits() > 2 * bits + 200:
                    break
        except Unsupported:
            if not longer and not _round_zero(value):
                raise
    if longer:
        return longer
    raise _refusal(value, digits)


def evalf(expr: Expr, digits: int) -> Any:
    """The value as an `mpmath.mpf` with a relative error below a thousandth of 10 ** -digits."""
    bits = _bits(digits) + 10
    value = _accurate(expr, bits)
    if infinite(value):
        return mpmath.inf if infinite(value) > 0 else mpmath.ninf
    if not _has_bits(value, bits):
        raise _refusal(value, digits)
    mantissa, exponent = value.mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def compare(a: Expr, b: Expr, digits: int) -> bool | None:
    """Whether |a - b| <= 10 ** -digits * max(|a|, |b|); None if that cannot be told.

    False is certain: the values differ. There is no absolute tolerance, so nothing agrees with 0
    but a value known to be 0.
    """
    bits = _bits(digits) + 6
    try:
        with time_limit():
            x, y = _accurate(a, bits), _accurate(b, bits)
    except Unsupported:
        return None
    if not all(v.is_finite() or infinite(v) for v in (x, y)):
        return None
    if infinite(x) or infinite(y):
        return infinite(x) == infinite(y)
    with precision(bits + _GUARD_BITS):
        gap, allowed = abs(x - y), abs(x).max(abs(y)) / arb(10) ** digits
        if gap > allowed:
            return False
        if gap <= allowed or (_has_bits(x, bits) and _has_bits(y, bits)):
            return True
        return None if x.overlaps(y) else False


def _bits(digits: int) -> int:
    if digits < 1:
        raise InputError(f"The number of digits must be at least 1, not {digits}.")
    if digits > (most := limits.current().digits):
        raise limits.past("digits", f"at most {most:,} digits can be given, not {digits:,}")
    return math.ceil(digits * math.log2(10))


def _balls(expr: Expr, bits: int) -> Iterator[Ball]:
    """Balls at rising precision, the first meant to have `bits` right bits and some to spare."""
    working = bits + _GUARD_BITS
    yield (value := estimate(expr, working))
    inside = parts(expr)
    spare = next(n for kinds, n in _SPARE_BITS if any(isinstance(e, kinds) for e in inside))
    if not any(isinstance(e, fn.Binder) for e in inside):
        # Long rationals can cancel to their full length.
        spare += 2 * max(
            (max(abs(e.p), e.q).bit_length() for e in inside if e.is_Rational), default=0
        )
    last, step = working + spare, 16
    while working < last:
        known = value.rel_accuracy_bits() if value.is_finite() else 0
        working = min(last, working + (max(0, bits - known) + step if known > 0 else working))
        step *= 3
        yield (value := estimate(expr, working))


def _has_bits(value: Ball, bits: int) -> bool:
    return bool(value.is_finite() and (value.is_exact() or value.rel_accuracy_bits() > bits))


def _round_zero(value: Ball) -> bool:
    return bool(value.is_finite() and value.contains(0))


def _accurate(expr: Expr, bits: int) -> Ball:
    """A ball with that many right bits, or the last one tried."""
    with time_limit():
        for attempt, value in enumerate(_balls(expr, bits)):
            if infinite(value) or _has_bits(value, bits):
                break
            if attempt == 1 and (number := rational(expr, {})) is not None:
                with precision(bits + _GUARD_BITS):
                    return arb(number)
    return value


def _refusal(value: Ball, digits: int) -> Unsupported:
    if not value.is_finite():
        return Unsupported(
            "The value has no digits that can be vouched for: it may be undefined or not real.",
            "Look for a division by zero, a root or logarithm of a negative number, "
            "or an equation with no solution.",
        )
    if _round_zero(value) and (exponent := _exponent(value.abs_upper()) + 2) < 0:
        return NearZero(
            f"The value cannot be told from 0: its size is below 1e{fmpz(exponent)}.", exponent
        )
    return Unsupported(f"The value could not be settled to {digits} digits.", "Ask for fewer.")


def _exponent(size: Ball) -> int:
    """floor(log10(size)), or one less if size is very near a power of ten."""
    with precision(80 + 2 * magnitude(size).bit_length()):
        return int(size.log_base(10).lower().floor().unique_fmpz())


def _exact_text(number: Exact, digits: int) -> str:
    if number == 0:
        return "0"
    with precision(80):
        exponent = _exponent(abs(arb(number)))
    while True:
        scaled = abs(number) * fmpq(10) ** (digits - 1 - exponent)
        if scaled < fmpz(10) ** digits:
            return _text(number < 0, (scaled + fmpq(1, 2)).floor(), exponent, digits)
        exponent += 1


def _ball_text(value: Ball, digits: int) -> str | None:
    """The text to which the whole ball rounds, if there is one."""
    if value.is_zero():
        return "0"
    if not sign_of(value):
        return None
    bits = max(value.bits(), 4 * digits) + 64
    if value.is_exact() and abs(magnitude(value)) < 1 << 16:
        return _exact_text(value.fmpq(), digits)
    with precision(bits + magnitude(value).bit_length()):
        lowest = _exponent(value.abs_lower())
        for exponent in (lowest, lowest + 1):
            scaled = abs(value) * arb(10) ** (digits - 1 - exponent) + 0.5
            whole = scaled.lower().floor().unique_fmpz() if scaled < 10 ** (digits + 2) else None
            if whole is None or not scaled < whole + 1:
                return None
            if whole <= fmpz(10) ** digits:
                return _text(value < 0, whole, exponent, digits)
    return None


def _text(negative: bool, whole: Exact, exponent: int, digits: int) -> str:
    figures = str(whole)
    if len(figures) > digits:  # 9.9996 became 10.000
        figures, exponent = figures[:digits], exponent + 1
    suffix = ""
    if not -4 <= exponent < digits:
        suffix, exponent = f"e{'+' if exponent > 0 else ''}{fmpz(exponent)}", 0
    if exponent < 0:
        figures, exponent = "0" * -exponent + figures, 0
    body = f"{figures[: exponent + 1]}.{figures[exponent + 1 :]}".rstrip(".")
    return f"{'-' if negative else ''}{body}{suffix}"
