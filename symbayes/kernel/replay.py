"""The checker's entry: replay every lemma of a derivation against the model and the question."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from symbayes.kernel import derivation as rules
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.balls.work import tick
from symbayes.kernel.context import Context, require
from symbayes.kernel.derivation import Derivation, Lemma, Step
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules import distributions, probability, repetition
from symbayes.kernel.rules.conditions import provisos
from symbayes.kernel.rules.elimination.eliminate import check_eliminate
from symbayes.kernel.rules.factorisation import check_factorise
from symbayes.kernel.rules.facts.deductions import check_deduction
from symbayes.kernel.rules.inner import exceptions, passed_on
from symbayes.kernel.rules.substitution import (
    check_algebra,
    check_each_value,
    check_expand,
    check_table,
)
from symbayes.kernel.rules.summaries import optima, quantiles
from symbayes.kernel.terms import COMPARISONS, Name, Over, Term, call, head, substitute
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
        context = Context(self.network, lemma.ranges)
        for before, step in lemma.links():
            for used in step.rule.uses:
                self.lemma(used)
            self.step(lemma, step, before, context)
        self.done.add(id(lemma))

    def step(self, lemma: Lemma, step: Step, before: Term, context: Context) -> None:
        tick("checking")
        after = step.after
        require(not _repeats_an_index(after), "an index is used twice")
        match rule := step.rule:
            case rules.Tabulate():
                check_table(rule, before, after, context)
            case rules.EachValue():
                check_each_value(rule, before, after, context)
            case rules.Expand():
                check_expand(before, after)
            case rules.Algebra():
                self.provided(check_algebra(rule, before, after, context))
            case rules.Eliminate():
                check_eliminate(rule, before, after, context)
            case rules.Definition():
                probability.check_definition(before, after, context)
            case rules.Linearity():
                probability.check_linearity(before, after, context)
            case rules.Bayes():
                probability.check_bayes(rule, before, after)
            case rules.ProductRule():
                probability.check_product_rule(rule, before, after)
            case rules.Marginalise():
                if rule.square is not None:
                    self.lemma(rule.square)
                probability.check_marginalise(rule, before, after, context)
            case rules.Factorise():
                if rule.square is not None:
                    self.lemma(rule.square)
                check_factorise(rule, before, after, context)
            case rules.Repeated():
                repetition.check_repeated(before, after, context)
            case rules.Moments():
                repetition.check_moments(before, after, context)
            case rules.Truncate():
                repetition.check_truncate(rule, before, after, context)
            case rules.Peel():
                repetition.check_peel(rule, before, after, context)
            case rules.Induction():
                self.provided(repetition.check_induction(rule, before, after, context))
            case rules.Improper():
                probability.check_improper(before, after, context)
            case rules.PointMass():
                is_main = lemma is self.derivation.main
                probability.check_point_mass(lemma.goal, before, after, context, is_main=is_main)
            case rules.Recognise():
                distributions.check_recognise(rule, before, after, context)
            case rules.Named():
                distributions.check_named(rule, before, after, context)
            case rules.Invert():
                quantiles.check_quantile(rule, before, after, context)
            case rules.Narrowest():
                quantiles.check_narrowest(rule, before, after, context)
            case rules.Optimise():
                optima.check_optimum(rule, before, after, context)
            case rules.Solve():
                optima.check_solve(rule, before, after, context)
            case rules.Limit():
                optima.check_limit(rule, before, after, context)
            case rules.ByCases():
                self.cases(rule, before, after, is_main=lemma is self.derivation.main)
            case rules.Deduction():
                self.provided(check_deduction(rule, before, after, context))
            case _:
                require(False, "the rule is not known")

    def cases(self, rule: rules.ByCases, before: Term, after: Term, *, is_main: bool) -> None:
        tests = [condition for condition, _ in rule.cases]
        kinds, left = tuple(map(head, tests)), tests[0].children[0]
        is_whole = is_main and before == self.derivation.main.goal
        if set(kinds) == {"eq"}:
            domain = self.network.symbols.get(left.name if isinstance(left, Name) else "")
            require(domain is not None and domain.values is not None, "the values are not few")
            assert domain is not None
            shown = [constant(c.children[1]) for c in tests if c.children[0] == left]
            left_out = [value for value in domain.values or () if value not in shown]
            require(len(shown) == len(tests) and (is_whole or not left_out), "a value is left out")
            if len(left_out) == 1:
                self.provided([call("ne", left, as_term(left_out[0]))])
            elif left_out:
                self.provided([call("in", left, call("set", *map(as_term, shown)))])
        elif len(tests) == 1:
            require(is_whole and kinds[0] in COMPARISONS, "a case is left out")
            self.provided(tests)
        else:
            is_opposite = kinds in (("gt", "le"), ("lt", "ge"))
            require(is_opposite and len({c.children for c in tests}) == 1, "a case is left out")
        for condition, derivation in rule.cases:
            inner, known = self.network.meeting(condition)
            report = check(derivation, inner, substitute(reopened(before), known))
            self.provided(
                call("or", call("ne", *condition.children), proviso)
                if known and is_whole and not has_question(proviso)
                else proviso
                for proviso in report.provisos
            )
            context = Context(inner, derivation.main.ranges)
            claimed = folded_choice(substitute(after, known), context)
            require(context.same(claimed, derivation.main.value), "a case is wrong")
        self.by_cases.add(before)


def _repeats_an_index(term: Term) -> bool:
    if isinstance(term, Over) and len(dict(term.ranges)) < len(term.ranges):
        return True
    return any(_repeats_an_index(child) for child in term.children if Over in child.kinds)


def folded_choice(term: Term, context: Context) -> Term:
    """The branch that applies, of a result whose branches may be labels or sets."""
    while head(term) == "if" and not context.listed(term.children[0]):
        truth = settle(context.network.written.expression(term.children[0]), context.assumed)
        if not truth.is_Integer:
            break
        term = term.children[1 if truth else 2]
    return term
