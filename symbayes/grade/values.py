"""Whether a claim is a result that has one value, exactly or as it may be rounded."""

from __future__ import annotations

from dataclasses import dataclass

from symbayes.algebra.facts import Facts
from symbayes.core.terms import ONE, Label, Name, Term, call, head
from symbayes.grade.carried import carried
from symbayes.grade.equality import same_value
from symbayes.grade.match import Leeway, Match
from symbayes.grade.rounding import Numeral, as_numeral, is_truncated, is_within, rounds

FAIRLY_CUT = 4  # digits, from which a marker may overlook that the last is not rounded


@dataclass(frozen=True)
class Values:
    facts: Facts
    leeway: Leeway

    def exact(self, claim: Term, result: Term) -> Match:
        return same_value(claim, result, self.facts, is_typed=self.leeway.is_limited)

    def match(self, claim: Term, result: Term, place: int | None = None) -> Match:
        """`place` is that to which its neighbours are rounded, in an interval or a table."""
        if isinstance(claim, Label) and isinstance(result, Label):
            return Match.EQUAL if claim == result else Match.DIFFERENT
        claim, result = _unlabelled(claim), _unlabelled(result)
        numeral = None if result.names else as_numeral(claim)
        if numeral and (numeral.figures > 1 or numeral.place == place):
            return self.numeral(numeral, result)
        found = self.exact(claim, result)
        if found is not Match.DIFFERENT or numeral or self.leeway.givens is None:
            return found
        return max(
            _reciprocal(claim, result), carried(claim, result, self.facts, self.leeway.givens)
        )

    def numeral(self, numeral: Numeral, result: Term) -> Match:
        found = rounds(numeral, result, self.facts)
        if found is not Match.DIFFERENT:
            return found
        if self.leeway.zeros and _rounds_before_zeros(numeral, result):
            return Match.ROUNDED
        is_long = numeral.has_point and numeral.figures >= FAIRLY_CUT
        if (numeral.is_unfinished or is_long) and is_truncated(numeral, result):
            return Match.ROUNDED if numeral.is_unfinished else Match.CLOSE
        return Match.DIFFERENT


def _rounds_before_zeros(numeral: Numeral, result: Term) -> bool:
    """Whether 1200 is the result to two or three significant digits."""
    coarse = numeral.without_zeros()
    if coarse is None or not is_within(coarse, result, 1):
        return False
    is_power_of_ten = coarse.digits.rstrip("0") == "1"  # 960 to two digits is not 1000
    finer = numeral.without_zeros(3)
    return (
        not is_power_of_ten
        or is_truncated(coarse, result)
        or bool(finer and is_within(finer, result, 1))
    )


def _reciprocal(claim: Term, result: Term) -> Match:
    """`1 in 6.2` is rounded. `1 in 200` may be, or may be meant as an exact fraction."""
    if head(claim) != "div" or claim.children[0] != ONE or result.names:
        return Match.DIFFERENT
    numeral, inverse = as_numeral(claim.children[1]), call("div", ONE, result)
    if numeral is None or numeral.figures < 2:
        return Match.DIFFERENT
    if is_within(numeral, inverse, 1):
        return Match.ROUNDED if numeral.has_point else Match.CLOSE
    return Match.CLOSE if _rounds_before_zeros(numeral, inverse) else Match.DIFFERENT


def _unlabelled(term: Term) -> Term:
    """Where the value is a label, it is a symbol that equals nothing else."""
    if isinstance(term, Label):
        return Name(f'"{term.text}"')
    if head(term) == "if":
        return call("if", term.children[0], *map(_unlabelled, term.children[1:]))
    return term
