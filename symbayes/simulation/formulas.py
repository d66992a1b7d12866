"""Terms as functions of one trial's values.

Arithmetic is in floats, except where a discrete value is compared or rounded: there it is in
fractions, so that 0.1 + 0.2 = 0.3 holds.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any

import mpmath

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.network import Network
from symbayes.kernel.operators.numeric import NUMERIC
from symbayes.kernel.terms import (
    EVENTS,
    INTERVALS,
    Label,
    Num,
    Over,
    Term,
    Var,
    head,
    num,
    substitute,
)
from symbayes.simulation.floats import log, log_beta, log_choose
from symbayes.simulation.sets import Difference, FloatInterval, Integers, Listed

World = dict[int, Any]  # the value of each variable, under its slot
Formula = Callable[[World], Any]
MAX_ITEMS = 10_000  # in a sum whose length is random


def _choose(n: Any, k: Any) -> Any:
    if n % 1 == 0 and k % 1 == 0 and n >= 0:
        return math.comb(int(n), int(k)) if k >= 0 else 0
    return float(mpmath.binomial(float(n), float(k)))


def _item(items: Any, *index: Any) -> Any:
    for position in index:
        if position % 1 or not 1 <= position <= len(items):
            raise ValueError("no such entry")
        items = items[int(position) - 1]
    return items


def _divide(a: Any, b: Any) -> Any:
    return Fraction(a, b) if isinstance(a, int) and isinstance(b, int) else a / b


def _power(a: Any, b: Any) -> Any:
    is_exact = not isinstance(a, float) and isinstance(b, int) and abs(b) <= 1000
    return Fraction(a) ** b if is_exact else math.pow(a, b)


def _namesake(name: str) -> Callable[..., Any]:
    """Python's or mpmath's function of that name: a second opinion takes no formula of ours."""
    return getattr(math, name, None) or (lambda *args: getattr(mpmath.fp, name)(*map(float, args)))


OPERATIONS: Mapping[str, Callable[..., Any]] = {
    **{name: _namesake(name) for name in NUMERIC if hasattr(mpmath.fp, name)},
    **{name: getattr(math, name) for name in ("pow", "prod")},
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{name: getattr(operator, name) for name in ("neg", "abs", "mod")},
    **{brackets: partial(FloatInterval, brackets) for brackets in INTERVALS},
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "div": operator.truediv,
    "min": min,
    "max": max,
    "sum": sum,
    "len": len,
    "mean": lambda items: sum(items) / len(items),
    "factorial": lambda n: math.gamma(n + 1),
    "Gamma": math.gamma,
    "binomial": _choose,
    "B": lambda a, b: math.exp(log_beta(a, b)),
    "Phi": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "BetaRegularized": lambda x, a, b: float(
        mpmath.betainc(float(a), float(b), 0, float(x), regularized=True)
    ),
    "GammaRegularized": lambda a, x: float(mpmath.gammainc(float(a), float(x), regularized=True)),
    "pi": lambda: math.pi,
    "inf": lambda: math.inf,
    "true": lambda: True,
    "false": lambda: False,
    "not": operator.not_,
    "holds": bool,
    "in": lambda x, members: x in members,
    "list": lambda *items: items,
    "index": _item,
    "set": Listed,
    "range": Integers,
    "setminus": Difference,
    "size": lambda members: members.size(),
}
_EXACT: Mapping[str, Callable[..., Any]] = {
    **OPERATIONS,
    "div": _divide,
    "pow": _power,
    "mean": lambda items: _divide(sum(items), len(items)),
    "factorial": lambda n: math.factorial(n) if n in range(171) else math.gamma(n + 1),
}
_PAIRWISE = {"add": operator.add, "mul": operator.mul}
_DISCONTINUOUS = (*EVENTS, "index", "select", "size", *(n for n in NUMERIC if NUMERIC[n].is_step))
_AGGREGATES: Mapping[str, Callable[[Any], Any]] = {
    "sum": sum,
    "prod": math.prod,
    "all": all,
    "any": any,
    "max": max,
    "min": min,
    "each": tuple,
}


class Compiler:
    """Gives each variable a slot in the world, in the order in which they are met."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.slots: dict[Var, int] = {}
        self._compiled: dict[tuple[Term, bool], Formula] = {}

    def slot(self, variable: Var) -> int:
        return self.slots.setdefault(variable, len(self.slots))

    def number(self, term: Term) -> Formula:
        return self._formula(term, False)

    def value(self, term: Term) -> Formula:
        """Exact, unless it is made of something that always has a density."""
        return self._formula(term, self._may_be_exact(term))

    def _may_be_exact(self, term: Term) -> bool:
        domains = map(self.network.domain, scheduled(term))
        return not any(d.is_continuous and not d.is_mixed for d in domains)

    def logarithm(self, term: Term) -> Formula:
        """Of a term that is not negative, factor by factor, so that p^5000 does not underflow."""
        kind, args = head(term), term.children
        if kind == "exp":
            return self.number(args[0])
        plain = self.number(term)
        if kind == "binomial":
            n, k = map(self.number, args)
            return lambda w: log_choose(n(w), k(w)) if 0 <= k(w) <= n(w) else log(plain(w))
        if kind == "pow":
            base, exponent = self.logarithm(args[0]), self.number(args[1])

            def by_parts(w: World) -> Any:
                return (power := exponent(w)) and power * base(w)
        elif kind in ("mul", "div"):
            parts = [self.logarithm(arg) for arg in args]
            join = operator.add if kind == "mul" else operator.sub
            by_parts = reduce(partial(_binary, join), parts)  # type: ignore[assignment]
        else:
            return lambda w: log(plain(w))

        def guarded(w: World) -> Any:
            try:
                return by_parts(w)
            except (ValueError, ZeroDivisionError):  # a factor is negative, or another guards it
                return log(plain(w))

        return guarded

    def _formula(self, term: Term, exact: bool) -> Formula:
        if (term, exact) not in self._compiled:
            found = self._compile(term, exact)
            if not term.variables:
                found = _constant(found)
            self._compiled[term, exact] = found
        return self._compiled[term, exact]

    def _compile(self, term: Term, exact: bool) -> Formula:
        if isinstance(term, Num):
            x = term.value
            return lambda _: x.numerator if x.denominator == 1 else x if exact else float(x)
        if isinstance(term, Label):
            return lambda _: term.text
        if isinstance(term, Var):
            return operator.itemgetter(self.slot(term))
        require_values(term)
        if isinstance(term, Over):
            return self._over(term, exact)
        return self._apply(
            term, exact or (head(term) in _DISCONTINUOUS and self._may_be_exact(term))
        )

    def _apply(self, term: Term, exact: bool) -> Formula:
        kind, args = head(term), term.children
        if kind == "select":
            key = self._formula(args[0], exact)
            pairs = [[self._formula(side, exact) for side in pair.children] for pair in args[1:]]
            entries, nothing = {k({}): value for k, value in pairs}, self.number(num(0))
            return lambda w: entries.get(key(w), nothing)(w)
        if kind == "mul":  # conditions first, so that they guard what they leave undefined
            args = tuple(sorted(args, key=lambda arg: head(arg) not in EVENTS))
        parts = [self._formula(arg, exact) for arg in args]
        if kind == "if":
            test, then, otherwise = parts
            return lambda w: then(w) if test(w) else otherwise(w)
        if kind in ("and", "or"):
            join = all if kind == "and" else any
            return lambda w: join(part(w) for part in parts)
        if kind == "mul" and head(args[0]) in EVENTS:
            return lambda w: parts[0](w) and math.prod([part(w) for part in parts[1:]])
        if kind in _PAIRWISE and len(parts) == 2:
            return _binary(_PAIRWISE[kind], *parts)
        if kind not in OPERATIONS:
            raise Unsupported(f"{kind} cannot be simulated")
        return applied((_EXACT if exact else OPERATIONS)[kind], parts)

    def _over(self, term: Over, exact: bool) -> Formula:
        """The items are compiled as they are first needed, since their number is random."""
        if term.op not in _AGGREGATES or head(term.ranges[0][1]) in INTERVALS:
            raise Unsupported("an integral or a root inside a model cannot be simulated")
        name, domain, body = term.outermost()
        members, join = self.value(domain), _AGGREGATES[term.op]

        @cache
        def item(index: Any) -> Formula:
            if item.cache_info().currsize >= MAX_ITEMS:
                raise Unsupported(f"a simulation adds up at most {MAX_ITEMS:,} items of this kind")
            at = Label(index) if isinstance(index, str) else num(index)
            return self._formula(self.network.terms.ground(substitute(body, {name: at})), exact)

        return lambda w: join(item(index)(w) for index in members(w).each())


def require_values(term: Term) -> None:
    if term.names:
        cause = f"the symbol {min(term.names)} has no value to simulate with"
        raise Unsupported(cause, "Give it one with `set`.")


def scheduled(term: Term) -> Sequence[Var]:
    """The variables of a ground term, without those inside a sum of random length."""
    if not term.has(Over):
        return term.variables
    if isinstance(term, Over):
        return scheduled(term.ranges[0][1])
    return [v for child in term.children for v in scheduled(child)]


def _constant(formula: Formula) -> Formula:
    """Worked out once. One that is not defined may lie in a branch that is never taken."""
    try:
        value = formula({})
    except (ArithmeticError, ValueError):
        return formula
    return lambda _: value


def _binary(operation: Callable[[Any, Any], Any], first: Formula, second: Formula) -> Formula:
    return lambda w: operation(first(w), second(w))


def applied(operation: Callable[..., Any], parts: Sequence[Formula]) -> Formula:
    if len(parts) == 1:
        (only,) = parts
        return lambda w: operation(only(w))
    if len(parts) == 2:
        return _binary(operation, *parts)
    return lambda w: operation(*[part(w) for part in parts])
