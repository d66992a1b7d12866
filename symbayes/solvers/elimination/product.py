"""A sum of a product of factors, as the moves of an elimination change it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from symbayes.kernel.rules.elimination.moves import Move
from symbayes.kernel.terms import Over, Term, operands, summed, times


@dataclass
class SumProduct:
    """A sum over `ranges` of the factors, each taken `counts` times.

    `touching` lists the factors of each range.
    """

    ranges: dict[str, Term]
    counts: dict[Term, int]
    touching: dict[str, tuple[Term, ...]]

    @staticmethod
    def of(term: Term) -> SumProduct:
        assert isinstance(term, Over)
        product = SumProduct(ranges := dict(term.ranges), {}, dict.fromkeys(ranges, ()))
        product._add(operands(term.body, "mul"))
        return product

    @property
    def factors(self) -> tuple[Term, ...]:
        return tuple([factor for factor, count in self.counts.items() for _ in range(count)])

    @property
    def term(self) -> Term:
        return summed(self.ranges.items(), times(*self.factors))

    def after(self, moves: Iterable[Move]) -> SumProduct:
        product = SumProduct(dict(self.ranges), dict(self.counts), dict(self.touching))
        for move in moves:
            product.make(move)
        return product

    def make(self, move: Move) -> None:
        """Change this very product."""
        removed, taken, added, given = move.exchange()
        touching, gone = self.touching, set(taken)
        for name, members in added:
            self.ranges, touching[name] = {name: members, **self.ranges}, ()
        for name, _ in removed:
            del self.ranges[name], touching[name]
        named: set[str] = set()
        for factor in gone:
            del self.counts[factor]
            named |= factor.names
        for name in named:
            if name in touching:
                touching[name] = tuple([f for f in touching[name] if f not in gone])
        self._add(given)

    def _add(self, factors: Sequence[Term]) -> None:
        counts, touching = self.counts, self.touching
        for factor in factors:
            counts[factor] = counts.get(factor, 0) + 1
            for name in factor.names:
                if name in touching:
                    touching[name] += (factor,)
