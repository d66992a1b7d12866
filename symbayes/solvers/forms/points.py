"""Points across the ranges of the symbols, for counter-examples and numerical comparison."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator

import sympy
from flint import fmpq

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import guard
from symbayes.kernel.algebra.inequalities import Bounds
from symbayes.kernel.algebra.values import Ratio, put, rational
from symbayes.kernel.functions import Expr, symbols_in

_MAX_UNROLLED = 2000  # items of symbolic data that are filled in

Point = dict[Expr, Expr]


def points(wanted: Iterable[Expr], assumed: Assumptions, count: int) -> Iterator[Point]:
    """Up to `count` points at which the assumptions hold: the same ones in every run."""
    unknowns = set(wanted)
    for _ in assumed.constraints:
        tied = [symbols_in(e) for e, _ in assumed.constraints if symbols_in(e) & unknowns]
        unknowns.update(*tied)
    unknowns -= set(assumed.items)
    ordered = sorted(unknowns, key=lambda x: (x not in assumed.integers, x.name))
    rng = random.Random(0)
    for attempt in range(8 * count):
        known, point = assumed, {}
        for x in ordered:
            point[x] = rational(_pick(known.bounds(x), x in assumed.integers, attempt, rng))
            known = known.given(x - point[x], [0])
        relevant = ((e, signs) for e, signs in assumed.constraints if symbols_in(e) <= set(point))
        if all(guard(put(e, point), signs) == 1 for e, signs in relevant):
            yield point
            if (count := count - 1) == 0:
                return


def at(expr: Expr, point: Point, assumed: Assumptions) -> Expr:
    """The value at a point, with symbolic data filled in as well."""
    expr = _unrolled(put(expr, point))
    data = {}
    for item in expr.atoms(fn.Item):
        rng = random.Random(str((item, sorted(map(str, point.items())))))
        fixed = assumed
        for x, value in point.items():
            fixed = fixed.given(x - value, [0])
        data[item] = rational(_pick(fixed.bounds(item), assumed.is_integer(item), 2, rng))
    return put(expr, data)


def _unrolled(expr: Expr) -> Expr:
    if not values.holds_any(expr, fn.Item):
        return expr
    if isinstance(expr, fn.Series | fn.Product | fn.Largest):
        body, i, low, high = expr.args
        if low.is_Integer and high.is_Integer and high - low < _MAX_UNROLLED:
            parts = [_unrolled(put(body, {i: sympy.Integer(k)})) for k in range(low, high + 1)]
            if not isinstance(expr, fn.Largest):
                return (sympy.Add if isinstance(expr, fn.Series) else sympy.Mul)(*parts)
            while len(parts) > 1:
                parts = [*parts[2:], fn.Max(parts[0], parts[1])]
            return parts[0]
    return values.descend(expr, _unrolled)


def _pick(bounds: Bounds, is_integer: bool, attempt: int, rng: random.Random) -> Ratio:
    """The first attempts go to the ends of the range, and later ones spread over its scales."""
    low, high = bounds.low, bounds.high
    if attempt < 2:
        end, is_open = (high, bounds.open_high) if attempt else (low, bounds.open_low)
        if end is not None and not is_open:
            return end
    share = fmpq(rng.randrange(1, 997), 997)
    if low is not None and high is not None:
        share = (share, share**3, 1 - share**3)[attempt % 3]
        value = low + (high - low) * share
    else:
        size = share * (2, 10, 10, 300)[attempt % 4]
        value = low + size if low is not None else high - size if high is not None else size
        value = -value if low is None and high is None and rng.random() < 0.5 else value
    return fmpq(value.round()) if is_integer else value
