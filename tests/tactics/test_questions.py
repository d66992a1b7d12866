"""Questions of every kind against answers worked out by hand, and questions that have none."""

import pytest

from symbayes import InputError, Model, Unsupported, check
from tests.paths import DATA


def _questions():
    model = None
    for line in (DATA / "questions.txt").read_text("utf-8").splitlines():
        if line.startswith(" "):
            question, answer = line.strip().split(" => ")
            yield pytest.param(model, question, answer, id=question)
        elif line and not line.startswith("#"):
            model = line


def parse(lines):
    return Model.parse(lines.replace(";", "\n"))


@pytest.mark.parametrize(("model", "question", "answer"), list(_questions()))
def test_answer(model, question, answer):
    result = parse(model).ask(question)
    assert check(answer, result).verdict in ("exact", "rounded"), repr(result)
    assert result.json()["steps"]


UNIFORM, IMPROPER = "x ~ Uniform(0, 1)", "r ~ Proportional(1/r, (0, inf)); k ~ Poisson(r)"
FLAT = "Proportional(1, (-inf, inf))"
FLAT_CASES = f"H ~ Uniform({{a, b}}); m | H = a ~ {FLAT}; m | H = b ~ {FLAT}; y ~ Normal(m, 1)"
FLAT_ITEMS = f"m[i] ~ {FLAT} for i in {{1..2}}; H ~ Bernoulli(1/2);"
FLAT_ITEMS += "y ~ Normal(m[1] if H else m[2], 1)"


@pytest.mark.parametrize(
    ("model", "question", "cause"),
    [
        (UNIFORM, "E(1/(x - 1/2))", "does not exist"),
        (UNIFORM, "E(x | x > 2)", "probability 0"),
        (UNIFORM, "P(x > 1) * (1 / P(x < 0))", "has no value, as P.x < 0. = 0"),
        (UNIFORM, "P(x > 1) sqrt(E(x) - 1)", "not defined"),
        (UNIFORM, "E(x + P(x > 1) * (1 / P(x < 0)))", "not defined"),
        ("a ~ Binomial(3, 1/2)", "Median(a + a | a = 4)", "probability 0"),
        ("a ~ Binomial(3, 1/2)", "P(max(a / 0, 1) < 2 or a = 1)", "not defined"),
        (UNIFORM, "P(x)", "not an event"),
        (UNIFORM, "Quantile(x, 95)", "between 0 and 1"),
        (UNIFORM, "x + P(x > 0)", "is random"),
        (IMPROPER, "P(r > 1)", "arbitrary constant"),
        (IMPROPER, "E(r)", "arbitrary constant"),
        (IMPROPER, "Density(k = 3)", "arbitrary constant"),
        (IMPROPER, "E(r | k = 0)", "improper"),
        (FLAT_CASES, "BayesFactor(H = a : H = b | y = 1)", "arbitrary constant"),
        (FLAT_CASES, "P(H = a | y = 1)", "arbitrary constant"),
        (FLAT_ITEMS, "BayesFactor(H : not H | y = 1)", "arbitrary constant"),
        ("c ~ Cauchy(0, 1)", "Var(c)", "does not exist"),
        ("c ~ Uniform({a, b})", "E(c)", "label"),
        ("c ~ Uniform({a, b}); d ~ Uniform({e, f})", "P(c = e)", "not a value of c"),
        ("x ~ Uniform({1..4})", "E(1/(x - 1))", "not defined"),
        ("symbol r in (0, inf); x ~ Exponential(r)", "Argmax(P(x > 1), r)", "no maximum"),
        ("symbol r in (0, inf); x ~ Exponential(r)", "Solve(P(x > 1) = 2, r)", "no value of r"),
        ("symbol q in (0, 1); a ~ Bernoulli(2q)", "P(a)", "outside"),
        ("a ~ Bernoulli(0); b ~ Bernoulli(1/2)", "P(b | a)", "probability 0"),
        ("x[i] ~ Bernoulli(1/2) for i in {1..3}", "P(x[4])", "there is no x"),
        ("x ~ Normal(0, sigma = 2)", "E(x)", "no parameter called sigma"),
        ("x ~ Uniform({1..inf})", "E(x)", "infinitely many"),
        ("N ~ Poisson(2); k ~ Binomial(N, 1/3)", "E(k/N)", "no value when N = 0"),
        ("N ~ Poisson(2); k ~ Binomial(N, 1/3)", "E(N | k/N = 1)", "no value when N = 0"),
        (UNIFORM, "P(log(x - 1/2) < 0)", "not defined"),
        (UNIFORM, "E(sqrt(x - 1/2)^2)", "not defined"),
        ("N ~ Uniform({0..2}); x[i] ~ Uniform(0, 1) for i in {1..N}", "E(max(x))", "not defined"),
        ("m ~ Proportional(1, (-inf, inf)); b ~ Bernoulli(Phi(m))", "P(m > 0 | b)", "improper"),
        ("symbol t in [0, 3]; k ~ Uniform({1, 2})", "Maximum(t P(k > t), t)", "no maximum"),
        ("x ~ Uniform(0, inf)", "E(x)", "cannot be infinite"),
        ("symbol n in {1..inf}; a ~ Bernoulli(n/100000)", "P(a)", "outside"),
        ("a = b + 1; b = a; x ~ Poisson(a)", "E(x)", "cycle"),
    ],
)
def test_a_question_with_no_answer(model, question, cause):
    with pytest.raises(InputError, match=cause):
        parse(model).ask(question)


@pytest.mark.parametrize(
    ("model", "question", "cause"),
    [
        ("N ~ Geometric(1/2)", "E((-2)^N / N)", "converge absolutely"),
        ("N ~ Geometric(1/2); y ~ InverseGamma(1, 1)", "E((5/2)^N - y)", "other way too"),
        ("symbol c in (-inf, inf); x ~ Normal(c, 1)", "Solve(sin(E(x)) = 0, c)", "swings"),
        ("symbol p in [0, 1]; k ~ Binomial(4, p)", "Argmin(E(k | k > 0), p)", "probability 0"),
        ("symbol t in [0, 3]; k ~ Uniform({1, 2})", "Argmin(P(k <= t), t)", "lacks an end"),
        (
            "x ~ Normal(0, 1); g ~ Normal(0, 1); h ~ Bernoulli(1/2)",
            "P(h | x = 1, x + h g = 1)",
            "may follow from the others",
        ),
        (
            "p ~ Beta(1/4, 1); N ~ Geometric(p); s[i] ~ Uniform({-1, 1}) for i in {1..N}",
            "E(sum(s))",
            "",
        ),
    ],
)
def test_a_question_whose_formula_would_mislead_is_refused(model, question, cause):
    with pytest.raises(Unsupported, match=cause or None):
        parse(model).ask(question)


COINS = "symbol p in [0, 1]; a ~ Bernoulli(p); b ~ Bernoulli(1/2)"


@pytest.mark.parametrize(
    ("model", "question", "answer", "conditions"),
    [
        (COINS, "P(a, b) / P(a)", "1/2", ["P(a) ≠ 0"]),
        (COINS, "Odds(a, b : a)", "1/2", ["P(a) ≠ 0"]),
        ("symbol n in {0..inf}; k ~ Binomial(n, 1/3)", "E(k/n)", "1/3", ["n ≠ 0"]),
        ("symbol n in {1..inf}; k ~ Binomial(n, 1/3)", "E(k/n)", "1/3", []),
        (f"symbol n in {{0..inf}}; {IMPROPER}", "E(r | k = n)", "n", ["n > 0"]),
        ("symbol v in (0, inf); t ~ StudentT(v, 3, 1)", "E(t)", "3", ["v > 1"]),
    ],
)
def test_a_result_states_where_it_holds(model, question, answer, conditions):
    result = parse(model).ask(question)
    assert (str(result.exact), result.json()["conditions"]) == (answer, conditions)


def test_a_chain_states_that_its_eigenvalues_differ():
    model = parse(
        "symbol T in {2..inf}; symbol p in [0, 1]; symbol q in [0, 1]; s[1] ~ Exactly(1);"
        "s[t] ~ Bernoulli(1 - p if s[t-1] else q) for t in {2..T}"
    )
    assert model.ask("P(s[T])").json()["conditions"] == ["p + q ≠ 0"]


def test_symbolic_data_must_make_the_posterior_proper():
    result = parse(
        "symbol n in {1..inf}; symbol y[i] in {0..inf} for i in {1..n};"
        "r ~ Proportional(1/r, (0, inf)); x[i] ~ Poisson(r) for i in {1..n}"
    ).ask("E(r | x = y)")
    assert check("sum(y)/n", result).verdict == "exact"
    assert "P(x = y) < ∞" in result.json()["conditions"]


def test_a_formula_is_not_evaluated_where_its_condition_fails():
    exact = (
        parse("symbol n in {0..inf}; symbol p in [0, 1]; k ~ Binomial(n, p)").ask("P(k = 1)").exact
    )
    assert exact.subs({x: int(x.name == "p") for x in exact.free_symbols}) == 0


def test_a_mean_that_only_cancellation_would_give_is_refused():
    with pytest.raises((InputError, Unsupported), match=r"diverge|does not exist"):
        parse("x ~ Normal(0, 1); y ~ Normal(0, 1)").ask("E(x / y)")


def test_a_result_that_needs_its_evidence_to_be_possible_says_so():
    result = parse("symbol p in [0, 1]; a ~ Bernoulli(p); b ~ Bernoulli(a/2)").ask("P(a | b)")
    assert result.exact == 1
    assert result.json()["conditions"] == ["P(b) > 0"]
    assert "holds wherever P(b) > 0" in result.text()


def test_the_best_decision_may_depend_on_a_symbol():
    model = parse(
        "symbol p in (0, 1); symbol act in {insure, risk}; loss ~ Bernoulli(p);"
        "cost = 10 if act = insure else 100 loss"
    )
    best = model.ask("Argmin(E(cost), act)").exact
    (p,) = (symbol for symbol in best.free_symbols if symbol.name == "p")
    assert [str(best.subs(p, value)) for value in (0.05, 0.5)] == ["risk", "insure"]


def test_one_linear_equality_twice_over_has_no_density():
    with pytest.raises(Unsupported, match="one may follow from the others"):
        parse("x ~ Uniform(0, 1); y ~ Uniform(0, 1)").ask("Density(x + y = 1, 2x + 2y = 2)")


def test_a_normal_posterior_shows_its_completed_square():
    page = parse("m ~ Normal(1, 2); y ~ Normal(m, 3)").ask("Dist(m | y = 4)").text()
    assert "∝ exp(-(m - 25/13)^2 / (2 × (36/13)))" in page


def test_infinite_odds_state_when_they_are_not_zero_over_zero():
    model = parse("symbol q in [0, 1]; a ~ Bernoulli(q); b ~ Bernoulli(0)")
    record = model.ask("Odds(a : b)").json()
    assert (record["exact"], record["conditions"]) == ("oo", ["P(a) > 0"])


def test_two_parts_that_are_left_standing_are_not_subtracted_unless_one_is_finite():
    with pytest.raises(Unsupported):
        parse("x ~ Exponential(1); y ~ Exponential(1)").ask("E(exp(x) - exp(y))")
