"""The engine and the checker share the densities, so each is compared with SciPy's."""

import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from scipy import stats

from symbayes.kernel import families
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.families.catalogue import dirichlet, multinomial
from symbayes.kernel.model.folding import constant
from symbayes.kernel.terms import Label, call, num
from symbayes.solvers.quadrature.digits import evalf
from tests.oracles.scipy_laws import SCIPY, parameters


def term(x):
    return num(x) if x >= 0 else call("neg", num(-x))


def value(formula):
    return float(evalf(constant.expression(formula), 15))


def instances(name):
    random = Random(name)
    for _ in range(6):
        exact = parameters(name, random)
        yield list(map(term, exact)), SCIPY[name](*map(float, exact))


def test_every_family_is_compared():
    assert FAMILIES.keys() == SCIPY.keys()


@pytest.mark.parametrize("name", FAMILIES)
def test_density(name):
    for terms, law in instances(name):
        is_discrete = hasattr(law, "pmf")
        for x in law.ppf([0.02, 0.3, 0.6, 0.97]):
            x = Fraction(f"{x:.4g}")
            expected = (law.pmf if is_discrete else law.pdf)(float(x))
            found = value(FAMILIES[name].density(term(x), *terms))
            assert found == pytest.approx(expected, rel=1e-9), (terms, x)


@pytest.mark.parametrize("name", FAMILIES)
def test_support(name):
    """A Hypergeometric's may be wider than SciPy's, with a mass of zero on the rest."""
    for terms, law in instances(name):
        members, (low, high) = constant(FAMILIES[name].support(*terms)), law.support()
        if members.span is None:
            assert set(members.each()) == {low, high}
        elif name == "Hypergeometric":
            masses = {k: value(FAMILIES[name].density(num(k), *terms)) for k in members.each()}
            assert [k for k in masses if masses[k]] == list(range(int(low), int(high) + 1))
        else:
            assert members.span.is_integer == hasattr(law, "pmf")
            ends = [float(lift(end)) for end in (members.span.low, members.span.high)]
            assert ends == pytest.approx([low, high])


@pytest.mark.parametrize("name", [name for name in FAMILIES if FAMILIES[name].total])
@pytest.mark.parametrize("count", [1, 3])
def test_the_law_of_a_sum(name, count):
    """Cumulants add: the first four pin a sum down within these families."""

    def cumulants(law):
        mean, variance, skew, kurtosis = law.stats("mvsk")
        return np.array([mean, variance, skew * variance**1.5, kurtosis * variance**2])

    for terms, law in instances(name):
        total = FAMILIES[name].total(num(count), *terms)
        summed = SCIPY[total.head](*map(value, families.standard(total)))
        assert cumulants(summed) == pytest.approx(count * cumulants(law))


@pytest.mark.parametrize(
    ("name", "word", "law"),
    [
        ("Poisson", "rate", stats.poisson(3)),
        ("Gamma", "scale", stats.gamma(2, scale=3)),
        ("Exponential", "mean", stats.expon(scale=3)),
        ("Exponential", "scale", stats.expon(scale=3)),
        ("Normal", "var", stats.norm(2, math.sqrt(3))),
        ("Normal", "precision", stats.norm(2, 1 / math.sqrt(3))),
        ("LogNormal", "var", stats.lognorm(math.sqrt(3), scale=math.exp(2))),
        ("LogNormal", "precision", stats.lognorm(1 / math.sqrt(3), scale=math.exp(2))),
    ],
)
def test_keywords(name, word, law):
    first = [num(2)] * (len(FAMILIES[name].parameters) - 1)
    terms = families.standard(call(name, *first, call("keyword", Label(word), num(3))))
    expected = (law.pmf if hasattr(law, "pmf") else law.pdf)(4)
    assert value(FAMILIES[name].density(num(4), *terms)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("counts", [(3, 0, 1), (1, 1, 1), (2, 5, 4)])
def test_multinomial_and_dirichlet(counts):
    shares, shapes = [Fraction(k, 10) for k in (2, 3, 5)], [Fraction(k + 1, 2) for k in counts]
    terms, floats = list(map(num, shares)), list(map(float, shares))
    mass = multinomial(list(map(num, counts)), num(sum(counts)), terms)
    density = dirichlet(terms, list(map(num, shapes)))
    assert value(mass) == pytest.approx(stats.multinomial.pmf(counts, sum(counts), floats))
    assert value(density) == pytest.approx(stats.dirichlet.pdf(floats, list(map(float, shapes))))
