"""An integral over an interval, rewritten as one over the whole line, and its peaks there."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, ctx

from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import (
    INTEGRAL_SLACK,
    NAN,
    ONE,
    ZERO,
    Ball,
    BallFunction,
    two_to,
)
from symbayes.kernel.clock import tick
from symbayes.solvers.quadrature.errors import Unsettled

ROUGH_BITS = 12

_SHOULDER = arb(0.125)  # a peak is as wide as the stretch above this share of its height
_MAX_PEAKS = 64
_MAX_STEP_BOXES = 20_000


@dataclass(frozen=True)
class MappedInterval:
    """An interval in a coordinate u that runs over all the reals.

    u is the log odds of the position in a finite interval, the log of the distance from the end of
    a half-line, and x itself on the whole line. Beside a finite end the integrand is a function of
    the distance from that end, which may be far below the precision of x.
    """

    low: Ball
    high: Ball
    f: BallFunction
    from_low: BallFunction | None
    from_high: BallFunction | None
    nested: bool  # each value of the integrand is itself a long computation

    @property
    def whole(self) -> bool:
        return self.from_low is None and self.from_high is None

    def _place(self, u: Ball) -> tuple[BallFunction, Ball, Ball]:
        """The form of the integrand to use at u, its argument, and dx/du."""
        if self.from_low and self.from_high:
            odds = (-abs(u)).exp()
            s = (self.high - self.low) * odds / (1 + odds)
            return self.from_low if u < 0 else self.from_high, s, s / (1 + odds)
        if side := self.from_low or self.from_high:
            s = u.exp()
            return side, s, s
        return self.f, u, ONE

    def point(self, u: Ball) -> Ball:
        side, s, _ = self._place(u)
        x = s if self.whole else self.low + s if side is self.from_low else self.high - s
        return x.mid()

    def coordinate(self, x: Ball) -> Ball:
        if self.from_low and self.from_high:
            return ((x - self.low) / (self.high - x)).log().mid()
        return x.mid() if self.whole else abs(x - self.end).log().mid()

    @property
    def end(self) -> Ball:
        return self.low if self.from_low else self.high

    def split(self, x: Ball) -> tuple[MappedInterval, MappedInterval]:
        f = self.f
        return (
            MappedInterval(self.low, x, f, self.from_low, _offset(f, x, -1), self.nested),
            MappedInterval(x, self.high, f, _offset(f, x, 1), self.from_high, self.nested),
        )

    def value(self, u: Ball, bits: int, allowed: Ball) -> Ball:
        """The integrand in u, to `bits` bits or within `allowed`, if more precision can do it."""
        side, s, slope = self._place(u)
        s, outer = s.mid(), ctx.prec
        working = bits + INTEGRAL_SLACK + 4
        best = NAN
        try:
            for _ in range(3 if self.nested else 6):
                ctx.prec = working
                value = side(s) * slope
                if value.is_finite():
                    if value.rad() <= allowed or value.rel_accuracy_bits() >= bits:
                        return value
                    if ar.sign_of(best) and not 4 * value.rad() < best.rad():
                        return value  # the blur comes from outside
                    best = value
                working += working // 2 if self.nested else working
        finally:
            ctx.prec = outer
        return best


def _offset(f: BallFunction, x: Ball, step: int) -> BallFunction:
    def shifted(s: Ball) -> Ball:
        working = ctx.prec
        ctx.prec += min(4096, max(0, ar.magnitude(x) - ar.magnitude(s))) + x.bits()
        point = x + step * s
        ctx.prec = working
        return f(point)

    return shifted


def jumps(line: MappedInterval, step: BallFunction) -> list[Ball]:
    """The points at which a step function jumps, found by ruling out the rest of the line."""
    reach = arb(ctx.prec // 2)
    position: BallFunction = (lambda u: u.sinh().mid()) if line.whole else line.point
    found: list[tuple[Ball, Ball]] = []
    stack = [(-reach, reach)]
    for _ in range(_MAX_STEP_BOXES):
        if not stack:
            return [position((a + b) / 2) for a, b in found if -reach < a and b < reach]
        a, b = stack.pop()
        x = position(a).union(position(b))
        if (value := step(x)).is_finite() and value.is_exact():
            continue
        if b - a > two_to(24 - ctx.prec) and x.rel_accuracy_bits() < ctx.prec - 16:
            middle = ((a + b) / 2).mid()
            stack += [(middle, b), (a, middle)]
        elif found and a - found[-1][1] <= 64 * (b - a):
            found[-1] = found[-1][0], b
        else:
            found.append((a, b))
    raise Unsettled("The jumps of an integrand could not be located.")


class RoughPeak(NamedTuple):
    top: Ball
    centre: Ball
    width: Ball  # half the distance between its shoulders, or less if one side is much steeper
    mass: Ball  # a rough and low estimate of the area


class Probes:
    """Rough heights of the integrand, at probes on every scale and up each local maximum.

    Balls do not underflow, so the slope of a far tail still points to a narrow peak.
    """

    def __init__(self, line: MappedInterval, hints: list[Ball], bits: int) -> None:
        self.line = line
        self.finest = two_to(bits + 4 - ctx.prec)  # the narrowest peak that nodes can be set on
        self.us: list[Ball] = []
        self.heights: list[Ball] = []
        self.all_zero = True
        self.failure: Unsettled | None = None
        scales = [1, 4, 32, 1 << 10, 1 << 20] if line.whole else [1, 2, 4, 8, 16, 32]
        if not line.nested:
            scales.append(1 << 60 if line.whole else 128)
        for u in (ZERO, *hints, *(arb(side * s) for s in scales for side in (1, -1))):
            self._probe(u)

    def _probe(self, u: Ball) -> bool:
        tick("integrating")
        index = bisect_left(self.us, u)
        if index < len(self.us) and self.us[index] == u:
            return False
        try:
            value = self.line.value(u, ROUGH_BITS, ZERO)
        except Unsettled as error:
            self.failure, value = error, NAN
        self.all_zero = self.all_zero and value.is_zero()
        if not value.is_finite():
            return False
        self.us.insert(index, u)
        self.heights.insert(index, abs(value.mid()) if ar.sign_of(value) else ZERO)
        return True

    def peaks(self) -> list[RoughPeak]:
        padded = [ZERO, *self.heights, ZERO]
        tops = [
            (height, u)
            for u, before, height, after in zip(
                self.us, padded, padded[1:], padded[2:], strict=False
            )
            if before < height >= after
        ]
        if len(tops) > _MAX_PEAKS:
            raise Unsettled("An integrand has too many peaks.")
        found: list[RoughPeak] = []
        for _, u in sorted(tops, reverse=True):
            if not any(abs(u - peak.centre) < peak.width for peak in found):
                found.append(self._climb(u))
        return found

    def heavy_tailed(self, peak: RoughPeak) -> bool:
        """Whether the integrand falls no faster than a modest power of the distance."""
        height = self.heights[bisect_left(self.us, peak.top)]
        ends = [(peak.width / abs(self.us[i] - peak.top), self.heights[i]) for i in (0, -1)]
        return any(near < 0.001 and far > height * near**16 for near, far in ends)

    def valley(self, a: Ball, b: Ball) -> Ball:
        """The lowest probe between two peaks."""
        low, high = sorted((a, b))
        between = [(h, u) for u, h in zip(self.us, self.heights, strict=True) if low < u < high]
        return min(between)[1] if between else ((a + b) / 2).mid()

    def _climb(self, top: Ball) -> RoughPeak:
        us, heights = self.us, self.heights
        for _ in range(600):
            i = bisect_left(us, top)
            left, right = self._shoulder(i, -1), self._shoulder(i, 1)
            best = max(range(left, right + 1), key=heights.__getitem__)
            if heights[best] > heights[i]:
                top = us[best]
                continue
            wanted = [
                u for u in (self._next(i, left, -1), self._next(i, right, 1)) if u is not None
            ]
            if not wanted:
                a, b = (us[left - 1] + us[left]) / 2, (us[right] + us[right + 1]) / 2
                mass, steep = (heights[i] * (b - a) / 8).mid(), min(top - a, b - top)
                if b - a > 4 * steep:
                    return RoughPeak(top, top, steep.mid(), mass)
                return RoughPeak(top, ((a + b) / 2).mid(), ((b - a) / 2).mid(), mass)
            u = max(wanted, key=lambda u: abs(u - top).mid())
            finest = self.finest * (abs(top) if self.line.whole else abs(top) + 1)
            if abs(u - top) < finest:
                raise Unsettled("An integrand has a spike or a pole too narrow to be resolved.")
            if abs(u) > two_to(400 if self.line.whole else 40) or not self._probe(u):
                break
        raise self.failure or Unsettled("An integral does not seem to converge.")

    def _shoulder(self, i: int, step: int) -> int:
        """The last probe on one side that is still high on the peak."""
        level = self.heights[i] * _SHOULDER
        while 0 <= i + step < len(self.us) and self.heights[i + step] > level:
            i += step
        return i

    def _next(self, i: int, shoulder: int, step: int) -> Ball | None:
        """Where to probe to place a shoulder to within a factor of two, if it is not yet."""
        top, inside = self.us[i], self.us[shoulder]
        if not 0 <= shoulder + step < len(self.us):
            return (inside + step * (abs(inside) + 1) * (255 if self.line.whole else 3)).mid()
        near, far = inside - top, self.us[shoulder + step] - top
        return (top + ar.midpoint(near, far)).mid() if abs(far) > 2 * abs(near) else None
