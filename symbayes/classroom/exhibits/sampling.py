"""Checked results as functions of one number, and the points at which to draw them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

import mpmath
import sympy
from flint import arb, fmpq

from symbayes.api.constants import as_settings, numeral
from symbayes.api.model import Model, Settings
from symbayes.api.result import Result
from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import POSITIVE
from symbayes.kernel.algebra.values import holds_any, is_undefined, put
from symbayes.kernel.balls.arithmetic import precision
from symbayes.kernel.errors import InputError, OutOfTime, Unsupported
from symbayes.kernel.evaluation.arithmetic import lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.folding import constant
from symbayes.kernel.terms import Label, head
from symbayes.language.problems.exhibits import DataSeries
from symbayes.solvers.quadrature.digits import NearZero, evalf
from symbayes.solvers.quadrature.scope import FastScope

_DIGITS, _BITS = 6, 128
_EFFORT, _SLOW_EFFORT = (48, 16), (24, 2)  # the gaps of the grid, and the rounds of halving them
_MOST_POINTS = 400
_BEND = 0.0015  # of the height: how far a point may stand off the chord of its neighbours


@dataclass(frozen=True)
class Function:
    """`at` gives a float, or an mpmath number past the range of floats; None is no value."""

    at: Callable[[Fraction], Any]
    is_integer: bool
    is_slow: bool = False


def height(expr: Expr) -> Any:
    """The value of a closed expression, or None if it has no finite one."""
    if is_undefined(expr):
        return None
    try:
        value = evalf(expr, _DIGITS)
    except NearZero:
        return 0
    except OutOfTime:
        raise
    except Unsupported:
        return None
    return None if abs(value) == math.inf else value


def expression(result: Result, allowed: Iterable[str]) -> Expr:
    """The result's formula, which may hold no symbols but those allowed."""
    found = result.network.written.expression(result.form)
    require_closed(result, {symbol.name for symbol in symbols_in(found)} - set(allowed))
    return found


def require_closed(result: Result, free: Collection[str]) -> None:
    if free:
        raise InputError(f"{result.ask} depends on {min(free)}", "Give it a value with `set`.")


def _heights(formula: Expr, x: Expr) -> Callable[[Fraction], Any]:
    """The formula at any x: from one compiled ball where that is narrow, and else exactly."""
    code = None if holds_any(formula, fn.Binder) else FastScope().function(formula, x)

    def at(point: Fraction) -> Any:
        if code is not None:
            with suppress(Unsupported), precision(_BITS):
                ball = code(arb(fmpq(point.numerator, point.denominator)))
                if ball.is_finite() and ball.rel_accuracy_bits() > _BITS / 4:
                    value = float(ball)
                    is_float = 1e-300 < abs(value) < 1e300
                    return value if is_float else mpmath.mpf(tuple(map(int, ball.mid().man_exp())))
        try:
            return height(put(formula, {x: sympy.Rational(point.numerator, point.denominator)}))
        except (InputError, ZeroDivisionError):
            return None

    return at


def density(result: Result) -> Function:
    """A distribution that is given by a formula, and is 0 outside its support."""
    assert result.support is not None
    name, support = result.ranges[-1][0], constant(result.support)
    formula, span = _heights(expression(result, [name]), sympy.Symbol(name)), support.span
    is_integer = span is None or span.is_integer

    def at(x: Fraction) -> Any:
        point = sympy.Rational(x.numerator, x.denominator)
        is_inside = support.contains(lower(point)) != 0 or (
            not is_integer and point in (span.low, span.high)
        )
        return formula(x) if is_inside else 0

    return Function(at, is_integer, not result.closed_form)


def swept(model: Model, series: DataSeries, over: str, *, has_integer_ends: bool) -> Function:
    """A question as a function of a symbol or a constant.

    It is derived once with the symbol free where that can be done, and else at each point.
    """
    settings = as_settings(series.settings)
    following: list[str] = []
    for name, (term, _) in settings.items():
        following += [name] if term.names & {over, *following} else []
    if not model.is_symbol(over):
        return Function(_one_by_one(model, series, over), has_integer_ends, is_slow=True)
    rest = {name: value for name, value in settings.items() if name not in following}
    network = model.resolved(series.ask.term, rest, series.ask.place)[1]
    is_integer = sympy.Symbol(over) in network.assumed.integers
    if all(map(model.is_symbol, following)):
        try:
            result = model.answer(series.ask.term, rest, series.ask.text, series.ask.place)
        except Unsupported:
            pass
        else:
            tied = {name: settings[name] for name in following}
            at = _by_formula(model, result, over, tied, rest)
            return Function(at, is_integer, not result.closed_form)
    return Function(_one_by_one(model, series, over), is_integer, is_slow=True)


def _require_number(result: Result) -> None:
    value = result.value
    if result.support or isinstance(value, Label) or head(value) in ("table", "set", "[]"):
        raise InputError(f"{result.ask} is not one number", "A curve needs one for each point.")


def _by_formula(
    model: Model, result: Result, over: str, tied: Settings, rest: Settings
) -> Callable[[Fraction], Any]:
    _require_number(result)
    network, formula = result.network, expression(result, [over, *tied])
    x, assumed = sympy.Symbol(over), network.assumed
    ties: dict[Expr, Expr] = {}
    for name, (term, place) in tied.items():
        tie = network.terms.ground(model.resolved(term, rest, place)[0])
        ties[sympy.Symbol(name)] = put(network.written.expression(tie), ties)
        require_closed(result, {each.name for each in symbols_in(ties[sympy.Symbol(name)]) - {x}})
    conditions = [pair for pair in assumed.constraints if symbols_in(pair[0]) <= {x, *ties}]
    conditions += [(network.written.expression(p), POSITIVE) for p in result.report.provisos]
    tests = [(_heights(put(gap, ties), x), signs) for gap, signs in conditions]
    counts = [tie for symbol, tie in ties.items() if symbol in assumed.integers]
    curve = _heights(put(formula, ties), x)

    def at(point: Fraction) -> Any:
        for test, signs in tests:
            if (gap := test(point)) is None or (gap > 0) - (gap < 0) not in signs:
                return None
        exact = {x: sympy.Rational(point.numerator, point.denominator)}
        return curve(point) if all(put(each, exact).is_Integer for each in counts) else None

    return at


def answer_at(model: Model, series: DataSeries, point: Settings) -> Result:
    """The series' question, with some more names set."""
    settings = {**as_settings(series.settings), **point}
    return model.answer(series.ask.term, settings, series.ask.text, series.ask.place)


def _one_by_one(model: Model, series: DataSeries, over: str) -> Callable[[Fraction], Any]:
    def at(x: Fraction) -> Any:
        result = answer_at(model, series, {over: (numeral(x), None)})
        _require_number(result)
        return height(expression(result, ()))

    return at


def sample(
    function: Function, low: Fraction, high: Fraction, log: str, *, to_edges: bool = True
) -> dict[Fraction, Any]:
    """Values on an even grid, and between its points wherever the curve bends.

    With `to_edges`, the curve is also followed up to where it stops having a value.
    """
    errors: list[InputError] = []

    def position(x: Fraction) -> float:
        return math.log(x / low) if "x" in log else float(x - low)

    def point(place: float) -> Fraction:
        if "x" in log:
            x = low * Fraction(f"{math.exp(place):.5e}")
        else:
            x = low + (high - low) * Fraction(place / position(high)).limit_denominator(1 << 24)
        return Fraction(round(x)) if function.is_integer else x

    def add(wanted: Iterable[Fraction]) -> None:
        for x in wanted:
            if x not in found and low <= x <= high:
                try:
                    found[x] = function.at(x)
                except InputError as error:
                    found[x] = None
                    errors.append(error)

    found: dict[Fraction, Any] = {}
    count, rounds = _SLOW_EFFORT if function.is_slow else _EFFORT
    ends = (math.ceil(low), math.floor(high)) if function.is_integer else (low, high)
    add([*map(Fraction, ends), *(point(position(high) * k / count) for k in range(1, count))])
    for _ in range(rounds):
        xs = sorted(found)
        ys = [_scaled(found[x], log) for x in xs]
        rough = _rough([position(x) for x in xs], ys, to_edges=to_edges)
        if not rough or len(found) > _MOST_POINTS:
            break
        add([point((position(xs[k]) + position(xs[k + 1])) / 2) for k in sorted(rough)])
    if all(value is None for value in found.values()):
        mend = "Keep `range` inside the values that the model allows."
        raise errors[0] if errors else InputError("the curve has no value in its range", mend)
    return dict(sorted(found.items()))


def _scaled(value: Any, log: str) -> Any:
    if value is None or "y" not in log:
        return value
    return float(mpmath.log(value)) if value > 0 else None


def _rough(xs: list[float], ys: list[Any], *, to_edges: bool) -> set[int]:
    """The gaps between points that need a point in the middle."""
    known = [y for y in ys if y is not None]
    allowed = (max(known, default=0) - min(known, default=0)) * _BEND
    rough = {
        k
        for k, (a, b) in enumerate(pairwise(ys))
        if to_edges and (a is None) != (b is None) and xs[k + 1] - xs[k] > xs[-1] / 500
    }
    for k, (a, b, c) in enumerate(zip(ys, ys[1:], ys[2:], strict=False)):
        if a is not None and b is not None and c is not None and xs[k + 2] > xs[k]:
            chord = a + (c - a) * (xs[k + 1] - xs[k]) / (xs[k + 2] - xs[k])
            rough |= {k, k + 1} if abs(b - chord) > allowed + abs(b) * 10**-_DIGITS else set()
    return rough
