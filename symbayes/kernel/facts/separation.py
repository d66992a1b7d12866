"""Independence that can be read off a graph of parents."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from symbayes.kernel.terms import Var


def separated(
    left: Iterable[Var],
    right: Iterable[Var],
    given: Iterable[Var],
    parents: Callable[[Var], Iterable[Var]],
) -> bool:
    """d-separation: no path joins the two sides in the moral graph of the ancestors."""
    start, goal, blocked = set(left), set(right), set(given)
    neighbours: dict[Var, set[Var]] = {}
    waiting, seen = [*start, *goal, *blocked], set()
    while waiting:
        if (child := waiting.pop()) not in seen:
            seen.add(child)
            family = {child, *parents(child)}
            waiting += family
            for member in family:
                neighbours.setdefault(member, set()).update(family)
    reached: set[Var] = set()
    waiting = list(start - blocked)
    while waiting:
        if (variable := waiting.pop()) not in reached:
            reached.add(variable)
            waiting += neighbours[variable] - blocked
    return reached.isdisjoint(goal - blocked)
