"""A table measured for a printed page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symbayes.kernel.terms import Label
from symbayes.pages.columns import Part, fit, squared
from symbayes.pages.display import in_line
from symbayes.pages.page import Grid, Line, Marked, Spans
from symbayes.pages.prose.blocks import unstyled
from symbayes.printing.breaks import chunks, syllables
from symbayes.printing.maths.typed import Typed
from symbayes.printing.measure import text_width, width

SHORT_TABLE = 12  # rows that are kept on one page
_FEW_COLUMNS = 7
LONG_FORMULA, CELL, _COLUMN_GAP = 10.0, 14.0, 1.25  # in ems


def fitted(block: Grid, room: float) -> tuple[list[list[Spans]], int, list[Part], list[float]]:
    """A table's rows, where its footer starts, the parts that fit, and its natural widths."""
    rows, footer = squared(block, (Typed(r"\vdots"),))
    sizes = [[_size(cell) for cell in column] for column in zip(*rows, strict=True)]
    natural = [max(whole for whole, _ in column) for column in sizes]
    least = [max(chunk for _, chunk in column) for column in sizes]
    return rows, footer, fit(block, natural, least, room - _COLUMN_GAP, _COLUMN_GAP), natural


def stacked(block: Grid, room: float) -> list[Grid]:
    """The parts of a table of many columns, for a format that chooses their widths itself."""
    if len(block.header) <= _FEW_COLUMNS:
        return [block]

    def cells(row: Sequence[Spans], part: Part) -> tuple[Spans, ...]:
        return tuple(row[c] if c < len(row) else () for c in part) if row else ()

    return [
        replace(
            block,
            header=cells(block.header, part),
            rows=tuple(None if row is None else cells(row, part) for row in block.rows),
            footer=cells(block.footer, part),
        )
        for part in fitted(block, room)[2]
    ]


def _size(cell: Spans) -> tuple[float, float]:
    """The width of a cell on one line, and of the widest thing in it that cannot break."""
    whole, pieces = 0.0, [0.0]
    for part in unstyled(cell):
        if isinstance(part, str):
            whole += text_width(part)
            pieces += [text_width(w) for piece in syllables(part) for w in piece.split()]
        else:
            maths = in_line(part, CELL)
            whole += width(maths) + (
                text_width(f" ({part.reason})") if isinstance(part, Line) else 0
            )
            whole_only = width(maths) <= LONG_FORMULA or isinstance(part, Label)
            pieces += [min(width(maths), CELL)] if whole_only else []
            pieces += [width(chunk) + 1.3 for chunk in chunks(maths)]
    spare = 1.2 if any(isinstance(part, Marked) for part in cell) else 1.04  # bold is wider
    return spare * whole + 0.3, spare * max(pieces) + 0.3
