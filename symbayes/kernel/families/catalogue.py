"""The named distributions. Each goes by the name that it has here."""

from __future__ import annotations

from collections.abc import Sequence

from symbayes.kernel.families.record import (
    NATURALS,
    Alternative,
    Family,
    Parameter,
    chance,
    count,
    not_negative,
    positive,
    probability,
    real,
)
from symbayes.kernel.terms import (
    INF,
    ONE,
    REALS,
    ZERO,
    Term,
    as_integer,
    both,
    call,
    head,
    num,
    times,
)

TWO, PI = num(2), call("pi")

# The functions that densities are written with. Each leaves out what a person would.


def exp(x: Term) -> Term:
    return ONE if x == -ZERO else call("exp", x)


def factorial(n: Term) -> Term:
    return ONE if as_integer(n) in (0, 1) else call("factorial", n)


def gamma(x: Term) -> Term:
    return ONE if as_integer(x) in (1, 2) else call("Gamma", x)


def choose(n: Term, k: Term) -> Term:
    return ONE if k in (ZERO, n) else call("binomial", n, k)


def beta(a: Term, b: Term) -> Term:
    return ONE if a == b == ONE else call("B", a, b)


def square(x: Term) -> Term:
    if head(x) == "div":
        return square(x.children[0]) / square(x.children[1])
    return x.children[0] if head(x) == "sqrt" else x**2


def sqrt(x: Term) -> Term:
    return call("sqrt", x)


def shape_parameter(name: str = "shape") -> Parameter:
    return Parameter(name, "shape", positive)


# Families of integers

_N, _P = Parameter("n", "number of trials", count), Parameter("p", "probability", probability)
_CHANCE = Parameter("p", "probability", chance)

Bernoulli = Family(
    [_P],
    support=lambda p: call("set", ONE, ZERO),
    density=lambda x, p: p**x * (1 - p) ** (1 - x),
)

Binomial = Family(
    [_N, _P],
    support=lambda n, p: call("range", ZERO, n),
    density=lambda k, n, p: choose(n, k) * p**k * (1 - p) ** (n - k),
    total=lambda draws, n, p: call("Binomial", draws * n, p),
)

Poisson = Family(
    [Parameter("mean", "mean", not_negative, {"rate": Alternative(lambda r: r, lambda m: m)})],
    support=lambda mean: NATURALS,
    density=lambda k, mean: mean**k * exp(-mean) / factorial(k),
    total=lambda n, mean: call("Poisson", n * mean),
)

Geometric = Family(
    [_CHANCE],
    support=lambda p: call("range", ONE, INF),
    density=lambda k, p: (1 - p) ** (k - 1) * p,
)

NegativeBinomial = Family(
    [Parameter("r", "number of successes", positive), _CHANCE],
    support=lambda r, p: NATURALS,
    density=lambda k, r, p: choose(k + r - 1, k) * p**r * (1 - p) ** k,
    total=lambda n, r, p: call("NegativeBinomial", n * r, p),
)

Hypergeometric = Family(
    [
        Parameter("N", "population", count),
        Parameter("K", "number marked", count),
        Parameter("n", "number drawn", count),
    ],
    support=lambda total, marked, n: call("range", ZERO, n),
    density=lambda k, total, marked, n: (
        choose(marked, k) * choose(total - marked, n - k) / choose(total, n)
    ),
    relation=lambda total, marked, n: both(call("le", marked, total), call("le", n, total)),
)

BetaBinomial = Family(
    [_N, shape_parameter("a"), shape_parameter("b")],
    support=lambda n, a, b: call("range", ZERO, n),
    density=lambda k, n, a, b: choose(n, k) * beta(a + k, b + (n - k)) / beta(a, b),
)

# Families of real numbers

_FROM_ZERO, _ABOVE_ZERO = call("[)", ZERO, INF), call("()", ZERO, INF)
_LOCATION, _SCALE = Parameter("location", "location", real), Parameter("scale", "scale", positive)
_RECIPROCAL = Alternative(lambda mean: ONE / mean, lambda rate: ONE / rate)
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

# The two distributions of a list, which are no `Family`


def multinomial(counts: Sequence[Term], n: Term, chances: Sequence[Term]) -> Term:
    """The mass of counts that add up to n."""
    ways = factorial(n) / times(*map(factorial, counts))
    return times(ways, *(p**k for p, k in zip(chances, counts, strict=True)))


def dirichlet(shares: Sequence[Term], shapes: Sequence[Term]) -> Term:
    """The density of shares that add up to 1."""
    constant = gamma(sum(shapes, ZERO)) / times(*map(gamma, shapes))
    return times(constant, *(w ** (a - 1) for w, a in zip(shares, shapes, strict=True)))
