"""When a sum is worth doing in integers, a whole table at a time, and in which order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from math import prod

from symbayes.kernel.errors import SymbayesError
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value
from symbayes.kernel.factors.factor import Factor, Factors
from symbayes.kernel.model.domains import MAX_COMBINATIONS
from symbayes.kernel.terms import Table, Term
from symbayes.runtime import limits

MOST_EVALUATED = 600  # a formula with more cells is evaluated only where it is needed
LONGEST = 20_000  # bits; denominators longer in all are not worth bringing to a common one
EMPTIEST = 200  # a table with more zeros than this for each other cell is better kept sparse
SMALL = 1024  # up to this many cells, the order of the factors does not matter
SPARE = 200_000  # up to this many, zeros cost less than leaving them out would


def laid_out(term: Term, factors: Factors) -> Table | None:
    """The term as a table of weights; None if its cells are not rational, or are too many."""
    if (table := factors.stored(term)) is not None:
        return table
    if not term.names <= factors.values.keys():
        return None
    names = sorted(term.names)
    size, spare = _size(names, factors), MOST_EVALUATED
    if isinstance(term, Table):
        names = list(term.scope)
    elif size > MOST_EVALUATED and factors.network.table(term) is None:
        support = factors.support(term) if term.head == "P" else None
        if support is None or size > MAX_COMBINATIONS * len(factors.values[support[0]]):
            return None
        names.remove(support[0])
        spare = MAX_COMBINATIONS  # its formula is slower than many zeros
    uncounted = copy(factors)
    uncounted.activity = "evaluating a table"  # its cells are not steps of the search
    try:
        factor = factors.over(uncounted.product([term]), names)
    except SymbayesError:  # at values that another factor may rule out
        return None
    is_full_enough = size <= min(EMPTIEST * len(factor.cells) + spare, limits.current().cells)
    return factors.dense(factor) if is_full_enough and _are_short(factor.cells.values()) else None


def summed_out(terms: Sequence[Term], name: str, factors: Factors) -> Factor | None:
    """The sum over `name` of the product; None if that is not worth laying out in full."""
    tables = [table for term in terms if (table := laid_out(term, factors)) is not None]
    if len(tables) < len(terms):
        return None
    kept = tuple([other for other in _names(tables) if other != name])
    if (size := _size([*kept, name], factors)) > SMALL:
        is_sparse = size > SPARE and share(tables, factors) * EMPTIEST < 1
        if is_sparse or _size(kept, factors) > limits.current().cells:
            return None
        tables = _smaller_first(tables, size, factors)
    return Factor(kept, factors.dense_sum(tables, kept, name))


def share(tables: Sequence[Table], factors: Factors) -> float:
    """About what share of the product's cells are not zero."""
    return prod(len(table.cells) / _size(table.scope, factors) for table in tables)


def _smaller_first(tables: Sequence[Table], size: int, factors: Factors) -> list[Table]:
    """With the small tables made one, where they span only a part of the product."""
    tables = sorted(tables, key=lambda table: _size(table.scope, factors))
    for count in range(len(tables), 1, -1):
        scope = _names(tables[:count])
        if (part := _size(scope, factors)) < size:
            joint = factors.dense_sum(_smaller_first(tables[:count], part, factors), scope)
            return [Table("", scope, joint), *tables[count:]]
    return tables


def _names(tables: Iterable[Table]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([name for table in tables for name in table.scope]))


def _size(names: Iterable[str], factors: Factors) -> int:
    return prod([len(factors.values[name]) for name in names])


def _are_short(cells: Iterable[Value]) -> bool:
    """Whether they are rational, with a common denominator that is not too long."""
    bottoms = {int(cell.denominator) if isinstance(cell, NUMBER) else 0 for cell in cells}
    return 0 not in bottoms and sum(map(int.bit_length, bottoms)) <= LONGEST
