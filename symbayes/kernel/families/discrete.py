"""The families of integers. Each goes by the name that it has here."""

from __future__ import annotations

from symbayes.kernel.families.formulas import beta, choose, exp, factorial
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
    shape_parameter,
)
from symbayes.kernel.terms import INF, ONE, ZERO, both, call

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
