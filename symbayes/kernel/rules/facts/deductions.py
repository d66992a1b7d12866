"""Steps from stated facts.

A lemma P(A | B) = v is taken to say only that P(A, B) = v P(B), so it says nothing where B is
impossible. Its value may be a formula in one unknown probability.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import sympy
from sympy import S

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma, Provisos, Rule
from symbayes.kernel.errors import Unsupported, require
from symbayes.kernel.evaluation.quoting import Quoter
from symbayes.kernel.facts.knowledge import Knowledge, knowledge_of
from symbayes.kernel.facts.relations import SIGNS, defined, probabilities
from symbayes.kernel.facts.sample_space import Quantity, SampleSpace
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.instances import Instance
from symbayes.kernel.terms import ZERO, Name, Term, call, head, replace


def is_evident(network: Network, probability: Term) -> bool:
    """Whether the facts themselves take an event to be possible."""
    try:
        knowledge = knowledge_of(network, probability)
        return knowledge.is_possible(knowledge.space.quantity(probability).joint)
    except Unsupported:
        return False


def lemma_values(lemmas: Iterable[Lemma], space: SampleSpace) -> dict[Expr, Expr]:
    """What the lemmas give to the symbols of their probabilities."""
    found = {}
    for lemma in lemmas:
        require(head(lemma.goal) == "P", "a lemma about the facts is not of a probability")
        require(not lemma.ranges, "a lemma about the facts has names of its own")
        found[space.symbol(lemma.goal)] = space.read(lemma.value)
    return {x: value for x, value in found.items() if x.is_Symbol}


def nonzero(divisor: Expr, knowledge: Knowledge) -> list[Term]:
    """The conditions for dividing: that each factor which may be zero is not."""
    space, found = knowledge.space, list[Term]()
    require(not space.is_zero(divisor) and not is_undefined(divisor), "the divisor is zero")
    if space.assumed.nonzero(divisor):
        return found
    for factor in sympy.Mul.make_args(sympy.factor(sympy.numer(sympy.together(divisor)))):
        base = factor.as_base_exp()[0]
        quantity = space.quantities.get(base)
        if not (
            space.assumed.nonzero(base) or (quantity and knowledge.is_possible(quantity.joint))
        ):
            term = Quoter(tuple(space.network.symbols))(base)
            term = replace(term, {Name(x.name): p for x, p in space.terms.items()})
            found.append(call("ne", term, ZERO))
    return found


class Deduction(Rule):
    """A step from stated facts, by way of `lemmas` that give the values of some probabilities."""

    lemmas: tuple[Lemma, ...]

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return self.lemmas

    def knowledge(self, context: Context, before: Term, after: Term, *terms: Term) -> Knowledge:
        """What bears on the step. What may be undefined after it needs a symbol of its own.

        For otherwise a later step could give two values to one such probability.
        """
        cited = (term for lemma in self.uses for term in (lemma.goal, lemma.value))
        knowledge = knowledge_of(context.model, before, after, *terms, *cited)
        written = map(knowledge.space.quantity, probabilities(defined(after)))
        doubtful = [q for q in written if not knowledge.is_possible(q.given)]
        symbols = {q for q in doubtful if not q.is_trivial and defined(after) == after}
        is_plain = len(symbols) == len(doubtful)
        require(is_plain, "a probability that may be undefined is written so that it cancels")
        return knowledge


@dataclass(frozen=True)
class Put(Deduction):
    """A formula keeps its value when those of its probabilities are put in.

    They are never taken out: every number is a value of P(A | B) where B is impossible.
    """

    lemmas: tuple[Lemma, ...]

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        space = self.knowledge(context, before, after).space
        gap = space.read(before, lemma_values(self.lemmas, space)) - space.read(after)
        require(space.is_zero(gap), "the values that are put in give something else")
        return None


@dataclass(frozen=True)
class Rearranged(Deduction):
    """If an instance says that d x = n, and d is not zero, then x = n / d.

    The lemmas give the values of the probabilities in d and n, in terms of at most one unknown.
    """

    lemmas: tuple[Lemma, ...]
    instance: Instance

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        kind, relation = self.instance.kind, self.instance.relation
        knowledge = self.knowledge(context, before, after, relation)
        space, within = knowledge.space, self.instance.check(knowledge)
        require(head(relation) == "eq", "an inequality is solved as if it were an equation")
        require(head(before) == "P", "an equation is solved for what is not a probability")
        x, given = space.symbol(before), space.quantity(before).given
        divisor, dividend = isolated(knowledge.polynomial(relation), x)
        is_solved = space.is_zero(space.read(after) * divisor - dividend)
        require(is_solved, "the equation gives another formula for that probability")
        if kind == "independence" and given != within:
            require(knowledge.is_possible(within), "the further condition may be impossible")
        values = lemma_values(self.lemmas, space)
        top, bottom = dividend.xreplace(values), divisor.xreplace(values)
        left = (space.quantities[y] for y in space.unknowns(top) + space.unknowns(bottom))
        require(all(knowledge.is_possible(q.given) for q in left), "an unknown may be undefined")
        if not space.unknowns(bottom) or space.is_zero(bottom):
            return nonzero(bottom, knowledge)
        factors = [space.quantities.get(f) for f in sympy.Mul.make_args(divisor) if not f.is_number]
        if kind in ("product", "bayes") and factors == [(given, within)]:
            # Where this divisor is zero, the condition is impossible, and the lemma says nothing.
            if not space.unknowns(value := sympy.cancel(top / bottom)):
                return nonzero(sympy.denom(value), knowledge)
        is_positive = all(q and knowledge.is_possible(q.joint) for q in factors)
        is_safe = is_positive or (knowledge.is_possible(within) and _are_coprime(top, bottom))
        require(is_safe, "the divisor may be zero for some value of the unknown")
        return None


def isolated(polynomial: Expr, x: Expr) -> tuple[Expr, Expr]:
    """The d and n with which the polynomial is d x - n."""
    divisor = polynomial.diff(x) if x.is_Symbol else S.Zero
    require(divisor != 0 and not divisor.has(x), "the equation is not linear in that probability")
    return divisor, -polynomial.xreplace({x: S.Zero})


def _are_coprime(top: Expr, bottom: Expr) -> bool:
    """Then they have no common root, so d x = n keeps d from zero."""
    top, bottom = (sympy.numer(sympy.cancel(part)) for part in (top, bottom))
    if len((top * bottom).free_symbols) == 1:
        return bool(sympy.gcd(top, bottom, extension=True).is_number)
    return bool(top.is_Rational and top != 0)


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
        if any(is_out_of_range(knowledge, space.quantity(p), f, x, root) for p, f in known):
            return True
        return any(is_broken(knowledge, limit, values, x, root) for limit in self.limits)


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


def is_out_of_range(knowledge: Knowledge, q: Quantity, formula: Expr, x: Expr, root: Expr) -> bool:
    """Whether a probability is shown to be unable to have the formula's value at the root."""
    if not knowledge.is_possible(q.given):
        return False
    assumed, value = knowledge.space.assumed, at_root(formula, x, root)
    if is_undefined(value):  # a pole rules the root out, but 0/0 says nothing
        top, bottom = (at_root(part, x, root) for part in formula.as_numer_denom())
        return bottom == 0 and assumed.nonzero(top)
    return any(
        assumed.signs(part) <= ({-1, 0} if knowledge.is_possible(mask) else {-1})
        for part, mask in ((value, q.joint), (1 - value, q.given ^ q.joint))
    )


def is_broken(
    knowledge: Knowledge, limit: Term, values: Mapping[Expr, Expr], x: Expr, root: Expr
) -> bool:
    """Whether an inequality fails at the root. The values are those of probabilities, in x."""
    gap = at_root(knowledge.polynomial(limit).xreplace(values), x, root)
    return not is_undefined(gap) and knowledge.space.assumed.signs(gap).isdisjoint(
        SIGNS[head(limit)]
    )
