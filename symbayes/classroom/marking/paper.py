"""What a class was set: its parts, its variants, and the result of each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction

from symbayes.classroom.marking.quiz_text import Numerals, fingerprint, numerals
from symbayes.grading.judge import Judge
from symbayes.kernel.functions import Expr

Variant = int | None  # its number, or None for a problem's own numbers
SEARCHED = 100  # variants, where it is not known how many there were
_REWORDED = 0.85  # the share of a question's letters that must be as they were exported


@dataclass(frozen=True)
class Task:
    """A part to mark. `position` is its place among all the parts of all the problems."""

    name: str
    ask: str
    marks: Fraction
    position: int
    varies: bool = False


@dataclass(frozen=True)
class Asked:
    """An exported question: it has these parts' prompts, with the values of a variant."""

    fingerprint: str
    tasks: tuple[Task, ...]
    variant: Variant
    is_told_by_numerals: bool  # nothing but numerals sets it apart from the other variants


@dataclass(frozen=True)
class Paper:
    """`seed` and `count` are None where they were not given; a `count` of 0 is no variants."""

    tasks: tuple[Task, ...]
    seed: int | None
    count: int | None
    judge: Callable[[Task, Variant], Judge]  # raises where the part has no result
    number: Callable[[Task, Variant], Expr | None]  # the result, if a quiz could ask for it
    questions: Callable[[], Mapping[Numerals, Sequence[Asked]]]

    def asked(self, text: str) -> list[Asked]:
        """The questions with this text; or the nearest with its numerals, if it was reworded."""
        own = fingerprint(text)
        alike = self.questions().get(numerals(own), ())
        if same := [each for each in alike if each.fingerprint == own]:
            return same
        likeness = {
            each: SequenceMatcher(None, own, each.fingerprint, autojunk=False).ratio()
            for each in alike
            if each.is_told_by_numerals
        }
        least = max([_REWORDED, *likeness.values()])
        return [each for each in likeness if likeness[each] >= least]


def candidates(count: int | None, *, varies: bool) -> list[Variant]:
    """The variants that a question of a quiz may have been."""
    return [*range(1, (SEARCHED if count is None else count) + 1), None] if varies else [None]
