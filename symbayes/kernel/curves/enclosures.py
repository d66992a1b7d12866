"""The sign of a numerical function all through one cell of its range, by interval arithmetic.

A cell is an open interval, and may reach to a pole or to infinity. There a plain evaluation meets
inf - inf or 0 * inf. So a sum is first divided by its largest term, and a product that is monotonic
is bounded by its values, or its limits, at the two ends.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from math import factorial
from typing import Any, TypeVar

import sympy
from flint import arb, fmpq
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.products import factorise, rebuild, simplify
from symbayes.kernel.algebra.values import Span, holds_any, is_infinite, is_undefined, linear, put
from symbayes.kernel.balls import ball, tails
from symbayes.kernel.balls.arithmetic import INFINITY, ZERO, Ball
from symbayes.kernel.balls.work import precision, tick
from symbayes.kernel.curves.intervals import EVERYTHING, POSITIVE, PROBABILITY, Interval, Unbounded
from symbayes.kernel.curves.trends import is_special, trend
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import Expr, symbols_in

BITS = 128
DEAR_BITS = 64  # for a sum, an integral or a root that is left standing
FAR = sympy.Integer(2**40)  # how far along a tail its largest term is chosen
Cell = tuple[Expr, Expr]  # if the ends are equal, that one point
T = TypeVar("T")
_DISTRIBUTIONS = (fn.BetaRegularized, fn.GammaRegularized)


def _shortfall(n: int, u: Ball) -> Ball:
    if n == 0:
        return u.log() - u.digamma()
    return factorial(n) * arb(n + 1).zeta(u) - factorial(n - 1) / u**n


class Enclosures:
    """Bounds on functions of x. If the span is whole, a sign is claimed only at the integers."""

    def __init__(self, x: Expr, span: Span, assumed: Assumptions) -> None:
        self.x, self.span = x, span
        self.assumed = assumed.within(x, Span(span.low, span.high, True, True))
        self._known: dict[Any, Any] = {}

    def sign(self, expr: Expr, cell: Cell) -> int | None:
        """1 or -1 if it is shown to be defined, and to have that sign, all through the cell."""
        tick("following a sign")
        with precision(BITS):
            return self._sign(self._opened(expr), cell, self.span.is_integer, depth=2)

    def trend(self, expr: Expr, cell: Cell) -> int | None:
        """1 if it is shown to rise strictly all through the cell, -1 if to fall."""
        with precision(BITS):
            return self._trend(self._opened(expr), cell, depth=2)

    def sign_at(self, expr: Expr, point: Expr) -> int | None:
        """-1, 0 or 1 at one point inside the span; None where it is undefined or cannot be told."""
        tick("following a sign")
        with precision(BITS):
            return self._sign_at(self._opened(expr), point)

    def sign_near(self, expr: Expr, cell: Cell, side: int) -> int | None:
        """That of the value or the limit at the cell's low end (side 1) or high end (side -1)."""
        with precision(BITS):
            return self._sign_near(self._opened(expr), cell, side)

    def _kept(self, key: Any, work: Callable[[], T]) -> T | None:
        """Worked out once. None if it could not be."""
        if key not in self._known:
            try:
                self._known[key] = work()
            except OutOfTime:
                raise
            except (Unbounded, Unclear, Unsupported):
                self._known[key] = None
        return self._known[key]  # type: ignore[no-any-return]

    def _opened(self, expr: Expr) -> Expr:
        def work() -> Expr:
            found = {d: d.args[0] for d in expr.atoms(fn.Digamma) if self.x in symbols_in(d)}
            return put(expr, {d: sympy.log(u) - fn.Shortfall(0, u) for d, u in found.items()})

        return self._kept(("opened", expr), work)

    # Signs

    def _sign(self, expr: Expr, cell: Cell, is_integer: bool, depth: int) -> int | None:
        key = ("sign", expr, cell, is_integer, depth)
        return self._kept(
            key, lambda: next(filter(None, self._signs(expr, cell, is_integer, depth)), None)
        )

    def _signs(self, expr: Expr, cell: Cell, is_integer: bool, depth: int) -> Iterator[int | None]:
        """What each argument makes of the sign, the cheapest first."""
        plain = self._bounds(expr, cell)
        yield None if plain is None else plain.sign
        if not is_integer and self._is_seen_to_change(expr, cell):
            return
        if expr.is_Mul:
            signs = (self._sign(factor, cell, is_integer, depth) or 0 for factor in expr.args)
            yield reduce(lambda a, b: a and a * b, signs)
        elif expr.is_Pow and self.x not in symbols_in(expr.exp):
            side = self._sign(expr.base, cell, is_integer, depth)
            yield side and (side ** (expr.exp % 2) if expr.exp.is_Integer else max(side, 0))
        elif expr.is_Add and depth and plain is not None and not expr.has(fn.Root):
            yield self._by_largest_term(expr, cell, is_integer, depth)
        if not self._is_delicate(expr, cell):
            return
        if expr.is_Add and not is_special(expr):
            factored = self._kept(("factored", expr), lambda: simplify(expr, self.assumed))
            if plain is not None and factored is not None and not factored.is_Add:
                for_one = (self._in_factors(f, cell) or 0 for f in sympy.Mul.make_args(factored))
                yield reduce(operator.mul, for_one)
        if depth and not expr.is_Mul and (rise := self._trend(expr, cell, depth - 1)):
            yield rise if self._sign_near(expr, cell, 1) in (0, rise) else None
            yield -rise if self._sign_near(expr, cell, -1) in (0, -rise) else None

    def _is_seen_to_change(self, expr: Expr, cell: Cell) -> bool:
        """Whether a few points show both signs, so that no argument is worth trying."""
        if is_special(expr):
            return False
        points = (point for point in (*cell, self._typical(cell)) if not is_infinite(point))
        return {-1, 1} <= {self._plain_sign(expr, point) for point in points}

    def _is_delicate(self, expr: Expr, cell: Cell) -> bool:
        """Whether narrower cells may never settle it, so that the dearer arguments are needed."""
        if self.span.is_integer:  # its cells can be narrowed to single values
            return any(map(is_infinite, cell)) or is_special(expr)
        is_at_an_end = cell[0] == self.span.low or cell[1] == self.span.high
        if is_at_an_end or self._bounds(expr, cell) is None:
            return True
        return not all(self._plain_sign(expr, end) for end in cell)

    def _plain_sign(self, expr: Expr, point: Expr) -> int | None:
        found = self._bounds(expr, (point, point))
        return None if found is None else found.sign

    def _in_factors(self, factor: Expr, cell: Cell) -> int | None:
        """The sign of one factor of a normal form, which is not to be factored again."""
        if (plain := self._bounds(factor, cell)) is not None and plain.sign:
            return plain.sign
        base, exponent = factor.as_base_exp()
        if not (base.is_Add and exponent.is_Integer):
            return None
        side = self._by_largest_term(base, cell, False, 0)
        return side and int(side ** (exponent % 2))

    def _by_largest_term(self, total: Expr, cell: Cell, is_integer: bool, depth: int) -> int | None:
        terms = self._kept(("terms", total), lambda: self._terms(total)) or ()
        sizes = [self._bounds(term, (point := self._typical(cell), point)) for term in terms]
        if not terms or None in sizes:
            return None
        size = [max(abs(s.low), abs(s.high)) for s in sizes if s is not None]
        largest = terms[size.index(max(size))]
        plain = self._bounds(largest, cell)
        if plain is None or not plain.sign:
            return None
        shares = self._kept(("shares", total, largest), lambda: self._shares(terms, largest)) or ()
        parts = [self._tight(share, cell, is_integer, depth) for share in shares]
        known = [part for part in parts if part is not None]
        if len(known) < len(terms):
            return None
        side = reduce(operator.add, known).sign
        return side and side * plain.sign

    def _terms(self, total: Expr) -> list[Expr]:
        """The terms of a sum. A factor that is a sum of unlike things is multiplied out."""
        found = []
        for term in sympy.Add.make_args(total):
            sums = [f for f in term.args if f.is_Add and self._is_unlike(f)] if term.is_Mul else []
            if len(sums) == 1:
                rest = sympy.Mul(*(f for f in term.args if f is not sums[0]))
                found += self._terms(sympy.Add(*(rest * part for part in sums[0].args)))
            else:
                found.append(term)
        return found

    def _is_unlike(self, total: Expr) -> bool:
        is_line = linear(total, self.x) is not None
        return self.x in symbols_in(total) and not is_line and not holds_any(total, fn.Phi)

    def _shares(self, terms: list[Expr], largest: Expr) -> list[Expr]:
        return [sympy.powsimp(term / largest, combine="exp") for term in terms]

    def _typical(self, cell: Cell) -> Expr:
        low, high = cell
        if is_infinite(low) and is_infinite(high):
            return S.Zero
        if is_infinite(low) or is_infinite(high):
            return -FAR * (abs(high) + 1) if is_infinite(low) else FAR * (abs(low) + 1)
        return (low + high) / 2

    def _trend(self, expr: Expr, cell: Cell, depth: int) -> int | None:
        if is_special(expr) and (found := self._evident_trend(expr)):
            return found
        slope = self._derivative(expr)
        is_defined = self._bounds(expr, cell) is not None
        return self._sign(slope, cell, False, depth) if is_defined and slope is not None else None

    def _evident_trend(self, expr: Expr) -> int | None:
        return self._kept(("trend", expr), lambda: trend(expr, self.x, self.assumed))

    def _derivative(self, expr: Expr) -> Expr:
        return self._kept(("derivative", expr), lambda: self._opened(derivative(expr, self.x)))

    def _sign_at(self, expr: Expr, point: Expr) -> int | None:
        def work() -> int | None:
            if (plain := self._plain_sign(expr, point)) is not None:
                return plain
            return self._exact_sign(put(expr, {self.x: point}))

        return self._kept(("sign at", expr, point), work)

    def _exact_sign(self, value: Expr) -> int | None:
        signs = () if is_undefined(value) else self.assumed.signs(value)
        return min(signs) if len(signs) == 1 else None

    def _sign_near(self, expr: Expr, cell: Cell, side: int) -> int | None:
        end = cell[side < 0]
        if not is_infinite(end) and self._bounds(expr, (end, end)) is not None:
            return self._sign_at(expr, end)
        value = self._limit(expr, end, side)
        return None if value is None else self._exact_sign(value)

    def _limit(self, expr: Expr, end: Expr, side: int) -> Expr:
        if holds_any(expr, fn.Shortfall):
            return None
        return self._kept(
            ("limit", expr, end, side), lambda: limit(expr, self.x, end, side, self.assumed)
        )

    # Bounds

    def _tight(self, product: Expr, cell: Cell, is_integer: bool, depth: int) -> Interval | None:
        """Bounds on a product whose factors may pull opposite ways."""
        plain = self._bounds(product, cell)
        varying = [f for f in sympy.Mul.make_args(product) if self.x in symbols_in(f)]
        if plain is None or not plain.sign or len(varying) < 2 or not depth:
            return plain
        low, high = (cell[0] + 1, cell[1] - 1) if is_integer else cell
        growth = self._kept(
            ("growth", product, is_integer), lambda: self._growth(varying, is_integer)
        )
        if growth is None or low == high or not self._sign(growth, cell, False, depth - 1):
            return plain
        first, last = self._end(product, low, 1), self._end(product, high, -1)
        found = first.hull(last)
        return plain.meet(found * Interval.holding(arb(1, 2.0**-100)) if is_integer else found)

    def _growth(self, factors: list[Expr], is_integer: bool) -> Expr:
        """What has one sign wherever their product is monotonic, if that product is never zero."""
        if is_integer:
            product = sympy.Mul(*factors)
            return (
                rebuild(factorise(put(product, {self.x: self.x + 1}) / product, self.assumed)) - 1
            )
        slopes = [self._derivative(f) for f in factors]
        if None in slopes:
            raise Unbounded
        pairs = zip(slopes, factors, strict=True)
        return self._opened(sympy.Add(*(sympy.powsimp(s / f, combine="exp") for s, f in pairs)))

    def _end(self, expr: Expr, end: Expr, side: int) -> Interval:
        """The value at one end of a cell, or the limit there."""
        if not is_infinite(end) and (found := self._bounds(expr, (end, end))) is not None:
            return found
        value = self._limit(expr, end, side)
        return (value is not None and self._bounds(value, (end, end))) or EVERYTHING

    def _bounds(self, expr: Expr, cell: Cell) -> Interval | None:
        """None unless it is defined, and continuous, all through the cell."""
        if self.x not in symbols_in(expr):
            return self._kept(expr, lambda: _constant(expr))
        return self._kept((expr, cell), lambda: self._evaluated(expr, cell))

    def _evaluated(self, expr: Expr, cell: Cell) -> Interval:
        def of(part: Expr) -> Interval:
            if (found := self._bounds(part, cell)) is None:
                raise Unbounded
            return found

        args = expr.args
        if (line := self._kept(("line", expr), lambda: linear(expr, self.x))) is not None:
            return _on_line(*line, cell)  # exactly 0 at an end where it vanishes
        if expr.is_Add or expr.is_Mul:
            return reduce(operator.add if expr.is_Add else operator.mul, map(of, args))
        if expr.is_Pow and expr.exp.is_Integer:
            return of(expr.base) ** int(expr.exp)
        if expr.is_Pow:
            return (of(expr.base).log() * of(expr.exp)).exp()
        if isinstance(expr, fn.Shortfall):
            n = int(args[0])
            return (
                of(args[1]).on_positives(lambda u: _shortfall(n, u), INFINITY, ZERO).meet(POSITIVE)
            )
        if expr.func in _FUNCTIONS:
            return _FUNCTIONS[expr.func](of(args[0]))
        if cell[0] == cell[1]:
            return _constant(put(expr, {self.x: cell[0]}))
        return self._between_its_ends(expr, cell)

    def _between_its_ends(self, expr: Expr, cell: Cell) -> Interval:
        if not (rise := self._evident_trend(expr)):
            raise Unbounded
        ends = []
        for end, side in zip(cell, (1, -1), strict=True):
            found = self._end(expr, end, side)
            ends.append(found.low if side == rise else found.high)
        found = Interval(*ends[::rise])
        return found.meet(PROBABILITY) if isinstance(expr, _DISTRIBUTIONS) else found


def _constant(value: Expr) -> Interval:
    if value.is_Rational:
        return Interval.holding(arb(fmpq(value.p, value.q)))
    return Interval.holding(ball(value, DEAR_BITS if holds_any(value, fn.Binder) else BITS))


def _on_line(slope: Expr, intercept: Expr, cell: Cell) -> Interval:
    ends = []
    for end in cell:
        if not is_infinite(end):
            ends.append(_constant(slope * end + intercept))
        elif side := _constant(slope).sign:
            ends.append(_constant(side * end))
        else:
            raise Unbounded
    return ends[0].hull(ends[1])


def _phi(z: Interval) -> Interval:
    return z.through(lambda v: operator.add(*tails.phi(v))).meet(PROBABILITY)


_FUNCTIONS: dict[type, Callable[[Interval], Interval]] = {
    sympy.exp: Interval.exp,
    sympy.log: Interval.log,
    sympy.atan: lambda u: u.through(lambda v: v.atan()),
    sympy.sin: lambda u: u.wave("sin"),
    sympy.cos: lambda u: u.wave("cos"),
    fn.Gamma: Interval.gamma,
    fn.Phi: _phi,
}
