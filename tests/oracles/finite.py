"""Random finite models, written both in the notation and as a list of all their worlds."""

import operator
import random
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from symbayes import InputError
from tests.oracles import exact
from tests.oracles.exact import Undefined, ratio

MAX_WORLDS = 1500
RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Formula:
    text: str
    of: object  # from a world to a value


ALWAYS = Formula("", lambda w: True)


def fixed(value, text=None):
    return Formula(text or str(value), lambda w: value)


def binomial(n, p):
    return {k: comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}


def uniform(values):
    return {x: Fraction(1, len(values)) for x in values}


class FiniteModel:
    """`symbolic` is "", "chance" (a probability is a symbol) or "size" (a count is a symbol)."""

    def __init__(self, seed, symbolic=""):
        self.random = random.Random(f"{seed}{symbolic}")
        self.lines, self.worlds, self.values = [], [({}, Fraction(1))], {}
        self.numbers, self.labelled, self.events, self.laws = [], [], [], {}
        self.edges = []  # further values of the symbols, at the ends of their ranges
        if symbolic == "chance":
            self.values["q"] = Fraction(self.random.randint(1, 22), 23)
            self.edges = self.random.choice([[], [{"q": Fraction(0)}, {"q": Fraction(1)}]])
            self.lines.append(f"symbol q in {'[0, 1]' if self.edges else '(0, 1)'}")
        if symbolic == "size":
            self.least = self.random.randint(1, 2)
            self.values["m"] = self.least + self.random.randint(0, 2)
            self.lines.append(f"symbol m in {{{self.least}..inf}}")
        kinds = [self.scalar] * 4 + [self.labels] * 2 + [self.difference, self.plate, self.chain]
        self.random.choice([self.scalar, self.labels])("a")
        for name in "bcdf"[: self.random.randint(1, 4)]:
            if len(self.worlds) * 30 <= MAX_WORLDS:
                self.random.choice([*kinds, self.plate, self.definition])(name)
        self.random.shuffle(self.lines)
        self.text = "\n".join(self.lines)

    def draw(self, name, law):
        self.laws[name] = law
        self.worlds = [
            ({**w, name: x}, weight * p)
            for w, weight in self.worlds
            for x, p in law(w).items()
            if p
        ]

    def seen(self, formula):
        return sorted({formula.of(w) for w, _ in self.worlds})

    def name(self, name, among):
        among.append(found := Formula(name, lambda w: w[name]))
        return found

    def chance(self):
        kind = self.random.random()
        if "q" in self.values and kind < 0.5:
            text, a, b = self.random.choice([("q", 0, 2), ("(1 - q)", 2, -2), ("(q/2)", 0, 1)])
            return Formula(text, lambda w: (a + b * self.values["q"]) / 2)
        if kind > 0.85 and (self.numbers or self.labelled):
            test, a, b = self.atom(), self.chance(), self.chance()
            text = f"({a.text} if {test.text} else {b.text})"
            return Formula(text, lambda w: a.of(w) if test.of(w) else b.of(w))
        top = self.random.choice([0, 10, *range(1, 10), *range(1, 10)])
        texts = [f"({top}/10)", str(top / 10), f"{10 * top}%"]
        return fixed(Fraction(top, 10), self.random.choice(texts))

    def size(self):
        if "m" in self.values and self.random.random() < 0.7:
            return fixed(self.values["m"], "m")
        return fixed(self.random.randint(2, 3))

    def table(self, values):
        cells = exact.random_masses(self.random, values)
        return fixed(cells, exact.written(cells))

    def bernoulli(self):
        p = self.chance()
        return Formula(f"Bernoulli({p.text})", lambda w: binomial(1, p.of(w)))

    def numeric_law(self):
        kind, n = self.random.randrange(8), self.size()
        counts = [x for x in self.numbers if set(self.seen(x)) <= set(range(5))]
        if counts and self.random.random() < 0.3:
            n = self.random.choice(counts)
        if kind < 2:
            return self.bernoulli()
        if kind < 4:
            p = self.chance()
            return Formula(f"Binomial({n.text}, {p.text})", lambda w: binomial(n.of(w), p.of(w)))
        if kind == 4:
            return Formula(f"Uniform({{0..{n.text}}})", lambda w: uniform(range(n.of(w) + 1)))
        if kind == 5 and n.text.isdigit():
            marked, drawn = self.random.randint(0, 6), int(n.text)
            ways = {k: comb(marked, k) * comb(6 - marked, drawn - k) for k in range(drawn + 1)}
            masses = {k: Fraction(count, comb(6, drawn)) for k, count in ways.items()}
            return fixed(masses, f"Hypergeometric(6, {marked}, {drawn})")
        if kind == 6:
            return Formula(f"Exactly({n.text})", lambda w: {n.of(w): 1})
        return self.table(self.random.sample([-2, -1, 0, 1, 2, 3, 5, Fraction(1, 2)], 3))

    def by_cases(self, target, law, suffix=""):
        """Writes one to three lines for the target, and gives its distribution in each world."""
        laws, tests = [law()], []
        if (self.numbers or self.labelled) and self.random.random() < 0.6:
            tests, laws = [self.event()], [*laws, law()]
            first = tests[0].text
            heads = [first, self.random.choice(["otherwise", f"not ({first})"])]
            if self.random.random() < 0.3:
                tests, laws = [*tests, self.atom()], [*laws, law()]
                heads = [first, f"not ({first}), {tests[1].text}", "otherwise"]
        for k, each in enumerate(laws):
            case = f" | {heads[k]}" if tests else ""
            self.lines.append(f"{target}{case} ~ {each.text}{suffix}")
        cases = list(zip([*tests, ALWAYS], laws, strict=True))
        return lambda w: next(each.of(w) for test, each in cases if test.of(w))

    def scalar(self, name):
        self.draw(name, self.by_cases(name, self.numeric_law))
        self.name(name, self.numbers)

    def labels(self, name):
        values = ["red", "green", "blue"][: self.random.randint(2, 3)]
        self.draw(name, self.by_cases(name, lambda: self.table(values)))
        self.name(name, self.labelled)

    def difference(self, name):
        out = [*self.random.sample(self.numbers, min(2, len(self.numbers))), fixed(1)]
        text = ", ".join(x.text for x in out)
        self.lines.append(f"{name} ~ Uniform({{1..4}} - {{{text}}})")
        self.draw(name, lambda w: uniform({1, 2, 3, 4} - {x.of(w) for x in out}))
        self.name(name, self.numbers)

    def definition(self, name):
        value = self.quantity() if self.numbers else self.event()
        self.lines.append(f"{name} = ({value.text})")
        self.draw(name, lambda w: {value.of(w) + 0: 1})
        self.name(name, self.numbers)

    def plate(self, name):
        size, is_binary = self.size(), self.random.random() < 0.6
        each = f" for i in {{1..{size.text}}}"
        law = self.bernoulli if is_binary else lambda: self.table([0, 1, 3])
        law = self.by_cases(f"{name}[i]", law, each)
        items = [f"{name}[{i + 1}]" for i in range(size.of({}))]
        for item in items:
            self.draw(item, law)
        index, item = self.random.choice([(1, items[0]), (size.text, items[-1])])
        self.numbers.append(Formula(f"{name}[{index}]", lambda w: w[item]))
        for op in self.random.sample([sum, sum, max, min], 2):
            self.numbers.append(
                Formula(f"{op.__name__}({name})", lambda w, op=op: op(w[x] for x in items))
            )
        op = self.random.choice([any, all])
        text = f"{op.__name__}({name}[i]{'' if is_binary else ' > 0'}{each})"
        self.events.append(Formula(text, lambda w: op(w[x] > 0 for x in items)))
        if size.text != "m":
            data = {x: self.random.choice([0, 1]) for x in self.random.sample(items, 2)}
            text = f"{name} = [{', '.join(str(data.get(x, '_')) for x in items)}]"
            self.events.append(Formula(text, lambda w: all(w[x] == data[x] for x in data)))

    def chain(self, name):
        size, states = self.size(), ["wet", "dry"]
        start, steps = self.table(states), {s: self.table(states) for s in states}
        self.lines.append(f"{name}[0] ~ {start.text}")
        self.draw(f"{name}[0]", start.of)
        for state, law in steps.items():
            self.lines.append(
                f"{name}[t] | {name}[t-1] = {state} ~ {law.text} for t in {{1..{size.text}}}"
            )
        for t in range(size.of({})):
            self.draw(f"{name}[{t + 1}]", lambda w, t=t: steps[w[f"{name}[{t}]"]].of(w))
        self.name(f"{name}[{self.random.randrange(2)}]", self.labelled)
        last = f"{name}[{size.of({})}]"
        self.labelled.append(Formula(f"{name}[{size.text}]", lambda w: w[last]))

    def quantity(self):
        a, b = self.random.choice(self.numbers), self.random.choice(self.numbers)
        text, join = self.random.choice(
            [
                *[("{}", lambda x, y: x)] * 6,
                ("{} + {}", operator.add),
                ("{} - 2 * {}", lambda x, y: x - 2 * y),
                ("{} * {}", operator.mul),
                ("max({}, {})", max),
                ("abs({} - 1)", lambda x, y: abs(x - 1)),
                ("{} / (1 + {}^2)", lambda x, y: Fraction(x) / (1 + y**2)),
            ]
        )
        return Formula(text.format(a.text, b.text), lambda w: join(a.of(w), b.of(w)))

    def atom(self):
        if self.events and self.random.random() < 0.3:
            return self.random.choice(self.events)
        subject = self.random.choice(self.numbers + self.labelled)
        signs = ["=", "=", "!="]
        if subject in self.numbers:
            signs = [*RELATIONS, "=", "="]
            subject = self.quantity() if self.random.random() < 0.3 else subject
        seen, sign = self.seen(subject), self.random.choice(signs)
        if self.random.random() < 0.1:
            some = self.random.sample(seen, min(2, len(seen)))
            text = f"{subject.text} in {{{', '.join(map(str, some))}}}"
            return Formula(text, lambda w: subject.of(w) in some)
        x = self.random.choice(seen)
        return Formula(f"{subject.text} {sign} {x}", lambda w: RELATIONS[sign](subject.of(w), x))

    def event(self):
        a, b, kind = self.atom(), self.atom(), self.random.randrange(8)
        if kind == 0:
            return Formula(f"{a.text} or {b.text}", lambda w: a.of(w) or b.of(w))
        if kind == 1:
            return Formula(f"{a.text} and {b.text}", lambda w: a.of(w) and b.of(w))
        return Formula(f"not ({a.text})", lambda w: not a.of(w)) if kind == 2 else a

    def distribution(self, quantity, given):
        return exact.normalised((quantity(w), weight) for w, weight in self.worlds if given.of(w))

    def mean(self, quantity, given):
        return exact.mean(self.distribution(quantity, given))

    def question(self):
        """A question, and a function that gives its answer."""
        kinds = ["P", "P", "P", "Odds", "BayesFactor", "Dist"] + ["Mode"] * (not self.values)
        if self.numbers:
            kinds += ["E", "E", "Var", "Cov"] + ["Quantile"] * (not self.values)
        kind = self.random.choice([k for k in kinds if k != "Dist" or "m" not in self.values])
        given = self.event() if kind == "BayesFactor" or self.random.random() < 0.8 else ALWAYS
        bar, a, b = f" | {given.text}" * (given is not ALWAYS), self.event(), self.event()
        x = y = self.random.choice(self.numbers + self.labelled)
        if kind in ("E", "Var", "Cov", "Quantile") or x in self.numbers:
            x, y = self.quantity(), self.quantity()
        level = Fraction(self.random.choice([1, 2, 5, 5, 9]), 10)

        def covariance(x, y):
            product = self.mean(lambda w: x.of(w) * y.of(w), given)
            return product - self.mean(x.of, given) * self.mean(y.of, given)

        def law():
            return self.distribution(x.of, given)

        inside, answer = {
            "P": (a.text, lambda: self.mean(a.of, given)),
            "Odds": (
                f"{a.text} : {b.text}",
                lambda: ratio(self.mean(a.of, given), self.mean(b.of, given)),
            ),
            "BayesFactor": (
                f"{a.text} : {b.text}",
                lambda: ratio(self.mean(given.of, a), self.mean(given.of, b)),
            ),
            "E": (x.text, lambda: self.mean(x.of, given)),
            "Var": (x.text, lambda: covariance(x, x)),
            "Cov": (f"{x.text}, {y.text}", lambda: covariance(x, y)),
            "Mode": (x.text, lambda: exact.modes(law())),
            "Quantile": (f"{x.text}, {level}", lambda: exact.quantile(law(), level)),
            "Dist": (x.text, law),
        }[kind]
        return f"{kind}({inside}{bar})", answer

    def put(self, values):
        self.values, self.worlds = values, [({}, Fraction(1))]
        for name, law in self.laws.items():
            self.draw(name, law)

    def agree(self, model, question, answer):
        """One derivation, at each value of the symbols."""
        if not self.values:
            return exact.agree(model, question, answer)
        points = []
        for values in (*self.edges, self.values):
            self.put(values)
            points.append((values, exact.outcome(answer)))
        try:
            result = model.ask(question)
        except InputError:
            if all(expected is Undefined for _, expected in points):
                return None
            raise
        for values, expected in points:
            if expected is not Undefined:
                exact.compare(result, expected, values)
            else:
                is_stated = result.report.provisos or question.startswith(("Odds", "BayesFactor"))
                assert is_stated, f"{result!r}, with no answer at {values}"
        return None
