"""The values that one equation leaves to an unknown probability."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import sympy

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.facts.knowledge import SIGNS, Knowledge
from symbayes.kernel.facts.sample_space import Quantity
from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import Term, head


def roots(expr: Expr, x: Expr) -> tuple[list[Expr], list[Expr]] | None:
    """Roots that include all those in [0, 1], and the quantities that have to be non-zero for it.

    None if the equation says nothing, or its roots have no short form.
    """
    top = sympy.numer(sympy.together(expr)).expand()
    if top == 0 or is_undefined(top):
        return None
    if top.free_symbols <= {x} and all(c.is_Rational for c in sympy.Poly(top, x).coeffs()):
        real = list(dict.fromkeys(sympy.Poly(top, x).real_roots()))
        if any(r.has(sympy.CRootOf) for r in real):
            leading, second, *rest = sympy.Poly(top, x).all_coeffs()
            centre = -second / (leading * (len(rest) + 1))  # round it, this may be a pure power
            about = dict.fromkeys(sympy.Poly(top, x).shift(centre).real_roots())
            real = real if any(r.has(sympy.CRootOf) for r in about) else [centre + r for r in about]
        real = [r for r in real if not r.has(sympy.CRootOf) or 0 <= r <= 1]
        return None if any(r.has(sympy.CRootOf) for r in real) else (real, [])
    found, divisors = [], []
    for factor in sympy.Mul.make_args(sympy.factor(top)):
        base = factor.as_base_exp()[0] if factor.has(x) else factor
        coefficients = sympy.Poly(base, x).all_coeffs()
        divisors.append(coefficients[0])
        if len(coefficients) > 3:
            return None
        if len(coefficients) == 2:
            found.append(sympy.cancel(-coefficients[1] / coefficients[0]))
        elif len(coefficients) == 3:
            a, b, c = coefficients
            found += [(-b + side * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (-1, 1)]
    return found, divisors


def at_root(expr: Expr, x: Expr, root: Expr) -> Expr:
    value = sympy.Add(expr.xreplace({x: root}))
    if value.is_Atom:
        return value
    return sympy.cancel(value) if value.free_symbols else sympy.expand(sympy.radsimp(value))


def is_out_of_range(knowledge: Knowledge, quantity: Quantity, value: Expr) -> bool:
    """Whether a probability is shown to be unable to have this value."""
    if not knowledge.is_possible(quantity.given):
        return False
    if is_undefined(value):
        return True
    assumed = knowledge.space.network.assumed
    return any(
        assumed.signs(part) <= ({-1, 0} if knowledge.is_possible(mask) else {-1})
        for part, mask in ((value, quantity.joint), (1 - value, quantity.given ^ quantity.joint))
    )


def broken(
    knowledge: Knowledge, limits: Iterable[Term], values: Mapping[Expr, Expr], x: Expr, root: Expr
) -> Term | None:
    """An inequality that fails at the root. The values are those of probabilities, in x."""
    for limit in limits:
        excess = at_root(sympy.Add(knowledge.polynomial(limit).xreplace(values)), x, root)
        if is_undefined(excess) or knowledge.space.unknowns(excess):
            continue
        if knowledge.space.network.assumed.signs(excess).isdisjoint(SIGNS[head(limit)]):
            return limit
    return None
