"""Answers by cases, with a case left out or misreported."""

import pytest

from symbayes.kernel.derivation import Step
from symbayes.kernel.replay import verdict
from symbayes.kernel.rules.by_cases import ByCases
from tests.kernel.steps import Stage
from tests.oracles.derivations import parse

STAGE = Stage(
    "symbol j in {1, 2}; symbol t in (0, 1); symbol u in (0, 1); A ~ Bernoulli(1/(1 + j))"
)
ANSWER = "1/2 if j = 1 else 1/3"


def cases(*conditions):
    """The derivations are true of j = 1 and of j = 2."""
    model = parse(STAGE.model)
    derivations = (model.ask("Density(A)", {"j": j}).derivation for j in (1, 2))
    return ByCases(tuple(zip(map(STAGE, conditions), derivations, strict=False)))


def test_a_true_step():
    STAGE.holds("P(A)", cases("j = 1", "j = 2"), ANSWER)


@pytest.mark.parametrize(
    ("conditions", "after", "reason"),
    [
        (["j = 1"], "1/2", "a case is left out"),
        (["t > 1/2"], "1/2", "a case is left out"),
        (["t > 1/2", "t < 1/2"], ANSWER, "the cases are not an inequality and its opposite"),
        (["t > 1/2", "u <= 1/2"], ANSWER, "the cases are not an inequality and its opposite"),
        (["t = 1/3", "t = 2/3"], ANSWER, "the cases are not the values of one symbol"),
        (["A > 0", "A <= 0"], ANSWER, "a case is about a random variable"),
        (["j = 1", "j = 2"], "1/2", "the value of a case is wrong"),
    ],
)
def test_a_false_step(conditions, after, reason):
    STAGE.fails("P(A)", cases(*conditions), after, reason)


def test_cases_cannot_be_checked_without_a_reader():
    found = verdict(STAGE("P(A)"), Step(cases("j = 1", "j = 2"), STAGE(ANSWER)), STAGE.network)
    assert found.reason == "the step needs a reader of questions"
