"""Seeded simulations against exact answers, and the refusals where none would be honest."""

import math
import subprocess
import sys
from random import Random

import pytest

import symbayes
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.families import FAMILIES
from symbayes.language.notation.parse import Origin, parse_expression
from symbayes.language.questions.opening import opening
from symbayes.simulation import simulate
from symbayes.simulation.samplers import SAMPLERS
from tests.oracles import seeds
from tests.oracles.finite import FiniteModel, Undefined
from tests.oracles.scipy_laws import SCIPY, parameters

DOORS = "prize ~ Uniform({1..3}); opened ~ Uniform({1..3} - {1, prize})"
COIN = "H ~ Uniform({fair, bent}); p | H = fair ~ Exactly(1/2); p | H = bent ~ Uniform(0, 1)"
GRADES = (
    "top ~ Uniform({4, 10}); perfect ~ Bernoulli(0.1);"
    "grade | perfect ~ Exactly(top); grade | otherwise ~ Uniform(0, top)"
)
SHARES = "w ~ Dirichlet([1, 2, 3]); c ~ Multinomial(6, w); z ~ Categorical(w)"
TEST = "P(ill) = 10^-4; P(positive | ill) = 0.99; P(positive | not ill) = 0.02"
NORMAL = "mu ~ Normal(0, 2); y[i] ~ Normal(mu, var = 4) for i in {1..3}"
DICE = "N ~ Geometric(1/2); d[i] ~ Uniform({1..6}) for i in {1..N}"
SQUARE = "x ~ Uniform(0, 1); y ~ Uniform(0, 1)"


def run(model, question, trials=10_000, seed=0):
    """Without deriving the answer, so that nothing here rests on the engine."""
    model = symbayes.Model.parse("\n".join(line.strip() for line in model.split(";")))
    term, network = model.resolved(parse_expression(question, Origin("<question>")), {})
    return simulate(network, opening(network, term), trials, seed)


@pytest.mark.parametrize(
    ("model", "question", "exact"),
    [
        (DOORS, "P(prize = 2 | opened = 3)", 2 / 3),
        (DOORS, "Odds(prize = 2 : prize = 1 | opened = 3)", 2),
        (DOORS, "log(BayesFactor(prize = 2 : prize = 1 | opened = 3), 2)", 1),
        (DOORS, "1 - P(prize = 1) / 2 + E(opened)^2", 5 / 6 + 6.25),
        (TEST, "P(positive)", 0.020097),
        (f"{COIN}; k ~ Binomial(250, p)", "BayesFactor(H = bent : H = fair | k = 140)", 0.476722),
        (f"{COIN}; P(D | p) = p^1400 (1 - p)^1100", "E(p | D, H = bent)", 1401 / 2502),
        (f"{COIN}; P(D | p) = p^140 (1 - p)^110", "P(D | H = bent)", 2.635e-76),
        (f"{COIN}; k ~ Binomial(2, p)", "P(p = 1/2 | k = 1)", 0.6),
        (GRADES, "P(top = 4 | grade = 3)", 5 / 7),
        (GRADES, "Density(grade = 4)", 0.05),
        (SHARES, "P(z = 3 | c = [3, 2, 1])", 1 / 3),
        (SHARES, "E(w[1] | c[1] = 2)", 1 / 4),
        (SHARES, "Cov(w[1], w[2])", -2 / 252),
        (NORMAL, "E(mu | y = [1, 2, 3])", 1.5),
        (NORMAL, "SD(mu | y = [1, 2, 3])", 1),
        (NORMAL, "Median(mu | y = [1, 2, 3])", 1.5),
        (NORMAL, "Quantile(mu, 0.975 | y = [1, 2, 3])", 3.459964),
        (NORMAL, "Density(mu = 1.5 | y = [1, 2, 3])", 0.398942),
        (DICE, "E(sum(d))", 7),
        (DICE, "P(N = 2 | sum(d) = 3)", 24 / 169),
        (DICE, "P(d[1] = 2 | sum(d) = 2)", 12 / 13),
        (SQUARE, "Var(x | x + y < 1)", 1 / 18),
        ("x ~ Exponential(1) within (1, 2)", "E(x)", 2 - 1 / (math.e - 1)),
        ("x ~ Exponential(1) within (1, 2)", "Density(x = 1.5)", math.exp(0.5) / (math.e - 1)),
        ("a ~ Uniform({1, 2}); n ~ Proportional(n^a, {1..3})", "P(a = 1 | n = 3)", 7 / 16),
        ("a ~ Uniform({0.1, 0.5}); b ~ Uniform({0.2, 0.7})", "P(a + b = 0.3)", 1 / 4),
        ("a ~ Uniform({1..1000000} - {1, 2})", "E(a)", 500001.5),
    ],
)
def test_an_estimate_is_near_the_exact_value(model, question, exact):
    estimate = run(model, question)
    assert 0 < estimate.standard_error < 0.1 * abs(exact)
    assert abs(estimate.value - exact) < 4 * estimate.standard_error


@pytest.mark.parametrize("seed", seeds(12))
def test_random_finite_models(seed):
    oracle, errors = FiniteModel(seed), []
    for _ in range(5):
        question, answer = oracle.question()
        try:
            exact, estimate = answer(), run(oracle.text.replace("\n", ";"), question, 2000, seed)
        except (Undefined, Unsupported):
            continue
        errors.append(abs(estimate.value - exact) - 5 * estimate.standard_error)
    assert max(errors, default=0) < 1e-9


@pytest.mark.parametrize(
    ("model", "question", "exact"),
    [
        (DOORS, "Odds(prize = 2 | opened = 3)", 2),
        (NORMAL, "Var(mu | y = [1, 2, 3])", 1),
        (NORMAL, "Median(mu | y = [1, 2, 3])", 1.5),
    ],
)
def test_the_standard_error_is_the_spread_over_seeds(model, question, exact):
    estimates = [run(model, question, 1000, seed) for seed in range(40)]
    squares = [((e.value - exact) / e.standard_error) ** 2 for e in estimates]
    assert 0.4 < sum(squares) / len(squares) < 1.8


def test_a_seed_fixes_the_estimate():
    first, again, other = (run(SQUARE, "E(x y)", 500, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_it_takes_the_question_of_a_derivation():
    result = symbayes.Model.parse("p ~ Beta(2, 2)\nk ~ Binomial(5, p)").ask("E(p | k = 4)")
    estimate = simulate(result.network, result.derivation.main.goal, 5000)
    assert abs(estimate.value - float(result.evalf())) < 4 * estimate.standard_error


def test_the_method_and_the_counts_are_reported():
    direct, played = run(DOORS, "P(prize = 1)"), run(DOORS, "P(prize = 1 | opened = 3)")
    weighted = run(NORMAL, "E(mu | y = [1, 2, 3])")
    assert (direct.method, direct.trials, direct.kept) == ("direct sampling", 10_000, 10_000)
    assert played.method == "rejection sampling"
    assert 4800 < played.kept == played.effective < 5200
    assert weighted.method == "likelihood weighting"
    assert weighted.effective < weighted.kept == 10_000


def test_a_mass_outweighs_a_density():
    assert run(GRADES, "P(top = 4 | grade = 4)").value == 1


def test_an_event_that_never_happened_is_not_given_as_certainly_impossible():
    estimate = run(SQUARE, "P(x + y < 0.001)")
    assert estimate.value == 0
    assert estimate.standard_error > 1 / estimate.trials


def test_a_rare_hypothesis_does_not_hide_from_the_error():
    estimate = run(TEST, "P(ill | positive)", 20_000)
    assert abs(estimate.value - 1 / 203) < 4 * estimate.standard_error


@pytest.mark.parametrize(
    ("model", "question", "reason"),
    [
        ("symbol q in (0, 1); a ~ Bernoulli(q)", "P(a)", "symbol q has no value"),
        ("m ~ Proportional(1, (-inf, inf)); y ~ Normal(m, 1)", "E(m | y = 1)", "cannot be drawn"),
        ("n ~ Proportional(1/2^n, {1..inf})", "E(n)", "cannot be drawn"),
        (SQUARE, "E(x | x + y = 1)", "not one whole draw"),
        (SHARES, "E(w[1] | w[2] = 1/2)", "not one whole draw"),
        ("x ~ Uniform(0, 1); y ~ Exactly(x)", "E(x | y = 1/2)", "copies a continuous value"),
        ("n ~ Geometric(1/2); x[i] ~ Uniform(0, 1) for i in {1..n}", "Density(sum(x) = 1)", "meet"),
        (SQUARE, "E(x | x + y < 0.01)", "agree with the evidence"),
        (NORMAL, "E(mu | y = [40, 41, 42])", "worth only"),
        (SQUARE, "log(P(x + y < 0.001))", "too few trials"),
        (SQUARE, "Quantile(x, 0.99999)", "too few trials"),
        ("P(a) = 10^-6; y ~ Normal(9 a, 1)", "P(a | y = 8)", "too rare"),
        (
            "x ~ Uniform(0, 1); y | x < 10^-8 ~ Exactly(0); y | otherwise ~ Normal(0, 1)",
            "E(x | y = 0)",
            "point mass",
        ),
        ("x ~ Pareto(1, 2)", "E(x)", "infinite variance"),
        ("x ~ StudentT(4, 0, 1)", "Var(x)", "infinite variance"),
        (SQUARE, "E(x / y)", "variance is infinite"),
        (SQUARE, "E(log(x - 1/2))", "not defined"),
        (SQUARE, "Mode(x)", "Mode is not estimated"),
        ("P(A or B) = 0.7; P(A or not B) = 0.9", "P(A)", "facts do not say"),
    ],
)
def test_what_cannot_be_done_honestly_is_refused(model, question, reason):
    with pytest.raises(Unsupported, match=reason):
        run(model, question)


def test_the_limits_on_trials():
    with pytest.raises(InputError, match="at least"):
        run(SQUARE, "E(x)", 99)
    with pytest.raises(Unsupported, match="at most"):
        run(SQUARE, "E(x)", 2_000_001)
    with pytest.raises(Unsupported, match="draws"):
        run("x[i] ~ Uniform(0, 1) for i in {1..100}", "E(sum(x))", 2_000_000)
    with symbayes.limits(trials=500), pytest.raises(Unsupported, match="at most 500"):
        run(SQUARE, "E(x)", 501)


@pytest.mark.parametrize("scale", [1, 40])
@pytest.mark.parametrize("family", SCIPY)
def test_each_sampler_and_density_against_scipy(family, scale):
    random = Random(f"{family}{scale}")
    values = [x if isinstance(x, int) else float(x) for x in parameters(family, random, scale)]
    law, sampler = SCIPY[family](*values), SAMPLERS[family]
    drawn = [sampler.draw(random, *values) for _ in range(4000)]
    for cut in law.ppf([0.1, 0.3, 0.5, 0.7, 0.9]):
        assert sum(x <= cut for x in drawn) / len(drawn) == pytest.approx(law.cdf(cut), abs=0.032)
    expected = law.logpmf if hasattr(law, "logpmf") else law.logpdf
    for x in [*drawn[:5], -1, 0.5, 2]:
        assert sampler.log_density(x, *values) == pytest.approx(expected(x), abs=1e-9)


def test_every_family_has_a_sampler():
    assert FAMILIES.keys() <= SAMPLERS.keys()


def test_it_imports_neither_engine_nor_checker():
    """The package's own __init__ imports everything, so a bare stand-in takes its place."""
    script = (
        "import sys, types; package = sys.modules['symbayes'] = types.ModuleType('symbayes');"
        f"package.__path__ = {list(symbayes.__path__)}; import symbayes.simulation;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120).split()
    assert "symbayes.simulation.trials" in loaded
    assert {"symbayes.kernel.replay", "symbayes.facts", "symbayes.tactics"}.isdisjoint(loaded)


def test_a_quantity_that_no_trial_moves_has_no_error_to_give():
    result = symbayes.Model.parse("x ~ Exponential(1)").ask("E(x if x > 30 else 0)")
    with pytest.raises(Unsupported, match="too few trials differ"):
        result.simulate(1000)
