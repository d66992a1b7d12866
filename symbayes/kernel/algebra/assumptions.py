"""What is known of the symbols, and the signs that follow from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.inequalities import ANY_SIGN, Bounds, Row, bounds_of, polynomial_signs
from symbayes.kernel.algebra.polynomials import Factored, as_polynomial
from symbayes.kernel.algebra.products import factorise, is_zero
from symbayes.kernel.algebra.values import (
    HOLDS_FOR,
    Span,
    coefficients,
    is_infinite,
    order,
    put,
    ratio,
    rational,
)
from symbayes.kernel.balls.digits import decimal, sign
from symbayes.kernel.balls.work import tick
from symbayes.kernel.functions import Expr, symbols_in

Signs = frozenset[int]
POSITIVE, ZERO, NEGATIVE = frozenset([1]), frozenset([0]), frozenset([-1])
NON_NEGATIVE, NON_POSITIVE = POSITIVE | ZERO, NEGATIVE | ZERO
_ROUNDED = (sympy.floor, sympy.ceiling)


@dataclass(frozen=True, eq=False)
class Assumptions:
    """Constraints on real symbols. Every answer errs on the side of "it may be either"."""

    constraints: tuple[tuple[Expr, Signs], ...] = ()
    integers: frozenset[Expr] = frozenset()
    varying: frozenset[Expr] = frozenset()  # the values of continuous variables
    items: Mapping[Expr, tuple[tuple[Expr, ...], Span]] = field(default_factory=dict)
    factored: dict[Expr, Factored] = field(default_factory=dict, init=False, repr=False)
    _known: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def given(self, expr: Expr, signs: Iterable[int]) -> Assumptions:
        """These facts, and that `expr` has one of the signs."""
        constraint = (expr, frozenset(signs))
        if constraint not in self._known:
            self._known[constraint] = replace(self, constraints=(*self.constraints, constraint))
        return self._known[constraint]  # type: ignore[no-any-return]

    def assuming(self, truth: Expr) -> Assumptions:
        """These facts, and what they can hold of a product of conditions."""
        for factor in sympy.Mul.make_args(truth):
            if isinstance(factor, fn.Condition):
                self = self.given(factor.args[0], HOLDS_FOR[factor.func])._cleared(factor)
            elif isinstance(1 - factor, fn.Zero):
                self = self.given((1 - factor).args[0], POSITIVE | NEGATIVE)
        return self

    def _cleared(self, condition: Expr) -> Assumptions:
        """With a condition on a quotient, also what it says of the one factor of unknown sign."""
        subject = condition.args[0]
        if not subject.is_Add or all(x.is_Symbol for x in _row(subject).coefficients):
            return self
        before = replace(self, constraints=self.constraints[:-1])
        form = factorise(subject, before)
        unknown = [base for base in form.powers if before.plain_signs(base) != POSITIVE]
        if len(unknown) != 1 or form.powers[unknown[0]] != 1 or unknown[0] == subject:
            return self
        side = 1 if form.coefficient > 0 else -1
        return self.given(unknown[0], {side * sign for sign in HOLDS_FOR[condition.func]})

    def within(self, symbol: Expr, span: Span) -> Assumptions:
        """These facts, with a new symbol that lies in `span`."""
        if (symbol, span) not in self._known:
            others = tuple(c for c in self.constraints if symbol not in symbols_in(c[0]))
            whole = self.integers | {symbol} if span.is_integer else self.integers - {symbol}
            varying = self.varying - {symbol} if span.is_integer else self.varying | {symbol}
            wider = replace(self, constraints=others, integers=whole, varying=varying)
            self._known[symbol, span] = wider.assuming(span.contains(symbol))
        return self._known[symbol, span]  # type: ignore[no-any-return]

    def is_integer(self, expr: Expr) -> bool:
        if expr.is_Add or expr.is_Mul or isinstance(expr, fn.Max | fn.Min | fn.Abs | sympy.Mod):
            return all(map(self.is_integer, expr.args))
        if expr.is_Pow or isinstance(expr, fn.Power):
            return all(map(self.is_integer, expr.args)) and self.nonnegative(expr.args[1])
        if isinstance(expr, fn.Item):
            return expr.args[0] in self.items and self.items[expr.args[0]][1].is_integer
        if isinstance(expr, fn.Series | fn.Largest):
            return not is_infinite(expr.args[3]) and self.inside(expr).is_integer(expr.args[0])
        if isinstance(expr, fn.If):
            return self.is_integer(expr.args[1]) and self.is_integer(expr.args[2])
        is_rounded = isinstance(expr, fn.Condition | sympy.floor | sympy.ceiling)
        return bool(expr.is_Integer or expr in self.integers or is_rounded)

    def positive(self, expr: Expr) -> bool:
        return self.plain_signs(expr) <= POSITIVE or self.signs(expr) <= POSITIVE

    def nonnegative(self, expr: Expr) -> bool:
        return -1 not in self.plain_signs(expr) or -1 not in self.signs(expr)

    def nonzero(self, expr: Expr) -> bool:
        return 0 not in self.plain_signs(expr) or 0 not in self.signs(expr)

    def signs(self, expr: Expr) -> Signs:
        """The signs that `expr` may have where it is defined; none, if the facts contradict."""
        found = self.plain_signs(expr)
        if len(found) <= 1 or expr.is_Atom:
            return found
        if ("signs", expr) not in self._known:
            form = factorise(expr, self)
            parts = [self._power_signs(base, e) for base, e in form.powers.items()]
            lead = frozenset([(form.coefficient > 0) - (form.coefficient < 0)])
            self._known["signs", expr] = found & _product([lead, *parts])
        return self._known["signs", expr]  # type: ignore[no-any-return]

    def plain_signs(self, expr: Expr) -> Signs:
        """The signs that can be told without factoring."""
        if expr.is_Rational or is_infinite(expr):
            is_positive = expr.p > 0 if expr.is_Rational else expr is S.Infinity
            return ZERO if expr is S.Zero else POSITIVE if is_positive else NEGATIVE
        if expr.is_Add and is_infinite(expr.args[0]):
            return self.plain_signs(expr.args[0])
        if expr not in self._known:
            self._known[expr] = ANY_SIGN  # in case the question leads back to itself
            self._known[expr] = self._plain_signs(expr)
        return self._known[expr]  # type: ignore[no-any-return]

    def _plain_signs(self, expr: Expr) -> Signs:
        tick("deciding signs")
        if not symbols_in(expr):
            found = self._shape_signs(expr)
            if len(found) > 1 and (numeric := sign(expr)) is not None:
                return frozenset([numeric])
            return ZERO if len(found) > 1 and expr.is_Add and is_zero(expr, self) else found
        found = self._shape_signs(expr)
        shift, rest = expr.as_coeff_Add(rational=True)
        scale, rest = rest.as_content_primitive() if shift else (S.One, rest)
        if not (shift / scale).is_Integer and self.is_integer(rest):
            found -= ZERO
        for other, signs in self.constraints:
            found &= signs if other == expr else ANY_SIGN
            found &= _product([signs, NEGATIVE]) if 0 not in signs and other == -expr else ANY_SIGN
        if len(found) > 1:
            found &= self.bounds(expr).signs()
        if len(found) > 1 and expr.is_Add and not all(x.is_Symbol for x in _row(expr).coefficients):
            found &= self._polynomial_signs(expr)
            found &= self._square_signs(expr) if found >= POSITIVE | NEGATIVE else ANY_SIGN
        return found

    def _shape_signs(self, expr: Expr) -> Signs:
        args = expr.args
        if expr.is_Mul:
            return _product(map(self.plain_signs, args))
        if expr.is_Add:
            parts = [self.plain_signs(arg) for arg in args]
            found = frozenset().union(*parts)
            if found >= POSITIVE | NEGATIVE:
                return ANY_SIGN
            return found - ZERO if any(0 not in part for part in parts) else found
        if expr.is_Pow or isinstance(expr, fn.Power):
            return self._power_signs(*args)
        if isinstance(expr, sympy.exp | fn.Phi | fn.GammaRegularized) or expr in (S.Pi, S.Exp1):
            return POSITIVE
        if isinstance(expr, fn.Gamma):
            return POSITIVE if self.positive(args[0]) else POSITIVE | NEGATIVE
        if isinstance(expr, fn.Choose):
            inside = all(self.positive(x + 1) for x in (*args, args[0] - args[1]))
            whole = all(map(self.is_integer, args)) and self.nonnegative(args[0])
            return POSITIVE if inside else NON_NEGATIVE if whole else ANY_SIGN
        if isinstance(expr, fn.BetaRegularized):
            return POSITIVE if self.positive(args[0]) else NON_NEGATIVE
        if isinstance(expr, sympy.log | sympy.atan):
            return self.signs(args[0] - 1 if isinstance(expr, sympy.log) else args[0])
        if isinstance(expr, fn.Abs):
            return _product([s := self.signs(args[0]), s]) - NEGATIVE
        if isinstance(expr, fn.Condition | fn.Impulse | fn.Observed):
            return NON_NEGATIVE
        if isinstance(expr, sympy.Mod):
            return self.signs(args[1]) | ZERO
        if isinstance(expr, fn.Max | fn.Min):
            pick = max if isinstance(expr, fn.Max) else min
            return frozenset(pick(a, b) for a in self.signs(args[0]) for b in self.signs(args[1]))
        if isinstance(expr, fn.If):
            return self.assuming(args[0]).signs(args[1]) | self.signs(args[2])
        if isinstance(expr, fn.Binder) and not isinstance(expr, fn.Root):
            inner = self.inside(expr).signs(args[0])
            length = args[3] - args[2] + (0 if isinstance(expr, fn.Integral) else 1)
            if isinstance(expr, fn.Largest) or -1 not in inner:
                is_unbounded = is_infinite(args[2]) or is_infinite(args[3])
                if (
                    is_unbounded
                    or isinstance(expr, fn.Product | fn.Largest)
                    or self.positive(length)
                ):
                    return inner | POSITIVE if isinstance(expr, fn.Product) else inner
                return inner | ZERO if self.nonnegative(length) else ANY_SIGN
        return ANY_SIGN

    def inside(self, binder: Expr) -> Assumptions:
        """These facts, with the variable of a sum or integral between its limits."""
        _, x, low, high = binder.args
        is_open = isinstance(binder, fn.Integral | fn.Root)
        return self.within(x, Span(low, high, is_open, is_open, is_integer=not is_open))

    def _power_signs(self, base: Expr, exponent: Expr) -> Signs:
        found = self.plain_signs(base)
        if -1 in found and exponent.is_Integer and exponent % 2 == 0:
            found = found - NEGATIVE | POSITIVE
        elif -1 in found and not exponent.is_Integer:
            found = found - NEGATIVE | POSITIVE if exponent.is_Rational else ANY_SIGN
        if 0 in found and 0 in self.plain_signs(exponent):
            found |= POSITIVE
        return found - ZERO if self.plain_signs(exponent) == NEGATIVE else found

    @cached_property
    def _rows(self) -> list[Row]:
        return [row for expr, signs in self.constraints for row in self._as_rows(expr, signs)]

    def _as_rows(self, expr: Expr, signs: Signs) -> Iterator[Row]:
        for side, form in ((1, _row(expr)), (-1, _row(expr).negated())):
            if -side in signs:
                continue
            strict = 0 not in signs
            whole = (x in self.integers or isinstance(x, _ROUNDED) for x in form.coefficients)
            if all(whole) and all(c.q == 1 for c in form.coefficients.values()):
                least = Bounds(-form.constant, open_low=strict).integers().low
                yield Row(form.coefficients, -fmpq(least))
            else:
                yield Row(form.coefficients, form.constant, strict)

    def bounds(self, expr: Expr) -> Bounds:
        """The range of `expr`, taken as a linear form in whatever is not a sum."""
        form = _row(expr)
        rows: list[Row] = []
        waiting, seen, unused = list(form.coefficients), set(), self._rows
        while waiting:
            if (x := waiting.pop()) not in seen:
                seen.add(x)
                new = [row for row in unused if x in row.coefficients] + self._own_rows(x)
                unused = [row for row in unused if x not in row.coefficients]
                waiting += [y for row in new for y in row.coefficients]
                rows += new
        found = bounds_of(form, rows)
        return found.integers() if self.is_integer(expr) else found

    def _own_rows(self, x: Expr) -> list[Row]:
        """What the form of a term that is not a sum says about its size."""
        if x.is_Symbol:
            return []
        if ("rows", x) not in self._known:
            self._known["rows", x] = []
            self._known["rows", x] = [r for e, s in self._sizes(x) for r in self._as_rows(e, s)]
        return self._known["rows", x]  # type: ignore[no-any-return]

    def _sizes(self, x: Expr) -> Iterator[tuple[Expr, Signs]]:
        yield x, self._shape_signs(x)
        truth = S.One
        if not symbols_in(x) and _is_moderate(x):
            near = sympy.Rational(decimal(x, 30))
            yield x - near + abs(near) / 10**28, POSITIVE
            yield near + abs(near) / 10**28 - x, POSITIVE
        elif isinstance(x, fn.Item) and x.args[0] in self.items:
            indices, span = self.items[x.args[0]]
            at = dict(zip(indices, x.args[1:], strict=True))
            truth = replace(span, low=put(span.low, at), high=put(span.high, at)).contains(x)
        elif isinstance(x, fn.Root):
            truth = Span(x.args[2], x.args[3], True, True).contains(x)
        elif isinstance(x, fn.Phi | fn.BetaRegularized | fn.GammaRegularized | fn.Condition):
            yield 1 - x, POSITIVE if isinstance(x, fn.Phi) else NON_NEGATIVE
        elif isinstance(x, fn.Max | fn.Min):
            signs = NON_NEGATIVE if isinstance(x, fn.Max) else NON_POSITIVE
            yield from ((x - arg, signs) for arg in x.args)
        elif isinstance(x, sympy.floor | sympy.ceiling):
            low = x if isinstance(x, sympy.floor) else x - 1
            truth = Span(low, low + 1, low != x, low == x).contains(x.args[0])
        elif x.is_Mul and all(-1 not in self.plain_signs(factor) for factor in x.args):
            each = [self.bounds(factor) for factor in x.args]
            if all(bounds.high is not None for bounds in each):
                is_open = any(b.open_high for b in each) and all(b.high for b in each)
                most = rational(prod(bounds.high or 0 for bounds in each))
                yield most - x, POSITIVE if is_open else NON_NEGATIVE
        elif isinstance(x, sympy.exp):
            yield x - 1, self.signs(x.args[0])
        elif x.is_Pow and self.nonnegative(x.base):
            yield x - 1, _product([self.signs(x.base - 1), self.signs(x.exp)])
        elif isinstance(x, fn.Series | fn.Largest) and not is_infinite(x.args[3]):
            body, i, low, high = x.args
            count = 1 if isinstance(x, fn.Largest) else high - low + 1
            own = self.inside(x).bounds(body)
            for end, signs in ((own.low, NON_NEGATIVE), (own.high, NON_POSITIVE)):
                if (
                    end is not None
                    and self.nonnegative(high - low + 1)
                    and i not in symbols_in(low)
                ):
                    yield x - count * rational(end), signs
        for factor in sympy.Mul.make_args(truth):
            if isinstance(factor, fn.Condition):
                yield factor.args[0], frozenset(HOLDS_FOR[factor.func])

    def _square_signs(self, expr: Expr) -> Signs:
        """By completing a square, or because a sum of squares is at least (the sum)^2 / n."""
        for squares in sorted(expr.atoms(fn.Series), key=order):
            body, i, low, high = squares.args
            if body.is_Pow and body.exp == 2 and self.positive(high - low + 1):
                spread, total = sympy.Symbol("#spread"), fn.Series(body.base, i, low, high)
                if spread not in symbols_in(expr):
                    moved = put(expr, {squares: spread + total**2 / (high - low + 1)})
                    return self.given(spread, NON_NEGATIVE).signs(moved)
        atoms = {*symbols_in(expr), *expr.atoms(fn.Series, fn.Item)}
        for x in sorted(atoms, key=order) if len(expr.args) < 40 else ():
            y = sympy.Symbol("#x")
            powers = coefficients(put(expr, {x: y}), y, 2)
            if powers and len(powers) == 3 and self.plain_signs(powers[2]) in (POSITIVE, NEGATIVE):
                c, b, a = powers
                gap = self.signs(4 * a * c - b * b)
                return ANY_SIGN if -1 in gap else self.plain_signs(a) | (gap & ZERO)
        return ANY_SIGN

    def _polynomial_signs(self, expr: Expr) -> Signs:
        """Try the box of each generator's own bounds, then each linear constraint as one side."""
        read = as_polynomial(expr)
        if read is None or len(read[0]) > 12:
            return ANY_SIGN
        atoms, polynomial = read
        sides: list[tuple[Expr, Row] | None] = [None]
        sides += [
            (x, row)
            for row in self._rows
            for x in row.coefficients
            if len(row.coefficients) > 1 and x in atoms
        ]
        found = ANY_SIGN
        for side in sides[:12]:
            every = list(dict.fromkeys([*atoms, *(side[1].coefficients if side else ())]))
            if len(dict.fromkeys(atoms)) < len(atoms):
                break
            context = fmpq_mpoly_ctx.get(("x", len(every)), "lex")
            gens = dict(zip(every, context.gens(), strict=True))
            box = [(k, self.bounds(x)) for k, x in enumerate(every)]
            if side is not None:
                x, row = side
                others = sum(c * gens[y] for y, c in row.coefficients.items() if y != x)
                end = -(others + row.constant) / row.coefficients[x]
                k, own = box.pop(every.index(x))
                if row.coefficients[x] > 0:
                    box.insert(0, (k, replace(own, low=end, open_low=row.strict)))
                else:
                    box.insert(0, (k, replace(own, high=end, open_high=row.strict)))
            found &= polynomial_signs(polynomial.project_to_context(context), box)
            if len(found) <= 1:
                break
        return found


def _is_moderate(x: Expr) -> bool:
    return sign(x * x - sympy.Integer(10) ** 600) == -1 and sign(x * x * 10**600 - 1) == 1


def _product(parts: Iterable[Signs]) -> Signs:
    found = POSITIVE
    for part in parts:
        found = frozenset(a * b for a in found for b in part)
    return found


@lru_cache(maxsize=50_000)
def _row(expr: Expr) -> Row:
    constant, rest = expr.as_coeff_Add(rational=True)
    terms = [t.as_coeff_Mul(rational=True) for t in sympy.Add.make_args(rest) if t is not S.Zero]
    return Row({x: ratio(c) for c, x in terms}, ratio(constant))
