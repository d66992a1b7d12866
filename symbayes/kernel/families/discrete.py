"""The families of whole numbers. Each goes by the name that it has here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from math import inf, lgamma
from random import Random
from typing import Any

from symbayes.kernel.families.floats import (
    draw_binomial,
    draw_poisson,
    is_count,
    log,
    log_beta,
    log_choose,
    log_power,
)
from symbayes.kernel.families.formulas import beta, choose, exp, factorial
from symbayes.kernel.families.record import (
    NATURALS,
    Alternative,
    Family,
    Parameter,
    Sampler,
    chance,
    count,
    not_negative,
    positive,
    probability,
    shape_parameter,
)
from symbayes.kernel.families.shapes import End, Expr, Masses, Shape
from symbayes.kernel.terms import INF, ONE, ZERO, both, call

_N, _P = Parameter("n", "number of trials", count), Parameter("p", "probability", probability)
_CHANCE = Parameter("p", "probability", chance)

Bernoulli = Family(
    [_P],
    support=lambda p: call("set", ONE, ZERO),
    density=lambda x, p: p**x * (1 - p) ** (1 - x),
    sampler=Sampler(
        lambda r, p: 1 if r.random() < p else 0,
        lambda x, p: log(p if x == 1 else 1 - p if x == 0 else 0),
    ),
    short_names=["bern"],
)


def _as_binomial(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Masses(0, n, z, [], [1], [top]) if top == n + 1:
            return n, shape.simplified(z / (1 + z))
    return None


Binomial = Family(
    [_N, _P],
    support=lambda n, p: call("range", ZERO, n),
    density=lambda k, n, p: choose(n, k) * p**k * (1 - p) ** (n - k),
    sampler=Sampler(
        draw_binomial,
        lambda k, n, p: (
            log_choose(n, k) + log_power(p, k) + log_power(1 - p, n - k)
            if is_count(k, 0, n)
            else -inf
        ),
    ),
    recognise=_as_binomial,
    total=lambda draws, n, p: call("Binomial", draws * n, p),
    short_names=["bin", "binom"],
    loose_names=["b"],
)


def _as_poisson(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Masses(0, End.ABOVE, z, [], [1], []):
            return [z]
    return None


Poisson = Family(
    [Parameter("mean", "mean", not_negative, {"rate": Alternative(lambda r: r, lambda m: m)})],
    support=lambda mean: NATURALS,
    density=lambda k, mean: mean**k * exp(-mean) / factorial(k),
    sampler=Sampler(
        draw_poisson,
        lambda k, mean: log_power(mean, k) - mean - lgamma(k + 1) if is_count(k) else -inf,
    ),
    recognise=_as_poisson,
    total=lambda n, mean: call("Poisson", n * mean),
    short_names=["po", "pois"],
    other_keywords={"lambda": "rate"},
)


def _as_geometric(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Masses(1, End.ABOVE, z, [], [], []):
            return [1 - z]
    return None


Geometric = Family(
    [_CHANCE],
    support=lambda p: call("range", ONE, INF),
    density=lambda k, p: (1 - p) ** (k - 1) * p,
    sampler=Sampler(
        lambda r, p: 1 if p == 1 else 1 + int(r.expovariate(1) / -math.log1p(-p)),
        lambda k, p: log_power(1 - p, k - 1) + log(p) if is_count(k, 1) else -inf,
    ),
    recognise=_as_geometric,
    note="trials up to the first success: 1, 2, …",
    short_names=["geo", "geom"],
)


def _as_negative_binomial(shape: Shape) -> Sequence[Expr] | None:
    match shape:
        case Masses(0, End.ABOVE, z, [r], [1], []):
            return r, 1 - z
        case Masses(0, End.ABOVE, z, [], [], []):
            return 1, 1 - z
    return None


NegativeBinomial = Family(
    [Parameter("r", "number of successes", positive), _CHANCE],
    support=lambda r, p: NATURALS,
    density=lambda k, r, p: choose(k + r - 1, k) * p**r * (1 - p) ** k,
    sampler=Sampler(
        lambda r, size, p: draw_poisson(r, r.gammavariate(size, 1) * (1 - p) / p),
        lambda k, size, p: (
            log_choose(k + size - 1, k) + log_power(p, size) + log_power(1 - p, k)
            if is_count(k)
            else -inf
        ),
    ),
    recognise=_as_negative_binomial,
    total=lambda n, r, p: call("NegativeBinomial", n * r, p),
    note="failures before success r: 0, 1, …",
    short_names=["negbin"],
    loose_names=["nb"],
)


def _draw_ball_by_ball(random: Random, total: Any, marked: Any, n: Any) -> int:
    few, many = sorted((int(marked), int(n)))
    found = 0
    for taken in range(few):
        found += random.random() * (total - taken) < many - found
    return found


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
    sampler=Sampler(
        _draw_ball_by_ball,
        lambda k, total, marked, n: (
            log_choose(marked, k) + log_choose(total - marked, n - k) - log_choose(total, n)
            if is_count(k, max(0, n + marked - total), min(n, marked))
            else -inf
        ),
        cost=lambda total, marked, n: min(marked, n) // 10,
    ),
    relation=lambda total, marked, n: (
        both(call("le", marked, total), call("le", n, total)),
        "marks or draws more than the population holds",
    ),
    note="population, marked, drawn",
)

BetaBinomial = Family(
    [_N, shape_parameter("a"), shape_parameter("b")],
    support=lambda n, a, b: call("range", ZERO, n),
    density=lambda k, n, a, b: choose(n, k) * beta(a + k, b + (n - k)) / beta(a, b),
    sampler=Sampler(
        lambda r, n, a, b: draw_binomial(r, n, r.betavariate(a, b)),
        lambda k, n, a, b: (
            log_choose(n, k) + log_beta(a + k, b + n - k) - log_beta(a, b)
            if is_count(k, 0, n)
            else -inf
        ),
    ),
    short_names=["betabin"],
)
