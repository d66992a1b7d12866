"""The kernel's entry: the verdict on one step, and the replay of a whole derivation."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

from symbayes.kernel.clock import tick
from symbayes.kernel.context import Context, no_replay
from symbayes.kernel.derivation import Derivation, Inner, Lemma, Step
from symbayes.kernel.errors import Rejected, Unsupported, reject, require
from symbayes.kernel.inner import exceptions, passed_on
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.network import Network
from symbayes.kernel.presuppositions import presupposed
from symbayes.kernel.question import InnerQuestion, QuestionReader
from symbayes.kernel.rules.improper import check_constants_cancel
from symbayes.kernel.terms import COMPARISONS, ZERO, Over, Range, Term, has_question

# For each model, the steps of its lemmas that have passed, with the conditions that they gave.
_Passed = WeakKeyDictionary[Lemma, dict[tuple[int, bool], tuple[Term, ...]]]
_passed: WeakKeyDictionary[Network, _Passed] = WeakKeyDictionary()


@dataclass
class Report:
    """The conditions on the symbols under which alone the derivation holds."""

    provisos: list[Term] = field(default_factory=list)


@dataclass(frozen=True)
class StepVerdict:
    """`holds` is None if the step is past what the kernel can decide."""

    holds: bool | None
    reason: str = ""
    provisos: tuple[Term, ...] = ()


def check(
    derivation: Derivation, network: Network, question: Term, reader: QuestionReader
) -> Report:
    """Raises Rejected unless the derivation leads from this question to its value."""
    require(derivation.asked in (None, question), "it names another question")
    network, provisos = network.for_kernel(), list[Term]()
    for inner in derivation.inner:
        question = _with_inner(inner, network, question, reader, provisos)
    plain = reader.innermost(network, question)
    if isinstance(plain, InnerQuestion):
        reject("an inner question is not worked out")
    are_plain = all(each.head in COMPARISONS and not each.variables for each in derivation.assumed)
    require(are_plain, "what is assumed is not an inequality among symbols")
    provisos += derivation.assumed
    provisos += _check_plain(derivation, network.meeting_all(derivation.assumed), plain, reader)
    return Report(list(dict.fromkeys(provisos)))


def verdict(
    before: Term,
    step: Step,
    network: Network,
    ranges: tuple[Range, ...] = (),
    reader: QuestionReader | None = None,
) -> StepVerdict:
    """Whether `before` equals the step's term, by its rule, for all values in the ranges."""
    try:
        provisos = check_step(before, step, network, ranges, reader)
    except Rejected as error:
        return StepVerdict(False, error.reason)
    except Unsupported as error:
        return StepVerdict(None, error.cause)
    return StepVerdict(True, provisos=tuple(provisos))


def check_step(
    before: Term,
    step: Step,
    network: Network,
    ranges: tuple[Range, ...] = (),
    reader: QuestionReader | None = None,
) -> list[Term]:
    """Raises Rejected unless the step holds. Gives the conditions on which it does."""
    replay = _Replay(network, reader)
    replay.lemma(Lemma(before, (step,), ranges))
    return list(dict.fromkeys(replay.provisos))


def check_lemmas(lemmas: Iterable[Lemma], network: Network) -> None:
    """Raises Rejected unless each holds, with no condition."""
    replay = _Replay(network, None)
    for lemma in lemmas:
        replay.lemma(lemma)
        require(not lemma.ranges and not replay.provisos, "a lemma holds only on a condition")


def _with_inner(
    inner: Inner, network: Network, outer: Term, reader: QuestionReader, provisos: list[Term]
) -> Term:
    """The outer question, with the value of its innermost one put in. `provisos` grows."""
    asked = reader.innermost(network, outer)
    if not isinstance(asked, InnerQuestion) or asked.term != inner.question:
        reject("the question has no such inner question")
    own = check(inner.derivation, asked.network, asked.question, reader).provisos
    chances = list(exceptions(asked, own, network))
    require(len(chances) <= len(inner.exceptions), "an inner question is not shown to have a value")
    for chance, shown in zip(chances, inner.exceptions, strict=False):
        is_null = Context(network, shown.main.ranges).same(shown.main.value, ZERO)
        require(is_null, "an inner question has no value in an event that can happen")
        provisos += check(shown, network, chance, reader).provisos
    provisos += passed_on(asked, own, network)
    value, question = asked.put(inner.derivation.main.value)
    require(value == inner.value, "that is not the inner question's value")
    return question


def _check_plain(
    derivation: Derivation, network: Network, question: Term, reader: QuestionReader
) -> list[Term]:
    """Of a question that has no inner one. Gives the conditions on which the derivation holds."""
    main, replay = derivation.main, _Replay(network, reader, derivation.main)
    network = replay.network
    require(main.goal == reader.goal(network, question), "it starts from another question")
    declared = {(name, domain.members) for name, domain in network.symbols.items()}
    for lemma in (main, *derivation.evidence, *derivation.safeguards):
        require(set(lemma.ranges) <= declared, "it holds only for some values of a symbol")
        replay.lemma(lemma)
    require(not has_question(main.value), "it does not reach a value")
    is_spike = WIDTH.name in main.value.names or main.value.has("delta", "observed")
    require(not is_spike, "the value mixes a point mass with a density")
    check_constants_cancel(derivation, network)
    return [*replay.provisos, *presupposed(derivation, network, reader, frozenset(replay.by_cases))]


def _check_goal(
    reader: QuestionReader, derivation: Derivation, network: Network, goal: Term
) -> list[Term]:
    return check(derivation, network, reader.question(goal), reader).provisos


class _Replay:
    """Checks lemmas in one model, each after those that it rests on."""

    def __init__(
        self, network: Network, reader: QuestionReader | None, main: Lemma | None = None
    ) -> None:
        self.network, self.main = network.for_kernel(), main
        self.provisos: list[Term] = []
        self.by_cases: set[Term] = set()  # the terms whose cases have shown what they presuppose
        self._replay = partial(_check_goal, reader) if reader else no_replay
        self._passed = _passed.setdefault(self.network, WeakKeyDictionary())
        self._done: set[Lemma] = set()

    def lemma(self, lemma: Lemma) -> None:
        """Lemmas are frozen and can only name older ones, so there is no cycle."""
        if lemma in self._done:
            return
        context = Context(self.network, lemma.ranges, lemma.goal, lemma is self.main, self._replay)
        passed = self._passed.setdefault(lemma, {})
        for k, (before, step) in enumerate(lemma.links()):
            for used in step.rule.rests_on:
                self.lemma(used)
            if (k, context.is_main) not in passed:
                passed[k, context.is_main] = _check_link(before, step, context)
            self.provisos += passed[k, context.is_main]
            if step.rule.is_by_cases:
                self.by_cases.add(before)
        self._done.add(lemma)


def _check_link(before: Term, step: Step, context: Context) -> tuple[Term, ...]:
    tick("checking")
    is_ours = type(step.rule).__module__.startswith("symbayes.kernel.rules.")
    require(is_ours, "the rule is not known")
    require(not _repeats_an_index(step.after), "an index is used twice")
    return tuple(step.rule.check(before, step.after, context) or ())


def _repeats_an_index(term: Term) -> bool:
    if isinstance(term, Over) and len(dict(term.ranges)) < len(term.ranges):
        return True
    return any(_repeats_an_index(child) for child in term.children if Over in child.kinds)
