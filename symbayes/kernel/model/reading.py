"""What the kernel is told of a model: the meaning of its author's lines, and nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol, Self

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.factors.cells import Weights
from symbayes.kernel.facts.propositions import StatedFacts
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import Term, Var


class ModelReading(Protocol):
    """A compiled model. Each answer is immutable, and depends on the author's lines alone.

    A plate may have a million items or a symbolic number, so answers are worked out on demand.
    """

    symbols: Mapping[str, Domain]  # those that are not indexed
    relations: tuple[Term, ...]  # the `assume` lines
    normalisers: frozenset[str]  # a name for the total weight of each Proportional draw
    point_masses: frozenset[str]  # the names that are drawn, in some case, as `Exactly` something

    @property
    def facts(self) -> StatedFacts: ...

    def assumptions(self) -> Assumptions:
        """What is known of the symbols and the free names: a new copy, with no memory."""

    def unfold(self, term: Term) -> Term:
        """The term with each definition replaced by what it stands for."""

    def ground(self, term: Term) -> Term:
        """The term unfolded, and with every sum over a fixed set written out."""

    def laws_of(self, name: str) -> list[Term]:
        """The distributions of a name, as they were typed."""

    def is_drawn(self, item: Term) -> bool:
        """Whether it is one item with a draw of its own, and a fixed index."""

    def node(self, variable: Var) -> Node:
        """The draw of one item."""

    def domain(self, variable: Var) -> Domain:
        """A domain that holds every value of one item."""

    def masses(self, node: Node) -> Weights | None:
        """A draw's table, if it is small and rational: an axis for each parent, then its own."""

    def values(self, sets: Iterable[Term], domain_of: Callable[[Var], Domain]) -> Domain:
        """A domain that holds all the sets, whatever values their variables take."""

    def constant_for(self, total: Term) -> str | None:
        """The name for a Proportional draw's total weight, if the term is one and is constant."""

    def under(self, assumed: Assumptions) -> Self:
        """The same lines, read where more is known of the symbols and the free names."""

    def setting(self, values: Mapping[str, Term]) -> Self:
        """The model in which some symbols or constants have these values."""

    def meeting(self, inequality: Term) -> Self:
        """The model with one more `assume` line."""

    def with_draws(self, draws: Iterable[tuple[Var, Term, Term]]) -> Self:
        """The model that has these draws in place of its facts: each a target, a law and a case."""
