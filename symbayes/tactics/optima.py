"""Outlines for the best value of a symbol or a variable, for roots, and for limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import at_most, compare, doubt, for_each_value
from symbayes.kernel.algebra.cases import equal, open_tests, settle
from symbayes.kernel.algebra.products import factorise, separated
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, holds_any, is_infinite, is_undefined, put
from symbayes.kernel.balls import ball, sign
from symbayes.kernel.curves.charts import log_slope
from symbayes.kernel.curves.peaks import Peak, peaks
from symbayes.kernel.curves.stretches import holds, solutions, turning_integers
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, OutOfTime, Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, as_term, is_known, lift, lower
from symbayes.kernel.functions import Binder, Expr, symbols_in
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.model.ranges import SIGNS, free_symbol
from symbayes.kernel.rules.summaries.optima import Limit, Optimise, Solve
from symbayes.kernel.terms import TRUE, Name, Term, call, head, substitute
from symbayes.language.questions.definedness import is_risky
from symbayes.language.questions.hazards import hazards
from symbayes.language.questions.opening import conditions
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Writer, length
from symbayes.solvers.optima.subdivision import Subdivision
from symbayes.tactics.chain import Chain
from symbayes.tactics.distributions import masses

LONG_SLOPE = 70  # a derivative of this length is not shown
WIDEST_BULK = 12  # the values of a count are listed as far as 2 to this power each way
DOUBLINGS = 24  # a value for which a relation holds is sought up to 2 to this power


def _one_or_set(terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else call("set", *terms)


def _symbol(chain: Chain) -> str:
    symbol = chain.goal.children[1]
    if not isinstance(symbol, Name):
        raise InputError(
            f"{head(chain.goal)} varies a symbol, but it has been set to {text(symbol)}"
        )
    return symbol.name


def _varied(chain: Chain, subject: Term) -> tuple[Lemma, Domain, Assumptions]:
    """The subject as a function of the symbol; the symbol's range; and the facts of the others."""
    name, function = _symbol(chain), chain.planner.answer(subject)
    if others := sorted({n for n, _ in function.ranges} - {name, *dict(chain.scope)}):
        raise Unsupported(f"the function has another formula for each value of {others[0]}")
    return function, *free_symbol(chain.network, name, subject, function.value)


def require_proper(chain: Chain, function: Lemma) -> None:
    """A weight with no finite total is not a distribution, so it has no summaries."""
    if not function.value.names.isdisjoint(chain.planner.improper):
        cause = f"{text(chain.goal)} does not exist, as the distribution is improper"
        raise InputError(cause, "Condition on data, or give the prior a finite total weight.")


def optimum(chain: Chain) -> Lemma:
    kind, subject = head(chain.goal), chain.goal.children[0]
    side = -1 if kind in ("Minimum", "Argmin") else 1
    if kind == "Mode":
        function, domains = masses(chain, (subject,))
        (name, domain), assumed = next(iter(domains.items())), chain.network.assumed
        require_proper(chain, function)
    else:
        name, (function, domain, assumed) = _symbol(chain), _varied(chain, subject)
    network, survey, slope = chain.planner.network.within(function.ranges), Subdivision(), None
    window = None
    if (few := domain.outcomes) is not None:
        compiled = network.numbers.compile(function.value)
        found = [Peak(x, side * lift(compiled({name: x})), x) for x in few]
    else:
        assert domain.span is not None
        span, is_density = domain.span, kind == "Mode"
        span = replace(span, open_low=False, open_high=False) if is_density else span
        curve, x = network.written.expression(function.value), sympy.Symbol(name)
        try:
            found = peaks(side * curve, x, span, assumed, survey, is_density=is_density)
        except Unsupported as error:
            is_count = kind == "Mode" and span.is_integer and not isinstance(error, OutOfTime)
            if not is_count or not (found := _bulk(curve, x, span, assumed)):
                raise
            survey, window = Subdivision(), range(found[0].point, found[-1].point + 1)
        slope = None if span.is_integer else _slope(chain, curve, x, span, assumed)
    if not found or any(is_undefined(peak.value) for peak in found):
        raise Unsupported(f"{text(subject)} is not defined for every {name}", "Narrow its range.")
    best, rivals = highest(found, assumed)
    if not any(peak.is_attained for peak in best):
        end = text(chain.value(best[0].point))
        extreme = "minimum" if side < 0 else "maximum"
        cause = f"there is no {extreme}: it is only approached as {name} nears {end}"
        raise InputError(cause, "Close that end of the range, or ask for the Limit.")
    best = [peak for peak in best if peak.is_attained]
    if kind != "Mode":
        _check_defined(chain, subject, [peak.point for peak in best if peak.point == peak.until])
    rule = Optimise(function, slope, survey.cuts, rivals, window)
    if kind in ("Maximum", "Minimum"):
        return chain.add(rule, chain.write(side * best[0].value)).lemma
    shown = [_place(chain, name, peak) for peak in best]
    return chain.add(rule, _one_or_set(list(dict.fromkeys(shown)))).lemma


def _bulk(mass: Expr, x: Expr, span: Span, assumed: Assumptions) -> list[Peak]:
    """A run of values such that all the others together are less likely than one of these."""
    if symbols_in(mass) | symbols_in(span.low) | symbols_in(span.high) != {x}:
        return []
    centre, masses = min(max(span.low, 0), span.high), dict[int, Expr]()
    for width in (2**k for k in range(2, WIDEST_BULK + 1)):
        window = range(max(span.low, centre - width), min(span.high, centre + width) + 1)
        masses |= {k: settle(put(mass, {x: lift(k)}), assumed) for k in window if k not in masses}
        sizes = [ball(masses[k], 64) for k in window]
        if max(size.lower() for size in sizes) > 1 - sum(sizes):
            return [Peak(lift(k), masses[k], lift(k)) for k in window]
    return []


def highest(
    found: list[Peak], assumed: Assumptions
) -> tuple[list[Peak], tuple[tuple[int, int], ...]]:
    """The peaks that tie for the top; and for each of the others, a peak that is higher."""
    heights = [peak.value for peak in found]
    winners = for_each_value(heights, assumed, lambda numbers: _contest(numbers, assumed)[0])
    if winners is None:
        winners, rivals = _contest(heights, assumed)
    else:
        rivals = [(k, winners[0]) for k in range(len(found)) if k not in winners]
    return [found[k] for k in winners], tuple(rivals)


def _contest(heights: list[Expr], assumed: Assumptions) -> tuple[list[int], list[tuple[int, int]]]:
    best, rivals = [0], []
    for k in range(1, len(heights)):
        order = compare(heights[k], heights[best[0]], assumed)
        if order > 0:
            rivals += [(loser, k) for loser in best]
        elif order < 0:
            rivals.append((k, best[0]))
        best = [k] if order > 0 else [*best, k] if order == 0 else best
    return best, rivals


def _place(chain: Chain, name: str, peak: Peak) -> Term:
    if peak.until == peak.point:
        return chain.value(peak.point)
    low, high = chain.value(peak.point), chain.value(peak.until)
    if not peak.has_ends:
        cause = f"the best values of {name} are an interval that lacks an end"
        raise Unsupported(f"{cause}, from {text(low)} to {text(high)}")
    return call("[]", low, high)


def _check_defined(chain: Chain, subject: Term, points: Sequence[Value]) -> None:
    """A formula in the symbol may have a value where the question has none."""
    from symbayes.tactics.planner import derive  # which calls this module

    name, network = _symbol(chain), chain.planner.network
    is_conditional = any(given != TRUE for given in conditions(subject))
    if not (is_conditional or is_risky(subject) or hazards(network, subject)):
        return
    for point in map(lower, points):
        if is_known(point):
            there = {name: as_term(point)}
            try:
                derive(network.setting(there), substitute(subject, there))
            except InputError as error:
                cause = f"{text(chain.goal)} would be at {name} = {text(there[name])}, but there"
                raise Unsupported(f"{cause} {error.cause}", "Narrow its range.") from None


def _slope(chain: Chain, curve: Expr, x: Expr, span: Span, assumed: Assumptions) -> Term | None:
    """The logarithmic derivative, if it is short enough to show."""
    assumed = assumed.within(x, replace(span, open_low=True, open_high=True))
    if next(open_tests(curve), None) is not None or not assumed.positive(curve):
        return None
    powers = separated(factorise(curve, assumed), x)[1].powers
    if any(holds_any(base, Binder) for base in powers):
        return None
    try:
        slope = log_slope(powers, x)
    except Unsupported:
        return None
    forms = slope, aligned(slope, assumed)
    shown = min(map(Writer(assumed, chain.network.style), forms), key=length)
    return shown if length(shown) < LONG_SLOPE else None


def solve(chain: Chain) -> Lemma:
    kind, relation = head(chain.goal), chain.goal.children[0]
    if head(relation) not in SIGNS:
        raise Unsupported(f"{kind} takes one equation or inequality")
    name, difference = _symbol(chain), relation.children[0] - relation.children[1]
    function, domain, assumed = _varied(chain, difference)
    network, wanted = chain.planner.network.within(function.ranges), SIGNS[head(relation)]
    x, span, survey, reach = sympy.Symbol(name), domain.span, Subdivision(), None
    if domain.values is not None:
        if kind != "Solve" and any(isinstance(value, str) for value in domain.values):
            raise InputError(f"{name} takes labels, which have no order", "Use Solve.")
        gap_at = network.numbers.compile(function.value)
        values = (
            domain.values if kind == "Solve" else sorted(domain.values, reverse=kind != "Least")
        )
        each = (v for v in values if holds(lift(gap_at({name: v})), wanted, assumed))
        found = list(islice(each, None if kind == "Solve" else 1))
    elif span is not None and kind == "Solve":
        if head(relation) != "eq":
            raise InputError(
                "Solve takes an equation", "For an inequality, ask for Least or Greatest."
            )
        found = solutions(network.written.expression(function.value), x, span, assumed, survey)
    elif span is None or not span.is_integer:
        raise InputError(
            f"{kind} needs {name} to be a whole number", "For a real symbol, use Solve."
        )
    else:
        gap = network.written.expression(function.value)
        reach = _reach(gap, x, span, wanted, assumed) if kind == "Least" else None
        searched = span if reach is None else replace(span, high=reach)
        starts = turning_integers(gap, x, searched, assumed, survey)
        lasts = [*(start - 1 for start in starts[1:]), span.high]
        ends = [span.low, *starts[1:]] if kind == "Least" else lasts
        runs = list(zip(starts, ends, strict=True))[:: 1 if kind == "Least" else -1]
        each = (end for k, end in runs if holds(settle(put(gap, {x: k}), assumed), wanted, assumed))
        if any(map(is_infinite, found := list(islice(each, 1)))):
            raise InputError(f"the relation holds for values of {name} without bound")
        if found and not at_most(found[0], span.high, assumed):
            found = found if holds(span.high - found[0], {0, 1}, assumed) else []
    if not found:
        raise InputError(f"no value of {name} in its range satisfies {text(relation)}")
    _check_defined(chain, difference, found)
    shown = _one_or_set([chain.value(value) for value in found])
    return chain.add(Solve(function, survey.cuts, reach), shown).lemma


def _reach(gap: Expr, x: Expr, span: Span, wanted: set[int], assumed: Assumptions) -> Expr | None:
    """Some integer at which the relation holds. What happens beyond it cannot matter."""
    if symbols_in(gap) != {x} or not span.low.is_Integer or wanted == {0}:
        return None
    last = sympy.oo if symbols_in(span.high) else span.high
    points = takewhile(lambda k: k <= last, (span.low + 2**k for k in range(DOUBLINGS)))
    return next((k for k in points if sign(put(gap, {x: k})) in wanted), None)


def limit_of(chain: Chain) -> Lemma:
    subject, _, target = chain.goal.children
    name, (function, domain, assumed) = _symbol(chain), _varied(chain, subject)
    span, end = domain.span, chain.network.written.expression(target)
    if (
        span is None
        or span.low == span.high
        or compare(span.low, end, assumed) > 0
        or compare(span.high, end, assumed) < 0
        or (span.is_integer and not is_infinite(end))
    ):
        raise InputError(f"{name} cannot approach {text(target)} within its range")
    x = sympy.Symbol(name)
    curve = chain.network.written.expression(function.value)
    sides = [s for s, e in ((1, span.high), (-1, span.low)) if compare(e, end, assumed) == s]
    try:
        found = [limit(curve, x, end, side, assumed.within(x, span)) for side in sides]
    except Unclear as unclear:
        raise doubt("the limit cannot be found from the leading terms", unclear.subject) from None
    if not equal(found[0], found[-1], assumed) and compare(found[0], found[-1], assumed):
        raise InputError(f"the limit does not exist: it differs on the two sides of {text(target)}")
    return chain.add(Limit(function), chain.write(found[0])).lemma
