"""Whether a function of one symbol rises or falls, from the way in which it is put together."""

from __future__ import annotations

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.values import Span, holds_any
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in

# How each function moves as each of its arguments rises, inside its domain.
_DIRECTIONS: dict[type, tuple[int, ...]] = {
    sympy.exp: (1,),
    sympy.log: (1,),
    sympy.atan: (1,),
    fn.Phi: (1,),
    fn.BetaRegularized: (1, -1, 1),
    fn.GammaRegularized: (1, -1),
}


def is_special(expr: Expr) -> bool:
    """Whether it holds a function that is dear to evaluate, and may have no derivative."""
    return holds_any(expr, fn.Binder, fn.BetaRegularized, fn.GammaRegularized)


def trend(expr: Expr, x: Expr, assumed: Assumptions) -> int | None:
    """1 if it is shown to rise strictly with x, -1 if to fall, 0 if it is free of x; else None.

    It is then continuous too. This reaches what has no derivative in closed form, such as a Beta
    distribution function in its parameters, or a quantile.
    """
    if x not in symbols_in(expr):
        return 0
    if expr == x:
        return 1
    if isinstance(expr, fn.Root):
        return _of_root(expr, x, assumed)
    if isinstance(expr, fn.Integral):
        return _sign(derivative(expr, x), assumed)
    if (directions := _directions(expr, x, assumed)) is None:
        return None
    found = set()
    for argument, direction in zip(expr.args, directions, strict=True):
        if x in symbols_in(argument):
            found.add(direction and direction * (trend(argument, x, assumed) or 0))
    return found.pop() or None if len(found) == 1 else None


def _sign(expr: Expr, assumed: Assumptions) -> int | None:
    return 1 if assumed.positive(expr) else -1 if assumed.positive(-expr) else None


def _directions(expr: Expr, x: Expr, assumed: Assumptions) -> list[int | None] | None:
    args = expr.args
    if expr.is_Add:
        return [1] * len(args)
    if expr.is_Mul:
        return [_sign(sympy.Mul(*args[:k], *args[k + 1 :]), assumed) for k in range(len(args))]
    if expr.is_Pow:
        is_real = assumed.positive(expr.base)
        return [_sign(expr.exp, assumed), _sign(expr.base - 1, assumed)] if is_real else None
    if expr.func not in _DIRECTIONS:
        return None
    positives = args if expr.func in (sympy.log, fn.BetaRegularized, fn.GammaRegularized) else ()
    positives += (1 - args[0],) if expr.func is fn.BetaRegularized else ()
    return list(_DIRECTIONS[expr.func]) if all(map(assumed.positive, positives)) else None


def _of_root(root: Expr, x: Expr, assumed: Assumptions) -> int | None:
    """By the implicit function theorem, it moves so as to undo what x does to its equation."""
    body, z, low, high = root.args
    if x in symbols_in(low) | symbols_in(high):
        return None
    inside = assumed.within(z, Span(low, high, True, True))
    try:
        return -(trend(body, x, inside) or 0) * (trend(body, z, inside) or 0) or None
    except Unsupported:
        return None
