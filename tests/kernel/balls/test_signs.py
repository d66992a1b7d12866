"""The kernel's own balls and signs, with no estimator, against mpmath and Python's fractions."""

import math
import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import arb
from sympy import Rational as R
from sympy import exp, floor, log, oo, pi, sqrt

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.exact import rational
from symbayes.kernel.balls.signs import ball, estimating, rational_bounds, sign
from symbayes.kernel.errors import OutOfTime
from symbayes.runtime.timing import time_limit

x, y, n = sympy.symbols("x y n")
mp = mpmath.mp.clone()
mp.dps = 60
HIDDEN_ZERO = log(6) - log(2) - log(3)

OPERATIONS = [
    (sympy.Add, lambda a, b: a + b),
    (sympy.Mul, lambda a, b: a * b),
    (lambda a, b: a / (1 + b**2), lambda a, b: a / (1 + b**2)),
    (lambda a, b: (1 + a**2) ** sympy.sin(b), lambda a, b: (1 + a**2) ** mp.sin(b)),
    (lambda a, b: log(1 + a**2) - sympy.atan(b), lambda a, b: mp.log(1 + a**2) - mp.atan(b)),
    (lambda a, b: fn.Gamma(2 + sympy.cos(a)) * b, lambda a, b: mp.gamma(2 + mp.cos(a)) * b),
    (lambda a, b: b * fn.Phi(a) - b + 1, lambda a, b: b * mp.ncdf(a) - b + 1),
    (lambda a, b: fn.Phi(a) - 2 * fn.Phi(b), lambda a, b: mp.ncdf(a) - 2 * mp.ncdf(b)),
    (lambda a, b: fn.If(fn.Positive(a - pi), a, b), lambda a, b: a if a > mp.pi else b),
    (lambda a, b: fn.Abs(a) - fn.Max(b, 1), lambda a, b: abs(a) - max(b, 1)),
    (fn.Min, min),
]


@pytest.fixture(autouse=True)
def no_estimator():
    with estimating(None):
        yield


def drawn(rng, depth):
    if depth == 0:
        p, q = rng.randrange(-40, 40), rng.randrange(1, 12)
        return R(p, q), mp.mpf(p) / q
    (a, near_a), (b, near_b) = drawn(rng, depth - 1), drawn(rng, depth - 1)
    ours, theirs = rng.choice(OPERATIONS)
    return ours(a, b), theirs(near_a, near_b)


def holds(expr, number, bits=64):
    value = ball(expr, bits)
    return value.rad() < 1e-9 * (1 + abs(float(number))) and value.overlaps(
        arb(mp.nstr(mp.mpf(number), 50), 1e-40)
    )


def test_random_values_lie_in_their_balls():
    rng = random.Random(1)
    for _ in range(150):
        expr, number = drawn(rng, 3)
        assert holds(expr, number, 128), expr


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (exp(pi * sqrt(163)) - 262537412640768744, -1),
        (-oo * fn.Gamma(R(1, 3)), -1),
        (fn.Phi(1001) - fn.Phi(1000), 1),
        (pi * fn.BetaRegularized(R(3, 5), 10**6, 10**6) - pi, -1),
        (fn.Choose(200, 100) - math.comb(200, 100), 0),
        (fn.BetaRegularized(R(1, 3), 2, 2) - R(7, 27), 0),
        (fn.Series(floor(n / 3), n, 1, 9) - 12, 0),
        (fn.Positive(-pi) / HIDDEN_ZERO, 0),
        (HIDDEN_ZERO, None),
        (1 / HIDDEN_ZERO, None),
        ((fn.Phi(1000) - 1) / HIDDEN_ZERO + 1, None),
        (fn.GammaRegularized(2, 0) / HIDDEN_ZERO - 1 / HIDDEN_ZERO + 1, None),
        (fn.Largest(n, n, 2, 1), None),
        (x, None),
    ],
)
def test_signs(expr, expected):
    assert sign(expr) == expected


def test_exact_values():
    harmonic = sum(Fraction(1, k) for k in range(1, 30))
    assert str(rational(fn.Series(1 / n, n, 1, 29), {})) == str(harmonic)
    assert str(rational(fn.Choose(R(-1, 2), 3) * fn.Power(R(4, 9), R(-3, 2)), {})) == "-135/128"
    assert rational(fn.Power(2, R(1, 2)), {}) is None
    assert rational(fn.Power(0, -1), {}) is None


def test_an_inner_sum_of_one_term_follows_the_outer_index():
    assert holds(fn.Series(fn.Series(n + y, y, 1, 1), n, 1, 3), 9)


@pytest.mark.parametrize(
    ("expr", "number"),
    [
        (fn.Root(x**2 - 2, x, 0, oo), mp.sqrt(2)),
        (fn.Root(fn.Phi(x) - R(1, 40), x, -oo, oo), mp.sqrt(2) * mp.erfinv(mp.mpf(-19) / 20)),
        (fn.Integral(exp(x**2), x, 0, 1), mp.sqrt(mp.pi) * mp.erfi(1) / 2),
        (fn.Integral(sqrt(x), x, 4, 1), mp.mpf(-14) / 3),
        (fn.Integral(fn.Abs(x - R(1, 3)), x, 0, 1), mp.mpf(5) / 18),
        (fn.Root(fn.Integral(exp(-x), x, 0, y) - R(1, 2), y, 0, 5), mp.log(2)),
    ],
)
def test_roots_and_proper_integrals_need_no_estimator(expr, number):
    assert holds(expr, number)


@pytest.mark.parametrize(
    "expr",
    [
        fn.Root(x**2 + 1, x, -oo, oo),
        fn.Root((x - 1) ** 2, x, 0, 3),
        fn.Root(x - 2, x, 0, 1),
        fn.Integral(1 / x**2, x, -1, 1),
        fn.Integral(log(x - 1), x, 0, 2),
    ],
)
def test_what_has_no_value_has_no_ball(expr):
    assert not ball(expr, 64).is_finite()


@pytest.mark.parametrize(
    "expr",
    [
        fn.Integral(exp(-(x**4)), x, 0, oo),
        fn.Integral(1 / sqrt(x), x, 0, 1),
        fn.Integral(fn.Integral(exp(x * y), x, 0, 1), y, 0, 1),
        fn.Series(1 / n**3, n, 1, oo),
    ],
)
def test_the_use_of_an_estimator_is_recorded(expr):
    assert sign(expr) is None
    with estimating(lambda *_: arb(-1)) as estimates:
        assert sign(fn.Integral(exp(x**2), x, 0, 1)) == 1
        assert sign(1 / HIDDEN_ZERO) is None
        assert not estimates.was_used
        assert sign(expr) == -1
        assert estimates.was_used


def test_time_can_run_out_inside_arbs_quadrature():
    area = fn.Integral(exp(x**3), x, 0, 1)
    with pytest.raises(OutOfTime, match="while integrating"), time_limit(1e-9):
        sign(area)
    assert sign(area) == 1


def test_rational_bounds():
    low, high = rational_bounds(-sqrt(2), 100)
    assert high**2 < 2 < low**2
    assert 0 < high - low < R(1, 2**95)
    low, high = rational_bounds(fn.Gamma(3))
    assert low < 2 < high
    assert not any(map(rational_bounds, [HIDDEN_ZERO, fn.Choose(1, 2), fn.Gamma(10**6), oo, x]))
