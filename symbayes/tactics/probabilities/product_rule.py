"""The last resort for a probability: the product rule, over all the model's conditionals."""

from __future__ import annotations

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.rules.probability import ProductRule
from symbayes.kernel.terms import TRUE, Var, both, call, prob
from symbayes.tactics import costs
from symbayes.tactics.factorisation import factorised
from symbayes.tactics.probabilities import hypotheses
from symbayes.tactics.probabilities.marginalisation import total_probability
from symbayes.tactics.tactic import Chain, tactic


@tactic("product rule", ["P"], costs.LAST_RESORT)
def joint(chain: Chain) -> Lemma | None:
    """With no data, P(A) is a sum of products of the model's conditionals."""
    data, _, fixed = chain.conditions
    if data != TRUE:
        return None
    return chain.add(Factorise(), factorised(chain.network, chain.term.children[0], fixed)).finish()


@tactic("product rule", ["P"], costs.LAST_RESORT)
def conditional(chain: Chain) -> Lemma | None:
    """P(A | D) = P(A, D) / P(D)"""
    if not hypotheses.has_data(chain):
        return None
    (data, context, _), hypothesis = chain.conditions, _hypothesis(chain)
    first = None if hypothesis is None else total_probability.on(hypothesis)
    chain.planner.evidence(data, context, chain.scope, first)
    after = call("div", prob(both(chain.term.children[0], data), context), prob(data, context))
    return hypotheses.as_posterior(chain, chain.add(ProductRule(data, context), after).finish())


def _hypothesis(chain: Chain) -> Var | None:
    """If A is one of a few values of a variable, P(D) is best found as the sum of their joints."""
    network, (data, _, fixed) = chain.network, chain.conditions
    x, value = hypotheses.subject_of(chain)
    if x is None or value is None or not hypotheses.has_few_values(network, x):
        return None
    if not network.has_member(network.domain(x).members, value):
        return None
    is_finite = all(network.domain(v).values for v in hypotheses.hidden(network, data, fixed))
    return x if is_finite and hypotheses.separator(chain) is None else None
