"""Odds and Bayes factors, as ratios of two probabilities."""

from __future__ import annotations

from symbayes.kernel.algebra.cases import equal, may_be_infinite
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.rules.probability import Definition
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import INF, TRUE, call, head, prob
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.calculation.endings import shrunk
from symbayes.tactics.calculation.substitution import instance
from symbayes.tactics.tactic import Chain, tactic


@tactic("definition", ["Odds", "BayesFactor"], costs.VIA_LEMMA)
def ratio(chain: Chain) -> Lemma:
    a, b, given = chain.term.children
    if head(chain.term) == "Odds":
        pair = prob(a, given), prob(b, given)
    else:
        pair = prob(given, a), prob(given, b)
        for hypothesis in (a, b):
            chain.planner.evidence(hypothesis, TRUE, chain.scope)
    chain = chain.add(Definition(), call("div", *pair))
    found = [instance(chain, side, chain.scope) for side in pair]
    top, bottom = (chain.network.written.expression(value) for _, value in found)
    assumed = chain.network.assumed
    if not assumed.nonzero(bottom) and equal(bottom, bottom * 0, assumed):
        if equal(top, bottom, assumed):
            raise InputError(f"{text(chain.term)} is 0/0: both probabilities are zero")
        if not may_be_infinite(top) and (assumed.positive(top) or not chain.scope):
            return chain.add(Algebra(tuple(lemma for lemma, _ in found)), INF).lemma
    return shrunk(chain, chain.finish())
