"""The order of the finite sums, and of the factors in a product, so that few cells are made."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush
from math import inf, prod

from symbayes.kernel.clock import tick
from symbayes.kernel.factors.factor import Factors
from symbayes.kernel.terms import EVENTS, Name, Table, Term
from symbayes.runtime import limits

Neighbours = dict[str, set[str]]  # for each name, the others that share a factor with it
Sizes = Mapping[str, int]  # how many values each name has; 0 if they are not listed
LONG_RUN = 256  # so many sums in a row make the numbers long enough to count
WORTH_A_SEARCH = 80  # cells for each variable, beyond which a second order is tried
LEAST_WORK = 2000  # cells that are summed sooner than any order is found
FEW_VALUES, FEW_CELLS = 6, 50  # so small a sum leaves a mixture that is still easy to integrate
MANY_NEIGHBOURS = 8  # with more, one step of the search is long enough to look at the clock
SHARE_TRUE = 1 / 4  # a guess at the share of the cells in which a condition holds
Rank = tuple[int, int, int, str]  # what is to be least, the cells left, the place, and the name


def is_cheap(size: int, others: Sequence[int]) -> bool:
    """Whether to go through a variable's values, before any of its neighbours is integrated."""
    return 0 not in others or (size <= FEW_VALUES and prod(filter(None, others)) <= FEW_CELLS)


def cheap_sums(
    hidden: Sequence[str], scopes: Iterable[frozenset[str]], sizes: Sizes
) -> list[tuple[str, int]]:
    """The cheap sums, each with the cells that it leaves. Of two that tie, the later is first."""
    neighbours: Neighbours = {name: set() for name in hidden if sizes[name]}
    for scope in scopes:
        scope = frozenset(scope & sizes.keys())
        for name in scope:
            if name in neighbours:
                neighbours[name] |= scope
    for name, others in neighbours.items():
        others.discard(name)
    best = _greedy(neighbours, sizes, by_fill=False)
    if _work(best, sizes) > WORTH_A_SEARCH * len(best) + LEAST_WORK:
        other = _greedy(neighbours, sizes, by_fill=True)
        best = min(best, other, key=lambda order: (-len(order), _work(order, sizes)))
    return best


def most_filled(
    order: Sequence[tuple[str, int]], factors: Iterable[tuple[frozenset[str], float]], sizes: Sizes
) -> int:
    """About how many cells are not zero in the fullest table, from that share of each factor."""
    turns = {name: k for k, (name, _) in enumerate(order)}
    buckets: list[list[tuple[frozenset[str], float]]] = [[] for _ in range(len(order) + 1)]

    def file(scope: frozenset[str], share: float) -> None:
        first = min((turns[name] for name in scope if name in turns), default=len(order))
        buckets[first].append((scope, share))

    for scope, share in factors:
        file(scope, share)
    most = 0
    for (name, cells), bucket in zip(order, buckets, strict=False):
        filled = min(1.0, sizes[name] * prod(share for _, share in bucket))
        file(frozenset().union(*(scope for scope, _ in bucket)) - {name}, filled)
        most = max(most, int(Fraction(filled) * cells))
    return most


def _work(order: Sequence[tuple[str, int]], sizes: Sizes) -> int:
    return sum([sizes[name] * cells for name, cells in order])


def _fill(names: set[str], neighbours: Neighbours) -> int:
    """How many pairs of the names are not yet neighbours, each counted from both ends."""
    return sum([len(names - neighbours[name]) - 1 for name in names if name in neighbours])


def _greedy(start: Neighbours, sizes: Sizes, *, by_fill: bool) -> list[tuple[str, int]]:
    """Next is the sum that leaves the fewest cells or, `by_fill`, that links the fewest pairs.

    Along a chain, a sum waits while its numbers are long. The chain is then joined from pieces of
    like length, and the work does not grow as the square of the answer's digits.
    """
    neighbours = {name: set(others) for name, others in start.items()}
    places = {name: -k for k, name in enumerate(neighbours)}
    runs = dict.fromkeys(neighbours, 0)

    def rank(name: str) -> Rank | None:
        others = neighbours[name]
        lengths = [sizes[other] for other in others]
        if not is_cheap(sizes[name], lengths):
            return None
        cost = cells = prod(filter(None, lengths))
        if len(others) <= 2:
            cost = 0 if by_fill else cells * (1 + runs[name] // LONG_RUN)
        elif by_fill:
            cost = _fill(others, neighbours)
        return cost, cells, places[name], name

    ranks = {name: rank(name) for name in neighbours}
    waiting, order = [found for found in ranks.values() if found], []
    heapify(waiting)
    while waiting:
        found = heappop(waiting)
        if ranks.get(name := found[-1]) is not found:
            continue
        if by_fill and found[1] > limits.current().cells:
            break
        order.append((name, found[1]))
        del ranks[name]
        others = neighbours.pop(name)
        if len(others) > MANY_NEIGHBOURS:
            tick("choosing an order")
        changed = others & neighbours.keys()
        for other in changed:
            own = neighbours[other]
            own |= others
            own -= {name, other}
            runs[other] = max(runs[other], runs[name] + 1)
        for other in changed:
            ranks[other] = new = rank(other)
            if new:
                heappush(waiting, new)
    return order


def solved_for(term: Term) -> str | None:
    """The name, if the term is the condition `name = formula`."""
    if term.head == "eq":
        name, formula = term.children
        if isinstance(name, Name) and name.name not in formula.names:
            return name.name
    return None


def joining_order(terms: Sequence[Term], factors: Factors) -> tuple[Term, ...]:
    """Next are the terms that bring no new name, conditions first, or else the least growth."""
    determined = set(map(solved_for, terms))
    unseen = {term: set(factors.listed(term)) for term in terms}

    def growth(term: Term) -> tuple[float, bool]:
        new, solved = unseen[term], solved_for(term)
        if solved not in new and not isinstance(term, Table) and not determined.isdisjoint(new):
            return inf, True  # an equation will give that name its value
        size = prod(float(len(factors.values[name])) for name in new if name != solved)
        if isinstance(term, Table):
            size = min(size, len(term.cells))
        return (size * SHARE_TRUE, False) if term.head in EVENTS else (size, True)

    order: list[Term] = []
    waiting = list(terms)
    while waiting:
        if ready := [term for term in waiting if not unseen[term]]:
            order += sorted(ready, key=growth)
            waiting = [term for term in waiting if unseen[term]]
            continue
        order.append(best := min(waiting, key=growth))
        waiting.remove(best)
        seen = set(unseen[best])
        for names in unseen.values():
            names -= seen
    return tuple(order)
