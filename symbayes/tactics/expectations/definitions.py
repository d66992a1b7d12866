"""The summaries that are defined by others."""

from __future__ import annotations

from fractions import Fraction

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.rules.probability import Definition
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import ONE, Num, call, num
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.expectations.means import is_infinite_throughout
from symbayes.tactics.tactic import Chain, tactic


@tactic("definition", ["Var", "Cov"], costs.VIA_LEMMA)
def variance(chain: Chain) -> Lemma:
    """The mean of the product, less the product of the means."""
    *quantities, given = chain.term.children
    means = [call("E", quantity, given) for quantity in quantities]
    for quantity, mean in zip(quantities, means, strict=True):
        if is_infinite_throughout(chain, chain.planner.lemma(mean, chain.scope).value):
            cause = f"the mean of {text(quantity)} is infinite"
            raise InputError(f"{text(chain.goal)} does not exist: {cause}")
    if len(quantities) == 1:
        after = call("E", call("pow", quantities[0], num(2)), given) - means[0] ** 2
    else:
        after = call("E", call("mul", *quantities), given) - means[0] * means[1]
    return chain.add(Definition(), after).finish()


@tactic("definition", ["SD"], costs.VIA_LEMMA)
def standard_deviation(chain: Chain) -> Lemma:
    return chain.add(Definition(), call("sqrt", call("Var", *chain.term.children))).finish()


@tactic("definition", ["Median"], costs.VIA_LEMMA)
def median(chain: Chain) -> Lemma:
    quantity, given = chain.term.children
    return chain.add(Definition(), call("Quantile", quantity, Num(Fraction(1, 2)), given)).finish()


@tactic("definition", ["Interval"], costs.VIA_LEMMA)
def interval(chain: Chain) -> Lemma:
    """With equal tails."""
    quantity, level, given = chain.term.children
    tails = (chain.network.written.expression(side / 2) for side in (ONE - level, ONE + level))
    ends = [call("Quantile", quantity, chain.write(tail), given) for tail in tails]
    found = tuple(chain.planner.lemma(end, chain.scope) for end in ends)
    chain = chain.add(Definition(), call("[]", *ends))
    return chain.add(Algebra(found), call("[]", *(lemma.value for lemma in found))).lemma
