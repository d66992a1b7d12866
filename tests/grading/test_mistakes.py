"""The mistake behind a wrong answer. The cases in data/ are model-labelled."""

import json
import time
from functools import cache

import pytest

from symbayes.api.checking import check, solved
from symbayes.api.model import Model
from symbayes.api.problem import load
from symbayes.grading.mistakes import diagnosis as mistakes
from symbayes.grading.mistakes.diagnosis import Diagnosis
from tests.paths import DATA, GALLERY

CASES = list(map(json.loads, (DATA / "mistakes.jsonl").read_text("utf-8").splitlines()))
URNS = """
urn ~ {a: 1/2, b: 1/3, c: 1/6}
chance = 1/5 if urn = a else 7/10 if urn = b else 0
red[i] ~ Bernoulli(chance) for i in {1..2}
"""
COIN = "p ~ Beta(2, 5)\nk ~ Binomial(10, p)\nagain ~ Bernoulli(p)"
RATE = "r ~ Gamma(3, 2)\ny ~ Poisson(r)"


@cache
def result(problem, part):
    loaded = load(GALLERY / problem)
    return solved(loaded, loaded.parts[part - 1])


@cache
def asked(model, question):
    return Model.parse(model).ask(question)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["answer"])
def test_labelled_mistakes(case):
    found = check(case["answer"], result(case["problem"], case["part"]))
    assert (found.verdict, found.mistakes) == ("wrong", (case["mistake"],) * bool(case["mistake"]))
    assert ("In the solution, read" in found.message) == bool(case["mistake"])


@pytest.mark.parametrize(
    ("model", "question", "answer", "mistake"),
    [
        (URNS, "P(urn = a | red[1])", "2/9", "ignored-prior"),
        (URNS, "P(urn = a | red[1])", "0.60", "only-ruled-out"),
        (URNS, "P(urn = a | red[1], not red[2])", "3/10", "ignored-some-data"),
        (URNS, "P(red[1] and red[2])", "1/9", "assumed-independence"),
        (URNS, "P(red[1] or red[2])", "2/3", "ignored-overlap"),
        (URNS, "Odds(urn = a : urn = b | red[1])", "2:7", "ignored-prior"),
        (URNS, "Odds(urn = a : urn = b | red[1])", "0.30", "odds-for-probability"),
        (URNS, "BayesFactor(urn = a : urn = b | red[1])", "3/7", "odds-for-bayes-factor"),
        (URNS, "log(Odds(urn = a : urn = b | red[1]), 10)", "-0.847", "wrong-base"),
        (URNS, "Dist(urn | red[1])", "{a: 1/10, b: 7/30}", "not-normalised"),
        (URNS, "P(urn = a | red[1])", "30", "missing-percent"),
        (COIN, "E(p | k = 7)", "8/15", "mode-for-mean"),
        (COIN, "E(p | k = 7)", "0.667", "ignored-prior"),
        (COIN, "E(p | k = 7)", "2/7", "ignored-data"),
        (COIN, "Mode(p | k = 7)", "9/17", "mean-for-mode"),
        (COIN, "P(again | k = 7)", "7/10", "maximised-not-marginalised"),
        (COIN, "Var(p | k = 7)", "2/17", "sd-for-variance"),
        (COIN, "Var(p | k = 7)", "5/17", "uncentred-variance"),
        (COIN, "Dist(p | k = 7)", "Beta(8, 7)", "off-by-one"),
        (COIN, "Dist(p | k = 7)", "Beta(8, 9)", "swapped-parameters"),
        (COIN, "Dist(p | k = 7)", "Beta(8, 4)", "ignored-prior"),
        (COIN, "Dist(p | k = 7)", "p^8 (1-p)^7", "not-normalised"),
        (COIN, "P(k < 1)", "0.304", "wrong-boundary"),
        (RATE, "Dist(r | y = 4)", "Gamma(7, 1/3)", "scale-for-rate"),
    ],
)
def test_mistakes_on_other_problems(model, question, answer, mistake):
    found = check(answer, asked(model, question))
    assert found.verdict == "wrong"
    assert mistake in found.mistakes


def test_every_mistake_that_fits_is_named():
    found = check("1/2", asked("h ~ Bernoulli(1/2)\nd ~ Bernoulli(1/2 if h else 1/8)", "P(h | d)"))
    assert set(found.mistakes) == {"transposed-conditional", "ignored-data"}


def test_an_authors_answer_gets_the_same_diagnosis(tmp_path):
    path = tmp_path / "coin.toml"
    path.write_text(f"model = '''{COIN}'''\n[[part]]\nask = 'E(p | k = 7)'\nexpect = '2/7'")
    (found,) = load(path).solve()
    assert found.expect_holds is False
    assert "It is E[p], without the evidence" in found.diagnosis
    assert "ignored-data" in found.diagnosis


@pytest.mark.parametrize(
    ("model", "question", "answer", "codes"),
    [
        (COIN, "E(p | k = 7)", "0.5333", ("mode-for-mean",)),  # 8/15, where 9/17 is 0.5294
        (COIN, "E(p | k = 7)", "0.29", ("ignored-data",)),
        ("p ~ Beta(7, 10)", "E(p)", "0.400", ("mode-for-mean",)),
        ("p ~ Beta(8, 12)", "E(p)", "0.39", ()),  # the mode is 0.3889, and the mean 0.4
        ("p ~ Beta(8, 12)", "E(p)", "0.389", ("mode-for-mean",)),
        ("h ~ Bernoulli(0.3)\nd ~ Bernoulli(0.996 if h else 0.5)", "P(h | d)", "1.0", ()),
        ("h ~ Bernoulli(0.3)\nd ~ Bernoulli(0.503 if h else 0.01)", "P(h | d)", "50%", ()),
        ("h ~ Bernoulli(0.404)\nd ~ Bernoulli(0.398 if h else 0.01)", "P(h | d)", "0.40", ()),
        (
            "h ~ Bernoulli(0.4)\nd ~ Bernoulli(0.398 if h else 0.01)",
            "P(h | d)",
            "0.40",
            ("ignored-data",),
        ),
    ],
)
def test_a_mistake_that_fits_only_by_coarse_rounding_is_not_named(model, question, answer, codes):
    found = check(answer, asked(model, question))
    assert (found.verdict, found.mistakes) == ("wrong", codes)


def candidates(found):
    return [(slip.code, slip.value) for slip in Diagnosis(found.reference).candidates]


def test_the_mistakes_do_not_depend_on_the_speed_of_the_machine(monkeypatch):
    found = asked(COIN, "P(again | k = 7)")
    usual, clock = candidates(found), time.thread_time
    assert "maximised-not-marginalised" in dict(usual)
    readings = iter(range(10**9))  # the first readings are seconds apart
    monkeypatch.setattr(time, "thread_time", lambda: clock() + min(next(readings), 4))
    assert candidates(found) == usual


@pytest.mark.parametrize("steps", [20, 60])
def test_the_steps_run_out_at_one_place_cold_or_warm(monkeypatch, steps):
    model = Model.parse(f"p ~ Beta({steps}, 7)\nk ~ Binomial(13, p)\nagain ~ Bernoulli(p)")
    found = model.ask("P(again | k = 4)")
    with monkeypatch.context() as patch:
        patch.setattr(mistakes, "ALL_STEPS", steps)
        cold = candidates(found)
    assert len(candidates(found)) > len(cold)
    model.ask("P(k = 4 | again)")
    monkeypatch.setattr(mistakes, "ALL_STEPS", steps)
    assert candidates(found) == cold
