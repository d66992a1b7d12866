"""Facts and `independent` lines, read as relations between the probabilities of plain variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product

from symbayes.kernel.errors import Place, SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.facts.propositions import Constraint, Independence
from symbayes.kernel.facts.relations import SIGNS, defined, probabilities
from symbayes.kernel.model import domains
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.graph import Graph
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


class FactLines:
    """`relations` has every fact, once for each value of its indices, and facts go by its order."""

    def __init__(
        self,
        statements: Sequence[Statement],
        lines: Mapping[str, Sequence[Statement]],
        graph: Graph,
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

    def is_row(self, fact: int) -> bool:
        """Whether it has the form P(variable = value | ...) = a formula."""
        return self._tables.rows[fact] is not None

    def is_likelihood(self, variable: Var) -> bool:
        """Whether its table is given for every value of some variable at once."""
        return variable in self._tables.likelihoods

    def constraints(self, fact: int) -> list[Constraint]:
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
