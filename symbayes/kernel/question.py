"""What the kernel is told of a question. All of it is read off the question and the model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import Range, Term

Read = Any  # a Network, of the richer type that the reader made it


@dataclass(frozen=True)
class Presuppositions:
    """What a question takes for granted."""

    conditions: tuple[Term, ...]  # the events after its bars, which have to be possible
    # Where a part has no value: a probability that has to be 0, or an event about symbols and
    # answers that has to be false.
    undefined: tuple[Term, ...]
    of_factors: frozenset[Term]  # those events, that are of factors in a product of answers
    provisos: tuple[Term, ...]  # under which the stated facts can hold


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
    presuppositions: Callable[[Read, Term, frozenset[Term]], Presuppositions]  # outside those parts
    may_lack_value: Callable[[Read, Term], bool]  # whether a goal has any presupposition
