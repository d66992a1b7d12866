"""The lines of a model, compiled on demand to the draws and domains that the kernel is given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Final, Self, TypeVar

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.errors import InputError, OutOfTime, Unsupported
from symbayes.kernel.evaluation.arithmetic import Value
from symbayes.kernel.factors.cells import Weights
from symbayes.kernel.facts.propositions import Open
from symbayes.kernel.functions import Expr
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import Domain, knowing, of_set
from symbayes.kernel.model.folding import is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Node, ancestors
from symbayes.kernel.terms import Over, Range, Term, Var, call
from symbayes.language.compiling import supports, symbols
from symbayes.language.compiling.draws import Draws
from symbayes.language.compiling.facts import FactLines
from symbayes.language.compiling.tables import DrawTables
from symbayes.language.compiling.unfold import Unfolder
from symbayes.language.resolution.statements import (
    Assume,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
)

T = TypeVar("T")


class ModelReader(Unfolder):
    """A `ModelReading`. What it remembers is private, and what it hands out is immutable.

    An item with a fixed index is read under the declared assumptions alone wherever those decide
    it, so that no answer depends on who asked first, or under what further assumptions.
    """

    def __init__(self, statements: Sequence[Statement], settings: Mapping[str, Term] = {}) -> None:
        self.statements: Final = tuple(statements)
        self.settings: Final = MappingProxyType(dict(settings))  # what `setting` has put in
        super().__init__(self.statements)
        self._root = self
        self._meeting: dict[Term, Self] = {}
        self.constants: Final = MappingProxyType(symbols.normalisers(statements, self.lines))
        self.declared: Final = symbols.declarations(statements, self, self.constants.values())
        self._start(replace(self.declared.assumed))
        network = Network(self, replace(self.declared.assumed))  # a view that no one else holds
        self._tables = DrawTables(network)
        self.facts: Final = FactLines(self.statements, self.lines, network)

    def _start(self, assumed: Assumptions) -> None:
        super()._start(assumed)
        self._nodes: dict[Var, Node] = {}
        self._domains: dict[Var, Domain] = {}
        self._inner: dict[tuple[Range, ...], Self] = {}
        self._draws = Draws(self)

    def within(self, ranges: tuple[Range, ...]) -> Self:
        if ranges not in self._inner:
            new = {name: of_set(members) for name, members in ranges}
            self._inner[ranges] = self.under(knowing(self._assumed, new))
        return self._inner[ranges]

    def assuming(self, truth: Expr) -> Self:
        return self.under(self._assumed.assuming(truth))

    def setting(self, values: Mapping[str, Term]) -> Self:
        return type(self)(symbols.with_values(self.statements, values), {**self.settings, **values})

    def meeting(self, inequality: Term) -> Self:
        if inequality not in self._meeting:
            lines = [*self.statements, Assume(inequality)]
            self._meeting[inequality] = type(self)(lines, self.settings)
        return self._meeting[inequality]

    def with_draws(self, draws: Iterable[tuple[Var, Term, Term]]) -> Self:
        lines = [Draw((target,), law, case) for target, law, case in draws]
        kept = (s for s in self.statements if not isinstance(s, Fact | Independent | Ranged))
        return type(self)([*lines, *kept])

    def node(self, variable: Var) -> Node:
        if (found := self._nodes.get(variable)) is None:
            found = self._as_declared(self._root.node, variable) or self._node(variable)
            self._nodes[variable] = found
        return found

    def is_drawn(self, item: Term) -> bool:
        if not isinstance(item, Var) or item.names:
            return False
        try:
            return item in self._nodes or (self.ground(item) == item and bool(self.node(item)))
        except Open:
            return False

    def domain(self, variable: Var) -> Domain:
        if (found := self._domains.get(variable)) is None:
            found = self._as_declared(self._root.domain, variable) or self._domain(variable)
            self._domains[variable] = found
        return found

    def _as_declared(self, read: Callable[[Var], T], variable: Var) -> T | None:
        """What the outermost reader says of an item, unless that takes what is known only here."""
        if self is self._root or variable.names:
            return None
        try:
            return read(variable)
        except OutOfTime:
            raise
        except Unsupported:
            return None

    def _node(self, variable: Var) -> Node:
        node = self.facts.node(variable) or self._draws.of(variable, self.constants)
        if variable not in node.targets:
            error = Unsupported if variable.names else InputError  # a list has no typical entry
            raise error(f"there is no {name_of(variable)}", place=node.cases[0].place)
        self._nodes.update(dict.fromkeys(node.targets, node))
        return node

    def _domain(self, variable: Var) -> Domain:
        if self.facts.is_free(variable):
            return self.facts.domain(variable)
        node = self.node(variable)
        if node.pattern is not node and all(map(is_constant, node.pattern.supports)):
            return supports.of_constants(node.pattern.supports)  # without writing out its cases
        own = variable if len(node.targets) > 1 else None
        sets = tuple(dict.fromkeys(laws.support(case.law, own) for case in node.cases))
        if not variable.names and all(map(is_constant, sets)):
            return supports.of_constants(sets)
        has_new_parent = any(v not in self._domains for v in node.parents)
        if has_new_parent and not variable.names and any(s.variables for s in sets):
            for ancestor in ancestors(self.node, node.parents, {}):  # in order: none recurses far
                self.domain(ancestor)
        return self.values(sets)

    def masses(self, node: Node) -> Weights | None:
        return self._tables.masses(node)

    def is_typed(self, node: Node) -> bool:
        """Whether the draw is written out as a table, each of whose rows is a distribution."""
        return self._tables.is_typed(node)

    def values(
        self, sets: Iterable[Term], domain_of: Callable[[Var], Domain] | None = None
    ) -> Domain:
        declared = self.declared.symbols
        return supports.union(list(sets), domain_of or self.domain, self._assumed, declared)

    def possible(self, quantity: Term) -> Sequence[Value] | None:
        return self._root.values([call("set", quantity)]).values

    def constant_for(self, total: Term) -> str | None:
        if not isinstance(total, Over) or not total.names <= self.declared.symbols.keys():
            return None
        name = total.ranges[0][0].rstrip("'").partition("[")[0]
        read = (*self._root._nodes.items(), *self._nodes.items())
        for node in (node for item, node in read if item.name == name and not item.names):
            for case in node.cases:
                if case.constant and laws.normaliser(case.law, node.targets) == total:
                    return case.constant
        return None
