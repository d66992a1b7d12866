"""Bounds that follow from linear inequalities, and signs of polynomials over a box."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from symbayes.kernel.algebra.values import Ratio

MAX_ROWS, MAX_DEGREE = 400, 300
ANY_SIGN = frozenset([-1, 0, 1])


@dataclass(frozen=True)
class Row:
    """constant + the sum of coefficient * unknown is positive, or if not strict, non-negative."""

    coefficients: Mapping[Any, Ratio]
    constant: Ratio
    strict: bool = False

    def negated(self) -> Row:
        return Row({x: -c for x, c in self.coefficients.items()}, -self.constant, self.strict)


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
        reaches_down = low is None or low < 0 or (low == 0 and not self.open_low)
        reaches_up = high is None or high > 0 or (high == 0 and not self.open_high)
        possible = {-1: low is None or low < 0, 0: reaches_down and reaches_up}
        possible[1] = high is None or high > 0
        return frozenset(sign for sign, can in possible.items() if can)

    def rows(self, unknown: Any) -> list[Row]:
        rows = [] if self.low is None else [Row({unknown: fmpq(1)}, -self.low, self.open_low)]
        if self.high is not None:
            rows.append(Row({unknown: fmpq(-1)}, self.high, self.open_high))
        return rows

    def integers(self) -> Bounds:
        """The bounds of the integers inside."""
        low, high = self.low, self.high
        if low is not None:
            low = fmpq(low.floor() + 1 if self.open_low else low.ceil())
        if high is not None:
            high = fmpq(high.ceil() - 1 if self.open_high else high.floor())
        return Bounds(low, high)


def bounds_of(form: Row, rows: Sequence[Row]) -> Bounds:
    """The range of a linear form, by Fourier-Motzkin elimination. Too wide, never too narrow."""
    target = object()
    link = Row({**form.coefficients, target: fmpq(-1)}, form.constant)
    rows = [*rows, link, link.negated()]
    while unknowns := dict.fromkeys(x for r in rows for x in r.coefficients if x is not target):
        x = min(unknowns, key=lambda u: sum(u in row.coefficients for row in rows))
        above = [row for row in rows if row.coefficients.get(x, 0) > 0]
        below = [row for row in rows if row.coefficients.get(x, 0) < 0]
        rows = [row for row in rows if x not in row.coefficients]
        rows += [_cancel(a, b, x) for a in above for b in below]
        if any(not r.coefficients and (r.constant, not r.strict) < (0, True) for r in rows):
            return Bounds(fmpq(1), fmpq(0))
        rows = _tightest(rows)[:MAX_ROWS]
    lows = [(-r.constant / c, r.strict) for r in rows if (c := r.coefficients[target]) > 0]
    highs = [(-r.constant / c, not r.strict) for r in rows if (c := r.coefficients[target]) < 0]
    low, open_low = max(lows, default=(None, False))
    high, closed_high = min(highs, default=(None, True))
    return Bounds(low, high, open_low, not closed_high)


def _cancel(a: Row, b: Row, x: Any) -> Row:
    scale = -a.coefficients[x] / b.coefficients[x]
    sums = dict(a.coefficients)
    for y, c in b.coefficients.items():
        sums[y] = sums.get(y, 0) + scale * c
    kept = {y: c for y, c in sums.items() if c}
    return Row(kept, a.constant + scale * b.constant, a.strict or b.strict)


def _tightest(rows: Sequence[Row]) -> list[Row]:
    """Of parallel rows, the one that says most."""
    best: dict[Any, tuple[tuple[Ratio, bool], Row]] = {}
    for row in rows:
        if row.coefficients:
            scale = max(map(abs, row.coefficients.values()))
            key = frozenset((x, (d := c / scale).p, d.q) for x, c in row.coefficients.items())
            slack = (row.constant / scale, not row.strict)
            if key not in best or slack < best[key][0]:
                best[key] = (slack, row)
    return [row for _, row in best.values()]


def polynomial_signs(polynomial: Any, box: Sequence[tuple[int, Bounds]]) -> frozenset[int]:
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
        if degree > MAX_DEGREE:
            return ANY_SIGN
        by_power: list[dict[Any, Ratio]] = [{} for _ in range(degree + 1)]
        for powers, c in polynomial.terms():
            by_power[powers[position]][(*powers[:position], 0, *powers[position + 1 :])] = c
        low, high = bounds.low, bounds.high
        if low is not None and high is not None:
            top, bottom = low + high * u, 1 + u
            ends = [0] * (not bounds.open_low) + [degree] * (not bounds.open_high)
        elif low is not None or high is not None:
            top, bottom = (high - u if low is None else low + u), u**0
            ends = [] if (bounds.open_high if low is None else bounds.open_low) else [0]
        elif not any(by_power[1::2]):
            top, bottom, ends = u, u**0, [0]
        else:
            return ANY_SIGN
        if len(polynomial) * degree**2 > 1_000_000:
            return ANY_SIGN
        polynomial = context.constant(0)
        for k, part in enumerate(reversed(by_power)):
            polynomial = polynomial * top + context.from_dict(part) * bottom**k
        closed_ends.append((position, ends))
    signs = {1 if c > 0 else -1 for c in polynomial.coeffs()}
    if len(signs) > 1:
        return ANY_SIGN
    return frozenset(signs if _never_zero(polynomial.monoms(), closed_ends) else signs | {0})


def _never_zero(monomials: Sequence[Any], closed_ends: Sequence[tuple[int, list[int]]]) -> bool:
    """Whether some term survives at every corner of the box that belongs to it."""
    if not monomials or not closed_ends:
        return bool(monomials)
    (position, ends), rest = closed_ends[0], closed_ends[1:]
    groups = [[m for m in monomials if m[position] == end] for end in ends] or [list(monomials)]
    return all(_never_zero(group, rest) for group in groups)
