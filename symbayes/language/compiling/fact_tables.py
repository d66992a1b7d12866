"""Facts that give one full table for a proposition, read as its draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod

from symbayes.kernel.errors import InputError, Place
from symbayes.kernel.evaluation.arithmetic import Value, as_term
from symbayes.kernel.facts.propositions import Open, StatedFacts
from symbayes.kernel.model import domains
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.nodes import DrawCase, Node, as_assignment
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

_Key = frozenset[tuple[Var, object]]  # the value of each variable after the bar


@dataclass(frozen=True)
class TableRow:
    """P(variable = value | given) = probability"""

    variable: Var
    value: Term
    given: Term
    probability: Term
    place: Place | None


def check_after_bar(used: Iterable[Var], after: Iterable[Var], place: Place | None) -> None:
    """Refuse a probability that is a formula in a variable on which it is not conditioned."""
    if loose := set(used) - set(after):
        name = min(v.name for v in loose)
        cause = f"the probability depends on {name}, which is not after the bar"
        raise InputError(cause, f"Write P(... | {name}) = ...", place)


class FactTables:
    def __init__(self, facts: StatedFacts, ground: Callable[[Term], Term]) -> None:
        self._facts, self._domain, self._ground = facts, facts.domain, ground
        self._nodes: dict[Var, Node | None] = {}
        self._building: set[Var] = set()
        self.likelihoods: set[Var] = set()  # those that are given for every value of a variable

    @cached_property
    def rows(self) -> list[TableRow | None]:
        """Each fact as a row of one variable's table, where it is one."""
        return [self._row(relation, place) for relation, place in self._facts.relations]

    def _row(self, relation: Term, place: Place | None) -> TableRow | None:
        sides = sorted(relation.children, key=lambda side: head(side) not in ("P", "Density"))
        if head(relation) != "eq" or head(sides[0]) not in ("P", "Density"):
            return None
        event, given = self._ground(sides[0].children[0]), sides[0].children[1]
        variable, value = as_assignment(event) or (None, event)
        if not isinstance(variable, Var) or sides[1].has(*QUESTIONS):
            return None
        if not self._facts.is_free(variable) or not is_constant(value):
            return None
        if head(event) != "eq" and not self._domain(variable).is_binary:
            return None
        return TableRow(variable, value, given, self._ground(sides[1]), place)

    @cached_property
    def _rows(self) -> dict[Var, list[TableRow]]:
        rows: dict[Var, list[TableRow]] = defaultdict(list)
        for row in filter(None, self.rows):
            rows[row.variable].append(row)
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

    def _table(self, variable: Var, rows: list[TableRow]) -> Node | None:
        cells: dict[_Key, list[TableRow]] = defaultdict(list)
        tests: dict[_Key, Term] = {}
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
            cases.append(DrawCase(self._ground(tests[key]), law, stated[0].place))
        return Node((variable,), tuple(cases))

    def _condition(self, row: TableRow) -> tuple[_Key, Term, frozenset[Var]] | None:
        """The one combination of values after the bar, and the variables left at every value."""
        key, tests, every = {}, [], set[Var]()
        for part in conjuncts(row.given):
            variables = [self._item(v) for v in part.variables if not self._is_fixed(v)]
            if len(variables) != 1:
                return None
            variable, domain = variables[0], self._domain(variables[0])
            ground = self._ground(variable)
            is_used = not set(ground.variables).isdisjoint(row.probability.variables)
            if isinstance(part, Var) and (is_used or not domain.is_binary):
                every.update(ground.variables)
                continue
            if domain.values is None or variable in key:
                return None
            if len(held := self._satisfying(part, domain.values)) != 1:
                return None
            key[variable] = held[0]
            tests.append(part)
        check_after_bar(row.probability.variables, every, row.place)
        return frozenset(key.items()), both(*tests), frozenset(every)

    def _satisfying(self, event: Term, values: Iterable[Value]) -> list[Value]:
        """Those values of its one variable at which the event holds."""

        def ground(side: Term) -> Term:
            is_subject = isinstance(side, Var) and not self._is_fixed(side)
            return side if is_subject else self._ground(side)

        test = domains.valued(event if isinstance(event, Var) else event.map(ground))
        if len(test.names) != 1:
            return []
        truth = constant.truth(test)
        return [x for x in values if truth({min(test.names): x}) == 1]

    def _item(self, variable: Var) -> Var:
        return Var(variable.name, tuple(map(self._ground, variable.index)))

    def _is_fixed(self, variable: Var) -> bool:
        return not self._ground(variable).variables

    def _law(self, variable: Var, rows: list[TableRow]) -> Term | None:
        values = list(map(as_term, self._domain(variable).values or ()))
        stated = {as_term(constant(row.value)): row.probability for row in rows}
        missing = [value for value in values if value not in stated]
        if len(stated) < len(rows) or len(missing) > 1 or not set(stated) <= set(values):
            return None
        stated |= {value: ONE - plus(*stated.values()) for value in missing}
        return call("table", *(call("pair", value, stated[value]) for value in values))
