"""The mass or density of some quantities, as a function of their values."""

from __future__ import annotations

from collections.abc import Mapping

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import is_zero
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.curves.stretches import Stretch
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.domains import Domain, of_set
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.terms import Name, Term, Var, both, call, fresh, prob
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Writer
from symbayes.solvers.optima.pieces import stretches
from symbayes.tactics.tactic import Chain, within

MAX_TABLE = 20_000


def unused(chain: Chain, *taken: str) -> str:
    declared = chain.network.terms.lines
    dummies = (f"{name}'" for name in declared)  # of the integrals that normalise their priors
    return fresh("t", {*declared, *dummies, *chain.goal.names, *dict(chain.scope), *taken})


def masses(chain: Chain, quantities: tuple[Term, ...]) -> tuple[Lemma, dict[str, Domain]]:
    """The joint mass or density of the quantities at every value, given what the goal is given."""
    domains: dict[str, Domain] = {}
    for quantity in quantities:
        name = name_of(quantity) if isinstance(quantity, Var) else unused(chain, *domains)
        domains[name] = values_of_quantity(chain.network, quantity, chain.goal.children[-1])
        if domains[name].is_mixed and domains[name].points is None:
            raise _no_masses(chain.network, quantity)
    if len(domains) < len(quantities):
        raise InputError("a variable is listed twice")
    event = both(*(call("eq", q, Name(name)) for q, name in zip(quantities, domains, strict=True)))
    ranges = [(name, domain.members) for name, domain in domains.items()]
    return chain.planner.lemma(
        prob(event, chain.goal.children[-1]), within(chain.scope, ranges)
    ), domains


def _no_masses(network: CompiledModel, quantity: Term) -> Unsupported:
    if any(network.domain(v).is_continuous for v in network.terms.ground(quantity).variables):
        cause = f"{text(quantity)} may have both point masses and a density"
        return Unsupported(cause, "Ask for P, E or a Quantile of it, or condition on its case.")
    cause = f"the values of {text(quantity)} cannot be listed, and may not be whole numbers"
    return Unsupported(cause, "Ask for P or E of it, or for the Dist of its variables.")


def is_listed(domains: Mapping[str, Domain]) -> bool:
    """Whether each quantity has few enough values for a table."""
    return all(domain.outcomes is not None for domain in domains.values())


def support(density: Expr, x: Expr, span: Span, assumed: Assumptions) -> list[Stretch]:
    return [s for s in stretches(density, x, span, assumed) if not is_zero(s.formula, assumed)]


def narrowest_range(network: CompiledModel, name: str, members: Term, density: Term) -> Term:
    """The least range outside which a density is zero, if that can be found."""
    span, write = of_set(members).span or Span(), Writer(network.assumed, network.style)
    formula = network.within([(name, members)]).written.expression(density)
    try:
        parts = support(formula, sympy.Symbol(name), span, network.assumed)
    except Unsupported:
        return members
    return call("range" if span.is_integer else "()", write(parts[0].low), write(parts[-1].high))
