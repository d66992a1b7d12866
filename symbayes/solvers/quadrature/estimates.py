"""The ball of any closed value: the kernel's own, and quadrature for what that leaves."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from itertools import count

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import signs
from symbayes.kernel.balls.arithmetic import NAN, Ball, precision
from symbayes.kernel.balls.compiler import BallScope, Code
from symbayes.kernel.balls.roots import sign_change
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr
from symbayes.runtime.timing import time_limit
from symbayes.solvers.quadrature import integrals, series
from symbayes.solvers.quadrature.errors import Unsettled
from symbayes.solvers.quadrature.scope import FastScope

_requested: ContextVar[int] = ContextVar("requested")


def estimate(expr: Expr, bits: int) -> Ball:
    """As the kernel's `ball`. A sum or an integral that cannot be settled raises Unsupported."""
    token = _requested.set(bits)
    try:
        with precision(bits), time_limit():
            return _Scope().compile(expr)()
    except RecursionError:
        raise Unsupported("The expression is nested too deeply to find its digits.") from None
    finally:
        _requested.reset(token)


class _Scope(FastScope):
    def _build(self, expr: Expr) -> Code:
        if self.outer is not None or not isinstance(expr, fn.Binder):
            return super()._build(expr)
        is_kernels = expr.func is fn.Root and not signs.integrals_and_series(expr)
        return BallScope().compile(expr) if is_kernels else _closed_binder(expr)

    def _binder(self, expr: Expr) -> Code:
        if expr.func is fn.Integral:
            return integrals.integral(self, expr)
        if expr.func is fn.Root:
            return self._root(*expr.args)
        finite = super()._binder(expr)
        return series.series(self, expr, finite) if expr.func is fn.Series else finite

    def _root(self, body: Expr, x: Expr, low: Expr, high: Expr) -> Code:
        """The search may pass over one point at which an integral in the body does not settle."""
        f, start, stop = self.function(body, x), self.compile(low), self.compile(high)

        def run() -> Ball:
            failures = count()

            def at(point: Ball) -> Ball:
                try:
                    return f(point)
                except Unsettled:
                    if next(failures):
                        raise
                    return NAN

            return sign_change(at, start(), stop())

        return run


@lru_cache(maxsize=512)
def _closed_binder(expr: Expr) -> Callable[[], Ball]:
    """It is remembered, and worked at the precision of the request.

    The methods round it move the precision up and down, and each rise would redo the work.
    """
    scope = _Scope()
    code = scope._kept(scope._binder(expr))

    def run() -> Ball:
        with precision(_requested.get()):
            return code()

    return run


signs.OUTSIDE_CHECKS.estimator = estimate
