"""The mean of a sum is the sum of the means."""

from __future__ import annotations

import sympy

from symbayes.kernel.algebra.cases import is_difference_defined, may_be_infinite
from symbayes.kernel.algebra.values import linear
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.domains import valued
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.plates import mentioned, statistics
from symbayes.kernel.rules.expectation import Linearity, absolute_means
from symbayes.kernel.terms import Over, call, head, replace, substitute, walk
from symbayes.tactics import costs
from symbayes.tactics.expectations.means import bound_on, grounded, mean_tactic
from symbayes.tactics.tactic import Chain, within

FEW_TERMS = 3  # each has a derivation of its own


@mean_tactic("linearity", costs.THEOREM)
def term_by_term(chain: Chain) -> Lemma | None:
    """For a linear function of a few variables, whose means are finite."""
    network, ground, given = chain.network, grounded(chain), chain.term.children[1]
    if not 1 < len(ground.variables) <= FEW_TERMS or statistics(ground):
        return None
    if not all(head(part) in ("", "add", "neg", "mul", "div") for part in walk(ground)):
        return None
    variables = {sympy.Symbol(name_of(v)): v for v in ground.variables}
    form = network.written.expression(valued(ground))
    lines = [linear(form, x) for x in variables]
    if not all(line and symbols_in(line[0]).isdisjoint(variables) for line in lines):
        return None
    means = {x.name: call("E", variable, given) for x, variable in variables.items()}
    lemmas = (chain.planner.lemma(mean, chain.scope) for mean in means.values())
    sizes = [network.written.expression(lemma.value) for lemma in lemmas]
    if any(map(may_be_infinite, sizes)) or not is_difference_defined(sizes):
        return None
    return chain.add(Linearity(), substitute(valued(ground), means)).finish()


@mean_tactic("linearity", costs.THEOREM)
def item_by_item(chain: Chain) -> Lemma | None:
    """For a total or an average, where nothing that is given is about the items."""
    network, given = chain.network, chain.term.children[1]
    lifted = network.terms.unfold(chain.term.children[0])
    is_average = head(lifted) == "div" and not lifted.children[1].variables
    total = lifted.children[0] if is_average else lifted
    if not isinstance(total, Over) or total.op != "sum" or len(total.ranges) > 1:
        return None
    if head(extent := total.ranges[0][1]) != "range" or extent.variables:
        return None
    try:
        items = {v.name for v in mentioned(network.within(total.ranges), total.body, {}) if v.names}
        if any(v.name in items for v in mentioned(network, given, {})):
            return None
        chain.planner.lemma(mean := call("E", total.body, given), within(chain.scope, total.ranges))
        bound = bound_on(chain, total, absolute_means(total, given))
    except OutOfTime:
        raise
    except Unsupported:  # no refusal of the question, whose items may yet be taken one by one
        return None
    means = replace(lifted, {total: Over("sum", total.ranges, mean)})
    return chain.add(Linearity(bound), means).finish()
