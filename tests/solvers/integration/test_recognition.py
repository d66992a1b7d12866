"""Posteriors are named by their shapes, and a name means the right density."""

import math
from random import Random

import pytest
import sympy
from scipy import integrate, stats

import symbayes
from symbayes import Model
from symbayes.kernel.families import FAMILIES
from tests.oracles.scipy_laws import SCIPY, parameters

NEVER_NAMED = {"Bernoulli", "Binomial", "Hypergeometric", "BetaBinomial", "Laplace"}
SPECIAL_CASES = {"Exponential": "Gamma", "Beta": "Uniform", "StudentT": "Cauchy"}


def named(result):
    """SciPy's law for the family and the parameters that the result gives."""
    return SCIPY[result.family](*(float(sympy.sympify(p)) for p in result.json()["parameters"]))


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - NEVER_NAMED))
def test_a_draw_is_named_as_it_was_drawn(name):
    """A new family fails here until it is recognised, or is listed as never named."""
    random = Random(name)
    for _ in range(3):
        values = parameters(name, random)
        result = Model.parse(f"x ~ {name}({', '.join(map(str, values))})").ask("Dist(x)")
        assert result.family in (name, SPECIAL_CASES.get(name, name))
        levels = [0.1, 0.5, 0.9]
        assert named(result).ppf(levels) == pytest.approx(
            SCIPY[name](*map(float, values)).ppf(levels)
        )


def normals(v):
    return stats.norm(1, math.sqrt(v)).pdf([1, 2, 4]).prod()


NORMALS = "y[i] ~ Normal(1, var = x) for i in {1..3}"
POSTERIORS = [  # the model, the data, the family, and prior times likelihood
    (
        f"x ~ ScaledInverseChiSquared(4, 2)\n{NORMALS}",
        "y = [1, 2, 4]",
        "ScaledInverseChiSquared",
        lambda x: stats.chi2(4).pdf(8 / x) / x**2 * normals(x),
    ),
    (
        f"x ~ InverseGamma(2, 4)\n{NORMALS}",
        "y = [1, 2, 4]",
        "InverseGamma",
        lambda x: stats.invgamma(2, scale=4).pdf(x) * normals(x),
    ),
    (
        "x ~ BetaPrime(2, 1.5)\nk ~ Binomial(10, x / (1 + x))",
        "k = 3",
        "BetaPrime",
        lambda x: stats.betaprime.pdf(x, 2, 1.5) * stats.binom.pmf(3, 10, x / (1 + x)),
    ),
    (
        "r ~ Gamma(2, 3)\nx ~ Exponential(r)\ny ~ Exponential(r)",
        "y = 0.5",
        "Lomax",
        lambda x: integrate.quad(lambda r: r**3 * math.exp(-r * (3.5 + x)), 0, 60 / (3.5 + x))[0],
    ),
    (
        "x ~ LogNormal(1, 0.5)\ny ~ LogNormal(log(x), 2)",
        "y = 3",
        "LogNormal",
        lambda x: stats.lognorm.pdf(x, 0.5, scale=math.e) * stats.lognorm.pdf(3, 2, scale=x),
    ),
    (
        "x ~ Weibull(3, 2)\nk ~ Poisson(x^3)",
        "k = 0",
        "Weibull",
        lambda x: stats.weibull_min.pdf(x, 3, scale=2) * stats.poisson.pmf(0, x**3),
    ),
    (
        "x ~ Rayleigh(2)\nk ~ Poisson(pi x^2)",
        "k = 0",
        "Rayleigh",
        lambda x: stats.rayleigh.pdf(x, scale=2) * stats.poisson.pmf(0, math.pi * x**2),
    ),
    (
        "x ~ ChiSquared(3)\nk ~ Poisson(x)",
        "k = 2",
        "Gamma",
        lambda x: stats.chi2.pdf(x, 3) * stats.poisson.pmf(2, x),
    ),
    (
        "x ~ InverseGamma(2, 3)\ny ~ Weibull(3, x^(1/3))",
        "y = 2",
        "InverseGamma",
        lambda x: stats.invgamma.pdf(x, 2, scale=3) * stats.weibull_min.pdf(2, 3, 0, x ** (1 / 3)),
    ),
]


@pytest.mark.parametrize(("model", "data", "family", "weight"), POSTERIORS)
def test_posteriors_against_quadrature(model, data, family, weight):
    model = Model.parse(model)
    result = model.ask(f"Dist(x | {data})")
    assert result.family == family
    total = integrate.quad(weight, 0, math.inf, epsabs=0)[0]
    for x in named(result).ppf([0.1, 0.5, 0.9]):
        assert named(result).pdf(x) == pytest.approx(weight(x) / total, rel=1e-6)
    mean = integrate.quad(lambda x: x * weight(x), 0, math.inf, epsabs=0)[0] / total
    assert float(model.ask(f"E(x | {data})").evalf()) == pytest.approx(mean, rel=1e-6)


def test_one_record_reaches_python_answers_slips_and_simulation():
    x, y = sympy.symbols("x y")
    prior = symbayes.draw(x, symbayes.ScaledInverseChiSquared(9, s2=2))
    model = Model(prior, symbayes.draw(y, symbayes.Normal(0, var=x)))
    result = model.ask(symbayes.Dist(x, given=sympy.Eq(y, 3)))
    assert "the second parameter is the square of the scale" in " ".join(result.text().split())
    for answer, verdict in [
        ("ScaledInverseChiSquared(10, 27/10)", "exact"),
        ("scaledinvchisq(nu = 10, s2 = 2.7)", "exact"),
        ("InvGamma(5, 27/2)", "exact"),
        ("ScaledInverseChiSquared(10, 2)", "wrong"),
    ]:
        assert symbayes.check(answer, result).verdict == verdict
    assert symbayes.check("ScaledInverseChiSquared(9, 2)", result).mistakes[0] == "ignored-data"
    estimate = model.ask(symbayes.E(x, given=sympy.Eq(y, 3))).simulate(4000)
    assert estimate.value == pytest.approx(27 / 8, abs=4 * estimate.standard_error)


@pytest.mark.parametrize("law", ["(4, 2)", "(4, s2 = 2)", "(s2 = 2, df = 4)"])
def test_a_family_that_is_not_reserved_may_be_expected(law, tmp_path):
    path = tmp_path / "problem.toml"
    part = f"[[part]]\nask = 'Dist(x)'\nexpect = 'ScaledInverseChiSquared{law}'"
    path.write_text(f"model = 'x ~ InverseGamma(2, 4)'\n{part}")
    assert [result.expect_holds for result in symbayes.load(path).solve()] == [True]


@pytest.mark.parametrize("word", list(FAMILIES)[list(FAMILIES).index("LogNormal") + 1 :])
def test_the_name_of_a_further_family_is_still_free(word):
    model = Model.parse(f"{word} = 3\np ~ Uniform(0, 1)\ny = {word}(1 - p)^2")
    assert model.ask("E(y)").exact == 1
    assert model.ask(f"{word}(1 - E(p))").exact == sympy.Rational(3, 2)
    assert Model.parse(f"H ~ Uniform({{{word}, other}})").ask(f"2 P(H = {word})").exact == 1
    with pytest.raises(symbayes.InputError, match="a distribution stands where a value"):
        Model.parse(f"x = {word}(2, 3)")
