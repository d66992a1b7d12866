"""Integration by agreement, for nested integrals and for those that balls cannot bound.

The line is centred and scaled on the main peak and stretched double-exponentially, so that each
halving of the trapezoid rule's step about doubles the right digits. No credit is taken for that:
two successive sums must agree to the full accuracy, and the finer is returned with four times their
difference as its radius. The nodes must also predict the integrand at every peak and hint, or the
line is split there. This is strong evidence, and not proof.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx

from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import ZERO, Ball, magnitude, precision, two_to
from symbayes.kernel.clock import tick
from symbayes.solvers.quadrature.errors import Unsettled
from symbayes.solvers.quadrature.lines import ROUGH_BITS, MappedInterval, Probes, RoughPeak

NODE_BITS = 84  # spare bits in the positions of the nodes

_MAX_REACH = 40
_MAX_SPLITS = 80
_MAX_FAILURES = 5  # splits of one stretch at which the rule did not settle


class _Split(NamedTuple):
    u: Ball
    is_failure: bool = True  # False if the line is only cut between two peaks


def integrate(lines: list[MappedInterval], hints: list[Ball], bits: int) -> Ball:
    """The sum of the integrals over the lines, to `bits` bits of that of their sizes."""
    total = mass = ZERO
    waiting = [(line, 0) for line in reversed(lines)]
    for _ in range(len(lines) + 2 * _MAX_SPLITS):
        line, failures = waiting.pop()
        inside = [line.coordinate(x) for x in hints if line.low < x < line.high]
        probes = Probes(line, inside, bits)
        peaks = sorted(probes.peaks(), key=lambda p: p.mass, reverse=True)
        if peaks:
            mass = mass.max(peaks[0].mass).mid()
            peaks[1:] = [p for p in peaks[1:] if p.mass > mass * two_to(-bits - 10)]
            result = _attempt(probes, peaks, inside, bits, mass)
            if isinstance(result, _Split):
                if failures > _MAX_FAILURES:
                    break
                hints = hints + [line.point(p.top) for p in peaks]
                halves = line.split(line.point(result.u))
                waiting += [(half, failures + result.is_failure) for half in halves]
                continue
            total += result
        elif not probes.all_zero:
            if probes.failure is not None:
                raise probes.failure
            return ar.NAN
        if not waiting:
            return total
    raise Unsettled(
        "An integral does not settle: it may not converge, or its integrand may be too rough."
    )


def _attempt(
    probes: Probes, peaks: list[RoughPeak], hints: list[Ball], bits: int, mass: Ball
) -> Ball:
    """The integral over the probes' line, or a `_Split`. The first peak is the main one."""
    main, *others = peaks
    for peak in others:
        if _apart(peak, main):
            return _Split(probes.valley(main.top, peak.top), is_failure=False)
    return _Rule(probes, main, bits, mass).run(hints + [peak.top for peak in others])


def _apart(a: RoughPeak, b: RoughPeak) -> bool:
    """Whether one set of nodes would serve these two peaks badly."""
    return bool(abs(a.centre - b.centre) + a.width + b.width > 64 * a.width.min(b.width))


@lru_cache(maxsize=1 << 14)
def _node(v: float, k: int, bits: int) -> tuple[Ball, Ball]:
    """sinh(k sinh(v / k)) and its derivative."""
    with precision(bits):
        sinh, cosh = (arb(v) / k).sinh_cosh()
        position, slope = (k * sinh).sinh_cosh()
        return position, slope * cosh


class _Rule:
    """The trapezoid rule in v, where u = centre + scale sinh(k sinh(v / k))."""

    def __init__(self, probes: Probes, peak: RoughPeak, bits: int, mass: Ball) -> None:
        self.line, self.bits, self.mass = probes.line, bits, mass
        self.centre = peak.centre
        # The choice of scale and k bears on the cost alone.
        if not self.line.whole:  # in logs, a sum such as 1 + x turns its corner within a few units
            self.scale, self.k = (2 * peak.width).min(4), 8
        elif probes.heavy_tailed(peak):
            self.scale, self.k = peak.width / 2, 3
        else:
            self.scale, self.k = 2 * peak.width, 4
        self.allowed = mass * two_to(-bits - 4)  # the error of one term
        self.cut_off = ZERO  # the size of what lies beyond the last nodes
        self.node_bits = (ctx.prec + 63) // 64 * 64

    def _u(self, v: float) -> Ball:
        return (self.centre + self.scale * _node(v, self.k, self.node_bits)[0]).mid()

    def _term(self, v: float, expected: Ball) -> Ball:
        """The term at v, with only as many bits as a term of the expected size needs."""
        position, slope = _node(v, self.k, self.node_bits)
        weight = self.scale * slope
        bits = min(
            self.bits + 4, max(ROUGH_BITS, magnitude(expected) - magnitude(self.allowed) + 2)
        )
        u, allowed = (self.centre + self.scale * position).mid(), self.allowed / weight
        value = self.line.value(u, bits, allowed)
        if bits < self.bits and not value.rad() <= allowed:
            value = self.line.value(u, self.bits + 4, allowed)
        if not value.is_finite():
            where = self.line.point(u).str(6, radius=False)
            raise Unsettled(f"An integrand is undefined, or too hard to evaluate, near {where}.")
        return value * weight

    def _negligible(self, term: Ball) -> bool:
        return bool(
            term.abs_lower() <= self.allowed and abs(term.mid()) <= self.allowed + term.rad()
        )

    def _walk(self, step: int, beyond: float, start: Ball) -> list[Ball]:
        """The terms at whole v on one side, until they have died away."""
        terms = [start]
        for k in range(1, _MAX_REACH):
            tick("integrating")
            terms.append(self._term(step * k, 4 * terms[-1]))
            if k <= beyond or not self._negligible(terms[-1]):
                continue
            check = self._term(step * (k + 0.375), terms[-1])  # in case that was a chance zero
            if self._negligible(check) and abs(check) < self.mass:
                self.cut_off += abs(check) + abs(terms[-1])
                return terms[1:]
        raise Unsettled("An integral does not seem to converge.")

    def _witnesses(self, us: list[Ball]) -> list[tuple[float, Ball]]:
        found = []
        for u in us:
            v = float(self.k * (((u - self.centre) / self.scale).asinh() / self.k).asinh())
            rough = self._term(v, ZERO if self.line.nested else self.mass)
            if not self._negligible(rough):
                found.append((v, rough))
        return found

    def run(self, us: list[Ball]) -> Ball:
        """The integral, or a `_Split` that says where the line should be cut."""
        witnesses = self._witnesses(us)
        places = [0.0, *(v for v, _ in witnesses)]
        middle = self._term(0, 8 * self.mass)
        left, right = self._walk(-1, -min(places), middle), self._walk(1, max(places), middle)
        terms, first, step = [*reversed(left), middle, *right], -float(len(left)), 1.0
        total, change = sum(terms, ZERO), ar.INFINITY
        for level in range(1, 7 + (self.bits // 32).bit_length()):
            step /= 2
            finer = terms[:1]
            for i in range(1, len(terms)):
                tick("integrating")
                expected = abs(terms[i - 1]) + abs(terms[i])
                finer += [self._term(first + (2 * i - 1) * step, expected), terms[i]]
            terms, before, earlier = finer, total, change
            total = sum(terms, ZERO) * step
            change = abs(total.mid() - before.mid())
            size = self.mass.max(sum(abs(t.mid()) for t in terms) * step)
            noise = total.rad() + before.rad()
            tolerance = size * two_to(-self.bits) + noise
            worst = None
            if (
                level > 1
                and change < tolerance
                and earlier < size * two_to(-self.bits // 4) + noise
            ):
                worst = self._surprise(terms, first, step, witnesses, size, tolerance)
                if worst is None:
                    return total + ar.plus_or_minus(4 * change + self.cut_off + self.allowed)
            # Keep one negligible term beyond those that count, at each end.
            while first + step < min(places) and all(map(self._negligible, terms[:2])):
                terms, first = terms[1:], first + step
            while first + (len(terms) - 2) * step > max(places) and all(
                map(self._negligible, terms[-2:])
            ):
                terms.pop()
        if worst is None:
            worst = first + step * _roughest([float(t.mid() / size) for t in terms])
        return _Split(self._u(worst))

    def _surprise(
        self,
        terms: list[Ball],
        first: float,
        step: float,
        witnesses: list[tuple[float, Ball]],
        size: Ball,
        tolerance: Ball,
    ) -> float | None:
        """A witness whose value is not what interpolation between the nodes predicts."""
        if not witnesses:
            return None
        values = [float(t.mid() / size) * (-1) ** k for k, t in enumerate(terms)]
        for v, term in witnesses:
            at = (v - first) / step
            if abs(at - round(at)) < 1e-14:
                continue
            wave = math.sin(math.pi * (at - round(at))) * (-1) ** round(at) / math.pi
            predicted = wave * sum(value / (at - k) for k, value in enumerate(values))
            if abs(term - size * predicted) > 256 * tolerance + size * 1e-11:
                return v
        return None


def _roughest(values: list[float]) -> float:
    """The position of the largest eighth difference."""
    for _ in range(8):
        values = [b - a for a, b in zip([0.0, *values], [*values, 0.0], strict=True)]
    return max(range(len(values)), key=lambda i: abs(values[i])) - 4.0
