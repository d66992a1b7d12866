"""Quantiles and highest-density intervals, read off lemmas."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key, partial
from itertools import pairwise, product

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import has_steps, just_below, limit
from symbayes.kernel.algebra.calculus import at_most, compare
from symbayes.kernel.algebra.cases import equal, settle
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.values import Span, descend, is_infinite, linear, order, put
from symbayes.kernel.balls import ball
from symbayes.kernel.context import Context
from symbayes.kernel.curves.peaks import peaks
from symbayes.kernel.curves.stretches import Leg, legs, smooth_stretches, stretches
from symbayes.kernel.derivation import Lemma, Summary
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.functions import Expr, Root, symbols_in
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.rules.summaries.optima import Cuts, at_every_value, given_cuts
from symbayes.kernel.terms import Term, head


@dataclass(frozen=True)
class Invert(Summary):
    """A quantile. The function is the mass of few values, or else the distribution function.

    In the second case the quantile lies in (low, high], where that function has one formula.
    """

    low: Expr = None
    high: Expr = None

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_quantile(self, before, after, context)


@dataclass(frozen=True)
class Narrowest(Summary):
    """The highest-density interval, from the density and the distribution function."""

    cumulative: Lemma | None = None
    cuts: Cuts = ()

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return (self.function,) if self.cumulative is None else (self.function, self.cumulative)

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_narrowest(self, before, after, context)


_UNKNOWN = sympy.Symbol("#z")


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
    network, assumed = context.within(rule.function.ranges).network, context.assumed
    level, claimed = network.written.expression(level), network.written.expression(after)
    if rule.low is not None:
        cdf, t, span = _cumulative(rule.function, quantity, given, context)
        _check_reaches(cdf, t, span, Span(rule.low, rule.high), level, claimed, assumed)
        return
    name, domain = at_every_value(rule.function, "eq", quantity, given, context)
    mass = network.numbers.compile(rule.function.value)
    values = [(compare(lift(x), claimed, assumed), x) for x in domain.values or ()]
    below = lift(arithmetic.total([mass({name: x}) for side, x in values if side < 0]))
    at = [lift(mass({name: x})) for side, x in values if side == 0]
    require(
        at and compare(below, level, assumed) < 0 <= compare(below + at[0], level, assumed), "wrong"
    )


def _check_reaches(
    cdf: Expr, t: Expr, span: Span, stretch: Span, level: Expr, at: Expr, assumed: Assumptions
) -> None:
    """`at` is the least t with cdf >= level. A distribution function never falls."""
    if span.is_integer:
        require(at_most(span.low, at, assumed) and at_most(at, span.high, assumed), "out of range")
        before, here = (settle(put(cdf, {t: at + k}), assumed) for k in (-1, 0))
        is_first = at == span.low or compare(before, level, assumed) < 0
        require(assumed.is_integer(at) and is_first and compare(here, level, assumed) >= 0, "wrong")
        return
    low, high = stretch.low, stretch.high
    if at == span.low:
        require(compare(settle(put(cdf, {t: at}), assumed), level, assumed) >= 0, "no mass there")
        return
    require(
        at_most(span.low, low, assumed)
        and compare(low, at, assumed) < 0
        and at_most(at, high, assumed)
        and at_most(high, span.high, assumed),
        "order",
    )
    formula = settle(cdf, assumed.within(t, Span(low, high, True, True)))
    formula = stretches(formula, t, Span(low, high), assumed)[0].formula
    require(stretches(cdf, t, Span(low, high), assumed)[0].high == high, "the formula changes")
    if not span.open_low and has_steps(formula, t):  # it has point masses, and they may lie here
        require(not at.has(Root), "a staircase has no root")
        before = put(just_below(formula, t, assumed), {t: at})
        require(assumed.positive(level - before), "the level is reached earlier")
        require(assumed.nonnegative(settle(put(cdf, {t: at}), assumed) - level), "no jump")
        return
    roots = [r for r in at.atoms(Root) if not (cdf.has(r) or level.has(r))]
    roots = [r for r in roots if not any(other != r and other.has(r) for other in roots)]
    if roots:
        body, z, *ends = roots[0].args
        scaled, inside = (
            put(at, {roots[0]: z}),
            assumed.within(z, Span(ends[0], ends[1], True, True)),
        )
        line = linear(scaled, z)
        require(line is not None and assumed.positive(line[0]), "not a root on a scale of its own")
        limits = (end if is_infinite(end) else put(scaled, {z: end}) for end in ends)
        require(all(map(equal, limits, (low, high), [assumed] * 2)), "the root is sought elsewhere")
        is_first = low == span.low and (span.open_low or is_infinite(low))
        is_last = high == span.high and (span.open_high or is_infinite(high))
        is_below = is_first or compare(settle(put(cdf, {t: low}), assumed), level, assumed) < 0
        is_above = is_last or compare(limit(formula, t, high, -1, assumed), level, assumed) > 0
        require(is_below and is_above, "the level is not reached there")
        require(equal(body, put(formula, {t: scaled}) - level, inside), "the wrong equation")
        return
    reached = compare(limit(formula, t, at, -1, assumed), level, assumed)
    if reached < 0:
        is_end = at == span.high and span.open_high
        require(
            not is_end and compare(settle(put(cdf, {t: at}), assumed), level, assumed) >= 0,
            "no jump",
        )
    is_rising = t in symbols_in(simplify(formula, assumed.within(t, Span(low, high, True, True))))
    require(reached < 0 or (reached == 0 and is_rising), "the level is reached earlier")


def check_narrowest(rule: Narrowest, before: Term, after: Term, context: Context) -> None:
    """The interval holds the level, and the density is nowhere higher outside it than inside."""
    require(head(before) == "HDI" and head(after) == "[]", "not an interval")
    quantity, level, given = before.children
    name, domain = at_every_value(rule.function, "eq", quantity, given, context)
    network, assumed = context.within(rule.function.ranges).network, context.assumed
    level, low, high = map(network.written.expression, (level, *after.children))
    require(domain.is_continuous == (rule.cumulative is not None), "a density is taken for a mass")
    if rule.cumulative is None:
        _check_heaviest(rule, name, domain, Span(low, high), level, context)
        return
    cdf, t, span = _cumulative(rule.cumulative, quantity, given, context)
    x, survey = sympy.Symbol(name), given_cuts(rule.cuts)
    density = network.written.expression(rule.function.value)
    outline = legs(smooth_stretches(density, x, span, assumed, survey), x, assumed, survey)
    free = symbols_in(low) | symbols_in(high)
    roots = (r for r in low.atoms(Root) | high.atoms(Root) if symbols_in(r) <= free)
    require(all(_exists(root, assumed) for root in roots), "an equation has no root")
    is_inside = at_most(span.low, low, assumed) and at_most(high, span.high, assumed)
    require(is_inside and compare(low, high, assumed) < 0, "the ends are out of order")
    _check_heights(outline, x, low, high, assumed)

    def below(end: Expr) -> Expr:
        """The distribution function, by a formula that is right at that end."""
        if end in (span.low, span.high):
            return S.Zero if end == span.low else S.One
        leg = next((leg for leg in outline if _is_within(end, leg, assumed)), None)
        near = Span(leg.low, leg.high, True, True) if leg else span
        return settle(cdf, assumed.within(t, near))

    lower, upper = below(low), below(high)
    require(
        _vanishes(lambda a, b: put(upper, {t: b}) - put(lower, {t: a}) - level, low, high, assumed),
        "it does not hold that much",
    )


def _is_within(point: Expr, leg: Leg, assumed: Assumptions) -> bool:
    return compare(leg.low, point, assumed) < 0 and compare(point, leg.high, assumed) < 0


def _exists(root: Expr, assumed: Assumptions) -> bool:
    """Whether the body changes sign: at the two ends of a ball, or in the limit at the two ends."""
    body, z, low, high = root.args
    if not symbols_in(root):
        return bool(ball(root, 64).is_finite())
    return assumed.positive(-limit(body, z, low, 1, assumed) * limit(body, z, high, -1, assumed))


def _check_heights(
    outline: list[Leg], x: Expr, low: Expr, high: Expr, assumed: Assumptions
) -> None:
    """On a monotonic piece the density is bounded by its heights at the two ends."""
    inside: list[tuple[Expr, bool]] = []  # the least height of each piece, and whether it is level
    outside: list[tuple[Expr, bool]] = []  # the greatest
    cut = {e: leg for e in (low, high) for leg in outline if _is_within(e, leg, assumed)}
    at = {end: put(leg.formula, {x: end}) for end, leg in cut.items()}
    if len(cut) == 2:
        left, right = cut[low].formula, cut[high].formula
        if _vanishes(lambda a, b: put(right, {x: b}) - put(left, {x: a}), low, high, assumed):
            at[high] = at[low]
    for leg in outline:
        marks = [(leg.low, leg.height(x, 1, assumed))]
        marks += [(end, at[end]) for end in cut if cut[end] is leg]
        marks.append((leg.high, leg.height(x, -1, assumed)))
        for (start, first), (stop, last) in pairwise(marks):
            least, greatest = (first, last) if leg.trend > 0 else (last, first)
            if compare(low, start, assumed) <= 0 and compare(stop, high, assumed) <= 0:
                inside.append((least, leg.trend == 0))
            else:
                outside.append((greatest, leg.trend == 0))
    for (least, is_level), (greatest, is_too) in product(inside, outside):
        if is_level and is_too:
            require(compare(greatest, least, assumed) < 0, "another interval is as high")
        else:
            is_under = greatest == least or at_most(greatest, least, assumed)
            require(is_under, "the density is higher outside")


def _vanishes(
    gap: Callable[[Expr, Expr], Expr], low: Expr, high: Expr, assumed: Assumptions
) -> bool:
    """Whether it is 0 at these ends: plainly, or as a multiple of the equation of one root."""
    for root in sorted(low.atoms(Root) | high.atoms(Root), key=order):
        body, z, start, stop = root.args
        ends = [put(end, {root: _UNKNOWN}) for end in (low, high)]
        if _UNKNOWN in symbols_in(ends[0]) | symbols_in(ends[1]):
            inside = assumed.within(_UNKNOWN, Span(start, stop, True, True))
            left, body = (
                settle(_named_alike(e), inside) for e in (gap(*ends), put(body, {z: _UNKNOWN}))
            )
            if is_zero(left, inside) or _UNKNOWN not in symbols_in(simplify(left / body, inside)):
                return True
    return is_zero(settle(_named_alike(gap(low, high)), assumed), assumed)


def _named_alike(expr: Expr) -> Expr:
    """With the unknown of each root named by how many it holds, so that equal roots look equal."""
    if not expr.has(Root):
        return expr
    if not isinstance(expr, Root):
        return descend(expr, _named_alike)
    body, z, low, high = expr.args
    name = sympy.Symbol(f"#z{body.count(Root)}")
    return Root(_named_alike(put(body, {z: name})), name, _named_alike(low), _named_alike(high))


def _check_heaviest(
    rule: Narrowest, name: str, domain: Domain, ends: Span, level: Expr, context: Context
) -> None:
    """The values in the interval are the likeliest, and the fewest such that reach the level."""
    assumed, inner = context.assumed, context.within(rule.function.ranges).network
    mass, outside = inner.numbers.compile(rule.function.value), []
    require(ends.low.is_Rational and ends.high.is_Rational, "the ends are not values")
    if (values := domain.values) is None:
        span, formula = domain.span or Span(), inner.written.expression(rule.function.value)
        require(ends.low.is_Integer and ends.high.is_Integer, "the ends are not values")
        tops = peaks(formula, sympy.Symbol(name), span, assumed, given_cuts(rule.cuts))
        outside = [p.value for p in tops if ends.contains(p.point) * ends.contains(p.until) != 1]
        near = range(ends.low - 1, ends.high + 2)
        values = tuple(k for k in near if span.contains(lift(k)) != 0)
    require({ends.low, ends.high} <= set(map(lift, values)), "the ends are not values")
    inside = [lift(mass({name: x})) for x in values if ends.contains(lift(x)) == 1]
    outside += [lift(mass({name: x})) for x in values if ends.contains(lift(x)) == 0]
    least = min(inside, key=cmp_to_key(partial(compare, assumed=assumed)))
    heavier = sympy.Add(*(m for m in inside if compare(m, least, assumed) > 0))
    require(all(compare(m, least, assumed) < 0 for m in outside), "a likelier value is left out")
    require(
        compare(heavier, level, assumed) < 0 <= compare(sympy.Add(*inside), level, assumed), "level"
    )
