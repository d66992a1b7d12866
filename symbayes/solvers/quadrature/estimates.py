"""The ball of a closed expression: a midpoint and a radius that hold its value."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import roots
from symbayes.kernel.balls.arithmetic import Ball
from symbayes.kernel.balls.compiler import BinderRule, Code, Scope
from symbayes.kernel.balls.work import precision
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.runtime.timing import time_limit
from symbayes.solvers.quadrature import integrals, series

_CACHE_SIZE = 512
_TOO_DEEP = "The expression is nested too deeply to find its digits."

_cache: dict[Expr, tuple[int, Ball]] = {}  # guarded by the lock on the precision
_requested: ContextVar[int] = ContextVar("requested")


def compiled(expr: Expr) -> Callable[[int], Ball]:
    """The function from a working precision, in bits, to the ball of the expression."""
    try:
        code = Scope(_RULES).compile(expr)
    except RecursionError:
        raise Unsupported(_TOO_DEEP) from None

    def at(bits: int) -> Ball:
        token = _requested.set(bits)
        try:
            with precision(bits), time_limit():
                return code()
        except RecursionError:
            raise Unsupported(_TOO_DEEP) from None
        finally:
            _requested.reset(token)

    return at


def ball(expr: Expr, bits: int) -> Ball:
    """An `arb` that holds the value, worked out with `bits` bits.

    Cancellation widens it. It is nan if the value is undefined or not real, or cannot be told from
    such a value at this precision. A sum or an integral that cannot be settled raises Unsupported.
    """
    return compiled(expr)(bits)


def _cached(rule: BinderRule) -> BinderRule:
    """Remember closed binders, and work them at the precision of the request.

    The methods round them move the precision up and down, and each rise would redo the work.
    """

    def build(scope: Scope, expr: Expr) -> Code:
        code = rule(scope, expr)
        if symbols_in(expr):
            return code

        def run() -> Ball:
            bits = _requested.get()
            if expr not in _cache or _cache[expr][0] < bits:
                with precision(bits):
                    _cache[expr] = bits, code()
                if len(_cache) > _CACHE_SIZE:
                    del _cache[next(iter(_cache))]
            return _cache[expr][1]

        return run

    return build


_RULES: dict[type, BinderRule] = {
    fn.Integral: _cached(integrals.integral),
    fn.Root: _cached(roots.root),
    fn.Series: _cached(series.series),
    fn.Product: _cached(series.product),
    fn.Largest: _cached(series.largest),
}
