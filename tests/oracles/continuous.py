"""Random continuous and infinite models. Each maker gives a model, and questions with answers.

An answer is a function that gives the value, or a `Property` that the result must have.
"""

import math
from dataclasses import dataclass
from math import exp, inf, lgamma, log, sqrt

import pytest
from scipy import special

from tests.oracles.posteriors import Posterior
from tests.oracles.regions import region


@dataclass(frozen=True)
class Property:
    holds: object


def agree(model, question, answer):
    found = model.ask(question).evalf(12)
    found = [float(x) for x in found] if isinstance(found, list) else float(found)
    if isinstance(answer, Property):
        assert answer.holds(found), found
    else:
        expected = answer()
        is_zero = found == 0 or question.startswith(("E(", "Quantile", "Interval"))
        is_near = found == pytest.approx(expected, rel=1e-7, abs=1e-11 * is_zero)
        assert is_near, f"{found}, and not {expected}"


def power(x, k):
    """The logarithm of x^k."""
    return float(special.xlogy(k, x))


def log_choose(n, k):
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def log_beta(x, a, b):
    return power(x, a - 1) + power(1 - x, b - 1) - special.betaln(a, b)


def log_gamma(x, a, b):
    return a * log(b) - lgamma(a) + power(x, a - 1) - b * x


def log_normal(x, mean, variance):
    return -((x - mean) ** 2) / (2 * variance) - log(2 * math.pi * variance) / 2


def log_poisson(k, mean):
    return power(mean, k) - mean - lgamma(k + 1)


def tenths(random, low, high):
    return random.randint(round(10 * low), round(10 * high)) / 10


def summaries(random, x, data, posterior, *, has_peak=True):
    """The usual questions about the unknown called x."""
    cut = round(posterior.quantile(random.uniform(0.1, 0.9)), 2) + 0.003
    cut, level = round(cut, 3), random.choice([0.025, 0.3, 0.5, 0.9])

    def is_mode(at):
        near = max(posterior.density(at + side * 1e-10) for side in (-1, 0, 1))
        return near >= posterior.highest() * (1 - 1e-7)

    def is_narrowest(ends):
        shifts = (posterior.quantile(k / 50 + 0.8) - posterior.quantile(k / 50) for k in (1, 5, 9))
        is_level = abs(posterior.between(*ends) - 0.8) < 1e-7
        return is_level and ends[1] - ends[0] <= min(shifts) + 1e-7

    questions = {
        f"E({x} | {data})": posterior.mean,
        f"Var({x} | {data})": posterior.variance,
        f"P({x} > {cut} | {data})": lambda: posterior.between(cut, inf),
        f"Quantile({x}, {level} | {data})": lambda: posterior.quantile(level),
        f"E({x} | {data}, {x} < {cut})": lambda: (
            posterior.integral(lambda t: t, high=cut) / posterior.integral(lambda t: 1, high=cut)
        ),
        f"Density({data})": posterior.evidence,
    }
    if not posterior.masses:
        questions[f"Density({x} = {cut} | {data})"] = lambda: posterior.density(cut)
        questions[f"Interval({x}, 0.9 | {data})"] = lambda: [
            posterior.quantile(tail) for tail in (0.05, 0.95)
        ]
    if has_peak:
        questions[f"Mode({x} | {data})"] = Property(is_mode)
        questions[f"HDI({x}, 0.8 | {data})"] = Property(is_narrowest)
    return questions


def coin_data(random):
    """A line, an observation, and its log likelihood, which is zero at 0 and at 1."""
    s, f = (random.randint(1, random.choice([4, 12, 150])) for _ in "sf")
    line, data, ways, s = random.choice(
        [
            (f"k ~ Binomial({s + f}, p)", f"k = {s}", log_choose(s + f, s), s),
            (f"k ~ NegativeBinomial({s}, p)", f"k = {f}", log_choose(s + f - 1, f), s),
            ("k ~ Geometric(p)", f"k = {f + 1}", 0, 1),
            (f"P(D | p) = p^{s} (1 - p)^{f}", "D", 0, s),
        ]
    )
    return line, data, lambda p: ways + power(p, s) + power(1 - p, f), s / (s + f)


def beta_mixture(random):
    line, data, likelihood, best = coin_data(random)
    counts = [random.randint(1, 4) for _ in range(random.randint(1, 3))]
    table = ", ".join(f"h{k}: {count}/{sum(counts)}" for k, count in enumerate(counts))
    lines, parts, atoms, knots = [line, f"H ~ {{{table}}}", "next ~ Bernoulli(p)"], {}, {}, {0, 1}
    for k in range(len(counts)):
        kind = random.choice(["Beta", "Uniform", "Exactly"]) if k else "Beta"
        a, b = (random.choice([0.5, 1, 1, 2, 2.5, 7]) for _ in "ab")
        if kind == "Beta":
            parts[k] = lambda p, a=a, b=b: log_beta(p, a, b)
        elif kind == "Uniform":
            a, b = (end / 10 for end in sorted(random.sample(range(11), 2)))
            parts[k] = lambda p, a=a, b=b: -log(b - a) if a <= p <= b else -inf
            knots |= {a, b}
        else:
            atoms[k] = a = tenths(random, 0.1, 0.9)
        lines.append(f"p | H = h{k} ~ {kind}({a if k in atoms else f'{a}, {b}'})")

    def joint(hypotheses):
        def density(p):
            if not 0 < p < 1:
                return -inf
            prior = sum(counts[k] * exp(parts[k](p)) for k in hypotheses if k in parts)
            return power(prior / sum(counts), 1) + likelihood(p)

        masses = [(k, atoms[k]) for k in hypotheses if k in atoms]
        masses = [(p, log(counts[k] / sum(counts)) + likelihood(p)) for k, p in masses]
        inside = [x for x in (best, *(t / 20 + 0.01 for t in range(20))) if density(x) > -inf]
        return Posterior(density, knots, max(inside, key=density, default=best), masses)

    posterior, last = joint(range(len(counts))), len(counts) - 1
    questions = summaries(random, "p", data, posterior, has_peak=last == 0)
    questions[f"P(next | {data})"] = posterior.mean
    if last:
        evidence = [joint([k]).evidence() for k in (last, 0)]
        questions[f"P(H = h{last} | {data})"] = lambda: evidence[0] / posterior.evidence()
        questions[f"BayesFactor(H = h{last} : H = h0 | {data})"] = lambda: (
            evidence[0] / evidence[1] * counts[0] / counts[last]
        )
    return lines, questions


def dirichlet(random):
    """By stick-breaking: w1 = u and w2 = (1 - u) v, with u and v independent after the data."""
    shapes = [random.choice([1, 1, 1.5, 2, 3]) for _ in range(3)]
    counts = [random.randint(0, 6) + (k == 0) for k in range(3)]
    a, b, c = (shape + count for shape, count in zip(shapes, counts, strict=True))
    u = Posterior(lambda t: power(t, a - 1) + power(1 - t, b + c - 1), [0, 1], 0.5)
    v = Posterior(lambda t: power(t, b - 1) + power(1 - t, c - 1), [0, 1], 0.5)
    ways = lgamma(sum(counts) + 1) + lgamma(sum(shapes))
    ways -= sum(lgamma(k + 1) for k in counts) + sum(map(lgamma, shapes))
    lines = [
        f"w ~ Dirichlet({shapes})",
        f"c ~ Multinomial({sum(counts)}, w)",
        "z ~ Categorical(w)",
    ]
    data, second = f"c = {counts}", (1 - u.mean()) * v.mean()
    questions = summaries(random, "w[1]", data, u, has_peak=False)
    return lines, questions | {
        f"Density({data})": lambda: exp(ways) * u.evidence() * v.evidence(),
        f"P(z = 2 | {data})": lambda: second,
        f"Cov(w[1], w[2] | {data})": lambda: -u.variance() * v.mean(),
        f"P(w[2] > w[3] | {data})": lambda: v.between(0.5, 1),
        f"E(w[1] - w[2] | {data})": lambda: u.mean() - second,
        f"E(w[2] | c[1] = {counts[0]})": lambda: (
            (1 - u.mean()) * shapes[1] / (shapes[1] + shapes[2])
        ),
    }


def on_positives(density, start=0):
    def guarded(x):
        return density(x) if x > start else -inf

    centre = max((start + 1.3**k for k in range(-25, 25)), key=guarded)
    return Posterior(guarded, [start, 3 * centre, inf], centre)


def gamma_poisson(random):
    a, b = tenths(random, 1.1, 5), tenths(random, 0.1, 3)
    counts = [random.randint(0, 9) for _ in range(random.randint(1, 5))]
    times = [tenths(random, 0.5, 3) for _ in counts]
    lines = [f"r ~ Gamma({a}, {b})", f"t = {times}", "new ~ Poisson(2 r)"]
    lines.append(f"y[i] ~ Poisson(t[i] r) for i in {{1..{len(counts)}}}")
    posterior = on_positives(
        lambda r: (
            log_gamma(r, a, b)
            + sum(log_poisson(k, t * r) for k, t in zip(counts, times, strict=True))
        )
    )
    data = f"y = {counts}"
    return lines, summaries(random, "r", data, posterior) | {
        f"P(new = 3 | {data})": lambda: posterior.mean(lambda r: exp(log_poisson(3, 2 * r))),
        f"P(new > 1 | {data})": lambda: posterior.mean(lambda r: 1 - (1 + 2 * r) * exp(-2 * r)),
        f"Var(new | {data})": lambda: 2 * posterior.mean() + 4 * posterior.variance(),
    }


def censored_lifetimes(random):
    a, b, limit = tenths(random, 1, 4), tenths(random, 0.5, 5), tenths(random, 1, 9)
    times = [tenths(random, 0.1, 6) for _ in range(random.randint(1, 4))]
    lines = [f"r ~ Gamma({a}, {b})", "z ~ Exponential(r)", "new ~ Exponential(r)"]
    lines.append(f"y[i] ~ Exponential(r) for i in {{1..{len(times)}}}")
    sign, chance = random.choice([(">", lambda r: -r * limit), ("<", lambda r: early(r * limit))])
    posterior = on_positives(
        lambda r: log_gamma(r, a, b) + sum(log(r) - r * t for t in times) + chance(r)
    )
    data = f"y = {times}, z {sign} {limit}"
    return lines, summaries(random, "r", data, posterior, has_peak=sign == ">") | {
        f"P(new > 2 | {data})": lambda: posterior.mean(lambda r: exp(-2 * r)),
        f"E(new | {data})": lambda: posterior.mean(lambda r: 1 / r),
    }


def early(x):
    return power(-math.expm1(-x), 1)


def normal_mean(random):
    mean, spread, noise = tenths(random, -3, 3), tenths(random, 0.5, 4), tenths(random, 0.5, 3)
    seen = [tenths(random, -3, 5) for _ in range(random.randint(1, 5))]
    word, variance = random.choice([("", noise**2), ("var = ", noise), ("precision = ", 1 / noise)])
    lines = [f"mu ~ Normal({mean}, {spread})", f"new ~ Normal(mu, {word}{noise})"]
    lines.append(f"y[i] ~ Normal(mu, {word}{noise}) for i in {{1..{len(seen)}}}")

    def density(mu):
        return log_normal(mu, mean, spread**2) + sum(log_normal(y, mu, variance) for y in seen)

    centre = max((k / 10 for k in range(-30, 50)), key=density)
    posterior, data = Posterior(density, [-inf, inf], centre), f"y = {seen}"
    return lines, summaries(random, "mu", data, posterior) | {
        f"P(new < 1 | {data})": lambda: posterior.mean(
            lambda mu: special.ndtr((1 - mu) / sqrt(variance))
        ),
        f"Var(new | {data})": lambda: posterior.variance() + variance,
    }


def normal_variance(random):
    """With the mean unknown too, the data are jointly Normal with covariance v (I + J / k)."""
    a, b, k = tenths(random, 2.5, 5), tenths(random, 0.5, 4), random.choice([inf, 1, 2])
    seen = [tenths(random, -3, 5) for _ in range(random.randint(2, 5))]
    n, gaps = len(seen), [y - 1 for y in seen]
    squares = sum(g * g for g in gaps) - sum(gaps) ** 2 / (k + n)
    lines = [
        f"v ~ InverseGamma({a}, {b})",
        "mu = 1" if k == inf else f"mu ~ Normal(1, var = v/{k})",
    ]
    lines.append(f"y[i] ~ Normal(mu, var = v) for i in {{1..{n}}}")
    posterior = on_positives(
        lambda v: (
            log_gamma(1 / v, a, b)
            - 2 * log(v)
            - (n * log(2 * math.pi * v) + log(1 + n / k) + squares / v) / 2
        )
    )
    data, centre = f"y = {seen}", 1 + sum(gaps) / (k + n)
    questions = summaries(random, "v", data, posterior)
    if k != inf:
        questions[f"Var(mu | {data})"] = lambda: posterior.mean() / (k + n)
        questions[f"P(mu > 0.5 | {data})"] = lambda: posterior.mean(
            lambda v: special.ndtr((centre - 0.5) / sqrt(v / (k + n)))
        )
    return lines, questions


def pareto_uniform(random):
    least, shape = tenths(random, 0.5, 5), tenths(random, 2.5, 4)
    seen = [tenths(random, 0.1, 6) for _ in range(random.randint(1, 4))]
    lines = [f"top ~ Pareto({least}, {shape})", "new ~ Uniform(0, top)"]
    lines.append(f"y[i] ~ Uniform(0, top) for i in {{1..{len(seen)}}}")
    start, data = max(least, *seen), f"y = {seen}"
    posterior = on_positives(
        lambda t: log(shape) + shape * log(least) - (shape + 1 + len(seen)) * log(t), start
    )
    return lines, summaries(random, "top", data, posterior) | {
        f"E(new | {data})": lambda: posterior.mean() / 2,
        f"P(new > {start} | {data})": lambda: posterior.mean(lambda t: 1 - start / t),
    }


def unbounded_count(random):
    p, mean, r = tenths(random, 0.2, 0.8), tenths(random, 0.5, 6), random.randint(1, 3)
    law, prior = random.choice(
        [
            (f"Poisson({mean})", lambda n: exp(log_poisson(n, mean))),
            (f"Geometric({p})", lambda n: (n > 0) * p * (1 - p) ** (n - 1)),
            (
                f"NegativeBinomial({r}, {p})",
                lambda n: math.comb(n + r - 1, n) * p**r * (1 - p) ** n,
            ),
        ]
    )
    q, k, cut = tenths(random, 0.1, 0.9), random.randint(0, 4), random.randint(1, 4)
    line, data, likelihood = random.choice(
        [
            (
                f"Binomial(N, {q})",
                f"k = {k}",
                lambda n: math.comb(n, k) * q**k * (1 - q) ** (n - k),
            ),
            (f"Binomial(N, {q})", "k > 0", lambda n: 1 - (1 - q) ** n),
            (f"Poisson({q} N)", f"k = {k}", lambda n: exp(log_poisson(k, q * n))),
            ("Uniform({0..N})", f"k = {k}", lambda n: (k <= n) / (n + 1)),
            (f"Bernoulli({q}^N)", "k = 1", lambda n: q**n),
            ("Bernoulli(1/2)", f"N > {k}", lambda n: n > k),
            ("Bernoulli(1/2)", f"mod(N, 2) = {k % 2}", lambda n: n % 2 == k % 2),
        ]
    )
    weights = [prior(n) * likelihood(n) for n in range(250)]

    def expect(f):
        return math.fsum(f(n) * w for n, w in enumerate(weights)) / math.fsum(weights)

    return [f"N ~ {law}", f"k ~ {line}"], {
        f"P({data})": lambda: math.fsum(weights),
        f"E(N | {data})": lambda: expect(lambda n: n),
        f"Var(N | {data})": lambda: expect(lambda n: n * n) - expect(lambda n: n) ** 2,
        f"P(N <= {k + cut} | {data})": lambda: expect(lambda n: n <= k + cut),
        f"E((1/2)^N | {data})": lambda: expect(lambda n: 0.5**n),
        f"Quantile(N, 0.777 | {data})": lambda: next(
            m for m in range(250) if sum(weights[: m + 1]) >= 0.777 * sum(weights)
        ),
    }


MAKERS = (
    beta_mixture,
    dirichlet,
    gamma_poisson,
    censored_lifetimes,
    normal_mean,
    normal_variance,
    pareto_uniform,
    unbounded_count,
    region,
)
