"""The last resort: put in what is known, and eliminate the variables that are summed over."""

from __future__ import annotations

from itertools import groupby

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate, Introduce
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import Over
from symbayes.solvers.elimination.eliminate import eliminate
from symbayes.solvers.elimination.product import Product
from symbayes.solvers.forms.tidy import collected
from symbayes.solvers.forms.writer import Writer, length
from symbayes.tactics import costs
from symbayes.tactics.calculation.endings import simplified
from symbayes.tactics.calculation.substitution import conditionals, with_lemmas, with_model
from symbayes.tactics.tactic import Chain, is_formula, is_sum, tactic, within


def _cost_of_look_ups(chain: Chain) -> int:
    each = costs.GENERAL_LOOK_UP if chain.scope else costs.LOOK_UP
    count = each * len(set(map(id, conditionals(chain.term))))
    return count if 0 < count < costs.LAST_RESORT else costs.BY_NAME_ONLY


@tactic("look-ups", ["formula"], _cost_of_look_ups)
def after_look_ups(chain: Chain) -> Lemma | None:
    """Each probability is first found by itself, though it be only a line of the model."""
    if not is_formula(chain.term, chain.scope) or not chain.term.has("P"):
        return None
    return _calculated(with_lemmas(chain, looks_up=True))


@tactic("elimination", ["sum", "formula"], costs.LAST_RESORT)
def calculation(chain: Chain) -> Lemma:
    return _calculated(with_lemmas(chain, looks_up=False))


def _calculated(chain: Chain) -> Lemma:
    chain = with_model(chain)
    term = chain.term
    if isinstance(term, Over) and is_sum(term) and len(term.ranges) <= 2:
        scope = within(chain.scope, term.ranges)
        if is_formula(term.body, scope):
            network = chain.planner.network.within(scope)
            value = settle(network.written.expression(term.body), network.assumed)
            short = Writer(network.assumed, network.style)(collected(value, network.assumed))
            if length(short) < 0.85 * length(term.body):
                chain = chain.add(Algebra(), Over("sum", term.ranges, short))
    used = chain.steps[-1].rule.uses if chain.steps else ()
    is_unevaluated = any(lemma.value == chain.term for lemma in used)  # and will stay so
    if is_sum(chain.term) and not is_unevaluated:
        chain = _eliminated(chain)
    return simplified(chain).lemma


def _eliminated(chain: Chain) -> Chain:
    product = Product.of(chain.term)
    moves, end = eliminate(product, chain.network, chain.scope, chain.planner.table_name)
    integrals = sum(isinstance(move, Integrate) for move in moves)
    is_one = integrals > 4 or any(isinstance(move, Introduce) for move in moves)
    is_one |= all(chain.network.terms.is_vector(m.name.partition("[")[0]) for m in moves)
    runs = groupby(moves, lambda m: not is_one and isinstance(m, Integrate) and m.name)
    for run in [tuple(group) for _, group in runs]:
        product = end if run[-1] is moves[-1] else product.after(run)
        chain = chain.add(Eliminate(run), product.term)
    return chain
