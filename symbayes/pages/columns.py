"""The cells of a table, and the widths of its columns."""

from __future__ import annotations

from collections.abc import Sequence

from symbayes.pages.page import Grid, Spans

Part = dict[int, float]  # the columns of one table, each with its width


def squared(grid: Grid, dots: Spans) -> tuple[list[list[Spans]], int]:
    """Header, body and footer as rows of one length; and where the footer starts."""
    count = max(len(row) for row in (grid.header, grid.footer, *grid.rows, [()]) if row is not None)
    rows = [grid.header, *((dots,) * count if row is None else row for row in grid.rows)]
    footer = [grid.footer] if grid.footer else []
    return [[*row, *[()] * (count - len(row))] for row in rows + footer], len(rows)


def fit(
    grid: Grid, natural: Sequence[float], least: Sequence[float], room: float, gap: float
) -> list[Part]:
    """Narrow the widest columns to fit, or else split the table, and repeat its rows' headings."""

    def fits(columns: Sequence[int]) -> bool:
        return sum(floor[c] + gap for c in columns) - gap <= room

    floor = [
        min(wide, max(narrow, room / 6), room) for wide, narrow in zip(natural, least, strict=True)
    ]
    groups = [[0]]
    for column in range(1, len(natural)):
        if fits([*groups[-1], column]):
            groups[-1].append(column)
        else:
            groups.append([0, column] if grid.has_row_headings and fits([0, column]) else [column])
    parts = []
    for group in groups:
        cap = room
        while True:
            part = {c: max(floor[c], min(natural[c], cap)) for c in group}
            if cap < 0 or sum(part.values()) + gap * (len(group) - 1) <= room:
                break
            cap -= 0.25
        parts.append(part)
    return parts
