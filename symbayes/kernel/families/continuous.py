"""The families of real numbers. Each goes by the name that it has here.

A density is given the name of the first family to recognise it, so a new family goes at the end.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from math import inf, lgamma, pi
from random import Random

from symbayes.kernel.families.floats import log, log_beta, log_power
from symbayes.kernel.families.formulas import PI, TWO, beta, exp, gamma, reciprocal, sqrt, square
from symbayes.kernel.families.record import (
    Alternative,
    Family,
    Parameter,
    Sampler,
    positive,
    real,
    shape_parameter,
)
from symbayes.kernel.families.shapes import Curve, End, Exp, Expr, Line, LogSquare, Quadratic, Shape
from symbayes.kernel.terms import INF, ONE, REALS, ZERO, Term, call, head

_FROM_ZERO, _ABOVE_ZERO = call("[)", ZERO, INF), call("()", ZERO, INF)
_LOCATION, _SCALE = Parameter("location", "location", real), Parameter("scale", "scale", positive)
_RECIPROCAL = Alternative(reciprocal, reciprocal)
_SPREADS = {
    "var": Alternative(sqrt, lambda sd: sd**2),
    "precision": Alternative(lambda precision: ONE / sqrt(precision), lambda sd: sd**-2),
}


def _as_uniform(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(low, high, 0, []) if low != End.BELOW and high != End.ABOVE:
            return low, high
    return None


Uniform = Family(
    [Parameter("a", "lower end", real), Parameter("b", "upper end", real)],
    support=lambda a, b: call("[]", a, b),
    density=lambda x, a, b: ONE / (b - a),
    sampler=Sampler(Random.uniform, lambda x, a, b: -math.log(b - a) if a <= x <= b else -inf),
    recognise=_as_uniform,
    relation=lambda a, b: (call("lt", a, b), "has a lower end that is not below its upper end"),
    short_names=["u", "unif"],
    loose_names=["discreteuniform"],
)


def _as_beta(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, 1, a, [Line(1, b)]):
            return a + 1, b + 1
        case Curve(0, 1, a, []) if a != 0:
            return a + 1, 1
    return None


Beta = Family(
    [shape_parameter("a"), shape_parameter("b")],
    support=lambda a, b: call("[]", ZERO, ONE),
    density=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b),
    sampler=Sampler(
        Random.betavariate,
        lambda x, a, b: (
            log_power(x, a - 1) + log_power(1 - x, b - 1) - log_beta(a, b) if 0 <= x <= 1 else -inf
        ),
    ),
    recognise=_as_beta,
    off_by_one="a parameter out by one: the powers in its density are a - 1 and b - 1",
    short_names=["be"],
    other_keywords={"alpha": "a", "beta": "b"},
)


def _log_gamma(x: float, shape: float, rate: float) -> float:
    if x < 0:
        return -inf
    return shape * math.log(rate) - lgamma(shape) + log_power(x, shape - 1) - rate * x


def _as_gamma(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [Exp(1, size)]):
            return a + 1, -size
    return None


Gamma = Family(
    [shape_parameter(), Parameter("rate", "rate", positive, {"scale": _RECIPROCAL})],
    support=lambda a, b: _FROM_ZERO,
    density=lambda x, a, b: b**a / gamma(a) * x ** (a - 1) * exp(-(b * x)),
    sampler=Sampler(lambda r, shape, rate: r.gammavariate(shape, 1) / rate, _log_gamma),
    recognise=_as_gamma,
    total=lambda n, a, b: call("Gamma", n * a, b),
    convention="the second parameter is the rate",
    short_names=["ga"],
)

Exponential = Family(
    [Parameter("rate", "rate", positive, {"mean": _RECIPROCAL, "scale": _RECIPROCAL})],
    support=lambda rate: _FROM_ZERO,
    density=lambda x, rate: rate * exp(-(rate * x)),
    sampler=Sampler(Random.expovariate, lambda x, rate: log(rate) - rate * x if x >= 0 else -inf),
    total=lambda n, rate: call("Gamma", n, rate),
    short_names=["exp"],
    loose_names=["expo"],
    other_keywords={"lambda": "rate"},
)


def _normal(x: Term, mean: Term, sd: Term) -> Term:
    is_root = any(head(part) == "sqrt" for part in (sd, *sd.children))
    width = sqrt(TWO * PI * square(sd)) if is_root else sd * sqrt(TWO * PI)
    return exp(-(square(x - mean) / (TWO * square(sd)))) / width


def _log_normal(x: float, mean: float, sd: float) -> float:
    z = (x - mean) / sd
    return -z * z / 2 - math.log(sd * math.sqrt(2 * pi))


def _completed(a: Expr, b: Expr, shape: Shape) -> Sequence[Expr]:
    """The mean and the standard deviation of exp(a u^2 + b u)."""
    return shape.simplified(-b / (2 * a)), shape.root(-1 / (2 * a), 2)


def _as_normal(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(End.BELOW, End.ABOVE, 0, [Exp(1, b), Exp(2, a)]):
            return _completed(a, b, shape)
        case Curve(End.BELOW, End.ABOVE, 0, [Exp(2, a)]):
            return _completed(a, 0, shape)
    return None


Normal = Family(
    [Parameter("mean", "mean", real), Parameter("sd", "standard deviation", positive, _SPREADS)],
    support=lambda mean, sd: REALS,
    density=_normal,
    sampler=Sampler(Random.gauss, _log_normal),
    recognise=_as_normal,
    total=lambda n, mean, sd: call("Normal", n * mean, sqrt(n * square(sd))),
    convention="the second parameter is the standard deviation",
    short_names=["gaussian"],
    loose_names=["n", "norm"],
    other_keywords={"mu": "mean", "sigma": "sd", "variance": "var"},
)


def _as_inverse_gamma(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [Exp(-1, size)]):
            return -a - 1, -size
    return None


InverseGamma = Family(
    [shape_parameter(), _SCALE],
    support=lambda a, b: _ABOVE_ZERO,
    density=lambda x, a, b: b**a / gamma(a) * x ** -(a + 1) * exp(-(b / x)),
    sampler=Sampler(
        lambda r, shape, scale: scale / r.gammavariate(shape, 1),
        lambda x, shape, scale: _log_gamma(1 / x, shape, scale) - 2 * log(x) if x > 0 else -inf,
    ),
    recognise=_as_inverse_gamma,
    tail_index=lambda a, b: a,
    convention="the second parameter is the scale",
    short_names=["invgamma"],
)


def _as_pareto(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(least, End.ABOVE, a, []) if least != End.BELOW:
            return least, -a - 1
    return None


Pareto = Family(
    [Parameter("minimum", "minimum", positive), shape_parameter()],
    support=lambda least, a: call("[)", least, INF),
    density=lambda x, least, a: a * least**a / x ** (a + 1),
    sampler=Sampler(
        lambda r, least, shape: least * r.paretovariate(shape),
        lambda x, least, shape: log(shape / x) + shape * log(least / x) if x >= least else -inf,
    ),
    recognise=_as_pareto,
    tail_index=lambda least, a: a,
)


def _student(x: Term, df: Term, centre: Term, scale: Term) -> Term:
    kernel = (ONE + square(x - centre) / (df * square(scale))) ** -((df + 1) / 2)
    return gamma((df + 1) / 2) / (gamma(df / 2) * sqrt(df * PI) * scale) * kernel


def _log_student(x: float, df: float, centre: float, scale: float) -> float:
    kernel = -(df + 1) / 2 * math.log1p(((x - centre) / scale) ** 2 / df)
    return kernel - log_beta(df / 2, 0.5) - math.log(scale * math.sqrt(df))


def _as_student(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(End.BELOW, End.ABOVE, 0, [Quadratic(centre, gap, k)]) if k != -1:
            df = -2 * k - 1
            return df, centre, shape.root(gap / df, 2)
    return None


StudentT = Family(
    [Parameter("df", "degrees of freedom", positive), _LOCATION, _SCALE],
    support=lambda df, centre, scale: REALS,
    density=_student,
    sampler=Sampler(
        lambda r, df, centre, scale: (
            centre + r.gauss(0, scale) / math.sqrt(r.gammavariate(df / 2, 2) / df)
        ),
        _log_student,
    ),
    recognise=_as_student,
    tail_index=lambda df, centre, scale: df,
    loose_names=["t"],
)


def _as_cauchy(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(End.BELOW, End.ABOVE, 0, [Quadratic(centre, gap, -1)]):
            return centre, shape.root(gap, 2)
    return None


Cauchy = Family(
    [_LOCATION, _SCALE],
    support=lambda centre, scale: REALS,
    density=lambda x, centre, scale: scale / (PI * (square(scale) + square(x - centre))),
    sampler=Sampler(
        lambda r, centre, scale: centre + scale * math.tan(pi * (r.random() - 0.5)),
        lambda x, centre, scale: _log_student(x, 1, centre, scale),
    ),
    recognise=_as_cauchy,
    tail_index=lambda centre, scale: ONE,
)

Laplace = Family(
    [_LOCATION, _SCALE],
    support=lambda centre, scale: REALS,
    density=lambda x, centre, scale: exp(-(call("abs", x - centre) / scale)) / (TWO * scale),
    sampler=Sampler(
        lambda r, centre, scale: centre + scale * (r.expovariate(1) - r.expovariate(1)),
        lambda x, centre, scale: -abs(x - centre) / scale - math.log(2 * scale),
    ),
)


def _as_log_normal(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [LogSquare(size)]):
            return _completed(size, a + 1, shape)
    return None


LogNormal = Family(
    [Parameter("mu", "mu", real), Parameter("sigma", "sigma", positive, _SPREADS)],
    support=lambda mu, sigma: _ABOVE_ZERO,
    density=lambda x, mu, sigma: _normal(call("log", x), mu, sigma) / x,
    sampler=Sampler(
        Random.lognormvariate,
        lambda x, mu, sigma: _log_normal(log(x), mu, sigma) - log(x) if x > 0 else -inf,
    ),
    recognise=_as_log_normal,
)


def _as_scaled_inverse_chi_squared(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [Exp(-1, size)]):
            return -2 * a - 2, shape.simplified(size / (a + 1))
    return None


ScaledInverseChiSquared = Family(
    [Parameter("df", "degrees of freedom", positive), Parameter("s2", "squared scale", positive)],
    support=lambda df, s2: _ABOVE_ZERO,
    density=lambda x, df, s2: (
        (df * s2 / 2) ** (df / 2) / gamma(df / 2) * x ** -(df / 2 + 1) * exp(-(df * s2 / (TWO * x)))
    ),
    sampler=Sampler(
        lambda r, df, s2: df * s2 / r.gammavariate(df / 2, 2),
        lambda x, df, s2: _log_gamma(1 / x, df / 2, df * s2 / 2) - 2 * log(x) if x > 0 else -inf,
    ),
    recognise=_as_scaled_inverse_chi_squared,
    tail_index=lambda df, s2: df / 2,
    in_words="scaled inverse chi-squared",
    convention="the second parameter is the square of the scale",
    note="df s2 over a chi-squared draw",
    short_names=["scaledinvchisq"],
    other_keywords={"nu": "df"},
)


def _as_chi_squared(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [Exp(1, size)]) if 2 * size == -1:
            return [2 * a + 2]
    return None


ChiSquared = Family(
    [Parameter("df", "degrees of freedom", positive)],
    support=lambda df: _FROM_ZERO,
    density=lambda x, df: x ** (df / 2 - 1) * exp(-(x / 2)) / (TWO ** (df / 2) * gamma(df / 2)),
    sampler=Sampler(
        lambda r, df: r.gammavariate(df / 2, 2), lambda x, df: _log_gamma(x, df / 2, 0.5)
    ),
    recognise=_as_chi_squared,
    total=lambda n, df: call("ChiSquared", n * df),
    in_words="chi-squared",
    short_names=["chisq", "chisquare"],
    loose_names=["chi2"],
    other_keywords={"nu": "df"},
)


def _as_lomax(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, 0, [Line(root, a)]):
            return -a - 1, -root
    return None


Lomax = Family(
    [shape_parameter(), _SCALE],
    support=lambda a, scale: _FROM_ZERO,
    density=lambda x, a, scale: a * scale**a / (scale + x) ** (a + 1),
    sampler=Sampler(
        lambda r, a, scale: scale * math.expm1(r.expovariate(a)),
        lambda x, a, scale: log(a / scale) - (a + 1) * math.log1p(x / scale) if x >= 0 else -inf,
    ),
    recognise=_as_lomax,
    tail_index=lambda a, scale: a,
    convention="the second parameter is the scale",
    note="a Pareto draw less its minimum",
)


def _as_beta_prime(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [Line(-1, c)]):
            return a + 1, -c - a - 1
    return None


BetaPrime = Family(
    [shape_parameter("a"), shape_parameter("b")],
    support=lambda a, b: _FROM_ZERO,
    density=lambda x, a, b: x ** (a - 1) / (beta(a, b) * (ONE + x) ** (a + b)),
    sampler=Sampler(
        lambda r, a, b: r.gammavariate(a, 1) / r.gammavariate(b, 1),
        lambda x, a, b: (
            log_power(x, a - 1) - (a + b) * math.log1p(x) - log_beta(a, b) if x >= 0 else -inf
        ),
    ),
    recognise=_as_beta_prime,
    tail_index=lambda a, b: b,
    in_words="Beta prime",
    off_by_one="a parameter out by one: the powers in its density are a - 1 and -(a + b)",
    note="the odds p / (1 - p) of a Beta(a, b) draw",
    other_keywords={"alpha": "a", "beta": "b"},
)


def _log_weibull(x: float, k: float, scale: float) -> float:
    return log(k / scale) + log_power(x / scale, k - 1) - (x / scale) ** k if x >= 0 else -inf


def _as_rayleigh(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, 1, [Exp(2, size)]):
            return [shape.root(-1 / (2 * size), 2)]
    return None


Rayleigh = Family(
    [_SCALE],
    support=lambda scale: _FROM_ZERO,
    density=lambda x, scale: x / square(scale) * exp(-(square(x) / (TWO * square(scale)))),
    sampler=Sampler(
        lambda r, scale: math.hypot(r.gauss(0, scale), r.gauss(0, scale)),
        lambda x, scale: _log_weibull(x, 2, scale * math.sqrt(2)),
    ),
    recognise=_as_rayleigh,
    note="the length of two Normal(0, scale) draws",
    other_keywords={"sigma": "scale"},
)


def _as_weibull(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Curve(0, End.ABOVE, a, [Exp(k, size)]) if a + 1 == k:
            return k, shape.root(-1 / size, k)
    return None


Weibull = Family(
    [shape_parameter(), _SCALE],
    support=lambda k, scale: _FROM_ZERO,
    density=lambda x, k, scale: k / scale * (x / scale) ** (k - 1) * exp(-((x / scale) ** k)),
    sampler=Sampler(lambda r, k, scale: r.weibullvariate(scale, k), _log_weibull),
    recognise=_as_weibull,
    convention="the second parameter is the scale",
)
