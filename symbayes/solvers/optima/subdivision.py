"""The search for cuts that part a cell, until each part shows the signs of a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.values import holds_any, is_infinite, put
from symbayes.kernel.clock import tick
from symbayes.kernel.curves.bounds import MeanValue
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Split
from symbayes.kernel.curves.trends import may_alternate
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import Expr, Root, symbols_in
from symbayes.kernel.operators.numeric import BY_NODE
from symbayes.solvers.optima.by_intervals import Signs
from symbayes.solvers.optima.forms import Scaled, shown
from symbayes.solvers.optima.points import renamed, root
from symbayes.solvers.quadrature.digits import decimal

MOST_CELLS = 5000  # about as many as can be bounded in the default time
MOST_HALVINGS = 60  # a part that is narrower still holds a multiple zero, or a jump
FARTHEST = 2**40


def by_subdivision(
    function: Expr, forms: Sequence[Scaled], cell: OpenCell, total: Scaled | None = None
) -> Argument:
    """Any of the `forms` may serve in any part, and a root is named by the first.

    If the function is the step of a function of a count, `total` is that one: on a tail its slope
    is easier to bound.
    """
    forms = list({form.expr: form for form in (f.unscaled(cell) for f in forms)}.values())
    forms = [f for f in forms if symbols_in(f.expr) <= {cell.x} and f.fits(function, cell)]
    if not forms or symbols_in(cell.low) or symbols_in(cell.high):
        mend = "Give them values with `set`, or narrow their ranges, as with `assume a > 1`."
        raise Unsupported("the equation for it cannot be solved while other symbols are free", mend)
    first = forms[0]
    relative = [Scaled(form.expr, form.scale / first.scale).opened(cell.x) for form in forms]
    total = total and Scaled(total.expr, total.scale / first.scale)
    try:
        split = _Subdivision(first.expr, relative, cell, total).split()
    except Unsupported as error:
        if not isinstance(error, OutOfTime) and _is_rough(first.expr, cell):
            raise Unsupported("the function jumps or swings too often to be followed") from None
        raise
    return first.wrap(function, split if cell.is_integer else _named(split, first.expr, cell))


def _is_rough(expr: Expr, cell: OpenCell) -> bool:
    steps = [node for node, record in BY_NODE.items() if record.is_step]
    waves = [node for node, record in BY_NODE.items() if record.image and not record.directions]
    is_wavy = is_infinite(cell.high - cell.low) and holds_any(expr, *waves)
    return is_wavy or may_alternate(expr, cell.x, cell.assumed) or holds_any(expr, fn.Zero, *steps)


def _named(split: Split, expr: Expr, cell: OpenCell) -> Argument:
    """Each root is given as wide an interval as holds no other."""
    chart, names, start = split.chart(expr, cell), [], cell.low
    for point in chart.points:
        end = point.args[3] if isinstance(point, Root) else point
        stop = cell.high if point == chart.points[-1] else end
        names.append(root(expr, cell.x, start, stop) if isinstance(point, Root) else point)
        start = end
    return renamed(split, chart, names)


class _Subdivision:
    def __init__(
        self, function: Expr, forms: list[Scaled], whole: OpenCell, total: Scaled | None
    ) -> None:
        self.forms, self.whole, self.total = forms, whole, total
        self.function, self.signs = function, Signs(whole)

    def split(self) -> Split:
        """What is likeliest to fail comes first. For a count that is a tail: the rest is finite."""
        whole, cuts = self.whole, list[Expr]()
        arguments: dict[Expr, Argument | None] = {}  # by the low end of each part
        waiting = [(whole, 0)]
        while waiting:
            cell, halvings = waiting.pop()
            is_empty = whole.is_integer and cell.high - cell.low == 1
            arguments[cell.low] = None if is_empty else next(self._attempts(cell), None)
            if is_empty or arguments[cell.low]:
                continue
            cut = _cut(cell.low, cell.high, is_integer=whole.is_integer)
            if abs(cut) > FARTHEST:
                raise self._refusal(None)
            if halvings > MOST_HALVINGS or len(cuts) > MOST_CELLS:
                raise self._refusal(cut)
            cuts.append(cut)
            halves = [cell.part(cell.low, cut), cell.part(cut, cell.high)]
            halves.sort(key=_is_tail, reverse=not whole.is_integer)
            waiting += [(half, 0 if _is_tail(cell) else halvings + 1) for half in halves]
        for cut in cuts:
            if whole.sign_at(self.function, cut) is None:
                raise self._refusal(cut)
        cuts.sort()
        return Split(tuple(cuts), tuple(arguments[low] for low in (whole.low, *cuts)))

    def _attempts(self, cell: OpenCell) -> Iterator[Argument]:
        tick("following a sign")
        if self.total is not None and is_infinite(cell.high):
            total, scale = self.total.expr, self.total.scale
            if rise := Signs(self.whole.on_reals).monotonic(total, cell):
                step = Scaled(put(total, {cell.x: cell.x + 1}) - total, scale)
                argument = MeanValue(total, rise.slope)
                if shown(argument, step.expr, cell) and step.fits(self.function, cell):
                    yield step.wrap(self.function, argument)
        for form in self.forms:
            if (found := self.signs.one_sign(form.expr, cell)) and form.fits(self.function, cell):
                yield form.wrap(self.function, found)
        for form in () if cell.is_integer else self.forms:
            if (rise := self.signs.monotonic(form.expr, cell)) and shown(rise, form.expr, cell):
                if form.fits(self.function, cell):
                    yield form.wrap(self.function, rise)

    def _refusal(self, point: Expr) -> Unsupported:
        x = self.whole.x
        where = "far out" if point is None else f"near {x} = {decimal(point, 4)}"
        cause = f"how the function behaves {where} cannot be proved"
        return Unsupported(
            f"{cause}, so a peak or a root may be missed", f"Narrow the range of {x}."
        )


def _is_tail(cell: OpenCell) -> bool:
    return is_infinite(cell.low) or is_infinite(cell.high)


def _cut(start: Expr, stop: Expr, *, is_integer: bool) -> Expr:
    """A simple number well inside the cell. Being simple, it may hit a multiple zero exactly."""
    low, high = (
        e if e.is_Rational or is_infinite(e) else sympy.Rational(decimal(e, 40))
        for e in (start, stop)
    )
    if low < 0 < high:
        return S.Zero
    if high <= 0:
        return -_cut(-high, -low, is_integer=is_integer)
    if is_infinite(high):
        return 4 * low.floor() + 1
    quarter = (high - low) / 4
    return ((low + high) / 2).floor() if is_integer else _simplest(low + quarter, high - quarter)


def _simplest(low: Expr, high: Expr) -> Expr:
    """The fraction of least denominator between two positive ones, by continued fractions."""
    integer = low.floor()
    if integer == low or integer + 1 <= high:
        return max(low.ceiling(), ((low + high) / 2).floor())
    return integer + 1 / _simplest(1 / (high - integer), 1 / (low - integer))
