"""The moves of an elimination, with their witnesses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import TRUE, Range, Table, Term


@dataclass(frozen=True)
class Piece:
    """Where `guard` is 1, the sum or integral of `body` from `low` to `high` is `value`.

    `identity` names an entry of the checker's table, and `parameters` instantiate it. It applies
    after the `change` of variable, if there is one: x becomes `-x`, `exp x` or `log x`.
    """

    guard: Expr
    low: Expr
    high: Expr
    body: Expr
    value: Expr
    identity: str
    parameters: tuple[Expr, ...] = ()
    change: str = ""


@dataclass(frozen=True)
class Move:
    """As `name` runs over `members`, the factors `inputs`, all that mention it, give `output`."""

    name: str
    members: Term
    inputs: tuple[Term, ...]
    output: Term


@dataclass(frozen=True)
class SumOut(Move):
    """A finite sum, value by value."""


@dataclass(frozen=True)
class SolveFor(Move):
    """The first input is an equation that leaves the variable the one `value`."""

    value: Term


@dataclass(frozen=True)
class Integrate(Move):
    """A sum or integral by formula. There are pieces for each cell of the names in `scope`."""

    scope: tuple[str, ...] = ()
    pieces: Mapping[tuple[Any, ...], tuple[Piece, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class IntegrateParametric(Integrate):
    """The cells differ only in some exponents. The pieces hold for all, and come to `formula`."""

    formula: Term = TRUE


@dataclass(frozen=True)
class Introduce(Move):
    """A new name for the part `meaning` of the inputs, which need not be all that have it."""

    meaning: Term


@dataclass(frozen=True)
class Convolve(Introduce):
    """The meaning is a sum with terms for each of the `summed`, and they occur nowhere else.

    They go, with their own `factors`, and `table` gives the weight of each total.
    """

    summed: tuple[Range, ...]
    factors: tuple[Term, ...]
    table: Table
