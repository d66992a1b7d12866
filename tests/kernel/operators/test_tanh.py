"""tanh, which is named in its record alone, in every place where a function can stand."""

import mpmath
import pytest
import sympy

import symbayes
from symbayes import InputError, Model, check
from symbayes.printing.maths.typst import typst_maths

DIE = "k ~ Uniform({1..3})\n"
COIN = Model.parse("symbol a in (0, inf)\nb ~ Bernoulli(tanh(a))")


def close(value):
    return pytest.approx(float(value), rel=1e-12)


def test_in_a_model_and_its_simulation():
    result = Model.parse(DIE + "b ~ Bernoulli(tanh(k)^2)").ask("P(k = 1 | b)")
    wanted = mpmath.tanh(1) ** 2 / sum(mpmath.tanh(k) ** 2 for k in (1, 2, 3))
    assert float(result.evalf()) == close(wanted)
    assert result.simulate(4000).value == pytest.approx(float(wanted), abs=0.03)


def test_an_integral_has_digits():
    result = Model.parse("x ~ Exponential(1)").ask("E(tanh(x))")
    assert float(result.evalf()) == close(mpmath.pi / 2 - 1)


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Argmax(P(b) - a/2, a)", mpmath.atanh(mpmath.sqrt(0.5))),
        ("Solve(P(b) = 1/2, a)", mpmath.atanh(0.5)),
        ("Limit(P(b), a, inf)", 1),
        ("Limit(P(b) / a, a, 0)", 1),
    ],
)
def test_optima_roots_and_limits(question, wanted):
    assert float(COIN.ask(question).evalf()) == close(wanted)


def test_in_python_and_in_typed_answers():
    k = symbayes.variables("k")
    result = Model(symbayes.draw(k, symbayes.Uniform({1, 2}))).ask(symbayes.E(sympy.tanh(k)))
    assert result.exact == (sympy.tanh(1) + sympy.tanh(2)) / 2
    for answer in ("(tanh 1 + tanh 2)/2", r"\frac{\tanh(1) + \tanh 2}{2}", "0.863"):
        assert check(answer, result).is_right
    assert not check("tanh(3)/2", result).is_right


def test_in_print():
    result = COIN.ask("P(b)")
    assert "tanh a" in result.text()
    assert r"\operatorname{tanh} a" in result.latex()
    assert "tanh" in typst_maths(r"\operatorname{tanh} a")


@pytest.mark.parametrize(
    "formula", ["@(k + 1)^2", "-2^@(k)", "(@(k))^2", "@(k)! - factorial(@(k))", "2 @(1 - k)/5"]
)
def test_a_model_keeps_a_name_of_its_own(formula):
    def mean(name):
        own = formula.replace("@", name)
        return Model.parse(f"{DIE}{name} = 3\ny = {own}").ask(f"E(y + {own})").exact

    assert mean("tanh") == mean("theta")


def test_an_index_may_have_the_name():
    assert Model.parse(DIE).ask("E(sum(tanh(k) for tanh in {1..2}))").exact == 6


@pytest.mark.parametrize(
    ("line", "question", "cause"),
    [("tanh = 3", "E(1/tanh(k))", "ambiguous"), ("", "E(tanh(k, 2))", "takes 1 argument")],
)
def test_faults(line, question, cause):
    with pytest.raises(InputError, match=cause):
        Model.parse(DIE + line).ask(question)
