"""The functions of floats that samplers are written with."""

from __future__ import annotations

import math
from math import inf, lgamma
from random import Random
from typing import Any

_SMALL = 16  # a count with a larger mean is halved by a Beta or Gamma draw, not counted out


def log(x: float) -> float:
    return math.log(x) if x else -inf


def log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def log_power(x: float, k: float) -> float:
    return k * log(x) if k else 0.0


def log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def is_count(k: Any, low: float = 0, high: float = inf) -> bool:
    return not isinstance(k, str) and low <= k <= high and k % 1 == 0


def draw_binomial(random: Random, n: Any, p: float) -> int:
    """The middle one of n uniform numbers is a Beta draw, and settles half of them."""
    count, n = 0, int(n)
    while n > _SMALL:
        rank = (n + 1) // 2
        middle = random.betavariate(rank, n + 1 - rank)
        if middle < p:
            count, n, p = count + rank, n - rank, (p - middle) / (1 - middle)
        else:
            n, p = rank - 1, p / middle
    uniform = random.random
    return count + sum([uniform() < p for _ in range(n)])


def draw_poisson(random: Random, mean: float) -> int:
    """The time of the k-th arrival is a Gamma draw."""
    count = 0
    while mean > _SMALL:
        k = int(mean * 7 / 8)
        time = random.gammavariate(k, 1)
        if time > mean:
            return count + draw_binomial(random, k - 1, mean / time)
        count, mean = count + k, mean - time
    product, floor = random.random(), math.exp(-mean)
    while product > floor:
        count, product = count + 1, product * random.random()
    return count
