"""Equations and inequalities in one unknown, brought to linear factors."""

from __future__ import annotations

import sympy
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import open_tests, settle
from symbayes.kernel.algebra.products import factorise, simplify, spread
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
            # A symbolic exponent may be an even integer, and then a negative base loses its sign.
            keeps_sign = exponent.is_Rational or assumed.nonnegative(base)
            if not (exponent.is_Integer or (keeps_sign and assumed.positive(exponent))):
                return None
            if (found := _irreducible(base, x, assumed)) is None:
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
    """For `slope * (f(u) - level)` with f monotonic, compare u with the inverse of f."""
    if (line := _as_line(base, x, assumed)) is None or not assumed.nonzero(line[0]):
        return None
    slope, inner, intercept = line
    level = simplify(-intercept / slope, assumed)
    inner = simplify(inner, assumed) if inner.is_Mul else inner
    if isinstance(inner, sympy.log):
        found = same_sign(inner.args[0] - sympy.exp(level), x, assumed)
        return None if found is None else sympy.Mul(slope, found, evaluate=False)
    if (moved := _inverted(inner, level, x, assumed)) is None or not assumed.nonzero(level):
        return None
    if assumed.positive(-level):
        return slope
    if (found := same_sign(moved, x, assumed.given(level, [1]))) is None:
        return None
    if not assumed.positive(level):
        found = choice(condition(fn.Positive, level), found, S.One)
    return sympy.Mul(slope, found, evaluate=False)


def _as_line(base: Expr, x: Expr, assumed: Assumptions) -> tuple[Expr, Expr, Expr] | None:
    """slope, f(x) and intercept, such that `slope * f(x) + intercept` has the sign of `base`."""
    intercept, varying = base.as_independent(x, as_Add=True)
    pairs = [term.as_independent(x, as_Add=False) for term in sympy.Add.make_args(varying)]
    if len({inner for _, inner in pairs}) == 1:
        return sympy.Add(*(outer for outer, _ in pairs)), pairs[0][1], intercept
    if len(pairs) == 2 and intercept is S.Zero and assumed.positive(pairs[1][1]):
        (slope, first), (intercept, second) = pairs
        return slope, sympy.powsimp(first / second, combine="exp"), intercept
    return None


def _inverted(inner: Expr, level: Expr, x: Expr, assumed: Assumptions) -> Expr | None:
    """For a power that is not negative, what has the sign of inner - level if level > 0."""
    if inner.is_Pow and x not in symbols_in(inner.exp) and assumed.nonnegative(inner.base):
        if not (assumed.positive(inner.exp) or assumed.positive(-inner.exp)):
            return None
        return inner.exp * (inner.base - power(level, 1 / inner.exp))
    form = factorise(inner, assumed)
    is_exponential = all(x not in symbols_in(b) and assumed.positive(b) for b in form.powers)
    if not is_exponential or form.coefficient <= 0:
        return None
    logarithm = sympy.Add(*(e * sympy.log(b) for b, e in form.powers.items()))
    return logarithm - sympy.log(level / values.rational(form.coefficient))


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
    """A comparison of floor(u) or ceil(u) with an integer, as a condition on u."""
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
