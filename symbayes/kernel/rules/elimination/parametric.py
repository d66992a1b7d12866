"""One integral for all the cells of a table: checked once in symbols, then put into each cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, product
from math import prod

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.polynomials import Key
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.balls.work import tick
from symbayes.kernel.context import same_value
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import Value, lower
from symbayes.kernel.factors.cells import Axis
from symbayes.kernel.factors.monomials import Monomial, Monomials, monomial, symbols_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import IntegrateParametric
from symbayes.kernel.rules.elimination.pieces import check_pieces
from symbayes.kernel.terms import Table


def check_parametric(
    move: IntegrateParametric,
    values: Mapping[str, Axis],
    span: Span,
    assumed: Assumptions,
    network: Network,
) -> None:
    x, output = sympy.Symbol(move.name), move.output
    is_table = isinstance(output, Table) and isinstance(output.cells, Monomials)
    require(is_table, "the result is not a table of powers")
    assert isinstance(output, Table) and isinstance(output.cells, Monomials)
    require(output.scope == move.scope == tuple(values), "the cells are over the wrong names")
    columns = [network.factors.monomials(f, values, assumed.within(x, span)) for f in move.inputs]
    require(None not in columns, "a factor is not a product of powers")
    bodies = {}
    for key, *row in zip(product(*values.values()), *filter(None, columns), strict=True):
        if (body := _times(row))[0]:
            bodies[key] = body
    kernel, known, names = Monomials(bodies).kernel(x, assumed)
    value = check_pieces(move.pieces.get((), ()), kernel, x, span, known)
    require(same_value(value, network.written(move.formula), known), "wrong value")
    found = {}
    for key, (size, powers) in bodies.items():
        exponents = {name: powers.get(base, 0) for name, base in names.items()}
        integral = monomial(network.numbers(move.formula, exponents), assumed)
        require(integral is not None, "a cell has no value")
        assert integral is not None
        outside = {base: exponent for base, exponent in powers.items() if x not in symbols_of(base)}
        if integral[0]:
            found[key] = _times([(size, outside), integral])
    require(found == output.cells.cells, "a cell is wrong")


def _times(factors: Sequence[Monomial]) -> Monomial:
    tick("checking")
    added: dict[Key, list[Value]] = defaultdict(list)
    for _, run in groupby(sorted(factors, key=id), key=id):
        (_, powers), *copies = run
        for base, exponent in powers.items():
            added[base].append(exponent * (1 + len(copies)))
    totals = ((base, lower(sum(each))) for base, each in added.items())
    return lower(prod(size for size, _ in factors)), {base: e for base, e in totals if e}
