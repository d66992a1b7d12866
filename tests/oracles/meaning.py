"""What a question means, by going through every world of a finite model.

A formula is a tuple: its operator, then its operands. A question's last operand is its condition,
a pair of the events and the quantities that stand bare.
"""

import math
import operator
from fractions import Fraction

import mpmath

from tests.oracles import exact
from tests.oracles.exact import Undefined
from tests.oracles.finite import RELATIONS

NEAR = Fraction(1, 10**50)  # irrational values are kept to 80 digits
OF_A_LAW = ("E", "Var", "SD", "Mode", "Median", "Quantile", "Interval", "Dist")
QUESTIONS = ("P", "Density", "Odds", "BayesFactor", "Cov", *OF_A_LAW)
VARYING = ("Maximum", "Minimum", "Argmax", "Argmin", "Solve", "Least", "Greatest")


class Infinite(Exception):
    """Infinite odds stand inside a formula, which this oracle does not work out."""


def snapped(x):
    """A value that is within rounding of a simple fraction is that fraction."""
    if isinstance(x, Fraction) and x.denominator > 10**60:
        simple = x.limit_denominator(10**20)
        return simple if abs(simple - x) < NEAR else Fraction(round(x * 10**70), 10**70)
    return x


def _real(function):
    def apply(x):
        with mpmath.workdps(80):
            return Fraction(str(function(mpmath.mpf(x.numerator) / x.denominator)))

    return apply


def _sqrt(x):
    if x < 0:
        raise Undefined
    return _real(mpmath.sqrt)(x)


def _defined(operation):
    def apply(*values):
        try:
            return operation(*values)
        except ZeroDivisionError:
            raise Undefined from None

    return apply


def _comparison(relation):
    def apply(a, b):
        if isinstance(a, str) or isinstance(b, str):
            return relation(a, b)
        return relation(a - b if abs(a - b) > NEAR else 0, 0)

    return apply


OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _defined(operator.truediv),
    "^": _defined(lambda x, k: x ** int(k)),
    "mod": _defined(operator.mod),
    "neg": operator.neg,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
    "factorial": lambda n: math.factorial(int(n)),
    "binomial": lambda n, k: math.comb(int(n), int(k)),
    "sqrt": _sqrt,
    "exp": _real(mpmath.exp),
    "log": _real(mpmath.log),
    "not": operator.not_,
    "in": lambda x, *members: any(_comparison(operator.eq)(x, m) for m in members),
    "indicator": int,
    **{sign: _comparison(relation) for sign, relation in RELATIONS.items()},
}
REDUCTIONS = {"sum": sum, "prod": math.prod, "min": min, "max": max, "all": all, "any": any}


class Meaning:
    """`worlds` has the weighted worlds for each value of the symbol j.

    A strict reading works out every part of a formula. The other leaves out what cannot matter.
    """

    def __init__(self, worlds, variables, *, is_strict):
        self.worlds, self.variables, self.is_strict = worlds, variables, is_strict
        self.answers = {}

    def value(self, formula, names, world):
        """A number, a label or a truth, where one is needed."""
        found = self.whole(formula, names, world)
        if isinstance(found, set) and len(found) == 1:
            (found,) = found
        if found == math.inf and not self.is_strict:
            raise Infinite
        if isinstance(found, set) or found == math.inf:
            raise Undefined
        return found if isinstance(found, str) else snapped(Fraction(found))

    def whole(self, formula, names, world):
        kind, *operands = formula
        match kind:
            case "number" | "label":
                return operands[0]
            case "name":
                return names[operands[0]]
            case "variable":
                return self.variables[operands[0]].of(world)
            case "over":
                reduction, index, low, high, body = operands
                each = range(low, high + 1)
                items = [self.value(body, names | {index: k}, world) for k in each]
                return REDUCTIONS[reduction](items)
            case "if" | "and" | "or":
                return self.choice(kind, operands, names, world)
        if kind in QUESTIONS:
            return self.remembered(formula, names, world)
        if kind in VARYING:
            each = {j: self.attempt(operands[0], names | {"j": j}, world) for j in self.worlds}
            return _best(kind, {j: x for j, x in each.items() if x is not Undefined})
        if kind == "*" and not self.is_strict:
            guards = [part for part in operands if part[0] in ("indicator", "variable")]
            if any(self.attempt(guard, names, world) == 0 for guard in guards):
                return 0
        return OPERATIONS[kind](*(self.value(part, names, world) for part in operands))

    def attempt(self, formula, names, world):
        try:
            return self.value(formula, names, world)
        except Undefined:
            if self.is_strict:
                raise
            return Undefined

    def choice(self, kind, operands, names, world):
        values = [self.attempt(part, names, world) for part in operands]
        if kind == "if":
            values = values[:1] if values[0] is Undefined else [values[1 if values[0] else 2]]
        elif (decisive := int(kind == "or")) in values:
            return decisive
        if Undefined in values:
            raise Undefined
        return values[0] if kind == "if" else int(kind == "and")

    def remembered(self, question, names, world):
        """A question takes nothing from the world outside it but the values of its bare parts."""
        events, bare = question[-1]
        values = [self.value(part, names, world) for part in bare]
        key = (id(question), tuple(names.items()), tuple(values))
        if key not in self.answers:
            constants = (("label" if isinstance(x, str) else "number", x) for x in values)
            given = ("and", *events, *(("=", a, b) for a, b in zip(bare, constants, strict=True)))
            self.answers[key] = exact.outcome(lambda: self.answer(question, given, names))
        if self.answers[key] is Undefined:
            raise Undefined
        return self.answers[key]

    def answer(self, question, given, names):
        kind, *subjects, _ = question

        def law(formula, condition=given):
            worlds = self.worlds[names["j"]]
            kept = ((w, p) for w, p in worlds if self.value(condition, names, w))
            return exact.normalised((self.value(formula, names, w), p) for w, p in kept)

        def mean(formula, condition=given):
            return snapped(exact.mean(law(formula, condition)))

        match kind:
            case "P" | "Density" | "E":
                return mean(subjects[0])
            case "Odds":
                return exact.ratio(*map(mean, subjects))
            case "BayesFactor":
                return exact.ratio(*(mean(given, hypothesis) for hypothesis in subjects))
            case "Cov":
                return mean(("*", *subjects)) - mean(subjects[0]) * mean(subjects[1])
        masses = law(subjects[0])
        match kind:
            case "Var":
                return exact.variance(masses)
            case "SD":
                return _sqrt(snapped(Fraction(exact.variance(masses))))
            case "Mode":
                return exact.modes(masses)
            case "Median" | "Quantile":
                return exact.quantile(masses, subjects[1][1] if subjects[1:] else Fraction(1, 2))
            case "Interval":
                tails = ((1 + side * subjects[1][1]) / 2 for side in (-1, 1))
                return [exact.quantile(masses, tail) for tail in tails]
        return masses


def _best(kind, values):
    if not values:
        raise Undefined
    if kind in ("Solve", "Least", "Greatest"):
        found = {j for j, holds in values.items() if holds}
        if not found:
            raise Undefined
        return found if kind == "Solve" else (min if kind == "Least" else max)(found)
    best = (max if kind in ("Maximum", "Argmax") else min)(values.values())
    return best if kind[0] == "M" else {j for j, x in values.items() if abs(x - best) < NEAR}
