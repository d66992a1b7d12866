"""The power of a matrix as a formula in its exponent. The checker proves it by induction."""

from __future__ import annotations

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import holds_any, power
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr


def matrix_power(rows: list[list[Expr]], n: Expr, assumed: Assumptions) -> list[list[Expr]]:
    """For n >= 1: a combination of n^j z^n over the eigenvalues z, fitted to the first powers."""
    matrix = sympy.Matrix(rows)
    refusal = Unsupported("the chain's table has no powers in closed form", "Set its length.")
    if any(holds_any(entry, fn.Inert) for entry in matrix):
        raise refusal
    roots = sympy.roots(matrix.charpoly(sympy.Dummy()), cubics=False, quartics=False)
    if sum(roots.values()) < len(rows) or any(root.has(sympy.I) for root in roots):
        raise refusal
    basis = [(root, j) for root, count in roots.items() if root != 0 for j in range(count)]
    samples = range(1, len(basis) + 1)
    weights = sympy.Matrix([[k**j * root ** (k - 1) for root, j in basis] for k in samples]).inv()
    powers = [matrix**k for k in samples]
    if roots.get(0, 0) > 1 and sympy.Matrix.rank(matrix) != sympy.Matrix.rank(matrix**2):
        raise refusal

    def entry(u: int, v: int) -> Expr:
        sizes = weights * sympy.Matrix([each[u, v] for each in powers])
        terms = zip(sizes, basis, strict=True)
        return sympy.Add(
            *(simplify(c, assumed) * n**j * power(root, n - 1) for c, (root, j) in terms)
        )

    return [[entry(u, v) for v in range(len(rows))] for u in range(len(rows))]
