"""Outlines for a quantile, and for the highest-density interval."""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from functools import cache, lru_cache
from itertools import count

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, has_steps, just_below, limit
from symbayes.kernel.algebra.calculus import compare, doubt
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.algebra.isolate import zeros
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.values import Span, holds_any, is_infinite, linear, put
from symbayes.kernel.balls import ball
from symbayes.kernel.balls.arithmetic import Ball
from symbayes.kernel.balls.work import tick
from symbayes.kernel.curves.charts import root, simple_fraction
from symbayes.kernel.curves.peaks import Peak, peaks
from symbayes.kernel.curves.stretches import Stretch, holds, legs, smooth_stretches, stretches
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import Value, lift
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.rules.summaries.quantiles import Invert, Narrowest
from symbayes.kernel.terms import TRUE, Name, call, fresh, prob
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Writer
from symbayes.solvers.optima.level_sets import Density, scattered
from symbayes.solvers.optima.subdivision import Subdivision
from symbayes.tactics.chain import FEW_CASES, Chain, within
from symbayes.tactics.distributions import MAX_TABLE, masses
from symbayes.tactics.optima import highest, require_proper


def _spare(chain: Chain, *letters: str) -> Expr:
    """The first of these names that is free. A line's name with a prime is that line's dummy."""
    taken = {*chain.network.terms.lines, *chain.goal.names, *dict(chain.scope)}
    free = next((letter for letter in letters if letter not in taken), None)
    return sympy.Symbol(free or fresh(letters[0], taken | {f"{name}'" for name in taken}))


def _level(chain: Chain) -> Expr:
    given = chain.goal.children[1]
    level, assumed = chain.network.written.expression(given), chain.network.assumed
    if not all(holds(gap, {1}, assumed) for gap in (level, 1 - level)):
        cause = f"the level {text(given)} is not between 0 and 1"
        raise InputError(cause, "For a percentage, add the % sign.")
    return level


def _cumulative(chain: Chain, domain: Domain) -> tuple[Lemma, Expr, Expr]:
    quantity, name = chain.goal.children[0], _spare(chain, "t", "s", "u").name
    goal = prob(call("le", quantity, Name(name)), chain.goal.children[-1])
    lemma = chain.planner.lemma(goal, within(chain.scope, [(name, domain.members)]))
    require_proper(chain, lemma)
    return (
        lemma,
        chain.planner.network.within(lemma.ranges).written.expression(lemma.value),
        sympy.Symbol(name),
    )


def quantile(chain: Chain) -> Lemma:
    quantity, level, assumed = chain.goal.children[0], _level(chain), chain.network.assumed
    domain = values_of_quantity(chain.network, quantity, chain.goal.children[-1])
    own = chain.network.terms.ground(quantity)
    are_few = all(chain.network.domain(v).values for v in own.variables if not v.names)
    symbols = (domain for name, domain in chain.network.symbols.items() if name in own.names)
    if are_few and any(0 < len(each.values or ()) <= FEW_CASES for each in symbols):
        raise Unsupported("the order of its values depends on a symbol")  # so each is tried
    if domain.values is not None:
        if any(isinstance(value, str) for value in domain.values):
            raise InputError(
                f"{text(quantity)} takes labels, which have no order", "Ask for the Mode."
            )
        function, domains = masses(chain, (quantity,))
        require_proper(chain, function)
        mass = chain.planner.network.within(function.ranges).numbers.compile(function.value)
        reached: Value = 0
        for value in sorted(domain.values):
            reached = arithmetic.total([reached, mass(dict.fromkeys(domains, value))])
            if compare(lift(reached), level, assumed) >= 0:
                return chain.add(Invert(function), chain.value(value)).lemma
        chain.planner.evidence(chain.goal.children[-1], TRUE, chain.scope)  # it may be impossible
    if domain.span is None:
        raise Unsupported(f"the masses of {text(quantity)} do not reach that level")
    function, cdf, t = _cumulative(chain, domain)
    point, stretch = _inverse(chain, cdf, t, domain.span, level)
    return chain.add(Invert(function, stretch.low, stretch.high), chain.write(point)).lemma


def _inverse(chain: Chain, cdf: Expr, t: Expr, span: Span, level: Expr) -> tuple[Expr, Span]:
    """The least t at which the distribution function reaches the level, and a stretch round it."""
    assumed = chain.network.assumed

    def has_reached(point: Expr) -> bool:
        tick("finding a quantile")
        return compare(settle(put(cdf, {t: point}), assumed), level, assumed) >= 0

    if span.is_integer:
        low = span.low
        if is_infinite(low):
            start = S.Zero if is_infinite(span.high) else span.high
            low = next(start - 2**k for k in count() if not has_reached(start - 2**k))

        def is_enough(k: int) -> bool:
            return span.contains(low + k) == 0 or has_reached(low + k)

        most = next(2**k for k in count() if is_enough(2**k))
        return low + bisect_left(range(most), True, key=is_enough), span
    if not span.open_low and not is_infinite(span.low) and has_reached(span.low):
        return span.low, span
    for part in stretches(cdf, t, span, assumed):
        stretch = Span(part.low, part.high)
        if not span.open_low and has_steps(part.formula, t):
            if is_infinite(part.high) or has_reached(part.high):
                return _jump(cdf, part, t, level, assumed), stretch
            continue
        try:
            is_last = part.high == span.high and (span.open_high or is_infinite(span.high))
            reached = (
                1
                if is_last
                else compare(limit(part.formula, t, part.high, -1, assumed), level, assumed)
            )
        except Unclear:
            raise Unsupported("the distribution function has no limit that can be found") from None
        if reached == 0 or (reached < 0 and has_reached(part.high)):
            return part.high, stretch
        if reached > 0:
            here = assumed.within(t, Span(part.low, part.high, True, True))
            is_short = not holds_any(
                part.formula, fn.BetaRegularized, fn.GammaRegularized, fn.Binder
            ) or symbols_in(part.formula) != {t}
            roots = zeros(part.formula - level, t, here) if is_short else None
            inside = [
                r
                for r in roots or ()
                if settle(Span(part.low, part.high, True, True).contains(r), assumed) == 1
            ]
            return inside[0] if inside else _root(chain, part, t, level), stretch
    raise Unsupported("the distribution function does not reach that level")


def _jump(cdf: Expr, part: Stretch, t: Expr, level: Expr, assumed: Assumptions) -> Expr:
    """Where a staircase steps over the level: the fraction that its digits suggest, if it is."""
    crossing = fn.Root(part.formula - level, t, part.low, part.high)
    point = None if symbols_in(crossing) else simple_fraction(crossing)
    if point is not None and assumed.nonnegative(settle(put(cdf, {t: point}), assumed) - level):
        with suppress(Unclear):
            if assumed.positive(level - put(just_below(part.formula, t, assumed), {t: point})):
                return point
    raise Unsupported("the step at which the distribution function reaches that level is not found")


def _root(chain: Chain, part: Stretch, t: Expr, level: Expr) -> Expr:
    """Where a formula reaches the level; if it is one function of a line, on that line's scale."""
    assumed = chain.network.assumed
    is_inside = Span(part.low, part.high, True, True).contains(S.Zero) == 1
    if is_inside and is_zero(put(part.formula, {t: S.Zero}) - level, assumed):
        return S.Zero  # which no number of digits could show
    tails = [f for f in part.formula.atoms(fn.Phi, fn.GammaRegularized) if t in symbols_in(f)]
    line = linear(tails[0].args[-1], t) if len(tails) == 1 else None
    if line is not None and t not in symbols_in(put(part.formula, {tails[0]: S.One})):
        z, (slope, shift) = _spare(chain, "z", "w", "v"), line
        body = put(part.formula, {tails[0].args[-1]: z}) - level
        ends = [end if is_infinite(end) else slope * end + shift for end in (part.low, part.high)]
        if assumed.positive(slope) and line != (1, 0):
            is_inside = settle(Span(ends[0], ends[1], True, True).contains(S.Zero), assumed) == 1
            if is_inside and is_zero(put(body, {z: S.Zero}), assumed):
                return simplify(-shift / slope, assumed)
            return simplify(-shift / slope, assumed) + fn.Root(body, z, *ends) * simplify(
                1 / slope, assumed
            )
    is_dear = holds_any(part.formula, fn.Binder)
    return (fn.Root if is_dear else root)(part.formula - level, t, part.low, part.high)


def narrowest(chain: Chain) -> Lemma:
    quantity, level, assumed = chain.goal.children[0], _level(chain), chain.network.assumed
    function, domains = masses(chain, (quantity,))
    require_proper(chain, function)
    if totals := sorted(function.value.names & chain.planner.named_totals):
        raise doubt("the interval depends on the total weight", sympy.Symbol(totals[0]))
    ((name, domain),), survey = domains.items(), Subdivision()
    network, x = chain.planner.network.within(function.ranges), sympy.Symbol(name)
    if not domain.is_continuous:
        ends = map(chain.value, _heaviest(chain, function, domain, level, survey))
        return chain.add(Narrowest(function, None, survey.cuts), call("[]", *ends)).lemma
    span, formula = domain.span or Span(), network.written.expression(function.value)
    outline = legs(smooth_stretches(formula, x, span, assumed, survey), x, assumed, survey)
    cumulative, cdf, t = _cumulative(chain, domain)

    def at(share: Expr) -> Expr:
        return _inverse(chain, cdf, t, span, share)[0]

    names = _spare(chain, "a", "c", "l"), _spare(chain, "b", "d", "r")
    density = Density(outline, x, cdf, t, at, names, assumed, text(quantity))
    write = Writer(assumed, chain.network.style)
    shown = [
        write(end) if isinstance(end, fn.Root) else chain.write(end)
        for end in density.highest_interval(level)
    ]
    return chain.add(Narrowest(function, cumulative, survey.cuts), call("[]", *shown)).lemma


@lru_cache(maxsize=MAX_TABLE)
def _roughly(mass: Expr) -> Ball:
    return ball(mass, 64)


def _reaches(masses: list[Expr], level: Expr, assumed: Assumptions) -> bool:
    """Whether they add up to the level. The exact sum is made only if it may."""
    if not any(map(symbols_in, (level, *masses))) and sum(map(_roughly, masses)) < _roughly(level):
        return False
    return compare(sympy.Add(*masses), level, assumed) >= 0


def _heaviest(
    chain: Chain, function: Lemma, domain: Domain, level: Expr, survey: Subdivision
) -> tuple[Value, Value]:
    """Take values from the likeliest down, with their equals, until the level is reached."""
    network, assumed = chain.planner.network.within(function.ranges), chain.network.assumed
    name, shown = function.ranges[-1][0], text(chain.goal.children[0])
    if any(isinstance(value, str) for value in domain.values or ()):
        raise InputError(f"{shown} takes labels, so it has no intervals")
    compiled = network.numbers.compile(function.value)
    if domain.values is not None:
        line = sorted(domain.values)
        tops = [Peak(lift(v), lift(compiled({name: v})), lift(v)) for v in line]
        mode = highest(tops, assumed)[0][0].point
    else:
        span, formula = domain.span or Span(), network.written.expression(function.value)
        if symbols_in(span.low) or symbols_in(span.high):
            raise Unsupported("this interval needs numbers", "Give the symbols values with `set`.")
        tops = peaks(formula, sympy.Symbol(name), span, assumed, survey)
        mode = highest(tops, assumed)[0][0].point
        line = list(range(max(span.low, mode - MAX_TABLE), min(span.high, mode + MAX_TABLE) + 1))

    @cache
    def mass(k: int) -> Expr:
        tick("adding up the likeliest values")
        if domain.values is None and abs(k - start) > MAX_TABLE - 1:
            raise Unsupported(
                f"the interval would have more than the limit of {MAX_TABLE:,} values"
            )
        return lift(compiled({name: line[k]})) if 0 <= k < len(line) else S.NegativeOne

    low = high = start = line.index(arithmetic.lower(mode))
    taken, least = [mass(start)], mass(start)
    while True:
        step = low - 1 if compare(mass(low - 1), mass(high + 1), assumed) >= 0 else high + 1
        if compare(mass(step), least, assumed) < 0:
            if _reaches(taken, level, assumed):
                break
            least = mass(step)
        if mass(step) == -1:
            raise scattered(shown)
        low, high = min(low, step), max(high, step)
        taken.append(mass(step))
    if _reaches([m for m in taken if compare(m, least, assumed) > 0], level, assumed):
        raise scattered(shown)  # it took in a dip, to get to a hill that would have been enough
    inside = Span(lift(line[low]), lift(line[high]))
    outside = (top for top in tops if inside.contains(top.point) * inside.contains(top.until) != 1)
    if any(compare(top.value, least, assumed) >= 0 for top in outside):
        raise scattered(shown)
    return line[low], line[high]
