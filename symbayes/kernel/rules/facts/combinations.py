"""Facts that are linear in the cells of the joint table, added up; and the verdicts on facts.

A verdict says that the facts leave a question open, bound it, or cannot all hold, and where.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Signs
from symbayes.kernel.algebra.cases import equal, guard
from symbayes.kernel.algebra.inequalities import ANY_SIGN
from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma, Provisos
from symbayes.kernel.errors import reject, require
from symbayes.kernel.facts.knowledge import Form, Knowledge, knowledge_of
from symbayes.kernel.facts.sample_space import Quantity, cells
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.replay import check_lemmas
from symbayes.kernel.rules.facts.deductions import ByRoots, Deduction, lemma_values, nonzero
from symbayes.kernel.rules.facts.instances import Instance
from symbayes.kernel.terms import Term, head


def share(quantity: Quantity, value: Expr, side: int = 1) -> Form:
    """P(A, B) - v P(B), or its negative."""
    form = {quantity.joint: S(side)}
    return form | {quantity.given: form.get(quantity.given, S.Zero) - side * value}


@dataclass(frozen=True)
class Premise:
    """A relation that the lemmas make linear in the joint table. With none, the one lemma."""

    instance: Instance | None
    lemmas: tuple[Lemma, ...] = ()

    @property
    def kind(self) -> str:
        """Whether its form is zero, or else how it is compared with zero."""
        return "eq" if self.instance is None else head(self.instance.relation)

    def form(self, knowledge: Knowledge) -> Form:
        space = knowledge.space
        known = {space.quantities[x]: v for x, v in lemma_values(self.lemmas, space).items()}
        require(not any(map(space.unknowns, known.values())), "a premise has an unknown in it")
        found = None
        within = space.all if self.instance is None else self.instance.check(knowledge)
        match self.instance, self.lemmas:
            case None, [lemma]:
                found = share(space.quantity(lemma.goal), space.read(lemma.value))
            case Instance("fact", relation), _:
                is_defined = knowledge.is_possible(within) or not known
                require(is_defined, "values are put in a row whose condition may be impossible")
                found = knowledge.linear(knowledge.polynomial(relation), known)
            case Instance("independence", relation), [lemma] if relation.children[1] == lemma.goal:
                found = share(space.quantity(relation.children[0]), space.read(lemma.value))
        return found if found is not None else reject("a premise is not linear in the table")


@dataclass(frozen=True)
class Bound:
    """Farkas' lemma: a form that is at least this sum of premises in every cell is not negative."""

    premises: tuple[Premise, ...]
    multipliers: tuple[Expr, ...]

    def check(self, claim: Form, knowledge: Knowledge) -> list[Term]:
        """Gives the conditions on which the claim is not negative."""
        require(len(self.multipliers) == len(self.premises), "each premise has one multiplier")
        space, provisos = knowledge.space, list[Term]()
        surplus = defaultdict(lambda: S.Zero, claim)
        for premise, factor in zip(self.premises, self.multipliers, strict=True):
            is_upright = premise.kind == "eq" or space.assumed.nonnegative(factor)
            require(is_upright, "an inequality among the premises is turned round")
            form = premise.form(knowledge)
            for part in (factor, *form.values()):
                provisos += nonzero(part.as_numer_denom()[1], knowledge)
            for mask, coefficient in form.items():
                surplus[mask] -= factor * coefficient
        by_cell = [S.Zero] * space.size
        for mask, coefficient in surplus.items():
            for cell in cells(mask):
                by_cell[cell] += coefficient
        is_shown = all(space.is_zero(x) or space.assumed.nonnegative(x) for x in set(by_cell))
        require(is_shown, "the premises do not add up to the claim")
        return provisos


@dataclass(frozen=True)
class Combination(Deduction):
    """P(A | B) = v if P(A, B) - v P(B) is at least 0, and at most 0. Likewise for a quotient."""

    below: Bound
    above: Bound

    @property
    def uses(self) -> tuple[Lemma, ...]:
        premises = self.below.premises + self.above.premises
        return tuple(dict.fromkeys(x for premise in premises for x in premise.lemmas))

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        instances = (premise.instance for premise in self.below.premises + self.above.premises)
        relations = (each.relation for each in instances if each)
        knowledge = self.knowledge(context, before, after, *relations)
        space, value, provisos = knowledge.space, knowledge.space.read(after), list[Term]()
        require(not space.unknowns(value), "the combination does not reach a value")
        if head(before) == "P":
            claim: Form | None = share(space.quantity(before), value)
        else:
            top, bottom = sympy.fraction(sympy.together(space.read(before)))
            provisos, claim = nonzero(bottom, knowledge), knowledge.linear(top - value * bottom)
        if claim is None:
            reject("the claim is not linear in the table")
        opposite = {mask: -factor for mask, factor in claim.items()}
        return provisos + self.below.check(claim, knowledge) + self.above.check(opposite, knowledge)


def check_open(goal: Term, tables: Sequence[Sequence[Expr]], knowledge: Knowledge) -> None:
    """The facts leave a question open if two tables satisfy them, and give it different values."""
    require(all(map(knowledge.allows, tables)), "an example does not satisfy the facts")
    gap = knowledge.space.evaluate(goal, tables[0]) - knowledge.space.evaluate(goal, tables[-1])
    require(not is_undefined(gap) and knowledge.space.assumed.nonzero(gap), "the examples agree")


def check_bound(claim: Form, bound: Bound, knowledge: Knowledge) -> None:
    """The form is not negative in any table that satisfies the facts."""
    check_lemmas((x for premise in bound.premises for x in premise.lemmas), knowledge.space.network)
    require(not bound.check(claim, knowledge), "the bound holds for only some values of a symbol")


def check_rootless(rule: ByRoots, knowledge: Knowledge) -> None:
    """The facts cannot all hold if they give an equation none of whose roots is possible."""
    check_lemmas(rule.uses, knowledge.space.network)
    is_left = rule.check_roots(knowledge) or not all(
        rule.rules_out(r, knowledge) for r in rule.roots
    )
    require(not is_left, "the equation may have a root that is possible")


@dataclass(frozen=True)
class Exclusion:
    """Events cannot all be possible if a total of their probabilities is at most 0.

    The `weights` go with the events, as masks. If all are 0, a strict premise has to give 0 > 0.
    """

    weights: tuple[tuple[int, Expr], ...]
    bound: Bound

    def check(self, knowledge: Knowledge, supposed: Sequence[int] = ()) -> None:
        """The events are among those that are `supposed` possible, or that the facts take to be."""
        assumed, weights, bound = knowledge.space.assumed, dict(self.weights), self.bound
        is_own = all(mask in supposed or knowledge.is_possible(mask) for mask in weights)
        require(is_own, "that event need not be possible")
        require(all(map(assumed.nonnegative, weights.values())), "an event has a negative weight")
        check_bound({mask: -weight for mask, weight in weights.items()}, bound, knowledge)
        pairs = zip(bound.premises, bound.multipliers, strict=True)
        strict = (factor for premise, factor in pairs if premise.kind in ("lt", "gt"))
        require(assumed.positive(sympy.Add(*weights.values(), *strict)), "nothing is excluded")


@dataclass(frozen=True)
class BySign:
    """A witness for where a formula in the symbols has one of the signs, and one for elsewhere."""

    formula: Expr
    signs: Signs
    there: Feasibility
    elsewhere: Feasibility


Feasibility = tuple[Expr, ...] | Exclusion | BySign  # the first is a joint table, in the symbols


def check_range(condition: Expr, witness: Feasibility, network: Network, about: Term) -> None:
    """The facts that bear on `about` can hold just where a condition on their symbols does.

    That is shown by cases: with a table where it holds, and an exclusion where it fails.
    """
    assumed = network.assumed
    if isinstance(witness, BySign):
        formula, signs = witness.formula, witness.signs
        require(assumed.nonzero(formula.as_numer_denom()[1]), "the cases leave out a pole")
        for case, part in ((signs, witness.there), (ANY_SIGN - signs, witness.elsewhere)):
            check_range(condition, part, network.assuming(guard(formula, case)), about)
    elif isinstance(witness, Exclusion):
        witness.check(knowledge_of(network, about))
        require(equal(condition, S.Zero, assumed), "the range is wider than the facts allow")
    else:
        require(knowledge_of(network, about).allows(witness), "the facts may fail in that table")
        require(equal(condition, S.One, assumed), "the range is narrower than the facts allow")
