"""The values that a variable or a function of variables may take."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import prod

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, linear, put, rational
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import (
    NUMBER,
    Members,
    Value,
    as_term,
    assignments,
    is_known,
    lift,
)
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.terms import Name, Term, Var, call, head, replace
from symbayes.solvers.forms.writer import Style, Writer

MAX_LISTED = 20_000  # a longer range is summed by formula, never value by value
MAX_COMBINATIONS = 200_000


def valued(term: Term) -> Term:
    """A term in the values of its variables."""
    return replace(term, {v: Name(name_of(v)) for v in term.variables})


def listed(values: Sequence[Value]) -> Domain:
    values = tuple(dict.fromkeys(values))
    if values and all(isinstance(x, int) for x in values) and set(values) != {0, 1}:
        low, high = min(values), max(values)
        if high - low + 1 == len(values):
            span = Span(lift(low), lift(high), is_integer=True)
            ends = call("range", as_term(low), as_term(high))
            members = ends if len(values) > 2 else call("set", *map(as_term, values))
            return Domain(members, tuple(range(low, high + 1)), span)
    if set(values) == {0, 1}:
        return Domain(
            call("set", as_term(1), as_term(0)), (1, 0), Span(S.Zero, S.One, is_integer=True)
        )
    return Domain(call("set", *map(as_term, values)), values)


def spanned(span: Span, *, is_mixed: bool = False) -> Domain:
    count = Members(span=span).count()
    if count is not None and count <= MAX_LISTED:
        return listed(Members(span=span).each())
    write = Writer(Assumptions(), Style())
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


@lru_cache(maxsize=1000)
def of_sets(supports: tuple[Term, ...]) -> Domain:
    """A domain that holds each of some constant sets."""
    return union(supports, dict[Var, Domain]().__getitem__, Assumptions(), {})


def knowing(assumed: Assumptions, domains: Mapping[str, Domain]) -> Assumptions:
    """The facts, with each named value in its domain."""
    for name, domain in domains.items():
        span = domain.span
        if span is None and domain.values and all(isinstance(x, NUMBER) for x in domain.values):
            is_integer = all(isinstance(x, int) for x in domain.values)
            span = Span(lift(min(domain.values)), lift(max(domain.values)), is_integer=is_integer)
        if span is not None:
            assumed = assumed.within(sympy.Symbol(name), span)
    return assumed


def union(
    supports: Sequence[Term],
    domain_of: Callable[[Var], Domain],
    assumed: Assumptions,
    symbolic: Mapping[str, Domain],
) -> Domain:
    """A domain that holds each of the sets, whatever values their variables take."""
    points: list[Value] = []
    spans: list[Span] = []
    has_atoms = False
    for members in dict.fromkeys(supports):
        while head(members) == "setminus" and (members.variables or members.names):
            members = members.children[0]
        parents = {name_of(v): domain_of(v) for v in members.variables}
        parents |= {name: symbolic[name] for name in members.names if name in symbolic}
        finite = {name: d.values for name, d in parents.items() if d.values is not None}
        if prod(map(len, finite.values())) > MAX_COMBINATIONS:
            finite = {}
        rest = {name: d for name, d in parents.items() if name not in finite}
        here, compiled = knowing(assumed, rest), constant.compile(valued(members))
        for known in assignments(finite):
            found: Members = compiled(known)
            if found.without and found.count() is not None:
                found = Members(tuple(found.each()))
            points += [x for x in found.listed if is_known(x)]
            for x in (x for x in found.listed if not is_known(x) and not is_undefined(x)):
                spans.append(_widened(Span(x, x, is_integer=here.is_integer(x)), rest, here))
                has_atoms = True
            if found.span is not None:
                spans.append(_widened(found.span, rest, here))
                has_atoms |= found.span.is_integer
    return _joined(points, list(dict.fromkeys(spans)), assumed, has_atoms=has_atoms or bool(points))


def _widened(span: Span, parents: Mapping[str, Domain], assumed: Assumptions) -> Span:
    low, high = _end(span.low, parents, assumed, -1), _end(span.high, parents, assumed, 1)
    return Span(low, high, is_integer=span.is_integer)


def _end(end: Expr, parents: Mapping[str, Domain], assumed: Assumptions, side: int) -> Expr:
    """The furthest that the end of a span reaches to one side, as the parents vary."""
    if is_infinite(end):
        return end
    end = original = settle(end, assumed)
    for name, domain in parents.items():
        x = sympy.Symbol(name)
        if x in symbols_in(end):
            line, span = linear(end, x), domain.span
            if line is None or span is None or not line[0].is_Rational:
                bounds = assumed.bounds(original)
                furthest = bounds.high if side > 0 else bounds.low
                return side * S.Infinity if furthest is None else rational(furthest)
            reach = span.high if line[0] * side > 0 else span.low
            if is_infinite(reach):
                return side * S.Infinity
            end = put(end, {x: reach})
    return end


def _joined(
    points: Sequence[Value], spans: Sequence[Span], assumed: Assumptions, *, has_atoms: bool
) -> Domain:
    if not spans:
        return listed(points)
    is_integer = all(span.is_integer for span in spans)
    counts = [Members(span=span).count() for span in spans]
    if all(count is not None and count <= MAX_LISTED for count in counts):
        widest = {span.low: span.high for span in sorted(spans, key=lambda span: span.high)}
        runs = (range(low, high + 1) for low, high in sorted(widest.items()))
        return listed([*points, *(x for run in runs for x in run)])
    if any(isinstance(x, str) for x in points):
        raise InputError("a variable takes both labels and a range of numbers")
    is_integer &= all(isinstance(x, int) for x in points)
    lows = [*(span.low for span in spans), *map(lift, points)]
    highs = [*(span.high for span in spans), *map(lift, points)]
    hull = Span(_furthest(lows, assumed, -1), _furthest(highs, assumed, 1), is_integer=is_integer)
    return spanned(hull, is_mixed=has_atoms and not is_integer)


def _furthest(ends: Sequence[Expr], assumed: Assumptions, side: int) -> Expr:
    best = ends[0]
    for end in ends[1:]:
        if is_infinite(best) or is_infinite(end):
            return side * S.Infinity
        if assumed.nonnegative(side * (end - best)):
            best = end
        elif not assumed.nonnegative(side * (best - end)):
            a, b = (assumed.bounds(side * x).high for x in (best, end))
            best = side * (S.Infinity if a is None or b is None else rational(max(a, b)))
    return best
