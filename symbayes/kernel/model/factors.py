"""Any factor over a few values, laid out whole: as whole numbers, or as products of powers."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import SymbayesError
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, assignments, is_known
from symbayes.kernel.evaluation.evaluator import Compiled
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.factors.monomials import Monomial, Monomials, monomial
from symbayes.kernel.model.domains import MAX_COMBINATIONS
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.nodes import as_assignment
from symbayes.kernel.terms import Name, Table, Term, Var, call, conjuncts, replace
from symbayes.runtime import limits

if TYPE_CHECKING:
    from symbayes.kernel.model.network import Network

MOST_EVALUATED = 600  # a formula with more cells is evaluated only where it is needed
LONGEST = 20_000  # bits; denominators longer in all are not worth bringing to a common one
FEW_REACHED = 10  # members of a support that is worth following
EMPTIEST = 200  # a table with more zeros than this for each other cell is better kept sparse


class Factors:
    """Each method gives None where the cells are not of its kind, or are too many."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._columns: dict[Hashable, list[Value]] = {}
        self._each: tuple[Mapping[str, Axis], list[dict[str, Value]]] = {}, [{}]

    def evaluated(self, factor: Term, values: Mapping[str, Axis]) -> Weights | None:
        cell, cells = self._network.numbers.compile(factor), []
        for known in assignments(values):
            cells.append(cell(known))
            if not isinstance(cells[-1], NUMBER):
                return None
        return Weights.of(tuple(values.values()), cells) if _are_short_numbers(cells) else None

    def table(self, factor: Term, values: Mapping[str, Axis]) -> Table | None:
        """Any factor, with the axes that `values` gives to its names."""
        table = factor if isinstance(factor, Table) else self._network.tables.conditional(factor)
        if table is not None and isinstance(table.cells, Weights):
            if table.cells.axes == tuple(map(values.get, table.scope)):
                return table
        if not factor.names <= values.keys():
            return None
        try:
            if not isinstance(factor, Table):
                own = {name: values[name] for name in sorted(factor.names)}
                if table is not None or prod(map(len, own.values())) <= MOST_EVALUATED:
                    found = self.evaluated(factor, own)
                    return None if found is None else Table("", tuple(own), found)
            sparse = factor if isinstance(factor, Table) else self._on_support(factor, values)
        except SymbayesError:  # at values that another factor may rule out
            return None
        if sparse is None or not _are_short_numbers(list(sparse.cells.values())):
            return None
        axes = tuple(map(values.__getitem__, sparse.scope))
        spare = MOST_EVALUATED if sparse is factor else MAX_COMBINATIONS  # its formula is slower
        most = min(EMPTIEST * len(sparse.cells) + spare, limits.current().cells)
        if prod(map(len, axes)) > most:
            return None
        return Table("", sparse.scope, Weights.scattered(axes, sparse.cells))

    def _on_support(self, factor: Term, values: Mapping[str, Axis]) -> Table | None:
        """A step of a walk or the like, evaluated only at the few values that it can reach."""
        if factor.head != "P" or self._network.formula(factor) is None:
            return None
        pairs = [as_assignment(e) for side in factor.children for e in conjuncts(side)]
        (target, own), *parents = filter(None, pairs)
        assert isinstance(target, Var)
        node, others = self._network.node(target), sorted(factor.children[1].names)
        if len(node.targets) > 1 or not isinstance(own, Name) or own.name in others:
            return None
        supports = [replace(support, dict(parents)) for support in node.supports]
        if any(s.head != "set" or s.variables or len(s.children) > FEW_REACHED for s in supports):
            return None
        if prod(len(values[name]) for name in others) > MAX_COMBINATIONS:
            return None
        reached = constant.compile(call("list", *(x for s in supports for x in s.children)))
        mass, cells = self._network.numbers.compile(factor), {}
        for known in assignments({name: values[name] for name in others}):
            tick("evaluating a table")
            for x in dict.fromkeys(reached(known)):
                if not is_known(x):
                    return None
                cells[*known.values(), x] = mass({**known, own.name: x})
        return Table("", (*others, own.name), cells)

    def function(self, factors: Sequence[Term], values: Mapping[str, Axis]) -> Compiled:
        """The product of some factors, as a function of their names' values."""
        tables = (self.table(factor, values) or factor for factor in factors)
        return self._network.numbers.compile(call("mul", *tables))

    def monomials(
        self, factor: Term, values: Mapping[str, Axis], assumed: Assumptions
    ) -> list[Monomial] | None:
        """The factor in each cell of `values`, if it is a product of powers in every one."""
        if isinstance(factor, Table) and isinstance(table := factor.cells, Monomials):
            is_positive = all(assumed.positive(base) for base, _ in table.keys_used)
            if is_positive and factor.free.isdisjoint(values):
                keys = (tuple([known[n] for n in factor.scope]) for known in assignments(values))
                return [table.cells.get(key, (0, {})) for key in keys]
        if (key := (factor, *values.items())) not in self._columns:
            tick("evaluating a table")
            if self._each[0] != values:
                self._each = dict(values), list(assignments(values))
            try:
                self._columns[key] = list(map(self._network.numbers.compile(factor), self._each[1]))
            except SymbayesError:  # at values that another factor may rule out
                return None
        places, forms = list(map(id, self._columns[key])), {}
        for place, cell in dict(zip(places, self._columns[key], strict=True)).items():
            if (form := monomial(cell, assumed)) is None:
                return None
            forms[place] = form
        return list(map(forms.__getitem__, places))


def _are_short_numbers(cells: Sequence[Value]) -> bool:
    if not all(isinstance(cell, NUMBER) for cell in cells):
        return False
    return sum(int(q).bit_length() for q in {cell.denominator for cell in cells}) <= LONGEST
