"""How well a claim matches a result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction


class Match(IntEnum):
    """In order, from the worst to the best."""

    DIFFERENT = 0
    CLOSE = 1  # not right as it stands, but markers differ on it
    UNDECIDED = 2
    ROUNDED = 3
    AGREES = 4  # to many digits, at points across the ranges
    EQUAL = 5

    @property
    def holds(self) -> bool:
        return self >= Match.ROUNDED


@dataclass(frozen=True)
class Leeway:
    """What is allowed of a claim, beyond a numeral that is rounded at its last digit.

    With `zeros`, the last zeros of 1230 may only hold places. Unless `givens` is None, a decimal
    inside a formula may be a rounded one, if it is not among these numbers of the problem. Unless
    `is_limited` is false, no work is done on a claim that its size does not allow. A claim
    need only be right for almost all values of the `continuous` names.
    """

    zeros: bool = False
    givens: frozenset[Fraction] | None = None
    is_limited: bool = True
    continuous: frozenset[str] = frozenset()


STRICT = Leeway()


def worst(matches: Iterable[Match]) -> Match:
    """Stops at the first difference."""
    found = Match.EQUAL
    for match in matches:
        if (found := min(found, match)) is Match.DIFFERENT:
            break
    return found
