"""How to draw from each family, and weigh a value by it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, lgamma, pi
from random import Random
from typing import Any

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.terms import ONE, Term
from symbayes.simulation.floats import (
    draw_binomial,
    draw_poisson,
    is_count,
    log,
    log_beta,
    log_choose,
    log_power,
)


@dataclass(frozen=True)
class Sampler:
    """In floats. It is written apart from the density, so that a simulation is a check on that."""

    draw: Callable[..., Any]  # takes the generator, then the parameters
    log_density: Callable[..., float]  # takes the value, then the parameters
    cost: Callable[..., int] | None = None  # in plain draws, if it grows with the parameters
    tail_index: Callable[..., Term] | None = None  # of terms: moments of this order are infinite


def _draw_ball_by_ball(random: Random, total: Any, marked: Any, n: Any) -> int:
    few, many = sorted((int(marked), int(n)))
    found = 0
    for taken in range(few):
        found += random.random() * (total - taken) < many - found
    return found


def _log_gamma(x: float, shape: float, rate: float) -> float:
    if x < 0:
        return -inf
    return shape * math.log(rate) - lgamma(shape) + log_power(x, shape - 1) - rate * x


def _log_normal(x: float, mean: float, sd: float) -> float:
    z = (x - mean) / sd
    return -z * z / 2 - math.log(sd * math.sqrt(2 * pi))


def _log_student(x: float, df: float, centre: float, scale: float) -> float:
    kernel = -(df + 1) / 2 * math.log1p(((x - centre) / scale) ** 2 / df)
    return kernel - log_beta(df / 2, 0.5) - math.log(scale * math.sqrt(df))


def _log_weibull(x: float, k: float, scale: float) -> float:
    return log(k / scale) + log_power(x / scale, k - 1) - (x / scale) ** k if x >= 0 else -inf


def _draw_dirichlet(random: Random, shapes: Sequence[float]) -> list[float]:
    sizes = [random.gammavariate(shape, 1) for shape in shapes]
    total = sum(sizes)
    return [size / total for size in sizes]


def _log_dirichlet(shares: Sequence[float], shapes: Sequence[float]) -> float:
    if min(shares) < 0 or not math.isclose(sum(shares), 1, rel_tol=1e-12):
        return -inf
    parts = (log_power(w, a - 1) - lgamma(a) for w, a in zip(shares, shapes, strict=True))
    return lgamma(sum(shapes)) + sum(parts)


def _draw_multinomial(random: Random, n: Any, chances: Sequence[float]) -> list[int]:
    counts = []
    for k, p in enumerate(chances):
        counts.append(draw_binomial(random, n, p / sum(chances[k:])) if p else 0)
        n -= counts[-1]
    return counts


def _log_multinomial(counts: Sequence[Any], n: float, chances: Sequence[float]) -> float:
    if not all(map(is_count, counts)) or sum(counts) != n:
        return -inf
    parts = (log_power(p, k) - lgamma(k + 1) for k, p in zip(counts, chances, strict=True))
    return lgamma(n + 1) + sum(parts)


SAMPLERS: Mapping[str, Sampler] = {
    "Bernoulli": Sampler(
        lambda r, p: 1 if r.random() < p else 0,
        lambda x, p: log(p if x == 1 else 1 - p if x == 0 else 0),
    ),
    "Binomial": Sampler(
        draw_binomial,
        lambda k, n, p: (
            log_choose(n, k) + log_power(p, k) + log_power(1 - p, n - k)
            if is_count(k, 0, n)
            else -inf
        ),
    ),
    "Poisson": Sampler(
        draw_poisson,
        lambda k, mean: log_power(mean, k) - mean - lgamma(k + 1) if is_count(k) else -inf,
    ),
    "Geometric": Sampler(
        lambda r, p: 1 if p == 1 else 1 + int(r.expovariate(1) / -math.log1p(-p)),
        lambda k, p: log_power(1 - p, k - 1) + log(p) if is_count(k, 1) else -inf,
    ),
    "NegativeBinomial": Sampler(
        lambda r, size, p: draw_poisson(r, r.gammavariate(size, 1) * (1 - p) / p),
        lambda k, size, p: (
            log_choose(k + size - 1, k) + log_power(p, size) + log_power(1 - p, k)
            if is_count(k)
            else -inf
        ),
    ),
    "Hypergeometric": Sampler(
        _draw_ball_by_ball,
        lambda k, total, marked, n: (
            log_choose(marked, k) + log_choose(total - marked, n - k) - log_choose(total, n)
            if is_count(k, max(0, n + marked - total), min(n, marked))
            else -inf
        ),
        cost=lambda total, marked, n: min(marked, n) // 10,
    ),
    "BetaBinomial": Sampler(
        lambda r, n, a, b: draw_binomial(r, n, r.betavariate(a, b)),
        lambda k, n, a, b: (
            log_choose(n, k) + log_beta(a + k, b + n - k) - log_beta(a, b)
            if is_count(k, 0, n)
            else -inf
        ),
    ),
    "Uniform": Sampler(Random.uniform, lambda x, a, b: -math.log(b - a) if a <= x <= b else -inf),
    "Beta": Sampler(
        Random.betavariate,
        lambda x, a, b: (
            log_power(x, a - 1) + log_power(1 - x, b - 1) - log_beta(a, b) if 0 <= x <= 1 else -inf
        ),
    ),
    "Gamma": Sampler(lambda r, shape, rate: r.gammavariate(shape, 1) / rate, _log_gamma),
    "Exponential": Sampler(
        Random.expovariate, lambda x, rate: log(rate) - rate * x if x >= 0 else -inf
    ),
    "Normal": Sampler(Random.gauss, _log_normal),
    "InverseGamma": Sampler(
        lambda r, shape, scale: scale / r.gammavariate(shape, 1),
        lambda x, shape, scale: _log_gamma(1 / x, shape, scale) - 2 * log(x) if x > 0 else -inf,
        tail_index=lambda a, b: a,
    ),
    "Pareto": Sampler(
        lambda r, least, shape: least * r.paretovariate(shape),
        lambda x, least, shape: log(shape / x) + shape * log(least / x) if x >= least else -inf,
        tail_index=lambda least, a: a,
    ),
    "StudentT": Sampler(
        lambda r, df, centre, scale: (
            centre + r.gauss(0, scale) / math.sqrt(r.gammavariate(df / 2, 2) / df)
        ),
        _log_student,
        tail_index=lambda df, centre, scale: df,
    ),
    "Cauchy": Sampler(
        lambda r, centre, scale: centre + scale * math.tan(pi * (r.random() - 0.5)),
        lambda x, centre, scale: _log_student(x, 1, centre, scale),
        tail_index=lambda centre, scale: ONE,
    ),
    "Laplace": Sampler(
        lambda r, centre, scale: centre + scale * (r.expovariate(1) - r.expovariate(1)),
        lambda x, centre, scale: -abs(x - centre) / scale - math.log(2 * scale),
    ),
    "LogNormal": Sampler(
        Random.lognormvariate,
        lambda x, mu, sigma: _log_normal(log(x), mu, sigma) - log(x) if x > 0 else -inf,
    ),
    "ScaledInverseChiSquared": Sampler(
        lambda r, df, s2: df * s2 / r.gammavariate(df / 2, 2),
        lambda x, df, s2: _log_gamma(1 / x, df / 2, df * s2 / 2) - 2 * log(x) if x > 0 else -inf,
        tail_index=lambda df, s2: df / 2,
    ),
    "ChiSquared": Sampler(
        lambda r, df: r.gammavariate(df / 2, 2), lambda x, df: _log_gamma(x, df / 2, 0.5)
    ),
    "Lomax": Sampler(
        lambda r, a, scale: scale * math.expm1(r.expovariate(a)),
        lambda x, a, scale: log(a / scale) - (a + 1) * math.log1p(x / scale) if x >= 0 else -inf,
        tail_index=lambda a, scale: a,
    ),
    "BetaPrime": Sampler(
        lambda r, a, b: r.gammavariate(a, 1) / r.gammavariate(b, 1),
        lambda x, a, b: (
            log_power(x, a - 1) - (a + b) * math.log1p(x) - log_beta(a, b) if x >= 0 else -inf
        ),
        tail_index=lambda a, b: b,
    ),
    "Rayleigh": Sampler(
        lambda r, scale: math.hypot(r.gauss(0, scale), r.gauss(0, scale)),
        lambda x, scale: _log_weibull(x, 2, scale * math.sqrt(2)),
    ),
    "Weibull": Sampler(lambda r, k, scale: r.weibullvariate(scale, k), _log_weibull),
    "Dirichlet": Sampler(_draw_dirichlet, _log_dirichlet),
    "Multinomial": Sampler(_draw_multinomial, _log_multinomial),
}


def sampler_of(family: str) -> Sampler:
    if family not in SAMPLERS:
        raise Unsupported(f"a {family} distribution cannot be drawn in a simulation")
    return SAMPLERS[family]
