"""Outlines for expectations, and for the summaries that are defined by others."""

from __future__ import annotations

from fractions import Fraction

import sympy

from symbayes.kernel.algebra.calculus import doubt
from symbayes.kernel.algebra.cases import (
    is_difference_defined,
    is_finite,
    may_be_infinite,
    open_tests,
)
from symbayes.kernel.algebra.values import linear
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.densities import is_tame
from symbayes.kernel.model.domains import valued
from symbayes.kernel.model.folding import folded
from symbayes.kernel.model.names import at_own, name_of
from symbayes.kernel.model.plates import is_tame_total, mentioned, statistics, with_stand_ins
from symbayes.kernel.model.totals import moments, quadratic
from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.rules.probability import Definition, Linearity, Marginalise
from symbayes.kernel.rules.repetition import Moments
from symbayes.kernel.rules.substitution import Algebra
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
    head,
    num,
    plus,
    prob,
    replace,
    substitute,
    times,
    walk,
)
from symbayes.printing.text import text
from symbayes.solvers.integration.definite import Divergent
from symbayes.tactics.factorisation import divided, factorised, plates
from symbayes.tactics.probabilities.hypotheses import by_posterior, mentioned_directly, summed_over
from symbayes.tactics.probabilities.repetition import random_size, truncate
from symbayes.tactics.questions.refusals import no_mean
from symbayes.tactics.tactic import Chain, within

FEW_TERMS = 3


def expectation(chain: Chain) -> Lemma:
    try:
        _expectation(chain)
    except Divergent as error:
        if not error.both_ways:
            raise Unsupported(
                f"the integral over {error.name} diverges for some values of the rest"
            ) from None
        raise no_mean(chain.network, chain.goal, chain.planner.improper) from None
    return chain.shrunk()


def _expectation(chain: Chain) -> Lemma:
    network, planner = chain.network, chain.planner
    if not network.propositions.settle(variables := mentioned_directly(network, chain.goal)):
        planner.lemma(prob(both(*(network.takes(v, ONE) for v in variables))), chain.scope)
        raise Unsupported("an expectation needs facts that are a table of priors and likelihoods")
    truncate(chain, network.assignments(chain.goal.children[1])[0])
    quantity, given = chain.term.children
    count = random_size(network, quantity)
    if count is not None and (tower := _by_tower(chain, count)) is not None:
        return tower
    if (terms := _item_by_item(chain, quantity, given)) is not None:
        return chain.add(Linearity(), terms).finish()
    ground = network.terms.ground(quantity)
    if head(ground) == "list":
        raise InputError(f"{text(quantity)} is a list", "Ask about one entry, or about the sum.")
    data, context = divided(network, quantity, given)
    fixed = network.assignments(context)[0]
    if context != TRUE:
        planner.evidence(context, TRUE, chain.scope)
    is_single = len(ground.variables) == 1 and not statistics(ground)
    if is_single and ground.variables[0] not in {**fixed, **network.assignments(data)[0]}:
        if by_posterior(chain, x := ground.variables[0], data, context):
            body = times(folded(ground, {x: Name(name_of(x))}), prob(at_own(x), given))
            total = Over("sum", ((name_of(x), network.domain(x).members),), body)
            return summed_over(chain.add(Marginalise(x), total), x)
    if (terms := _by_linearity(chain, quantity, given)) is not None:
        return chain.add(Linearity(), terms).finish()
    if data != TRUE:
        planner.evidence(data, context, chain.scope)
    square = None
    groups = plates(network, network.terms.unfold(call("list", quantity, data)), fixed)
    size = with_stand_ins(network, quantity, groups)
    is_awkward = statistics(size) or any(group.domain.is_mixed for group in groups)
    if is_awkward and (found := _by_moments(chain)) is not None:
        return found
    if not statistics(size) and not is_tame(network, size):
        square = planner.lemma(call("E", quantity**2, given), chain.scope)
        cells = assignments(network.listed(square.value))
        if not all(is_finite(network.written.expression(square.value, cell)) for cell in cells):
            return _by_parts(chain)
    top = factorised(network, data, fixed, quantity)
    after = top if data == TRUE else call("div", top, prob(data, context))
    return chain.add(Factorise(data, context, square), after).finish()


def _by_tower(chain: Chain, x: Var) -> Lemma | None:
    """The mean given x, averaged over x, where that is shown to converge absolutely."""
    network, (quantity, given) = chain.network, chain.term.children
    if network.assignments(given)[1] or name_of(x) in chain.term.names:
        return None
    square = None
    if not is_tame_total(network, quantity, given):
        square = chain.planner.lemma(call("E", quantity**2, given), chain.scope)
        if not is_finite(network.written.expression(square.value)):
            return None
    at, members = at_own(x), network.domain(x).members
    body = call("E", quantity, both(at, given)) * prob(at, given)
    tower = Over("sum", ((name_of(x), members),), body)
    return chain.add(Marginalise(x, square=square), tower).finish()


def _by_moments(chain: Chain) -> Lemma | None:
    """A quadratic in a total whose distribution is not known."""
    quantity, given = chain.term.children
    if (found := quadratic(chain.network, quantity, given)) is None:
        return None
    if found.unknown:
        return _by_tower(chain, found.unknown[0])
    mean, variance = moments(found.total, given)
    inner = within(chain.scope, found.total.ranges)
    square = chain.planner.lemma(call("E", found.total.body**2, given), inner)
    if not is_finite(chain.planner.network.within(inner).written.expression(square.value)):
        raise Unsupported(f"{text(found.total.body)} is not shown to have a finite variance")
    powers = zip(found.factors, (ONE, mean, variance + mean**2), strict=False)
    terms = (times(chain.write(factor), power) for factor, power in powers if factor != 0)
    return chain.add(Moments(), plus(*terms)).finish()


def _by_linearity(chain: Chain, quantity: Term, given: Term) -> Term | None:
    """A sum of a few variables, as the sum of their means, if these are finite."""
    network, ground = chain.network, chain.network.terms.ground(quantity)
    variables = {sympy.Symbol(name_of(v)): v for v in ground.variables}
    is_plain = all(head(t) in ("", "add", "neg", "mul", "div") for t in walk(ground))
    if not 1 < len(variables) <= FEW_TERMS or statistics(ground) or not is_plain:
        return None
    form = network.written.expression(valued(ground))
    lines = [linear(form, x) for x in variables]
    if not all(line and symbols_in(line[0]).isdisjoint(variables) for line in lines):
        return None
    means = {x.name: call("E", variable, given) for x, variable in variables.items()}
    lemmas = (chain.planner.lemma(mean, chain.scope) for mean in means.values())
    sizes = [network.written.expression(lemma.value) for lemma in lemmas]
    if any(map(may_be_infinite, sizes)) or not is_difference_defined(sizes):
        return None
    return substitute(valued(ground), means)


def _item_by_item(chain: Chain, quantity: Term, given: Term) -> Term | None:
    """The mean of a total or an average, where nothing that is given is about the items."""
    lifted = chain.network.terms.unfold(quantity)
    total = (
        lifted.children[0] if head(lifted) == "div" and not lifted.children[1].variables else lifted
    )
    if not isinstance(total, Over) or total.op != "sum" or head(total.ranges[0][1]) != "range":
        return None
    if total.ranges[0][1].variables:
        return None
    inner = chain.network.within(total.ranges)
    try:
        items = {v.name for v in mentioned(inner, total.body, {}) if v.names}
        if len(total.ranges) > 1 or any(
            v.name in items for v in mentioned(chain.network, given, {})
        ):
            return None
        chain.planner.lemma(mean := call("E", total.body, given), within(chain.scope, total.ranges))
    except Unsupported:
        return None
    return replace(lifted, {total: Over("sum", total.ranges, mean)})


def _is_infinite_throughout(chain: Chain, mean: Term) -> bool:
    """Raises Undecided if it is infinite for only some values of the symbols."""
    value = chain.network.written.expression(mean)
    if may_be_infinite(value) and next(open_tests(value), None) is not None:
        raise doubt(f"whether {text(chain.goal)} exists depends on the symbols", value)
    return may_be_infinite(value)


def _by_parts(chain: Chain) -> Lemma:
    """The positive part less the negative part, where the mean square is no help."""
    quantity, given = chain.term.children
    parts = [call("E", call("max", side, ZERO), given) for side in (quantity, -quantity)]
    values = [chain.planner.lemma(part, chain.scope).value for part in parts]
    if all(_is_infinite_throughout(chain, value) for value in values):
        raise no_mean(chain.network, chain.goal, chain.planner.improper)
    sizes = list(map(chain.network.written.expression, values))
    if not is_difference_defined(sizes):
        how = (
            "diverges one way, and may diverge the other way too"
            if any(map(may_be_infinite, sizes))
            else "may diverge both ways"
        )
        raise Unsupported(f"{text(chain.goal)} {how}")
    return chain.add(Definition(), parts[0] - parts[1]).finish()


def by_definition(chain: Chain) -> Lemma:
    kind, (x, *rest, given) = head(chain.goal), chain.goal.children

    def mean(quantity: Term) -> Term:
        return call("E", quantity, given)

    if kind == "Interval":
        tails = (
            chain.write(chain.network.written.expression(t / 2))
            for t in (ONE - rest[0], ONE + rest[0])
        )
        ends = [call("Quantile", x, tail, given) for tail in tails]
        chain.add(Definition(), call("[]", *ends))
        found = tuple(chain.planner.lemma(end, chain.scope) for end in ends)
        return chain.add(Algebra(found), call("[]", *(lemma.value for lemma in found))).lemma
    if kind == "Median":
        return chain.add(Definition(), call("Quantile", x, Num(Fraction(1, 2)), given)).finish()
    if kind == "SD":
        return chain.add(Definition(), call("sqrt", call("Var", x, given))).finish()
    for quantity in (x, *rest):
        if _is_infinite_throughout(chain, chain.planner.lemma(mean(quantity), chain.scope).value):
            raise InputError(
                f"{text(chain.goal)} does not exist: the mean of {text(quantity)} is infinite"
            )
    if kind == "Var":
        return chain.add(Definition(), mean(call("pow", x, num(2))) - mean(x) ** 2).finish()
    return chain.add(Definition(), mean(call("mul", x, rest[0])) - mean(x) * mean(rest[0])).finish()
