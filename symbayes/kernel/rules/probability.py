"""The rules of probability, each matched against its schema."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import S

from symbayes.kernel.algebra.asymptotics import Unclear, coefficient_at_zero, limit
from symbayes.kernel.algebra.cases import cases, equal
from symbayes.kernel.algebra.values import linear
from symbayes.kernel.context import Context, is_probability, parts
from symbayes.kernel.derivation import Lemma, Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.functions import Inert, symbols_in
from symbayes.kernel.model.densities import WIDTH, weight
from symbayes.kernel.model.domains import valued
from symbayes.kernel.model.folding import folded
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.plates import is_tame_total, observations
from symbayes.kernel.rules.factorisation import check_square, is_screened, same_weights
from symbayes.kernel.terms import (
    ONE,
    TRUE,
    ZERO,
    Name,
    Num,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    num,
    operands,
    prob,
    replace,
    walk,
)


@dataclass(frozen=True)
class Definition(Rule):
    """Odds, Bayes factors, variances and the like, in terms of probabilities and expectations."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_definition(before, after, context)


@dataclass(frozen=True)
class Bayes(Rule):
    """P(A | D, C) = P(D | A, C) P(A | C) / P(D | C)"""

    data: Term
    context: Term = TRUE

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_bayes(self, before, after)


@dataclass(frozen=True)
class ProductRule(Rule):
    """P(A | D, C) = P(A, D | C) / P(D | C)"""

    data: Term
    context: Term = TRUE

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_product_rule(self, before, after)


@dataclass(frozen=True)
class Marginalise(Rule):
    """P(A | C) = the sum over x of P(A | x, C) P(x | C), or of P(A, x | C); likewise E(f | C).

    Where x alone decides A or f, its value stands in place of the first factor. Where x screens A
    off from `dropped`, a part of C, that part is left out of the first factor. Where f may take
    either sign, `square` shows its mean square to be finite.
    """

    variable: Term
    dropped: Term = TRUE
    square: Lemma | None = None

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_marginalise(self, before, after, context)

    @property
    def rests_on(self) -> tuple[Lemma, ...]:
        return () if self.square is None else (self.square,)


@dataclass(frozen=True)
class Linearity(Rule):
    """The mean of a sum is the sum of the means, and constant factors come out."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_linearity(before, after, context)


@dataclass(frozen=True)
class Improper(Rule):
    """The total weight of a Proportional prior, named as a positive constant."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_improper(before, after, context)


@dataclass(frozen=True)
class PointMass(Rule):
    """The limit as the interval round an observed value shrinks: a mass outweighs a density."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_point_mass(context.goal, before, after, context, is_main=context.is_main)


def _mean(x: Term, given: Term) -> Term:
    return call("E", x, given)


DEFINITIONS: Mapping[str, Callable[..., Term]] = {
    "Odds": lambda a, b, given: call("div", prob(a, given), prob(b, given)),
    "BayesFactor": lambda a, b, data: call("div", prob(data, a), prob(data, b)),
    "Var": lambda x, given: _mean(call("pow", x, num(2)), given) - _mean(x, given) ** 2,
    "SD": lambda x, given: call("sqrt", call("Var", x, given)),
    "Cov": lambda x, y, given: _mean(call("mul", x, y), given) - _mean(x, given) * _mean(y, given),
    "Median": lambda x, given: call("Quantile", x, Num(Fraction(1, 2)), given),
    "E": lambda x, given: _mean(call("max", x, ZERO), given) - _mean(call("max", -x, ZERO), given),
}


def check_definition(before: Term, after: Term, context: Context) -> None:
    if head(before) == "Interval":
        x, level, given = before.children
        require(head(after) == "[]", "an interval has two ends")
        for end, tail in zip(after.children, (ONE - level, ONE + level), strict=True):
            require(head(end) == "Quantile" and end.children[::2] == (x, given), "not a quantile")
            require(context.same(end.children[1], tail / 2), "the tails are not equal")
        return
    require(head(before) in DEFINITIONS, "there is no such definition")
    require(after == DEFINITIONS[head(before)](*before.children), "that is not the definition")


def check_linearity(before: Term, after: Term, context: Context) -> None:
    """An infinite mean less another is not defined, so the algebra that follows refuses it."""
    require(head(before) == "E", "not a mean")
    means = [part for part in walk(after) if head(part) == "E"]
    outer = replace(after, dict.fromkeys(means, ONE))
    require(all(mean.children[1] == before.children[1] for mean in means), "a condition changes")
    opened = replace(after, {mean: mean.children[0] for mean in means})
    if outer.has(Over):
        total = after.children[0] if head(after) == "div" else after
        is_total = isinstance(total, Over) and total.op == "sum" and means == [total.body]
        require(
            is_total and not outer.variables,
            "not linear",
        )
        require(
            opened == context.network.terms.unfold(before.children[0]), "that is another quantity"
        )
        return
    network, unknowns = context.network, {mean: Name(f"#{k}") for k, mean in enumerate(means)}
    require(not replace(after, dict(unknowns)).variables, "a coefficient is random")
    form = network.written.expression(replace(after, dict(unknowns)))
    stand_ins = {sympy.Symbol(name.name) for name in unknowns.values()}
    lines = [linear(form, x) for x in stand_ins]
    require(all(line and symbols_in(line[0]).isdisjoint(stand_ins) for line in lines), "not linear")
    sides = (
        network.written.expression(valued(network.terms.ground(t)))
        for t in (before.children[0], opened)
    )
    require(equal(next(sides), next(sides), context.assumed), "that is another quantity")


def _quotient(rule: Bayes | ProductRule, before: Term, after: Term) -> tuple[Term, Term]:
    """The event asked about and the numerator, once the rest of the schema is matched."""
    require(head(before) == "P" and head(after) == "div", "not a quotient of probabilities")
    event = before.children[0]
    require(is_probability(before, [event], [rule.data, rule.context]), "a condition is lost")
    require(is_probability(after.children[1], [rule.data], [rule.context]), "the evidence is wrong")
    return event, after.children[0]


def check_bayes(rule: Bayes, before: Term, after: Term) -> None:
    event, top = _quotient(rule, before, after)
    require(head(top) == "mul" and len(top.children) == 2, "not likelihood times prior")
    require(is_probability(top.children[0], [rule.data], [event, rule.context]), "wrong likelihood")
    require(is_probability(top.children[1], [event], [rule.context]), "wrong prior")


def check_product_rule(rule: ProductRule, before: Term, after: Term) -> None:
    event, top = _quotient(rule, before, after)
    require(is_probability(top, [event, rule.data], [rule.context]), "wrong joint probability")


def check_marginalise(rule: Marginalise, before: Term, after: Term, context: Context) -> None:
    network, x = context.network, rule.variable
    require(head(before) in ("P", "E") and isinstance(x, Var), "nothing to marginalise")
    require(isinstance(after, Over) and after.op == "sum" and len(after.ranges) == 1, "not a sum")
    assert isinstance(after, Over) and isinstance(x, Var)
    (subject, given), (name, members) = before.children, after.ranges[0]
    require(network.terms.ground(x) == x and name == name_of(x), "not a drawn variable")
    require(name not in before.names, "the index of the sum is already in use")
    at, domain = call("eq", x, Name(name)), network.domain(x)
    *first, last = operands(after.body, "mul")
    if head(before) == "P" and not first and is_probability(last, [subject, at], [given]):
        require(members == domain.members, "the sum misses some values")
        return
    require(is_probability(last, [at], [given]), "the weights are not the variable's distribution")
    if head(before) == "E" and len(first) == 1 and head(first[0]) == "E":
        is_tower = first[0].children[0] == subject and parts(first[0].children[1]) == parts(
            both(at, given)
        )
        require(is_tower and members == domain.members, "wrong conditional mean")
        if not is_tame_total(network, subject, given):
            check_square(rule.square, before, context)
        return
    if head(before) == "P" and len(first) == 1 and head(first[0]) == "P":
        require(members == domain.members and parts(rule.dropped) <= parts(given), "wrong range")
        kept = [part for part in conjuncts(given) if not parts(part) <= parts(rule.dropped)]
        require(is_probability(first[0], [subject], [at, *kept]), "wrong conditional probability")
        if rule.dropped != TRUE:
            fixed, rest = network.assignments(both(at, *kept))
            is_free = not rest and is_screened(
                context.within(after.ranges), subject, fixed, rule.dropped
            )
            require(is_free, "a condition that matters is dropped")
        return
    ground = network.terms.ground(subject)
    require(set(ground.variables) <= {x}, "the variable does not decide it")
    values: dict[Term, Term] = {x: Name(name)}
    wanted = weight(network, ground, values) if head(before) == "P" else [folded(ground, values)]
    ranges = {name: (domain.members, members)}
    require(same_weights(context, ranges, wanted, first), "the sum is over the wrong values")


def check_improper(before: Term, after: Term, context: Context) -> None:
    """Any positive constant will do for a result that does not depend on it."""
    name = context.network.constant_for(before)
    require(name is not None and after == Name(name), "it is not that prior's total weight")


def check_point_mass(
    goal: Term, before: Term, after: Term, context: Context, *, is_main: bool
) -> None:
    network, width = context.network, sympy.Symbol(WIDTH.name)
    is_density = head(goal) == "P" and any(m for _, m in observations(network, goal.children[0]))
    require(head(goal) in ("P", "E", "BayesFactor") and (is_main or not is_density), "too early")
    for known in assignments(context.listed(before, after)):
        value, claimed = (network.written.expression(term, known) for term in (before, after))
        for case in cases(Inert(value, claimed), context.assumed):
            value, claimed = case.value.args
            try:
                found = limit(value, width, S.Zero, 1, case.assumed)
                if is_density:
                    found = coefficient_at_zero(value, width, case.assumed)
            except Unclear:
                found = S.NaN
            require(equal(found, claimed, case.assumed), "the limit is wrong")
