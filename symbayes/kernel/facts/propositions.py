"""The facts and `independent` lines of a model: what they tie together, and what they settle.

A fact assumes nothing beyond what it says. So a question is answered from the facts' tables, as if
they were draws, only where the `independent` lines justify multiplying the tables.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from symbayes.kernel.errors import Place, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.facts.separation import separated
from symbayes.kernel.model import domains
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.nodes import Domain, Node
from symbayes.kernel.terms import (
    ONE,
    QUESTIONS,
    Term,
    Var,
    call,
    head,
    substitute,
)
from symbayes.language.compiling.fact_tables import FactTables, Open
from symbayes.language.resolution.statements import Fact, Independent, Ranged, Statement

if TYPE_CHECKING:
    from symbayes.kernel.model.network import Network

BINARY = domains.listed([1, 0])


@dataclass(frozen=True)
class Independence:
    """A defined name stands as its definition: the line says nothing more of its variables."""

    members: tuple[Term, ...]
    given: tuple[Term, ...]
    place: Place | None

    @property
    def variables(self) -> tuple[Var, ...]:
        return call("list", *self.members, *self.given).variables


class Propositions:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._drawn = {
            name
            for name, lines in network.terms.lines.items()
            if not all(isinstance(line, Ranged) for line in lines)
        }
        self.relations: list[tuple[Term, Place | None]] = []  # every fact, one for each index
        self.independences: list[Independence] = []
        self.remembered: dict[tuple[Var, ...], object] = {}  # what is known of each joint table
        for line in network.statements:
            if isinstance(line, Fact):
                self.relations += [
                    (substitute(line.relation, b), line.place) for b in self._each(line)
                ]
        for line in network.statements:
            if isinstance(line, Independent):
                for binding in self._each(line):
                    members, given = (
                        self._items(side, binding) for side in (line.members, line.given)
                    )
                    self.independences.append(Independence(members, given, line.place))
        self._facts = FactTables(network, self.relations)
        self._tables: dict[int, bool] = {}

    def _each(
        self, line: Statement, start: int = 0, known: dict[str, Term] | None = None
    ) -> Iterator[dict[str, Term]]:
        if start == len(line.plates):
            yield known or {}
            return
        name, members = line.plates[start]
        members = self._network.terms.ground(substitute(members, known or {}))
        if not is_constant(members):
            raise Unsupported("a fact is stated for a symbolic number of values", place=line.place)
        for value in constant(members).each():
            yield from self._each(line, start + 1, {**(known or {}), name: as_term(value)})

    def _items(self, terms: Iterable[Term], binding: dict[str, Term]) -> tuple[Term, ...]:
        items: list[Term] = []
        for term in terms:
            named = substitute(term, binding)
            if isinstance(named, Var) and (indexed := self._indexed(named)):
                items += indexed
            else:
                ground = self._network.terms.ground(named)
                items += ground.children if head(ground) == "list" else [ground]
        return tuple(items)

    def _indexed(self, variable: Var) -> list[Var]:
        """The items of an indexed proposition, if it is named as a whole."""
        if variable.index or variable.name in self._network.terms.lines:
            return []
        stated = (v for variables in self.variables_of for v in variables)
        return list(dict.fromkeys(v for v in stated if v.name == variable.name and v.index))

    @cached_property
    def variables_of(self) -> list[tuple[Var, ...]]:
        """The variables of each fact."""
        ground = self._network.terms.ground

        def opened(term: Term) -> Term:
            if head(term) in QUESTIONS:
                return call("list", *map(ground, term.children))
            return term.map(opened)

        return [opened(ground(relation)).variables for relation, _ in self.relations]

    def with_causes(self, variables: Iterable[Var]) -> list[Var]:
        """The variables, and all that the lines of their draws name, and so on."""
        found = list(dict.fromkeys(variables))
        seen = set(found)
        for variable in found:
            if not self.is_free(variable) and not variable.names:
                node = self._network.node(variable)
                new = [v for v in (*node.targets, *node.parents) if v not in seen]
                seen.update(new)
                found += new
        return found

    @cached_property
    def groups(self) -> list[list[Var]]:
        """The variables that facts and `independent` lines tie together, with their causes."""
        lines = (*self.variables_of, *(line.variables for line in self.independences))
        return _merged(map(self.with_causes, lines))

    def linked(self, variables: Iterable[Var]) -> tuple[Var, ...]:
        """All that bears on these variables."""
        own = self.with_causes(variables)
        tied = (v for group in self.groups if not set(group).isdisjoint(own) for v in group)
        return tuple(dict.fromkeys((*tied, *own)))

    def stated(self, variables: Iterable[Var]) -> set[Var]:
        """Those of the variables that a fact or an `independent` line names."""
        lines = (*self.variables_of, *(line.variables for line in self.independences))
        return set(variables) & {v for line in lines for v in line}

    @cached_property
    def _sources(self) -> dict[Var, list[Var]]:
        """For each proposition, the draws that facts tie it to, but for those that it causes."""
        found = {}
        for group in _merged([v for v in line if self.is_free(v)] for line in self.variables_of):
            lines = (line for line in self.variables_of if not set(line).isdisjoint(group))
            drawn = {v: self.with_causes([v]) for x in lines for v in x if not self.is_free(v)}
            for member in group:
                found[member] = [v for v, causes in drawn.items() if member not in causes]
        return found

    def upstream(self, variable: Var) -> set[Var]:
        """The variable, and all on which it may depend."""
        found: set[Var] = set()
        waiting = [variable]
        while waiting:
            new = [v for v in self.with_causes([waiting.pop()]) if v not in found]
            found.update(new)
            waiting += [source for v in new for source in self._sources.get(v, ())]
        return found

    def is_free(self, variable: Var) -> bool:
        """Whether only facts, and no draw or definition, say how the variable is distributed."""
        return variable.name not in self._drawn

    def domain(self, variable: Var) -> Domain:
        if not self.is_free(variable):
            ground = self._network.terms.ground(variable)
            if ground == variable:
                return self._network.domain(variable)
            return self._network.values([call("set", ground)])
        members = self._network.ranged(variable.name)
        return BINARY if members is None else domains.of_set(members)

    def node(self, variable: Var) -> Node | None:
        """The draw that the facts amount to; None for a variable that is really drawn."""
        return self._facts.node(variable) if self.is_free(variable) else None

    @cached_property
    def are_draws(self) -> bool:
        """Whether the facts, all together, say exactly what their draws say."""
        return all(self.variables_of) and all(map(self.is_table, range(len(self.groups))))

    def is_table(self, group: int) -> bool:
        """The same, of the facts about one of the groups."""
        if group not in self._tables:
            self._tables[group] = self._is_table(set(self.groups[group]))
        return self._tables[group]

    def _is_table(self, group: set[Var]) -> bool:
        for row, variables in zip(self._facts.read, self.variables_of, strict=True):
            if row is None and not group.isdisjoint(variables):
                return False
        try:
            graph = {variable: self._network.node(variable).parents for variable in group}
            TopologicalSorter(graph).prepare()
        except (Open, CycleError):
            return False
        return all(
            _is_implied(line, graph)
            for line in self.independences
            if not group.isdisjoint(line.variables)
        )

    def settle(self, variables: Iterable[Var]) -> bool:
        """Whether the joint distribution of these variables is the product of their draws."""
        variables = list(variables)
        try:
            if self.groups:
                own = set(self.with_causes(variables))
                tied = (k for k, group in enumerate(self.groups) if not own.isdisjoint(group))
                if not all(map(self.is_table, tied)):
                    return False
            needed = [v for v in self._network.ancestors(variables) if v.name not in self._drawn]
        except Open:
            return False
        while needed:
            last = next(
                (v for v in reversed(needed) if self._comes_last(v, needed, variables)), None
            )
            if last is None:
                return False
            needed.remove(last)
        return True

    def _comes_last(self, variable: Var, needed: list[Var], asked: list[Var]) -> bool:
        """Whether the variable is known to depend on the others only through its parents.

        A likelihood, given for every value of a draw, depends on that draw's causes only through
        it. Any other table is not taken to say so.
        """
        network = self._network
        parents = network.node(variable).parents
        others = [v for v in needed if v != variable]
        if variable in network.ancestors(others):
            return False
        through_draws = set(network.ancestors(v for v in parents if not self.is_free(v)))
        rest = set(others) - through_draws
        if through_draws - set(parents) and variable not in self._facts.likelihoods:
            beyond = network.ancestors(asked, dict.fromkeys((variable, *parents), ONE))
            rest |= through_draws & set(beyond)
        rest -= set(parents)
        return not rest or any(
            variable in line.members
            and set(line.given) <= set(parents)
            and rest | set(parents) <= {*line.members, *line.given}
            for line in self.independences
        )


def _is_implied(line: Independence, graph: dict[Var, tuple[Var, ...]]) -> bool:
    given = [v for v in line.given if isinstance(v, Var)]
    return len(given) == len(line.given) and all(
        separated(
            member.variables,
            call("list", *line.members[k + 1 :]).variables,
            given,
            graph.__getitem__,
        )
        for k, member in enumerate(line.members)
    )


def _merged(lines: Iterable[Sequence[Var]]) -> list[list[Var]]:
    """The lines, with any that share a variable run together, in order of first appearance."""
    leader: dict[Var, Var] = {}

    def find(variable: Var) -> Var:
        while (above := leader.setdefault(variable, variable)) != variable:
            leader[variable] = variable = leader[above]
        return variable

    for line in lines:
        for variable in line:
            first = find(line[0])
            leader[find(variable)] = first
    groups: dict[Var, list[Var]] = defaultdict(list)
    for variable in list(leader):
        groups[find(variable)].append(variable)
    return list(groups.values())
