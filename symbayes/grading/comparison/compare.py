"""Whether a claim is a result: a formula, a label, an interval, a tie or a distribution."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from symbayes.grading.comparison.distributions import PAIRS, Distributions, is_law
from symbayes.grading.comparison.match import STRICT, Leeway, Match, worst
from symbayes.grading.comparison.rounding import common_place, rounded_ends
from symbayes.grading.comparison.values import Values
from symbayes.kernel.evaluation.arithmetic import as_term, assignments
from symbayes.kernel.model.domains import of_set, valued
from symbayes.kernel.model.folding import fold
from symbayes.kernel.terms import Range, Term, call, head, num, substitute
from symbayes.language.compiling.compiled import CompiledModel


@dataclass(frozen=True)
class Comparison:
    """`ranges` are those of the names in a result that are no numerical symbols.

    If it is a distribution, `domains` holds what its variables can be before any data.
    """

    network: CompiledModel
    ranges: tuple[Range, ...] = ()
    domains: Mapping[str, Term] = field(default_factory=dict)
    leeway: Leeway = STRICT

    def __call__(self, claim: Term, result: Term) -> Match:
        claim, result = (valued(term) if term.variables else term for term in (claim, result))
        return (self.any if claim.names or result.names else self.shaped)(claim, result)

    @property
    def values(self) -> Values:
        return Values(self.network.within(self.ranges).assumed, self.leeway)

    def any(self, claim: Term, result: Term) -> Match:
        """A symbol that takes labels is gone through."""
        used = claim.names | result.names
        labelled = {
            name: domain.values or ()
            for name, members in self.ranges
            if name in used and (domain := of_set(members)).span is None
            if head(result) != "table" or name in result.names
        }
        chosen = ({n: as_term(x) for n, x in known.items()} for known in assignments(labelled))
        return worst(self.shaped(_given(claim, k), _given(result, k)) for k in chosen)

    def shaped(self, claim: Term, result: Term) -> Match:
        mine, theirs = head(claim), head(result)
        if self.domains or theirs == "table" or is_law(result):
            distributions = Distributions(self.network, self.ranges, self.domains, self.leeway)
            return distributions.match(claim, result)
        if "set" in (mine, theirs):
            sides = (t.children if head(t) == "set" else (t,) for t in (claim, result))
            return self.members(*sides)
        if theirs in PAIRS:
            return self.interval(claim, result)
        if mine in (*PAIRS, "table") or is_law(claim):
            return Match.DIFFERENT
        return self.values.match(claim, result)

    def interval(self, claim: Term, result: Term) -> Match:
        if head(claim) not in PAIRS or len(claim.children) != len(result.children):
            return Match.DIFFERENT
        place = common_place(claim.children)
        pairs = zip(claim.children, result.children, strict=True)
        found = worst(self.values.match(mine, theirs, place) for mine, theirs in pairs)
        return found if found >= Match.AGREES else max(found, self.about_middle(claim, result))

    def about_middle(self, claim: Term, result: Term) -> Match:
        """`m ± h` is right if its two numbers are, or if the ends that it gives are as rounded."""
        (low, high), (right_low, right_high) = claim.children, result.children
        if head(high) != "add" or len(high.children) != 2:
            return Match.DIFFERENT
        middle, half = high.children
        if low != call("add", middle, call("neg", half)):
            return Match.DIFFERENT
        place = common_place([middle, half])
        by_parts = min(
            self.values.match(mine, call("div", call("add", right_high, low_end), num(2)), place)
            for mine, low_end in ((middle, right_low), (half, -right_low))
        )
        if by_parts.holds or (ends := rounded_ends(middle, half)) is None:
            return by_parts
        return max(by_parts, self.interval(call("list", *ends), result))

    def members(self, mine: Sequence[Term], theirs: Sequence[Term]) -> Match:
        """The best way to pair them off."""
        if len(mine) != len(theirs):
            return Match.DIFFERENT
        found = [[self.shaped(a, b) for b in theirs] for a in mine]
        return next(level for level in sorted(Match, reverse=True) if _pairs_off(found, level))


def _pairs_off(found: Sequence[Sequence[Match]], level: Match) -> bool:
    partner: dict[int, int] = {}

    def place(row: int, seen: set[int]) -> bool:
        for column, match in enumerate(found[row]):
            if match >= level and column not in seen:
                seen.add(column)
                if column not in partner or place(partner[column], seen):
                    partner[column] = row
                    return True
        return False

    return all(place(row, set()) for row in range(len(found)))


def _given(term: Term, known: dict[str, Term]) -> Term:
    """The term at these values, with the branch that they choose."""
    if term.names.isdisjoint(known):
        return term
    term = substitute(term, known)
    while head(term) == "if" and (chosen := fold(term)) is not term:
        term = chosen
    return term
