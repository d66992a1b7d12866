"""Exact rational values, for what no ball can decide: a zero, a whole number, a rounding tie."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping

import sympy
from flint import fmpq, fmpz

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.arithmetic import Exact
from symbayes.kernel.functions import Expr

_MAX_TERMS = 5000

_PLAIN: dict[type, Callable[..., Exact]] = {
    sympy.floor: lambda x: x.floor(),
    sympy.ceiling: lambda x: x.ceil(),
    sympy.Mod: lambda x, m: x - m * (x / m).floor(),
    fn.Positive: lambda x: int(x > 0),
    fn.NonNegative: lambda x: int(x >= 0),
    fn.Zero: lambda x: int(x == 0),
    fn.Max: max,
    fn.Min: min,
    fn.Abs: abs,
}
_FOLDS: dict[type, tuple[Callable[..., Exact], Exact]] = {
    fn.Series: (operator.add, 0),
    fn.Product: (operator.mul, 1),
    fn.Largest: (max, None),
}


def rational(
    expr: Expr, values: Mapping[Expr, Exact] | None = None, max_bits: int = 1 << 18
) -> Exact | None:
    """The value as an `fmpq`, or None unless rational steps of at most `max_bits` reach it."""
    try:
        return _Evaluator(values or {}, max_bits).value(expr)
    except (ArithmeticError, RecursionError):
        return None


def _require(condition: bool) -> None:
    if not condition:
        raise ArithmeticError


def _whole(x: Exact) -> int:
    _require(x.q == 1)
    return int(x.p)


class _Evaluator:
    def __init__(self, values: Mapping[Expr, Exact], max_bits: int) -> None:
        self.values = values
        self.max_bits = max_bits
        self.known = dict(values)

    def value(self, expr: Expr) -> Exact:
        if expr not in self.known:
            self.known[expr] = fmpq(self._compute(expr))
        return self.known[expr]

    def _compute(self, expr: Expr) -> Exact:
        if expr.is_Rational:
            return fmpq(expr.p, expr.q)
        if expr.is_Add:
            return sum(map(self.value, expr.args))
        if expr.is_Mul:
            return self._product(expr.args)
        if expr.func is fn.If:
            return self.value(expr.args[1 if self.value(expr.args[0]) != 0 else 2])
        if expr.func in _FOLDS:
            return self._fold(expr)
        if expr.func in _PLAIN:
            return _PLAIN[expr.func](*map(self.value, expr.args))
        if expr.func in (sympy.Pow, fn.Power):
            return self._power(*map(self.value, expr.args))
        if expr.func is fn.Gamma:
            return self._gamma(self.value(expr.args[0]))
        if expr.func is fn.Choose:
            return self._choose(*map(self.value, expr.args))
        _require(expr.func is fn.BetaRegularized)
        return self._beta(*map(self.value, expr.args))

    def _product(self, factors: tuple[Expr, ...]) -> Exact:
        result = fmpq(1)
        for factor in sorted(factors, key=lambda f: not isinstance(f, fn.Condition)):
            result *= self.value(factor)
            if result == 0 and isinstance(factor, fn.Condition):
                break
        return result

    def _power(self, base: Exact, exponent: Exact) -> Exact:
        if exponent.q != 1:
            _require(base >= 0 and exponent.q < 1000)
            degree = int(exponent.q)
            root = fmpq(base.p.root(degree), base.q.root(degree))
            _require(root**degree == base)
            base = root
        _require(base.height_bits() * abs(exponent.p) <= self.max_bits)
        return base ** int(exponent.p)

    def _gamma(self, x: Exact) -> Exact:
        n = _whole(x)
        _require(0 < n * n.bit_length() <= self.max_bits)
        return fmpz.fac_ui(n - 1)

    def _choose(self, n: Exact, lower: Exact) -> Exact:
        k = _whole(lower)
        if k < 0 or (n.q == 1 and 0 <= n < k):
            return 0
        if n.q == 1 and 0 <= n <= self.max_bits:
            return fmpz.bin_uiui(int(n.p), k)
        _require(k <= _MAX_TERMS and k * n.height_bits() <= self.max_bits)
        result = fmpq(1)
        for i in range(k):
            result *= (n - i) / (i + 1)
        return result

    def _beta(self, x: Exact, a: Exact, b: Exact) -> Exact:
        _require(0 <= x <= 1 and a > 0 and b > 0)
        if x in (0, 1) or (a == b and 2 * x == 1):
            return x
        n = _whole(a) + _whole(b) - 1
        _require(n <= _MAX_TERMS and n * x.height_bits() <= self.max_bits)
        terms = (
            fmpz.bin_uiui(n, k) * x.p**k * (x.q - x.p) ** (n - k) for k in range(_whole(a), n + 1)
        )
        return fmpq(sum(terms), x.q**n)

    def _fold(self, expr: Expr) -> Exact:
        body, x, low, high = expr.args
        first, last = _whole(self.value(low)), _whole(self.value(high))
        _require(last - first < _MAX_TERMS)
        combine, result = _FOLDS[expr.func]
        for n in range(first, last + 1):
            term = _Evaluator({**self.values, x: fmpq(n)}, self.max_bits).value(body)
            result = term if result is None else combine(result, term)
            _require(fmpq(result).height_bits() <= self.max_bits)
        _require(result is not None)
        return result
