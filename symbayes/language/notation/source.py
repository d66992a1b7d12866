"""Where a piece of notation sits in its file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from symbayes.kernel.errors import Place

_LINE_END = re.compile(r"\r\n|[\n\r\u2028\u2029]")


class SourceFile:
    """A named text, which turns offsets into lines and columns."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text

    @cached_property
    def _lines(self) -> tuple[list[int], list[str]]:
        starts = [0, *(end.end() for end in _LINE_END.finditer(self.text))]
        return starts, _LINE_END.split(self.text)

    def place(self, offset: int) -> Place:
        starts, lines = self._lines
        line = bisect_right(starts, offset)
        return Place(self.file, line, offset - starts[line - 1] + 1, lines[line - 1])


@dataclass(frozen=True)
class Origin:
    """Where a text comes from. `Origin("--ask")` is a text that is the whole of its file.

    For a text inside a larger `document`, `offsets[k]` is where its character k sits there. The
    last offset is where the text ends.
    """

    file: str
    document: SourceFile | None = field(default=None, repr=False)
    offsets: Sequence[int] = field(default=(), repr=False)


class Source:
    """A text to be read, and the place of each of its characters."""

    def __init__(self, text: str, origin: Origin) -> None:
        self.text = text
        self._document = origin.document or SourceFile(origin.file, text)
        self._offsets = origin.offsets or range(len(text) + 1)
        self._count = len(self._offsets)

    def place(self, offset: int) -> Place:
        return self._document.place(self._offsets[offset if offset < self._count else -1])
