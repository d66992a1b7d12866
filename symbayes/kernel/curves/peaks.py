"""The points among which a function of one symbol takes its greatest value."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import at_most, doubt
from symbayes.kernel.algebra.cases import equal, open_tests, settle
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, put
from symbayes.kernel.curves.cells import Survey
from symbayes.kernel.curves.charts import chart, simple_fraction, unscaled
from symbayes.kernel.curves.stretches import (
    Stretch,
    integer_part,
    is_left_out,
    legs,
    smooth_stretches,
    stretches,
)
from symbayes.kernel.curves.trends import is_special
from symbayes.kernel.functions import Choose, Expr, Gamma, Root, symbols_in


@dataclass(frozen=True)
class Peak:
    """A local maximum. If `until` is not `point`, the function is level up to there."""

    point: Expr
    value: Expr
    until: Expr
    is_attained: bool = True
    has_ends: bool = True  # False for a level stretch that an end of it does not belong to


def peaks(
    expr: Expr,
    x: Expr,
    span: Span,
    assumed: Assumptions,
    survey: Survey,
    *,
    is_density: bool = True,
) -> list[Peak]:
    """Points among which is every local maximum.

    Where a density jumps, it is taken to have the value on either side.
    """
    try:
        if span.is_integer:
            parts = stretches(expr, x, span, assumed)
            found = [peak for part in parts for peak in _integer_peaks(part, x, assumed, survey)]
        else:
            parts = smooth_stretches(expr, x, span, assumed, survey)
            found = [peak for part in parts for peak in _real_peaks(part, x, span, assumed, survey)]
            found = found if is_density else _with_jumps(found, expr, parts, x, span, assumed)
    except Unclear as unclear:
        cause = "the behaviour at an end of the range cannot be told"
        raise doubt(cause, unclear.subject) from None
    level = [peak for peak in found if peak.until != peak.point]
    return [p for p in found if not any(_is_end(p, other, assumed) for other in level)]


def _is_end(peak: Peak, level: Peak, assumed: Assumptions) -> bool:
    is_there = peak.point == peak.until and peak.point in (level.point, level.until)
    return is_there and equal(peak.value, level.value, assumed)


def _real_peaks(
    part: Stretch, x: Expr, span: Span, assumed: Assumptions, survey: Survey
) -> list[Peak]:
    each = legs([part], x, assumed, survey)
    if each[0].trend == 0:
        ends = [end for end in (part.low, part.high) if not is_infinite(end)]
        has_ends = not any(is_left_out(end, span) for end in ends)
        return [Peak(part.low, each[0].height(x, 1, assumed), part.high, has_ends=has_ends)]
    tops = [(part.low, each[0].height(x, 1, assumed))] if each[0].trend < 0 else []
    for leg, following in zip(each, [*each[1:], None], strict=True):
        if leg.trend > 0 and (following is None or following.trend < 0):
            tops.append((leg.high, leg.height(x, -1, assumed)))
    found = [Peak(point, value, point, not is_left_out(point, span)) for point, value in tops]
    return _with_mirror_images(found, part, x, assumed)


def _with_mirror_images(
    found: list[Peak], part: Stretch, x: Expr, assumed: Assumptions
) -> list[Peak]:
    """Two peaks of a symmetric function get one value, as no digits could show that they tie."""
    for (_, left), (k, right) in combinations(enumerate(found), 2):
        if not all(isinstance(p.point, Root) and not symbols_in(p.point) for p in (left, right)):
            continue
        if (twice := simple_fraction(left.point + right.point)) is None:
            continue
        image, (*_, low, high) = twice - left.point, right.point.args
        is_there = all(
            Span(*ends, True, True).contains(image) == 1
            for ends in ((low, high), (part.low, part.high))
        )
        if is_there and is_zero(put(part.formula, {x: twice - x}) - part.formula, assumed):
            found[k] = replace(right, value=left.value)  # the image is the one turning point there
    return found


def _with_jumps(
    found: list[Peak], expr: Expr, parts: list[Stretch], x: Expr, span: Span, assumed: Assumptions
) -> list[Peak]:
    """With the value that the function really has at each point where its formula changes."""
    if next(open_tests(expr), None) is None:
        return found
    for part in parts:
        for end, side in ((part.low, 1), (part.high, -1)):
            if is_left_out(end, span):
                continue
            value, near = (
                settle(put(expr, {x: end}), assumed),
                limit(part.formula, x, end, side, assumed),
            )
            if is_undefined(value) or equal(value, near, assumed):
                continue
            for k, peak in enumerate(found):
                if end in (peak.point, peak.until) and equal(peak.value, near, assumed):
                    found[k] = replace(peak, is_attained=peak.point != peak.until, has_ends=False)
            found.append(Peak(end, value, end))
    return list(dict.fromkeys(found))


def _step(formula: Expr, x: Expr, assumed: Assumptions) -> Expr:
    """f(x + 1) - f(x)"""
    return simplify(aligned(settle(put(formula, {x: x + 1}) - formula, assumed), assumed), assumed)


def _integer_peaks(part: Stretch, x: Expr, assumed: Assumptions, survey: Survey) -> list[Peak]:
    formula, low, high = part.formula, part.low, part.high
    span, but_last = Span(low, high, is_integer=True), Span(low, high - 1, is_integer=True)
    if at_most(high, low, assumed):
        return [Peak(low, put(formula, {x: low}), low)]
    if at_most(high, low + 1, assumed) and at_most(low + 1, high, assumed):
        return [Peak(k, put(formula, {x: k}), k) for k in (low, high)]
    here = assumed.within(x, but_last)
    step = _step(formula, x, here)
    if (signs := here.signs(step)) in ({1}, {-1}):
        return _candidates([high if 1 in signs else low], formula, x, span, assumed)
    if not at_most(low + 2, high, assumed):
        spare = high - low - (0 if at_most(high, low + 1, assumed) else 1)
        raise doubt("the range may have only one or two values", spare)
    terms = sympy.Add.make_args(shape := unscaled(formula, x, assumed))
    by_terms = [sympy.Add(*(_step(term, x, here) for term in terms))] if len(terms) > 1 else []
    is_elementary = not (is_special(shape) or shape.has(Gamma, Choose))
    steps = chart([step, *by_terms], x, but_last, assumed, survey, shape if is_elementary else None)
    if steps.signs == [0]:
        if is_infinite(low):
            return [Peak(low, formula, high)]
        first, rest = (settle(put(formula, {x: low + k}), assumed) for k in (0, 1))
        if equal(first, rest, assumed):
            return [Peak(low, first, high)]
        return [Peak(low, first, low), Peak(low + 1, rest, high)]
    near = [low, low + 1] if steps.signs[0] < 0 else [] if is_infinite(low) else [low]
    for point, turn in zip(steps.points, pairwise(steps.signs), strict=True):
        near += [] if turn == (-1, 1) else [integer_part(point, assumed) + k for k in (0, 1)]
    near += [high - 1, high] if steps.signs[-1] > 0 else [] if is_infinite(high) else [high]
    return _candidates(near, formula, x, span, assumed)


def _candidates(
    near: list[Expr], formula: Expr, x: Expr, span: Span, assumed: Assumptions
) -> list[Peak]:
    """Those of the integers that are not plainly below a neighbour."""
    found = []
    for point in dict.fromkeys(near):
        if is_infinite(point):
            value = limit(formula, x, point, 1 if point < 0 else -1, assumed.within(x, span))
            found.append(Peak(point, value, point, is_attained=False))
        elif not _is_beaten(formula, x, point, span, assumed):
            found.append(Peak(point, put(formula, {x: point}), point))
    return found


def _is_beaten(formula: Expr, x: Expr, point: Expr, span: Span, assumed: Assumptions) -> bool:
    here = put(formula, {x: point})
    return any(
        settle(span.contains(other), assumed) == 1
        and assumed.positive(put(formula, {x: other}) - here)
        for other in (point - 1, point + 1)
    )
