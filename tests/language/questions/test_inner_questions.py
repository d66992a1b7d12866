"""Questions inside questions: what is refused, what the page says, and what the checker rejects.

Their values are in `data/questions.txt`.
"""

from dataclasses import replace

import pytest
import sympy

import symbayes
from symbayes import InputError, Model, Rejected, Unsupported
from symbayes.language.questions.posing import check
from symbayes.tactics.planner import derive
from tests.oracles.derivations import resolve

DICE = "X ~ Uniform({1..3}); Y ~ Uniform({1..3}); S = X + Y; coin ~ Bernoulli(1/2)"
ABOVE = "symbol c in (0, inf); x ~ Uniform(0, 1)"
TOSSES = "symbol n in {1..inf}; X ~ Binomial(n, 1/2)"


def parse(lines):
    return Model.parse(lines.replace(";", "\n"))


@pytest.mark.parametrize(
    ("model", "question", "words"),
    [
        (DICE, "Var(E(X | coin))", r"`\| coin = 1` for the event, or `\| each coin`"),
        (DICE, "E(E(Y | S, X = 1))", "has no value when .*S.*, which can happen"),
        (DICE, "E(Var(X | min(X - 1, 1)))", "may be an event or a variable"),
        (DICE, "integral(Density(u) for u in (0, 1))", "not an event"),
        ("x ~ Normal(0, 1); y ~ Uniform(0, 1)", "E(E(x | y, y < 1/2))", "which can happen"),
        (DICE, "E(X | X + Y)", "name it in the model"),
        (DICE, "P(X > Mode(Y))", "where one number is needed"),
        (DICE, "P(X > 3) Mode(Y)", "where one number is needed"),
        (DICE, "E(X - Dist(Y))", "is a distribution"),
        (DICE, "E(X + each Y)", "each is not declared"),
        (TOSSES, "sum(P(X = 0) for n in {0..3})", "rename the index"),
        (TOSSES, "sum(P(X = n) for n in {1..n})", "both the index and in its range"),
        ("n = 4; X ~ Binomial(n, 1/2)", "sum(P(X = 0) for n in {1..3})", "n is not a symbol"),
    ],
)
def test_a_fault_is_named(model, question, words):
    with pytest.raises(InputError, match=words):
        parse(model).ask(question)


@pytest.mark.parametrize(
    ("model", "question", "words"),
    [
        ("x ~ Pareto(1, 1)", "P(x > E(x))", "may be infinite"),
        (DICE, "sum(E((X - k)/(X - k)) / 2^k for k in {0..inf})", "has a value only where"),
        ("x ~ Uniform(0, 1)", "integral(E(x | x > u) for u in (0, 2))", "has a value only where"),
        (
            "symbol j in {1..3}; b ~ Binomial(2, 1/2); a ~ Binomial(b, 1/2)",
            "Greatest(P(a >= Var(a | b = j)) >= 0, j)",
            "has a value only where",
        ),
        (ABOVE, "Maximum(E((x - E(x | x > c))^2), c)", "has a value only where"),
    ],
)
def test_what_is_not_shown_to_have_a_value_is_refused(model, question, words):
    with pytest.raises(Unsupported, match=words):
        parse(model).ask(question)


def test_an_index_cannot_vary_a_symbol_that_is_set():
    with pytest.raises(InputError, match="varies n, but it has been set to 2"):
        parse(TOSSES).ask("sum(P(X = 0) for n in {1..3})", set={"n": 2})


def test_an_identity_has_no_inner_questions():
    with pytest.raises(Unsupported, match="only in `ask`"):
        parse(DICE).prove("E(E(X | Y)) = E(X)")


def test_each_stays_free_as_a_name():
    model = parse("each ~ Bernoulli(1/2); Y ~ Bernoulli(1/3)")
    assert model.ask("P(Y | each Y)").exact == 1


def test_a_function_of_a_variable_is_in_its_own_name():
    result = parse("X ~ Uniform(0, 1); Y ~ Uniform(0, X)").ask("E(Y | X)")
    assert result.exact == sympy.Symbol("X") / 2
    assert "E[Y | X]" in result.text() and result.latex().isascii()


def test_a_value_that_cannot_happen_is_left_out_and_said_to_be():
    result = parse("X ~ {1: 1/2, 2: 0, 4: 1/2}; Y ~ Binomial(X, 1/2)").ask("Dist(Y | X)")
    assert result.json()["conditions"] == ["X ≠ 2"]
    assert "This holds wherever X ≠ 2" in " ".join(result.text().split())


@pytest.mark.parametrize(
    ("model", "question", "conditions"),
    [
        (ABOVE, "E(x | x > c)", ["c < 1"]),
        ("(X, Y) ~ Proportional(1, 0 < X < Y < 1)", "Dist(X | Y)", ["Y > 0", "Y < 1"]),
    ],
)
def test_a_result_keeps_to_where_its_evidence_can_happen(model, question, conditions):
    result = parse(model).ask(question)
    assert result.json()["conditions"] == conditions
    assert f"holds wherever {conditions[0]}" in " ".join(result.text().split())


def test_an_assumption_about_a_variable_is_rejected():
    question, network = resolve(ABOVE, "E(x | x > c)")
    derivation = derive(network, question)
    with pytest.raises(Rejected, match="not an inequality among symbols"):
        check(replace(derivation, assumed=(question.children[1],)), network, question)


def test_a_function_knows_the_symbols_that_are_set():
    model = parse("symbol n in {1..inf}; p ~ Uniform(0, 1); K ~ Binomial(n, p)")
    assert symbayes.check("(K + 1)/(n + 2)", model.ask("E(p | K)", set={"n": 4})).verdict == "exact"


def test_the_page_starts_from_the_question_that_was_asked():
    page = parse(DICE).ask("E((X - E(X))^2)").text()
    assert page.index("E[X] =") < page.index("E[(X - E[X])^2] = E[(X - 2)^2]")


STICKS = "X ~ Uniform(0, 1); Y ~ Uniform(0, X); Z ~ Uniform(Y, X); W ~ Uniform(0, Y)"
SHARES = "w ~ Dirichlet([1, 2]); c ~ Multinomial(3, w)"


@pytest.mark.parametrize(
    ("model", "question", "answer", "verdicts"),
    [
        (STICKS, "E(Z | X, Y)", "(X + Y)/2", ["exact"]),
        (STICKS, "E(Z | X, Y)", "X/2", ["wrong"]),
        (STICKS, "E(abs(X - W) | X, W)", "X - W", ["exact"]),
        (STICKS, "E(abs(X - W) | X, W)", "W - X", ["wrong"]),
        (SHARES, "E(w[1] | c)", "(c[1] + 1)/6", ["exact", "undecided"]),
        (SHARES, "E(w[1] | c)", "(c[1] + 1)/5", ["wrong", "undecided"]),
    ],
)
def test_an_answer_is_judged_only_at_values_that_can_happen(model, question, answer, verdicts):
    assert symbayes.check(answer, parse(model).ask(question)).verdict in verdicts
