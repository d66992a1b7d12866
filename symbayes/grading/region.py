"""The values of the symbols at which a result holds. Elsewhere, any claim will do."""

from __future__ import annotations

from collections.abc import Iterable

import sympy

from symbayes.kernel.algebra.cases import cases, equal, guard
from symbayes.kernel.derivation import Derivation
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import ZERO, Label, Term, call, has_question


def regions(derivation: Derivation, network: Network, provisos: Iterable[Term]) -> list[Expr]:
    """Products of conditions, one of which holds where the result does. Empty if it always does."""
    evidence: dict[Term, Term] = {
        call("gt", lemma.goal, ZERO): lemma.value for lemma in derivation.evidence
    }
    inside, factors = network.within(derivation.main.ranges), []
    for term in (evidence.get(proviso, proviso) for proviso in provisos):
        is_plain = not has_question(term) and not term.variables and not term.has(Label)
        if is_plain and term.names and not inside.listed(term):
            factors.append(network.written.expression(term))
    possible = (case for case in cases(sympy.Mul(*factors), network.assumed) if not case.is_zero)
    found = [sympy.Mul(*(guard(*each) for each in case.guards)) for case in possible]
    return [] if equal(sympy.Add(*found), sympy.S.One, network.assumed) else found
