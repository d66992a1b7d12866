"""The facts and `independent` lines of a model: what they say, and what they settle.

A fact assumes nothing beyond what it says. So a question is answered from the facts' tables, as if
they were draws, only where the `independent` lines justify multiplying the tables.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
    is_drawn: bool = False  # then it is no line, and each member is a list of variables

    @property
    def variables(self) -> tuple[Var, ...]:
        return call("list", *self.members, *self.given).variables


class _Graph(Protocol):
    def node(self, variable: Var) -> Node: ...
    def ancestors(self, of: Iterable[Var], fixed: Mapping[Term, Term] = ..., /) -> list[Var]: ...


class StatedFacts(Protocol):
    """What reading makes of the lines, as `language.compiling.facts.FactLines` documents."""

    relations: tuple[tuple[Term, Place | None], ...]
    independences: tuple[Independence, ...]
    _graph: _Graph

    @property
    def variables_of(self) -> tuple[tuple[Var, ...], ...]: ...
    @property
    def groups(self) -> tuple[tuple[Var, ...], ...]: ...
    def is_table(self, group: int) -> bool: ...
    def is_likelihood(self, variable: Var) -> bool: ...
    def is_free(self, variable: Var) -> bool: ...
    def is_named(self, variable: Var) -> bool: ...
    def domain(self, variable: Var) -> Domain: ...
    def with_causes(self, variables: Iterable[Var]) -> list[Var]: ...
    def linked(self, variables: Iterable[Var]) -> tuple[Var, ...]: ...
    def constraints_on(self, variables: Sequence[Var]) -> Iterable[Constraint]: ...
    def independences_among(self, variables: Sequence[Var]) -> Iterable[Independence]: ...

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
        if through_draws - parents and not self.is_likelihood(variable):
            beyond = graph.ancestors(asked, dict.fromkeys((variable, *parents), ONE))
            rest |= through_draws & set(beyond)
        return rest <= parents or any(
            variable in line.members
            and set(line.given) <= parents
            and rest | parents <= {*line.members, *line.given}
            for line in self.independences
        )
