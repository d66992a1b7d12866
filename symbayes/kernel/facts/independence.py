"""Which events of a joint table are independent, by the `independent` lines and by the draws.

A draw is fresh chance: given the variables that its lines name, it is independent of everything
but its descendants.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from symbayes.kernel.facts.propositions import Independence
from symbayes.kernel.facts.sample_space import SampleSpace
from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import Term, Var, head


def _refinement(partitions: Iterable[Iterable[int]], whole: int) -> tuple[int, ...]:
    """The pieces into which the partitions together cut an event."""
    found = [whole]
    for partition in partitions:
        found = [a & b for a in found for b in partition if a & b]
    return tuple(found)


@dataclass(frozen=True, eq=False)
class Separation:
    """Within each of the `contexts`, the `blocks` are independent. A block is a partition."""

    blocks: tuple[tuple[int, ...], ...]
    contexts: tuple[int, ...]
    line: Independence | None = None  # None for that of a draw
    _joins: dict[object, tuple[int, ...]] = field(default_factory=dict, repr=False)

    def classes(self, side: Iterable[int], context: int) -> tuple[int, ...]:
        """What some of the blocks can tell apart."""
        key = (frozenset(side), context)
        if key not in self._joins:
            self._joins[key] = _refinement((self.blocks[k] for k in sorted(key[0])), context)
        return self._joins[key]

    def others(self, *side: int) -> list[int]:
        return [k for k in range(len(self.blocks)) if k not in side]

    def _hull(self, mask: int, side: Iterable[int], context: int) -> int:
        """The least event about these blocks that holds the given one."""
        return sum(each for each in self.classes(side, context) if each & mask)

    def separates(self, a: int, b: int, given: int) -> bool:
        """Whether a is about some blocks, b about the rest, and the condition about each apart."""
        context = next((c for c in self.contexts if given & c == given), None)
        if context is None:
            return False
        a, b = a & given, b & given
        count = range(len(self.blocks))
        needed = [k for k in count if self._hull(a, self.others(k), context) & given != a]
        for side in (needed, *([k] for k in count if not needed)):
            rest = self.others(*side)
            if (
                self._hull(a, side, context) & given == a
                and self._hull(b, rest, context) & given == b
                and self._hull(given, side, context) & self._hull(given, rest, context) == given
            ):
                return True
        return False

    def holds_in(self, space: SampleSpace, table: Sequence[Expr]) -> bool:
        """Whether P(a, b) P(c) = P(a) P(b), for a in one block, b in the later ones, within c."""
        mass, count = partial(space.mass, table), len(self.blocks)
        return all(
            space.is_zero(mass(a & b) * mass(c) - mass(a) * mass(b))
            for c in self.contexts
            for k in range(count - 1)
            for a in self.classes([k], c)
            for b in self.classes(range(k + 1, count), c)
        )


def _partition(space: SampleSpace, member: Term) -> Iterable[int]:
    """What the space can tell of a variable, or of a function of variables."""
    if isinstance(member, Var):
        own = (masks for axis, masks in space.axes.items() if axis.variables == (member,))
        return _refinement((masks.values() for masks in own), space.all)
    return space.classes(member).values() if space.determines(member) else [space.all]


def _values(space: SampleSpace, member: Term) -> list[int]:
    """The events in which it has one definite value."""
    if space.determines(member):
        return list(space.classes(member).values())
    return [
        masks[1]
        for axis, masks in space.axes.items()
        if head(axis) == "eq" and axis.children[0] == member and not axis.children[1].variables
    ]


def separation(
    space: SampleSpace,
    blocks: Iterable[Iterable[Term]],
    given: Iterable[Term],
    line: Independence | None = None,
) -> Separation:
    parts = (_refinement((_partition(space, m) for m in block), space.all) for block in blocks)
    contexts = _refinement((_values(space, member) for member in given), space.all)
    return Separation(tuple(p for p in parts if len(p) > 1), contexts, line)


def separations(space: SampleSpace) -> list[Separation]:
    propositions = space.network.propositions
    found = [
        separation(space, ([member] for member in line.members), line.given, line)
        for line in propositions.independences
    ]
    variables = list(dict.fromkeys(v for axis in space.axes for v in axis.variables if not v.names))
    for variable in variables:
        if not propositions.is_free(variable):
            node = space.network.node(variable)
            others = (v for v in variables if v not in node.parents)
            rest = [v for v in others if propositions.upstream(v).isdisjoint(node.targets)]
            found.append(separation(space, (node.targets, rest), node.parents))
    return [each for each in found if len(each.blocks) > 1 and each.contexts]
