"""Outlines for a whole distribution: a table, a family or a density."""

from __future__ import annotations

from itertools import product

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import equal, settle
from symbayes.kernel.algebra.products import factorise, is_zero, rebuild, separated, simplify
from symbayes.kernel.algebra.values import Span, coefficients
from symbayes.kernel.curves.stretches import Stretch, stretches
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.functions import Expr
from symbayes.kernel.model import laws
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.rules.distributions import Named, Recognise
from symbayes.kernel.rules.probability import ProductRule
from symbayes.kernel.terms import TRUE, Name, Term, Var, both, call, fresh, head, num, prob
from symbayes.printing.text import text
from symbayes.solvers.forms.tidy import collected, tidy
from symbayes.solvers.forms.writer import Style, Writer
from symbayes.solvers.integration.recognise import named_law
from symbayes.tactics.factorisation import divided, is_upstream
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


def _no_masses(network: Network, quantity: Term) -> Unsupported:
    if any(network.domain(v).is_continuous for v in network.terms.ground(quantity).variables):
        cause = f"{text(quantity)} may have both point masses and a density"
        return Unsupported(cause, "Ask for P, E or a Quantile of it, or condition on its case.")
    cause = f"the values of {text(quantity)} cannot be listed, and may not be whole numbers"
    return Unsupported(cause, "Ask for P or E of it, or for the Dist of its variables.")


def distribution(chain: Chain) -> Lemma:
    quantities = chain.goal.children[0].children
    function, domains = masses(chain, quantities)
    network = chain.planner.network.within(function.ranges)
    if all(domain.outcomes is not None for domain in domains.values()):
        keys = list(product(*(domain.outcomes or () for domain in domains.values())))
        if len(keys) > MAX_TABLE:
            raise Unsupported(f"the table would have more than the limit of {MAX_TABLE:,} entries")
        mass, rows = (
            (network.numbers if len(keys) > 12 else network.written).compile(function.value),
            [],
        )
        for key in keys:
            shown = [chain.value(value) for value in key]
            cell = chain.write(lift(mass(dict(zip(domains, key, strict=True)))))
            rows.append(call("pair", shown[0] if len(key) == 1 else call("list", *shown), cell))
        return chain.add(Recognise(function), call("table", *rows)).lemma
    if any(domain.points for domain in domains.values()):
        raise Unsupported("a joint distribution with irrational values needs few values of each")
    if len(domains) == 1 and (named := _named(chain, function, *domains.items())) is not None:
        return named
    if any(domain.span is None for domain in domains.values()):
        raise Unsupported("a joint distribution of labels and a continuous variable has no formula")
    return chain.add(Recognise(function), function.value).lemma


def by_family(chain: Chain, variable: Var, given: Term) -> None:
    """From now on, take the variable's posterior density from its family, if it has one."""
    name, planner = name_of(variable), chain.planner
    function = planner.lemma(call("Dist", call("list", variable), given), chain.scope)
    if laws.is_named(function.value):
        own = (name, values_of_quantity(chain.network, variable, given).members)
        density = Chain(planner, prob(call("eq", variable, Name(name)), given), (own,))
        formula = density.network.written.expression(
            laws.mass(function.value, (), [Name(name)], laws.contains)
        )
        shown = laws.mass(function.value, (), [Name(name)], lambda *_: TRUE)
        is_everywhere = equal(
            formula, density.network.written.expression(shown), density.network.assumed
        )
        density.add(Named(function), shown if is_everywhere else density.write(formula))
        planner.prefer(density.lemma)


def support(density: Expr, x: Expr, span: Span, assumed: Assumptions) -> list[Stretch]:
    return [s for s in stretches(density, x, span, assumed) if not is_zero(s.formula, assumed)]


def narrowest_range(network: Network, name: str, members: Term, density: Term) -> Term:
    """The least range outside which a density is zero, if that can be found."""
    span, write = of_set(members).span or Span(), Writer(network.assumed, network.style)
    formula = network.within([(name, members)]).written.expression(density)
    try:
        parts = support(formula, sympy.Symbol(name), span, network.assumed)
    except Unsupported:
        return members
    return call("range" if span.is_integer else "()", write(parts[0].low), write(parts[-1].high))


def _named(chain: Chain, function: Lemma, variable: tuple[str, Domain]) -> Lemma | None:
    (name, domain), assumed = variable, chain.network.assumed
    x, span = sympy.Symbol(name), domain.span or Span()
    density = chain.planner.network.within(function.ranges).written.expression(function.value)
    try:
        (part,) = support(density, x, span, assumed)
    except (Unsupported, ValueError):
        return None
    quantity, given = chain.goal.children[0].children[0], chain.goal.children[1]
    is_drawn = chain.network.terms.ground(quantity) == quantity and isinstance(quantity, Var)
    cases = chain.network.node(quantity.variables[0]).cases if is_drawn else ()
    extent, priors = (
        Span(part.low, part.high, is_integer=span.is_integer),
        [case.law for case in cases],
    )
    if (law := named_law(part.formula, x, extent, assumed, chain.write, priors)) is None:
        return None
    data, context = divided(chain.network, quantity, given)
    at, fixed = call("eq", quantity, Name(name)), chain.network.assignments(context)[0]
    if data == TRUE or not is_drawn:
        return chain.add(Recognise(function), law).lemma
    top = call("mul", prob(data, both(at, context)), prob(at, context))
    if not is_upstream(chain.network, {**fixed, quantity: Name(name)}, data):
        if not isinstance(function.steps[0].rule, ProductRule):
            return chain.add(Recognise(function), law).lemma
        top = prob(both(at, data), context)
    numerator = chain.planner.lemma(top, function.ranges)
    if WIDTH.name in numerator.value.names:  # it is proportional to the kernel only in the limit
        return chain.add(Recognise(function), law).lemma
    here = assumed.within(
        x, Span(part.low, part.high, not span.is_integer, not span.is_integer, span.is_integer)
    )
    varying = collected(rebuild(separated(factorise(part.formula, here), x)[1]), here)
    style = chain.network.style
    kernel = _with_square(varying, x, here, style) or Writer(here, style)(varying)
    inside = Span(part.low, part.high).contains(x)
    if (inside := settle(inside, assumed.within(x, span))) != 1:
        kernel *= Writer(assumed, chain.network.style).event(inside)
    return chain.add(Recognise(numerator, kernel, data, context), law).lemma


def _with_square(kernel: Expr, x: Expr, assumed: Assumptions, style: Style) -> Term | None:
    """The exponential of a quadratic, with its square completed so that it shows its mean."""
    found = coefficients(kernel.args[0], x, 2) if isinstance(kernel, sympy.exp) else None
    if found is None or len(found) < 3 or found[1] == 0:
        return None
    mean, variance = (
        tidy(simplify(top / (-2 * found[2]), assumed), assumed, style)
        for top in (found[1], sympy.S.One)
    )
    gap = Name(x.name) + -mean if head(mean) == "neg" else Name(x.name) - mean
    return call("exp", -(gap**2 / (num(2) * variance)))
