"""A function of one symbol over a span: its smooth stretches, its peaks and its zeros."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import sympy
from sympy import S

from symbayes.algebra.calculus import (
    Chart,
    at_most,
    chart,
    compare,
    doubt,
    in_order,
    slope_chart,
)
from symbayes.algebra.cases import equal, is_zero_here, open_tests, settle
from symbayes.algebra.facts import Facts
from symbayes.algebra.isolate import isolated, zeros
from symbayes.algebra.limits import Unclear, limit
from symbayes.algebra.products import simplify
from symbayes.algebra.values import Span, extreme, is_infinite, is_undefined, put
from symbayes.core.errors import Unsupported
from symbayes.core.functions import Expr, Max, Root, symbols_in
from symbayes.numeric.digits import decimal


@dataclass(frozen=True)
class Stretch:
    low: Expr
    high: Expr
    formula: Expr


def stretches(expr: Expr, x: Expr, span: Span, facts: Facts) -> list[Stretch]:
    """Open intervals that fill the span, on each of which the function has one formula."""
    here = facts.within(x, Span(span.low, span.high, not span.whole, not span.whole, span.whole))
    formula = isolated(expr, x, here)
    test = next((t for t, _ in open_tests(formula) if x in symbols_in(t)), None)
    if test is None:
        return [Stretch(span.low, span.high, formula)]
    roots = zeros(test, x, here) or []
    if len(roots) == 1 and span.high is S.Infinity and not span.whole and not is_infinite(span.low):
        start = settle(extreme(Max, span.low, roots[0]), facts)
        if isinstance(start, Max):  # the first stretch is empty unless the root is inside
            left, right = (settle(formula, here.given(x - roots[0], [side])) for side in (-1, 1))
            if is_zero_here(left, here):
                return [Stretch(span.low, start, S.Zero), *stretches(right, x, Span(start), facts)]
    inner = in_order(roots, span.low, span.high, facts)
    if span.whole and len(roots) == 1 and facts.is_whole(roots[0]):
        at = roots[0]
        joins_right = settle(formula, here.given(x - at, [0, 1])) == settle(
            formula, here.given(x - at, [1])
        )
        last = at - 1 if joins_right or at == span.high else at
        if at_most(span.low, last, facts) and at_most(last + 1, span.high, facts):
            halves = (Span(span.low, last, whole=True), Span(last + 1, span.high, whole=True))
            return [part for half in halves for part in stretches(formula, x, half, facts)]
    if not inner or span.whole:
        raise Unsupported("the function changes its formula at points that cannot be found")
    ends = [span.low, *inner, span.high]
    return [s for a, b in pairwise(ends) for s in stretches(formula, x, Span(a, b), facts)]


@dataclass(frozen=True)
class Peak:
    """A local maximum. If `until` is not `point`, the function is level up to there."""

    point: Expr
    value: Expr
    until: Expr
    is_attained: bool = True
    has_ends: bool = True  # False for a level stretch from whose end the function jumps


def peaks(
    expr: Expr, x: Expr, span: Span, facts: Facts, *, is_density: bool = True
) -> tuple[list[Peak], bool]:
    """Points among which is every maximum, and whether it is proved that none is missed.

    Where a density jumps, it is taken to have the value on either side.
    """
    try:
        if span.whole:
            return _whole_peaks(expr, x, span, facts)
        parts = stretches(expr, x, span, facts)
        found, is_proved = _real_peaks(parts, x, span, facts)
        if not is_density:
            found = _with_jumps(found, expr, parts, x, span, facts)
    except Unclear as unclear:
        cause = "the behaviour at an end of the range cannot be told"
        raise doubt(cause, unclear.subject) from None
    level = [peak for peak in found if peak.until != peak.point]
    return [p for p in found if not any(_is_end(p, other, facts) for other in level)], is_proved


def _is_end(peak: Peak, level: Peak, facts: Facts) -> bool:
    is_there = peak.point == peak.until and peak.point in (level.point, level.until)
    return is_there and equal(peak.value, level.value, facts)


def _real_peaks(parts: list[Stretch], x: Expr, span: Span, facts: Facts) -> tuple[list[Peak], bool]:
    found, is_proved = [], True
    for stretch in parts:
        formula, low, high = stretch.formula, stretch.low, stretch.high
        slopes = slope_chart(formula, x, low, high, facts)
        ends, signs = [low, *slopes.points, high], [1, *slopes.signs, -1]
        is_proved &= slopes.is_proved
        if slopes.signs == [0]:
            found.append(Peak(low, simplify(formula, facts), high))
            continue
        for k, point in enumerate(ends):
            if signs[k] > 0 > signs[k + 1]:
                if 0 < k < len(ends) - 1:
                    value = put(formula, {x: point})
                else:
                    value = limit(formula, x, point, 1 if k == 0 else -1, facts)
                found.append(Peak(point, value, point, not _is_left_out(point, span)))
    return found, is_proved


def _is_left_out(point: Expr, span: Span) -> bool:
    is_open = (point == span.low and span.open_low) or (point == span.high and span.open_high)
    return is_open or is_infinite(point)


def _with_jumps(
    found: list[Peak], expr: Expr, parts: list[Stretch], x: Expr, span: Span, facts: Facts
) -> list[Peak]:
    """With the value that the function really has at each point where its formula changes."""
    if next(open_tests(expr), None) is None:
        return found
    for part in parts:
        for end, side in ((part.low, 1), (part.high, -1)):
            if _is_left_out(end, span):
                continue
            value, near = (
                settle(put(expr, {x: end}), facts),
                limit(part.formula, x, end, side, facts),
            )
            if is_undefined(value) or equal(value, near, facts):
                continue
            for k, peak in enumerate(found):
                if end in (peak.point, peak.until) and equal(peak.value, near, facts):
                    found[k] = replace(peak, is_attained=peak.point != peak.until, has_ends=False)
            found.append(Peak(end, value, end))
    return list(dict.fromkeys(found))


def integer_part(value: Expr, facts: Facts) -> Expr:
    if value.is_Rational or facts.is_whole(value):
        return value.floor() if value.is_Rational else value
    if symbols_in(value):
        mend = "Give the symbols values with `set`."
        raise Unsupported("the answer is a rounded formula in the symbols", mend)
    near = sympy.Rational(decimal(value, 60)).floor()
    return near - 1 if compare(value, near, facts) < 0 else near


def steps_chart(expr: Expr, x: Expr, span: Span, facts: Facts) -> Chart:
    """The sign of f(x + 1) - f(x), for real x from the first integer to the last but one."""
    here = facts.within(x, Span(span.low, span.high - 1, whole=True))
    change = simplify(settle(put(expr, {x: x + 1}) - expr, here), here)
    return chart(change, x, span.low, span.high - 1, facts)


def _whole_peaks(expr: Expr, x: Expr, span: Span, facts: Facts) -> tuple[list[Peak], bool]:
    parts = stretches(expr, x, span, facts)
    each = [_peaks_on(s.formula, x, Span(s.low, s.high, whole=True), facts) for s in parts]
    return [peak for found, _ in each for peak in found], all(is_proved for _, is_proved in each)


def _peaks_on(formula: Expr, x: Expr, span: Span, facts: Facts) -> tuple[list[Peak], bool]:
    if (count := span.high - span.low + 1).is_Integer and count <= 2:
        return [
            Peak(k, put(formula, {x: k}), k) for k in dict.fromkeys([span.low, span.high])
        ], True
    steps = steps_chart(formula, x, span, facts)
    if steps.signs == [0]:
        if is_infinite(span.low):
            return [Peak(span.low, formula, span.high)], steps.is_proved
        first, rest = (settle(put(formula, {x: span.low + k}), facts) for k in (0, 1))
        if equal(first, rest, facts):
            return [Peak(span.low, first, span.high)], steps.is_proved
        apart = [Peak(span.low, first, span.low), Peak(span.low + 1, rest, span.high)]
        return apart, steps.is_proved
    near = [integer_part(point, facts) + k for point in steps.points for k in (0, 1)]
    near += [span.low, span.low + 1][: 2 if steps.signs[0] < 0 or not is_infinite(span.low) else 0]
    near += [span.high - 1, span.high] if steps.signs[-1] > 0 or not is_infinite(span.high) else []
    found = []
    for point in dict.fromkeys(near):
        if is_infinite(point):
            value = limit(formula, x, point, 1 if point < 0 else -1, facts.within(x, span))
            found.append(Peak(point, value, point, is_attained=False))
        elif not _is_beaten(formula, x, point, span, facts):
            found.append(Peak(point, put(formula, {x: point}), point))
    return found, steps.is_proved


def _is_beaten(formula: Expr, x: Expr, point: Expr, span: Span, facts: Facts) -> bool:
    here = put(formula, {x: point})
    return any(
        settle(span.contains(other), facts) == 1 and facts.positive(put(formula, {x: other}) - here)
        for other in (point - 1, point + 1)
    )


def solutions(expr: Expr, x: Expr, span: Span, facts: Facts) -> tuple[list[Expr], bool]:
    """Every zero in the span, and whether it is proved that none is missed."""
    found, is_proved = [], True
    for stretch in stretches(expr, x, span, facts):
        signs = chart(stretch.formula, x, stretch.low, stretch.high, facts)
        if 0 in signs.signs:
            raise Unsupported("the relation holds on a whole interval")
        is_proved &= signs.is_proved
        found += [(point, stretch.formula) for point in signs.points]
        found += [(end, expr) for end in (stretch.low, stretch.high) if not is_infinite(end)]
    kept = []
    for point, formula in found:
        point = integer_part(point, facts) if span.whole else point
        if settle(span.contains(point), facts) == 1 and point not in kept:
            is_root = isinstance(point, Root)
            value = S.Zero if is_root else settle(put(formula, {x: point}), facts)
            kept += [point] if not is_undefined(value) and facts.signs(value) == {0} else []
    return sorted(kept, key=lambda p: sum(compare(p, q, facts) for q in kept)), is_proved


def turning_integers(expr: Expr, x: Expr, span: Span, facts: Facts) -> tuple[list[Expr], bool]:
    """Integers in order, such that the function has one sign from each up to the next."""
    starts, is_proved = [], True
    for part in stretches(expr, x, span, facts):
        near = [] if is_infinite(part.low) else [part.low, part.low + 1]
        near += [] if is_infinite(part.high) else [part.high]
        if part.low != part.high:
            signs = chart(part.formula, x, part.low, part.high, facts)
            near += [integer_part(point, facts) + k for point in signs.points for k in (0, 1)]
            is_proved &= signs.is_proved
        starts += in_order(near, part.low - 1, part.high + 1, facts)
    return starts, is_proved
