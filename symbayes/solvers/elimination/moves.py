"""The moves of an elimination: how one variable is taken out of the factors that mention it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import prod

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import BRANCHING, may_be_infinite, settle, without_constant
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, holds_any, is_undefined, linear
from symbayes.kernel.errors import OutOfTime, SymbayesError
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import Value, lift, lower
from symbayes.kernel.factors.factor import Factor, Factors, names_in
from symbayes.kernel.factors.monomials import Parametric
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.moves import (
    Integrate,
    IntegrateCells,
    IntegrateParametric,
    Move,
    SolveFor,
    SumOut,
)
from symbayes.kernel.rules.elimination.pieces import Piece
from symbayes.kernel.terms import ZERO, Label, Table, Term, call, substitute, times
from symbayes.runtime import limits
from symbayes.solvers.elimination import dense
from symbayes.solvers.elimination.order import joining_order, solved_for
from symbayes.solvers.elimination.product import SumProduct
from symbayes.solvers.forms.tidy import collected
from symbayes.solvers.forms.writer import Style, Writer
from symbayes.solvers.integration.definite import Divergent, integrate, total
from symbayes.solvers.integration.regions import Stuck

MAX_FORMULA_CELLS = 3000  # integrals done one cell at a time
FEW_CELLS = 12  # so few integrals are done each by itself, and keep their forms
FEWEST_CELLS = 4  # so few are shown each by itself, even where one formula would do for all
MOST_EXPONENTS = 4  # with more symbols, a parametric integral is slower than one for each cell
MANY_VALUES = 30  # an equation is solved for a variable with more, and else they are gone through
DEEP = 5  # a cell that is nested so deep is simplified, or it would grow with each sum
_CONDITIONAL = (*BRANCHING, fn.Observed, fn.Impulse)
Inputs = tuple[Term, ...]


class Moves:
    """The factors know the ranges of the sum, and of the names that the result may mention."""

    def __init__(self, factors: Factors, style: Style, table_name: Callable[[], str]) -> None:
        self.factors, self.network = factors, factors.network
        self.style, self.table_name = style, table_name

    def assumed(self, product: SumProduct, without: str = "") -> Assumptions:
        return self.factors.assumed([name for name in product.ranges if name != without])

    def solve_for(self, product: SumProduct) -> Move | None:
        """Solve an equation for a variable with many values, rather than go through them."""
        for equation in (f for f in product.factors if f.head == "eq" and not solved_for(f)):
            for name in sorted(equation.names & product.ranges.keys(), reverse=True):
                if (move := self._solved(product, name, equation)) is not None:
                    return move
        return None

    def _solved(self, product: SumProduct, name: str, equation: Term) -> Move | None:
        domain, inputs = self.factors.domains[name], [f for f in product.factors if name in f.names]
        is_many = domain.values is None or len(domain.values) > MANY_VALUES
        if domain.is_continuous or not is_many or any(f.has(Table, Label) for f in inputs):
            return None
        gap = self.network.written.expression(equation.children[0] - equation.children[1])
        line, assumed = linear(gap, sympy.Symbol(name)), self.assumed(product, name)
        if line is None or abs(line[0]) != 1 or not assumed.is_integer(line[1]):
            return None
        value = Writer(assumed, self.style)(-line[1] / line[0])
        inputs.remove(equation)
        inside = call("in", value, product.ranges[name])
        output = times(inside, *(substitute(f, {name: value}) for f in inputs))
        return SolveFor(name, product.ranges[name], (equation, *inputs), output, value)

    def sum_out(self, product: SumProduct, name: str, inputs: Inputs) -> Move:
        members = product.ranges[name]
        if not self.factors.values[name]:
            return SumOut(name, members, inputs, ZERO)
        if (found := dense.summed_out(inputs, name, self.factors)) is not None:
            return SumOut(name, members, inputs, self._output(found, product, name))
        inputs, order, terms = self._guarded(product, inputs)
        found = self.factors.over(terms, [*terms.scope, name]).summed(name)
        assumed = cache(lambda: self.assumed(product, name))
        cells = {key: _compact(cell, assumed) for key, cell in found.cells.items()}
        output = self._output(Factor(found.scope, cells), product, name)
        return SumOut(name, members, inputs, output, order=order)

    def _guarded(self, product: SumProduct, inputs: Inputs) -> tuple[Inputs, Inputs, Factor]:
        """The inputs, their order and their product, with any factors that rule out a cell.

        To sum k/N over k, the factor [N > 0] has to be taken in, though it does not mention k.
        """
        order = joining_order(inputs, self.factors)
        found = self.factors.product(order)
        formulas = (cell for cell in found.cells.values() if isinstance(cell, sympy.Basic))
        if any(map(is_undefined, formulas)):
            scope = set(found.scope)
            others = [f for f in product.factors if f not in inputs and f.names & scope]
            inside = [f for f in others if f.names & product.ranges.keys() <= scope]
            if others:
                return self._guarded(product, (*inputs, *(inside or others)))
        return inputs, order, found

    def _output(self, found: Factor, product: SumProduct, name: str) -> Term:
        if found.scope:
            return Table(self.table_name(), found.scope, found.cells, names_in(found.cells))
        value = lift(found.cells.get((), 0))
        assumed = self.network.assumed if value.is_Rational else self.assumed(product, name)
        return Writer(assumed, self.style)(value)

    def integrate(self, product: SumProduct, name: str, inputs: Inputs, *, may_leave: bool) -> Move:
        """A sum or integral by formula. Raises Stuck, unless it `may_leave` one unevaluated."""
        others = [other for other in self.factors.listed(*inputs) if other != name]
        size = prod(len(self.factors.values[other]) for other in others)
        is_listed = name in self.factors.values
        if self._is_one_formula(inputs, others, size):
            try:
                is_left = is_listed or (may_leave and not others)
                return self._in_symbols(product, name, inputs, may_leave=is_left)
            except Stuck:
                if not others:
                    raise
        if is_listed:
            raise Stuck
        if FEW_CELLS < size <= limits.current().cells / len(inputs):
            if (move := self._parametric(product, name, inputs)) is not None:
                return move
        if size > MAX_FORMULA_CELLS:
            raise Stuck
        return self._cell_by_cell(product, name, inputs, may_leave=may_leave)

    def _is_one_formula(self, inputs: Inputs, others: Sequence[str], size: int) -> bool:
        """Whether to take the other listed names as symbols."""
        formulas = [self.network.formula(factor) or factor for factor in inputs]
        if any(formula.has(Table, Label, "convolution") for formula in formulas):
            return False
        if not all(self.factors.domains[other].span for other in others):
            return False
        is_smooth = not any(formula.has("if", "select", "index") for formula in formulas)
        return not others or (is_smooth and size > FEWEST_CELLS) or size > MAX_FORMULA_CELLS

    def _variable(self, product: SumProduct, name: str) -> tuple[Expr, Span, Assumptions]:
        span = self.factors.domains[name].span
        assert span is not None
        return sympy.Symbol(name), span, self.assumed(product, name)

    def _in_symbols(
        self, product: SumProduct, name: str, inputs: Inputs, *, may_leave: bool
    ) -> Move:
        x, span, assumed = self._variable(product, name)
        body = self.network.written.expression(times(*inputs))
        pieces = integrate(body, x, span, assumed, may_leave=may_leave)
        value = total(pieces)
        is_plain = len(product.ranges) == 1 or not holds_any(value, sympy.exp)
        if len(pieces) != 1 or not is_plain:
            value = collected(value, assumed)
        output = Writer(assumed, self.style)(settle(value, assumed))
        return Integrate(name, product.ranges[name], inputs, output, {(): tuple(pieces)})

    def _parametric(self, product: SumProduct, name: str, inputs: Inputs) -> Move | None:
        """One integral for all the cells, if they differ only in a few exponents."""
        x, span, assumed = self._variable(product, name)
        try:
            cells = Parametric.of(self.factors, inputs, x, span, assumed)
            if cells is None or not cells.exponents:
                return None
            if max(map(len, cells.exponents.values())) > MOST_EXPONENTS:
                return None
            pieces = integrate(cells.body, x, span, cells.assumed, may_leave=False)
            value = settle(total(pieces), cells.assumed)
        except OutOfTime:
            raise
        except (Stuck, Divergent, SymbayesError):  # or at values that another factor rules out
            return None
        if may_be_infinite(value) or holds_any(value, *BRANCHING, fn.Binder):
            return None
        formula = Writer(cells.assumed, Style())(value)
        if (found := cells.with_body(formula, self.factors)) is None:
            return None
        output, members = self._output(found, product, name), product.ranges[name]
        return IntegrateParametric(name, members, inputs, output, {(): tuple(pieces)}, formula)

    def _cell_by_cell(
        self, product: SumProduct, name: str, inputs: Inputs, *, may_leave: bool
    ) -> Move:
        x, span, assumed = self._variable(product, name)
        guarded, order, bodies = self._guarded(product, inputs)
        if guarded != inputs:  # with more factors, another way may be better
            return self.integrate(product, name, guarded, may_leave=may_leave)
        cells, pieces = {}, {}
        for key, body in bodies.cells.items():
            size, varying = without_constant(lift(body), x)
            pieces[key], value = _integral(varying, x, span, assumed, may_leave)
            if value != 0:
                cells[key] = arithmetic.product([size, value])
        output = self._output(Factor(bodies.scope, cells), product, name)
        return IntegrateCells(name, product.ranges[name], inputs, output, pieces, order=order)


@lru_cache(maxsize=5000)
def _integral(
    body: Expr, x: Expr, span: Span, assumed: Assumptions, may_leave: bool
) -> tuple[tuple[Piece, ...], Expr]:
    """Cells often share their integrands, and so do a mean and its evidence."""
    pieces = integrate(body, x, span, assumed, may_leave=may_leave)
    value = settle(total(pieces), assumed)
    if may_be_infinite(value):
        raise Divergent(x.name, [], both_ways=False)
    return tuple(pieces), value if symbols_in(value) else simplify(value, assumed)


def _compact(cell: Value, assumed: Callable[[], Assumptions]) -> Value:
    if not isinstance(cell, sympy.Basic):
        return cell
    if not holds_any(cell, *_CONDITIONAL) and _depth(cell) < DEEP:
        return cell
    cell = settle(cell, assumed())
    return lower(cell if holds_any(cell, *_CONDITIONAL) else simplify(cell, assumed()))


def _depth(expr: Expr) -> int:
    return 1 + max(map(_depth, expr.args), default=0)
