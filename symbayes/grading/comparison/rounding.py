"""Whether a numeral is a value, rounded to the digits that it shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from flint import arb
from sympy import S

from symbayes.grading.comparison.equality import same_value, size, value
from symbayes.grading.comparison.match import Match
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import may_be_infinite
from symbayes.kernel.algebra.values import power
from symbayes.kernel.balls.arithmetic import precision
from symbayes.kernel.balls.signs import sign
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.terms import Apply, Num, Term, as_integer, call, head, num
from symbayes.language.answers.context import Unfinished
from symbayes.language.resolution.vocabulary import numeral as read_exactly
from symbayes.printing.numerals import read_numeral

FLOAT_DIGITS = range(15, 18)
FLOAT_SLACK = 200  # halves of the last place: a pasted float may be off in its last two digits
_NO_ASSUMPTIONS = Assumptions()


@dataclass(frozen=True)
class Numeral:
    """A term that is one numeral, with its significant `digits`, the last worth 10^place."""

    term: Term
    digits: str
    place: int
    has_point: bool
    is_unfinished: bool = False  # dots follow it

    @property
    def figures(self) -> int:
        return len(self.digits)

    def without_zeros(self, figures: int = 2) -> Numeral | None:
        """An integer whose last zeros only hold places, with at least so many digits left."""
        kept = max(len(self.digits.rstrip("0")), figures)
        if self.has_point or self.place != 0 or kept >= self.figures:
            return None
        return replace(self, digits=self.digits[:kept], place=self.place + self.figures - kept)

    @property
    def slack(self) -> int:
        return FLOAT_SLACK if self.has_point and self.figures in FLOAT_DIGITS else 1


def as_numeral(term: Term) -> Numeral | None:
    """0.48, -4.8e-1, 48% or 4.8 × 10^-1."""
    rest, shift = term.children[0] if head(term) == "neg" else term, 0
    match rest:
        case Apply("mul", (mantissa, Apply("pow", (base, exponent)))) if base == num(10):
            if (found := as_integer(exponent)) is None:
                return None
            rest, shift = mantissa.children[0] if head(mantissa) == "neg" else mantissa, found
    if not isinstance(rest, Num) or (parts := read_numeral(rest.text.replace("_", ""))) is None:
        return None
    _, figures, place = Decimal(parts[1]).as_tuple()
    place = int(place) + int(parts[2] or 0) + shift - 2 * parts[3]
    shown = "".join(map(str, figures))
    return Numeral(term, shown, place, "." in parts[1], isinstance(rest.text, Unfinished))


def common_place(terms: Iterable[Term]) -> int | None:
    """The decimal place to which the numerals of two or more digits are all rounded, if one is."""
    numerals = filter(None, map(as_numeral, terms))
    places = {numeral.place for numeral in numerals if numeral.figures > 1}
    return min(places) if len(places) == 1 and min(places) < 0 else None


def rounded_ends(middle: Term, half: Term) -> tuple[Term, Term] | None:
    """The two numerals that `middle ± half` gives, if those are numerals that end in one place."""
    first, second = as_numeral(middle), as_numeral(half)
    if first is None or second is None or first.place != second.place or abs(first.place) > 99:
        return None
    ends = []
    for side in (-1, 1):
        units = int((lift(value(middle)) + side * lift(value(half))) / S(10) ** first.place)
        end = read_exactly(f"{abs(units)}e{first.place}")
        ends.append(end if units >= 0 else call("neg", end))
    return ends[0], ends[1]


def is_within(numeral: Numeral, result: Term, halves: int) -> bool | None:
    """Whether the gap is at most that many halves of the last place; None if it cannot be told."""
    mine, theirs = size(numeral.term), size(result)
    if mine and theirs and mine.ball is not None and theirs.ball is not None:
        with precision(128):
            gap, allowed = abs(mine.ball - theirs.ball), arb(10) ** numeral.place * halves / 2
            if gap < allowed or gap > allowed:
                return bool(gap < allowed)
    exact = lift(value(result))
    if may_be_infinite(exact):
        return False
    reach = call("mul", call("div", num(halves), num(2)), call("pow", num(10), num(numeral.place)))
    for side in (1, -1):
        edge = lift(value(numeral.term)) + side * halves * power(S(10), S(numeral.place)) / 2
        if (found := sign(exact - edge)) == side:
            return False
        if found is None:
            tie = call("add", numeral.term, reach if side > 0 else call("neg", reach))
            return same_value(tie, result, _NO_ASSUMPTIONS, is_typed=True) is Match.EQUAL or None
    return True


def rounds(numeral: Numeral, result: Term, assumed: Assumptions) -> Match:
    """For a result with no symbols in it."""
    within = is_within(numeral, result, numeral.slack)
    if not within:
        return Match.UNDECIDED if within is None else Match.DIFFERENT
    theirs = size(result)
    if theirs is None or theirs.ball is None:  # an integral, say: digits alone prove no equality
        return Match.EQUAL if value(numeral.term) == value(result) else Match.ROUNDED
    is_equal = same_value(numeral.term, result, assumed, is_typed=True) is Match.EQUAL
    return Match.EQUAL if is_equal else Match.ROUNDED


def is_truncated(numeral: Numeral, result: Term) -> bool:
    """Whether the numeral is the first digits of the result."""
    mine, theirs = size(numeral.term), size(result)
    if mine and theirs and mine.ball is not None and theirs.ball is not None:
        is_below = bool(0 < mine.ball < theirs.ball or theirs.ball < mine.ball < 0)
        return is_below and bool(is_within(numeral, result, 2))
    if not is_within(numeral, result, 2):
        return False
    shown = lift(value(numeral.term))
    return sign(lift(value(result)) - shown) == sign(shown)
