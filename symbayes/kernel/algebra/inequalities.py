"""Bounds that follow from linear inequalities, and signs of polynomials over a box."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from symbayes.kernel.algebra.values import Ratio

# Past these sizes less is concluded, so that the work stays bounded.
_MAX_ROWS, _MAX_DEGREE, _MAX_WORK, _MAX_SIDES = 400, 300, 1_000_000, 11
ANY_SIGN = frozenset([-1, 0, 1])


@dataclass(frozen=True)
class Inequality:
    """constant + the sum of coefficient * unknown is positive, or if not strict, non-negative."""

    coefficients: Mapping[Any, Ratio]
    constant: Ratio
    strict: bool = False

    def negated(self) -> Inequality:
        opposite = {x: -c for x, c in self.coefficients.items()}
        return Inequality(opposite, -self.constant, self.strict)


@dataclass(frozen=True)
class Bounds:
    """An interval with rational ends; None is no bound."""

    low: Ratio | None = None
    high: Ratio | None = None
    open_low: bool = False
    open_high: bool = False

    def signs(self) -> frozenset[int]:
        low, high = self.low, self.high
        if low is not None and high is not None:
            if low > high or (low == high and (self.open_low or self.open_high)):
                return frozenset()
        found = ANY_SIGN
        if low is not None and low >= 0:
            found -= {-1, 0} if low > 0 or self.open_low else {-1}
        if high is not None and high <= 0:
            found -= {0, 1} if high < 0 or self.open_high else {1}
        return found

    def integers(self) -> Bounds:
        """The bounds of the integers inside."""
        low, high = self.low, self.high
        if low is not None:
            low = fmpq(low.floor() + 1 if self.open_low else low.ceil())
        if high is not None:
            high = fmpq(high.ceil() - 1 if self.open_high else high.floor())
        return Bounds(low, high)


def bounds_of(form: Inequality, rows: Sequence[Inequality]) -> Bounds:
    """The range of a linear form, by Fourier-Motzkin elimination. Too wide, never too narrow."""
    target = object()
    link = Inequality({**form.coefficients, target: fmpq(-1)}, form.constant)
    rows = [*rows, link, link.negated()]
    while unknowns := dict.fromkeys(x for r in rows for x in r.coefficients if x is not target):
        x = min(unknowns, key=lambda u: sum(u in row.coefficients for row in rows))
        rows = _eliminated(rows, x)
        if any(not r.coefficients and (r.constant, not r.strict) < (0, True) for r in rows):
            return Bounds(fmpq(1), fmpq(0))
        rows = _tightest(rows)[:_MAX_ROWS]
    lows = [(-r.constant / c, r.strict) for r in rows if (c := r.coefficients[target]) > 0]
    highs = [(-r.constant / c, not r.strict) for r in rows if (c := r.coefficients[target]) < 0]
    low, open_low = max(lows, default=(None, False))
    high, closed_high = min(highs, default=(None, True))
    return Bounds(low, high, open_low, not closed_high)


def _eliminated(rows: Sequence[Inequality], x: Any) -> list[Inequality]:
    above = [row for row in rows if row.coefficients.get(x, 0) > 0]
    below = [row for row in rows if row.coefficients.get(x, 0) < 0]
    free = [row for row in rows if x not in row.coefficients]
    return free + [_cancel(a, b, x) for a in above for b in below]


def _cancel(a: Inequality, b: Inequality, x: Any) -> Inequality:
    scale = -a.coefficients[x] / b.coefficients[x]
    sums = dict(a.coefficients)
    for y, c in b.coefficients.items():
        sums[y] = sums.get(y, 0) + scale * c
    kept = {y: c for y, c in sums.items() if c}
    return Inequality(kept, a.constant + scale * b.constant, a.strict or b.strict)


def _tightest(rows: Sequence[Inequality]) -> list[Inequality]:
    """Of parallel rows, the one that says most."""
    best: dict[Any, tuple[tuple[Ratio, bool], Inequality]] = {}
    for row in rows:
        if row.coefficients:
            scale = max(map(abs, row.coefficients.values()))
            key = frozenset((x, (d := c / scale).p, d.q) for x, c in row.coefficients.items())
            slack = (row.constant / scale, not row.strict)
            if key not in best or slack < best[key][0]:
                best[key] = (slack, row)
    return [row for _, row in best.values()]


def polynomial_signs(
    polynomial: Any, atoms: list[Any], bounds: Callable[[Any], Bounds], rows: Sequence[Inequality]
) -> frozenset[int]:
    """Its signs on the box of its atoms' own bounds, and with each row as one side of that box."""
    found = _box_signs(polynomial, [(k, bounds(x)) for k, x in enumerate(atoms)])
    ties = (row for row in rows if len(row.coefficients) > 1)
    sides = [(x, row) for row in ties for x in row.coefficients if x in atoms]
    for x, row in sides[:_MAX_SIDES]:
        if len(found) <= 1:
            break
        every = list(dict.fromkeys([*atoms, *row.coefficients]))
        context = fmpq_mpoly_ctx.get(("x", len(every)), "lex")
        gens = dict(zip(every, context.gens(), strict=True))
        others = sum(c * gens[y] for y, c in row.coefficients.items() if y != x)
        end = -(others + row.constant) / row.coefficients[x]
        if row.coefficients[x] > 0:
            side = replace(bounds(x), low=end, open_low=row.strict)
        else:
            side = replace(bounds(x), high=end, open_high=row.strict)
        box = [(every.index(x), side), *((k, bounds(y)) for k, y in enumerate(every) if y != x)]
        found &= _box_signs(polynomial.project_to_context(context), box)
    return found


def _box_signs(polynomial: Any, box: Sequence[tuple[int, Bounds]]) -> frozenset[int]:
    """The signs that a FLINT polynomial may take, with each listed generator in its bounds.

    Each generator in turn is mapped onto (0, inf); if then all coefficients agree in sign, so does
    the polynomial. A bound may be a polynomial in the generators listed after it.
    """
    context = polynomial.context()
    closed_ends = []
    for position, bounds in box:
        degree, u = int(polynomial.degrees()[position]), context.gens()[position]
        if degree <= 0:
            continue
        if degree > _MAX_DEGREE or len(polynomial) * degree**2 > _MAX_WORK:
            return ANY_SIGN
        by_power: list[dict[Any, Ratio]] = [{} for _ in range(degree + 1)]
        for powers, c in polynomial.terms():
            by_power[powers[position]][(*powers[:position], 0, *powers[position + 1 :])] = c
        if bounds.low is None and bounds.high is None and any(by_power[1::2]):
            return ANY_SIGN
        top, bottom, ends = _from_half_line(bounds, u, degree)
        polynomial = context.constant(0)
        for k, part in enumerate(reversed(by_power)):
            polynomial = polynomial * top + context.from_dict(part) * bottom**k
        closed_ends.append((position, ends))
    signs = frozenset(1 if c > 0 else -1 for c in polynomial.coeffs())
    is_strict = len(signs) == 1 and _never_zero(polynomial.monoms(), closed_ends)
    return signs if is_strict else signs | {0}


def _from_half_line(bounds: Bounds, u: Any, degree: int) -> tuple[Any, Any, list[int]]:
    """top/bottom, which covers the bounds as u > 0; and the power of u that rules a closed end."""
    low, high = bounds.low, bounds.high
    if low is not None and high is not None:
        ends = ((0, bounds.open_low), (degree, bounds.open_high))
        return low + high * u, 1 + u, [k for k, is_open in ends if not is_open]
    if high is not None:
        return high - u, 1, [] if bounds.open_high else [0]
    if low is not None:
        return low + u, 1, [] if bounds.open_low else [0]
    return u, 1, [0]  # for an even polynomial


def _never_zero(monomials: Sequence[Any], closed_ends: Sequence[tuple[int, list[int]]]) -> bool:
    """Whether some term survives at every corner of the box that belongs to it."""
    if not monomials or not closed_ends:
        return bool(monomials)
    (position, ends), rest = closed_ends[0], closed_ends[1:]
    groups = [[m for m in monomials if m[position] == end] for end in ends] or [list(monomials)]
    return all(_never_zero(group, rest) for group in groups)
