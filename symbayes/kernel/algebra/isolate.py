"""Equations and inequalities in one unknown, brought to linear factors."""

from __future__ import annotations

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import open_tests, settle
from symbayes.kernel.algebra.products import factorise, rebuild, simplify, spread
from symbayes.kernel.algebra.values import choice, coefficients, condition, linear, power, put
from symbayes.kernel.functions import Expr, symbols_in


def same_sign(expr: Expr, x: Expr, assumed: Assumptions) -> Expr | None:
    """A product of factors linear in x that has the sign of `expr`; None if none is found."""
    form = factorise(expr, assumed)
    parts = [sympy.sign(values.rational(form.coefficient))]
    for base, exponent in form.powers.items():
        signs = assumed.plain_signs(base)
        if x not in symbols_in(base):
            parts.append(S.One if signs == {1} else power(base, exponent))
        elif len(signs) == 1 and (exponent.is_Integer or signs == {1}):
            parts.append(sympy.Integer(min(signs)) ** abs(exponent))
        else:
            found = _irreducible(base, x, assumed)
            if found is None or not (exponent.is_Integer or assumed.positive(exponent)):
                return None
            parts.append(found ** (2 - exponent % 2) if exponent.is_Integer else found)
    return sympy.Mul(*parts, evaluate=False) if len(parts) > 1 else parts[0]


def _irreducible(base: Expr, x: Expr, assumed: Assumptions) -> Expr | None:
    powers = coefficients(base, x, 2)
    if powers is not None and len(powers) == 2:
        return base
    if powers is not None and assumed.nonzero(powers[2]):
        c, b, a = powers
        gap = simplify((b * b - 4 * a * c) / (4 * a * a), assumed)
        centre, half = simplify(-b / (2 * a), assumed), power(gap, S.Half)
        two = sympy.Mul(a, x - centre - half, x - centre + half, evaluate=False)
        return two if assumed.nonnegative(gap) else choice(condition(fn.NonNegative, gap), two, a)
    found = _by_inverse(base, x, assumed)
    return _by_squaring(base, x, assumed) if found is None else found


def _by_squaring(base: Expr, x: Expr, assumed: Assumptions) -> Expr | None:
    """Where a and b are not negative, a - b has the sign of a^2 - b^2, which has fewer roots."""
    terms = sympy.Add.make_args(base)
    signs = [assumed.plain_signs(term) for term in terms]
    if not _roots(base, x) or any(each >= {-1, 1} for each in signs):
        return None
    a = sympy.Add(*(term for term, each in zip(terms, signs, strict=True) if 1 in each))
    b = a - base
    squares = spread(a**2 - b**2, assumed)
    return same_sign(squares, x, assumed) if _roots(squares, x) < _roots(base, x) else None


def _roots(total: Expr, x: Expr) -> int:
    """How many different square roots of functions of x the terms of a sum have."""
    found = set()
    for term in sympy.Add.make_args(total):
        powers = (f for f in sympy.Mul.make_args(term) if f.is_Pow and x in symbols_in(f.base))
        found.add(frozenset(f.base for f in powers if (f.exp - S.Half).is_Integer))
    return len(found - {frozenset()})


def _by_inverse(base: Expr, x: Expr, assumed: Assumptions) -> Expr | None:
    """For `slope * f(u) + intercept` with f monotonic, compare u with the inverse of f."""
    terms = sympy.Add.make_args(base)
    intercept = sympy.Add(*(t for t in terms if x not in symbols_in(t)))
    pairs = [t.as_independent(x, as_Add=False) for t in terms if x in symbols_in(t)]
    if len({inner for _, inner in pairs}) == 2 and intercept is S.Zero and len(pairs) == 2:
        (slope, first), (intercept, second) = pairs
        if not assumed.positive(second):
            return None
        inner = sympy.powsimp(first / second, combine="exp")
    elif len({inner for _, inner in pairs}) == 1:
        slope, inner = sympy.Add(*(outer for outer, _ in pairs)), pairs[0][1]
    else:
        return None
    if not assumed.nonzero(slope):
        return None
    level = simplify(-intercept / slope, assumed)
    needs_positive = True
    inner = rebuild(factorise(inner, assumed)) if inner.is_Mul else inner
    if isinstance(inner, sympy.log):
        moved, needs_positive = inner.args[0] - sympy.exp(level), False
    elif inner.is_Pow and x not in symbols_in(inner.exp) and assumed.nonnegative(inner.base):
        if not (assumed.positive(inner.exp) or assumed.positive(-inner.exp)):
            return None
        moved = inner.exp * (inner.base - power(level, 1 / inner.exp))
    else:
        powers = factorise(inner, assumed).powers
        if not all(x not in symbols_in(b) and assumed.positive(b) for b in powers):
            return None
        moved = sympy.Add(*(e * sympy.log(b) for b, e in powers.items())) - sympy.log(level)
    if needs_positive and assumed.positive(-level):
        return slope
    if needs_positive and not assumed.nonzero(level):
        return None
    inside = assumed.given(level, [1]) if needs_positive else assumed
    found = same_sign(moved, x, inside)
    if found is None:
        return None
    if needs_positive and not assumed.positive(level):
        found = choice(condition(fn.Positive, level), found, S.One)
    return sympy.Mul(slope, found, evaluate=False)


def isolated(expr: Expr, x: Expr, assumed: Assumptions) -> Expr:
    """`expr` settled, with each condition on x in linear factors where that can be done."""
    expr, changes = settle(expr, assumed), {}
    if not values.holds_any(expr, fn.Condition):
        return expr
    for atom in expr.atoms(fn.Condition):
        subject = atom.args[0]
        is_plain = next(open_tests(subject), None) is None
        if is_plain and x in symbols_in(subject) and linear(subject, x) is None:
            if (found := _unrounded(atom, x, assumed)) is not None:
                changes[atom] = found
            elif (found := same_sign(subject, x, assumed)) is not None:
                changes[atom] = atom.func(found)
    return settle(put(expr, changes), assumed) if changes else expr


def _unrounded(test: Expr, x: Expr, assumed: Assumptions) -> Expr | None:
    """A comparison of floor(u) or ceil(u) with a whole number, as a condition on u."""
    rest, varying = test.args[0].as_independent(x, as_Add=True)
    side, rounded = varying.as_coeff_Mul()
    is_rounded = isinstance(rounded, sympy.floor | sympy.ceiling) and abs(side) == 1
    is_count = assumed.is_integer(rest) and not values.holds_any(rest, sympy.floor, sympy.ceiling)
    if is_rounded and is_count:
        return values.on_rounded(test.func, rounded, side, -rest * side)
    return None


def zeros(expr: Expr, x: Expr, assumed: Assumptions) -> list[Expr] | None:
    """Every x at which `expr` may vanish or change sign; None if they cannot all be written."""
    product = same_sign(expr, x, assumed)
    if product is None or values.holds_any(product, fn.If):
        return None
    found, waiting = [], [product]
    while waiting:
        factor = waiting.pop()
        if x not in symbols_in(factor):
            continue
        if factor.is_Mul or factor.is_Pow:
            waiting += factor.args
        elif (line := linear(factor, x)) is not None and assumed.nonzero(line[0]):
            found.append(simplify(-line[1] / line[0], assumed))
        else:
            return None
    return list(dict.fromkeys(found))
