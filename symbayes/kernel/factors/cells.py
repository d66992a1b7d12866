"""The two layouts of a table's cells: a read-only dictionary, and `Weights`. Neither can change.

Each is a mapping from a key, which has one value for each name, to a cell. An absent cell is zero.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, compress, product
from math import lcm, prod
from operator import itemgetter, mul
from types import MappingProxyType
from typing import Any

from flint import fmpq

from symbayes.kernel.caching import remembered
from symbayes.kernel.clock import tick
from symbayes.kernel.errors import require

Axis = tuple[Any, ...]  # the values of one name
Key = tuple[Any, ...]
BLOCK = 1024  # cells that are picked at once; the places of so few are worth remembering


def frozen(cells: Mapping[Key, Any]) -> Mapping[Key, Any]:
    """Any mapping but `Weights`, even one of a subclass, is read once and copied."""
    return cells if type(cells) is Weights else MappingProxyType(dict(cells.items()))


@dataclass(frozen=True)
class Weights(Mapping[Key, Any]):
    """Integers over one denominator. They run through the values of `axes`, the last fastest."""

    axes: Sequence[Axis]
    numerators: Sequence[int]
    denominator: int

    def __post_init__(self) -> None:
        vars(self).update(axes=tuple(map(tuple, self.axes)), numerators=tuple(self.numerators))
        kinds = {type(self.denominator), *map(type, self.numerators)}
        require(kinds == {int} and self.denominator, "a table's weights are not exact fractions")
        is_full = len(self.numerators) == prod(map(len, self.axes))
        require(is_full, "a table does not have one weight for each cell")

    @staticmethod
    def of(axes: Sequence[Axis], cells: Sequence[Any]) -> Weights:
        """From all the cells in order, which are rational."""
        bottoms = [int(cell.denominator) for cell in cells]
        common = lcm(*set(bottoms))
        pairs = zip(cells, bottoms, strict=True)
        return Weights(axes, [int(cell.numerator) * (common // q) for cell, q in pairs], common)

    @staticmethod
    def scattered(axes: Sequence[Axis], cells: Mapping[Key, Any]) -> Weights:
        """From the cells that are not zero, which are rational."""
        some = Weights.of([tuple(cells)], list(cells.values()))
        numerators, places = [0] * prod(map(len, axes)), _places(axes)
        for key, numerator in zip(cells, some.numerators, strict=True):
            numerators[_position(places, key)] = numerator
        return Weights(axes, numerators, some.denominator)

    @staticmethod
    def sum_of_product(
        parts: Iterable[tuple[Weights, tuple[int, ...]]],
        axes: Sequence[Axis],
        kept: int,
        activity: str,
    ) -> Weights:
        """Each part says which axes are its own. All but the first `kept` are summed over."""
        shape, denominator = tuple(map(len, axes)), 1
        cells: Iterable[int] | None = None
        for weights, own in parts:
            spread = _spread(weights.numerators, own, shape, activity)
            cells = spread if cells is None else map(mul, cells, spread)
            denominator *= weights.denominator
        products = iter([1] * prod(shape) if cells is None else cells)
        runs = zip(*[products] * prod(shape[kept:]), strict=True)
        return Weights(axes[:kept], tuple(map(sum, runs)), denominator)

    def at(self, values: Sequence[Any]) -> Weights:
        """The part in which each axis has its value. An axis whose value is None is kept."""
        positions, kept = [0], []
        for axis, value in zip(self.axes, values, strict=True):
            chosen = range(len(axis)) if value is None else [axis.index(value)]
            positions = [position * len(axis) + k for position in positions for k in chosen]
            if value is None:
                kept.append(axis)
        return Weights(kept, [self.numerators[k] for k in positions], self.denominator)

    @remembered
    def _places(self) -> list[dict[Any, int]]:
        return _places(self.axes)

    def __getitem__(self, key: Key) -> Any:
        if not (numerator := self.numerators[_position(self._places, key)]):
            raise KeyError(key)
        cell = fmpq(numerator, self.denominator)
        return int(cell.p) if cell.q == 1 else cell

    def __iter__(self) -> Iterator[Key]:
        return compress(product(*self.axes), self.numerators)

    def __len__(self) -> int:
        return len(self.numerators) - self.numerators.count(0)


def _places(axes: Sequence[Axis]) -> list[dict[Any, int]]:
    return [{value: k for k, value in enumerate(axis)} for axis in axes]


def _position(places: Sequence[Mapping[Any, int]], key: Key) -> int:
    """KeyError if the key lies off the axes."""
    position = 0
    for place, value in zip(places, key, strict=True):
        position = position * len(place) + place[value]
    return position


def _spread(
    cells: Sequence[int], own: tuple[int, ...], shape: tuple[int, ...], activity: str
) -> Iterable[int]:
    """The cells of a table over the axes `own`, repeated to give one for each cell of `shape`."""
    if own == tuple(range(len(shape))):
        return cells
    if 1 < prod(shape) <= BLOCK:
        return _picker(own, shape)(cells)  # type: ignore[no-any-return]
    cut = next(k for k in range(len(shape) + 1) if prod(shape[k:]) <= BLOCK)
    inner = _offsets(own, shape, range(cut, len(shape)))

    @cache
    def block(start: int) -> list[int]:
        tick(activity)
        return [cells[start + k] for k in inner]

    return chain.from_iterable(map(block, _offsets(own, shape, range(cut))))


@lru_cache(maxsize=4096)
def _picker(own: tuple[int, ...], shape: tuple[int, ...]) -> Any:
    return itemgetter(*_offsets(own, shape, range(len(shape))))


def _offsets(own: tuple[int, ...], shape: tuple[int, ...], axes: range) -> list[int]:
    """Where a table over the axes `own` keeps each cell of `axes`, with any others at 0."""
    found = [0]
    for axis in reversed(axes):
        if axis in own:
            step = prod([shape[later] for later in own[own.index(axis) + 1 :]])
            found = [start + k for start in range(0, shape[axis] * step, step) for k in found]
        else:
            found *= shape[axis]
    return found
