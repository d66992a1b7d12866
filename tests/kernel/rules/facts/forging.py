"""Models of facts, and their steps, for the tests that the kernel rejects false ones."""

from functools import cache

from symbayes import Model
from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.replay import check_step
from symbayes.kernel.rules.facts.deductions import Rearranged
from symbayes.kernel.rules.facts.instances import Instance
from symbayes.kernel.terms import call
from symbayes.language.notation.parse import Origin, parse_expression, parse_model

UNIONS = "P(A or B) = 0.7; P(A or not B) = 0.9"
TWO_ROOTS = "independent A, B; P(A, B) = 1/6; P(not A, not B) = 1/3"


class Facts:
    """A model whose facts have not been examined, so that they may contradict each other."""

    def __init__(self, lines):
        self.model = Model(*parse_model(lines.replace("; ", "\n")))
        self.network = self.model._base

    def term(self, source):
        term = parse_expression(source, Origin("<test>"))
        return self.model._scope.question(term, introduce=True)

    def instance(self, kind, source):
        return Instance(kind, self.term(source))

    def given(self, source):
        """The lemma that quotes a fact."""
        goal, value = self.term(source).children
        return Lemma(
            goal, (Step(Rearranged((), Instance("fact", call("eq", goal, value))), value),)
        )

    def check(self, before, rule, after):
        return check_step(self.term(before), Step(rule, self.term(after)), self.network)


@cache
def answer(lines, question):
    return Model.parse(lines.replace("; ", "\n")).ask(question)


def steps_of(lines, question, kind):
    """The model, and each step by that kind of rule with the term before it."""
    result = answer(lines, question)
    links = (link for lemma in result.derivation.lemmas() for link in lemma.links())
    found = [(before, step) for before, step in links if type(step.rule) is kind]
    assert found
    return result.network, found
