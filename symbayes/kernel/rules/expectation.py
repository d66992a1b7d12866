"""The rules for means: linearity, the moments of a total, and when sums may change places."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from symbayes.kernel.algebra.cases import equal, is_finite
from symbayes.kernel.algebra.values import linear
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma, Rule
from symbayes.kernel.errors import reject, require
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.domains import valued
from symbayes.kernel.model.totals import moments, quadratic
from symbayes.kernel.spelling import parts
from symbayes.kernel.terms import ONE, Name, Over, Term, call, has_question, replace, walk


class Interchange(Rule):
    """Fubini's theorem: the sums and integrals of a mean may be done in any order.

    That needs the quantity to have one sign or be bounded, or else the lemma `square`, which shows
    its mean square to be finite.
    """

    square: Lemma | None

    @property
    def rests_on(self) -> tuple[Lemma, ...]:
        return () if self.square is None else (self.square,)

    def check_square(self, mean: Term, context: Context) -> None:
        (quantity, given), square = mean.children, self.square
        if square is None or square.goal != call("E", call("pow", quantity, ONE + 1), given):
            reject("the mean is not shown to converge absolutely")
        is_general = set(square.ranges) <= set(context.ranges)
        require(is_general, "the mean square is known only for some values")
        size = context.network.written.expression(square.value)
        require(
            is_finite(size) and not has_question(square.value), "the mean square may be infinite"
        )


@dataclass(frozen=True)
class Linearity(Rule):
    """The mean of a sum is the sum of the means, and constant factors come out.

    An infinite mean less another is not defined, so the algebra that follows refuses it.
    """

    def check(self, before: Term, after: Term, context: Context) -> None:
        require(before.head == "E", "linearity is a rule for means")
        network, (quantity, given) = context.network, before.children
        means = [part for part in walk(after) if part.head == "E"]
        is_steady = all(parts(mean.children[1]) == parts(given) for mean in means)
        require(is_steady, "the means are not all under the same condition")
        outline = replace(after, {mean: Name(f"#{k}") for k, mean in enumerate(means)})
        require(not outline.variables, "a coefficient is random")
        opened = replace(after, {mean: mean.children[0] for mean in means})
        if outline.has(Over):  # a total of symbolically many items, or their average
            total = after.children[0] if after.head == "div" else after
            is_total = isinstance(total, Over) and total.op == "sum" and means == [total.body]
            require(is_total, "it is not one sum of means")
            require(opened == network.terms.unfold(quantity), "that is the mean of another total")
            return
        unknowns = {sympy.Symbol(f"#{k}") for k in range(len(means))}
        lines = (linear(network.written.expression(outline), x) for x in unknowns)
        is_linear = all(line and symbols_in(line[0]).isdisjoint(unknowns) for line in lines)
        require(is_linear, "it is not linear in the means")
        old, new = (valued(network.terms.ground(term)) for term in (quantity, opened))
        is_same = equal(
            network.written.expression(old), network.written.expression(new), context.assumed
        )
        require(is_same, "that is the mean of another quantity")


@dataclass(frozen=True)
class Moments(Rule):
    """Of a total S of independent items, E(S) adds their means and E(S^2) = Var(S) + E(S)^2, where
    Var(S) adds their variances. So the mean of any quadratic in S follows.
    """

    def check(self, before: Term, after: Term, context: Context) -> None:
        found = quadratic(context.network, *before.children) if before.head == "E" else None
        if found is None:
            reject("it is not the mean of a quadratic in a total of independent items")
        require(not found.unknown, "the items share a parent that is not given")
        names = Name("#mean"), Name("#variance")
        sums = moments(found.total, before.children[1])
        claimed = replace(after, dict(zip(sums, names, strict=True)))
        require(not claimed.variables, "those are not the moments of the total")
        mean, variance = (sympy.Symbol(name.name) for name in names)
        powers = zip(found.factors, (1, mean, variance + mean**2), strict=False)
        wanted = sympy.Add(*(factor * power for factor, power in powers))
        is_right = equal(context.network.written.expression(claimed), wanted, context.assumed)
        require(is_right, "the moments are put together wrongly")
