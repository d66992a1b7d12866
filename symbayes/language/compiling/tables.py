"""The masses of a draw with few values, read into a table of weights."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product
from math import prod
from operator import attrgetter

from symbayes.kernel.errors import SymbayesError
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, assignments
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import Num, conjuncts

WHOLE_DRAW = 32  # cells for each case, up to which all of a draw's table is worked out


class DrawTables:
    """There is no table where a cell is not a rational number, or the cells are too many."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._draws: dict[Node, Weights | None] = {}
        self._patterns: dict[Hashable, Weights | None] = {}

    def is_typed(self, node: Node) -> bool:
        """Whether the draw is written out as a table, each of whose rows is a distribution."""
        if node.cases[0].law.head != "table" or node.rows is None:
            return False
        if (axes := self._axes(node)) is None or (weights := self._as_typed(node, axes)) is None:
            return False
        rows = zip(*[iter(weights.numerators)] * len(axes[-1]), strict=True)
        self._draws[node] = weights
        return min(weights.numerators) >= 0 and set(map(sum, rows)) == {weights.denominator}

    def masses(self, node: Node) -> Weights | None:
        """The masses, with an axis for each parent and then one for the variable itself."""
        if node not in self._draws:
            try:
                self._draws[node] = self._masses(node)
            except SymbayesError:  # at values that may never arise
                self._draws[node] = None
        return self._draws[node]

    def _axes(self, node: Node) -> tuple[Axis, ...] | None:
        variables = (*node.parents, *node.targets)
        if len(node.targets) > 1 or node.step or any(map(attrgetter("names"), variables)):
            return None
        axes = tuple([self._network.domain(v).values or () for v in variables])
        return axes if all(axes) else None

    def _masses(self, node: Node) -> Weights | None:
        if (axes := self._axes(node)) is None:
            return None
        if (key := (node.pattern, axes)) not in self._patterns:
            self._patterns[key] = self._as_typed(node, axes) or self._by_formula(node, axes)
        return self._patterns[key]

    def _by_formula(self, node: Node, axes: tuple[Axis, ...]) -> Weights | None:
        if prod(map(len, axes)) > WHOLE_DRAW * len(node.cases) or any(
            c.law.names or c.event.names or c.law.has("Proportional", "within") for c in node.cases
        ):
            return None
        values = dict(zip(map(name_of, (*node.parents, *node.targets)), axes, strict=True))
        if (formula := self._network.formula(node.conditional)) is None:
            return None
        cells = list(map(self._network.numbers.compile(formula), assignments(values)))
        return Weights.of(axes, cells) if all(isinstance(x, NUMBER) for x in cells) else None

    def _as_typed(self, node: Node, axes: tuple[Axis, ...]) -> Weights | None:
        """The table, if it is written out in full with a line for each row."""
        rows = node.rows
        if rows is None or len(rows) != prod(map(len, axes[:-1])):
            return None
        tests = (part for case in node.cases for part in conjuncts(case.event) if part.head != "eq")
        if not all(self._network.domain(test.variables[0]).is_binary for test in tests):
            return None
        cells: list[Value] = []
        for key in product(*axes[:-1]):
            if key not in rows or (law := rows[key].law).head != "table" or law.names:
                return None
            masses = {constant(pair.children[0]): pair.children[1] for pair in law.children}
            if len(masses) < len(law.children):
                return None
            for value in axes[-1]:
                if isinstance(mass := masses.get(value), Num):
                    cells.append(mass.value)
                    continue
                cells.append(0 if mass is None else constant(mass))
                if not isinstance(cells[-1], NUMBER):
                    return None
        return Weights.of(axes, cells)
