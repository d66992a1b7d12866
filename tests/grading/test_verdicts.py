"""Verdicts on typed answers. The cases in data/ are model-labelled, and checked at 300 digits."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from click.testing import CliRunner

from symbayes.api.checking import check
from symbayes.api.model import Model
from symbayes.cli.check import check as command
from symbayes.kernel.errors import InputError
from tests.paths import DATA, GALLERY

FOUNDING = GALLERY / "founding"
CASES = [
    json.loads(line)
    for line in (DATA / "typed-answers.jsonl").read_text(encoding="utf-8").splitlines()
]
POSITIVE = ["alpha in (0, inf)"]
BETA_BINOMIAL = ["n in {1..inf}", "k in {0..n}", "a, b in (0, inf)"]

# For each reference and its symbols, one answer a line after its verdict.
SPELLINGS = {
    ("1/203", ()): r"""
        exact       The answer is 1/203.
        exact       Answer: $\frac{1}{203}$
        exact       one in 203
        exact       a 1 in 203 chance
        exact       99 out of 20,097
        exact       1/203 (≈ 0.49%)
        exact       1/203 (0.49%)
        exact       1/203 ≈ 0.005
        exact       \Pr(\text{ill} \mid +) = \frac{99}{20097}
        exact       P(H|D) = P(D|H)P(H)/P(D) = 0.99*0.0001/0.020097 = 1/203 ≈ 0.0049 = 0.49%
        exact       99%*0.01%/(99%*0.01% + 2%*99.99%)
        exact       0.99 x 0.0001 / (0.99 x 0.0001 + 0.02 x 0.9999)
        exact       0,99·0,0001/(0,99·0,0001+0,02·0,9999)
        exact       203⁻¹
        exact       ¹⁄₂₀₃
        exact       １/２０３
        exact       Rational(1, 203)
        exact       \sum_{k=1}^{3} \frac{1}{609}
        exact       \int_0^1 p^{202}\,dp
        rounded     about 0.49%
        rounded     ~0.0049
        rounded     4.9E-03
        rounded     4.9x10^-3
        rounded     4.9·10⁻³
        rounded     0.493 per cent
        rounded     0.0049 (2 s.f.)
        rounded     0.0049261083743842301
        rounded     0.000099/0.0201 ≈ 0.0049
        wrong       0.0049261083743843365
        wrong       1 in 200
        wrong       0.99 = 1/203
        wrong       1/203 ≈ 0.00492
        wrong       1/202 ≈ 1/204
        wrong       1/203 + 10^-100000
        wrong       1/203 + 2^-999999999
        wrong       inf
        undecided   1 - P(H) = 1/203
        undecided   1/203 ≈ 1 in 200
        unreadable  not 1/203
        unreadable  1/203?
        unreadable  P(H|D)
        unreadable  x != 1/203
        unreadable  P(H|D)!=1/203
        unreadable  P(H|D) \not= 1/203
        unreadable  it isn't = 1/203
        unreadable  x < 1/203
        unreadable  2x = 1/203
        unreadable  P(A) = 0.99, P(B) = 1/203
        unreadable  0.99 or x = 1/203
        unreadable  {1/203, 0.99}
        unreadable  1/203 + 0*(1/0)
        unreadable  1/203 + 0/(1/3 - 1/3)
        unreadable  1/203 + 0*sqrt(-1)
        unreadable  1/203 + 0*x
        unreadable  1/203 + 1/inf
        unreadable  1/203 + 0*9^9^9^9
        unreadable  sum(1 for k in {1..100000000})
        unreadable  __import__('os').getcwd()
    """,
    ("3/2", ()): r"""
        exact       1½
        exact       3:2
        exact       2 to 3 against
        exact       log_4 8
        exact       \sqrt[3]{27/8}
        unreadable  1 1/2
        unreadable  1\frac{1}{2}
        unreadable  1,500
        unreadable  1·5
        unreadable  ln 3/2
    """,
    ("alpha", tuple(POSITIVE)): r"""
        exact       ln(e^α)
        exact       Piecewise((alpha, alpha > 1), (sqrt(alpha**2), True))
        exact       \begin{cases} α & \text{if } α > 1 \\ |α| & \text{otherwise} \end{cases}
        exact       α Γ(3α) 2π 3^(1/2-3α)/(Γ(α)Γ(α+1/3)Γ(α+2/3))
        wrong       10^6 - |alpha - 10^6|
        wrong       10^6 - sqrt((alpha - 10^6)^2)
        wrong       min(alpha, 10^20)
        wrong       alpha + exp(-1000/alpha)
        wrong       0 if alpha = 7 else alpha
        unreadable  1/2alpha
        unreadable  alpha + 1/log(alpha, 1)
    """,
    ("x", ()): """
        exact       x^3/x^2
        wrong       sqrt(x)^2
        wrong       exp(ln x)
    """,
    ("binomial(n,k)*beta(a+k,b+n-k)/beta(a,b)", tuple(BETA_BINOMIAL)): """
        exact       n!/(k!(n-k)!) * Γ(a+k)Γ(b+n-k)Γ(a+b)/(Γ(a+b+n)Γ(a)Γ(b))
        exact       nCk * rf(a,k) rf(b,n-k)/rf(a+b,n)
        wrong       (n choose k) B(b+k,a+n-k)/B(a,b)
    """,
    ("[0.4981, 0.62012]", ()): """
        rounded     (0.498,0.620)
        rounded     0.498 – 0.620
        rounded     0.498 < p < 0.620
        rounded     [0,498; 0,620]
        rounded     49.8% to 62.0%
        wrong       [0.620, 0.498]
    """,
    ("{2, 3}", ()): """
        exact       3 and 2
        wrong       2
        wrong       {2, 2}
    """,
    ("{1: 1/3, 2: 2/3, 3: 0}", ()): """
        exact       (1/3, 2/3, 0)
        exact       P(1) = 1/3, P(2) = 2/3
        rounded     1: 0,33; 2: 0,67
        wrong       {1: 1/3, 2: 2/3, 3: 1/3}
        wrong       {1: 1/3, 2: 0, 2: 2/3}
        unreadable  (1/3, 2/3)
    """,
    ("Beta(1, 4)", ()): r"""
        exact       p \mid s \sim \mathrm{Beta}(1,4)
        exact       Beta(alpha=1, beta=4)
        exact       f(θ) = 4(1-θ)³
        exact       4(1-p)^3 for 0<p<1
        wrong       4(1-p)^3 for 0<p<2
        wrong       Binomial(3, 1/2)
        unreadable  ∝ (1-p)^3
    """,
    ("Normal(1/3, 2)", ()): """
        exact       N(1/3, 2^2)
        exact       exp(-(x-1/3)^2/8)/sqrt(8pi)
        rounded     Normal(0.333, var=4)
        unreadable  N(1/3, 4)
    """,
}


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_labelled_answers(kind):
    for case in (case for case in CASES if case["kind"] == kind):
        found = check(case["answer"], case["reference"], case.get("symbols", ()))
        assert found.verdict == case["verdict"], case["answer"][:80]
        assert bool(found.read_as) == found.proved == (found.verdict != "unreadable")


@pytest.mark.parametrize(("reference", "symbols"), SPELLINGS)
def test_other_spellings(reference, symbols):
    for line in SPELLINGS[reference, symbols].strip().splitlines():
        verdict, answer = line.split(maxsplit=1)
        assert check(answer, reference, symbols).verdict == verdict, answer


@pytest.mark.parametrize(
    "hidden",
    ["10^-200", "10^-20000", "erfc(100)", "1 - cos(10^-3000)", "floor(alpha/10^8)", "1 - Phi(900)"],
)
def test_a_small_change_to_an_unproved_identity_is_never_accepted(hidden):
    answer = "alpha (sin(alpha)^2 + cos(alpha)^2)"
    found = check(answer, "alpha", POSITIVE)
    assert (found.verdict, found.proved) == ("exact", False)
    assert check(f"{answer} + {hidden}", "alpha", POSITIVE).verdict in ("wrong", "undecided")


def test_a_number_too_long_for_sympy_is_no_crash():
    part = "sin(mod(3, (1e5000 if 1e5000 < alpha else alpha)))"
    assert check(f"alpha + {part} - {part}", "alpha", POSITIVE).verdict in ("exact", "undecided")


def test_rounding():
    assert [check(x, "1/8").verdict for x in ("0.12", "0.13", "0.125")] == [
        "rounded",
        "rounded",
        "exact",
    ]
    assert check("0.12", "B(1, 8)").verdict == check("0.13", "B(1, 8)").verdict == "rounded"
    assert check("0.12", "1/8 + 10^-60").verdict == "wrong"
    assert "truncated" in check("0.66", "2/3").message
    assert "too coarse" in check("0.7", "2/3").message


def test_the_first_link_that_fails_is_named():
    found = check("0.9*0.28/0.2664 = 0.252/0.2664 = 25/27 ≈ 0.926", "35/37")
    assert (found.verdict, found.failed_link) == ("wrong", 2)
    assert "0.252/0.2664 = 25/27" in found.message
    assert "Up to there it is right" in found.message


def test_sympy_references_keep_their_assumptions():
    a, x = sympy.Symbol("a", positive=True), sympy.Symbol("x")
    assert check("sqrt(a^2)", a).verdict == "exact"
    assert check("sqrt(x^2)", x).verdict == "wrong"
    assert check("sqrt(x^2)", x, ["x in (0, 1)"]).verdict == "exact"
    assert check("0.67", sympy.Rational(2, 3)).verdict == "rounded"


def test_answers_follow_the_kind_of_question():
    model = Model.parse(
        "symbol move in {stay, switch}\nwin ~ Bernoulli(1/3 if move = stay else 2/3)"
    )
    best = model.ask("Argmax(P(win), move)")
    verdicts = [check(x, best).verdict for x in ("move = Switch", "stay", "don't switch", "2/3")]
    assert verdicts == ["exact", "wrong", "unreadable", "unreadable"]
    chance, odds = (model.ask(ask, {"move": "switch"}) for ask in ("P(win)", "Odds(win)"))
    assert (check("2:1", odds).verdict, check("2:3", chance).verdict) == ("exact", "unreadable")
    assert check("P(win)", chance).verdict == "unreadable"


@pytest.mark.parametrize("reference", ["", "1/", "no idea", "1/0"])
def test_a_faulty_reference_raises(reference):
    with pytest.raises(InputError, match="reference"):
        check("1", reference)


def test_from_many_threads():
    def judge(case):
        return check(case["answer"] + "  ", case["reference"], case.get("symbols", ())).verdict

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(judge, CASES[::3])) == [case["verdict"] for case in CASES[::3]]


def test_the_command():
    def run(*args):
        return CliRunner().invoke(command, args)

    disease = str(FOUNDING / "rare-disease.toml")
    found = run("99%", "--problem", disease, "--part", "2", "--format", "json")
    record = json.loads(found.stdout)
    assert (found.exit_code, record["mistakes"]) == (1, ["transposed-conditional"])
    assert (record["verdict"], record["read_as"], record["proved"]) == ("wrong", r"99\%", True)
    assert run("-2/3", "--against", "-4/6").stdout.splitlines()[:2] == ["exact", "Read as: -2/3"]
    assert run("n/(n+1)", "--against", "1-1/(n+1)", "--symbol", "n in {1..inf}").exit_code == 0
    assert run("1,234", "--against", "1").exit_code == 1
    for faulty in (["--against", "1/"], ["--problem", disease], ["--problem", "none.toml"], []):
        assert run("1", *faulty).exit_code == 2


def test_any_raised_letter_is_a_power():
    assert check("(1—q)ᵐ\u00ad", "(1 - q)^m", ["q in (0, 1)", "m in {1..inf}"]).verdict == "exact"
