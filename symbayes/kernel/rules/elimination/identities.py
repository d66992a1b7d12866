"""The identities that are taken on trust. Each gives its integrand, and the integrand's total.

An identity demands its conditions first. The tests compare every one with numerical integration.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import S, oo, pi

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import at_most
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.values import (
    Span,
    beta,
    beta_regularized,
    choice,
    exp,
    fresh_symbol,
    gamma,
    gamma_regularized,
    is_infinite,
    is_undefined,
    less,
    phi,
    power,
)
from symbayes.kernel.errors import require
from symbayes.kernel.functions import Expr, Series, symbols_in

Instance = tuple[Expr, Expr]


@dataclass(frozen=True)
class Extent:
    """x runs from low to high. Its methods that give nothing are conditions."""

    x: Expr
    low: Expr
    high: Expr
    assumed: Assumptions
    is_integer: bool = False

    @property
    def span(self) -> Span:
        return Span(self.low, self.high, is_integer=self.is_integer)

    @property
    def here(self) -> Assumptions:
        """With x between the limits: strictly, if it is continuous."""
        is_open = not self.is_integer
        return self.assumed.within(self.x, replace(self.span, open_low=is_open, open_high=is_open))

    def constant(self, *quantities: Expr) -> None:
        is_free = all(self.x not in symbols_in(quantity) for quantity in quantities)
        require(is_free, "what is taken for a constant depends on the variable")

    def same(self, integrand: Expr, body: Expr) -> None:
        require(equal(integrand, body, self.here), "the method is for another integrand")

    def not_empty(self) -> None:
        length = self.high - self.low
        require(
            self.assumed.positive(length) and not is_undefined(length), "the range may be empty"
        )

    def positive(self, *quantities: Expr) -> None:
        require(all(map(self.assumed.positive, quantities)), "a parameter may not be positive")

    def integer(self, quantity: Expr) -> None:
        require(self.assumed.is_integer(quantity), "a parameter may not be an integer")

    def inside(self, low: Expr, high: Expr) -> None:
        holds = at_most(low, self.low, self.assumed) and at_most(self.high, high, self.assumed)
        require(holds, "the limits are outside the identity's range")

    def between(self, primitive: Callable[[Expr], Expr]) -> Expr:
        return primitive(self.high) - primitive(self.low)

    def is_at(self, end: Expr, point: Expr) -> bool:
        return not is_infinite(end) and equal(end, point, self.assumed)


def _count(k: Expr) -> int:
    require(k.is_Integer and k >= 0, "a power is not 0 or a positive integer")
    return int(k)


def _root(x: Expr) -> Expr:
    return power(x, S.Half)


def beta_integral(at: Extent, left: Expr, right: Expr, a: Expr, b: Expr) -> Instance:
    """∫ (x − l)^(a−1) (r − x)^(b−1) over (l, r) is (r − l)^(a+b−1) B(a, b); I gives a part."""
    at.positive(a, b)
    at.inside(left, right)

    def share(end: Expr) -> Expr:
        if at.is_at(end, left) or at.is_at(end, right):
            return S.Zero if at.is_at(end, left) else S.One
        return beta_regularized((end - left) / (right - left), a, b)

    integrand = power(at.x - left, a - 1) * power(right - at.x, b - 1)
    return integrand, power(right - left, a + b - 1) * beta(a, b) * at.between(share)


def beta_prime_integral(at: Extent, left: Expr, gap: Expr, a: Expr, b: Expr) -> Instance:
    """∫ u^(a−1) (u + g)^(−a−b) over u = x − l > 0 is B(a, b) / g^b: put t = u / (u + g)."""
    at.positive(a, b, gap)
    at.inside(left, oo)

    def share(end: Expr) -> Expr:
        if end == oo or at.is_at(end, left):
            return S.One if end == oo else S.Zero
        return beta_regularized((end - left) / (end - left + gap), a, b)

    integrand = power(at.x - left, a - 1) * power(at.x - left + gap, -a - b)
    return integrand, beta(a, b) / power(gap, b) * at.between(share)


def gamma_integral(at: Extent, left: Expr, a: Expr, rate: Expr, k: Expr) -> Instance:
    """∫ u^(a−1) exp(−r u^k) over u = x − l > 0 is Γ(a/k) / (|k| r^(a/k)): put t = r u^k."""
    at.positive(a / k, rate)
    at.inside(left, oo)
    is_rising = at.assumed.positive(k)
    at.positive(k if is_rising else -k)

    def tail(end: Expr) -> Expr:
        if end == oo or at.is_at(end, left):
            return S.Zero if (end == oo) == is_rising else S.One
        return gamma_regularized(a / k, rate * power(end - left, k))

    integrand = power(at.x - left, a - 1) * exp(-rate * power(at.x - left, k))
    return integrand, -gamma(a / k) / (k * power(rate, a / k)) * at.between(tail)


def _bell(u: Expr, variance: Expr) -> Expr:
    return exp(-(u**2) / (2 * variance))


def gaussian_integral(at: Extent, mean: Expr, variance: Expr, k: Expr) -> Instance:
    """∫ u^k exp(−u²/2v), with u = x − mean, comes down by parts to k = 1 or to Φ."""
    at.positive(variance)

    def primitive(end: Expr, j: int) -> Expr:
        if j == 0:
            return _root(2 * pi * variance) * phi(
                end if is_infinite(end) else (end - mean) / _root(variance)
            )
        edge = 0 if is_infinite(end) else (end - mean) ** (j - 1) * _bell(end - mean, variance)
        return variance * (((j - 1) * primitive(end, j - 2) if j > 1 else 0) - edge)

    integrand = (at.x - mean) ** k * _bell(at.x - mean, variance)
    return integrand, at.between(lambda end: primitive(end, _count(k)))


def probit_integral(
    at: Extent, mean: Expr, variance: Expr, slope: Expr, shift: Expr, k: Expr
) -> Instance:
    """E Φ(s U + c) = Φ(c / √(1 + s² v)) for U ~ N(0, v). Stein's lemma brings in U and U²."""
    at.positive(variance)
    require((at.low, at.high) == (-oo, oo), "the probit integral is over the whole line")
    require(_count(k) <= 2, "the probit integral is known only up to the second moment")
    total = 1 + slope**2 * variance
    height = _bell(shift, total) / _root(2 * pi * total)
    moment = [
        phi(shift / _root(total)),
        slope * variance * height,
        variance * phi(shift / _root(total)) - (slope * variance) ** 2 * shift * height / total,
    ][_count(k)]
    u = at.x - mean
    return u**k * _bell(u, variance) * phi(slope * u + shift), _root(2 * pi * variance) * moment


def orthant_integral(at: Extent, mean: Expr, variance: Expr, slope: Expr) -> Instance:
    """P(U > 0, Z < s U) = 1/4 + atan(s √v) / 2π, for U ~ N(0, v) and a standard Normal Z."""
    at.positive(variance)
    is_right = at.high == oo and at.is_at(at.low, mean)
    is_left = at.low == -oo and at.is_at(at.high, mean)
    require(is_right or is_left, "the orthant integral is over one side of the mean")
    angle = sympy.atan(slope * _root(variance)) / (2 * pi)
    u = at.x - mean
    share = S.One / 4 + (angle if is_right else -angle)
    return _bell(u, variance) * phi(slope * u), _root(2 * pi * variance) * share


def student_integral(at: Extent, mean: Expr, v: Expr, s: Expr, k: Expr) -> Instance:
    """∫ u^k (1 + u²/v)^(−s), with u = x − mean, is a Beta integral in u² / (v + u²)."""
    a = S(_count(k) + 1) / 2
    at.positive(v, s - a)

    def from_centre(end: Expr) -> Expr:
        u = end if is_infinite(end) else end - mean
        share = S.One if is_infinite(end) else beta_regularized(u**2 / (v + u**2), a, s - a)
        return share if k % 2 else choice(less(u, S.Zero, strictly=True), -share, share)

    integrand = (at.x - mean) ** k * power(1 + (at.x - mean) ** 2 / v, -s)
    return integrand, power(v, a) * beta(a, s - a) / 2 * at.between(from_centre)


def beta_comparison(
    at: Extent, p: Expr, q: Expr, c: Expr, d: Expr, is_x: Expr, is_upper: Expr
) -> Instance:
    """From I_u(c, d) = u^c * the sum over j < d of Gamma(c + j) / (Gamma(c) j!) (1 - u)^j."""
    at.positive(p, q, c, d)
    require((at.low, at.high) == (0, 1), "two Beta variables are compared over all of (0, 1)")
    at.integer(d)
    u, j = at.x if is_x else 1 - at.x, fresh_symbol("j", p, q, c, d)
    total = Series(gamma(c + j) / (gamma(c) * gamma(j + 1)) * beta(p + c, q + j), j, S.Zero, d - 1)
    tail = beta_regularized(1 - u, d, c) if is_upper else beta_regularized(u, c, d)
    return power(u, p - 1) * power(1 - u, q - 1) * tail, beta(p, q) - total if is_upper else total


def _falling(x: Expr, m: Expr) -> Expr:
    return sympy.prod((x - j for j in range(_count(m))), S.One)


def _power_series(at: Extent, start: Expr, z: Expr) -> None:
    at.integer(start)
    at.inside(start, oo)
    require(at.assumed.nonnegative(z), "the terms of the series may alternate in sign")


def _from_tails(at: Extent, start: Expr, m: Expr, tail: Callable[[Expr], Expr]) -> Expr:
    """The terms between the limits, as the difference of two tails of a distribution."""

    def beyond(end: Expr) -> Expr:
        first = end - start - m
        return (
            S.Zero if end == oo else choice(less(S.Zero, first, strictly=True), tail(first), S.One)
        )

    return beyond(at.low) - beyond(at.high + 1)


def exponential_series(at: Extent, start: Expr, z: Expr, m: Expr) -> Instance:
    """Σ j^(m) z^j / j! = z^m e^z, where j = x − start and j^(m) is a falling power."""
    _power_series(at, start, z)
    j = at.x - start
    share = _from_tails(at, start, m, lambda first: 1 - gamma_regularized(first, z))
    return _falling(j, m) * power(z, j) / gamma(j + 1), z**m * exp(z) * share


def binomial_series(at: Extent, start: Expr, n: Expr, z: Expr, m: Expr) -> Instance:
    """Σ j^(m) C(n, j) z^j = n^(m) z^m (1 + z)^(n−m), in the same notation."""
    _power_series(at, start, z)
    at.integer(n)
    at.inside(start, start + n)
    j, last = at.x - start, n - m

    def tail(first: Expr) -> Expr:
        share = beta_regularized(z / (1 + z), first, last - first + 1)
        return choice(less(last, first, strictly=True), S.Zero, share)

    integrand = _falling(j, m) * gamma(n + 1) / (gamma(j + 1) * gamma(n - j + 1)) * power(z, j)
    is_all = at.is_at(at.low, start) and at.is_at(at.high, start + n)
    share = S.One if is_all else _from_tails(at, start, m, tail)
    return integrand, _falling(n, m) * z**m * power(1 + z, last) * share


def negative_binomial_series(at: Extent, start: Expr, r: Expr, z: Expr, m: Expr) -> Instance:
    """Σ j^(m) C(j + r − 1, j) z^j = (r + m − 1)^(m) z^m / (1 − z)^(r+m), for 0 ≤ z < 1."""
    at.positive(r, 1 - z)
    _power_series(at, start, z)
    j = at.x - start
    integrand = _falling(j, m) * gamma(j + r) / (gamma(r) * gamma(j + 1)) * power(z, j)
    share = _from_tails(at, start, m, lambda first: beta_regularized(z, first, r + m))
    return integrand, _falling(r + m - 1, m) * z**m / power(1 - z, r + m) * share


def logarithmic_series(at: Extent, pole: Expr, z: Expr) -> Instance:
    """Σ z^j / j over j = x − pole ≥ 1 is −log(1 − z), for 0 < z < 1."""
    at.positive(z, 1 - z, at.low - pole)
    at.integer(pole)
    require(at.high == oo, "the logarithmic series runs to infinity")
    count = at.low - pole - 1
    head = S.Zero if count == 0 else Series(power(z, at.x) / at.x, at.x, S.One, count)
    return power(z, at.x - pole) / (at.x - pole), -sympy.log(1 - z) - head


INTEGRALS: Mapping[str, Callable[..., Instance]] = {
    "beta": beta_integral,
    "beta-prime": beta_prime_integral,
    "gamma": gamma_integral,
    "gaussian": gaussian_integral,
    "probit": probit_integral,
    "orthant": orthant_integral,
    "student": student_integral,
    "beta-comparison": beta_comparison,
}
SERIES: Mapping[str, Callable[..., Instance]] = {
    "exponential": exponential_series,
    "binomial": binomial_series,
    "negative-binomial": negative_binomial_series,
    "logarithmic": logarithmic_series,
}
