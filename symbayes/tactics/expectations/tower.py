"""Iterated expectation: the mean given x, averaged over x."""

from __future__ import annotations

from symbayes.kernel.algebra.cases import is_finite
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.model.names import at_own, name_of
from symbayes.kernel.rules.expectation import is_tame_total
from symbayes.kernel.rules.probability import Marginalise
from symbayes.kernel.terms import Over, Var, both, call, prob
from symbayes.tactics import costs
from symbayes.tactics.expectations.means import mean_tactic
from symbayes.tactics.probabilities.items import random_size
from symbayes.tactics.tactic import Chain


@mean_tactic("iterated expectation", costs.THEOREM)
def given_the_count(chain: Chain) -> Lemma | None:
    """For a statistic of a random number of items."""
    count = random_size(chain.network, chain.term.children[0])
    return None if count is None else iterated(chain, count)


def iterated(chain: Chain, x: Var) -> Lemma | None:
    """Where the mean is shown to converge absolutely."""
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
    return chain.add(Marginalise(x, bound=square), tower).finish()
