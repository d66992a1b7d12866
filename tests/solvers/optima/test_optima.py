"""Optima, roots and limits are global and complete, or they are refused."""

from dataclasses import replace

import numpy as np
import pytest
import sympy
from scipy import special, stats

from symbayes import InputError, Model, Rejected, Unsupported, check
from symbayes.kernel.curves.charts import Split
from symbayes.kernel.derivation import Step
from symbayes.kernel.terms import num
from symbayes.language.questions.posing import check as replay
from tests.oracles.derivations import nodes, swapped


def ask(model, question):
    return Model.parse(model.replace("; ", "\n")).ask(question)


def mixture(weight, first, second):
    return f"z ~ Bernoulli({weight}); x | z ~ {first}; x | not z ~ {second}"


def top_of(function, low, high):
    grid = np.linspace(low, high, 20_001)
    k = np.argmax(function(grid))
    bounds = grid[k - 1], grid[k + 1]
    fine = np.linspace(*bounds, 2001)
    return fine[np.argmax(function(fine))]


HIDDEN_COUNT = mixture(0.2, "Poisson(1000)", "Geometric(1/400)")
TWO_HILLS = mixture(0.3, "Normal(0, 1)", "Normal(3, 2)")
SKELLAM = "k ~ Poisson(4); j ~ Poisson(2)"
TRIALS = "symbol n in {1..inf}; k ~ Binomial(n, 0.3)"
COIN = "symbol p in [0, 1]; X ~ Bernoulli(p)"
OPEN = "symbol a in (0, 1); symbol b in (0, 1); X ~ Bernoulli(a)"
COUNTS = np.arange(3000)


@pytest.mark.parametrize(
    ("model", "question", "scores"),
    [
        (
            HIDDEN_COUNT,
            "Mode(x)",
            0.2 * stats.poisson(1000).pmf(COUNTS) + 0.8 * stats.geom(1 / 400).pmf(COUNTS),
        ),
        (
            "symbol c in {0..inf}; k ~ Poisson(20)",
            "Argmax(E(5 min(k, c) - 2 c), c)",
            [5 * stats.poisson(20).sf(np.arange(c)).sum() - 2 * c for c in range(60)],
        ),
        (
            "symbol c in {1..inf}; k ~ Poisson(c)",
            "Argmax(Phi(E(k) - 1) + 3 sqrt(E(k)) / (2 + E(k)), c)",
            stats.norm.cdf(COUNTS - 1) + 3 * np.sqrt(COUNTS) / (2 + COUNTS),
        ),
        (TRIALS, "Least(P(k >= 100) >= 0.99, n)", stats.binom.sf(99, COUNTS, 0.3) >= 0.99),
    ],
)
def test_the_best_count(model, question, scores):
    result = ask(model, question)
    assert result.is_proved and result.exact == np.argmax(scores)


@pytest.mark.parametrize(
    ("model", "question", "scores"),
    [
        ("N ~ Geometric(1/2)", "Mode(N^2)", stats.geom(1 / 2).pmf(np.sqrt(COUNTS))),
        (SKELLAM, "Mode(k - j)", stats.skellam(4, 2).pmf(COUNTS)),
        (SKELLAM, "Mode(k | mod(k, 2) = 1)", stats.poisson(4).pmf(COUNTS) * (COUNTS % 2)),
    ],
)
def test_masses_that_are_infinite_series_are_compared_by_estimates(model, question, scores):
    result = ask(model, question)
    assert not result.is_proved and result.exact == np.argmax(scores)


@pytest.mark.parametrize(
    ("model", "question", "function", "ends"),
    [
        (
            TWO_HILLS,
            "Mode(x)",
            lambda x: 0.3 * stats.norm.pdf(x) + 0.7 * stats.norm.pdf(x, 3, 2),
            (-9, 9),
        ),
        (
            mixture(0.001, "Normal(777.7, 0.0001)", "Normal(0, 1)"),
            "Mode(x)",
            lambda x: 0.001 * stats.norm.pdf(x, 777.7, 0.0001) + 0.999 * stats.norm.pdf(x),
            (-0.3, 999.7),
        ),
        (
            "symbol a in (0, inf); theta ~ Beta(a, 1); P(D | theta) = theta^9 (1 - theta)^3",
            "Argmax(P(D), a)",
            lambda a: a * special.beta(a + 9, 4),
            (0.01, 100),
        ),
        (
            "symbol a in (0, inf); y[i] ~ Gamma(a, a/2) for i in {1..3}",
            "Argmax(Density(y = [1, 2, 4]), a)",
            lambda a: sum(stats.gamma.logpdf(y, a, scale=2 / a) for y in (1, 2, 4)),
            (0.01, 100),
        ),
        (
            "symbol b in (0, inf); theta ~ Beta(2, b)",
            "Solve(P(theta < 0.5) = 0.95, b)",
            lambda b: -((stats.beta.cdf(0.5, 2, b) - 0.95) ** 2),
            (0.01, 100),
        ),
    ],
)
def test_the_best_real_value(model, question, function, ends):
    assert float(ask(model, question).evalf()) == pytest.approx(top_of(function, *ends), abs=1e-4)


def test_mirrored_peaks_tie():
    found = ask(mixture("1/2", "Normal(-2, 1)", "Normal(2, 1)"), "Mode(x)").evalf()
    right = top_of(lambda x: stats.norm.pdf(x, -2) + stats.norm.pdf(x, 2), 0, 9)
    assert list(map(float, found)) == pytest.approx([-right, right], abs=1e-4)


def test_every_root_is_found():
    roots = [(2 * k + s / 3) * np.pi / 20 for k in range(4) for s in (-1, 1)][1:]
    found = ask(COIN, "Solve(cos(20 E(X)) = 1/2, p)").evalf()
    assert list(map(float, found)) == pytest.approx(roots)


def test_an_optimum_for_each_value_of_another_count():
    model = "symbol w in {1..15}; symbol b in {0..14}; urn ~ Uniform({1, 2}); "
    model += "P(white | urn = 1) = w / (w + b); P(white | urn = 2) = (15 - w) / (30 - w - b)"
    best = ask(model, "Maximum(Maximum(P(white), b), w)").exact
    chances = [w / (w + b) + (15 - w) / (30 - w - b) for w in range(1, 16) for b in range(15)]
    assert float(best) == pytest.approx(max(chances) / 2)


LIMITED = "symbol n in {1..inf}; symbol m in {1..inf}; assume n <= m; k ~ Binomial(n, 1/6)"


@pytest.mark.parametrize(
    ("model", "question", "answer", "conditions"),
    [
        (f"{OPEN}; assume a < b", "Argmax(Var(X), a)", "1/2", ["b > 1/2"]),
        (f"{OPEN}; assume a <= b", "Argmax(Var(X), a)", "min(b, 1/2)", []),
        (f"{OPEN}; assume a < b", "Limit(Var(X), a, 1/2)", "1/4", ["b ≥ 1/2"]),
        (f"{OPEN}; assume a < b", "Solve(E(X) = 1/4, a)", "1/4", ["b > 1/4"]),
        (f"{OPEN}; assume a^2 <= 1/9", "Argmax(Var(X), a)", "1/3", []),
        (LIMITED, "Least(P(k >= 1) > 1/2, n)", "4", ["m > 3"]),
        (LIMITED, "Argmax(E(k), n)", "m", []),
        (f"{TRIALS}; symbol j in {{0..n}}", "Least(P(k >= 1) > 1/2, n)", "2", []),
        ("symbol n in {1..9}; assume n != 5; k ~ Binomial(n, 1/6)", "Argmax(P(k = 1), n)", "6", []),
        (mixture(0.8, "Exponential(1)", "Cauchy(1, 1)"), "Mode(x)", "0", []),
        (COIN, "Argmin(1 / (E(X) - 1/3)^2, p)", "1", None),
        ("symbol n in {-inf..inf}; x ~ Normal(n, 1)", "Greatest(P(x > 3) < 0.1, n)", "1", []),
        ("symbol r in (0, inf); k ~ Poisson(r)", "Limit(E(k | k > 0), r, 0)", "1", None),
        ("symbol r in (0, inf); k ~ Poisson(r)", "Limit(P(k = 2 | k > 1), r, 0)", "1", None),
    ],
)
def test_the_range_that_the_assumptions_leave(model, question, answer, conditions):
    result = ask(model, question)
    assert check(answer, result).verdict == "exact"
    assert conditions in (None, result.json()["conditions"])


@pytest.mark.parametrize(
    ("model", "question", "error", "cause"),
    [
        ("r ~ Proportional(1/r, (1, inf))", "Mode(r)", InputError, "improper"),
        (COIN, "Maximum(-1 / (E(X) - 1/2), p)", Unsupported, "not defined"),
        (f"{OPEN}; assume a < 0.2 or a > 0.9", "Argmax(Var(X), a)", Unsupported, "one interval"),
        (OPEN, "Argmax(min(E(X), 1/3), a)", Unsupported, "lacks an end"),
        (f"{OPEN}; assume a < b", "Limit(E(X), a, 1)", InputError, "cannot approach"),
        (
            "symbol a in (0, inf); theta ~ Beta(a, 2 a)",
            "Solve(P(theta < 0.5) = 0.95, a)",
            Unsupported,
            "cannot be proved",
        ),
        (
            "symbol r in (0, inf); k ~ Poisson(r)",
            "Limit(2 exp(E(k)^3) - exp(E(k)^4), r, inf)",
            Unsupported,
            "cannot be found",
        ),
    ],
)
def test_what_is_not_shown_is_refused(model, question, error, cause):
    with pytest.raises(error, match=cause):
        ask(model, question)


@pytest.mark.parametrize(
    ("symbol", "question", "answer"),
    [
        ("n in {0..100000}", "Maximum(floor(n / 100000), n)", 1),
        ("n in {0..inf}", "Least((-1)^n (n^2 - 50) > 0, n)", 1),
        ("n in {0..inf}", "Least(sqrt((n - 5) (10 - n) (20 - n)) + 1 > 0, n)", 5),
        ("a in [0, 2]", "Solve(sqrt(a (a - 1)) = 0, a)", sympy.FiniteSet(0, 1)),
        ("a in [0, 2]", "Argmax(-sqrt(a (a - 1)) - a, a)", 0),
        ("a in [-1, 2]", "Argmax(-sqrt(a^2 (a - 1)) - a, a)", 0),
    ],
)
def test_a_last_step_and_a_lone_point_count(symbol, question, answer):
    assert ask(f"symbol {symbol}", question).exact == answer


def test_an_alternating_sequence_is_not_taken_for_a_smooth_one():
    with pytest.raises(Unsupported, match="swings"):  # its greatest term is the tenth
        ask("symbol n in {1..inf}", "Argmax((-9/10)^n n, n)")


def forge(result, after=None, **changes):
    """Replay the derivation with its last step altered."""
    main = result.derivation.main
    last = Step(replace(main.steps[-1].rule, **changes), after or main.value)
    forged = replace(result.derivation, main=replace(main, steps=(*main.steps[:-1], last)))
    replay(forged, result.network, main.goal)


def test_cuts_that_step_over_a_peak_are_rejected():
    result = ask(mixture(0.6, "Poisson(30.5)", "Geometric(1/12)"), "Mode(x)")
    rule = result.derivation.main.steps[-1].rule
    (split,) = nodes(rule.sketch, Split)
    forge(result)
    kept = [k for k, cut in enumerate(split.cuts) if not 5 < cut < 80]
    for order, fault in (
        ([], "one sign"),
        (kept, "one sign"),
        (range(len(split.cuts))[::-1], "out of order"),
    ):
        arguments = tuple(split.arguments[k] for k in (*order, -1))
        false = Split(tuple(split.cuts[k] for k in order), arguments)
        with pytest.raises(Rejected, match=fault):
            forge(result, sketch=swapped(rule.sketch, split, false))
    with pytest.raises(Rejected, match="as well"):
        forge(result, num(1), rivals=())
    with pytest.raises(Rejected, match="outside"):
        forge(result, num(1), window=range(1, 9), rivals=tuple((k, 0) for k in range(1, 8)))


def test_rivals_in_a_circle_are_rejected():
    result = ask("x ~ {1: 2/5, 2: 2/5, 3: 1/5}", "Mode(x)")
    with pytest.raises(Rejected, match="no higher"):
        forge(result, num(3), rivals=((0, 1), (1, 0)))


def test_a_reach_cannot_hide_a_value():
    result = ask(TRIALS, "Greatest(E(k) < 3, n)")
    with pytest.raises(Rejected, match="not looked at"):
        forge(result, num(4), reach=sympy.Integer(4))
    result = ask(TRIALS, "Least(E(k) > 3, n)")
    with pytest.raises(Rejected, match="not looked at"):
        forge(result, num(20), reach=sympy.Integer(2))


def test_an_optimum_states_where_the_question_has_a_value_at_it():
    result = ask("symbol p in [0, 1]; symbol q in [0, 1]", "Argmax(1/(p + q), p)")
    assert (result.exact, result.json()["conditions"]) == (0, ["q ≠ 0"])
