"""The facts and `independent` lines of a model: what they tie together, and what they settle.

A fact assumes nothing beyond what it says. So a question is answered from the facts' tables, as if
they were draws, only where the `independent` lines justify multiplying the tables.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Protocol

from symbayes.kernel.errors import Place, Unsupported
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import ONE, Term, Var, call


class Open(Unsupported):
    """A proposition's distribution is not given by a table of facts."""


@dataclass(frozen=True)
class Constraint:
    """A stated fact says that its conditions can happen; a row of a table does not."""

    relation: Term
    place: Place | None
    is_stated: bool = True
    is_drawn: bool = False


@dataclass(frozen=True)
class Independence:
    """A defined name stands as its definition: the line says nothing more of its variables."""

    members: tuple[Term, ...]
    given: tuple[Term, ...]
    place: Place | None

    @property
    def variables(self) -> tuple[Var, ...]:
        return call("list", *self.members, *self.given).variables


class StatedFacts(Protocol):
    """What reading makes of the lines: see `language.compiling.facts.FactLines`."""

    relations: tuple[tuple[Term, Place | None], ...]
    independences: tuple[Independence, ...]

    @property
    def variables_of(self) -> tuple[tuple[Var, ...], ...]: ...
    def constraints(self, fact: int) -> Iterable[Constraint]: ...
    def is_row(self, fact: int) -> bool: ...
    def is_likelihood(self, variable: Var) -> bool: ...
    def is_free(self, variable: Var) -> bool: ...
    def domain(self, variable: Var) -> Domain: ...
    def node(self, variable: Var) -> Node | None: ...


class _Graph(Protocol):
    def node(self, variable: Var) -> Node: ...
    def ancestors(self, of: Iterable[Var], fixed: Mapping[Term, Term] = ..., /) -> list[Var]: ...


class Propositions:
    def __init__(self, graph: _Graph, facts: StatedFacts) -> None:
        self._graph, self.facts = graph, facts
        self.relations, self.independences = facts.relations, facts.independences
        self.is_free, self.domain = facts.is_free, facts.domain
        self._tables: dict[int, bool] = {}

    @property
    def variables_of(self) -> tuple[tuple[Var, ...], ...]:
        return self.facts.variables_of

    @property
    def lines(self) -> tuple[tuple[Var, ...], ...]:
        """The variables of each fact, and of each `independent` line."""
        return (*self.variables_of, *(line.variables for line in self.independences))

    def with_causes(self, variables: Iterable[Var]) -> list[Var]:
        """The variables and their ancestors by draws. A proposition has no such parent."""
        found = list(dict.fromkeys(variables))
        seen = set(found)
        for variable in found:
            if not self.is_free(variable) and not variable.names:
                node = self._graph.node(variable)
                new = [v for v in (*node.targets, *node.parents) if v not in seen]
                seen.update(new)
                found += new
        return found

    @cached_property
    def groups(self) -> list[list[Var]]:
        """The variables that facts and `independent` lines tie together, with their ancestors."""
        return _components(map(self.with_causes, self.lines))

    def linked(self, variables: Iterable[Var]) -> tuple[Var, ...]:
        """All that bears on these variables."""
        own = self.with_causes(variables)
        tied = (v for group in self.groups if not set(group).isdisjoint(own) for v in group)
        return tuple(dict.fromkeys((*tied, *own)))

    @cached_property
    def _sources(self) -> dict[Var, list[Var]]:
        """For each proposition, the draws that facts tie it to, but for its own descendants."""
        found = {}
        for group in _components(list(filter(self.is_free, line)) for line in self.variables_of):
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

    def is_table(self, group: int) -> bool:
        """Whether a group's facts are the tables of an acyclic graph, and say no more than it."""
        if group not in self._tables:
            self._tables[group] = self._is_table(set(self.groups[group]))
        return self._tables[group]

    def _is_table(self, group: set[Var]) -> bool:
        for k, variables in enumerate(self.variables_of):
            if not self.facts.is_row(k) and not group.isdisjoint(variables):
                return False
        try:
            parents = {variable: self._graph.node(variable).parents for variable in group}
            TopologicalSorter(parents).prepare()
        except (Open, CycleError):
            return False
        lines = (line for line in self.independences if not group.isdisjoint(line.variables))
        return all(_is_d_separated(line, parents) for line in lines)

    def settle(self, variables: Iterable[Var]) -> bool:
        """Whether the joint distribution of these variables is the product of their tables.

        By the chain rule it is, if in some order each depends on the earlier ones only through
        its parents. A draw always does.
        """
        variables = list(variables)
        try:
            own = set(self.with_causes(variables)) if self.groups else set()
            tied = (k for k, group in enumerate(self.groups) if not own.isdisjoint(group))
            if not all(map(self.is_table, tied)):
                return False
            left = list(filter(self.is_free, self._graph.ancestors(variables)))
        except Open:
            return False
        while last := next((v for v in reversed(left) if self._is_last(v, left, variables)), None):
            left.remove(last)
        return not left

    def _is_last(self, variable: Var, left: list[Var], asked: list[Var]) -> bool:
        """Whether the proposition is known to depend on the others only through its parents.

        A likelihood, given for every value of a draw, depends on that draw's ancestors only through
        it. Any other table is not taken to say so.
        """
        graph, others = self._graph, [v for v in left if v != variable]
        if variable in graph.ancestors(others):
            return False
        parents = set(graph.node(variable).parents)
        through_draws = set(graph.ancestors(v for v in parents if not self.is_free(v)))
        rest = set(others) - through_draws
        if through_draws - parents and not self.facts.is_likelihood(variable):
            beyond = graph.ancestors(asked, dict.fromkeys((variable, *parents), ONE))
            rest |= through_draws & set(beyond)
        return rest <= parents or any(
            variable in line.members
            and set(line.given) <= parents
            and rest | parents <= {*line.members, *line.given}
            for line in self.independences
        )


def _is_d_separated(line: Independence, parents: Mapping[Var, tuple[Var, ...]]) -> bool:
    """Whether the graph implies the line, as A -> B -> C implies `independent A, C | B`.

    No path may join a member to a later one in the moral graph of the ancestors, less the given.
    """
    if not all(isinstance(v, Var) for v in line.given):
        return False
    for k, member in enumerate(line.members):
        later = call("list", *line.members[k + 1 :]).variables
        ancestors = {*member.variables, *later, *call("list", *line.given).variables}
        waiting = list(ancestors)
        while waiting:
            waiting += (new := set(parents[waiting.pop()]) - ancestors)
            ancestors |= new
        families = ([v for v in (x, *parents[x]) if v not in line.given] for x in ancestors)
        for joined in map(set, _components(families)):
            if not joined.isdisjoint(member.variables) and not joined.isdisjoint(later):
                return False
    return True


def _components(lines: Iterable[Sequence[Var]]) -> list[list[Var]]:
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
