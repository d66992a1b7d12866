"""The summaries that are defined by others."""

from __future__ import annotations

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.rules.probability import DEFINITIONS, Definition
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import ONE, call, head
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.expectations.means import is_infinite_throughout
from symbayes.tactics.tactic import Chain, tactic


@tactic("definition", ["Var", "Cov", "SD", "Median"], costs.VIA_LEMMA)
def by_definition(chain: Chain) -> Lemma:
    kind, (*quantities, given) = head(chain.term), chain.term.children
    means = []
    for quantity in quantities if kind in ("Var", "Cov") else ():
        means.append(mean := chain.planner.lemma(call("E", quantity, given), chain.scope))
        if is_infinite_throughout(chain, mean.value):
            cause = f"the mean of {text(quantity)} is infinite"
            raise InputError(f"{text(chain.goal)} does not exist: {cause}")
    return chain.add(Definition(tuple(means)), DEFINITIONS[kind](*chain.term.children)).finish()


@tactic("definition", ["Interval"], costs.VIA_LEMMA)
def interval(chain: Chain) -> Lemma:
    """With equal tails."""
    quantity, level, given = chain.term.children
    tails = (chain.network.written.expression(side / 2) for side in (ONE - level, ONE + level))
    ends = [call("Quantile", quantity, chain.write(tail), given) for tail in tails]
    found = tuple(chain.planner.lemma(end, chain.scope) for end in ends)
    chain = chain.add(Definition(), call("[]", *ends))
    return chain.add(Algebra(found), call("[]", *(lemma.value for lemma in found))).lemma
