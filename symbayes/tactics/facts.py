"""Probabilities that follow from stated facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy

from symbayes.facts.contradictions import check_symbols, examine_facts, is_excluded, listing
from symbayes.facts.deduce import Solver
from symbayes.facts.linear_facts import System
from symbayes.facts.open_questions import LeftOpen, impossible, refusal
from symbayes.facts.quotients import Number
from symbayes.facts.spelling import spelt_knowledge
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, OutOfTime, SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.facts.relations import defined, probabilities
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.priors import (
    AsDraws,
    free_ancestors,
    is_ruled_out,
    table_rows,
    with_priors,
)
from symbayes.kernel.rules.substitution import EachValue
from symbayes.kernel.terms import (
    QUESTIONS,
    Name,
    Term,
    Var,
    call,
    head,
    prob,
    substitute,
    walk,
)
from symbayes.language.questions.opening import reopened
from symbayes.printing.text import text
from symbayes.tactics.chain import Chain

if TYPE_CHECKING:
    from symbayes.tactics.planner import Planner

__all__ = ["as_a_whole", "condition", "examine_facts", "from_facts"]


def from_facts(chain: Chain) -> Lemma:
    for name, members in chain.scope:
        return _each_value(chain, name, members)
    if (lemma := _as_draws(chain)) is not None:
        return lemma
    try:
        solver = _solver(chain.network, chain.goal)
    except OutOfTime:
        raise
    except Unsupported:
        if not (causes := free_ancestors(chain.network, chain.goal)):
            raise
        names = listing([text(cause) for cause in causes])
        raise Unsupported(
            f"the question needs the distribution of {names}, which was not found from the facts"
        ) from None
    if (lemma := solver.derive(chain.goal)) is None:
        raise refusal(solver, chain.goal)
    value = solver.space.read(lemma.value)
    if chain.network.assumed.signs(value * (1 - value)) == {-1}:
        cause = f"the facts cannot all hold: they give {text(call('eq', chain.goal, lemma.value))}"
        raise InputError(cause, "A probability lies between 0 and 1.")
    return lemma


def _solver(network: Network, goal: Term) -> Solver:
    solver = Solver(spelt_knowledge(network, goal), *probabilities(defined(goal)))
    check_symbols(solver)
    return solver


def _each_value(chain: Chain, name: str, members: Term) -> Lemma:
    values = of_set(members).values
    if values is None:
        raise Unsupported("a density needs facts that are a table of priors and likelihoods")
    goals = [substitute(chain.goal, {name: as_term(value)}) for value in values]
    used = [chain.planner.lemma(chain.shortened(goal), chain.scope) for goal in goals]
    cases = [
        (call("eq", Name(name), as_term(v)), x.value) for v, x in zip(values, used, strict=True)
    ]
    return chain.add(EachValue(tuple(used), name), laws.by_cases(cases)).lemma


def _derived(network: Network, goal: Term) -> Lemma | None:
    return _solver(network, goal).derive(goal)


def _as_draws(chain: Chain) -> Lemma | None:
    """A question about draws, from the joint table that the facts give to their causes."""
    from symbayes.tactics.planner import derive  # which calls this module

    network = chain.network
    variables = free_ancestors(network, chain.goal)
    if not variables:
        return None
    lemmas: dict[Term, Lemma] = {}
    values: dict[Term, Term] = {}
    for variable, given, members in table_rows(network, variables):
        for x in () if is_ruled_out(given, values) else members:
            goal = prob(network.takes(variable, x), given)
            if (lemma := _derived(network, goal)) is None:
                return None
            lemmas[goal], values[goal] = lemma, lemma.value
    derivation = derive(with_priors(network, chain.goal, values), reopened(chain.goal))
    if derivation.main.ranges:
        return None
    return chain.add(AsDraws(tuple(lemmas.values()), derivation), derivation.main.value).lemma


def _variables(network: Network, term: Term) -> Iterator[Var]:
    for part in walk(term):
        if "given" in QUESTIONS.get(head(part), ()):
            found = network.terms.ground(call("list", *part.children)).variables
            yield from (variable for variable in found if not variable.names)


def condition(planner: Planner, given: Term) -> Lemma | None:
    """The probability of a condition, unless tables give it; with no steps if it is open."""
    network, goal = planner.network, prob(given)
    if network.propositions.settle(_variables(network, goal)) or goal.names - {*network.symbols}:
        return None
    lemma = _as_draws(Chain(planner, goal, ()))
    if lemma is None:
        solver = _solver(network, goal)
        mask = solver.space.mask(given)
        if not solver.knowledge.is_possible(mask):
            if solver.system.is_numeric and is_excluded(solver.system, mask):
                raise impossible(given)
            lemma = solver.derive(goal)
    if lemma and equal(network.written.expression(lemma.value), sympy.S.Zero, network.assumed):
        raise impossible(given)
    return lemma or Lemma(goal, ())


def as_a_whole(chain: Chain, error: SymbayesError) -> Lemma:
    """A question may have a value though its parts have none. Otherwise it is refused."""
    network, goal = chain.network, chain.goal
    if head(goal) == "P" or network.propositions.settle(_variables(network, goal)):
        raise error
    kinds = {head(part) for part in walk(goal)} & QUESTIONS.keys()
    if not kinds <= {"P", "Odds", "BayesFactor"}:
        if "given" in QUESTIONS.get(head(goal), ()) and head(goal) != "Dist":
            if (lemma := _as_draws(chain)) is not None:
                return lemma
        if isinstance(error, LeftOpen) and head(goal) != "Dist":
            raise Unsupported(f"the question needs more than is known: {error.cause}", error.mend)
        raise error
    if not isinstance(error, LeftOpen):
        raise error
    solver = _solver(network, goal)
    solver.saturate()
    with suppress(Unsupported):
        if (lemma := _ratio(solver.system, goal)) is not None:
            return lemma
    whole = refusal(solver, goal)
    whole.mend = " ".join(filter(None, [f"In it, {error.cause}.", error.mend]))
    raise whole


def _ratio(system: System, goal: Term) -> Lemma | None:
    """A quotient of two linear forms, of which the facts make one a multiple of the other."""
    expr, value = system.space.read(goal), sympy.Symbol("#value")
    top, bottom = sympy.fraction(sympy.together(expr))
    if not (top * bottom).is_polynomial(*system.space.unknowns(expr)):
        return None
    form = system.knowledge.linear(top - value * bottom)
    if form is None:
        return None
    above, first = system.reduced(system.vector({m: f.subs(value, 0) for m, f in form.items()}))
    below, second = system.reduced(system.vector({m: -f.diff(value) for m, f in form.items()}))
    if not below:
        return None
    share: Number = above.get(min(below), 0) / below[min(below)]
    if any(above.get(k, 0) - share * below.get(k, 0) for k in {*above, *below}):
        return None
    multipliers = {k: first.get(k, 0) - share * second.get(k, 0) for k in {*first, *second}}
    return system.lemma(goal, share, {k: x for k, x in multipliers.items() if x})
