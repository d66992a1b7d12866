"""The checker's entry: replay every lemma of a derivation against the model and the question."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from symbayes.kernel.balls.work import tick
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Lemma, Step
from symbayes.kernel.errors import require
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.conditions import provisos
from symbayes.kernel.rules.inner import exceptions, passed_on
from symbayes.kernel.terms import COMPARISONS, Over, Range, Term, head
from symbayes.language.questions.arguments import Function
from symbayes.language.questions.inner import function_at, next_site, value_at, written_out
from symbayes.language.questions.opening import opening, reopened
from symbayes.language.resolution.vocabulary import has_question


@dataclass
class Report:
    """The conditions on the symbols under which alone the derivation holds."""

    provisos: list[Term] = field(default_factory=list)


def check(derivation: Derivation, network: Network, question: Term) -> Report:
    """Raises Rejected unless the derivation leads from this question to its value."""
    report = Report()
    _Replay(network, derivation, report).run(question)
    return report


def _provisos(derivation: Derivation, network: Network, goal: Term) -> list[Term]:
    return check(derivation, network, reopened(goal)).provisos


def check_step(
    before: Term, step: Step, network: Network, ranges: tuple[Range, ...] = ()
) -> list[Term]:
    """Raises Rejected unless the step holds. Gives the conditions on which it does."""
    lemma = Lemma(before, (step,), ranges)
    replay = _Replay(network, Derivation(lemma), Report())
    replay.lemma(lemma)
    return replay.report.provisos


def check_lemmas(lemmas: Iterable[Lemma], network: Network) -> None:
    """Raises Rejected unless each holds, with no condition."""
    for lemma in lemmas:
        replay = _Replay(network, Derivation(lemma), Report())
        replay.lemma(lemma)
        require(not lemma.ranges and replay.report == Report(), "a lemma has conditions")


class _Replay:
    def __init__(self, network: Network, derivation: Derivation, report: Report) -> None:
        self.network, self.derivation, self.report = network, derivation, report
        self.done: set[int] = set()
        self.by_cases: set[Term] = set()

    def run(self, question: Term) -> None:
        main = self.derivation.main
        require(self.derivation.asked in (None, question), "it names another question")
        plain, assumed = self.from_inside(question), self.derivation.assumed
        are_plain = all(head(each) in COMPARISONS and not each.variables for each in assumed)
        require(are_plain, "what is assumed is not an inequality among symbols")
        self.network = self.network.meeting_all(assumed)
        self.provided(assumed)
        require(main.goal == opening(self.network, plain), "it starts from another question")
        declared = {(name, domain.members) for name, domain in self.network.symbols.items()}
        for lemma in (main, *self.derivation.evidence, *self.derivation.safeguards):
            require(set(lemma.ranges) <= declared, "it holds only for some values of a symbol")
            self.lemma(lemma)
        unknown = {WIDTH.name, *self.network.constants.values()}
        require(main.value.names.isdisjoint(unknown), "the value holds an arbitrary constant")
        require(not has_question(main.value), "it does not reach a value")
        self.provided(provisos(self.derivation, self.network, frozenset(self.by_cases)))

    def from_inside(self, question: Term) -> Term:
        """The question, with the value of each inner one in its place."""
        network = self.network
        replayed: dict[Hashable, tuple[Function, Report]] = {}
        for inner in self.derivation.inner:
            site = next_site(network, written_out(network, question))
            require(site is not None and site.question == inner.question, "no such inner question")
            assert site is not None
            if (key := (inner.derivation, site.question, site.indices)) not in replayed:
                function = function_at(network, site)
                report = check(inner.derivation, function.network, function.question)
                replayed[key] = function, report
            function, report = replayed[key]
            for derivation, chance in exceptions(inner, site, function, report.provisos, network):
                _Replay(network, derivation, self.report).run(chance)
            self.provided(passed_on(site, function, report.provisos, network))
            value = value_at(site, function, inner.derivation.main.value)
            require(value == inner.value, "that is not the inner question's value")
            question = site.put(value)
        question = written_out(network, question)
        require(next_site(network, question) is None, "an inner question is not worked out")
        return question

    def provided(self, found: Iterable[Term]) -> None:
        self.report.provisos = list(dict.fromkeys([*self.report.provisos, *found]))

    def lemma(self, lemma: Lemma) -> None:
        """Lemmas are frozen and can only name older ones, so there is no cycle."""
        if id(lemma) in self.done:
            return
        context = Context(
            self.network, lemma.ranges, lemma.goal, lemma is self.derivation.main, _provisos
        )
        for before, step in lemma.links():
            for used in step.rule.rests_on:
                self.lemma(used)
            self.step(lemma, step, before, context)
        self.done.add(id(lemma))

    def step(self, lemma: Lemma, step: Step, before: Term, context: Context) -> None:
        tick("checking")
        after = step.after
        require(not _repeats_an_index(after), "an index is used twice")
        is_ours = type(step.rule).__module__.startswith("symbayes.kernel.rules.")
        require(is_ours, "the rule is not known")
        self.provided(step.rule.check(before, after, context) or ())
        if step.rule.is_by_cases:
            self.by_cases.add(before)


def _repeats_an_index(term: Term) -> bool:
    if isinstance(term, Over) and len(dict(term.ranges)) < len(term.ranges):
        return True
    return any(_repeats_an_index(child) for child in term.children if Over in child.kinds)
