"""The search for a sign chart by algebra, which may hold other symbols.

The function comes apart into linear factors, or is a polynomial, or is monotonic between the zeros
of its derivative.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from flint import fmpq
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.calculus import in_order
from symbayes.kernel.algebra.isolate import zeros
from symbayes.kernel.algebra.values import holds_any, is_infinite, rational
from symbayes.kernel.clock import tick
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Evident, LinearFactors, Monotonic
from symbayes.kernel.curves.descartes import (
    Descartes,
    finite,
    irreducible_factors,
    roots,
    sign_changes,
)
from symbayes.kernel.curves.trends import may_alternate, singular_parts
from symbayes.kernel.errors import OutOfTime, Rejected, Unsupported
from symbayes.kernel.functions import Expr, Root, symbols_in
from symbayes.solvers.optima.forms import shown, slope_of
from symbayes.solvers.optima.points import between, renamed, root
from symbayes.solvers.quadrature.shapes import parts

DERIVATIVES = 2  # how many times Rolle's theorem is applied
LONG = 25  # a numerical formula of more parts is quicker to cut into cells


def by_algebra(expr: Expr, cell: OpenCell, depth: int = DERIVATIVES) -> Argument | None:
    tick("following a sign")
    x, assumed = cell.x, cell.assumed
    if len(assumed.signs(expr)) == 1:
        return Evident()
    if may_alternate(expr, x, assumed):
        return None
    if (found := cell.kept(("zeros", expr), lambda: zeros(expr, x, assumed))) is not None:
        return LinearFactors(_samples(found, cell))
    if argument := _as_polynomial(expr, cell):
        return argument
    is_long = symbols_in(expr) == {x} and len(parts(expr)) > LONG
    if not depth or is_long or any(singular_parts(expr, x, assumed)):
        return None
    try:
        return _by_rolle(expr, cell, depth - 1)
    except OutOfTime:
        raise
    except Unsupported:
        return None


def slope_by_algebra(expr: Expr, cell: OpenCell, depth: int = DERIVATIVES) -> Argument | None:
    """An argument for the signs of the derivative."""
    form, _ = slope_of(expr, cell)
    argument = _as_polynomial(form.expr, cell) if holds_any(form.expr, fn.Digamma) else None
    argument = argument or by_algebra(form.expr, cell, depth)
    return argument and form.wrap(cell.derivative(expr), argument)


def _samples(candidates: list[Expr], cell: OpenCell) -> tuple[Expr, ...]:
    points = in_order(candidates, cell.low, cell.high, cell.assumed)
    return tuple(between(a, b) for a, b in pairwise([cell.low, *points, cell.high]))


def _by_rolle(expr: Expr, cell: OpenCell, depth: int) -> Argument | None:
    if (slope := slope_by_algebra(expr, cell.on_reals, depth)) is None:
        return None
    if (chart := shown(argument := Monotonic(slope), expr, cell)) is None:
        return None
    names = [
        root(*point.args) if isinstance(point, Root) and point.args[0] == expr else point
        for point in chart.points
    ]
    return renamed(argument, chart, names)


def _as_polynomial(expr: Expr, cell: OpenCell) -> Argument | None:
    if symbols_in(cell.low) or symbols_in(cell.high):
        return None
    try:
        factors = irreducible_factors(expr, cell)
    except Rejected:
        return None
    cuts = tuple(_isolating_cuts(factor, cell) for factor in factors if factor.degree() > 1)
    return Descartes(cuts, _samples(roots(expr, cell, cuts), cell))


def _isolating_cuts(polynomial: Any, cell: OpenCell) -> tuple[Expr, ...]:
    """Halve the cell, until Descartes' rule shows that no part has two roots."""
    ends = []
    for end, far in ((cell.low, -S.Infinity), (cell.high, S.Infinity)):
        ends.append(
            end if end.is_Rational or is_infinite(end) else rational(finite(far, polynomial))
        )
    cuts, waiting = [], [(finite(ends[0], polynomial), finite(ends[1], polynomial))]
    while waiting:
        a, b = waiting.pop()
        if a < b and sign_changes(polynomial, a, b) > 1:
            cuts.append(middle := fmpq(0) if a < 0 < b else (a + b) / 2)
            waiting += [(a, middle), (middle, b)]
    return ends[0], *map(rational, sorted(cuts)), ends[1]
