"""Which of the peaks of a function are the highest."""

from __future__ import annotations

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import compare, for_each_value
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.algebra.values import Span, put
from symbayes.kernel.balls.signs import ball
from symbayes.kernel.curves.peaks import Peak
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.functions import Expr, symbols_in

WIDEST_BULK = 12  # the values of a count are listed as far as 2 to this power each way


def highest(
    found: list[Peak], assumed: Assumptions
) -> tuple[list[Peak], tuple[tuple[int, int], ...]]:
    """The peaks that tie for the top; and for each of the others, a peak that is higher."""
    heights = [peak.value for peak in found]
    winners = for_each_value(heights, assumed, lambda numbers: _contest(numbers, assumed)[0])
    if winners is None:
        winners, rivals = _contest(heights, assumed)
    else:
        rivals = [(k, winners[0]) for k in range(len(found)) if k not in winners]
    return [found[k] for k in winners], tuple(rivals)


def _contest(heights: list[Expr], assumed: Assumptions) -> tuple[list[int], list[tuple[int, int]]]:
    best, rivals = [0], []
    for k in range(1, len(heights)):
        order = compare(heights[k], heights[best[0]], assumed)
        if order > 0:
            rivals += [(loser, k) for loser in best]
        elif order < 0:
            rivals.append((k, best[0]))
        best = [k] if order > 0 else [*best, k] if order == 0 else best
    return best, rivals


def bulk(mass: Expr, x: Expr, span: Span, assumed: Assumptions) -> list[Peak]:
    """A run of values such that all the others together are less likely than one of these."""
    if symbols_in(mass) | symbols_in(span.low) | symbols_in(span.high) != {x}:
        return []
    centre, masses = min(max(span.low, 0), span.high), dict[int, Expr]()
    for width in (2**k for k in range(2, WIDEST_BULK + 1)):
        window = range(max(span.low, centre - width), min(span.high, centre + width) + 1)
        masses |= {k: settle(put(mass, {x: lift(k)}), assumed) for k in window if k not in masses}
        sizes = [ball(masses[k], 64) for k in window]
        if max(size.lower() for size in sizes) > 1 - sum(sizes):
            return [Peak(lift(k), masses[k], lift(k)) for k in window]
    return []
