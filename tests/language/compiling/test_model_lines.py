"""What the lines of a model mean: regions, sets with repeats, improper priors, long checks."""

import re
from fractions import Fraction
from itertools import product

import pytest

import symbayes
from symbayes import Model
from symbayes.kernel.errors import InputError, Unsupported


def model(lines):
    return Model.parse(lines.replace("; ", "\n"))


def number(result):
    return Fraction(str(result.exact.doit()))


@pytest.mark.parametrize(
    ("region", "holds"),
    [
        ("X in {1..3}, Y in {1..2}", lambda x, y: 1 <= x <= 3 and 1 <= y <= 2),
        ("{1..3}", lambda x, y: 1 <= x <= 3 and 1 <= y <= 3),
        ("Y in {1..X}, X in {1..3}", lambda x, y: 1 <= y <= x <= 3),
        ("X in {0..3}, Y in {0..3}, X + Y <= 3", lambda x, y: x + y <= 3),
        ("X in {0..3}, Y = 3 - X", lambda x, y: x + y == 3),
        ("X in {1..3}, Y in {1..3} - {X}", lambda x, y: x != y and {x, y} <= {1, 2, 3}),
        ("(X = 1 and Y = 2) or (X = 3 and Y = 1)", lambda x, y: (x, y) in ((1, 2), (3, 1))),
    ],
)
def test_a_joint_mass_function_agrees_with_enumeration(region, holds):
    weights = {(x, y): x + 2 * y for x, y in product(range(5), repeat=2) if holds(x, y)}
    joint = model(f"(X, Y) ~ Proportional(X + 2 Y, {region})")
    for question, value in [
        ("P(X = 1)", lambda x, y: x == 1),
        ("P(X = 1, Y = 4)", lambda x, y: (x, y) == (1, 4)),
        ("E(X Y)", lambda x, y: x * y),
    ]:
        total = sum(value(*cell) * weight for cell, weight in weights.items())
        assert number(joint.ask(question)) == Fraction(total, sum(weights.values()))


@pytest.mark.parametrize("question", ["E(X Y)", "P(X = 3 | Y = 2)", "E(k | X = 2, Y = 1)"])
def test_a_joint_mass_function_is_simulated(question):
    joint = "k ~ Uniform({0..3}); (X, Y) ~ Proportional(X + k Y^3, X in {1..3}, Y in {1..X})"
    result = model(joint).ask(question)
    estimate = result.simulate(4000)
    assert abs(estimate.value - number(result)) < 4 * estimate.standard_error


MIXED = "(n, p) ~ Proportional(p^n, n in {0..2}, 0 < p < 1)"
ONE_FEWER = "n ~ Uniform({1..3}); y[i] ~ Bernoulli(1/2) for i in {1..n-1}"
THRESHOLD = "x ~ Uniform(0, 6); y | x < 3 ~ Bernoulli(1/2); y | x > 3 ~ Bernoulli(1/3)"


@pytest.mark.parametrize(
    ("lines", "question", "value"),
    [
        ("W ~ Proportional(W, W in {1..3})", "P(W = 1)", "1/6"),
        ("W ~ Proportional(W, W in {1..3}, W != 2)", "P(W = 1)", "1/4"),
        ("D ~ Proportional(2 if D = up else 1, D in {up, down})", "P(D = up)", "2/3"),
        (MIXED, "P(n = 0)", "6/11"),
        (MIXED, "E(p)", "13/22"),
        (MIXED, "P(n = 1 | p = 1/2)", "2/7"),
        ("(X, Y) ~ Proportional(1/2^(X+Y), X in {0..inf}, Y in {0..X})", "P(X = 0)", "3/8"),
        ("(x, y) ~ Proportional(x + y, (0, 1))", "Density(x = 1/2, y = 2)", "0"),
        ("a, b ~ Proportional(1, (0, inf)); y ~ Poisson(a)", "E(a | y = 3)", "4"),
        ("(a, b) ~ Proportional(1/(a b), a > 0, b > 0); y ~ Poisson(b)", "E(b | y = 3)", "3"),
        ("ball ~ Uniform({red, red, blue})", "P(ball = red)", "2/3"),
        ("die ~ Uniform({1, 1, 2, 3, 3, 3})", "E(die)", "13/6"),
        ("die ~ Uniform({1, 1, 2, 3}) within {1, 2}", "P(die = 1)", "2/3"),
        ("k ~ Uniform({1..3}); x ~ Uniform({k, k, 2})", "P(x = 2)", "5/9"),
        ("k ~ Uniform({1..3}); x ~ Uniform({k, 2})", "P(x = 2)", "2/3"),
        ("k ~ Uniform({1..3}); x ~ Uniform({k - 1, k, k + 1})", "P(x = 2)", "1/3"),
        ("k ~ Uniform({1..3}); x ~ Proportional(1, {k, 1, 2})", "E(x)", "5/3"),
        ("z ~ {1: 1/2, 1: 1/4, 3: 1/4}; w ~ Poisson(z)", "E(w)", "3/2"),
        ("z ~ {1: 1/8, 2: 1/8, 3: 1/4, 4: 1/4, 1.0: 1/4}", "E(z^2)", "57/8"),
        ("y ~ Uniform((0, 4) - (1, 2))", "P(y < 1)", "1/3"),
        ("z ~ Proportional(z, (0, 4) - (1, 2))", "P(z < 1)", "1/13"),
        ("n ~ Uniform({2..5}); x ~ Uniform({1..n/2})", "E(x)", "5/4"),
        (ONE_FEWER, "P(n = 1 | sum(y) = 0)", "4/7"),
        (ONE_FEWER, "Var(sum(y))", "5/12"),
        (ONE_FEWER, "E(sum(i for i in {n..3}))", "14/3"),
        ("symbol p in {0.1, 0.45, 0.7}; assume p > 0.5; X ~ Bernoulli(p)", "P(X)", "7/10"),
        (THRESHOLD, "P(y)", "5/12"),
        ("(x[1], x[2]) ~ Proportional(x[1] + 2 x[2], {0..1})", "E(sum(x) + x[2])", "7/3"),
        (
            "H ~ Bernoulli(1/2); (x, y) | H ~ Exactly([0, 0])"
            "; (x, y) | not H ~ Proportional(x + y, {0..1})",
            "P(H | x = 0)",
            "4/5",
        ),
    ],
)
def test_value(lines, question, value):
    assert number(model(lines).ask(question)) == Fraction(value)


FLAT_BY_CASE = "s ~ Uniform({1, 2}); u ~ Proportional(exp(-(s-1) u), (0, inf)); x ~ Poisson(u)"


@pytest.mark.parametrize(
    ("lines", "question", "words"),
    [
        ("(x, y) ~ Proportional(1, x^2 + y^2 = 1)", "E(x)", "discrete or continuous"),
        ("(X, Y) ~ Proportional(1, X in {0..3}, X + Y = 3)", "E(X)", "whether Y is discrete"),
        ("a = 1; b = 1; x ~ Uniform({a, b, 2})", "E(x)", "write a table"),
        ("a, b, c ~ Uniform({1..6}); x ~ Uniform({a, b, c})", "E(x)", "lists one value twice"),
        ("a ~ Uniform({r, r, b}); c ~ Uniform({r, r, b} - {a})", "P(c = r)", "listed twice"),
        ("x ~ Bernoulli(1/2)", "E(sum(i x for i in {1, 1, 2}))", "make a list"),
        (FLAT_BY_CASE, "P(s = 1 | x = 2)", "the prior of u is improper"),
        (FLAT_BY_CASE, "E(u | x = 2, s = 1)", "the prior of u is improper"),
        ("r ~ Pareto(1, 1)", "0 E(r)", "0 times infinity"),
        ("r ~ Pareto(1, 1)", "P(r < 0) E(r)", "0 times infinity"),
        ("z ~ Uniform({0.5..2.5})", "E(z)", "cannot start at a decimal"),
        ("x ~ Normal(0, 1) within {0..3}", "P(x = 1)", "no weight on a set of separate values"),
        (THRESHOLD, "P(y | x = 3)", "no case of y covers x = 3"),
        (THRESHOLD.replace(" 3 ~", "= 3 ~"), "P(y | x = 3)", "more than one case"),
    ],
)
def test_refusal(lines, question, words):
    with pytest.raises(InputError, match=re.escape(words)):
        model(lines).ask(question)


def test_a_length_that_may_be_a_fraction_is_rounded_down():
    result = model("symbol t in (1, 9); y[i] ~ Bernoulli(1/2) for i in {1..t}").ask("P(sum(y) = 0)")
    (t,) = result.exact.free_symbols
    assert result.exact.subs(t, Fraction(5, 2)).doit() == Fraction(1, 4)


def test_a_symbol_whose_range_names_another_can_be_set():
    coins = model("symbol n in {1..inf}; symbol k in {0..n}; X ~ Binomial(n, 1/2)")
    result = coins.ask("P(X = k)", set={"k": "2"})
    (n,) = result.exact.free_symbols
    assert result.exact.subs(n, 4).doit() == Fraction(6, 16)
    assert number(coins.ask("Least(P(X = k) > 0, n)", set={"k": "2"})) == 2
    with pytest.raises(InputError, match="outside its range"):
        coins.ask("P(X = k)", set={"k": "1/2"})


def test_symbols_set_to_one_value_are_no_typed_repeat():
    with pytest.raises(InputError, match="lists one value twice"):
        model("symbol a in {1..9}; x ~ Uniform({a, 1, 2})").ask("E(x)", set={"a": "1"})


def test_a_quotient_has_no_value_to_list_where_it_divides_by_zero():
    share = model("N ~ Uniform({0..2}); k ~ Binomial(N, 1/2)").ask("Dist(k/N | N > 0)")
    assert all(entry in repr(share) for entry in ("{0: 3/8", " 1/2: 1/4", " 1: 3/8"))


def test_draws_without_replacement_need_no_long_check():
    drawn = (", ".join(f"x[{j}]" for j in range(1, i)) for i in range(2, 9))
    lines = [f"x[{i}] ~ Uniform({{1..10}} - {{{each}}})" for i, each in enumerate(drawn, 2)]
    with symbayes.limits(cells=5000):
        urn = model("; ".join(["x[1] ~ Uniform({1..10})", *lines]))
        assert number(urn.ask("P(x[3] = 1)")) == Fraction(1, 10)


SHARE = "a, b ~ Uniform({1..12}); c ~ Uniform({a + b..24}); k ~ Bernoulli(a/c)"


def test_a_check_that_is_too_long_is_no_fault_of_the_model():
    with symbayes.limits(cells=20):
        sound = model(SHARE)
        assert number(sound.ask("P(a = 1)")) == Fraction(1, 12)
        with pytest.raises(Unsupported, match="the model may be sound"):
            sound.ask("P(k | a = 1, c = 2)")
    assert number(sound.ask("P(k | a = 1, c = 2)")) == Fraction(1, 2)


def test_a_check_that_was_put_off_still_finds_the_fault():
    with symbayes.limits(cells=20):
        unsound = model(SHARE.replace("a/c", "2a/c"))
    with pytest.raises(InputError, match="outside"):
        unsound.ask("P(k | a = 1, c = 2)")
