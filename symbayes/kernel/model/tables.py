"""The table of a draw with few values, in whole numbers, and the conditionals read from it."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product
from math import prod
from operator import attrgetter
from typing import TYPE_CHECKING

from symbayes.kernel.errors import SymbayesError
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import Node, as_assignment
from symbayes.kernel.terms import Name, Num, Table, Term, Var, conjuncts

if TYPE_CHECKING:
    from symbayes.kernel.model.network import Network

WHOLE_DRAW = 32  # cells for each case, up to which all of a draw's table is worked out


class Tables:
    """Each method gives None where a cell is not a rational number, or the cells are too many."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._draws: dict[Node, Weights | None] = {}
        self._patterns: dict[Hashable, Weights | None] = {}
        self._conditionals: dict[Term, Table | None] = {}

    def is_typed(self, node: Node) -> bool:
        """Whether the draw is written out as a table, each of whose rows is a distribution."""
        if node.cases[0].law.head != "table" or node.rows is None:
            return False
        if (axes := self._axes(node)) is None or (weights := self._as_typed(node, axes)) is None:
            return False
        rows = zip(*[iter(weights.numerators)] * len(axes[-1]), strict=True)
        self._draws[node] = weights
        if (own := node.conditional).kinds and own.variables and own.names:
            self.conditional(own)  # the term is read through now, once for all the questions
        return min(weights.numerators) >= 0 and set(map(sum, rows)) == {weights.denominator}

    def of_draw(self, node: Node) -> Weights | None:
        """The masses, with an axis for each parent and then one for the variable itself."""
        if node not in self._draws:
            try:
                self._draws[node] = self._of_draw(node)
            except SymbayesError:  # at values that may never arise
                self._draws[node] = None
        return self._draws[node]

    def _axes(self, node: Node) -> tuple[Axis, ...] | None:
        variables = (*node.parents, *node.targets)
        if len(node.targets) > 1 or node.step or any(map(attrgetter("names"), variables)):
            return None
        axes = tuple([self._network.domain(v).values or () for v in variables])
        return axes if all(axes) else None

    def _of_draw(self, node: Node) -> Weights | None:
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
        formula = self._network.formula(node.conditional)
        return self._network.factors.evaluated(formula, values) if formula else None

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

    def conditional(self, term: Term) -> Table | None:
        """P(x = value | parents = values), where each value is a name of its own or a constant."""
        if term.head != "P":
            return None
        if (found := self._conditionals.get(term, term)) is term:
            found = self._conditionals[term] = self._conditional(term)
        return found  # type: ignore[return-value]

    def _conditional(self, term: Term) -> Table | None:
        network, values = self._network, {}
        for event in (term.children[0], *conjuncts(term.children[1])):
            pair = as_assignment(event)
            if pair is None or pair[0] in values or not network.is_drawn(pair[0]):
                return None
            if event.head != "eq" and not network.domain(pair[0]).is_binary:  # type: ignore[arg-type]
                return None
            values[pair[0]] = pair[1]
        target = next(iter(values))
        assert isinstance(target, Var)
        node = network.node(target)
        if len(values) != len(node.parents) + 1 or (weights := self.of_draw(node)) is None:
            return None
        scope: list[str] = []
        fixed: list[Value | None] = []
        for variable, axis in zip((*node.parents, target), weights.axes, strict=True):
            if isinstance(value := values.get(variable), Name) and value.name not in scope:
                scope.append(value.name)
                fixed.append(None)
            elif value is not None and is_constant(value) and (x := constant(value)) in axis:
                fixed.append(x)
            else:
                return None
        return Table("", tuple(scope), weights if len(scope) == len(fixed) else weights.at(fixed))

    def entry(self, term: Term) -> Term | None:
        """P(x = value | parents = values) as it was typed, if it is one entry of a table."""
        pairs = [as_assignment(e) for side in term.children for e in conjuncts(side)]
        if (
            term.names
            or not pairs
            or not all(pairs)
            or not self._network.is_drawn(term.variables[0])
        ):
            return None
        node = self._network.node(term.variables[0])
        if node.pattern.cases[0].law.head != "table" or self.conditional(term) is None:
            return None
        values = {variable: constant(value) for variable, value in filter(None, pairs)}
        case = (node.rows or {}).get(tuple([values[v] for v in node.parents]))
        entries = case.law.children if case and case.law.head == "table" else ()
        found = [
            p.children[1] for p in entries if constant(p.children[0]) == values[node.targets[0]]
        ]
        return found[0] if len(found) == 1 else None
