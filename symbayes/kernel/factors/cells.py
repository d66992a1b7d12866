"""A table of rational numbers, held as whole numbers over one denominator."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress, product
from math import lcm, prod
from typing import Any

from flint import fmpq

from symbayes.kernel.evaluation.arithmetic import Value, lower

Axis = tuple[Value, ...]
Key = tuple[Value, ...]


class Weights(Mapping[Key, Value]):
    """The numerators run through the values of `axes`, the last fastest.

    As a mapping it holds the cells that are not zero, like any other table's.
    """

    __slots__ = ("_places", "axes", "denominator", "numerators")

    def __init__(self, axes: tuple[Axis, ...], numerators: Sequence[int], denominator: int) -> None:
        self.axes, self.numerators, self.denominator = axes, numerators, denominator
        self._places: list[dict[Value, int]] | None = None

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
        found = Weights(axes, numerators := [0] * prod(map(len, axes)), some.denominator)
        for key, numerator in zip(cells, some.numerators, strict=True):
            with suppress(KeyError):
                numerators[found._position(key)] = numerator
        return found

    @staticmethod
    def of_polynomials(axes: tuple[Axis, ...], rows: Sequence[Any]) -> Weights:
        """From FLINT polynomials, each of whose coefficients run along the last axis."""
        common = lcm(*(int(row.denom()) for row in rows))
        numerators: list[int] = []
        for row in rows:
            numerators += map(int, (row * common).numer().coeffs())
            numerators += [0] * (len(axes[-1]) - row.length())
        return Weights(axes, numerators, common)

    def is_written_as(self, other: object) -> bool:
        """Whether the other is the same table, over the same denominator."""
        return (
            isinstance(other, Weights)
            and (self.axes, self.denominator) == (other.axes, other.denominator)
            and self.numerators == other.numerators
        )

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
        if not (numerator := self.numerators[self._position(key)]):
            raise KeyError(key)
        return lower(fmpq(numerator, self.denominator))

    def _position(self, key: Key) -> int:
        """KeyError if it lies off the axes."""
        if self._places is None:
            self._places = [{value: k for k, value in enumerate(axis)} for axis in self.axes]
        position = 0
        for places, value in zip(self._places, key, strict=True):
            position = position * len(places) + places[value]
        return position

    def __iter__(self) -> Iterator[Key]:
        return compress(product(*self.axes), self.numerators)

    def __len__(self) -> int:
        return len(self.numerators) - self.numerators.count(0)
