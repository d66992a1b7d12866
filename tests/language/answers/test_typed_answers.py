"""Answers as students type them, read in the light of what was asked. They are model-labelled.

The numbers are worked by hand or taken from SciPy. Each line is a verdict and an answer; `person`
is either of the two verdicts that leave it for one.
"""

import json
from functools import cache
from itertools import count
from types import SimpleNamespace

import pytest

import symbayes
from symbayes import InputError, Model, check
from symbayes.api import expect
from symbayes.grading.judge import Judge
from symbayes.kernel.errors import OutOfTime
from symbayes.runtime import timing

SCREENING = "P(ill) = 1%\nP(positive | ill) = 95%\nP(positive | not ill) = 5%"
ACCIDENTS = "a = 14\nb = 5\nn = 10\ns = 24\ntheta ~ Gamma(a, b)\nS ~ Poisson(n theta)"
COIN = "p ~ Uniform(0, 1)\nk ~ Binomial(250, p)"
NORMAL = "m ~ Normal(0, 2)\nx ~ Normal(m, 1)"
COUNTS = """
symbol n in {1..inf}
symbol a, b in (0, inf)
theta ~ Gamma(a, b)
y[i] ~ Poisson(theta) for i in {1..n}
"""

FLAT = "theta ~ Proportional(1, (-inf, inf))\nx ~ Normal(theta, 1)"
SAMPLE = """
symbol n in {1..inf}
symbol sigma in (0, inf)
theta ~ Proportional(1, (-inf, inf))
x[i] ~ Normal(theta, sigma) for i in {1..n}
"""
FOUR_COUNTS = "t ~ Gamma(3, 2)\nX[i] ~ Poisson(t) for i in {1..4}"
UNIFORMS = "X, Y ~ Uniform(0, 1)\nT = X + Y\nM = max(X, Y)"
SQUARE = "symbol y in (0, 4)\nX ~ Uniform(-1, 2)\nY = X^2"
THINNED = "symbol lam in (0, inf)\nsymbol p in (0, 1)\nN ~ Poisson(lam)\nX ~ Binomial(N, p)"

OF_VARIABLES = {
    (FLAT, "Interval(theta, 0.95 | x)"): """
        rounded  x ± 1.96
        rounded  (x - 1.959964, x + 1.959964)
        wrong    x ± 1.64
        wrong    1.01 x ± 1.96
        wrong    [x - 1.96, x + 1.97]
        wrong    [-1.96, 1.96]
    """,
    (FLAT, "Quantile(theta, 0.95 | x)"): """
        rounded  x + 1.645
        rounded  x + 1.64
        person   x + 1.65
        person   x + 1.645 + x^2/10^9
        person   x + 1.645 if x < 1000 else 0
        wrong    x + 1.66
        wrong    abs(x) + 1.645
        wrong    sqrt(x)^2 + 1.645
    """,
    (SAMPLE, "Interval(theta, 0.95 | x)"): r"""
        rounded  mean(x) ± 1.96 sigma/sqrt(n)
        rounded  \bar{x} \pm 1.96\sqrt{\sigma^2/n}
        wrong    mean(x) ± 1.96 sigma/n
        wrong    x[1] ± 1.96 sigma/sqrt(n)
    """,
    ("symbol m in (-inf, inf)\nX ~ Normal(m, 100)", "Interval(X, 0.95)"): """
        rounded  m ± 1.96*100
        person   m ± 196
        wrong    m ± 197
    """,
    (FOUR_COUNTS, "E(t | X)"): r"""
        exact    (3 + \sum x_i)/6
        exact    (2/3) \bar{x} + 1/2
        rounded  0.667 mean(X) + 0.5
        rounded  0.167 (x1 + x2 + x3 + x4 + 3)
        wrong    0.677 mean(X) + 0.5
        wrong    0.667 mean(X) + 0.6
        wrong    0.667 X1 + 0.5
    """,
    ("t ~ Gamma(3, 2)\nX ~ Poisson(t)", "E(t | X)"): """
        exact    (x + 3)/3 for x = 0, 1, 2, ...
        rounded  0.333X + 1
        person   (x + 3)/3 for x > 0
        wrong    0.335X + 1
        wrong    0.3X + 1
        wrong    X/3 + 1 if X > 0 else 0
    """,
    ("p ~ Uniform(0, 1)\nX ~ Binomial(2, p)", "E(p | X)"): """
        exact    1/4 if X = 0, 1/2 if X = 1, 3/4 if X = 2
        person   1/4 if X = 0, 1/2 if X = 1
        wrong    0 if x = 0, 1/2 if x = 1, 1 if x = 2
    """,
    (UNIFORMS, "Dist(X | T)"): """
        exact    Uniform(max(0, T - 1), min(1, T))
        exact    Uniform(0, T) if T < 1 else Uniform(T - 1, 1)
        wrong    Uniform(0, min(1, T))
        wrong    Uniform(0, T) if T < 1 else Uniform(0, 1)
    """,
    (UNIFORMS, "E(X | T)"): """
        exact    E(X | T = t) = t/2, 0 < t < 2
        person   t/2 for 0 < t < 1
        wrong    t/3 for 0 < t < 2
    """,
    (UNIFORMS, "P(X > Y | X, Y)"): "exact 1 if X >= Y else 0",
    (UNIFORMS, "E(Y | X, M)"): """
        exact    M if M > X else X/2
        wrong    M if M >= X else X/2
        wrong    M
    """,
    (SQUARE, "E(X | Y)"): """
        exact    sqrt(Y) if Y > 1 else 0
        exact    0 for 0 < Y < 1, sqrt(Y) for Y > 1
        wrong    sqrt(Y)
        wrong    sqrt(Y) if floor(Y) > 1 else 0
        wrong    5 if sqrt(Y^2) - Y = 0 else (sqrt(Y) if Y > 1 else 0)
    """,
    (SQUARE, "E(X | Y = y)"): "exact sqrt(y) if y > 1 else 0",
    ("symbol c in (0, 4)\nX ~ Exactly(1)", "P(X <= c)"): "wrong 1 if c > 1 else 0",
    ("X ~ Uniform(0, 1)\nY ~ Uniform(0, X)", "Var(Y | X)"): """
        exact    E(Y^2|X) - E(Y|X)^2 = X^2/3 - X^2/4 = X^2/12
        wrong    E(Y^2|X) + E(Y|X)^2 = X^2/12
    """,
    (THINNED, "E(N | X)"): """
        exact    x + λ(1 - p)
        wrong    x + λ p
    """,
}

ANSWERS = OF_VARIABLES | {
    (SCREENING, "P(ill | positive)"): r"""
        exact    P(ill|positive) = 19/118
        exact    P(ill|positive) = P(positive|ill) P(ill) / P(positive) = 19/118
        exact    P(Ill | Positive) = \frac{P(positive \cap ill)}{P(positive)} = 0.0095/0.059 ≈ 0.16
        exact    P(ill|positive) = 0.95*0.01/P(positive) = 19/118
        exact    1 - P(not ill | positive) = 19/118
        exact    1 - P(\neg ill | data) = 19/118
        exact    P(D|+) = P(+|D)P(D)/(P(+|D)P(D) + P(+|D^c)P(D^c)) = 19/118
        exact    P(H|E) = P(E|H)P(H)/(P(E|H)P(H) + P(E|\bar{H})P(\bar H)) = 19/118
        exact    P(ill) = 19/118
        exact    19/118 (0.161)
        exact    0.161 (19/118)
        exact    19/118 or 16.1%
        rounded  P(ill | positive) = P(ill, positive)/P(positive) = 0.161
        rounded  16% chance of being ill
        rounded  16.1% so most positives are false
        rounded  0.161, because only 1% of people are ill
        rounded  The probability that she is ill is 0.16.
        rounded  I get 0.161
        rounded  0.161 to 3 s.f.
        rounded  0.1610...
        rounded  1 in 6.2
        wrong    P(ill|positive) = P(positive|ill) = 19/118
        wrong    P(positive|ill) = P(ill|positive) = 19/118
        wrong    P(ill|positive) = P(ill) = 19/118
        wrong    P(ill|positive) = P(positive|ill) P(ill) = 0.161
        wrong    P(positive|ill) P(ill) = 19/118
        wrong    P(ill|positive) = P(positive|ill) = 0.95
        wrong    P(ill|positive) = P(positive|ill) P(ill) / P(positive) = 0.2
        wrong    95% so she is probably ill
        wrong    1 in 6
        person   P(H|D) = P(D|H) = 19/118
        person   P(positive|ill) = 19/118
        person   0.95 or 0.161
        person   0.161 or 0.95
        person   0.95 so the answer is 0.161
        person   0.161 is wrong
        person   0.161 that she is not ill
        person   0.161 squared
        person   0.161 per thousand
        person   at least 0.161
        person   less than 0.161
        person   0.161 maybe
        person   0.84 that she is healthy
        person   0.15-0.17
        person   0.161 +- 0.001
        exact    19/118 ≈ 1/6
        rounded  0.161 (about 1 in 6)
        rounded  b) By Bayes' theorem, P(ill|positive) = 0.161!
        wrong    0.0095/0.0595
    """,
    (SCREENING, "P(positive)"): """
        exact    P(positive) = P(positive|ill)P(ill) + P(positive|not ill)P(not ill) = 0.059
        wrong    P(positive) = P(positive|ill) + P(positive|not ill) = 0.059
        wrong    0.95*0.01 + 0.05*0.99 = 0.0595
    """,
    ("P(c) = 0.7%\nP(t | c) = 95%\nP(t | not c) = 2%", "P(c | t)"): """
        rounded  0.00665/0.0265 = 0.2509
        rounded  0.00665/0.02651 = 0.00665/0.0265 = 0.2509
        rounded  0.00665/0.0265
        person   0.00665/0.027 = 0.246
        wrong    0.00665/0.0285 = 0.233
        wrong    0.00665/0.0265 = 0.26
    """,
    ("x ~ Normal(100, 15)", "P(x > 130)"): """
        rounded  1 - Φ(2) = 1 - 0.9772 = 0.0228
        rounded  1 - 0.9772
        exact    P(x > 130) = P(Z > 2) = 0.0228
        rounded  P(X > 130) = 1 - P(Z < 2) = 1 - 0.97725 = 2.275%
        wrong    P(x > 130) = P(Z < 2) = 0.0228
        wrong    1 - Φ(2) = 1 - 0.9872 = 0.0228
        wrong    1 - Φ(2) = 1 - 0.9772 = 0.0328
    """,
    ("x ~ Normal(100, 15)", "P(x > 120)"): """
        exact    P(Z > 4/3) = 0.0912
        rounded  P(x > 120) = P(Z > 1.33) = 1 - 0.9082 = 0.0918
    """,
    (ACCIDENTS, "E(theta | S = s)"): r"""
        exact    (a + s)/(b + n)
        exact    \frac{a+s}{b+n} = 38/15
        exact    a/b = 38/15
        exact    E(theta) = 38/15
        exact    E[θ | S = 24] = 2.5\overline{3}
        exact    E(θ|x) = 38/15
        rounded  2.53 accidents per month
        rounded  2.53 accidents/month
        rounded  The posterior mean rate is about 2.53 per month.
        rounded  2.533...
        wrong    a/b
        wrong    2.8 accidents per month
        wrong    2.54...
        person   30.4 accidents per year
        person   2.53 thousand accidents
    """,
    ("r ~ Gamma(43, 7)", "E(r)"): """
        rounded  6.142...
        rounded  £6.14
        person   6.142
    """,
    ("X ~ Binomial(2468, 0.5)", "E(X)"): """
        rounded  1230
        rounded  1200
        wrong    1000
        wrong    1240
    """,
    ("X ~ Binomial(2468, 0.5)", "Mode(X)"): """
        exact    1234
        wrong    1230
    """,
    ("X ~ Binomial(1920, 0.5)", "E(X)"): "wrong 1000",
    (COIN, "Interval(p, 0.95 | k = 140)"): r"""
        rounded  0.56 ± 0.06
        rounded  0.559 +/- 0.061
        rounded  56 ± 6%
        rounded  50 to 62%
        rounded  (49.8, 62.0)%
        rounded  50-62%
        rounded  p \in [0.498, 0.620]
        rounded  0.620 > p > 0.498
        rounded  95% credible interval: (0.50, 0.62)
        rounded  The 95% CI is 0.498 to 0.620
        wrong    0.56 ± 0.03
        wrong    0.6 ± 0.1
        wrong    50 to 63%
    """,
    ("m ~ Normal(10, 2)", "Interval(m, 0.95)"): """
        rounded  10 ± 3.92
        rounded  10 ± 1.96*2
        rounded  10 ± 1.96×2 = (6.08, 13.92)
        rounded  6.08 to 13.92 cm
        wrong    10 ± 4
        person   10 ± 2*2
        rounded  P(6.08 < m < 13.92) = 0.95
        wrong    10 ± 1.645*2
    """,
    ("m ~ Normal(3.4, 2)", "Interval(m, 0.95)"): """
        rounded  (-0.5, 7.3)
        rounded  -0.52 - 7.32
    """,
    ("X ~ Binomial(10, 0.5)", "Interval(X, 0.9)"): """
        exact    1 < X < 9
        exact    2 <= X <= 8
        exact    2 ≤ X < 9
        exact    (1, 8]
        exact    (2, 8)
        exact    {2, 3, 4, 5, 6, 7, 8}
        exact    {2, ..., 8}
        exact    5 ± 3
        wrong    2 < X < 8
        wrong    1 <= X <= 9
        wrong    [2, 8)
        person   (1, 9)
    """,
    ("r ~ Gamma(7, 4)", "Dist(r)"): r"""
        exact    gamma(7,4)
        exact    \Gamma(7,4)
        exact    Gamma(alpha=7, beta=4)
        exact    Gamma(β=4, α=7)
        exact    G(7, 4)
        exact    r | x ~ Ga(3+4, 4) since gamma is conjugate
        exact    a Gamma(7,4) distribution
        exact    gamma with shape 7 and rate 4
        exact    It is a Gamma distribution with shape 7 and scale 1/4
        exact    Gamma(7, 4) for r > 0
        exact    4^7 r^6 e^(-4r)/6!, 0 < r < ∞
        wrong    gamma(4,7)
        wrong    Gamma(7, 4) for r > 1
        wrong    4^7 r^6 e^(-4r)/6! for r > -1
        person   Gamma(n + 3, 4)
    """,
    ("x ~ Exponential(2)", "Dist(x)"): """
        exact    exp(2)
        exact    Exp(λ=2)
        exact    exponential with mean 1/2
        exact    2 exp(-2x)
        exact    2e^(-2t) for t ≥ 0, and 0 otherwise
        exact    Gamma(1, 2)
        wrong    exp(-2x)
        wrong    exp(0,5)
        wrong    e^2
    """,
    ("x ~ Gamma(1, 2/3)", "Dist(x)"): """
        rounded  Exp(0.67)
        rounded  Gamma(1, 0.667)
        person   0.667 exp(-0.667 x)
        wrong    Exp(0.65)
    """,
    ("x ~ Uniform(0, 4)", "Dist(x | x > 2)"): """
        exact    U[2,4]
        exact    U(2,4]
        exact    uniform on [2, 4]
        exact    Uniform between 2 and 4
        exact    1/2 on (2,4)
        exact    f(x) = 0.5, 2<x<4
        exact    1/2 for x ∈ [2,4]
        wrong    U[0,4]
        wrong    1/2 for 0 < x < 4
        wrong    1/2 for 2 < x < 5
        wrong    1/2 for x < 4
    """,
    ("x ~ Exponential(1)", "Dist(x | x > 2)"): r"""
        exact    e^(2-x) for x>2
        exact    exp(2-x)
        exact    e^(2-x) I(x>2)
        exact    e^(2-x) (x>2)
        exact    \begin{cases} e^{2-x} & x > 2 \\ 0 & \text{otherwise} \end{cases}
        wrong    e^(2-x) for x>0
        wrong    e^(2-x) for x>1.999
        wrong    e^(2-x) for x>3
        wrong    e^(2-x) for 2<x<100
        wrong    e^(2-x) I(x>0)
        wrong    Exp(1)
        person   Exp(1) for x > 2
    """,
    ("p ~ Beta(8, 4)", "Dist(p)"): """
        exact    B(8,4)
        exact    beta with parameters 8 and 4
        exact    p^7 (1-p)^3 / B(8,4)
        wrong    B(4,8)
    """,
    (NORMAL, "Dist(m | x = 3)"): """
        exact    N(2.4, σ² = 0.8)
        exact    normal with mean 2.4 and variance 0.8
        rounded  N(2.4, 0.894^2)
        rounded  Normal(2.4, 0.89²)
        rounded  Normal with mean 2.4 and standard deviation 0.894
        rounded  0.446 exp(-(m - 2.4)^2/1.6)
        wrong    N(2.4, 0.8^2)
        person   N(2.4, 0.8)
        person   Normal(2.4, 0.8)
    """,
    ("X ~ Binomial(2, 1/3)", "Dist(X)"): """
        exact    B(2, 1/3)
        exact    binomial(2, 1/3)
        exact    C(2,k) (1/3)^k (2/3)^(2-k), k = 0,1,2
        rounded  Binomial(2, 0.33)
        rounded  {0: 0.44, 1: 0.44, 2: 0.11}
        wrong    Binomial(2, 0.34)
        wrong    Binomial(3, 0.22)
        wrong    C(2,k) (1/3)^k (2/3)^(2-k) for k = 1, 2
    """,
    ("X ~ {0: 0.45, 1: 0.44, 2: 0.11}", "Dist(X)"): "wrong Binomial(2, 0.33)",
    ("X ~ {a: 1/21, b: 20/21}", "Dist(X)"): """
        rounded  a: 0.05, b: 0.95
        exact    a = 1/21 and b = 20/21
        person   P(X = a) = 1/21
    """,
    ("r ~ Gamma(26, 11)", "Interval(r, 0.95)"): """
        rounded  1.544<θ<3.355
        person   (1.54, 3.36)
        wrong    (1.54, 3.37)
    """,
    ("r ~ Gamma(3, scale = 2)", "Dist(r)"): "person Gamma(3, 2)",
    ("x ~ Proportional(1 if x <= 1 else 3, (0, 2))", "Dist(x)"): """
        exact    1/4 if x < 1 else 3/4
        exact    1/4 for 0<x<1, 3/4 for 1<x<2
        wrong    1/4 for 0<x<1, 3/4 for 1<x<3
        wrong    1/4 if x < 1.01 else 3/4
        wrong    1/4
    """,
    ("(x, y) ~ Proportional(x y, 0 < x, x < y, y < 1)", "Dist(x, y)"): """
        exact    8xy for 0<x<y<1
        exact    8xy
        wrong    8xy for 0<x<1, 0<y<1
        wrong    4xy
    """,
    ("X ~ Uniform({1..6})", "Dist(X | X > 2)"): """
        exact    Uniform({3..6})
        exact    U{3,4,5,6}
        exact    1/4 for x = 3, ..., 6
        wrong    1/4 for x = 3, ..., 7
        wrong    U(1, 6)
    """,
    ("X ~ Geometric(1/2)", "Dist(X)"): """
        exact    (1/2)^k for k = 1, 2, ...
        exact    P(X = k) = 2^-k, k ≥ 1
        wrong    (1/2)^k for k = 0, 1, 2, ...
        wrong    (1/2)^k for k >= 2
    """,
    ("X ~ Geometric(1/2)", "Dist(X | X > 2)"): """
        exact    2^(2-k) for k > 2
        wrong    2^(2-k) for k >= 2
    """,
    ("X ~ Uniform({1..6})", "P(X = 1)"): r"""
        exact    0.167 (1/6)
        exact    0.1\dot{6}
        exact    (1/2) (1/3)
        exact    0.5 (1/3)
        rounded  0.166...
        rounded  16.66...%
        wrong    0.167 (1/5)
    """,
    ("Y ~ Poisson(4)\nX ~ Binomial(Y, 1/2)", "E(X | Y)"): """
        exact    Y/2
        exact    E[X | Y = y] = y/2
        exact    E(X|Y) = 0.5Y
        wrong    2
    """,
    ("X, Y ~ Uniform({1..3})", "E(X | Y, X > Y)"): """
        exact    (Y + 4)/2
        wrong    3
    """,
    ("Y ~ Uniform(0, 1)\nX ~ Uniform(0, Y)", "Dist(X | Y)"): """
        exact    1/y, 0<x<y
        wrong    1/Y for 0<x<1
    """,
    ("Y ~ Bernoulli(1/2)\nX ~ Binomial(2, (1 + Y)/3)", "Dist(X | each Y)"): """
        exact    Binomial(2, (1 + Y)/3)
        rounded  Binomial(2, 0.67) if Y = 1 else Binomial(2, 1/3)
        wrong    Binomial(2, 1/3)
    """,
    ("H ~ Uniform({a, b})\nX | H = a ~ Normal(0, 1)\nX | H = b ~ Gamma(1, 2)", "Dist(X | H)"): """
        exact    Normal(0, 1) if H = a else Exp(2)
        wrong    Normal(0, 1) if H = a else Exp(3)
    """,
    (COUNTS, "Dist(theta | y)"): r"""
        exact    Gamma(a + sum(y), b + n)
        exact    Gamma(a + \sum y_i, b + n)
        exact    Gamma(a + Σy, b + n)
        exact    Ga(a + n\bar{y}, b + n)
        wrong    Gamma(a + mean(y), b + n)
        wrong    Gamma(a + \sum_i y_i^2, b + n)
        person   Gamma(a + y, b + n)
    """,
    ("X ~ Uniform({1..6})", "Var(X)"): """
        exact    Var(X) = E[X^2] - E[X]^2 = 91/6 - 49/4 = 35/12
        rounded  15.17 - 12.25 = 2.92
        wrong    Var(X) = E(X^2) - E(X) = 35/12
    """,
}
CASES = [
    (model, ask, *line.split(maxsplit=1))
    for (model, ask), lines in ANSWERS.items()
    for line in lines.strip().splitlines()
]


@cache
def result(model, ask):
    return Model.parse(model).ask(ask)


@pytest.mark.parametrize(("model", "ask", "verdict", "answer"), CASES, ids=[c[3] for c in CASES])
def test_verdict(model, ask, verdict, answer):
    found = check(answer, result(model, ask))
    assert found.verdict in (("undecided", "unreadable") if verdict == "person" else (verdict,))


def with_expect(folder, model, ask, expect, settings="{}"):
    path = folder / "problem.toml"
    model, ask, expect = map(json.dumps, (model, ask, expect))
    path.write_text(f"model = {model}\n[[part]]\nask = {ask}\nset = {settings}\nexpect = {expect}")
    return symbayes.load(path)


@pytest.mark.parametrize(("model", "ask", "verdict", "answer"), CASES[::5])
def test_an_expect_holds_just_where_the_answer_is_right(tmp_path, model, ask, verdict, answer):
    try:
        holds = with_expect(tmp_path, model, ask, answer).solve()[0].expect_holds
    except InputError:
        assert verdict == "person"
    else:
        assert holds == (verdict in ("exact", "rounded"))


def stop_the_clock_at(monkeypatch, reading):
    """From that reading of the processor's clock on, any limit on time is past."""
    readings = count()
    clock = SimpleNamespace(
        monotonic=count().__next__, thread_time=lambda: 1e6 * max(0, next(readings) - reading)
    )
    monkeypatch.setattr(timing, "time", clock)


@pytest.mark.parametrize(
    ("model", "ask", "answer"),
    [
        ("t ~ Uniform(0, 1)\ny ~ Cauchy(t^2, 1)", "E(t | y = 0)", "0.45"),
        (FLAT, "Interval(theta, 0.95 | x)", "x ± 1.96"),
    ],
)
def test_running_out_of_time_is_no_verdict_against(tmp_path, monkeypatch, model, ask, answer):
    problem = with_expect(tmp_path, model, ask, answer)
    (part,), verdicts, refusals = problem.parts, set(), 0
    found = problem.model.ask(ask)
    for reading in (0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 10**9):
        stop_the_clock_at(monkeypatch, reading)
        verdicts.add(Judge(found.reference)(answer).verdict)
        stop_the_clock_at(monkeypatch, reading)
        try:
            with timing.time_limit():  # as in Problem.solve_part
                assert expect.with_expect(found, part.expect, problem.model, {}).expect_holds
        except OutOfTime:
            refusals += 1
    assert refusals
    assert verdicts - {"exact", "rounded"} == {"undecided"} != verdicts


POINT_NULL = """
symbol n in {1..inf}
symbol sigma, sigma0 in (0, inf)
symbol theta0, mu0, ybar in (-inf, inf)
symbol p0 in (0, 1)
H ~ {null: p0, alt: 1 - p0}
theta | H = null ~ Exactly(theta0)
theta | H = alt ~ Normal(mu0, sigma0)
y[i] ~ Normal(theta, sigma) for i in {1..n}
"""
ALL_SET = '{n = 5, sigma = 2, sigma0 = 3, theta0 = "1/2", mu0 = -1, ybar = 2, p0 = "1/3"}'


@pytest.mark.parametrize("settings", ["{}", ALL_SET])
def test_a_formula_in_symbols_that_a_part_may_set(tmp_path, settings):
    right = (
        "1/(1 + (1 - p0)/p0 * exp(n (ybar - theta0)^2/(2 sigma^2) - (ybar - mu0)^2"
        "/(2 (sigma^2/n + sigma0^2)))/sqrt(1 + n sigma0^2/sigma^2))"
    )
    ask = "P(H = null | mean(y) = ybar)"
    (found,) = with_expect(tmp_path, POINT_NULL, ask, right, settings).solve()
    assert found.expect_holds
    assert check(right, found).verdict == "exact"
    assert check(right.replace("ybar", r"\bar{y}"), found).verdict == "exact"
    if settings == ALL_SET:
        assert check(right.replace("1 + n", "2 + n"), found).verdict == "wrong"


def test_a_false_step_is_named_with_its_mistake():
    found = check(
        "P(ill|positive) = P(positive|ill) = 19/118", result(SCREENING, "P(ill | positive)")
    )
    assert (found.failed_link, found.mistakes[0]) == (1, "transposed-conditional")
    assert "P(ill | positive) = P(positive | ill)" in found.message
