"""One domain for several sets, whose ends and members may depend on variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import prod

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, linear, put, rational
from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluation.arithmetic import (
    Members,
    Value,
    assignments,
    is_known,
    lift,
)
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.domains import (
    MAX_COMBINATIONS,
    MAX_LISTED,
    Domain,
    knowing,
    listed,
    spanned,
    valued,
)
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import Term, Var, head


@lru_cache(maxsize=1000)
def of_constants(supports: tuple[Term, ...]) -> Domain:
    """A domain that holds each of some constant sets."""
    return union(supports, dict[Var, Domain]().__getitem__, Assumptions(), {})


def union(
    supports: Sequence[Term],
    domain_of: Callable[[Var], Domain],
    assumed: Assumptions,
    symbols: Mapping[str, Domain],
) -> Domain:
    """A domain that holds each of the sets, whatever values their variables take."""
    points: list[Value] = []
    spans: list[Span] = []
    has_atoms = False
    for members in dict.fromkeys(supports):
        for found, rest, here in _instances(members, domain_of, assumed, symbols):
            points += [x for x in found.listed if is_known(x)]
            for x in (x for x in found.listed if not is_known(x) and not is_undefined(x)):
                spans.append(_widened(Span(x, x, is_integer=here.is_integer(x)), rest, here))
                has_atoms = True
            if found.span is not None:
                spans.append(_widened(found.span, rest, here))
                has_atoms |= found.span.is_integer
    return _joined(points, list(dict.fromkeys(spans)), assumed, has_atoms=has_atoms or bool(points))


def _instances(
    members: Term,
    domain_of: Callable[[Var], Domain],
    assumed: Assumptions,
    symbols: Mapping[str, Domain],
) -> Iterator[tuple[Members, Mapping[str, Domain], Assumptions]]:
    """The set at each value of its listed variables, with the others and what is known of them."""
    while head(members) == "setminus" and (members.variables or members.names):
        members = members.children[0]
    parents = {name_of(v): domain_of(v) for v in members.variables}
    named = {name: symbols[name] for name in members.names if name in symbols}
    parents |= {name: d for name, d in named.items() if d.values and d.span is None}  # labels
    finite = {name: d.values for name, d in parents.items() if d.values is not None}
    if prod(map(len, finite.values())) > MAX_COMBINATIONS:
        finite = {}
    rest = {name: d for name, d in parents.items() if name not in finite}
    here, compiled = knowing(assumed, rest), constant.compile(valued(members))
    for known in assignments(finite):
        found: Members = compiled(known)
        if found.without and found.count() is not None:
            found = Members(tuple(found.each()))
        yield found, rest, here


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
