"""Sums over ranges that are long, symbolic or infinite."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import S
from sympy.concrete.gosper import gosper_term
from sympy.functions.combinatorial.numbers import stirling

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.divisors import is_smooth
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.values import (
    beta_regularized,
    exp,
    gamma,
    gamma_regularized,
    is_infinite,
    linear,
    power,
    put,
)
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.pieces import Piece, Telescoping
from symbayes.solvers.integration.integrands import Integrand

MAX_DEGREE = 30  # of a polynomial factor: each of its falling powers is a piece
MAX_GOSPER_DEGREE, MAX_GOSPER_FACTORS = 8, 3  # past these, Gosper's algorithm takes seconds


@dataclass(frozen=True)
class Hypergeometric:
    """z^k Gamma(k + above) / (Gamma(k + below) Gamma(falling - k))"""

    z: Expr
    above: list[Expr]
    below: list[Expr]
    falling: list[Expr]


def read(shape: Integrand) -> Hypergeometric | None:
    k = shape.x
    z, found = S.One, Hypergeometric(S.One, [], [], [])
    if shape.exponent != 0:
        if (line := linear(shape.exponent, k)) is None:
            return None
        z = simplify(exp(line[0]), shape.assumed)
    for base, count in shape.others.items():
        if k not in symbols_in(base) and (line := linear(count, k)) and line[0].is_Integer:
            z *= power(base, line[0])
            continue
        line = linear(base.args[0], k) if isinstance(base, fn.Gamma) else None
        if line is None or (line[0], count) not in ((1, 1), (1, -1), (-1, -1)):
            return None
        side = found.falling if line[0] < 0 else found.above if count > 0 else found.below
        side.append(line[1])
    return Hypergeometric(z, found.above, found.below, found.falling)


def falling(x: Expr, m: int) -> Expr:
    return sympy.Mul(*(x - j for j in range(m)))


def _by_falling_powers(shape: Integrand, start: Expr) -> dict[int, Expr] | None:
    """The polynomial factor, in the falling powers of k - start."""
    rest = shape.remainder([], start)
    if rest is None or max(rest) > MAX_DEGREE:
        return None
    sums = {m: sum(c * stirling(n, m) for n, c in rest.items()) for m in range(max(rest) + 1)}
    return {m: c for m, c in sums.items() if c != 0}


@dataclass(frozen=True)
class _PowerSeries:
    """The terms are `size` times `weight` z^j. For the m-th falling power of j times them, `total`
    gives the sum, and `tail` the share of it from some j - m > 0 on.
    """

    name: str
    parameters: tuple[Expr, ...]
    size: Expr
    weight: Expr
    total: Callable[[int], Expr]
    tail: Callable[[int, Expr], Expr]
    last: Expr = S.Infinity


def _exponential(j: Expr, z: Expr) -> _PowerSeries:
    def total(m: int) -> Expr:
        return z**m * exp(z)

    def tail(m: int, first: Expr) -> Expr:
        return 1 - gamma_regularized(first, z)

    return _PowerSeries("exponential", (z,), S.One, 1 / gamma(j + 1), total, tail)


def _binomial(j: Expr, n: Expr, z: Expr, assumed: Assumptions) -> _PowerSeries:
    def total(m: int) -> Expr:
        return falling(n, m) * z**m * power(1 + z, n - m)

    def tail(m: int, first: Expr) -> Expr:
        share = beta_regularized(simplify(z / (1 + z), assumed), first, n - m - first + 1)
        return values.choice(values.less(first, n - m, strictly=False), share, S.Zero)

    weight = gamma(n + 1) / (gamma(j + 1) * gamma(n - j + 1))
    return _PowerSeries("binomial", (n, z), 1 / gamma(n + 1), weight, total, tail, n)


def _negative_binomial(j: Expr, r: Expr, z: Expr) -> _PowerSeries:
    def total(m: int) -> Expr:
        return falling(r + m - 1, m) * z**m * power(1 - z, -r - m)

    def tail(m: int, first: Expr) -> Expr:
        return beta_regularized(z, first, r + m)

    weight = gamma(j + r) / (gamma(r) * gamma(j + 1))
    return _PowerSeries("negative-binomial", (r, z), gamma(r), weight, total, tail)


def _power_series(term: Hypergeometric, start: Expr, shape: Integrand) -> _PowerSeries | None:
    j, z, assumed = shape.x - start, term.z, shape.assumed
    if term.falling:
        n = term.falling[0] - 1 - start
        is_inside = not is_infinite(shape.high) and assumed.nonnegative(n + start - shape.high)
        return _binomial(j, n, z, assumed) if is_inside else None
    if term.below and not term.above:
        return _exponential(j, z)
    r = term.above[0] + start if term.above else S.One
    if r == 1 and not is_infinite(shape.high):
        return None  # a finite geometric sum telescopes
    return _negative_binomial(j, r, z) if assumed.positive(1 - z) and assumed.positive(r) else None


def _share_from(series: _PowerSeries, m: int, j: Expr, assumed: Assumptions) -> Expr:
    """The share of the total in the terms from number j on."""
    if is_infinite(j) or (not is_infinite(series.last) and assumed.positive(j - series.last)):
        return S.Zero
    if assumed.nonnegative(m - j):
        return S.One
    return values.choice(values.less(S.Zero, j - m, strictly=True), series.tail(m, j - m), S.One)


def known_series(shape: Integrand) -> list[Piece] | None:
    """The exponential, binomial and negative binomial series, whole or in part.

    Each is a distribution's total mass, so a part of it is that distribution's tail.
    """
    term, assumed = read(shape), shape.assumed
    if term is None or len(term.below) > 1 or len(term.above) + len(term.falling) > len(term.below):
        return None
    z, start = term.z, 1 - term.below[0] if term.below else shape.low
    if is_infinite(start) or not assumed.is_integer(start) or is_infinite(shape.low):
        return None
    if not assumed.nonnegative(shape.low - start) or not (rest := _by_falling_powers(shape, start)):
        return None
    if not assumed.nonnegative(z) or (series := _power_series(term, start, shape)) is None:
        return None
    j, size, pieces = shape.x - start, shape.constant * power(z, start) * series.size, []
    ends = [end if is_infinite(end) else end - start for end in (shape.low, shape.high + 1)]
    for m, c in rest.items():
        shares = [_share_from(series, m, end, assumed) for end in ends]
        body, value = (
            falling(j, m) * series.weight * power(z, j),
            series.total(m) * (shares[0] - shares[1]),
        )
        at = (start, *series.parameters, S(m))
        pieces.append(shape.by_identity(series.name, size * c, body, value, *at))
    return pieces


def logarithmic_series(shape: Integrand) -> list[Piece] | None:
    """A polynomial times z^k / (k - s), out to infinity."""
    term, k, assumed = read(shape), shape.x, shape.assumed
    poles = [line for line in shape.lines if line.exponent == -1]
    if term is None or term.above or term.below or term.falling or len(poles) != 1:
        return None
    z, pole, rest = term.z, poles[0], shape.remainder(poles, poles[0].root)
    if rest is None or set(rest) != {0} or shape.high is not S.Infinity:
        return None
    if not (assumed.is_integer(pole.root) and assumed.positive(shape.low - pole.root)):
        return None
    if not (assumed.positive(z) and assumed.positive(1 - z)):
        return None
    j = k - pole.root
    head = fn.Series(power(z, k) / k, k, S.One, shape.low - pole.root - 1)
    value = -sympy.log(1 - z) - (S.Zero if head.args[3] == 0 else head)
    size = shape.constant * rest[0] * power(z, pole.root) / pole.slope
    return [shape.by_identity("logarithmic", size, power(z, j) / j, value, pole.root, z)]


def telescoping(shape: Integrand) -> list[Piece] | None:
    """An antidifference: of a polynomial directly, and otherwise by Gosper's algorithm."""
    k, assumed = shape.x, shape.assumed
    body = simplify(shape.varying, shape.here)
    rest = None if shape.others or shape.exponent != 0 else _by_falling_powers(shape, S.Zero)
    if rest is not None:
        found = sympy.Add(*(c * falling(k, m + 1) / (m + 1) for m, c in rest.items()))
    elif (found := _gosper(body, shape)) is None:
        return None
    try:
        top, bottom = (
            limit(found, k, end, side, assumed) if is_infinite(end) else put(found, {k: end})
            for end, side in ((shape.high + 1, -1), (shape.low, 1))
        )
    except Unclear:
        return None
    if is_infinite(top) or is_infinite(bottom) or values.is_undefined(top - bottom):
        return None
    return [shape.piece(shape.constant, body, top - bottom, Telescoping(shape.constant, found))]


def _gosper(body: Expr, shape: Integrand) -> Expr | None:
    k = shape.x
    degree = sum(abs(line.exponent) for line in shape.lines if line.exponent.is_Integer)
    is_gamma = all(isinstance(base, fn.Gamma) or k not in symbols_in(base) for base in shape.others)
    if (
        degree > MAX_GOSPER_DEGREE
        or len(shape.others) > MAX_GOSPER_FACTORS
        or not is_gamma
        or any(not line.exponent.is_Integer for line in shape.lines)
    ):
        return None
    plain = body.replace(fn.Gamma, sympy.gamma)
    if values.holds_any(plain, fn.Inert):
        return None
    multiple = gosper_term(plain, k)
    if multiple is None or multiple.has(sympy.gamma):
        return None
    found = simplify(multiple * body, shape.here)
    wider = shape.assumed.within(k, values.Span(shape.low, shape.high + 1, is_integer=True))
    # With a symbol in the term, SymPy may give what is an antidifference for one value of it only.
    is_right = is_zero(put(found, {k: k + 1}) - found - body, shape.here)
    return found if is_right and is_smooth(found, k, wider) else None
