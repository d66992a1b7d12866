"""The values that one equation leaves to an unknown probability."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import sympy

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma, Provisos
from symbayes.kernel.errors import require
from symbayes.kernel.facts.knowledge import Knowledge
from symbayes.kernel.facts.relations import SIGNS
from symbayes.kernel.facts.sample_space import Quantity, SampleSpace
from symbayes.kernel.functions import Expr
from symbayes.kernel.rules.facts.deductions import Deduction, lemma_values, nonzero
from symbayes.kernel.rules.facts.instances import Instance
from symbayes.kernel.terms import Term, head


@dataclass(frozen=True)
class ByRoots(Deduction):
    """If p(x) = 0, and f(r) = v at each root r of p that x could be, then f(x) = v.

    The lemmas turn the instance into p, and x is `unknown`. It cannot be a root that breaks an
    inequality of `limits`, or takes the value of a lemma or of one of the `guards` out of [0, 1].
    """

    lemmas: tuple[Lemma, ...]
    unknown: Term
    instance: Instance
    roots: tuple[Expr, ...]
    guards: tuple[Lemma, ...] = ()
    limits: tuple[Term, ...] = ()

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return self.lemmas + self.guards

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        knowledge = self.knowledge(context, before, after, self.instance.relation)
        provisos, space = self.check_roots(knowledge), knowledge.space
        x, gap = space.symbol(self.unknown), space.read(before - after)
        others = [root for root in self.roots if not space.is_zero(at_root(gap, x, root))]
        require(len(others) < len(self.roots), "no root of the equation gives that value")
        is_alone = all(self.rules_out(root, knowledge) for root in others)
        require(is_alone, "another root of the equation is possible, and gives another value")
        return provisos

    def check_roots(self, knowledge: Knowledge) -> list[Term]:
        """That the unknown is one of the roots. Gives the conditions on which it is."""
        space, relation = knowledge.space, self.instance.relation
        within = self.instance.check(knowledge)
        require(head(relation) == "eq", "roots are taken of an inequality")
        require(head(self.unknown) == "P", "the unknown is not a probability")
        x, given = space.symbol(self.unknown), space.quantity(self.unknown).given
        is_defined = knowledge.is_possible(within) and knowledge.is_possible(given)
        require(is_defined, "a condition in the equation may be impossible")
        top = numerator(knowledge.polynomial(relation).xreplace(lemma_values(self.lemmas, space)))
        is_single = x.is_Symbol and set(space.unknowns(top)) <= {x} and top.is_polynomial(x)
        require(is_single, "the equation is not a polynomial in the one unknown")
        stated = {fact.relation for fact in knowledge.constraints if fact.is_stated}
        require(stated.issuperset(self.limits), "a root is ruled out by what is not a fact")
        polynomial = sympy.Poly(top, x)
        provisos = nonzero(polynomial.LC(), knowledge)
        require(_has_just(polynomial, self.roots, space), "those are not the equation's roots")
        return provisos

    def rules_out(self, root: Expr, knowledge: Knowledge) -> bool:
        space = knowledge.space
        x, values = space.symbol(self.unknown), lemma_values(self.uses, space)
        known = [(self.unknown, x), *((y.goal, space.read(y.value)) for y in self.uses)]
        at = ((space.quantity(term), at_root(value, x, root)) for term, value in known)
        is_outside = any(is_out_of_range(knowledge, quantity, value) for quantity, value in at)
        return is_outside or broken(knowledge, self.limits, values, x, root) is not None


def numerator(formula: Expr) -> Expr:
    return sympy.numer(sympy.together(sympy.cancel(formula))).expand()


def _has_just(polynomial: sympy.Poly, roots: tuple[Expr, ...], space: SampleSpace) -> bool:
    """Whether these are roots, and it has no other in [0, 1].

    Sturm's theorem counts those of a rational polynomial. Any other has to be their product.
    """
    top, x, assumed = polynomial.as_expr(), polynomial.gen, space.assumed
    if not all(c.is_Rational for c in polynomial.coeffs()):
        product = polynomial.LC() * sympy.Mul(*(x - root for root in roots))
        return space.is_zero(sympy.expand(top - product))
    inside = [r for r in roots if assumed.nonnegative(r) and assumed.nonnegative(1 - r)]
    return (
        all(space.is_zero(at_root(top, x, root)) for root in roots)
        and all(assumed.nonzero(a - b) for a, b in combinations(inside, 2))
        and len(inside) == polynomial.count_roots(0, 1)
    )


def at_root(formula: Expr, x: Expr, root: Expr) -> Expr:
    value = formula.xreplace({x: root})
    if value.is_Atom:
        return value
    return sympy.cancel(value) if value.free_symbols else sympy.expand(sympy.radsimp(value))


def is_out_of_range(knowledge: Knowledge, quantity: Quantity, value: Expr) -> bool:
    """Whether a probability is shown to be unable to have this value."""
    if not knowledge.is_possible(quantity.given):
        return False
    return is_undefined(value) or any(
        knowledge.space.assumed.signs(part) <= ({-1, 0} if knowledge.is_possible(mask) else {-1})
        for part, mask in ((value, quantity.joint), (1 - value, quantity.given ^ quantity.joint))
    )


def broken(
    knowledge: Knowledge, limits: Iterable[Term], values: Mapping[Expr, Expr], x: Expr, root: Expr
) -> Term | None:
    """An inequality that fails at the root. The values are those of probabilities, in x."""
    for limit in limits:
        gap = at_root(knowledge.polynomial(limit).xreplace(values), x, root)
        if not is_undefined(gap) and knowledge.space.assumed.signs(gap).isdisjoint(
            SIGNS[head(limit)]
        ):
            return limit
    return None
