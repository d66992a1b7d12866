"""Conditional probabilities that are read from the table of a draw."""

from __future__ import annotations

from symbayes.kernel.evaluation.arithmetic import Value
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.graph import Graph
from symbayes.kernel.model.nodes import as_assignment
from symbayes.kernel.terms import Name, Table, Term, Var, conjuncts


class Tables:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._conditionals: dict[Term, Table | None] = {}

    def conditional(self, term: Term) -> Table | None:
        """P(x = value | parents = values), where each value is a name of its own or a constant."""
        if term.head != "P":
            return None
        if (found := self._conditionals.get(term, term)) is term:
            found = self._conditionals[term] = self._conditional(term)
        return found  # type: ignore[return-value]

    def _conditional(self, term: Term) -> Table | None:
        graph, values = self._graph, {}
        for event in (term.children[0], *conjuncts(term.children[1])):
            pair = as_assignment(event)
            if pair is None or pair[0] in values or not graph.is_drawn(pair[0]):
                return None
            if event.head != "eq" and not graph.domain(pair[0]).is_binary:  # type: ignore[arg-type]
                return None
            values[pair[0]] = pair[1]
        target = next(iter(values))
        assert isinstance(target, Var)
        node = graph.node(target)
        if len(values) != len(node.parents) + 1 or (weights := graph.terms.masses(node)) is None:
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
        if term.names or not pairs or not all(pairs) or not self._graph.is_drawn(term.variables[0]):
            return None
        node = self._graph.node(term.variables[0])
        if node.pattern.cases[0].law.head != "table" or self.conditional(term) is None:
            return None
        values = {variable: constant(value) for variable, value in filter(None, pairs)}
        case = (node.rows or {}).get(tuple([values[v] for v in node.parents]))
        entries = case.law.children if case and case.law.head == "table" else ()
        found = [
            p.children[1] for p in entries if constant(p.children[0]) == values[node.targets[0]]
        ]
        return found[0] if len(found) == 1 else None
