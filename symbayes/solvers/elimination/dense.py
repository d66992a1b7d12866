"""Tables of whole numbers, multiplied and summed a whole table at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from math import prod
from operator import itemgetter, mul
from typing import Any

from symbayes.kernel.balls.work import tick
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.model.factors import EMPTIEST
from symbayes.kernel.terms import Table
from symbayes.runtime import limits

SMALL = 1024  # up to this many cells, the layout of a product is remembered
SPARE = 200_000  # up to this many, zeros cost less than leaving them out would
Layout = tuple[int, ...]  # the length of each axis, or the axes of a product that a factor has


def summed_out(
    tables: Sequence[Table], name: str, values: Mapping[str, Axis]
) -> tuple[tuple[str, ...], Weights] | None:
    """The sum over `name` of the product; None if that is too large or too empty to lay out."""
    others = dict.fromkeys([n for table in tables for n in table.scope])
    others.pop(name, None)
    scope = (*others, name)
    axes = tuple([values[n] for n in scope])
    shape = tuple(map(len, axes))
    if (size := prod(shape)) > SMALL:
        is_sparse = size > SPARE and share(tables) * EMPTIEST < 1
        if is_sparse or size > shape[-1] * limits.current().cells:
            return None
        tables = _smaller_first(tables, size, values)
    cells, denominator = _product(tables, scope, shape)
    totals = list(map(sum, zip(*[iter(cells)] * shape[-1], strict=True)))
    return scope[:-1], Weights(axes[:-1], totals, denominator)


def share(tables: Sequence[Any]) -> float:
    """About what share of the product's cells are not zero."""
    return prod(len(table.cells) / len(table.cells.numerators) for table in tables)


def _smaller_first(
    tables: Sequence[Table], size: int, values: Mapping[str, Axis]
) -> Sequence[Table]:
    """With the small factors made one, where they span only a part of the product."""
    tables = sorted(tables, key=lambda table: prod(len(values[n]) for n in table.scope))
    for count in range(len(tables), 1, -1):
        scope = tuple(dict.fromkeys(n for table in tables[:count] for n in table.scope))
        shape = tuple(len(values[n]) for n in scope)
        if prod(shape) < size:
            cells, bottom = _product(
                _smaller_first(tables[:count], prod(shape), values), scope, shape
            )
            joint = Weights(tuple(values[n] for n in scope), list(cells), bottom)
            return [Table("", scope, joint), *tables[count:]]
    return tables


def _product(
    tables: Sequence[Any], scope: tuple[str, ...], shape: Layout
) -> tuple[Iterable[int], int]:
    cells: Iterable[int] | None = None
    denominator = 1
    for table in tables:
        spread = table.cells.numerators
        if table.scope != scope:
            spread = _spreader(shape, tuple(map(scope.index, table.scope)))(spread)
        cells = spread if cells is None else map(mul, cells, spread)
        denominator *= table.cells.denominator
    return [1] * prod(shape) if cells is None else cells, denominator


@lru_cache(maxsize=4096)
def _spreader(shape: Layout, own: Layout) -> Callable[[Sequence[int]], Iterable[int]]:
    """A function that repeats a factor's cells, to give one for each cell of the product."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(own):
        strides[axis], stride = stride, stride * shape[axis]
    if 1 < prod(shape) <= SMALL:
        return itemgetter(*_offsets(shape, strides))
    cut = next(k for k in range(len(shape) + 1) if prod(shape[k:]) <= SMALL)

    def blocks(cells: Sequence[int]) -> Iterator[list[int]]:
        inner, made = _offsets(shape[cut:], strides[cut:]), {}
        for start in _offsets(shape[:cut], strides[:cut]):
            if start not in made:
                tick("deriving")
                made[start] = [cells[start + k] for k in inner]
            yield made[start]

    return lambda cells: chain.from_iterable(blocks(cells))


def _offsets(shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    found = [0]
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if stride:
            found = [start + k for start in range(0, length * stride, stride) for k in found]
        else:
            found *= length
    return found
