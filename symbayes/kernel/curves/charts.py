"""Every point at which a function of one symbol changes sign, and its sign between them.

No point can be missed. The function is factored, or is a polynomial, or is monotonic between the
zeros of its derivative; or else a `survey` cuts its range into cells that each show their signs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import compare, derivative, in_order
from symbayes.kernel.algebra.isolate import zeros
from symbayes.kernel.algebra.products import factorise, is_zero, separated, simplify
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, is_infinite, power, put, rational
from symbayes.kernel.balls.digits import decimal, sign
from symbayes.kernel.balls.scope import parts
from symbayes.kernel.balls.work import tick
from symbayes.kernel.curves.cells import Curve, Run, Survey, runs
from symbayes.kernel.curves.real_roots import numerator, real_roots, slope_numerator
from symbayes.kernel.errors import OutOfTime, Rejected, Unsupported
from symbayes.kernel.functions import Expr, symbols_in

DERIVATIVES = 2  # how many times Rolle's theorem is applied
LONG = 25  # a numerical formula of more parts is quicker to cut into cells
FEW_FACTORS = 3  # the derivative of a longer product is not worth bounding
SIMPLE = 1000  # a root is tested for being a fraction with a denominator up to this
_OFFSET = sympy.sqrt(2) / 3


@dataclass(frozen=True)
class Chart:
    """A function's sign on each stretch between the ends and the points.

    If the span is whole, the signs hold at the integers, and a point may merely lie between two.
    """

    points: list[Expr]
    signs: list[int]


def chart(
    forms: Sequence[Expr],
    x: Expr,
    span: Span,
    assumed: Assumptions,
    survey: Survey,
    total: Expr = None,
) -> Chart:
    """The signs of a function that has one formula, strictly between the ends of the span.

    All the `forms` have its sign. The first is for algebra, and intervals try the last first.
    If it is the step of a function of a count, `total` is that function.
    """
    found = _by_algebra(forms[0], x, span.low, span.high, assumed, DERIVATIVES)
    return found or _by_cells(forms[::-1], x, span, assumed, survey, total)


def slope_chart(expr: Expr, x: Expr, span: Span, assumed: Assumptions, survey: Survey) -> Chart:
    """Where a continuous function rises and where it falls."""
    expr = _in_gammas(expr, x, span, assumed)
    if found := _slopes_by_algebra(expr, x, span.low, span.high, assumed, DERIVATIVES):
        return found
    slope, powers = _slope(expr, x, assumed.within(x, _inside(span.low, span.high)))
    if (shape := unscaled(expr, x, assumed)).is_Add or not powers:
        return _by_cells([derivative(shape, x)], x, span, assumed, survey)
    forms = [aligned(slope, assumed)] + [derivative(shape, x)] * (len(powers) <= FEW_FACTORS)
    return _by_cells(forms, x, span, assumed, survey)


def _in_gammas(expr: Expr, x: Expr, span: Span, assumed: Assumptions) -> Expr:
    """With each binomial coefficient that varies written out."""
    inside = assumed.within(x, replace(span, open_low=True, open_high=True))
    return put(expr, {c: simplify(c, inside) for c in expr.atoms(fn.Choose) if x in symbols_in(c)})


def unscaled(expr: Expr, x: Expr, assumed: Assumptions) -> Expr:
    """Without the positive factors that are free of x."""
    factors = sympy.Mul.make_args(expr)
    return sympy.Mul(*(f for f in factors if x in symbols_in(f) or not assumed.positive(f)))


def log_slope(powers: Mapping[Expr, Expr], x: Expr) -> Expr:
    """The derivative of the logarithm of a product of powers."""
    return sympy.Add(
        *(e * derivative(b, x) / b + derivative(e, x) * sympy.log(b) for b, e in powers.items())
    )


def singular_parts(expr: Expr, x: Expr, assumed: Assumptions) -> Iterator[tuple[Expr, bool]]:
    """What might vanish and so break the function, innermost first; and if it must be positive."""
    if x not in symbols_in(expr) or isinstance(expr, fn.Binder):
        return
    for argument in expr.args:
        yield from singular_parts(argument, x, assumed)
    if not expr.args or x not in symbols_in(part := expr.args[0]):
        return
    if isinstance(expr, sympy.log | fn.Gamma) or (expr.is_Pow and not assumed.is_integer(expr.exp)):
        yield from [] if assumed.positive(part) else [(part, True)]
    elif expr.is_Pow and not assumed.nonnegative(expr.exp) and not assumed.nonzero(part):
        yield part, False


def _inside(low: Expr, high: Expr) -> Span:
    return Span(low, high, True, True)


def _by_algebra(
    expr: Expr, x: Expr, low: Expr, high: Expr, assumed: Assumptions, depth: int
) -> Chart | None:
    tick("following a sign")
    here = assumed.within(x, _inside(low, high))
    if len(signs := here.signs(expr)) == 1:
        return Chart([], [min(signs)])
    found = zeros(expr, x, here)
    if found is None:
        found = real_roots(expr, numerator(expr, x, here), x, low, high)
    is_long = symbols_in(expr) == {x} and len(parts(expr)) > LONG
    if (
        found is None
        and depth
        and not is_long
        and next(singular_parts(expr, x, here), None) is None
    ):
        found = _by_slope(expr, x, low, high, assumed, depth)
    return None if found is None else _charted(expr, x, found, low, high, assumed)


def _charted(
    expr: Expr, x: Expr, points: list[Expr], low: Expr, high: Expr, assumed: Assumptions
) -> Chart:
    points = in_order(points, low, high, assumed)
    inside = (_between(a, b, assumed) for a, b in pairwise([low, *points, high]))
    return Chart(points, [compare(put(expr, {x: p}), S.Zero, assumed) for p in inside])


def _between(low: Expr, high: Expr, assumed: Assumptions) -> Expr:
    """A point inside the interval: a rational one, where that is to be had."""
    if is_infinite(low) or is_infinite(high):
        middle = S.Zero if low == -high else high - 1 if is_infinite(low) else low + 1
    else:
        middle = (low + high) / 2
    if symbols_in(middle) or middle.is_Rational:
        return middle
    near = sympy.Rational(decimal(middle + _OFFSET / 10**20, 30))
    return near if _inside(low, high).contains(near) == 1 else middle


def _slope(expr: Expr, x: Expr, assumed: Assumptions) -> tuple[Expr, dict[Expr, Expr]]:
    """What has the sign of the derivative; and the powers, if that comes from their logarithm."""
    outer, form = separated(factorise(expr, assumed), x)
    if not form.powers or not all(assumed.positive(base) for base in form.powers):
        return derivative(expr, x), {}
    scale = sympy.Mul(rational(outer.coefficient), *(power(*p) for p in outer.powers.items()))
    return compare(scale, S.Zero, assumed) * log_slope(form.powers, x), dict(form.powers)


def _slopes_by_algebra(
    expr: Expr, x: Expr, low: Expr, high: Expr, assumed: Assumptions, depth: int
) -> Chart | None:
    slope, powers = _slope(expr, x, assumed.within(x, _inside(low, high)))
    if powers and values.holds_any(slope, fn.Digamma):
        if (found := _level_points(slope, tuple(powers.items()), x, low, high)) is not None:
            return _charted(slope, x, found, low, high, assumed)
    return _by_algebra(slope, x, low, high, assumed, depth)


@lru_cache(maxsize=64)
def _level_points(
    slope: Expr, powers: tuple[tuple[Expr, Expr], ...], x: Expr, low: Expr, high: Expr
) -> list[Expr] | None:
    return real_roots(slope, slope_numerator(dict(powers), x), x, low, high)


def _by_slope(
    expr: Expr, x: Expr, low: Expr, high: Expr, assumed: Assumptions, depth: int
) -> list[Expr] | None:
    """Between two turning points a continuous function has one zero at most."""
    try:
        if (slopes := _slopes_by_algebra(expr, x, low, high, assumed, depth - 1)) is None:
            return None
        found = []
        for a, b in pairwise([low, *slopes.points, high]):
            ends = limit(expr, x, a, 1, assumed), limit(expr, x, b, -1, assumed)
            first, last = (compare(end, S.Zero, assumed) for end in ends)
            found += [root(expr, x, a, b)] if first * last < 0 else [b] if last == 0 else []
    except OutOfTime:
        raise
    except (Unclear, Unsupported):
        return None
    return found


def simple_fraction(value: Expr) -> Expr | None:
    """The fraction that a number seems to be. The offset keeps its digits clear of 0."""
    near = sympy.Rational(decimal(value + _OFFSET, 16)) - sympy.Rational(decimal(_OFFSET, 20))
    guess = near.limit_denominator(SIMPLE)
    return guess if abs(near - guess) * 10**13 < 1 + abs(near) else None


def root(expr: Expr, x: Expr, low: Expr, high: Expr) -> Expr:
    """The one change of sign. No digits could show that it falls exactly on a fraction."""
    found = fn.Root(expr, x, low, high)
    if symbols_in(found):
        return found
    guess = simple_fraction(found)
    is_inside = guess is not None and _inside(low, high).contains(guess) == 1
    if is_inside and is_zero(put(expr, {x: guess}), Assumptions()):
        return guess
    return fn.Root(expr, x, _short_of(low, found), _short_of(high, found))


def _short_of(end: Expr, point: Expr) -> Expr:
    """The end itself or, if that is a root too, a short decimal between it and the point."""
    if not end.has(fn.Root):
        return end
    middle = (end + point) / 2 + _OFFSET / 10**20
    decimals = (sympy.Rational(decimal(middle, digits)) for digits in range(1, 12))
    return next((d for d in decimals if sign((end - d) * (d - point)) == 1), end)


def _by_cells(
    forms: Sequence[Expr],
    x: Expr,
    span: Span,
    assumed: Assumptions,
    survey: Survey,
    total: Expr = None,
) -> Chart:
    forms = [unscaled(_in_gammas(form, x, span, assumed), x, assumed) for form in forms]
    forms = [form for form in dict.fromkeys(forms) if symbols_in(form) <= {x}]
    if not forms or symbols_in(span.low) or symbols_in(span.high):
        mend = "Give them values with `set`, or narrow their ranges, as with `assume a > 1`."
        raise Unsupported("the equation for it cannot be solved while other symbols are free", mend)
    is_rough = values.holds_any(forms[0], fn.Zero, sympy.floor, sympy.ceiling, sympy.Mod)
    is_wavy = is_infinite(span.high - span.low) and values.holds_any(forms[0], sympy.sin, sympy.cos)
    curve = Curve(forms, x, span, assumed, total)
    try:
        cuts = survey(curve)
    except OutOfTime:
        raise
    except Unsupported:
        if is_rough or is_wavy:
            raise Unsupported("the function jumps or swings too often to be followed") from None
        raise
    if (found := runs(curve, cuts)) is None:
        raise Rejected("the checker rejected a step: the cuts do not show the signs")
    return _integer_chart(found) if span.is_integer else _real_chart(found, forms[0], x, span)


def _integer_chart(found: list[Run]) -> Chart:
    points, signs = [], [next((run.sign for run in found if run.sign), 1)]
    for run, following in pairwise([*found, None]):
        assert run is not None
        after = following.sign if following else 0
        if run.sign == 0:
            points.append(run.low)
        elif after == -run.sign:  # both are single integers, or one is a cell beside its own end
            points.append(run.high + (S.Half if run.low == run.high else -S.Half))
        else:
            continue
        signs.append(after or signs[-1])
    return Chart(points, signs)


def _real_chart(found: list[Run], expr: Expr, x: Expr, span: Span) -> Chart:
    """Each root is given as wide an interval as holds no other."""
    turns = [(a, b) for a, b in pairwise(found) if a.sign == 0 or b.sign == -a.sign]
    points, start = [], span.low
    for k, (run, _) in enumerate(turns):
        stop = span.high if k == len(turns) - 1 else run.high
        points.append(root(expr, x, start, stop) if run.sign else run.low)
        start = run.high
    return Chart(points, [found[0].sign, *(after.sign for _, after in turns)])
