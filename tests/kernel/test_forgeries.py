"""Derivations that are built to reach a wrong answer by steps that look sound."""

import pytest
import sympy

from symbayes import Rejected
from symbayes.kernel import derivation as rules
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.derivation import Lemma, Piece, Step
from symbayes.kernel.functions import Series
from symbayes.kernel.replay import check
from symbayes.kernel.rules.elimination.pieces import check_pieces
from symbayes.kernel.terms import ONE, ZERO, Name, Over, Var, call, num, prob, summed
from symbayes.language.questions.opening import opening
from symbayes.tactics.planner import Planner
from tests.oracles.derivations import alone, resolve

X, HALF = Var("x"), ONE / 2


def forged(model, text, fault):
    """A test from a function that forges a derivation, given the goal and an honest planner."""

    def decorate(build):
        def test():
            question, network = resolve(model, text)
            derivation = build(opening(network, question), Planner(network))
            with pytest.raises(Rejected, match=fault):
                check(derivation, network, question)

        return test

    return decorate


def at_each(planner, relation, name="t", quantity=X):
    members = planner.network.domain(X).members
    return planner.lemma(prob(call(relation, quantity, Name(name))), ((name, members),))


@forged("x ~ Cauchy(0, 1)", "E(x) - E(x)", "not worked out")
def test_a_mean_that_does_not_exist_is_cancelled(goal, planner):
    return alone(goal, Step(rules.Algebra(), ZERO))


@forged("x ~ Uniform({1..3})", "Odds(x > 3 : x > 4)", "not worked out")
def test_zero_over_a_zero_that_is_never_worked_out(goal, planner):
    top, bottom = (prob(event) for event in goal.children[:2])
    opened = Step(rules.Definition(), call("div", top, bottom))
    return alone(goal, opened, Step(rules.Algebra((planner.lemma(top, ()),)), ZERO))


@forged("x ~ Uniform({0..3})", "E(x/x)", "not shown to have a value")
def test_a_divisor_that_may_be_zero_is_cancelled(goal, planner):
    return alone(goal, Step(rules.Linearity(), ONE))


SYMBOLIC = "symbol q in {0..1}; x ~ Bernoulli((1 + q)/4)"


@forged(SYMBOLIC, "P(x < 2)", "in use")
def test_an_index_captures_a_symbol_of_the_model(goal, planner):
    q = Name("q")
    body = call("lt", q, num(2)) * prob(call("eq", X, q))
    total = summed([("q", planner.network.domain(X).members)], body)
    return alone(
        goal, Step(rules.Factorise(), total), Step(rules.Algebra(), call("div", num(5), num(4)))
    )


@forged(SYMBOLIC, "Dist(x)", "in use")
def test_a_table_is_read_along_a_symbol_of_the_model(goal, planner):
    pairs = call("pair", ONE, HALF), call("pair", ZERO, num(3) / 4)
    return alone(goal, Step(rules.Recognise(at_each(planner, "eq", "q")), call("table", *pairs)))


@forged("symbol q in {0..2}; x ~ Uniform({0..q})", "P(x = 1)", "not equal")
def test_a_lemma_about_a_symbol_is_used_at_another_value(goal, planner):
    members = planner.network.symbols["q"].members
    q = Name("q")
    steps = (Step(rules.Algebra(), ONE / (q + 1)),)
    diagonal = Lemma(prob(call("eq", X, q)), steps, (("q", members),))
    return alone(goal, Step(rules.Algebra((diagonal,)), HALF))


@forged("x ~ Normal(1, 1/4)", "HDI(x, 0.9)", "density is taken for a mass")
def test_the_heights_of_a_density_are_added_up_as_masses(goal, planner):
    return alone(goal, Step(rules.Narrowest(at_each(planner, "eq")), call("[]", ONE, ONE)))


@forged("x ~ Binomial(4, 1/2)", "HDI(x, 0.8)", "not values")
def test_an_interval_is_wider_than_its_values(goal, planner):
    return alone(goal, Step(rules.Narrowest(at_each(planner, "eq")), call("[]", HALF, num(7) / 2)))


@forged("symbol a in (1, 2); x ~ Uniform(0, a)", "Quantile(x, 0.9)", "not reached there")
def test_a_quantile_is_a_root_where_there_is_none(goal, planner):
    cdf = at_each(planner, "le")
    root = Over("root", (("t", call("()", ZERO, HALF)),), cdf.value - goal.children[1])
    return alone(goal, Step(rules.Invert(cdf, sympy.S.Zero, sympy.S.Half), root))


def test_a_divergence_over_an_empty_range():
    x, zero, one = sympy.Symbol("x"), sympy.S.Zero, sympy.S.One
    honest = Piece(one, zero, one, one, one, "antiderivative", (one, x))
    empty = Piece(one, zero, zero, 1 / x**2, sympy.oo, "diverges", (zero,))
    assert check_pieces([honest], one, x, Span(zero, one, True, True), Assumptions()) == 1
    with pytest.raises(Rejected, match="empty"):
        check_pieces([honest, empty], one, x, Span(zero, one, True, True), Assumptions())


def test_a_series_that_converges_only_by_cancellation():
    k, one = sympy.Symbol("k"), sympy.S.One

    def leave_standing(body):
        piece = Piece(
            one, one, sympy.oo, body, Series(body, k, one, sympy.oo), "standing", (one, body)
        )
        check_pieces([piece], body, k, Span(one, is_integer=True), Assumptions())

    leave_standing((-1) ** k / k**2)
    with pytest.raises(Rejected, match="cancellation"):
        leave_standing((-1) ** k / k)
