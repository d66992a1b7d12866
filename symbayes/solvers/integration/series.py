"""Sums over ranges that are long, symbolic or infinite."""

from __future__ import annotations

from dataclasses import dataclass

import sympy
from sympy import S
from sympy.concrete.gosper import gosper_term
from sympy.functions.combinatorial.numbers import stirling

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.values import exp, gamma, is_infinite, linear, power, put
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.identities import falling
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


def _by_falling_powers(shape: Integrand, start: Expr) -> dict[int, Expr] | None:
    """The polynomial factor, in the falling powers of k - start."""
    rest = shape.remainder([], start)
    if rest is None or max(rest) > MAX_DEGREE:
        return None
    sums = {m: sum(c * stirling(n, m) for n, c in rest.items()) for m in range(max(rest) + 1)}
    return {m: c for m, c in sums.items() if c != 0}


def known_series(shape: Integrand) -> list[Piece] | None:
    """A polynomial times the exponential, binomial or negative binomial series, or part of one."""
    term = read(shape)
    if term is None or len(term.below) > 1 or len(term.above) + len(term.falling) > len(term.below):
        return None
    z, start = term.z, 1 - term.below[0] if term.below else shape.low
    if is_infinite(shape.low) or not (rest := _by_falling_powers(shape, start)):
        return None
    size = shape.size * power(z, start)
    if term.falling:
        n = term.falling[0] - 1 - start
        name, size, at = "binomial", size / gamma(n + 1), [n]
    elif term.below and not term.above:
        name, at = "exponential", []
    else:
        r = term.above[0] + start if term.above else S.One
        if r == 1 and not is_infinite(shape.high):
            return None  # a finite geometric sum telescopes
        name, size, at = "negative-binomial", size * gamma(r), [r]
    return shape.by_identity(name, ((size * c, start, *at, z, S(m)) for m, c in rest.items()))


def logarithmic_series(shape: Integrand) -> list[Piece] | None:
    """z^k / (k - s), out to infinity."""
    term, poles = read(shape), [line for line in shape.lines if line.exponent == -1]
    if term is None or term.above or term.below or term.falling or len(poles) != 1:
        return None
    pole, rest = poles[0], shape.remainder(poles, poles[0].root)
    if rest is None or set(rest) != {0}:
        return None
    size = shape.size * rest[0] * power(term.z, pole.root) / pole.slope
    return shape.by_identity("logarithmic", [(size, pole.root, term.z)])


def telescoping(shape: Integrand) -> list[Piece] | None:
    """An antidifference: of a polynomial directly, and otherwise by Gosper's algorithm."""
    rest = None if shape.others or shape.exponent != 0 else _by_falling_powers(shape, S.Zero)
    if rest is not None:
        found = sympy.Add(*(c * falling(shape.x, S(m + 1)) / (m + 1) for m, c in rest.items()))
    elif (found := _gosper(simplify(shape.varying, shape.here), shape)) is None:
        return None
    return shape.by_primitive(Telescoping, found)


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
    # With a symbol in the term, SymPy may give what is an antidifference for one value of it only.
    return found if is_zero(put(found, {k: k + 1}) - found - body, shape.here) else None
