"""Where a relation holds: every root of an equation, or the least or the greatest integer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from sympy import S

from symbayes.kernel.algebra.calculus import at_most, compare, in_order
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.algebra.values import Span, is_infinite
from symbayes.kernel.context import Context, same_value
from symbayes.kernel.curves.stretches import Curve, Sketch
from symbayes.kernel.curves.trends import radicands
from symbayes.kernel.derivation import Summary
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import Value, lift
from symbayes.kernel.functions import Expr, Root
from symbayes.kernel.rules.summaries.dependence import (
    SIGNS,
    AtPoints,
    Dependence,
    check_defined,
    holds,
    members,
    of_symbol,
)
from symbayes.kernel.terms import Term, head


@dataclass(frozen=True)
class Solve(Summary):
    """A relation holds where its left side less its right side has one of certain signs.

    That function's sign is the same between any two points of its chart, so a few values stand for
    all. For the least integer, the `sketch` need go only as far as `reach`.
    """

    span: Span | None = None
    sketch: Sketch = field(default_factory=Sketch)
    reach: Expr = None
    at_points: AtPoints = ()

    def check(self, before: Term, after: Term, context: Context) -> Iterator[Term]:
        kind = head(before)
        is_asked = kind in ("Solve", "Least", "Greatest") and head(before.children[0]) in SIGNS
        require(is_asked, "the term does not ask where a relation holds")
        relation, symbol = before.children
        (left, right), wanted = relation.children, SIGNS[head(relation)]
        function = of_symbol(self.function, left - right, symbol, self.span, context)
        claimed, assumed = [function.network.written(t) for t in members(after)], function.assumed
        if function.domain.values is not None:
            found = listed_solutions(function, kind, wanted)
        elif kind == "Solve":
            require(wanted == {0}, "the relation is not an equation")
            found = zeros_of(function.curve(self.sketch))
        else:
            found = claimed[:1]
            for answer in found:
                self._check_first(function.curve(self.sketch), kind, wanted, lift(answer))
        is_same = len(found) == len(claimed) and all(
            same_value(*pair, assumed) for pair in zip(found, claimed, strict=True)
        )
        require(found and is_same, "those are not the solutions")
        yield from check_defined(left - right, function.name, found, self.at_points, context)

    def _check_first(self, gap: Curve, kind: str, wanted: set[int], answer: Expr) -> None:
        """The gap has a wanted sign at the answer, and at no integer on the one side of it."""
        span, assumed, side = gap.span, gap.assumed, -1 if kind == "Least" else 1
        is_integer = span.is_integer and assumed.is_integer(answer)
        is_inside = is_integer and at_most(span.low, answer, assumed)
        require(is_inside and at_most(answer, span.high, assumed), "it is no integer of the range")
        if self.reach is not None:
            is_enough = side < 0 and self.reach.is_Integer and at_most(answer, self.reach, assumed)
            require(is_enough, "some values are not looked at")
            gap.span = span = replace(span, high=self.reach)
        require(holds(gap.at(answer), wanted, assumed), "the relation does not hold there")
        others = [*run_starts(gap), answer + side]
        beyond = [k for k in others if side * compare(k, answer, assumed) > 0]
        inside = [k for k in beyond if settle(span.contains(k), assumed) != 0]
        require(not any(holds(gap.at(k), wanted, assumed) for k in inside), "it is not the first")


def listed_solutions(gap: Dependence, kind: str, wanted: set[int]) -> list[Value]:
    values = gap.domain.values or ()
    in_turn = values if kind == "Solve" else sorted(values, reverse=kind == "Greatest")
    each = (value for value in in_turn if holds(gap.at(value), wanted, gap.assumed))
    return list(islice(each, None if kind == "Solve" else 1))


def zeros_of(curve: Curve) -> list[Expr]:
    """Every zero. One that is not a root by its very form is put to the test."""
    found, is_integer = [], curve.span.is_integer
    for part in curve.stretches() if is_integer else curve.smooth_stretches():
        inner = []
        if part.low != part.high:
            chart = curve.chart("sign", part)
            require(0 not in chart.signs, "the equation holds on a whole interval")
            inner = [curve.floor(point) for point in chart.points] if is_integer else chart.points
        for point in (part.low, *inner, part.high):
            formula = None if point in (part.low, part.high) else part.formula
            if not curve.leaves_out(point):
                is_root = formula is not None and isinstance(point, Root)
                if is_root or holds(curve.at(point, formula), {0}, curve.assumed):
                    found.append(point)
    return list(dict.fromkeys(found))


def run_starts(curve: Curve) -> list[Expr]:
    """Integers in order, such that the function has one sign, or none, from each up to the next.

    If the range has no least value, the sign at the first holds below it too.
    """
    starts = []
    for part in curve.stretches():
        near = [k for k in (part.low, part.low + 1, part.high) if not is_infinite(k)]
        inside = curve.assumed.within(curve.x, part.span())
        formulas = [part.formula, *radicands(part.formula, curve.x, inside)]
        for formula in formulas if part.low != part.high else ():
            points = curve.chart("sign", replace(part, formula=formula)).points
            near += [curve.floor(point) + k for point in points for k in (0, 1)]
        starts += in_order(near, part.low - 1, part.high + 1, curve.assumed)
    if is_infinite(curve.span.low):
        return [starts[0] - 1, *starts] if starts else [S.Zero]
    return starts
