"""From the start of a Markov chain to an item a symbolic number of steps on."""

from __future__ import annotations

import sympy

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model import laws
from symbayes.kernel.model.plates import stated
from symbayes.kernel.rules.induction import COUNTING, STEPS, Induction, transitions
from symbayes.kernel.terms import Var, substitute
from symbayes.solvers.elimination.matrix_powers import matrix_power
from symbayes.solvers.forms.tidy import tidy
from symbayes.tactics import costs
from symbayes.tactics.calculation.endings import simplified
from symbayes.tactics.tactic import Chain, tactic


@tactic("induction", ["P"], costs.KNOWN_RESULT)
def along_a_chain(chain: Chain) -> Lemma | None:
    network, (event, given) = chain.network, chain.term.children
    (target, value), (known, rest) = stated(event) or (None, event), network.assignments(given)
    if not isinstance(target, Var) or network.terms.ground(target) != target:
        return None
    node = network.node(target)
    if node.step is None or rest or set(known) != set(node.parents):
        return None
    states, matrix = transitions(network, node, known)
    assumed = network.assumed.within(sympy.Symbol(STEPS), COUNTING)
    power = matrix_power(matrix, sympy.Symbol(STEPS), assumed)
    rows = tuple(tuple(tidy(entry, assumed, network.style) for entry in row) for row in power)
    start, keys, by_start = node.parents[0], list(map(as_term, states)), []
    steps = {STEPS: target.index[-1] - start.index[-1]}
    for first, row in zip(keys, rows, strict=True):
        by_end = [(last, substitute(p, steps)) for last, p in zip(keys, row, strict=True)]
        by_start.append((first, laws.select(value, by_end)))
    return simplified(chain.add(Induction(rows), laws.select(known[start], by_start))).lemma
