"""A function of one symbol over a span: its smooth stretches, and where it rises and falls."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Facts
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import at_most, compare, doubt, in_order
from symbayes.kernel.algebra.cases import is_zero_here, open_tests, settle
from symbayes.kernel.algebra.isolate import isolated, zeros
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, extreme, is_infinite, is_undefined, put
from symbayes.kernel.balls.digits import decimal
from symbayes.kernel.curves.cells import Survey
from symbayes.kernel.curves.charts import chart, singular_parts, slope_chart
from symbayes.kernel.curves.trends import is_special, trend
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, Max, Root, symbols_in

_NO_BREAKS = "the function changes its formula at points that cannot be found"


@dataclass(frozen=True)
class Stretch:
    low: Expr
    high: Expr
    formula: Expr


def stretches(expr: Expr, x: Expr, span: Span, facts: Facts) -> list[Stretch]:
    """Open intervals that fill the span, on each of which the function has one formula."""
    here = facts.within(x, Span(span.low, span.high, not span.whole, not span.whole, span.whole))
    formula = isolated(expr, x, here)
    if span.whole and span.low == span.high and next(open_tests(formula), None):
        formula = settle(put(formula, {x: span.low}), facts)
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
    if span.whole and roots:
        halves = _halves(formula, x, roots, span, facts)
        return [part for half in halves for part in stretches(formula, x, half, facts)]
    if not (inner := in_order(roots, span.low, span.high, facts)):
        raise Unsupported(_NO_BREAKS)
    ends = [span.low, *inner, span.high]
    return [s for a, b in pairwise(ends) for s in stretches(formula, x, Span(a, b), facts)]


def _halves(formula: Expr, x: Expr, roots: list[Expr], span: Span, facts: Facts) -> list[Span]:
    """A range of integers, cut in two at one of the points where the formula may change."""
    here = facts.within(x, span)
    for root in roots:
        if facts.is_whole(root):
            from_it, after_it = (settle(formula, here.given(x - root, s)) for s in ([0, 1], [1]))
            joins_right = (from_it == after_it and root != span.low) or root == span.high
            last = root - 1 if joins_right else root
        else:
            last = integer_part(root, facts)
        if at_most(span.low, last, facts) and at_most(last + 1, span.high, facts):
            return [Span(span.low, last, whole=True), Span(last + 1, span.high, whole=True)]
    in_order(roots, span.low, span.high, facts)  # which asks for cases, if it hangs on the symbols
    raise Unsupported(_NO_BREAKS)


def integer_part(value: Expr, facts: Facts) -> Expr:
    if value.is_Rational or facts.is_whole(value):
        return value.floor() if value.is_Rational else value
    if symbols_in(value):
        mend = "Give the symbols values with `set`."
        raise Unsupported("the answer is a rounded formula in the symbols", mend)
    near = sympy.Rational(decimal(value, 60)).floor()
    return near - 1 if compare(value, near, facts) < 0 else near


def smooth_stretches(
    expr: Expr, x: Expr, span: Span, facts: Facts, survey: Survey
) -> list[Stretch]:
    """The stretches of a real span, cut at each pole. Those where it is not real are left out."""
    parts = stretches(expr, x, span, facts)
    return [piece for part in parts for piece in _between_poles(part, x, facts, survey)]


def _between_poles(part: Stretch, x: Expr, facts: Facts, survey: Survey) -> list[Stretch]:
    found = [part]
    inside = facts.within(x, Span(part.low, part.high, True, True))
    for subject, must_be_positive in dict.fromkeys(singular_parts(part.formula, x, inside)):
        pieces, found = found, []
        for piece in pieces:
            signs = chart([subject], x, Span(piece.low, piece.high), facts, survey)
            ends = pairwise([piece.low, *signs.points, piece.high])
            for (low, high), sign in zip(ends, signs.signs, strict=True):
                if sign > 0 or (sign < 0 and not must_be_positive):
                    found.append(Stretch(low, high, part.formula))
    return found


@dataclass(frozen=True)
class Leg(Stretch):
    """A stretch on which the function rises strictly (trend 1), falls strictly, or is level."""

    trend: int
    turns: tuple[bool, bool]  # whether it goes on smoothly past the low end, and past the high end

    def height(self, x: Expr, side: int, facts: Facts) -> Expr:
        """The value or the limit at the low end (side 1) or the high end (side -1)."""
        end = self.low if side > 0 else self.high
        if self.trend == 0:
            return simplify(self.formula, facts.within(x, Span(self.low, self.high, True, True)))
        if self.turns[side < 0]:
            return put(self.formula, {x: end})
        try:
            return limit(self.formula, x, end, side, facts)
        except Unclear as unclear:
            cause = "the behaviour at an end of the range cannot be told"
            raise doubt(cause, unclear.subject) from None


def legs(parts: list[Stretch], x: Expr, facts: Facts, survey: Survey) -> list[Leg]:
    """Smooth stretches, cut at each turning point."""
    found = []
    for part in parts:
        low, high, formula = part.low, part.high, part.formula
        inside = facts.within(x, Span(low, high, True, True))
        if is_special(formula) and (rise := trend(formula, x, inside)):
            found.append(Leg(low, high, formula, rise, (False, False)))
            continue
        slopes = slope_chart(formula, x, Span(low, high), facts, survey)
        for (a, b), sign in zip(pairwise([low, *slopes.points, high]), slopes.signs, strict=True):
            found.append(Leg(a, b, formula, sign, (a != low, b != high)))
    return found


def solutions(expr: Expr, x: Expr, span: Span, facts: Facts, survey: Survey) -> list[Expr]:
    """Every zero in the span, in order."""
    whole = span.whole
    parts = (
        stretches(expr, x, span, facts) if whole else smooth_stretches(expr, x, span, facts, survey)
    )
    found = []
    for part in parts:
        inner = []
        if part.low != part.high:
            signs = chart([part.formula], x, Span(part.low, part.high, whole=whole), facts, survey)
            if 0 in signs.signs:
                raise Unsupported("the relation holds on a whole interval")
            inner = (
                [integer_part(point, facts) for point in signs.points] if whole else signs.points
            )
        for point in (part.low, *inner, part.high):
            is_inner = point not in (part.low, part.high)
            if is_inner and isinstance(point, Root):
                found.append(point)
            elif not is_left_out(point, span):
                value = settle(put(part.formula if is_inner else expr, {x: point}), facts)
                found += [point] if holds(value, {0}, facts) else []
    return list(dict.fromkeys(found))


def holds(value: Expr, wanted: set[int], facts: Facts) -> bool:
    """Whether the value has one of these signs. One that is undefined has none."""
    if is_undefined(value):
        return False
    if (signs := facts.signs(value)) <= wanted or not signs & wanted:
        return signs <= wanted
    return (0 if is_zero_here(value, facts) else compare(value, S.Zero, facts)) in wanted


def is_left_out(point: Expr, span: Span) -> bool:
    """Whether it is an end that does not belong to the span."""
    is_open = (point == span.low and span.open_low) or (point == span.high and span.open_high)
    return is_open or is_infinite(point)


def turning_integers(expr: Expr, x: Expr, span: Span, facts: Facts, survey: Survey) -> list[Expr]:
    """Integers in order, such that the function has one sign from each up to the next.

    If the span has no least value, the sign at the first holds below it too.
    """
    starts = []
    for part in stretches(expr, x, span, facts):
        near = [] if is_infinite(part.low) else [part.low, part.low + 1]
        near += [] if is_infinite(part.high) else [part.high]
        if part.low != part.high:
            inside = Span(part.low, part.high, whole=True)
            points = chart([part.formula], x, inside, facts, survey).points
            near += [integer_part(point, facts) + k for point in points for k in (0, 1)]
        starts += in_order(near, part.low - 1, part.high + 1, facts)
    if is_infinite(span.low):
        return [starts[0] - 1, *starts] if starts else [S.Zero]
    return starts
