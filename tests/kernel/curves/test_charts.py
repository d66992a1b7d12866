"""Arguments for the signs of a function: a true one of each kind, and false ones."""

from dataclasses import dataclass

import pytest
from sympy import Rational, S, Symbol, exp, floor, log, oo, sin, sqrt

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.curves.bounds import Bounded, ByFactor, Dominant, MeanValue
from symbayes.kernel.curves.cells import OpenCell
from symbayes.kernel.curves.charts import (
    Argument,
    Chart,
    Evident,
    LinearFactors,
    Monotonic,
    Renamed,
    Rewritten,
    Split,
    chart_by,
)
from symbayes.kernel.curves.descartes import Descartes
from symbayes.kernel.functions import Digamma, Root
from tests.kernel.forging import refused

x, a = Symbol("x"), Symbol("a")
HALF, SURE, BOUND = S.Half, Evident(), Bounded()
RISING = Monotonic(SURE)
TWO_ROOTS = x**2 - 5 * x + 5  # at 1.38 and 3.62
CUBE = x**3 - 8
EXP_ROOT = exp(x) + x - 3  # at 0.79


def numbers(*values):
    return tuple(map(S, values))


def samples(*values):
    return LinearFactors(numbers(*values))


def chart(argument, expr, low=0, high=4, is_integer=False):
    low, high = numbers(low, high)
    inside = Assumptions().within(x, Span(low, high, True, True))
    return chart_by(argument, expr, OpenCell(x, low, high, inside, is_integer))


@dataclass(frozen=True)
class SaySo(Argument):
    def chart(self, expr, cell):
        return Chart([], [1])


@pytest.mark.parametrize(
    ("argument", "expr", "points", "signs"),
    [
        (SURE, -x, [], [-1]),
        (BOUND, 2 + sin(x), [], [1]),
        (samples(HALF, 2, "7/2"), (x - 1) / (x - 3), [1, 3], [1, -1, 1]),
        (Rewritten(x - 1, samples(HALF, 2), exp(x)), exp(x) * (x - 1), [1], [-1, 1]),
        (Split(numbers(1), (BOUND, BOUND)), x - 1, [1], [-1, 1]),
        (RISING, EXP_ROOT, [Root(EXP_ROOT, x, S(0), S(4))], [-1, 1]),
        (Renamed(numbers(2), RISING), CUBE, [2], [-1, 1]),
        (ByFactor((BOUND, BOUND)), (x - 5) ** 3 * sqrt(x), [], [-1]),
        (Dominant(S(20), (None, None)), 20 - x**2, [], [1]),
        (
            Descartes((numbers(0, 2, 4),), numbers(1, 2, "15/4")),
            TWO_ROOTS,
            [Root(TWO_ROOTS, x, S(0), S(2)), Root(TWO_ROOTS, x, S(2), S(4))],
            [1, -1, 1],
        ),
    ],
)
def test_a_true_argument(argument, expr, points, signs):
    assert chart(argument, expr) == Chart(points, signs)


@pytest.mark.parametrize(
    ("argument", "expr", "reason"),
    [
        (SaySo(), x - 1, "there is no known argument for the signs"),
        (SURE, x - 1, "the assumptions do not give the function one sign"),
        (samples(2), EXP_ROOT, "the function does not come apart into linear factors"),
        (samples(2), x - 1, "there is not one sample between each two zeros"),
        (samples(2, 3), x - 1, "a sample is not between its two zeros"),
        (samples(2), (-HALF) ** x, "a power may alternate in sign"),
        (Descartes((), numbers(2)), (-HALF) ** x, "a power may alternate in sign"),
        (Rewritten(S.One, SURE, x - 1), x - 1, "the factor that is dropped may not be positive"),
        (Rewritten(x, SURE), x - 1, "that is another function"),
    ],
)
def test_a_false_argument_by_algebra(argument, expr, reason):
    with refused(reason):
        chart(argument, expr)


@pytest.mark.parametrize(
    ("argument", "expr", "reason"),
    [
        (Descartes((), numbers(1)), TWO_ROOTS, "there is not one list of cuts for each polynomial"),
        (
            Descartes((numbers(0, 1),), ()),
            TWO_ROOTS,
            "the cuts are not fractions that cover the cell",
        ),
        (Descartes((numbers(0, 4),), ()), TWO_ROOTS, "an interval may hold more than one root"),
        (Descartes((numbers(0, -1, 4),), ()), TWO_ROOTS, "an interval may hold more than one root"),
        (Descartes((), numbers(1)), EXP_ROOT, "it is not a quotient of polynomials"),
        (
            Descartes((), numbers(1)),
            Digamma(x + 1) - Digamma(x) - 1 / x,
            "the polynomial is 0 everywhere",
        ),
    ],
)
def test_a_false_count_of_roots(argument, expr, reason):
    with refused(reason):
        chart(argument, expr)


@pytest.mark.parametrize(
    ("cuts", "arguments", "expr", "reason"),
    [
        ((5,), (BOUND, BOUND), x - 6, "the cuts are out of order"),
        ((2,), (BOUND,), x - 3, "there is not one argument for each part"),
        ((3,), (BOUND, None), x - Rational(7, 2), "there is no known argument for the signs"),
        ((2,), (BOUND, BOUND), 1 / (x - 2), "the sign is not known where two parts meet"),
        ((2,), (BOUND, BOUND), x - 3, "interval arithmetic does not give the function one sign"),
    ],
)
def test_a_false_split(cuts, arguments, expr, reason):
    with refused(reason):
        chart(Split(numbers(*cuts), arguments), expr)


def test_only_a_part_between_two_integers_needs_no_argument():
    expr = x - Rational(7, 2)
    assert chart(Split(numbers(3), (BOUND, None)), expr, is_integer=True) == Chart([], [-1])
    with refused("a cut is not a fraction, or in a range of integers not an integer"):
        chart(Split(numbers("1/2", "3/2"), (BOUND, None, BOUND)), x - 1, is_integer=True)


@pytest.mark.parametrize(
    ("argument", "expr", "reason"),
    [
        (Monotonic(None), TWO_ROOTS, "the parts of the function do not all pull one way"),
        (RISING, floor(x) - 2, "the function has no known derivative"),
        (RISING, 1 / (2 - x), "the function may have a pole or a gap in the cell"),
        (RISING, exp(x) - a, "the sign is not known at an end of a monotonic part"),
        (Renamed((), RISING), CUBE, "there is not one name for each point"),
        (Renamed(numbers(3), RISING), CUBE, "the function is not 0 at that point"),
        (
            Renamed((Root(CUBE, x, S(3), S(4)),), RISING),
            CUBE,
            "the new name may be that of another point",
        ),
        (
            Renamed(numbers(3, 3), samples(HALF, 2, "7/2")),
            (x - 1) * (x - 3),
            "the new name may be that of another point",
        ),
        (
            Renamed((Root((x - 1) ** 2, x, S(0), S(4)),), samples(HALF, 2)),
            (x - 1) ** 2,
            "the sign does not change at that point",
        ),
    ],
)
def test_a_false_root_of_a_monotonic_function(argument, expr, reason):
    with refused(reason):
        chart(argument, expr)


@pytest.mark.parametrize(
    ("argument", "expr", "reason"),
    [
        (ByFactor((BOUND,)), x * (x - 1), "there is not one argument for each factor"),
        (ByFactor((BOUND,)), sqrt(x - 5), "a factor is 0, or is not real"),
        (
            ByFactor((samples(HALF, 2),)),
            (x - 1) ** 3,
            "the argument does not show one sign all through the cell",
        ),
        (Dominant(S(9), (None,)), 9 - x**2, "there is not one growth for each term"),
        (Dominant(S(9), (None, None)), 9 - x**2, "the other terms may outweigh that one"),
        (
            Dominant(S(9), (None, None)),
            9 + log(x - 1),
            "a term may not be defined all through the cell",
        ),
        (
            Dominant(HALF, (None, SURE)),
            HALF + sin(2 * x),
            "a share that may be 0 has no rate of growth",
        ),
    ],
)
def test_a_false_bound(argument, expr, reason):
    with refused(reason):
        chart(argument, expr)


def test_the_mean_value_theorem_needs_a_step_of_a_continuous_function():
    step = log(x + 1) - log(x)
    assert chart(MeanValue(log(x), SURE), step, high=oo).signs == [1]
    with refused("it is not the step of that function"):
        chart(MeanValue(log(x), SURE), -step, high=oo)
    with refused("the function is not continuous from there on"):
        chart(MeanValue(1 / (2 - x), SURE), 1 / (1 - x) - 1 / (2 - x), high=oo)
