"""Random models in which a wrong answer is near: point masses among densities, and heavy tails."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import inf

from tests.oracles.exact import Undefined, random_masses, ratio, written


@dataclass(frozen=True)
class Slab:
    """A probability spread evenly from `low` to `high`, which may be one point."""

    case: int
    weight: Fraction
    low: Fraction
    high: Fraction

    def below(self, y):
        if y >= self.high or y < self.low:
            return self.weight * (y >= self.high)
        return self.weight * (y - self.low) / (self.high - self.low)

    def at(self, y):
        """The mass and the density."""
        if self.low < y < self.high:
            return 0, self.weight / (self.high - self.low)
        return self.weight * (self.low == y == self.high), 0

    def moment(self, k):
        powers = (self.low**j * self.high ** (k - j) for j in range(k + 1))
        return self.weight * sum(powers) / (k + 1)


def point_masses(random):
    """In each case, y is a broken line in a uniform x. A flat stretch makes a point mass."""
    prior, slabs = random_masses(random, range(random.randint(2, 3))), []
    lines = [f"h ~ {written(prior)}"]
    text, line, knots = random.choice(
        [
            ("x", lambda x, h: x, ()),
            ("h x", lambda x, h: h * x, ()),
            ("2 x - h", lambda x, h: 2 * x - h, ()),
            ("min(x, 1)", lambda x, h: min(x, 1), (1,)),
            ("max(x - h, 0)", lambda x, h: max(x - h, 0), (0, 1, 2)),
            ("abs(x - 1)", lambda x, h: abs(x - 1), (1,)),
            ("x + abs(x - h)", lambda x, h: x + abs(x - h), (0, 1, 2)),
            ("(1 if h = 0 else -x)", lambda x, h: -x if h else 1, ()),
        ]
    )
    for h, weight in prior.items():
        a, b = sorted(map(Fraction, random.choices(range(-1, 4), k=2)))
        lines.append(f"x | h = {h} ~ " + (f"Uniform({a}, {b})" if a < b else f"Exactly({a})"))
        for u, v in pairwise([a, *(k for k in knots if a < k < b), b]):
            share = weight * ((v - u) / (b - a) if a < b else 1)
            slabs.append(Slab(h, share, *sorted(Fraction(line(x, h)) for x in (u, v))))
    ends = sorted({end for slab in slabs for end in (slab.low, slab.high)})
    atoms = [slab.low for slab in slabs if slab.low == slab.high and slab.weight]
    seen = random.choice([*atoms * 2, ends[0] + Fraction(1, 3), ends[-1] - Fraction(1, 3)])
    cut = random.choice(ends)

    def below(y):
        return sum(slab.below(y) for slab in slabs)

    def size(y, case=None):
        """The mass at y if there is any, and otherwise the density."""
        return sum(slab.at(y)[y not in atoms] for slab in slabs if case in (None, slab.case))

    def mass(y):
        return sum(slab.at(y)[0] for slab in slabs)

    def quantile():
        k = next(k for k, end in enumerate(ends) if below(end) >= level)
        if (top := below(ends[k]) - mass(ends[k])) <= level:
            return ends[k]
        return ends[k] - (ends[k] - ends[k - 1]) * (top - level) / (top - below(ends[k - 1]))

    def moment(k):
        return sum(slab.moment(k) for slab in slabs)

    level = random.choice([p for p in (*map(below, ends), Fraction(1, 2)) if 0 < p < 1])
    y = text
    if random.random() < 0.5:
        lines, y = [*lines, f"y = {text}"], "y"
    return lines, {
        f"P(h = 0 | {y} = {seen})": lambda: ratio(size(seen, 0), size(seen)),
        f"Density({y} = {seen})": lambda: size(seen),
        f"P({y} = {cut})": lambda: mass(cut),
        f"P({y} >= {cut})": lambda: 1 - below(cut) + mass(cut),
        f"P(h = 1 | {y} <= {cut})": lambda: ratio(
            sum(slab.below(cut) for slab in slabs if slab.case == 1), below(cut)
        ),
        f"Quantile({y}, {level})": quantile,
        f"Var({y})": lambda: moment(2) - moment(1) ** 2,
    }


def _heavy(random, x):
    """A line, a positive quantity, and the quantity's moment of each whole order."""
    a, z = random.randint(1, 4), Fraction(random.randint(2, 5), 2)
    p = Fraction(random.choice([2, 3]), 4)

    def inverse_gamma(k):
        return 1 if k == 0 else inverse_gamma(k - 1) / Fraction(a - k) if k < a else inf

    def pareto(k):
        return Fraction(a, a - k) if k < a else inf

    def geometric(k):
        return p * z**k / (1 - (1 - p) * z**k) if (1 - p) * z**k < 1 else inf

    return random.choice(
        [
            (f"{x} ~ Pareto(1, {a})", x, pareto),
            (f"{x} ~ Beta({a}, 1)", f"(1/{x})", pareto),
            (f"{x} ~ Exponential({a})", f"exp({x})", pareto),
            (f"{x} ~ InverseGamma({a}, 1)", x, inverse_gamma),
            (f"{x} ~ Gamma({a}, 1)", f"(1/{x})", inverse_gamma),
            (f"{x} ~ Geometric({p})", f"({z})^{x}", geometric),
        ]
    )


def heavy_tails(random):
    """Means of independent parts. One infinity less another, or times a sign, is no mean."""
    (first, x, f), (second, y, g) = _heavy(random, "x"), _heavy(random, "y")
    signs = random_masses(random, [-1, 0, 1])

    def mix(*terms):
        parts = [weight * value for weight, value in terms if weight]
        if inf in parts and -inf in parts:
            raise Undefined
        return sum(parts)

    def spread(first, second):
        if abs(first) == inf:
            raise Undefined
        return second - first**2

    def signed():
        return mix((signs[1], f(1)), (-signs[-1], f(1)))

    return [first, second, f"s ~ {written(signs)}"], {
        f"E({x} * {y})": lambda: f(1) * g(1),
        f"E({x} + {y})": lambda: f(1) + g(1),
        f"E({x} - {y})": lambda: mix((1, f(1)), (-1, g(1))),
        f"E(s * {x})": signed,
        f"E({x} if s > 0 else -{y})": lambda: mix((signs[1], f(1)), (signs[1] - 1, g(1))),
        f"Var({x})": lambda: spread(f(1), f(2)),
        f"Var(s * {x})": lambda: spread(signed(), mix((1 - signs[0], f(2)))),
    }
