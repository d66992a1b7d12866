"""Rigorous integration in one dimension.

The worst panel is always taken next. It is bounded by the ball of the integrand over it, or by
Arb's Gauss-Legendre quadrature, or else it is split. A panel that reaches a singular or infinite
end is bounded by a germ. The splitting is done here because `acb.integral` takes no such end, and
only halves a panel, where a tail has to be cut in geometric steps.
"""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass
from itertools import count

from flint import ctx, fmpq

from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import (
    INFINITY,
    NAN,
    ONE,
    ZERO,
    Ball,
    BallFunction,
    magnitude,
    precision,
    two_to,
)
from symbayes.kernel.balls.compiler import by_arb
from symbayes.kernel.clock import tick
from symbayes.kernel.functions import Expr
from symbayes.solvers.quadrature.errors import NotConvergent, Unsettled
from symbayes.solvers.quadrature.germs import Germ, Germs, NoBound
from symbayes.solvers.quadrature.scope import FastScope
from symbayes.solvers.quadrature.shapes import parts

_SPARE_BITS = 48
_BLUR = 256  # two radii within this factor of each other are taken to have one cause
_MAX_SPLITS = 12_000
_MAX_WORK = 200_000  # splits times the size of the integrand


@dataclass(frozen=True)
class Ray:
    """The integrand as a function of the distance s from an end of its interval."""

    scope: FastScope
    body: Expr
    s: Expr
    f: BallFunction


@dataclass(frozen=True)
class _Panel:
    ray: Ray
    low: Ball
    high: Ball
    value: Ball


def integrate(rays: list[tuple[Ray, Ball]], bits: int) -> Ball:
    """The sum of the integrals from 0 to each length, to `bits` bits of that of their sizes."""
    with precision(bits + _SPARE_BITS):
        return _Integration(bits).run(rays)


class _Integration:
    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.mass = ZERO  # a lower bound on the integral of |f|
        self.heap: list[tuple[float, int, _Panel]] = []
        self.order = count()
        self.settled = ZERO
        self.may_sharpen = True

    def run(self, rays: list[tuple[Ray, Ball]]) -> Ball:
        for ray, length in rays:
            if length.is_finite():
                self._add(ray, ZERO, length)
            else:
                self._add(ray, ZERO, ONE)
                self._add(ray, ONE, INFINITY)
        for _ in range(min(_MAX_SPLITS, 300 + _MAX_WORK // len(parts(rays[0][0].body)))):
            tick("integrating")
            if not self.heap or self._small(self.heap[0][2].value):
                return sum((panel.value for _, _, panel in self.heap), self.settled)
            panel = heapq.heappop(self.heap)[2]
            if not (panel.high.is_finite() and self._quadrature(panel)):
                self._split(panel)
        raise Unsettled("The integrand could not be bounded.")

    def _small(self, value: Ball) -> bool:
        allowed = self.mass * two_to(-self.bits - 1)
        return bool(value.is_finite() and value.rad() * len(self.heap) <= allowed)

    def _add(self, ray: Ray, low: Ball, high: Ball) -> None:
        value = ray.f(low.union(high)) * (high - low) if high.is_finite() else NAN
        if low.is_zero() or not high.is_finite():
            end = self._end(ray, high if low.is_zero() else low, not low.is_zero())
            if end.is_finite() and not (value.is_finite() and value.rad() < end.rad()):
                value = end
        if value.is_finite():
            self.mass = self.mass.max(value.abs_lower())
        rank = -magnitude(value.rad()) if value.is_finite() else -math.inf
        heapq.heappush(self.heap, (rank, -next(self.order), _Panel(ray, low, high, value)))

    @staticmethod
    def _end(ray: Ray, edge: Ball, at_infinity: bool) -> Ball:
        try:
            end = Germs(ray.scope, ray.s, edge, at_infinity)
            germ = end.times(end.of(ray.body), Germ(ONE, fmpq(-2 * at_infinity)))
            if end.diverges(germ):
                raise NotConvergent("An integral does not converge.")
            return end.integral(germ)
        except NoBound:
            return NAN

    def _split(self, panel: _Panel) -> None:
        low, high = panel.low, panel.high
        reach = 4 * self.bits + 400
        if low.is_zero() or not high.is_finite():
            size = magnitude(high if low.is_zero() else low)
            stride = 1 + abs(size) // 2
            cut = two_to(size - 1 - stride if low.is_zero() else size + stride)
            stuck = abs(magnitude(cut)) > reach and (size < 0) == low.is_zero()
        else:
            cut = ar.midpoint(low, high)
            stuck = not high - low > high * two_to(8 - ctx.prec)
            if not (stuck or panel.value.is_finite()):
                stuck = not panel.ray.f(cut).is_finite()
        if stuck:
            raise Unsettled("The integrand could not be bounded.")
        self._add(panel.ray, low, cut)
        self._add(panel.ray, cut, high)

    def _quadrature(self, panel: _Panel) -> bool:
        """Settle the panel by one Gauss-Legendre rule of Arb's, if one is good enough."""
        f, sample = panel.ray.f, self._sample(panel)
        if not (sample.is_finite() and panel.value.is_finite()):
            return False
        goal = (self.mass.max(sample.abs_lower()) * two_to(-self.bits - 8) + sample.rad()).upper()
        value = by_arb(
            f,
            panel.low,
            panel.high,
            abs_tol=goal,
            rel_tol=two_to(-self.bits - 8),
            deg_limit=2 * self.bits,
            depth_limit=1,  # no splitting
        )
        allowed = (self.mass + value.abs_lower()) * two_to(-self.bits - 3)
        if not value.rad() <= allowed + _BLUR * sample.rad():
            return False
        self.settled += value
        self.mass = self.mass.max(value.abs_lower()).max(self.settled.abs_lower())
        return True

    def _sample(self, panel: _Panel) -> Ball:
        """The midpoint rule. The precision is raised, for good, if rounding spoils it."""
        before = None
        while True:
            value = panel.ray.f((panel.low + panel.high) / 2) * (panel.high - panel.low)
            if not value.rad() > (self.mass + abs(value)) * two_to(-self.bits - 12):
                return value
            if before is not None and not value.rad() * _BLUR < before:
                self.may_sharpen = False  # the blur comes from outside
            if not self.may_sharpen or ctx.prec > 16 * self.bits:
                return value
            before, ctx.prec = value.rad(), 2 * ctx.prec
