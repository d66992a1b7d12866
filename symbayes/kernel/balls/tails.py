"""The distribution functions Phi, BetaRegularized and GammaRegularized.

Each is given as `(whole, rest)` with `whole` 0 or 1 and the value their sum, so that a value of
1 - 1e-17000 can be taken from 1 without seventeen thousand digits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from flint import acb, arb, ctx

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.arithmetic import NAN, ONE, ZERO, Ball, infinite, magnitude, precision
from symbayes.kernel.clock import tick

Split: TypeAlias = tuple[int, Ball]

_SLACK = 12  # bits that a formula may lose before another is tried
_ACTIVITY = "evaluating a distribution function"


def phi(x: Ball) -> Split:
    if not x.is_finite():
        return (int(infinite(x) > 0), ZERO) if infinite(x) else (0, NAN)
    z = x / arb(2).sqrt()
    return (1, z.erfc() / -2) if x.real > 0 else (0, (-z).erfc() / 2)


def beta_regularized(x: Ball, y: Ball, a: Ball, b: Ball) -> Split:
    """The Beta(a, b) distribution function at x, where y is 1 - x."""
    if not all(v.is_finite() for v in (x, y, a, b)) or not (a.real > 0 and b.real > 0):
        return 0, NAN
    if acb in map(type, (x, a, b)):
        inside = x.real > 0 and y.real > 0
        return 0, acb(x).beta_lower(a, b, regularized=1) if inside else NAN
    if x < 0 or y < 0:
        return 0, NAN
    if (x * (b + 1)).mid() <= (y * (a + 1)).mid():
        return 0, _monotone(lambda t: _beta_tail(t, a, b), x, ONE)
    return 1, -_monotone(lambda t: _beta_tail(t, b, a), y, ONE)


def gamma_regularized(a: Ball, x: Ball) -> Split:
    """The upper tail of Gamma(a, 1) at x."""
    if not (a.is_finite() and a.real > 0):
        return 0, NAN
    if not x.is_finite():
        return 0, ZERO if infinite(x) > 0 else NAN
    if acb in (type(a), type(x)):
        return 0, acb(x).gamma_upper(a, regularized=1) if x.real > 0 else NAN
    if x < 0:
        return 0, NAN
    if x.mid() < a.mid():
        return 1, -_monotone(lambda t: _gamma_lower(a, t), x)
    return 0, _monotone(lambda t: _gamma_upper(a, t), x)


SPLITS: dict[type, Callable[..., Split]] = {
    fn.Phi: phi,
    fn.BetaRegularized: beta_regularized,
    fn.GammaRegularized: gamma_regularized,
}


def _monotone(f: Callable[[Ball], Ball], x: Ball, top: Ball | None = None) -> Ball:
    """f on a ball, cut to the range from 0 to `top`. A wide ball is judged by its two ends."""
    if x.is_exact() or x.rel_accuracy_bits() > max(40, ctx.prec // 2):
        return f(x)
    return f(x.lower().max(ZERO)).union(f(x.upper() if top is None else x.upper().min(top)))


def _best(formulas: list[Callable[[], Ball]], *inputs: Ball) -> Ball:
    """The first good ball among the formulas at rising precision, or else the narrowest."""
    bits = ctx.prec
    size = min(200, max(0, *map(magnitude, inputs)))
    known = min(bits, *(v.rel_accuracy_bits() - 2 * size for v in inputs))
    best = NAN
    for extra in (24 + 2 * size, 150 + bits):
        for formula in formulas:
            tick(_ACTIVITY)
            with precision(bits + extra):
                value = formula()
            if value.is_finite() and not (best.is_finite() and best.rad() < value.rad()):
                best = value
            if best.is_finite() and best.rel_accuracy_bits() >= known - _SLACK:
                return best
    return best


def _positive_series(ratio: Callable[[int], Ball], limit: Ball) -> Ball:
    """1 + r(0) + r(0) r(1) + ..., for positive ratios that move monotonically to `limit`."""
    total = term = ONE
    small = arb((1, -ctx.prec))
    for n in range(20_000 + 20 * ctx.prec):
        r = ratio(n)
        if n % 32 == 0:
            tick(_ACTIVITY)
            if (worst := r.max(limit)) < 1 and (rest := term * worst / (1 - worst)) < small * total:
                return total + rest.union(ZERO)
        term *= r
        total += term
    return NAN


def _beta_tail(x: Ball, a: Ball, b: Ball) -> Ball:
    if x.is_zero() or x == 1:
        return x

    def series() -> Ball:
        logs = a * x.log() + b * (-x).log1p() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()
        return logs.exp() * _positive_series(lambda n: x * (a + b + n) / (a + 1 + n), x)

    formulas = [
        lambda: x.beta_lower(a, b, regularized=1),
        lambda: 1 - (1 - x).beta_lower(b, a, regularized=1),
        series,
    ]
    return _best(formulas, x, a, b)


def _gamma_lower(a: Ball, x: Ball) -> Ball:
    if x.is_zero():
        return ZERO

    def series() -> Ball:
        front = (a * x.log() - x - (a + 1).lgamma()).exp()
        return front * _positive_series(lambda n: x / (a + 1 + n), ZERO)

    # The series is first, as flint can take seconds here when a is an integer.
    return _best([series, lambda: 1 - x.gamma_upper(a, regularized=1)], a, x)


def _gamma_upper(a: Ball, x: Ball) -> Ball:
    if x.is_zero():
        return ONE
    formulas = [lambda: x.gamma_upper(a, regularized=1), lambda: 1 - _gamma_lower(a, x)]
    return _best(formulas, a, x)
