"""Exact values as SymPy expressions, built so that nothing long is multiplied out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import sympy
from flint import fmpq
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.digits import sign
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import fresh

Ratio: TypeAlias = Any  # a FLINT rational

SHORT_BITS = 40  # a power of numbers that is longer than this is left standing
SHORT_MULTIPLE_BITS = 10
MAX_EXPONENT = 10**15
INDEX = sympy.Symbol("#i")  # the bound index of every sum or product over symbolic data
HOLDS_FOR = {fn.Positive: {1}, fn.NonNegative: {0, 1}, fn.Zero: {0}}


@dataclass(frozen=True)
class Span:
    """An interval of the reals, or of the integers if `whole`."""

    low: Expr = -S.Infinity
    high: Expr = S.Infinity
    open_low: bool = False
    open_high: bool = False
    is_integer: bool = False

    def contains(self, x: Expr) -> Expr:
        """1 where x lies between the ends, else 0."""
        above = less(self.low, x, strictly=self.open_low)
        return above * less(x, self.high, strictly=self.open_high)


def fresh_symbol(name: str, *used: Expr) -> Expr:
    """A symbol for an index, which is in none of the expressions."""
    return sympy.Symbol(fresh(name, (x.name for expr in used for x in symbols_in(expr))))


def rational(number: Ratio | int) -> Expr:
    if isinstance(number, int):
        return sympy.Integer(number)
    return sympy.Rational.from_coprime_ints(int(number.numerator), int(number.denominator))


def ratio(number: Expr) -> Ratio:
    return fmpq(number.p, number.q)


def bits(number: Expr) -> int:
    return int(max(abs(number.p), number.q).bit_length())


def is_infinite(value: Expr) -> bool:
    return value is S.Infinity or value is S.NegativeInfinity


def power(base: Expr, exponent: Expr) -> Expr:
    if exponent is S.Zero or base is S.One:
        return S.One
    if exponent is S.One:
        return base
    if base is S.Zero and not exponent.is_Rational:
        return choice(condition(fn.NonNegative, exponent), condition(fn.Zero, exponent), S.Infinity)
    if isinstance(exponent, fn.Power) or (exponent.is_Rational and abs(exponent) > MAX_EXPONENT):
        raise Unsupported(f"an exponent is larger than the limit of {MAX_EXPONENT:.0e}")
    if base is S.Exp1:
        return exp(exponent)
    if isinstance(base, fn.Power) and base.args[0] > 0:
        return power(base.args[0], base.args[1] * exponent)
    if not exponent.is_Rational:
        return base**exponent
    if base.is_Rational and base is not S.Zero and base is not S.NegativeOne:
        size = (bits(base) - 1) * max(abs(exponent.p) // exponent.q, 1)
        if (size > SHORT_BITS and exponent is not S.NegativeOne) or exponent.q > 12:
            return fn.Power(base, exponent)
    if base.is_Mul and base.args[0].is_Rational and (exponent.is_Integer or base.args[0] > 0):
        coefficient, rest = base.as_coeff_Mul()
        return power(coefficient, exponent) * rest**exponent
    return base**exponent


def exp(x: Expr) -> Expr:
    """SymPy's own would turn c (log 2 + log 3) into the logarithm of 6^c, however long c is."""
    if not holds_any(x, sympy.log) or not _has_long_multiple(x):
        return sympy.exp(x)
    powers, rest = [], []
    for term in sympy.Add.make_args(sympy.expand_mul(sympy.expand_multinomial(x))):
        multiple, factor = term.as_coeff_Mul()
        if isinstance(factor, sympy.log):
            powers.append(power(factor.args[0], multiple))
        else:
            rest.append(term)
    return sympy.Mul(*powers, sympy.exp(sympy.Add(*rest)))


def _has_long_multiple(x: Expr) -> bool:
    """Whether, somewhere in it, a long number multiplies the logarithm of a number."""
    for part in x.atoms(sympy.Mul):
        multiple, rest = part.as_coeff_Mul()
        if multiple.is_Rational and bits(multiple) > SHORT_MULTIPLE_BITS:
            if any(not symbols_in(log) for log in rest.atoms(sympy.log)):
                return True
    return False


def gamma(x: Expr) -> Expr:
    if x.is_Integer and x <= 2:
        return S.One if x > 0 else S.ComplexInfinity
    return sympy.sqrt(sympy.pi) if x is S.Half else fn.Gamma(x)


def choose(n: Expr, k: Expr) -> Expr:
    if k is S.Zero or n == k:
        return S.One
    if k.is_Integer and (k < 0 or (n.is_Integer and 0 <= n < k)):
        return S.Zero
    return n if k is S.One else fn.Choose(n, k)


def beta(a: Expr, b: Expr) -> Expr:
    return gamma(a) * gamma(b) / gamma(a + b)


def beta_regularized(x: Expr, a: Expr, b: Expr) -> Expr:
    if x is S.Zero or x is S.One:
        return x
    if b is S.One:
        return power(x, a)
    return 1 - power(1 - x, b) if a is S.One else fn.BetaRegularized(x, a, b)


def gamma_regularized(a: Expr, x: Expr) -> Expr:
    if x is S.Zero or x is S.Infinity:
        return S.One if x is S.Zero else S.Zero
    return exp(-x) if a is S.One else fn.GammaRegularized(a, x)


def phi(x: Expr) -> Expr:
    return {S.Zero: S.Half, S.Infinity: S.One, -S.Infinity: S.Zero}.get(x, fn.Phi(x))


def condition(kind: Any, x: Expr) -> Expr:
    """The 0 or 1 of `kind(x)` where a number decides it; otherwise the standing condition."""
    constant, rest = x.as_coeff_Add()
    side, rounded = rest.as_coeff_Mul()
    if isinstance(rounded, sympy.floor | sympy.ceiling) and abs(side) == 1 and constant.is_Integer:
        return on_rounded(kind, rounded, side, -constant * side)
    if x.is_Rational or is_infinite(x):
        found: int | None = 0 if x is S.Zero else 1 if x > 0 else -1
    else:
        found = None if x.free_symbols else sign(x)
    if found is None:
        return kind(x)
    return S.One if found in HOLDS_FOR[kind] else S.Zero


def on_rounded(kind: Any, rounded: Expr, side: int, level: Expr) -> Expr:
    """`kind` of side * (rounded - level), as a condition on what is rounded."""
    if isinstance(rounded, sympy.ceiling):
        return on_rounded(kind, sympy.floor(-rounded.args[0], evaluate=False), -side, -level)
    u, level = rounded.args[0], level + side * (kind is fn.Positive)
    at_least, at_most = less(level, u, strictly=False), less(u, level + 1, strictly=True)
    return at_least * at_most if kind is fn.Zero else at_least if side > 0 else at_most


def less(a: Expr, b: Expr, *, strictly: bool) -> Expr:
    if a is S.NegativeInfinity or b is S.Infinity:
        return S.One
    if a is S.Infinity or b is S.NegativeInfinity:
        return S.Zero
    return condition(fn.Positive if strictly else fn.NonNegative, b - a)


def negate(truth: Expr) -> Expr:
    if isinstance(truth, fn.Positive):
        return fn.NonNegative(-truth.args[0])
    if isinstance(truth, fn.NonNegative):
        return fn.Positive(-truth.args[0])
    return 1 - truth


def choice(truth: Expr, then: Expr, otherwise: Expr) -> Expr:
    if truth is S.Zero or then == otherwise:
        return otherwise
    return then if truth is S.One else fn.If(truth, then, otherwise)


def extreme(kind: Any, a: Expr, b: Expr) -> Expr:
    """Max or Min."""
    in_order = less(a, b, strictly=False)
    if not in_order.is_Integer:
        return kind(*sorted((a, b), key=order))
    return b if bool(in_order) == (kind is fn.Max) else a


def absolute(x: Expr) -> Expr:
    positive = condition(fn.NonNegative, x)
    return fn.Abs(x) if not positive.is_Integer else x if positive else -x


@lru_cache(maxsize=10_000)
def product(*factors: Expr) -> Expr:
    """A product in which a zero condition wins over a factor that it leaves undefined."""
    return S.Zero if any(f is S.Zero for f in factors) else sympy.Mul(*factors)


_BUILDERS: Mapping[Any, Callable[..., Expr]] = {
    sympy.Pow: power,
    fn.Power: power,
    sympy.exp: exp,
    fn.Gamma: gamma,
    fn.Choose: choose,
    fn.BetaRegularized: beta_regularized,
    fn.GammaRegularized: gamma_regularized,
    fn.Phi: phi,
    fn.If: choice,
    fn.Abs: absolute,
    fn.Max: lambda a, b: extreme(fn.Max, a, b),
    fn.Min: lambda a, b: extreme(fn.Min, a, b),
    fn.Positive: lambda x: condition(fn.Positive, x),
    fn.NonNegative: lambda x: condition(fn.NonNegative, x),
    fn.Zero: lambda x: condition(fn.Zero, x),
}


def descend(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` rebuilt from its changed arguments. What a condition rules out is never touched."""
    if isinstance(expr, fn.If):
        truth = change(expr.args[0])
        if truth.is_Integer:
            return change(expr.args[1 if truth else 2])
    elif expr.is_Mul and any(isinstance(a, fn.Condition) and change(a) == 0 for a in expr.args):
        return S.Zero
    args = [change(arg) for arg in expr.args]
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    return _BUILDERS.get(expr.func, expr.func)(*args)


def put(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitute for symbols, or for any whole subexpressions."""
    done = dict(values)

    def visit(node: Expr) -> Expr:
        if node in done:
            return done[node]
        if not node.args:
            return node
        if isinstance(node, fn.Binder):
            body, x, low, high = node.args
            inner = {old: new for old, new in values.items() if x not in symbols_in(old)}
            while any(x in symbols_in(new) for new in inner.values()):
                inner[node.args[1]] = x = sympy.Symbol(x.name + "'")
                if not any(x in symbols_in(v) for v in (*values.values(), body)):
                    break
            done[node] = node.func(put(body, inner), x, visit(low), visit(high))
        else:
            done[node] = descend(node, visit)
        return done[node]

    return visit(expr)


@lru_cache(maxsize=100_000)
def kinds(expr: Expr) -> frozenset[type]:
    """The types of all the nodes, remembered."""
    return frozenset([type(expr)]).union(*map(kinds, expr.args))


def holds_any(expr: Expr, *wanted: type) -> bool:
    if not expr.args:
        return isinstance(expr, wanted)
    return _has_kind(kinds(expr), wanted)


@lru_cache(maxsize=10_000)
def _has_kind(found: frozenset[type], wanted: tuple[type, ...]) -> bool:
    return any(issubclass(kind, wanted) for kind in found)


def is_undefined(expr: Expr) -> bool:
    return holds_any(expr, type(S.NaN), type(S.ComplexInfinity), type(sympy.I))


@lru_cache(maxsize=100_000)
def order(expr: Expr) -> Any:
    """A sort key that is the same in every run."""
    if expr.is_Symbol:
        return (1, expr.name, ())
    if expr.is_Rational:
        return (0, "", (expr.p, expr.q))
    return (2, type(expr).__name__, tuple(map(order, expr.args)))


def coefficients(expr: Expr, x: Expr, most: int = 64) -> list[Expr] | None:
    """The coefficients of 1, x, x^2, ... if `expr` is a polynomial in x of degree up to `most`."""
    if expr == x:
        return [S.Zero, S.One]
    if symbols_in(x).isdisjoint(symbols_in(expr)):
        return [expr]
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= most:
        parts = [coefficients(expr.base, x, most)] * int(expr.exp)
    elif expr.is_Add or expr.is_Mul:
        parts = [coefficients(arg, x, most) for arg in expr.args]
    else:
        return None
    found = [part for part in parts if part is not None]
    if len(found) < len(parts):
        return None
    if expr.is_Add:
        degrees = range(max(map(len, found)))
        return [sympy.Add(*(part[k] for part in found if k < len(part))) for k in degrees]
    if sum(len(part) - 1 for part in found) > most:
        return None
    result = found[0]
    for part in found[1:]:
        result = [
            sympy.Add(*(a * part[k - i] for i, a in enumerate(result) if 0 <= k - i < len(part)))
            for k in range(len(result) + len(part) - 1)
        ]
    return result


def linear(expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The slope and intercept, if `expr` is linear in x and not constant."""
    found = coefficients(expr, x, 1)
    return (found[1], found[0]) if found and len(found) == 2 and found[1] != 0 else None
