"""The moves of an elimination: how one variable is taken out of the factors that mention it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import BRANCHING, may_be_infinite, settle, without_constant
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, holds_any, is_undefined, linear
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import Value, lift
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.factors.monomials import names_in
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.domains import knowing, of_set
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import (
    Integrate,
    IntegrateParametric,
    Introduce,
    Move,
    Piece,
    SolveFor,
    SumOut,
)
from symbayes.kernel.terms import (
    ZERO,
    Label,
    Range,
    Table,
    Term,
    call,
    head,
    substitute,
    times,
)
from symbayes.runtime import limits
from symbayes.solvers.elimination import dense, sparse
from symbayes.solvers.elimination import parametric as alike
from symbayes.solvers.elimination.product import Product
from symbayes.solvers.forms.tidy import collected
from symbayes.solvers.forms.writer import Writer
from symbayes.solvers.integration.definite import Divergent, integrate, total
from symbayes.solvers.integration.regions import Stuck

MAX_FORMULA_CELLS = 3000  # integrals done one cell at a time
FEW_CELLS = 12  # so few integrals are done each by itself, and keep their forms


class Moves:
    """`ranges` are those of the sum, and of the names that the result may still mention."""

    def __init__(
        self, network: Network, ranges: Sequence[Range], table_name: Callable[[], str]
    ) -> None:
        self.network, self.table_name = network, table_name
        self.domains = {name: of_set(members) for name, members in ranges}
        self.values = {n: d.values for n, d in self.domains.items() if d.values is not None}

    def introduced(self, move: Introduce) -> Introduce:
        domain = self.domains[move.name] = of_set(move.members)
        self.values |= {} if domain.values is None else {move.name: domain.values}
        return move

    def assumed(self, product: Product, without: str = "") -> Assumptions:
        names = [name for name in product.ranges if name != without]
        relevant = {
            n: self.domains[n] for n in names if len(names) < 40 or not self.domains[n].values
        }
        return knowing(self.network.assumed, relevant)

    def pin(self, product: Product) -> Move | None:
        """Solve an equation for a variable with many values, rather than go through them."""
        for equation in (factor for factor in product.factors if head(factor) == "eq"):
            for name in sorted(equation.names & product.ranges.keys(), reverse=True):
                domain, inputs = self.domains[name], [f for f in product.factors if name in f.names]
                is_many = domain.values is None or len(domain.values) > 30
                if domain.is_continuous or not is_many or sparse.solved_for(equation):
                    continue
                if any(factor.has(Table, Label) for factor in inputs):
                    continue
                gap = self.network.written.expression(equation.children[0] - equation.children[1])
                line, assumed = linear(gap, sympy.Symbol(name)), self.assumed(product, name)
                if line is not None and abs(line[0]) == 1 and assumed.is_integer(line[1]):
                    value = Writer(assumed, self.network.style)(-line[1] / line[0])
                    inputs.remove(equation)
                    inside = call("in", value, product.ranges[name])
                    output = times(inside, *(substitute(f, {name: value}) for f in inputs))
                    return SolveFor(name, product.ranges[name], (equation, *inputs), output, value)
        return None

    def _values(self, inputs: Sequence[Term], without: str = "") -> dict[str, Axis]:
        named = frozenset().union(*(factor.names for factor in inputs)) - {without}
        return {name: self.values[name] for name in sorted(named & self.values.keys())}

    def sum_out(self, product: Product, name: str, inputs: tuple[Term, ...]) -> Move:
        if not self.values[name]:
            return SumOut(name, product.ranges[name], inputs, ZERO)
        tables = [self.network.factors.table(factor, self.values) for factor in inputs]
        if all(tables) and (found := dense.summed_out(tables, name, self.values)):  # type: ignore[arg-type]
            return SumOut(name, product.ranges[name], inputs, self._output(*found, product, name))
        values = {**self._values(inputs), name: self.domains[name].values or ()}
        scope, cells = sparse.multiplied(inputs, values, self.network.numbers)
        if name not in scope:
            scope, cells = [name], {(x,): 1 for x in values[name]}
        if wider := _with_guards(product, inputs, scope, cells):
            return self.sum_out(product, name, wider)
        assumed = None

        def compact(cell: Expr) -> Expr:
            nonlocal assumed
            if not holds_any(cell, *BRANCHING, fn.Observed, fn.Impulse) and _depth(cell) < 5:
                return cell
            assumed = assumed or self.assumed(product, without=name)
            cell = settle(cell, assumed)
            return (
                cell
                if holds_any(cell, *BRANCHING, fn.Observed, fn.Impulse)
                else simplify(cell, assumed)
            )

        cells = sparse.summed_out(scope, cells, name, compact)
        scope.remove(name)
        return SumOut(name, product.ranges[name], inputs, self._output(scope, cells, product, name))

    def _output(
        self, scope: Sequence[str], cells: Mapping[Any, Value], product: Product, name: str
    ) -> Term:
        if not scope:
            value = lift(cells.get((), 0))
            assumed = self.network.assumed if value.is_Rational else self.assumed(product, name)
            return Writer(assumed, self.network.style)(value)
        if isinstance(cells, Weights):
            return Table(self.table_name(), tuple(scope), cells)
        return Table(self.table_name(), tuple(scope), cells, names_in(cells))

    def integrate(
        self, product: Product, name: str, inputs: tuple[Term, ...], *, may_stand: bool
    ) -> Move:
        x, span, assumed = sympy.Symbol(name), self.domains[name].span, self.assumed(product, name)
        assert span is not None
        values = self._values(inputs, without=name)
        size, is_listed = prod(map(len, values.values())), self.domains[name].values is not None
        formulas = [self.network.formula(factor) or factor for factor in inputs]
        is_generic = not any(f.has(Table, Label, "convolution") for f in formulas)
        if is_generic and all(self.domains[n].span for n in values):
            is_smooth = not any(f.has("if", "select", "index") for f in formulas)
            if not values or (is_smooth and size > 4) or size > MAX_FORMULA_CELLS:
                try:
                    body = self.network.written.expression(times(*inputs))
                    pieces = integrate(
                        body, x, span, assumed, may_stand=is_listed or (may_stand and not values)
                    )
                    value = total(pieces)
                    is_plain = len(product.ranges) == 1 or not holds_any(value, sympy.exp)
                    value = value if len(pieces) == 1 and is_plain else collected(value, assumed)
                    output = Writer(assumed, self.network.style)(settle(value, assumed))
                    return Integrate(
                        name, product.ranges[name], inputs, output, (), {(): tuple(pieces)}
                    )
                except Stuck:
                    if not values or is_listed:
                        raise
        if FEW_CELLS < size <= limits.current().cells / len(inputs) and not is_listed:
            if found := alike.integrated(inputs, values, x, span, assumed, self.network):
                table = self._output(list(values), found[2], product, name)
                own = (name, product.ranges[name], inputs, table)
                return IntegrateParametric(*own, tuple(values), {(): found[0]}, found[1])
        if size > MAX_FORMULA_CELLS or is_listed:
            raise Stuck
        scope, bodies = sparse.multiplied(inputs, values, self.network.numbers)
        if wider := _with_guards(product, inputs, scope, bodies):
            return self.integrate(product, name, wider, may_stand=may_stand)
        cells, proofs = {}, {}
        for key, body in bodies.items():
            size, kernel = without_constant(lift(body), x)
            proofs[key], value = _integral(kernel, x, span, assumed, may_stand)
            if value != 0:
                cells[key] = arithmetic.product([size, value])
        return Integrate(
            name,
            product.ranges[name],
            inputs,
            self._output(scope, cells, product, name),
            tuple(scope),
            proofs,
        )


def _with_guards(
    product: Product, inputs: tuple[Term, ...], scope: Sequence[str], cells: Mapping[Any, Value]
) -> tuple[Term, ...]:
    """If a cell has no value, the inputs with further factors that may rule it out; else nothing.

    To sum k/N over k, the factor [N > 0] has to be taken in, though it does not mention k.
    """
    if not any(isinstance(cell, sympy.Basic) and is_undefined(cell) for cell in cells.values()):
        return ()
    others = [f for f in product.factors if f not in inputs and not f.names.isdisjoint(scope)]
    inside = [f for f in others if f.names & product.ranges.keys() <= set(scope)]
    return (*inputs, *(inside or others)) if others else ()


@lru_cache(maxsize=5000)
def _integral(
    kernel: Expr, x: Expr, span: Span, assumed: Assumptions, may_stand: bool
) -> tuple[tuple[Piece, ...], Expr]:
    """Cells often share their kernels, and so do a mean and its evidence."""
    pieces = integrate(kernel, x, span, assumed, may_stand=may_stand)
    value = settle(total(pieces), assumed)
    if may_be_infinite(value):
        raise Divergent(x.name, [], both_ways=False)
    return tuple(pieces), value if symbols_in(value) else simplify(value, assumed)


def _depth(expr: Expr) -> int:
    return 1 + max(map(_depth, expr.args), default=0)
