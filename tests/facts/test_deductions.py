"""Probabilities from stated facts: known values, refusals, and random joint tables."""

import re
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest
import sympy

from symbayes import Model
from symbayes.facts.open_questions import LeftOpen
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.pages.formats import writers

TWO_ROOTS = "independent A, B; P(A, B) = 1/6; P(not A, not B) = 1/3"
UNIONS = "P(A or B) = 0.7; P(A or not B) = 0.9"
MIXTURE = UNIONS + "; k | A ~ Poisson(1); k | not A ~ Poisson(2)"
CHAIN = "G ~ Bernoulli(1/2); H | G ~ Bernoulli(0.9); H | not G ~ Bernoulli(0.2)"
CHAIN += "; P(A | H) = 0.5; P(A | not H) = 0.1"
SQUEEZED = "P(A) = 0.5; P(B) = 0.5; P(A or B) >= 1"
TESTS = "P(ill) = 0.01; P(T1 | ill) = 0.9; P(T1 | not ill) = 0.05"
TESTS += "; P(T2 | ill) = 0.9; P(T2 | not ill) = 0.05"
SOLVED = [
    (UNIONS, "P(B | not A)", "1/4"),
    ("P(a | c) = 0.7; P(a | not c) = 0.3; P(c | a) = 0.6", "P(c)", "9/23"),
    ("P(A | B) = 2 P(A | not B); P(B) = 0.3; P(A) = 0.26", "P(A | B)", "2/5"),
    ("P(A | B) = 2 P(A | not B); P(B) = 0.3", "P(B | A)", "6/13"),
    ("Odds(H) = 1/4; BayesFactor(H : not H | D) = 6", "P(H | D)", "3/5"),
    ("P(L, R) = 0.22; P(not L, not R) = 0.12; P(L) = P(R) + 0.14", "P(L)", "31/50"),
    ("independent A, B; P(A or B) = 0.7; P(A) = 0.4", "P(B)", "1/2"),
    (TWO_ROOTS + "; P(A) > P(B)", "P(A)", "1/2"),
    ("independent A, B; P(A) = P(B); P(A or B) = 1/2", "P(A, B)", "3/2 - sqrt(2)"),
    ("independent A, B, C; P(A) = P(B) = P(C); P(A or B or C) = 3/4", "P(A)", "1 - 2**(1/3)/2"),
    ("H in {1..3}; P(H = 1) = 2 P(H = 2); P(H = 2) = 3 P(H = 3); P(D | H) = H/4", "P(D)", "3/8"),
    ("H in {1..3}; P(H = 1) = 2 P(H = 2); P(H = 3) = 1/4", "E(H)", "7/4"),
    ("independent A; P(A[i]) = 1/2 for i in {1..2}; P(A[1] or A[3]) = 3/5", "P(A[3])", "1/5"),
    ("H ~ Uniform({1..3}); P(A | H < 3) = 0.3; P(A) = 0.5", "P(H = 3 | A)", "3/5"),
    (MIXTURE, "P(A | k = 0)", "3*E/(3*E + 2)"),
    (MIXTURE, "E(k)", "7/5"),
    (UNIONS + "; p ~ Beta(1, 1); k ~ Binomial(3, p)", "E(p | k = 1)", "2/5"),
    (CHAIN, "P(A)", "8/25"),
    (SQUEEZED, "P(A, B)", "0"),
    ("P(A | B) = 0.3", "P(not A | B)", "7/10"),
    ("P(D | H) = 0.9; P(D | not H) = 0.1", "BayesFactor(H : not H | D)", "9"),
    ("P(A) = 2 P(B)", "Odds(A : B)", "2"),
    (UNIONS, "P(A) + P(B | not A)", "17/20"),
    ("P(A[i] or B[i]) = 0.7 for i in {1..20}", "P(not A[7], not B[7])", "3/10"),
]


def model(lines):
    return Model.parse(lines.replace("; ", "\n"))


@cache
def answer(lines, question):
    return model(lines).ask(question)


@pytest.mark.parametrize(("lines", "question", "expected"), SOLVED)
def test_a_question_is_solved(lines, question, expected):
    result = answer(lines, question)
    assert abs(sympy.N(result.exact.doit() - sympy.sympify(expected), 40)) < 1e-35
    for detail in ("brief", "normal", "full"):
        assert result.json(detail)["steps"]


def test_the_pages_compile(compile_latex):
    pages = (answer(lines, question).page() for lines, question, _ in SOLVED)
    log = compile_latex(writers.as_latex_document(tuple(block for p in pages for block in p)))
    assert "Overfull" not in log


def test_facts_that_hold_at_special_values_are_not_called_contradictory():
    lines = "symbol p, q in [0, 1]; P(A | not B) = p; P(A | B) = q; independent A, B"
    assert model(lines).ask("P(A)", set={"p": "1/3", "q": "1/3"}).exact == sympy.Rational(1, 3)


def test_a_symbolic_divisor_is_stated():
    lines = "symbol p in (0, 1); symbol q in (0, 1); P(A) = p; P(A | B) = q; P(A | not B) = 1/2"
    result = model(lines).ask("P(B)")
    assert result.exact.subs({x: sympy.Rational(3, 4) for x in result.exact.free_symbols}) == 1
    assert result.json()["conditions"][0] == "1 - 2q ≠ 0"


@pytest.mark.parametrize(
    ("lines", "question", "words"),
    [
        (UNIONS, "P(B)", "between 0.1 and 0.7"),
        (TESTS, "P(ill | T1, T2)", "`independent T1, T2 | ill` would settle it"),
        ("P(d) = 0.2; P(s | d) = 0.65", "P(d | s)", "P(s | not d) would settle it"),
        ("P(d) = 0.1; P(sick | d) = 1; P(sik | not d) = 0.1", "P(d | sick)", "sick and sik"),
        (TWO_ROOTS, "P(A)", "1/3 or 1/2"),
        (CHAIN, "P(A | G)", "`independent A, G | H`"),
        ("symbol p in (0, 1/2); P(A) = p; P(B) = p", "P(A, B)", "with p = 1/4"),
        ("P(D | H) = 0.9; P(D | not H) = 0.1", "Odds(H | D)", "open"),
        ("P(A) = 0.5; P(B) = 0.5; P(C) = 0.5; E = (A or B); independent E, C", "P(A, C)", "open"),
    ],
)
def test_an_open_question_says_so(lines, question, words):
    with pytest.raises(LeftOpen, match=re.escape(words)):
        model(lines).ask(question)


@pytest.mark.parametrize(
    ("lines", "words", "line"),
    [
        ("P(m) = 0.3; P(p) = 0.5; P(m and p) = 0.4", "P(m) = 0.3 and P(m and p) = 0.4 contra", 3),
        ("P(A or B) = 95", "above 1", 1),
        ("P(A) = 0; P(B | A) = 0.5; P(B | not A) = 0.2", "cannot happen", 2),
        ("P(A) = 0.5; P(B) = 0.5; P(A, B) = 0.3; independent A, B", "`independent A, B`", 4),
        ("independent A, B; P(A, B) = 0.3; P(not A, not B) = 0.3", "contradict", 3),
        (TWO_ROOTS + "; P(A) > 0.9", "contradict", 4),
        ("P(A) P(A) = 2", "cannot hold", 1),
        ("P(A) > P(B); P(C) = 1/2; P(B) >= P(A)", "P(A) > P(B) and P(B) >= P(A) contra", 3),
        ("X ~ Uniform({1..6}); a = (X > 3); b = (X > 1); independent a, b", "X ~ Uniform", 4),
    ],
)
def test_a_contradiction_names_its_facts(lines, words, line):
    with pytest.raises(InputError, match=re.escape(words)) as caught:
        model(lines)
    assert caught.value.place.line == line


def test_an_impossible_condition_is_refused():
    with pytest.raises(InputError, match="probability 0"):
        model("P(A or B) = 0; P(C) = 1/2").ask("P(C | A)")


@pytest.mark.parametrize(
    ("fact", "error", "words"),
    [
        ("P(A or B) = 1 / P(A, not A)", InputError, "divides by zero"),
        ("sqrt(P(A or B)) = P(A)", Unsupported, "not a ratio of polynomials"),
        ("P(A) / (P(A) - P(B)) > 2", Unsupported, "may take either sign"),
    ],
)
def test_a_fact_whose_fractions_cannot_be_cleared_is_refused(fact, error, words):
    with pytest.raises(error, match=words):
        model(fact).ask("P(A)")


def test_a_range_under_independence_is_checked():
    lines = "symbol q in [0, 1]; independent A, B; P(not B | A) = q; P(A, B) = 4/25"
    record = model(lines).ask("Maximum(P(not B), q)").json()
    assert (record["exact"], record["conditions"]) == ("21/25", [])


def test_too_many_linked_propositions_are_refused():
    with pytest.raises(Unsupported, match="9 propositions"):
        model("P(A[i] or A[i + 1]) = 0.5 for i in {1..30}").ask("P(A[1])")


# Against random joint tables


def random_event(rng, names):
    chosen = rng.sample(names, rng.choice([1, 1, 2, 2, len(names)]))
    joiner = rng.choice([" and ", " and ", " or "])
    return joiner.join(rng.choice(["", "", "not "]) + name for name in chosen)


def random_table(rng):
    """Each outcome with its probability, and the `independent` lines that hold."""
    names = list("ABC"[: rng.choice([2, 3, 3])])
    outcomes = [dict(zip(names, v, strict=True)) for v in product((1, 0), repeat=len(names))]
    kind = rng.choice(["any", "any", "mutual", "given"][: len(names) + 1])
    least = 0 if rng.random() < 0.3 else 1
    if kind == "any":
        weights, lines = [rng.randint(least, 6) + (k == 0) for k in range(len(outcomes))], []
    else:
        odds = {key: rng.randint(least, 4) for key in product(names, (0, 1))}
        weights = [1] * len(outcomes)
        for k, outcome in enumerate(outcomes):
            for name in names:
                share = odds[name, outcome["C"] if kind == "given" and name != "C" else 0]
                weights[k] *= share if outcome[name] else 5 - share
        lines = ["independent " + ("A, B | C" if kind == "given" else ", ".join(names))]
    table = [(o, Fraction(w, sum(weights))) for o, w in zip(outcomes, weights, strict=True)]
    return names, table, lines


def indicator(event, table):
    return [int(bool(eval(event, {}, outcome))) for outcome, _ in table]


def random_probability(rng, names, table):
    """Its text, its value, and the linear equation that the two make."""
    while True:
        event, given = random_event(rng, names), rng.choice(["1", random_event(rng, names)])
        top, bottom = indicator(f"({event}) and ({given})", table), indicator(given, table)
        masses = [sum(p for k, (_, p) in enumerate(table) if row[k]) for row in (top, bottom)]
        if masses[1]:
            value = Fraction(masses[0]) / masses[1]
            row = [a - value * b for a, b in zip(top, bottom, strict=True)]
            return f"P({event}{'' if given == '1' else ' | ' + given})", value, row


@pytest.mark.parametrize("seed", range(20))
def test_facts_from_a_table_give_its_values(seed):
    rng = Random(seed)
    names, table, lines = random_table(rng)
    is_linear, rows = not lines, []
    for _ in range(rng.randint(2, len(table))):
        shown, value, row = random_probability(rng, names, table)
        other, scale, _ = random_probability(rng, names, table)
        if scale and rng.random() < 0.15:
            lines.append(f"{shown} = ({value / scale}) * {other}")
            is_linear = False
        else:
            lines.append(f"{shown} = {value}")
            rows.append(row)
    built = Model.parse("\n".join([*(f"{name} in {{0, 1}}" for name in names), *lines]))
    for _ in range(3):
        question, value, row = random_probability(rng, names, table)
        try:
            result = built.ask(question)
        except LeftOpen as error:
            if all(p for _, p in table):
                assert sympy.Matrix([*rows, row]).rank() > sympy.Matrix(rows).rank()
            if ends := re.search(r"between (\S+) and (\S+)", error.cause):
                assert Fraction(ends[1]) <= value <= Fraction(ends[2])
        except Unsupported:
            assert not is_linear
        else:
            assert result.exact.doit() == value
            assert result.text()
