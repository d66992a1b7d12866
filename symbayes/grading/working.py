"""A line of working: the first link that fails, and the values that count as its answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symbayes.grading.claims import is_number
from symbayes.grading.comparison.carried import is_near, may_be_equal
from symbayes.grading.comparison.distributions import PAIRS
from symbayes.grading.comparison.equality import samples, size
from symbayes.grading.comparison.match import Match
from symbayes.grading.comparison.rounding import as_numeral, is_within
from symbayes.grading.reference import Reference
from symbayes.kernel.terms import Term, as_integer, head
from symbayes.language.answers.answers import Link

_SIMPLE = 10  # the most parts in a simple fraction, which may be out by one part in as many


@dataclass(frozen=True)
class Working:
    """`answers` are the last value, and those before it that it equals or rounds.

    `failed` counts from 1 the first link that is not shown to hold, and `match` says how it fails.
    `is_carried` says that the last value comes from the first by rounding alone.
    """

    answers: tuple[Term, ...]
    failed: int | None = None
    match: Match = Match.EQUAL
    is_carried: bool = True


def follow(links: Sequence[Link], reference: Reference) -> Working:
    answers, is_carried = [links[0].term], True
    for number, link in enumerate(links[1:], 1):
        before = links[number - 1].term
        match = _link(before, link.term, reference)
        if not match.holds and as_numeral(before) and as_numeral(link.term):  # 2/3 ≈ 0.67 ≈ 66.7%
            match = max(match, _link(answers[0], link.term, reference))
        if match.holds:
            answers.append(link.term)
        elif _rounds(before, link.term, 2) or _carries(before, link.term, reference):
            answers = [link.term]
        elif link.relation == "≈" and _is_simple_fraction(link.term, before):
            is_carried = False
        elif _is_rough(before, link, reference):
            answers, is_carried = [link.term], False
        else:
            return Working((links[-1].term,), number, match)
    return Working(tuple(answers), is_carried=is_carried)


def _link(before: Term, after: Term, reference: Reference) -> Match:
    found = size(before, next(iter(samples(before.names, reference.network.assumed)), ()))
    is_light = not is_number(before) or (found is not None and found.is_affordable)
    claim, other = (after, before) if is_light else (before, after)
    match = reference.match(claim, other, is_strict=not as_numeral(claim) and is_number(claim))
    if not match.holds and _rounds(after, before, 1):
        return Match.ROUNDED
    return Match.DIFFERENT if match is Match.CLOSE and not as_numeral(claim) else match


def _carries(before: Term, after: Term, reference: Reference) -> bool:
    """Whether the two differ only by the rounding of their decimals."""
    if head(before) in PAIRS and head(after) in PAIRS:
        ends = zip(before.children, after.children, strict=True)
        return all(_link(a, b, reference).holds or _carries(a, b, reference) for a, b in ends)
    if not is_number(before) or not is_number(after) or (as_numeral(before) and as_numeral(after)):
        return False
    return may_be_equal(before, after, reference.assumed, reference.leeway.givens or ())


def _is_rough(before: Term, link: Link, reference: Reference) -> bool:
    """A numeral must be a rounding: if not of what comes before it, then of the result."""
    is_near_enough = link.relation == "≈" and is_near(before, link.term)
    return is_near_enough and (not as_numeral(link.term) or reference.match(link.term).holds)


def _is_simple_fraction(shown: Term, other: Term) -> bool:
    """Whether it is a fraction such as 1/6 or 3/4 that gives the rough size of `other`."""
    counts = [as_integer(part) for part in shown.children] if head(shown) == "div" else [None]
    is_simple = all(count is not None and 0 < count <= _SIMPLE for count in counts)
    return is_simple and is_near(shown, other, parts=_SIMPLE)


def _rounds(shown: Term, other: Term, figures: int) -> bool:
    """Whether `shown` is a numeral of at least so many digits, and is `other` rounded."""
    numeral = as_numeral(shown)
    if numeral is None or numeral.figures < figures or other.names or not is_number(other):
        return False
    return bool(is_within(numeral, other, numeral.slack))
