"""Sums over ranges that are long, symbolic or infinite."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import S
from sympy.concrete.gosper import gosper_term
from sympy.functions.combinatorial.numbers import stirling

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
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
from symbayes.kernel.rules.elimination.moves import Piece
from symbayes.solvers.integration.integrals import Method, piece
from symbayes.solvers.integration.integrands import Kernel

MAX_DEGREE = 30


@dataclass(frozen=True)
class Hypergeometric:
    """z^k Gamma(k + above) / (Gamma(k + below) Gamma(falling - k))"""

    z: Expr
    above: list[Expr]
    below: list[Expr]
    falling: list[Expr]


def read(shape: Kernel) -> Hypergeometric | None:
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


def _by_falling_powers(shape: Kernel, start: Expr) -> dict[int, Expr] | None:
    """The polynomial factor, in the falling powers of k - start."""
    rest = shape.remainder([], start)
    if rest is None or max(rest) > MAX_DEGREE:
        return None
    sums = {m: sum(c * stirling(n, m) for n, c in rest.items()) for m in range(max(rest) + 1)}
    return {m: c for m, c in sums.items() if c != 0}


def known_series(shape: Kernel) -> list[Piece] | None:
    """The exponential, binomial and negative binomial series, whole or in part.

    Each is a distribution's total mass, so a part of it is that distribution's tail.
    """
    term, k, assumed = read(shape), shape.x, shape.assumed
    if term is None or len(term.below) > 1 or len(term.above) + len(term.falling) > len(term.below):
        return None
    z, start = term.z, 1 - term.below[0] if term.below else shape.low
    if is_infinite(start) or not assumed.is_integer(start) or is_infinite(shape.low):
        return None
    if not assumed.nonnegative(shape.low - start) or not (rest := _by_falling_powers(shape, start)):
        return None
    j, size = k - start, shape.constant * power(z, start)
    if term.falling:
        name, n = "binomial", term.falling[0] - 1 - start
        if is_infinite(shape.high) or not assumed.nonnegative(n + start - shape.high):
            return None
        kernel, size = gamma(n + 1) / (gamma(j + 1) * gamma(n - j + 1)), size / gamma(n + 1)
    elif term.below and not term.above:
        name, n, kernel = "exponential", S.Zero, 1 / gamma(j + 1)
    else:
        name, n = "negative-binomial", term.above[0] + start if term.above else S.One
        if not (assumed.positive(1 - z) and assumed.positive(n)):
            return None
        if n == 1 and not is_infinite(shape.high):
            return None
        kernel, size = gamma(j + n) / (gamma(n) * gamma(j + 1)), size * gamma(n)
    if not assumed.nonnegative(z):
        return None
    pieces = []
    for m, c in rest.items():
        tails = [
            _tail(name, n, z, m, end if is_infinite(end) else end - start - m, shape)
            for end in (shape.low, shape.high + 1)
        ]
        if tails[0] is None or tails[1] is None:
            return None
        value = _total(name, n, z, m) * (tails[0] - tails[1])
        body = falling(j, m) * kernel * power(z, j)
        pieces.append(piece(shape, size * c, body, value, name, start, n, z, S(m)))
    return pieces


def _total(name: str, n: Expr, z: Expr, m: int) -> Expr:
    if name == "exponential":
        return z**m * exp(z)
    if name == "binomial":
        return falling(n, m) * z**m * power(1 + z, n - m)
    return falling(n + m - 1, m) * z**m * power(1 - z, -n - m)


def _tail(name: str, n: Expr, z: Expr, m: int, first: Expr, shape: Kernel) -> Expr | None:
    """The share of the total in the terms from number `first` on."""
    assumed = shape.assumed
    if is_infinite(first) or (name == "binomial" and assumed.positive(first - n + m)):
        return S.Zero
    if assumed.nonnegative(-first):
        return S.One
    if name == "exponential":
        share = 1 - gamma_regularized(first, z)
    elif name == "binomial":
        share = beta_regularized(simplify(z / (1 + z), assumed), first, n - m - first + 1)
        share = values.choice(values.less(first, n - m, strictly=False), share, S.Zero)
    else:
        share = beta_regularized(z, first, n + m)
    return values.choice(values.less(S.Zero, first, strictly=True), share, S.One)


def logarithmic_series(shape: Kernel) -> list[Piece] | None:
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
    return [piece(shape, size, power(z, j) / j, value, "logarithmic", pole.root, z)]


def telescoping(shape: Kernel) -> list[Piece] | None:
    """An antidifference: of a polynomial directly, and otherwise by Gosper's algorithm."""
    k, assumed = shape.x, shape.assumed
    powers = (power(*pair) for pair in (*shape.polynomials.items(), *shape.others.items()))
    body = sympy.Mul(*(line.value for line in shape.lines), *powers, exp(shape.exponent))
    body = simplify(body, shape.here)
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
    return [piece(shape, shape.constant, body, top - bottom, "telescoping", found)]


def _gosper(body: Expr, shape: Kernel) -> Expr | None:
    k = shape.x
    degree = sum(abs(line.exponent) for line in shape.lines if line.exponent.is_Integer)
    is_gamma = all(isinstance(base, fn.Gamma) or k not in symbols_in(base) for base in shape.others)
    if (
        degree > 8
        or len(shape.others) > 3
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


def methods() -> Iterator[Method]:
    yield from (known_series, logarithmic_series, telescoping)
