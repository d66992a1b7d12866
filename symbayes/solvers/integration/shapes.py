"""A density up to a constant, taken apart, and the member of each family that has its shape."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import power
from symbayes.kernel.functions import Expr


class End:
    """The ends of the line, under dotted names so that a `case` can compare with them."""

    BELOW, ABOVE = -math.inf, math.inf


@dataclass(frozen=True)
class DensityShape:
    assumed: Assumptions = field(kw_only=True)

    def simplified(self, value: Expr) -> Expr:
        return simplify(value, self.assumed)

    def root(self, value: Expr, degree: Expr) -> Expr:
        return power(self.simplified(value), S.One / degree)


@dataclass(frozen=True)
class Linear:
    """|x - root|^power, where the root is not 0."""

    root: Expr
    power: Expr


@dataclass(frozen=True)
class ShiftedSquare:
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


CurveFactor = Linear | ShiftedSquare | Exp | LogSquare


@dataclass(frozen=True)
class Continuous(DensityShape):
    """x^power times all the factors, for x between low and high."""

    low: Expr
    high: Expr
    power: Expr
    factors: Sequence[CurveFactor]  # in the order of their classes, and Exp by rising degree


@dataclass(frozen=True)
class Discrete(DensityShape):
    """z^k Gamma(k + above) / (Gamma(k + below) Gamma(falling - k)), for k from low to high."""

    low: Expr
    high: Expr
    z: Expr
    above: Sequence[Expr]
    below: Sequence[Expr]
    falling: Sequence[Expr]


def _as_binomial(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Discrete(0, n, z, [], [1], [top]) if top == n + 1:
            return n, shape.simplified(z / (1 + z))
    return None


def _as_poisson(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Discrete(0, End.ABOVE, z, [], [1], []):
            return [z]
    return None


def _as_geometric(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Discrete(1, End.ABOVE, z, [], [], []):
            return [1 - z]
    return None


def _as_negative_binomial(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Discrete(0, End.ABOVE, z, [r], [1], []):
            return r, 1 - z
        case Discrete(0, End.ABOVE, z, [], [], []):
            return 1, 1 - z
    return None


def _as_uniform(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(low, high, 0, []) if low != End.BELOW and high != End.ABOVE:
            return low, high
    return None


def _as_beta(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, 1, a, [Linear(1, b)]):
            return a + 1, b + 1
        case Continuous(0, 1, a, []) if a != 0:
            return a + 1, 1
    return None


def _as_gamma(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [Exp(1, size)]):
            return a + 1, -size
    return None


def _completed(a: Expr, b: Expr, shape: DensityShape) -> Sequence[Expr]:
    """The mean and the standard deviation of exp(a u^2 + b u)."""
    return shape.simplified(-b / (2 * a)), shape.root(-1 / (2 * a), 2)


def _as_normal(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(End.BELOW, End.ABOVE, 0, [Exp(1, b), Exp(2, a)]):
            return _completed(a, b, shape)
        case Continuous(End.BELOW, End.ABOVE, 0, [Exp(2, a)]):
            return _completed(a, 0, shape)
    return None


def _as_inverse_gamma(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [Exp(-1, size)]):
            return -a - 1, -size
    return None


def _as_pareto(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(least, End.ABOVE, a, []) if least != End.BELOW:
            return least, -a - 1
    return None


def _as_student(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(End.BELOW, End.ABOVE, 0, [ShiftedSquare(centre, gap, k)]) if k != -1:
            df = -2 * k - 1
            return df, centre, shape.root(gap / df, 2)
    return None


def _as_cauchy(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(End.BELOW, End.ABOVE, 0, [ShiftedSquare(centre, gap, -1)]):
            return centre, shape.root(gap, 2)
    return None


def _as_log_normal(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [LogSquare(size)]):
            return _completed(size, a + 1, shape)
    return None


def _as_scaled_inverse_chi_squared(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [Exp(-1, size)]):
            return -2 * a - 2, shape.simplified(size / (a + 1))
    return None


def _as_chi_squared(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [Exp(1, size)]) if 2 * size == -1:
            return [2 * a + 2]
    return None


def _as_lomax(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, 0, [Linear(root, a)]):
            return -a - 1, -root
    return None


def _as_beta_prime(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [Linear(-1, c)]):
            return a + 1, -c - a - 1
    return None


def _as_rayleigh(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, 1, [Exp(2, size)]):
            return [shape.root(-1 / (2 * size), 2)]
    return None


def _as_weibull(shape: DensityShape) -> Sequence[Expr] | None:
    match shape:
        case Continuous(0, End.ABOVE, a, [Exp(k, size)]) if a + 1 == k:
            return k, shape.root(-1 / size, k)
    return None


# Each gives the parameters of the member that has the shape, if one has. The first that fits names
# the density, so a new family goes at the end. None is for a family that is never named.
RECOGNISERS: Mapping[str, Callable[[DensityShape], Sequence[Expr] | None] | None] = {
    "Bernoulli": None,
    "Binomial": _as_binomial,
    "Poisson": _as_poisson,
    "Geometric": _as_geometric,
    "NegativeBinomial": _as_negative_binomial,
    "Hypergeometric": None,
    "BetaBinomial": None,
    "Uniform": _as_uniform,
    "Beta": _as_beta,
    "Gamma": _as_gamma,
    "Exponential": None,
    "Normal": _as_normal,
    "InverseGamma": _as_inverse_gamma,
    "Pareto": _as_pareto,
    "StudentT": _as_student,
    "Cauchy": _as_cauchy,
    "Laplace": None,
    "LogNormal": _as_log_normal,
    "ScaledInverseChiSquared": _as_scaled_inverse_chi_squared,
    "ChiSquared": _as_chi_squared,
    "Lomax": _as_lomax,
    "BetaPrime": _as_beta_prime,
    "Rayleigh": _as_rayleigh,
    "Weibull": _as_weibull,
}
