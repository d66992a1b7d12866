"""Other forms of a function that have its sign, and may show it more easily."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.calculus import compare, derivative
from symbayes.kernel.algebra.products import factorise, separated
from symbayes.kernel.algebra.values import holds_any, power, put, rational
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import Argument, Chart, Rewritten, is_rewriting
from symbayes.kernel.curves.trends import in_gammas
from symbayes.kernel.errors import Rejected
from symbayes.kernel.functions import Expr, symbols_in


@dataclass(frozen=True)
class Scaled:
    """The function is `expr` times the positive `scale`."""

    expr: Expr
    scale: Expr = S.One

    def fits(self, function: Expr, cell: OpenCell) -> bool:
        """Whether the kernel can see that."""
        if self.expr == function:
            return True
        return cell.assumed.positive(self.scale) and is_rewriting(
            function, self.scale * self.expr, cell
        )

    def wrap(self, function: Expr, argument: Argument) -> Argument:
        """An argument about the function, from one about this form."""
        return argument if self.expr == function else Rewritten(self.expr, argument, self.scale)

    def opened(self, x: Expr) -> Scaled:
        """With each Digamma written as a logarithm less the rest, so that logarithms can cancel."""
        found = {d: d.args[0] for d in self.expr.atoms(fn.Digamma) if x in symbols_in(d)}
        changes = {d: sympy.log(u) - fn.Shortfall(0, u) for d, u in found.items()}
        return Scaled(put(self.expr, changes), self.scale)

    def unscaled(self, cell: OpenCell) -> Scaled:
        """Without the positive factors that are free of x."""
        kept, dropped = list[Expr](), list[Expr]()
        for factor in sympy.Mul.make_args(in_gammas(self.expr, cell.x, cell.assumed)):
            is_dropped = cell.x not in symbols_in(factor) and cell.assumed.positive(factor)
            (dropped if is_dropped else kept).append(factor)
        return Scaled(sympy.Mul(*kept), sympy.Mul(self.scale, *dropped))


def log_slope(powers: Mapping[Expr, Expr], x: Expr) -> Expr:
    """The derivative of the logarithm of a product of powers."""
    return sympy.Add(
        *(e * derivative(b, x) / b + derivative(e, x) * sympy.log(b) for b, e in powers.items())
    )


def slope_of(expr: Expr, cell: OpenCell) -> tuple[Scaled, int]:
    """A form of the derivative: if it can be, that of the logarithm of so many factors."""
    x, assumed = cell.x, cell.assumed
    expr = in_gammas(expr, x, assumed)
    outer, form = separated(factorise(expr, assumed), x)
    if form.powers and all(assumed.positive(base) for base in form.powers):
        size = sympy.Mul(rational(outer.coefficient), *(power(*p) for p in outer.powers.items()))
        side = compare(size, S.Zero, assumed)
        found = Scaled(side * log_slope(form.powers, x), side * expr)
        if found.fits(cell.derivative(expr) or derivative(expr, x), cell):
            return found, len(form.powers)
    return Scaled(derivative(expr, x)), 0


def is_special(expr: Expr) -> bool:
    """Whether it holds a function that is dear to evaluate, and may have no derivative."""
    return holds_any(expr, fn.Binder, fn.BetaRegularized, fn.GammaRegularized)


def shown(argument: Argument, expr: Expr, cell: OpenCell) -> Chart | None:
    """What the kernel makes of an argument."""
    try:
        return argument.chart(expr, cell)
    except Rejected:
        return None
