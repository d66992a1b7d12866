"""The root of an equation, as a SymPy expression."""

from __future__ import annotations

import sympy

from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.reading import to_term
from symbayes.solvers.quadrature.digits import evalf

MAX_ROOT_DEGREE = 30  # of a polynomial whose root is given as a CRootOf


class Root(sympy.Function):  # type: ignore[misc]
    """Root(Lambda(x, f), low, high): the one point between low and high where f changes sign."""

    nargs = 3
    is_real = True
    is_commutative = True

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _eval_evalf(self, bits: int) -> Expr:
        if self.free_symbols:
            return None
        return certified(self, bits)


def certified(number: Expr, bits: int) -> Expr:
    """The number as a Float of which every digit is right."""
    value = Evaluator(unevaluated=True).expression(to_term(number))
    return sympy.Float(evalf(value, bits // 3 + 1), precision=bits)


def algebraic_root(body: Expr, x: Expr, interval: Expr) -> Expr | None:
    """The one root in the interval as a CRootOf, where that is cheap."""
    if body.free_symbols != {x} or not (interval.inf.is_Number and interval.sup.is_Number):
        return None
    above = sympy.together(body).as_numer_denom()[0]
    if not above.is_polynomial(x) or _degree_bound(above) > MAX_ROOT_DEGREE:
        return None
    polynomial = sympy.Poly(above, x)
    if not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
        return None
    roots = {r for r in polynomial.real_roots() if interval.contains(r) is sympy.true}
    return roots.pop() if len(roots) == 1 else None


def _degree_bound(expr: Expr) -> int:
    """At least the degree of a polynomial, found without expanding it."""
    if not expr.free_symbols:
        return 0
    if expr.is_Pow:
        return _degree_bound(expr.base) * int(expr.exp)
    bounds = [_degree_bound(arg) for arg in expr.args] or [1]
    return max(bounds) if expr.is_Add else sum(bounds)
