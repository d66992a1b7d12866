"""A function of one symbol over a span: its smooth stretches, and where it rises and falls."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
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


def stretches(expr: Expr, x: Expr, span: Span, assumed: Assumptions) -> list[Stretch]:
    """Open intervals that fill the span, on each of which the function has one formula."""
    here = assumed.within(
        x, Span(span.low, span.high, not span.is_integer, not span.is_integer, span.is_integer)
    )
    formula = isolated(expr, x, here)
    if span.is_integer and span.low == span.high and next(open_tests(formula), None):
        formula = settle(put(formula, {x: span.low}), assumed)
    test = next((t for t, _ in open_tests(formula) if x in symbols_in(t)), None)
    if test is None:
        return [Stretch(span.low, span.high, formula)]
    roots = zeros(test, x, here) or []
    if (
        len(roots) == 1
        and span.high is S.Infinity
        and not span.is_integer
        and not is_infinite(span.low)
    ):
        start = settle(extreme(Max, span.low, roots[0]), assumed)
        if isinstance(start, Max):  # the first stretch is empty unless the root is inside
            left, right = (settle(formula, here.given(x - roots[0], [side])) for side in (-1, 1))
            if is_zero_here(left, here):
                return [
                    Stretch(span.low, start, S.Zero),
                    *stretches(right, x, Span(start), assumed),
                ]
    if span.is_integer and roots:
        halves = _halves(formula, x, roots, span, assumed)
        return [part for half in halves for part in stretches(formula, x, half, assumed)]
    if not (inner := in_order(roots, span.low, span.high, assumed)):
        raise Unsupported(_NO_BREAKS)
    ends = [span.low, *inner, span.high]
    return [s for a, b in pairwise(ends) for s in stretches(formula, x, Span(a, b), assumed)]


def _halves(
    formula: Expr, x: Expr, roots: list[Expr], span: Span, assumed: Assumptions
) -> list[Span]:
    """A range of integers, cut in two at one of the points where the formula may change."""
    here = assumed.within(x, span)
    for root in roots:
        if assumed.is_integer(root):
            from_it, after_it = (settle(formula, here.given(x - root, s)) for s in ([0, 1], [1]))
            joins_right = (from_it == after_it and root != span.low) or root == span.high
            last = root - 1 if joins_right else root
        else:
            last = integer_part(root, assumed)
        if at_most(span.low, last, assumed) and at_most(last + 1, span.high, assumed):
            return [
                Span(span.low, last, is_integer=True),
                Span(last + 1, span.high, is_integer=True),
            ]
    in_order(
        roots, span.low, span.high, assumed
    )  # which asks for cases, if it hangs on the symbols
    raise Unsupported(_NO_BREAKS)


def integer_part(value: Expr, assumed: Assumptions) -> Expr:
    if value.is_Rational or assumed.is_integer(value):
        return value.floor() if value.is_Rational else value
    if symbols_in(value):
        mend = "Give the symbols values with `set`."
        raise Unsupported("the answer is a rounded formula in the symbols", mend)
    near = sympy.Rational(decimal(value, 60)).floor()
    return near - 1 if compare(value, near, assumed) < 0 else near


def smooth_stretches(
    expr: Expr, x: Expr, span: Span, assumed: Assumptions, survey: Survey
) -> list[Stretch]:
    """The stretches of a real span, cut at each pole. Those where it is not real are left out."""
    parts = stretches(expr, x, span, assumed)
    return [piece for part in parts for piece in _between_poles(part, x, assumed, survey)]


def _between_poles(part: Stretch, x: Expr, assumed: Assumptions, survey: Survey) -> list[Stretch]:
    found = [part]
    inside = assumed.within(x, Span(part.low, part.high, True, True))
    for subject, must_be_positive in dict.fromkeys(singular_parts(part.formula, x, inside)):
        pieces, found = found, []
        for piece in pieces:
            signs = chart([subject], x, Span(piece.low, piece.high), assumed, survey)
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

    def height(self, x: Expr, side: int, assumed: Assumptions) -> Expr:
        """The value or the limit at the low end (side 1) or the high end (side -1)."""
        end = self.low if side > 0 else self.high
        if self.trend == 0:
            return simplify(self.formula, assumed.within(x, Span(self.low, self.high, True, True)))
        if self.turns[side < 0]:
            return put(self.formula, {x: end})
        try:
            return limit(self.formula, x, end, side, assumed)
        except Unclear as unclear:
            cause = "the behaviour at an end of the range cannot be told"
            raise doubt(cause, unclear.subject) from None


def legs(parts: list[Stretch], x: Expr, assumed: Assumptions, survey: Survey) -> list[Leg]:
    """Smooth stretches, cut at each turning point."""
    found = []
    for part in parts:
        low, high, formula = part.low, part.high, part.formula
        inside = assumed.within(x, Span(low, high, True, True))
        if is_special(formula) and (rise := trend(formula, x, inside)):
            found.append(Leg(low, high, formula, rise, (False, False)))
            continue
        slopes = slope_chart(formula, x, Span(low, high), assumed, survey)
        for (a, b), sign in zip(pairwise([low, *slopes.points, high]), slopes.signs, strict=True):
            found.append(Leg(a, b, formula, sign, (a != low, b != high)))
    return found


def solutions(expr: Expr, x: Expr, span: Span, assumed: Assumptions, survey: Survey) -> list[Expr]:
    """Every zero in the span, in order."""
    is_integer = span.is_integer
    parts = (
        stretches(expr, x, span, assumed)
        if is_integer
        else smooth_stretches(expr, x, span, assumed, survey)
    )
    found = []
    for part in parts:
        inner = []
        if part.low != part.high:
            signs = chart(
                [part.formula], x, Span(part.low, part.high, is_integer=is_integer), assumed, survey
            )
            if 0 in signs.signs:
                raise Unsupported("the relation holds on a whole interval")
            inner = (
                [integer_part(point, assumed) for point in signs.points]
                if is_integer
                else signs.points
            )
        for point in (part.low, *inner, part.high):
            is_inner = point not in (part.low, part.high)
            if is_inner and isinstance(point, Root):
                found.append(point)
            elif not is_left_out(point, span):
                value = settle(put(part.formula if is_inner else expr, {x: point}), assumed)
                found += [point] if holds(value, {0}, assumed) else []
    return list(dict.fromkeys(found))


def holds(value: Expr, wanted: set[int], assumed: Assumptions) -> bool:
    """Whether the value has one of these signs. One that is undefined has none."""
    if is_undefined(value):
        return False
    if (signs := assumed.signs(value)) <= wanted or not signs & wanted:
        return signs <= wanted
    return (0 if is_zero_here(value, assumed) else compare(value, S.Zero, assumed)) in wanted


def is_left_out(point: Expr, span: Span) -> bool:
    """Whether it is an end that does not belong to the span."""
    is_open = (point == span.low and span.open_low) or (point == span.high and span.open_high)
    return is_open or is_infinite(point)


def turning_integers(
    expr: Expr, x: Expr, span: Span, assumed: Assumptions, survey: Survey
) -> list[Expr]:
    """Integers in order, such that the function has one sign from each up to the next.

    If the span has no least value, the sign at the first holds below it too.
    """
    starts = []
    for part in stretches(expr, x, span, assumed):
        near = [] if is_infinite(part.low) else [part.low, part.low + 1]
        near += [] if is_infinite(part.high) else [part.high]
        if part.low != part.high:
            inside = Span(part.low, part.high, is_integer=True)
            points = chart([part.formula], x, inside, assumed, survey).points
            near += [integer_part(point, assumed) + k for point in points for k in (0, 1)]
        starts += in_order(near, part.low - 1, part.high + 1, assumed)
    if is_infinite(span.low):
        return [starts[0] - 1, *starts] if starts else [S.Zero]
    return starts
