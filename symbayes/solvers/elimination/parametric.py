"""One integral for all the cells of a table, where they differ only in their exponents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import BRANCHING, may_be_infinite, settle
from symbayes.kernel.algebra.polynomials import Key
from symbayes.kernel.algebra.values import Span, holds_any
from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, lower
from symbayes.kernel.factors.cells import Axis
from symbayes.kernel.factors.monomials import Monomial, Monomials, monomial, symbols_of
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import Piece
from symbayes.kernel.terms import Term
from symbayes.solvers.forms.writer import Style, Writer
from symbayes.solvers.integration.definite import Divergent, integrate, total
from symbayes.solvers.integration.regions import Stuck

MOST_EXPONENTS = 4


def integrated(
    factors: Sequence[Term],
    values: Mapping[str, Axis],
    x: Expr,
    span: Span,
    assumed: Assumptions,
    network: Network,
) -> tuple[tuple[Piece, ...], Term, Monomials] | None:
    """The pieces, their value in the exponents, and the cells; None if the cells are not alike."""
    inside, columns = assumed.within(x, span), []
    for factor in factors:
        if (column := network.factors.monomials(factor, values, inside)) is None:
            return None
        columns.append(column)
    rows = zip(product(*values.values()), map(_product, zip(*columns, strict=True)), strict=True)
    bodies = Monomials({key: cell for key, cell in rows if cell[0]})
    kernel, known, names = bodies.kernel(x, assumed)
    if not bodies or len(names) > MOST_EXPONENTS:
        return None
    try:
        pieces = integrate(kernel, x, span, known, may_stand=False)
        value = settle(total(pieces), known)
    except (Stuck, Divergent, Unsupported):
        return None
    if may_be_infinite(value) or holds_any(value, *BRANCHING, fn.Binder):
        return None
    formula, cells = Writer(known, Style())(value), {}
    free = {key for key in bodies.keys_used if x not in symbols_of(key)}
    for key, (size, exponents) in bodies.cells.items():
        tick("deriving")
        at = {name: exponents.get(own, 0) for name, own in names.items()}
        if (integral := monomial(network.numbers(formula, at), assumed)) is None:
            return None
        outside = {own: exponent for own, exponent in exponents.items() if own in free}
        cells[key] = _product([(size, outside), integral])
    return tuple(pieces), formula, Monomials({key: c for key, c in cells.items() if c[0]})


def _product(parts: Sequence[Monomial]) -> Monomial:
    """Data repeat, and so do the very objects that stand for their factors."""
    tick("deriving")
    size: Value = 1
    exponents: dict[Key, Value] = {}
    distinct = dict(zip(map(id, parts), parts, strict=True))
    for place, count in Counter(map(id, parts)).items():
        coefficient, powers = distinct[place]
        size *= coefficient**count
        for key, exponent in powers.items():
            exponents[key] = exponents.get(key, 0) + count * exponent
    return lower(size), {key: lower(exponent) for key, exponent in exponents.items() if exponent}
