"""What there is to know of a family, and the parts that several families share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from symbayes.kernel.families.shapes import Expr, Shape
from symbayes.kernel.terms import INF, ONE, ZERO, Term, both, call

NATURALS = call("range", ZERO, INF)

Requirement = Callable[[Term], tuple[Term, str]]  # the event that must hold, and how it can fail


def positive(x: Term) -> tuple[Term, str]:
    return call("gt", x, ZERO), "is negative or zero, and must be positive"


def not_negative(x: Term) -> tuple[Term, str]:
    return call("ge", x, ZERO), "is negative"


def probability(x: Term) -> tuple[Term, str]:
    return both(call("le", ZERO, x), call("le", x, ONE)), "is outside [0, 1]"


def chance(x: Term) -> tuple[Term, str]:
    return both(call("lt", ZERO, x), call("le", x, ONE)), "is outside (0, 1]"


def count(x: Term) -> tuple[Term, str]:
    return call("in", x, NATURALS), "is not a whole number from 0 up"


def real(x: Term) -> tuple[Term, str]:
    return both(call("lt", -INF, x), call("lt", x, INF)), "is not finite"


@dataclass(frozen=True)
class Alternative:
    """Another way to give a parameter, as the variance gives a standard deviation."""

    to_standard: Callable[[Term], Term]
    from_standard: Callable[[Term], Term]


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    requirement: Requirement
    alternatives: Mapping[str, Alternative] = field(default_factory=dict)  # by keyword


def shape_parameter(name: str = "shape") -> Parameter:
    return Parameter(name, "shape", positive)


@dataclass(frozen=True)
class Sampler:
    """In floats. It is written apart from the density, so that a simulation is a check on that."""

    draw: Callable[..., Any]  # takes the generator, then the parameters
    log_density: Callable[..., float]  # takes the value, then the parameters
    cost: Callable[..., int] | None = None  # in plain draws, if it grows with the parameters


@dataclass(frozen=True)
class Family:
    """The functions take the parameters, in order, after anything else that is noted."""

    parameters: Sequence[Parameter]
    support: Callable[..., Term]
    density: Callable[..., Term]  # takes the value first
    sampler: Sampler
    # The parameters of the member that has this shape, if one has. It takes the shape alone.
    recognise: Callable[[Shape], Sequence[Expr] | None] = lambda _: None
    relation: Callable[..., tuple[Term, str]] | None = None  # a requirement on all the parameters
    total: Callable[..., Term] | None = None  # the law of the sum of n draws; it takes n first
    tail_index: Callable[..., Term] | None = None  # the order from which moments are infinite
    in_words: str = ""  # what a sentence calls it, if not by its name
    convention: str = ""  # where books differ, what a page says when it names the family
    off_by_one: str = "its shape out by one"  # what a student is told of that slip
    note: str = ""  # for the docstring of its Python form
    short_names: Sequence[str] = ()  # in lower case; a typed answer may use them
    loose_names: Sequence[str] = ()  # in lower case; too vague to accept, but they get a hint
    other_keywords: Mapping[str, str] = field(default_factory=dict)  # a typed answer may use them
