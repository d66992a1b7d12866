"""Variable elimination: the distributive law, applied one move after another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from symbayes.kernel.clock import tick
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Rule
from symbayes.kernel.errors import reject, require
from symbayes.kernel.factors.factor import Factors, names_in
from symbayes.kernel.operators.structure import INTERVALS
from symbayes.kernel.rules.elimination.moves import Move, Surroundings
from symbayes.kernel.terms import Over, Table, Term, operands, summed, times, walk


@dataclass(frozen=True)
class Eliminate(Rule):
    """If Σ_x f = Σ_y g, and h mentions neither x nor y, then Σ_x f h = Σ_y g h.

    Each move is such an equation. The ranges are independent, so the sums go in any order.
    """

    moves: tuple[Move, ...]

    def check(self, before: Term, after: Term, context: Context) -> None:
        if not isinstance(before, Over) or before.op != "sum":
            reject("there is no sum to eliminate variables from")
        factors = Factors(context.network, (*context.ranges, *before.ranges), "checking")
        ranges, summand = dict(before.ranges), _Summand()
        bound = set(ranges)  # with those that have come and gone
        summand.multiply(operands(before.body, "mul"))
        are_independent = all(members.names.isdisjoint(bound) for members in ranges.values())
        require(are_independent, "the range of a summed variable depends on another")
        for move in self.moves:
            tick("checking")
            require(type(move).__module__.startswith(__package__), "the move is not known")
            removed, taken, added, given = move.exchange()
            for name, members in added:
                is_new = name not in factors.domains and context.is_fresh(name, before)
                require(is_new, "a new variable has a name that is taken")
                require(members.head in ("set", "range", *INTERVALS), "a new range is not a set")
                bound.add(name)
                require(members.names.isdisjoint(bound), "a new range depends on a summed variable")
                factors.declare(name, members)
            summand.divide(taken)
            for name, members in removed:
                require(ranges.pop(name, None) == members, "that is not the variable's range")
                require(not summand.mentions[name], "a factor with the variable is left out")
            move.check(Surroundings(context, factors, ranges))
            ranges = dict(added) | ranges if added else ranges
            summand.multiply(given)
            is_gone = all(n in ranges or n not in bound for term in given for n in term.names)
            require(is_gone, "the result mentions a variable that was summed out")
        left = summed(ranges.items(), times(*summand.counts.elements()))
        require(context.same(left, after), "that is not what the eliminations leave")


class _Summand:
    """A product: how often it has each factor, and how many of the factors have each name."""

    def __init__(self) -> None:
        self.counts: Counter[Term] = Counter()
        self.mentions: Counter[str] = Counter()

    def multiply(self, factors: Iterable[Term]) -> None:
        for factor in factors:
            for part in walk(factor) if factor.has(Table) else ():
                is_open = not isinstance(part, Table) or names_in(part.cells) <= part.free
                require(is_open, "the cells of a table have a name that it does not declare")
            self.counts[factor] += 1
            for name in factor.names:
                self.mentions[name] += 1

    def divide(self, factors: Iterable[Term]) -> None:
        for factor in factors:
            require(self.counts[factor], "the product has no such factor")
            self.counts[factor] -= 1
            for name in factor.names:
                self.mentions[name] -= 1
