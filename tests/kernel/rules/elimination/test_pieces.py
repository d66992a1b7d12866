"""Each condition on the pieces of a sum or integral, with a false piece and its honest twin."""

from dataclasses import dataclass, replace

import pytest
import sympy
from sympy import S, log, oo

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span, exp, less, power
from symbayes.kernel.rules.elimination.pieces import (
    Antiderivative,
    ByIdentity,
    ByResidue,
    ChangeOfVariable,
    Diverges,
    Infinite,
    Method,
    Piece,
    Sifting,
    Telescoping,
    TermByTerm,
    Unevaluated,
    check_pieces,
)
from tests.kernel.forging import refused

x, a = sympy.symbols("x a")
ONE, HALF = S.One, S.Half


def piece(low, high, body, value, method, guard=1):
    return Piece(*map(S, (guard, low, high, body, value)), method)


def integral(body, low, high, *pieces, signs=(-1, 0, 1)):
    span = Span(S(low), S(high), True, True)
    return check_pieces(pieces, S(body), x, span, Assumptions().given(a, signs))


def series(body, low, high, *pieces):
    return check_pieces(pieces, S(body), x, Span(S(low), S(high), is_integer=True), Assumptions())


def alone(total, low, high, body, value, method, **known):
    return total(body, low, high, piece(low, high, body, value, method), **known)


def flat(low, high):
    return piece(low, high, 1, high - low, Antiderivative(ONE, x))


def test_the_pieces_cover_the_range_once():
    assert integral(1, 0, 2, flat(1, 2), flat(0, 1)) == 2
    for pieces in ([flat(0, 1)], [flat(0, 2), flat(0, 1)], [flat(0, 2), flat(0, 2)]):
        with refused("the pieces do not add up to the integrand"):
            integral(1, 0, 2, *pieces)


def test_a_point_counts_in_a_sum():
    first, second = piece(1, 2, x, 3, TermByTerm(2)), piece(3, 4, x, 7, TermByTerm(2))
    assert series(x, 1, 4, first, second) == 10
    with refused("the pieces do not add up to the integrand"):
        series(x, 1, 4, first, piece(4, 4, x, 4, TermByTerm(1)))


@pytest.mark.parametrize("limits", [(1, 0), (-1, 0), (1, 2)])
def test_a_piece_lies_inside_the_range(limits):
    with refused("the limits of a piece are out of order"):
        integral(1, 0, 1, flat(0, 1), flat(*limits))


def test_a_sum_runs_between_integers():
    with refused("the limits of a sum are not integers"):
        series(x, 0, 2, piece(HALF, 3 * HALF, x, 2, TermByTerm(2)))


def test_a_guard_is_free_of_the_variable():
    guard = less(x, HALF, strictly=True)
    assert integral(guard, 0, 1, flat(0, HALF)) == HALF
    with refused("a piece's guard, limit or value varies"):
        integral(guard, 0, 1, replace(flat(0, 1), guard=guard))


def test_a_floor_is_taken_step_by_step():
    def stairs(height):
        top = piece(1, 2, height, height, Antiderivative(S(height), x))
        return integral(sympy.floor(x), 0, 2, top)

    assert stairs(1) == 1
    with refused("the pieces do not add up to the integrand"):
        stairs(2)


def test_parts_that_diverge_do_not_add_up():
    up, down = piece(0, 1, 1 / x + 1, oo, Diverges(0)), piece(0, 1, -1 / x, -oo, Diverges(0))
    with refused("an integrand is split into parts that diverge"):
        integral(1, 0, 1, up, down)


def test_an_infinity_is_not_multiplied_by_what_may_be_zero():
    def scaled(guard):
        return integral(guard / x, 0, 1, piece(0, 1, 1 / x, oo, Diverges(0), guard))

    assert scaled(fn.Positive(a)) == oo * fn.Positive(a)
    with refused("the guard of an infinite piece is not 0 or 1"):
        scaled(a)


def test_a_value_does_not_divide_by_what_may_be_zero():
    method = Antiderivative(1 / a, log(1 + a * x))
    claim = (integral, 0, 1, 1 / (1 + a * x), log(1 + a) / a, method)
    assert alone(*claim, signs=[1]) == log(1 + a) / a
    with refused("the value of a piece divides by what may be zero"):
        alone(*claim, signs=[0, 1])


def test_only_the_kernels_records_are_believed():
    @dataclass(frozen=True)
    class ByInspection(Antiderivative):
        def total(self, body, at):
            return S(7)

    class Shifty(Piece):
        pass

    with refused("the method is not known"):
        alone(integral, 0, 1, 1, 7, ByInspection(ONE, x))
    with refused("the method gives no total between two limits"):
        alone(integral, 0, 1, 1, 7, Method())
    with refused("a piece is not of the known kind"):
        integral(1, 0, 1, Shifty(**vars(flat(0, 1))))


def test_a_sum_is_not_an_integral():
    square = x * (x - 1) / 2
    assert alone(series, 0, 2, x, 3, Telescoping(ONE, square)) == 3
    assert alone(integral, 0, 2, x, 2, Antiderivative(HALF, x**2)) == 2
    for total, value, method in [
        (series, 2, Antiderivative(HALF, x**2)),
        (integral, 3, Telescoping(ONE, square)),
        (integral, 3, TermByTerm(3)),
    ]:
        with refused("a method for sums is used on an integral, or the other way round"):
            alone(total, 0, 2, x, value, method)


def test_an_antiderivative():
    with refused("the method gives another value"):
        alone(integral, 0, 2, x, 4, Antiderivative(HALF, x**2))
    with refused("the method is for another integrand"):
        alone(integral, 0, 2, x, 4, Antiderivative(ONE, x**2))
    with refused("what is taken for a constant depends on the variable"):
        alone(integral, -1, 1, 2 * x**2, 0, Antiderivative(x, x**2))


def test_an_antiderivative_is_finite_and_smooth():
    method = Antiderivative(ONE, -1 / x)
    assert alone(integral, 1, oo, 1 / x**2, 1, method) == 1
    with refused("the antiderivative is not smooth"):
        alone(integral, -1, 1, 1 / x**2, -2, method)
    with refused("the antiderivative is infinite at a limit"):
        alone(integral, 0, 1, 1 / x**2, -1, method)


def test_a_pole_cannot_hide_in_a_sum():
    j = sympy.Symbol("j")
    method = Antiderivative(ONE, -fn.Series(1 / x, j, ONE, ONE))
    with refused("what is taken for a constant depends on the variable"):
        alone(integral, -1, 1, 1 / x**2, -2, method)


def test_a_limit_that_depends_on_a_sign():
    claim = (integral, 0, oo, a * exp(-a * x), 1, Antiderivative(ONE, -exp(-a * x)))
    assert alone(*claim, signs=[1]) == 1
    with refused("what the integrand does near a limit is not clear"):
        alone(*claim)


def test_a_telescoping_sum_runs_one_past_its_last_term():
    with refused("the method gives another value"):
        alone(series, 0, 2, x, 1, Telescoping(ONE, x * (x - 1) / 2))
    with refused("the method is for another integrand"):
        alone(series, 0, 2, x, 9 * HALF, Telescoping(HALF, x**2))


def test_every_term_is_added():
    with refused("the sum has another number of terms"):
        alone(series, 1, 3, x, 3, TermByTerm(2))


def test_an_identity_is_one_of_the_table():
    def by(name, *parameters, size=ONE, body=x * (1 - x)):
        method = ByIdentity(name, size, tuple(map(S, parameters)))
        return alone(integral, 0, 1, body, ONE / 6, method)

    assert by("beta", 0, 1, 2, 2) == ONE / 6
    for name, *parameters in [("by-inspection",), ("beta", 0, 1, 2), ("binomial", 0, 1, 1, 0)]:
        with refused("the table has no identity of that name with so many parameters"):
            by(name, *parameters)
    with refused("the method is for another integrand"):
        by("beta", 0, 1, 2, 2, body=x)
    with refused("what is taken for a constant depends on the variable"):
        by("beta", 0, x + 1, 2, 2)


def test_a_series_that_converges_only_by_cancellation():
    def leave(body, size=ONE):
        value = size * fn.Series(body, x, ONE, oo)
        return alone(series, 1, oo, body, value, Unevaluated(size, body))

    assert leave((-1) ** x / x**2) == fn.Series((-1) ** x / x**2, x, ONE, oo)
    with refused("it may converge only by cancellation"):
        leave((-1) ** x / x)
    with refused("the method is for another integrand"):
        leave(1 / x**2, size=HALF)


def test_a_divergence():
    def diverges(body, low, high):
        return alone(integral, low, high, body, oo, Diverges(S(low)))

    assert diverges(1 / x, 0, 1) == oo
    for body, low, high in [(power(x, -HALF), 0, 1), (x, -oo, oo)]:
        with refused("it does not diverge in one direction"):
            diverges(body, low, high)
    with refused("what diverges is not smooth between its limits"):
        diverges(1 / x**2 - 1 / (x - 1) ** 2, 0, 2)
    with refused("the range may be empty"):
        integral(1, 0, 1, flat(0, 1), piece(0, 0, 1 / x**2, oo, Diverges(0)))


def test_an_infinite_integrand():
    assert alone(integral, 0, 1, oo, oo, Infinite()) == oo
    with refused("the integrand is not infinite throughout"):
        alone(integral, 0, 1, x, oo, Infinite())
    with refused("the range may be empty"):
        alone(integral, 0, a, oo, oo, Infinite())
    with refused("the integrand is infinite on a part of its range"):
        integral(oo, 0, 1, flat(0, 1))


def test_each_residue_is_summed():
    body, even = sympy.Mod(x, 2) + 1, piece(0, 1, 1, 2, TermByTerm(2))
    odd = piece(0, 1, 2, 4, TermByTerm(2))
    assert alone(series, 0, 3, body, 6, ByResidue(((even,), (odd,)))) == 6
    with refused("there is not one sum for each residue"):
        alone(series, 0, 3, body, 2, ByResidue(((even,),)))
    with refused("there is not one sum for each residue"):
        alone(series, 0, 3, x, 0, ByResidue(()))


@pytest.mark.parametrize(
    ("function", "low", "high", "body", "primitive", "value"),
    [
        ("minus", 1, 2, x, -(x**2) / 2, 3 * HALF),
        ("log", -oo, 0, exp(2 * x), x**2 / 2, HALF),
        ("exp", 0, 1, x, exp(2 * x) / 2, HALF),
    ],
)
def test_a_change_of_variable(function, low, high, body, primitive, value):
    method = ChangeOfVariable(function, Antiderivative(ONE, primitive))
    assert alone(integral, low, high, body, value, method) == value


@pytest.mark.parametrize("function", ["exp", "sin"])
def test_a_change_of_variable_covers_the_range(function):
    method = ChangeOfVariable(function, Antiderivative(ONE, exp(x)))
    with refused("no such change of variable covers the range"):
        alone(integral, -1, 1, 1, 1, method)


def at_point(subject, weight, total=integral):
    return alone(total, 0, 2, x * fn.Impulse(subject), weight, Sifting())


def test_a_point_mass_has_its_weight():
    assert at_point(2 * x - 1, ONE / 4) == ONE / 4
    assert at_point(x - 3, 0) == 0
    for weight in (HALF, 0):
        with refused("that is not the weight of the point mass"):
            at_point(2 * x - 1, weight)
    with refused("the point masses are not those of the integrand"):
        integral(1 + fn.Impulse(x - HALF), 0, 1, flat(0, 1))


def test_a_point_mass_lies_at_the_roots():
    with refused("where the point mass lies is not known"):
        at_point(sympy.cos(x) - x, 0)
    with refused("the argument of a point mass has a pole in the range"):
        at_point((x - 3) / (x - 1), 0)
    with refused("the argument of a point mass has no slope at its root"):
        at_point((x - 1) ** 3, 1)
    with refused("a point mass is summed, and not integrated"):
        at_point(2 * x - 1, ONE / 4, series)
