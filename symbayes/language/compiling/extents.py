"""Which lines declare an item, looked up directly where the indices are plain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Sequence

from symbayes.kernel.evaluation.arithmetic import Value
from symbayes.kernel.terms import Label, Name, Num, Term, as_integer
from symbayes.language.resolution.statements import Statement

Index = tuple[Term, ...]


def _plain(term: Term) -> Value | None:
    if isinstance(term, Label):
        return term.text
    return as_integer(term) if isinstance(term, Num) else None


class Extents:
    """Each line's indices are integers, labels, or its plates' names over fixed sets."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self._items: dict[tuple[Value, ...], list[tuple[int, Statement]]] = defaultdict(list)
        self._plates: list[tuple[int, Statement, Index, list[Container[Value]]]] = []

    @staticmethod
    def of(
        lines: Sequence[tuple[Statement, Index]], members: Callable[[Term], Container[Value] | None]
    ) -> Extents | None:
        """None if some line is not of that kind."""
        found = Extents(len(lines[0][1]) if lines else 0)
        for number, (line, index) in enumerate(lines):
            plates, sets = dict(line.plates), []
            for position in index:
                if isinstance(position, Name) and position.name in plates:
                    sets.append(members(plates.pop(position.name)))
                else:
                    sets.append(None if _plain(position) is None else [_plain(position)])
            if plates or None in sets or len(index) != found._depth:
                return None
            if line.plates:
                found._plates.append((number, line, index, sets))  # type: ignore[arg-type]
            else:
                found._items[tuple(map(_plain, index))].append((number, line))
        return found

    def declaring(self, index: Index) -> list[tuple[Statement, dict[str, Term]]] | None:
        """The lines in order, each with its plates' values; None if the index is not plain."""
        values = tuple(map(_plain, index))
        if None in values or len(values) != self._depth:
            return None
        found: list[tuple[int, Statement, dict[str, Term]]]
        found = [(number, line, {}) for number, line in self._items.get(values, ())]
        for number, line, positions, sets in self._plates:
            if all(map(_holds, sets, values)):
                pairs = zip(positions, index, strict=True)
                found.append((number, line, {p.name: i for p, i in pairs if isinstance(p, Name)}))
        return [(line, binding) for _, line, binding in sorted(found)]


def _holds(members: Container[Value], value: Value) -> bool:
    """A range would be searched from end to end for a label."""
    return (isinstance(value, int) or not isinstance(members, range)) and value in members
