"""The mean of a quadratic in a total, from the means and variances of its items."""

from __future__ import annotations

from symbayes.kernel.algebra.cases import is_finite
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.plates import plate, statistics
from symbayes.kernel.rules.expectation import Moments, moments, quadratic
from symbayes.kernel.terms import ONE, ZERO, Over, Var, call, plus, times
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
    network, (fixed, rest) = chain.network, chain.network.assignments(given)
    totals = statistics(network.terms.unfold(quantity))
    if rest or len(totals) != 1 or (total := totals[0]).op != "sum":
        return None
    items = plate(network, Over("all", total.ranges, call("le", total.body, ZERO)), fixed)
    upstream = network.ancestors(v for v in fixed if isinstance(v, Var))
    if items is None or any(v.name in items.private for v in upstream):
        return None
    if (factors := quadratic(network, quantity, total, fixed)) is None:
        return None
    if unknown := [v for v in items.shared if v not in fixed]:
        return iterated(chain, unknown[0])
    mean, variance = moments(total, given)
    inner = within(chain.scope, total.ranges)
    square = chain.planner.lemma(call("E", total.body**2, given), inner)
    if not is_finite(chain.planner.network.within(inner).written.expression(square.value)):
        raise Unsupported(f"{text(total.body)} is not shown to have a finite variance")
    powers = zip(factors, (ONE, mean, variance + mean**2), strict=False)
    terms = (times(chain.write(factor), power) for factor, power in powers if factor != 0)
    return chain.add(Moments(total, bound_on(chain, total, variance)), plus(*terms)).finish()
