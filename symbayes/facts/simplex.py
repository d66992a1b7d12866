"""Exact linear programming: the simplex method in two phases, with Bland's rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq

Vector = dict[int, fmpq]  # an absent entry is zero
SignTest = Callable[[fmpq], bool]
IS_NEGATIVE: SignTest = fmpq(0).__gt__


@dataclass(frozen=True)
class Vertex:
    """The cost, less the rows times their `prices`, has no negative entry."""

    value: fmpq
    point: Vector
    prices: list[fmpq]


def subtract(row: Vector, factor: fmpq, other: Mapping[int, fmpq]) -> None:
    for column, entry in other.items():
        if value := row.get(column, 0) - factor * entry:
            row[column] = value
        else:
            row.pop(column, None)


class Programme:
    """The points x >= 0 at which each row gives its total. No total is negative.

    The entries may be formulas in symbols, if `is_negative` can tell their signs.
    """

    def __init__(
        self, rows: Sequence[Vector], totals: Sequence[int], width: int, is_negative: SignTest
    ) -> None:
        self._is_negative = is_negative
        self._width, self._total = width, width + len(rows)
        self._basis = list(range(width, self._total))
        self._rows = [
            {**row, k: fmpq(1), **({self._total: fmpq(total)} if total else {})}
            for k, row, total in zip(self._basis, rows, totals, strict=True)
        ]
        shortfall = self.minimise(dict.fromkeys(self._basis, fmpq(1)))
        self.is_feasible, self.point = not is_negative(-shortfall.value), shortfall.point
        # If there is no point: the rows times these have no positive entry, but a positive total.
        self.obstacle = [1 + price for price in shortfall.prices]
        for k, row in enumerate(self._rows if self.is_feasible else ()):
            if self._basis[k] >= width and (column := min(row)) < width:
                self._pivot(k, column, {})

    def _pivot(self, k: int, column: int, cost: Vector) -> None:
        scale = self._rows[k][column]
        row = self._rows[k] = {j: entry / scale for j, entry in self._rows[k].items()}
        for other in (*self._rows, cost):
            if other is not row and column in other:
                subtract(other, other[column], row)
        self._basis[k] = column

    def _entering(self, cost: Vector) -> int | None:
        return next(
            (j for j in sorted(cost) if j < self._width and self._is_negative(cost[j])), None
        )

    def _leaving(self, column: int) -> int:
        """The row that first bounds the column."""
        best, least = -1, None
        for k in sorted(range(len(self._rows)), key=self._basis.__getitem__):
            row = self._rows[k]
            if column in row and self._is_negative(-row[column]):
                ratio = row.get(self._total, fmpq(0)) / row[column]
                if least is None or self._is_negative(ratio - least):
                    best, least = k, ratio
        return best

    def minimise(self, objective: Mapping[int, fmpq]) -> Vertex:
        """The objective must be bounded below."""
        cost, zero = dict(objective), fmpq(0)
        for j, row in zip(self._basis, self._rows, strict=True):
            if j in cost:
                subtract(cost, cost[j], row)
        while (column := self._entering(cost)) is not None:
            self._pivot(self._leaving(column), column, cost)
        point = {
            j: row[self._total]
            for j, row in zip(self._basis, self._rows, strict=True)
            if self._total in row
        }
        prices = [-cost.get(j, zero) for j in range(self._width, self._total)]
        return Vertex(-cost.get(self._total, zero), point, prices)
