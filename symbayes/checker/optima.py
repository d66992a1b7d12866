"""Optima, roots and limits of a function that a lemma gives."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import S

from symbayes.algebra.arithmetic import Value, lift
from symbayes.algebra.calculus import at_most, compare, derivative
from symbayes.algebra.cases import equal
from symbayes.algebra.curves import Peak, peaks, solutions, turning_integers
from symbayes.algebra.facts import Facts
from symbayes.algebra.limits import Unclear, limit
from symbayes.algebra.values import Span, is_infinite, put
from symbayes.checker.context import Context, is_probability, require, same_value
from symbayes.core.derivation import Lemma, Limit, Optimise, Solve
from symbayes.core.terms import Name, Term, call, head
from symbayes.model.domains import of_set
from symbayes.model.nodes import Domain
from symbayes.model.ranges import SIGNS, free_symbol, values_of_quantity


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
    require(relation != "eq" or not domain.is_mixed, "a mass is compared with a density")
    require(context.is_fresh(name, quantity, given), "the name is in use")
    return name, of_set(among)


def _function(
    rule: Optimise | Solve | Limit, goal: Term, symbol: Term, context: Context
) -> tuple[str, Domain, Facts]:
    require(
        isinstance(symbol, Name) and rule.function.goal == goal, "the lemma is of something else"
    )
    assert isinstance(symbol, Name)
    domain, facts = free_symbol(context.network, symbol.name, rule.function.value)
    allowed = {*context.ranges, (symbol.name, context.network.symbols[symbol.name].members)}
    require(set(rule.function.ranges) <= allowed, "the lemma has further conditions")
    return symbol.name, domain, facts


def check_optimum(rule: Optimise, before: Term, after: Term, context: Context) -> bool:
    kind, (subject, other) = head(before), before.children
    side = -1 if kind in ("Minimum", "Argmin") else 1
    if kind == "Mode":
        (name, domain), facts = (
            at_every_value(rule.function, "eq", subject, other, context),
            context.facts,
        )
    else:
        require(kind in ("Maximum", "Argmax", "Minimum", "Argmin"), "not an optimum")
        name, domain, facts = _function(rule, subject, other, context)
    network, is_proved = context.within(rule.function.ranges).network, True
    if domain.values is not None:
        function = network.numbers.compile(rule.function.value)
        found = [Peak(x, side * lift(function({name: x})), x) for x in domain.values]
    else:
        assert domain.span is not None
        span = (
            domain.span if kind != "Mode" else replace(domain.span, open_low=False, open_high=False)
        )
        curve = side * network.written.expression(rule.function.value)
        found, is_proved = peaks(curve, sympy.Symbol(name), span, facts, is_density=kind == "Mode")
        if rule.slope is not None:
            slope = network.written.expression(rule.slope) * curve
            inside = facts.within(sympy.Symbol(name), replace(span, open_low=True, open_high=True))
            require(equal(slope, derivative(curve, sympy.Symbol(name)), inside), "wrong derivative")
    if kind in ("Maximum", "Minimum"):
        best = side * network.written.expression(after)
        taken = [p for p in found if p.is_attained and same_value(p.value, best, facts)]
    else:
        ends = [e.children if head(e) == "[]" else (e, e) for e in members(after)]
        claimed = [tuple(map(network.written, pair)) for pair in ends]
        taken = [p for p in found if any(_is_at(p, pair, facts) for pair in claimed)]
        require(
            all(any(_is_at(p, pair, facts) for p in taken) for pair in claimed), "no peak there"
        )
    require(taken, "that optimum is not attained")
    for peak in found:
        if peak in taken:
            gap = taken[0].value - peak.value
            is_tie = equal(peak.value, taken[0].value, facts) or facts.signs(gap) == {0}
            require(is_tie, "that is not a tie")
        elif kind in ("Maximum", "Minimum") or not peak.is_attained:
            require(at_most(peak.value, taken[0].value, facts), "another point does better")
        else:
            require(compare(taken[0].value, peak.value, facts) > 0, "another point does as well")
    return is_proved


def _is_at(peak: Peak, ends: tuple[Value, ...], facts: Facts) -> bool:
    pairs = zip((peak.point, peak.until), ends, strict=True)
    return peak.is_attained and peak.has_ends and all(same_value(*pair, facts) for pair in pairs)


def check_solve(rule: Solve, before: Term, after: Term, context: Context) -> bool:
    kind, (relation, symbol) = head(before), before.children
    require(kind in ("Solve", "Least", "Greatest") and head(relation) in SIGNS, "not a relation")
    name, domain, facts = _function(
        rule, relation.children[0] - relation.children[1], symbol, context
    )
    network, x = context.within(rule.function.ranges).network, sympy.Symbol(name)
    wanted, claimed = SIGNS[head(relation)], [network.written(t) for t in members(after)]
    is_proved = True
    if domain.values is not None:
        gaps = ((v, lift(network.numbers(rule.function.value, {name: v}))) for v in domain.values)
        found = [v for v, gap in gaps if compare(gap, S.Zero, facts) in wanted]
        found = (
            found if kind == "Solve" or not found else [(min if kind == "Least" else max)(found)]
        )
    elif kind == "Solve":
        require(head(relation) == "eq" and domain.span is not None, "not an equation")
        gap = network.written.expression(rule.function.value)
        found, is_proved = solutions(gap, x, domain.span or Span(), facts)
    else:
        span, gap = domain.span, network.written.expression(rule.function.value)
        require(span is not None and span.whole and len(claimed) == 1, "not an integer")
        assert span is not None
        starts, is_proved = turning_integers(gap, x, span, facts)
        answer, side = lift(claimed[0]), -1 if kind == "Least" else 1
        beyond = [s for s in [*starts, answer + side] if side * compare(s, answer, facts) > 0]
        beyond = [s for s in beyond if span.contains(s) != 0]
        require(facts.is_whole(answer) and span.contains(answer) != 0, "it is out of range")
        require(compare(put(gap, {x: answer}), S.Zero, facts) in wanted, "it does not hold there")
        require(
            all(compare(put(gap, {x: s}), S.Zero, facts) not in wanted for s in beyond), "not first"
        )
        return is_proved
    is_same = len(found) == len(claimed) and all(
        map(same_value, found, claimed, [facts] * len(found))
    )
    require(found and is_same, "those are not the solutions")
    return is_proved


def check_limit(rule: Limit, before: Term, after: Term, context: Context) -> None:
    require(head(before) == "Limit", "not a limit")
    subject, symbol, target = before.children
    name, domain, facts = _function(rule, subject, symbol, context)
    network, span = context.network, domain.span
    require(span is not None, "the symbol does not vary")
    assert span is not None
    curve, end, claimed = map(network.written.expression, (rule.function.value, target, after))
    sides = [s for s, e in ((1, span.high), (-1, span.low)) if compare(e, end, facts) == s]
    inside = compare(span.low, end, facts) <= 0 <= compare(span.high, end, facts)
    require(
        sides and inside and (is_infinite(end) or not span.whole), "the symbol cannot get there"
    )
    x = sympy.Symbol(name)
    try:
        found = [limit(curve, x, end, side, facts.within(x, span)) for side in sides]
    except Unclear:
        found = [S.NaN]
    require(all(equal(value, claimed, facts) for value in found), "that is not the limit")
