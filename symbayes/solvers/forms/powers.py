"""A product of polynomials, by the powers of one symbol."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from flint import fmpq
from sympy import S

from symbayes.kernel.algebra.polynomials import Factored, Ring, split
from symbayes.kernel.algebra.values import Ratio
from symbayes.kernel.functions import Expr, symbols_in

_MAX_TERMS = 20_000  # more would take too long to integrate one by one


def by_powers(form: Factored, x: Expr) -> dict[int, Expr] | None:
    """The coefficient of each power of x in a product of polynomials; None if it is too long."""
    monomial = split(form)
    ring = Ring([monomial, (fmpq(1), {(x, S.One): fmpq(1)})])
    polynomial, position = ring.reduced([monomial]), ring.generators.index(((x, S.One), 1))
    for ((base, m), _), degree in zip(ring.generators, polynomial.degrees(), strict=False):
        if degree > 0 and x in symbols_in(base) | symbols_in(m) and (base, m) != (x, S.One):
            return None
    grouped: dict[int, dict[Any, Ratio]] = defaultdict(dict)
    for powers, c in polynomial.terms():
        grouped[int(powers[position])][(*powers[:position], 0, *powers[position + 1 :])] = c
    if any(q > 1 and key[0] == x for key, q in ring.generators) or len(polynomial) > _MAX_TERMS:
        return None
    return {k: ring.expression(ring.context.from_dict(part)) for k, part in sorted(grouped.items())}
