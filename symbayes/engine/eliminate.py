"""Variable elimination: the one operation of the engine."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import lru_cache
from heapq import heapify, heappop
from math import prod
from typing import Any

import sympy

from symbayes.algebra import arithmetic
from symbayes.algebra.arithmetic import Value, lift
from symbayes.algebra.cases import BRANCHING, is_endless, settle, without_constant
from symbayes.algebra.facts import Facts
from symbayes.algebra.forms import Writer
from symbayes.algebra.monomials import names_in
from symbayes.algebra.products import simplify
from symbayes.algebra.tidy import collected
from symbayes.algebra.values import Span, holds_any, linear
from symbayes.algebra.weights import Axis, Weights
from symbayes.core import functions as fn
from symbayes.core import limits
from symbayes.core.derivation import Integrate, IntegrateAlike, Introduce, Move, Piece, Pin, SumOut
from symbayes.core.errors import Unsupported
from symbayes.core.functions import Expr, symbols_in
from symbayes.core.terms import (
    EVENTS,
    Label,
    Range,
    Table,
    Term,
    call,
    fresh,
    head,
    operands,
    substitute,
    times,
    walk,
)
from symbayes.engine import alike, auxiliary, dense, order, sparse
from symbayes.engine.convolution import convolution
from symbayes.engine.definite import Divergent, integrate, total
from symbayes.engine.product import Product
from symbayes.engine.regions import Stuck
from symbayes.model.domains import knowing, of_set
from symbayes.model.network import Network
from symbayes.model.nodes import Domain
from symbayes.numeric.work import tick

MAX_FORMULA_CELLS = 3000  # integrals done one cell at a time
FEW_CELLS = 12  # so few integrals are done each by itself, and keep their forms
MAX_RETRIES = 8  # orders of elimination that are tried before an integral is left standing
LONG_RANGE, LARGE_TABLE = 100, 40_000  # beyond both, a sum over a range is first tried by formula


@dataclass
class Engine:
    """`free` are the ranges of the names that the result may still mention."""

    network: Network
    free: Sequence[Range]
    table_name: Callable[[], str]
    domains: dict[str, Domain] = field(default_factory=dict)
    values: dict[str, Axis] = field(default_factory=dict)  # of the names that have few
    retries: int = 0
    _ranks: dict[str, Any] = field(default_factory=dict)  # the ways for each name's present factors

    def eliminate(self, product: Product) -> tuple[list[Move], Product]:
        """Moves that leave no range, and what they leave.

        Where no closed form is found, integrals are left standing.
        """
        self.domains = {name: of_set(s) for name, s in (*self.free, *product.ranges.items())}
        self.values = {n: d.values for n, d in self.domains.items() if d.values is not None}
        moves: list[Move] = []
        while found := convolution(product, self.values, self.network, self._total_names):
            moves.append(self._introduced(found))
            product = product.after([found])
        totals = list(self._running_totals(product))
        moves, product = moves + totals, product.after(totals)
        for start in self._starts(product):
            self.retries, state = MAX_RETRIES, product.after(start)
            try:
                return self._search([*moves, *start], state, may_stand=False)
            except Stuck:
                continue
        try:
            return self._search(moves, product, may_stand=True)
        except Stuck:
            cause = "no method is known for the sums and integrals that this question needs"
            raise Unsupported(cause) from None

    def _introduced(self, move: Introduce) -> Introduce:
        domain = self.domains[move.name] = of_set(move.members)
        self.values |= {} if domain.values is None else {move.name: domain.values}
        return move

    def _total_names(self) -> tuple[str, str]:
        count = sum(name.startswith("total") for name in self.domains)
        taken = [*self.domains, *self.network.terms.lines]
        return fresh(f"total_{count + 1}" if count else "total", taken), self.table_name()

    def _running_totals(self, product: Product) -> Iterator[Move]:
        """The conditions are taken apart together, as they often share their totals."""
        tests = tuple(f for f in product.factors if head(f) != "P" and not isinstance(f, Table))
        groups = [
            tests,
            *(
                (f,) * count
                for f, count in product.counts.items()
                if head(f) == "P" and self.network.tables.conditional(f) is None
            ),
        ]
        for inputs in groups:
            while any(auxiliary.cells_of(f, self.domains) > auxiliary.WIDE for f in inputs):
                name = fresh(f"s_{len(self.domains)}", [*self.domains, *self.network.terms.lines])
                formulas = times(*(self.network.formula(factor) or factor for factor in inputs))
                is_table = head(formulas) == "select" and head(inputs[0]) == "P"
                found = (
                    None
                    if is_table
                    else auxiliary.running_total(formulas, self.domains, name, self.network.numbers)
                )
                if found is None:
                    break
                yield self._introduced(changed(found, inputs=inputs))
                inputs = operands(found.output, "mul")

    def _starts(self, product: Product) -> Iterator[list[Move]]:
        """First the product as it is; then with new variables for the forms that it compares."""
        yield []
        hidden = {name for name in product.ranges if self.domains[name].is_continuous}
        for as_ratio in (True, False):
            moves: list[Move] = []
            for factor in (f for f, count in product.counts.items() if count == 1):
                while move := auxiliary.compared_form(
                    factor,
                    hidden,
                    fresh("u", [*self.domains, *self.network.terms.lines]),
                    self.network.written,
                    self._facts(product),
                    as_ratio=as_ratio,
                ):
                    moves.append(self._introduced(move))
                    factor = next(
                        (
                            f
                            for f in operands(move.output, "mul")
                            if len(f.names & hidden) > 1 and head(f) in EVENTS
                        ),
                        move.output,
                    )
                    if head(factor) == "mul":
                        break
            if moves:
                yield moves

    def _facts(self, product: Product, without: str = "") -> Facts:
        names = [name for name in product.ranges if name != without]
        relevant = {
            n: self.domains[n] for n in names if len(names) < 40 or not self.domains[n].values
        }
        return knowing(self.network.facts, relevant)

    def _search(
        self, moves: list[Move], product: Product, *, may_stand: bool
    ) -> tuple[list[Move], Product]:
        """From the product that the moves have left, to the end."""
        has_equations = any(head(factor) == "eq" for factor in product.counts)
        while product.ranges:
            tick("deriving")
            if has_equations and (pin := self._pin(product)) is not None:
                moves.append(pin)
                product = product.after([pin])
                continue
            if names := self._cheap_sums(product):
                product = product.after([])
                for name in names:
                    tick("deriving")
                    moves.append(self._sum_out(product, name, product.touching[name]))
                    product.make(moves[-1])
                continue
            others = self._options(product)
            name, inputs, by_formula = first = next(others)
            if not by_formula:
                moves.append(self._sum_out(product, name, inputs))
                product = product.after(moves[-1:])
                continue
            divergent, options = None, [first, *others]
            attempts = [(option, False) for option in options]
            for (name, inputs, by_formula), stands in attempts + [(options[0], True)] * may_stand:
                try:
                    if by_formula:
                        move = self._integrate(product, name, inputs, may_stand=stands)
                    else:
                        move = self._sum_out(product, name, inputs)
                except Stuck:
                    continue
                try:
                    return self._search([*moves, move], product.after([move]), may_stand=may_stand)
                except (Stuck, Divergent) as error:
                    divergent = error if isinstance(error, Divergent) else divergent
                    self.retries -= 1
                    if self.retries <= 0 or divergent:
                        break
            raise divergent or Stuck
        return moves, product

    def _cheap_sums(self, product: Product) -> list[str]:
        """The finite sums to do next, in order; none, if a formula is to be tried first."""
        sizes = {name: len(self.values.get(name, ())) for name in self.domains}
        long = (name for name in product.ranges if sizes[name] > LONG_RANGE)
        if any(self._ways(name, product.touching[name])[0][1] for name in long):
            return []
        scopes = [factor.names for factor in product.counts]
        plan = order.cheap_sums(list(product.ranges), scopes, sizes)
        if max((cells for _, cells in plan), default=0) > limits.current().cells:
            tables = [self.network.tables.of(factor, self.values) for factor in product.counts]
            shares = [
                dense.share([t]) if t else self._share(f)
                for t, f in zip(tables, product.counts, strict=True)
            ]
            if (
                order.most_filled(plan, zip(scopes, shares, strict=True), sizes)
                > limits.current().cells
            ):
                raise sparse.too_large()
        return [name for name, _ in plan]

    def _share(self, factor: Term) -> float:
        """A low guess at the share of a formula's cells that are not zero."""
        formula = self.network.formula(factor) or factor
        return (
            0.0
            if formula.has("eq", "in", "not", "holds", Table)
            else 0.1
            if formula.has(*EVENTS)
            else 1.0
        )

    def _pin(self, product: Product) -> Move | None:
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
                line, facts = linear(gap, sympy.Symbol(name)), self._facts(product, name)
                if line is not None and abs(line[0]) == 1 and facts.is_whole(line[1]):
                    value = Writer(facts, self.network.style)(-line[1] / line[0])
                    inputs.remove(equation)
                    inside = call("in", value, product.ranges[name])
                    output = times(inside, *(substitute(f, {name: value}) for f in inputs))
                    return Pin(name, product.ranges[name], (equation, *inputs), output, value)
        return None

    def _options(self, product: Product) -> Iterator[tuple[str, tuple[Term, ...], bool]]:
        """The variables in the order to try them: cheap sums, then integrals, children first."""
        ranked = []
        for position, name in enumerate(product.ranges):
            inputs, known = product.touching.get(name, ()), self._ranks.get(name)
            if known is None or known[0] is not inputs:
                known = self._ranks[name] = (inputs, self._ways(name, inputs))
            for rank, by_formula in known[1]:
                ranked.append((rank, -position, by_formula, name))
        heapify(ranked)
        while ranked:
            *_, by_formula, name = heappop(ranked)
            yield name, product.touching.get(name, ()), by_formula

    def _ways(self, name: str, inputs: tuple[Term, ...]) -> list[tuple[tuple[int, int], bool]]:
        """How dear it is to go through the variable's values, and to do so by formula."""
        domain, named = self.domains[name], {n for f in inputs for n in f.names if n != name}
        others = [self.domains[n].values for n in named if n in self.domains]
        cells = prod(len(values) for values in others if values is not None)
        is_loose = not any(self._is_pinned(name, factor) for factor in inputs)
        if domain.values is None:
            return [((1 if cells <= MAX_FORMULA_CELLS else 3, is_loose), True)]
        is_cheap = order.is_cheap(len(domain.values), [len(values or ()) for values in others])
        ways = [((0 if is_cheap else 2, cells), False)]
        is_formula = not any(isinstance(f, Table) or sparse.solved_for(f) for f in inputs)
        is_long = (
            domain.span
            and len(domain.values) > LONG_RANGE
            and cells * len(domain.values) > LARGE_TABLE
        )
        return [((-1, is_loose), True), *ways] if is_formula and is_long else ways

    def _is_pinned(self, name: str, factor: Term) -> bool:
        if (
            self.domains[name].values is not None
            and len(self.domains[name].values or ()) <= LONG_RANGE
        ):
            return False
        formula = self.network.formula(factor) or factor
        pins = ("delta", "observed") if self.domains[name].is_continuous else ("eq",)
        return any(head(t) in pins and name in t.names for t in walk(formula))

    def _values(self, inputs: Sequence[Term], without: str = "") -> dict[str, Axis]:
        named = frozenset().union(*(factor.names for factor in inputs)) - {without}
        found = (
            (name, self.domains[name].values) for name in sorted(named) if name in self.domains
        )
        return {name: values for name, values in found if values is not None}

    def _sum_out(self, product: Product, name: str, inputs: tuple[Term, ...]) -> Move:
        tables = [self.network.tables.of(factor, self.values) for factor in inputs]
        if all(tables) and (found := dense.summed_out(tables, name, self.values)):  # type: ignore[arg-type]
            return SumOut(name, product.ranges[name], inputs, self._output(*found, product, name))
        values = {**self._values(inputs), name: self.domains[name].values or ()}
        scope, cells = sparse.multiplied(inputs, values, self.network.numbers)
        if name not in scope:
            scope, cells = [name], {(x,): 1 for x in values[name]}
        facts = None

        def compact(cell: Expr) -> Expr:
            nonlocal facts
            if not holds_any(cell, *BRANCHING, fn.Observed, fn.Impulse) and _depth(cell) < 5:
                return cell
            facts = facts or self._facts(product, without=name)
            cell = settle(cell, facts)
            return (
                cell
                if holds_any(cell, *BRANCHING, fn.Observed, fn.Impulse)
                else simplify(cell, facts)
            )

        cells = sparse.summed_out(scope, cells, name, compact)
        scope.remove(name)
        return SumOut(name, product.ranges[name], inputs, self._output(scope, cells, product, name))

    def _output(
        self, scope: Sequence[str], cells: Mapping[Any, Value], product: Product, name: str
    ) -> Term:
        if not scope:
            value = lift(cells.get((), 0))
            facts = self.network.facts if value.is_Rational else self._facts(product, name)
            return Writer(facts, self.network.style)(value)
        if isinstance(cells, Weights):
            return Table(self.table_name(), tuple(scope), cells)
        return Table(self.table_name(), tuple(scope), cells, names_in(cells))

    def _integrate(
        self, product: Product, name: str, inputs: tuple[Term, ...], *, may_stand: bool
    ) -> Move:
        x, span, facts = sympy.Symbol(name), self.domains[name].span, self._facts(product, name)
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
                        body, x, span, facts, may_stand=is_listed or (may_stand and not values)
                    )
                    value = total(pieces)
                    is_plain = len(product.ranges) == 1 or not holds_any(value, sympy.exp)
                    value = value if len(pieces) == 1 and is_plain else collected(value, facts)
                    output = Writer(facts, self.network.style)(settle(value, facts))
                    return Integrate(
                        name, product.ranges[name], inputs, output, (), {(): tuple(pieces)}
                    )
                except Stuck:
                    if not values or is_listed:
                        raise
        if FEW_CELLS < size <= limits.current().cells / len(inputs) and not is_listed:
            if found := alike.integrated(inputs, values, x, span, facts, self.network):
                table = self._output(list(values), found[2], product, name)
                own = (name, product.ranges[name], inputs, table)
                return IntegrateAlike(*own, tuple(values), {(): found[0]}, found[1])
        if size > MAX_FORMULA_CELLS or is_listed:
            raise Stuck
        scope, bodies = sparse.multiplied(inputs, values, self.network.numbers)
        cells, proofs = {}, {}
        for key, body in bodies.items():
            size, kernel = without_constant(lift(body), x)
            proofs[key], value = _integral(kernel, x, span, facts, may_stand)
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


@lru_cache(maxsize=5000)
def _integral(
    kernel: Expr, x: Expr, span: Span, facts: Facts, may_stand: bool
) -> tuple[tuple[Piece, ...], Expr]:
    """Cells often share their kernels, and so do a mean and its evidence."""
    pieces = integrate(kernel, x, span, facts, may_stand=may_stand)
    value = settle(total(pieces), facts)
    if is_endless(value):
        raise Divergent(x.name, [], both_ways=False)
    return tuple(pieces), value if symbols_in(value) else simplify(value, facts)


def _depth(expr: Expr) -> int:
    return 1 + max(map(_depth, expr.args), default=0)
