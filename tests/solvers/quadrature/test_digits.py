"""Digits of closed forms, against exact rationals, Python's decimal module and mpmath."""

import decimal as pydecimal
import math
import random
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
import sympy
from sympy import Rational as R
from sympy import atan, exp, floor, log, oo, pi, sin, sqrt

from symbayes.kernel import functions as fn
from symbayes.kernel.balls.signs import ball, sign
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.solvers.quadrature.digits import NearZero, compare, decimal, evalf

mp = mpmath.mp.clone()
mp.dps = 120
HIDDEN_ZERO = log(6) - log(2) - log(3)


def close(expr, expected, digits=30):
    return abs(mp.mpf(evalf(expr, digits)) / expected - 1) < mp.mpf(10) ** -digits


def real(number):
    return mp.mpf(R(number).p) / R(number).q


@pytest.mark.parametrize(
    ("expr", "digits", "text"),
    [
        (R(4767, 10000), 4, "0.4767"),
        (R(1, 203), 4, "0.004926"),
        (R(863, 2), 4, "431.5"),
        (R(12345678), 4, "1.235e+7"),
        (R(1235), 4, "1235"),
        (R(1, 2), 4, "0.5000"),
        (R(-1, 8), 2, "-0.13"),
        (R(99996, 10000), 4, "10.00"),
        (R(99996, 10), 4, "1.000e+4"),
        (R(1, 1000), 1, "0.001"),
        (R(0), 4, "0"),
        (oo, 4, "inf"),
        (-oo * fn.Gamma(R(1, 3)), 4, "-inf"),
        (fn.Gamma(141) * fn.Gamma(111) / fn.Gamma(252), 4, "2.635e-76"),
        (fn.Gamma(10**6 + 1), 6, "8.26393e+5565708"),
        (fn.Power(2, -(10**6)), 5, "1.0100e-301030"),
        (fn.Power(10, -301033), 3, "1.00e-301033"),
        (R(10**100_000 + 1, 3), 3, "3.33e+99999"),
        (log(1 + R(1, 10**20)), 3, "1.00e-20"),
        (log(1 + R(1, 10**30_000)), 3, "1.00e-30000"),
        (1 + HIDDEN_ZERO, 4, "1.000"),
        (fn.Choose(10, 5) / fn.Power(10, 3) - R(2, 1000), 1, "0.3"),
        (fn.Gamma(101) / fn.Gamma(100) - 100, 4, "0"),
        (fn.Choose(3, 5) + fn.Choose(3, -1), 4, "0"),
        (fn.Choose(R(-1, 2), 3), 4, "-0.3125"),
        (fn.Choose(-3, 40), 4, "861.0"),
        (R(1, 8) + HIDDEN_ZERO, 2, "0.125"),
        (floor(fn.Gamma(31) / fn.Gamma(30) / 3, evaluate=False), 3, "10.0"),
        (fn.Positive(-pi) / HIDDEN_ZERO, 4, "0"),
        (fn.If(fn.Positive(pi - 3), 2, 1 / HIDDEN_ZERO), 2, "2.0"),
        (fn.Min(oo, 3) + fn.Max(-oo, 1) + fn.Abs(-2) + fn.Phi(oo) + fn.Positive(oo), 2, "8.0"),
        (fn.BetaRegularized(0, R(1, 3), 2) + fn.BetaRegularized(1, R(1, 3), 2), 2, "1.0"),
        (fn.GammaRegularized(R(1, 3), 0) + fn.GammaRegularized(2, oo), 2, "1.0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_decimal(expr, digits, text):
    assert decimal(expr, digits) == text


def test_rounding_agrees_with_the_decimal_module():
    rng = random.Random(1)
    for _ in range(300):
        p = rng.choice([1, -1]) * rng.randrange(1, 10 ** rng.randrange(1, 9))
        q = rng.choice([2, 5, 10, 3, 7]) ** rng.randrange(12)
        digits = rng.randrange(1, 9)
        expected = pydecimal.Context(digits, pydecimal.ROUND_HALF_UP).divide(p, q)
        assert pydecimal.Decimal(decimal(R(p, q), digits)) == expected
        assert pydecimal.Decimal(decimal(p * fn.Power(q, -1), digits)) == expected


@pytest.mark.parametrize(
    "expr",
    [1 / HIDDEN_ZERO, sqrt(3 - pi), log(-2), fn.Gamma(0), sin(fn.Gamma(-1)), sympy.Symbol("x")],
)
def test_what_has_no_value_is_refused(expr):
    assert sign(expr) is None
    assert compare(expr, R(1), 5) is None
    with pytest.raises(Unsupported):
        decimal(expr, 4)


def test_an_unproved_zero_is_not_shown_as_zero():
    assert sign(HIDDEN_ZERO) is None
    assert compare(HIDDEN_ZERO, R(0), 5) is None
    assert compare(HIDDEN_ZERO, R(1, 10**50), 5) is False
    with pytest.raises(NearZero) as caught:
        decimal(HIDDEN_ZERO, 4)
    assert caught.value.exponent < -1000


def test_sign():
    assert sign(log(1 + R(1, 10**20))) == 1
    assert sign(exp(pi * sqrt(163)) - 262537412640768744) == -1
    assert sign(fn.Choose(200, 100) - math.comb(200, 100)) == 0
    assert sign(-oo) == -1


def test_comparison_is_relative():
    tiny = pi / 10**76
    assert compare(tiny, 2 * tiny, 10) is False
    assert compare(tiny, R(0), 10) is False
    assert compare(tiny, tiny * (1 + R(1, 10**12)), 10) is True
    assert compare(tiny, tiny * (1 + R(1, 10**8)), 10) is False
    assert compare(4 * atan(R(1, 5)) - atan(R(1, 239)), pi / 4, 500) is True
    assert compare(R(0), R(0), 5) is True
    assert compare(oo, oo, 5) is True


def test_long_decimals_and_the_limit():
    long = mpmath.mp.clone()
    most = 10_000
    long.dps = most + 20
    text = decimal(fn.Gamma(R(1, 2)) ** 2, most)
    assert len(text) == most + 1
    assert int(text[-20:]) == int(long.nint(long.pi * 10 ** (most - 1))) % 10**20
    with pytest.raises(Unsupported, match="10,000"):
        decimal(pi, most + 1)
    with pytest.raises(InputError):
        decimal(pi, 0)


def test_shared_contexts_are_left_alone():
    before = flint.ctx.prec, mpmath.mp.prec
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda n: close(exp(R(1, n)), mp.exp(real(R(1, n))), n), range(2, 100)))
    assert isinstance(evalf(pi, 50), mpmath.mpf)
    assert ball(pi, 200).rel_accuracy_bits() > 190
    assert (flint.ctx.prec, mpmath.mp.prec) == before


def test_a_million_tosses():
    n, k = 10**6, 501200
    factor = fn.Power(2, n) / (n + 1) / fn.Choose(n, k)
    assert decimal(factor, 30) == "0.0223268611048107991492033903384"
    tail = 1 - fn.BetaRegularized(R(1, 2), k + 1, n - k + 1)
    assert decimal(tail, 30) == "0.991802458521561927800658252800"


def beta_by_continued_fraction(x, a, b):
    front = mp.exp(a * mp.log(x) + b * mp.log1p(-x) - mp.log(a * mp.beta(a, b)))
    value, c, d = mp.one, mp.one, mp.zero
    for n in range(1, 10**5):
        m = n // 2
        top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        step = top * x / ((a + n - 1) * (a + n))
        c, d = 1 + step / c, 1 / (1 + step * d)
        value *= c * d
        if n % 2 and abs(c * d - 1) < 1e-40:
            return front / value
    raise AssertionError


SHAPES = [R(1, 1000), R(1, 2), R(7), R(1411, 10), R(10**6)]


@pytest.mark.parametrize("a", SHAPES)
@pytest.mark.parametrize("b", SHAPES)
def test_both_beta_tails(a, b):
    for share in (R(1, 10**30), R(1, 2), R(99, 100)):
        x = share * a / (a + b)
        expected = beta_by_continued_fraction(real(x), real(a), real(b))
        assert close(fn.BetaRegularized(x, a, b), expected, 20)
        assert close(1 - fn.BetaRegularized(1 - x, b, a), expected, 20)


@pytest.mark.parametrize("b", [R(1, 2), R(3), R(1411, 10)])
@pytest.mark.parametrize("gap", [R(1, 1000), R(1, 10**5)])
def test_a_far_beta_tail_close_to_one(b, gap):
    """Here the series in x is too slow, and the other tail is too near 1 to be taken from it."""
    x, a = 1 - gap, R(10**8)
    expected = beta_by_continued_fraction(real(x), real(a), real(b))
    assert close(fn.BetaRegularized(x, a, b), expected, 15)


@pytest.mark.parametrize("a", [R(1, 1000), R(1, 2), R(1411, 10), R(10**4)])
def test_both_gamma_tails(a):
    for x in (a / 10**30, a / 2, a * R(99, 100)):
        lower = mp.gammainc(real(a), 0, real(x), regularized=True)
        assert close(1 - fn.GammaRegularized(a, x), lower)
    for x in (a, 2 * a, 1000 * a):
        assert close(fn.GammaRegularized(a, x), mp.gammainc(real(a), real(x), regularized=True))


def test_normal_tails():
    assert close(fn.Phi(-1000), mp.ncdf(-1000))
    assert close(pi - pi * fn.Phi(1000), mp.pi * mp.ncdf(-1000))
    assert close(fn.Phi(1001) - fn.Phi(1000), mp.ncdf(-1000) - mp.ncdf(-1001))
