"""What a step of algebra may not do, though the normal form would let it.

The normal form takes f x (1/x) for f, and 0 f for 0. That is false where x is 0, or f infinite.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import sympy

from symbayes.kernel.algebra.cases import equal, is_difference_defined, may_be_infinite
from symbayes.kernel.algebra.divisors import vanishing_factors
from symbayes.kernel.algebra.values import is_undefined, linear
from symbayes.kernel.context import Context, is_formula
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import QUESTIONS, ZERO, Num, Over, Term, has_question, walk


def check_infinities(term: Term, valued: Callable[[Term], Term], context: Context) -> None:
    """Neither inf - inf nor 0 inf is formed of answers. `valued` puts the answers in."""
    if term.head == "add" and any(part.head == "neg" for part in term.children):
        halves = [valued(part) for part in walk(term) if part.head == "E" and _is_one_sided(part)]
        is_defined = is_difference_defined(_sizes(halves, context))
        require(is_defined, "both parts of a mean may be infinite")
    if "given" not in QUESTIONS.get(context.goal.head, ()):  # within one answer, 0 inf is 0
        for part in walk(term):
            if part.head == "mul" and has_question(part):
                _check_product(
                    [x for x in map(valued, part.children) if not has_question(x)], context
                )


def _check_product(factors: list[Term], context: Context) -> None:
    is_number = all(factor.head not in ("set", "[]", "table") for factor in factors)
    require(is_number, "an answer that is not one number is multiplied")
    sizes = _sizes(factors, context) if any(factor.has("inf") for factor in factors) else []
    finite = [size for size in sizes if not may_be_infinite(size)]
    is_defined = finite == sizes or all(map(context.assumed.nonzero, finite))
    require(is_defined, "what may be zero is multiplied by infinity")


def _sizes(values: list[Term], context: Context) -> list[Expr]:
    return [context.network.written.expression(x) for x in values if not context.listed(x)]


def _is_one_sided(mean: Term) -> bool:
    """Whether it is the mean of a positive or a negative part."""
    return mean.children[0].head == "max" and mean.children[0].children[1:] == (ZERO,)


def check_poles(before: Term, after: Term, context: Context) -> None:
    """Where `after` brings in a divisor that a count makes zero, it has the value of `before`."""
    if isinstance(before, Over) and isinstance(after, Over) and before.ranges == after.ranges:
        check_poles(before.body, after.body, context.within(before.ranges))
    elif context.ranges and is_formula(before) and is_formula(after):
        evaluate = context.network.written.expression
        for x, root in set(_poles(after, context)):
            old, new = (evaluate(term, {x.name: lower(root)}) for term in (before, after))
            is_kept = is_undefined(old) or equal(old, new, context.assumed.given(x - root, [0]))
            require(is_kept, "it divides by a count that may be zero")


def _poles(term: Term, context: Context) -> Iterator[tuple[Expr, Expr]]:
    """Each count, with a value of it at which a divisor or the base of a power is zero."""
    assumed, evaluate = context.assumed, context.network.written.expression
    counts = {name for name, _ in context.ranges if sympy.Symbol(name) not in assumed.varying}
    for part in walk(term) if not counts.isdisjoint(term.names) else ():
        is_base = part.head == "pow" and not isinstance(part.children[1], Num)
        divisor = part.children[0] if is_base else part.children[1] if part.head == "div" else ZERO
        if not counts.isdisjoint(divisor.names):
            for factor in vanishing_factors(evaluate(divisor), assumed):
                x, *others = symbols_in(factor)
                if not others and x.name in counts and (line := linear(factor, x)) is not None:
                    yield x, -line[1] / line[0]
