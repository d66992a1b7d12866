"""An author's table, whose first row and first column may be headings or may be data."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symbayes.pages.page import Grid, Spans
from symbayes.pages.prose.blocks import unstyled
from symbayes.printing.maths.text import as_plain_text
from symbayes.printing.maths.typed import Typed

_NUMBER = re.compile(r"(?<![^\W\d_])(?<![_^\d])(?<![_^]\()\d")  # not the 1 of x_1 or H1


def table(rows: Sequence[Sequence[Spans]]) -> Grid:
    """Words beside numbers are headings. Anything else may be data, so it is shown only once."""
    header, *body = (tuple(row) for row in rows or [[]])
    first_column = [row[0] for row in (header, *body) if row]
    beside = [cell for row in body for cell in row[1:]]
    return Grid(
        header,
        tuple(body),
        has_column_headings=not any(map(_has_number, header[1:] or header))
        and any(_has_number(cell) for row in body for cell in row),
        has_row_headings=not any(map(_has_number, first_column))
        and all(_has_number(cell) for cell in beside if cell)
        and any(beside),
    )


def _has_number(cell: Spans) -> bool:
    parts = (as_plain_text(x.source) if isinstance(x, Typed) else str(x) for x in unstyled(cell))
    return bool(_NUMBER.search("".join(parts)))
