"""Outlines for the best value of a symbol or a variable, for roots, and for limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import S

from symbayes.algebra.arithmetic import Value, as_term, is_known, lift, lower
from symbayes.algebra.calculus import compare, doubt, log_slope
from symbayes.algebra.cases import equal, open_tests
from symbayes.algebra.curves import Peak, peaks, solutions, turning_integers
from symbayes.algebra.facts import Facts
from symbayes.algebra.forms import Writer, length
from symbayes.algebra.limits import Unclear, limit
from symbayes.algebra.products import factorise, separated
from symbayes.algebra.values import is_infinite, put
from symbayes.core.derivation import Lemma, Limit, Optimise, Solve
from symbayes.core.errors import InputError, Unsupported
from symbayes.core.functions import Expr
from symbayes.core.terms import TRUE, Name, Term, call, head, substitute
from symbayes.explain.chain import Chain
from symbayes.explain.distributions import masses
from symbayes.model.hazards import is_risky
from symbayes.model.questions import conditions
from symbayes.model.ranges import SIGNS, free_symbol
from symbayes.render.text import text


def _one_or_set(terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else call("set", *terms)


def _symbol(chain: Chain) -> str:
    symbol = chain.goal.children[1]
    if not isinstance(symbol, Name):
        raise InputError(
            f"{head(chain.goal)} varies a symbol, but it has been set to {text(symbol)}"
        )
    return symbol.name


def optimum(chain: Chain) -> Lemma:
    kind, subject = head(chain.goal), chain.goal.children[0]
    side = -1 if kind in ("Minimum", "Argmin") else 1
    if kind == "Mode":
        function, domains = masses(chain, (subject,))
        (name, domain), facts = next(iter(domains.items())), chain.network.facts
    else:
        name, function = _symbol(chain), chain.planner.answer(subject)
        domain, facts = free_symbol(chain.network, name, function.value)
    network = chain.planner.network.within(function.ranges)
    slope = None
    if domain.values is not None:
        compiled = network.numbers.compile(function.value)
        found = [Peak(x, side * lift(compiled({name: x})), x) for x in domain.values]
    else:
        assert domain.span is not None
        span = (
            replace(domain.span, open_low=False, open_high=False) if kind == "Mode" else domain.span
        )
        curve, x = network.written.expression(function.value), sympy.Symbol(name)
        found = peaks(side * curve, x, span, facts, is_density=kind == "Mode")[0]
        slope = (
            None
            if span.whole
            else _slope(
                chain, curve, x, facts.within(x, replace(span, open_low=True, open_high=True))
            )
        )
    best = found[:1]
    for peak in found[1:]:
        order = compare(peak.value, best[0].value, facts)
        best = [peak] if order > 0 else [*best, peak] if order == 0 else best
    if not any(peak.is_attained for peak in best):
        end = text(chain.value(best[0].point))
        extreme = "minimum" if side < 0 else "maximum"
        cause = f"there is no {extreme}: it is only approached as {name} nears {end}"
        raise InputError(cause, "Close that end of the range, or ask for the Limit.")
    best = [peak for peak in best if peak.is_attained]
    if kind != "Mode":
        _check_defined(chain, subject, [peak.point for peak in best if peak.point == peak.until])
    if kind in ("Maximum", "Minimum"):
        return chain.add(Optimise(function, slope), chain.write(side * best[0].value)).lemma
    if not all(peak.has_ends for peak in best):
        raise Unsupported(f"the best values of {name} are an interval that lacks an end")
    shown = [
        chain.value(p.point)
        if p.until == p.point
        else call("[]", *(chain.value(e) for e in (p.point, p.until)))
        for p in best
    ]
    return chain.add(Optimise(function, slope), _one_or_set(list(dict.fromkeys(shown)))).lemma


def _check_defined(chain: Chain, subject: Term, points: Sequence[Value]) -> None:
    """A formula in the symbol may have a value where the question has none."""
    from symbayes.explain.planner import derive  # which calls this module

    name, network = _symbol(chain), chain.planner.network
    if not any(given != TRUE for given in conditions(subject)) and not is_risky(subject):
        return
    for point in map(lower, points):
        if is_known(point):
            there = {name: as_term(point)}
            try:
                derive(network.setting(there), substitute(subject, there))
            except InputError as error:
                cause = f"{text(chain.goal)} would be at {name} = {text(there[name])}, but there"
                raise Unsupported(f"{cause} {error.cause}", "Narrow its range.") from None


def _slope(chain: Chain, curve: Expr, x: Expr, facts: Facts) -> Term | None:
    """The logarithmic derivative, if it is short enough to show."""
    if next(open_tests(curve), None) is not None or not facts.positive(curve):
        return None
    slope = log_slope(separated(factorise(curve, facts), x)[1].powers, x)
    shown = Writer(facts, chain.network.style)(slope)
    return shown if length(shown) < 70 else None


def solve(chain: Chain) -> Lemma:
    kind, relation = head(chain.goal), chain.goal.children[0]
    if head(relation) not in SIGNS:
        raise Unsupported(f"{kind} takes one equation or inequality")
    name, function = (
        _symbol(chain),
        chain.planner.answer(relation.children[0] - relation.children[1]),
    )
    domain, facts = free_symbol(chain.network, name, function.value)
    network, wanted = chain.planner.network.within(function.ranges), SIGNS[head(relation)]
    x, span = sympy.Symbol(name), domain.span
    if domain.values is not None:
        gaps = ((v, lift(network.numbers(function.value, {name: v}))) for v in domain.values)
        found = [v for v, gap in gaps if compare(gap, S.Zero, facts) in wanted]
        found = (
            found if kind == "Solve" or not found else [(min if kind == "Least" else max)(found)]
        )
    elif span is not None and kind == "Solve":
        if head(relation) != "eq":
            raise InputError(
                "Solve takes an equation", "For an inequality, ask for Least or Greatest."
            )
        found = solutions(network.written.expression(function.value), x, span, facts)[0]
    elif span is None or not span.whole:
        raise InputError(
            f"{kind} needs {name} to be a whole number", "For a real symbol, use Solve."
        )
    else:
        gap = network.written.expression(function.value)
        starts = turning_integers(gap, x, span, facts)[0]
        holds = [compare(put(gap, {x: start}), S.Zero, facts) in wanted for start in starts]
        lasts = [*(start - 1 for start in starts[1:]), span.high]
        found = [
            end
            for end, is_true in zip(starts if kind == "Least" else lasts, holds, strict=True)
            if is_true
        ]
        found = found[:1] if kind == "Least" else found[-1:]
        if is_infinite(span.low) or any(map(is_infinite, found)):
            raise InputError(f"the relation holds for values of {name} without bound")
    if not found:
        raise InputError(f"no value of {name} in its range satisfies {text(relation)}")
    _check_defined(chain, relation.children[0] - relation.children[1], found)
    return chain.add(Solve(function), _one_or_set([chain.value(v) for v in found])).lemma


def limit_of(chain: Chain) -> Lemma:
    subject, _, target = chain.goal.children
    name, function = _symbol(chain), chain.planner.answer(subject)
    domain, facts = free_symbol(chain.network, name, function.value)
    span, end = domain.span, chain.network.written.expression(target)
    if (
        span is None
        or compare(span.low, end, facts) > 0
        or compare(span.high, end, facts) < 0
        or (span.whole and not is_infinite(end))
    ):
        raise InputError(f"{name} cannot approach {text(target)} within its range")
    x = sympy.Symbol(name)
    curve = chain.network.written.expression(function.value)
    sides = [s for s, e in ((1, span.high), (-1, span.low)) if compare(e, end, facts) == s]
    try:
        found = [limit(curve, x, end, side, facts.within(x, span)) for side in sides]
    except Unclear as unclear:
        raise doubt("the limit cannot be found from the leading terms", unclear.subject) from None
    if not equal(found[0], found[-1], facts):
        raise InputError(f"the limit does not exist: it differs on the two sides of {text(target)}")
    return chain.add(Limit(function), chain.write(found[0])).lemma
