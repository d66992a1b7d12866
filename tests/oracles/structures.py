"""Random networks, sums of many draws and hidden chains, each solved by the plain method for it."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

from tests.oracles.exact import (
    mean,
    modes,
    normalised,
    quantile,
    random_masses,
    ratio,
    variance,
    written,
)

LABELS = ("low", "mid", "high")
MAX_WORLDS = 5000


def network(random):
    """Six to twelve variables, and every world that they allow."""
    lines, states, worlds = [], [], {(): Fraction(1)}
    for k in range(count := random.randint(6, 12)):
        has_room = len(worlds) * 3 * 2 ** (count - k - 1) <= MAX_WORLDS
        states.append(LABELS[: random.randint(2, 2 + has_room)])
        parents = random.sample(range(k), min(k, random.choice([0, 1, 1, 2, 2, 3])))
        keys = product(*(states[p] for p in parents))
        rows = {key: random_masses(random, states[k]) for key in keys}
        for key, masses in rows.items():
            case = ", ".join(f"v{p} = {x}" for p, x in zip(parents, key, strict=True))
            lines.append(f"v{k}{f' | {case}' * bool(case)} ~ {written(masses)}")
        worlds = {
            (*w, x): weight * p
            for w, weight in worlds.items()
            for x, p in rows[tuple(w[j] for j in parents)].items()
            if p
        }
    random.shuffle(lines)

    def event(size):
        said = {k: random.choice(states[k]) for k in random.sample(range(count), size)}
        word, join, sign = random.choice(
            [*[(" and ", all, "=")] * 4, (" or ", any, "="), (" and ", all, "!=")]
        )
        text = word.join(f"v{k} {sign} {x}" for k, x in said.items())
        return text, lambda w: join((w[k] == x) == (sign == "=") for k, x in said.items())

    def law(quantity, given):
        return normalised((quantity(w), p) for w, p in worlds.items() if given(w))

    (a, is_a), (b, is_b), (c, is_c) = event(1), event(1), event(2)
    (data, is_seen), k = event(random.randint(1, 4)), random.randrange(count)
    return lines, {
        f"P({data})": lambda: sum(p for w, p in worlds.items() if is_seen(w)),
        f"P({a} | {data})": lambda: mean(law(is_a, is_seen)),
        f"P({c} | {data})": lambda: mean(law(is_c, is_seen)),
        f"Dist(v{k} | {data})": lambda: law(lambda w: w[k], is_seen),
        f"Mode(v{k} | {data})": lambda: modes(law(lambda w: w[k], is_seen)),
        f"BayesFactor({a} : {b} | {data})": lambda: ratio(
            mean(law(is_seen, is_a)), mean(law(is_seen, is_b))
        ),
    }


def _folded(laws, join, start):
    masses = {start: 1}
    for law in laws:
        before, masses = masses, defaultdict(int)
        for (s, p), (x, q) in product(before.items(), law.items()):
            masses[join(s, x)] += p * q
    return masses


def many_draws(random):
    """Like items whose law may depend on a hypothesis, and a few of another kind."""
    n, m = random.choice([1, 2, 3, 5, 8, 13, 21]), random.randint(1, 6)
    faces = sorted(random.sample(range(-2, 7), random.randint(2, 4)))
    prior = random_masses(random, LABELS[: random.randint(1, 2)])
    laws, other = {h: random_masses(random, faces) for h in prior}, random_masses(random, [0, 1, 2])
    lines = [f"H ~ {written(prior)}", f"b[j] ~ {written(other)} for j in {{1..{m}}}"]
    lines += [f"a[i] | H = {h} ~ {written(laws[h])} for i in {{1..{n}}}" for h in prior]
    cut, factor, first = random.choice(faces), random.choice([1, -1, 2]), random.randint(1, n)
    each = f"for i in {{1..{n}}}"
    text, score, tail = random.choice(
        [
            *[("sum(a)", lambda i, x: x, 0)] * 3,
            (f"sum(a) + ({factor}) sum(b)", lambda i, x: x, factor),
            (f"sum(a[i] > {cut} {each})", lambda i, x: int(x > cut), 0),
            (f"sum(a[i]^2 {each})", lambda i, x: x * x, 0),
            (f"sum(a[i] for i in {{{first}..{n}}})", lambda i, x: x * (i >= first), 0),
            (f"sum(mod(i, 3) a[i] {each})", lambda i, x: i % 3 * x, 0),
        ]
    )

    @cache
    def worlds():
        """The hypothesis, the first item and the total, with their probability."""
        found, extra = [], [normalised((tail * x, p) for x, p in other.items())] * m
        for h, law in laws.items():
            rest = [normalised((score(i, x), p) for x, p in law.items()) for i in range(2, n + 1)]
            totals = _folded(rest + extra, int.__add__, 0)
            found += [
                (h, x, score(1, x) + s, prior[h] * p * q)
                for (x, p), (s, q) in product(law.items(), totals.items())
            ]
        return found

    def law(quantity, given=lambda s: True):
        return normalised((quantity(h, x, s), p) for h, x, s, p in worlds() if given(s))

    totals = law(lambda h, x, s: s)
    at = random.choice([min(totals), max(totals), max(totals) + 1, *random.choices([*totals], k=4)])
    sign, is_seen = random.choice([("=", at.__eq__), ("<=", at.__ge__), (">", at.__lt__)])
    data, level = f"{text} {sign} {at}", Fraction(random.choice([1, 5, 9]), 10)
    return lines, {
        f"P({data})": lambda: mean(law(lambda h, x, s: is_seen(s))),
        f"P(H = low | {data})": lambda: mean(law(lambda h, x, s: h == "low", is_seen)),
        f"E(a[1] | {data})": lambda: mean(law(lambda h, x, s: x, is_seen)),
        f"E({text} | {data})": lambda: mean(law(lambda h, x, s: s, is_seen)),
        f"Var({text})": lambda: variance(totals),
        f"Mode({text})": lambda: modes(totals),
        f"Quantile({text}, {level})": lambda: quantile(totals, level),
        f"P(max(a) = {cut})": lambda: sum(
            p * _folded([laws[h]] * n, max, faces[0])[cut] for h, p in prior.items()
        ),
    }


def hidden_chain(random):
    """By the forward recurrence, with the states that a question names held to their values."""
    size, states = random.choice([1, 2, 3, 5, 9, 17, 30]), LABELS[: random.randint(2, 3)]
    start, signs = random_masses(random, states), [0, 1, 2][: random.randint(2, 3)]
    moves, shows = ({s: random_masses(random, to) for s in states} for to in (states, signs))
    lines = [f"s[0] ~ {written(start)}"]
    for s in states:
        lines.append(f"s[t] | s[t-1] = {s} ~ {written(moves[s])} for t in {{1..{size}}}")
        lines.append(f"o[t] | s[t] = {s} ~ {written(shows[s])} for t in {{1..{size}}}")

    def drawn(masses):
        return random.choices([*masses], [*masses.values()])[0]

    seen, state = [], drawn(start)
    for _ in range(size):
        state = drawn(moves[state])
        seen.append(random.choices([drawn(shows[state]), "_", random.choice(signs)], [16, 3, 1])[0])

    def chance(*held):
        masses = start
        for t, sign in enumerate(["_", *seen]):
            if t:
                masses = {v: sum(masses[u] * moves[u][v] for u in states) for v in states}
            masses = {
                s: p * shows[s].get(sign, 1) * prod(s == x for when, x in held if when == t)
                for s, p in masses.items()
            }
        return sum(masses.values())

    def law(t):
        return normalised((s, chance((t, s))) for s in states)

    data, (t, u) = f"o = [{', '.join(map(str, seen))}]", random.choices(range(size + 1), k=2)
    a, b = random.choices(states, k=2)
    return lines, {
        f"P({data})": chance,
        f"P(s[{size}] = {a} | {data})": lambda: law(size).get(a, 0),
        f"Dist(s[{t}] | {data})": lambda: law(t),
        f"Mode(s[{u}] | {data})": lambda: modes(law(u)),
        f"P(s[{t}] = s[{u}] | {data})": lambda: ratio(
            sum(chance((t, s), (u, s)) for s in states), chance()
        ),
        f"P(s[{t}] = {a} | s[{u}] = {b}, {data})": lambda: ratio(
            chance((t, a), (u, b)), chance((u, b))
        ),
    }
