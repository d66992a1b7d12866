"""Compiles an expression to closures that give its ball at flint's current precision."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import TypeAlias

import sympy
from flint import arb, ctx, fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls import tails
from symbayes.kernel.balls.arithmetic import Ball, Exact
from symbayes.kernel.balls.exact import rational
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in

Code: TypeAlias = Callable[[], Ball]
Function: TypeAlias = Callable[[Ball], Ball]
BinderRule: TypeAlias = Callable[["Scope", Expr], Code]

_CONSTANTS: dict[Expr, Code] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.oo: lambda: ar.INFINITY,
    -sympy.oo: lambda: -ar.INFINITY,
    sympy.zoo: lambda: ar.NAN,
    sympy.nan: lambda: ar.NAN,
    sympy.I: lambda: ar.NAN,
}
OPERATIONS: dict[type, Callable[..., Ball]] = {
    sympy.exp: operator.methodcaller("exp"),
    sympy.log: ar.log,
    sympy.sin: ar.bounded("sin"),
    sympy.cos: ar.bounded("cos"),
    sympy.atan: ar.bounded("atan"),
    sympy.floor: ar.floor,
    sympy.ceiling: ar.ceiling,
    sympy.Mod: ar.mod,
    sympy.Pow: ar.power,
    fn.Power: ar.power,
    fn.Gamma: ar.gamma,
    fn.Digamma: lambda x: x.digamma(),
    fn.Choose: ar.choose,
    fn.Positive: ar.condition(1),
    fn.NonNegative: ar.condition(0, 1),
    fn.Zero: ar.condition(0),
    fn.Max: ar.larger,
    fn.Min: ar.smaller,
    fn.Abs: ar.absolute,
}
_TAILS = (fn.Phi, fn.BetaRegularized, fn.GammaRegularized)
_STEPS = (sympy.floor, sympy.ceiling, sympy.Mod, fn.Condition)


@lru_cache(maxsize=1 << 14)
def _has_infinity(expr: Expr) -> bool:
    """Whether an infinity may take part in the arithmetic, and not merely as a limit."""
    if isinstance(expr, (fn.Binder, *_TAILS)):
        return False
    return expr in (sympy.oo, -sympy.oo) or any(map(_has_infinity, expr.args))


def parts(expr: Expr) -> Counter[Expr]:
    """Every distinct subexpression, with the number of places that use it."""
    uses, stack = Counter([expr]), [expr]
    while stack:
        for arg in stack.pop().args:
            uses[arg] += 1
            if uses[arg] == 1:
                stack.append(arg)
    return uses


class Scope:
    """The place of an expression: the bound variables round it, and their present values.

    A subexpression is compiled in the outermost scope that has all its variables. If it is used
    twice, or from further in, it keeps its ball until that scope's variable is set again.
    """

    def __init__(
        self, rules: Mapping[type, BinderRule], symbol: Expr = None, outer: Scope | None = None
    ) -> None:
        self.rules = rules
        self.symbol = symbol
        self.outer = outer
        self.value: Ball = ar.NAN
        self.in_integrand = False
        self._stamp = 0
        self._codes: dict[Expr, Code] = {}
        self._kept: dict[Expr, Code] = {}
        self._uses: Counter[Expr] = Counter()

    def compile(self, expr: Expr) -> Code:
        self._uses.update(parts(expr))
        return self._code(expr)

    def function(self, body: Expr, x: Expr, integrand: bool = False) -> Function:
        """The body as a function of a new variable x."""
        inner = Scope(self.rules, x, self)
        inner.in_integrand = integrand or self.in_integrand
        code = inner.compile(body)

        def call(value: Ball) -> Ball:
            inner.value = value
            inner._stamp += 1
            return code()

        return call

    def exact(self, expr: Expr) -> Exact | None:
        """The rational value of the expression, if it can be had from the variables' values."""
        values = {}
        for symbol in symbols_in(expr):
            value = self._home(symbol).value
            if type(value) is not arb or not (value.is_exact() and value.is_finite()):
                return None
            if abs(value.man_exp()[1]) > 1 << 16:
                return None
            values[symbol] = value.fmpq()
        return rational(expr, values)

    def _home(self, expr: Expr) -> Scope:
        scope, symbols = self, symbols_in(expr)
        while scope.outer is not None and scope.symbol not in symbols:
            scope = scope.outer
        return scope

    def _code(self, expr: Expr) -> Code:
        home = self._home(expr)
        if expr not in home._codes:
            home._codes[expr] = home._build(expr) if home is self else home.compile(expr)
        if expr.is_Symbol or (home is self and self._uses[expr] < 2):
            return home._codes[expr]
        if expr not in home._kept:
            home._kept[expr] = home._keep(home._codes[expr])
        return home._kept[expr]

    def _keep(self, code: Code) -> Code:
        stamp, bits, value = -1, 0, ar.NAN

        def kept() -> Ball:
            nonlocal stamp, bits, value
            if stamp != self._stamp or bits < ctx.prec:
                value = code()
                stamp, bits = self._stamp, ctx.prec
            return value

        return kept

    def _build(self, expr: Expr) -> Code:
        if expr.is_Rational:
            number = fmpq(expr.p, expr.q)
            return lambda: arb(number)
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.is_Symbol:
            if expr != self.symbol:
                raise Unsupported(f"There are no digits while {expr.name} has no value.")
            return lambda: self.value
        if expr.is_Add:
            fraction = as_one_fraction(expr)
            return self._sum(expr) if fraction is None else self.compile(fraction)
        if expr.is_Mul:
            return self._product(expr)
        if expr.is_Pow and expr.exp.is_Integer and not _has_infinity(expr):
            base, n = self._code(expr.base), int(expr.exp)
            if n == -1:
                return lambda: ar.ONE / base()
            return lambda: ar.whole_power(base(), n)
        if expr.func is fn.Gamma and expr.args[0].is_Rational and 0 < expr.args[0] < 10**4:
            point = fmpq(expr.args[0].p, expr.args[0].q)  # many digits come much sooner this way
            return lambda: arb.gamma_fmpq(point)
        if expr.func is fn.If:
            return self._branch(*map(self._code, expr.args))
        if expr.func in _TAILS:
            split = self._tail(expr)
            return lambda: operator.add(*split())
        if expr.func in self.rules:
            return self.rules[expr.func](self, expr)
        if expr.func not in OPERATIONS:
            raise Unsupported(f"There is no way to find the digits of {expr.func.__name__}.")
        return self._call(expr)

    def _call(self, expr: Expr) -> Code:
        operation, codes = OPERATIONS[expr.func], [self._code(arg) for arg in expr.args]
        if isinstance(expr, _STEPS):

            def step() -> Ball:
                value = operation(*[code() for code in codes])
                if value.is_exact() or (number := self.exact(expr)) is None:
                    return value
                return arb(number)

            return step
        if len(codes) == 1:
            (only,) = codes
            return lambda: operation(only())
        return lambda: operation(*[code() for code in codes])

    @staticmethod
    def _branch(test: Code, then: Code, otherwise: Code) -> Code:
        def branch() -> Ball:
            holds = test()
            if holds.is_zero():
                return otherwise()
            if ar.sign_of(holds) == 1:
                return then()
            return ar.either(then(), otherwise()) if holds.is_finite() else ar.NAN

        return branch

    def _operands(self, operands: list[Expr], operation: Callable[[Ball, Ball], Ball]) -> Code:
        """Fold the operands, those that do not vary here being folded once and kept."""
        fixed = [e for e in operands if self._home(e) is not self]
        if self.outer is None or len(fixed) < 2:
            return _fold([self._code(e) for e in operands], operation)
        head = self.outer._keep(_fold([self._code(e) for e in fixed], operation))
        rest = [self._code(e) for e in operands if self._home(e) is self]
        return _fold([head, *rest], operation)

    def _product(self, expr: Expr) -> Code:
        tests = [self._code(f) for f in expr.args if is_condition(f)]
        others = [f for f in expr.args if not is_condition(f)] or [sympy.S.One]
        times = ar.infinite_product if _has_infinity(expr) else operator.mul
        rest = self._operands(others, times)
        if not tests:
            return rest

        def guarded() -> Ball:
            weight = ar.ONE
            for test in tests:
                if (holds := test()).is_zero():
                    return ar.ZERO
                weight *= holds
            return times(weight, rest())

        return guarded

    def _sum(self, expr: Expr) -> Code:
        """A sum, in which c F - c G and c - c F cancel the whole parts of their tails exactly."""
        if _has_infinity(expr) or not any(
            isinstance(f, _TAILS) for term in expr.args for f in sympy.Mul.make_args(term)
        ):
            return self._operands(list(expr.args), operator.add)
        groups: dict[tuple[Expr, ...], list[tuple[Expr, Expr, Expr]]] = {}
        for term in expr.args:
            factors = sympy.Mul.make_args(term)
            weight = factors[0] if factors[0].is_Rational else sympy.S.One
            tail = next((f for f in factors if isinstance(f, _TAILS)), None)
            shared = tuple(f for f in factors if f is not tail and f is not weight)
            groups.setdefault(shared, []).append((term, weight, tail))
        codes = []
        for shared, terms in groups.items():
            if len(terms) == 1 or any(map(is_condition, shared)):
                codes += [self._code(term) for term, _, _ in terms]
            else:
                codes.append(_fold([self._tail_sum(terms), *map(self._code, shared)], operator.mul))
        return _fold(codes, operator.add)

    def _tail_sum(self, terms: list[tuple[Expr, Expr, Expr]]) -> Code:
        splits: list[tuple[Exact, Callable[[], tails.Split]]] = [
            (fmpq(weight.p, weight.q), (lambda: (1, ar.ZERO)) if tail is None else self._tail(tail))
            for _, weight, tail in terms
        ]

        def total() -> Ball:
            wholes, rests = fmpq(0), ar.ZERO
            for weight, split in splits:
                whole, rest = split()
                rests += rest * weight
                if whole:
                    wholes += weight
            return rests + wholes

        return total

    def _tail(self, expr: Expr) -> Callable[[], tails.Split]:
        home, key = self._home(expr), sympy.Tuple(expr)
        if key not in home._kept:
            args, split = expr.args, SPLITS[expr.func]
            if expr.func is fn.BetaRegularized:
                args = (args[0], 1 - args[0], *args[1:])
            codes = [home.compile(arg) for arg in args]
            home._kept[key] = home._keep(lambda: split(*[code() for code in codes]))
        return home._kept[key]


SPLITS: dict[type, Callable[..., tails.Split]] = {
    fn.Phi: tails.phi,
    fn.BetaRegularized: tails.beta_regularized,
    fn.GammaRegularized: tails.gamma_regularized,
}


def as_one_fraction(total: Expr) -> Expr | None:
    """1 - 1/(1 + g) as g/(1 + g), and the like: the first form loses a small g to cancellation."""
    if len(total.args) != 2 or not (whole := total.args[0]).is_Rational:
        return None
    factors = sympy.Mul.make_args(total.args[1])
    for factor in factors:
        if factor.is_Pow and factor.exp == -1 and factor.base.is_Add and symbols_in(factor):
            top = whole * factor.base + sympy.Mul(*(f for f in factors if f is not factor))
            if len(sympy.Add.make_args(top)) < len(factor.base.args):
                return sympy.Mul(top, factor, evaluate=False)
    return None


def is_condition(factor: Expr) -> bool:
    if factor.is_Pow and factor.exp.is_Integer and factor.exp > 0:
        factor = factor.base
    return isinstance(factor, fn.Condition)


def _fold(codes: list[Code], operation: Callable[[Ball, Ball], Ball]) -> Code:
    if len(codes) == 1:
        return codes[0]
    if len(codes) == 2:
        a, b = codes
        return lambda: operation(a(), b())
    return lambda: reduce(operation, map(operator.call, codes))
