"""Summing over a posterior: of the event's own variable, or of the one cause that it shares."""

from __future__ import annotations

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.model.densities import weight
from symbayes.kernel.model.names import at_own, name_of
from symbayes.kernel.rules.probability import Marginalise
from symbayes.kernel.terms import TRUE, Name, Over, Var, both, call, head, prob, walk
from symbayes.solvers.integration.definite import Divergent
from symbayes.tactics import costs
from symbayes.tactics.distributions.family import prefer_family
from symbayes.tactics.factorisation import narrowed
from symbayes.tactics.probabilities import hypotheses
from symbayes.tactics.tactic import Chain, tactic


@tactic("posterior", ["P"], costs.VIA_LEMMA)
def from_its_posterior(chain: Chain) -> Lemma | None:
    """P(x in S | D) is the sum over S of P(x | D)."""
    if not hypotheses.has_data(chain):
        return None
    network, (event, given) = chain.network, chain.term.children
    x, value = hypotheses.subject_of(chain)
    if x is None or value is not None or not has_closed_posterior(chain, x):
        return None
    tests = weight(network, network.terms.ground(event), {x: Name(name_of(x))})
    members, tests = narrowed(network, {name_of(x): network.domain(x)}, tests)
    body = call("mul", *tests, prob(at_own(x), given)) if tests else prob(at_own(x), given)
    lemma = chain.add(Marginalise(x), Over("sum", tuple(members.items()), body)).finish()
    return hypotheses.as_posterior(chain, lemma)


@tactic("predictive", ["P"], costs.VIA_LEMMA)
def predictive(chain: Chain) -> Lemma | None:
    """P(A | D) is the sum of P(A | x) P(x | D), where x d-separates A from D."""
    if not hypotheses.has_data(chain) or (cause := hypotheses.separator(chain)) is None:
        return None
    (event, given), (data, context, _) = chain.term.children, chain.conditions
    at, domain = at_own(cause), chain.network.domain(cause)
    is_either = len(domain.values or ()) == 2 and not chain.scope  # each is then found in numbers
    if not is_either and not has_closed_posterior(chain, cause):
        return None
    body = call("mul", prob(event, both(at, context)), prob(at, given))
    total = Over("sum", ((name_of(cause), domain.members),), body)
    return hypotheses.as_posterior(chain, chain.add(Marginalise(cause, data), total).finish())


def has_closed_posterior(chain: Chain, variable: Var) -> bool:
    """Derive the variable's distribution under the goal's condition, if that looks easy."""
    network, given, (data, _, fixed) = chain.network, chain.term.children[-1], chain.conditions
    if name_of(variable) in chain.goal.names:
        return False
    domain = network.domain(variable)
    if domain.values is None:
        unknown = hypotheses.hidden(network, both(data, call("eq", variable, variable)), fixed)
        others = [network.domain(v) for v in unknown if v not in network.node(variable).targets]
        is_wide = any(len(other.values or ()) > costs.FEW_CASES for other in others)
        if is_wide or len(others) > costs.FEW_HIDDEN:
            return False
    try:
        lemma = hypotheses.for_all_values(chain, variable, prob(at_own(variable), given))
    except OutOfTime:
        raise
    except (Unsupported, Divergent):
        return False
    if data != TRUE and domain.values is None and not domain.is_mixed and not chain.scope:
        if all(_is_statistic(part) for part in walk(lemma.value) if isinstance(part, Over)):
            prefer_family(chain, variable, given)
    return hypotheses.is_closed(lemma, name_of(variable))


def _is_statistic(total: Over) -> bool:
    return total.body.has("index") or head(total.ranges[0][1]) == "set"
