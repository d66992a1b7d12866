"""A model as a network of draws: what each variable depends on, and with what density."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace as changed
from functools import cached_property, reduce

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import POSITIVE, Assumptions
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Members, Value, assignments, lift
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.facts.propositions import Open, Propositions
from symbayes.kernel.functions import Expr
from symbayes.kernel.model import domains, laws
from symbayes.kernel.model.ancestors import Ancestors
from symbayes.kernel.model.densities import WIDTH, conditional
from symbayes.kernel.model.factors import Factors
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.names import at_own, name_of, split_target, value_of
from symbayes.kernel.model.nodes import Domain, Node, as_assignment
from symbayes.kernel.model.tables import Tables
from symbayes.kernel.terms import (
    COMPARISONS,
    FALSE,
    Label,
    Name,
    Num,
    Over,
    Range,
    Term,
    Var,
    as_integer,
    both,
    call,
    conjuncts,
    fresh,
    head,
    walk,
)
from symbayes.language.compiling.draws import Draws
from symbayes.language.compiling.facts import FactLines
from symbayes.language.compiling.settings import with_values
from symbayes.language.compiling.unfold import VECTORS, Unfolder
from symbayes.language.resolution.statements import Assume, Draw, Implied, Ranged, Statement, Symbol
from symbayes.solvers.forms.writer import Style


class Network:
    """The meaning of resolved statements. The engine and the checker both take it on trust."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = tuple(statements)
        self.settings: Mapping[str, Term] = {}  # the values that `setting` has put in
        self.terms = Unfolder(self.statements)
        self.symbols: dict[str, Domain] = {}  # those that are not indexed
        self.ranges: dict[str, Domain] = {}  # of the further names that `within` adds
        self.constants: dict[Draw, str] = {}  # a name for the total weight of each Proportional
        self.assumed = self.terms.assumed = self._declared_assumptions()
        self.terms = self.terms.under(self.assumed)
        self.terms.values = lambda term: self.values([call("set", term)]).values
        self.risky: frozenset[str] | None = None  # the names whose lines may be undefined
        # The checks that were too long to make in advance, under the names that they concern.
        self.deferred: list[tuple[str, Callable[[], None]]] = []
        draws = [line for line in self.statements if isinstance(line, Draw)]
        self._has_points = any(line.distribution.head == "Exactly" for line in draws)
        self.has_joint_draws = any(
            len(line.targets) > 1 or line.distribution.head in VECTORS for line in draws
        )
        self.has_thresholds = any(line.case.has(*COMPARISONS, "in") for line in draws)
        self._meeting: dict[Term, Network] = {}
        self._draws = Draws()
        self._nodes: dict[Var, Node] = {}
        self._domains: dict[Var, Domain] = {}
        self._stand_ins: dict[Var, Domain] = {}
        self._ancestors = Ancestors(self.node, {})
        self._start()
        self.tables, self.factors = Tables(self), Factors(self)
        self.propositions = Propositions(self, FactLines(self))

    def _start(self) -> None:
        """What is remembered here depends on the facts."""
        self._typical: dict[Var, Node] = {}  # the draws with a symbolic index
        self.proved: dict[Term, bool] = {}  # requirements on parameters that hold in any case
        self.sound: set[Hashable] = set()  # the kinds of draw in which no fault can arise
        self.observed: dict[Hashable, Term | None] = {}  # the formulas for observed items
        self._formulas: dict[Term, Term | None] = {}
        self._ancestors = Ancestors(self.node, self._ancestors.short)
        self._inner: dict[tuple[Range, ...], Network] = {}
        self._assignments: dict[Term, tuple[Mapping[Term, Term], Sequence[Term]]] = {}
        self.written = Evaluator(unevaluated=True, lookup=self.formula)
        self.numbers = Evaluator(unevaluated=False, lookup=self._quickest)

    def within(self, ranges: Iterable[Range]) -> Network:
        """The same network, where some further names are known to lie in their sets."""
        ranges = tuple(ranges)
        if not ranges:
            return self
        if ranges not in self._inner:
            inner = copy(self)
            new = {name: domains.of_set(members) for name, members in ranges}
            inner.ranges, inner.assumed = self.ranges | new, domains.knowing(self.assumed, new)
            inner.terms = self.terms.under(inner.assumed)
            inner._start()
            self._inner[ranges] = inner
        return self._inner[ranges]

    def assuming(self, truth: Expr) -> Network:
        """The same network, where a product of conditions on the symbols is known to hold."""
        inner = copy(self)
        inner.assumed = self.assumed.assuming(truth)
        inner.terms = self.terms.under(inner.assumed)
        inner._start()
        return inner

    def setting(self, values: Mapping[str, Term]) -> Network:
        """The network in which some symbols or constants have these values."""
        if not values:
            return self
        network = Network(with_values(self.statements, values))
        network.settings = {**self.settings, **values}
        return network

    def adding(self, implied: Sequence[Implied]) -> Network:
        """The same model, in which what its facts imply is known."""
        return self.restated([*self.statements, *implied]) if implied else self

    def restated(self, statements: Sequence[Statement]) -> Network:
        """The same model in other lines: it keeps its settings, and the checks that it is owed."""
        network = Network(statements)
        network.settings, network.deferred = self.settings, self.deferred
        return network

    def meeting(self, condition: Term) -> tuple[Network, dict[str, Term]]:
        """The network in which a condition on the symbols holds, and the value that it sets."""
        left, right = condition.children
        if head(condition) == "eq" and isinstance(left, Name):
            network = self.setting({left.name: right})
            network.deferred = self.deferred
            return network, {left.name: right}
        if condition not in self._meeting:
            self._meeting[condition] = self.restated([*self.statements, Assume(condition)])
        return self._meeting[condition], {}

    def meeting_all(self, inequalities: Iterable[Term]) -> Network:
        return reduce(lambda network, each: network.meeting(each)[0], inequalities, self)

    def _declared_assumptions(self) -> Assumptions:
        assumed, items = Assumptions(), {}
        for line in self.statements:
            if not isinstance(line, Symbol):
                continue
            name, index = split_target(line.target)
            members: Members = constant(self.terms.ground(line.domain))
            if index and (members.span is None or members.without):
                members = Members(span=domains.of_set(self.terms.ground(line.domain)).span)
            if index and members.span is not None:
                indices = tuple(map(constant.expression, index))
                items[sympy.Symbol(name)] = (indices, members.span)
            elif index:
                raise Unsupported("an indexed symbol must range over numbers", place=line.place)
            else:
                if members.without and members.count() is None:
                    mend = f"Give it the whole range, and add a line such as `assume {name} != 0`."
                    raise Unsupported(f"the range of {name} has gaps", mend, line.place)
                self.symbols[name] = domains.of_set(self.terms.ground(line.domain))
                own = domains.knowing(Assumptions(), {name: self.symbols[name]})
                if self.symbols[name].values == () or not own.bounds(sympy.Symbol(name)).signs():
                    raise InputError(f"the range of {name} is empty", place=line.place)
                assumed = Assumptions(
                    assumed.constraints + own.constraints, assumed.integers | own.integers
                )
        assumed = changed(assumed, items=items)
        for line in self.statements:
            if isinstance(line, Assume):
                relation = Over("all", line.plates, line.relation) if line.plates else line.relation
                self.terms = self.terms.under(assumed)
                truth = constant.expression(self._beyond_lists(self.terms.ground(relation)))
                assumed = assumed.assuming(truth)
                if truth == 0 or any(not assumed.bounds(e).signs() for e, _ in assumed.constraints):
                    subject = "facts" if isinstance(line, Implied) else "assumption"
                    cause = f"the {subject} cannot hold, with the values and ranges given"
                    raise InputError(cause, place=line.place)
            elif isinstance(line, Draw) and head(line.distribution) == "Proportional":
                name = "Z_" + split_target(line.targets[0])[0]
                self.constants[line] = fresh(name, [*self.terms.lines, *self.constants.values()])
                assumed = assumed.given(sympy.Symbol(self.constants[line]), POSITIVE)
        return assumed.given(sympy.Symbol(WIDTH.name), POSITIVE)

    def _beyond_lists(self, relation: Term) -> Term:
        """Strike off the listed values that an assumption rules out. Gives what else it says."""
        rest = []
        for part in conjuncts(relation):
            name = min(part.names, default="")
            values = self.symbols[name].values if part.names == {name} <= {*self.symbols} else None
            kept = [x for x in values or () if constant.truth(part)({name: x}) != 0]
            if values and not kept:
                return FALSE
            if values and len(kept) < len(values):
                self.symbols[name] = domains.listed(kept)
            if not any(isinstance(x, str) for x in values or ()):
                rest.append(part)
        return both(*rest)

    @cached_property
    def style(self) -> Style:
        parts = (t for s in self.statements[:200] for t in vars(s).values() if isinstance(t, Term))
        numerals = (n.text for part in parts for n in walk(part) if isinstance(n, Num))
        return Style(list(self.terms.lines), any("." in text or "%" in text for text in numerals))

    @property
    def choices(self) -> dict[str, Domain]:
        """The symbols whose values are labels: they are gone through, never kept symbolic."""
        return {
            name: domain
            for name, domain in self.symbols.items()
            if domain.values and (domain.span is None)
        }

    def listed(self, *terms: Term) -> dict[str, tuple[Value, ...]]:
        """The values of those free names of the terms that have few."""
        named = frozenset().union(*(term.names for term in terms))
        return {n: d.values for n, d in self.ranges.items() if n in named and d.values is not None}

    def is_certain(self, event: Term) -> bool:
        """Whether an event about symbols and free names is proved to hold."""
        listed = self.listed(event)
        labelled = {
            name: values for name, values in listed.items() if self.ranges[name].span is None
        }
        return any(
            all(
                equal(lift(constant(event, known)), S.One, self.assumed)
                for known in assignments(each)
            )
            for each in ([labelled, listed] if labelled != listed else [listed])
        )

    def has_member(self, members: Term, value: Term) -> bool:
        if isinstance(value, Num | Label) and head(members) == "set" and value in members.children:
            return True
        return self.is_certain(call("in", value, members))

    def is_drawn(self, variable: Term) -> bool:
        """Whether it is one item with a draw of its own, and a fixed index."""
        if variable in self._nodes:
            return True
        if (
            not isinstance(variable, Var)
            or variable.names
            or self.terms.ground(variable) != variable
        ):
            return False
        try:
            return bool(self.node(variable))
        except Open:
            return False

    def node(self, variable: Var) -> Node:
        if variable in self._nodes:
            return self._nodes[variable]
        known = self._typical if variable.names else self._nodes
        if variable not in known:
            node = self.propositions.node(variable) or self._draws.of(self, variable)
            known.update(dict.fromkeys(node.targets, node))
            if variable not in known:
                error = Unsupported if variable.names else InputError  # a list has no typical entry
                raise error(f"there is no {name_of(variable)}", place=node.cases[0].place)
            self._ancestors.note(variable, node)
        return known[variable]

    def ancestors(self, variables: Iterable[Var], fixed: Mapping[Term, Term] = {}) -> list[Var]:
        """The variables and all that they depend on, parents first, stopping at those fixed."""
        return self._ancestors.of(variables, fixed)

    def certain(self, variables: Iterable[Var], fixed: Mapping[Term, Term]) -> dict[Term, Term]:
        """The fixed values, and those of the ancestors that they leave only one value."""
        known = dict(fixed)
        for variable in self.ancestors(variables, fixed) if self._has_points else ():
            node = self.node(variable)
            if node.may_be_certain and (point := node.under(known).point(variable)) is not None:
                known[variable] = point
        return known

    def domain(self, variable: Var) -> Domain:
        if variable in self._domains:
            return self._domains[variable]
        if variable in self._stand_ins:
            return self._stand_ins[variable]
        if self.propositions.is_free(variable):
            return self.propositions.domain(variable)
        if variable.names:
            return self._own(variable)
        node = self.node(variable)
        supports = node.supports_of(variable) if node.targets[1:] else node.pattern.supports
        if any(support.variables for support in supports):
            for ancestor in self.ancestors([variable]):  # in order, so that none recurses far
                if ancestor not in node.targets:
                    self._domains[ancestor] = self._domains.get(ancestor) or self._own(ancestor)
        elif all(map(is_constant, supports)):
            self._domains[variable] = domains.of_sets(supports)
        return self._domains.get(variable) or self._domains.setdefault(
            variable, self._own(variable)
        )

    def stand_in(self, statistic: Term, domain: Domain) -> Var:
        """A variable with no draw, that stands for a statistic while an event is read."""
        variable = Var(f"#{hash(statistic)}")
        self._stand_ins[variable] = domain
        return variable

    def _own(self, variable: Var) -> Domain:
        return self.values(self.node(variable).supports_of(variable))

    def values(self, sets: Iterable[Term]) -> Domain:
        """A domain that holds all the sets, which may mention variables."""
        return domains.union(list(sets), self.domain, self.assumed, self.choices)

    def constant_for(self, total: Term) -> str | None:
        """The name for a Proportional prior's total weight, if the term is one and is constant."""
        if not total.names <= set(self.symbols):
            return None
        name = total.ranges[0][0].rstrip("'").partition("[")[0] if isinstance(total, Over) else ""
        for node in (node for variable, node in self._nodes.items() if variable.name == name):
            for case in node.cases:
                if case.constant and laws.normaliser(case.law, node.targets) == total:
                    return case.constant
        return None

    def ranged(self, name: str) -> Term | None:
        """The set of a variable that was given a range and no distribution."""
        lines = [line for line in self.terms.lines.get(name, ()) if isinstance(line, Ranged)]
        return self.terms.ground(lines[0].domain) if lines else None

    def takes(self, variable: Var, value: Term) -> Term:
        """The event that a variable has a value, in the usual short form."""
        if value is value_of(variable):
            return at_own(variable)
        if as_integer(value) in (0, 1) and self.domain(variable).is_binary:
            return variable if as_integer(value) else call("not", variable)
        return call("eq", variable, value)

    def assignments(self, event: Term) -> tuple[Mapping[Term, Term], Sequence[Term]]:
        """The values that an event gives to drawn variables, and the rest of what it says."""
        if (found := self._assignments.get(event)) is None:
            found = self._assignments[event] = self._assigned(event)
        return found

    def _assigned(self, event: Term) -> tuple[Mapping[Term, Term], Sequence[Term]]:
        values: dict[Term, Term] = {}
        rest = []
        for part in conjuncts(self.terms.ground(event)):
            pair = as_assignment(part)
            if (
                pair is not None
                and head(part) != "eq"
                and not self.domain(_variable(pair)).is_binary
            ):
                name = name_of(_variable(pair))
                raise InputError(
                    f"{name} is not 0 or 1, so it is not an event",
                    f"Write {name} = …, or ask for Dist({name}) to see all its values.",
                )
            if pair is None or pair[0] in values:
                rest.append(part)
            else:
                values[pair[0]] = pair[1]
        return values, rest

    def _quickest(self, term: Term) -> Term | None:
        table = self.tables.conditional(term)
        return table if table is not None and not table.scope else self.formula(term)

    def is_conditional(self, term: Term) -> bool:
        """Whether the model's own line gives this probability."""
        return bool(self.tables.conditional(term) or self.formula(term))

    def formula(self, term: Term) -> Term | None:
        """P(x = value | parents = values), as the model's own line gives it."""
        if head(term) != "P":
            return None
        if term not in self._formulas and (typed := self.tables.entry(term)) is not None:
            self._formulas[term] = typed
        if term not in self._formulas:
            is_plain = all(as_assignment(e) for side in term.children for e in conjuncts(side))
            try:
                self._formulas[term] = conditional(self, *term.children) if is_plain else None
            except Open:
                self._formulas[term] = None
        return self._formulas[term]


def _variable(pair: tuple[Term, Term]) -> Var:
    assert isinstance(pair[0], Var)
    return pair[0]
