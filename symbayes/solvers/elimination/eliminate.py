"""Variable elimination, the one operation of the engine: the search for an order of moves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace as changed
from heapq import heapify, heappop
from math import prod
from typing import Any

from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import Move
from symbayes.kernel.terms import (
    EVENTS,
    Range,
    Table,
    Term,
    fresh,
    head,
    operands,
    times,
    walk,
)
from symbayes.runtime import limits
from symbayes.solvers.elimination import auxiliary, dense, order, sparse
from symbayes.solvers.elimination.convolution import convolution
from symbayes.solvers.elimination.moves import MAX_FORMULA_CELLS, Moves
from symbayes.solvers.elimination.product import Product
from symbayes.solvers.integration.definite import Divergent
from symbayes.solvers.integration.regions import Stuck

MAX_RETRIES = 8  # orders of elimination that are tried before an integral is left standing
LONG_RANGE, LARGE_TABLE = 100, 40_000  # beyond both, a sum over a range is first tried by formula


def eliminate(
    product: Product, network: Network, free: Sequence[Range], table_name: Callable[[], str]
) -> tuple[list[Move], Product]:
    """Moves that leave no range, and what they leave. `free` may be mentioned in that.

    Where no closed form is found, integrals are left standing.
    """
    return _Search(Moves(network, (*free, *product.ranges.items()), table_name)).run(product)


class _Search:
    def __init__(self, moves: Moves) -> None:
        self.moves, self.network, self.domains = moves, moves.network, moves.domains
        self.retries = 0
        self._ranks: dict[str, Any] = {}  # the ways for each name's present factors

    def run(self, product: Product) -> tuple[list[Move], Product]:
        moves: list[Move] = []
        while found := convolution(product, self.moves.values, self.network, self._total_names):
            moves.append(self.moves.introduced(found))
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

    def _total_names(self) -> tuple[str, str]:
        count = sum(name.startswith("total") for name in self.domains)
        taken = [*self.domains, *self.network.terms.lines]
        return fresh(f"total_{count + 1}" if count else "total", taken), self.moves.table_name()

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
            while any(auxiliary.is_wide(f, self.domains) for f in inputs):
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
                yield self.moves.introduced(changed(found, inputs=inputs))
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
                    self.moves.assumed(product),
                    as_ratio=as_ratio,
                ):
                    moves.append(self.moves.introduced(move))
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

    def _search(
        self, moves: list[Move], product: Product, *, may_stand: bool
    ) -> tuple[list[Move], Product]:
        """From the product that the moves have left, to the end."""
        has_equations = any(head(factor) == "eq" for factor in product.counts)
        while product.ranges:
            tick("deriving")
            if has_equations and (pin := self.moves.pin(product)) is not None:
                moves.append(pin)
                product = product.after([pin])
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
            if not by_formula:
                moves.append(self.moves.sum_out(product, name, inputs))
                product = product.after(moves[-1:])
                continue
            divergent, options = None, [first, *others]
            attempts = [(option, False) for option in options]
            for (name, inputs, by_formula), stands in attempts + [(options[0], True)] * may_stand:
                try:
                    if by_formula:
                        move = self.moves.integrate(product, name, inputs, may_stand=stands)
                    else:
                        move = self.moves.sum_out(product, name, inputs)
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
        sizes = {name: len(self.moves.values.get(name, ())) for name in self.domains}
        long = (name for name in product.ranges if sizes[name] > LONG_RANGE)
        if any(self._ways(name, product.touching[name])[0][1] for name in long):
            return []
        scopes = [factor.names for factor in product.counts]
        plan = order.cheap_sums(list(product.ranges), scopes, sizes)
        most = limits.current().cells
        if max((cells for _, cells in plan), default=0) > most:
            shares = zip(scopes, map(self._share, product.counts), strict=True)
            if order.most_filled(plan, shares, sizes) > most:
                raise sparse.too_large()
        return [name for name, _ in plan]

    def _share(self, factor: Term) -> float:
        """The share of a factor's cells that are not zero; of a formula's, a low guess."""
        if (table := self.network.factors.table(factor, self.moves.values)) is not None:
            return dense.share([table])
        formula = self.network.formula(factor) or factor
        if formula.has("eq", "in", "not", "holds", Table):
            return 0.0
        return 0.1 if formula.has(*EVENTS) else 1.0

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
        if 0 < len(self.domains[name].values or ()) <= LONG_RANGE:
            return False
        formula = self.network.formula(factor) or factor
        pins = ("delta", "observed") if self.domains[name].is_continuous else ("eq",)
        return any(head(t) in pins and name in t.names for t in walk(formula))
