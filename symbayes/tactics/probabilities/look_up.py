"""A probability that is a line of the model."""

from __future__ import annotations

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import Num, Over, Term, head
from symbayes.solvers.forms.writer import length
from symbayes.tactics import costs
from symbayes.tactics.tactic import Chain, is_formula, tactic

SHORT_NUMBER = 9  # a shorter fraction or power stays as its author typed it


@tactic("model", ["P"], costs.LOOK_UP)
def from_the_model(chain: Chain) -> Lemma | None:
    formula = None if chain.steps else chain.network.formula(chain.goal)
    if formula is None:
        return None
    if is_plain(formula):
        return chain.add(Algebra(), formula).lemma
    return chain.finish() if is_formula(formula, chain.scope) or formula.has(Over) else chain.lemma


def is_plain(term: Term) -> bool:
    """Whether a term is a short number or one name, which there is no need to work out."""
    if head(term) not in ("div", "pow", "neg"):
        return not term.children
    are_numbers = all(isinstance(part, Num) or head(part) == "neg" for part in term.children)
    return are_numbers and length(term) < SHORT_NUMBER
