"""The order in which to multiply factors cell by cell, so that few cells are ever made."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, prod

from symbayes.kernel.factors.factor import Factors
from symbayes.kernel.terms import EVENTS, Name, Table, Term

SHARE_TRUE = 1 / 4  # a guess at the share of the cells in which a condition holds


def solved_for(term: Term) -> str | None:
    """The name, if the term is the condition `name = formula`."""
    if term.head == "eq":
        name, formula = term.children
        if isinstance(name, Name) and name.name not in formula.names:
            return name.name
    return None


def joining_order(terms: Sequence[Term], factors: Factors) -> tuple[Term, ...]:
    """Next are the terms that bring no new name, conditions first, or else the least growth."""
    determined = set(map(solved_for, terms))
    unseen = {term: set(factors.listed(term)) for term in terms}

    def growth(term: Term) -> tuple[float, bool]:
        new, solved = unseen[term], solved_for(term)
        if solved not in new and not isinstance(term, Table) and not determined.isdisjoint(new):
            return inf, True  # an equation will give that name its value
        size = prod(float(len(factors.values[name])) for name in new if name != solved)
        if isinstance(term, Table):
            size = min(size, len(term.cells))
        return (size * SHARE_TRUE, False) if term.head in EVENTS else (size, True)

    order: list[Term] = []
    waiting = list(terms)
    while waiting:
        if ready := [term for term in waiting if not unseen[term]]:
            order += sorted(ready, key=growth)
            waiting = [term for term in waiting if unseen[term]]
            continue
        order.append(best := min(waiting, key=growth))
        waiting.remove(best)
        seen = set(unseen[best])
        for names in unseen.values():
            names -= seen
    return tuple(order)
