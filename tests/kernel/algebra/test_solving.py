"""Roots, isolated conditions, derivatives and substitution, against values at random points."""

from fractions import Fraction
from itertools import pairwise

import sympy
from sympy import Rational, S, exp, log, sqrt

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.isolate import isolated, same_sign, zeros
from symbayes.kernel.algebra.values import coefficients, condition, put
from symbayes.kernel.errors import Unsupported
from tests.kernel.algebra.sampling import (
    SMOOTH,
    a,
    assumed,
    close,
    compared,
    formula,
    i,
    k,
    m,
    mp,
    n,
    p,
    points,
    sign,
    trials,
    value,
    x,
)

ASSUMED = assumed()
KINDS = [fn.Positive, fn.NonNegative, fn.Zero]


def _equation(rng):
    """A formula in the positive symbol a, of a kind that can be solved."""
    b, c = (rng.choice([p, p - 1, n, m, S(2), Rational(-3, 2), x]) for _ in range(2))
    shapes = [
        *(b * a + c, a**2 + b * a + c, b * a**2 - c, b / a - c, (a - c) ** n, (a - c) ** 3),
        *(b * log(a) + c, b * exp(-a) - c, b * p**a + c, 2**a - c * 3**a, b * a**p - c),
        *(a**-p - c, a ** log(p) - c, sqrt(a + 1) - sqrt(a) - p, sqrt(a) - b * a),
    ]
    return rng.choice(shapes) * rng.choice([1, -1, a - 2, 1 / (a - p), (a - 1) ** 2])


def test_linear_factors_have_the_sign_of_the_formula():
    solved = 0
    for rng in trials(120):
        expr = _equation(rng)
        if (found := same_sign(expr, a, ASSUMED)) is not None:
            solved += 1
            for point in points(rng):
                u, v = value(expr, point), value(found, point)
                assert u is None or v is None or sign(u) == sign(v), (expr, found, point)
    assert solved > 60


def test_an_even_power_in_symbols_does_not_have_the_sign_of_its_base():
    found = isolated(fn.Positive((a - 2) ** n), a, ASSUMED)
    assert value(found, {a: 1, n: 2}) == 1


def test_no_change_of_sign_lies_between_the_zeros():
    changes = 0
    grid = [Fraction(j, 4) for j in range(1, 25)]
    for rng in trials(60):
        expr = _equation(rng)
        if (found := zeros(expr, a, ASSUMED)) is None:
            continue
        for point in points(rng, 2):
            roots = [root for each in found if (root := value(each, point)) is not None]
            numbers = [(mp.convert(t), value(expr, {**point, a: t})) for t in grid]
            for (s, u), (t, v) in pairwise(numbers):
                if u is not None and v is not None and sign(u) != sign(v):
                    changes += 1
                    assert any(s - 1e-9 <= root <= t + 1e-9 for root in roots), (expr, point)
    assert changes > 30


def test_isolated_conditions_hold_where_they_did():
    for rng in trials(80):
        rounded = rng.choice([1, -1]) * rng.choice([sympy.floor, sympy.ceiling])(2 * a)
        subject = rng.choice([_equation(rng), rounded + rng.choice([m, -n, S(2), S(-2)])])
        kind = rng.choice(KINDS)
        compared(kind(subject), isolated(kind(subject), a, ASSUMED), rng)
        compared(kind(subject), condition(kind, subject), rng)


def test_derivatives_are_limits_of_differences():
    count, step = 0, Fraction(1, 10**15)
    tails = [
        lambda u, v, w: u * fn.GammaRegularized(n + S.Half, w),
        lambda u, v, w: fn.Series(u**i * w, i, S(1), n),
        lambda u, v, w: sympy.cos(u * w),
    ]
    for rng in trials(100):
        expr, by = formula(rng, 2, SMOOTH + tails), rng.choice([p, a, x])
        try:
            slope = derivative(expr, by)
        except Unsupported:
            continue
        for point in points(rng, 2):
            point[by] += Fraction(1, 101)  # off the corners
            near = [value(expr, {**point, by: point[by] + side * step}) for side in (1, -1)]
            if None not in near and (number := value(slope, point)) is not None:
                assert close((near[0] - near[1]) / (2 * step), number, 12), (expr, by, point)
                count += bool(number)
    assert count > 50


def test_the_derivative_of_an_integral_counts_its_moving_ends():
    found = derivative(fn.Integral(i**2, i, x, x**2), x)
    assert compared(found, 2 * x**5 - x**2, next(trials(1)))


def test_substitution_agrees_with_evaluation_and_captures_nothing():
    count = 0
    for rng in trials(150):
        expr = formula(rng, 2)
        new = rng.choice([i, i + sympy.Symbol("i'"), i * p, S(0), S(1), Rational(-5, 2)])
        result = put(expr, {x: new, a: a + k})
        for point in points(rng, 3):
            point |= {i: 3, sympy.Symbol("i'"): -2}
            expected = value(expr, {**point, x: value(new, point), a: point[a] + point[k]})
            if expected is not None and (found := value(result, point)) is not None:
                assert close(found, expected), (expr, new, point)
                count += 1
    assert count > 250


def test_coefficients_give_the_polynomial_back():
    for rng in trials(60):
        expr = formula(rng, 3, SMOOTH[:6] + SMOOTH[7:8])
        found = coefficients(expr, x)
        assert not any(x in c.free_symbols for c in found)
        compared(expr, sum(c * x**j for j, c in enumerate(found)), rng)
    assert coefficients(x**2 * (x + 1), x, 2) is None and coefficients(exp(x), x) is None
