"""Exact linear programming: the simplex method in two phases, with Bland's rule."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq

Vector = dict[int, fmpq]  # an absent entry is zero


@dataclass(frozen=True)
class Optimum:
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
    """The points x >= 0 at which each row gives its total. No total is negative."""

    def __init__(self, rows: Sequence[Vector], totals: Sequence[int], width: int) -> None:
        self._width, self._total = width, width + len(rows)
        self._basis = list(range(width, self._total))
        self._rows = [
            {**row, k: fmpq(1), **({self._total: fmpq(total)} if total else {})}
            for k, row, total in zip(self._basis, rows, totals, strict=True)
        ]
        shortfall = self.minimise(dict.fromkeys(self._basis, fmpq(1)))
        self.is_feasible = shortfall.value == 0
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

    def minimise(self, objective: Mapping[int, fmpq]) -> Optimum:
        """The objective must be bounded below."""
        cost, zero = dict(objective), fmpq(0)
        for column, row in zip(self._basis, self._rows, strict=True):
            if column in cost:
                subtract(cost, cost[column], row)
        while falling := [j for j, entry in cost.items() if j < self._width and entry < 0]:
            column = min(falling)
            *_, k = min(
                (row.get(self._total, zero) / row[column], self._basis[k], k)
                for k, row in enumerate(self._rows)
                if row.get(column, zero) > 0
            )
            self._pivot(k, column, cost)
        point = {
            j: row[self._total]
            for j, row in zip(self._basis, self._rows, strict=True)
            if self._total in row
        }
        prices = [-cost.get(j, zero) for j in range(self._width, self._total)]
        return Optimum(-cost.get(self._total, zero), point, prices)
