"""Definite integrals of the shapes that Bayesian problems give. Each method yields its pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import (
    beta,
    beta_regularized,
    exp,
    gamma,
    gamma_regularized,
    is_infinite,
    linear,
    phi,
    power,
)
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.moves import Piece
from symbayes.solvers.integration.integrands import Kernel, Line, completed_square

LOW_DEGREE = 6  # a polynomial up to this degree is integrated term by term over part of its range
Method = Callable[[Kernel], list[Piece] | None]


def piece(shape: Kernel, size: Expr, kernel: Expr, value: Expr, name: str, *at: Expr) -> Piece:
    """The parameters of every identity begin with the constant factor."""
    return Piece(S.One, shape.low, shape.high, size * kernel, size * value, name, (size, *at))


def _sides(shape: Kernel) -> tuple[list[Line], list[Line]]:
    """The lines that vanish at or below the lower limit, and those at or above the upper one."""
    assumed, low, high = shape.assumed, shape.low, shape.high
    below = [
        line
        for line in shape.lines
        if not is_infinite(low)
        and assumed.positive(line.slope)
        and assumed.nonnegative(low - line.root)
    ]
    above = [
        line
        for line in shape.lines
        if not is_infinite(high)
        and assumed.positive(-line.slope)
        and assumed.nonnegative(line.root - high)
    ]

    def weight(line: Line) -> tuple[bool, Expr]:
        return (line.is_polynomial, -line.exponent if line.is_polynomial else S.Zero)

    return sorted(below, key=weight), sorted(above, key=weight)


def _idle(shape: Kernel, end: Expr, slope: int) -> list[Line]:
    """A line to the power 0 that vanishes at a limit, for a kernel that lacks one."""
    return [] if is_infinite(end) else [Line(slope * (shape.x - end), S(slope), end, S.Zero)]


def beta_integral(shape: Kernel) -> list[Piece] | None:
    if shape.others or shape.exponent != 0:
        return None
    x, assumed = shape.x, shape.assumed
    below, above = _sides(shape)
    for left, right in product(
        below + _idle(shape, shape.low, 1), above + _idle(shape, shape.high, -1)
    ):
        b, width = right.exponent + 1, simplify(right.root - left.root, assumed)
        rest = shape.remainder([left, right], left.root)
        if rest is None or not (assumed.positive(left.exponent + 1) and assumed.positive(b)):
            continue
        ends = [simplify((end - left.root) / width, assumed) for end in (shape.low, shape.high)]
        exponents = (left.exponent, right.exponent)
        if all(e.is_Integer for e in exponents):
            degree = sum(exponents) + max(rest)
            is_plain = 0 in exponents and len(rest) == 1 and left.root == 0 and right.exponent == 0
            if is_plain or (degree <= LOW_DEGREE and ends != [0, 1]) or len(rest) > 8:
                return None
        elif right.exponent == 0 and len(rest) == 1:
            return None
        scale = (
            shape.constant * power(left.slope, left.exponent) * power(-right.slope, right.exponent)
        )
        pieces = []
        for k, c in rest.items():
            a = left.exponent + 1 + k
            kernel = power(x - left.root, a - 1) * power(right.root - x, b - 1)
            share = beta_regularized(ends[1], a, b) - beta_regularized(ends[0], a, b)
            value = power(width, a + b - 1) * beta(a, b) * share
            pieces.append(
                piece(shape, scale * c, kernel, value, "beta", left.root, right.root, a, b)
            )
        return pieces
    return None


def beta_prime_integral(shape: Kernel) -> list[Piece] | None:
    """(x - l)^(a - 1) (x - l + s)^(-a - b), which is a Beta integral in (x - l) / (x - l + s)."""
    if shape.others or shape.exponent != 0:
        return None
    x, assumed = shape.x, shape.assumed
    below, _ = _sides(shape)
    for near, far in product(below + _idle(shape, shape.low, 1), below):
        gap = simplify(near.root - far.root, assumed)
        if not assumed.positive(gap) or (near.exponent == 0 and len(shape.lines) == 1):
            continue
        rest = shape.remainder([near, far], near.root)
        if rest is None or not assumed.positive(near.exponent + 1):
            continue
        if not assumed.positive(-far.exponent - near.exponent - 1 - max(rest)):
            continue
        low, high = (
            S.One if is_infinite(end) else simplify((end - near.root) / (end - far.root), assumed)
            for end in (shape.low, shape.high)
        )
        scale = shape.constant * power(near.slope, near.exponent) * power(far.slope, far.exponent)
        pieces = []
        for k, c in rest.items():
            a = near.exponent + 1 + k
            b = -far.exponent - a
            kernel = power(x - near.root, a - 1) * power(x - far.root, -a - b)
            share = beta_regularized(high, a, b) - beta_regularized(low, a, b)
            value = power(gap, -b) * beta(a, b) * share
            pieces.append(
                piece(shape, scale * c, kernel, value, "beta-prime", near.root, gap, a, b)
            )
        return pieces
    return None


def gamma_integral(shape: Kernel) -> list[Piece] | None:
    """(x - l)^(a - 1) exp(-r (x - l)^k). With k = -1 it is the inverse Gamma's."""
    terms = shape.powers_of_x()
    if shape.others or not terms or len(terms) > 1:
        return None
    x, assumed = shape.x, shape.assumed
    ((k, slope),) = terms.items()
    below, _ = _sides(shape)
    idle = _idle(shape, shape.low if k == 1 else S.Zero, 1)
    for line in below + idle if assumed.positive(-slope) and assumed.nonzero(k) else ():
        rest = shape.remainder([line], line.root) if k == 1 or line.root == 0 else None
        if rest is None or is_infinite(shape.low) or not assumed.nonnegative(shape.low - line.root):
            continue
        if not all(assumed.positive((line.exponent + 1 + j) / k) for j in rest):
            continue
        is_rising = assumed.positive(k)
        ends = [
            (S.Infinity if is_rising == is_infinite(end) else S.Zero)
            if is_infinite(end) or simplify(end - line.root, assumed) == 0
            else -slope * power(end - line.root, k)
            for end in (shape.low, shape.high)
        ]
        scale = shape.constant * power(line.slope, line.exponent) * exp(slope * line.root)
        pieces = []
        for j, c in rest.items():
            a = line.exponent + 1 + j
            kernel = power(x - line.root, a - 1) * exp(slope * power(x - line.root, k))
            share = gamma_regularized(a / k, ends[0]) - gamma_regularized(a / k, ends[1])
            value = gamma(a / k) * power(-slope, -a / k) / k * share
            pieces.append(piece(shape, scale * c, kernel, value, "gamma", line.root, a, -slope, k))
        return pieces
    return None


def _bell(shape: Kernel) -> tuple[Expr, Expr, Expr, dict[int, Expr]] | None:
    """The centre, the variance, the constant factor and the polynomial of a Gaussian kernel."""
    square = completed_square(shape.exponent, shape.x, shape.assumed)
    if square is None or not shape.assumed.positive(-square[0]):
        return None
    rest = shape.remainder([], square[1])
    variance = simplify(-1 / (2 * square[0]), shape.assumed)
    return (square[1], variance, shape.constant * exp(square[2]), rest) if rest else None


def gaussian_integral(shape: Kernel) -> list[Piece] | None:
    if shape.others or (bell := _bell(shape)) is None:
        return None
    mean, variance, scale, rest = bell
    ends = [end if is_infinite(end) else end - mean for end in (shape.low, shape.high)]

    def edge(k: int) -> Expr:
        low, high = (0 if is_infinite(u) else u**k * exp(-(u**2) / (2 * variance)) for u in ends)
        return variance * (low - high)

    low, high = (u if is_infinite(u) else u / power(variance, S.Half) for u in ends)
    share = phi(-low) if high is S.Infinity else phi(high) - phi(low)
    moments = [power(2 * sympy.pi * variance, S.Half) * share, edge(0)]
    for k in range(2, max(rest) + 1):
        moments.append((k - 1) * variance * moments[k - 2] + edge(k - 1))
    curve = exp(-((shape.x - mean) ** 2) / (2 * variance))
    return [
        piece(
            shape,
            scale * c,
            (shape.x - mean) ** k * curve,
            moments[k],
            "gaussian",
            mean,
            variance,
            S(k),
        )
        for k, c in rest.items()
    ]


def probit_integral(shape: Kernel) -> list[Piece] | None:
    """A Gaussian times Phi of a line: over all x, or over half of it where both are centred."""
    steps = [
        base for base, count in shape.others.items() if isinstance(base, fn.Phi) and count == 1
    ]
    if len(shape.others) != 1 or not steps or (bell := _bell(shape)) is None:
        return None
    if (line := linear(steps[0].args[0], shape.x)) is None:
        return None
    x, assumed = shape.x, shape.assumed
    mean, variance, scale, rest = bell
    slope, shift = line[0], simplify(line[0] * mean + line[1], assumed)
    curve = exp(-((x - mean) ** 2) / (2 * variance)) * steps[0]
    area = power(2 * sympy.pi * variance, S.Half)
    if is_infinite(shape.low) and is_infinite(shape.high) and max(rest) <= 2:
        spread = 1 + slope**2 * variance
        z = shift / power(spread, S.Half)
        pull = (
            slope
            * variance
            * exp(-(shift**2) / (2 * spread))
            / power(2 * sympy.pi * spread, S.Half)
        )
        moments = [phi(z), pull, variance * (phi(z) - pull * slope * shift / spread)]
        return [
            piece(
                shape,
                scale * c,
                (x - mean) ** k * curve,
                area * moments[k],
                "probit",
                mean,
                variance,
                slope,
                shift,
                S(k),
            )
            for k, c in rest.items()
        ]
    finite = [end for end in (shape.low, shape.high) if not is_infinite(end)]
    if (
        shift == 0
        and len(finite) == 1
        and simplify(finite[0] - mean, assumed) == 0
        and set(rest) == {0}
    ):
        side = 1 if is_infinite(shape.high) else -1
        value = area * (
            S.One / 4 + side * sympy.atan(slope * power(variance, S.Half)) / (2 * sympy.pi)
        )
        return [piece(shape, scale * rest[0], curve, value, "orthant", mean, variance, slope)]
    return None


def student_integral(shape: Kernel) -> list[Piece] | None:
    """(x - m)^k (1 + (x - m)^2 / v)^(-s)"""
    if len(shape.others) != 1 or shape.exponent != 0:
        return None
    x, assumed = shape.x, shape.assumed
    ((base, count),) = shape.others.items()
    square = completed_square(base, x, assumed)
    if square is None or x in symbols_in(count) or not all(map(assumed.positive, square[::2])):
        return None
    mean, v = square[1], simplify(square[2] / square[0], assumed)
    rest = shape.remainder([], mean)
    if rest is None or not assumed.positive(-2 * count - max(rest) - 1):
        return None
    pieces = []
    for k, c in rest.items():
        a = S(k + 1) / 2
        b, total = -count - a, S.Zero
        for end, side in ((shape.high, 1), (shape.low, -1)):
            u = end if is_infinite(end) else end - mean
            share = (
                S.One
                if is_infinite(u)
                else beta_regularized(simplify(u**2 / (v + u**2), assumed), a, b)
            )
            sign = 1 if k % 2 else 2 * values.less(S.Zero, u, strictly=False) - 1
            total += side * sign * share
        kernel = (x - mean) ** k * power(1 + (x - mean) ** 2 / v, count)
        value = power(v, a) * beta(a, b) * total / 2
        size = shape.constant * power(square[2], count) * c
        pieces.append(piece(shape, size, kernel, value, "student", mean, v, -count, S(k)))
    return pieces


def beta_comparison(shape: Kernel) -> list[Piece] | None:
    """A Beta kernel times a Beta distribution function with a whole parameter: a finite sum."""
    x = shape.x
    tails = [b for b, n in shape.others.items() if isinstance(b, fn.BetaRegularized) and n == 1]
    if len(shape.others) != 1 or not tails or (shape.low, shape.high) != (0, 1):
        return None
    exponents = {line.base: line.exponent for line in shape.lines}
    a, b = exponents.pop(x, S.Zero) + 1, exponents.pop(1 - x, S.Zero) + 1
    at, c, d = tails[0].args
    if exponents or shape.polynomials or shape.exponent != 0 or at not in (x, 1 - x):
        return None
    whole = [n for n in (c, d) if shape.assumed.is_integer(n)]
    if not whole or not (shape.assumed.positive(a) and shape.assumed.positive(b)):
        return None
    kernel = power(x, a - 1) * power(1 - x, b - 1) * tails[0]
    p, q = (a, b) if at == x else (b, a)
    is_upper = d not in whole or bool(c.is_Integer and d.is_Integer and c < d)
    p, q, c, d = (q, p, d, c) if is_upper else (p, q, c, d)
    j = values.fresh_symbol("j", p, q, c, d)
    term = gamma(c + j) / (gamma(c) * gamma(j + 1)) * beta(p + c, q + j)
    total = fn.Series(term, j, S.Zero, d - 1)
    value = beta(p, q) - total if is_upper else total
    at_x = S(int((at == x) != is_upper))
    return [
        piece(
            shape,
            shape.constant,
            kernel,
            value,
            "beta-comparison",
            p,
            q,
            c,
            d,
            at_x,
            S(int(is_upper)),
        )
    ]


def methods() -> Iterator[Method]:
    yield from (beta_integral, gaussian_integral, gamma_integral, beta_prime_integral)
    yield from (student_integral, probit_integral, beta_comparison)
