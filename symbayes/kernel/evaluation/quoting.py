"""From a value back to a term, in one plain form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, as_term, is_known, lift, lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.operators.numeric import BY_NODE
from symbayes.kernel.terms import INF, ONE, Name, Over, Term, call, num, plus, ratio, times

_CONSTANTS = {S.Infinity: INF, -S.Infinity: -INF, S.Pi: call("pi"), S.Exp1: call("exp", ONE)}
_HEADS = {node: record.name for node, record in BY_NODE.items()}
_HEADS |= {fn.Max: "max", fn.Min: "min", fn.Item: "index"}
_HEADS |= {fn.Impulse: "delta", fn.Observed: "observed"}
_RELATIONS = {fn.Positive: "gt", fn.NonNegative: "ge", fn.Zero: "eq"}
_BINDERS = {fn.Product: "prod", fn.Largest: "max", fn.Root: "root"}  # the others are sums


def quote(value: Value, names: Sequence[str] = ()) -> Term:
    """A term that has this value, such as `T - 1`. Symbols come in the order of `names`."""
    return as_term(value) if is_known(value := lower(value)) else Quoter(names)(lift(value))


def as_power(factor: Expr) -> tuple[Expr, ...]:
    return factor.args if factor.is_Pow or isinstance(factor, fn.Power) else (factor, S.One)


class Quoter:
    """The same for an expression, with a fraction written as a quotient."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = names

    def __call__(self, expr: Expr) -> Term:
        if expr.is_Symbol:
            return Name(expr.name)
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.is_Add:
            return plus(*map(self, self.summands(expr)))
        if expr.is_Rational or expr.is_Mul or expr.is_Pow or isinstance(expr, fn.Power):
            coefficient, rest = expr.as_coeff_Mul(rational=True)
            if coefficient.p < 0:
                return -self(sympy.Mul(-coefficient, rest))
            return self.product(coefficient, rest)
        if isinstance(expr, fn.Condition):
            return self.event(expr)
        if isinstance(expr, fn.If):
            return call("if", self.event(expr.args[0]), *map(self, expr.args[1:]))
        if isinstance(expr, fn.Binder):
            return self.binder(expr)
        if expr.func in _HEADS:
            return call(_HEADS[expr.func], *map(self, expr.args))
        raise Unsupported("a value is not defined at some step: it divides by zero, or is not real")

    def rank(self, expr: Expr) -> tuple[Any, ...]:
        """Sorts by degree, and then by the order of names."""
        own = [s.name.partition("[")[0] for s in symbols_in(expr)]
        places = sorted(self.names.index(n) if n in self.names else len(self.names) for n in own)
        exponents = (f.as_base_exp()[1] for f in sympy.Mul.make_args(expr) if symbols_in(f))
        degree = sum(exponent for exponent in exponents if exponent.is_Rational)
        return (values.holds_any(expr, fn.Binder), degree, places, values.order(expr))

    def summands(self, total: Expr) -> list[Expr]:
        """What is added, and then what is taken away."""
        constant, rest = total.as_coeff_Add()
        terms = sorted(sympy.Add.make_args(rest), key=lambda t: self.rank(t.as_coeff_Mul()[1]))
        terms.sort(key=lambda t: bool(t.as_coeff_Mul()[0] < 0))
        return [constant, *terms] if constant > 0 else [*terms, constant]

    def product(self, coefficient: Expr, rest: Expr) -> Term:
        """A product with its rational coefficient, which is not negative."""
        above: list[Term] = [num(coefficient.p)]
        below: list[Term] = [num(coefficient.q)]
        powers = map(as_power, sympy.Mul.make_args(rest) if rest != 1 else ())
        for base, exponent in sorted(powers, key=lambda p: (not p[0].is_Atom, self.rank(p[0]))):
            side, size = (below, -exponent) if exponent.is_negative else (above, exponent)
            side.append(call("sqrt", self(base)) if size is S.Half else self(base) ** self(size))
        return ratio(times(*above), times(*below))

    def event(self, truth: Expr) -> Term:
        """An expression that is 0 or 1, as the event on which it is 1."""
        if not isinstance(truth, fn.Condition):
            return call("eq", self(truth), ONE)
        if values.is_undefined(truth):
            return self(truth.args[0])  # which refuses it
        terms = sympy.Add.make_args(truth.args[0])
        right = -sympy.Add(*(t for t in terms if t.as_coeff_Mul()[0] < 0))
        return call(_RELATIONS[truth.func], self(truth.args[0] + right), self(right))

    def binder(self, expr: Expr) -> Over:
        body, x, low, high = expr.args
        if x.name.startswith(values.INDEX.name):  # one inside another has primes
            x = values.fresh_symbol("i", expr)
            body = values.put(body, {expr.args[1]: x})
        is_real = isinstance(expr, fn.Integral | fn.Root)
        domain = call("()" if is_real else "range", self(low), self(high))
        inner = self.within(x, values.Span(low, high, is_real, is_real, not is_real))
        return Over(_BINDERS.get(expr.func, "sum"), ((x.name, domain),), inner(body))

    def within(self, x: Expr, span: values.Span) -> Quoter:
        """The one for the body of a binder. The plain form does not depend on what x runs over."""
        return self
