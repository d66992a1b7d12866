"""Derivations that are built to reach a wrong answer by steps that look sound."""

from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.rules.distributions import Recognise
from symbayes.kernel.rules.expectation import Linearity
from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.rules.probability import Definition
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import ONE, ZERO, Name, call, num, prob, summed
from tests.kernel.forging import HALF, X, at_each, forged
from tests.oracles.derivations import alone


@forged("x ~ Cauchy(0, 1)", "E(x) - E(x)", "not worked out")
def test_a_mean_that_does_not_exist_is_cancelled(goal, planner):
    return alone(goal, Step(Algebra(), ZERO))


@forged("x ~ Uniform({1..3})", "Odds(x > 3 : x > 4)", "not worked out")
def test_zero_over_a_zero_that_is_never_worked_out(goal, planner):
    top, bottom = (prob(event) for event in goal.children[:2])
    opened = Step(Definition(), call("div", top, bottom))
    return alone(goal, opened, Step(Algebra((planner.lemma(top, ()),)), ZERO))


@forged("x ~ Uniform({0..3})", "E(x/x)", "not shown to have a value")
def test_a_divisor_that_may_be_zero_is_cancelled(goal, planner):
    return alone(goal, Step(Linearity(), ONE))


SYMBOLIC = "symbol q in {0..1}; x ~ Bernoulli((1 + q)/4)"


@forged(SYMBOLIC, "P(x < 2)", "hides a symbol")
def test_an_index_captures_a_symbol_of_the_model(goal, planner):
    q = Name("q")
    body = call("lt", q, num(2)) * prob(call("eq", X, q))
    total = summed([("q", planner.network.domain(X).members)], body)
    return alone(goal, Step(Factorise(), total), Step(Algebra(), call("div", num(5), num(4))))


@forged(SYMBOLIC, "Dist(x)", "in use")
def test_a_table_is_read_along_a_symbol_of_the_model(goal, planner):
    pairs = call("pair", ONE, HALF), call("pair", ZERO, num(3) / 4)
    return alone(goal, Step(Recognise(at_each(planner, "eq", "q")), call("table", *pairs)))


@forged("symbol q in {0..2}; x ~ Uniform({0..q})", "P(x = 1)", "not equal")
def test_a_lemma_about_a_symbol_is_used_at_another_value(goal, planner):
    members = planner.network.symbols["q"].members
    q = Name("q")
    steps = (Step(Algebra(), ONE / (q + 1)),)
    diagonal = Lemma(prob(call("eq", X, q)), steps, (("q", members),))
    return alone(goal, Step(Algebra((diagonal,)), HALF))
