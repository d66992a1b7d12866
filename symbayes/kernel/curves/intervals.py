"""Open intervals with exact ends, which may be infinite.

A ball cannot say "positive, and as large as you like", so it cannot bound a function on a tail.
Every operation rounds outwards, at flint's current precision.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from symbayes.kernel.balls.arithmetic import INFINITY, ONE, ZERO, Ball, infinite, sign_of, two_to
from symbayes.kernel.balls.signs import ball
from symbayes.kernel.functions import Expr, Gamma
from symbayes.kernel.operators.record import RealFunction

BITS = 128
_JUST_BELOW_ZERO = -two_to(-4096)


class Unbounded(Exception):
    """The function may be undefined somewhere in the interval, or no bound on it is known."""


def _rounded(value: Ball, side: int) -> Ball:
    """An exact bound on the ball, above (side 1) or below: a strict one, unless it is exact."""
    if value.is_exact():
        return value
    if not value.is_finite():
        return side * INFINITY
    return (value + value.rad()).upper() if side > 0 else (value - value.rad()).lower()


@cache
def _bound(value: Expr) -> Ball:
    return ball(value, BITS)


def _times(a: Ball, b: Ball) -> Ball:
    if infinite(a) or infinite(b):
        side = (sign_of(a) or 0) * (sign_of(b) or 0)
        return side * INFINITY if side else ZERO
    return a * b


@dataclass(frozen=True, slots=True)
class Interval:
    """The numbers strictly between `low` and `high`; or, if those are equal, that one number."""

    low: Ball
    high: Ball

    @staticmethod
    def between(*values: Ball) -> Interval:
        """From the least of these balls to the greatest."""
        return Interval(min(_rounded(v, -1) for v in values), max(_rounded(v, 1) for v in values))

    @staticmethod
    def holding(value: Ball) -> Interval:
        if not (value.is_finite() or infinite(value)):
            raise Unbounded
        return Interval.between(value)

    @property
    def sign(self) -> int | None:
        if self.low == self.high:
            return sign_of(self.low)
        return 1 if self.low >= 0 else -1 if self.high <= 0 else None

    def hull(self, other: Interval) -> Interval:
        """All that lies strictly between a number of this interval and one of the other."""
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def meet(self, other: Interval) -> Interval:
        """What two bounds on one value have in common."""
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __add__(self, other: Interval) -> Interval:
        return Interval(_rounded(self.low + other.low, -1), _rounded(self.high + other.high, 1))

    def __mul__(self, other: Interval) -> Interval:
        corners = (_times(a, b) for a in (self.low, self.high) for b in (other.low, other.high))
        return Interval.between(*corners)

    def __pow__(self, exponent: int) -> Interval:
        if exponent < 0:
            if not (side := self.sign):
                raise Unbounded
            return self.through(lambda v: 1 / v if v != 0 else side * INFINITY) ** -exponent

        def raised(value: Ball) -> Ball:
            if infinite(value):
                return value if exponent % 2 else INFINITY
            return value**exponent

        found = self.through(raised)
        is_folded = exponent % 2 == 0 and self.sign is None
        return Interval(_JUST_BELOW_ZERO, found.high) if is_folded else found

    def through(self, function: Callable[[Ball], Ball]) -> Interval:
        """The image under a strictly monotonic function."""
        return Interval.between(function(self.low), function(self.high))

    def on_positives(self, function: Callable[[Ball], Ball], at_zero: Ball, far: Ball) -> Interval:
        """The same, for a function of a positive number with these limits at 0 and infinity."""
        if self.sign != 1:
            raise Unbounded
        return self.through(lambda v: at_zero if v == 0 else far if infinite(v) else function(v))

    def under(self, record: RealFunction, *parameters: Ball) -> Interval:
        """The image under a function of its last argument, whose domain is all or the positives."""
        function = partial(record.ball, *parameters)
        if record.node is Gamma:  # it falls to 0.8856 at 1.4616, and then rises
            found = self.on_positives(function, INFINITY, INFINITY)
            return (
                found if self.high < 1.46 or self.low > 1.47 else Interval(ONE * 7 / 8, found.high)
            )
        if record.image is None or record.is_step or (record.domain and not record.directions):
            raise Unbounded
        bounds = list(map(_bound, record.image))
        if not record.directions:  # it swings between its bounds, and may reach them
            if infinite(self.low) or infinite(self.high):
                return Interval.between(bounds[0].union(bounds[1]))
            return Interval.holding(function(self.low.union(self.high)))
        first, last = bounds if record.directions[-1] > 0 else reversed(bounds)
        if record.domain:
            found = self.on_positives(function, first, last)
        else:
            found = self.through(
                lambda v: {-1: first, 1: last}[k] if (k := infinite(v)) else function(v)
            )
        return found.meet(Interval.between(*bounds))
