"""The kernel's entry: the verdict on one step, and the replay of a whole derivation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from symbayes.kernel.balls.signs import Estimates, estimating
from symbayes.kernel.clock import tick
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Lemma, Step
from symbayes.kernel.errors import Rejected, Unsupported, reject, require
from symbayes.kernel.inner import exceptions, passed_on
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.network import Network
from symbayes.kernel.presuppositions import presupposed
from symbayes.kernel.question import InnerQuestion, QuestionReader
from symbayes.kernel.rules.improper import check_constants_cancel
from symbayes.kernel.terms import COMPARISONS, Over, Range, Term, has_question

Ranges = tuple[Range, ...]
Reads = QuestionReader | None  # only a step that cites a whole derivation needs one
# For each model, the steps of its lemmas that have passed, with the conditions that they gave.
_Passed = WeakKeyDictionary[Lemma, dict[tuple[int, bool], tuple[Term, ...]]]
_passed: WeakKeyDictionary[Network, _Passed] = WeakKeyDictionary()


@dataclass
class Report:
    """The conditions on the symbols under which alone the derivation holds.

    If it `rests_on_quadrature`, the kernel took an estimator's word for some integral's size.
    """

    provisos: list[Term] = field(default_factory=list)
    rests_on_quadrature: bool = False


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
    with estimating(reader.estimator) as estimates:
        provisos = _check_question(reader, estimates, derivation, network, question)
    return Report(provisos, estimates.was_used)


def verdict(
    before: Term, step: Step, network: Network, ranges: Ranges = (), reader: Reads = None
) -> StepVerdict:
    """Whether `before` equals the step's term, by its rule, for all values in the ranges."""
    try:
        return StepVerdict(True, provisos=tuple(check_step(before, step, network, ranges, reader)))
    except Rejected as error:
        return StepVerdict(False, error.reason)
    except Unsupported as error:
        return StepVerdict(None, error.cause)


def check_step(
    before: Term, step: Step, network: Network, ranges: Ranges = (), reader: Reads = None
) -> list[Term]:
    """Raises Rejected unless the step holds. Gives the conditions on which it does."""
    with estimating(None) as estimates:
        return _Replay(network, reader, estimates).lemmas([Lemma(before, (step,), ranges)])


def check_lemmas(lemmas: Iterable[Lemma], network: Network) -> None:
    """Raises Rejected unless each holds, with no condition."""
    with estimating(None) as estimates:
        provisos = _Replay(network, None, estimates).lemmas(lemmas := list(lemmas))
    is_plain = not provisos and not any(lemma.ranges for lemma in lemmas)
    require(is_plain, "a lemma holds only on a condition")


def _check_question(
    reader: QuestionReader,
    estimates: Estimates,
    derivation: Derivation,
    network: Network,
    term: Term,
) -> list[Term]:
    """First each inner question, whose value takes its place, and then what is left."""
    require(derivation.asked in (None, term), "it names another question")
    network, provisos = network.for_kernel(), list[Term]()
    for inner in derivation.inner:
        asked = reader.innermost(network, term)
        if not isinstance(asked, InnerQuestion) or asked.term != inner.question:
            reject("the question has no such inner question")
        own = _check_question(reader, estimates, inner.derivation, asked.network, asked.question)
        for shown, chance in exceptions(inner, asked, own, network):
            provisos += _check_question(reader, estimates, shown, network, chance)
        provisos += passed_on(asked, own, network)
        value, term = asked.put(inner.derivation.main.value)
        require(value == inner.value, "that is not the inner question's value")
    if isinstance(plain := reader.innermost(network, term), InnerQuestion):
        reject("an inner question is not worked out")
    are_plain = all(each.head in COMPARISONS and not each.variables for each in derivation.assumed)
    require(are_plain, "what is assumed is not an inequality among symbols")
    replay = _Replay(network.meeting_all(derivation.assumed), reader, estimates, derivation.main)
    provisos += [*derivation.assumed, *_check_answer(derivation, plain, reader, replay)]
    return list(dict.fromkeys(provisos))


def _check_answer(
    derivation: Derivation, question: Term, reader: QuestionReader, replay: _Replay
) -> list[Term]:
    main, network = derivation.main, replay.network
    require(main.goal == reader.goal(network, question), "it starts from another question")
    lemmas = (main, *derivation.evidence, *derivation.safeguards)
    declared = {(name, domain.members) for name, domain in network.symbols.items()}
    is_general = all(declared.issuperset(lemma.ranges) for lemma in lemmas)
    require(is_general, "it holds only for some values of a symbol")
    provisos = replay.lemmas(lemmas)
    require(not has_question(main.value), "it does not reach a value")
    is_spike = WIDTH.name in main.value.names or main.value.has("delta", "observed")
    require(not is_spike, "the value mixes a point mass with a density")
    check_constants_cancel(derivation, network)
    return [*provisos, *presupposed(derivation, network, reader, frozenset(replay.by_cases))]


class _Replay:
    """Checks lemmas in one model, each after those that it rests on."""

    def __init__(
        self, network: Network, reader: Reads, estimates: Estimates, main: Lemma | None = None
    ) -> None:
        self.network = network.for_kernel()
        self.by_cases: set[Term] = set()  # the terms whose cases have shown what they presuppose
        self._reader, self._estimates, self._main = reader, estimates, main
        self._passed = _passed.setdefault(self.network, WeakKeyDictionary())
        self._done: set[Lemma] = set()

    def lemmas(self, lemmas: Iterable[Lemma]) -> list[Term]:
        """Gives the conditions on which they hold. A lemma can only cite older ones."""
        provisos = [p for lemma in lemmas if lemma not in self._done for p in self._lemma(lemma)]
        return list(dict.fromkeys(provisos))

    def _lemma(self, lemma: Lemma) -> Iterator[Term]:
        is_main, passed = lemma is self._main, self._passed.setdefault(lemma, {})
        context = Context(self.network, lemma.ranges, lemma.goal, is_main, self._in_another_model)
        for k, (before, step) in enumerate(lemma.links()):
            yield from self.lemmas(step.rule.rests_on)
            if (provisos := passed.get((k, is_main))) is None:
                provisos = _check_link(before, step, context)
            if not self._estimates.was_used:
                passed[k, is_main] = provisos
            if step.rule.is_by_cases:
                self.by_cases.add(before)
            yield from provisos
        self._done.add(lemma)

    def _in_another_model(self, derivation: Derivation, network: Network, goal: Term) -> list[Term]:
        if (reader := self._reader) is None:
            reject("a whole derivation is cited where no question is being read")
        return _check_question(reader, self._estimates, derivation, network, reader.question(goal))


def _check_link(before: Term, step: Step, context: Context) -> tuple[Term, ...]:
    tick("checking")
    is_ours = type(step.rule).__module__.startswith("symbayes.kernel.rules.")
    require(is_ours, "the rule is not known")
    for binder in _binders(step.after):
        indices = dict(binder.ranges).keys()
        require(len(indices) == len(binder.ranges), "an index is used twice")
        is_hidden = has_question(binder.body) and not indices.isdisjoint(context.model.symbols)
        require(not is_hidden, "an index hides a symbol that the model's lines may use")
    return tuple(step.rule.check(before, step.after, context) or ())


def _binders(term: Term) -> list[Over]:
    inside = [each for child in term.children if child.has(Over) for each in _binders(child)]
    return [term, *inside] if isinstance(term, Over) else inside
