"""A sum of a product of factors, as the moves of an elimination change it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symbayes.kernel.model.domains import of_set
from symbayes.kernel.rules.elimination.moves import Convolve, Introduce, Move
from symbayes.kernel.terms import Name, Over, Term, call, operands, summed, times


class Product:
    """A sum over `ranges` of the factors, each taken `counts` times.

    `touching` lists the factors of each range.
    """

    def __init__(
        self,
        ranges: dict[str, Term],
        counts: dict[Term, int],
        touching: dict[str, tuple[Term, ...]],
    ) -> None:
        self.ranges, self.counts, self.touching = ranges, counts, touching

    @staticmethod
    def of(term: Term) -> Product:
        assert isinstance(term, Over)
        product = Product(ranges := dict(term.ranges), {}, dict.fromkeys(ranges, ()))
        product._add(operands(term.body, "mul"))
        return product

    @property
    def factors(self) -> tuple[Term, ...]:
        return tuple([factor for factor, count in self.counts.items() for _ in range(count)])

    @property
    def term(self) -> Term:
        return summed(self.ranges.items(), times(*self.factors))

    def after(self, moves: Iterable[Move]) -> Product:
        product = Product(dict(self.ranges), dict(self.counts), dict(self.touching))
        for move in moves:
            product.make(move)
        return product

    def make(self, move: Move) -> None:
        """Change this very product."""
        outputs, touching, gone = operands(move.output, "mul"), self.touching, set(move.inputs)
        if isinstance(move, Convolve):
            outputs, gone = (*outputs, move.table), gone.union(move.factors)
            self.ranges, touching[move.name] = {move.name: move.members, **self.ranges}, ()
            for name, _ in move.summed:
                del self.ranges[name], touching[name]
        elif isinstance(move, Introduce):
            new, is_finite = Name(move.name), of_set(move.members).values is not None
            link = call("eq", new, move.meaning) if is_finite else call("delta", new - move.meaning)
            outputs += (link,)
            self.ranges, touching[move.name] = {move.name: move.members, **self.ranges}, ()
        else:
            del self.ranges[move.name], touching[move.name]
        named: set[str] = set()
        for factor in gone:
            del self.counts[factor]
            named |= factor.names
        for name in named:
            if name in touching:
                touching[name] = tuple([f for f in touching[name] if f not in gone])
        self._add(outputs)

    def _add(self, factors: Sequence[Term]) -> None:
        counts, touching = self.counts, self.touching
        for factor in factors:
            counts[factor] = counts.get(factor, 0) + 1
            for name in factor.names:
                if name in touching:
                    touching[name] += (factor,)
