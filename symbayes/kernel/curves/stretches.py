"""A function of one symbol over its range: its formulas, its signs, its rises and falls."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import at_most, compare
from symbayes.kernel.algebra.cases import equal, open_tests, settle
from symbayes.kernel.algebra.isolate import isolated
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, put
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Chart, chart_by, directions
from symbayes.kernel.curves.trends import in_gammas, is_radical, radicands, singular_parts
from symbayes.kernel.errors import reject, require
from symbayes.kernel.functions import Expr, symbols_in

Subject = Literal["sign", "slope", "step"]  # of a formula f: f itself, f', or f(x + 1) - f(x)


@dataclass(frozen=True)
class Stretch:
    """The function has this formula on the reals between the ends, or the integers up to both."""

    low: Expr
    high: Expr
    formula: Expr

    def span(self, is_integer: bool = False) -> Span:
        return Span(self.low, self.high, not is_integer, not is_integer, is_integer)

    def check(self, expr: Expr, x: Expr, is_integer: bool, assumed: Assumptions) -> None:
        span, formula = self.span(is_integer), self.formula
        is_plain = not any(x in symbols_in(test) for test, _ in open_tests(formula))
        require(is_plain, "the formula of a stretch still has cases")
        for _ in open_tests(expr):  # once a condition is settled, one round it may be
            expr = isolated(expr, x, assumed.within(x, span))
        if is_integer and self.low == self.high:
            expr, formula = put(expr, {x: self.low}), put(formula, {x: self.low})
        if expr == formula:
            return
        inside, anywhere = span.contains(x), assumed.within(x, Span(is_integer=is_integer))
        is_same = equal(expr * inside, formula * inside, anywhere)
        require(is_same, "the function has another formula on that stretch")
        before, after = (set(radicands(f, x, assumed.within(x, span))) for f in (expr, formula))
        require(
            after <= before, "the formula takes a root or a logarithm that the function does not"
        )


@dataclass(frozen=True)
class Leg(Stretch):
    """A stretch on which the function rises strictly (trend 1), falls strictly, or is level."""

    trend: int
    turns: tuple[bool, bool]  # whether it goes on smoothly past the low end, and past the high end


@dataclass(frozen=True, eq=False)
class Sketch:
    """The witness for a curve: its `stretches` in order, and `arguments` for the charts on them.

    `floors` has the integer part of each point of a chart of a count. `mirrors` has the sum of
    each two turning points about whose midpoint the formula is symmetric.
    """

    stretches: tuple[Stretch, ...] = ()
    arguments: dict[tuple[Subject, Stretch], Argument | None] = field(default_factory=dict)
    floors: dict[Expr, Expr] = field(default_factory=dict)
    mirrors: dict[tuple[Expr, Expr], Expr] = field(default_factory=dict)


class Curve:
    """What a sketch proves of `expr`, as x runs over the span."""

    def __init__(self, expr: Expr, x: Expr, span: Span, assumed: Assumptions, sketch: Sketch):
        self.expr, self.x, self.span, self.assumed, self.sketch = expr, x, span, assumed, sketch

    def stretches(self) -> list[Stretch]:
        """They fill the range. One on which the function is 0 may be empty."""
        parts, span, assumed = self.sketch.stretches, self.span, self.assumed
        gap = int(span.is_integer)
        starts = [span.low, *(part.high + gap for part in parts)]
        is_filled = parts and starts == [*(part.low for part in parts), span.high + gap]
        require(is_filled, "the stretches do not fill the range")
        for cut in starts[1:-1]:
            is_value = assumed.is_integer(cut) if gap else not is_infinite(cut)
            require(is_value, "a stretch ends at what the symbol cannot be")
        for part in parts:
            may_touch = (gap or part.formula == 0) and at_most(part.low, part.high, assumed)
            is_ordered = len(parts) == 1 or may_touch or compare(part.low, part.high, assumed) < 0
            require(is_ordered, "the stretches are out of order")
            part.check(self.expr, self.x, span.is_integer, assumed)
        return list(parts)

    def smooth_stretches(self) -> list[Stretch]:
        """Those of a real range, cut at each pole, and without the parts where it is not real.

        One may be a lone point, as 0 is for the square root of x^2 (x - 1).
        """
        return [piece for part in self.stretches() for piece in self._between_poles(part)]

    def _between_poles(self, part: Stretch) -> list[Stretch]:
        pieces, inside, zeros = [part], self.assumed.within(self.x, part.span()), list[Expr]()
        doubtful = singular_parts(in_gammas(part.formula, self.x, inside), self.x, inside)
        for subject, whole in dict.fromkeys(doubtful):
            runs = [run for p in pieces for run in self.runs("sign", replace(p, formula=subject))]
            if is_radical(whole, inside):
                zeros += [end for run in runs if run.trend < 0 for end in self._zero_ends(run)]
                runs = [run for run in runs if run.trend >= 0]
            elif not whole.is_Pow:
                self.require_positive(runs)
            pieces = [Stretch(run.low, run.high, part.formula) for run in runs]
        ends = {end for piece in pieces for end in (piece.low, piece.high)}
        lone = [p for p in dict.fromkeys(zeros) if p not in ends and not is_undefined(self.at(p))]
        return [*pieces, *(Stretch(point, point, part.formula) for point in lone)]

    def _zero_ends(self, run: Leg) -> list[Expr]:
        ends = zip((run.low, run.high), run.turns, strict=True)
        return [
            end
            for end, is_inner in ends
            if not self.leaves_out(end)
            and (is_inner or is_zero(self.at(end, run.formula), self.assumed))
        ]

    def require_positive(self, runs: list[Leg]) -> None:
        is_inside = all(run.trend > 0 for run in runs)
        require(is_inside, "a function is taken beyond where it is known to be continuous")

    def runs(self, subject: Subject, part: Stretch) -> list[Leg]:
        """A stretch, cut at each point of a chart. Those of its slope are its monotonic legs."""
        chart = self.chart(subject, part)
        ends = pairwise([part.low, *chart.points, part.high])
        return [
            Leg(a, b, part.formula, sign, (a != part.low, b != part.high))
            for (a, b), sign in zip(ends, chart.signs, strict=True)
        ]

    def chart(self, subject: Subject, part: Stretch) -> Chart:
        """The signs strictly between the ends. A step is taken from all but the last integer."""
        argument, cell = self.sketch.arguments.get((subject, part)), self.cell(subject, part)
        if subject == "slope":
            return directions(part.formula, cell, argument)
        return chart_by(argument, self.step(part) if subject == "step" else part.formula, cell)

    def cell(self, subject: Subject, part: Stretch) -> OpenCell:
        high = part.high - 1 if subject == "step" else part.high
        inside = self.assumed.within(self.x, Span(part.low, high, True, True))
        return OpenCell(self.x, part.low, high, inside, self.span.is_integer)

    def before_last(self, part: Stretch) -> Assumptions:
        return self.assumed.within(self.x, Span(part.low, part.high - 1, is_integer=True))

    def step(self, part: Stretch) -> Expr:
        """f(x + 1) - f(x)"""
        here = self.before_last(part)
        step = settle(put(part.formula, {self.x: self.x + 1}) - part.formula, here)
        return simplify(aligned(step, here), here)

    def floor(self, point: Expr) -> Expr:
        floor: Expr = self.sketch.floors.get(point, point)
        assumed = self.assumed
        is_floor = assumed.is_integer(floor) and at_most(floor, point, assumed)
        require(is_floor and assumed.positive(floor + 1 - point), "that is not the integer part")
        return floor

    def mirror(self, left: Leg, right: Leg, beyond: Leg) -> Expr | None:
        return self.sketch.mirrors.get((left.high, right.high))

    def at(self, point: Expr, formula: Expr = None) -> Expr:
        return settle(put(self.expr if formula is None else formula, {self.x: point}), self.assumed)

    def height(self, leg: Leg, side: int) -> Expr:
        """The value or the limit at the low end (side 1) or the high end (side -1)."""
        end = leg.low if side > 0 else leg.high
        if leg.trend == 0:
            return simplify(leg.formula, self.assumed.within(self.x, leg.span()))
        if leg.turns[side < 0]:
            return put(leg.formula, {self.x: end})
        return self.limit(leg.formula, end, side)

    def limit(self, formula: Expr, end: Expr, side: int) -> Expr:
        try:
            return limit(formula, self.x, end, side, self.assumed.within(self.x, self.span))
        except Unclear:
            reject("the leading terms do not give the limit")

    def leaves_out(self, point: Expr) -> bool:
        """Whether it is an end that does not belong to the range."""
        span = self.span
        is_open = (point == span.low and span.open_low) or (point == span.high and span.open_high)
        return is_open or is_infinite(point)
