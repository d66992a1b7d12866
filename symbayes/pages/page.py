"""A page: the blocks that a derivation is set in, before any format is chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal

from symbayes.kernel.terms import Term, head


@dataclass(frozen=True)
class Decimal:
    """A rounded numeral, such as `0.4767` or `2.635e-76`."""

    text: str


@dataclass(frozen=True)
class Line:
    """One link of a chain: `left relation right ≈ approximately`, with its reason beside it.

    `left` is None where the line continues the one above. The relation is `=`, `∝` or `~`.
    """

    left: Term | None
    right: Term
    relation: str = "="
    reason: str = ""
    boxed: bool = False
    approximately: tuple[Decimal, ...] = ()  # several for an interval or a tie
    rule: str = ""
    check: str = "proved"


@dataclass(frozen=True)
class Prose:
    """Markdown with maths, as a problem's author typed it.

    What cannot be set is an error, or is shown as it was typed if the prose `is_lenient`.
    """

    source: str
    is_lenient: bool = False


Inline = str | Term | Decimal | Line
Style = Literal["emphasis", "strong", "code", "link"]


@dataclass(frozen=True)
class Marked:
    """Some of an author's words, in a style. A link has an `address`."""

    style: Style
    spans: Spans
    address: str = ""


Spans = tuple[Inline | Marked, ...]


@dataclass(frozen=True)
class Paragraph:
    """Plain text, with terms and short equations set in the line."""

    parts: tuple[Inline, ...]


@dataclass(frozen=True)
class Equations:
    """A displayed chain, aligned on its relations and closed by `punctuation`."""

    lines: tuple[Line, ...]
    punctuation: str = "."


Cell = tuple[Inline, ...]


@dataclass(frozen=True)
class Grid:
    """A table. A row that is None stands for rows left out.

    Where it is split, its first row and its first column are repeated only if they are headings.
    """

    header: tuple[Spans, ...]
    rows: tuple[tuple[Spans, ...] | None, ...]
    footer: tuple[Spans, ...] = ()
    rule: str = ""
    check: str = "proved"
    has_column_headings: bool = True
    has_row_headings: bool = True


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


Block = Paragraph | Equations | Grid | Heading | Prose
Page = tuple[Block, ...]


def separated(parts: Iterable[Inline], between: str) -> Cell:
    return tuple(x for part in parts for x in (between, part))[1:]


def decimals(value: Term, numerals: Iterable[Decimal]) -> Cell:
    """The digits of a number, a tie or an interval, in running text."""
    return separated(numerals, " to " if head(value) == "[]" else ", ")


def lines_of(block: Block) -> Iterator[Line]:
    match block:
        case Equations(parts) | Paragraph(parts):
            yield from (part for part in parts if isinstance(part, Line))
        case Grid(header, rows, footer):
            cells = (cell for row in (header, *rows, footer) for cell in row or ())
            yield from (part for cell in cells for part in cell if isinstance(part, Line))


def changed_terms(page: Page, change: Callable[[Term], Term]) -> Page:
    def visit(part: Any) -> Any:
        if isinstance(part, Term):
            return change(part)
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{f.name: visit(getattr(part, f.name)) for f in fields(part)})
        return part

    return tuple(map(visit, page))
