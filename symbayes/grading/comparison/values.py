"""Whether a claim is a result that has one value, exactly or as it may be rounded."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symbayes.grading.comparison.almost import same_off_edges
from symbayes.grading.comparison.carried import carried
from symbayes.grading.comparison.coefficients import by_coefficients
from symbayes.grading.comparison.equality import same_value, samples, size
from symbayes.grading.comparison.match import Leeway, Match
from symbayes.grading.comparison.rounding import (
    Numeral,
    as_numeral,
    is_truncated,
    is_within,
    rounds,
)
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import rational
from symbayes.kernel.evaluation.arithmetic import as_term, lower
from symbayes.kernel.terms import ONE, Label, Name, Term, as_integer, call, head, substitute, times

_ROUND_TOTALS = [10**k for k in range(2, 7)]
FAIRLY_CUT = 4  # digits, from which a marker may overlook that the last is not rounded


@dataclass(frozen=True)
class Values:
    assumed: Assumptions
    leeway: Leeway

    def exact(self, claim: Term, result: Term) -> Match:
        is_typed, continuous = self.leeway.is_limited, self.leeway.continuous
        found = same_value(claim, result, self.assumed, is_typed=is_typed)
        if found.holds or continuous.isdisjoint(claim.names | result.names):
            return found
        almost = same_off_edges(claim, result, self.assumed, continuous, is_typed=is_typed)
        return found if almost is None else almost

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
        givens = self.leeway.givens
        if claim.names or result.names:
            found = by_coefficients(claim, result, self.assumed, givens, self.numeral)
            if found.holds:
                return found
        found = max(found, _in_so_many(claim, result), carried(claim, result, self.assumed, givens))
        return max(found, self.by_factor(claim, result)) if found is Match.CLOSE else found

    def by_factor(self, claim: Term, result: Term) -> Match:
        """A formula that is right but for a rounded constant before it, as 0.399 exp(-x^2/2) is."""
        factor, *others = claim.children if head(claim) == "mul" else (claim,)
        numeral, rest = as_numeral(factor), times(*others)
        if numeral is None or not rest.names:
            return Match.DIFFERENT
        for point in samples(claim.names | result.names, self.assumed)[2:3]:
            at = {name: as_term(lower(rational(x))) for name, x in point}
            constant = substitute(call("div", result, rest), at)
            if (found := size(constant)) is not None and found.ball is not None:
                is_multiple = self.exact(call("mul", constant, rest), result).holds
                if is_multiple and is_within(numeral, constant, 1):
                    return Match.ROUNDED
        return Match.DIFFERENT

    def numeral(self, numeral: Numeral, result: Term) -> Match:
        found = rounds(numeral, result, self.assumed)
        if found is not Match.DIFFERENT:
            return found
        if self.leeway.zeros and _rounds_before_zeros(numeral, result):
            return Match.ROUNDED
        is_long = numeral.has_point and numeral.figures >= FAIRLY_CUT
        if (numeral.is_unfinished or is_long) and is_truncated(numeral, result):
            return Match.ROUNDED if numeral.is_unfinished else Match.CLOSE
        is_in_problem = self.leeway.givens is not None and numeral.has_point
        if is_in_problem and numeral.figures > 2 and _is_rounded_twice(numeral, result):
            return Match.CLOSE
        return Match.DIFFERENT


def _is_rounded_twice(numeral: Numeral, result: Term) -> bool:
    """Whether it is 3.36 for 3.35499, by way of a table's 3.355."""
    finer = replace(numeral, place=numeral.place - 1)
    return bool(is_within(finer, result, 11)) and not is_truncated(numeral, result)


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


def _in_so_many(claim: Term, result: Term) -> Match:
    """`16 in 100` and `1 in 6.2` are rounded. `1 in 200` may be, or may be an exact fraction."""
    if head(claim) != "div" or result.names:
        return Match.DIFFERENT
    count, total = as_numeral(claim.children[0]), claim.children[1]
    if count is not None and count.figures > 1 and as_integer(total) in _ROUND_TOTALS:
        return Match.ROUNDED if is_within(count, call("mul", result, total), 1) else Match.DIFFERENT
    if claim.children[0] != ONE:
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
