"""Derivatives, and the points at which a function of one symbol changes sign."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from itertools import combinations, islice, pairwise
from typing import Any

import sympy
from flint import fmpq, fmpq_poly, fmpz
from sympy import S

from symbayes.algebra import values
from symbayes.algebra.facts import Facts
from symbayes.algebra.isolate import zeros
from symbayes.algebra.limits import Unclear, limit
from symbayes.algebra.polynomials import Factored, by_powers
from symbayes.algebra.products import factorise, is_zero, separated
from symbayes.algebra.values import Ratio, Span, is_infinite, power, put, ratio, rational
from symbayes.core import functions as fn
from symbayes.core.errors import Unsupported
from symbayes.core.functions import Expr, symbols_in
from symbayes.numeric.digits import decimal, sign
from symbayes.numeric.work import tick

MAX_DEGREE = 3000
MOST_PAIRS = 45
SCAN = 240  # points at which a function with no algebra to it is looked at


class Undecided(Unsupported):
    """The way on depends on the sign of `subject`."""

    def __init__(self, cause: str, mend: str, subject: Expr) -> None:
        super().__init__(cause, mend)
        self.subject = subject


def doubt(cause: str, subject: Expr) -> Unsupported:
    """A refusal. If it hangs on the sign of a subject, each sign can be tried in turn."""
    if subject is None or not symbols_in(subject):
        return Unsupported(cause)
    return Undecided(cause, "Give the symbols values with `set`, or narrow their ranges.", subject)


def derivative(expr: Expr, x: Expr) -> Expr:
    if x not in symbols_in(expr):
        return S.Zero
    if expr == x:
        return S.One
    args = expr.args
    if expr.is_Add:
        return sympy.Add(*(derivative(arg, x) for arg in args))
    if expr.is_Mul:
        parts = (sympy.Mul(*args[:k], derivative(a, x), *args[k + 1 :]) for k, a in enumerate(args))
        return sympy.Add(*parts)
    if expr.is_Pow:
        base, exponent = args
        steady = exponent * power(base, exponent - 1) * derivative(base, x)
        return steady + (
            expr * sympy.log(base) * derivative(exponent, x) if x in symbols_in(exponent) else 0
        )
    if isinstance(expr, fn.Integral | fn.Series):
        body, t, low, high = args
        inside = (
            expr.func(derivative(body, x), t, low, high) if x in symbols_in(body) - {t} else S.Zero
        )
        moving = [(end, side) for end, side in ((high, 1), (low, -1)) if x in symbols_in(end)]
        if not moving or isinstance(expr, fn.Integral):
            return inside + sum(
                side * put(body, {t: end}) * derivative(end, x) for end, side in moving
            )
    varying = [k for k, arg in enumerate(args) if x in symbols_in(arg)]
    slope = _slope(expr, varying[0]) if len(varying) == 1 else None
    if slope is None:
        raise Unsupported(f"no derivative is known of {expr.func.__name__} in that argument")
    return slope * derivative(args[varying[0]], x)


def _slope(expr: Expr, position: int) -> Expr:
    u = expr.args[position]
    if isinstance(expr, sympy.exp | sympy.log | sympy.sin | sympy.cos | sympy.atan):
        return expr.fdiff()
    if isinstance(expr, fn.Gamma):
        return expr * fn.Digamma(u)
    if isinstance(expr, fn.Phi):
        return sympy.exp(-(u**2) / 2) / sympy.sqrt(2 * sympy.pi)
    if isinstance(expr, fn.BetaRegularized) and position == 0:
        a, b = expr.args[1:]
        return power(u, a - 1) * power(1 - u, b - 1) / values.beta(a, b)
    if isinstance(expr, fn.GammaRegularized) and position == 1:
        return -power(u, expr.args[0] - 1) * sympy.exp(-u) / values.gamma(expr.args[0])
    return None


def compare(a: Expr, b: Expr, facts: Facts) -> int:
    """The sign of a - b, or Unsupported."""
    if a.is_Rational and b.is_Rational:  # SymPy would first reduce their difference
        left, right = fmpz(a.p) * b.q, fmpz(b.p) * a.q
        return int(left > right) - int(left < right)
    if a == b or is_infinite(a) or is_infinite(b):
        return 0 if a == b else 1 if a is S.Infinity or b is S.NegativeInfinity else -1
    signs = facts.signs(a - b)
    if len(signs) == 1:
        return min(signs)
    names = " and ".join(sorted(x.name for x in symbols_in(a - b)))
    if not names:
        raise Unsupported("two values agree too closely to tell which is larger")
    mend = "Give them values with `set`, or narrow their ranges."
    raise Undecided(
        f"the answer takes different forms for different values of {names}", mend, a - b
    )


def at_most(a: Expr, b: Expr, facts: Facts) -> bool:
    """Whether a <= b is proved."""
    if is_infinite(a) or is_infinite(b):
        return bool(a == b or a is S.NegativeInfinity or b is S.Infinity)
    return facts.nonnegative(b - a)


def in_order(points: list[Expr], low: Expr, high: Expr, facts: Facts) -> list[Expr]:
    """Those of the points that lie strictly inside the interval, in order and once each."""
    inside = [
        p
        for p in points
        if not (at_most(p, low, facts) or at_most(high, p, facts))
        and compare(low, p, facts) < 0 > compare(p, high, facts)
    ]
    inside.sort(key=cmp_to_key(lambda a, b: compare(a, b, facts)))
    return [p for k, p in enumerate(inside) if not k or compare(inside[k - 1], p, facts)]


@dataclass(frozen=True)
class Chart:
    """A function's sign on each stretch between the ends and the points."""

    points: list[Expr]
    signs: list[int]
    is_proved: bool = True


def _between(low: Expr, high: Expr) -> Expr:
    if is_infinite(low) or is_infinite(high):
        return S.Zero if low == -high else high - 1 if is_infinite(low) else low + 1
    return (low + high) / 2


def chart(expr: Expr, x: Expr, low: Expr, high: Expr, facts: Facts, depth: int = 2) -> Chart:
    """The signs of a function that has one smooth formula on the interval."""
    tick("following a sign")
    here = facts.within(x, Span(low, high, True, True))
    if len(signs := here.signs(expr)) == 1:
        return Chart([], [min(signs)])
    is_proved, found = True, zeros(expr, x, here)
    if found is None:
        found = _algebraic(expr, _numerator(expr, x, here), x, low, high)
    if found is None and depth:
        found = _by_slope(expr, x, low, high, facts, depth)
    if (
        found is None
        and depth == 2
        and symbols_in(expr) | symbols_in(low) | symbols_in(high) == {x}
    ):
        is_rough = values.holds_any(expr, fn.Zero, sympy.floor, sympy.ceiling, sympy.Mod)
        if is_rough or (is_infinite(high - low) and values.holds_any(expr, sympy.sin, sympy.cos)):
            raise Unsupported("the function jumps or swings too often to be searched")
        found, is_proved = _scanned(expr, x, low, high), False
    if found is None:
        mend = "Give them values with `set`, or narrow their ranges, as with `assume a > 1`."
        raise Unsupported("the equation for it cannot be solved while other symbols are free", mend)
    return _charted(expr, x, [low, *in_order(found, low, high, facts), high], facts, is_proved)


def _charted(expr: Expr, x: Expr, ends: list[Expr], facts: Facts, is_proved: bool) -> Chart:
    inside = (_rational_between(a, b) for a, b in pairwise(ends))
    return Chart(ends[1:-1], [compare(put(expr, {x: p}), S.Zero, facts) for p in inside], is_proved)


def _rational_between(low: Expr, high: Expr) -> Expr:
    middle = _between(low, high)
    if symbols_in(middle) or middle.is_Rational:
        return middle
    return sympy.Rational(decimal(middle, 30))


def slope_chart(expr: Expr, x: Expr, low: Expr, high: Expr, facts: Facts, depth: int = 2) -> Chart:
    """Where a function rises and where it falls."""
    here = facts.within(x, Span(low, high, True, True))
    outer, form = separated(factorise(expr, here), x)
    if not all(here.positive(base) for base in form.powers) or not form.powers:
        return chart(derivative(expr, x), x, low, high, facts, depth)
    side = compare(
        sympy.Mul(rational(outer.coefficient), *(power(*p) for p in outer.powers.items())),
        S.Zero,
        facts,
    )
    slope = side * log_slope(form.powers, x)
    if not values.holds_any(slope, fn.Digamma):
        return chart(slope, x, low, high, facts, depth)
    found = _level_points(slope, tuple(form.powers.items()), x, low, high)
    if found is None:
        return chart(slope, x, low, high, facts, depth)
    return _charted(slope, x, [low, *in_order(found, low, high, facts), high], facts, True)


@lru_cache(maxsize=64)
def _level_points(
    slope: Expr, powers: tuple[tuple[Expr, Expr], ...], x: Expr, low: Expr, high: Expr
) -> list[Expr] | None:
    return _algebraic(slope, _slope_numerator(dict(powers), x), x, low, high)


def log_slope(powers: Mapping[Expr, Expr], x: Expr) -> Expr:
    return sympy.Add(
        *(e * derivative(b, x) / b + derivative(e, x) * sympy.log(b) for b, e in powers.items())
    )


def _as_polynomial(base: Expr, x: Expr) -> Any:
    found = by_powers(Factored(fmpq(1), {base: S.One}), x) if symbols_in(base) == {x} else None
    if not found or not all(c.is_Rational for c in found.values()) or max(found) > MAX_DEGREE:
        return None
    return fmpq_poly([ratio(found.get(k, S.Zero)) for k in range(max(found) + 1)])


def _numerator(expr: Expr, x: Expr, facts: Facts) -> Any:
    """A polynomial with rational coefficients among whose roots are all the zeros; or None."""
    result = fmpq_poly([1])
    for base in factorise(expr, facts).powers:
        if x in symbols_in(base) and not facts.nonzero(base):
            if (polynomial := _as_polynomial(base, x)) is None:
                return None
            result *= polynomial
    return result


def _slope_numerator(powers: Mapping[Expr, Expr], x: Expr) -> Any:
    """Of the logarithmic derivative, if the Gamma functions cancel to a rational function."""
    factors, classes = [], defaultdict(list)
    for base, exponent in powers.items():
        is_gamma = isinstance(base, fn.Gamma)
        polynomial = _as_polynomial(base.args[0] if is_gamma else base, x)
        if polynomial is None or not exponent.is_Rational:
            return None
        if is_gamma:
            steps = int(polynomial[0].floor())
            classes[str(polynomial - steps)].append((steps, polynomial - steps, ratio(exponent)))
        else:
            factors.append((polynomial, ratio(exponent)))
    for members in classes.values():
        every = [steps for steps, _, _ in members]
        if sum(count for *_, count in members) or max(every) - min(every) > MAX_DEGREE:
            return None
        for k in range(min(every), max(every)):
            factors.append(
                (members[0][1] + k, sum(count for steps, _, count in members if steps > k))
            )
    top, bottom = fmpq_poly([0]), fmpq_poly([1])
    for polynomial, count in factors:
        top = top * polynomial + bottom * polynomial.derivative() * count
        bottom *= polynomial
    return top if top.is_zero() else top // top.gcd(bottom)


def _algebraic(expr: Expr, polynomial: Any, x: Expr, low: Expr, high: Expr) -> list[Expr] | None:
    if polynomial is None or polynomial.is_zero() or symbols_in(low) or symbols_in(high):
        return None
    found = []
    for factor, count in polynomial.factor()[1]:
        if factor.degree() == 1:
            found.append(rational(-factor[0] / factor[1]))
            continue
        degree, top = factor.degree(), abs(factor.leading_coefficient())
        sizes = (
            abs(c / top).ceil().bit_length() // (degree - k)
            for k, c in enumerate(factor.coeffs()[:-1])
        )
        bound = fmpq(2) ** (max(sizes) + 2)  # Fujiwara's, on the size of the roots
        start, stop = (ratio(e) if e.is_Rational else s * bound for e, s in ((low, -1), (high, 1)))
        brackets = _isolated(factor, start, stop)
        if (
            count % 2
            and polynomial.degree() > 6
            and factor.degree() == polynomial.degree()
            and low.is_Rational
        ):
            body = expr
        else:
            body = sympy.Add(*(rational(c) * x**k for k, c in enumerate(factor.numer().coeffs())))
        ends = {
            start: low if is_infinite(low) else rational(start),
            stop: high if is_infinite(high) else rational(stop),
        }
        found += [fn.Root(body, x, *(ends.get(e, rational(e)) for e in pair)) for pair in brackets]
    return found


def _isolated(polynomial: Any, low: Ratio, high: Ratio) -> list[tuple[Ratio, Ratio]]:
    """An interval for each root of an irreducible polynomial, by Descartes' rule of signs."""
    found, waiting = [], [(low, high)]
    while waiting:
        a, b = waiting.pop()
        moved = fmpq_poly(polynomial(fmpq_poly([a, b - a])).coeffs()[::-1])(fmpq_poly([1, 1]))
        signs = [c > 0 for c in moved.numer().coeffs() if c]
        changes = sum(s != t for s, t in pairwise(signs))
        if changes == 1:
            found.append((a, b))
        elif changes:
            middle = fmpq(0) if a < 0 < b else (a + b) / 2
            waiting += [(a, middle), (middle, b)]
    return found


def _by_slope(
    expr: Expr, x: Expr, low: Expr, high: Expr, facts: Facts, depth: int
) -> list[Expr] | None:
    """Between two turning points there is one zero at most."""
    try:
        slopes = slope_chart(expr, x, low, high, facts, depth - 1)
        found = []
        for a, b in pairwise([low, *slopes.points, high]):
            ends = limit(expr, x, a, 1, facts), limit(expr, x, b, -1, facts)
            first, last = (compare(end, S.Zero, facts) for end in ends)
            found += [_root(expr, x, a, b)] if first * last < 0 else [b] if last == 0 else []
    except (Unclear, Unsupported):
        return None
    return found


def _root(expr: Expr, x: Expr, low: Expr, high: Expr) -> Expr:
    """The one change of sign. No digits could show that it falls exactly on an integer."""
    root = fn.Root(expr, x, low, high)
    if symbols_in(root):
        return root
    is_short = low.is_Rational and high.is_Rational and high - low <= 1
    near = (
        high.floor() if is_short else sympy.Rational(decimal(root + sympy.sqrt(2) / 3, 12)).floor()
    )
    is_inside = Span(low, high, True, True).contains(near) == 1
    return near if is_inside and is_zero(put(expr, {x: near}), Facts()) else root


def _marks(expr: Expr, x: Expr) -> set[Expr]:
    """Where one term of a sum most outweighs another, as at a narrow peak of a mixture."""
    facts, found = Facts(), set[Expr]()
    for base in factorise(expr, facts).powers:
        terms = base.args if base.is_Add and not values.holds_any(base, fn.Binder) else ()
        for a, b in islice(combinations(terms, 2), MOST_PAIRS):
            powers = separated(factorise(a / b, facts), x)[1].powers
            if any(x in symbols_in(exponent) for exponent in powers.values()):
                if all(values.coefficients(each, x) for each in powers):
                    found.update(zeros(log_slope(powers, x), x, facts) or ())
    return {m if m.is_Rational else sympy.Rational(decimal(m, 12)) for m in found}


def _scanned(expr: Expr, x: Expr, low: Expr, high: Expr) -> list[Expr]:
    """The changes of sign between points spread over every scale. Others may be missed."""
    sizes = [sympy.Rational(5, 4) ** k for k in range(-SCAN // 4, SCAN // 4)]
    sizes = [sympy.Rational(int(s * 10**8), 10**8) for s in sizes]
    if is_infinite(low) and is_infinite(high):
        grid = [*(-s for s in reversed(sizes)), *sizes]
    elif is_infinite(low) or is_infinite(high):
        grid = [high - s for s in reversed(sizes)] if is_infinite(low) else [low + s for s in sizes]
    else:
        shares = {*(s / (1 + s) for s in sizes), *(sympy.Rational(k, SCAN) for k in range(1, SCAN))}
        grid = [low + (high - low) * share for share in sorted(shares)]
    gaps = [side * S(3) ** k for side in (1, -1) for k in range(-14, 3)]
    near = (mark + gap for mark in _marks(expr, x) for gap in gaps)
    seen = []
    for point in sorted({*grid, *(p for p in near if low < p < high)}):
        tick("following a sign")
        seen += [(point, s)] if (s := sign(put(expr, {x: point}))) else []
    return [_root(expr, x, a, b) for (a, s), (b, t) in pairwise(seen) if s != t]
