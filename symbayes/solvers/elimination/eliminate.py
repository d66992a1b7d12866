"""Variable elimination, the one operation of the engine: the search for an order of moves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace as changed
from heapq import heapify, heappop
from math import prod
from typing import Any

from symbayes.kernel.clock import tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.factors.factor import Factors, check_size
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import Introduce, Move
from symbayes.kernel.terms import EVENTS, Range, Table, Term, fresh, head, operands, times, walk
from symbayes.runtime import limits
from symbayes.solvers.elimination import auxiliary, dense, order
from symbayes.solvers.elimination.convolution import convolution
from symbayes.solvers.elimination.moves import MAX_FORMULA_CELLS, Moves
from symbayes.solvers.elimination.product import SumProduct
from symbayes.solvers.forms.writer import Style
from symbayes.solvers.integration.regions import Stuck

MAX_RETRIES = 8  # orders of elimination that are tried before an integral is left unevaluated
LONG_RANGE, LARGE_TABLE = 100, 40_000  # beyond both, a sum over a range is first tried by formula
SHARE_CONDITIONAL = 0.1  # a low guess at the share of its cells in which a condition holds
Option = tuple[str, tuple[Term, ...], bool]  # a variable, its factors, and whether by formula


def eliminate(
    product: SumProduct,
    network: Network,
    free: Sequence[Range],
    table_name: Callable[[], str],
    style: Style,
) -> tuple[list[Move], SumProduct]:
    """Moves that leave no range, and what they leave. `free` may be mentioned in that.

    Where no closed form is found, integrals are left unevaluated.
    """
    factors = Factors(network, (*free, *product.ranges.items()), "deriving")
    return _Search(Moves(factors, style, table_name)).run(product)


class _Search:
    def __init__(self, moves: Moves) -> None:
        self.moves, self.network = moves, moves.network
        self.factors, self.domains = moves.factors, moves.factors.domains
        self.retries = 0
        self._ranks: dict[str, Any] = {}  # the ways for each name's present factors

    def run(self, product: SumProduct) -> tuple[list[Move], SumProduct]:
        moves: list[Move] = []
        while found := convolution(product, self.factors, self._total_names):
            moves.append(self._introduced(found))
            product = product.after([found])
        totals = list(self._running_totals(product))
        moves, product = moves + totals, product.after(totals)
        for start in self._starts(product):
            self.retries, state = MAX_RETRIES, product.after(start)
            try:
                return self._search([*moves, *start], state, may_leave=False)
            except Stuck:
                continue
        try:
            return self._search(moves, product, may_leave=True)
        except Stuck:
            cause = "no method is known for the sums and integrals that this question needs"
            raise Unsupported(cause) from None

    def _introduced(self, move: Introduce) -> Introduce:
        self.factors.declare(move.name, move.members)
        return move

    def _fresh(self, name: str) -> str:
        return fresh(name, [*self.domains, *self.moves.style.names])

    def _total_names(self) -> tuple[str, str]:
        count = sum(name.startswith("total") for name in self.domains)
        return self._fresh(f"total_{count + 1}" if count else "total"), self.moves.table_name()

    def _running_totals(self, product: SumProduct) -> Iterator[Move]:
        """The conditions are taken apart together, as they often share their totals."""
        tests = tuple(f for f in product.factors if head(f) != "P" and not isinstance(f, Table))
        groups = [
            tests,
            *(
                (f,) * count
                for f, count in product.counts.items()
                if head(f) == "P" and self.network.table(f) is None
            ),
        ]
        for inputs in groups:
            while any(auxiliary.is_wide(f, self.domains) for f in inputs):
                formulas = times(*(self.network.formula(factor) or factor for factor in inputs))
                if head(formulas) == "select" and head(inputs[0]) == "P":
                    break  # a table that the author typed has no parts
                name = self._fresh(f"s_{len(self.domains)}")
                found = auxiliary.running_total(formulas, self.domains, name, self.network.numbers)
                if found is None:
                    break
                yield self._introduced(changed(found, inputs=inputs))
                inputs = operands(found.output, "mul")

    def _starts(self, product: SumProduct) -> Iterator[list[Move]]:
        """First the product as it is; then with new variables for the forms that it compares."""
        yield []
        for as_ratio in (True, False):
            single = (factor for factor, count in product.counts.items() if count == 1)
            moves = [m for f in single for m in self._compared(product, f, as_ratio=as_ratio)]
            if moves:
                yield moves

    def _compared(self, product: SumProduct, factor: Term, *, as_ratio: bool) -> Iterator[Move]:
        """A new variable for each form in several continuous variables that the factor compares."""
        hidden = {name for name in product.ranges if self.domains[name].is_continuous}
        evaluate, assumed = self.network.written, self.moves.assumed(product)
        while move := auxiliary.compared_form(
            factor, hidden, self._fresh("u"), evaluate, assumed, as_ratio=as_ratio
        ):
            yield self._introduced(move)
            tests = (f for f in operands(move.output, "mul") if head(f) in EVENTS)
            factor = next((f for f in tests if len(f.names & hidden) > 1), move.output)
            if head(factor) == "mul":
                break

    def _search(
        self, moves: list[Move], product: SumProduct, *, may_leave: bool
    ) -> tuple[list[Move], SumProduct]:
        """From the product that the moves have left, to the end."""
        has_equations = any(head(factor) == "eq" for factor in product.counts)
        while product.ranges:
            tick("deriving")
            if has_equations and (solved := self.moves.solve_for(product)) is not None:
                moves.append(solved)
                product = product.after([solved])
                continue
            if names := self._cheap_sums(product):
                product = product.after([])
                for name in names:
                    tick("deriving")
                    moves.append(self.moves.sum_out(product, name, product.touching[name]))
                    product.make(moves[-1])
                continue
            others = self._options(product)
            name, inputs, by_formula = first = next(others)
            if by_formula:
                return self._backtrack(moves, product, [first, *others], may_leave=may_leave)
            moves.append(self.moves.sum_out(product, name, inputs))
            product = product.after(moves[-1:])
        return moves, product

    def _backtrack(
        self, moves: list[Move], product: SumProduct, options: list[Option], *, may_leave: bool
    ) -> tuple[list[Move], SumProduct]:
        """Each option in turn, to the end; at last the first again, left unevaluated."""
        attempts = [(option, False) for option in options]
        if may_leave:
            attempts.append((options[0], True))
        for (name, inputs, by_formula), is_left in attempts:
            try:
                if by_formula:
                    move = self.moves.integrate(product, name, inputs, may_leave=is_left)
                else:
                    move = self.moves.sum_out(product, name, inputs)
            except Stuck:
                continue
            try:
                return self._search([*moves, move], product.after([move]), may_leave=may_leave)
            except Stuck:
                self.retries -= 1
                if self.retries <= 0:
                    break
        raise Stuck

    def _cheap_sums(self, product: SumProduct) -> list[str]:
        """The finite sums to do next, in order; none, if a formula is to be tried first."""
        sizes = {name: len(self.factors.values.get(name, ())) for name in self.domains}
        long = (name for name in product.ranges if sizes[name] > LONG_RANGE)
        if any(self._ways(name, product.touching[name])[0][1] for name in long):
            return []
        scopes = [factor.names for factor in product.counts]
        plan = order.cheap_sums(list(product.ranges), scopes, sizes)
        if max((cells for _, cells in plan), default=0) > limits.current().cells:
            shares = zip(scopes, map(self._share, product.counts), strict=True)
            check_size(order.most_filled(plan, shares, sizes))
        return [name for name, _ in plan]

    def _share(self, factor: Term) -> float:
        """The share of a factor's cells that are not zero; of a formula's, a low guess."""
        if (table := dense.laid_out(factor, self.factors)) is not None:
            return dense.share([table], self.factors)
        formula = self.network.formula(factor) or factor
        if formula.has("eq", "in", "not", "holds", Table):
            return 0.0
        return SHARE_CONDITIONAL if formula.has(*EVENTS) else 1.0

    def _options(self, product: SumProduct) -> Iterator[Option]:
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
        is_loose = not any(self._is_determined(name, factor) for factor in inputs)
        if domain.values is None:
            return [((1 if cells <= MAX_FORMULA_CELLS else 3, is_loose), True)]
        is_cheap = order.is_cheap(len(domain.values), [len(values or ()) for values in others])
        ways = [((0 if is_cheap else 2, cells), False)]
        is_formula = not any(isinstance(f, Table) or order.solved_for(f) for f in inputs)
        is_long = (
            domain.span
            and len(domain.values) > LONG_RANGE
            and cells * len(domain.values) > LARGE_TABLE
        )
        return [((-1, is_loose), True), *ways] if is_formula and is_long else ways

    def _is_determined(self, name: str, factor: Term) -> bool:
        """Whether the factor has an equation or a point mass that spares going through values."""
        if 0 < len(self.domains[name].values or ()) <= LONG_RANGE:
            return False
        formula = self.network.formula(factor) or factor
        equations = ("delta", "observed") if self.domains[name].is_continuous else ("eq",)
        parts = walk(formula) if formula.has(*equations) else ()
        return any(head(part) in equations and name in part.names for part in parts)
