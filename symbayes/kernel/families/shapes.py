"""A density up to a constant, taken apart so that a family can tell its own with `match`.

Reading a model needs the families and must not wait for SymPy, so a shape brings its own algebra.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Expr = Any  # a SymPy expression, or an integer


class End:
    """The ends of the line, under dotted names so that a `case` can compare with them."""

    BELOW, ABOVE = -math.inf, math.inf


@dataclass(frozen=True, kw_only=True)
class Shape:
    """Both operations use what is known of the symbols."""

    simplified: Callable[[Expr], Expr]
    root: Callable[[Expr, Expr], Expr]  # takes the number, then the degree


@dataclass(frozen=True)
class Line:
    """|x - root|^power, where the root is not 0."""

    root: Expr
    power: Expr


@dataclass(frozen=True)
class Quadratic:
    """((x - centre)^2 + gap)^power"""

    centre: Expr
    gap: Expr
    power: Expr


@dataclass(frozen=True)
class Exp:
    """exp(size x^degree)"""

    degree: Expr
    size: Expr


@dataclass(frozen=True)
class LogSquare:
    """exp(size (log x)^2)"""

    size: Expr


Factor = Line | Quadratic | Exp | LogSquare


@dataclass(frozen=True)
class Curve(Shape):
    """x^power times all the factors, for x between low and high."""

    low: Expr
    high: Expr
    power: Expr
    factors: Sequence[Factor]  # in the order of their classes, and Exp by rising degree


@dataclass(frozen=True)
class Masses(Shape):
    """z^k Gamma(k + above) / (Gamma(k + below) Gamma(falling - k)), for k from low to high."""

    low: Expr
    high: Expr
    z: Expr
    above: Sequence[Expr]
    below: Sequence[Expr]
    falling: Sequence[Expr]
