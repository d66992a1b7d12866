"""Optima, roots and limits of a function that a lemma gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import at_most, compare, derivative, in_order
from symbayes.kernel.algebra.cases import equal, is_zero_here, settle
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined
from symbayes.kernel.balls.arithmetic import precision
from symbayes.kernel.balls.signs import ball
from symbayes.kernel.caching import remembered
from symbayes.kernel.context import Context, same_value
from symbayes.kernel.curves.peaks import Peak, peaks
from symbayes.kernel.curves.stretches import Curve, Sketch
from symbayes.kernel.curves.trends import radicands
from symbayes.kernel.derivation import Derivation, Lemma, Summary
from symbayes.kernel.errors import Unsupported, reject, require
from symbayes.kernel.evaluation.arithmetic import Value, as_term, is_known, lift, lower
from symbayes.kernel.evaluation.quoting import quote
from symbayes.kernel.functions import Expr, Root
from symbayes.kernel.model.domains import Domain, of_set
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.ranges import constraints_on, values_of_quantity
from symbayes.kernel.spelling import is_probability
from symbayes.kernel.terms import Name, Term, call, has_question, head, substitute

SIGNS = {"eq": {0}, "ne": {-1, 1}, "lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}}
SIDES = {"Mode": 1, "Maximum": 1, "Argmax": 1, "Minimum": -1, "Argmin": -1}

AtPoints = tuple[tuple[Term, Derivation], ...]  # of a question, with its symbol set to each point


@dataclass(frozen=True)
class Dependence:
    """A lemma's `value` as a function of `name`, which runs over the `domain`."""

    value: Term
    name: str
    domain: Domain
    assumed: Assumptions
    network: Network

    @remembered
    def _compiled(self) -> Any:
        return self.network.numbers.compile(self.value)

    def at(self, point: Value) -> Expr:
        return lift(self._compiled({self.name: point}))

    def curve(self, sketch: Sketch, side: int = 1) -> Curve:
        if self.domain.span is None:
            reject("the values are not an interval of numbers")
        expr = side * self.network.written.expression(self.value)
        return Curve(expr, sympy.Symbol(self.name), self.domain.span, self.assumed, sketch)


def of_quantity(lemma: Lemma, relation: str, goal: Term, context: Context) -> Dependence:
    """From a lemma for P(quantity = t | given) at every t, or for another relation."""
    quantity, given = goal.children[0], goal.children[-1]
    domain = values_of_quantity(context.network, quantity, given)
    require(lemma.ranges and lemma.ranges[-1][1] == domain.members, "the lemma misses some values")
    *others, (name, among) = lemma.ranges
    require(set(others) <= set(context.ranges), "the lemma about the values has further conditions")
    event = call(relation, quantity, Name(name))
    require(is_probability(lemma.goal, [event], [given]), "the lemma is of another probability")
    is_one_kind = not domain.is_mixed or domain.points is not None
    require(relation != "eq" or is_one_kind, "a mass is compared with a density")
    require(context.is_fresh(name, quantity, given), "the name for the values is in use")
    domain = replace(of_set(among), points=domain.points)
    return Dependence(
        lemma.value, name, domain, context.assumed, context.within(lemma.ranges).network
    )


def of_symbol(
    lemma: Lemma, goal: Term, symbol: Term, span: Span | None, context: Context
) -> Dependence:
    """From a lemma for the goal. The symbol runs over the span or, with none, its listed values."""
    symbols = context.network.symbols
    if not isinstance(symbol, Name) or symbol.name not in symbols:
        reject("what is varied is not a free symbol")
    require(lemma.goal == goal, "the lemma is not of the function that is asked about")
    allowed = {*context.ranges, (symbol.name, symbols[symbol.name].members)}
    require(set(lemma.ranges) <= allowed, "the lemma about the function has further conditions")
    cut = constraints_on(context.network, symbol.name, goal, lemma.value)
    network = context.within(lemma.ranges).network
    require(span is None or cut.leave(span), "the assumptions leave the symbol another range")
    return Dependence(lemma.value, symbol.name, *cut.left(span), network)


def numbers_among(points: Iterable[Value]) -> list[Term]:
    """The points that are fractions or labels."""
    return [as_term(point) for point in map(lower, points) if is_known(point)]


def _check_defined(
    goal: Term, name: str, points: Iterable[Value], shown: AtPoints, context: Context
) -> Iterator[Term]:
    """A formula may have a value where its question has none, as p/p has at 0 once it is cancelled.

    So the question is derived again at each point, and may need conditions on other symbols.
    """
    derivations = dict(shown)
    for point in numbers_among(points) if context.may_lack_value(context.model, goal) else ():
        require(point in derivations, "the question is not shown to have a value there")
        model, known = context.model.meeting(call("eq", Name(name), point))
        for proviso in context.replay(derivations[point], model, substitute(goal, known)):
            is_plain = proviso.head in SIGNS and not has_question(proviso)
            sides = map(quote, map(model.written, proviso.children))  # q, and not 0 + q
            yield call(proviso.head, *sides) if is_plain else proviso


def members(term: Term) -> tuple[Term, ...]:
    return term.children if head(term) == "set" else (term,)


def closed(span: Span) -> Span:
    return replace(span, open_low=False, open_high=False)


@dataclass(frozen=True)
class Optimise(Summary):
    """A function is greatest at a peak that no other is above, provided that one is attained.

    The peaks are its listed values, or those that the `sketch` shows. For the mode of a count they
    may be a `window` of values: the masses add up to 1, so none outside exceeds what is left over.
    `rivals` pairs the position of each peak that loses with that of a higher one. `slope` is the
    logarithmic derivative, for the page.
    """

    span: Span | None = None
    sketch: Sketch = field(default_factory=Sketch)
    rivals: tuple[tuple[int, int], ...] = ()
    window: range | None = None
    slope: Term | None = None
    at_points: AtPoints = ()

    def check(self, before: Term, after: Term, context: Context) -> Iterator[Term]:
        kind = head(before)
        require(kind in SIDES, "the term is not an optimum")
        if kind == "Mode":
            function = of_quantity(self.function, "eq", before, context)
        else:
            subject, symbol = before.children[:2]
            function = of_symbol(self.function, subject, symbol, self.span, context)
        if self.slope is not None:
            _check_slope(
                function.curve(self.sketch), function.network.written.expression(self.slope)
            )
        found, assumed = self._peaks(kind, function), function.assumed
        require(not any(is_undefined(peak.value) for peak in found), "a peak has no value")
        rivals = {loser: found[k] for loser, k in self.rivals if k in range(len(found))}
        unbeaten = [peak for k, peak in enumerate(found) if k not in rivals and peak.is_attained]
        winners = _claimed(kind, after, unbeaten, function)
        top = winners[0].value
        for k, peak in enumerate(found):
            if k in rivals:  # strictly, so no chain of rivals is a circle
                require(compare(rivals[k].value, peak.value, assumed) > 0, "a rival is no higher")
            elif peak.is_attained:
                require(peak in winners, "another point does as well")
                require(_is_tie(peak.value, top, assumed), "the points that are claimed do not tie")
            else:
                require(at_most(peak.value, top, assumed), "a greater value is approached")
        if kind != "Mode":
            points = [peak.point for peak in winners if peak.point == peak.until]
            yield from _check_defined(subject, function.name, points, self.at_points, context)

    def _peaks(self, kind: str, function: Dependence) -> list[Peak]:
        side, is_mode = SIDES[kind], kind == "Mode"
        if (few := function.domain.outcomes) is not None:
            return [Peak(value, side * function.at(value), value) for value in few]
        curve = function.curve(self.sketch, side)
        if self.window is not None:
            require(is_mode and curve.span.is_integer, "a window is only for masses")
            return _bulk(curve, self.window)
        curve.span = closed(curve.span) if is_mode else curve.span
        return peaks(curve, is_density=is_mode)


def _check_slope(curve: Curve, slope: Expr) -> None:
    inside = curve.assumed.within(curve.x, Span(curve.span.low, curve.span.high, True, True))
    plain = simplify(curve.expr, inside)
    error = aligned(slope * plain - derivative(plain, curve.x), inside)
    require(equal(error, S.Zero, inside), "that is not the derivative")


def _bulk(masses: Curve, window: range) -> list[Peak]:
    points = [lift(k) for k in range(window.start, window.stop)]
    require(all(masses.span.contains(k) == 1 for k in points), "the window leaves the range")
    found = [Peak(k, masses.at(k), k) for k in points]
    with precision(64):
        sizes = [ball(peak.value, 64) for peak in found]
        rest = 1 - sum(sizes)
        require(any(size > rest for size in sizes), "a likelier value may lie outside the window")
    return found


def _claimed(kind: str, after: Term, found: list[Peak], function: Dependence) -> list[Peak]:
    """The peaks that have the value that is claimed, or that are at the places claimed."""
    written, assumed = function.network.written, function.assumed
    if kind in ("Maximum", "Minimum"):
        best = SIDES[kind] * written.expression(after)
        winners = [peak for peak in found if _is_tie(peak.value, best, assumed)]
        require(winners, "that optimum is not attained")
        return winners
    places = []
    for place in members(after):
        low, high = map(written, place.children if head(place) == "[]" else (place, place))
        there = (peak for peak in found if peak.has_ends and same_value(peak.point, low, assumed))
        places.append([peak for peak in there if same_value(peak.until, high, assumed)])
    require(places and all(places), "there is no peak there")
    return [peak for place in places for peak in place]


def _is_tie(a: Expr, b: Expr, assumed: Assumptions) -> bool:
    with suppress(Unsupported):
        return equal(a, b, assumed) or compare(a, b, assumed) == 0
    return False


@dataclass(frozen=True)
class Solve(Summary):
    """A relation holds where its left side less its right side has one of certain signs.

    That function's sign is the same between any two points of its chart, so a few values stand for
    all. For the least integer, the `sketch` need go only as far as `reach`.
    """

    span: Span | None = None
    sketch: Sketch = field(default_factory=Sketch)
    reach: Expr = None
    at_points: AtPoints = ()

    def check(self, before: Term, after: Term, context: Context) -> Iterator[Term]:
        kind = head(before)
        is_asked = kind in ("Solve", "Least", "Greatest") and head(before.children[0]) in SIGNS
        require(is_asked, "the term does not ask where a relation holds")
        relation, symbol = before.children
        (left, right), wanted = relation.children, SIGNS[head(relation)]
        function = of_symbol(self.function, left - right, symbol, self.span, context)
        claimed, assumed = [function.network.written(t) for t in members(after)], function.assumed
        if function.domain.values is not None:
            found = listed_solutions(function, kind, wanted)
        elif kind == "Solve":
            require(wanted == {0}, "the relation is not an equation")
            found = zeros_of(function.curve(self.sketch))
        else:
            found = claimed[:1]
            for answer in found:
                self._check_first(function.curve(self.sketch), kind, wanted, lift(answer))
        is_same = len(found) == len(claimed) and all(
            same_value(*pair, assumed) for pair in zip(found, claimed, strict=True)
        )
        require(found and is_same, "those are not the solutions")
        yield from _check_defined(left - right, function.name, found, self.at_points, context)

    def _check_first(self, gap: Curve, kind: str, wanted: set[int], answer: Expr) -> None:
        """The gap has a wanted sign at the answer, and at no integer on the one side of it."""
        span, assumed, side = gap.span, gap.assumed, -1 if kind == "Least" else 1
        is_integer = span.is_integer and assumed.is_integer(answer)
        is_inside = is_integer and at_most(span.low, answer, assumed)
        require(is_inside and at_most(answer, span.high, assumed), "it is no integer of the range")
        if self.reach is not None:
            is_enough = side < 0 and self.reach.is_Integer and at_most(answer, self.reach, assumed)
            require(is_enough, "some values are not looked at")
            gap.span = span = replace(span, high=self.reach)
        require(holds(gap.at(answer), wanted, assumed), "the relation does not hold there")
        others = [*run_starts(gap), answer + side]
        beyond = [k for k in others if side * compare(k, answer, assumed) > 0]
        inside = [k for k in beyond if settle(span.contains(k), assumed) != 0]
        require(not any(holds(gap.at(k), wanted, assumed) for k in inside), "it is not the first")


def holds(value: Expr, wanted: set[int], assumed: Assumptions) -> bool:
    """Whether the value has one of these signs. One that is undefined has none."""
    if is_undefined(value):
        return False
    if (signs := assumed.signs(value)) <= wanted or not signs & wanted:
        return signs <= wanted
    return (0 if is_zero_here(value, assumed) else compare(value, S.Zero, assumed)) in wanted


def listed_solutions(gap: Dependence, kind: str, wanted: set[int]) -> list[Value]:
    values = gap.domain.values or ()
    in_turn = values if kind == "Solve" else sorted(values, reverse=kind == "Greatest")
    each = (value for value in in_turn if holds(gap.at(value), wanted, gap.assumed))
    return list(islice(each, None if kind == "Solve" else 1))


def zeros_of(curve: Curve) -> list[Expr]:
    """Every zero. One that is not a root by its very form is put to the test."""
    found, is_integer = [], curve.span.is_integer
    for part in curve.stretches() if is_integer else curve.smooth_stretches():
        inner = []
        if part.low != part.high:
            chart = curve.chart("sign", part)
            require(0 not in chart.signs, "the equation holds on a whole interval")
            inner = [curve.floor(point) for point in chart.points] if is_integer else chart.points
        for point in (part.low, *inner, part.high):
            formula = None if point in (part.low, part.high) else part.formula
            if not curve.leaves_out(point):
                is_root = formula is not None and isinstance(point, Root)
                if is_root or holds(curve.at(point, formula), {0}, curve.assumed):
                    found.append(point)
    return list(dict.fromkeys(found))


def run_starts(curve: Curve) -> list[Expr]:
    """Integers in order, such that the function has one sign, or none, from each up to the next.

    If the range has no least value, the sign at the first holds below it too.
    """
    starts = []
    for part in curve.stretches():
        near = [k for k in (part.low, part.low + 1, part.high) if not is_infinite(k)]
        inside = curve.assumed.within(curve.x, part.span())
        formulas = [part.formula, *radicands(part.formula, curve.x, inside)]
        for formula in formulas if part.low != part.high else ():
            points = curve.chart("sign", replace(part, formula=formula)).points
            near += [curve.floor(point) + k for point in points for k in (0, 1)]
        starts += in_order(near, part.low - 1, part.high + 1, curve.assumed)
    if is_infinite(curve.span.low):
        return [starts[0] - 1, *starts] if starts else [S.Zero]
    return starts


@dataclass(frozen=True)
class Limit(Summary):
    """A function has the limit of its leading term, from each side on which the symbol can come."""

    span: Span | None = None

    def check(self, before: Term, after: Term, context: Context) -> None:
        require(head(before) == "Limit", "the term is not a limit")
        subject, symbol, target = before.children
        function = of_symbol(self.function, subject, symbol, self.span, context)
        curve, written = function.curve(Sketch()), function.network.written
        end, claimed = written.expression(target), written.expression(after)
        require(sides := sides_of(end, curve.span, curve.assumed), "the symbol cannot get there")
        found = [curve.limit(curve.expr, end, side) for side in sides]
        require(all(equal(each, claimed, curve.assumed) for each in found), "that is not the limit")


def sides_of(end: Expr, span: Span, assumed: Assumptions) -> list[int]:
    """1 if the point can be approached from above within the span, and -1 if from below."""
    if (low := compare(span.low, end, assumed)) > 0:
        return []
    if (high := compare(span.high, end, assumed)) < 0:
        return []
    return [side for side in (high, low) if side and (is_infinite(end) or not span.is_integer)]
