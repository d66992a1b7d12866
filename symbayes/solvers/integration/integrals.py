"""Definite integrals of the shapes that Bayesian problems give.

Each method reads the parameters of one of the kernel's identities off an integrand.
"""

from __future__ import annotations

from itertools import product

from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import exp, is_infinite, linear, power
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
    """(x - l)^(a - 1) (r - x)^(b - 1)"""
    if shape.others or shape.exponent != 0:
        return None
    below, above = _sides(shape)
    lefts, rights = below + _idle(shape, shape.low, 1), above + _idle(shape, shape.high, -1)
    for left, right in product(lefts, rights):
        a, b = left.exponent + 1, right.exponent + 1
        rest = shape.remainder([left, right], left.root)
        if rest is None or not (shape.assumed.positive(a) and shape.assumed.positive(b)):
            continue
        if _is_elementary(shape, left, right, rest):
            return None
        size = shape.size * left.scale * power(-right.slope, right.exponent)
        terms = ((size * c, left.root, right.root, a + k, b) for k, c in rest.items())
        return shape.by_identity("beta", terms)
    return None


def _is_elementary(
    shape: Integrand, left: LinearFactor, right: LinearFactor, rest: dict[int, Expr]
) -> bool:
    """Whether a person would take an antiderivative sooner than a Beta function."""
    is_one_power = right.exponent == 0 and len(rest) == 1
    if not (left.exponent.is_Integer and right.exponent.is_Integer):
        return is_one_power
    gaps = (shape.low - left.root, right.root - shape.high)
    is_part = any(simplify(gap, shape.assumed) != 0 for gap in gaps)
    is_low = left.exponent + right.exponent + max(rest) <= LOW_DEGREE
    return bool((is_one_power and left.root == 0) or (is_low and is_part) or len(rest) > MOST_TERMS)


def beta_prime_integral(shape: Integrand) -> list[Piece] | None:
    """(x - l)^(a - 1) (x - l + s)^(-a - b)"""
    if shape.others or shape.exponent != 0:
        return None
    below, _ = _sides(shape)
    for near, far in product(below + _idle(shape, shape.low, 1), below):
        gap = simplify(near.root - far.root, shape.assumed)
        if not shape.assumed.positive(gap) or (near.exponent == 0 and len(shape.lines) == 1):
            continue
        rest = shape.remainder([near, far], near.root) or {}
        size, a = shape.size * near.scale * far.scale, near.exponent + 1
        terms = ((size * c, near.root, gap, a + k, -far.exponent - a - k) for k, c in rest.items())
        if shape.assumed.positive(a) and (pieces := shape.by_identity("beta-prime", terms)):
            return pieces
    return None


def gamma_integral(shape: Integrand) -> list[Piece] | None:
    """(x - l)^(a - 1) exp(-r (x - l)^k). With k = -1 it is the inverse Gamma's."""
    powers = shape.powers_of_x()
    if shape.others or not powers or len(powers) > 1:
        return None
    ((k, slope),) = powers.items()
    if not shape.assumed.positive(-slope) or is_infinite(shape.low):
        return None
    for line in _sides(shape)[0] + _idle(shape, shape.low if k == 1 else S.Zero, 1):
        if (k == 1 or line.root == 0) and (rest := shape.remainder([line], line.root)):
            size, a = shape.size * line.scale * exp(slope * line.root), line.exponent + 1
            terms = ((size * c, line.root, a + j, -slope, k) for j, c in rest.items())
            if pieces := shape.by_identity("gamma", terms):
                return pieces
    return None


def _bell(shape: Integrand) -> tuple[Expr, Expr, Expr, dict[int, Expr]] | None:
    """The centre, the variance, the constant factor and the polynomial of a Gaussian kernel."""
    square = completed_square(shape.exponent, shape.x, shape.assumed)
    if square is None or not shape.assumed.positive(-square[0]):
        return None
    rest = shape.remainder([], square[1])
    variance = simplify(-1 / (2 * square[0]), shape.assumed)
    return (square[1], variance, shape.size * exp(square[2]), rest) if rest else None


def gaussian_integral(shape: Integrand) -> list[Piece] | None:
    """(x - m)^k exp(-(x - m)^2 / 2v)"""
    if shape.others or (bell := _bell(shape)) is None:
        return None
    mean, variance, size, rest = bell
    return shape.by_identity(
        "gaussian", ((size * c, mean, variance, S(k)) for k, c in rest.items())
    )


def _only_other(shape: Integrand, kind: type) -> tuple[Expr, ...]:
    """The arguments of the one other factor, if that is a function of this kind."""
    match list(shape.others.items()):
        case [(factor, 1)] if isinstance(factor, kind):
            return tuple(factor.args)  # type: ignore[attr-defined]
    return ()


def probit_integral(shape: Integrand) -> list[Piece] | None:
    """A Gaussian times Phi of a line: over all x, or over half of it where both are centred."""
    step = _only_other(shape, fn.Phi)
    if not step or (line := linear(step[0], shape.x)) is None or (bell := _bell(shape)) is None:
        return None
    mean, variance, size, rest = bell
    at, shift = (mean, variance, line[0]), simplify(line[0] * mean + line[1], shape.assumed)
    pieces = shape.by_identity("probit", ((size * c, *at, shift, S(k)) for k, c in rest.items()))
    if pieces is None and shift == 0 and set(rest) == {0}:
        return shape.by_identity("orthant", [(size * rest[0], *at)])
    return pieces


def student_integral(shape: Integrand) -> list[Piece] | None:
    """(x - m)^k (1 + (x - m)^2 / v)^(-s)"""
    if len(shape.others) != 1 or shape.exponent != 0:
        return None
    x, assumed = shape.x, shape.assumed
    ((base, count),) = shape.others.items()
    if x in symbols_in(count) or (square := completed_square(base, x, assumed)) is None:
        return None
    curvature, mean, least = square
    if not assumed.positive(least) or (rest := shape.remainder([], mean)) is None:
        return None
    size, v = shape.size * power(least, count), simplify(least / curvature, assumed)
    return shape.by_identity(
        "student", ((size * c, mean, v, -count, S(k)) for k, c in rest.items())
    )


def beta_comparison(shape: Integrand) -> list[Piece] | None:
    """x^(a - 1) (1 - x)^(b - 1) times a Beta distribution function with an integer parameter."""
    x, tail = shape.x, _only_other(shape, fn.BetaRegularized)
    exponents = {line.base: line.exponent for line in shape.lines}
    a, b = exponents.pop(x, S.Zero) + 1, exponents.pop(1 - x, S.Zero) + 1
    if (
        not tail
        or tail[0] not in (x, 1 - x)
        or exponents
        or shape.polynomials
        or shape.exponent != 0
    ):
        return None
    at, c, d = tail
    p, q = (a, b) if at == x else (b, a)
    is_upper = not shape.assumed.is_integer(d) or bool(c.is_Integer and d.is_Integer and c < d)
    if is_upper:  # the sum has as many terms as its last parameter says
        p, q, c, d = q, p, d, c
    flags = S(int((at == x) != is_upper)), S(int(is_upper))
    return shape.by_identity("beta-comparison", [(shape.size, p, q, c, d, *flags)])


# Each gives the pieces of an integral that has its shape, or None. They are tried in this order.
BY_IDENTITY = (
    beta_integral,
    gaussian_integral,
    gamma_integral,
    beta_prime_integral,
    student_integral,
    probit_integral,
    beta_comparison,
)
