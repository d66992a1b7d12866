"""The rows of a CSV or xlsx file, with every cell as text."""

from __future__ import annotations

import csv
import datetime
import io
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from types import ModuleType
from typing import Any, Literal
from zipfile import ZipFile

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.language.problems.files import MB, read_bytes
from symbayes.runtime import limits

_CELLS_PER_MB = 100_000
_SEPARATORS = "\t;,|"
_SAMPLE = 200
_RULE = re.compile(r"[-–—=_:`\s]*")
_SUMMARY = re.compile(r"(grand )?totals?:?|((overall|class|group) )?averages?:?", re.IGNORECASE)
_REFERS = re.compile(r"\b[A-Z]{1,3}\$?[0-9]+\b")


@dataclass(frozen=True, slots=True)
class Cell:
    """`kind` is what a spreadsheet has made of the cell."""

    text: str = ""
    kind: Literal["text", "number", "date"] = "text"


@dataclass(frozen=True, slots=True)
class Row:
    """`number` is the row's number in a spreadsheet. It ends with its last cell that is filled."""

    number: int
    cells: tuple[Cell, ...]

    def __getitem__(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else Cell()

    @property
    def first(self) -> str:
        """The text of the first cell that is filled."""
        return next(text for cell in self.cells if (text := cell.text.strip()))


def openpyxl() -> ModuleType:
    try:
        import openpyxl
    except ImportError:
        mend = 'Install it, from a clone of symbayes, with: pip install ".[xlsx]". Or use CSV.'
        raise Unsupported("xlsx files need the package openpyxl", mend) from None
    return openpyxl  # type: ignore[no-any-return]


def read_rows(
    path: Path, sheet: str | None = None, encoding: str | None = None
) -> tuple[list[Row], list[str]]:
    """The rows, less empty ones and totals, and what the user should know of the reading."""
    data = read_bytes(path, "responses")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is not CSV or xlsx", "Save it as one of those.")
    notes: list[str] = []
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        grid = _workbook(data, path, sheet, notes)
    else:
        grid = _separated(_decoded(data, encoding), path)
    rows = []
    for number, cells in enumerate(grid, 1):
        while cells and not cells[-1].text.strip():
            cells.pop()
        if not all(_RULE.fullmatch(cell.text) for cell in cells):
            rows.append(Row(number, tuple(cells)))
    while len(rows) > 1 and _SUMMARY.fullmatch(word := rows[-1].first):
        notes.append(f"Row {rows.pop().number}, {word}, was taken for a summary and not marked.")
    if not rows:
        raise InputError(f"{path} is empty")
    return rows, notes


def _decoded(data: bytes, encoding: str | None) -> str:
    import chardet

    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8"
    try:
        return data.decode(encoding, "replace").removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"there is no encoding {encoding}", "Try utf-8 or cp1252.") from None


def _separated(text: str, path: Path) -> list[list[Cell]]:
    if text.count("\0") > len(text) // 50:
        raise InputError(
            f"{path} is not a text file", "Give a CSV file, or one that ends in .xlsx."
        )
    if stated := re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _regularity(text, each))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    grid, line = [], 1
    try:
        for row in reader:
            grid.append([Cell(cell) for cell in row])
            line = reader.line_num + 1
    except csv.Error as error:
        mend = 'A cell that begins with " must end with one, and any " inside it is doubled.'
        raise InputError(f"{path}:{line}: this row is not valid CSV: {error}", mend) from None
    return grid


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many rows split into the commonest number of cells; then how few quotes are astray."""
    rows = []
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            rows += [row] if any(row) else []
            if len(rows) == _SAMPLE:
                break
    except csv.Error:
        pass
    widths = Counter(len(row) for row in rows if len(row) > 1)
    wordy = (row for row in rows if len(row) > 1 and not any(re.match(r"\d+\W", c) for c in row))
    heading = max((widths[len(row)] for row in wordy), default=0)
    return heading + widths.total(), -sum(cell.count('"') for row in rows for cell in row)


def _workbook(data: bytes, path: Path, name: str | None, notes: list[str]) -> list[list[Cell]]:
    load, most = openpyxl().load_workbook, limits.current().responses
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > most * MB:
            raise limits.past("responses", f"{path} unpacks to more than {most:,} MB, the limit")
        with warnings.catch_warnings(action="ignore"):
            book, values = (load(io.BytesIO(data), read_only=True, data_only=v) for v in (0, 1))
            sheets = [s for s in book.worksheets if s.sheet_state == "visible" or s.title == name]
            titles = [s.title for s in sheets]
            if name is not None and name not in titles:
                raise InputError(f"{path} has no sheet {name}", f"It has {', '.join(titles)}.")
            grids = {t: _grid(book[t], values[t]) for t in ([name] if name else titles)}
    except (InputError, Unsupported):
        raise
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise InputError(f"{path} cannot be read as xlsx: {error}") from None
    filled = {t: sum(bool(c.text) for row in grid for c in row) for t, grid in grids.items()}
    title = max(filled, key=lambda each: filled[each])
    if sum(map(bool, filled.values())) > 1:
        notes.append(f"Only the fullest sheet, {title}, was read. Choose another with --sheet.")
    return grids[title]


def _grid(sheet: Any, values: Any) -> list[list[Cell]]:
    grid, formulas, count = [], {}, 0
    most = int(limits.current().responses * _CELLS_PER_MB)
    sheet.reset_dimensions()
    for at, row in enumerate(sheet.iter_rows()):
        if (count := count + len(row) + 1) > most:
            raise limits.past("responses", f"the sheet has more than {most:,} cells, the limit")
        grid.append([_cell(cell) for cell in row])
        for column, cell in enumerate(row):
            if cell.data_type == "f" and _REFERS.search(str(cell.value)):
                formulas[at, column] = cell
    if formulas:  # =2/3 is an answer as it stands, but =B2 is only as good as its saved value
        values.reset_dimensions()
        for at, row in enumerate(values.iter_rows()):
            for column, cell in enumerate(row):
                if (at, column) in formulas and cell.value is not None:
                    grid[at][column] = _cell(cell)
    return grid


def _cell(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Cell(str(value).removesuffix(" 00:00:00"), "date")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return Cell("" if value is None else str(getattr(value, "text", value)))
    if "%" in (cell.number_format or ""):
        return Cell(f"{Decimal(f'{value:.15g}').scaleb(2):f}%", "number")
    return Cell(str(value) if isinstance(value, int) else f"{value:.15g}", "number")
