"""The two distributions of a list, which `model.laws` puts together entry by entry."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from math import inf, lgamma
from random import Random
from typing import Any

from symbayes.kernel.families.floats import draw_binomial, is_count, log_power
from symbayes.kernel.families.formulas import factorial, gamma
from symbayes.kernel.families.record import Sampler
from symbayes.kernel.terms import ZERO, Term, times


def multinomial(counts: Sequence[Term], n: Term, chances: Sequence[Term]) -> Term:
    """The mass of counts that add up to n."""
    ways = factorial(n) / times(*map(factorial, counts))
    return times(ways, *(p**k for p, k in zip(chances, counts, strict=True)))


def dirichlet(shares: Sequence[Term], shapes: Sequence[Term]) -> Term:
    """The density of shares that add up to 1."""
    constant = gamma(sum(shapes, ZERO)) / times(*map(gamma, shapes))
    return times(constant, *(w ** (a - 1) for w, a in zip(shares, shapes, strict=True)))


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
    "Dirichlet": Sampler(_draw_dirichlet, _log_dirichlet),
    "Multinomial": Sampler(_draw_multinomial, _log_multinomial),
}
