"""The range to which facts keep a symbol is checked, or else the result states it."""

from dataclasses import replace

import pytest

from symbayes import Model
from symbayes.facts.implied import implications
from symbayes.kernel.terms import TRUE, Name, call, num
from symbayes.tactics import soundness

UNION = "symbol q in [0, 1]; P(A) = 0.7; P(B) = 0.6; P(A or B) = q"


def ask(lines, question):
    record = Model.parse(lines.replace("; ", "\n")).ask(question).json()
    return record["exact"], record["conditions"]


@pytest.mark.parametrize(
    ("lines", "question", "value"),
    [
        ("independent A, B; P(A) = 0.5; P(A or B) = q", "Minimum(P(B), q)", "0"),
        ("P(A | B) = q; P(A) = 0.3; P(B) = 1/2", "Maximum(P(A | not B), q)", "3/5"),
        ("P(A, B | C) = 0.5; P(A | C) = q", "Maximum(P(not A | C), q)", "1/2"),
        ("H ~ Bernoulli(q); P(A, H) = 0.3", "Minimum(P(not A, H), q)", "0"),
    ],
)
def test_a_range_that_is_checked_is_no_condition(lines, question, value):
    assert ask(f"symbol q in [0, 1]; {lines}", question) == (value, [])


def at_least(tenths):
    return lambda line: [replace(line, relation=call("ge", Name("q"), num(tenths) / 10))]


@pytest.mark.parametrize(
    ("forge", "stated"),
    [
        (at_least(8), ["q ≥ 8/10"]),
        (at_least(6), ["q ≥ 6/10"]),
        (lambda line: [replace(line, relation=TRUE)], []),
        (lambda line: [], []),
    ],
)
def test_a_wrong_range_is_stated(monkeypatch, forge, stated):
    monkeypatch.setattr(soundness, "implications", lambda model: forge(*implications(model)))
    _, conditions = ask(UNION, "Maximum(P(A and B), q)")
    assert conditions == [*stated, "the facts can all hold"]


def test_a_range_that_reaches_the_question_by_another_symbol_is_stated():
    lines = f"{UNION}; symbol r in [0, 1]; assume r >= q; x ~ Uniform(0, 1/2)"
    assert ask(lines, "P(x < r)") == ("1", ["q ≥ 0.7"])


def test_a_range_that_other_facts_give_to_a_symbol_is_stated():
    assert ask(f"{UNION}; P(C or D) = q", "P(not C, not D)") == ("1 - q", ["q ≥ 0.7"])
