"""What a question takes for granted: that its conditions can happen, and its parts have values.

What holds for only some values of the symbols becomes a proviso. What holds for none is rejected.
"""

from __future__ import annotations

from collections.abc import Iterator

from sympy import S

from symbayes.kernel.algebra.cases import cases, is_finite, may_be_infinite, settle
from symbayes.kernel.algebra.values import put
from symbayes.kernel.context import Context, same_value
from symbayes.kernel.derivation import Derivation, Lemma
from symbayes.kernel.errors import reject, require
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.network import Network
from symbayes.kernel.question import Presuppositions
from symbayes.kernel.rules.facts.deductions import is_evident
from symbayes.kernel.rules.substitution import with_lemmas
from symbayes.kernel.spelling import parts
from symbayes.kernel.terms import INF, ZERO, Term, call, has_question, negation


def provisos_of(taken: Presuppositions, derivation: Derivation, network: Network) -> Iterator[Term]:
    for given in taken.conditions:
        for lemma in _evidence(derivation, given):
            yield from _can_happen(lemma, network)
    has_symbols = network.symbols and derivation.main.value != INF
    for term in taken.undefined:
        if term.head == "P":
            yield from _never_happens(term, derivation, network)
        elif has_symbols or term in taken.of_factors:  # or else the algebra itself refuses it
            yield from _is_false(term, derivation, network)
    yield from taken.provisos


def _evidence(derivation: Derivation, given: Term) -> list[Lemma]:
    """The lemmas for P(D | C) and P(C), whose product is the probability of the condition."""
    known = {
        tuple(map(parts, lemma.goal.children)): lemma
        for lemma in derivation.evidence
        if lemma.goal.head == "P"
    }
    for (event, context), lemma in known.items():
        if event | context == parts(given) and (not context or (context, frozenset()) in known):
            return [lemma, known[context, frozenset()]] if context else [lemma]
    require(not parts(given), "a condition is not shown to be possible")
    return []


def _values(lemma: Lemma, context: Context) -> Iterator[Expr]:
    require(not has_question(lemma.value), "the probability of a condition is not worked out")
    for known in assignments(context.listed(lemma.value)):
        yield settle(context.network.written.expression(lemma.value, known), context.assumed)


def _can_happen(evidence: Lemma, network: Network) -> Iterator[Term]:
    """The evidence is positive and, under an improper prior, finite."""
    if not evidence.steps:  # facts may fix P(A | B) and leave P(B) open
        variables = network.terms.ground(call("list", *evidence.goal.children)).variables
        require(not network.propositions.settle(variables), "the evidence is not derived")
        if not is_evident(network, evidence.goal):
            yield call("gt", evidence.goal, ZERO)
        return
    context, constants = Context(network, evidence.ranges), set(network.terms.normalisers)
    for value in _values(evidence, context):
        if not context.assumed.nonzero(value):
            require(not same_value(value, 0, context.assumed), "a condition is impossible")
            yield call("gt", evidence.goal, ZERO)
        scaled = put(value, {x: S.One for x in symbols_in(value) if x.name in constants})
        if may_be_infinite(value) or (scaled != value and not is_finite(scaled)):
            is_sometimes = any(not may_be_infinite(c.value) for c in cases(scaled, context.assumed))
            require(symbols_in(scaled) and is_sometimes, "the evidence is infinite")
            yield call("lt", evidence.goal, INF)


def _never_happens(chance: Term, derivation: Derivation, network: Network) -> Iterator[Term]:
    lemma = next((each for each in derivation.safeguards if each.goal == chance), None)
    if lemma is None:
        reject("a part of the question is not shown to have a value")
    context = Context(network, lemma.ranges)
    for value in _values(lemma, context):
        if not same_value(value, 0, context.assumed):
            require(lemma.value.names, "a part of the question may have no value")
            yield call("eq", chance, ZERO)


def _is_false(event: Term, derivation: Derivation, network: Network) -> Iterator[Term]:
    context = Context(network, derivation.main.ranges)
    if not context.same(truth := with_lemmas(event, derivation.lemmas(), context), ZERO):
        require(truth.names or has_question(truth), "a part of the question has no value")
        yield call("ne", *event.children) if event.head == "eq" else negation(event)
