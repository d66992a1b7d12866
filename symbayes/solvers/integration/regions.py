"""Conditions on a variable, turned into the limits of its sum or integral."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions, Signs
from symbayes.kernel.algebra.cases import cases, guard
from symbayes.kernel.algebra.isolate import isolated
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, is_infinite, less, linear
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.identities import Extent


class Stuck(Exception):
    """No method applies to this variable just now."""


@dataclass(frozen=True)
class Region(Extent):
    """Where `guard` is 1, as `assumed` has it, the integrand is `body` from low to high."""

    guard: Expr
    body: Expr


def regions(integrand: Expr, x: Expr, span: Span, assumed: Assumptions) -> Iterator[Region]:
    def prepare(expr: Expr, known: Assumptions) -> Expr:
        return isolated(expr, x, known)

    for case in cases(integrand, assumed.within(x, span), prepare):
        bounds = [(base, signs) for base, signs in case.guards if x in symbols_in(base)]
        outer = sympy.Mul(*(guard(*g) for g in case.guards if g not in bounds))
        for truth, lows, highs in _limits(bounds, x=x, span=span, assumed=assumed.assuming(outer)):
            for low in lows:
                for high in highs:
                    fits = less(low, high, strictly=not span.is_integer)
                    order = _tightest(low, lows, 1) * _tightest(high, highs, -1)
                    for part in cases(outer * truth * order * fits, assumed):
                        held = sympy.Mul(*(guard(*g) for g in part.guards))
                        yield Region(x, low, high, part.assumed, span.is_integer, held, case.value)


def _tightest(end: Expr, ends: Sequence[Expr], side: int) -> Expr:
    """1 where `end` is the first of the tightest."""
    position = ends.index(end)
    return sympy.Mul(
        *(
            less(side * other, side * end, strictly=k < position)
            for k, other in enumerate(ends)
            if k != position
        )
    )


def _limits(
    bounds: Sequence[tuple[Expr, Signs]], *, x: Expr, span: Span, assumed: Assumptions
) -> Iterator[tuple[Expr, list[Expr], list[Expr]]]:
    """For each sign that the slopes may have: that condition, the lower limits and the upper."""
    if not bounds:
        yield S.One, [span.low], [span.high]
        return
    signs, line = bounds[0][1], linear(bounds[0][0], x)
    if line is None:
        raise Stuck
    for direction in assumed.signs(line[0]):
        here = assumed.given(line[0], [direction])
        truth = guard(line[0], frozenset([direction]))
        sides = [frozenset([-1]), frozenset([1])] if signs == {-1, 1} else [signs]
        for rest, lows, highs in _limits(bounds[1:], x=x, span=span, assumed=here):
            if direction == 0:
                yield truth * rest * guard(line[1], signs), lows, highs
                continue
            root = simplify(-line[1] / line[0], here)
            if span.is_integer and signs == {0} and symbols_in(root) and not here.is_integer(root):
                raise Stuck
            for side in sides if signs != {0} or span.is_integer else ():
                above = {sign * direction for sign in side}
                low = [] if -1 in above else [_rounded(root, 1, 0 not in above, span, here)]
                high = [] if 1 in above else [_rounded(root, -1, 0 not in above, span, here)]
                yield truth * rest, _joined(lows, low), _joined(highs, high)


def _joined(ends: list[Expr], more: list[Expr]) -> list[Expr]:
    finite = [end for end in dict.fromkeys([*ends, *more]) if not is_infinite(end)]
    return finite or ends


def _rounded(root: Expr, side: int, is_strict: bool, span: Span, assumed: Assumptions) -> Expr:
    """The limit that a bound at `root` sets: for a sum, the nearest integer that it allows."""
    if not span.is_integer:
        return root
    if assumed.is_integer(root):
        return root + side * is_strict
    inward, outward = (sympy.ceiling, sympy.floor) if side > 0 else (sympy.floor, sympy.ceiling)
    if not assumed.is_integer(root.as_content_primitive()[1]):
        raise Stuck
    return outward(root) + side if is_strict else inward(root)
