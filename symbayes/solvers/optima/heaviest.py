"""The search for the shortest run of likeliest values that holds a given probability."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import compare
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.balls.arithmetic import Ball
from symbayes.kernel.balls.signs import ball
from symbayes.kernel.clock import tick
from symbayes.kernel.curves.peaks import Peak, peaks
from symbayes.kernel.curves.stretches import Sketch
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, lift, lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.summaries.dependence import Dependence
from symbayes.solvers.optima.contest import highest
from symbayes.solvers.optima.level_sets import scattered
from symbayes.solvers.optima.sketcher import Sketcher

MOST_VALUES = 20_000  # of a count with no list of values, on each side of its mode


def heaviest(masses: Dependence, level: Expr, shown: str) -> tuple[Value, Value, Sketch]:
    """Its two ends, and the sketch of the masses. `shown` is the quantity, for a refusal."""
    assumed, sketch = masses.assumed, Sketch()
    if masses.domain.values is not None:
        line = sorted(masses.domain.values)
        tops = [Peak(lift(v), masses.at(v), lift(v)) for v in line]
        mode = highest(tops, assumed)[0][0].point
    else:
        curve = masses.curve(sketch)
        span = curve.span
        if symbols_in(span.low) or symbols_in(span.high):
            raise Unsupported("this interval needs numbers", "Give the symbols values with `set`.")
        sketcher = Sketcher(curve.expr, curve.x, span, assumed)
        tops, sketch = peaks(sketcher), sketcher.sketch
        mode = highest(tops, assumed)[0][0].point
        line = list(
            range(max(span.low, mode - MOST_VALUES), min(span.high, mode + MOST_VALUES) + 1)
        )
    start = line.index(lower(mode))

    @cache
    def mass(k: int) -> Expr:
        tick("adding up the likeliest values")
        if masses.domain.values is None and abs(k - start) >= MOST_VALUES:
            raise Unsupported(
                f"the interval would have more than the limit of {MOST_VALUES:,} values"
            )
        return masses.at(line[k]) if 0 <= k < len(line) else S.NegativeOne

    if (found := _spread(mass, start, level, assumed)) is None:
        raise scattered(shown)
    low, high, least = found
    inside = Span(lift(line[low]), lift(line[high]))
    outside = (top for top in tops if inside.contains(top.point) * inside.contains(top.until) != 1)
    if any(compare(top.value, least, assumed) >= 0 for top in outside):
        raise scattered(shown)
    return line[low], line[high], sketch


def _spread(
    mass: Callable[[int], Expr], start: int, level: Expr, assumed: Assumptions
) -> tuple[int, int, Expr] | None:
    """Take values from the mode outwards, with their equals, until the level is reached.

    Gives the first and the last position, and the least mass taken. Past an end, `mass` is -1.
    """
    low = high = start
    taken, least = [mass(start)], mass(start)
    while True:
        step = low - 1 if compare(mass(low - 1), mass(high + 1), assumed) >= 0 else high + 1
        if compare(mass(step), least, assumed) < 0:
            if _reaches(taken, level, assumed):
                break
            least = mass(step)
        if mass(step) == -1:
            return None
        low, high = min(low, step), max(high, step)
        taken.append(mass(step))
    if _reaches([m for m in taken if compare(m, least, assumed) > 0], level, assumed):
        return None  # it took in a dip, to get to a hill that would have been enough
    return low, high, least


@lru_cache(maxsize=MOST_VALUES)
def _roughly(mass: Expr) -> Ball:
    return ball(mass, 64)


def _reaches(masses: list[Expr], level: Expr, assumed: Assumptions) -> bool:
    """Whether they add up to the level. The exact sum is made only if it may."""
    if not any(map(symbols_in, (level, *masses))) and sum(map(_roughly, masses)) < _roughly(level):
        return False
    return compare(sympy.Add(*masses), level, assumed) >= 0
