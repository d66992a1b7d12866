"""All that a record says of its function, against mpmath at random points."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import arb, fmpq

from symbayes import check
from symbayes.kernel.algebra.values import put
from symbayes.kernel.balls.signs import ball
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.evaluation.quoting import quote
from symbayes.kernel.operators.numeric import ARGUMENTS, FUNCTIONS, NUMERIC
from symbayes.kernel.terms import Name, Num, call
from symbayes.language.builder import to_sympy, to_term
from symbayes.printing.latex import latex
from symbayes.printing.sympy_syntax import sympy_syntax
from symbayes.printing.text import text
from symbayes.simulation.formulas import OPERATIONS


def shortfall(n, u):
    return (-1) ** int(n) * mpmath.diff(lambda t: mpmath.log(t) - mpmath.digamma(t), u, int(n))


UNLIKE_MPMATH = {  # any other is mpmath's function of the same name
    "abs": abs,
    "mod": lambda a, b: a - b * mpmath.floor(a / b),
    "Gamma": mpmath.gamma,
    "B": mpmath.beta,
    "Phi": mpmath.ncdf,
    "BetaRegularized": lambda x, a, b: mpmath.betainc(a, b, 0, x, regularized=True),
    "GammaRegularized": lambda a, x: mpmath.gammainc(a, x, regularized=True),
    "shortfall": shortfall,
    "trigamma": lambda x: mpmath.psi(1, x),
}
every_record = pytest.mark.parametrize("record", NUMERIC.values(), ids=NUMERIC)
every_callable = pytest.mark.parametrize("record", [*map(NUMERIC.get, FUNCTIONS)], ids=FUNCTIONS)


def truth(record, point):
    function = UNLIKE_MPMATH.get(record.name) or getattr(mpmath, record.name)
    return function(*(mpmath.mpf(x.numerator) / x.denominator for x in point))


def at(formula, point):
    return put(formula, {x: sympy.Rational(v) for x, v in zip(ARGUMENTS, point, strict=False)})


def points(record, count=6):
    """Inside the record's domain, and off the integers."""
    rng, found = random.Random(record.name), []
    while len(found) < count:
        point = [Fraction(2 * rng.randint(-96, 96) + 1, 64) for _ in record.arguments]
        if record.name == "shortfall":
            point[0] = Fraction(rng.randint(0, 3))
        if all(at(formula, point) > 0 for formula in record.domain):
            found.append(point)
    return found


def applied(record, point):
    return call(record.name, *(Num(x) if x >= 0 else -Num(-x) for x in point))


def number(expr):
    return float(ball(expr, 100))


def close(value):
    return pytest.approx(float(value), rel=1e-9)


@every_record
def test_the_exact_value_and_the_ball(record):
    for point in points(record):
        wanted = close(truth(record, point))
        assert float(record.ball(*(arb(fmpq(*x.as_integer_ratio())) for x in point))) == wanted
        for unevaluated in (False, True):
            evaluate = Evaluator(unevaluated=unevaluated).expression
            assert number(value := evaluate(applied(record, point))) == wanted
            assert number(evaluate(quote(value))) == wanted


@every_record
def test_an_undefined_argument_has_no_ball(record):
    *others, _ = (arb(float(x)) for x in points(record, 1)[0])
    assert not record.ball(*others, arb.nan()).is_finite()


@every_record
def test_the_slopes_and_directions(record):
    step = Fraction(1, 10**12)
    for point in points(record):
        for k in range(len(point)):
            slope = record.slopes[k] if record.slopes else None
            direction = record.directions[k] if record.directions else 0
            if slope is not None or direction:
                with mpmath.workdps(40):
                    moved = [x + step * (j == k) for j, x in enumerate(point)]
                    wanted = (truth(record, moved) - truth(record, point)) * step.denominator
                assert slope is None or number(at(slope, point)) == close(wanted)
                assert direction in (0, mpmath.sign(wanted))


@every_record
def test_the_sign_and_the_image(record):
    for point in points(record, 20):
        value = truth(record, point)
        assert record.sign is None or sympy.sign(at(record.sign, point)) == int(mpmath.sign(value))
        assert record.image is None or record.image[0] < float(value) < record.image[1]


@every_record
def test_the_image_of_a_monotonic_function_is_its_limits(record):
    if len(record.directions) == 1 and record.image:
        far = Fraction(10**30)
        ends = [truth(record, [x]) for x in (1 / far if record.domain else -far, far)]
        for end, limit in zip(ends[:: record.directions[0]], record.image, strict=True):
            if limit.is_finite:
                assert float(end) == pytest.approx(float(limit))
            else:
                assert end * int(sympy.sign(limit)) > 50


@every_callable
def test_sympy_and_the_simulation(record):
    for point in points(record, 3):
        term, wanted = applied(record, point), close(truth(record, point))
        assert float(to_sympy(term).evalf()) == wanted
        assert float(sympy.sympify(sympy_syntax(term)).evalf()) == wanted
        assert number(Evaluator(unevaluated=True).expression(to_term(to_sympy(term)))) == wanted
        assert OPERATIONS[record.name](*map(float, point)) == wanted


@every_callable
def test_what_is_printed_reads_back(record):
    (point,) = points(record, 1)
    digits = mpmath.nstr(truth(record, point), 8)
    is_infix = record.name == "mod"  # a typed answer writes it as a call
    for printer in (sympy_syntax,) if is_infix else (text, latex, sympy_syntax):
        assert check(digits, printer(applied(record, point))).is_right
    assert "u" in text(call(record.name, *[Name("u")] * len(point)))
