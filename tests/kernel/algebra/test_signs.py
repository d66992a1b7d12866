"""Signs, bounds, cases and divisors, against values at random points."""

import pytest
import sympy
from sympy import S, log

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.cases import cases, guard, open_tests, settle, with_equalities
from symbayes.kernel.algebra.divisors import is_smooth, new_divisors
from symbayes.kernel.algebra.products import simplify
from tests.kernel.algebra.sampling import (
    BRANCHING,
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
    q,
    sign,
    trials,
    value,
    x,
    y,
)

ASSUMED = assumed()
SIGN_SETS = [{1}, {-1}, {0, 1}, {-1, 0}, {-1, 1}, {0}]
RATIONAL = SMOOTH[:8]


def _holds(guards, point):
    numbers = [(value(expr, point), signs) for expr, signs in guards]
    return all(number is not None and sign(number) in signs for number, signs in numbers)


def _is_within(number, bounds):
    for end, side, is_open in (
        (bounds.low, 1, bounds.open_low),
        (bounds.high, -1, bounds.open_high),
    ):
        if end is not None:
            end = mp.mpf(int(end.p)) / int(end.q)
            if is_open if close(number, end, 60) else side * (number - end) < 0:
                return False
    return True


def _check_signs(expr, guards, rng):
    """Returns whether anything was concluded."""
    here = ASSUMED
    for subject, signs in guards:
        here = here.assuming(guard(subject, frozenset(signs)))
    signs, bounds, is_integer = here.signs(expr), here.bounds(expr), here.is_integer(expr)
    for point in points(rng, 16):
        if _holds(guards, point) and (number := value(expr, point)) is not None:
            assert sign(number) in signs, (expr, guards, signs, point)
            assert _is_within(number, bounds), (expr, guards, bounds, point)
            assert mp.isint(number) or not is_integer, (expr, point)
    return len(signs) < 3


def test_signs_bounds_and_integers_hold():
    decided = sum(_check_signs(formula(rng, rng.choice([1, 2])), [], rng) for rng in trials(300))
    assert decided > 90


def test_signs_hold_under_further_conditions():
    decided = 0
    for rng in trials(150):
        guards = [(formula(rng, 1, RATIONAL), rng.choice(SIGN_SETS)) for _ in range(2)]
        expr = rng.choice([1, x, p]) * guards[0][0] + formula(rng, rng.randrange(2), RATIONAL)
        decided += _check_signs(expr, guards, rng)
    assert decided > 30


def _statistic(power):
    return fn.Series(fn.Item(y, i) ** power, i, S(1), n)


@pytest.mark.parametrize(
    ("expr", "signs"),
    [
        (1 - p * q, {1}),
        (q - q**2, {0, 1}),
        (x**2 - x + 1, {1}),
        (x**2 - 2 * x * a + a**2, {0, 1}),
        (n**2 - k**2, {0, 1}),
        (2 * m - 1, {-1, 1}),
        (p**n - 1, {-1}),
        (sympy.floor(x) - x, {-1, 0}),
        (log(p) * a, {-1}),
        (1 - fn.Phi(x), {1}),
        (2 - sympy.atan(x), {1}),
        (a + S.Pi - 3, {1}),
        (n * _statistic(2) - _statistic(1) ** 2, {0, 1}),
    ],
)
def test_signs_that_problems_need_are_found(expr, signs):
    assert ASSUMED.signs(expr) == signs


def test_zero_to_the_power_of_zero_is_positive():
    assert ASSUMED.given(x, [0]).signs(x**k) == {0, 1}


def test_a_limit_may_name_the_variable_of_its_own_integral():
    assert 1 in ASSUMED.inside(fn.Integral(x, x, 2 * x, S(5))).signs(x)


def test_settling_keeps_the_value():
    changed = 0
    for rng in trials(150):
        expr = formula(rng, 2, RATIONAL + BRANCHING * 2)
        settled = settle(expr, ASSUMED)
        changed += bool(compared(expr, settled, rng)) and settled != expr
    assert changed > 40


def test_cases_are_disjoint_cover_all_and_agree():
    split = 0
    for rng in trials(80):
        expr = formula(rng, 2, RATIONAL + BRANCHING * 2)
        found = list(cases(expr, ASSUMED))
        assert not any(next(open_tests(case.value), None) for case in found)
        split += len(found) > 1
        for point in points(rng):
            here = [case for case in found if _holds(case.guards, point)]
            if (number := value(expr, point)) is not None:
                assert len(here) == 1 or (not here and number == 0), (expr, point)
                for case in here:
                    for form in (case.value, with_equalities(case.value, case.assumed)):
                        assert close(value(form, point), number), (expr, point)
                    assert number == 0 or not case.is_zero, (expr, point)
    assert split > 20


def test_a_form_with_no_new_divisors_has_a_value_wherever_the_old_one_has():
    warned = 0
    for rng in trials(120):
        old = formula(rng, 1, RATIONAL)
        divisor = rng.choice([k, n, n - k, m + 1, n - 2, k + 1, m**2 + 1])
        new = rng.choice([simplify(old, ASSUMED), old + 1 / divisor, old * log(divisor**2)])
        if new_divisors(new, ASSUMED, old):
            warned += 1
            assert divisor not in (n, k + 1, m**2 + 1)
            continue
        for point in points(rng):
            assert value(old, point) is None or value(new, point) is not None, (old, new, point)
    assert warned > 20


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (log(p) / (1 - p) + fn.Gamma(p) * fn.Phi(p), True),
        (sympy.sqrt(p) * p**m, True),
        (1 / (2 * p - 1), False),
        (log(2 * p - 1), False),
        (fn.Digamma(p - S.Half), False),
        (sympy.floor(2 * p), False),
        (fn.Positive(2 * p - 1), False),
    ],
)
def test_smoothness(expr, expected):
    assert is_smooth(expr, p, ASSUMED) is expected
