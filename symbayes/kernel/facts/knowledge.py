"""All that a model says of one joint table: relations between probabilities, and independence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import S

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term, assignments
from symbayes.kernel.facts.independence import Separation, separations
from symbayes.kernel.facts.propositions import Constraint as Constraint
from symbayes.kernel.facts.relations import SIGNS as SIGNS
from symbayes.kernel.facts.sample_space import Quantity, SampleSpace, defined, probabilities
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import Term, Var, both, call, head, prob

Form = dict[int, Expr]  # a linear form: the coefficient of the probability of each event


def knowledge_of(network: Network, *terms: Term) -> Knowledge:
    """What bears on the probabilities in these terms."""
    events = (e for term in terms for p in probabilities(defined(term)) for e in p.children)
    named = (v for event in events for v in network.terms.ground(event).variables)
    variables = network.propositions.linked(named)
    known = network.propositions.remembered
    if variables not in known:
        space = SampleSpace(network, variables)
        known[variables] = Knowledge(space, tuple(_constraints(space)), tuple(separations(space)))
    found = known[variables]
    assert isinstance(found, Knowledge)
    return found


def _constraints(space: SampleSpace) -> Iterator[Constraint]:
    network = space.network
    for k in range(len(network.propositions.relations)):
        if any(v in space.axes for v in network.propositions.variables_of[k]):
            yield from network.propositions.facts.constraints(k)
    for variable in space.axes:
        assert isinstance(variable, Var)
        if not network.propositions.is_free(variable):
            node = network.node(variable)
            for known in _settings(space, (*node.parents, *node.targets)):
                event, given = (
                    both(*(network.takes(v, known[v]) for v in side))
                    for side in (node.targets, node.parents)
                )
                formula = network.formula(prob(event, given))
                if formula is None:
                    raise Unsupported(f"the draw of {variable.name} is not a table")
                value = space.write(network.numbers.expression(formula))
                relation = call("eq", prob(event, given), value)
                place = next((case.place for case in node.under(known).cases), None)
                yield Constraint(relation, place, is_stated=False, is_drawn=True)


def _is_zero(number: Expr) -> bool:
    return bool(number == 0 if number.is_Rational else sympy.expand(number) == 0)


def _settings(space: SampleSpace, variables: Sequence[Var]) -> Iterator[dict[Term, Term]]:
    for known in assignments({str(k): tuple(space.axes[v]) for k, v in enumerate(variables)}):
        yield {v: as_term(known[str(k)]) for k, v in enumerate(variables)}


@dataclass(frozen=True, eq=False)
class Knowledge:
    space: SampleSpace
    constraints: tuple[Constraint, ...]
    separations: tuple[Separation, ...]

    def keeping(self, items: Iterable[Constraint | Separation]) -> Knowledge:
        items = list(items)
        return replace(
            self,
            constraints=tuple(x for x in items if isinstance(x, Constraint)),
            separations=tuple(x for x in items if isinstance(x, Separation)),
        )

    @cached_property
    def possible(self) -> tuple[int, ...]:
        """The events that the facts take to have positive probability: conditions and divisors."""
        found, space = [self.space.all], self.space
        for fact in self.constraints:
            if fact.is_stated:
                found += [space.quantity(p).given for p in probabilities(fact.relation)]
                for side in fact.relation.children:
                    found += self.divisors(side)
        return tuple(dict.fromkeys(found))

    def divisors(self, term: Term) -> list[int]:
        bottom = sympy.denom(self.space.read(term))
        bases = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(bottom))
        return [self.space.quantities[x].joint for x in bases if x in self.space.quantities]

    def is_possible(self, mask: int) -> bool:
        return any(event & mask == event for event in self.possible)

    def is_independent(self, a: int, b: int, given: int) -> bool:
        return any(each.separates(a, b, given) for each in self.separations)

    @cached_property
    def _polynomials(self) -> dict[Term, Expr]:
        return {}

    def polynomial(self, relation: Term) -> Expr:
        """What a relation says is zero, or positive, or not negative, with fractions cleared."""
        if relation not in self._polynomials:
            self._polynomials[relation] = self._polynomial(relation)
        return self._polynomials[relation]

    def _polynomial(self, relation: Term) -> Expr:
        left, right = map(self.space.read, relation.children)
        found = right - left if head(relation) in ("le", "lt") else left - right
        if is_undefined(found):
            raise InputError("a fact divides by zero")
        unknowns = self.space.unknowns(found)
        if not unknowns or found.is_polynomial(*unknowns):
            return found
        top, bottom = sympy.fraction(sympy.together(found))
        if not (top.is_polynomial(*unknowns) and bottom.is_polynomial(*unknowns)):
            raise Unsupported("a fact is not a ratio of polynomials in its probabilities")
        positive = self.space.network.assumed.positive
        if head(relation) != "eq" and not all(
            map(positive, sympy.Poly(bottom, *unknowns).coeffs())
        ):
            raise Unsupported("an inequality divides by something that may take either sign")
        return top

    def monomials(self, polynomial: Expr) -> list[tuple[Expr, list[Expr]]]:
        """Each coefficient, with the probabilities that it multiplies."""
        unknowns, found = self.space.unknowns(polynomial), dict[Expr, Expr]()
        if not unknowns:
            return [(polynomial, [])]
        parts = sympy.Add.make_args(polynomial)
        is_flat = all(part.as_coeff_Mul()[1].is_Atom for part in parts)
        for part in parts if is_flat else sympy.Add.make_args(sympy.expand(polynomial)):
            factor, core = part.as_independent(*unknowns, as_Add=False)
            found[core] = found.get(core, S.Zero) + factor
        return [
            (factor, [x for x in unknowns for _ in range(core.as_powers_dict().get(x, 0))])
            for core, factor in found.items()
        ]

    def linear(self, polynomial: Expr, known: Mapping[Quantity, Expr] = {}) -> Form | None:
        """A positive multiple of the polynomial, as a linear form, once the known is put in."""
        space = self.space
        own = {x: space.quantities[x] for x in space.unknowns(polynomial)}
        values = {x: known[q] for x, q in own.items() if q in known}
        parts = self.monomials(sympy.Add(polynomial.xreplace(values)))
        if any(len(xs) > 1 for _, xs in parts):
            return None
        conditions = {own[x].given for _, xs in parts for x in xs}
        base = min(conditions) if len(conditions) == 1 else space.all
        form: Form = {}
        for factor, xs in parts:
            joint, given = own[xs[0]] if xs else (base, base)
            scale = S.One if given == base else known.get(Quantity(given, space.all), S.Zero)
            if scale == 0:
                return None
            form[joint] = form.get(joint, S.Zero) + factor / scale
        return form

    def allows(self, table: Sequence[Expr]) -> bool:
        """Whether a joint table of numbers satisfies everything."""
        space = self.space
        if len(table) != space.size or not _is_zero(sum(table) - 1) or any(x < 0 for x in table):
            return False
        for fact in self.constraints:
            conditions = (space.quantity(p).given for p in probabilities(fact.relation))
            if fact.is_stated or all(space.mass(table, given) for given in conditions):
                if not self.holds(fact.relation, table):
                    return False
        return all(
            _is_zero(
                space.mass(table, a & b) * space.mass(table, c)
                - space.mass(table, a) * space.mass(table, b)
            )
            for each in self.separations
            for a, b, c in each.equations()
        )

    def holds(self, relation: Term, table: Sequence[Expr]) -> bool | None:
        """None if a side is not defined in the table."""
        left, right = (self.space.evaluate(side, table) for side in relation.children)
        if is_undefined(left) or is_undefined(right):
            return None
        excess = right - left if head(relation) in ("le", "lt") else left - right
        signs = self.space.network.assumed.signs(excess)
        return signs <= SIGNS[head(relation)] if len(signs) == 1 else None
