"""A value, quoted as a term, has that value."""

import pytest
import sympy

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.evaluation.quoting import quote
from symbayes.language.notation.parse import parse_expression as read
from symbayes.printing.text import text

value = Evaluator(unevaluated=True)


@pytest.mark.parametrize("source", ["T - 1", "1 - p", "2T + 3n", "a/2", "-1/3", "b (1 - a)"])
def test_simple_forms_are_as_a_person_writes_them(source):
    assert text(quote(value(read(source)), "Tn")) == source


@pytest.mark.parametrize(
    "source",
    [
        "-(a + 1)^2 / (3 sqrt(b))",
        "2^100 a^(-b) exp(1) pi",
        "a if a < b or b = 2 else max(b, 1)",
        "(a >= 2 b) floor(a / 2) a!",
        "integral(t^a for t in (0, b)) + sum(a^k for k in {0..inf})",
    ],
)
def test_the_value_is_kept(source):
    found = quote(value(read(source)))
    for known in ({"a": 5, "b": 2}, {"a": 2, "b": 4}, {"a": 4, "b": 3}):
        assert value(found, known) == value(read(source), known)


def test_an_undefined_value_is_refused():
    with pytest.raises(Unsupported, match="not defined"):
        quote(sympy.zoo * sympy.Symbol("a"))
