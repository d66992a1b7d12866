"""The last resort for a sum or an integral: eliminate its variables, one at a time."""

from __future__ import annotations

from itertools import groupby

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate, Introduce
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import Over
from symbayes.solvers.elimination.eliminate import eliminate
from symbayes.solvers.elimination.product import SumProduct
from symbayes.solvers.forms.tidy import collected
from symbayes.solvers.forms.writer import Writer, length
from symbayes.tactics import costs
from symbayes.tactics.calculation.endings import simplified
from symbayes.tactics.calculation.substitution import (
    FEW_NAMES,
)
from symbayes.tactics.tactic import Chain, is_formula, tactic, within


@tactic("collecting powers", ["integral"], costs.LAST_RESORT - 1)
def after_collecting(chain: Chain) -> Lemma | None:
    """Gather the powers of each base first, if the reader then has less to integrate."""
    total = chain.term
    if not isinstance(total, Over) or len(total.ranges) > FEW_NAMES:
        return None
    scope = within(chain.scope, total.ranges)
    if not is_formula(total.body, scope) or any(of_set(s).values for _, s in total.ranges):
        return None
    network = chain.planner.network.within(scope)
    value = settle(network.written.expression(total.body), network.assumed)
    body = Writer(network.assumed, network.style)(collected(value, network.assumed))
    if length(body) >= costs.SHORTER_INTEGRAND * length(total.body):
        return None
    return elimination.argue(chain.add(Algebra(), Over("sum", total.ranges, body)))


@tactic("elimination", ["integral"], costs.LAST_RESORT)
def elimination(chain: Chain) -> Lemma:
    """Each integral is a step, and so is each run of finite sums."""
    product, network = SumProduct.of(chain.term), chain.network
    moves, end = eliminate(product, network, chain.scope, chain.planner.table_name, network.style)
    is_one = any(isinstance(move, Introduce) for move in moves)  # a new variable lasts one step
    for _, group in groupby(moves, lambda m: not is_one and isinstance(m, Integrate) and m.name):
        run = tuple(group)
        product = end if run[-1] is moves[-1] else product.after(run)
        chain = chain.add(Eliminate(run), product.term)
    return simplified(chain).lemma
