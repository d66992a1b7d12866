"""The greatest or least value of a function, or where it is taken, by comparing its peaks."""

from __future__ import annotations

from dataclasses import replace

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import compare
from symbayes.kernel.algebra.cases import open_tests
from symbayes.kernel.algebra.products import factorise, separated
from symbayes.kernel.algebra.shifts import aligned
from symbayes.kernel.algebra.values import Span, holds_any, is_undefined
from symbayes.kernel.curves.peaks import Peak, peaks
from symbayes.kernel.curves.stretches import Sketch
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, OutOfTime, Unsupported
from symbayes.kernel.functions import Binder, Expr
from symbayes.kernel.rules.summaries.dependence import Dependence
from symbayes.kernel.rules.summaries.optima import SIDES, Optimise, closed
from symbayes.kernel.terms import Term, call, head
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Writer, length
from symbayes.solvers.optima.contest import bulk, highest
from symbayes.solvers.optima.forms import log_slope
from symbayes.solvers.optima.sketcher import Sketcher
from symbayes.tactics import costs
from symbayes.tactics.summaries.functions import at_points, of_symbol, of_values, one_or_set
from symbayes.tactics.tactic import Chain, tactic

LONG_SLOPE = 70  # a derivative of this length is not shown


@tactic("optimum", SIDES, costs.THEOREM)
def among_peaks(chain: Chain) -> Lemma:
    kind, subject, span = head(chain.goal), chain.goal.children[0], None
    if kind == "Mode":
        lemma, function = of_values(chain)
    else:
        lemma, function, span = of_symbol(chain, subject)
    found, rule = _peaks(chain, function, Optimise(lemma, span))
    name, side = function.name, SIDES[kind]
    if not found or any(is_undefined(peak.value) for peak in found):
        raise Unsupported(f"{text(subject)} is not defined for every {name}", "Narrow its range.")
    best, rivals = highest(found, function.assumed)
    best, rule = _attained(chain, function, best), replace(rule, rivals=rivals)
    if kind != "Mode":
        points = [peak.point for peak in best if peak.point == peak.until]
        rule = replace(rule, at_points=at_points(chain, subject, name, points))
    if kind in ("Maximum", "Minimum"):
        return chain.add(rule, chain.write(side * best[0].value)).lemma
    places = dict.fromkeys(_place(chain, name, peak) for peak in best)
    return chain.add(rule, one_or_set(list(places))).lemma


def _peaks(chain: Chain, function: Dependence, rule: Optimise) -> tuple[list[Peak], Optimise]:
    """The peaks, and the rule with the witness for them."""
    side, is_mode = SIDES[head(chain.goal)], head(chain.goal) == "Mode"
    if (few := function.domain.outcomes) is not None:
        return [Peak(value, side * function.at(value), value) for value in few], rule
    curve = function.curve(Sketch())
    expr, x, assumed = curve.expr, curve.x, curve.assumed
    span = closed(curve.span) if is_mode else curve.span
    try:
        sketcher = Sketcher(side * expr, x, span, assumed)
        found = peaks(sketcher, is_density=is_mode)
    except Unsupported as error:
        is_count = is_mode and span.is_integer and not isinstance(error, OutOfTime)
        if not is_count or not (found := bulk(expr, x, span, assumed)):
            raise
        return found, replace(rule, window=range(found[0].point, found[-1].point + 1))
    slope = None if span.is_integer else _slope(chain, expr, x, span, assumed)
    return found, replace(rule, sketch=sketcher.sketch, slope=slope)


def _attained(chain: Chain, function: Dependence, best: list[Peak]) -> list[Peak]:
    if attained := [peak for peak in best if peak.is_attained]:
        return attained
    for peak in best:  # a level stretch may be empty, and then the cases are to be split
        compare(peak.point, peak.until, function.assumed)
    kind = "maximum" if SIDES[head(chain.goal)] > 0 else "minimum"
    end = text(chain.value(best[0].point))
    cause = f"there is no {kind}: it is only approached as {function.name} nears {end}"
    raise InputError(cause, "Close that end of the range, or ask for the Limit.")


def _place(chain: Chain, name: str, peak: Peak) -> Term:
    if peak.until == peak.point:
        return chain.value(peak.point)
    low, high = chain.value(peak.point), chain.value(peak.until)
    if not peak.has_ends:
        cause = f"the best values of {name} are an interval that lacks an end"
        raise Unsupported(f"{cause}, from {text(low)} to {text(high)}")
    return call("[]", low, high)


def _slope(chain: Chain, curve: Expr, x: Expr, span: Span, assumed: Assumptions) -> Term | None:
    """The logarithmic derivative, if it is short enough to show."""
    assumed = assumed.within(x, replace(span, open_low=True, open_high=True))
    if next(open_tests(curve), None) is not None or not assumed.positive(curve):
        return None
    powers = separated(factorise(curve, assumed), x)[1].powers
    if any(holds_any(base, Binder) for base in powers):
        return None
    try:
        slope = log_slope(powers, x)
    except Unsupported:
        return None
    forms = slope, aligned(slope, assumed)
    shown = min(map(Writer(assumed, chain.network.style), forms), key=length)
    return shown if length(shown) < LONG_SLOPE else None
