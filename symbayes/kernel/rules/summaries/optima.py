"""Optima, roots and limits of a function that a lemma gives."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear, limit
from symbayes.kernel.algebra.calculus import at_most, compare, derivative, for_each_value
from symbayes.kernel.algebra.cases import equal, settle
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, is_infinite, put
from symbayes.kernel.balls import ball
from symbayes.kernel.balls.work import precision
from symbayes.kernel.context import Context, is_probability, same_value
from symbayes.kernel.curves.cells import Survey
from symbayes.kernel.curves.peaks import Peak, peaks
from symbayes.kernel.curves.stretches import holds, solutions, turning_integers
from symbayes.kernel.derivation import Lemma, Summary
from symbayes.kernel.errors import Unsupported, require
from symbayes.kernel.evaluation.arithmetic import Value, lift
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.model.ranges import SIGNS, free_symbol, values_of_quantity
from symbayes.kernel.terms import Name, Term, call, head

Cuts = tuple[tuple[tuple[Expr, Expr, Expr], tuple[Expr, ...]], ...]


@dataclass(frozen=True)
class Optimise(Summary):
    """The greatest or least value, or where it is taken. `slope` is the logarithmic derivative.

    `rivals` pairs the position of each peak that loses with that of a higher one. The mode of a
    count may have a `window` of integers, outside which all the mass is less than the mode's.
    """

    slope: Term | None = None
    cuts: Cuts = ()
    rivals: tuple[tuple[int, int], ...] = ()
    window: range | None = None

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_optimum(self, before, after, context)


@dataclass(frozen=True)
class Solve(Summary):
    """Where a relation holds. The function is its left side less its right side.

    For the least integer, the signs need be known only as far as `reach`.
    """

    cuts: Cuts = ()
    reach: Expr = None

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_solve(self, before, after, context)


@dataclass(frozen=True)
class Limit(Summary):
    """The limit of the function, from its leading term."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_limit(self, before, after, context)


def given_cuts(cuts: Cuts) -> Survey:
    """The checker looks for no cuts. It tries those of the witness."""
    known = dict(cuts)
    return lambda curve: known.get(curve.key, ())


def members(term: Term) -> tuple[Term, ...]:
    return term.children if head(term) == "set" else (term,)


def at_every_value(
    function: Lemma, relation: str, quantity: Term, given: Term, context: Context
) -> tuple[str, Domain]:
    """The name and the domain of a lemma for P(quantity = name | given), or another relation."""
    require(function.ranges, "the lemma is not about every value")
    name, among = function.ranges[-1]
    require(set(function.ranges[:-1]) <= set(context.ranges), "the lemma has further conditions")
    event = call(relation, quantity, Name(name))
    require(is_probability(function.goal, [event], [given]), "wrong lemma")
    domain = values_of_quantity(context.network, quantity, given)
    require(among == domain.members, "the lemma misses some values")
    is_one_kind = not domain.is_mixed or domain.points is not None
    require(relation != "eq" or is_one_kind, "a mass is compared with a density")
    require(context.is_fresh(name, quantity, given), "the name is in use")
    return name, replace(of_set(among), points=domain.points)


def _function(
    rule: Optimise | Solve | Limit, goal: Term, symbol: Term, context: Context
) -> tuple[str, Domain, Assumptions]:
    require(
        isinstance(symbol, Name) and rule.function.goal == goal, "the lemma is of something else"
    )
    assert isinstance(symbol, Name)
    domain, assumed = free_symbol(context.network, symbol.name, goal, rule.function.value)
    allowed = {*context.ranges, (symbol.name, context.network.symbols[symbol.name].members)}
    require(set(rule.function.ranges) <= allowed, "the lemma has further conditions")
    return symbol.name, domain, assumed


def check_optimum(rule: Optimise, before: Term, after: Term, context: Context) -> None:
    """The greatest value is at a peak. Each peak that is not claimed is below some other."""
    kind, (subject, other) = head(before), before.children
    side = -1 if kind in ("Minimum", "Argmin") else 1
    if kind == "Mode":
        (name, domain), assumed = (
            at_every_value(rule.function, "eq", subject, other, context),
            context.assumed,
        )
    else:
        require(kind in ("Maximum", "Argmax", "Minimum", "Argmin"), "not an optimum")
        name, domain, assumed = _function(rule, subject, other, context)
    network, survey = context.within(rule.function.ranges).network, given_cuts(rule.cuts)
    if (few := domain.outcomes) is not None:
        function = network.numbers.compile(rule.function.value)
        found = [Peak(v, side * lift(function({name: v})), v) for v in few]
    elif rule.window is not None:
        require(kind == "Mode" and domain.span and domain.span.is_integer, "those are not masses")
        mass = network.written.expression(rule.function.value)
        found = _check_bulk(mass, sympy.Symbol(name), rule.window, domain.span or Span(), assumed)
    else:
        assert domain.span is not None
        span = (
            domain.span if kind != "Mode" else replace(domain.span, open_low=False, open_high=False)
        )
        curve, x = side * network.written.expression(rule.function.value), sympy.Symbol(name)
        found = peaks(curve, x, span, assumed, survey, is_density=kind == "Mode")
        if rule.slope is not None:
            inside = assumed.within(x, replace(span, open_low=True, open_high=True))
            plain = simplify(curve, inside)
            error = network.written.expression(rule.slope) * plain - derivative(plain, x)
            require(equal(aligned(error, inside), S.Zero, inside), "wrong derivative")
    rivals = {loser: found[k] for loser, k in rule.rivals if k in range(len(found))}
    unbeaten = [peak for k, peak in enumerate(found) if k not in rivals]
    if kind in ("Maximum", "Minimum"):
        best = side * network.written.expression(after)
        taken = [p for p in unbeaten if p.is_attained and _is_tie(p.value, best, assumed)]
    else:
        ends = [e.children if head(e) == "[]" else (e, e) for e in members(after)]
        claimed = [tuple(map(network.written, pair)) for pair in ends]
        taken = [p for p in unbeaten if any(_is_at(p, pair, assumed) for pair in claimed)]
        require(
            all(any(_is_at(p, pair, assumed) for p in taken) for pair in claimed), "no peak there"
        )
    require(taken, "that optimum is not attained")
    top, winners = taken[0].value, set(taken)
    for k, peak in enumerate(found):
        if peak in winners:
            require(_is_tie(peak.value, top, assumed), "that is not a tie")
        elif k in rivals:  # strictly, so no chain of rivals is a circle
            require(compare(rivals[k].value, peak.value, assumed) > 0, "another point does as well")
        else:
            require(not peak.is_attained, "another point does as well")
            require(at_most(peak.value, top, assumed), "another point does better")


def _check_bulk(mass: Expr, x: Expr, window: range, span: Span, assumed: Assumptions) -> list[Peak]:
    """The masses add up to 1, so none outside the window can exceed what is left over."""
    points = [lift(k) for k in window]
    require(points and all(span.contains(k) == 1 for k in points), "those are not its values")
    found = [Peak(k, settle(put(mass, {x: k}), assumed), k) for k in points]
    with precision(64):
        sizes = [ball(peak.value, 64) for peak in found]
        rest = 1 - sum(sizes)
        require(any(size > rest for size in sizes), "a likelier value may lie outside")
    return found


def _is_tie(a: Expr, b: Expr, assumed: Assumptions) -> bool:
    return equal(a, b, assumed) or assumed.signs(a - b) == {0} or _ties_each_time(a, b, assumed)


def _ties_each_time(a: Expr, b: Expr, assumed: Assumptions) -> bool:
    try:
        return for_each_value([a, b], assumed, lambda pair: compare(pair[0], pair[1], assumed)) == 0
    except Unsupported:
        return False


def _is_at(peak: Peak, ends: tuple[Value, ...], assumed: Assumptions) -> bool:
    pairs = zip((peak.point, peak.until), ends, strict=True)
    return peak.is_attained and peak.has_ends and all(same_value(*pair, assumed) for pair in pairs)


def check_solve(rule: Solve, before: Term, after: Term, context: Context) -> None:
    """The claim is every value for which the relation holds, or the least or the greatest."""
    kind, (relation, symbol) = head(before), before.children
    require(kind in ("Solve", "Least", "Greatest") and head(relation) in SIGNS, "not a relation")
    name, domain, assumed = _function(
        rule, relation.children[0] - relation.children[1], symbol, context
    )
    network, x = context.within(rule.function.ranges).network, sympy.Symbol(name)
    wanted, claimed = SIGNS[head(relation)], [network.written(t) for t in members(after)]
    if domain.values is not None:
        gap_at = network.numbers.compile(rule.function.value)
        values = (
            domain.values if kind == "Solve" else sorted(domain.values, reverse=kind != "Least")
        )
        each = (v for v in values if holds(lift(gap_at({name: v})), wanted, assumed))
        found = list(islice(each, None if kind == "Solve" else 1))
    else:
        span, gap = domain.span, network.written.expression(rule.function.value)
        assert span is not None
        if kind != "Solve":
            require(span.is_integer and len(claimed) == 1, "not an integer")
            side = -1 if kind == "Least" else 1
            _check_first(rule, gap, x, span, wanted, lift(claimed[0]), side, assumed)
            return
        require(head(relation) == "eq", "not an equation")
        found = solutions(gap, x, span, assumed, given_cuts(rule.cuts))
    is_same = len(found) == len(claimed) and all(
        map(same_value, found, claimed, [assumed] * len(found))
    )
    require(found and is_same, "those are not the solutions")


def _check_first(
    rule: Solve,
    gap: Expr,
    x: Expr,
    span: Span,
    wanted: set[int],
    answer: Expr,
    side: int,
    assumed: Assumptions,
) -> None:
    """The gap has a wanted sign at the answer, and at no integer on that side of it."""

    def holds_at(point: Expr) -> bool:
        return holds(settle(put(gap, {x: point}), assumed), wanted, assumed)

    is_inside = at_most(span.low, answer, assumed) and at_most(answer, span.high, assumed)
    require(assumed.is_integer(answer) and is_inside, "it is out of range")
    if rule.reach is not None:
        is_enough = side < 0 and rule.reach.is_Integer and at_most(answer, rule.reach, assumed)
        require(is_enough, "some values are not looked at")
        span = replace(span, high=rule.reach)
    require(holds_at(answer), "it does not hold there")
    starts = turning_integers(gap, x, span, assumed, given_cuts(rule.cuts))
    beyond = [s for s in [*starts, answer + side] if side * compare(s, answer, assumed) > 0]
    require(
        not any(holds_at(s) for s in beyond if settle(span.contains(s), assumed) != 0), "not first"
    )


def check_limit(rule: Limit, before: Term, after: Term, context: Context) -> None:
    require(head(before) == "Limit", "not a limit")
    subject, symbol, target = before.children
    name, domain, assumed = _function(rule, subject, symbol, context)
    network, span = context.network, domain.span
    require(span is not None, "the symbol does not vary")
    assert span is not None
    curve, end, claimed = map(network.written.expression, (rule.function.value, target, after))
    sides = [s for s, e in ((1, span.high), (-1, span.low)) if compare(e, end, assumed) == s]
    inside = compare(span.low, end, assumed) <= 0 <= compare(span.high, end, assumed)
    require(
        sides and inside and (is_infinite(end) or not span.is_integer),
        "the symbol cannot get there",
    )
    x = sympy.Symbol(name)
    try:
        found = [limit(curve, x, end, side, assumed.within(x, span)) for side in sides]
    except Unclear:
        found = [S.NaN]
    require(all(equal(value, claimed, assumed) for value in found), "that is not the limit")
