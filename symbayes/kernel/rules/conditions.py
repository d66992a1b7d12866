"""What a question takes for granted: that its conditions can happen, and its parts have values."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.algebra.cases import cases, is_finite, may_be_infinite, settle
from symbayes.kernel.algebra.values import put
from symbayes.kernel.context import Context, parts, same_value
from symbayes.kernel.derivation import Derivation, Lemma
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.deductions import is_evident
from symbayes.kernel.rules.substitution import with_lemmas
from symbayes.kernel.terms import INF, TRUE, ZERO, Term, call, head, negation
from symbayes.language.questions.consistency import fact_conditions
from symbayes.language.questions.hazards import Hazard, hazards, may_be_swallowed
from symbayes.language.questions.opening import conditions
from symbayes.language.resolution.vocabulary import has_question


def provisos(derivation: Derivation, network: Network, settled: frozenset[Term]) -> Iterator[Term]:
    """What holds for only some values of the symbols. What holds for none is rejected."""
    for given in conditions(derivation.main.goal, settled):
        for lemma in _evidence(derivation, given):
            yield from _is_possible(lemma, network)
    for hazard in hazards(network, derivation.main.goal, settled):
        yield from _is_averted(hazard, derivation, network)
    yield from fact_conditions(network, derivation.main.goal)


def _evidence(derivation: Derivation, given: Term) -> list[Lemma]:
    """The lemmas for P(D | C) and P(C), whose product is the probability of the condition."""
    wanted, nothing = parts(given), parts(TRUE)
    known = {
        tuple(map(parts, lemma.goal.children)): lemma
        for lemma in derivation.evidence
        if head(lemma.goal) == "P"
    }
    for (event, context), lemma in known.items():
        if event | context == wanted and (context == nothing or (context, nothing) in known):
            return [lemma] if context == nothing else [lemma, known[context, nothing]]
    require(wanted == nothing, "a condition is not shown to be possible")
    return []


def _values(lemma: Lemma, context: Context) -> Iterator[Expr]:
    require(not has_question(lemma.value), "a lemma does not reach a value")
    for known in assignments(context.listed(lemma.value)):
        yield settle(context.network.written.expression(lemma.value, known), context.assumed)


def _is_possible(lemma: Lemma, network: Network) -> Iterator[Term]:
    if not lemma.steps:  # facts may fix P(A | B) and leave P(B) open
        variables = network.terms.ground(call("list", *lemma.goal.children)).variables
        require(not network.propositions.settle(variables), "the evidence is not derived")
        yield from [] if is_evident(network, lemma.goal) else [call("gt", lemma.goal, ZERO)]
        return
    context, constants = Context(network, lemma.ranges), set(network.constants.values())
    for value in _values(lemma, context):
        if not context.assumed.nonzero(value):
            require(not same_value(value, 0, context.assumed), "a condition is impossible")
            yield call("gt", lemma.goal, ZERO)
        scaled = put(value, {x: value**0 for x in symbols_in(value) if x.name in constants})
        if may_be_infinite(value) or (scaled != value and not is_finite(scaled)):
            is_sometimes = any(not may_be_infinite(c.value) for c in cases(scaled, context.assumed))
            require(symbols_in(scaled) and is_sometimes, "the evidence is infinite")
            yield call("lt", lemma.goal, INF)


def _is_averted(hazard: Hazard, derivation: Derivation, network: Network) -> Iterator[Term]:
    if hazard.chance is not None:
        lemma = next((x for x in derivation.safeguards if x.goal == hazard.chance), None)
        require(lemma is not None, "a part of the question is not shown to have a value")
        assert lemma is not None
        context = Context(network, lemma.ranges)
        for value in _values(lemma, context):
            if not same_value(value, 0, context.assumed):
                require(lemma.value.names, "a part of the question has no value")
                yield call("eq", hazard.chance, ZERO)
        return
    goal, value = derivation.main.goal, derivation.main.value
    if (network.symbols and value != INF) or may_be_swallowed(goal, hazard):
        context, event = Context(network, derivation.main.ranges), hazard.event
        if not context.same(truth := with_lemmas(event, derivation.lemmas(), context), ZERO):
            require(truth.names or has_question(truth), "a part of the question has no value")
            yield call("ne", *event.children) if head(event) == "eq" else negation(event)
