"""Questions drawn from the grammar: any operator or question may stand inside any other."""

import re
from fractions import Fraction
from math import inf

import sympy

from symbayes import InputError, Unsupported
from tests.oracles import exact
from tests.oracles.exact import Undefined
from tests.oracles.finite import RELATIONS, FiniteModel
from tests.oracles.meaning import QUESTIONS, VARYING, Infinite, Meaning

SIZE = 9  # operators and questions in one formula, after which only leaves are drawn
ASKED = {  # each with how often it is drawn
    "P": 5,
    "E": 6,
    "Var": 2,
    "Cov": 1,
    "SD": 0.4,
    "Odds": 0.7,
    "BayesFactor": 0.5,
    "Density": 0.3,
    "Mode": 0.6,
    "Median": 0.6,
    "Quantile": 0.6,
}
QUANTITIES = {
    "question": 8,
    "+": 2,
    "-": 3,
    "*": 2,
    "/": 1,
    "^": 1.5,
    "neg": 0.3,
    "abs": 1,
    "mod": 0.4,
    "floor": 0.5,
    "ceil": 0.3,
    "min": 0.6,
    "max": 0.6,
    "factorial": 0.2,
    "binomial": 0.2,
    "sqrt": 0.3,
    "exp": 0.2,
    "log": 0.2,
    "if": 1,
    "indicator": 0.7,
    "over": 1.2,
}
EVENTS = {"relation": 6, "member": 0.6, "over": 0.5, "and": 1, "or": 1.5, "not": 0.7}
DECIDED_BY_SYMPY = "there is no random variable|SymPy has already reduced|no question here"
LABELS = {word: 1001 + k for k, word in enumerate(["red", "green", "blue", "wet", "dry"])}


def number(value):
    return ("number", Fraction(value))


class Grammar:
    """A finite model, half of the time with a symbol j of three values, and questions about it."""

    def __init__(self, seed):
        self.has_symbol = seed % 2 == 1
        model = FiniteModel(seed, "chance" * self.has_symbol)
        self.random, self.worlds = model.random, {}
        self.text = re.sub(r"symbol q in .*", "symbol j in {1..3}\nq = j/4", model.text)
        for j in (1, 2, 3) if self.has_symbol else (1,):
            model.put({"q": Fraction(j, 4)})
            self.worlds[j] = model.worlds
        self.variables = {x.text: x for x in model.numbers + model.labelled}
        self.seen = {x.text: model.seen(x) for x in self.variables.values()}
        self.numbers = [x.text for x in model.numbers]
        self.room = 0

    def choose(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def grows(self, chance):
        self.room -= (is_growing := self.room > 0 and self.random.random() < chance)
        return is_growing

    def question(self):
        """A whole question. One in six is a function of variables that stand bare."""
        self.room = self.random.randint(2, SIZE)
        if self.random.random() < 0.3:
            formula = self.quantity((), is_random=False)
            if any(part[0] in QUESTIONS for part in parts_of(formula)):
                return formula
        return self.asked((), may_be_bare=self.random.random() < 0.25, is_whole=True)

    def asked(self, indices, *, may_be_bare, is_whole=False):
        wholes = {"Interval": is_whole / 2, "Dist": is_whole}
        kind = self.choose(ASKED | wholes | dict.fromkeys(VARYING, self.has_symbol / 2))
        if kind in VARYING:
            inner = self.random.choice([self.fixed_question] * 3 + [self.shifted_question])
            subject = inner(indices, may_be_bare and not is_whole)
            if kind in ("Solve", "Least", "Greatest"):
                sign = "=" if kind == "Solve" else self.random.choice(["<", "<=", ">", ">="])
                other = inner(indices, False) if self.grows(0.4) else number("1/2")
                subject = (sign, subject, other)
            return (kind, subject)
        events = [self.event(indices) for _ in range(self.random.choice([0, 0, 1, 1, 1, 2]))]
        if kind == "BayesFactor":
            events = events or [self.event(indices)]
        bare = self.random.sample(list(self.variables), min(2, len(self.variables)))
        bare = bare[: self.random.choice([0, 1, 1, 1, 2]) * may_be_bare]
        bare = [("variable", name) for name in bare if not is_whole or name.isalpha()]
        given = (tuple(events[: 2 - len(bare)]), tuple(bare))
        count = 2 if kind in ("Odds", "BayesFactor", "Cov") else 1
        subject = self.event if kind in ("P", "Density", "Odds", "BayesFactor") else self.quantity
        subjects = [subject(indices) for _ in range(count)]
        if kind in ("Quantile", "Interval"):
            subjects.append(number(self.random.choice(["1/10", "1/4", "1/2", "4/5"])))
        return (kind, *subjects, given)

    def fixed_question(self, indices, may_be_bare):
        while (found := self.asked(indices, may_be_bare=may_be_bare))[0] in VARYING:
            pass
        return found

    def shifted_question(self, indices, may_be_bare):
        penalty = ("/", ("name", "j"), number(self.random.choice([-3, 2, 10])))
        return ("-", self.fixed_question(indices, may_be_bare), penalty)

    def leaf(self, indices, is_random):
        names = [*indices, *["j"] * self.has_symbol]
        kind = self.choose({"variable": 5 * is_random, "number": 1, "name": len(names)})
        if kind == "variable" and self.numbers:
            return ("variable", self.random.choice(self.numbers))
        if kind == "variable":
            return ("indicator", self.value_of_a_variable())
        if kind == "name":
            return ("name", self.random.choice(names))
        return number(self.random.choice([0, 1, 2, 3, -1, "1/2", "3/2"]))

    def quantity(self, indices, *, is_random=True):
        if not self.grows(0.6 if is_random else 1):
            return self.leaf(indices, is_random)

        def part():
            return self.quantity(indices, is_random=is_random)

        kind = self.choose(QUANTITIES)
        match kind:
            case "question":
                return self.asked(indices, may_be_bare=is_random)
            case "over":
                return self.over(["sum", "sum", "prod", "min", "max"], indices, is_random)
            case "if":
                return (kind, self.event(indices, is_random=is_random), part(), part())
            case "indicator":
                return (kind, self.event(indices, is_random=is_random))
            case "^":
                return (kind, part(), number(self.random.choice([2, 2, 2, 3, -1])))
            case "mod":
                return (kind, part(), number(self.random.choice([2, 3])))
            case "factorial" | "binomial":
                count = ("min", ("floor", ("abs", part())), number(6))
                return (kind, count) if kind == "factorial" else (kind, count, number(2))
            case "exp":
                return (kind, ("min", ("abs", part()), number(3)))
            case "log":
                return (kind, ("+", number(1), ("abs", part())))
            case "neg" | "abs" | "floor" | "ceil" | "sqrt":
                return (kind, part())
        return (kind, part(), part())

    def over(self, reductions, indices, is_random):
        """Its index may be the model's own symbol, or hide an outer index."""
        index = self.random.choice(["k", "k", "u", *["j"] * self.has_symbol])
        low = self.random.randint(index == "j", 2)
        reduction = self.random.choice(reductions)
        make = self.event if reduction in ("all", "any") else self.quantity
        return (
            "over",
            reduction,
            index,
            low,
            low + 1,
            make((*indices, index), is_random=is_random),
        )

    def value_of_a_variable(self):
        name = self.random.choice(list(self.variables))
        value = self.random.choice(self.seen[name])
        is_label = isinstance(value, str)
        sign = self.random.choice(["=", "=", "!=", *([] if is_label else RELATIONS)])
        if self.has_symbol and not is_label and self.random.random() < 0.2:
            return (sign, ("variable", name), ("name", "j"))
        return (sign, ("variable", name), ("label", value) if is_label else number(value))

    def event(self, indices, *, is_random=True):
        if is_random and not self.grows(0.55):
            return self.value_of_a_variable()
        kind = self.choose(EVENTS)
        if kind == "relation" or self.room <= 0:
            sides = [self.quantity(indices, is_random=is_random) for _ in "ab"]
            return (self.random.choice(list(RELATIONS)), *sides)
        self.room -= not is_random
        if kind == "member":
            members = map(number, self.random.sample([0, 1, 2, 3, "1/2"], 2))
            return ("in", self.quantity(indices, is_random=is_random), *members)
        if kind == "over":
            return self.over(["all", "any"], indices, is_random)
        return (
            kind,
            *(self.event(indices, is_random=is_random) for _ in range(2 - (kind == "not"))),
        )

    def points(self, formula):
        """The strict and the loose answer, at each value of the symbol and the bare variables."""
        meanings = [Meaning(self.worlds, self.variables, is_strict=each) for each in (True, False)]
        bare, found = [name for _, name in outermost_bare(formula)], {}
        for j, worlds in self.worlds.items():
            for world, _ in worlds:
                at = (("j", j), *((name, self.variables[name].of(world)) for name in bare))
                if at not in found:
                    found[at] = [
                        exact.outcome(lambda m=m, j=j, w=world: m.whole(formula, {"j": j}, w))
                        for m in meanings
                    ]
        return found

    def agree(self, model, formula, spell):
        """The model gives the answer wherever there is one, and says where there is none."""
        try:
            points = self.points(formula)
        except Infinite:
            return
        try:
            result = model.ask(question := spell(formula))
        except InputError as error:
            if any(strict is Undefined for strict, _ in points.values()):
                return
            if re.search(DECIDED_BY_SYMPY, error.cause):
                raise Unsupported(error.cause) from None
            raise
        result.text()
        for at, (_, expected) in points.items():
            if expected is Undefined:
                is_stated = result.report.provisos or not isinstance(question, str)
                assert is_stated, f"{result!r}, with no answer at {at}"
            else:
                found = value_at(result.exact, dict(at))
                assert are_near(found, expected), f"{found}, and not {_short(expected)}, at {at}"


def parts_of(formula):
    yield formula
    for part in formula:
        if isinstance(part, tuple) and part:
            yield from parts_of(part)


def outermost_bare(formula):
    if formula[0] in QUESTIONS:
        return list(formula[-1][1])
    inner = (outermost_bare(part) for part in formula[1:] if isinstance(part, tuple))
    return [variable for each in inner for variable in each]


def value_at(exact, values):
    """A result in Python's own types, once the symbols have their values. A label is a number."""
    if isinstance(exact, dict | sympy.Dict):
        cells = {value_at(key, values): value_at(cell, values) for key, cell in exact.items()}
        return {key: cell for key, cell in cells.items() if cell}
    if isinstance(exact, sympy.FiniteSet):
        return {value_at(member, values) for member in exact.args}
    if isinstance(exact, sympy.Tuple | tuple):
        return [value_at(end, values) for end in exact]
    known = LABELS | {name: LABELS.get(x, x) for name, x in values.items()}
    if unknown := [s.name for s in exact.free_symbols if s.name not in known]:  # a mass function
        masses = {x: value_at(exact, values | {unknown[0]: x}) for x in range(-40, 200)}
        return {x: mass for x, mass in masses.items() if mass}
    put = {s: sympy.Rational(known[s.name]) for s in exact.free_symbols if s.name in known}
    if isinstance(exact, sympy.Piecewise):
        return value_at(next(x for x, test in exact.args if test.subs(put).doit()), values)
    found = exact.subs(put).doit()
    if found in (sympy.true, sympy.false):
        return int(bool(found))
    return inf if found in (sympy.oo, sympy.zoo) else Fraction(str(found.evalf(40, chop=1e-35)))


def are_near(found, expected):
    if isinstance(expected, set) and not isinstance(found, set):
        found = {found}
    if isinstance(expected, dict):
        pairs = [[x for cell in sorted(table.items()) for x in cell] for table in (found, expected)]
        return are_near(*pairs)
    if isinstance(expected, set | list):
        found, expected = (sorted(x) if isinstance(x, set) else x for x in (found, expected))
        return len(found) == len(expected) and all(map(are_near, found, expected))
    if isinstance(found, set | list | dict) or inf in (found, expected):
        return found == expected
    return abs(found - expected) <= Fraction(1, 10**25) * max(1, abs(expected))


def _short(value):
    return float(value) if isinstance(value, Fraction) and value.denominator > 10**9 else value
