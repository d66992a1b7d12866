"""Integrals: cut at known kinks and poles, then bounded rigorously or found by agreement."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import sympy
from flint import arb, ctx

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import INTEGRAL_SLACK, NAN, ZERO, Ball, precision
from symbayes.kernel.balls.compiler import Code, is_condition
from symbayes.kernel.balls.signs import integrals_and_series
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.solvers.quadrature import gauss, trapezoid
from symbayes.solvers.quadrature.errors import NotConvergent, Unsettled
from symbayes.solvers.quadrature.lines import MappedInterval, jumps
from symbayes.solvers.quadrature.scope import FastScope
from symbayes.solvers.quadrature.shapes import components, features, parts, shifted

MAX_INTEGRAL_DIGITS = 300

_MAX_BITS = MAX_INTEGRAL_DIGITS * 10 // 3 + 220  # with room for guard bits and cancellation
_RIGOROUS_BITS = 400


class _Mark(NamedTuple):
    expr: Expr
    value: Ball


def integral(scope: FastScope, expr: Expr) -> Code:
    body, x, low, high = expr.args
    factors = sympy.Mul.make_args(body)
    fixed = [f for f in factors if x not in symbols_in(f)]
    varying = sympy.Mul(*(f for f in factors if x in symbols_in(f)), evaluate=False)
    if body == 0:
        return lambda: ZERO
    # Constant factors move out, unless a false condition inside may excuse an undefined one.
    if fixed and body != 1 and not any(map(is_condition, sympy.Mul.make_args(varying))):
        return scope.compile(sympy.Mul(*fixed, fn.Integral(varying, x, low, high), evaluate=False))
    integrand = _Integrand(scope, body, x)
    start, stop = scope.compile(low), scope.compile(high)

    def run() -> Ball:
        bits = max(8, ctx.prec - INTEGRAL_SLACK)
        if bits > _MAX_BITS:
            raise Unsupported(f"An integral can be given to {MAX_INTEGRAL_DIGITS} digits at most.")
        with precision(bits + trapezoid.NODE_BITS):
            a, b = _Mark(low, start()), _Mark(high, stop())
            if a.value < b.value:
                return integrand.over(a, b, bits)
            if b.value < a.value:
                return -integrand.over(b, a, bits)
            if a.value == b.value or low == high:
                return ZERO
            return (b.value - a.value) * integrand.f(a.value.union(b.value))

    return run


def _is_long(e: Expr) -> bool:
    """Whether this is found by a search or a limit, and so has no value on a wide complex ball."""
    return e.func is fn.Root or e in integrals_and_series(e)


class _Integrand:
    def __init__(self, scope: FastScope, body: Expr, x: Expr) -> None:
        self.scope, self.body, self.x = scope, body, x
        self.f = scope.integrand(body, x)
        self.features = features(body, x)
        self.cuts = [(cut, scope.compile(cut)) for cut in self.features.cuts]
        self.hints = [scope.compile(hint) for hint in self.features.hints]
        self.steps = [scope.function(step, x) for step in self.features.steps]
        self.nested = any(_is_long(e) and x in symbols_in(e) for e in parts(body))
        self.rigorous = not self.nested and not scope.in_integrand
        self._rays: dict[tuple[Expr, int], gauss.Ray] = {}

    @cached_property
    def components(self) -> list[_Integrand]:
        terms = components(self.body, self.x)
        return [self] if len(terms) == 1 else [_Integrand(self.scope, t, self.x) for t in terms]

    def over(self, low: _Mark, high: _Mark, bits: int) -> Ball:
        if self.rigorous and bits <= _RIGOROUS_BITS:
            try:
                return gauss.integrate(self._halves(low, high), bits)
            except NotConvergent:
                raise
            except Unsettled:
                self.rigorous = False
        elif self.rigorous:  # only for what it proves about convergence
            self.over(low, high, 30)
        return sum(part._by_agreement(low, high, bits) for part in self.components)

    def _ray(self, origin: Expr, step: int) -> gauss.Ray:
        if (origin, step) not in self._rays:
            s = sympy.Dummy()
            body = shifted(self.body, self.x, origin, step, s)
            f = self.scope.integrand(body, s)
            self._rays[origin, step] = gauss.Ray(self.scope, body, s, f)
        return self._rays[origin, step]

    def _marks(self, low: _Mark, high: _Mark) -> list[_Mark]:
        marks = [_Mark(cut, code()) for cut, code in self.cuts]
        inside = [m for m in marks if m.value.is_finite() and low.value < m.value < high.value]
        kept = [low]
        for mark in sorted(inside, key=lambda m: m.value.mid()):
            if mark.value > kept[-1].value:
                kept.append(mark)
        return [*kept, high]

    def _halves(self, low: _Mark, high: _Mark) -> list[tuple[gauss.Ray, Ball]]:
        marks = self._marks(low, high)
        if not any(mark.value.is_finite() for mark in marks):
            marks.insert(1, _Mark(sympy.S.Zero, ZERO))
        halves = []
        for a, b in pairwise(marks):
            bounded = a.value.is_finite() and b.value.is_finite()
            length = (b.value - a.value) / 2 if bounded else ar.INFINITY
            ends = [(mark, step) for mark, step in ((a, 1), (b, -1)) if mark.value.is_finite()]
            halves += [(self._ray(mark.expr, step), length) for mark, step in ends]
        return halves

    def _hints(self) -> list[Ball]:
        return [x for x in (code() for code in self.hints) if type(x) is arb and x.is_finite()]

    def _by_agreement(self, low: _Mark, high: _Mark, bits: int) -> Ball:
        if not self.features.complete:
            raise Unsettled("The region of an integral has edges that could not be located.")
        lines, blur = [], ZERO
        for a, b in pairwise(self._marks(low, high)):
            from_low = self._ray(a.expr, 1).f if a.value.is_finite() else None
            from_high = self._ray(b.expr, -1).f if b.value.is_finite() else None
            line = MappedInterval(a.value, b.value, self.f, from_low, from_high, self.nested)
            if from_low and from_high:
                blur = blur.max((b.value - a.value).rad() / (b.value - a.value))
            for x in sorted(x for step in self.steps for x in jumps(line, step)):
                if line.low + abs(x) * ar.two_to(-bits - 30) < x < line.high:
                    before, line = line.split(x)
                    lines.append(before)
            lines.append(line)
        # A narrow peak far from 0 needs more bits in the positions of the nodes.
        with precision(ctx.prec + min(1000, max([0, *map(ar.magnitude, self._hints())]))):
            total = trapezoid.integrate(lines, self._hints(), bits)
        return total + total * ar.plus_or_minus(4 * blur) if blur < 0.01 else NAN
