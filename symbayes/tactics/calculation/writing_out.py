"""A sum of a few products of probabilities, written out term by term."""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.evaluation.arithmetic import Value, as_term, assignments
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.folding import chosen, constant, is_constant
from symbayes.kernel.rules.substitution import Expand
from symbayes.kernel.terms import EVENTS, Over, Term, call, head, operands, substitute, times
from symbayes.tactics import costs
from symbayes.tactics.tactic import Chain, is_formula, tactic

MOST_CELLS = 64  # so many are looked through, for the terms that a condition leaves
LEAST_TERM = 2  # a term takes a reader as long as two look-ups, even if it has fewer


def _domains(chain: Chain) -> dict[str, tuple[Value, ...]] | None:
    total = chain.term
    if not isinstance(total, Over) or not total.variables or not is_formula(total, chain.scope):
        return None
    domains = {name: of_set(members).values or () for name, members in total.ranges}
    return domains if 0 < prod(map(len, domains.values())) <= MOST_CELLS else None


def _terms(chain: Chain, write: Callable[[Value], Term]) -> list[Term]:
    """Those that no condition rules out, without the conditions."""
    total, domains, terms = chain.term, _domains(chain), list[Term]()
    if domains is None or not isinstance(total, Over):
        return terms
    for known in assignments(domains):
        body = chosen(substitute(total.body, {name: write(x) for name, x in known.items()}))
        factors = operands(body, "mul")
        truths = {f: constant(f) for f in factors if head(f) in EVENTS and is_constant(f)}
        if 0 not in truths.values():
            terms.append(times(*(f for f in factors if truths.get(f) != 1)))
    return terms


def _cost(chain: Chain) -> int:
    total, domains = chain.term, _domains(chain)
    if domains is None or not isinstance(total, Over):
        return costs.BY_NAME_ONLY
    factors = operands(total.body, "mul")
    width = sum(head(factor) == "P" for factor in factors)
    has_tests = width < len(factors)
    count = len(_terms(chain, as_term)) if has_tests else prod(map(len, domains.values()))
    return costs.REWRITING if count == 1 else count * max(width, LEAST_TERM)


@tactic("term by term", ["sum"], _cost)
def term_by_term(chain: Chain) -> Lemma | None:
    terms = [chain.shortened(term) for term in _terms(chain, chain.value)]
    if not terms:
        return None
    return chain.add(Expand(), call("add", *terms) if terms[1:] else terms[0]).finish()
