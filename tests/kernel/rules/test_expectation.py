"""Linearity, the moments of a total, and the condition of Fubini's theorem."""

import pytest

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.rules.expectation import Linearity, Moments
from symbayes.kernel.rules.probability import Marginalise
from tests.kernel.steps import Stage

PAIR = Stage("x ~ Exponential(1); y ~ Exponential(x); A ~ Bernoulli(1/(1 + x))")
ROW = "symbol n in {1..inf}; x[i] ~ Beta(2, 3) for i in {1..n}"
MANY, EACH = Stage(ROW), "for i in {1..n}"
MEAN, VARIANCE = f"sum(E(x[i]) {EACH})", f"sum(Var(x[i]) {EACH})"
SHARED = Stage("symbol n in {1..inf}; p ~ Beta(1, 1); x[i] ~ Bernoulli(p) for i in {1..n}")


def test_true_steps():
    PAIR.holds("E(2 x + y | A)", Linearity(), "E(y | A) + E(x | A) 2")
    MANY.holds("E(sum(x))", Linearity(), MEAN)
    MANY.holds("E(sum(x)^2)", Moments(), f"{MEAN}^2 + {VARIANCE}")


@pytest.mark.parametrize(
    ("stage", "before", "after", "reason"),
    [
        (PAIR, "Var(x + y)", "Var(x) + Var(y)", "linearity is a rule for means"),
        (PAIR, "E(x + y | A)", "E(x | A) + E(y)", "the means are not all under the same condition"),
        (PAIR, "E(x y)", "x E(y)", "a coefficient is random"),
        (PAIR, "E(x y)", "E(x) E(y)", "it is not linear in the means"),
        (PAIR, "E(x + y)", "E(x) - E(y)", "that is the mean of another quantity"),
        (MANY, "E(sum(x)^2)", f"{MEAN}^2", "it is not one sum of means"),
        (MANY, "E(sum(x))", f"{MEAN} / n", "that is the mean of another total"),
    ],
)
def test_a_false_use_of_linearity(stage, before, after, reason):
    stage.fails(before, Linearity(), after, reason)


@pytest.mark.parametrize(
    ("stage", "before", "after", "reason"),
    [
        (
            MANY,
            "E(sum(x)^3)",
            f"{MEAN}^3",
            "it is not the mean of a quadratic in a total of independent items",
        ),
        (
            SHARED,
            "E(sum(x)^2)",
            f"{MEAN}^2 + {VARIANCE}",
            "the items share a parent that is not given",
        ),
        (MANY, "E(sum(x)^2)", f"sum(E(x[i]^2) {EACH})", "those are not the moments of the total"),
        (MANY, "E(sum(x)^2)", f"{MEAN}^2", "the moments are put together wrongly"),
    ],
)
def test_a_false_use_of_moments(stage, before, after, reason):
    stage.fails(before, Moments(), after, reason)


TOWER = "integral(E(y | s = s_value) P(s = s_value) for s_value in (0, inf))"
CAUCHY = "s ~ Gamma(1/2, 1/2); y ~ Normal(0, var = 1/s)"


def test_a_tower_over_a_mean_that_does_not_exist():
    """Each conditional mean is 0, but y is Cauchy."""
    stage = Stage(CAUCHY)
    stage.fails(
        "E(y)", Marginalise(stage("s")), TOWER, "the mean is not shown to converge absolutely"
    )


def test_a_mean_square_that_is_infinite_or_not_worked_out():
    stage = Stage("s ~ Gamma(1/2, 1/2); y ~ Pareto(1, 1)")
    tower = TOWER.replace("E(y", "E(y - s")
    square = Lemma(stage("E((y - s)^2)"), ())
    stage.fails(
        "E(y - s)", Marginalise(stage("s"), square=square), tower, "the mean square may be infinite"
    )


def test_a_mean_square_for_only_some_values_of_a_symbol():
    stage = Stage(f"symbol k in {{1..inf}}; {CAUCHY}")
    square = Lemma(stage("E(y^2)"), (), (("k", stage("{1, 2}")),))
    rule = Marginalise(stage("s"), square=square)
    stage.fails("E(y)", rule, TOWER, "the mean square is known only for some values")
