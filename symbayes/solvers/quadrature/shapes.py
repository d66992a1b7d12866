"""What the form of an expression says about where it bends, jumps, blows up or peaks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.functions import Expr, symbols_in

_MAX_DEGREE = 4
_MAX_COMPONENTS = 16


def parts(expr: Expr) -> Counter[Expr]:
    """Every distinct subexpression, with the number of places that use it."""
    uses, stack = Counter([expr]), [expr]
    while stack:
        for arg in stack.pop().args:
            uses[arg] += 1
            if uses[arg] == 1:
                stack.append(arg)
    return uses


def as_one_fraction(total: Expr) -> Expr | None:
    """1 - 1/(1 + g) as g/(1 + g), and the like: the first form loses a small g to cancellation."""
    if len(total.args) != 2 or not (whole := total.args[0]).is_Rational:
        return None
    factors = sympy.Mul.make_args(total.args[1])
    for factor in factors:
        if factor.is_Pow and factor.exp == -1 and factor.base.is_Add and symbols_in(factor):
            top = whole * factor.base + sympy.Mul(*(f for f in factors if f is not factor))
            if len(sympy.Add.make_args(top)) < len(factor.base.args):
                return sympy.Mul(top, factor, evaluate=False)
    return None


def coefficients(expr: Expr, x: Expr) -> list[Expr] | None:
    """Those of 1, x, x^2, ... if it is a polynomial of low degree."""
    return values.coefficients(expr, x, _MAX_DEGREE)


def completed_square(total: Expr, x: Expr) -> Expr | None:
    """x^2 - 90 x + 2026 as (x - 45)^2 + 1, whose ball over an interval is far narrower."""
    if sum(x in symbols_in(term) for term in total.args) < 2:
        return None
    match coefficients(total, x):
        case [c, b, a] if all(k.is_Rational for k in (a, b, c)) and a != 0 and b * b <= 4 * a * c:
            return a * (x + b / (2 * a)) ** 2 + (c - b * b / (4 * a))
    return None


def shifted(expr: Expr, x: Expr, origin: Expr, step: int, s: Expr) -> Expr:
    """expr at x = origin + step s, with 1 - x at x = 1 - s written as s.

    Nothing else is simplified: SymPy would multiply out the 2^500000 in (s/2)^500000.
    """

    @cache
    def visit(e: Expr) -> Expr:
        if x not in symbols_in(e):
            return e
        if e == x:
            return origin + step * s
        if e.is_Add and (terms := coefficients(e, x)):
            moved = sympy.Add(*(c * (origin + step * s) ** k for k, c in enumerate(terms)))
            if (terms := coefficients(moved, s)) and terms[0] == 0:
                return sympy.Add(*(c * s**k for k, c in enumerate(terms)))
        if isinstance(e, fn.Binder) and e.args[1] == x:
            return e.func(*e.args[:2], *map(visit, e.args[2:]))
        return e.func(*map(visit, e.args), evaluate=False)

    return visit(expr)


def zero_of(expr: Expr, x: Expr) -> Expr | None:
    """Where expr vanishes, if it is linear in x."""
    line = values.linear(expr, x)
    return None if line is None else -line[1] / line[0]


@dataclass(frozen=True)
class Features:
    """The places, as x varies, that quadrature must not step over."""

    cuts: tuple[Expr, ...]  # values of x at which there may be a kink, a jump or a singularity
    steps: tuple[Expr, ...]  # step functions of x, whose jumps have to be searched for
    hints: tuple[Expr, ...]  # values of x at which there may be a peak
    complete: bool  # False if an inner variable hides some of the jumps


def features(body: Expr, x: Expr) -> Features:
    visible = symbols_in(body)
    cuts, steps, hints = [], [], []
    complete = True
    for step in _switches(body):
        if x not in symbols_in(step):
            continue
        if not symbols_in(step) <= visible:
            complete = False
        elif isinstance(step, fn.Condition) and (zero := zero_of(step.args[0], x)) is not None:
            cuts.append(zero)
        else:
            steps.append(step)
    for e in parts(body):
        if x in symbols_in(e):
            cuts += _singularity(e, x)
            hints += _vertex(e, x)

    def usable(points: list[Expr]) -> tuple[Expr, ...]:
        return tuple(p for p in dict.fromkeys(points) if symbols_in(p) <= visible - {x})

    return Features(usable(cuts), tuple(dict.fromkeys(steps)), usable(hints), complete)


def _singularity(e: Expr, x: Expr) -> list[Expr]:
    """Where the base of a root or a reciprocal vanishes, or the argument of a logarithm."""
    is_smooth = e.is_Pow and e.exp.is_Integer and e.exp > 0
    is_singular = (e.is_Pow and not is_smooth) or e.func is sympy.log
    return [zero] if is_singular and (zero := zero_of(e.args[0], x)) is not None else []


def _vertex(e: Expr, x: Expr) -> list[Expr]:
    """Where a linear sum vanishes, or a quadratic one turns."""
    if e.is_Add and (terms := coefficients(e, x)) and len(terms) in (2, 3) and terms[-1] != 0:
        return [-terms[-2] / terms[-1] / (len(terms) - 1)]
    return []


def _switches(expr: Expr) -> Iterator[Expr]:
    """Step functions that jump wherever the expression passes from one formula to another."""
    seen, stack = {expr}, [expr]
    while stack:
        e = stack.pop()
        args = e.args
        if e.func is fn.Integral:
            yield from _corners(e)
            args = args[2:]
        elif isinstance(e, (fn.Condition, fn.Abs)):
            yield fn.Positive(args[0])
        elif e.func in (fn.Max, fn.Min):
            yield fn.Positive(args[0] - args[1])
        elif e.func in (sympy.floor, sympy.ceiling):
            yield e
        elif e.func is sympy.Mod:
            yield sympy.floor(args[0] / args[1], evaluate=False)
        stack += [arg for arg in args if arg not in seen]
        seen.update(args)


def _corners(integral: Expr) -> Iterator[Expr]:
    """An integral has a kink where two of its limits and inner jumps cross."""
    body, x, *limits = integral.args
    edges = [limit for limit in limits if limit not in (sympy.oo, -sympy.oo)]
    for step in dict.fromkeys(_switches(body)):
        if isinstance(step, fn.Condition) and (zero := zero_of(step.args[0], x)) is not None:
            edges.append(zero)
        else:
            yield step
    yield from (fn.Positive(a - b) for a, b in combinations(dict.fromkeys(edges), 2))


def components(body: Expr, x: Expr) -> list[Expr]:
    """Terms that add up to the body, with mixtures taken apart so that no peak hides another."""
    done: list[Expr] = []
    stack = [body]
    while stack:
        term = stack.pop()
        factors = list(sympy.Mul.make_args(term))
        for i, factor in enumerate(factors):
            pieces = _mixed(factor, x)
            if 1 < len(pieces) <= _MAX_COMPONENTS - len(done) - len(stack):
                rest = factors[:i] + factors[i + 1 :]
                stack += [sympy.Mul(*rest, *sympy.Mul.make_args(p), evaluate=False) for p in pieces]
                break
        else:
            done.append(term)
    return done


def _mixed(e: Expr, x: Expr) -> list[Expr]:
    """The parts of a factor that is a mixture, or the integral of one."""
    if e.func is fn.Integral and x in symbols_in(e):
        return [e.func(part, *e.args[1:]) for part in components(e.args[0], x)]
    if not e.is_Add or coefficients(e, x) is not None:
        return [e]
    return [e] if any(term.as_coeff_Mul()[0].is_negative for term in e.args) else list(e.args)
