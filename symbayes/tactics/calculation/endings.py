"""The last steps of a lemma: its value in simplest form, and the limit of a vanishing width."""

from __future__ import annotations

import sympy

from symbayes.kernel.algebra.asymptotics import Unclear, coefficient_at_zero, limit
from symbayes.kernel.algebra.calculus import doubt
from symbayes.kernel.algebra.cases import cases, guard
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.model.conditionals import WIDTH
from symbayes.kernel.model.plates import observations
from symbayes.kernel.operators.numeric import FUNCTIONS
from symbayes.kernel.rules.improper import PointMass
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import RELATIONS, Name, Num, head
from symbayes.solvers.forms.writer import length
from symbayes.tactics import costs
from symbayes.tactics.tactic import Chain, is_formula

_ELEMENTARY = {Num, Name, "add", "neg", "mul", "div", "pow", "and", *RELATIONS, *FUNCTIONS}
LONGEST_FORMULA = 80  # a longer one in listed names is evaluated sooner than it is simplified


def simplified(chain: Chain) -> Chain:
    """End in the form that later lemmas will cite. That may be the one that the author typed."""
    if not (is_formula(chain.term, chain.scope) or _has_many_values(chain)):
        return chain
    short = chain.write(chain.network.written.expression(chain.term))
    is_authors = chain.scope and all(type(step.rule) is Algebra for step in chain.steps)
    if is_authors and length(short) >= costs.SHORTER_FORMULA * length(chain.term):
        return chain
    return chain.add(Algebra(), short)


def _has_many_values(chain: Chain) -> bool:
    """Whether it is a short formula in names that have too many values to go through."""
    listed, ranges = chain.network.listed(chain.term), chain.network.ranges
    is_many = all(len(v) > costs.FEW_CASES and ranges[name].span for name, v in listed.items())
    return is_many and chain.term.kinds <= _ELEMENTARY and length(chain.term) < LONGEST_FORMULA


def shrunk(chain: Chain, lemma: Lemma, *, is_density: bool = False) -> Lemma:
    """The chain's lemma, taken on to the limit in which an observed value has no width."""
    if WIDTH.name not in lemma.value.names or not is_formula(lemma.value, chain.scope):
        return lemma
    width, parts = sympy.Symbol(WIDTH.name), []
    for case in cases(chain.network.written.expression(lemma.value), chain.network.assumed):
        try:
            value = limit(case.value, width, sympy.S.Zero, 1, case.assumed)
            if is_density:
                value = coefficient_at_zero(case.value, width, case.assumed)
        except Unclear as unclear:
            cause = "whether the observed value is a point mass is not clear"
            raise doubt(cause, unclear.subject) from None
        parts.append(sympy.Mul(value, *(guard(*g) for g in case.guards)))
    chain = Chain(chain.planner, chain.goal, chain.scope, lemma.steps)
    return chain.add(PointMass(), chain.write(sympy.Add(*parts))).lemma


def has_density(chain: Chain) -> bool:
    """Whether the goal, a probability, is about the exact value of a continuous variable."""
    return any(is_exact for _, is_exact in observations(chain.network, chain.goal.children[0]))


def as_result(chain: Chain) -> Lemma:
    """The answer to the whole question is simplified, even if it is only a line of the model."""
    is_bare = len(chain.steps) <= 1 and all(type(step.rule) is Algebra for step in chain.steps)
    if is_bare and head(chain.term) not in ("[]", "set"):
        chain = simplified(chain)
    if head(chain.goal) == "P" and not chain.scope and WIDTH.name in chain.term.names:
        return shrunk(chain, chain.lemma, is_density=has_density(chain))
    return chain.lemma
