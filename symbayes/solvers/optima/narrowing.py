"""The search for the one interval to which the assumptions keep a symbol."""

from __future__ import annotations

from dataclasses import replace

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import doubt, in_order
from symbayes.kernel.algebra.cases import open_tests
from symbayes.kernel.algebra.isolate import same_sign, zeros
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, is_infinite, linear
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.ranges import Constraints


def span_left(cut: Constraints, assumed: Assumptions) -> Span | None:
    """None if its values are rather to be listed. `assumed` is all that is known of all symbols."""
    span, x, values = cut.declared.span, cut.x, cut.declared.values
    if span is None or (values is not None and all(symbols_in(tie) == {x} for tie, _ in cut.ties)):
        for truth in map(cut.truth_at, values or ()):
            if not truth.is_Integer:
                cause = f"the range of {x} depends on the other symbols"
                raise doubt(cause, next(open_tests(truth), [None])[0])
        return None
    for subject, signs in cut.ties:
        span = _narrowed(span, x, subject, signs, assumed)
    if not cut.leave(span):
        raise _no_interval(x)
    return span


def _no_interval(x: Expr) -> Unsupported:
    cause = f"the assumptions are not shown to leave {x} one interval to vary over"
    return Unsupported(cause, f"Write each as a bound, such as `assume {x} < 1/2`.")


def _narrowed(
    span: Span, x: Expr, subject: Expr, signs: frozenset[int], assumed: Assumptions
) -> Span:
    """The part of the span in which the subject has one of the signs."""
    others = replace(assumed, constraints=tuple(c for c in assumed.constraints if c[0] != subject))
    inside = others.within(x, span)
    if inside.signs(subject) <= signs:
        return span
    end, side = _bound(span, x, subject, signs, inside, assumed)
    is_open = 0 not in signs
    if span.is_integer:
        rounded = sympy.ceiling if side > 0 else sympy.floor
        end, is_open = simplify(-rounded(-end) + side if is_open else rounded(end), assumed), False
    return _cut_at(span, x, end, side, is_open, assumed)


def _bound(
    span: Span,
    x: Expr,
    subject: Expr,
    signs: frozenset[int],
    inside: Assumptions,
    assumed: Assumptions,
) -> tuple[Expr, int]:
    """The one zero of the subject, and whether x has to be above it (1) or below it (-1)."""
    found = zeros(subject, x, inside) or []
    found = found if len(found) < 2 else in_order(found, span.low, span.high, assumed)
    if len(found) != 1 or signs in ({0}, {-1, 1}):
        raise _no_interval(x)
    if line := linear(subject, x):
        above = assumed.signs(line[0])
    else:
        above = inside.given(x - found[0], [1]).signs(same_sign(subject, x, inside))
    if len(above) != 1:
        raise _no_interval(x)
    return found[0], 1 if above <= signs else -1


def _cut_at(span: Span, x: Expr, end: Expr, side: int, is_open: bool, assumed: Assumptions) -> Span:
    old, was_open = (span.low, span.open_low) if side > 0 else (span.high, span.open_high)
    if not is_infinite(old):
        gain = assumed.signs(side * (end - old))  # how far inside the old end the new one is
        if gain == {0}:
            is_open |= was_open
        elif 1 not in gain and (0 not in gain or was_open or not is_open):
            return span
        elif -1 in gain or (0 in gain and was_open and not is_open):
            raise doubt(f"the range of {x} depends on the other symbols", side * (end - old))
    if side > 0:
        return replace(span, low=end, open_low=is_open)
    return replace(span, high=end, open_high=is_open)
