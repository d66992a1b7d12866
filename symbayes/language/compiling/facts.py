"""What facts, `independent` lines and draws say of the probabilities of plain variables.

Lines that share a variable are read together, as one group. A group whose facts are just the tables
of an acyclic graph is read as that graph.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product

from symbayes.kernel.errors import Place, SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.facts.propositions import Constraint, Independence, Open, StatedFacts
from symbayes.kernel.facts.relations import SIGNS, defined, probabilities
from symbayes.kernel.model import domains
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import (
    QUESTIONS,
    Range,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    prob,
    substitute,
)
from symbayes.language.compiling.fact_tables import FactTables, check_after_bar
from symbayes.language.resolution.statements import Fact, Independent, Ranged, Statement

BINARY = domains.listed([1, 0])


class FactLines(StatedFacts):
    """`relations` has every fact, once for each value of its indices, and facts go by its order."""

    _graph: Network  # a view that no one else holds

    def __init__(
        self,
        statements: Sequence[Statement],
        lines: Mapping[str, Sequence[Statement]],
        graph: Network,
    ) -> None:
        self._statements, self._lines, self._graph = statements, lines, graph
        self._ground = graph.terms.ground
        self._drawn = {
            name for name, own in lines.items() if not all(isinstance(line, Ranged) for line in own)
        }
        self.relations = tuple(
            (substitute(line.relation, binding), line.place)
            for line in statements
            if isinstance(line, Fact)
            for binding in self._bindings(line.plates, {}, line.place)
        )
        self.independences = tuple(
            Independence(self._items(line.members, at), self._items(line.given, at), line.place)
            for line in statements
            if isinstance(line, Independent)
            for at in self._bindings(line.plates, {}, line.place)
        )
        self._tables = FactTables(self, self._ground)
        self._are_tables: dict[int, bool] = {}

    @cached_property
    def variables_of(self) -> tuple[tuple[Var, ...], ...]:
        """The variables of each fact."""
        return tuple(self._opened(self._ground(fact)).variables for fact, _ in self.relations)

    def _bindings(
        self, plates: Sequence[Range], known: dict[str, Term], place: Place | None
    ) -> Iterator[dict[str, Term]]:
        if not plates:
            yield known
            return
        name, members = plates[0][0], self._ground(substitute(plates[0][1], known))
        if not is_constant(members):
            raise Unsupported("a fact is stated for a symbolic number of values", place=place)
        for value in constant(members).each():
            yield from self._bindings(plates[1:], {**known, name: as_term(value)}, place)

    def _opened(self, term: Term) -> Term:
        if head(term) in QUESTIONS:
            return call("list", *map(self._ground, term.children))
        return term.map(self._opened)

    def _items(self, terms: Iterable[Term], binding: dict[str, Term]) -> tuple[Term, ...]:
        items: list[Term] = []
        for term in terms:
            named = substitute(term, binding)
            if isinstance(named, Var) and (indexed := self._indexed(named)):
                items += indexed
            else:
                ground = self._ground(named)
                items += ground.children if head(ground) == "list" else [ground]
        return tuple(items)

    def _indexed(self, variable: Var) -> list[Var]:
        """The items of an indexed proposition, if it is named as a whole."""
        if variable.index or variable.name in self._lines:
            return []
        stated = (v for variables in self.variables_of for v in variables)
        return list(dict.fromkeys(v for v in stated if v.name == variable.name and v.index))

    def is_free(self, variable: Var) -> bool:
        """Whether only facts, and no draw or definition, say how the variable is distributed."""
        return variable.name not in self._drawn

    def domain(self, variable: Var) -> Domain:
        """The values of any variable, or of a defined name."""
        if self.is_free(variable):
            ranges = [s.domain for s in self._lines.get(variable.name, ()) if isinstance(s, Ranged)]
            return domains.of_set(self._ground(ranges[0])) if ranges else BINARY
        if (ground := self._ground(variable)) == variable:
            return self._graph.domain(variable)
        return self._graph.values([call("set", ground)])

    def node(self, variable: Var) -> Node | None:
        """The draw that the facts amount to; None for a variable that is really drawn."""
        return self._tables.node(variable) if self.is_free(variable) else None

    def is_likelihood(self, variable: Var) -> bool:
        """Whether its table is given for every value of some variable at once."""
        return variable in self._tables.likelihoods

    @cached_property
    def _subjects(self) -> tuple[tuple[Var, ...], ...]:
        """The variables of each fact, and of each `independent` line."""
        return (*self.variables_of, *(line.variables for line in self.independences))

    def is_named(self, variable: Var) -> bool:
        """Whether a fact or an `independent` line is about it."""
        return any(variable in line for line in self._subjects)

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
    def groups(self) -> tuple[tuple[Var, ...], ...]:
        """The variables that facts and `independent` lines tie together, with their ancestors."""
        return _components(map(self.with_causes, self._subjects))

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

    def _upstream(self, variable: Var) -> set[Var]:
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
        if group not in self._are_tables:
            self._are_tables[group] = self._is_table(set(self.groups[group]))
        return self._are_tables[group]

    def _is_table(self, group: set[Var]) -> bool:
        for k, variables in enumerate(self.variables_of):
            if self._tables.rows[k] is None and not group.isdisjoint(variables):
                return False
        try:
            parents = {variable: self._graph.node(variable).parents for variable in group}
            TopologicalSorter(parents).prepare()
        except (Open, CycleError):
            return False
        lines = (line for line in self.independences if not group.isdisjoint(line.variables))
        return all(_is_d_separated(line, parents) for line in lines)

    def independences_among(self, variables: Sequence[Var]) -> Iterator[Independence]:
        """The `independent` lines, and what the draws of these variables say.

        A draw is fresh chance: given the variables that its lines name, it is independent of
        everything but its descendants.
        """
        yield from self.independences
        for node in (self._graph.node(v) for v in variables if not self.is_free(v)):
            others = (v for v in variables if v not in node.parents)
            rest = (v for v in others if self._upstream(v).isdisjoint(node.targets))
            members = call("list", *node.targets), call("list", *rest)
            yield Independence(members, node.parents, None, is_drawn=True)

    def constraints_on(self, variables: Sequence[Var]) -> Iterator[Constraint]:
        """What the facts and the draws say of some variables, to which no other is linked."""
        for fact, own in enumerate(self.variables_of):
            if not set(own).isdisjoint(variables):
                yield from self._constraints(fact)
        yield from (row for v in variables if not self.is_free(v) for row in self._rows(v))

    def _rows(self, variable: Var) -> Iterator[Constraint]:
        """A draw, as P(targets | parents) for all their values."""
        graph, node = self._graph, self._graph.node(variable)
        family = (*node.parents, *node.targets)
        for values in product(*(self.domain(v).values or () for v in family)):
            known: dict[Term, Term] = dict(zip(family, map(as_term, values), strict=True))
            sides = (node.targets, node.parents)
            row = prob(*(both(*(graph.takes(v, known[v]) for v in side)) for side in sides))
            if (formula := graph.formula(row)) is None:
                raise Unsupported(f"the draw of {variable.name} is not a table")
            place = next((case.place for case in node.under(known).cases), None)
            yield Constraint(call("eq", row, formula), place, is_stated=False, is_drawn=True)

    def _constraints(self, fact: int) -> list[Constraint]:
        """A fact as equations and inequalities between the probabilities of particular events."""
        relation, place = self.relations[fact]
        try:
            parts = map(defined, conjuncts(self._ground(defined(relation))))
            return [each for part in parts for each in self._for_each_value(part, fact)]
        except SymbayesError as error:
            error.place = error.place or place
            raise

    def _for_each_value(self, relation: Term, fact: int) -> Iterator[Constraint]:
        """A variable that is alone after the bar, and is no proposition there, takes each value."""
        if head(relation) not in SIGNS:
            raise Unsupported("a fact is neither an equation nor an inequality")
        atoms, place = probabilities(relation), self.relations[fact][1]
        outside = set(folded(relation, dict.fromkeys(atoms, call("blank"))).variables)
        parts = (part for atom in atoms for part in conjuncts(atom.children[1]))
        bare = (v for v in parts if isinstance(v, Var) and v in self.variables_of[fact])
        every = [v for v in dict.fromkeys(bare) if v in outside or not self.domain(v).is_binary]
        check_after_bar(outside, every, place)
        if not every:
            yield Constraint(relation, place)
            return
        if len(atoms) > 1:
            raise Unsupported("a fact for every value of a variable relates several probabilities")
        event, given = atoms[0].children
        for values in product(*(self.domain(v).values or () for v in every)):
            known: dict[Term, Term] = dict(zip(every, map(as_term, values), strict=True))
            taken: dict[Term, Term] = {v: self._graph.takes(v, known[v]) for v in every}
            at = (taken.get(part, part) for part in conjuncts(given))
            row = folded(relation, {**known, atoms[0]: prob(event, both(*at))})
            yield Constraint(row, place, is_stated=False)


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


def _components(lines: Iterable[Sequence[Var]]) -> tuple[tuple[Var, ...], ...]:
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
    return tuple(map(tuple, groups.values()))
