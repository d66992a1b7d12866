"""The values that a variable or a function of variables may take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.caching import remembered
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import NUMBER, Members, Value, as_term, is_known, lift
from symbayes.kernel.evaluation.quoting import Quoter
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import ONE, ZERO, Name, Term, call, replace

MAX_LISTED = 20_000  # a longer range is summed by formula, never value by value
MAX_COMBINATIONS = 200_000  # of the values of variables, that are gone through


@dataclass(frozen=True)
class Domain:
    """The values that a variable may take: listed if they are few, and as a set in any case.

    A variable whose span is not of integers is continuous. It is mixed if it has point masses.
    A quantity of few values, of which some are irrational, has them in order as `points` of a span.
    """

    members: Term
    values: tuple[Value, ...] | None = None
    span: Span | None = None
    is_mixed: bool = False
    points: tuple[Value, ...] | None = None

    @property
    def outcomes(self) -> tuple[Value, ...] | None:
        """All the values if they are few, as the rows of a table: numbers are in order."""
        if self.values is None:
            return self.points
        is_kept = self.is_binary or any(isinstance(x, str) for x in self.values)
        return self.values if is_kept else tuple(sorted(self.values))

    @property
    def is_continuous(self) -> bool:
        return self.span is not None and not self.span.is_integer

    @remembered
    def is_binary(self) -> bool:
        return self.values is not None and len(self.values) <= 2 and set(self.values) <= {0, 1}


def valued(term: Term) -> Term:
    """A term in the values of its variables."""
    return replace(term, {v: Name(name_of(v)) for v in term.variables})


def listed(values: Sequence[Value]) -> Domain:
    """The domain of just these values. A run of integers is put in order, but 1 comes before 0."""
    values = tuple(dict.fromkeys(values))
    if values and all(isinstance(x, int) for x in values):
        low, high = min(values), max(values)
        if (low, high) == (0, 1):
            return Domain(call("set", ONE, ZERO), (1, 0), Span(S.Zero, S.One, is_integer=True))
        if high - low + 1 == len(values):
            kind, shown = ("range", (low, high)) if len(values) > 2 else ("set", values)
            span = Span(lift(low), lift(high), is_integer=True)
            return Domain(call(kind, *map(as_term, shown)), tuple(range(low, high + 1)), span)
    return Domain(call("set", *map(as_term, values)), values)


def spanned(span: Span, *, is_mixed: bool = False) -> Domain:
    count = Members(span=span).count()
    if count is not None and count <= MAX_LISTED:
        return listed(Members(span=span).each())
    write = Quoter()
    if span.is_integer:
        return Domain(call("range", write(span.low), write(span.high)), None, span)
    span = Span(span.low, span.high, not is_mixed, not is_mixed)
    ends = "[]" if is_mixed else "()"
    return Domain(call(ends, write(span.low), write(span.high)), None, span, is_mixed)


@lru_cache(maxsize=1000)
def of_set(members: Term) -> Domain:
    """The domain of a bound name."""
    found: Members = constant(members)
    count = found.count()
    if count is not None and count <= MAX_LISTED:
        if not all(map(is_known, found.listed)):
            raise Unsupported("a sum runs over a set whose members are symbols")
        known = listed(found.each())
        return Domain(members, known.values, known.span)
    if found.span is None or found.without:
        raise Unsupported("a sum runs over a symbolic set with values left out")
    return Domain(members, None, found.span)


def choices(symbols: Mapping[str, Domain]) -> dict[str, Domain]:
    """The symbols whose values are labels: they are gone through, never kept symbolic."""
    return {name: d for name, d in symbols.items() if d.values and d.span is None}


def knowing(assumed: Assumptions, domains: Mapping[str, Domain]) -> Assumptions:
    """The assumptions, with each named value in its domain."""
    for name, domain in domains.items():
        span = domain.span
        if span is None and domain.values and all(isinstance(x, NUMBER) for x in domain.values):
            is_integer = all(isinstance(x, int) for x in domain.values)
            span = Span(lift(min(domain.values)), lift(max(domain.values)), is_integer=is_integer)
        if span is not None:
            assumed = assumed.within(sympy.Symbol(name), span)
    return assumed
