"""False sketches of a curve: its stretches, its integer parts, its limits and its peaks."""

import pytest
from sympy import Rational, S, Symbol, floor, log, oo, sin, sqrt

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span, absolute
from symbayes.kernel.curves.charts import Evident, LinearFactors, Split
from symbayes.kernel.curves.peaks import peaks
from symbayes.kernel.curves.stretches import Curve, Sketch, Stretch
from symbayes.kernel.functions import Gamma, NonNegative
from tests.kernel.forging import refused

x, m = Symbol("x"), Symbol("m")
REALS, COUNTS = Span(S(0), S(4)), Span(S(0), S(4), is_integer=True)
VEE = absolute(x - 1)


def curve(expr, span, *parts, assumed=None, **witness):
    stretches = tuple(Stretch(*map(S, part)) for part in parts)
    return Curve(expr, x, span, assumed or Assumptions(), Sketch(stretches, **witness))


def one_stretch(expr, span, subject, argument, **more):
    part = span.low, span.high, expr
    return curve(expr, span, part, arguments={(subject, Stretch(*part)): argument}, **more)


def samples(*values):
    return LinearFactors(tuple(map(S, values)))


def test_true_stretches():
    assert len(curve(VEE, REALS, (0, 1, 1 - x), (1, 4, x - 1)).stretches()) == 2


@pytest.mark.parametrize(
    ("expr", "span", "parts", "reason"),
    [
        (VEE, REALS, [(0, 1, 1 - x), (2, 4, x - 1)], "the stretches do not fill the range"),
        (VEE, REALS, [(0, 4, VEE)], "the formula of a stretch still has cases"),
        (VEE, REALS, [(0, 4, x - 1)], "the function has another formula on that stretch"),
        (x, REALS, [(0, 9, x), (9, 4, x)], "the stretches are out of order"),
        (x, COUNTS, [(0, "1/2", x), ("3/2", 4, x)], "a stretch ends at what the symbol cannot be"),
        (
            x,
            REALS,
            [(0, 4, x + (x + 1) * log(x - 1) - x * log(x - 1) - log(x - 1))],
            "the formula takes a root or a logarithm that the function does not",
        ),
    ],
)
def test_false_stretches(expr, span, parts, reason):
    with refused(reason):
        curve(expr, span, *parts).stretches()


def test_a_function_is_not_followed_across_its_poles():
    inner = {("sign", Stretch(S(0), S(4), x - 2)): samples(1, 3)}
    pieces = curve(sqrt(x - 2), REALS, (0, 4, sqrt(x - 2)), arguments=inner).smooth_stretches()
    assert [(piece.low, piece.high) for piece in pieces] == [(2, 4)]
    with refused("a function is taken beyond where it is known to be continuous"):
        curve(Gamma(x - 2), REALS, (0, 4, Gamma(x - 2)), arguments=inner).smooth_stretches()


@pytest.mark.parametrize("false", [0, 2, Rational(4, 3)])
def test_a_false_integer_part(false):
    assert curve(x, COUNTS, floors={sqrt(2): S.One}).floor(sqrt(2)) == 1
    with refused("that is not the integer part"):
        curve(x, COUNTS, floors={sqrt(2): S(false)}).floor(sqrt(2))


def test_a_wave_has_no_limit():
    with refused("the leading terms do not give the limit"):
        curve(sin(x), Span()).limit(sin(x), oo, -1)


def test_only_a_mirror_image_ties_with_a_peak():
    def tops(expr, points, twice):
        slope = samples("1/2", "3/2", "9/4", "7/2")
        found = peaks(one_stretch(expr, REALS, "slope", slope, mirrors={points: S(twice)}))
        return [peak.value for peak in found]

    assert tops(-((x - 1) ** 2) * (x - 3) ** 2, (S(1), S(3)), 4) == [0, 0]
    uneven = -3 * x**4 + 26 * x**3 - 81 * x**2 + 108 * x  # its slope is 0 at 3/2, 2 and 3
    part = Stretch(S(0), S(4), uneven)
    sketch = {("slope", part): samples(1, "7/4", "5/2", "7/2")}
    mirrors = {(S("3/2"), S(3)): S("9/2")}
    with refused("the formula does not mirror one peak in the other"):
        peaks(curve(uneven, REALS, (0, 4, uneven), arguments=sketch, mirrors=mirrors))


def test_a_stretch_of_integers_that_may_be_short():
    span = Span(S(0), m, is_integer=True)
    assumed = Assumptions().within(m, Span(S(1), is_integer=True))
    with refused("the stretch may have only one or two values"):
        peaks(one_stretch(x**2 - x, span, "step", Evident(), assumed=assumed))


def test_the_last_step_of_a_level_stretch_is_looked_at():
    found = peaks(one_stretch(floor(x / 4), COUNTS, "step", Evident()))
    assert [(p.point, p.until, p.value) for p in found] == [(0, 3, 0), (4, 4, 1)]
    with refused("the function is level on only a part of a stretch"):
        peaks(one_stretch(S.One, COUNTS, "step", Split((S(2),), (Evident(), None))))


def test_a_jump_at_the_end_of_a_stretch_is_a_peak():
    span, part = Span(S(0), S(1)), Stretch(S(0), S(1), S(0))
    step = curve(NonNegative(x - 1), span, (0, 1, 0), arguments={("slope", part): Evident()})
    assert [(p.until, p.value) for p in peaks(step, is_density=False)] == [(1, 0), (1, 1)]
