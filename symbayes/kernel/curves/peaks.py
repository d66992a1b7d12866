"""The points among which a curve takes its greatest value."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations, pairwise

from sympy import S

from symbayes.kernel.algebra.calculus import at_most, compare
from symbayes.kernel.algebra.cases import equal, settle
from symbayes.kernel.algebra.products import is_zero
from symbayes.kernel.algebra.values import is_infinite, is_undefined, put
from symbayes.kernel.curves.stretches import Curve, Leg, Stretch
from symbayes.kernel.errors import require
from symbayes.kernel.functions import Expr


@dataclass(frozen=True)
class Peak:
    """A local maximum. If `until` is not `point`, the function is level up to there."""

    point: Expr
    value: Expr
    until: Expr
    is_attained: bool = True
    has_ends: bool = True  # False for a level stretch that an end of it does not belong to


def peaks(curve: Curve, *, is_density: bool = True) -> list[Peak]:
    """Every local maximum is among these. Where a density jumps, it has both values."""
    if curve.span.is_integer:
        found = [peak for part in curve.stretches() for peak in _integer_peaks(curve, part)]
    else:
        parts = curve.smooth_stretches()
        found = [Peak(p.low, curve.at(p.low), p.low) for p in parts if p.low == p.high]
        parts = [part for part in parts if part.low != part.high]
        jumps = {} if is_density else _jumps(curve, parts)
        found += [peak for part in parts for peak in _real_peaks(curve, part, jumps)]
        found += [Peak(end, value, end) for (end, _), value in jumps.items()]
    level = [peak for peak in found if peak.until != peak.point]
    return [p for p in dict.fromkeys(found) if not any(_is_end(p, each, curve) for each in level)]


def _is_end(peak: Peak, level: Peak, curve: Curve) -> bool:
    is_there = peak.point == peak.until and peak.point in (level.point, level.until)
    return is_there and equal(peak.value, level.value, curve.assumed)


def _jumps(curve: Curve, parts: list[Stretch]) -> dict[tuple[Expr, int], Expr]:
    """The value at each end of a stretch where that is not the limit from the stretch's side."""
    found = {}
    for part in (part for part in parts if part.formula != curve.expr):
        for end, side in ((part.low, 1), (part.high, -1)):
            if not curve.leaves_out(end) and not is_undefined(value := curve.at(end)):
                if not equal(value, curve.limit(part.formula, end, side), curve.assumed):
                    found[end, side] = value
    return found


def _real_peaks(curve: Curve, part: Stretch, jumps: dict[tuple[Expr, int], Expr]) -> list[Peak]:
    """The top of each leg, unless the function goes on rising beyond it."""

    def has(end: Expr, side: int) -> bool:
        return not curve.leaves_out(end) and (end, side) not in jumps

    legs, found = curve.runs("slope", part), []
    tops = {leg: curve.height(leg, -1) for leg, after in pairwise(legs) if leg.trend > after.trend}
    beyond = dict(pairwise(legs))
    for left, right in combinations(tops, 2):
        if (twice := curve.mirror(left, right, beyond[right])) is not None:
            is_image = is_mirrored(curve, left, right, beyond[right], twice)
            require(is_image, "the formula does not mirror one peak in the other")
            tops[right] = tops[left]  # no digits could show that they tie
    for leg in legs:
        low, high = leg.low, leg.high
        if leg.trend == 0:
            is_there = (
                leg.formula != 0 or is_infinite(high - low) or curve.assumed.positive(high - low)
            )
            has_ends = all(is_infinite(e) or has(e, side) for e, side in ((low, 1), (high, -1)))
            found.append(Peak(low, curve.height(leg, 1), high, is_there, has_ends))
        elif leg in tops:
            found.append(Peak(high, tops[leg], high))
        elif not leg.turns[leg.trend > 0]:
            end, side = (high, -1) if leg.trend > 0 else (low, 1)
            found.append(Peak(end, curve.height(leg, side), end, has(end, side)))
    return found


def is_mirrored(curve: Curve, left: Leg, right: Leg, beyond: Leg, twice: Expr) -> bool:
    """Whether x -> twice - x keeps the formula, and takes the top of one leg to that of the other.

    The image of a turning point is one too, and the legs `right` and `beyond` hold only one.
    """
    image, assumed = twice - left.high, curve.assumed
    if not is_zero(put(left.formula, {curve.x: twice - curve.x}) - left.formula, assumed):
        return False
    return compare(right.low, image, assumed) < 0 and compare(image, beyond.high, assumed) < 0


def _integer_peaks(curve: Curve, part: Stretch) -> list[Peak]:
    """A peak is at an end, or next to a point where the step f(x + 1) - f(x) stops rising."""
    formula, low, high, assumed = part.formula, part.low, part.high, curve.assumed
    if at_most(high, low, assumed) or high - low == 1:
        return [Peak(k, put(formula, {curve.x: k}), k) for k in dict.fromkeys([low, high])]
    if (signs := curve.before_last(part).signs(curve.step(part))) in ({1}, {-1}):
        return _unbeaten(curve, part, [high if 1 in signs else low])
    steps = curve.chart("step", part)
    require(at_most(low + 2, high, assumed), "the stretch may have only one or two values")
    if 0 in steps.signs:
        require(not steps.points, "the function is level on only a part of a stretch")
        return _level_peaks(curve, part)
    near = [low, low + 1] if steps.signs[0] < 0 else [] if is_infinite(low) else [low]
    for point, turn in zip(steps.points, pairwise(steps.signs), strict=True):
        near += [] if turn == (-1, 1) else [curve.floor(point) + k for k in (0, 1)]
    near += [high - 1, high] if steps.signs[-1] > 0 else [] if is_infinite(high) else [high]
    return _unbeaten(curve, part, near)


def _level_peaks(curve: Curve, part: Stretch) -> list[Peak]:
    """Every step is 0, except perhaps the first and the last."""
    inner = next((k for k in (part.low + 1, part.high - 1) if not is_infinite(k)), S.Zero)
    height = curve.at(inner, part.formula)
    ends = {k: curve.at(k, part.formula) for k in (part.low, part.high) if not is_infinite(k)}
    odd = {k: value for k, value in ends.items() if not equal(value, height, curve.assumed)}
    level = Peak(part.low + int(part.low in odd), height, part.high - int(part.high in odd))
    return [level, *(Peak(k, value, k) for k, value in odd.items())]


def _unbeaten(curve: Curve, part: Stretch, points: list[Expr]) -> list[Peak]:
    """Those of the integers that are not plainly below a neighbour."""
    found, x, assumed = [], curve.x, curve.assumed
    for point in dict.fromkeys(points):
        if is_infinite(point):
            value = curve.limit(part.formula, point, 1 if point < 0 else -1)
            found.append(Peak(point, value, point, is_attained=False))
            continue
        value = put(part.formula, {x: point})
        beside = (
            k for k in (point - 1, point + 1) if settle(part.span(True).contains(k), assumed) == 1
        )
        if not any(assumed.positive(put(part.formula, {x: k}) - value) for k in beside):
            found.append(Peak(point, value, point))
    return found
