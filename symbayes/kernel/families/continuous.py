"""The families of real numbers. Each goes by the name that it has here."""

from __future__ import annotations

from symbayes.kernel.families.formulas import PI, TWO, beta, exp, gamma, reciprocal, sqrt, square
from symbayes.kernel.families.record import (
    Alternative,
    Family,
    Parameter,
    positive,
    real,
    shape_parameter,
)
from symbayes.kernel.terms import INF, ONE, REALS, ZERO, Term, call, head

_FROM_ZERO, _ABOVE_ZERO = call("[)", ZERO, INF), call("()", ZERO, INF)
_LOCATION, _SCALE = Parameter("location", "location", real), Parameter("scale", "scale", positive)
_RECIPROCAL = Alternative(reciprocal, reciprocal)
_SPREADS = {
    "var": Alternative(sqrt, lambda sd: sd**2),
    "precision": Alternative(lambda precision: ONE / sqrt(precision), lambda sd: sd**-2),
}

Uniform = Family(
    [Parameter("a", "lower end", real), Parameter("b", "upper end", real)],
    support=lambda a, b: call("[]", a, b),
    density=lambda x, a, b: ONE / (b - a),
    relation=lambda a, b: call("lt", a, b),
)

Beta = Family(
    [shape_parameter("a"), shape_parameter("b")],
    support=lambda a, b: call("[]", ZERO, ONE),
    density=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b),
)

Gamma = Family(
    [shape_parameter(), Parameter("rate", "rate", positive, {"scale": _RECIPROCAL})],
    support=lambda a, b: _FROM_ZERO,
    density=lambda x, a, b: b**a / gamma(a) * x ** (a - 1) * exp(-(b * x)),
    total=lambda n, a, b: call("Gamma", n * a, b),
)

Exponential = Family(
    [Parameter("rate", "rate", positive, {"mean": _RECIPROCAL, "scale": _RECIPROCAL})],
    support=lambda rate: _FROM_ZERO,
    density=lambda x, rate: rate * exp(-(rate * x)),
    total=lambda n, rate: call("Gamma", n, rate),
)


def _normal(x: Term, mean: Term, sd: Term) -> Term:
    is_root = any(head(part) == "sqrt" for part in (sd, *sd.children))
    width = sqrt(TWO * PI * square(sd)) if is_root else sd * sqrt(TWO * PI)
    return exp(-(square(x - mean) / (TWO * square(sd)))) / width


Normal = Family(
    [Parameter("mean", "mean", real), Parameter("sd", "standard deviation", positive, _SPREADS)],
    support=lambda mean, sd: REALS,
    density=_normal,
    total=lambda n, mean, sd: call("Normal", n * mean, sqrt(n * square(sd))),
)

InverseGamma = Family(
    [shape_parameter(), _SCALE],
    support=lambda a, b: _ABOVE_ZERO,
    density=lambda x, a, b: b**a / gamma(a) * x ** -(a + 1) * exp(-(b / x)),
)

Pareto = Family(
    [Parameter("minimum", "minimum", positive), shape_parameter()],
    support=lambda least, a: call("[)", least, INF),
    density=lambda x, least, a: a * least**a / x ** (a + 1),
)


def _student(x: Term, df: Term, centre: Term, scale: Term) -> Term:
    kernel = (ONE + square(x - centre) / (df * square(scale))) ** -((df + 1) / 2)
    return gamma((df + 1) / 2) / (gamma(df / 2) * sqrt(df * PI) * scale) * kernel


StudentT = Family(
    [Parameter("df", "degrees of freedom", positive), _LOCATION, _SCALE],
    support=lambda df, centre, scale: REALS,
    density=_student,
)

Cauchy = Family(
    [_LOCATION, _SCALE],
    support=lambda centre, scale: REALS,
    density=lambda x, centre, scale: scale / (PI * (square(scale) + square(x - centre))),
)

Laplace = Family(
    [_LOCATION, _SCALE],
    support=lambda centre, scale: REALS,
    density=lambda x, centre, scale: exp(-(call("abs", x - centre) / scale)) / (TWO * scale),
)

LogNormal = Family(
    [Parameter("mu", "mu", real), Parameter("sigma", "sigma", positive, _SPREADS)],
    support=lambda mu, sigma: _ABOVE_ZERO,
    density=lambda x, mu, sigma: _normal(call("log", x), mu, sigma) / x,
)

ScaledInverseChiSquared = Family(
    [Parameter("df", "degrees of freedom", positive), Parameter("s2", "squared scale", positive)],
    support=lambda df, s2: _ABOVE_ZERO,
    density=lambda x, df, s2: (
        (df * s2 / 2) ** (df / 2) / gamma(df / 2) * x ** -(df / 2 + 1) * exp(-(df * s2 / (TWO * x)))
    ),
)

ChiSquared = Family(
    [Parameter("df", "degrees of freedom", positive)],
    support=lambda df: _FROM_ZERO,
    density=lambda x, df: x ** (df / 2 - 1) * exp(-(x / 2)) / (TWO ** (df / 2) * gamma(df / 2)),
    total=lambda n, df: call("ChiSquared", n * df),
)

Lomax = Family(
    [shape_parameter(), _SCALE],
    support=lambda a, scale: _FROM_ZERO,
    density=lambda x, a, scale: a * scale**a / (scale + x) ** (a + 1),
)

BetaPrime = Family(
    [shape_parameter("a"), shape_parameter("b")],
    support=lambda a, b: _FROM_ZERO,
    density=lambda x, a, b: x ** (a - 1) / (beta(a, b) * (ONE + x) ** (a + b)),
)

Rayleigh = Family(
    [_SCALE],
    support=lambda scale: _FROM_ZERO,
    density=lambda x, scale: x / square(scale) * exp(-(square(x) / (TWO * square(scale)))),
)

Weibull = Family(
    [shape_parameter(), _SCALE],
    support=lambda k, scale: _FROM_ZERO,
    density=lambda x, k, scale: k / scale * (x / scale) ** (k - 1) * exp(-((x / scale) ** k)),
)
