"""Facts that give one full table for a proposition, read as its draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

from symbayes.kernel.errors import InputError, Place, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term, assignments
from symbayes.kernel.model import domains
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.nodes import Case, Domain, Node, as_assignment
from symbayes.kernel.terms import (
    ONE,
    QUESTIONS,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    plus,
)

if TYPE_CHECKING:
    from symbayes.kernel.model.network import Network


class Open(Unsupported):
    """A proposition's distribution is not given by a table of facts."""


@dataclass(frozen=True)
class Row:
    """P(variable = value | given) = probability"""

    value: Term
    given: Term
    probability: Term
    place: Place | None


class FactTables:
    def __init__(self, network: Network, relations: Sequence[tuple[Term, Place | None]]) -> None:
        self._network, self._relations = network, relations
        self._nodes: dict[Var, Node | None] = {}
        self._building: set[Var] = set()
        self.likelihoods: set[Var] = set()  # those that are given for every value of a variable

    def _domain(self, variable: Var) -> Domain:
        return self._network.propositions.domain(variable)

    @cached_property
    def read(self) -> list[tuple[Var, Row] | None]:
        """Each fact as a row of one variable's table, where it is one."""
        return [self._row(relation, place) for relation, place in self._relations]

    def _row(self, relation: Term, place: Place | None) -> tuple[Var, Row] | None:
        sides = sorted(relation.children, key=lambda side: head(side) not in ("P", "Density"))
        if head(relation) != "eq" or head(sides[0]) not in ("P", "Density"):
            return None
        event, given = sides[0].children
        pair = as_assignment(self._network.terms.ground(event))
        if pair is None or sides[1].has(*QUESTIONS):
            return None
        if (
            not isinstance(pair[0], Var)
            or not self._network.propositions.is_free(pair[0])
            or not is_constant(pair[1])
        ):
            return None
        if head(self._network.terms.ground(event)) != "eq" and not self._domain(pair[0]).is_binary:
            return None
        return pair[0], Row(pair[1], given, self._network.terms.ground(sides[1]), place)

    @cached_property
    def _rows(self) -> dict[Var, list[Row]]:
        rows: dict[Var, list[Row]] = defaultdict(list)
        for variable, row in filter(None, self.read):
            rows[variable].append(row)
        return rows

    def node(self, variable: Var) -> Node:
        if (found := self._node(variable)) is None:
            raise Open(f"the facts do not give a full table for {variable.name}")
        return found

    def _node(self, variable: Var) -> Node | None:
        if variable not in self._nodes:
            rows = self._rows.get(variable)
            if not rows or variable in self._building:
                return None
            self._building.add(variable)
            try:
                self._nodes[variable] = self._table(variable, rows)
            finally:
                self._building.discard(variable)
        return self._nodes[variable]

    def _table(self, variable: Var, rows: list[Row]) -> Node | None:
        cells: dict[frozenset[tuple[Var, object]], list[Row]] = defaultdict(list)
        tests: dict[frozenset[tuple[Var, object]], Term] = {}
        scopes = set()
        for row in rows:
            read = self._condition(row)
            if read is None:
                return None
            key, test, every = read
            scopes.add((frozenset(v for v, _ in key), every))
            cells[key].append(row)
            tests[key] = test
        if len(scopes) > 1:
            return None
        parents, every = scopes.pop()
        self.likelihoods |= {variable} if every else set()
        if len(cells) != prod(len(self._domain(v).values or ()) for v in parents):
            return None
        cases = []
        for key, stated in cells.items():
            if (law := self._law(variable, stated)) is None:
                return None
            cases.append(Case(self._network.terms.ground(tests[key]), law, stated[0].place))
        return Node((variable,), tuple(cases))

    def _condition(
        self, row: Row
    ) -> tuple[frozenset[tuple[Var, object]], Term, frozenset[Var]] | None:
        """The one combination of values after the bar, and the variables left at every value."""
        key, tests, every = {}, [], set[Var]()
        for part in conjuncts(row.given):
            variables = [self._item(v) for v in part.variables if not self._is_fixed(v)]
            if len(variables) != 1:
                return None
            variable, domain = variables[0], self._domain(variables[0])
            ground = self._network.terms.ground(variable)
            is_used = not set(ground.variables).isdisjoint(row.probability.variables)
            if isinstance(part, Var) and (is_used or not domain.is_binary):
                every.update(ground.variables)
                continue
            if domain.values is None or variable in key:
                return None
            test = part.map(
                lambda side: (
                    side
                    if isinstance(side, Var) and not self._is_fixed(side)
                    else self._network.terms.ground(side)
                )
            )
            test = domains.valued(test if not isinstance(part, Var) else part)
            if len(test.names) != 1:
                return None
            truth = constant.truth(test)
            held = [k for k in assignments({min(test.names): domain.values}) if truth(k) == 1]
            if len(held) != 1:
                return None
            key[variable] = held[0][min(test.names)]
            tests.append(part)
        if loose := set(row.probability.variables) - every:
            name = min(v.name for v in loose)
            cause = f"the probability depends on {name}, which is not after the bar"
            raise InputError(cause, f"Write P(... | {name}) = ...", row.place)
        return frozenset(key.items()), both(*tests), frozenset(every)

    def _item(self, variable: Var) -> Var:
        return Var(variable.name, tuple(map(self._network.terms.ground, variable.index)))

    def _is_fixed(self, variable: Var) -> bool:
        return not self._network.terms.ground(variable).variables

    def _law(self, variable: Var, rows: list[Row]) -> Term | None:
        values = list(map(as_term, self._domain(variable).values or ()))
        stated = {as_term(constant(row.value)): row.probability for row in rows}
        missing = [value for value in values if value not in stated]
        if len(stated) < len(rows) or len(missing) > 1 or not set(stated) <= set(values):
            return None
        stated |= {value: ONE - plus(*stated.values()) for value in missing}
        return call("table", *(call("pair", value, stated[value]) for value in values))
