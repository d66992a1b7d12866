"""Rigorous integration in one dimension.

The worst panel is always taken next. It is bounded by the ball of the integrand over it, or by
Gauss-Legendre quadrature with the error bound that follows from a complex ball round it (Petras'
method), or else it is split. A panel that reaches a singular or infinite end is bounded by a germ.
"""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from flint import acb, arb, ctx, fmpq

from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import (
    INFINITY,
    NAN,
    ONE,
    ZERO,
    Ball,
    RealFunction,
    magnitude,
    precision,
    two_to,
)
from symbayes.kernel.clock import tick
from symbayes.kernel.functions import Expr
from symbayes.solvers.quadrature.errors import NotConvergent, Unsettled
from symbayes.solvers.quadrature.germs import Germ, Germs, NoBound
from symbayes.solvers.quadrature.scope import FastScope
from symbayes.solvers.quadrature.shapes import parts

_ELLIPSES = (2.5, 5, 12, 50)
_SPARE_BITS = 48
_MAX_SPLITS = 12_000
_MAX_WORK = 200_000  # splits times the size of the integrand


@dataclass(frozen=True)
class Ray:
    """The integrand as a function of the distance s from an end of its interval."""

    scope: FastScope
    body: Expr
    s: Expr
    f: RealFunction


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


@lru_cache(maxsize=256)
def _rule(degree: int, bits: int) -> list[tuple[Ball, Ball]]:
    """The positive nodes, with their weights, of the rule of an even degree."""
    with precision(bits):
        return [arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)]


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
        """Settle the panel by one rule, if one of modest degree is sure to be good enough."""
        f, half = panel.ray.f, (panel.high - panel.low) / 2
        centre = panel.low + half
        plans: list[tuple[int, Ball]] = []
        for rho in map(arb, _ELLIPSES):
            across, up = half * (rho + 1 / rho) / 2, half * (rho - 1 / rho) / 2
            top = f(acb(centre + ar.plus_or_minus(across), ar.plus_or_minus(up)))
            if not top.is_finite():
                break
            if not plans:
                scale = self.mass.max((f(centre) * half).abs_lower())
                allowed = scale * two_to(-self.bits - 8)
            # The error of the rule of degree n is at most this over rho^(2n).
            error = top.abs_upper() * half * 64 * rho / (15 * (rho - 1))
            need = max(0, magnitude(error) + 1 - magnitude(allowed)) / (2 * math.log2(float(rho)))
            if need > 2 * self.bits + 40 or (plans and need >= plans[-1][0]):
                break
            grain = 2 << max(0, int(need).bit_length() - 4)
            degree = (int(need) // grain + 1) * grain
            plans.append((degree, error / rho ** (2 * degree)))
        if not plans or plans[-1][0] > self.bits // 2 + 24:
            return False
        degree, error = plans[-1]
        value = self._apply(panel, degree)
        if not value.is_finite() or error > (self.mass + value.abs_upper()) * two_to(
            -self.bits - 3
        ):
            return False
        value += ar.plus_or_minus(error)
        self.settled += value
        self.mass = self.mass.max(value.abs_lower()).max(self.settled.abs_lower())
        return True

    def _apply(self, panel: _Panel, degree: int) -> Ball:
        """The sum of the rule. The precision is raised, for good, if rounding spoils it."""
        before = None
        while True:
            f, half = panel.ray.f, (panel.high - panel.low) / 2
            centre = panel.low + half
            total = size = ZERO
            for node, weight in _rule(degree, ctx.prec):
                a, b = f(centre - half * node), f(centre + half * node)
                total += weight * (a + b)
                size += weight * (abs(a) + abs(b))
            total *= half
            if total.rad() <= (self.mass + size * half) * two_to(-self.bits - 4):
                return total
            if before is not None and not total.rad() * 256 < before:
                self.may_sharpen = False  # the blur comes from outside
            if not self.may_sharpen or ctx.prec > 16 * self.bits:
                return total
            before, ctx.prec = total.rad(), 2 * ctx.prec
