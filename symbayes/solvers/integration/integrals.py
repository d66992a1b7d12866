"""Definite integrals of the shapes that Bayesian problems give. Each method yields its pieces."""

from __future__ import annotations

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
from symbayes.kernel.rules.elimination.pieces import Piece
from symbayes.solvers.integration.integrands import Integrand, LinearFactor, completed_square

LOW_DEGREE = 6  # a polynomial up to this degree is integrated term by term over part of its range
MOST_TERMS = 8  # a longer polynomial has one antiderivative, in place of so many Beta integrals


def _sides(shape: Integrand) -> tuple[list[LinearFactor], list[LinearFactor]]:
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

    def weight(line: LinearFactor) -> tuple[bool, Expr]:
        return (line.is_polynomial, -line.exponent if line.is_polynomial else S.Zero)

    return sorted(below, key=weight), sorted(above, key=weight)


def _idle(shape: Integrand, end: Expr, slope: int) -> list[LinearFactor]:
    """A line to the power 0 that vanishes at a limit, for a kernel that lacks one."""
    return (
        [] if is_infinite(end) else [LinearFactor(slope * (shape.x - end), S(slope), end, S.Zero)]
    )


def beta_integral(shape: Integrand) -> list[Piece] | None:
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
            if is_plain or (degree <= LOW_DEGREE and ends != [0, 1]) or len(rest) > MOST_TERMS:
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
                shape.by_identity("beta", scale * c, kernel, value, left.root, right.root, a, b)
            )
        return pieces
    return None


def beta_prime_integral(shape: Integrand) -> list[Piece] | None:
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
                shape.by_identity("beta-prime", scale * c, kernel, value, near.root, gap, a, b)
            )
        return pieces
    return None


def gamma_integral(shape: Integrand) -> list[Piece] | None:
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
            pieces.append(
                shape.by_identity("gamma", scale * c, kernel, value, line.root, a, -slope, k)
            )
        return pieces
    return None


def _bell(shape: Integrand) -> tuple[Expr, Expr, Expr, dict[int, Expr]] | None:
    """The centre, the variance, the constant factor and the polynomial of a Gaussian kernel."""
    square = completed_square(shape.exponent, shape.x, shape.assumed)
    if square is None or not shape.assumed.positive(-square[0]):
        return None
    rest = shape.remainder([], square[1])
    variance = simplify(-1 / (2 * square[0]), shape.assumed)
    return (square[1], variance, shape.constant * exp(square[2]), rest) if rest else None


def gaussian_integral(shape: Integrand) -> list[Piece] | None:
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
    pieces = []
    for k, c in rest.items():
        body, at = (shape.x - mean) ** k * curve, (mean, variance, S(k))
        pieces.append(shape.by_identity("gaussian", scale * c, body, moments[k], *at))
    return pieces


def _probit_line(shape: Integrand) -> tuple[Expr, Expr, Expr] | None:
    """Phi(slope x + shift) with its slope and shift, if that is the one other factor."""
    match list(shape.others.items()):
        case [(fn.Phi() as step, 1)] if (line := linear(step.args[0], shape.x)) is not None:
            return step, *line
    return None


def probit_integral(shape: Integrand) -> list[Piece] | None:
    """A Gaussian times Phi of a line, over all x."""
    if not (is_infinite(shape.low) and is_infinite(shape.high)):
        return None
    if (line := _probit_line(shape)) is None or (bell := _bell(shape)) is None:
        return None
    (step, slope, shift), (mean, variance, scale, rest) = line, bell
    shift, spread = simplify(slope * mean + shift, shape.assumed), 1 + slope**2 * variance
    share, height = phi(shift / power(spread, S.Half)), exp(-(shift**2) / (2 * spread))
    pull = slope * variance * height / power(2 * sympy.pi * spread, S.Half)
    moments = [share, pull, variance * (share - pull * slope * shift / spread)]
    if max(rest) >= len(moments):
        return None
    u, area, pieces = shape.x - mean, power(2 * sympy.pi * variance, S.Half), []
    for k, c in rest.items():
        body, at = u**k * exp(-(u**2) / (2 * variance)) * step, (mean, variance, slope, shift, S(k))
        pieces.append(shape.by_identity("probit", scale * c, body, area * moments[k], *at))
    return pieces


def orthant_integral(shape: Integrand) -> list[Piece] | None:
    """A Gaussian times Phi of a line, on one side of the centre that they share."""
    finite = [end for end in (shape.low, shape.high) if not is_infinite(end)]
    if len(finite) != 1 or (line := _probit_line(shape)) is None or (bell := _bell(shape)) is None:
        return None
    (step, slope, shift), (mean, variance, scale, rest) = line, bell
    gaps = (simplify(gap, shape.assumed) for gap in (slope * mean + shift, finite[0] - mean))
    if any(gap != 0 for gap in gaps) or set(rest) != {0}:
        return None
    side = 1 if is_infinite(shape.high) else -1
    share = S.One / 4 + side * sympy.atan(slope * power(variance, S.Half)) / (2 * sympy.pi)
    body = exp(-((shape.x - mean) ** 2) / (2 * variance)) * step
    value = power(2 * sympy.pi * variance, S.Half) * share
    return [shape.by_identity("orthant", scale * rest[0], body, value, mean, variance, slope)]


def student_integral(shape: Integrand) -> list[Piece] | None:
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
        pieces.append(shape.by_identity("student", size, kernel, value, mean, v, -count, S(k)))
    return pieces


def _beta_exponents(shape: Integrand) -> tuple[Expr, Expr] | None:
    """The positive a and b of x^(a - 1) (1 - x)^(b - 1) over (0, 1), with only `others` beside."""
    exponents = {line.base: line.exponent for line in shape.lines}
    a, b = exponents.pop(shape.x, S.Zero) + 1, exponents.pop(1 - shape.x, S.Zero) + 1
    if exponents or shape.polynomials or shape.exponent != 0 or (shape.low, shape.high) != (0, 1):
        return None
    return (a, b) if shape.assumed.positive(a) and shape.assumed.positive(b) else None


def beta_comparison(shape: Integrand) -> list[Piece] | None:
    """A Beta kernel times a Beta distribution function with an integer parameter: a finite sum."""
    x, is_integer = shape.x, shape.assumed.is_integer
    match list(shape.others.items()):
        case [(fn.BetaRegularized() as tail, 1)] if exponents := _beta_exponents(shape):
            (a, b), (at, c, d) = exponents, tail.args
        case _:
            return None
    if at not in (x, 1 - x) or not (is_integer(c) or is_integer(d)):
        return None
    p, q = (a, b) if at == x else (b, a)
    is_upper = not is_integer(d) or bool(c.is_Integer and d.is_Integer and c < d)
    if is_upper:
        p, q, c, d = q, p, d, c
    j = values.fresh_symbol("j", p, q, c, d)
    term = gamma(c + j) / (gamma(c) * gamma(j + 1)) * beta(p + c, q + j)
    total = fn.Series(term, j, S.Zero, d - 1)
    body, value = (
        power(x, a - 1) * power(1 - x, b - 1) * tail,
        beta(p, q) - total if is_upper else total,
    )
    flags = S(int((at == x) != is_upper)), S(int(is_upper))
    return [shape.by_identity("beta-comparison", shape.constant, body, value, p, q, c, d, *flags)]


# Each gives the pieces of an integral that has its shape, or None. They are tried in this order.
BY_IDENTITY = (
    beta_integral,
    gaussian_integral,
    gamma_integral,
    beta_prime_integral,
    student_integral,
    probit_integral,
    orthant_integral,
    beta_comparison,
)
