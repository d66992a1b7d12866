"""The ranges over which a summary looks: of a quantity, and of a symbol."""

from __future__ import annotations

from dataclasses import replace

import sympy

from symbayes.algebra.facts import Facts
from symbayes.algebra.products import simplify
from symbayes.algebra.values import Span, is_infinite, linear
from symbayes.core.errors import InputError, Unsupported
from symbayes.core.functions import symbols_in
from symbayes.core.terms import ZERO, Term, Var, call, head
from symbayes.model import domains, laws
from symbayes.model.densities import may_have_mass
from symbayes.model.network import Network
from symbayes.model.nodes import Domain
from symbayes.model.plates import plate, statistics

SIGNS = {"eq": {0}, "ne": {-1, 1}, "lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}}


def values_of_quantity(network: Network, quantity: Term, given: Term) -> Domain:
    """A variable with point masses may lose them in the case that is given."""
    lifted = network.terms.unfold(quantity)
    if (found := plate(network, lifted, {})) is not None:
        return found.domain
    ground = network.terms.ground(quantity)
    if head(ground) == "list":
        raise InputError("the question is about a whole list", "Ask about one entry, or the sum.")
    if isinstance(ground, Var):
        if not network.domain(ground).is_mixed:
            return network.domain(ground)
        cases = network.node(ground).under(network.assignments(given)[0]).cases
        return network.values(laws.support(case.law) for case in cases)
    if statistics(ground):
        raise Unsupported("the values of a statistic of symbolically many items cannot be listed")
    domain = network.values([call("set", ground)])
    if domain.span is None or not domain.is_continuous:
        return domain
    has_density = any(network.domain(v).is_continuous for v in ground.variables)
    is_mixed = not has_density or may_have_mass(network, call("eq", ground, ZERO))
    return domains.spanned(domain.span, is_mixed=is_mixed)


def free_symbol(network: Network, name: str, function: Term) -> tuple[Domain, Facts]:
    """A symbol's range once the function's other symbols are fixed, and the facts about those."""
    if name not in network.symbols:
        raise InputError(f"{name} is not a free symbol", f"Declare it with `symbol {name} in ...`.")
    domain, x = network.symbols[name], sympy.Symbol(name)
    rest = tuple(c for c in network.facts.constraints if x not in symbols_in(c[0]))
    facts, span = replace(network.facts, constraints=rest), domain.span
    if span is None:
        return domain, facts
    for subject, signs in network.facts.constraints:
        if x in symbols_in(subject) and {y.name for y in symbols_in(subject)} <= {
            name,
            *function.names,
        }:
            span = _narrowed(span, linear(subject, x), signs, facts)
    if span == domain.span:
        return domain, facts
    return (domains.spanned(span) if span.whole else Domain(domain.members, None, span)), facts


def _narrowed(
    span: Span, line: tuple[sympy.Expr, sympy.Expr] | None, signs: frozenset[int], facts: Facts
) -> Span:
    if line is None or not line[0].is_Rational or signs in ({0}, {-1, 1}):
        raise Unsupported("an `assume` line ties the symbol to the others")
    end, is_open = simplify(-line[1] / line[0], facts), 0 not in signs
    side = 1 if (1 in signs) == bool(line[0] > 0) else -1
    if span.whole:
        end = (
            end + side * is_open
            if facts.is_whole(end)
            else (sympy.ceiling if side > 0 else sympy.floor)(end)
        )
        is_open = False
    old = span.low if side > 0 else span.high
    if end == old:
        is_open |= span.open_low if side > 0 else span.open_high
    elif not is_infinite(old) and facts.nonnegative(side * (old - end)):
        return span
    elif not is_infinite(old) and not facts.nonnegative(side * (end - old)):
        raise Unsupported("the range of the symbol depends on which of two others is larger")
    return (
        replace(span, low=end, open_low=is_open)
        if side > 0
        else replace(span, high=end, open_high=is_open)
    )
