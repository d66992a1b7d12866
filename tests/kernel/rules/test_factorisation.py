"""A sum over the product of the model's conditionals, with one thing wrong at a time."""

import pytest

from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.terms import summed
from tests.kernel.steps import Stage

NET = Stage("symbol q in {0, 1}; a ~ Bernoulli(1/3); b ~ Bernoulli((1 + a)/4); c ~ Bernoulli(b/2)")
A, B, FOR_A = "a = a_value", "b = b_value", "for a_value in {1, 0}"
BOTH = f"{FOR_A} for b_value in {{1, 0}}"
JOINT = f"P({A}) P(b | {A})"
FACTS = Stage("P(A) = 1/2; P(B) = 1/2")
PAIR = Stage("u, v ~ Proportional(u + v, {1, 2})")
MIXED = Stage("H ~ Bernoulli(1/2); p | H ~ Exactly(1/2); p | not H ~ Uniform(0, 1)")
ROW = Stage("symbol n in {2..inf}; symbol k in {1..n}; x[i] ~ Bernoulli(1/3) for i in {1..n}")
REALS = Stage("symbol n in {0..inf}; y[i] ~ Exponential(1) for i in {1..n}")
ALL_ONE = "all(y[i] = 1 for i in {1..n})"
CHAIN = Stage(
    "symbol T in {3..inf}; s[1] ~ Bernoulli(1/2); s[t] ~ Bernoulli((1 + s[t-1])/4) for t in {2..T}"
)
TOTAL = "sum(x[i] for i in {1..n})"


@pytest.mark.parametrize(
    ("stage", "before", "after"),
    [
        (NET, "P(b)", f"sum({JOINT} {FOR_A})"),
        (NET, "P(b)", f"sum(P(b | {A}) P({A}) {FOR_A})"),
        (NET, "P(c | a)", f"sum(P({B} | a) P(c | {B}) for b_value in {{1, 0}})"),
        (ROW, f"P({TOTAL} = 1)", f"P({TOTAL} = 1)"),
        (CHAIN, "P(s[1], s[T])", "P(s[1]) P(s[T] | s[1])"),
    ],
)
def test_a_true_step(stage, before, after):
    stage.holds(before, Factorise(), after)


@pytest.mark.parametrize(
    ("stage", "before", "after", "reason"),
    [
        (NET, "Var(a)", "P(a)", "only a probability or a mean is factorised"),
        (NET, "E(a | b)", f"sum(a_value P({A}) {FOR_A})", "a condition of the mean is lost"),
        (NET, "P(a | b or c)", "P(a)", "the condition is not a list of values"),
        (NET, "P(a)", "P(a or b)", "an event is not a list of values"),
        (NET, "P(a)", "P(a) P(a)", "a variable is drawn twice"),
        (NET, "P(a, b)", "P(a)", "a variable is missing"),
        (
            NET,
            "P(a, b)",
            "P(a) P(b | not a)",
            "a parent has another value in its own factor, or no factor",
        ),
        (NET, "P(a, b)", "P(a) P(b)", "a factor is not a conditional of the model"),
        (NET, "P(a | b)", "P(a)", "the condition is not upstream"),
        (NET, "P(b)", "P(a) P(b | a)", "a variable has a value that was not observed"),
        (NET, "P(b)", f"sum({JOINT} {BOTH})", "a sum has no variable"),
        (NET, "P(b)", f"sum({JOINT} for a_value in {{1}})", "the sum is over the wrong values"),
        (
            NET,
            "P(c)",
            f"sum(P({A}) P(b = a_value | {A}) P(c | b = a_value) {FOR_A})",
            "two variables share an index",
        ),
        (FACTS, "P(A, B)", "P(A) P(B)", "the facts leave the joint distribution open"),
        (
            MIXED,
            "P(H, p < 1)",
            "integral((t < 1) P(H) P(p = t | H) for t in [0, 1])",
            "a variable's point masses are lost",
        ),
        (ROW, f"P({TOTAL} = 1)", "1", "a statistic has no factor"),
        (
            ROW,
            f"P({TOTAL} = 1, x[1])",
            f"P({TOTAL} = 1, x[1])",
            "a factor is not the probability of one draw",
        ),
        (
            ROW,
            f"P({TOTAL} = 1, x[1])",
            f"P({TOTAL} = 1) P(x[1])",
            "an item of a plate is also named by itself",
        ),
        (
            ROW,
            f"P({TOTAL} = 1, max(x[i] for i in {{1..n}}) = 1)",
            f"P({TOTAL} = 1) P(max(x[i] for i in {{1..n}}) = 1)",
            "two plates share their items",
        ),
        (ROW, "P(x[1], x[k])", "P(x[1]) P(x[k])", "two items may be the same"),
        (
            REALS,
            "P(sum(y[i] for i in {1..n}) = 0)",
            "P(sum(y[i] for i in {1..n}) = 0)",
            "a total that may be of no items is given a density",
        ),
        (
            REALS,
            f"P(not {ALL_ONE})",
            f"P(not {ALL_ONE})",
            "observed densities are summed as an event",
        ),
        (CHAIN, "P(s[T])", "P(s[T])", "a factor does not go from the start of its chain"),
        (
            CHAIN,
            "P(s[1], s[2], s[T])",
            "P(s[1]) P(s[2] | s[1]) P(s[T] | s[1])",
            "an item inside the chain is skipped",
        ),
    ],
)
def test_a_false_step(stage, before, after, reason):
    stage.fails(before, Factorise(), after, reason)


def test_an_index_captures_a_free_name():
    stage = Stage(NET.model, "for j in {0, 1}")
    after = summed(stage.ranges, stage("P(a = j) j j"))
    stage.fails("E(a j)", Factorise(), after, "an index is already in use")


def test_a_mean_is_divided_by_the_evidence():
    rule, top = Factorise(NET("b")), f"sum(a_value {JOINT} {FOR_A})"
    NET.holds("E(a | b)", rule, f"{top} / P(b)")
    NET.fails("E(a | b)", rule, top, "the mean is not divided by the evidence")


def test_the_counts_of_one_multinomial_are_not_independent():
    stage = Stage("k ~ Multinomial(4, [1/2, 1/4, 1/4])")
    before = "P(k[1] = 1, k[2] = 1)"
    stage.holds(before, Factorise(), before)
    stage.fails(before, Factorise(), "P(k[1] = 1) P(k[2] = 1)", "a joint draw is split")
