"""digamma in every place where a function can stand."""

import mpmath
import pytest
import sympy

import symbayes
from symbayes import InputError, Model, check

DIE = "k ~ Uniform({1..3})\n"


def close(value):
    return pytest.approx(float(value), rel=1e-12)


def test_in_a_model_and_its_simulation():
    result = Model.parse(DIE + "y = digamma(k)").ask("E(y)")
    wanted = mpmath.mpf(5) / 6 - mpmath.euler
    assert float(result.evalf()) == close(wanted)
    assert result.simulate(4000).value == pytest.approx(float(wanted), abs=0.05)
    assert "ψ(2)" in result.text()
    assert r"\psi(2)" in result.latex()


def test_an_integral_has_digits():
    assert float(Model.parse("x ~ Uniform(2, 3)").ask("E(digamma(x))").evalf()) == close(mpmath.ln2)


def test_an_optimum():
    model = Model.parse("symbol a in (0, inf)\nb ~ Bernoulli(1/2)")
    result = model.ask("Argmax(digamma(a) - a P(b), a)")
    wanted = close(mpmath.findroot(lambda a: mpmath.psi(1, a) - 0.5, 2))
    assert float(result.evalf()) == wanted
    assert float(sympy.sympify(result.json()["exact"], {"Root": symbayes.Root})) == wanted
    assert float(result.exact) == wanted


def test_a_pole_is_refused():
    with pytest.raises(InputError, match="not defined"):
        Model.parse(DIE).ask("E(digamma(k - 1))")


def test_in_python_and_in_typed_answers():
    k = symbayes.variables("k")
    result = Model(symbayes.draw(k, symbayes.Uniform({1, 2}))).ask(symbayes.E(sympy.digamma(k)))
    assert result.exact.doit().expand() == sympy.S.Half - sympy.EulerGamma
    for answer in ("digamma(1) + 1/2", r"\psi(2) - 0.5", "-0.0772"):
        assert check(answer, result).is_right
    assert not check("ψ(2)", result).is_right


def test_a_model_keeps_a_name_of_its_own():
    assert Model.parse(DIE + "digamma ~ Bernoulli(1/2)").ask("E(digamma(k)^2)").exact * 3 == 7
