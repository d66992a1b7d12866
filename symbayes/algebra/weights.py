"""A table of rational numbers, held as whole numbers over one denominator."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, product
from math import lcm, prod
from operator import contains

from flint import fmpq

from symbayes.algebra.arithmetic import Value, lower

Axis = tuple[Value, ...]
Key = tuple[Value, ...]


class Weights(Mapping[Key, Value]):
    """The numerators run through the values of `axes`, the last fastest.

    As a mapping it holds the cells that are not zero, like any other table's.
    """

    __slots__ = ("axes", "denominator", "numerators")

    def __init__(self, axes: tuple[Axis, ...], numerators: Sequence[int], denominator: int) -> None:
        self.axes, self.numerators, self.denominator = axes, numerators, denominator

    @staticmethod
    def of(axes: tuple[Axis, ...], cells: Sequence[Value]) -> Weights:
        """From all the cells, in order."""
        bottoms = [int(cell.denominator) for cell in cells]
        common = lcm(*set(bottoms))
        pairs = zip(cells, bottoms, strict=True)
        return Weights(axes, [int(cell.numerator) * (common // q) for cell, q in pairs], common)

    @staticmethod
    def scattered(axes: tuple[Axis, ...], cells: Mapping[Key, Value]) -> Weights:
        """From the cells that are not zero. Those that lie off the axes are left out."""
        some = Weights.of((), list(cells.values()))
        places = [{value: k for k, value in enumerate(axis)} for axis in axes]
        numerators = [0] * prod(map(len, axes))
        for key, numerator in zip(cells, some.numerators, strict=True):
            if all(map(contains, places, key)):
                position = 0
                for place, value in zip(places, key, strict=True):
                    position = position * len(place) + place[value]
                numerators[position] = numerator
        return Weights(axes, numerators, some.denominator)

    def at(self, values: Sequence[Value | None]) -> Weights:
        """The part in which each axis has its value. An axis whose value is None is kept."""
        cells, axes, size = self.numerators, [], len(self.numerators)
        for axis, value in zip(self.axes, values, strict=True):
            block, size = size, size // len(axis)
            if value is None:
                axes.append(axis)
                continue
            start = axis.index(value) * size
            if size == 1:
                cells = cells[start::block]
            else:
                cells = [x for k in range(start, len(cells), block) for x in cells[k : k + size]]
        return Weights(tuple(axes), cells, self.denominator)

    def __getitem__(self, key: Key) -> Value:
        position = 0
        for axis, value in zip(self.axes, key, strict=True):
            if value not in axis:
                raise KeyError(key)
            position = position * len(axis) + axis.index(value)
        if not (numerator := self.numerators[position]):
            raise KeyError(key)
        return lower(fmpq(numerator, self.denominator))

    def __iter__(self) -> Iterator[Key]:
        return compress(product(*self.axes), self.numerators)

    def __len__(self) -> int:
        return len(self.numerators) - self.numerators.count(0)
