"""Outlines for a quantile, and for the highest-density interval."""

from __future__ import annotations

from bisect import bisect_left
from functools import cache, cmp_to_key, partial
from itertools import count

import sympy
from sympy import S

from symbayes.algebra import arithmetic
from symbayes.algebra.arithmetic import Value, lift
from symbayes.algebra.calculus import compare
from symbayes.algebra.cases import settle
from symbayes.algebra.curves import Stretch, peaks, stretches
from symbayes.algebra.facts import Facts
from symbayes.algebra.forms import Writer
from symbayes.algebra.isolate import zeros
from symbayes.algebra.limits import Unclear, limit
from symbayes.algebra.products import is_zero, simplify
from symbayes.algebra.values import Span, holds_any, is_infinite, linear, put
from symbayes.core import functions as fn
from symbayes.core.derivation import Invert, Lemma, Narrowest
from symbayes.core.errors import InputError, Unsupported
from symbayes.core.functions import Expr, symbols_in
from symbayes.core.terms import Name, call, prob
from symbayes.explain.chain import Chain, within
from symbayes.explain.distributions import MAX_TABLE, masses, support, unused
from symbayes.model.nodes import Domain
from symbayes.model.ranges import values_of_quantity
from symbayes.render.text import text


def _level(chain: Chain) -> Expr:
    level, facts = chain.network.written.expression(chain.goal.children[1]), chain.network.facts
    if not (facts.positive(level) and facts.positive(1 - level)):
        cause = f"the level {text(chain.goal.children[1])} is not between 0 and 1"
        raise InputError(cause, "For a percentage, add the % sign.")
    return level


def _cumulative(chain: Chain, domain: Domain) -> tuple[Lemma, Expr, Expr]:
    quantity, name = chain.goal.children[0], unused(chain)
    goal = prob(call("le", quantity, Name(name)), chain.goal.children[-1])
    lemma = chain.planner.lemma(goal, within(chain.scope, [(name, domain.members)]))
    return (
        lemma,
        chain.planner.network.within(lemma.ranges).written.expression(lemma.value),
        sympy.Symbol(name),
    )


def quantile(chain: Chain) -> Lemma:
    quantity, level, facts = chain.goal.children[0], _level(chain), chain.network.facts
    domain = values_of_quantity(chain.network, quantity, chain.goal.children[-1])
    if domain.values is not None:
        if any(isinstance(value, str) for value in domain.values):
            raise InputError(
                f"{text(quantity)} takes labels, which have no order", "Ask for the Mode."
            )
        function, domains = masses(chain, (quantity,))
        mass = chain.planner.network.within(function.ranges).numbers.compile(function.value)
        reached: Value = 0
        for value in sorted(domain.values):
            reached = arithmetic.total([reached, mass(dict.fromkeys(domains, value))])
            if compare(lift(reached), level, facts) >= 0:
                return chain.add(Invert(function), chain.value(value)).lemma
    assert domain.span is not None
    function, cdf, t = _cumulative(chain, domain)
    point, stretch = _inverse(cdf, t, domain.span, level, facts)
    return chain.add(Invert(function, stretch.low, stretch.high), chain.write(point)).lemma


def _inverse(cdf: Expr, t: Expr, span: Span, level: Expr, facts: Facts) -> tuple[Expr, Span]:
    """The least t at which the distribution function reaches the level, and a stretch round it."""

    def has_reached(point: Expr) -> bool:
        return compare(settle(put(cdf, {t: point}), facts), level, facts) >= 0

    if span.whole:
        if is_infinite(span.low):
            raise Unsupported("a quantile of a count with no least value is not supported")

        def holds(k: int) -> bool:
            return span.contains(span.low + k) == 0 or has_reached(span.low + k)

        most = next(2**k for k in count() if holds(2**k))
        return span.low + bisect_left(range(most), True, key=holds), span
    if not span.open_low and not is_infinite(span.low) and has_reached(span.low):
        return span.low, span
    for part in stretches(cdf, t, span, facts):
        stretch = Span(part.low, part.high)
        try:
            is_last = part.high == span.high and (span.open_high or is_infinite(span.high))
            reached = (
                1
                if is_last
                else compare(limit(part.formula, t, part.high, -1, facts), level, facts)
            )
        except Unclear:
            raise Unsupported("the distribution function has no limit that can be found") from None
        if reached == 0 or (reached < 0 and has_reached(part.high)):
            return part.high, stretch
        if reached > 0:
            here = facts.within(t, Span(part.low, part.high, True, True))
            is_short = not holds_any(
                part.formula, fn.BetaRegularized, fn.GammaRegularized, fn.Binder
            ) or symbols_in(part.formula) != {t}
            roots = zeros(part.formula - level, t, here) if is_short else None
            inside = [
                r
                for r in roots or ()
                if settle(Span(part.low, part.high, True, True).contains(r), facts) == 1
            ]
            return inside[0] if inside else _root(part, t, level, facts), stretch
    raise Unsupported("the distribution function does not reach that level")


def _root(part: Stretch, t: Expr, level: Expr, facts: Facts) -> Expr:
    """Where a formula reaches the level; if it is one function of a line, on that line's scale."""
    is_inside = Span(part.low, part.high, True, True).contains(S.Zero) == 1
    if is_inside and is_zero(put(part.formula, {t: S.Zero}) - level, facts):
        return S.Zero  # which no number of digits could show
    tails = [f for f in part.formula.atoms(fn.Phi, fn.GammaRegularized) if t in symbols_in(f)]
    line = linear(tails[0].args[-1], t) if len(tails) == 1 else None
    if line is not None and t not in symbols_in(put(part.formula, {tails[0]: S.One})):
        z, (slope, shift) = sympy.Symbol("z"), line
        body = put(part.formula, {tails[0].args[-1]: z}) - level
        ends = [end if is_infinite(end) else slope * end + shift for end in (part.low, part.high)]
        if z not in symbols_in(part.formula) and facts.positive(slope) and line != (1, 0):
            return simplify(-shift / slope, facts) + fn.Root(body, z, *ends) * simplify(
                1 / slope, facts
            )
    return fn.Root(part.formula - level, t, part.low, part.high)


def narrowest(chain: Chain) -> Lemma:
    quantity, level, facts = chain.goal.children[0], _level(chain), chain.network.facts
    function, domains = masses(chain, (quantity,))
    ((name, domain),) = domains.items()
    network, x = chain.planner.network.within(function.ranges), sympy.Symbol(name)
    if not domain.is_continuous:
        ends = _heaviest(chain, function, name, domain, level)
        return chain.add(Narrowest(function), call("[]", *(chain.value(e) for e in ends))).lemma
    assert domain.span is not None
    density = network.written.expression(function.value)
    parts = support(density, x, domain.span, facts)
    span = Span(parts[0].low, parts[-1].high)
    tops = peaks(density, x, span, facts)[0]
    if len({top.point for top in tops}) > 1 or tops[0].until != tops[0].point:
        cause = f"the density of {text(quantity)} has no single peak, so no one interval is highest"
        raise Unsupported(cause, "Ask for the central Interval.")
    cumulative, cdf, t = _cumulative(chain, domain)

    def height(point: Expr, side: int) -> Expr:
        if point in (span.low, span.high):
            return limit(parts[0 if side > 0 else -1].formula, x, point, side, facts)
        return settle(put(density, {x: point}), facts)

    def at(share: Expr) -> Expr:
        return _inverse(cdf, t, domain.span or span, share, facts)[0]

    rims = height(span.low, 1), height(span.high, -1)
    if rims[0] != 0 and compare(rims[0], height(at(level), -1), facts) >= 0:
        ends = span.low, at(level)
    elif rims[1] != 0 and compare(rims[1], height(at(1 - level), 1), facts) >= 0:
        ends = at(1 - level), span.high
    elif len(parts) == 1 and is_zero(
        put(parts[0].formula, {x: 2 * tops[0].point - x}) - parts[0].formula, facts.within(x, span)
    ):
        ends = 2 * tops[0].point - (top := at((1 + level) / 2)), top
    else:
        ends = _level_ends(density, cdf, (x, t), span, tops[0].point, compare(*rims, facts), level)
    write = Writer(facts, chain.network.style)
    shown = (write(end) if isinstance(end, fn.Root) else chain.write(end) for end in ends)
    return chain.add(Narrowest(function, cumulative), call("[]", *shown)).lemma


def _level_ends(
    density: Expr,
    cdf: Expr,
    names: tuple[Expr, Expr],
    span: Span,
    mode: Expr,
    higher: int,
    level: Expr,
) -> tuple[Expr, Expr]:
    """Two points of equal density with the level between them. The one by the higher rim leads."""
    (x, t), a, b = names, sympy.Symbol("a"), sympy.Symbol("b")
    if symbols_in(density) != {x}:
        raise Unsupported(
            "a highest-density interval needs numbers", "Give the symbols values with `set`."
        )
    kernel = density.as_independent(x, as_Add=False)[1]
    sides = [(a, span.low, mode), (b, mode, span.high)][:: 1 if higher >= 0 else -1]
    (lead, *lead_ends), (other, *other_ends) = sides

    def partner(point: Expr) -> Expr:
        return fn.Root(put(kernel, {x: other}) - put(kernel, {x: point}), other, *other_ends)

    between = put(cdf, {t: partner(lead)}) - put(cdf, {t: lead})
    first = fn.Root((between if higher >= 0 else -between) - level, lead, *lead_ends)
    return (first, partner(first)) if higher >= 0 else (partner(first), first)


def _heaviest(
    chain: Chain, function: Lemma, name: str, domain: Domain, level: Expr
) -> tuple[Value, Value]:
    """Take values from the likeliest down, with their equals, until the level is reached."""
    network, facts = chain.planner.network.within(function.ranges), chain.network.facts
    if domain.values is not None and any(isinstance(value, str) for value in domain.values):
        raise InputError(f"{name} takes labels, so it has no intervals")
    compiled = network.numbers.compile(function.value)
    if domain.values is None:
        assert domain.span is not None
        tops = peaks(
            network.written.expression(function.value), sympy.Symbol(name), domain.span, facts
        )[0]
        by_size = cmp_to_key(partial(compare, facts=facts))
        top = max(tops, key=lambda peak: by_size(peak.value))
        line = [
            k
            for k in range(top.point - MAX_TABLE, top.point + MAX_TABLE)
            if k >= domain.span.low and k <= domain.span.high
        ]
        start = line.index(int(top.point))
    else:
        line = sorted(domain.values)
    mass = cache(lambda k: lift(compiled({name: line[k]})) if 0 <= k < len(line) else S.NegativeOne)
    if domain.values is not None:
        start = max(range(len(line)), key=cmp_to_key(lambda j, k: compare(mass(j), mass(k), facts)))
    low = high = start
    reached = last = mass(start)
    while True:
        step = low - 1 if compare(mass(low - 1), mass(high + 1), facts) >= 0 else high + 1
        if compare(reached, level, facts) >= 0 and compare(mass(step), last, facts) < 0:
            break
        if compare(mass(step), last, facts) > 0 or mass(step) == -1:
            raise _scattered(name)
        low, high, last, reached = min(low, step), max(high, step), mass(step), reached + mass(step)
    outside = (k for k in range(len(line)) if domain.values is not None and not low <= k <= high)
    if any(compare(mass(k), last, facts) >= 0 for k in outside):
        raise _scattered(name)
    return line[low], line[high]


def _scattered(name: str) -> Unsupported:
    return Unsupported(
        f"the likeliest values of {name} do not form an interval", "Ask for the central Interval."
    )
