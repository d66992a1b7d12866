"""Arguments for the sign of a numerical function, by interval arithmetic."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import reduce

import sympy
from flint import arb

from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import put
from symbayes.kernel.balls.arithmetic import precision
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Chart, chart_by, directions
from symbayes.kernel.curves.intervals import BITS, Interval
from symbayes.kernel.errors import reject, require
from symbayes.kernel.functions import Expr, symbols_in


@dataclass(frozen=True)
class Bounded(Argument):
    """Interval arithmetic bounds the function away from 0."""

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        found = cell.bounds(expr)
        if found is None or not found.sign:
            reject("interval arithmetic does not give the function one sign")
        return Chart([], [found.sign])


def powers_of(expr: Expr) -> list[tuple[Expr, Expr]]:
    """The factors, each as a base and a rational exponent."""
    factors = sympy.Mul.make_args(expr)
    return [f.args if f.is_Pow and f.exp.is_Rational else (f, sympy.S.One) for f in factors]


@dataclass(frozen=True)
class ByFactor(Argument):
    """The sign of a product of powers follows from those of the bases."""

    arguments: tuple[Argument, ...]

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        powers, sign = powers_of(expr), 1
        require(len(powers) == len(self.arguments), "there is not one argument for each factor")
        for (base, exponent), argument in zip(powers, self.arguments, strict=True):
            side = chart_by(argument, base, cell).sign
            require(side > 0 or (side and exponent.is_Integer), "a factor is 0, or is not real")
            sign *= side ** (exponent.p % 2)
        return Chart([], [sign])


@dataclass(frozen=True)
class Dominant(Argument):
    """A sum has the sign of a term that outweighs the rest: the `lead`, which is never 0.

    Each term is bounded as a share of that one, since on a tail a plain bound is inf - inf. A share
    whose `growth` is shown to have one sign is monotonic, and so lies between its two end values.
    """

    lead: Expr
    growths: tuple[Argument | None, ...]

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        side, each = Bounded().chart(self.lead, cell).sign, shares(expr, self.lead, cell)
        require(len(each) == len(self.growths), "there is not one growth for each term")
        with precision(BITS):
            parts = (_bounds(*pair, cell) for pair in zip(each, self.growths, strict=True))
            sign = reduce(operator.add, parts).sign
        require(sign, "the other terms may outweigh that one")
        return Chart([], [side * (sign or 0)])


def shares(total: Expr, lead: Expr, cell: OpenCell) -> list[Expr]:
    if (key := ("shares", total, lead)) not in cell.known:
        terms = sympy.Add.make_args(total)
        cell.known[key] = [sympy.powsimp(term / lead, combine="exp") for term in terms]
    return list(cell.known[key])


def growth(product: Expr, cell: OpenCell) -> Expr | None:
    """f(x + 1) / f(x) - 1 for integers, and otherwise f' / f."""
    x = cell.x
    factors = [f for f in sympy.Mul.make_args(product) if x in symbols_in(f)]

    def work() -> Expr:
        if cell.is_integer:
            whole = sympy.Mul(*factors)
            return simplify(put(whole, {x: x + 1}) / whole, cell.assumed) - 1
        return sympy.Add(*(sympy.powsimp(derivative(f, x) / f, combine="exp") for f in factors))

    return cell.kept(("growth", product, cell.is_integer), work)


def _bounds(share: Expr, argument: Argument | None, cell: OpenCell) -> Interval:
    if (plain := cell.bounds(share)) is None:
        reject("a term may not be defined all through the cell")
    if argument is None:
        return plain
    if not plain.sign or (rate := growth(share, cell)) is None:
        reject("a share that may be 0 has no rate of growth")
    _ = chart_by(argument, rate, cell.on_reals).sign
    inset = int(cell.is_integer)
    found = cell.near(share, cell.low + inset, 1).hull(cell.near(share, cell.high - inset, -1))
    # An interval is open, so it is widened to hold the values at the first and the last integer.
    return plain.meet(found * Interval.holding(arb(1, 2.0**-100)) if inset else found)


@dataclass(frozen=True)
class MeanValue(Argument):
    """f(x + 1) - f(x) has the sign of the slope of f, on a tail where `function` f is monotonic."""

    function: Expr
    slope: Argument | None

    def chart(self, expr: Expr, cell: OpenCell) -> Chart:
        step = put(self.function, {cell.x: cell.x + 1}) - self.function
        require(expr == step, "it is not the step of that function")
        is_unbroken = cell.high is sympy.oo and cell.bounds(self.function) is not None
        require(is_unbroken, "the function is not continuous from there on")
        return Chart([], [directions(self.function, cell, self.slope).sign])
