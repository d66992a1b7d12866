"""The mistakes that fit a wrong answer. What each comes to is worked out once for a reference."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

from symbayes.core.terms import (
    QUESTIONS,
    TRUE,
    ZERO,
    Name,
    Term,
    call,
    head,
    replace,
    substitute,
    walk,
)
from symbayes.grade import slips
from symbayes.grade.alterations import FAILURES, Alteration, finders, solved
from symbayes.grade.compare import compare, is_law
from symbayes.grade.equality import size
from symbayes.grade.match import Match
from symbayes.grade.pointers import step_on
from symbayes.grade.reference import Reference
from symbayes.grade.rounding import Numeral, as_numeral, is_within
from symbayes.grade.sizes import Size, apart
from symbayes.grade.slips import Slip
from symbayes.model import laws
from symbayes.model.network import Network
from symbayes.notation.typed import Shape
from symbayes.numeric import time_limit

T = TypeVar("T")
SECONDS = 1.5  # of processor time, for deriving all the alterations of one part
_MATCH_SECONDS = 0.5  # for comparing one answer with what they come to


@dataclass(frozen=True)
class Mistake:
    code: str
    said: str
    step: str  # the step of the derivation to read, or nothing


def sentences(mistakes: tuple[Mistake, ...]) -> str:
    if not mistakes:
        return ""
    first, *others = mistakes
    said = [f"You computed {first.said}.", *(f"It is also {other.said}." for other in others)]
    steps = list(dict.fromkeys(mistake.step for mistake in mistakes if mistake.step))
    return " ".join([*said, f"In the solution, read {'; and '.join(steps)}."] if steps else said)


class Diagnosis:
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self._steps: dict[str, str] = {}

    def of(self, claim: Term, *, is_typed: bool = True) -> tuple[Mistake, ...]:
        """Every mistake that gives the claim, exactly or rounded; one for each code."""
        found: dict[str, Mistake] = {}
        candidates = self.candidates
        if not claim.names and (mine := size(claim)) and mine.ball is not None:
            is_far = partial(_is_far, mine, as_numeral(claim))
            candidates = tuple(slip for slip in candidates if not is_far(slip.value))
        with time_limit(_MATCH_SECONDS):
            for slip in candidates:
                with suppress(*FAILURES):
                    if slip.code not in found and self._fits(claim, slip, is_typed):
                        found[slip.code] = Mistake(slip.code, slip.said, self._step(slip.topic))
            with suppress(*FAILURES):
                if self._is_proportional(claim, is_typed):
                    said = "the right proportions, without scaling them to a total probability of 1"
                    mistake = Mistake("not-normalised", said, self._step("evidence"))
                    found.setdefault(mistake.code, mistake)
        return tuple(found.values())

    def _fits(self, claim: Term, slip: Slip, is_typed: bool) -> bool:
        return self.reference.match(claim, slip.value, is_typed=is_typed).holds

    @cached_property
    def candidates(self) -> tuple[Slip, ...]:
        found: dict[tuple[str, Term], Slip] = {}
        for source in (self._derived(), slips.of_value(self.reference)):
            with suppress(*FAILURES):
                for slip in source:
                    found.setdefault((slip.code, slip.value), slip)
        return tuple(found.values())

    def _derived(self) -> Iterator[Slip]:
        """Each question in the goal is altered in turn, until the time is up."""
        reference, end = self.reference, time.thread_time() + SECONDS
        asked = [
            t for t in dict.fromkeys(walk(reference.goal)) if "given" in QUESTIONS.get(head(t), ())
        ]

        def in_time(work: Callable[[], Iterable[T]]) -> list[T]:
            found: list[T] = []
            if (left := end - time.thread_time()) > 0:
                with suppress(*FAILURES), time_limit(left):
                    found.extend(work())
            return found

        for question in asked[:2]:
            for finder in finders(reference.network, question):
                for altered in in_time(finder):
                    yield from in_time(partial(self._outcome, question, altered))

    def _outcome(self, question: Term, altered: Alteration) -> Iterator[Slip]:
        reference = self.reference
        network = Network(altered.statements) if altered.statements else reference.network
        found = solved(network, replace(reference.goal, {question: altered.question}))
        if found != reference.value and found.names <= reference.context.names:
            yield Slip(altered.code, altered.said, altered.topic, found)

    def _is_proportional(self, claim: Term, is_typed: bool) -> bool:
        """Whether a claimed distribution is a constant multiple of the right one."""
        reference, right = self.reference, self.reference.value
        if head(claim) == head(right) == "table":
            total = call("add", *(pair.children[1] for pair in claim.children))
            cells = (call("pair", p.children[0], p.children[1] / total) for p in claim.children)
            return reference.match(call("table", *cells), is_typed=is_typed) >= Match.AGREES
        name = reference.variable
        if reference.shape is not Shape.DENSITY or name is None or name not in claim.names:
            return False
        members = laws.support(right) if is_law(right) else dict(reference.ranges)[name]
        if laws.is_set(members) and head(members) in ("[]", "[)"):
            members = call("()", *members.children)
        if is_law(right):
            right = laws.mass(right, (), [Name(name)], lambda *_: TRUE)
        other = {name: Name(name + "'")}
        left, crossed = (a * substitute(b, other) for a, b in ((claim, right), (right, claim)))
        ranges = [
            *(r for r in reference.ranges if r[0] != name),
            (name, members),
            (name + "'", members),
        ]
        network = reference.network
        is_zero = compare(claim, ZERO, network, ranges, is_typed=is_typed) is not Match.DIFFERENT
        return not is_zero and compare(left, crossed, network, ranges, is_typed=is_typed).holds

    def _step(self, topic: str) -> str:
        if topic not in self._steps:
            derivation = self.reference.derivation
            self._steps[topic] = step_on(derivation, topic) if derivation and topic else ""
        return self._steps[topic]


def _is_far(claim: Size, numeral: Numeral | None, other: Term) -> bool:
    """A quick test that rules out most candidates for a number."""
    theirs = None if other.names else size(other)
    if theirs is None or not apart(claim, theirs):
        return False
    return numeral is None or is_within(numeral, other, numeral.slack) is False
