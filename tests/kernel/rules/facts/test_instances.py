"""An equation is taken only if it is a fact, or a true instance of the rule that it names."""

import pytest

from symbayes.kernel.facts.knowledge import knowledge_of
from tests.kernel.forging import refused
from tests.kernel.rules.facts.forging import Facts

MODEL = Facts("H ~ Bernoulli(0.9); P(A or B or C or H) = 0.95; independent A, B | C")


def check(kind, source):
    instance = MODEL.instance(kind, source)
    instance.check(knowledge_of(MODEL.network, instance.relation))


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("fact", "P(A or B or C or H) = 0.95"),
        ("fact", "P(not H) = 1/10"),
        ("sum", "P(A | B) = 1 - P(not A | B)"),
        ("inclusion-exclusion", "P(A or B) = P(A) + P(B) - P(A, B)"),
        ("product", "P(A, B | C) = P(A | B, C) P(B | C)"),
        ("product", "P(B, A | C) = P(B | C) P(A | C, B)"),
        ("bayes", "P(A | B) P(B) = P(A) P(B | A)"),
        ("total", "P(A) = P(A | B) P(B) + P(not B) P(A | not B)"),
        ("independence", "P(A, B | C) = P(A | C) P(B | C)"),
        ("independence", "P(A | B, C) = P(A | C)"),
    ],
)
def test_a_true_instance(kind, source):
    check(kind, source)


@pytest.mark.parametrize(
    ("kind", "source", "reason"),
    [
        ("fact", "P(A) = 1/2", "that is not one of the facts"),
        ("fact", "P(not H) = 9/10", "that is not one of the facts"),
        ("sum", "P(A) < 1 - P(not A)", "that is not an equation of a rule of probability"),
        ("symmetry", "P(A) = P(B)", "that is not an equation of a rule of probability"),
        ("sum", "P(A) = 1 - P(not A | B)", "the terms of the rule have different conditions"),
        ("sum", "P(A) = 2 - P(not A)", "the rule has a probability in that place"),
        (
            "inclusion-exclusion",
            "P(A or B) = P(A) + P(B)",
            "an outcome is counted more often on one side",
        ),
        ("product", "P(A | B) = P(B | A)", "the rule has other factors"),
        (
            "product",
            "P(A, B) = P(A | B) P(A)",
            "one factor's condition is not the other factor's event",
        ),
        (
            "product",
            "P(A, B | C) = P(A | B) P(B | C)",
            "one factor's condition is not the other factor's event",
        ),
        ("product", "P(A) = P(A | B) P(B)", "an outcome is counted more often on one side"),
        (
            "total",
            "P(A) = P(A | B) P(B) + P(A | C) P(C)",
            "an outcome is counted more often on one side",
        ),
        ("total", "P(A) = P(A | B) P(B)", "an outcome is counted more often on one side"),
        ("total", "P(A) = P(A | B) + P(A | not B)", "the rule has other factors"),
        (
            "total",
            "P(A) = P(A | B, C) P(B | C) + P(A | not B) P(not B)",
            "the terms of the rule have different conditions",
        ),
        ("product", "P(A) = P(A | B) P(B) + P(A | not B) P(not B)", "the rule has other factors"),
        ("sum", "P(A, B) = P(A | B) P(B)", "the rule has other factors"),
        ("sum", "P(A, not B) = P(A) - P(A | B) P(B)", "the rule has other factors"),
        ("independence", "P(A, B) = P(A) P(B)", "the model does not make those events independent"),
        (
            "independence",
            "P(A | B, C) = P(A | B)",
            "the model does not make those events independent",
        ),
        (
            "independence",
            "P(A | B or C) = P(A)",
            "the model does not make those events independent",
        ),
        ("independence", "P(A | B) = P(A | C)", "that does not drop a condition"),
        ("independence", "P(A, B | C) = P(A | C) P(B)", "a factor has another condition"),
        ("independence", "P(A or B | C) = P(A | C) P(B | C)", "the factors are of another event"),
        ("independence", "P(not A | B, C) = P(A | C)", "the factors are of another event"),
    ],
)
def test_a_false_instance(kind, source, reason):
    with refused(reason):
        check(kind, source)
