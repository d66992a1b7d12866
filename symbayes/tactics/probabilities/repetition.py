"""The law of a statistic of independent draws that are alike."""

from __future__ import annotations

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.model.folding import folded
from symbayes.kernel.model.plates import Plate, stated
from symbayes.kernel.rules.repetition import Repeated
from symbayes.kernel.terms import TRUE, Over, Term, call, conjuncts, prob, substitute
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.factorisation import plates
from symbayes.tactics.separation import Values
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
    return chain.add(Repeated(), _law(group, value, context, fixed)).finish()


def _law(group: Plate, value: Term, context: Term, fixed: Values) -> Term:
    statistic, n = group.statistic, group.size
    if statistic.op == "all":
        every = Over("prod", statistic.ranges, prob(statistic.body, context))
        return FAMILIES["Bernoulli"].density(value, every)
    if group.totals:
        return folded(group.mass_of_total(value), dict(fixed))
    i, extent = statistic.ranges[0]
    item = substitute(statistic.body, {i: extent.children[0]})
    if group.values:
        pairs = (
            call("pair", x, prob(call("eq", item, x), context)) for x in map(as_term, group.values)
        )
        return call("convolution", value, n, call("table", *pairs))
    if statistic.op == "sum":
        return FAMILIES["Binomial"].density(value, n, prob(item, context))
    weak, strict, same = (
        prob(call(relation, item, value), context)
        for relation in (("le", "lt", "eq") if statistic.op == "max" else ("ge", "gt", "eq"))
    )
    return n * weak ** (n - 1) * same if group.domain.is_continuous else weak**n - strict**n
