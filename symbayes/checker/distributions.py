"""Distributions, quantiles and intervals, read off a lemma."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import sympy
from sympy import S

from symbayes.algebra import arithmetic
from symbayes.algebra.arithmetic import lift
from symbayes.algebra.calculus import at_most, compare
from symbayes.algebra.cases import cases, equal, is_zero_here, settle
from symbayes.algebra.curves import peaks, stretches
from symbayes.algebra.facts import Facts
from symbayes.algebra.isolate import isolated
from symbayes.algebra.limits import limit
from symbayes.algebra.products import factorise, is_zero, separated, simplify
from symbayes.algebra.values import Span, is_infinite, linear, put
from symbayes.checker.context import Context, is_probability, parts, require, same_value, values_of
from symbayes.checker.factorisation import is_null
from symbayes.checker.optima import at_every_value
from symbayes.core.derivation import Invert, Lemma, Named, Narrowest, Recognise
from symbayes.core.functions import Expr, Root, symbols_in
from symbayes.core.terms import Name, Term, both, call, head, operands
from symbayes.model import laws
from symbayes.model.domains import of_set
from symbayes.model.ranges import values_of_quantity
from symbayes.model.unfold import constant
from symbayes.numeric import digits


def check_recognise(rule: Recognise, before: Term, after: Term, context: Context) -> None:
    require(head(before) == "Dist", "not a distribution")
    quantities, given = before.children[0].children, before.children[1]
    function, count = rule.function, len(quantities)
    ranges = function.ranges[-count:]
    require(
        set(function.ranges[:-count]) <= set(context.ranges), "the lemma has further conditions"
    )
    domains = [values_of_quantity(context.network, quantity, given) for quantity in quantities]
    require([members for _, members in ranges] == [d.members for d in domains], "values are missed")
    fresh = {name for name, _ in ranges if context.is_fresh(name, before)}
    require(len(fresh) == count, "a name is in use")
    at = [call("eq", q, Name(name)) for q, (name, _) in zip(quantities, ranges, strict=True)]
    inner = context.within(function.ranges)
    if rule.kernel is None:
        require(is_probability(function.goal, at, [given]), "the lemma is of something else")
    else:
        require(parts(given) == parts(both(rule.data, rule.context)), "a condition is lost")
        factors = operands(function.goal, "mul")
        is_joint = is_probability(function.goal, [*at, rule.data], [rule.context])
        is_bayes = len(factors) == 2 and is_probability(factors[1], at, [rule.context])
        require(
            is_joint or (is_bayes and is_probability(factors[0], [rule.data], [*at, rule.context])),
            "not Bayes",
        )
    if head(after) == "table":
        require(rule.kernel is None, "a table is not normalised")
        keys = list(product(*(domain.values or () for domain in domains)))
        cells = {constant(pair.children[0]): pair.children[1] for pair in after.children}
        require(list(cells) == [key if count > 1 else key[0] for key in keys], "rows are missing")
        for key, cell in zip(keys, cells.values(), strict=True):
            mass = inner.network.numbers(function.value, dict(zip(dict(ranges), key, strict=True)))
            require(
                same_value(mass, context.network.numbers(cell), context.facts), "a cell is wrong"
            )
    elif laws.is_named(after):
        require(count == 1 and not domains[0].is_mixed, "a family has one variable")
        _check_family(rule, ranges[0][0], of_set(ranges[0][1]).span, after, context)
    else:
        require(rule.kernel is None and inner.same(function.value, after), "not the density")


def check_named(rule: Named, before: Term, after: Term, context: Context) -> None:
    goal, law = rule.function.goal, rule.function.value
    require(head(goal) == "Dist" and laws.is_named(law), "no family is named")
    ((quantity,), given), (value,) = (
        (goal.children[0].children, goal.children[1]),
        values_of(before.children[0]).values(),
    )
    require(is_probability(before, [call("eq", quantity, value)], [given]), "another distribution")
    require(set(rule.function.ranges) <= set(context.ranges), "the lemma has further conditions")
    require(context.same(laws.mass(law, (), [value], laws.contains), after), "not its density")


def _check_family(
    rule: Recognise, name: str, span: Span | None, law: Term, context: Context
) -> None:
    network, x = context.within(rule.function.ranges).network, sympy.Symbol(name)
    require(span is not None and name not in law.names, "the parameters depend on the variable")
    assert span is not None
    for event, *_ in laws.requirements(law, ()):
        truth = network.written.expression(event)
        whole = {
            f: f.args[0] for f in truth.atoms(sympy.floor) if context.facts.is_whole(f.args[0])
        }
        require(equal(put(truth, whole), S.One, context.facts), "a parameter is out of range")
    own = constant(laws.support(law)).span
    require(own.whole == span.whole, "a mass is taken for a density")
    here = context.facts.within(x, replace(own, open_low=not own.whole, open_high=not own.whole))
    everywhere = context.facts.within(x, Span(whole=own.whole))
    found = isolated(
        network.written.expression(rule.function.value) * span.contains(x), x, everywhere
    )
    density = network.written.expression(laws.mass(law, (), [Name(name)], lambda *_: call("true")))
    kernel = (
        found if rule.kernel is None else network.written.expression(rule.kernel) * span.contains(x)
    )
    outside = cases((found + kernel) * (1 - own.contains(x)), everywhere)
    require(
        all(is_zero_here(c.value, c.facts) or is_null(c.guards, x, c.facts) for c in outside),
        "support",
    )
    if rule.kernel is None:
        require(equal(found, density, here), "the density is not that family's")
        return
    for multiple in (found / kernel, density / kernel):
        for case in cases(multiple, here):
            is_constant = not separated(factorise(case.value, case.facts), x)[1].powers
            require(
                is_constant and all(x not in symbols_in(g) for g, _ in case.guards),
                "not proportional",
            )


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
