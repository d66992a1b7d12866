"""Antiderivatives. The checker differentiates them, so the search for one need not be trusted."""

from __future__ import annotations

import sympy
from sympy import S
from sympy.integrals.rationaltools import ratint

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.products import is_zero, simplify
from symbayes.kernel.algebra.values import exp, holds_any, linear, power, put
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.pieces import Antiderivative, Piece
from symbayes.solvers.integration.integrands import Integrand, LinearFactor, shape_of

# Past these degrees, finding and checking an antiderivative takes longer than quadrature.
MAX_RATIONAL_DEGREE, MAX_DEGREE_IN_SYMBOLS, MAX_DEGREE_BY_PARTS = 14, 5, 60


def by_antiderivative(shape: Integrand) -> list[Piece] | None:
    found = antiderivative(shape)
    return None if found is None else shape.by_primitive(Antiderivative, found)


def antiderivative(shape: Integrand) -> Expr | None:
    """Of the kernel without its constant."""
    if shape.exponent != 0:
        return None if shape.others else _with_exponential(shape)
    singular = [line for line in shape.lines if not line.is_polynomial]
    if not shape.others and len(singular) <= 1:
        return _of_powers(shape, singular)
    if any(
        isinstance(base, sympy.log | sympy.atan | sympy.sin | sympy.cos) for base in shape.others
    ):
        return _by_parts(shape) or _trigonometric(shape)
    return _of_rational(shape)


def _of_powers(shape: Integrand, singular: list[LinearFactor]) -> Expr | None:
    """A polynomial times a power of one line."""
    if not singular and len(shape.lines) == 1 and not shape.polynomials:
        singular = list(shape.lines)
    line = singular[0] if singular else None
    rest = shape.remainder(singular, line.root if line else S.Zero)
    if rest is None:
        return None
    if line is None:
        return sympy.Add(*(c * shape.x ** (k + 1) / (k + 1) for k, c in rest.items()))
    terms = []
    for k, c in rest.items():
        raised = line.exponent + k + 1
        if not shape.here.nonzero(line.base) and not line.is_polynomial:
            return None
        if raised == 0:
            terms.append(c / line.slope ** (k + 1) * _log(line.base, shape))
        elif shape.assumed.nonzero(raised):
            terms.append(c / line.slope ** (k + 1) * power(line.base, raised) / raised)
        else:
            return None
    return sympy.Add(*terms)


def _log(argument: Expr, shape: Integrand) -> Expr:
    return sympy.log(-argument if shape.here.positive(-argument) else argument)


def _with_exponential(shape: Integrand) -> Expr | None:
    line, rest = linear(shape.exponent, shape.x), shape.remainder([], S.Zero)
    if line is None or rest is None or not shape.assumed.nonzero(line[0]):
        return None
    polynomial, terms = sympy.Add(*(c * shape.x**k for k, c in rest.items())), []
    for k in range(max(rest) + 1):
        terms.append((-1) ** k * polynomial / line[0] ** (k + 1))
        polynomial = derivative(polynomial, shape.x)
    return sympy.Add(*terms) * exp(shape.exponent)


def _of_rational(shape: Integrand) -> Expr | None:
    x, body = shape.x, shape.varying
    if (
        len(shape.others) > 2
        or holds_any(body, fn.Inert, sympy.log)
        or not body.is_rational_function(x)
    ):
        return None
    most = MAX_RATIONAL_DEGREE if symbols_in(body) == {x} else MAX_DEGREE_IN_SYMBOLS
    if sympy.degree(body.as_numer_denom()[1], x) > most:
        return None
    if any(sympy.degree(base, x) > 2 for base in shape.others):
        return None
    if not all(
        shape.here.nonzero(b)
        for b in (*shape.others, *(n.base for n in shape.lines if n.exponent < 0))
    ):
        return None
    real = {s: sympy.Dummy(real=True) for s in symbols_in(body)}
    found = ratint(body.xreplace(real), real[x], real=True).xreplace(
        {d: s for s, d in real.items()}
    )
    if found.has(sympy.RootSum, sympy.I, sympy.Abs, sympy.Piecewise):
        return None
    found = put(found, {f: _log(f.args[0], shape) for f in found.atoms(sympy.log)})
    # SymPy drops the arctangent of a quadratic whose coefficients may have either sign.
    return found if is_zero(derivative(found, x) - body, shape.here) else None


def _by_parts(shape: Integrand) -> Expr | None:
    """u dv, where u is a power of a logarithm or an arctangent."""
    x = shape.x
    candidates = [(b, n) for b, n in shape.others.items() if isinstance(b, sympy.log | sympy.atan)]
    if len(candidates) != 1 or not (candidates[0][1].is_Integer and candidates[0][1] > 0):
        return None
    if sum(line.exponent for line in shape.lines if line.is_polynomial) > MAX_DEGREE_BY_PARTS:
        return None
    base, count = candidates[0]
    dv = simplify(shape.varying / base**count, shape.here)
    if x not in symbols_in(ratio := simplify(dv / derivative(base, x), shape.here)):
        return ratio * base ** (count + 1) / (count + 1)
    v = _indefinite(dv, shape)
    if v is None or holds_any(v, sympy.log, sympy.atan):
        return None
    rest = _indefinite(v * derivative(base**count, x), shape)
    return None if rest is None else v * base**count - rest


def _indefinite(body: Expr, shape: Integrand) -> Expr | None:
    inner = shape_of(body, shape)
    found = antiderivative(inner)
    return None if found is None else inner.size * found


def _trigonometric(shape: Integrand) -> Expr | None:
    """A polynomial times the sine or cosine of a line."""
    rest = shape.remainder([], S.Zero)
    ((wave, count), *more) = shape.others.items()
    line = linear(wave.args[0], shape.x) if isinstance(wave, sympy.sin | sympy.cos) else None
    if more or count != 1 or rest is None or line is None or not shape.assumed.nonzero(line[0]):
        return None
    polynomial, terms = sympy.Add(*(c * shape.x**k for k, c in rest.items())), []
    for k in range(max(rest) + 1):
        wave = -derivative(wave, shape.x) / line[0] ** 2
        terms.append((-1) ** k * polynomial * wave)
        polynomial = derivative(polynomial, shape.x)
    return sympy.Add(*terms)
