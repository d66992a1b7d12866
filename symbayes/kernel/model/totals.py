"""Quadratics in a total of independent items, whose means follow from two moments."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from symbayes.kernel.algebra.values import coefficients
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.folding import folded
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import plate, statistics
from symbayes.kernel.terms import ZERO, Name, Over, Term, Var, call, replace

TOTAL = Name("#total")


@dataclass(frozen=True)
class Quadratic:
    """`factors` are those of 1, the `total` and its square, as far as they go.

    The items are independent once the `unknown` variables have values too.
    """

    total: Over
    factors: list[Expr]
    unknown: list[Var]


def quadratic(network: Network, quantity: Term, given: Term) -> Quadratic | None:
    """None unless what is given is a list of values that tell nothing but the items' parameters."""
    lifted, (fixed, rest) = network.terms.unfold(quantity), network.assignments(given)
    totals = statistics(lifted)
    if rest or len(totals) != 1 or (total := totals[0]).op != "sum":
        return None
    items = plate(network, Over("all", total.ranges, call("le", total.body, ZERO)), fixed)
    upstream = network.ancestors(v for v in fixed if isinstance(v, Var))
    if items is None or any(v.name in items.private for v in upstream):
        return None
    outer = folded(network.terms.ground(replace(lifted, {total: TOTAL})), dict(fixed))
    if outer.variables:
        return None
    factors = coefficients(network.written.expression(outer), sympy.Symbol(TOTAL.name), 2)
    if factors is None:
        return None
    return Quadratic(total, factors, [v for v in items.shared if v not in fixed])


def moments(total: Over, given: Term) -> tuple[Term, Term]:
    """The mean and the variance of a total of independent items."""
    mean, variance = (Over("sum", total.ranges, call(k, total.body, given)) for k in ("E", "Var"))
    return mean, variance
