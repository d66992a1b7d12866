"""Sums, products and extremes over symbolic data, reduced to statistics such as the sum of y."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.values import INDEX, Span, choice, condition, linear, put
from symbayes.kernel.functions import Expr, symbols_in

LONGEST_PERIOD = 60  # a sum is split into at most this many, one for each residue
_HIGHEST_MOMENT = 4  # a higher power of a sum of items is not multiplied out


def over_data(kind: Any, body: Expr, i: Expr, low: Expr, high: Expr) -> Expr:
    """A sum, product or maximum, with the index that all have: primed, if it is inside another."""
    index = values.fresh_symbol(INDEX.name, kind(body, i, S.Zero, S.Zero))
    return kind(body if index == i else put(body, {i: index}), index, low, high)


def series(body: Expr, i: Expr, low: Expr, high: Expr) -> Expr:
    """The sum of `body` by linearity, over a finite range that has high - low + 1 members."""
    terms = []
    for term in sympy.Add.make_args(_distributed(body, i)):
        outer, inner = term.as_independent(i, as_Add=False)
        if inner is S.One or term is S.Zero:
            terms.append(outer * (high - low + 1))
        else:
            terms.append(outer * over_data(fn.Series, inner, i, low, high))
    return sympy.Add(*terms)


def _distributed(expr: Expr, i: Expr) -> Expr:
    """With the sums that hold the index multiplied out."""
    if i not in symbols_in(expr):
        return expr
    if expr.is_Add:
        return sympy.Add(*(_distributed(arg, i) for arg in expr.args))
    if expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer and 1 < expr.exp <= _HIGHEST_MOMENT:
        return sympy.Add(*values.multiplied_out([_distributed(expr.base, i)] * int(expr.exp)))
    if not expr.is_Mul:
        return expr
    outer, inner = expr.as_independent(i, as_Add=False)
    terms = values.multiplied_out(_distributed(f, i) for f in sympy.Mul.make_args(inner))
    return sympy.Add(*(outer * term for term in terms))


def largest(body: Expr, i: Expr, low: Expr, high: Expr) -> Expr:
    """The largest value over a range that is not empty."""
    outer, inner = body.as_independent(i, as_Add=True)
    return outer if inner is S.Zero else outer + over_data(fn.Largest, inner, i, low, high)


def products(body: Expr, i: Expr, low: Expr, high: Expr) -> Expr:
    """The product of `body`. Inequalities that hold for every item bound the extreme item."""
    tests = (f.args[0] for f in sympy.preorder_traversal(body) if isinstance(f, fn.If))
    free = symbols_in(body) - {i}
    if (common := next((test for test in tests if symbols_in(test) <= free), None)) is not None:
        sides = (_decided(body, common, k) for k in (1, 2))
        return choice(common, *(products(side, i, low, high) for side in sides))
    guards, rest = [], []
    factors = list(sympy.Mul.make_args(body))
    while factors:
        factor = factors.pop()
        if isinstance(factor, fn.If) and factor.args[2] is S.Zero:
            factors += [*sympy.Mul.make_args(factor.args[0]), *sympy.Mul.make_args(factor.args[1])]
        elif isinstance(factor, fn.Condition) and i not in symbols_in(factor):
            guards.append(factor)
        elif isinstance(factor, fn.Positive | fn.NonNegative) and _is_separable(factor.args[0], i):
            guards.append(condition(factor.func, -largest(-factor.args[0], i, low, high)))
        else:
            rest.append(factor)
    inner = sympy.Mul(*rest)
    others = S.One if inner is S.One else over_data(fn.Product, inner, i, low, high)
    return choice(condition(fn.NonNegative, high - low), values.product(*guards, others), S.One)


def _decided(expr: Expr, truth: Expr, branch: int) -> Expr:
    if isinstance(expr, fn.If) and expr.args[0] == truth:
        return _decided(expr.args[branch], truth, branch)
    return values.descend(expr, lambda arg: _decided(arg, truth, branch))


def by_residue(body: Expr, k: Expr, span: Span) -> list[tuple[Expr, Span]]:
    """A sum that takes k modulo something, as one sum for each residue; if not, no sums."""
    residues = [f for f in body.atoms(sympy.Mod) if k in symbols_in(f)]
    lines = [linear(f.args[0], k) or (k, k) for f in residues]
    numbers = [*(f.args[1] for f in residues), *(c for line in lines for c in line), span.low]
    is_fixed = all(n.is_Integer for n in numbers) and not symbols_in(span.high)
    period = sympy.ilcm(1, 1, *(f.args[1] for f in residues)) if is_fixed else 0
    if not residues or not 1 < period <= LONGEST_PERIOD:
        return []
    sums = []
    for first in range(span.low, span.low + period):
        known = put(body, {f: f.subs(k, first) for f in residues})
        last = span.high if span.high is S.Infinity else (span.high - first) // period
        sums.append((put(known, {k: period * k + first}), Span(S.Zero, last, is_integer=True)))
    return sums


def _is_separable(expr: Expr, i: Expr) -> bool:
    """Whether `expr` is a multiple of one item, plus something free of the index."""
    items = [item for item in expr.atoms(fn.Item) if i in symbols_in(item)]
    stand_in = sympy.Dummy()
    line = linear(put(expr, dict.fromkeys(items, stand_in)), stand_in)
    is_line = line is not None and line[0].is_Rational and i not in symbols_in(line[1])
    return is_line and len(items) == 1
