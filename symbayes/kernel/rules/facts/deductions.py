"""Steps from stated facts.

A lemma P(A | B) = v is taken to say only that P(A, B) = v P(B). Each rule keeps that true when it
is solved for one of its probabilities by a divisor that is not zero. The exception is to restore
a probability from one with more conditions, which therefore have to be possible.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import sympy
from sympy import S

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported, require
from symbayes.kernel.facts.knowledge import Form, Knowledge, knowledge_of
from symbayes.kernel.facts.priors import free_causes, with_priors
from symbayes.kernel.facts.roots import at_root, broken, is_out_of_range, roots
from symbayes.kernel.facts.sample_space import Quantity, cells, defined, vanishes
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.schemas import check_instance
from symbayes.kernel.rules.facts.witnesses import (
    AsDraws,
    Combination,
    Deduction,
    Premise,
    Put,
    Rearranged,
    Root,
)
from symbayes.kernel.terms import ZERO, Term, call, head


def is_evident(network: Network, probability: Term) -> bool:
    """Whether the facts themselves take an event to be possible."""
    try:
        knowledge = knowledge_of(network, probability)
        return knowledge.is_possible(knowledge.space.quantity(probability).joint)
    except Unsupported:
        return False


def check_deduction(rule: Deduction, before: Term, after: Term, context: Context) -> list[Term]:
    """Returns the conditions on which the step holds."""
    require(not any(lemma.ranges for lemma in rule.uses), "a lemma has names of its own")
    require(all(head(lemma.goal) == "P" for lemma in rule.uses), "a lemma is not a probability")
    if isinstance(rule, AsDraws):
        return _check_as_draws(rule, before, after, context)
    terms = [before, after, *(t for lemma in rule.uses for t in (lemma.goal, lemma.value))]
    match rule:
        case Rearranged() | Root():
            terms.append(rule.instance.relation)
        case Combination():
            terms += [p.instance.relation for p in rule.premises if p.instance]
    step = Reasoning(knowledge_of(context.model, *terms))
    match rule:
        case Put():
            step.same(*(step.read(term, rule.lemmas) for term in (before, after)))
        case Rearranged():
            step.rearranged(rule, before, after)
        case Root():
            step.root(rule, before, after)
        case Combination():
            step.combination(rule, before, after)
        case _:
            require(False, "the rule is not known")
    return step.provisos


def _check_as_draws(rule: AsDraws, before: Term, after: Term, context: Context) -> list[Term]:
    network = context.network

    variables = free_causes(network, before)
    require(variables is not None, "the facts are about more than the causes of the draws")
    require(not any(lemma.value.variables for lemma in rule.lemmas), "a prior is not a number")
    try:
        inner = with_priors(network, variables or [], {x.goal: x.value for x in rule.lemmas})
    except KeyError:
        require(False, "a prior is missing")
    provisos = list(context.replay(rule.derivation, inner, before))
    require(after == rule.derivation.main.value, "that is not its value")
    return provisos


class Reasoning:
    """The checks of one step, in one joint table."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.space = knowledge, knowledge.space
        self.assumed = knowledge.space.network.assumed
        self.provisos: list[Term] = []

    def known(self, lemmas: Iterable[Lemma]) -> dict[Quantity, Expr]:
        return {self.space.quantity(x.goal): self.space.read(x.value) for x in lemmas}

    def values(self, lemmas: Iterable[Lemma]) -> dict[Expr, Expr]:
        found = {self.space.symbol(x.goal): self.space.read(x.value) for x in lemmas}
        return {x: value for x, value in found.items() if x.is_Symbol}

    def read(self, term: Term, lemmas: Iterable[Lemma]) -> Expr:
        return self.space.read(term, self.values(lemmas))

    def is_zero(self, value: Expr) -> bool:
        if value.is_Rational or is_undefined(value):
            return bool(value == 0)
        return bool(vanishes(value) or equal(value, S.Zero, self.assumed))

    def same(self, a: Expr, b: Expr) -> None:
        require(self.is_zero(a - b), "the two sides are not equal")

    def divide_by(self, value: Expr) -> None:
        """Each factor is shown not to be zero, or the result says that it must not be."""
        require(not self.is_zero(value) and not is_undefined(value), "it divides by zero")
        if value.is_Rational or self.assumed.nonzero(value):
            return
        for factor in sympy.Mul.make_args(sympy.factor(sympy.numer(sympy.together(value)))):
            base = factor.as_base_exp()[0]
            quantity = self.space.quantities.get(base)
            if not self.assumed.nonzero(base) and not (
                quantity and self.knowledge.is_possible(quantity.joint)
            ):
                self.provisos.append(call("ne", self.space.write(base), ZERO))

    def rearranged(self, rule: Rearranged, before: Term, after: Term) -> None:
        space, knowledge, relation = self.space, self.knowledge, rule.instance.relation
        context = check_instance(rule.instance, knowledge)
        require(head(relation) == "eq" and head(before) == "P", "it is no equation for that")
        x, polynomial = space.symbol(before), knowledge.polynomial(relation)
        require(x.is_Symbol and polynomial.has(x), "the equation is not about that")
        divisor, rest = polynomial.diff(x), polynomial.xreplace({x: S.Zero})
        require(not divisor.has(x), "the equation is not linear in it")
        self.same(space.read(after) * divisor, -rest)
        if rule.instance.kind == "independence" and space.quantity(before).given != context:
            require(knowledge.is_possible(context), "the further condition may be impossible")
        values = self.values(rule.lemmas)
        top, bottom = (sympy.Add(part.xreplace(values)) for part in (rest, divisor))
        for unknown in space.unknowns(top) + space.unknowns(bottom):
            require(knowledge.is_possible(space.quantities[unknown].given), "it may not exist")
        factors = [space.quantities.get(f) for f in sympy.Mul.make_args(divisor) if not f.is_number]
        is_own = rule.instance.kind in ("product", "bayes") and len(factors) == 1
        is_own = is_own and factors[0] == (space.quantity(before).given, context)
        if not space.unknowns(bottom):
            self.divide_by(bottom)
        elif is_own and not space.unknowns(sympy.cancel(top / bottom)):
            # Where the divisor is zero, so is the probability of the condition.
            self.divide_by(sympy.denom(sympy.cancel(top / bottom)))
        elif not all(q and knowledge.is_possible(q.joint) for q in factors):
            # The divisor could vanish only with the dividend, and they have no common root.
            top, bottom = (sympy.numer(sympy.cancel(part)) for part in (top, bottom))
            is_apart = top.is_Rational and top != 0
            if len((top * bottom).free_symbols) == 1:
                is_apart = sympy.gcd(top, bottom, extension=True).is_number
            require(is_apart and knowledge.is_possible(context), "it may divide by zero")
        require(not self.is_zero(bottom), "it divides by zero")

    def root(self, rule: Root, before: Term, after: Term) -> None:
        space, knowledge = self.space, self.knowledge
        context, relation = check_instance(rule.instance, knowledge), rule.instance.relation
        require(head(relation) == "eq" and head(rule.unknown) == "P", "it is no equation")
        x, own = space.symbol(rule.unknown), space.quantity(rule.unknown)
        require(knowledge.is_possible(context) and knowledge.is_possible(own.given), "no equation")
        excess = sympy.Add(knowledge.polynomial(relation).xreplace(self.values(rule.lemmas)))
        value, claimed = space.read(before), space.read(after)
        require(space.unknowns(excess) == [x] == space.unknowns(value), "another unknown is left")
        found = roots(sympy.cancel(excess), x)
        require(found is not None and not space.unknowns(claimed), "the equation is not solved")
        assert found is not None
        for divisor in found[1]:
            self.divide_by(divisor)
        stated = {fact.relation for fact in knowledge.constraints if fact.is_stated}
        require(set(rule.limits) <= stated, "that is not one of the facts")
        tests, values = [(own, x), *self.known(rule.uses).items()], self.values(rule.uses)
        require(all(set(space.unknowns(v)) <= {x} for _, v in tests), "another unknown is left")
        agreed = False
        for root in found[0]:
            if self.is_zero(at_root(value, x, root) - claimed):
                agreed = True
            elif not any(is_out_of_range(knowledge, q, at_root(v, x, root)) for q, v in tests):
                require(broken(knowledge, rule.limits, values, x, root), "a root is overlooked")
        require(agreed, "no root gives that value")

    def row(self, premise: Premise) -> tuple[Form, bool]:
        """The premise as a linear form, and whether that is zero rather than only not negative."""
        known, instance = self.known(premise.lemmas), premise.instance
        require(not any(map(self.space.unknowns, known.values())), "an unknown is left")
        if instance is None:
            require(len(known) == 1, "a premise is one lemma")
            return share(*known.popitem()), True
        check_instance(instance, self.knowledge)
        if instance.kind == "fact":
            form = self.knowledge.linear(self.knowledge.polynomial(instance.relation), known)
            require(form is not None, "a fact is not linear")
            return form or {}, head(instance.relation) == "eq"
        narrower, wider = instance.relation.children
        require(instance.kind == "independence" and head(wider) == "P", "that is no premise")
        require(self.space.quantity(wider) in known, "an independence is not linear")
        return share(self.space.quantity(narrower), known[self.space.quantity(wider)]), True

    def combination(self, rule: Combination, before: Term, after: Term) -> None:
        space, value = self.space, self.space.read(after)
        require(not space.unknowns(value), "it does not reach a value")
        if head(before) == "P":
            claim: Form | None = share(space.quantity(before), value)
        else:
            top, bottom = sympy.fraction(sympy.together(space.read(defined(before))))
            self.divide_by(bottom)
            claim = self.knowledge.linear(top - value * bottom)
        require(claim is not None, "the claim is not linear")
        rows = [self.row(premise) for premise in rule.premises]
        for side, multipliers in ((1, rule.multipliers), (-1, rule.opposite)):
            if multipliers is None:
                continue
            require(len(multipliers) == len(rows), "each premise has one multiplier")
            forms = [(S(side), claim or {})]
            for factor, (form, is_equation) in zip(multipliers, rows, strict=True):
                is_allowed = is_equation or factor == 0 or (rule.opposite and factor > 0)
                require(is_allowed, "an inequality is turned round")
                for part in (factor, *form.values()):
                    self.divide_by(sympy.denom(sympy.together(part)))
                forms.append((-factor, form))
            is_right = self.is_zero if rule.opposite is None else self.assumed.nonnegative
            require(all(map(is_right, by_cell(forms))), "the facts do not add up to the claim")


def share(quantity: Quantity, value: Expr) -> Form:
    form = {quantity.joint: S.One}
    return form | {quantity.given: form.get(quantity.given, S.Zero) - value}


def by_cell(forms: Sequence[tuple[Expr, Form]]) -> set[Expr]:
    totals: dict[int, Expr] = {}
    for factor, form in forms:
        for mask, coefficient in form.items():
            product = factor * coefficient
            for cell in cells(mask):
                totals[cell] = totals.get(cell, S.Zero) + product
    return set(totals.values())
