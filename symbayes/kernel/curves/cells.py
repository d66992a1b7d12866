"""An open interval of one symbol's values, and bounds on a function in it and at its ends."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, TypeVar

from flint import arb, fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import compare, derivative
from symbayes.kernel.algebra.values import (
    holds_any,
    is_infinite,
    is_undefined,
    linear,
    put,
    rational,
)
from symbayes.kernel.balls.arithmetic import INFINITY, precision
from symbayes.kernel.balls.signs import ball
from symbayes.kernel.curves.intervals import BITS, Interval, Unbounded
from symbayes.kernel.curves.trends import in_gammas, trend
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.operators.numeric import ARGUMENTS, BY_NODE, NUMERIC

DEAR_BITS = 64  # for a sum, an integral or a root that is unevaluated
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class OpenCell:
    """The values of x strictly between `low` and `high`; or, if those are equal, that one value.

    `assumed` holds all through it. Its parts share that, and what has been worked out.
    """

    x: Expr
    low: Expr
    high: Expr
    assumed: Assumptions
    is_integer: bool = False  # if so, a sign is claimed only at the integers
    known: dict[Any, Any] = field(default_factory=dict)

    def part(self, low: Expr, high: Expr) -> OpenCell:
        return OpenCell(self.x, low, high, self.assumed, self.is_integer, self.known)

    @property
    def on_reals(self) -> OpenCell:
        return replace(self, is_integer=False)

    def kept(self, key: Any, work: Callable[[], T]) -> T | None:
        """Worked out once. None if it could not be."""
        if key not in self.known:
            try:
                self.known[key] = work()
            except OutOfTime:
                raise
            except (Unbounded, Unclear, Unsupported):
                self.known[key] = None
        return self.known[key]  # type: ignore[no-any-return]

    def derivative(self, expr: Expr) -> Expr | None:
        x = self.x
        return self.kept(("slope", expr), lambda: derivative(in_gammas(expr, x, self.assumed), x))

    def trend(self, expr: Expr) -> int | None:
        return self.kept(("trend", expr), lambda: trend(expr, self.x, self.assumed))

    def sign_at(self, expr: Expr, point: Expr, side: int = 0) -> int | None:
        """That of the value; or, with a side, of the limit from above (1) or below (-1)."""
        found = self.at(expr, point)
        if found is not None and found.sign is not None:
            return found.sign
        value = self._value(expr, point, side if found is None else 0)
        if value is None or is_undefined(value):
            return None
        return self.kept(("sign", value), lambda: compare(value, rational(0), self.assumed))

    def at(self, expr: Expr, point: Expr) -> Interval | None:
        return None if is_infinite(point) else self.part(point, point).bounds(expr)

    def near(self, expr: Expr, end: Expr, side: int) -> Interval:
        """Bounds on the value at one end, or else on the limit there."""
        if (found := self.at(expr, end)) is None:
            value = self._value(expr, end, side)
            found = None if value is None else self.bounds(value)
        return found or Interval(-INFINITY, INFINITY)

    def _value(self, expr: Expr, point: Expr, side: int) -> Expr | None:
        if not side:
            return put(expr, {self.x: point})
        key = "limit", expr, point, side
        return self.kept(key, lambda: limit(expr, self.x, point, side, self.assumed))

    def bounds(self, expr: Expr) -> Interval | None:
        """None unless it is numerical, defined and continuous, all through the cell."""
        key = (expr, self.low, self.high) if self.x in symbols_in(expr) else expr
        if key in self.known:
            return self.known[key]  # type: ignore[no-any-return]
        if not symbols_in(expr) <= {self.x} or symbols_in(self.low) or symbols_in(self.high):
            return None
        with precision(BITS):
            return self.kept(key, lambda: self._evaluated(expr))

    def _of(self, expr: Expr) -> Interval:
        if (found := self.bounds(expr)) is None:
            raise Unbounded
        return found

    def _evaluated(self, expr: Expr) -> Interval:
        if self.x not in symbols_in(expr):
            return _constant(expr)
        if line := self.kept(("line", expr), lambda: linear(expr, self.x)):
            return self._on_line(*line)
        if expr.is_Add or expr.is_Mul:
            return reduce(operator.add if expr.is_Add else operator.mul, map(self._of, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return self._of(expr.base) ** int(expr.exp)
        if expr.is_Pow:
            logarithm = self._of(expr.base).under(NUMERIC["log"]) * self._of(expr.exp)
            return logarithm.under(NUMERIC["exp"])
        return self._applied(expr)

    def _applied(self, expr: Expr) -> Interval:
        """A function's own image of an interval; or else, if it is monotonic, its two ends."""
        record, (*parameters, last) = BY_NODE.get(expr.func), expr.args
        if record and record.domain in ((), (ARGUMENTS[len(parameters)],)):
            if (record.image or record.domain) and all(p.is_Integer for p in parameters):
                return self._of(last).under(record, *(arb(int(p)) for p in parameters))
        if self.low == self.high:
            return _constant(put(expr, {self.x: self.low}))
        if not (rise := self.trend(expr)):
            raise Unbounded
        first, last = self.near(expr, self.low, 1), self.near(expr, self.high, -1)
        found = Interval(first.low, last.high) if rise > 0 else Interval(last.low, first.high)
        if record and record.image:
            return found.meet(_constant(record.image[0]).hull(_constant(record.image[1])))
        return found

    def _on_line(self, slope: Expr, intercept: Expr) -> Interval:
        """The ends are worked out exactly, so that the bound is 0 where the line vanishes."""
        if not (side := self._of(slope).sign):
            raise Unbounded
        ends = self.low, self.high
        first, last = (side * x if is_infinite(x) else slope * x + intercept for x in ends)
        return _constant(first).hull(_constant(last))


def _constant(value: Expr) -> Interval:
    if value.is_Rational:
        return Interval.holding(arb(fmpq(value.p, value.q)))
    return Interval.holding(ball(value, DEAR_BITS if holds_any(value, fn.Binder) else BITS))
