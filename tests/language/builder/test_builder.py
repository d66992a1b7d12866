from decimal import Decimal
from fractions import Fraction

import pytest
import sympy as sp
from sympy import Eq, FiniteSet, IndexedBase, Interval, Rational, oo, symbols

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.terms import QUESTIONS, Label, Name, Over, call, num
from symbayes.language import builder as b
from symbayes.language.builder import E, P, define, draw, fact, symbol
from symbayes.language.notation.parse import parse_expression, parse_model
from symbayes.language.resolution.scope import Scope
from symbayes.language.resolution.statements import Fact
from symbayes.language.resolution.vocabulary import FAMILIES

A, B, D, H, K, N, a, i, j, k, n, p, r, t, u, v = symbols("A B D H K N a i j k n p r t u v")
fair, biased, prize, opened, ill, positive = symbols("fair biased prize opened ill positive")
x, y = IndexedBase("x"), IndexedBase("y")

CASES = {
    "finite": (
        "prize ~ Uniform({1..3}); opened ~ Uniform({1..3} - {1, prize}); "
        "symbol u in {stay, switch}; v = 1 if u = stay else 5 - opened",
        [
            draw(prize, b.Uniform({1, 2, 3})),
            draw(opened, b.Uniform(FiniteSet(1, 2, 3) - FiniteSet(1, prize))),
            symbol(u, ["stay", "switch"]),
            define(v, sp.Piecewise((1, Eq(u, b.label("stay"))), (5 - opened, True))),
        ],
        "Argmax(P(v = prize | opened = 3), u)",
        b.Argmax(P(Eq(v, prize), given={opened: 3}), u),
    ),
    "beta": (
        "symbol a in (0, inf); H ~ Uniform({fair, biased}); p | H = biased ~ Beta(a, a); "
        "p | otherwise ~ Exactly(1/2); P(D | p) = p^140 (1 - p)^110",
        [
            draw(H, b.Uniform({fair, biased})),
            draw(p, b.Beta(a, a), given=Eq(H, biased)),
            draw(p, b.Exactly(0.5), given=b.otherwise),
            fact(P(D, given=p), p**140 * (1 - p) ** 110),
            symbol(a, Interval.open(0, oo)),
        ],
        "log(BayesFactor(H = biased : H = fair | D), 10)",
        sp.log(b.BayesFactor({H: "biased"}, Eq(H, fair), given=D), 10),
    ),
    "facts": (
        "P(ill) = 10^-4; P(not positive | ill) = 1%; P(A | ill) = 2 P(A or not B); "
        "independent A, positive | ill",
        [
            fact(P(ill), 1e-4),
            fact(P(~positive, given=ill), 0.01),
            fact(Eq(P(A, given=ill), 2 * P(b.either(A, ~B)))),
            b.independent(positive, A, given=ill),
        ],
        "Odds(ill | positive, A)",
        b.Odds(ill, given=[positive, A]),
    ),
    "series": (
        "N ~ Geometric(1/2); x[i] ~ Uniform({1..6}) for i in {1..N}; "
        "t = sum(x[i] for i in {1..N}); D = all(x[i] > 1 for i in {1..N})",
        [
            draw(N, b.Geometric(Fraction(1, 2))),
            draw(x[j], b.Uniform(range(1, 7)), for_each=(j, 1, N)),
            define(t, sp.Sum(x[i], (i, 1, N))),
            define(D, b.all_of(x[i] > 1, (i, 1, N))),
        ],
        "P(max(x) = 4 | mod(N, 2) = 0, x = [1, _], N not in {3..inf} - {t})",
        P(
            Eq(b.largest(x), 4),
            given=[Eq(N % 2, 0), {x: [1, None]}, ~b.among(N, b.without(b.integers(3, oo), t))],
        ),
    ),
    "conjugate": (
        "symbol n in {1..inf}; symbol y[i] in (-inf, inf) for i in {1..n}; assume n >= 2; "
        "u ~ Normal(-1.9, var = 2); x[i] ~ Normal(u, 20 / sqrt(n)) for i in {1..n}",
        [
            symbol(n, sp.S.Naturals),
            symbol(y[i], sp.S.Reals, for_each={i: sp.Range(1, n + 1)}),
            b.assume(n >= 2),
            draw(u, b.Normal(-1.9, var=2)),
            draw(x[i], b.Normal(u, 20 / sp.sqrt(n)), for_each=(i, 1, n)),
        ],
        "1 / Var(u | x = y) - mean(y)",
        1 / b.Var(u, given={x: y}) - b.mean(y),
    ),
    "region": (
        "(u, v) ~ Proportional(u v, 0 < u < v < 1); k = (u > 1/2) + (v in [0, 1/2))",
        [
            draw((u, v), b.Proportional(u * v, (u > 0) & (u < v) & (v < 1))),
            define(k, b.indicator(u > 0.5) + b.indicator(sp.Contains(v, Interval.Ropen(0, 0.5)))),
        ],
        "Interval(u, 95% | v / u = 2)",
        b.CredibleInterval(u, 0.95, given=Eq(v / u, 2)),
    ),
    "numeric": (
        "y = [1.5, 2]; r ~ Proportional(1/r, (0.1, 100)); H ~ {a: 0.3, b: 0.7}; "
        "x[i] ~ Exponential(1 / (1 + exp(-r))) within (1, 20) for i in {1..len(y)}",
        [
            define(y, [Decimal("1.5"), 2]),
            draw(r, b.Proportional(1 / r, (0.1, 100))),
            draw(H, {"a": 0.3, "b": 0.7}),
            draw(
                x[i],
                b.within(b.Exponential(1 / (1 + sp.exp(-r))), (1, 20)),
                for_each=(i, 1, b.length(y)),
            ),
        ],
        "E(Phi(r) | x[1] and not x[2])",
        E(b.Phi(r), given=b.holds(x[1]) & ~b.holds(x[2])),
    ),
    "proof": (
        "symbol n in {1..inf}; K in {1..n}; u in (-inf, inf)",
        [symbol(n, b.integers(1, oo)), b.variable(K, b.integers(1, n)), b.variable(u, (-oo, oo))],
        "sum(P(A, K = k) for k in {1..n}) = integral(Density(A, u = t) for t in (-inf, inf))",
        Eq(sp.Sum(P(A & Eq(K, k)), (k, 1, n)), sp.Integral(b.Density(A & Eq(u, t)), (t, -oo, oo))),
    ),
}


def written(text):
    return Scope(parse_model(text.replace("; ", "\n")))


def built(lines, also=()):
    return Scope(b.to_statements(lines, also)[0])


@pytest.mark.parametrize("kind", CASES)
def test_the_builder_and_the_notation_agree(kind):
    text, lines, asked, question = CASES[kind]
    first, second = written(text), built(lines)
    assert b.same_statements(first.statements, second.statements)
    assert not b.same_statements(first.statements, second.statements[1:])
    assert b.same_statements(
        [Fact(first.question(parse_expression(asked), introduce=True))],
        [Fact(second.question(b.to_term(question), introduce=True))],
    )
    assert str(question) and sp.latex(question)


def test_every_family_and_question_has_a_form():
    assert {*FAMILIES, *QUESTIONS} - set(b.__all__) == {"Interval"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x ~ Beta(1, 2)", "x ~ Beta(2, 1)"),
        ("x = 1/3", "x = 0.33333333333333333333333333333333"),
        ("u = 1; x = u < 2", "u = 1; x = u <= 2"),
        ("u = 1; x = (1 - u)^1000000", "u = 1; x = (1 - u)^1000001"),
        ("symbol x in (0, 1)", "symbol x in (0, 1]"),
        ("symbol x in (0, 1)", "x in (0, 1)"),
        ("x ~ {a: 0.1, b: 0.9}", "x ~ {b: 0.1, a: 0.9}"),
        ("independent A, B | C", "independent A, C | B"),
    ],
)
def test_different_models_differ(first, second):
    assert not b.same_statements(written(first).statements, written(second).statements)


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (1 - p, "1 - p"),
        (p**140 * (1 - p) ** 110, "p^140 (1 - p)^110"),
        (3 * a / (2 * n**2), "3a / (2 n^2)"),
        (1 / sp.sqrt(p), "1 / sqrt(p)"),
        (1 - a / 2, "1 - a/2"),
        (0.1 * p, "0.1 p"),
        (0.1 + 0.2, "0.3"),
        (p / 3.0, "p / 3"),
        (sp.Float(1e-20), "1e-20"),
        (float("inf"), "inf"),
        (sp.Symbol("α"), "alpha"),
        (sp.Range(5, 0, -2), "{5, 3, 1}"),
        ({"b", "c", "a"}, '{"a", "b", "c"}'),
        (sp.Sum(i, (i, 1, j), (j, 1, n)), "sum(i for j in {1..n} for i in {1..j})"),
        (P(A, given=B).subs(B, D), "P(A | D)"),
    ],
)
def test_terms_are_written_as_a_person_would(expr, text):
    assert b.to_term(expr) == parse_expression(text)


def test_a_string_is_a_label_and_is_never_parsed():
    assert b.to_term(b.equal(H, "1/0 + (")) == call("eq", Name("H"), Label("1/0 + ("))


def test_assumptions_declare_free_symbols():
    alpha, rate = symbols("alpha rate", positive=True)
    m, index = symbols("m index", integer=True, nonnegative=True)
    z = sp.Symbol("z", real=True)
    lines = [draw(rate, b.Gamma(alpha, 1)), draw(x[index], b.Poisson(rate), for_each=(index, 0, m))]
    text = (
        "rate ~ Gamma(alpha, 1); x[i] ~ Poisson(rate) for i in {0..m}; "
        "symbol alpha in (0, inf); symbol m in {0..inf}; symbol z in (-inf, inf)"
    )
    assert b.same_statements(built(lines, [P(rate > z)]).statements, written(text).statements)
    assert b.to_statements(lines)[1]["alpha"] is alpha


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: built([draw(p, b.Beta(a, 1))]), "symbol(a, Interval.open(0, oo))"),
        (lambda: P(k == 140), "Eq(k, 140)"),
        (lambda: P(Eq(sp.Symbol("k", positive=True), 0)), "already reduced"),
        (lambda: P("k = 3"), "is a label"),
        (lambda: b.Uniform([0, 1]), "Interval(a, b)"),
        (lambda: draw("p", b.Beta(1, 1)), "not a symbol"),
        (lambda: draw(p, b.Beta(sp.Symbol("p", real=True), 1)), "two different"),
        (lambda: define(p, b.Beta(1, 1)), "draw(p"),
        (lambda: define(p, sp.Piecewise((1, a > 0))), "(value, True)"),
        (lambda: define(y, [float("nan")]), "None"),
        (lambda: fact(P(A)), "value of a probability"),
        (lambda: define(sp.Symbol("pi"), sp.pi / 4), "two different"),
        (lambda: symbol(a), "needs a range"),
        (lambda: built(["p ~ Beta(1, 1)"]), "Model.parse"),
    ],
)
def test_slips_are_explained(build, words):
    with pytest.raises(InputError) as caught:
        build()
    assert words in str(caught.value)


def test_an_error_names_the_line_of_python():
    with pytest.raises(InputError) as caught:
        built([draw(p, b.Poisson(a))])
    assert "b.Poisson(a)" in caught.value.place.text


def test_an_unknown_function_is_unsupported():
    with pytest.raises(Unsupported, match="zeta"):
        b.to_term(sp.zeta(a))


def result(text, own=None):
    return b.to_sympy(parse_expression(text), own)


def test_results_use_the_users_symbols_and_plain_rationals():
    q = sp.Symbol("q", positive=True)
    assert result("2 / 406") == Rational(1, 203)
    assert result("q / (1 + a) if q < 1 else 0", {"q": q}) == sp.Piecewise(
        (q / (1 + a), q < 1), (0, True)
    )
    assert result('{"fair": 1/3}') == sp.Dict({fair: Rational(1, 3)})
    assert result("{2, 3}") == FiniteSet(2, 3)
    assert b.to_sympy(call("[]", num(1), num(2))) == sp.Tuple(1, 2)
    assert result("sum(y[i] for i in {1..n})") == sp.Sum(y[i], (i, 1, n))


def test_big_numbers_keep_their_form_and_their_value():
    found = result("2^250 140! 110! / 251!")
    exact = 2**250 * sp.factorial(140) * sp.factorial(110) / sp.factorial(251)
    assert sp.sstr(found, order="none") == "2**250*factorial(140)*factorial(110)/factorial(251)"
    assert found.doit() == sp.simplify(found) == exact
    assert abs(sp.N(found, 30) / exact - 1) < 1e-28
    huge = result("1 / (1 + 2^1000000 (10^6)! / (3 binomial(10^6, 500000) Gamma(10^6) 2^10))")
    assert len(str(huge)) < 150
    assert 0 < sp.N(huge) < 1


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Phi(1)", 0.8413447460685429),
        ("BetaRegularized(1/2, 2, 3)", 11 / 16),
        ("GammaRegularized(2, 1)", 0.7357588823428847),
        ("log(8, 2) - B(2, 3)", 3 - 1 / 12),
        ("integral(t^2 for t in (0, 1))", 1 / 3),
        ("sum(k for k in {1, 5}) + (2 > 1)", 7),
        ("1 - (2/3)^200 / (2/3)^199", 1 / 3),
        ("-(3! - 4!) / (-2)", -9),
    ],
)
def test_results_have_the_right_value(text, value):
    assert float(sp.N(result(text))) == pytest.approx(value, rel=1e-12)


def test_roots():
    def root(text):
        return b.to_sympy(
            Over("root", (("t", parse_expression("(0, 1)")),), parse_expression(text))
        )

    assert root("t^5 + t^2 + t - 1") == sp.CRootOf(t**5 + t**2 + t - 1, 0)
    assert root("cos(t) - t").args == (sp.Lambda(t, sp.cos(t) - t), 0, 1)
    assert root("(1 - t)^100000 - t").args == (sp.Lambda(t, (1 - t) ** 100000 - t), 0, 1)
