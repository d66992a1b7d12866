"""Factors over a few values, as tables of whole numbers: each draw's own, and slices of it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import product
from math import prod
from operator import attrgetter
from typing import TYPE_CHECKING

from symbayes.algebra.arithmetic import NUMBER, Value, assignments, is_known
from symbayes.algebra.evaluate import Compiled
from symbayes.algebra.facts import Facts
from symbayes.algebra.monomials import Monomial, Monomials, monomial
from symbayes.algebra.weights import Axis, Weights
from symbayes.core import limits
from symbayes.core.errors import SymbayesError
from symbayes.core.terms import Name, Num, Table, Term, Var, call, conjuncts, replace
from symbayes.model.domains import MAX_COMBINATIONS
from symbayes.model.nodes import Node, as_assignment
from symbayes.model.unfold import constant, is_constant, name_of
from symbayes.numeric.work import tick

if TYPE_CHECKING:
    from symbayes.model.network import Network

MOST_EVALUATED = 600  # a formula with more cells is evaluated only where it is needed
WHOLE_DRAW = 32  # cells for each case, up to which all of a draw's table is worked out
LONGEST = 20_000  # bits; denominators longer in all are not worth bringing to a common one
FEW_REACHED = 10
EMPTIEST = 200  # a table with more zeros than this for each other cell is better kept sparse


class Tables:
    """Each method gives None where a cell is not a rational number, or the cells are too many."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._draws: dict[Node, Weights | None] = {}
        self._patterns: dict[Hashable, Weights | None] = {}
        self._columns: dict[Hashable, list[Value]] = {}
        self._each: tuple[Mapping[str, Axis], list[dict[str, Value]]] = {}, [{}]
        self._conditionals: dict[Term, Table | None] = {}

    def is_typed(self, node: Node) -> bool:
        """Whether the draw is written out as a table, each of whose rows is a distribution."""
        if node.cases[0].law.head != "table" or node.rows is None:
            return False
        if (axes := self._axes(node)) is None or (weights := self._as_typed(node, axes)) is None:
            return False
        rows = zip(*[iter(weights.numerators)] * len(axes[-1]), strict=True)
        self._draws[node] = weights
        self.conditional(node.conditional)  # read now, once for all the questions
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
        return self._evaluated(formula, values) if formula else None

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

    def _evaluated(self, factor: Term, values: Mapping[str, Axis]) -> Weights | None:
        cell, cells = self._network.numbers.compile(factor), []
        for known in assignments(values):
            cells.append(cell(known))
            if not isinstance(cells[-1], NUMBER):
                return None
        return Weights.of(tuple(values.values()), cells) if _are_short_numbers(cells) else None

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

    def of(self, factor: Term, values: Mapping[str, Axis]) -> Table | None:
        """Any factor, with the axes that `values` gives to its names."""
        table = factor if isinstance(factor, Table) else self.conditional(factor)
        if table is not None and isinstance(table.cells, Weights):
            if table.cells.axes == tuple(map(values.get, table.scope)):
                return table
        if not factor.names <= values.keys():
            return None
        try:
            if not isinstance(factor, Table):
                own = {name: values[name] for name in sorted(factor.names)}
                if prod(map(len, own.values())) <= max(
                    MOST_EVALUATED, len(table.cells) if table else 0
                ):
                    found = self._evaluated(factor, own)
                    return None if found is None else Table("", tuple(own), found)
            sparse = factor if isinstance(factor, Table) else self._on_support(factor, values)
        except SymbayesError:  # at values that another factor may rule out
            return None
        if sparse is None or not _are_short_numbers(list(sparse.cells.values())):
            return None
        axes = tuple(map(values.__getitem__, sparse.scope))
        most = min(EMPTIEST * len(sparse.cells) + MOST_EVALUATED, limits.current().cells)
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
        tables = (self.of(factor, values) or factor for factor in factors)
        return self._network.numbers.compile(call("mul", *tables))

    def monomials(
        self, factor: Term, values: Mapping[str, Axis], facts: Facts
    ) -> list[Monomial] | None:
        """The factor in each cell of `values`, if it is a product of powers in every one."""
        if isinstance(factor, Table) and isinstance(table := factor.cells, Monomials):
            is_positive = all(facts.positive(base) for base, _ in table.keys_used)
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
            if (form := monomial(cell, facts)) is None:
                return None
            forms[place] = form
        return list(map(forms.__getitem__, places))


def _are_short_numbers(cells: Sequence[Value]) -> bool:
    if not all(isinstance(cell, NUMBER) for cell in cells):
        return False
    return sum(int(q).bit_length() for q in {cell.denominator for cell in cells}) <= LONGEST
