"""What a result takes for granted is stated: of facts in symbols, lines, and random lengths."""

import re
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from symbayes import Model
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.model.folding import constant
from symbayes.kernel.terms import both, num, substitute
from symbayes.language.resolution.statements import CONSISTENT, Implied

UNION = "symbol q in [0, 1]; P(A) = 0.7; P(B) = 0.6; P(A or B) = q"
SCALED = "symbol c in (-inf, inf); z ~ Normal(1, 1); w ~ Normal(0, 1); y ~ Exactly(c z)"
FAMILY = "n ~ Uniform({1..3}); x[i] ~ Bernoulli(1/3) for i in {1..n}"


def model(lines):
    return Model.parse(lines.replace("; ", "\n"))


def number(result):
    return Fraction(str(result.exact.doit()))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Maximum(P(A and B), q)", "0.6"),
        ("Minimum(P(A and not B), q)", "0.1"),
        ("Maximum(P(not A and not B), q)", "0.3"),
    ],
)
def test_an_optimum_keeps_to_where_the_facts_hold(question, value):
    result = model(UNION).ask(question)
    assert number(result) == Fraction(value)
    assert result.json()["conditions"] == []


@pytest.mark.parametrize(
    ("lines", "question", "conditions"),
    [
        (UNION, "P(A and B)", ["q ≥ 0.7"]),
        ("symbol q in [0, 1]; P(A, B | C) = 0.5; P(A | C) = q", "P(not A | C)", ["q ≥ 0.5"]),
        ("symbol q in [0, 1]; independent A, B; P(A) = 0.5; P(A or B) = q", "P(B)", ["q ≥ 0.5"]),
        ("symbol p, q in (0, 1); independent A, B, C; P(A) = p; P(B) = q", "P(A, B)", []),
        ("independent A, B; P(A) = P(B); P(A or B) = 1/2", "P(A, B)", []),
        (
            "symbol q in (0, 1); independent A, B; P(A, B) = q; P(not A, not B) = 1/4",
            "P(A or B)",
            ["q ≤ 3/4", "the facts can all hold"],
        ),
        (SCALED, "E(z | c z = 0)", ["c ≠ 0"]),
        (SCALED, "E(z | y = 0)", ["c ≠ 0"]),
        (SCALED, "E(z | c z + w = 0)", []),
        ("symbol u in [0, 1]; b ~ Bernoulli(u/u)", "P(b)", ["u ≠ 0"]),
        ("symbol u in [0, 1]; b ~ Bernoulli(u/u); c ~ Bernoulli(u)", "P(c)", []),
        ("symbol u, v in [0, 1]; P(A) = u/(u + v)", "P(A) (u + v)", ["u + v ≠ 0"]),
        ("symbol p in [0, 1]; k ~ Binomial(3, p) within {1..3}", "P(k = 1)", ["p ≠ 0"]),
        ("symbol m in [0, inf); k ~ Poisson(m) within {1..inf}", "P(k = 1)", ["m ≠ 0"]),
        ("symbol a in (0, 2); t ~ Uniform(0, 1) within (a, 2)", "E(t)", ["a < 1"]),
        ("symbol m in [0, 1]; t ~ Normal(m, 1) within (0, inf)", "P(t < 1)", []),
    ],
)
def test_conditions(lines, question, conditions):
    assert model(lines).ask(question).json()["conditions"] == conditions


@pytest.mark.parametrize("seed", range(12))
def test_facts_can_hold_just_where_their_conditions_do(seed):
    """Against the linear programme that examines the facts once the symbols have values."""
    rng = Random(seed)
    events = ["A", "B", "A and B", "A or B", "A | B", "B | not A", "A or C", "B | C", "A, not C"]
    values = ["p", "q", f"{rng.randint(1, 5)}/6"]
    facts = "; ".join(f"P({e}) = {v}" for e, v in zip(rng.sample(events, 3), values, strict=True))
    network = model(f"symbol p, q in (0, 1); {facts}").ask("P(A or not A)").network
    lines = [line for line in network.statements if isinstance(line, Implied)]
    condition = both(*(part for line in lines for part in (line.relation, line.further)))
    assert not condition.has(CONSISTENT.head)
    for p, q in product([Fraction(1, 6), Fraction(1, 2), Fraction(5, 6)], repeat=2):
        holds = constant(substitute(condition, {"p": num(p), "q": num(q)})) == 1
        try:
            model(f"p = {p}; q = {q}; {facts}")
        except InputError:
            assert not holds, (facts, p, q)
        else:
            assert holds, (facts, p, q)


def families():
    """Each outcome of FAMILY, with its probability."""
    for n in (1, 2, 3):
        for x in product((0, 1), repeat=n):
            yield n, x, Fraction(2 ** x.count(0), 3 ** (n + 1))


@pytest.mark.parametrize(
    ("question", "event", "given"),
    [
        ("P(n = 1 | x[2] = 1)", lambda n, x: n == 1, lambda x: x[1:2] == (1,)),
        ("P(n = 3 | x[3] = 1)", lambda n, x: n == 3, lambda x: x[2:] == (1,)),
        ("P(n = 3 | not x[2])", lambda n, x: n == 3, lambda x: x[1:2] == (0,)),
        (
            "P(n = 2 | sum(x) = 1, x[2] = 1)",
            lambda n, x: n == 2,
            lambda x: x in [(0, 1), (0, 1, 0)],
        ),
        ("P(x[2] = 1 | n >= 2)", lambda n, x: x[1], lambda x: len(x) > 1),
        ("P(n >= 2, x[2] = 1)", lambda n, x: n > 1 and x[1], lambda x: True),
        ("P(x = [1, _])", lambda n, x: n == 2 and x[0], lambda x: True),
        ("P(n = 1 | x[n] = 1, x[1] = 1)", lambda n, x: n == 1, lambda x: x[0] and x[-1]),
    ],
)
def test_items_of_a_random_length_agree_with_enumeration(question, event, given):
    kept = [(n, x, chance) for n, x, chance in families() if given(x)]
    top = sum(chance for n, x, chance in kept if event(n, x))
    assert number(model(FAMILY).ask(question)) == top / sum(chance for *_, chance in kept)


@pytest.mark.parametrize(
    ("lines", "question", "words"),
    [
        (FAMILY, "P(x[2] = 1)", "has no value when n < 2"),
        (FAMILY, "E(x[2])", "has no value when n < 2"),
        (FAMILY, "P(n = 3 | x[2] = 1 or x[3] = 1)", "has no value when n < 2"),
        (FAMILY, "P(n = 3 | x[5] = 1)", "has probability 0"),
        (FAMILY + "; z ~ Normal(x[2], 1)", "E(z)", "has no value when n < 2"),
        (FAMILY + "; k ~ Uniform({1..2})", "E(sum(x[i] for i in {1..k}))", "n < k"),
        ("k ~ Uniform({1..4}); y[i] ~ Bernoulli(1/2) for i in {1..3}", "E(y[k])", "k ∉ {1, 2, 3}"),
        ("n ~ Normal(0, 1); k ~ Normal(sqrt(n)^2, 1)", "E(k)", "has no value when n < 0"),
        ("n ~ Poisson(1); k ~ Binomial(n, 1/2) within {1..inf}", "P(k = 1)", "when n < 1"),
        ("m ~ Proportional(1, (-inf, inf))", "E(m)", "arbitrary constant"),
        (UNION, "Solve(P(A and B) = 0.9, q)", "no value of q"),
        (UNION.replace("[0, 1]", "(0, 0.5)"), "P(A)", "the facts cannot all hold"),
        ("P(A) = sqrt(2)/2; P(A or B) = 0.5", "P(A)", "the facts cannot all hold"),
    ],
)
def test_refusal(lines, question, words):
    with pytest.raises(InputError, match=re.escape(words)):
        model(lines).ask(question)


def test_no_optimum_is_given_over_a_range_that_is_not_known():
    lines = "symbol q in (0, 1); independent A, B; P(A, B) = q; P(not A, not B) = 1/4"
    with pytest.raises(Unsupported, match="can all hold"):
        model(lines).ask("Maximum(P(A, B), q)")
