"""Sign charts, and the arguments that prove them by algebra and by cutting a cell into parts.

An argument is a witness: its `chart` goes forwards from its fields, and never tries another way.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.calculus import at_most, compare, in_order
from symbayes.kernel.algebra.isolate import zeros
from symbayes.kernel.algebra.products import is_zero
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import put
from symbayes.kernel.clock import tick
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.trends import in_gammas, may_alternate, radicands, singular_parts
from symbayes.kernel.errors import reject, require
from symbayes.kernel.functions import Expr


@dataclass(frozen=True)
class Chart:
    """A function's sign on each open interval into which the points, in order, cut a cell."""

    points: list[Expr]
    signs: list[int]

    @property
    def sign(self) -> int:
        require(not self.points, "the argument does not show one sign all through the cell")
        return self.signs[0]


class Argument:
    """Why a function has its signs in a cell. Its docstring is the theorem."""

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        raise NotImplementedError


def chart_by(argument: Argument | None, expr: Expr, cell: OpenCell) -> Chart:
    """Only the kernel's own arguments prove anything."""
    if argument is None or not type(argument).__module__.startswith("symbayes.kernel.curves."):
        reject("there is no known argument for the signs")
    return argument.chart(expr, cell)


@dataclass(frozen=True)
class Evident(Argument):
    """The assumptions give the sign."""

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        signs = cell.assumed.signs(expr)
        require(len(signs) == 1, "the assumptions do not give the function one sign")
        return Chart([], list(signs))


@dataclass(frozen=True)
class LinearFactors(Argument):
    """A product of linear factors keeps its sign between their zeros, where the `samples` lie."""

    samples: tuple[Expr, ...]

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        found = cell.kept(("zeros", expr), lambda: zeros(expr, cell.x, cell.assumed))
        if found is None:
            reject("the function does not come apart into linear factors")
        return sampled(expr, cell, found, self.samples)


def sampled(expr: Expr, cell: OpenCell, candidates: list[Expr], samples: Sequence[Expr]) -> Chart:
    """The chart of a function that can vanish or change sign only at the candidates."""
    require(not may_alternate(expr, cell.x, cell.assumed), "a power may alternate in sign")
    points = in_order(candidates, cell.low, cell.high, cell.assumed)
    gaps = list(pairwise([cell.low, *points, cell.high]))
    require(len(samples) == len(gaps), "there is not one sample between each two zeros")
    for (low, high), sample in zip(gaps, samples, strict=True):
        is_between = _is_before(low, sample, cell) and _is_before(sample, high, cell)
        require(is_between, "a sample is not between its two zeros")
    return Chart(points, [compare(put(expr, {cell.x: p}), S.Zero, cell.assumed) for p in samples])


def _is_before(a: Expr, b: Expr, cell: OpenCell) -> bool:
    """Whether a < b. A root lies inside its own interval, which may spare finding its digits."""
    top, bottom = (p.args[k] if isinstance(p, fn.Root) else p for p, k in ((a, 3), (b, 2)))
    if (top, bottom) != (a, b) and at_most(top, bottom, cell.assumed):
        return True
    return compare(a, b, cell.assumed) < 0


@dataclass(frozen=True)
class Rewritten(Argument):
    """A function that is `form` times a positive `scale` has the signs of `form`."""

    form: Expr
    argument: Argument
    scale: Expr = S.One

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        require(cell.assumed.positive(self.scale), "the factor that is dropped may not be positive")
        require(is_rewriting(expr, self.scale * self.form, cell), "that is another function")
        return chart_by(self.argument, self.form, cell)


def is_rewriting(expr: Expr, form: Expr, cell: OpenCell) -> bool:
    """Whether they are equal, and the new form takes no new root or logarithm that may fail."""

    def work() -> bool:
        old, new = (in_gammas(each, cell.x, cell.assumed) for each in (expr, form))
        shortfalls = {s: s.args[1] for s in (old - new).atoms(fn.Shortfall) if s.args[0] == 0}
        gap = put(old - new, {s: sympy.log(u) - fn.Digamma(u) for s, u in shortfalls.items()})
        is_equal = is_zero(aligned(gap, cell.assumed), cell.assumed)
        before, after = (set(radicands(each, cell.x, cell.assumed)) for each in (old, new))
        return is_equal and after <= before

    return bool(cell.kept(("rewriting", expr, form), work))


@dataclass(frozen=True)
class Split(Argument):
    """The charts of the parts of a cell, and the signs at the `cuts` between them, make its own.

    A part that lies between two consecutive integers needs no argument.
    """

    cuts: tuple[Expr, ...]
    arguments: tuple[Argument | None, ...]

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        are_plain = all(cut.is_Integer if cell.is_integer else cut.is_Rational for cut in self.cuts)
        require(are_plain, "a cut is not a fraction, or in a range of integers not an integer")
        parts = [cell.part(*ends) for ends in pairwise([cell.low, *self.cuts, cell.high])]
        require(all(_is_before(p.low, p.high, cell) for p in parts), "the cuts are out of order")
        require(len(parts) == len(self.arguments), "there is not one argument for each part")
        at_cuts, charts = [cell.sign_at(expr, cut) for cut in self.cuts], []
        for part, argument, before in zip(parts, self.arguments, [1, *at_cuts], strict=True):
            tick("following a sign")
            is_empty = cell.is_integer and part.high - part.low == 1 and argument is None
            charts.append(Chart([], [before or 1]) if is_empty else chart_by(argument, expr, part))
        return _joined(charts, self.cuts, at_cuts)


def _joined(charts: list[Chart], cuts: Sequence[Expr], at_cuts: list[int | None]) -> Chart:
    """A cut stays, unless the sign at it is the same as on both sides."""
    require(None not in at_cuts, "the sign is not known where two parts meet")
    points, signs = list(charts[0].points), list(charts[0].signs)
    for cut, sign, chart in zip(cuts, at_cuts, charts[1:], strict=True):
        is_kept = not signs[-1] == sign == chart.signs[0]
        points += [cut, *chart.points] if is_kept else chart.points
        signs += chart.signs if is_kept else chart.signs[1:]
    return Chart(points, signs)


def directions(expr: Expr, cell: OpenCell, slope: Argument | None) -> Chart:
    """Where a continuous function rises and falls: by its derivative, or by its composition."""
    if slope is None:
        require(rise := cell.trend(expr), "the parts of the function do not all pull one way")
        return Chart([], [rise or 0])
    if (derivative := cell.derivative(expr)) is None:
        reject("the function has no known derivative")
    return chart_by(slope, derivative, cell.on_reals)


@dataclass(frozen=True)
class Monotonic(Argument):
    """Between two turning points a continuous function changes sign once at most (Rolle).

    It does so if its signs at the two are opposite. `slope` is the argument for its `directions`.
    """

    slope: Argument | None

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        is_unbroken = cell.bounds(expr) is not None or not any(
            singular_parts(in_gammas(expr, cell.x, cell.assumed), cell.x, cell.assumed)
        )
        require(is_unbroken, "the function may have a pole or a gap in the cell")
        turns = directions(expr, cell, self.slope)
        legs = [cell.part(*ends) for ends in pairwise([cell.low, *turns.points, cell.high])]
        charts = [_on_leg(expr, *pair) for pair in zip(legs, turns.signs, strict=True)]
        return _joined(charts, turns.points, [cell.sign_at(expr, p) for p in turns.points])


def _on_leg(expr: Expr, leg: OpenCell, rise: int) -> Chart:
    """A function that moves away from 0 at the start, or towards it at the end, never crosses."""
    first = leg.sign_at(expr, leg.low, 1)
    if first is not None and first * rise >= 0:
        return Chart([], [first or rise])
    last = leg.sign_at(expr, leg.high, -1)
    if last is not None and last * rise <= 0:
        return Chart([], [last or -rise])
    require(None not in (first, last), "the sign is not known at an end of a monotonic part")
    return Chart([fn.Root(expr, leg.x, leg.low, leg.high)], [-rise, rise])


@dataclass(frozen=True)
class Renamed(Argument):
    """A zero is the only one between its neighbours in a chart, so any zero there is that one.

    Each of the `points` is an exact zero, or the function's root in an interval round the old one.
    """

    points: tuple[Expr, ...]
    argument: Argument

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        old = chart_by(self.argument, expr, cell.on_reals)
        require(len(old.points) == len(self.points), "there is not one name for each point")
        ends = [cell.low, *old.points, cell.high]
        for k, new in enumerate(self.points):
            before, point, after = ends[k : k + 3]
            if new == point:
                continue
            require(old.signs[k] * old.signs[k + 1] < 0, "the sign does not change at that point")
            if isinstance(new, fn.Root) and new.args[:2] == (expr, cell.x):
                order = [before, new.args[2], point, new.args[3], after]
            else:
                value, order = put(expr, {cell.x: new}), [before, new, after]
                require(is_zero(value, cell.assumed), "the function is not 0 at that point")
            is_alone = all(
                (a == b and a not in (new, point)) or _is_before(a, b, cell)
                for a, b in pairwise(order)
            )
            require(is_alone, "the new name may be that of another point")
        return Chart(list(self.points), old.signs)
