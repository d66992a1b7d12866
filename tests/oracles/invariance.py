"""Tests that need no oracle: one problem, put in two ways, has one answer."""

import re
from dataclasses import dataclass, field, replace
from math import isclose, isinf

import sympy

from symbayes import InputError, Model, Unsupported
from tests.oracles.stories import question

# Names that symbayes also uses: for an index, a total, a table, a root or a constant.
NAMES = ["t", "x", "n", "i", "pi", "k", "s", "z", "u", "e", "m", "b", "g1", "S", "M", "epsilon"]
TRIALS = 4000


@dataclass(frozen=True)
class Problem:
    text: str
    question: str
    values: dict = field(default_factory=dict)

    def result(self):
        return Model.parse(self.text).ask(
            self.question, {n: str(x) for n, x in self.values.items()}
        )

    def answer(self):
        """Its digits, or None if it is said to have no answer."""
        try:
            return float(self.result().evalf(12))
        except InputError:
            return None


def _words(text, names):
    return re.sub(r"\b[A-Za-z]\w*\b(?!\()", lambda word: names.get(word[0], word[0]), text)


def renamed(problem, story):
    """Every name is changed. An index may then hide a name that its line does not use."""
    declared = re.findall(r"^(?:symbol )?(\w+)", problem.text, re.MULTILINE)
    names = dict(zip([*declared, "i"], story.random.sample(NAMES, len(declared) + 1), strict=True))

    def line(text):
        unused = [names[name] for name in declared if not re.search(rf"\b{name}\b", text)]
        return _words(text, names | {"i": story.random.choice([names["i"], *unused])})

    lines = "\n".join(map(line, problem.text.splitlines()))
    values = {names[name]: x for name, x in problem.values.items()}
    return Problem(lines, _words(problem.question, names), values).answer()


def reordered(problem, story):
    lines = problem.text.splitlines()
    return replace(problem, text="\n".join(lines[::-1])).answer()


def itemised(problem, story):
    """A plate, as a line for each of its items."""

    def items(plate):
        return "\n".join(f"{plate[1]}_{k} ~ {plate[2]}" for k in (1, 2))

    text = re.sub(r"(\w)\[i\] ~ (.*) for i in \{1..2\}", items, problem.text)
    asked = re.sub(r"sum\((\w)\)", r"(\1_1 + \1_2)", problem.question)
    return Problem(text, re.sub(r"(\w)\[(\d)\]", r"\1_\2", asked), problem.values).answer()


def by_definition(problem, story, kind, subject, given):
    mean = question("E", subject, given)
    tower = question("E", subject, ", ".join(filter(None, [given, f"each {story.variable()}"])))
    spellings = {
        "P": [mean, "1 - " + question("P", f"not ({subject})", given)],
        "E": [question("E", tower, given), "-" + question("E", f"-({subject})", given)],
        "Var": [
            question("E", f"({subject} - {mean})^2", given),
            question("Cov", f"{subject}, {subject}", given),
            f"{question('E', 'Var' + tower[1:], given)} + {question('Var', tower, given)}",
        ],
        "Median": [question("Quantile", f"{subject}, 50%", given)],
    }
    return replace(problem, question=story.random.choice(spellings[kind])).answer()


def set_afterwards(problem, story):
    """The symbol's value is put into the formula, and not into the model."""
    try:
        result = replace(problem, values={}).result()
    except InputError:
        return None
    if result.report.provisos or not result.closed_form:
        raise Unsupported("the formula has conditions, or no closed form")
    known = {s: sympy.Rational(problem.values[s.name]) for s in result.exact.free_symbols}
    return float(result.exact.subs(known).doit().evalf(15))


def agree(story):
    """A random question about the story, and a test that puts it in a second way."""
    kind, subject, given = story.parts(depth=1)
    problem = Problem(story.text, question(kind, subject, given), story.values)
    ways = [renamed, renamed, reordered, by_definition, by_definition, None]
    ways += [set_afterwards] * 3 * bool(story.values) + [itemised] * 2 * ("[i]" in story.text)
    way = story.random.choice(ways)

    def test(_):
        if way is None:
            return _agrees_with_simulation(problem)
        first = problem.answer()
        second = way(problem, story, *[kind, subject, given] * (way is by_definition))
        if way is by_definition and (first is None or isinf(first)):
            return None  # its parts may have values, or fail to, in other ways
        is_near = None not in (first, second) and isclose(
            first, second, rel_tol=1e-9, abs_tol=1e-12
        )
        assert first == second or is_near, f"{first}, but {second} when {way.__name__}"
        return None

    return problem.question, test


def _agrees_with_simulation(problem):
    if (exact := problem.answer()) is not None and not isinf(exact):
        estimate = problem.result().simulate(TRIALS)
        gap = abs(estimate.value - exact)
        assert gap <= 6 * estimate.standard_error + 1e-9, f"{exact}, but simulated as {estimate}"
