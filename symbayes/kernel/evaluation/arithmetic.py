"""Arithmetic on values: numbers, labels, lists and sets where known, else SymPy expressions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import product as combinations
from math import prod
from typing import Any, TypeAlias

import sympy
from flint import fmpq, fmpz
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.polynomials import MAX_BITS, MAX_FACTORIAL
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.functions import Expr
from symbayes.kernel.operators.numeric import ARGUMENTS, NUMERIC
from symbayes.kernel.operators.record import RealFunction
from symbayes.kernel.terms import INTERVALS, Label, Num, Term, call

Value: TypeAlias = Any  # int, fmpq, str (a label), tuple (a list), Members, or a SymPy expression
MAX_MEMBERS = 2_000_000
NUMBER = (int, fmpq)
_KNOWN = (*NUMBER, str)
_NUMBERS = frozenset(NUMBER)


def lift(value: Value) -> Expr:
    """A number or expression, as an expression."""
    if isinstance(value, NUMBER):
        return values.rational(value)
    if isinstance(value, str):
        raise InputError(f"the label {value} is used as a number")
    if isinstance(value, tuple | Members):
        raise InputError("a list or set is used as a number", "Index it, or take its sum.")
    return value


def lower(value: Value) -> Value:
    """The plainest type that holds the value."""
    if type(value) is int:
        return value
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else value
    if isinstance(value, sympy.Rational):
        return value.p if value.q == 1 else values.ratio(value)
    return value


def is_known(value: Value) -> bool:
    return isinstance(value, _KNOWN)


def as_term(value: Value) -> Term:
    """A known value, as a term."""
    if isinstance(value, str):
        return Label(value)
    if type(value) is int and value >= 0:
        return _natural(value) if value < 2**20 else Num(Fraction(value))
    number = Fraction(int(value.numerator), int(value.denominator))
    return Num(number) if number >= 0 else call("neg", Num(-number))


@lru_cache(maxsize=50_000)
def _natural(value: int) -> Term:
    return Num(Fraction(value))


def total(parts: Sequence[Value]) -> Value:
    if _NUMBERS.issuperset(map(type, parts)):
        while len(parts) > 8:  # in pairs, so that only the last few sums are of long fractions
            parts = [sum(parts[k : k + 2]) for k in range(0, len(parts), 2)]
        return lower(sum(parts))
    return lower(sympy.Add(*map(lift, parts)))


def product(parts: Sequence[Value]) -> Value:
    if _NUMBERS.issuperset(map(type, parts)):
        return lower(prod(parts))
    if len(parts) > 8:
        counts = Counter(part for part in parts if isinstance(part, sympy.Expr))
        long = {part: n for part, n in counts.items() if n > 1 or part.is_Mul}
        rest = [part for part in parts if not isinstance(part, sympy.Expr) or part not in long]
        parts = [_long_product(frozenset(long.items())), *rest]
    return lower(values.product(*map(lift, parts)))


@lru_cache(maxsize=2000)
def _long_product(counts: frozenset[tuple[Expr, int]]) -> Expr:
    """A likelihood, which is met again in each mean and in its check."""
    return sympy.Mul(*(values.power(part, sympy.Integer(count)) for part, count in counts))


def divide(a: Value, b: Value) -> Value:
    if isinstance(a, NUMBER) and isinstance(b, NUMBER) and b:
        return lower(fmpq(a) / b)
    return lower(lift(a) / lift(b))


@lru_cache(maxsize=50_000)
def full_power(a: Value, b: Value) -> Value:
    """A power, multiplied out if it is a number of bearable length."""
    if isinstance(a, NUMBER) and isinstance(b, int) and (a or b >= 0):
        if (fmpq(a).height_bits() - 1) * abs(b) <= MAX_BITS:
            return lower(fmpq(a) ** b)
    return lower(values.power(lift(a), lift(b)))


def full_gamma(x: Value) -> Value:
    if isinstance(x, int) and 0 < x <= MAX_FACTORIAL:
        return fmpq(fmpz.fac_ui(x - 1)) if x > 20 else int(fmpz.fac_ui(x - 1))
    return lower(values.gamma(lift(x)))


def full_choose(n: Value, k: Value) -> Value:
    if isinstance(n, int) and isinstance(k, int) and 0 <= k <= n and min(k, n - k) <= MAX_FACTORIAL:
        return int(fmpz.bin_uiui(n, k))
    return lower(values.choose(lift(n), lift(k)))


def equals(a: Value, b: Value) -> Value:
    if isinstance(a, _KNOWN) and isinstance(b, _KNOWN):
        return int(a == b)
    if isinstance(a, tuple) and isinstance(b, tuple):
        if len(a) != len(b):
            raise InputError(f"a list of {len(a)} entries is compared with one of {len(b)}")
        return product([equals(x, y) for x, y in zip(a, b, strict=True)])
    if isinstance(a, str) or isinstance(b, str):
        if isinstance(a, sympy.Symbol) or isinstance(b, sympy.Symbol):
            raise Unsupported("a label is compared with something that has no value yet")
        return 0
    return lower(values.condition(fn.Zero, lift(a) - lift(b)))


def less(a: Value, b: Value, *, strictly: bool) -> Value:
    if isinstance(a, NUMBER) and isinstance(b, NUMBER):
        return int(a < b if strictly else a <= b)
    return lower(values.less(lift(a), lift(b), strictly=strictly))


def negate(truth: Value) -> Value:
    return 1 - truth if isinstance(truth, int) else lower(values.negate(truth))


def either(truths: Sequence[Value]) -> Value:
    return negate(product([negate(truth) for truth in truths]))


def _is_integer(x: Value) -> Value:
    if isinstance(x, NUMBER):
        return int(isinstance(x, int))
    return equals(x, sympy.floor(x))


@dataclass(frozen=True)
class Members:
    """A set: some listed values or a span, less the members of other sets."""

    listed: tuple[Value, ...] = ()
    span: Span | None = None
    without: tuple[Members, ...] = ()

    def contains(self, x: Value) -> Value:
        if self.span is None:
            inside = either([equals(x, member) for member in self.listed])
        elif isinstance(x, str):
            inside = 0
        else:
            span = self.span
            above = less(lower(span.low), x, strictly=span.open_low)
            below = less(x, lower(span.high), strictly=span.open_high)
            inside = product([above, below, _is_integer(x) if span.is_integer else 1])
        return product([inside, *(negate(other.contains(x)) for other in self.without)])

    def size(self) -> Value:
        """The number of members. A value that is listed twice is one member."""
        if self.span is None:
            return total(self._each_once(self.listed, self.contains))
        count = lower(self.span.high - self.span.low + 1)
        count = product([less(0, count, strictly=False), count])
        if any(other.span is not None for other in self.without):
            return len(self.each())
        removed = [x for other in self.without for x in other.each()]
        inside = self._each_once(removed, Members(span=self.span).contains)
        return total([count, -total(inside)])

    @staticmethod
    def _each_once(listed: Sequence[Value], counts: Callable[[Value], Value]) -> list[Value]:
        if all(map(is_known, listed)):
            return [counts(x) for x in dict.fromkeys(listed)]
        return [
            product([counts(x), negate(Members(tuple(listed[:k])).contains(x))])
            for k, x in enumerate(listed)
        ]

    def count(self) -> int | None:
        """How many values `each` would go through; None if it cannot."""
        if self.span is None:
            return len(self.listed)
        if self.span.is_integer and self.span.low.is_Integer and self.span.high.is_Integer:
            return max(int(self.span.high - self.span.low) + 1, 0)
        return None

    def each(self) -> list[Value]:
        """The members in order."""
        count = self.count()
        if count is None or count > MAX_MEMBERS:
            raise Unsupported(f"a set has too many members to list: the limit is {MAX_MEMBERS}")
        found: Any = dict.fromkeys(self.listed)
        if self.span is not None:
            found = range(int(self.span.low), int(self.span.high) + 1)
        if not self.without:
            return list(found)
        kept = [(x, product([negate(o.contains(x)) for o in self.without])) for x in found]
        if not all(isinstance(truth, int) for _, truth in kept):
            raise Unsupported("which values a set holds depends on a symbol")
        return [x for x, truth in kept if truth]


def integer_span(low: Value, high: Value) -> Members:
    """The integers from low to high."""
    first = int(low.ceil()) if isinstance(low, fmpq) else low
    last = int(high.floor()) if isinstance(high, fmpq) else high
    return Members(span=Span(lift(first), lift(last), is_integer=True))


def item(items: Value, *index: Value) -> Value:
    if not isinstance(items, tuple):
        return fn.Item(lift(items), *map(lift, index))
    position, rest = index[0], index[1:]
    if is_known(position):
        if not isinstance(position, int) or not 1 <= position <= len(items):
            raise InputError(f"a list of {len(items)} entries has no entry {position}")
        return item(items[position - 1], *rest) if rest else items[position - 1]
    entries = [lift(item(items, k + 1, *rest)) for k in range(len(items))]
    result = entries[-1]
    for k in reversed(range(len(entries) - 1)):
        result = values.choice(lift(equals(position, k + 1)), entries[k], result)
    return result


def extreme(kind: Any, *items: Value) -> Value:
    found = items[0] if len(items) == 1 and isinstance(items[0], tuple) else items
    if not found:
        raise InputError("an empty list has no largest or least entry")
    if all(isinstance(x, NUMBER) for x in found):
        return max(found) if kind is fn.Max else min(found)
    return lower(reduce(lambda a, b: values.extreme(kind, a, b), map(lift, found)))


def modulo(a: Value, b: Value) -> Value:
    if isinstance(a, int) and isinstance(b, int) and b:
        return a % b
    return lower(sympy.Mod(lift(a), lift(b))) if b != 0 else S.NaN


def _exact(function: Callable[..., Expr]) -> Callable[..., Value]:
    return lambda *args: lower(function(*map(lift, args)))


def _from_record(record: RealFunction) -> Callable[..., Value]:
    own = ARGUMENTS[: len(record.arguments)]
    formula = record.node(*own) if record.node else record.definition
    return _exact(lambda *args: values.put(formula, dict(zip(own, args, strict=True))))


def _interval(ends: str) -> Callable[[Value, Value], Members]:
    return lambda a, b: Members(span=Span(lift(a), lift(b), ends[0] == "(", ends[1] == ")"))


def _listed(function: Callable[[Sequence[Value]], Value]) -> Callable[[Value], Value]:
    def apply(items: Value) -> Value:
        if not isinstance(items, tuple):
            raise InputError("sum, prod, mean and len take a list or an indexed variable")
        return function(items)

    return apply


@cache
def operations(*, unevaluated: bool) -> Mapping[str, Callable[..., Value]]:
    """What each head does. If `unevaluated`, factorials and long powers are not multiplied out."""
    gamma = _exact(values.gamma) if unevaluated else full_gamma
    return {
        **{name: _from_record(record) for name, record in NUMERIC.items()},
        # These functions are worked out at once on known numbers, and log may have a base.
        "Gamma": gamma,
        "factorial": lambda n: gamma(total([n, 1])),
        "binomial": _exact(values.choose) if unevaluated else full_choose,
        "B": lambda a, b: divide(product([gamma(a), gamma(b)]), gamma(total([a, b]))),
        "abs": lambda x: abs(x) if isinstance(x, NUMBER) else lower(values.absolute(lift(x))),
        "mod": modulo,
        "log": _exact(lambda x, base=S.Exp1: sympy.log(x) / sympy.log(base)),
        "add": lambda *parts: total(parts),
        "neg": lambda a: -a if isinstance(a, NUMBER) else -lift(a),
        "div": divide,
        "pow": _exact(values.power) if unevaluated else full_power,
        "delta": _exact(fn.Impulse),
        "observed": _exact(fn.Observed),
        "max": lambda *items: extreme(fn.Max, *items),
        "min": lambda *items: extreme(fn.Min, *items),
        "pi": lambda: S.Pi,
        "inf": lambda: S.Infinity,
        "true": lambda: 1,
        "false": lambda: 0,
        "holds": lambda truth: truth,
        "not": negate,
        "eq": equals,
        "ne": lambda a, b: negate(equals(a, b)),
        "lt": lambda a, b: less(a, b, strictly=True),
        "le": lambda a, b: less(a, b, strictly=False),
        "gt": lambda a, b: less(b, a, strictly=True),
        "ge": lambda a, b: less(b, a, strictly=False),
        "in": lambda x, members: members.contains(x),
        "list": lambda *items: items,
        "index": item,
        "len": _listed(len),
        "sum": _listed(total),
        "prod": _listed(product),
        "mean": _listed(lambda items: divide(total(items), len(items))),
        "size": lambda members: members.size(),
        "set": lambda *members: Members(members),
        "range": integer_span,
        "setminus": lambda a, b: Members(a.listed, a.span, (*a.without, b)),
        **{ends: _interval(ends) for ends in INTERVALS},
    }


def assignments(domains: Mapping[str, Sequence[Value]]) -> Iterator[dict[str, Value]]:
    for chosen in combinations(*domains.values()):
        yield dict(zip(domains, chosen, strict=True))
