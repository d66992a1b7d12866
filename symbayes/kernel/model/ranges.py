"""The ranges over which a summary looks: of a quantity, and of a symbol."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import in_order
from symbayes.kernel.algebra.cases import equal, guard, settle
from symbayes.kernel.algebra.isolate import isolated
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, put
from symbayes.kernel.errors import InputError, Unsupported, require
from symbayes.kernel.evaluation.arithmetic import Value, assignments, lift, lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model import domains, laws
from symbayes.kernel.model.densities import may_have_mass
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import plate, statistics
from symbayes.kernel.terms import ZERO, Term, Var, call, head

MOST_POINTS = 400  # each has to be compared with others, perhaps by its digits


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


@dataclass(frozen=True)
class Constraints:
    """What cuts the `declared` range of the symbol x, and what is `assumed` of the other symbols.

    `ties` are the signs that formulas in x have. `truth` is 1 where those and all else hold.
    """

    x: Expr
    declared: Domain
    ties: tuple[tuple[Expr, frozenset[int]], ...]
    truth: Expr
    assumed: Assumptions

    def truth_at(self, value: Value) -> Expr:
        if self.truth == 1:  # as it is for labels, which are not numbers
            return S.One
        return settle(put(self.truth, {self.x: lift(value)}), self.assumed)

    def left(self, span: Span | None) -> tuple[Domain, Assumptions]:
        """The span, which is then known not to be empty; or else the values that meet them."""
        if span is not None:
            domain, length = self.declared, span.high - span.low
            if span != domain.span:
                domain = domains.spanned(span) if span.is_integer else replace(domain, span=span)
            if is_infinite(length) or not symbols_in(span.low) | symbols_in(span.high):
                return domain, self.assumed
            return domain, self.assumed.given(
                length, [1] if span.open_low or span.open_high else [0, 1]
            )
        truths = {value: self.truth_at(value) for value in self.declared.values or ()}
        require(truths and set(truths.values()) <= {0, 1}, "the symbol's values cannot be listed")
        kept = [value for value in truths if truths[value] == 1]
        return self.declared if len(kept) == len(truths) else domains.listed(kept), self.assumed

    def leave(self, span: Span) -> bool:
        """Whether they hold all through the span, and nowhere else in the declared range."""
        whole, x = self.declared.span, self.x
        if whole is None or whole.is_integer != span.is_integer:
            return False
        if span != whole and not self._has_plain_ends(span):
            return False
        below = replace(whole, high=span.low, open_high=not span.open_low)
        above = replace(whole, low=span.high, open_low=not span.open_high)
        parts = [(span, self.left(span)[1], S.One)]
        if (span.low, span.open_low) != (whole.low, whole.open_low):
            parts.append((below, self.assumed, S.Zero))
        if (span.high, span.open_high) != (whole.high, whole.open_high):
            parts.append((above, self.assumed, S.Zero))
        truth = self.truth if span == whole else self.truth * whole.contains(x)
        each = ((assumed.within(x, part), value) for part, assumed, value in parts)
        return all(equal(isolated(truth, x, here), value, here) for here, value in each)

    def _has_plain_ends(self, span: Span) -> bool:
        """They are free of x. Those of a range of integers are its first and its last value."""
        ends = (span.low, span.open_low), (span.high, span.open_high)
        for end, is_open in ends:
            is_value = is_infinite(end) or (self.assumed.is_integer(end) and not is_open)
            if self.x in symbols_in(end) or (span.is_integer and not is_value):
                return False
        return True


def constraints_on(network: Network, name: str, *terms: Term) -> Constraints:
    """Every assumption cuts a symbol's range.

    So does another symbol's range, as that of k in {0..n} cuts n, but only if that symbol is in
    the `terms` or in an assumption.
    """
    x, every = sympy.Symbol(name), network.assumed.constraints
    relations = [constant.expression(network.terms.ground(r)) for r in network.terms.relations]
    used = {y.name for truth in relations for y in symbols_in(truth)}
    used = used.union(*(term.names for term in terms)) - {name}
    idle = (dict([pair]) for pair in network.symbols.items() if pair[0] not in used)
    ignored = {c for each in idle for c in domains.knowing(Assumptions(), each).constraints}
    ties = tuple(c for c in every if x in symbols_in(c[0]) and c not in ignored)
    truths = [*(guard(*tie) for tie in ties), *(t for t in relations if x in symbols_in(t))]
    rest = tuple(c for c in every if x not in symbols_in(c[0]))
    assumed = replace(network.assumed, constraints=rest)
    return Constraints(x, network.symbols[name], ties, sympy.Mul(*dict.fromkeys(truths)), assumed)
