"""The limit of a function of a symbol, from its leading term."""

from __future__ import annotations

import sympy

from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import compare, doubt
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.curves.stretches import Sketch
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.rules.summaries.limits import Limit, sides_of
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.summaries.functions import of_symbol
from symbayes.tactics.tactic import Chain, tactic


@tactic("limit", ["Limit"], costs.THEOREM)
def by_leading_term(chain: Chain) -> Lemma:
    subject, _, target = chain.goal.children
    lemma, function, span = of_symbol(chain, subject)
    end, assumed = chain.network.written.expression(target), function.assumed
    if span is None or not (sides := sides_of(end, span, assumed)):
        raise InputError(f"{function.name} cannot approach {text(target)} within its range")
    x, expr = sympy.Symbol(function.name), function.curve(Sketch()).expr
    try:
        found = [limit(expr, x, end, side, assumed.within(x, span)) for side in sides]
    except Unclear as unclear:
        raise doubt("the limit cannot be found from the leading terms", unclear.subject) from None
    if not equal(found[0], found[-1], assumed) and compare(found[0], found[-1], assumed):
        raise InputError(f"the limit does not exist: it differs on the two sides of {text(target)}")
    return chain.add(Limit(lemma, span), chain.write(found[0])).lemma
