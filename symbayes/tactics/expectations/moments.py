"""The mean of a quadratic in a total, from the means and variances of its items."""

from __future__ import annotations

from symbayes.kernel.algebra.cases import is_finite
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.plates import statistics
from symbayes.kernel.rules.expectation import Moments, moments, quadratic
from symbayes.kernel.terms import ONE, call, plus, times
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.expectations.averaging import summarised
from symbayes.tactics.expectations.means import bound_on, mean_tactic
from symbayes.tactics.expectations.tower import iterated
from symbayes.tactics.tactic import Chain, within


@mean_tactic("moments", costs.VIA_LEMMA)
def of_a_total(chain: Chain) -> Lemma | None:
    """Where the total's own distribution is not known, or has both masses and a density."""
    (quantity, given), (size, groups) = chain.term.children, summarised(chain)
    if not statistics(size) and not any(group.domain.is_mixed for group in groups):
        return None
    if (found := quadratic(chain.network, quantity, given)) is None:
        return None
    if found.unknown:
        return iterated(chain, found.unknown[0])
    mean, variance = moments(found.total, given)
    inner = within(chain.scope, found.total.ranges)
    square = chain.planner.lemma(call("E", found.total.body**2, given), inner)
    if not is_finite(chain.planner.network.within(inner).written.expression(square.value)):
        raise Unsupported(f"{text(found.total.body)} is not shown to have a finite variance")
    powers = zip(found.factors, (ONE, mean, variance + mean**2), strict=False)
    terms = (times(chain.write(factor), power) for factor, power in powers if factor != 0)
    return chain.add(Moments(bound_on(chain, found.total, variance)), plus(*terms)).finish()
