"""Exact rational values, for what no ball can decide: a zero, an integer, a rounding tie."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache

import sympy
from flint import fmpq, fmpq_poly, fmpz

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.arithmetic import Exact
from symbayes.kernel.clock import tick
from symbayes.kernel.functions import Expr

_MAX_BITS = 1 << 22  # of a number that is written out
_MAX_TERMS = 5000


def rational(expr: Expr, values: Mapping[Expr, Exact]) -> Exact | None:
    """The value as an `fmpq`, or None unless rational steps of a modest size reach it."""
    try:
        return _value(expr, dict(values))
    except (ArithmeticError, RecursionError):
        return None


def _value(expr: Expr, values: dict[Expr, Exact]) -> Exact:
    @cache
    def of(e: Expr) -> Exact:
        if e.is_Rational:
            return fmpq(e.p, e.q)
        if e in values:
            return values[e]
        if e.func is fn.If:
            return of(e.args[1] if of(e.args[0]) else e.args[2])
        if e.is_Mul and any(isinstance(f, fn.Condition) and not of(f) for f in e.args):
            return fmpq(0)
        _need(e.func in _RULES)
        tick("finding an exact value")
        if not isinstance(e, fn.Binder):
            return fmpq(_RULES[e.func](*map(of, e.args)))
        body, x, low, high = e.args
        first, last = _integer(of(low)), _integer(of(high))
        _need(last - first < _MAX_TERMS and (first <= last or e.func is not fn.Largest))
        terms = [_value(body, {**values, x: fmpq(n)}) for n in range(first, last + 1)]
        _need(sum(term.height_bits() for term in terms) <= 16 * _MAX_BITS)
        return fmpq(_RULES[e.func](*terms))

    return of(expr)


def _need(condition: bool) -> None:
    if not condition:
        raise ArithmeticError


def _integer(x: Exact) -> int:
    _need(x.q == 1)
    return int(x.p)


def _power(base: Exact, exponent: Exact) -> Exact:
    degree = int(exponent.q)
    _need(degree == 1 or (base >= 0 and degree < _MAX_TERMS))
    root = base if degree == 1 else fmpq(base.p.root(degree), base.q.root(degree))
    _need(root**degree == base and root.height_bits() * abs(exponent.p) <= _MAX_BITS)
    return root ** int(exponent.p)


def _gamma(x: Exact) -> Exact:
    _need(0 < _integer(x) * x.height_bits() <= _MAX_BITS)
    return fmpz.fac_ui(_integer(x) - 1)


def _choose(n: Exact, lower: Exact) -> Exact:
    k = _integer(lower)
    if k < 0 or (n.q == 1 and 0 <= n < k):
        return 0
    if n.q == 1 and 0 <= n <= _MAX_BITS:
        return fmpz.bin_uiui(int(n.p), k)
    _need(k <= _MAX_TERMS and k * n.height_bits() <= _MAX_BITS)
    return math.prod((n - i) / (i + 1) for i in range(k))


def _beta(x: Exact, a: Exact, b: Exact) -> Exact:
    """For integers a and b, it is the chance of at least a successes in a + b - 1 trials."""
    _need(0 <= x <= 1 and a > 0 and b > 0)
    if x in (0, 1) or (a == b and 2 * x == 1):
        return x
    n = _integer(a) + _integer(b) - 1
    _need(n <= _MAX_TERMS and n * n * x.height_bits() <= 64 * _MAX_BITS)
    return (fmpq_poly([1 - x, x]) ** n).right_shift(_integer(a))(1)


_RULES: dict[type, Callable[..., Exact]] = {
    **dict.fromkeys([sympy.Add, fn.Series], lambda *terms: sum(terms)),
    **dict.fromkeys([sympy.Mul, fn.Product], lambda *factors: math.prod(factors)),
    **dict.fromkeys([fn.Max, fn.Largest], lambda *values: max(values)),
    **dict.fromkeys([sympy.Pow, fn.Power], _power),
    sympy.floor: lambda x: x.floor(),
    sympy.ceiling: lambda x: x.ceil(),
    sympy.Mod: lambda x, m: x - m * (x / m).floor(),
    fn.Positive: lambda x: int(x > 0),
    fn.NonNegative: lambda x: int(x >= 0),
    fn.Zero: lambda x: int(x == 0),
    fn.Min: min,
    fn.Abs: abs,
    fn.Gamma: _gamma,
    fn.Choose: _choose,
    fn.BetaRegularized: _beta,
}
