"""What `sympy_syntax` prints, SymPy reads back to the same value."""

import math
import random
import re
from fractions import Fraction

import pytest
import sympy

from symbayes.kernel.terms import Label, Name, Num, Over, call, num
from symbayes.printing.sympy_syntax import sympy_syntax
from symbayes.printing.text import text

VALUES = {"a": Fraction(3, 7), "b": Fraction(-5, 2)}
i, n = Name("i"), Name("n")
HALF = num(Fraction(1, 2))


def c(head, *args):
    return call(head, *(num(arg) if isinstance(arg, int) else arg for arg in args))


def random_term(rng, depth):
    """A term, with its value worked out on fractions."""
    if depth == 0 or rng.random() < 0.15:
        if rng.random() < 0.4:
            name = rng.choice("ab")
            return Name(name), VALUES[name]
        value = Fraction(rng.randint(-9, 9), rng.choice([1, 1, 2, 3]))
        return Num(value), value
    kind = rng.choice(["add", "mul", "neg", "div", "pow"])
    parts = [random_term(rng, depth - 1) for _ in range(rng.randint(2, 3))]
    (x, u), (y, v) = parts[:2]
    if kind == "div" and v:
        return c("div", x, y), u / v
    if kind == "pow" and u:
        power = rng.randint(-2, 3)
        return c("pow", x, power), u**power
    if kind in ("add", "mul"):
        combine = sum if kind == "add" else math.prod
        return c(kind, *(t for t, _ in parts)), combine(value for _, value in parts)
    return c("neg", x), -u


def as_python(printed):
    """Terminal text with its implied multiplications written out."""
    printed = printed.replace("×", "*").replace("^", "**")
    return re.sub(r"(?<=[\w)]) (?=[\w(])|(?<=\d)(?=[ab])", "*", printed)


@pytest.mark.parametrize("printer", [sympy_syntax, lambda term: as_python(text(term))])
def test_random_arithmetic_reads_back(printer):
    rng = random.Random(1)
    known = {name: sympy.Rational(value) for name, value in VALUES.items()}
    for _ in range(400):
        term, value = random_term(rng, 4)
        if "⋯" not in (printed := printer(term)):
            assert sympy.sympify(printed, locals=known) == sympy.Rational(value), printed


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (c("Phi", 1), 0.8413447460685429),
        (c("div", 1, c("B", 2, 3)), 12),
        (c("BetaRegularized", HALF, 2, 1), 0.25),
        (c("GammaRegularized", 2, 1), 2 / math.e),
        (c("mod", -7, 3), 2),
        (c("ceil", HALF), 1),
        (c("log", 8, 2), 3),
        (c("mean", c("list", 1, 2, 6)), 3),
        (c("mul", 5, c("in", 2, c("setminus", c("range", 1, 3), c("set", 1)))), 5),
        (c("if", c("lt", 2, 1), 7, c("if", c("not", c("eq", 1, 2)), 8, 9)), 8),
        (Over("sum", (("i", c("range", 1, 3)),), c("index", c("list", 5, 6, 9), i)), 20),
        (Over("sum", (("i", c("setminus", c("range", 1, 4), c("set", 2))),), i), 8),
        (Over("prod", (("i", c("set", 2, 5)),), i), 10),
        (Over("max", (("i", c("range", 1, 4)),), c("mul", i, i)), 16),
        (Over("sum", (("beta", c("()", 0, 2)), ("N", c("range", 1, 2))), Name("beta")), 4),
        (Over("sum", (("x[1]", c("()", 0, 2)),), Name("x[1]")), 2),
        (c("add", 1, Over("all", (("i", c("range", 1, 3)),), c("gt", i, 0))), 2),
    ],
)
def test_functions_read_back(term, value):
    assert float(sympy.sympify(sympy_syntax(term)).doit().evalf()) == pytest.approx(value)


def test_the_forms_of_the_interface():
    top = c("mul", c("factorial", 140), c("factorial", 110))
    assert sympy_syntax(c("div", top, c("factorial", 251))) == (
        "factorial(140)*factorial(110)/factorial(251)"
    )
    assert sympy_syntax(Num(Fraction(99, 100), "0.99")) == "99/100"
    assert sympy_syntax(c("table", c("pair", 1, HALF), c("pair", 2, HALF))) == "{1: 1/2, 2: 1/2}"
    assert sympy_syntax(c("set", 2, 3)) == "{2, 3}"
    assert sympy_syntax(c("[]", 0, HALF)) == "(0, 1/2)"
    assert sympy_syntax(Label("<5")) == "<5"


def test_a_huge_integer_reads_back():
    assert sympy.sympify(sympy_syntax(num(-(7**20000)))) == -(7**20000)


def test_awkward_names_read_back():
    term = c("add", Name("lambda"), Name("y[3]"), c("index", Name("y"), n), Name("p'"))
    assert len(sympy.sympify(sympy_syntax(term)).args) == 4
    gamma = sympy.Symbol("gamma")
    read = sympy.sympify(sympy_syntax(c("Gamma", Name("gamma"))), locals={"gamma": gamma})
    assert read.subs(gamma, 5) == 24


def test_a_root_can_stand_in_arithmetic():
    root = Over("root", (("i", c("()", 0, 1)),), c("add", i, c("neg", n)))
    assert sympy.sympify(sympy_syntax(c("mul", 2, root))).free_symbols == {sympy.Symbol("n")}
