"""The checker's trusted identities against numerical integration and summation.

Each kernel and each total is evaluated by mpmath here, with none of symbayes's own numerics.
"""

from itertools import pairwise
from random import Random

import mpmath
import pytest
import sympy
from sympy import Rational, S, oo

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.rules.elimination.identities import INTEGRALS, SERIES, Extent
from tests.kernel.forging import refused
from tests.oracles import seeds

X = sympy.Symbol("x")
MEANINGS = {
    "Add": lambda *parts: mpmath.fsum(parts),
    "Mul": lambda *parts: mpmath.fprod(parts),
    **dict.fromkeys(["Pow", "Power"], mpmath.power),
    **{name: getattr(mpmath, name) for name in ("exp", "log", "atan")},
    "Gamma": mpmath.gamma,
    "Choose": mpmath.binomial,
    "Phi": mpmath.ncdf,
    "BetaRegularized": lambda x, a, b: mpmath.betainc(a, b, 0, x, regularized=True),
    "GammaRegularized": lambda a, x: mpmath.gammainc(a, x, regularized=True),
}


def evaluate(expr, known):
    if expr in known:
        return known[expr]
    if expr.is_Atom:
        return mpmath.mpf(expr.p) / expr.q if expr.is_Rational else mpmath.mpf(float(expr))
    if type(expr).__name__ == "Series":
        body, j, low, high = expr.args
        return mpmath.fsum(evaluate(body, {j: mpmath.mpf(k)}) for k in range(low, high + 1))
    return MEANINGS[type(expr).__name__](*(evaluate(arg, known) for arg in expr.args))


class Draw(Random):
    def real(self, low=-2, high=2):
        return Rational(self.randint(4 * low, 4 * high), 4)

    def positive(self):
        return Rational(self.randint(2, 14), 4)

    def shape(self):
        return Rational(self.randint(3, 14), 4)

    def share(self):
        return Rational(self.randint(1, 7), 10)

    def integer(self, low, high):
        return S(self.randint(low, high))

    def limits(self, *points):
        """Two of the points, in order."""
        return sorted(self.sample([S(x) for x in points], 2))


def beta(draw):
    left, width = draw.real(), draw.positive()
    ends = draw.limits(left, left + width / 3, left + 3 * width / 4, left + width)
    return ends, (left, left + width, draw.shape(), draw.shape())


def beta_prime(draw):
    left = draw.real()
    parameters = left, draw.positive(), draw.shape(), draw.shape()
    return draw.limits(left, left + S.Half, left + 3, oo), parameters


def gamma(draw):
    left, k = draw.real(), S(draw.choice([1, 1, 2, S.Half, -1, -2]))
    parameters = left, sympy.sign(k) * draw.shape(), draw.positive(), k
    return draw.limits(left, left + S.Half, left + 2, oo), parameters


def on_the_line(draw, mean):
    return draw.limits(-oo, mean - S(3) / 2, mean, mean + S.Half, oo)


def gaussian(draw):
    mean = draw.real()
    return on_the_line(draw, mean), (mean, draw.positive(), draw.integer(0, 5))


def probit(draw):
    return (-oo, oo), (
        draw.real(),
        draw.positive(),
        draw.real(),
        draw.real(),
        draw.integer(0, 2),
    )


def orthant(draw):
    mean = draw.real()
    return draw.choice([(-oo, mean), (mean, oo)]), (mean, draw.positive(), draw.real())


def student(draw):
    mean, k = draw.real(), draw.integer(0, 3)
    return on_the_line(draw, mean), (mean, draw.positive(), (k + 1) / 2 + draw.positive(), k)


def beta_comparison(draw):
    shapes = draw.shape(), draw.shape(), draw.shape(), draw.integer(1, 4)
    return (S.Zero, S.One), (*shapes, draw.integer(0, 1), draw.integer(0, 1))


def exponential(draw):
    start = draw.integer(-2, 2)
    ends = draw.limits(start, start + 1, start + 2, start + 5, oo)
    return ends, (start, draw.positive(), draw.integer(0, 3))


def binomial(draw):
    start, n = draw.integer(-2, 2), draw.integer(1, 7)
    ends = draw.limits(start, start + n, *range(start, start + n + 1, 2))
    return ends, (start, n, draw.positive(), draw.integer(0, 3))


def negative_binomial(draw):
    start = draw.integer(-2, 2)
    ends = draw.limits(start, start + 1, start + 2, start + 5, oo)
    return ends, (start, draw.positive(), draw.share(), draw.integer(0, 3))


def logarithmic(draw):
    pole = draw.integer(-3, 3)
    return (pole + draw.integer(1, 4), oo), (pole, draw.share())


INSTANCES = {
    maker.__name__.replace("_", "-"): maker
    for maker in (
        *(beta, beta_prime, gamma, gaussian, probit, orthant, student, beta_comparison),
        *(exponential, binomial, negative_binomial, logarithmic),
    )
}


def instantiate(name, ends, parameters):
    return {**INTEGRALS, **SERIES}[name](
        Extent(X, *map(S, ends), Assumptions(), False), *map(S, parameters)
    )


def test_every_identity_is_compared():
    assert INSTANCES.keys() == INTEGRALS.keys() | SERIES.keys()


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.parametrize("name", INSTANCES)
def test_the_total_is_the_kernels(name, seed):
    (low, high), parameters = INSTANCES[name](Draw(f"{name}{seed}"))
    kernel, total = instantiate(name, (low, high), parameters)

    def height(x):
        return evaluate(kernel, {X: mpmath.mpf(x)})

    with mpmath.workdps(17):
        if name in SERIES:
            expected = mpmath.fsum(map(height, range(low, min(high, low + 160) + 1)))
        else:
            middle = [parameters[0]] if low < parameters[0] < high else []
            knots = [evaluate(x, {}) for x in (low, *middle, high)]
            expected = sum(mpmath.quad(height, ends, maxdegree=5) for ends in pairwise(knots))
        found = evaluate(total, {})
    assert float(found) == pytest.approx(float(expected), rel=1e-8, abs=1e-13)


UNMET = {
    "a parameter may not be positive": [
        ("beta", (0, 1), (0, 1, 0, 2)),
        ("beta-prime", (0, oo), (0, 1, 2, 0)),
        ("beta-prime", (0, oo), (0, -1, 2, 2)),
        ("gamma", (0, oo), (0, 2, -1, 1)),
        ("gamma", (0, oo), (0, 2, 1, -1)),
        ("gaussian", (-oo, oo), (0, -1, 0)),
        ("probit", (-oo, oo), (0, -1, 1, 0, 0)),
        ("orthant", (0, oo), (0, -1, 1)),
        ("student", (-oo, oo), (0, 1, 1, 1)),
        ("student", (-oo, oo), (0, -1, 2, 0)),
        ("beta-comparison", (0, 1), (0, 1, 1, 1, 1, 0)),
        ("negative-binomial", (0, oo), (0, 1, 1, 0)),
        ("negative-binomial", (0, oo), (0, 0, S.Half, 0)),
        ("logarithmic", (0, oo), (0, S.Half)),
        ("logarithmic", (1, oo), (0, 1)),
    ],
    "the limits are outside the identity's range": [
        ("beta", (0, 2), (0, 1, 2, 2)),
        ("beta-prime", (-1, oo), (0, 1, 2, 2)),
        ("gamma", (-1, oo), (0, 2, 1, 1)),
        ("exponential", (-1, oo), (0, 1, 0)),
        ("binomial", (0, 4), (0, 3, 1, 0)),
        ("negative-binomial", (-1, oo), (0, 1, S.Half, 0)),
    ],
    "a parameter may not be an integer": [
        ("beta-comparison", (0, 1), (1, 1, 1, S.Half, 1, 0)),
        ("exponential", (1, oo), (S.Half, 1, 0)),
        ("binomial", (0, 2), (0, 5 * S.Half, 1, 0)),
        ("logarithmic", (1, oo), (S.Half, S.Half)),
    ],
    "a power is not 0 or a positive integer": [
        ("gaussian", (-oo, oo), (0, 1, -1)),
        ("exponential", (0, oo), (0, 1, S.Half)),
    ],
    "the terms of the series may alternate in sign": [
        ("exponential", (0, oo), (0, -1, 0)),
        ("binomial", (0, 2), (0, 3, -1, 0)),
        ("negative-binomial", (0, oo), (0, 1, -2, 0)),
    ],
    "the probit integral is over the whole line": [("probit", (0, oo), (0, 1, 1, 0, 0))],
    "the probit integral is known only up to the second moment": [
        ("probit", (-oo, oo), (0, 1, 1, 0, 3))
    ],
    "the orthant integral is over one side of the mean": [("orthant", (1, oo), (0, 1, 1))],
    "two Beta variables are compared over all of (0, 1)": [
        ("beta-comparison", (0, S.Half), (1, 1, 1, 1, 1, 0))
    ],
    "the logarithmic series runs to infinity": [("logarithmic", (1, 5), (0, S.Half))],
}


@pytest.mark.parametrize(
    ("reason", "instance"), [(reason, each) for reason in UNMET for each in UNMET[reason]]
)
def test_an_identity_demands_its_conditions(reason, instance):
    with refused(reason):
        instantiate(*instance)
