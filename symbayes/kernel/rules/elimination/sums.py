"""A finite sum over tables of whole numbers, recomputed in every cell."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod
from operator import add, itemgetter, mul
from typing import Any

from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import require
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.terms import Table

BLOCK = 1024  # cells that are worked at once


def total(
    tables: Sequence[Table], name: str, scope: tuple[str, ...], values: Mapping[str, Axis]
) -> Weights:
    """The sum over `name` of the tables' product, as a table over `scope`."""
    names = (name, *scope)
    place = {n: k for k, n in enumerate(names)}
    require(len(place) == len(names) and place.keys() <= values.keys(), "a name is not listed")
    axes = tuple([values[n] for n in scope])
    try:
        factors = [(_cells(t).numerators, tuple(map(place.__getitem__, t.scope))) for t in tables]
    except KeyError:
        require(False, "the table lacks a name")
    shape = (len(values[name]), *map(len, axes))
    return Weights(axes, _summed(factors, shape), prod([_cells(t).denominator for t in tables]))


def _cells(table: Any) -> Weights:
    return table.cells  # type: ignore[no-any-return]


def _summed(
    factors: list[tuple[Sequence[int], tuple[int, ...]]], shape: tuple[int, ...]
) -> list[int]:
    """Each factor has its cells and its axes. The sum is over axis 0, a block at a time."""
    if prod(shape) <= BLOCK:
        return _block([_reader(own, shape)(cells) for cells, own in factors], shape[0], prod(shape))
    cut = len(shape)
    while cut > 1 and shape[0] * prod(shape[cut - 1 :]) <= BLOCK:
        cut -= 1
    size, found = shape[0] * prod(shape[cut:]), []
    columns = []
    for cells, own in factors:
        inner = _positions(own, shape, [0, *range(cut, len(shape))])
        starts = _positions(own, shape, range(1, cut))
        blocks = {start: [cells[start + k] for k in inner] for start in set(starts)}
        columns.append(map(blocks.__getitem__, starts))
    for _ in range(prod(shape[1:cut])):
        tick("checking")
        found += _block(list(map(next, columns)), shape[0], size)
    return found


def _block(columns: Sequence[Sequence[int]], count: int, size: int) -> list[int]:
    """Multiply the columns, cut the product into `count` pieces, and add those."""
    terms: Iterable[int] = columns[0] if columns else [1] * size
    for column in columns[1:]:
        terms = map(mul, terms, column)
    cells, step = list(terms), size // count
    sums: Iterable[int] = cells[:step]
    for start in range(step, size, step):
        sums = list(map(add, sums, cells[start : start + step]))
    return sums  # type: ignore[return-value]


@lru_cache(maxsize=4096)
def _reader(own: tuple[int, ...], shape: tuple[int, ...]) -> Any:
    positions = _positions(own, shape, range(len(shape)))
    return itemgetter(*positions) if len(positions) > 1 else list


def _positions(own: tuple[int, ...], shape: tuple[int, ...], axes: Sequence[int]) -> list[int]:
    """Where a table over the axes `own` keeps each cell of `axes`, with any others at 0."""
    require(len(set(own)) == len(own), "a table has one name twice")
    found = [0]
    for axis in reversed(axes):
        if axis in own:
            step = prod([shape[a] for a in own[own.index(axis) + 1 :]])
            found = [k + position for k in range(0, shape[axis] * step, step) for position in found]
        else:
            found = found * shape[axis]
    return found
