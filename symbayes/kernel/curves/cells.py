"""The signs of a numerical function, from points that cut its range into cells.

In each cell the function has one sign, or is monotonic and so has one zero at most. Finding such
cuts is a search. Given them, the signs follow with none.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span, is_infinite
from symbayes.kernel.curves.enclosures import Cell, Enclosures
from symbayes.kernel.functions import Expr


class Curve:
    """A function on the inside of a span, in several `forms` that have the same sign.

    If it is f(x + 1) - f(x), then f is its `total`. On a tail its slope is easier to bound.
    """

    def __init__(
        self, forms: Sequence[Expr], x: Expr, span: Span, assumed: Assumptions, total: Expr = None
    ) -> None:
        self.forms, self.span, self.total = forms, span, total
        self.bounds = Enclosures(x, span, assumed)
        self._on_reals = Enclosures(x, Span(span.low, span.high), assumed)

    @property
    def key(self) -> tuple[Expr, Expr, Expr]:
        return self.forms[0], self.span.low, self.span.high

    def sign_at(self, point: Expr) -> int | None:
        signs = (self.bounds.sign_at(form, point) for form in self.forms)
        return next((sign for sign in signs if sign is not None), None)

    def signs_in(self, cell: Cell) -> tuple[int, ...] | None:
        """The signs that it takes there, in order; None if the cell is too wide to tell."""
        if self.span.is_integer and cell[1] - cell[0] == 1:
            return ()
        is_tail = self.total is not None and is_infinite(cell[1])
        if is_tail and (rise := self._on_reals.trend(self.total, cell)):
            return (rise,)
        for form in self.forms:
            if sign := self.bounds.sign(form, cell):
                return (sign,)
        for form in () if self.span.is_integer else self.forms:
            if rise := self.bounds.trend(form, cell):
                first, last = (self.bounds.sign_near(form, cell, side) for side in (1, -1))
                if first in (0, rise) or last in (0, -rise):
                    return (rise if first in (0, rise) else -rise,)
                if (first, last) == (-rise, rise):
                    return -rise, rise
        return None


Survey = Callable[[Curve], Sequence[Expr]]  # gives the cuts: by a search, or from a witness


@dataclass(frozen=True)
class Run:
    """The sign from `low` to `high`. If those are equal it is the sign at that one point."""

    low: Expr
    high: Expr
    sign: int


def runs(curve: Curve, cuts: Sequence[Expr]) -> list[Run] | None:
    """The signs in order, twice for a cell that holds a zero; None if the cuts do not show them."""
    span, found = curve.span, []
    if not all(cut.is_Integer if span.is_integer else cut.is_Rational for cut in cuts):
        return None
    for low, high in pairwise([span.low, *cuts, span.high]):
        if not curve.bounds.assumed.positive(high - low):
            return None
        if (signs := curve.signs_in((low, high))) is None:
            return None
        found += [Run(low, high, sign) for sign in signs]
        if high != span.high:
            if (sign := curve.sign_at(high)) is None:
                return None
            found.append(Run(high, high, sign))
    return found
