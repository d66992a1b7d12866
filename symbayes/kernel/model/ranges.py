"""The ranges over which a summary looks: of a quantity, and of a symbol."""

from __future__ import annotations

from dataclasses import replace
from math import prod

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import doubt, in_order
from symbayes.kernel.algebra.cases import equal, guard, open_tests, settle
from symbayes.kernel.algebra.isolate import same_sign, zeros
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, linear, put
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, assignments, lift, lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model import domains, laws
from symbayes.kernel.model.densities import may_have_mass
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.model.plates import plate, statistics
from symbayes.kernel.terms import ZERO, Over, Term, Var, call, head
from symbayes.language.resolution.statements import Assume

MOST_POINTS = 400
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
    if not has_density:
        hull = domains.spanned(domain.span, is_mixed=True)
        return replace(hull, points=_points(network, ground))
    return domains.spanned(domain.span, is_mixed=may_have_mass(network, call("eq", ground, ZERO)))


def _points(network: Network, quantity: Term) -> tuple[Value, ...] | None:
    """In order, the values of a function of variables that have few."""
    choices = {name_of(v): network.domain(v).values or () for v in quantity.variables}
    if quantity.names or not 0 < prod(map(len, choices.values())) <= MOST_POINTS:
        return None
    function = constant.compile(domains.valued(quantity))
    found = dict.fromkeys(lift(function(known)) for known in assignments(choices))
    real = [x for x in found if not is_undefined(x) and not is_infinite(x)]
    try:
        return tuple(map(lower, in_order(real, -sympy.oo, sympy.oo, network.assumed)))
    except Unsupported:  # two of them cannot be told apart
        return None


def free_symbol(network: Network, name: str, *terms: Term) -> tuple[Domain, Assumptions]:
    """A symbol's range once the other symbols are fixed, and the facts about those.

    Every assumption cuts it. So does another symbol's range, as that of k in {0..n} cuts n, but
    only if that symbol is in the `terms` or in an assumption.
    """
    if name not in network.symbols:
        raise InputError(f"{name} is not a free symbol", f"Declare it with `symbol {name} in ...`.")
    domain, x = network.symbols[name], sympy.Symbol(name)
    rest = tuple(c for c in network.assumed.constraints if x not in symbols_in(c[0]))
    assumed, relations = replace(network.assumed, constraints=rest), _assumed(network)
    used = {name, *(y.name for truth in relations for y in symbols_in(truth))}
    used.update(*(term.names for term in terms))
    idle = {other: each for other, each in network.symbols.items() if other not in used}
    ignored = {
        c for pair in idle.items() for c in domains.knowing(Assumptions(), dict([pair])).constraints
    }
    ties = [c for c in network.assumed.constraints if x in symbols_in(c[0]) and c not in ignored]
    relations = [truth for truth in relations if x in symbols_in(truth)]
    if domain.values is not None and all(symbols_in(subject) == {x} for subject, _ in ties):
        kept = [v for v in domain.values if all(_holds(t, x, v, assumed) for t in relations)]
        return domain if len(kept) == len(domain.values) else domains.listed(kept), assumed
    if (span := domain.span) is None:
        truths = [*relations, *(guard(*tie) for tie in ties)]
        kept = [v for v in domain.values or () if all(_holds(t, x, v, assumed) for t in truths)]
        return domains.listed(kept), assumed
    for subject, signs in ties:
        span = _narrowed(span, x, subject, signs, network.assumed)
    if symbols_in(span.low) | symbols_in(span.high) and not is_infinite(span.high - span.low):
        is_open = span.open_low or span.open_high
        assumed = assumed.given(span.high - span.low, [1] if is_open else [0, 1])
    if not all(equal(truth, sympy.S.One, assumed.within(x, span)) for truth in relations):
        raise _no_interval(x)
    if span == domain.span:
        return domain, assumed
    return (
        domains.spanned(span) if span.is_integer else Domain(domain.members, None, span)
    ), assumed


def _assumed(network: Network) -> list[Expr]:
    """Each assumption, as a formula that is 1 where it holds."""
    lines = (line for line in network.statements if isinstance(line, Assume))
    relations = (Over("all", a.plates, a.relation) if a.plates else a.relation for a in lines)
    return [constant.expression(network.terms.ground(relation)) for relation in relations]


def _holds(truth: Expr, x: Expr, value: Value, assumed: Assumptions) -> bool:
    if (found := settle(put(truth, {x: lift(value)}), assumed)).is_Integer:
        return bool(found)
    raise doubt(
        f"the range of {x} depends on the other symbols", next(open_tests(found), [None])[0]
    )


def _no_interval(x: Expr) -> Unsupported:
    cause = f"the assumptions are not shown to leave {x} one interval to vary over"
    return Unsupported(cause, f"Write each as a bound, such as `assume {x} < 1/2`.")


def _narrowed(
    span: Span, x: Expr, subject: Expr, signs: frozenset[int], assumed: Assumptions
) -> Span:
    """The part of the span in which the subject has one of the signs."""
    others = replace(assumed, constraints=tuple(c for c in assumed.constraints if c[0] != subject))
    inside = others.within(x, span)
    if inside.signs(subject) <= signs:
        return span
    roots = zeros(subject, x, inside) or []
    roots = roots if len(roots) < 2 else in_order(roots, span.low, span.high, assumed)
    if len(roots) != 1 or signs in ({0}, {-1, 1}):
        raise _no_interval(x)
    end, is_open = roots[0], 0 not in signs
    line = linear(subject, x)
    above = line[0] if line else same_sign(subject, x, inside)
    if (
        len(rise := inside.given(x - end, [1]).signs(above) if not line else assumed.signs(above))
        != 1
    ):
        raise _no_interval(x)
    side = 1 if rise <= signs else -1
    if span.is_integer:
        rounded = sympy.ceiling if side > 0 else sympy.floor
        end = -rounded(-end) + side if is_open else rounded(end)
        end = simplify(end, assumed)
        is_open = False
    old, was_open = (span.low, span.open_low) if side > 0 else (span.high, span.open_high)
    if not is_infinite(old):
        gain = assumed.signs(side * (end - old))  # how far inside the old end the new one is
        if gain == {0}:
            is_open |= was_open
        elif 1 not in gain and (0 not in gain or was_open or not is_open):
            return span
        elif -1 in gain or (0 in gain and was_open and not is_open):
            raise doubt(f"the range of {x} depends on the other symbols", side * (end - old))
    if side > 0:
        return replace(span, low=end, open_low=is_open)
    return replace(span, high=end, open_high=is_open)
