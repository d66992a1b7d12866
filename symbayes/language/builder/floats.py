"""The number that a float means: `0.1 + 0.2` is 0.3, and Python's `1 / 3` is a third."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import floor, isfinite, isqrt, log10
from sys import float_info
from typing import Any

DOUBLE = 53  # the bits of Python's own float
_BITS = {2: 11, 4: 24}  # of NumPy's narrower floats, by their size in bytes
_ONE_ROUNDING = 2  # the error that is allowed, in units of the last place
_MANY_ROUNDINGS = 48
_ALMOST = 15 / 16  # so that 1 - 2**-30 is not taken for 1
_BY_CHANCE = 1e-4  # how seldom a float at random may pass for a simple number


def bits_of(value: Any) -> int:
    return _BITS.get(getattr(value, "itemsize", 8), DOUBLE)


def meant(value: Any, scale: float = 0) -> str | Fraction:
    """A decimal numeral or a fraction. A float that is near nothing simple means what it prints.

    `scale` is the size of the numbers that it was computed from, if they are known to be larger.

    >>> meant(1 - 0.9), meant(5 / 6), meant(0.333333)
    ('0.1', Fraction(5, 6), '0.333333')
    """
    text, bits = str(value), bits_of(value)
    if not isfinite(value):
        return text
    held = (bits - 1) * 3 // 10  # a numeral of so many digits prints as it was typed
    digits, short = len(Decimal(text).normalize().as_tuple().digits), 2 * held // 3
    if digits <= short and not scale:
        return text
    number, roundings = float(value), _MANY_ROUNDINGS if digits > held or scale else _ONE_ROUNDING
    error = max(abs(number), scale) / 2 ** (bits - 1) * roundings
    if abs(number) <= error:
        return "0"
    simple = _simple(number, error)
    # A difference such as 1 - 0.9999 has the error of its parts, and its low bits are zero.
    last_bit = 1 / number.as_integer_ratio()[1]
    if simple is None and error < last_bit < min(1, abs(number) * _BY_CHANCE):
        simple = _simple(number, last_bit * _ALMOST)
    return simple or text


def _simple(number: float, error: float) -> str | Fraction | None:
    """A decimal or a fraction within the error, and too short to be there by chance."""
    if error < float_info.min:
        return None
    digits = floor(log10(_BY_CHANCE * abs(number) / error)) + 1
    if digits > 0 and abs((rounded := float(f"{number:.{digits}g}")) - number) <= error:
        return repr(rounded)
    near = Fraction(number).limit_denominator(isqrt(int(_BY_CHANCE / error)) or 1)
    return near if near.denominator > 1 and abs(float(near) - number) <= error else None


def grid_scale(values: Sequence[Any]) -> float:
    """The size of the largest, if the floats are evenly spaced, and otherwise 0.

    Each point of a grid has an error of that size: `numpy.arange(-1, 1, 0.1)` has -2e-16 for 0.
    """
    if len(values) < 3 or not all(isinstance(x, float) and isfinite(x) for x in values):
        return 0
    scale, step = max(map(abs, values)), (values[-1] - values[0]) / (len(values) - 1)
    error = scale * _MANY_ROUNDINGS / 2 ** (DOUBLE - 1)
    is_even = all(abs(values[0] + k * step - x) <= error for k, x in enumerate(values))
    return float(scale) if is_even and error < abs(step) * _BY_CHANCE else 0


def is_rounding_error(gap: Fraction) -> bool:
    """Whether floats that miss 1 by so much could be meant to sum to it."""
    return abs(gap) <= Fraction(_MANY_ROUNDINGS, 2 ** (DOUBLE - 1))
