"""All that a model says of one joint table: relations between probabilities, and independence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product

import sympy
from sympy import S

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.facts.independence import Separation, separations
from symbayes.kernel.facts.propositions import Constraint
from symbayes.kernel.facts.relations import SIGNS, defined, excess, probabilities
from symbayes.kernel.facts.sample_space import Quantity, SampleSpace
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import Term, Var, both, call, head, prob

Form = dict[int, Expr]  # a linear form: the coefficient of the probability of each event


def knowledge_of(network: Network, *terms: Term) -> Knowledge:
    """What bears on the probabilities in these terms."""
    events = (e for term in terms for p in probabilities(defined(term)) for e in p.children)
    named = (v for event in events for v in network.terms.ground(event).variables)
    return _knowledge_over(network, network.propositions.linked(named))


@lru_cache(maxsize=32)
def _knowledge_over(network: Network, variables: tuple[Var, ...]) -> Knowledge:
    space, propositions = SampleSpace(network, variables), network.propositions
    found: list[Constraint] = []
    for k, own in enumerate(propositions.variables_of):
        if any(v in space.axes for v in own):
            found += propositions.facts.constraints(k)
    found += (row for v in variables if not propositions.is_free(v) for row in _rows(space, v))
    return Knowledge(space, tuple(found), tuple(separations(space)))


def _rows(space: SampleSpace, variable: Var) -> Iterator[Constraint]:
    """A draw, as P(targets | parents) for all their values."""
    network, node = space.network, space.network.node(variable)
    family = (*node.parents, *node.targets)
    for values in product(*(space.axes[v] for v in family)):
        known: dict[Term, Term] = dict(zip(family, map(as_term, values), strict=True))
        sides = (node.targets, node.parents)
        row = prob(*(both(*(network.takes(v, known[v]) for v in side)) for side in sides))
        if (formula := network.formula(row)) is None:
            raise Unsupported(f"the draw of {variable.name} is not a table")
        place = next((case.place for case in node.under(known).cases), None)
        yield Constraint(call("eq", row, formula), place, is_stated=False, is_drawn=True)


@dataclass(frozen=True, eq=False)
class Knowledge:
    space: SampleSpace
    constraints: tuple[Constraint, ...]
    separations: tuple[Separation, ...]
    _polynomials: dict[Term, Expr] = field(default_factory=dict, repr=False)

    @cached_property
    def possible(self) -> tuple[int, ...]:
        """The events that the facts take to have positive probability: conditions and divisors."""
        found, space = [self.space.all], self.space
        for relation in (fact.relation for fact in self.constraints if fact.is_stated):
            found += [space.quantity(p).given for p in probabilities(relation)]
            for side in relation.children:
                divisors = sympy.denom(space.read(side)).as_powers_dict()
                found += [space.quantities[x].joint for x in divisors if x in space.quantities]
        return tuple(dict.fromkeys(found))

    def is_possible(self, mask: int) -> bool:
        return any(event & mask == event for event in self.possible)

    def is_independent(self, a: int, b: int, given: int) -> bool:
        return any(each.separates(a, b, given) for each in self.separations)

    def polynomial(self, relation: Term) -> Expr:
        """What a relation says is zero, or positive, or not negative, with fractions cleared."""
        if relation not in self._polynomials:
            self._polynomials[relation] = self._cleared(relation)
        return self._polynomials[relation]

    def _cleared(self, relation: Term) -> Expr:
        found = self.space.read(excess(relation))
        if is_undefined(found):
            raise InputError("a fact divides by zero")
        unknowns = self.space.unknowns(found)
        if not unknowns or found.is_polynomial(*unknowns):
            return found
        top, bottom = sympy.fraction(sympy.together(found))
        if not (top.is_polynomial(*unknowns) and bottom.is_polynomial(*unknowns)):
            raise Unsupported("a fact is not a ratio of polynomials in its probabilities")
        coefficients = self.monomials(bottom).values()
        if head(relation) != "eq" and not all(map(self.space.assumed.positive, coefficients)):
            raise Unsupported("an inequality divides by something that may take either sign")
        return top

    def monomials(self, polynomial: Expr) -> dict[Expr, Expr]:
        """Each product of probabilities, or 1, with its coefficient."""
        unknowns, found = self.space.unknowns(polynomial), dict[Expr, Expr]()
        if not unknowns:
            return {S.One: polynomial}
        for part in sympy.Add.make_args(sympy.expand(polynomial)):
            factor, core = part.as_independent(*unknowns, as_Add=False)
            found[core] = found.get(core, S.Zero) + factor
        return found

    def linear(self, polynomial: Expr, known: Mapping[Quantity, Expr] = {}) -> Form | None:
        """A positive multiple of the polynomial, as a linear form, once the known is put in.

        One condition is multiplied out. Several are divided by their known probabilities.
        """
        space = self.space
        own = {x: space.quantities[x] for x in space.unknowns(polynomial)}
        parts = self.monomials(
            polynomial.xreplace({x: known[own[x]] for x in own if own[x] in known})
        )
        if not parts.keys() <= {S.One, *own}:
            return None
        conditions = {own[x].given for x in parts if x in own}
        base = min(conditions) if len(conditions) == 1 else space.all
        form: Form = {}
        for x, factor in parts.items():
            joint, given = own.get(x, (base, base))
            scale = S.One if given == base else known.get(Quantity(given, space.all), S.Zero)
            if scale == 0:
                return None
            form[joint] = form.get(joint, S.Zero) + factor / scale
        return form

    def allows(self, table: Sequence[Expr]) -> bool:
        """Whether a joint table is shown to satisfy everything, for all values of its symbols."""
        space, assumed = self.space, self.space.assumed
        return (
            len(table) == space.size
            and all(x.is_Rational or assumed.nonzero(x.as_numer_denom()[1]) for x in table)
            and all(map(assumed.nonnegative, table))
            and space.is_zero(sum(table) - 1)
            and all(self._meets(fact, table) for fact in self.constraints)
            and all(assumed.positive(space.mass(table, event)) for event in self.possible)
            and all(each.holds_in(space, table) for each in self.separations)
        )

    def _meets(self, fact: Constraint, table: Sequence[Expr]) -> bool:
        space = self.space
        conditions = (space.quantity(p).given for p in probabilities(fact.relation))
        if not fact.is_stated and any(space.is_zero(space.mass(table, c)) for c in conditions):
            return True
        return self.holds(fact.relation, table) is True

    def holds(self, relation: Term, table: Sequence[Expr]) -> bool | None:
        """None if it is not defined in the table, or is not decided."""
        gap, wanted = self.space.evaluate(excess(relation), table), SIGNS[head(relation)]
        if is_undefined(gap):
            return None
        signs = frozenset([0]) if self.space.is_zero(gap) else self.space.assumed.signs(gap)
        if signs <= wanted:
            return True
        return False if signs.isdisjoint(wanted) else None
