"""What `peers.py` times. A workload prepares, and then yields one function for each thing timed.

`size` is 1, or 10 for ten times the size. Each function returns a number, by which the two sides
are compared, or None.
"""

import json
import random
import sys
import tomllib
from fractions import Fraction
from functools import partial

from tests.benchmarks import networks

_WARM_UP = """
a ~ {u: 0.1, v: 0.9}
b | a = u ~ {r: 0.3, s: 0.7}
b | a = v ~ {r: 0.6, s: 0.4}
p | b = r ~ Beta(2, 3)
p | b = s ~ Exactly(1/3)
k ~ Binomial(9, p)
"""
_COIN = """
H ~ Uniform({fair, biased})
p | H = fair ~ Exactly(1/2)
p | H = biased ~ Beta(%s, %s)
heads ~ Binomial(%d, p)
"""


def _model():
    """The class, once a small model of another kind has paid for the imports."""
    from symbayes import Model

    for question in ("P(a = u | b = r)", "P(p > 1/2 | k = 4, b = r)"):
        Model.parse(_WARM_UP).ask(question).decimal(20)
    return Model


def _asked(source, *questions):
    """Each question is put to a model of its own, whose reading is timed with it."""
    model = _model()
    for question in questions:
        yield (
            lambda question=question: (
                model.parse(source.replace("; ", "\n")).ask(question).evalf(20)
            )
        )


def _file(cases, name):
    return tomllib.loads(next(cases.rglob(f"{name}.toml")).read_text(encoding="utf-8"))


def _network(cases, name, size):
    return networks.copied(*networks.read(cases / "scale" / f"network-{name}.toml"), size)


def queries(name, cases, size):
    rows, asked = _network(cases, name, size)
    model = _model().parse(networks.as_model(rows))
    for question in (networks.as_question(*query) for query in asked):
        yield lambda question=question: partial(model.ask(question).evalf, 20)


def queries_by_pyagrum(name, cases, size):
    tiny = [("a", {}, {"u": 0.1, "v": 0.9}), *(("b", {"a": a}, {"r": 0.3, "s": 0.7}) for a in "uv")]
    networks.in_pyagrum(tiny)({"a": "u"}, {"b": "r"})
    rows, asked = _network(cases, name, size)
    answer = networks.in_pyagrum(rows)
    yield from (partial(answer, *query) for query in asked)


def reading(name, cases, size):
    source, model = networks.as_model(_network(cases, name, size)[0]), _model()
    yield lambda: model.parse(source) and None


def dice(cases, size):
    source = f"d[i] ~ Uniform({{1..6}}) for i in {{1..{1000 * size}}}"
    return _asked(source, f"P(d[1] = 6 | sum(d) = {4000 * size})")


def dice_by_icepool(cases, size):
    from icepool import d6

    sys.setrecursionlimit(10_000)

    def answer():
        others, total = (1000 * size - 1) @ d6, 4000 * size
        return Fraction(others.quantity(total - 6), (others + d6).quantity(total))

    yield answer


def _seen(size):
    rng = random.Random(0)
    return [rng.randrange(2) for _ in range(1200 * size)]


def chain(cases, size):
    n = 1200 * size
    source = f"""
    seen = {_seen(size)}
    x[1] ~ Bernoulli(1/2)
    x[t] ~ Bernoulli(0.7 if x[t-1] else 1 - 0.7) for t in {{2..{n}}}
    y[t] ~ Bernoulli(0.9 if x[t] else 0.2) for t in {{1..{n}}}
    """
    return _asked(source, f"P(x[{n // 2}] | y = seen)")


def chain_by_recurrence(cases, size):
    seen = _seen(size)

    def towards(observations):
        off = on = 1
        for y in observations:
            off, on = off * (2 if y else 8), on * (9 if y else 1)
            off, on = 7 * off + 3 * on, 3 * off + 7 * on
        return off, on

    def answer():
        k = len(seen) // 2 - 1
        (a, b), (c, d) = towards(seen[:k]), towards(seen[:k:-1])
        off, on = a * c * (2 if seen[k] else 8), b * d * (9 if seen[k] else 1)
        return Fraction(on, off + on)

    yield answer


def _tosses(size):
    return 10**6 * size, 500_000 * size + 1200


def coin(cases, size):
    n, heads = _tosses(size)
    factor = f"BayesFactor(H = biased : H = fair | heads = {heads})"
    return _asked(_COIN % (1, 1, n), factor, f"P(p > 1/2 | heads = {heads}, H = biased)")


def coin_by_sympy(cases, size):
    import sympy

    (n, heads), p = _tosses(size), sympy.Symbol("p")
    yield lambda: sympy.integrate(p**heads * (1 - p) ** (n - heads), (p, 0, 1)) * 2**n


def spun_coin(cases, size):
    return _asked(
        _COIN % (1, 1, 250 * size), f"BayesFactor(H = biased : H = fair | heads = {140 * size})"
    )


def spun_coin_by_sympy(cases, size):
    import sympy

    p = sympy.Symbol("p")
    sympy.integrate(p**2 * (1 - p), (p, 0, 1))
    likelihood = p ** (140 * size) * (1 - p) ** (110 * size)
    yield lambda: sympy.integrate(likelihood, (p, 0, 1)) * 2 ** (250 * size)


def doors(cases, size):
    n = 10**6 * size
    source = f"""
    prize ~ Uniform({{1..{n}}})
    shut | prize = 1 ~ Uniform({{2..{n}}})
    shut | otherwise ~ Exactly(prize)
    """
    return _asked(source, "P(prize = 1 | shut = 234598)")


def doors_by_icepool(cases, size):
    import icepool

    def answer():
        n = 10**6 * size
        likelihoods = {1: 1, 234598: n - 1}
        prize = icepool.d(n)
        weights = {x: prize.quantity(x) * likelihoods.get(x, 0) for x in prize.outcomes()}
        return icepool.Die(weights).probability(1)

    yield answer


def rates(cases, size):
    n = 1000 * size
    source = f"pA ~ Uniform(0, 1); pB ~ Uniform(0, 1); A ~ Binomial({n}, pA); B ~ Binomial({n}, pB)"
    return _asked(source, f"P(pA > pB | A = {100 * size + 20}, B = {100 * size})")


def rates_by_sympy(cases, size):
    import sympy

    (a, b), n, k = sympy.symbols("a b"), 1000 * size, 100 * size
    joint = a ** (k + 20) * (1 - a) ** (n - k - 20) * b**k * (1 - b) ** (n - k)
    yield (
        lambda: (
            sympy.integrate(joint, (b, 0, a), (a, 0, 1))
            / sympy.integrate(joint, (b, 0, 1), (a, 0, 1))
        )
    )


def change_point(cases, size):
    """Larger, it has each year's count so many times."""
    file = _file(cases, "coal-mine-change-point")
    if size == 1:
        return _asked(file["model"], *(part["ask"] for part in file["part"]))
    counts = json.loads(file["model"][file["model"].index("[") : file["model"].index("]") + 1])
    n = len(counts) * size
    source = f"""
    counts = {[count for count in counts for _ in range(size)]}
    last ~ Uniform({{1..{n}}}); early ~ Exponential(1); late ~ Exponential(1)
    y[i] ~ Poisson(early if i <= last else late) for i in {{1..{n}}}
    """
    return _asked(source, f"P(last = {40 * size} | y = counts)")


def digits(cases, size):
    import symbayes

    model = _model()

    def answer():
        with symbayes.limits(digits=10_000 * size, seconds=600):
            coin = model.parse(_COIN % (0.37, 0.37, 250))
            return coin.ask("BayesFactor(H = biased : H = fair | heads = 140)").evalf(10_000 * size)

    yield answer


def digits_by_mpmath(cases, size):
    from mpmath import gamma, mp, mpf

    def answer():
        mp.dps = 10_000 * size + 10
        a = mpf(37) / 100
        top = gamma(140 + a) * gamma(110 + a) * gamma(2 * a) * 2**250
        return top / (gamma(250 + 2 * a) * gamma(a) ** 2)

    yield answer


def _answers(cases):
    lines = (cases / "answers" / "typed-answers.jsonl").read_text(encoding="utf-8").splitlines()
    return [case for case in map(json.loads, lines) if case["verdict"] != "unreadable"][:60]


def verdicts(cases, size):
    from symbayes import check

    check("1/2", "2/4")
    typed = _answers(cases)
    yield lambda: [check(c["answer"], c["reference"], c.get("symbols", ())) for c in typed] and None


def verdicts_by_math_verify(cases, size):
    from math_verify import parse, verify

    def judged(reference, answer):
        return verify(parse(f"${reference}$"), parse(f"${answer.strip('$')}$"))

    judged("1/2", "2/4")
    typed = _answers(cases)
    yield lambda: [judged(c["reference"], c["answer"]) for c in typed] and None
