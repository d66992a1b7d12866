"""The law of a statistic of independent draws that are alike."""

from __future__ import annotations

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.plates import stated
from symbayes.kernel.rules.repetition import Repeated, law_of_statistic
from symbayes.kernel.terms import TRUE, Over, conjuncts
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.factorisation import plates
from symbayes.tactics.tactic import Chain, tactic


@tactic("independent draws", ["P"], costs.KNOWN_RESULT)
def independent_draws(chain: Chain) -> Lemma | None:
    """Where the context fixes all that the items share."""
    network, context = chain.network, chain.term.children[1]
    event = network.terms.unfold(chain.term.children[0])
    statistic, value = stated(event) or (None, event)
    if not isinstance(statistic, Over) or chain.conditions.data != TRUE:
        return None
    fixed = chain.conditions.fixed
    if len(conjuncts(network.terms.ground(context))) != len(fixed):
        return None
    group = next(iter(plates(network, event, fixed)), None)
    if group is None or not set(group.shared) <= set(fixed):
        return None
    if not network.has_member(group.domain.members, value) or not group.has_law_at(value, network):
        return None
    if not network.assumed.nonnegative(network.written.expression(group.size)):
        raise Unsupported(f"the range of {text(statistic)} may run backwards", "Narrow its ends.")
    return chain.add(Repeated(), law_of_statistic(group, value, context, fixed)).finish()
