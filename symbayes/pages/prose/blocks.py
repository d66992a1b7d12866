"""What an author's words are read as."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from symbayes.pages.page import Cell, Grid, Inline, Marked, Spans


@dataclass(frozen=True)
class Words:
    spans: Spans


@dataclass(frozen=True)
class Title:
    spans: Spans
    level: int


@dataclass(frozen=True)
class Display:
    maths: str


@dataclass(frozen=True)
class Verbatim:
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Items:
    """A list, numbered if it has a start."""

    items: tuple[Passage, ...]
    start: int | None


@dataclass(frozen=True)
class Quotation:
    passage: Passage


ProseBlock = Words | Title | Display | Verbatim | Items | Quotation | Grid
Passage = tuple[ProseBlock, ...]
Piece = Inline | Marked | ProseBlock  # a block among spans cuts their paragraph in two
NEW_LINE = Words(())


@dataclass(frozen=True)
class Fault:
    """Something `typed` that is not set. An image leaves a notice on the page, and is not fatal."""

    typed: str
    cause: str
    mend: str
    is_fatal: bool = True


def unstyled(spans: Iterable[Inline | Marked]) -> Cell:
    """The words and the maths alone."""

    def leaves() -> Iterator[Inline]:
        for span in spans:
            yield from unstyled(span.spans) if isinstance(span, Marked) else [span]

    return tuple(leaves())
