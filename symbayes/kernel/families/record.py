"""What is trusted of a family, and the parts that several families share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from symbayes.kernel.terms import INF, ONE, ZERO, Term, both, call

NATURALS = call("range", ZERO, INF)


def positive(x: Term) -> Term:
    return call("gt", x, ZERO)


def not_negative(x: Term) -> Term:
    return call("ge", x, ZERO)


def probability(x: Term) -> Term:
    return both(call("le", ZERO, x), call("le", x, ONE))


def chance(x: Term) -> Term:
    return both(call("lt", ZERO, x), call("le", x, ONE))


def count(x: Term) -> Term:
    return call("in", x, NATURALS)


def real(x: Term) -> Term:
    return both(call("lt", -INF, x), call("lt", x, INF))


@dataclass(frozen=True)
class Alternative:
    """Another way to give a parameter, as the variance gives a standard deviation."""

    to_standard: Callable[[Term], Term]
    from_standard: Callable[[Term], Term]


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    requirement: Callable[[Term], Term]  # the event that must hold of it
    alternatives: Mapping[str, Alternative] = field(default_factory=dict)  # by keyword


@dataclass(frozen=True)
class Family:
    """The functions take the parameters, in order, after anything else that is noted."""

    parameters: Sequence[Parameter]
    support: Callable[..., Term]
    density: Callable[..., Term]  # takes the value first
    relation: Callable[..., Term] | None = None  # a requirement on all the parameters together
    total: Callable[..., Term] | None = None  # the law of the sum of n draws; it takes n first
