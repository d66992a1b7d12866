"""What the kernel is told of a question. All of it is read off the question and the model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import QUESTIONS, TRUE, Range, Term, call, has_question, prob

Read = Any  # a Network, of the richer type that the reader made it


@dataclass(frozen=True)
class Undefined:
    """`part` has no value in the `event`, which therefore must not happen when `given` does."""

    part: Term
    event: Term
    given: Term = TRUE
    is_factor: bool = False  # of a product of answers, where a factor of 0 would hide it

    @property
    def chance(self) -> Term | None:
        """The event's probability; None if it is about symbols and answers alone."""
        is_random = self.event.variables and not has_question(self.event)
        return prob(call("holds", self.event), self.given) if is_random else None


@dataclass(frozen=True)
class InnerQuestion:
    """A question inside another, as `question` in a `network` with a symbol for each argument.

    The arguments are what stands bare after its bar, as Y does in E(E(X | Y)).
    """

    term: Term  # as it stands in the outer question
    network: Network
    question: Term
    arguments: frozenset[str]
    indices: tuple[Range, ...]  # of the sums round it
    varied: frozenset[str]  # the symbols of the optima, roots and limits round it
    given: Term  # what holds wherever its value matters
    observed: frozenset[str]  # the variables after its bar, if the outer one has all its conditions
    in_variables: Callable[[Term], Term]  # a term in the symbols, as one in the model's variables
    put: Callable[[Term], tuple[Term, Term]]  # its value in those, and the outer question with it


@dataclass(frozen=True)
class QuestionReader:
    """How questions are read. A derivation by cases asks new ones, so the kernel is given these."""

    goal: Callable[[Read, Term], Term]  # the term that a derivation of the question starts from
    question: Callable[[Term], Term]  # the question that has this goal
    innermost: Callable[[Read, Term], InnerQuestion | Term]  # or the question, if it has none
    undefined: Callable[[Read, Term, frozenset[Term]], Iterable[Undefined]]
    fact_conditions: Callable[[Read, Term], Iterable[Term]]  # under which the facts can hold
    estimator: Callable[[Any, int], Any] | None = None  # of integrals that the kernel cannot bound


def conditions(term: Term, settled: frozenset[Term] = frozenset()) -> Iterator[Term]:
    """The events that a question takes as given, except inside the `settled` parts."""
    if term in settled:
        return
    if term.head == "BayesFactor":
        yield from term.children[:2]
    elif "given" in QUESTIONS.get(term.head, ()):
        yield term.children[-1]
    else:
        for child in term.children:
            yield from conditions(child, settled)
