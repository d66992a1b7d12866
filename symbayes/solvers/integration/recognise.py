"""The family of a density, from the shape of its kernel and its support."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span, coefficients, put
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.families.record import Parameter, positive
from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import Label, Term, call, head
from symbayes.solvers.integration import series
from symbayes.solvers.integration.integrands import Integrand, completed_square, shape_of
from symbayes.solvers.integration.shapes import (
    RECOGNISERS,
    Continuous,
    CurveFactor,
    Discrete,
    Exp,
    Linear,
    LogSquare,
    ShiftedSquare,
)


def named_law(
    density: Expr,
    x: Expr,
    span: Span,
    assumed: Assumptions,
    write: Callable[[Expr], Term],
    priors: Sequence[Term] = (),
) -> Term | None:
    """The density need not be normalised. It has one formula on the span, and is zero outside.

    Where several families fit, that of one of the `priors` is preferred.
    """
    parts = shape_of(density, x, span.low, span.high, assumed, is_integer=span.is_integer)
    shape = None if parts.polynomials else _masses(parts) if span.is_integer else _curve(parts)
    if shape is None:
        return None
    preferred = {head(law) for law in priors}
    for name in sorted(RECOGNISERS, key=lambda name: name not in preferred):
        if (recognise := RECOGNISERS[name]) and (values := recognise(shape)) is not None:
            pairs = list(zip(FAMILIES[name].parameters, map(S, values), strict=True))
            if all(assumed.positive(value) for p, value in pairs if p.requirement is positive):
                return call(name, *(_argument(p, value, write) for p, value in pairs))
    return None


def _argument(parameter: Parameter, value: Expr, write: Callable[[Expr], Term]) -> Term:
    """A spread that is a square root is given by its variance."""
    written = write(value)
    if "var" in parameter.alternatives and written.has("sqrt"):
        return call("keyword", Label("var"), write(value**2))
    return written


def _curve(parts: Integrand) -> Continuous | None:
    x, assumed, logs = parts.x, parts.assumed, _powers_of_log(parts)
    terms = {} if logs else parts.powers_of_x()
    if terms is None:
        return None
    of_x = logs.get(1, S.Zero) + sum(line.exponent for line in parts.lines if line.base == x)
    factors: list[CurveFactor] = [
        Linear(line.root, line.exponent) for line in parts.lines if line.base != x
    ]
    for base, count in parts.others.items():
        if count.has(x) or (square := completed_square(base, x, assumed)) is None:
            return None
        factors.append(ShiftedSquare(square[1], simplify(square[2] / square[0], assumed), count))
    degrees = sorted(terms, key=sympy.default_sort_key)
    factors += [Exp(k, terms[k]) for k in degrees if terms[k] != 0]
    factors += [LogSquare(logs[2])] if 2 in logs else []
    return Continuous(parts.low, parts.high, of_x, factors, assumed=assumed)


def _powers_of_log(parts: Integrand) -> dict[int, Expr]:
    """The exponent's coefficients, if it is a quadratic in log x."""
    u = sympy.Dummy()
    exponent = put(parts.exponent, {sympy.log(parts.x): u})
    found = None if exponent.has(parts.x) else coefficients(exponent, u, 2)
    return {k: simplify(c, parts.assumed) for k, c in enumerate(found or ()) if k and c != 0}


def _masses(parts: Integrand) -> Discrete | None:
    """The lines (k + 1) ... (k + m) are Gamma(k + m + 1) / Gamma(k + 1)."""
    term = series.read(parts)
    if term is None or any(line.exponent != 1 for line in parts.lines):
        return None
    above, below = term.above, term.below
    if rising := {-line.root for line in parts.lines}:
        if above or below or rising != set(range(1, len(parts.lines) + 1)):
            return None
        above, below = [S(len(rising) + 1)], [S.One]
    return Discrete(
        parts.low, parts.high, term.z, above, below, term.falling, assumed=parts.assumed
    )
