"""Witnesses that facts are open, bounded or contradictory: true ones pass, and forged ones fail."""

from dataclasses import replace

import pytest
from sympy import Rational, S, Symbol, sqrt

from symbayes.facts.deduce import Solver
from symbayes.facts.spelling import spelt_knowledge
from symbayes.kernel.facts.knowledge import knowledge_of
from symbayes.kernel.functions import NonNegative
from symbayes.kernel.rules.facts.combinations import (
    Bound,
    BySign,
    Exclusion,
    Premise,
    check_bound,
    check_open,
    check_range,
    check_rootless,
    share,
)
from symbayes.kernel.rules.facts.deductions import ByRoots
from symbayes.kernel.terms import Var, both, negation, prob
from tests.kernel.forging import refused
from tests.kernel.rules.facts.forging import Facts

A, B, Q = Var("A"), Var("B"), Symbol("q")
BOTH = prob(both(A, B))
LOOSE, NESTED = "P(A) = 0.7; P(B) = 0.6", "P(A) = 0.6; P(A, B) = 0.6"


def system(facts):
    return Solver(spelt_knowledge(Facts(facts).network, BOTH)).system


def tenths(*tables):
    return [[Rational(k, 10) for k in table] for table in tables]


def test_two_tables_that_differ():
    knowledge = system(LOOSE).knowledge.whole
    check_open(BOTH, tenths([3, 4, 3, 0], [6, 1, 0, 3]), knowledge)
    with refused("the examples agree"):
        check_open(BOTH, tenths([3, 4, 3, 0], [3, 4, 3, 0]), knowledge)
    for other in ([5, 1, 1, 3], [7, 0, -1, 4], [6, 1, 0, 4], [6, 1, 0, 3, 0]):
        with refused("an example does not satisfy the facts"):
            check_open(BOTH, tenths([3, 4, 3, 0], other), knowledge)


@pytest.mark.parametrize(("side", "true", "false"), [(1, 3, 4), (-1, 6, 5)])
def test_bounds(side, true, false):
    found = system(LOOSE)
    quantity, knowledge = found.space.quantity(BOTH), found.knowledge.whole
    bound = found.bound(found.extremes(quantity)[side < 0].prices)
    check_bound(share(quantity, Rational(true, 10), side), bound, knowledge)
    with refused("the premises do not add up to the claim"):
        check_bound(share(quantity, Rational(false, 10), side), bound, knowledge)


def test_a_bound_does_not_divide_by_a_symbol():
    facts = Facts("symbol q in [0, 1]; q P(A) = q")
    knowledge = knowledge_of(facts.network, prob(A))
    bound = Bound((Premise(facts.instance("fact", "q P(A) = q")),), (1 / Q,))
    with refused("the bound holds for only some values of a symbol"):
        check_bound(share(knowledge.space.quantity(prob(A)), S.One), bound, knowledge)


def with_multipliers(exclusion, premises, multipliers):
    return replace(exclusion, bound=Bound(tuple(premises), tuple(multipliers)))


@pytest.mark.parametrize(
    ("forge", "reason"),
    [
        (lambda e: Exclusion((), Bound((), ())), "nothing is excluded"),
        (
            lambda e: with_multipliers(e, e.bound.premises[1:], e.bound.multipliers[1:]),
            "the premises do not add up to the claim",
        ),
        (
            lambda e: with_multipliers(e, e.bound.premises, (-x for x in e.bound.multipliers)),
            "the premises do not add up to the claim",
        ),
        (
            lambda e: Exclusion(tuple((mask, -1 - x) for mask, x in e.weights), Bound((), ())),
            "an event has a negative weight",
        ),
    ],
)
def test_a_forged_exclusion(forge, reason):
    found = system(NESTED)
    events = [found.space.mask(both(A, negation(B)))]
    found.exclusion(*events).check(found.knowledge.whole, events)
    with refused(reason):
        forge(found.exclusion(*events)).check(found.knowledge.whole, events)


def test_an_impossible_event_is_no_contradiction():
    found = system(NESTED)
    with refused("that event need not be possible"):
        found.exclusion(found.space.mask(both(A, negation(B)))).check(found.knowledge.whole)


def test_a_strict_premise_counts_only_if_it_is_used():
    facts = Facts("P(A) > 0.5")
    idle = Bound((Premise(facts.instance("fact", "P(A) > 0.5")),), (S.Zero,))
    with refused("nothing is excluded"):
        Exclusion((), idle).check(knowledge_of(facts.network, prob(A)))


def test_an_equation_with_no_possible_root():
    def check(square):
        facts, root = Facts(fact := f"P(A) P(A) = {square}"), sqrt(Rational(square))
        rule = ByRoots((), prob(A), facts.instance("fact", fact), (-root, root))
        check_rootless(rule, knowledge_of(facts.network, prob(A)))

    check("2")
    with refused("the equation may have a root that is possible"):
        check("1/2")


def test_the_range_in_which_facts_can_hold():
    facts = Facts("symbol q in [0, 1]; P(A) = 0.7; P(A or B) = q")
    sources = ("P(A) = 0.7", "P(A or B) = q")
    bound = Bound(tuple(Premise(facts.instance("fact", x)) for x in sources), (S.One, -S.One))
    least = Rational(7, 10)
    table, exclusion = (least, S.Zero, Q - least, 1 - Q), Exclusion(((0b1111, least - Q),), bound)

    def check(claimed, shown, formula=None):
        witness = BySign(formula or Q - shown, frozenset({0, 1}), table, exclusion)
        check_range(NonNegative(Q - claimed), witness, facts.network, BOTH)

    check(least, least)
    wider, narrower = Rational(6, 10), Rational(8, 10)
    for claimed, shown, reason in (
        (wider, wider, "the facts may fail in that table"),
        (narrower, narrower, "an event has a negative weight"),
        (wider, least, "the range is wider than the facts allow"),
        (narrower, least, "the range is narrower than the facts allow"),
    ):
        with refused(reason):
            check(claimed, shown)
    with refused("the cases leave out a pole"):
        check(least, least, 1 / (Q - least))
