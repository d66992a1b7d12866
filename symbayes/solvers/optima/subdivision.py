"""The search for cuts that show the signs of a function. The checker is given those found."""

from __future__ import annotations

import sympy
from sympy import S

from symbayes.kernel.algebra.values import is_infinite
from symbayes.kernel.balls import decimal
from symbayes.kernel.curves.cells import Curve
from symbayes.kernel.curves.enclosures import Cell
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr
from symbayes.kernel.rules.summaries.optima import Cuts

MOST_CELLS = 5000
MOST_HALVINGS = 60
FARTHEST = 2**40


class Subdivision:
    """Halves each cell until the signs in it are certain, and remembers the cuts."""

    def __init__(self) -> None:
        self.found: dict[tuple[Expr, Expr, Expr], tuple[Expr, ...]] = {}

    @property
    def cuts(self) -> Cuts:
        return tuple(self.found.items())

    def __call__(self, curve: Curve) -> tuple[Expr, ...]:
        if curve.key not in self.found:
            self.found[curve.key] = _cuts(curve)
        return self.found[curve.key]


def _cuts(curve: Curve) -> tuple[Expr, ...]:
    """What is likeliest to fail comes first. For a count that is a tail: the rest can be listed."""
    cuts: list[Expr] = []
    waiting, is_integer = [((curve.span.low, curve.span.high), 0)], curve.span.is_integer
    while waiting:
        cell, halvings = waiting.pop()
        if curve.signs_in(cell) is not None:
            continue
        cut = _cut(cell, is_integer=is_integer)
        if abs(cut) > FARTHEST:
            raise _refusal(curve, None)
        if halvings > MOST_HALVINGS or len(cuts) > MOST_CELLS:
            raise _refusal(curve, cut)
        cuts.append(cut)
        halves = sorted([(cell[0], cut), (cut, cell[1])], key=_is_tail, reverse=not is_integer)
        waiting += [(half, 0 if _is_tail(cell) else halvings + 1) for half in halves]
    if (unclear := next((cut for cut in cuts if curve.sign_at(cut) is None), None)) is not None:
        raise _refusal(curve, unclear)
    return tuple(sorted(cuts))


def _is_tail(cell: Cell) -> bool:
    return any(map(is_infinite, cell))


def _refusal(curve: Curve, point: Expr) -> Unsupported:
    where = "far out" if point is None else f"near {curve.bounds.x} = {decimal(point, 4)}"
    cause = f"how the function behaves {where} cannot be proved, so a peak or a root may be missed"
    return Unsupported(cause, f"Narrow the range of {curve.bounds.x}.")


def _cut(cell: Cell, *, is_integer: bool) -> Expr:
    """A simple number well inside the cell. Being simple, it may hit a multiple zero exactly."""
    low, high = (
        e if e.is_Rational or is_infinite(e) else sympy.Rational(decimal(e, 40)) for e in cell
    )
    if low < 0 < high:
        return S.Zero
    if high <= 0:
        return -_cut((-high, -low), is_integer=is_integer)
    if is_infinite(high):
        return 4 * low.floor() + 1
    quarter = (high - low) / 4
    return ((low + high) / 2).floor() if is_integer else _simplest(low + quarter, high - quarter)


def _simplest(low: Expr, high: Expr) -> Expr:
    """The fraction of least denominator between two positive ones, by continued fractions."""
    whole = low.floor()
    if whole == low or whole + 1 <= high:
        return max(low.ceiling(), ((low + high) / 2).floor())
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
