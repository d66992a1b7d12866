"""Roots, series and integrals, against closed forms, mpmath and published values."""

import random

import mpmath
import pytest
import sympy
from sympy import Mul, cos, exp, floor, log, oo, pi, sin, sqrt
from sympy import Rational as R

from symbayes.kernel.balls.signs import ball, sign
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import (
    Abs,
    BetaRegularized,
    Choose,
    Digamma,
    Gamma,
    GammaRegularized,
    If,
    Inert,
    Integral,
    Largest,
    Max,
    Phi,
    Positive,
    Power,
    Product,
    Root,
    Series,
    Zero,
)
from symbayes.kernel.operators.numeric import BY_NODE
from symbayes.kernel.operators.record import RealFunction
from symbayes.runtime import timing
from symbayes.runtime.timing import progress, time_limit
from symbayes.solvers.quadrature import estimates, gauss, trapezoid
from symbayes.solvers.quadrature.digits import NearZero, decimal, evalf
from symbayes.solvers.quadrature.errors import NotConvergent, Unsettled

x, y, n = sympy.symbols("x y n")
mp = mpmath.mp.clone()
mp.dps = 40


def beta(a, b):
    return Gamma(a) * Gamma(b) / Gamma(a + b)


def normal(at, mean, sd):
    return exp(-((at - mean) ** 2) / (2 * R(sd) ** 2)) / sd / sqrt(2 * pi)


def holds(expr, closed_form, bits=90):
    """The ball is narrow, and the closed form lies in it."""
    value = estimates.estimate(expr, bits)
    return value.rel_accuracy_bits() > bits - 40 and value.overlaps(ball(R(1) * closed_form, 400))


def table(cases):
    return pytest.mark.parametrize(("expr", "expected"), cases.values(), ids=cases)


@pytest.fixture(autouse=True)
def nothing_remembered():
    estimates._closed_binder.cache_clear()


@pytest.fixture(params=["rigorous", "by agreement"])
def either_method(request, monkeypatch):
    def give_up(*_):
        raise Unsettled("")

    if request.param == "rigorous":
        monkeypatch.delattr(trapezoid, "integrate")
    else:
        monkeypatch.setattr(gauss, "integrate", give_up)


@table(
    {
        "half-line": (Root(x**2 - 2, x, 0, oo), sqrt(2)),
        "far out": (Root(log(-x) - 1000, x, -oo, 0), -exp(1000)),
        "zero": (Root(Phi(x) - R(1, 2), x, -oo, oo), 0),
        "flat": (Root((x - pi) ** 9, x, -oo, oo), pi),
        "jump": (Root(Positive(x - R(1, 3)) - R(1, 2), x, 0, 1), R(1, 3)),
        "tiny": (Root(BetaRegularized(x, R(1, 100), 1) - R(1, 10**20), x, 0, 1), Power(10, -2000)),
        "integral": (Root(Integral(exp(-x), x, 0, y) - R(1, 2), y, 0, oo), log(2)),
    }
)
def test_roots(expr, expected):
    assert holds(expr, expected)


def test_quantiles():
    q = mp.mpf(evalf(Root(Phi(x) - R(1, 10**20), x, -oo, oo), 30))
    assert abs(mp.ncdf(q) * 10**20 - 1) < 1e-28
    steep = Root(BetaRegularized(x, 500000, 500000) - R(39, 40), x, 0, 1)
    assert decimal(steep, 7) == "0.5009800"  # 1/2 + 1.959964 / 2000
    area = sympy.Poly(x**140 * (1 - x) ** 110, x).integrate()
    q = mp.mpf(evalf(Root(area.as_expr() / area.eval(1) - R(1, 40), x, 0, 1), 30))
    assert abs(mp.betainc(141, 111, 0, q, regularized=True) * 40 - 1) < 1e-28


def test_a_highest_density_interval():
    upper = Root(y**4 * exp(-y) - x**4 * exp(-x), y, 4, oo)
    lower = Root(GammaRegularized(5, x) - GammaRegularized(5, upper) - R(19, 20), x, 0, 4)
    expected, _ = mp.findroot(
        lambda a, b: (4 * mp.log(a / b) - a + b, 20 * mp.gammainc(5, a, b) / 24 - 19), (1.2, 9.4)
    )
    assert decimal(lower, 25) == mp.nstr(expected, 25, strip_zeros=False)


Q = R(99, 100)


@table(
    {
        "finite": (Series(floor(n / 3), n, 1, 9), 12),
        "empty": (Series(n, n, 5, 2) + Product(n, n, 5, 2), 1),
        "nested": (Series(Series(n * x, x, 1, n), n, 1, 3), 25),
        "shadowed": (Series(Series(n, n, 1, n), n, 1, 3), 10),
        "product": (Product(1 + 1 / n, n, 1, 1000), 1001),
        "largest": (Largest(n * (10 - n), n, 0, 20), 25),
        "Poisson": (Series(1000**n / Gamma(n + 1), n, 0, oo), exp(1000)),
        "negative binomial": (Series(Choose(n, 9) / 2**n, n, 0, oo), 2),
        "binomial": (Series(Choose(10, n) * 2**n, n, 0, oo), 3**10),
        "even terms": (Series(Zero(sympy.Mod(n, 2)) * Q**n, n, 0, oo), 1 / (1 - Q**2)),
        "both ways": (Series(2 ** -Abs(n), n, -oo, oo), 3),
        "squares": (Series(1 / n**2, n, 1, oo), pi**2 / 6),
        "alternating": (Series((-1) ** n / n, n, 1, oo), -log(2)),
        "telescoping": (Series(1 / n - 1 / (n + 1), n, 1, oo), 1),
        "late start": (Series(Positive(n - 5000) / n / (n + 1), n, 1, oo), R(1, 5001)),
        "late bump": (Series(1 / n**2 + Zero(n - 3000), n, 1, oo), pi**2 / 6 + 1),
        "tanks": (Series(1 / Choose(n, 5), n, 60, oo), R(5, 4) / Choose(59, 4)),
    }
)
def test_series(expr, expected):
    assert holds(expr, expected)


def test_cable_cars():
    assert decimal(Series(Q ** (n - 1) / n / 100, n, 203, oo), 15) == "0.000470508365973600"


@table(
    {
        "tiny": (Integral(x**140 * (1 - x) ** 110, x, 0, 1), beta(141, 111)),
        "sharp": (Integral(x**501200 * (1 - x) ** 498800, x, 0, 1), beta(501201, 498801)),
        "far": (Integral(normal(x, 10**4, R(1, 1000)), x, -oo, oo), 1),
        "singular": (Integral((x * (1 - x)) ** -R(9, 10), x, 0, 1), beta(R(1, 10), R(1, 10))),
        "singular inside": (Integral(1 / sqrt(Abs(x - 1)), x, 0, 5), 6),
        "logarithm": (Integral(log(x) ** 2 / sqrt(x), x, 0, 1), 16),
        "heavy": (Integral((1 + x) ** -R(11, 10), x, 0, oo), 10),
        "log-normal": (Integral(normal(log(x), 2, 3), x, 0, oo), exp(R(13, 2))),
        "two modes": (
            Integral(1 / (1 + x**2) / (1 + (x - 10**6) ** 2), x, -oo, oo),
            2 * pi / (4 + 10**12),
        ),
        "faint spike": (
            Integral(normal(x, 0, 1) + normal(x, R(1, 3), R(1, 10**9)) / 10**8, x, -oo, oo),
            1 + R(1, 10**8),
        ),
        "mixture": (Integral(1 + x**5000 * (1 - x) ** 7000 / beta(5001, 7001), x, 0, 1), 2),
        "moment": (Integral(x**3 * normal(x, R(1, 10), 1), x, -oo, oo), R(301, 1000)),
        "logistic": (Integral((1 - 1 / (1 + exp(x))) / (1 + exp(x)), x, -oo, oo), 1),
        "probit": (Integral(Phi(x) * normal(x, 1, 1), x, -oo, oo), Phi(1 / sqrt(2))),
        "waves": (Integral(exp(-x) * cos(3 * x), x, 0, oo), R(1, 10)),
        "kink": (Integral(Max(x**2, 2), x, 0, 3), 9 + 4 * sqrt(2) / 3),
        "branches": (Integral(If(Positive(x), sqrt(x), 1), x, -1, 1), R(5, 3)),
        "window": (Integral(Positive(R(1, 10**8) - (x - R(1, 3)) ** 2), x, 0, 1), R(1, 5000)),
        "stairs": (Integral(x * floor(x), x, 0, 5), 35),
        "backwards": (Integral(sin(x), x, pi, 0), -2),
    }
)
def test_integrals(expr, expected, either_method):
    assert holds(expr, expected)


def test_random_kernels(either_method):
    rng = random.Random(2)
    for _ in range(10):
        a, b = (R(round(10 ** rng.uniform(0, 4)), 10) for _ in range(2))
        cut, rate = R(rng.randrange(1, 100), 100), R(10) ** rng.randrange(-9, 9)
        kernel = x ** (a - 1) * (1 - x) ** (b - 1)
        assert holds(Integral(kernel, x, 0, cut), beta(a, b) * BetaRegularized(cut, a, b))
        kernel = x ** (a - 1) * exp(-rate * x)
        assert holds(Integral(kernel, x, 0, oo), Gamma(a) * Power(rate, -a))


def test_integrands_that_cancel():
    assert holds(Integral((exp(-x) - exp(-2 * x)) / x, x, 0, oo), log(2))
    assert holds(Integral(sympy.expand(x**40 * (1 - x) ** 30), x, 0, 1), beta(41, 31))


def test_many_digits():
    assert decimal(Integral(1 / (1 + x**2), x, -oo, oo), 200) == decimal(pi, 200)
    with pytest.raises(Unsupported, match="300 digits"):
        decimal(Integral(exp(x), x, 0, 1), 1000)


@pytest.mark.parametrize(
    "expr",
    [
        Integral(1 / x, x, 0, 1),
        Integral((1 - x) ** -R(3, 2), x, 0, 1),
        Integral(x / (1 + x**2), x, -oo, oo),
        Integral(1 / (x - R(1, 3)), x, 0, 1),
        Integral(1 / (x * log(x)), x, 2, oo),
        Integral(exp(-x) + R(1, 10**50) / (1 + x), x, 0, oo),
        Series(1 / n, n, 1, oo),
        Series((-1) ** n, n, 1, oo),
        Series(2**n, n, 1, oo),
    ],
)
def test_divergence_is_proved(expr):
    with pytest.raises(NotConvergent):
        decimal(expr, 5)


@pytest.mark.parametrize(
    "expr",
    [
        Integral(1 / (x**2 - 2) ** 2, x, 0, 2),
        Integral(1 / (1 - exp(-x)), x, 0, 1),
        Integral(sin(x), x, 0, oo),
        Integral(log(x - 1), x, 0, 2),
        Integral(Integral(1 / (x + y) ** 2, x, 0, 1), y, 0, 1),
        Integral(Integral(exp(-x * y), x, 0, oo), y, -1, 1),
        Series(Gamma(n) / Gamma(n + R(1, 2)), n, 1, oo),
        Series(n, n, 1, 10**9),
        Series(n, n, R(1, 2), 3),
        Root(x**2 + 1, x, -oo, oo),
    ],
)
def test_no_value_gets_no_number(expr):
    with pytest.raises(Unsupported) as caught:
        decimal(expr, 5)
    assert not isinstance(caught.value, NearZero)


def test_an_integral_that_cancels_to_nothing():
    odd = Integral(x * exp(-(x**2)), x, -oo, oo)
    assert sign(odd) is None
    with pytest.raises(NearZero):
        decimal(odd, 5)


def test_cauchy_location():
    likelihood = Mul(*(1 / (1 + (x - R(v)) ** 2) for v in ("43", "44", "45", "46.5", "47.5")))
    total = Integral(likelihood, x, 0, 100)
    assert decimal(total / 100 / pi**5, 15) == "3.41835903112125e-7"
    median = Root(Integral(likelihood, x, 0, y) / total - R(1, 2), y, 0, 100)
    assert decimal(median, 15) == "45.0181173275287"


@table(
    {
        "simplex": (
            Integral(Integral(x**2 * (1 - x - y) ** 3 / sqrt(y), x, 0, 1 - y), y, 0, 1),
            12 * sqrt(pi) / Gamma(R(15, 2)),
        ),
        "corner": (Integral(Integral(x * Positive(x + y - R(3, 2)), x, 0, 1), y, 0, 1), R(5, 48)),
        "ridge": (
            Integral(Integral(normal(x, y, R(1, 1000)) * normal(y, 300, 5), x, -oo, oo), y, 0, oo),
            Phi(60),
        ),
    }
)
def test_double_integrals(expr, expected):
    assert holds(expr, expected, bits=64)


def test_bioassay():
    risks = [1 / (1 + exp(-x - y * R(dose))) for dose in ("-0.86", "-0.3", "-0.05", "0.73")]
    kernel = Mul(*(r**k * (1 - r) ** (5 - k) for r, k in zip(risks, (0, 1, 3, 5), strict=True)))
    top, bottom = (Integral(Integral(f, x, -oo, oo), y, -oo, oo) for f in (y * kernel, kernel))
    assert decimal(top / bottom, 10) == "11.63555609"


def test_rounded_weighings():
    cells = (Phi((v + R(1, 2) - x) / y) - Phi((v - R(1, 2) - x) / y) for v in (10, 10, 12, 11, 9))
    kernel = Mul(*cells) / y
    top, bottom = (Integral(Integral(f, x, -oo, oo), y, 0, oo) for f in (y * kernel, kernel))
    assert decimal(top / bottom, 7) == "1.369626"


def test_a_closed_integral_is_worked_once(monkeypatch):
    total = Integral(exp(-(x**4)), x, 0, oo)
    first = decimal(total, 20)
    monkeypatch.delattr(gauss, "integrate")
    assert decimal(total, 20) == first
    assert sign(1 / total - 1) == 1


def test_progress_and_the_bound_on_work(monkeypatch):
    monkeypatch.setattr(timing, "_REPORT_EVERY", 0)
    heard = set()
    with progress(lambda activity, seconds: heard.add(activity)):
        decimal(Integral(exp(x**2), x, 0, 1), 5)
    assert heard == {"integrating"}
    with time_limit(0.01), pytest.raises(Unsupported, match="while summing a series"):
        decimal(Series(sin(n) / n, n, 1, oo), 5)


def test_a_callers_time_limit_is_not_taken_for_an_unknown_sign():
    """Signs are remembered, so an unknown one would fail later questions that had time enough."""
    gap = Root(exp(-x) - x / 7, x, 0, oo) - 1
    with pytest.raises(OutOfTime), time_limit(1e-9):
        sign(gap)
    assert sign(gap) == 1


class Squash(Inert):
    """A function of which quadrature knows nothing but a record."""


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(Squash(x), mp.tanh), (Squash(-x) + 2, lambda u: 2 - mp.tanh(u)), (Digamma(x), mp.digamma)],
)
def test_a_function_is_bounded_far_out_from_its_record(ours, theirs, monkeypatch):
    image = (R(-1), R(1))
    record = RealFunction(
        "squash", node=Squash, ball=lambda u: u.tanh(), directions=(1,), image=image
    )
    monkeypatch.setitem(BY_NODE, Squash, record)
    monkeypatch.delattr(trapezoid, "integrate")
    expected = mp.quad(lambda u: theirs(u) / u**2, [1, 2, 10, 100, mp.inf])
    assert decimal(Integral(ours / x**2, x, 1, oo), 15) == mp.nstr(expected, 15, strip_zeros=False)
