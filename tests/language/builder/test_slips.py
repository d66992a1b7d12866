"""What a user of SymPy or NumPy types is read as it was meant, or refused with the spelling."""

import math
import pickle
import random
from fractions import Fraction

import numpy
import pytest
import sympy
from sympy import Eq, Piecewise, Rational, Symbol, oo

import symbayes as sb
from symbayes import E, InputError, Model, P, Uniform, define, draw, either, fact
from symbayes.language.builder import to_term
from symbayes.language.builder.floats import meant
from symbayes.language.notation.parse import parse_expression

X, Y, H, a, b, i, act = sb.variables("X Y H a b i act")
x, data = sb.indexed_variables("x data")
u, v = sympy.symbols("u v")

GAME = [
    draw(X, sb.Binomial(6, 1 / 2)),
    draw(Y, Uniform(range(1, 7))),
    fact(P(a), 0.5),
    fact(P(b, given=a), 0.3),
    fact(P(b, given=~a), 0.1),
]


def exact(question, *lines):
    return Model(*lines).ask(question).exact


@pytest.mark.parametrize(
    ("question", "value"),
    [
        (P(either(a, b)), "11/20"),
        (P(a ^ b), "2/5"),
        (P(sb.among(Y, (4, oo))), "1/3"),
        (P(a & ~b), "7/20"),
        (P(a, b, given=a), "3/10"),
        (P(a | b, given=~a), "1/10"),
        (P(a, given=a | b), "10/11"),
        (P(~(a | b)), "9/20"),
        (P(X == Y), "21/128"),
        (P(numpy.int64(1) != X), "29/32"),
        (E(Y, Y > 3), "5"),
        (E(Piecewise((1, X == 1), (0, True))), "3/32"),
        (P(X / 6 <= 1 / 3), "11/32"),
        (P(X / 3.0 >= 1), "21/32"),
        (P(0.1 * X <= 0.1 + 0.2), "21/32"),
        (P(2 ** Rational(1, 3) <= X ** (1 / 3)), "57/64"),
    ],
    ids=str,
)
def test_a_question_with_one_reading(question, value):
    assert exact(question, GAME) == Rational(value)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: P(u > 3, u > 2), r"P\(a, given=b\), or P\(a & b\)"),
        (lambda: sb.Density(Eq(u, 1), Eq(v, 2)), "given="),
        (lambda: sb.Dist(u, u > 3), "given=event"),
        (lambda: P(u | v), r"P\(a, given=b\), or P\(either\(a, b\)\)"),
        (lambda: P((X > 1) | (Y > 2)), "either"),
        (lambda: P(a & b | (X == 1)), "either"),
        (lambda: E(X**2 | Y), "given="),
        (lambda: sb.Var(u | (v > 1)), "given="),
        (lambda: sb.Cov(u, v | X), "given="),
        (lambda: sb.Dist(u | v), "given="),
        (lambda: sb.Odds(a, b | u), "given="),
        (lambda: sb.Quantile(u | v, 0.5), "given="),
        (lambda: P(X > 0 | Y), "brackets"),
        (lambda: E(u | v == 2), "Python's False"),
        (lambda: P(a and b), "a & b"),
        (lambda: P(~a or b), "either"),
        (lambda: P(not x[1]), "~a"),
        (lambda: P(X == 1 and Y == 2), "a & b"),
        (lambda: P(sb.equal(u, 1) or sb.among(v, {1})), "either"),
        (lambda: P(X in [1, 2]), "among"),
        (lambda: define(H, 1 if Y == 2 else 0), "if_else"),
        (lambda: Uniform([door for door in (1, 2, 3) if door != X]), "neither"),
        (lambda: P(~((X == 1) | (X + Y == 2))), "Python's False"),
        (lambda: P(a, given=numpy.True_), "Python's True"),
        (lambda: sb.Bernoulli(u == 1), "Python's False"),
        (lambda: sb.among(Y, (1, 2)), "an interval or two values"),
        (lambda: Uniform((0, 1)), "an interval or two values"),
        (lambda: sb.total(i, (i, (1, 3))), "integers"),
        (lambda: draw(H, [1 / 6] * 6), "Categorical"),
        (lambda: exact(E(X ^ Y), GAME), "event"),
        (lambda: to_term(sympy.Integral(u, (u, 1, 0))), "wrong way round"),
        (lambda: either([a, b]), r"either\(\*events\)"),
        (lambda: E(Piecewise((1, u == 1), (0, True))), "no random variable"),
        (lambda: sb.total(i, (i, [1, 1, 2])), "1 is listed 2 times"),
        (lambda: sb.without(["red", "red", "blue"], "blue"), "red is listed 2 times"),
        (lambda: sb.Proportional(X, [1, 2, 2.0]), "2 is listed 2 times"),
        (lambda: Model(GAME, draw(H, {X: 1 / 3, Y: 2 / 3})), "could be a label"),
        (lambda: Model(GAME, draw(H, sb.Exactly(Symbol("X")))), "two different"),
    ],
)
def test_a_slip_is_refused_with_the_spelling(build, words):
    with pytest.raises(InputError, match=words):
        build()


@pytest.mark.parametrize(
    ("law", "event", "value"),
    [
        (Uniform(["red", "red", "blue"]), H == "red", "2/3"),
        (Uniform(numpy.array([1, 1, 2.5])), H == 1, "2/3"),
        (Uniform((1, 1.0, Fraction(1), 2)), H == 1, "3/4"),
        (Uniform([X, 1, 2]), (H == 1) & (X == 1), "1/16"),
        (Uniform(numpy.linspace(0, 1, 11)), H <= 0.3, "4/11"),
        (Uniform(numpy.linspace(0, 1, 11, dtype="float32")), H <= 0.3, "4/11"),
        (Uniform(numpy.arange(-1, 1.01, 0.1)), H >= 0, "11/21"),
        ({"p": 1 / 3, "q": 1 / 3, "r": 1 / 3}, H == "p", "1/3"),
        ({0.1 + 0.2: 0.5, 0.3: 0.25, 1: 0.25}, H == 0.3, "3/4"),
        (Uniform({0.1 + 0.2, 0.3, 1}), H == 0.3, "1/2"),
        (sb.Categorical([1 / 6] * 6), H == 1, "1/6"),
        (sb.Bernoulli(1 - 0.9999), H == 1, "1/10000"),
    ],
    ids=str,
)
def test_lists_and_floats(law, event, value):
    assert exact(P(event), GAME, draw(H, law)) == Rational(value)


def test_floats_that_sum_to_one_but_for_rounding():
    weights = numpy.exp([0.1, 0.7, 1.3])
    table = exact(sb.Dist(H), draw(H, sb.Categorical(weights / weights.sum())))
    assert [float(table[k]) for k in (1, 2, 3)] == pytest.approx(weights / weights.sum(), rel=1e-14)
    with pytest.raises(InputError, match="not 1"):
        exact(sb.Dist(H), draw(H, sb.Categorical([0.3333333333] * 3)))


def test_a_float_means_the_simple_number_that_it_was_computed_as():
    chance = random.Random(0)
    for _ in range(300):
        top, bottom, other = (chance.randint(1, 999) for _ in range(3))
        assert Fraction(meant(top / bottom)) == Fraction(top, bottom)
        assert Fraction(meant(-top * (1 / bottom))) == Fraction(-top, bottom)
        assert Fraction(meant(1 - top / 1000)) == 1 - Fraction(top, 1000)
        assert Fraction(meant(top / 100 * (other / 10))) == Fraction(top * other, 1000)


@pytest.mark.parametrize(
    "value", [math.pi, 0.333333333333, 1 - 1e-15, 1 - 2**-30, 1e-300 / 3, 5e-324, 123456.789012]
)
def test_any_other_float_means_what_it_prints(value):
    assert Fraction(meant(value)) == Fraction(repr(value))


def test_sympy_treats_our_variables_as_symbols():
    assert sympy.integrate(X**2 * sympy.exp(-X), (X, 0, oo)) == 2
    assert sympy.limit(sympy.sin(X) / X, X, 0) == 1
    assert sympy.solve([X + Y - 2, X - Y]) == {X: 1, Y: 1}
    assert sympy.Matrix([[X, 1], [Y, 2]]).det() == 2 * X - Y
    assert sympy.diff(x[1] ** 2, x[1]) == 2 * x[1]
    assert sympy.lambdify((X, x), X + x[1])(1, [0, 2]) == 3
    assert sympy.pretty(X * x[1], use_unicode=False) == "X*x[1]"
    assert pickle.loads(pickle.dumps(x[X] + X)) == x[X] + X
    assert {X: 1, Y: 2}[sb.variables("Y")] == 2


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (E(E(X, given=Y)), "E(E(X | Y))"),
        (E((X - E(X)) ** 2), "E((X - E(X))^2)"),
        (P(X > E(X)), "P(X > E(X))"),  # noqa: SIM300
        (sb.Dist(X, given=x), "Dist(X | x)"),
        (sb.Dist(X, given=[Y, {x: data, H: 1}]), "Dist(X | Y, x = data, H = 1)"),
        (E(sb.Minimum(E(X, given=Y), act)), "E(Minimum(E(X | Y), act))"),
        (P(either(a, b, X == 1)), "P(a or b or X = 1)"),
    ],
)
def test_a_question_is_the_same_term_as_its_text(question, text):
    assert to_term(question) == parse_expression(text)
