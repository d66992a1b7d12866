"""Compiles an exact value to a closure that gives its ball at flint's current precision."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import compress
from typing import Any, TypeAlias

import sympy
from flint import acb, arb, ctx, fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import NAN, Ball, BallFunction, Exact
from symbayes.kernel.balls.exact import rational
from symbayes.kernel.balls.roots import sign_change
from symbayes.kernel.balls.tails import SPLITS
from symbayes.kernel.clock import tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.operators import numeric

Code: TypeAlias = Callable[[], Ball]

MAX_TERMS = 10**7
_EVALUATIONS_PER_BIT = 80  # of an integrand: one that needs more is left to the estimator

_CONSTANTS: dict[Expr, Code] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.oo: lambda: ar.INFINITY,
    -sympy.oo: lambda: -ar.INFINITY,
    **dict.fromkeys([sympy.zoo, sympy.nan, sympy.I], lambda: NAN),
}
_WITHOUT_RECORDS: dict[type, Callable[..., Ball]] = {
    sympy.Pow: ar.power,
    fn.Power: ar.power,
    fn.Positive: ar.condition(1),
    fn.NonNegative: ar.condition(0, 1),
    fn.Zero: ar.condition(0),
    fn.Max: ar.larger,
    fn.Min: ar.smaller,
}
_FOLDS: dict[type, tuple[Callable[[Ball, Ball], Ball], Ball]] = {  # with the value of an empty one
    fn.Series: (operator.add, ar.ZERO),
    fn.Product: (operator.mul, ar.ONE),
    fn.Largest: (ar.larger, NAN),
}


def operation(node: type) -> Callable[..., Ball]:
    """The function on balls for which a SymPy class stands."""
    if node not in _WITHOUT_RECORDS and node not in numeric.BY_NODE:
        raise Unsupported(f"There is no way to find the digits of {node.__name__}.")
    return _WITHOUT_RECORDS.get(node) or numeric.BY_NODE[node].ball


def is_step(node: type) -> bool:
    record = numeric.BY_NODE.get(node)
    return record.is_step if record else issubclass(node, fn.Condition)


def is_condition(factor: Expr) -> bool:
    is_power = factor.is_Pow and factor.exp.is_Integer and factor.exp > 0
    return isinstance(factor.base if is_power else factor, fn.Condition)


class BallScope:
    """The place of an expression: the bound variables round it, and their present values.

    A subexpression is compiled in the outermost scope that has all its variables, and keeps its
    ball until that scope's variable is set again or the precision rises, unless it is used once.
    """

    def __init__(self, symbol: Expr = None, outer: BallScope | None = None) -> None:
        self.symbol, self.outer = symbol, outer
        self.value: Ball = NAN
        self._stamp = 0  # how often the value has been set
        self._codes: dict[Expr, Code] = {}
        self._uses: Counter[Expr] = Counter()  # of each part of the body

    def compile(self, expr: Expr) -> Code:
        home = self._home(expr)
        if home is self and (expr == self.symbol or self._uses[expr] == 1):
            del self._uses[expr]
            return self._build(expr)
        if expr not in home._codes:
            home._codes[expr] = home._kept(home._build(expr))
        return home._codes[expr]

    def function(self, body: Expr, x: Expr) -> BallFunction:
        """The body as a function of a new variable x."""
        inner = type(self)(x, self)
        inner._uses.update(sympy.preorder_traversal(body))
        code = inner.compile(body)

        def call(value: Ball) -> Ball:
            inner.value, inner._stamp = value, inner._stamp + 1
            return code()

        return call

    def exact(self, expr: Expr) -> Exact | None:
        """The rational value of the expression, if it can be had from the variables' values."""
        values = {symbol: ar.as_exact(self._home(symbol).value) for symbol in symbols_in(expr)}
        return None if None in values.values() else rational(expr, values)

    def sharpened(self, expr: Expr, code: Code) -> Code:
        """For a step function or the limit of a sum: exact, where its ball cannot decide."""

        def run() -> Ball:
            value = code()
            if value.is_exact() or (number := self.exact(expr)) is None:
                return value
            return arb(number.p) if number.q == 1 else arb(number)

        return run

    def _home(self, expr: Expr) -> BallScope:
        scope, symbols = self, symbols_in(expr)
        while scope.outer is not None and scope.symbol not in symbols:
            scope = scope.outer
        return scope

    def _kept(self, code: Code) -> Code:
        stamp, bits, value = -1, 0, NAN

        def kept() -> Ball:
            nonlocal stamp, bits, value
            if stamp != self._stamp or bits < ctx.prec:
                value, stamp, bits = code(), self._stamp, ctx.prec
            return value

        return kept

    def _build(self, expr: Expr) -> Code:
        if expr.is_Rational:
            return lambda: arb(fmpq(expr.p, expr.q))
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.is_Symbol:
            if expr != self.symbol:
                raise Unsupported(f"There are no digits while {expr.name} has no value.")
            return lambda: self.value
        if isinstance(expr, fn.Binder):
            return self._binder(expr) if self.outer else _closed_binder(expr)
        if expr.is_Add:
            return self._sum(expr)
        if expr.func in SPLITS:
            split = self.compile(sympy.Tuple(expr))
            return lambda: sum(split())
        if expr.func is sympy.Tuple:  # it stands for the two parts of a distribution function
            return self._split(*expr.args)
        codes = [self.compile(arg) for arg in expr.args]
        if expr.is_Pow and expr.exp.is_Integer:
            n = int(expr.exp)
            return lambda: ar.integer_power(codes[0](), n)
        if expr.is_Mul:
            return _product(codes, list(compress(codes, map(is_condition, expr.args))))
        if expr.func is fn.If:
            return _branch(*codes)
        call = _call(operation(expr.func), codes)
        return self.sharpened(expr, call) if is_step(expr.func) else call

    def _split(self, tail: Expr) -> Code:
        first, *others = tail.args
        args = [first, 1 - first, *others] if tail.func is fn.BetaRegularized else tail.args
        return _call(SPLITS[tail.func], [self.compile(arg) for arg in args])

    def _sum(self, expr: Expr) -> Code:
        """In c F - c G or c - c F, the whole parts of distribution functions cancel exactly."""
        plain, weights, splits = [], [], []
        for term in expr.args:
            factors = list(sympy.Mul.make_args(term))
            tail = next((factor for factor in factors if factor.func in SPLITS), None)
            if tail is None or any(map(is_condition, factors)) or term.has(sympy.oo, -sympy.oo):
                plain.append(term)
            else:
                factors.remove(tail)
                weights.append(sympy.Mul(*factors, evaluate=False))
                splits.append(self.compile(sympy.Tuple(tail)))
        codes = [self.compile(part) for part in weights or plain]
        if not weights:
            return lambda: sum(map(operator.call, codes))
        total = cache(lambda wholes: self.compile(sympy.Add(*plain, *compress(weights, wholes))))

        def run() -> Ball:
            wholes, rests = zip(*map(operator.call, splits), strict=True)
            return sum(map(operator.mul, map(operator.call, codes), rests), total(wholes)())

        return run

    def _binder(self, expr: Expr) -> Code:
        body, x, *limits = expr.args
        f = self.function(body, x)
        start, stop = (self.sharpened(limit, self.compile(limit)) for limit in limits)
        has_failed = False  # an integral that proved too hard is not tried again

        def run() -> Ball:
            nonlocal has_failed
            a, b = start(), stop()
            if type(a) is not arb or type(b) is not arb or has_failed:
                return NAN
            if expr.func in _FOLDS:
                return _fold(expr.func, f, a, b)
            if expr.func is fn.Root:
                return sign_change(f, a, b)
            value = _integral(f, a, b)
            has_failed = not value.is_finite()
            return value

        return run


@lru_cache(maxsize=512)
def _closed_binder(expr: Expr) -> Code:
    """Its ball is dear, and is kept from one question to the next."""
    scope = BallScope()
    return scope._kept(scope._binder(expr))


def _call(function: Callable[..., Any], codes: list[Code]) -> Code:
    return lambda: function(*map(operator.call, codes))


def _product(factors: list[Code], conditions: list[Code]) -> Code:
    """Where a condition fails, the other factors need not be defined."""
    whole = _call(ar.product, factors)

    def guarded() -> Ball:
        for holds in conditions:
            if holds().is_zero():
                return ar.ZERO
        return whole()

    return guarded if conditions else whole


def _branch(test: Code, then: Code, otherwise: Code) -> Code:
    def run() -> Ball:
        if (side := ar.sign_of(holds := test())) is not None:
            return then() if side else otherwise()
        return ar.either(then(), otherwise()) if holds.is_finite() else NAN

    return run


def _fold(kind: type, term: BallFunction, a: Ball, b: Ball) -> Ball:
    combine, empty = _FOLDS[kind]
    if b < a:
        return empty
    if b - a > MAX_TERMS:
        raise Unsupported(f"A {kind.__name__} may have at most {MAX_TERMS:,} terms.")
    if not (a.is_integer() and b.is_integer()):
        return NAN
    result = term(a)
    for n in range(int(a.unique_fmpz()) + 1, int(b.unique_fmpz()) + 1):
        if n % 64 == 0:
            tick("summing a series")
        result = combine(result, term(arb(n)))
    return result


def _integral(f: BallFunction, a: Ball, b: Ball) -> Ball:
    """By Arb's rigorous quadrature, which needs a finite interval and a bounded integrand."""
    goal = ar.two_to(ar.INTEGRAL_SLACK - ctx.prec)
    if not all(end.is_finite() and f(end + arb(0, goal)).is_finite() for end in (a, b)):
        return NAN
    most = _EVALUATIONS_PER_BIT * ctx.prec
    value = by_arb(f, a, b, rel_tol=goal, abs_tol=0, eval_limit=most, use_heap=True)
    return value if value.rel_accuracy_bits() > ctx.prec // 3 else NAN


def by_arb(f: BallFunction, a: Ball, b: Ball, **options: object) -> Ball:
    """`acb.integral`, which would turn an exception in the integrand into a SystemError."""
    raised: list[BaseException] = []

    def integrand(z: Ball, must_be_analytic: bool) -> Ball:
        try:
            tick("integrating")
            return acb(NAN if raised else f(z if must_be_analytic else z.real))
        except BaseException as error:
            raised.append(error)
            return acb(NAN)

    value = acb.integral(integrand, a, b, **options)
    if raised:
        raise raised[0]
    return value.real
