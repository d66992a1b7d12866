"""A sum or integral over one variable: its pieces cover it, and each has the value claimed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import NON_NEGATIVE, Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, divergences, limit, may_only_cancel
from symbayes.kernel.algebra.calculus import at_most, derivative
from symbayes.kernel.algebra.cases import cases, equal, may_be_infinite, reaches_infinity, settle
from symbayes.kernel.algebra.divisors import is_smooth, new_divisors
from symbayes.kernel.algebra.isolate import isolated
from symbayes.kernel.algebra.products import is_zero
from symbayes.kernel.algebra.sequences import by_residue
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined, put
from symbayes.kernel.errors import require
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.identities import INTEGRALS, SERIES, Limits
from symbayes.kernel.rules.elimination.impulses import positions, spikes
from symbayes.kernel.rules.elimination.moves import Piece
from symbayes.kernel.rules.elimination.staircases import by_steps
from symbayes.kernel.rules.factorisation import is_null


def check_pieces(
    pieces: Sequence[Piece], body: Expr, x: Expr, span: Span, assumed: Assumptions
) -> Expr:
    """The value of the whole."""
    here = assumed.within(x, span)
    if reaches_infinity(body := settle(body, here), here):
        require(body is S.Infinity and _has_room(span, assumed), "an infinite integrand")
        return S.Infinity
    if span.is_integer and (sums := by_residue(body, x, span)):
        require(len(pieces) == 1 and len(pieces[0].parameters) == len(sums), "a residue is lost")
        parts = zip(pieces[0].parameters, sums, strict=True)
        return sympy.Add(*(check_pieces(part, b, x, s, assumed) for part, (b, s) in parts))
    if not span.is_integer:
        body = by_steps(body, x, here)
    terms = spikes(body, x, here)
    points = [piece for piece in pieces if piece.identity == "point"]
    masses = [(spike, rest) for spike, rest in terms if spike is not S.One]
    require(len(points) == len(masses), "a point mass is lost")
    for piece, (spike, rest) in zip(points, masses, strict=True):
        _check_point(piece, spike, rest, x, span, assumed)
    regions = defaultdict(list)
    for piece in pieces:
        require(
            x not in symbols_in(sympy.Tuple(piece.guard, piece.low, piece.high, piece.value)), "x"
        )
        if piece.identity != "point":
            regions[piece.guard, piece.low, piece.high].append(piece)
    covered = []
    for (truth, low, high), group in regions.items():
        known = assumed.assuming(truth)
        _check_limits(low, high, span, known)
        inside = Span(low, high, not span.is_integer, not span.is_integer).contains(x)
        covered.append(values.product(truth, inside, sympy.Add(*(piece.body for piece in group))))
        require(
            len(group) == 1 or not any(may_be_infinite(p.value) for p in group), "parts diverge"
        )
        for piece in group:
            _check_value(piece, x, span.is_integer, known)
    smooth = sympy.Add(*(rest for spike, rest in terms if spike is S.One))
    ends = [(x - span.low, NON_NEGATIVE), (span.high - x, NON_NEGATIVE)]
    ends = [end for end in ends if not may_be_infinite(end[0])]
    for case in cases(smooth - sympy.Add(*covered), here, lambda e, known: isolated(e, x, known)):
        is_covered = case.is_zero or is_null([*case.guards, *ends], x, case.assumed)
        require(is_covered, "the pieces do not add up to the integrand")
    whole = sympy.Add(*(values.product(piece.guard, piece.value) for piece in pieces))
    totals = (values.product(p.guard, p.value) for p in pieces if p.identity != "point")
    is_defined = not new_divisors(fn.Inert(*totals), assumed, body, here)
    require(is_defined, "the value divides by what may be zero")
    return whole


def _has_room(span: Span, assumed: Assumptions) -> bool:
    return assumed.positive(span.high - span.low) and not is_undefined(span.high - span.low)


def _check_limits(low: Expr, high: Expr, span: Span, assumed: Assumptions) -> None:
    for a, b in ((span.low, low), (low, high + 1 if span.is_integer else high), (high, span.high)):
        require(at_most(a, b, assumed), "the limits are out of order")
    if span.is_integer:
        require(
            all(is_infinite(end) or assumed.is_integer(end) for end in (low, high)), "not integers"
        )


def _check_point(
    piece: Piece, spike: Expr, rest: Expr, x: Expr, span: Span, assumed: Assumptions
) -> None:
    subject, roots = spike.args[0], piece.parameters[1:]
    outer = sympy.Mul(
        *(factor for factor in sympy.Mul.make_args(rest) if x not in symbols_in(factor))
    )
    every = positions(spike, x, assumed.within(x, span).assuming(outer))
    require(
        not span.is_integer and every is not None and set(every) == set(roots), "a root is missed"
    )
    terms = []
    for root in roots:
        inside = settle(span.contains(root), assumed)
        if inside != 0:
            known = assumed.assuming(outer * inside)
            require(is_zero(put(subject, {x: root}), known), "the point mass is elsewhere")
            slope = values.absolute(put(derivative(subject, x), {x: root}))
            terms.append(inside * put(rest, {x: root}) / slope)
    width = spike.args[1] if isinstance(spike, fn.Observed) else S.One
    require(
        piece.guard == 1 and equal(width * sympy.Add(*terms), piece.value, assumed), "a point mass"
    )


def _check_value(piece: Piece, x: Expr, is_integer: bool, assumed: Assumptions) -> None:
    piece = _changed(piece, x, assumed) if piece.change and not is_integer else piece
    low, high, body, at = piece.low, piece.high, piece.body, piece.parameters
    here = assumed.within(x, Span(low, high, not is_integer, not is_integer, is_integer))
    table = SERIES if is_integer else INTEGRALS
    try:
        if piece.identity in table:
            require(x not in symbols_in(sympy.Tuple(*at)), "a parameter depends on the variable")
            kernel, value = table[piece.identity](Limits(x, low, high, assumed), *at[1:])
            kernel, value = at[0] * kernel, at[0] * value
        elif piece.identity == "terms" and is_integer:
            require(at[0].is_Integer and equal(high - low, at[0], assumed), "wrong number of terms")
            kernel, value = body, sympy.Add(*(put(body, {x: low + k}) for k in range(at[0] + 1)))
        elif piece.identity == "standing":
            require(
                x not in symbols_in(at[0]), "a factor is pulled out that depends on the variable"
            )
            is_loose = may_only_cancel(body, x, Span(low, high, is_integer=is_integer), assumed)
            require(not is_loose, "it may converge only by cancellation")
            kernel = at[0] * at[1]
            value = at[0] * (fn.Series if is_integer else fn.Integral)(at[1], x, low, high)
        elif piece.identity == "diverges":
            runs = set(
                divergences(body, x, Span(low, high, is_integer=is_integer), assumed).values()
            ) - {0}
            require(_has_room(Span(low, high), assumed), "the range may be empty")
            require(len(runs) == 1 and is_smooth(body, x, here), "it does not diverge one way")
            kernel, value = body, min(runs) * S.Infinity
        else:
            require(
                piece.identity == ("telescoping" if is_integer else "antiderivative"),
                "no such rule",
            )
            kernel, value = _fundamental(
                at[0], at[1], x, Span(low, high, is_integer=is_integer), assumed
            )
    except Unclear:
        kernel = value = S.NaN
    require(equal(kernel, body, here), f"the integrand is not that of the {piece.identity} rule")
    require(
        equal(value, piece.value, assumed), f"the value is not that of the {piece.identity} rule"
    )


def _changed(piece: Piece, x: Expr, assumed: Assumptions) -> Piece:
    """The same integral after the change of variable."""
    low, high = piece.low, piece.high
    if piece.change == "minus":
        return replace(piece, body=put(piece.body, {x: -x}), low=-high, high=-low)
    if piece.change == "log":
        body = put(piece.body, {x: sympy.log(x)}) / x
        return replace(piece, body=body, low=sympy.exp(low), high=sympy.exp(high))
    require(piece.change == "exp" and assumed.nonnegative(low), "no such change of variable")
    body = put(piece.body, {x: sympy.exp(x)}) * sympy.exp(x)
    return replace(
        piece, body=body, low=-S.Infinity if low == 0 else sympy.log(low), high=sympy.log(high)
    )


def _fundamental(
    size: Expr, primitive: Expr, x: Expr, span: Span, assumed: Assumptions
) -> tuple[Expr, Expr]:
    """The body and the value that an antiderivative or an antidifference gives."""
    low, high = span.low, span.high + 1 if span.is_integer else span.high
    inside = assumed.within(
        x, Span(low, high, not span.is_integer, not span.is_integer, span.is_integer)
    )
    require(x not in symbols_in(size) and is_smooth(primitive, x, inside), "it is not continuous")
    top, bottom = (
        put(primitive, {x: end})
        if span.is_integer and not is_infinite(end)
        else limit(primitive, x, end, side, assumed)
        for end, side in ((high, -1), (low, 1))
    )
    require(not may_be_infinite(top) and not may_be_infinite(bottom), "it diverges")
    body = put(primitive, {x: x + 1}) - primitive if span.is_integer else derivative(primitive, x)
    return size * body, size * (top - bottom)
