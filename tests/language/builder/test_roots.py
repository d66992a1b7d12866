"""A root that symbayes prints or returns can be read back."""

import pickle

import pytest
import sympy
from scipy import stats

import symbayes


@pytest.mark.parametrize(
    ("model", "question", "expected"),
    [
        ("p ~ Beta(141, 111)", "Median(p)", stats.beta(141, 111).median()),
        ("p ~ Beta(3, 4)", "Median(p)", stats.beta(3, 4).median()),
        ("x ~ Gamma(3, 2)", "Quantile(x, 0.9)", stats.gamma(3, scale=1 / 2).ppf(0.9)),
        ("x ~ Normal(1, 2)", "Quantile(x, 0.9)", stats.norm(1, 2).ppf(0.9)),
    ],
)
def test_as_an_answer_a_reference_and_an_expression(model, question, expected):
    result = symbayes.Model.parse(model).ask(question)
    printed = result.json()["exact"]
    assert "Root(" in printed
    assert symbayes.check(printed, result).verdict == "exact"
    for reference in (printed, result.exact, sympy.sympify(printed)):
        assert symbayes.check(f"{expected:.9f}", reference).verdict == "rounded"
        assert symbayes.check(f"{expected + 1e-8:.9f}", reference).verdict == "wrong"
    copied = pickle.loads(pickle.dumps(result.exact))
    for expr in (sympy.sympify(printed, {"Root": symbayes.Root}), copied):
        assert float(expr) == pytest.approx(expected, rel=1e-10)


def test_nested_roots():
    result = symbayes.Model.parse("x ~ Gamma(3, 2)").ask("HDI(x, 0.9)")
    printed = result.json()["exact"]
    assert symbayes.check(printed, result).verdict == "exact"
    assert symbayes.check(printed.replace("9/10", "4/5"), result).verdict == "wrong"


@pytest.mark.parametrize(("index", "digits"), [(0, "-1.879"), (1, "0.3473"), (2, "1.532")])
def test_each_real_root_of_a_polynomial(index, digits):
    x = sympy.Symbol("x")
    assert symbayes.check(digits, sympy.CRootOf(x**3 - 3 * x + 1, index)).verdict == "rounded"
