"""A step of algebra may not spoil a term of a sum by dividing by a count that can be zero.

The normal form takes f and f x (1/x) for equal. At x = 0 they are not, so there they are compared
by themselves.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.divisors import vanishing_factors
from symbayes.kernel.algebra.values import is_undefined, linear
from symbayes.kernel.context import Context
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import Label, Num, Over, Table, Term, head, walk


def check_poles(before: Term, after: Term, context: Context) -> None:
    """Where `after` brings in a divisor that is zero, it still has the value of `before`."""
    if isinstance(before, Over) and isinstance(after, Over) and before.ranges == after.ranges:
        check_poles(before.body, after.body, context.within(before.ranges))
        return
    if not context.ranges or any(term.has(Table, Label, "convolution") for term in (before, after)):
        return  # what holds a table or a label is compared cell by cell
    evaluate = context.network.written.expression
    for x, root in set(_poles(after, context)):
        old, new = (evaluate(term, {x.name: lower(root)}) for term in (before, after))
        assumed = context.assumed.given(x - root, [0])
        require(is_undefined(old) or equal(old, new, assumed), "it divides by what may be zero")


def _poles(term: Term, context: Context) -> Iterator[tuple[Expr, Expr]]:
    """Each count, with a value of it at which a divisor or the base of a power is zero."""
    assumed, evaluate = context.assumed, context.network.written.expression
    names = {name for name, _ in context.ranges if sympy.Symbol(name) not in assumed.varying}
    for part in walk(term) if not names.isdisjoint(term.names) else ():
        if head(part) == "div":
            divisor = part.children[1]
        elif head(part) == "pow" and not isinstance(part.children[1], Num):
            divisor = part.children[0]
        else:
            continue
        if names.isdisjoint(divisor.names):
            continue
        for factor in vanishing_factors(evaluate(divisor), assumed):
            x, *others = symbols_in(factor)
            if not others and x.name in names and (line := linear(factor, x)) is not None:
                yield x, -line[1] / line[0]
