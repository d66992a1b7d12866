"""Random results, printed in every form and read back; and a seeded fuzz of the reader."""

import random
from fractions import Fraction

import pytest

from symbayes.api.checking import check
from symbayes.kernel.terms import Name, call, num
from symbayes.printing.latex import latex
from symbayes.printing.sympy_syntax import sympy_syntax
from symbayes.printing.text import text
from tests.grading.test_verdicts import CASES

SYMBOLS = ["alpha in (0, inf)", "q in (0, 1)", "n in {1..inf}"]
FORMS = [
    text,
    latex,
    sympy_syntax,
    lambda term: rf"$P(H \mid D) = \boxed{{{latex(term)}}}$",
    lambda term: sympy_syntax(term).replace("**", "^").replace("*", " × ").replace("-", "−"),
]
PIECES = [
    *"0123456789" * 2,
    *"+-*/^!()[]{}.,;:=|%$_ \\&'\"~≈√½²∑∫αnqex\n\0",
    *[r"\frac", r"\sqrt", r"\binom", r"\boxed", r"\text", r"\left(", r"\right)", r"\over"],
    *["Gamma(", "B(", "exp(", "ln ", "log_", "floor(", "Beta(", "Piecewise(", "sum(", "min("],
    *[" in ", " to ", " if ", " else ", " for ", " or ", "inf", "999999", "e999", "^9", "()"],
]
REFERENCES = ["2/3", "gamma(alpha + n)*q", "Beta(2, 3)", "{1: 1/3, 2: 2/3}", "[0.2, 0.7]", "{2, 3}"]


def argument(rng, names):
    number = num(rng.randint(2, 40))
    if not names or rng.random() < 0.4:
        return number
    name = Name(rng.choice(["alpha", "n"]))
    return rng.choice([name, name + number, num(2) * name + number])


def result(rng, names, depth):
    """A positive term, of the kinds that derivations end in."""
    if depth:
        a, b = (result(rng, names, rng.randrange(depth)) for _ in range(2))
        return rng.choice([a + b, a * b, a * b, call("div", a, b), call("pow", a, num(2))])
    x, y = argument(rng, names), argument(rng, names)
    chance = Name("q") if names else num(Fraction(rng.randint(1, 8), 9))
    return rng.choice(
        [
            x,
            call("Gamma", x),
            call("factorial", num(rng.randint(2, 300))),
            call("B", x, y),
            call("binomial", x + y, y),
            call("pow", chance, x),
            call("pow", 1 - chance, y),
            call("exp", -x),
            call("log", x + 1),
            call("sqrt", x),
            call("pi"),
        ]
    )


@pytest.mark.parametrize("names", [False, True])
def test_printed_results_read_back_as_exact_and_perturbed_ones_as_wrong(names):
    rng = random.Random(int(names))
    for _ in range(30):
        term = result(rng, names, rng.randrange(4))
        reference = sympy_syntax(term)
        nudge = call("pow", num(10), -num(rng.choice([1, 9, 40, 150])))
        changed = rng.choice([term * (nudge + 1), term + nudge, term * num(2)])
        for form in FORMS:
            found = check(form(term), reference, SYMBOLS)
            assert (found.verdict, found.proved) == ("exact", True), (form(term), found.message)
        form = rng.choice(FORMS)
        assert check(form(changed), reference, SYMBOLS).verdict == "wrong", form(changed)


def test_fractions_in_words_and_decimals():
    rng = random.Random(2)
    for _ in range(30):
        top, bottom = rng.randint(1, 9999), 101 * rng.randint(100, 999)
        units = round(Fraction(top, bottom) * 10**7)
        for step, verdicts in ((0, ("exact", "rounded")), (1, ("wrong",))):
            decimal = f"0.{units + step:07}"
            forms = [f"{top + step} in {bottom:,}", f"{top + step} out of {bottom}", decimal]
            forms += [decimal.replace(".", ","), f"{int(decimal[2:4])}.{decimal[4:]}%"]
            forms += [f"{units + step}e-7", rf"{units + step} \times 10^{{-7}}"]
            for form in forms:
                assert check(form, f"{top}/{bottom}").verdict in verdicts, form


def fuzzed(rng):
    if rng.random() < 0.4:
        return "".join(rng.choices(PIECES, k=rng.randint(1, 12)))
    typed = rng.choice(CASES)["answer"][:200]
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(typed))
        typed = typed[:at] + rng.choice(PIECES) + typed[at + rng.randrange(3) :]
    return typed


def test_the_reader_never_crashes():
    rng = random.Random(3)
    for _ in range(2000):
        found = check(fuzzed(rng), rng.choice(REFERENCES), SYMBOLS)
        assert found.message
        assert bool(found.read_as) == (found.verdict != "unreadable")
