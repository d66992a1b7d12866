"""From a value back to a term, in the form that a person would write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import INDEX
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import (
    INF,
    ONE,
    Name,
    Num,
    Over,
    Term,
    both,
    call,
    head,
    kept_on_term,
    negation,
    num,
    plus,
    ratio,
    times,
)

MAX_DECIMALS = 12
_HEADS: dict[Any, str] = {
    **{kind: kind.__name__ for kind in (fn.BetaRegularized, fn.GammaRegularized, fn.Phi)},
    **{kind: kind.__name__ for kind in (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.atan)},
    sympy.floor: "floor",
    sympy.ceiling: "ceil",
    sympy.Mod: "mod",
    fn.Choose: "binomial",
    fn.Max: "max",
    fn.Min: "min",
    fn.Abs: "abs",
    fn.Item: "index",
    fn.Impulse: "delta",
    fn.Observed: "observed",
    fn.Digamma: "digamma",
}
_OPERATORS = {fn.Series: "sum", fn.Product: "prod", fn.Largest: "max"}


@dataclass(frozen=True)
class Style:
    """The author's habits: the order in which names were declared, and decimals or fractions."""

    names: Sequence[str] = ()
    decimals: bool = False


@dataclass(frozen=True)
class Writer:
    assumed: Assumptions
    style: Style

    def __call__(self, expr: Expr) -> Term:
        if expr.is_Rational:
            return -self(-expr) if expr.p < 0 else self._number(expr)
        if expr.is_Symbol:
            return Name(expr.name)
        if values.is_infinite(expr):
            return INF if expr > 0 else -INF
        if expr is S.Pi or expr is S.Exp1:
            return call("pi") if expr is S.Pi else call("exp", ONE)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or expr.is_Pow or isinstance(expr, fn.Power):
            return self._product(expr)
        if isinstance(expr, fn.Condition):
            return self.event(expr)
        if isinstance(expr, fn.If):
            return call("if", self.event(expr.args[0]), self(expr.args[1]), self(expr.args[2]))
        if isinstance(expr, fn.Binder):
            return self._binder(expr)
        if isinstance(expr, fn.Gamma):
            x = expr.args[0]
            is_factorial = self.assumed.is_integer(x) and (x.is_Integer or x.as_coeff_Add()[0] > 0)
            return (
                call("factorial", self(x - 1)) if is_factorial else call("Gamma", self._exponent(x))
            )
        if expr.func in _HEADS:
            return call(_HEADS[expr.func], *map(self, expr.args))
        raise Unsupported("a value is not defined at some step: it divides by zero, or is not real")

    def _number(self, number: Expr) -> Term:
        if number.q == 1:
            return num(number.p)
        if self.style.decimals and 10**MAX_DECIMALS % number.q == 0 and number.p < 10**6 * number.q:
            units, rest = divmod(number.p * (10**MAX_DECIMALS // number.q), 10**MAX_DECIMALS)
            text = f"{units}.{rest:0{MAX_DECIMALS}d}".rstrip("0")
            return Num(Fraction(number.p, number.q), text)
        return call("div", num(number.p), num(number.q))

    def _rank(self, expr: Expr) -> tuple[Any, ...]:
        """Sorts by the author's order of names, and then by degree."""
        known = self.style.names
        names = [s.name.partition("[")[0] for s in symbols_in(expr)]
        places = sorted(known.index(name) if name in known else len(known) for name in names)
        degree = sum(
            exponent
            for _, exponent in (f.as_base_exp() for f in sympy.Mul.make_args(expr) if symbols_in(f))
            if exponent.is_Rational
        )
        return (values.holds_any(expr, fn.Binder), degree, places, values.order(expr))

    def _sum(self, expr: Expr) -> Term:
        constant, rest = expr.as_coeff_Add()
        terms = sorted(sympy.Add.make_args(rest), key=lambda t: self._rank(t.as_coeff_Mul()[1]))
        added = [t for t in terms if t.as_coeff_Mul()[0] > 0]
        taken = [t for t in terms if t.as_coeff_Mul()[0] < 0]
        is_first = constant > 0 and not (added and any(map(self.assumed.is_integer, added)))
        ordered = [constant, *added, *taken] if is_first else [*added, *taken, constant]
        return plus(*map(self, ordered))

    def _product(self, expr: Expr) -> Term:
        coefficient, rest = expr.as_coeff_Mul(rational=True)
        if coefficient < 0:
            return -self(sympy.Mul(-coefficient, rest))
        above: list[tuple[Expr, Expr]] = []
        below: list[tuple[Expr, Expr]] = []
        tests = [f for f in sympy.Mul.make_args(rest) if isinstance(f, fn.Condition)]
        factors = [f for f in sympy.Mul.make_args(rest) if f not in tests]
        for factor in factors:
            is_power = factor.is_Pow or isinstance(factor, fn.Power)
            base, exponent = factor.args if is_power else (factor, S.One)
            falls = all(t.as_coeff_Mul()[0] < 0 for t in sympy.Add.make_args(exponent))
            if base.is_Rational and base.q > 1 and (falls or (base.p == 1 and len(factors) > 1)):
                base, exponent, falls = 1 / base, -exponent, not falls
            (below if falls else above).append((base, -exponent if falls else exponent))
        is_short = (coefficient * 10**4).is_Integer and not (below and coefficient < 1)
        number = (self if is_short else self._in_fractions)._number(coefficient)
        top, bottom = number.children or (number, ONE)
        formula = ratio(times(top, *self._factors(above)), times(bottom, *self._factors(below)))
        return times(formula, self.event(sympy.Mul(*tests))) if tests else formula

    def _factors(self, powers: list[tuple[Expr, Expr]]) -> list[Term]:
        def place(pair: tuple[Expr, Expr]) -> tuple[Any, ...]:
            base = pair[0]
            if isinstance(base, fn.Gamma):  # the larger first, as in 140! 110!
                return (3, -base.args[0].as_coeff_Add()[0], self._rank(base))
            last = (sympy.exp, fn.Binder, fn.Impulse, fn.Observed)
            group = next((6 + k for k, kind in enumerate(last) if isinstance(base, kind)), 5)
            if base.is_Atom or isinstance(base, fn.Choose):
                group = 4 if base.is_Symbol else 1 if base.is_Atom else 2
            return (group, 0, self._rank(base))

        return [
            call("sqrt", self(base))
            if exponent is S.Half
            else self(base) ** self._exponent(exponent)
            for base, exponent in sorted(powers, key=place)
        ]

    def _exponent(self, exponent: Expr) -> Term:
        return (self._in_fractions if exponent.is_Rational and exponent.q <= 4 else self)(exponent)

    @property
    def _in_fractions(self) -> Writer:
        return Writer(self.assumed, Style(self.style.names))

    def _binder(self, expr: Expr) -> Term:
        body, x, low, high = expr.args
        if x.name.startswith(INDEX.name):  # one inside another has primes
            x = values.fresh_symbol("i", expr)
            body = values.put(body, {expr.args[1]: x})
        is_integer = expr.func in _OPERATORS
        span = values.Span(low, high, not is_integer, not is_integer, is_integer)
        inner = Writer(self.assumed.within(x, span), self.style)
        domain = call("range" if is_integer else "()", self(low), self(high))
        op = "root" if isinstance(expr, fn.Root) else _OPERATORS.get(expr.func, "sum")
        return Over(op, ((x.name, domain),), inner(body))

    def event(self, truth: Expr) -> Term:
        """An expression that is 0 or 1, as the event on which it is 1."""
        if truth.is_Mul:
            return _chained([self.event(part) for part in sorted(truth.args, key=self._rank)])
        if truth.is_Add and not (1 - truth).is_Add:
            inner = self.event(1 - truth)
            return (
                call("ne", *inner.children) if isinstance(1 - truth, fn.Zero) else negation(inner)
            )
        if not isinstance(truth, fn.Condition):
            return call("eq", self(truth), ONE)
        difference = truth.args[0]
        if values.is_undefined(difference):
            return self(difference)  # which refuses it
        names = ("eq", "eq") if isinstance(truth, fn.Zero) else ("gt", "lt")
        names = ("ge", "le") if isinstance(truth, fn.NonNegative) else names
        for x in sorted(symbols_in(difference), key=self._rank, reverse=True):
            line = values.linear(difference, x)
            if line is not None and line[0].is_Rational:
                return call(names[bool(line[0] < 0)], self(x), self(-line[1] / line[0]))
        terms = sympy.Add.make_args(difference)
        right = -sympy.Add(*(t for t in terms if t.as_coeff_Mul()[0] < 0))
        return call(names[0], self(difference + right), self(right))


def _chained(events: list[Term]) -> Term:
    """With the two bounds on one subject side by side, as in 0 < x < 1."""
    found = []
    for event in events:
        uppers = [
            e for e in events if head(e) in ("lt", "le") and e.children[0] == event.children[0]
        ]
        lowers = [
            e for e in events if head(e) in ("gt", "ge") and e.children[0] == event.children[0]
        ]
        if uppers and lowers and event in (uppers[0], lowers[0]):
            flipped = call({"gt": "lt", "ge": "le"}[head(lowers[0])], *lowers[0].children[::-1])
            found += [flipped, uppers[0]]
        else:
            found.append(event)
    return both(*dict.fromkeys(found))


@kept_on_term
def length(term: Term) -> float:
    """Roughly the number of characters that a term takes to write."""
    if isinstance(term, Num):
        digits = max(term.value.numerator, term.value.denominator).bit_length() * 0.301
        return len(term.text) or digits + 0.7
    return 1 + sum(map(length, term.children))
