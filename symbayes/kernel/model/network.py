"""A model as a frozen graph of draws, with their domains and conditional probabilities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Self

from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.caching import remembered
from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluation.arithmetic import Value, assignments, lift
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.facts.propositions import StatedFacts
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.conditionals import Conditionals
from symbayes.kernel.model.domains import Domain, choices, knowing, of_set
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import at_own, name_of, value_of
from symbayes.kernel.model.nodes import Node, ancestors, as_assignment
from symbayes.kernel.model.reading import ModelReading
from symbayes.kernel.terms import (
    Label,
    Name,
    Num,
    Range,
    Table,
    Term,
    Var,
    as_integer,
    call,
    conjuncts,
)

LATEST_WALKS = 200  # so many lists of ancestors are remembered
Assigned = tuple[Mapping[Term, Term], Sequence[Term]]


@dataclass(frozen=True, eq=False)
class Network:
    """One view of a compiled model. Views share only `terms`, and the `Conditionals` of those."""

    terms: ModelReading
    assumed: Assumptions
    is_kernels: bool = False  # whether this is the view that the search never holds
    ranges: Mapping[str, Domain] = field(default_factory=lambda: MappingProxyType({}))
    outer: Self | None = None  # the view to which `within` and `assuming` have added
    _shared: dict[ModelReading, Conditionals] = field(default_factory=dict)
    _statistics: dict[Term, Var] = field(default_factory=dict)
    _stand_ins: dict[Var, Domain] = field(default_factory=dict)
    _views: dict[object, Self] = field(default_factory=dict, init=False)
    _walks: dict[object, list[Var]] = field(default_factory=dict, init=False)
    _assigned: dict[Term, Assigned] = field(default_factory=dict, init=False)

    def over(self, terms: ModelReading) -> Self:
        """A new view, of this model or another."""
        return type(self)(terms, terms.assumptions(), self.is_kernels)

    def for_kernel(self) -> Self:
        """The checker's own view, so that no slip of the search's can be remembered into it."""
        return self if self.is_kernels else self._twin

    @remembered
    def _twin(self) -> Self:
        assumed = self.terms.assumptions()
        return type(self)(self.terms, assumed, True, self.ranges, _shared=self._shared)

    def within(self, ranges: Iterable[Range]) -> Self:
        """The same model, where some further names are known to lie in their sets."""
        if not (ranges := tuple(ranges)):
            return self
        if ranges not in self._views:
            new = {name: of_set(members) for name, members in ranges}
            self._views[ranges] = self._inner(knowing(self.assumed, new), new)
        return self._views[ranges]

    def assuming(self, truth: Expr) -> Self:
        """The same model, where a product of conditions on the symbols is known to hold."""
        return self._inner(self.assumed.assuming(truth), {})

    def _inner(self, assumed: Assumptions, new: Mapping[str, Domain]) -> Self:
        terms, ranges = self.terms.under(assumed), MappingProxyType({**self.ranges, **new})
        return replace(self, terms=terms, assumed=assumed, ranges=ranges, outer=self.outer or self)

    def meeting(self, condition: Term) -> tuple[Self, dict[str, Term]]:
        """The model in which a condition on the symbols holds, and the value that it sets."""
        left, right = condition.children
        if condition.head == "eq" and isinstance(left, Name):
            return self.over(self.terms.setting({left.name: right})), {left.name: right}
        if condition not in (views := (self.outer or self)._views):
            views[condition] = self.over(self.terms.meeting(condition))
        return views[condition], {}

    def meeting_all(self, inequalities: Iterable[Term]) -> Self:
        for inequality in inequalities:
            self = self.meeting(inequality)[0]
        return self

    @property
    def symbols(self) -> Mapping[str, Domain]:
        return self.terms.symbols

    @property
    def choices(self) -> dict[str, Domain]:
        return choices(self.symbols)

    def listed(self, *terms: Term) -> dict[str, tuple[Value, ...]]:
        """The values of those free names of the terms that have few."""
        named = frozenset().union(*(term.names for term in terms))
        return {n: d.values for n, d in self.ranges.items() if n in named and d.values is not None}

    def is_certain(self, event: Term) -> bool:
        """Whether an event about symbols and free names is proved to hold."""

        def holds(cases: Mapping[str, Sequence[Value]]) -> bool:
            truths = (lift(constant(event, known)) for known in assignments(cases))
            return all(equal(truth, S.One, self.assumed) for truth in truths)

        listed = self.listed(event)
        labelled = {name: x for name, x in listed.items() if self.ranges[name].span is None}
        return holds(labelled) or (labelled != listed and holds(listed))

    def has_member(self, members: Term, value: Term) -> bool:
        if isinstance(value, Num | Label) and members.head == "set" and value in members.children:
            return True
        return self.is_certain(call("in", value, members))

    @remembered
    def node(self) -> Callable[[Var], Node]:
        return self.terms.node

    def is_drawn(self, item: Term) -> bool:
        return self.terms.is_drawn(item)

    def domain(self, variable: Var) -> Domain:
        return self._stand_ins.get(variable) or self.terms.domain(variable)

    def values(self, sets: Iterable[Term]) -> Domain:
        """A domain that holds all the sets, which may mention variables."""
        return self.terms.values(sets, self.domain)

    def stand_in(self, statistic: Term, domain: Domain) -> Var:
        """A variable with no draw, that stands for a statistic while an event is read."""
        variable = self._statistics.setdefault(statistic, Var(f"#{len(self._statistics)}"))
        self._stand_ins[variable] = domain
        return variable

    def ancestors(self, variables: Iterable[Var], fixed: Mapping[Term, Term] = {}) -> list[Var]:
        """The variables and all that they depend on, parents first, stopping at those fixed."""
        key = (start := tuple(variables), *fixed.items())
        if key not in self._walks:
            if len(self._walks) > LATEST_WALKS:
                self._walks.clear()
            self._walks[key] = ancestors(self.terms.node, start, fixed)
        return self._walks[key].copy()

    def certain(self, variables: Iterable[Var], fixed: Mapping[Term, Term]) -> dict[Term, Term]:
        """The fixed values, and those of the ancestors that they leave only one value."""
        known, names = dict(fixed), self.terms.point_masses
        for item in self.ancestors(variables, fixed) if names else ():
            if item.name in names and (point := self.node(item).under(known).point(item)):
                known[item] = point
        return known

    def takes(self, variable: Var, value: Term) -> Term:
        """The event that a variable has a value, in the usual short form."""
        if value is value_of(variable):
            return at_own(variable)
        if as_integer(value) in (0, 1) and self.domain(variable).is_binary:
            return variable if as_integer(value) else call("not", variable)
        return call("eq", variable, value)

    def assignments(self, event: Term) -> Assigned:
        """The values that an event gives to drawn variables, and the rest of what it says."""
        if event in self._assigned:
            return self._assigned[event]
        values: dict[Term, Term] = {}
        rest = []
        for part in conjuncts(self.terms.ground(event)):
            pair = as_assignment(part)
            if pair and part.head != "eq" and not self.domain(part.variables[0]).is_binary:
                name = name_of(part.variables[0])
                mend = f"Write {name} = …, or ask for Dist({name}) to see all its values."
                raise InputError(f"{name} is not 0 or 1, so it is not an event", mend)
            if pair is None or pair[0] in values:
                rest.append(part)
            else:
                values[pair[0]] = pair[1]
        return self._assigned.setdefault(event, (values, rest))

    @property
    def propositions(self) -> StatedFacts:
        return self.terms.facts

    @remembered
    def _conditionals(self) -> Conditionals:
        return self._shared.setdefault(self.terms, Conditionals(self.terms))

    def formula(self, term: Term) -> Term | None:
        """P(x = value | parents = values), as the model's own line gives it."""
        return self._conditionals.formula(term)

    def table(self, term: Term) -> Table | None:
        """The same, read from the table of the draw's masses if it has one."""
        return (self.outer or self)._conditionals.table(term)

    def is_conditional(self, term: Term) -> bool:
        return bool(self.table(term) or self.formula(term))

    @remembered
    def written(self) -> Evaluator:
        """Evaluates a term as far as its form allows: a factorial stays a factorial."""
        return Evaluator(unevaluated=True, lookup=self.formula)

    @remembered
    def numbers(self) -> Evaluator:
        """Evaluates a term all the way."""
        return Evaluator(unevaluated=False, lookup=self._quickest)

    def _quickest(self, term: Term) -> Term | None:
        table = self.table(term)
        return table if table is not None and not table.scope else self.formula(term)
