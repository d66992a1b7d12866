"""exp(A - B) as exp(A) / exp(B), where algebra would put A and B over one denominator."""

from __future__ import annotations

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import POSITIVE, Assumptions
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import holds_any
from symbayes.kernel.functions import Expr, symbols_in


def with_exponentials_named(expr: Expr, assumed: Assumptions) -> tuple[Expr, Assumptions]:
    """Each term of an exponent gives a new positive symbol, which its multiples share.

    What is zero for all values of those symbols is zero, so this may prove but never refute.
    """
    if holds_any(expr, fn.Binder):
        return expr, assumed
    names: dict[Expr, Expr] = {}
    powers = {}
    for found in sorted(expr.atoms(sympy.exp), key=sympy.default_sort_key):
        if symbols_in(found):
            powers[found] = sympy.S.One
            for term in sympy.Add.make_args(found.args[0]):
                multiple, rest = simplify(term, assumed).as_coeff_Mul()
                name = names.setdefault(rest, sympy.Symbol(f"exp#{len(names)}"))
                powers[found] *= name**multiple
    for name in names.values():
        assumed = assumed.given(name, POSITIVE)
    return expr.xreplace(powers), assumed
