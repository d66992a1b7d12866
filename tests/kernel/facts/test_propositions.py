"""Which tables of facts may be multiplied, and d-separation against enumeration."""

from fractions import Fraction
from itertools import combinations, product
from math import prod
from random import Random

import pytest

from symbayes.kernel.terms import Var
from tests.kernel.rules.facts.forging import Facts

TESTS = "P(D) = 0.1; P(S | D) = 0.9; P(S | not D) = 0.2; P(T | D) = 0.8; P(T | not D) = 0.3"


@pytest.mark.parametrize(
    ("lines", "names", "is_settled"),
    [
        (TESTS, "DS", True),
        (TESTS, "ST", False),
        (TESTS + "; independent S, T | D", "ST", True),
        (TESTS + "; independent S, T", "ST", False),
        (TESTS + "; P(S or T) = 0.5", "DS", False),
        ("P(A) = 0.1; P(B) = 0.2", "AB", False),
        ("P(A | B) = 0.1; P(A | not B) = 0.2; P(B | A) = 0.3; P(B | not A) = 0.5", "A", False),
    ],
)
def test_tables_are_multiplied_only_where_the_lines_allow(lines, names, is_settled):
    assert Facts(lines).network.propositions.settle(map(Var, names)) == is_settled


@pytest.mark.parametrize("seed", range(8))
def test_a_graph_implies_just_the_lines_that_hold_in_its_joint_table(seed):
    rng, names, lines, chances = Random(seed), "ABCD", [], {}
    parents = {x: [y for y in names[:k] if rng.random() < 0.5] for k, x in enumerate(names)}
    for x in names:
        for values in product((1, 0), repeat=len(parents[x])):
            chances[x, values] = chance = Fraction(rng.randint(1, 996), 997)
            given = ", ".join("not " * (1 - v) + y for y, v in zip(parents[x], values, strict=True))
            lines.append(f"P({x}{' | ' * bool(given)}{given}) = {chance}")

    def mass(**fixed):
        outcomes = (dict(zip(names, v, strict=True)) for v in product((1, 0), repeat=4))
        return sum(
            prod(abs(1 - o[x] - chances[x, tuple(o[y] for y in parents[x])]) for x in names)
            for o in outcomes
            if fixed.items() <= o.items()
        )

    for a, b in combinations(names, 2):
        given = dict.fromkeys((x for x in names if x not in (a, b) and rng.random() < 0.5), 1)
        joint = mass(**{a: 1, b: 1}, **given) * mass(**given)
        holds = joint == mass(**{a: 1}, **given) * mass(**{b: 1}, **given)
        line = f"independent {a}, {b}{' | ' * bool(given)}{', '.join(given)}"
        propositions = Facts("; ".join([*lines, line])).network.propositions
        assert all(map(propositions.is_table, range(len(propositions.groups)))) == holds
