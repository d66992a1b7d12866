"""Terms that differ only in how their sums, products and extremes are grouped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

from symbayes.kernel.terms import RELATIONS, ZERO, Term


def ungrouped(term: Term) -> Hashable:
    """Equal for such terms, and whichever side of a relation a term of a sum is on."""
    if term.head in RELATIONS:
        return term.head, _counted(*_signed(term.children[0], 1), *_signed(term.children[1], -1))
    if term.head in ("add", "neg"):
        parts = list(_signed(term, 1))
        return parts[0][1] if len(parts) == 1 and parts[0][0] == 1 else ("add", _counted(*parts))
    if term.head in ("mul", "and", "or", "max", "min"):
        return term.head, _counted(*map(ungrouped, _operands(term, term.head)))
    return (term.head, tuple(map(ungrouped, term.children))) if term.head else term


def _signed(term: Term, sign: int) -> Iterator[tuple[int, Hashable]]:
    if term.head in ("add", "neg"):
        for part in term.children:
            yield from _signed(part, -sign if term.head == "neg" else sign)
    elif term != ZERO:
        yield sign, ungrouped(term)


def _counted(*parts: Hashable) -> Hashable:
    return frozenset(Counter(parts).items())


def _operands(term: Term, kind: str) -> Iterator[Term]:
    is_list = kind in ("max", "min") and [part.head for part in term.children] == ["list"]
    for part in term.children[0].children if is_list else term.children:
        yield from _operands(part, kind) if part.head == kind else [part]
