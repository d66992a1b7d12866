"""Witnesses that facts are open, bounded or contradictory: true ones pass, and forged ones fail."""

from dataclasses import replace

import pytest
from sympy import Rational

from symbayes import Rejected
from symbayes.facts.deduce import Solver
from symbayes.kernel.facts.knowledge import knowledge_of
from symbayes.kernel.rules.facts.verdicts import check_bounds, check_exclusion, check_open
from symbayes.kernel.rules.facts.witnesses import Bound, Exclusion
from symbayes.kernel.terms import Var, both, negation, prob
from tests.oracles.derivations import resolve

A, B = Var("A"), Var("B")
BOTH = prob(both(A, B))
LOOSE, NESTED = "P(A) = 0.7; P(B) = 0.6", "P(A) = 0.6; P(A, B) = 0.6"


def system(facts):
    return Solver(knowledge_of(resolve(facts, "P(A)")[1], BOTH)).system


def tenths(*tables):
    return [[Rational(k, 10) for k in table] for table in tables]


def test_two_tables_that_differ():
    knowledge = system(LOOSE).knowledge
    check_open(BOTH, tenths([3, 4, 3, 0], [6, 1, 0, 3]), knowledge)
    for other in ([3, 4, 3, 0], [5, 1, 1, 3], [7, 0, -1, 4]):
        with pytest.raises(Rejected):
            check_open(BOTH, tenths([3, 4, 3, 0], other), knowledge)


def test_bounds():
    found = system(LOOSE)
    bounds = [found.bound(end.prices) for end in found.extremes(found.space.quantity(BOTH))]
    true, *narrower = tenths([3, 6], [4, 6], [3, 5])
    check_bounds(BOTH, true, bounds, found.knowledge)
    for ends in narrower:
        with pytest.raises(Rejected):
            check_bounds(BOTH, ends, bounds, found.knowledge)


@pytest.mark.parametrize(
    "forge",
    [
        lambda e: Exclusion((), Bound((), ())),
        lambda e: replace(e, bound=Bound(e.bound.premises[1:], e.bound.multipliers[1:])),
        lambda e: replace(e, bound=Bound(e.bound.premises, tuple(-x for x in e.bound.multipliers))),
        lambda e: Exclusion(tuple((mask, -1 - x) for mask, x in e.weights), Bound((), ())),
    ],
)
def test_a_forged_exclusion(forge):
    found = system(NESTED)
    events = [found.space.mask(both(A, negation(B)))]
    check_exclusion(found.exclusion(*events), found.knowledge, events)
    with pytest.raises(Rejected):
        check_exclusion(forge(found.exclusion(*events)), found.knowledge, events)


def test_an_impossible_event_is_no_contradiction():
    found = system(NESTED)
    with pytest.raises(Rejected, match="need not be possible"):
        check_exclusion(found.exclusion(found.space.mask(both(A, negation(B)))), found.knowledge)
