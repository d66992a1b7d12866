"""The limit of a function, as its symbol comes to a point."""

from __future__ import annotations

from dataclasses import dataclass

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import compare
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.values import Span, is_infinite
from symbayes.kernel.context import Context
from symbayes.kernel.curves.stretches import Sketch
from symbayes.kernel.derivation import Summary
from symbayes.kernel.errors import require
from symbayes.kernel.functions import Expr
from symbayes.kernel.rules.summaries.dependence import (
    of_symbol,
)
from symbayes.kernel.terms import Term, head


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
