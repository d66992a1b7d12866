"""The search for an argument that a numerical function has one sign all through a cell.

A cell may reach to a pole or to infinity, where a plain bound meets inf - inf or 0 * inf. So a sum
is set against its largest term, and what is monotonic is bounded by its two ends.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import holds_any, is_infinite, linear
from symbayes.kernel.curves.bounds import Bounded, ByFactor, Dominant, growth, powers_of, shares
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Monotonic
from symbayes.kernel.curves.intervals import Interval
from symbayes.kernel.functions import Expr, Root, symbols_in
from symbayes.solvers.optima.forms import Scaled, is_special, shown

DEPTH = 2  # how many derivatives, or rates of growth, may be taken one inside another
FAR = sympy.Integer(2**40)  # how far along a tail its largest term is chosen


class Signs:
    """The search in the parts of one `whole` cell."""

    def __init__(self, whole: OpenCell) -> None:
        self.whole, self.x = whole, whole.x

    def one_sign(self, expr: Expr, cell: OpenCell, depth: int = DEPTH) -> Argument | None:
        if not holds_any(expr, fn.Digamma):
            return self._one_sign(expr, cell, depth)
        form = cell.kept(("opened", expr), lambda: Scaled(expr).opened(self.x)) or Scaled(expr)
        argument = self._one_sign(form.expr, cell, depth)
        return form.wrap(expr, argument) if argument and form.fits(expr, cell) else None

    def monotonic(self, expr: Expr, cell: OpenCell, depth: int = DEPTH) -> Monotonic | None:
        if is_special(expr) and cell.trend(expr):
            return Monotonic(None)
        if cell.bounds(expr) is None or (slope := cell.derivative(expr)) is None:
            return None
        argument = self.one_sign(slope, cell.on_reals, depth)
        return Monotonic(argument) if argument else None

    def _one_sign(self, expr: Expr, cell: OpenCell, depth: int) -> Argument | None:
        key = ("argument", expr, cell.low, cell.high, cell.is_integer, depth)
        return cell.kept(key, lambda: next(filter(None, self._attempts(expr, cell, depth)), None))

    def _attempts(self, expr: Expr, cell: OpenCell, depth: int) -> Iterator[Argument | None]:
        """The cheapest first."""
        plain = cell.bounds(expr)
        yield Bounded() if plain is not None and plain.sign else None
        if not cell.is_integer and self._is_seen_to_change(expr, cell):
            return
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational):
            yield _by_factor(expr, cell, lambda base: self._one_sign(base, cell, depth))
        elif expr.is_Add and depth and plain is not None and not expr.has(Root):
            yield self._by_largest_term(expr, cell, depth)
        if not self._is_delicate(expr, cell):
            return
        if expr.is_Add and not is_special(expr) and plain is not None:
            yield self._factored(expr, cell)
        if depth and not expr.is_Mul:
            yield _checked(self.monotonic(expr, cell, depth - 1), expr, cell)

    def _is_seen_to_change(self, expr: Expr, cell: OpenCell) -> bool:
        """Whether a few points show both signs, so that no argument is worth trying."""
        points = () if is_special(expr) else (cell.low, cell.high, _typical(cell))
        return {-1, 1} <= {_plain_sign(cell.at(expr, point)) for point in points}

    def _is_delicate(self, expr: Expr, cell: OpenCell) -> bool:
        """Whether narrower cells may never settle it, so that the dearer arguments are needed."""
        if self.whole.is_integer:  # its cells can be narrowed to single values
            return is_infinite(cell.low) or is_infinite(cell.high) or is_special(expr)
        if cell.low == self.whole.low or cell.high == self.whole.high or cell.bounds(expr) is None:
            return True
        return not all(_plain_sign(cell.at(expr, end)) for end in (cell.low, cell.high))

    def _factored(self, total: Expr, cell: OpenCell) -> Argument | None:
        """The factors of a normal form are not to be factored again."""

        def of_base(base: Expr) -> Argument | None:
            if _plain_sign(cell.bounds(base)):
                return Bounded()
            return self._by_largest_term(base, cell, 0) if base.is_Add else None

        form = cell.kept(("factored", total), lambda: Scaled(simplify(total, cell.assumed)))
        if (
            form is None
            or form.expr.is_Add
            or not (argument := _by_factor(form.expr, cell, of_base))
        ):
            return None
        return form.wrap(total, argument) if form.fits(total, cell) else None

    def _by_largest_term(self, total: Expr, cell: OpenCell, depth: int) -> Argument | None:
        form = cell.kept(("terms", total), lambda: Scaled(sympy.Add(*self._terms(total))))
        sizes = {}
        for term in sympy.Add.make_args(form.expr) if form else ():
            if (size := cell.at(term, _typical(cell))) is None:
                return None
            sizes[term] = max(abs(size.low), abs(size.high))
        if form is None or not _plain_sign(cell.bounds(lead := max(sizes, key=sizes.__getitem__))):
            return None
        growths = tuple(self._growth(each, cell, depth) for each in shares(form.expr, lead, cell))
        argument = _checked(Dominant(lead, growths), form.expr, cell)
        return form.wrap(total, argument) if argument and form.fits(total, cell) else None

    def _growth(self, share: Expr, cell: OpenCell, depth: int) -> Argument | None:
        """Why a product is monotonic, if its factors may pull opposite ways."""
        varying = [f for f in sympy.Mul.make_args(share) if self.x in symbols_in(f)]
        is_one_value = cell.is_integer and cell.high - cell.low == 2
        if not depth or len(varying) < 2 or is_one_value or not _plain_sign(cell.bounds(share)):
            return None
        rate = growth(share, cell)
        return None if rate is None else self.one_sign(rate, cell.on_reals, depth - 1)

    def _terms(self, total: Expr) -> list[Expr]:
        """The terms of a sum. A factor that is a sum of unlike things is multiplied out."""
        found = []
        for term in sympy.Add.make_args(total):
            sums = [f for f in term.args if f.is_Add and self._is_unlike(f)] if term.is_Mul else []
            if len(sums) == 1:
                rest = sympy.Mul(*(f for f in term.args if f is not sums[0]))
                found += self._terms(sympy.Add(*(rest * part for part in sums[0].args)))
            else:
                found.append(term)
        return found

    def _is_unlike(self, total: Expr) -> bool:
        is_line = linear(total, self.x) is not None
        return self.x in symbols_in(total) and not is_line and not holds_any(total, fn.Phi)


def _by_factor(
    product: Expr, cell: OpenCell, of_base: Callable[[Expr], Argument | None]
) -> Argument | None:
    arguments = []
    for base, _ in powers_of(product):
        if (argument := of_base(base)) is None:
            return None
        arguments.append(argument)
    return _checked(ByFactor(tuple(arguments)), product, cell)


def _checked(argument: Argument | None, expr: Expr, cell: OpenCell) -> Argument | None:
    """The argument, if it shows one sign that is not 0."""
    chart = shown(argument, expr, cell) if argument else None
    return argument if chart is not None and chart.signs in ([1], [-1]) else None


def _plain_sign(bounds: Interval | None) -> int | None:
    return None if bounds is None else bounds.sign


def _typical(cell: OpenCell) -> Expr:
    low, high = cell.low, cell.high
    if is_infinite(low) and is_infinite(high):
        return S.Zero
    if is_infinite(low) or is_infinite(high):
        return -FAR * (abs(high) + 1) if is_infinite(low) else FAR * (abs(low) + 1)
    return (low + high) / 2
