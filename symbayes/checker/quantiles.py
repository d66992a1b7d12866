"""Quantiles and highest-density intervals, read off lemmas."""

from __future__ import annotations

import sympy
from sympy import S

from symbayes.algebra import arithmetic
from symbayes.algebra.arithmetic import lift
from symbayes.algebra.calculus import at_most, compare
from symbayes.algebra.cases import equal, settle
from symbayes.algebra.curves import peaks, stretches
from symbayes.algebra.facts import Facts
from symbayes.algebra.limits import limit
from symbayes.algebra.products import is_zero, simplify
from symbayes.algebra.values import Span, is_infinite, linear, put
from symbayes.checker.context import Context, require
from symbayes.checker.optima import at_every_value
from symbayes.core.derivation import Invert, Lemma, Narrowest
from symbayes.core.functions import Expr, Root, symbols_in
from symbayes.core.terms import Term, head
from symbayes.model.domains import of_set
from symbayes.numeric import digits


def _cumulative(
    function: Lemma, quantity: Term, given: Term, context: Context
) -> tuple[Expr, Expr, Span]:
    """The distribution function that a lemma gives, its argument, and the argument's range."""
    name, domain = at_every_value(function, "le", quantity, given, context)
    span = domain.span
    require(span is not None, "the values are not in order")
    assert span is not None
    return (
        context.within(function.ranges).network.written.expression(function.value),
        sympy.Symbol(name),
        span,
    )


def check_quantile(rule: Invert, before: Term, after: Term, context: Context) -> None:
    require(head(before) == "Quantile", "not a quantile")
    quantity, level, given = before.children
    network, facts = context.within(rule.function.ranges).network, context.facts
    level, claimed = network.written.expression(level), network.written.expression(after)
    if rule.low is not None:
        cdf, t, span = _cumulative(rule.function, quantity, given, context)
        _check_reaches(cdf, t, span, Span(rule.low, rule.high), level, claimed, facts)
        return
    name, domain = at_every_value(rule.function, "eq", quantity, given, context)
    mass = network.numbers.compile(rule.function.value)
    values = [(compare(lift(x), claimed, facts), x) for x in domain.values or ()]
    below = lift(arithmetic.total([mass({name: x}) for side, x in values if side < 0]))
    at = [lift(mass({name: x})) for side, x in values if side == 0]
    require(
        at and compare(below, level, facts) < 0 <= compare(below + at[0], level, facts), "wrong"
    )


def _check_reaches(
    cdf: Expr, t: Expr, span: Span, stretch: Span, level: Expr, at: Expr, facts: Facts
) -> None:
    """`at` is the least t with cdf >= level. A distribution function never falls."""
    if span.whole:
        require(at_most(span.low, at, facts) and at_most(at, span.high, facts), "out of range")
        before, here = (settle(put(cdf, {t: at + k}), facts) for k in (-1, 0))
        is_first = at == span.low or compare(before, level, facts) < 0
        require(facts.is_whole(at) and is_first and compare(here, level, facts) >= 0, "wrong")
        return
    low, high = stretch.low, stretch.high
    if at == span.low:
        require(compare(settle(put(cdf, {t: at}), facts), level, facts) >= 0, "no mass there")
        return
    require(
        at_most(span.low, low, facts)
        and compare(low, at, facts) < 0
        and at_most(at, high, facts)
        and at_most(high, span.high, facts),
        "order",
    )
    formula = settle(cdf, facts.within(t, Span(low, high, True, True)))
    formula = stretches(formula, t, Span(low, high), facts)[0].formula
    require(stretches(cdf, t, Span(low, high), facts)[0].high == high, "the formula changes")
    roots = [r for r in at.atoms(Root) if not cdf.has(r)]
    if roots:
        body, z, *ends = roots[0].args
        scaled, inside = put(at, {roots[0]: z}), facts.within(z, Span(ends[0], ends[1], True, True))
        line = linear(scaled, z)
        require(line is not None and facts.positive(line[0]), "not a root on a scale of its own")
        limits = (end if is_infinite(end) else put(scaled, {z: end}) for end in ends)
        require(all(map(equal, limits, (low, high), [facts] * 2)), "the root is sought elsewhere")
        is_first = low == span.low and (span.open_low or is_infinite(low))
        is_last = high == span.high and (span.open_high or is_infinite(high))
        is_below = is_first or compare(settle(put(cdf, {t: low}), facts), level, facts) < 0
        is_above = is_last or compare(limit(formula, t, high, -1, facts), level, facts) > 0
        require(is_below and is_above, "the level is not reached there")
        require(equal(body, put(formula, {t: scaled}) - level, inside), "the wrong equation")
        return
    reached = compare(limit(formula, t, at, -1, facts), level, facts)
    if reached < 0:
        is_end = at == span.high and span.open_high
        require(
            not is_end and compare(settle(put(cdf, {t: at}), facts), level, facts) >= 0, "no jump"
        )
    is_rising = t in symbols_in(simplify(formula, facts.within(t, Span(low, high, True, True))))
    require(reached < 0 or (reached == 0 and is_rising), "the level is reached earlier")


def check_narrowest(rule: Narrowest, before: Term, after: Term, context: Context) -> bool:
    require(head(before) == "HDI" and head(after) == "[]", "not an interval")
    quantity, level, given = before.children
    name, domain = at_every_value(rule.function, "eq", quantity, given, context)
    network, facts, x = (
        context.within(rule.function.ranges).network,
        context.facts,
        sympy.Symbol(name),
    )
    level, low, high = map(network.written.expression, (level, *after.children))
    require(domain.is_continuous == (rule.cumulative is not None), "a density is taken for a mass")
    if rule.cumulative is None:
        return _check_heaviest(rule.function, name, domain.values, Span(low, high), level, context)
    cdf, t, span = _cumulative(rule.cumulative, quantity, given, context)
    density = network.written.expression(rule.function.value)
    pieces = [s for s in stretches(density, x, span, facts) if s.formula != 0]
    support = Span(pieces[0].low, pieces[-1].high)
    tops, is_proved = peaks(density, x, support, facts)
    require(
        len({top.point for top in tops}) == 1 and tops[0].point == tops[0].until, "not one peak"
    )
    require(
        compare(low, tops[0].point, facts) <= 0 <= compare(high, tops[0].point, facts), "no peak"
    )
    ends = [(low, support.low, 1, S.Zero), (high, support.high, -1, S.One)]
    heights, shares = [], []
    for end, edge, side, share in ends:
        formula = next(
            s.formula
            for s in pieces[::side]
            if side * compare(end, (s.high, s.low)[side < 0], facts) < 0
        )
        heights.append(
            limit(formula, x, end, side, facts) if end == edge else put(formula, {x: end})
        )
        shares.append(share if end == edge else settle(put(cdf, {t: end}), facts))
    pairs = [(shares[1] - shares[0], level)]
    if low == support.low or high == support.high:
        side = 1 if low == support.low else -1
        require(side * compare(heights[0], heights[1], facts) >= 0, "the density is higher outside")
    else:
        pairs.append((heights[0], heights[1]))
    if all(_is_zero_at_roots(a - b, facts) for a, b in pairs):
        return is_proved
    require(all(digits.compare(a, b, 15) for a, b in pairs), "the ends do not match")
    return False


def _is_zero_at_roots(expr: Expr, facts: Facts) -> bool:
    """Whether it is zero, or a multiple of the equation that one of its roots satisfies."""
    roots = expr.atoms(Root)
    if len(roots) != 1:
        return not roots and is_zero(expr, facts)
    (root,) = roots
    body, z = root.args[:2]
    free, inside = (
        put(expr, {root: z}),
        facts.within(z, Span(root.args[2], root.args[3], True, True)),
    )
    return is_zero(free, inside) or z not in symbols_in(simplify(free / body, inside))


def _check_heaviest(
    function: Lemma, name: str, values: object, ends: Span, level: Expr, context: Context
) -> bool:
    """The values in the interval are the likeliest, and the fewest such that reach the level."""
    facts, inner = context.facts, context.within(function.ranges).network
    mass, is_proved = inner.numbers.compile(function.value), True
    require(ends.low.is_Rational and ends.high.is_Rational, "the ends are not values")
    if not isinstance(values, tuple):
        tops, is_proved = peaks(
            inner.written.expression(function.value),
            sympy.Symbol(name),
            span := of_set(function.ranges[-1][1]).span or Span(),
            facts,
        )
        require(
            all(ends.contains(top.point) == 1 for top in tops if top.value != 0),
            "a peak is left out",
        )
        values = tuple(k for k in range(ends.low - 1, ends.high + 2) if span.contains(lift(k)) == 1)
    require({ends.low, ends.high} <= set(map(lift, values)), "the ends are not values")
    inside = [lift(mass({name: x})) for x in values if ends.contains(lift(x)) == 1]
    outside = [lift(mass({name: x})) for x in values if ends.contains(lift(x)) == 0]
    least = next(m for m in inside if all(compare(m, other, facts) <= 0 for other in inside))
    heavier = sympy.Add(*(m for m in inside if compare(m, least, facts) > 0))
    require(all(compare(m, least, facts) < 0 for m in outside), "a likelier value is left out")
    require(
        compare(heavier, level, facts) < 0 <= compare(sympy.Add(*inside), level, facts), "level"
    )
    return is_proved
