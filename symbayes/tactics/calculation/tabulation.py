"""A sum over hypotheses as a table of prior, likelihood, joint and posterior."""

from __future__ import annotations

from symbayes.kernel.algebra.cases import may_be_infinite, open_tests
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.evaluation.arithmetic import Value
from symbayes.kernel.model.folding import constant
from symbayes.kernel.rules.probability import Marginalise
from symbayes.kernel.rules.substitution import Tabulate
from symbayes.kernel.terms import TRUE, Over, call, conjuncts, head, operands, plus, substitute
from symbayes.tactics import costs
from symbayes.tactics.calculation.substitution import instance
from symbayes.tactics.tactic import Chain, is_formula, tactic


def _hypotheses(chain: Chain) -> list[Value]:
    """Their values, if the last step was the law of total probability over a few."""
    total, rule = chain.term, chain.steps[-1].rule if chain.steps else None
    if not (isinstance(rule, Marginalise) and isinstance(total, Over) and head(chain.goal) == "P"):
        return []
    *_, (before, _) = chain.lemma.links()
    first, event = operands(total.body, "mul")[0], before.children[0]
    if head(first) != "P" or not set(conjuncts(event)) <= set(conjuncts(first.children[0])):
        return []
    values = chain.network.domain(rule.variable.variables[0]).values
    if rule.dropped != TRUE or not 0 < len(values or ()) <= costs.FEW_CASES:
        return []
    return list(constant(total.ranges[0][1]).each()) if is_formula(total, chain.scope) else []


@tactic("table", ["sum"], costs.TABLE)
def table_of_hypotheses(chain: Chain) -> Lemma | None:
    total, values = chain.term, _hypotheses(chain)
    if not values or not isinstance(total, Over):
        return None
    evaluate, rows = chain.network.written.expression, []
    used: dict[Lemma, None] = {}
    for value in map(chain.value, values):
        body = chain.shortened(substitute(total.body, {total.ranges[0][0]: value}))
        found = [instance(chain, factor, chain.scope) for factor in operands(body, "mul")]
        used |= dict.fromkeys(lemma for lemma, _ in found)
        cells = [cell for _, cell in found]
        rows.append((value, *cells, chain.write(evaluate(call("mul", *cells)))))
    whole = chain.write(evaluate(plus(*(row[-1] for row in rows))))
    size = evaluate(whole)
    goes_by_cases = next(open_tests(size), None) is not None  # and so would each share
    if size == 0 or may_be_infinite(size) or goes_by_cases:
        return None
    table = tuple((*row, chain.write(evaluate(row[-1]) / size)) for row in rows)
    return chain.add(Tabulate(tuple(used), table), whole).lemma
