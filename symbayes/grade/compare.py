"""Whether a claim is a result: a formula, a label, an interval, a tie or a distribution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy

from symbayes.algebra.arithmetic import as_term, assignments, is_known
from symbayes.algebra.facts import Facts
from symbayes.algebra.values import Span
from symbayes.core.functions import symbols_in
from symbayes.core.terms import ZERO, Label, Name, Range, Term, call, head, substitute
from symbayes.grade.equality import same_value, value
from symbayes.grade.match import Match, worst
from symbayes.grade.rounding import as_numeral, rounds
from symbayes.model import families, laws
from symbayes.model.domains import of_set, valued
from symbayes.model.folding import constant, fold
from symbayes.model.network import Network

PAIRS = ("list", "[]", "()", "(]", "[)")


def compare(
    claim: Term,
    result: Term,
    network: Network,
    ranges: Sequence[Range] = (),
    *,
    is_typed: bool = False,
) -> Match:
    """`ranges` are those of the variables of a distribution, and of symbols that take labels."""
    claim, result = (valued(term) if term.variables else term for term in (claim, result))
    comparison = _Comparison(network, tuple(ranges), is_typed)
    return (comparison.any if claim.names or result.names else comparison.shaped)(claim, result)


def is_law(term: Term) -> bool:
    return laws.is_named(term) and (head(term) != "Gamma" or len(term.children) == 2)


@lru_cache(maxsize=1024)
def mass(law: Term, x: Term) -> Term:
    return laws.mass(law, (), [x], laws.contains)


@lru_cache(maxsize=1024)
def on_support(law: Term, name: str, facts: Facts) -> Facts:
    span = constant(laws.support(law)).span
    if span is None:
        return facts
    inside = Span(span.low, span.high, not span.whole, not span.whole, span.whole)
    return facts.within(sympy.Symbol(name), inside)


@dataclass(frozen=True)
class _Comparison:
    network: Network
    ranges: tuple[Range, ...]
    is_typed: bool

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
        if theirs == "table":
            return self.table(claim, result)
        if "set" in (mine, theirs):
            return self.members(
                *(t.children if head(t) == "set" else (t,) for t in (claim, result))
            )
        if theirs in PAIRS:
            if mine not in PAIRS or len(claim.children) != len(result.children):
                return Match.DIFFERENT
            return worst(map(self.shaped, claim.children, result.children))
        if is_law(claim) and is_law(result) and (found := self.parameters(claim, result)).holds:
            return found
        if mine == "table" and is_law(result):
            return self.table(result, claim, is_reversed=True)
        if mine in (*PAIRS, "table") or (is_law(claim) and not self.ranges):
            return Match.DIFFERENT
        facts = self.network.within(self.ranges).facts
        if is_law(result) or is_law(claim):
            name = self.ranges[-1][0]
            if not is_law(claim):  # a bare formula is meant on the support
                if head(claim) == "if" and not self.is_zero_outside(claim, result, name):
                    return Match.DIFFERENT
                facts = on_support(result, name, facts)
            elif is_law(result) and laws.is_continuous(claim) != laws.is_continuous(result):
                return Match.DIFFERENT
            claim, result = (mass(t, Name(name)) if is_law(t) else t for t in (claim, result))
        return self.values(claim, result, facts)

    def is_zero_outside(self, claim: Term, law: Term, name: str) -> bool:
        """For a formula that says where it applies. It is enough that it is not shown otherwise."""
        span, x = constant(laws.support(law)).span, sympy.Symbol(name)
        if span is None:
            return True
        sides = [replace(span, low=-sympy.oo, high=span.low, open_high=True)]
        sides.append(replace(span, low=span.high, high=sympy.oo, open_low=True))
        return all(
            self.values(claim, ZERO, self.network.facts.within(x, side)) is not Match.DIFFERENT
            for side in sides
            if side.low != side.high
        )

    def values(self, claim: Term, result: Term, facts: Facts) -> Match:
        if isinstance(claim, Label) and isinstance(result, Label):
            return Match.EQUAL if claim == result else Match.DIFFERENT
        claim, result = _unlabelled(claim), _unlabelled(result)
        numeral = as_numeral(claim)
        if numeral and numeral.figures > 1 and not result.names:
            return rounds(numeral, result, facts)
        return same_value(claim, result, facts, is_typed=self.is_typed)

    def parameters(self, claim: Term, result: Term) -> Match:
        """Of one family. A parameter with a decimal point may be rounded."""
        if head(claim) != head(result):
            return Match.DIFFERENT
        facts, found = self.network.within(self.ranges).facts, []
        for (parameter, word, typed), mine, theirs in zip(
            families.arguments(claim),
            families.standard(claim),
            families.standard(result),
            strict=True,
        ):
            if (numeral := as_numeral(typed)) and numeral.has_point:
                other = parameter.alternatives.get(word)
                right = other.from_standard(theirs) if other else theirs
                found.append(self.values(typed, right, facts))
            else:
                found.append(same_value(mine, theirs, facts, is_typed=self.is_typed))
        return worst(found)

    def table(self, claim: Term, result: Term, *, is_reversed: bool = False) -> Match:
        theirs = _cells(result)
        if theirs is None:
            return Match.DIFFERENT if is_reversed else Match.UNDECIDED
        if head(claim) == "table":
            if (mine := _cells(claim)) is None:
                return Match.DIFFERENT
            keys = dict.fromkeys([*theirs, *mine])
            return worst(self.shaped(mine.get(k, ZERO), theirs.get(k, ZERO)) for k in keys)
        if head(claim) in (*PAIRS, "set") or not all(is_known(key) for key in theirs):
            return Match.DIFFERENT
        if any(isinstance(key, str) for key in theirs):
            return Match.DIFFERENT if is_law(claim) else self.formula(claim, theirs)
        if not is_law(claim):
            return self.formula(claim, theirs)
        if laws.is_continuous(claim):
            return Match.DIFFERENT
        masses = {key: mass(claim, as_term(key)) for key in theirs}
        if not is_reversed:
            return worst(self.shaped(masses[key], cell) for key, cell in theirs.items())
        listed = worst(self.shaped(cell, masses[key]) for key, cell in theirs.items())
        return min(listed, self.shaped(call("add", *masses.values()), as_term(1)))

    def formula(self, claim: Term, cells: dict[object, Term]) -> Match:
        """A formula in the variable gives each cell."""
        name = self.ranges[-1][0] if self.ranges else ""
        if name in claim.names and any(isinstance(key, str) for key in cells):
            return Match.UNDECIDED
        return worst(self.shaped(_given(claim, {name: as_term(k)}), c) for k, c in cells.items())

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


def _cells(table: Term) -> dict[object, Term] | None:
    """None unless the keys are distinct values."""
    cells = {}
    for key, cell in (pair.children for pair in table.children):
        found = value(call("list", *key.children) if head(key) in PAIRS else key)
        if isinstance(found, sympy.Basic) and symbols_in(found):
            return None
        cells[found] = cell
    return cells if len(cells) == len(table.children) else None


def _given(term: Term, known: dict[str, Term]) -> Term:
    """The term at these values, with the branch that they choose."""
    if term.names.isdisjoint(known):
        return term
    term = substitute(term, known)
    while head(term) == "if" and (chosen := fold(term)) is not term:
        term = chosen
    return term


def _unlabelled(term: Term) -> Term:
    """Where the value is a label, it is a symbol that equals nothing else."""
    if isinstance(term, Label):
        return Name(f'"{term.text}"')
    if head(term) == "if":
        return call("if", term.children[0], *map(_unlabelled, term.children[1:]))
    return term
