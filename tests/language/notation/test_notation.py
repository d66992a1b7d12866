import random
import subprocess
import sys
from fractions import Fraction

import pytest

from symbayes.kernel.errors import InputError, SymbayesError, Unsupported
from symbayes.kernel.terms import TRUE, Label, Name, Num, Over, call, num
from symbayes.language.notation.parse import Origin, parse_expression, parse_model
from symbayes.language.resolution.scope import Scope
from symbayes.language.resolution.statements import (
    OTHERWISE,
    Assume,
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Symbol,
)


def lisp(term):
    if isinstance(term, Num):
        return term.text
    if isinstance(term, Name):
        return term.name
    if isinstance(term, Label):
        return f"'{term.text}'"
    if isinstance(term, Over):
        ranges = " ".join(f"{name}:{lisp(domain)}" for name, domain in term.ranges)
        return f"{term.op}<{ranges}>({lisp(term.body)})"
    return f"{term.head}({' '.join(map(lisp, term.args))})"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a - b + c", "add(a neg(b) c)"),
        ("a - (b + c)", "add(a neg(add(b c)))"),
        ("-3", "neg(3)"),
        ("-x^2", "neg(pow(x 2))"),
        ("2^3^-a", "pow(2 pow(3 neg(a)))"),
        ("2p(1-p) * q", "mul(2 p add(1 neg(p)) q)"),
        ("a b / c * d / e", "div(mul(div(mul(a b) c) d) e)"),
        ("2^250 140! 110!", "mul(pow(2 250) factorial(140) factorial(110))"),
        ("n!=3", "ne(n 3)"),
        ("5!==120", "eq(factorial(5) 120)"),
        ("a orange", "mul(a orange)"),
        ("0.4 < p <= 0.6", "and(lt(0.4 p) le(p 0.6))"),
        ("a or b and not c, d", "and(or(a and(b not(c))) d)"),
        ("a if x else b if y else c", "if(x a if(y b c))"),
        ("x = [1, _, 0]", "eq(x list(1 blank() 0))"),
        ("[0, 1]", "list(0 1)"),
        ("x in [0, 1]", "in(x [](0 1))"),
        ("x not in (0, 1]", "not(in(x (](0 1)))"),
        ("(0, inf)", "()(0 inf())"),
        ("(a > 0, b)", "and(gt(a 0) b)"),
        ("{1..3} - {a} - {b}", "setminus(setminus(range(1 3) set(a)) set(b))"),
        ('{a: 1%, "<5": .99}', "table(pair(a 1%) pair('<5' .99))"),
        ("x[i, j-1]", "index(x i add(j neg(1)))"),
        ("sum(i for i in {1..n} for j in {i})", "sum<i:range(1 n) j:set(i)>(i)"),
        ("integral(t for t in [0, 1])", "sum<t:[](0 1)>(t)"),
        ("P(A | B)", "P(A B)"),
        ("P(H, E)", "P(and(H E) true())"),
        ("Odds(A | D)", "Odds(A not(A) D)"),
        ("BayesFactor(A, C : B | D, F)", "BayesFactor(and(A C) B and(D F))"),
        ("Quantile(X, 5% | D)", "Quantile(X 5% D)"),
        ("Dist(X, Y)", "Dist(list(X Y) true())"),
        ("Limit(E(x), n, inf)", "Limit(E(x true()) n inf())"),
        ("Normal(0, var = 1 if a else 2)", "Normal(0 keyword('var' if(a 1 2)))"),
        ("Exactly(a = b)", "Exactly(eq(a b))"),
        ("Exponential(r) within [1, 20]", "within(Exponential(r) [](1 20))"),
    ],
)
def test_terms_keep_the_authors_form(text, tree):
    assert lisp(parse_expression(text)) == tree


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("α × β·λ − μ0 + π", "alpha * beta * lambda - mu0 + pi"),
        ("Γ(σ²) p₁", "Gamma(sigma^2) p1"),
        ("¬A ∧ x ≤ 1 ∨ x ≥ 2, x ≠ 3", "not A and x <= 1 or x >= 2, x != 3"),
        ("x ∈ (−∞,\u00a00)", "x in (-inf, 0)"),
        ("x == “a b”", 'x = "a b"'),
        ("x = 'a'", 'x = "a"'),
        ("{1, 2, …, n}", "{1..n}"),
        ("x[i][j] ** 2", "x[i, j]^2"),
        ("5 %", "0.05"),
        ("pᵏ(1 – p)ⁿ⁻ᵏ", "p^k (1 - p)^(n - k)"),
        ("1.5×10⁻¹² x⁽ⁿ⁺¹⁾", "1.5 * 10^-12 x^(n + 1)"),
        ("1/½ + ¾x + √(x)", "1/(1/2) + (3/4) x + sqrt(x)"),
        ("𝑃(𝜃 ∣ \u200bpos\u00aditive) exp\u2061(x)", "P(theta | positive) exp(x)"),
        ("Ｐ（x ＜ ０．５， y ＝ “，”）", 'P(x < 0.5, y = "，")'),
        ("x = ”cafe\u0301\u00a0noir”", 'x = "café noir"'),
        ("2·3^k 4·3·2", "2 * 3^k 4 * 3 * 2"),
        ("{0.1, 0.2, ..., 0.4}", "{0.1, 0.2, 0.3, 0.4}"),
        ("{50%, 0, …, -1}", "{0.5, 0, -0.5, -1}"),
        ("{-1, 0, 1, ..., n}", "{-1..n}"),
    ],
)
def test_other_spellings(typed, plain):
    assert parse_expression(typed) == parse_expression(plain)


@pytest.mark.parametrize("text", ["0.1", ".1", "10%", "1e-1", "0.100", "0.01E+1"])
def test_numerals_are_exact_and_keep_their_text(text):
    found = parse_expression(text)
    assert (found.value, found.text) == (Fraction(1, 10), text)


def test_every_kind_of_statement():
    e = parse_expression
    text = """# a comment\r
    win = pick = prize\r
    symbol a, b in [0, 1]
    assume a <= b
    s[t] | otherwise ∼ Beta (1,   # goes on
        2) for t in {1..T}
    (x, y) ~ Proportional(1, x > 0, y > x)
    P(A) = P(B) = 1/2
    independent A, B | C
    symbol ~ Uniform({independent, within})
    Y in {1..M}"""
    unit = call("[]", num(0), num(1))
    assert parse_model(text) == (
        Define(Name("win"), e("pick = prize")),
        Symbol(Name("a"), unit),
        Symbol(Name("b"), unit),
        Assume(e("a <= b")),
        Draw((e("s[t]"),), e("Beta(1, 2)"), OTHERWISE, plates=(("t", e("{1..T}")),)),
        Draw((Name("x"), Name("y")), call("Proportional", num(1), e("x > 0 and y > x")), TRUE),
        Fact(e("P(A) = P(B)")),
        Fact(e("P(B) = 1/2")),
        Independent((Name("A"), Name("B")), (Name("C"),)),
        Draw((Name("symbol"),), e("Uniform({independent, within})")),
        Ranged(Name("Y"), e("{1..M}")),
    )
    assert [line.place.line for line in parse_model(text)] == [2, 3, 3, 4, 5, 7, 8, 8, 9, 10, 11]


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("u ~ Uniform@({a, b}\nv ~ Poisson(1)", "never closed"),
        ("u ~ Uniform(@{a, b)", "never closed"),
        ("x = 1@)", "closes nothing"),
        ("x = @(1 + 2]", "must match"),
        ("x = a/b @c", "ambiguous"),
        ("x = 1/2@y", "ambiguous"),
        ("x = 1 @000", "side by side"),
        ("x = [3 @0 2]", "side by side"),
        ("x = 1 @1/2", "side by side"),
        ("x = 1@,000", "inside a number"),
        ("x = @0,5", "0.5"),
        ("p = @Beta(1, 1)", "write ~"),
        ("p = @{a: 1/2, b: 1/2}", "write ~"),
        ("p ~ @Binomal(1, 1)", "Did you mean Binomial?"),
        ("p ~ @N(0, 1)", "Did you mean Normal?"),
        ("P(A @&& B) = 1", "`and`"),
        ("P(A@' | B') = 1", "not A"),
        ("P(@!A) = 1", "not A"),
        ("P(A | B @| C) = 1", "One bar"),
        ("@P (A) = 1", "no space"),
        ("@P(A)", "value of a probability"),
        ("x = 1 +@\n2", "bracket is open"),
        ("x = 1 if a@", "no `else`"),
        ("x = 7 @% n", "mod"),
        ("x[i] = 1 for i in 1@..3", "braces"),
        ("x = {@1, 3, ..., n}", "equal steps"),
        ("x = {@1, 2, 4, ..., 8}", "equal steps"),
        ("x = {1, 3, ..., @8}", "do not reach"),
        ("x ~ Uniform({@1–6})", "{1..6}"),
        ("x ~ Normal(0, 1@·96)", "decimal point or a product"),
        ("x = 1@½", "3/2"),
        ("p(t) @∝ 1/t", "Proportional"),
        ("f(x) = 3 x^2 for @0 < x < 1", "Proportional"),
        ("@Pr(A | B) = 1", "Did you mean P?"),
        ("2 @E[x | (A)] = 1", "round brackets"),
        ("mean(x | @A) = 1", "Did you mean E?"),
        ("P(+ @| D) = 1", "has a name"),
        ("x = @sum(i for i in [1, 2])", "braces"),
        ("x = @log(1, 2, 3)", "1 or 2 arguments"),
        ("x = @Quantile(y | D)", "Quantile(X, 0.95"),
        ("symbol @q > 0", "needs a range"),
        ("@k <= n", "assume"),
        ("x ~ Uniform({@in, out})", '"in"'),
        ("x = @\\alpha", "LaTeX"),
    ],
)
def test_errors_point_at_the_fault(marked, words):
    with pytest.raises(InputError) as caught:
        parse_model("n = 1\n" + marked.replace("@", ""), Origin("m.txt"))
    place = caught.value.place
    assert words in str(caught.value)
    assert (place.file, place.line, place.column) == ("m.txt", 2, marked.index("@") + 1)


def test_a_long_sum_is_flat():
    (line,) = Scope(parse_model("x = " + " + ".join(["1"] * 5000))).statements
    assert len(line.value.args) == 5000


@pytest.mark.parametrize(
    "text",
    [
        "1e999999999",
        "1e-" + "9" * 5000,
        "9" * 20_000,
        "a" * 2000,
        "sum(1" + " for i in {1}" * 5000 + ")",
        "{0, 1e-9, ..., 1}",
        "(" * 50_000 + "1" + ")" * 50_000,
        "-" * 5000 + "1",
        "1" + "/2" * 5000,
        "2^" * 5000 + "2",
        "1 if a else " * 5000 + "2",
    ],
    ids=lambda text: text[:8],
)
def test_limits(text):
    with pytest.raises(Unsupported):
        parse_expression(text)
    for line in (f"x = {text}", f"P(A) = {text}", f"x ~ Exactly({text})"):
        with pytest.raises(Unsupported):
            parse_model(line)


@pytest.mark.parametrize("opener", ["exp(", "[", "1 if n = (", "sum(1 for i in {"])
def test_nesting_within_the_limit_resolves(opener):
    closer = {"[": "]", "1 if n = (": ") else 0", "sum(1 for i in {": "})"}.get(opener, ")")
    depth = 98 if len(opener) < 5 else 49
    assert Scope(parse_model(f"n = 1\nx = {opener * depth}1{closer * depth}")).statements


def test_reading_does_not_import_sympy():
    code = (
        "import sys, symbayes.language.notation.parse, symbayes.language.resolution.scope;"
        "import symbayes.language.problems.file;"
        "sys.exit('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


SEED_MODEL = """symbol n in { 1 .. inf } \n y = [ 1 , 0 , _ ] \n H ~ Uniform( { a , b } - { b } ) \n
p | H = a ~ Beta( 1 , b = 2 ) within ( 0 , 1 ] \n p | otherwise ~ { 0.5 : 1 / 2 , 1 : 50% } \n
x[ i ] ~ Bernoulli( p if H = "a" else 1 - p ^ 2 ) for i in { 1 .. n } \n assume n ! > 1 \n
P( D , not F | p ) = sum( y[ i ] for i in { 1 , 2 } ) * max( x ) \n independent D , F | H"""


def test_fuzzed_models_are_read_or_refused():
    words, chance, read = SEED_MODEL.split(" "), random.Random(1), 0
    extra = [*"#'\"\\%.;²α∞…\0", "pi", "Odds(", "Gamma(", "Proportional(", "][", ":=", "or"]
    Scope(parse_model(SEED_MODEL))
    for _ in range(1000):
        text = list(words)
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(text))
            text[at : at + chance.randint(0, 2)] = chance.sample(
                words + extra, chance.randint(0, 2)
            )
        try:
            Scope(parse_model(" ".join(text)))
            read += 1
        except SymbayesError as error:
            assert error.place is not None, text
    assert read > 20
