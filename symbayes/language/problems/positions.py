"""Where each key and value sits in a TOML text that `tomllib` has already accepted."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

Path = tuple[str | int, ...]

_STRING = "|".join(
    [
        r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}',
        r"'''(?:[^']|'(?!''))*+'{3,5}",
        r'"(?:[^"\\]|\\.)*+"',
        r"'[^']*'",
    ]
)
_SIMPLE_KEY = r"""[\w-]+|"(?:[^"\\]|\\.)*+"|'[^']*'"""
_KEY = re.compile(rf"(?:{_SIMPLE_KEY})(?:[ \t]*\.[ \t]*(?:{_SIMPLE_KEY}))*")
_SCALAR = re.compile(rf"{_STRING}|[^,\]}}#\n]*[^,\]}}#\s]", re.DOTALL)
_FILLER = re.compile(r"(?:[\s,=]|#[^\n]*)*+")
_CHARACTER = re.compile(r"(?P<fold>\\[ \t]*\n\s*)|\\u.{4}|\\U.{8}|\\x..|\\.|.", re.DOTALL)


@dataclass(frozen=True)
class Offsets:
    """The offsets of a key, and of the start and end of its value."""

    key: int
    start: int
    end: int


class Positions:
    """The span of each entry, by its path: ("part", 0, "ask")."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._spans: dict[Path, Offsets] = {(): Offsets(0, 0, 0)}
        arrays: dict[Path, int] = {}  # the last index of each array of tables
        table: Path = ()
        at = self._skip(0)
        while at < len(text):
            if text[at] != "[":
                at = self._skip(self._entry(table, at))
                continue
            brackets = 2 if text.startswith("[[", at) else 1
            start = self._skip(at + brackets)
            names, end = self._key(start)
            table = ()
            for count, name in enumerate(names, 1):
                table = (*table, name)
                self._spans.setdefault(table, Offsets(start, start, end))
                if brackets == 2 and count == len(names):
                    arrays[table] = arrays.get(table, -1) + 1
                if table in arrays:
                    table = (*table, arrays[table])
                    self._spans.setdefault(table, Offsets(start, start, end))
            at = self._skip(self._skip(end) + brackets)

    def span(self, path: Path) -> Offsets:
        """The span of the entry, or of the nearest one that contains it."""
        while path not in self._spans:
            path = path[:-1]
        return self._spans[path]

    def offsets(self, path: Path) -> Sequence[int]:
        """Where each character of a string sits, and then where it ends."""
        span = self.span(path)
        quote = self.text[span.start]
        width = 3 if self.text.startswith(quote * 3, span.start) else 1
        start, end = span.start + width, span.end - width
        if self.text[start] == "\n":  # TOML drops a line end that follows the opening quotes
            start += 1
        if quote == "'" or self.text.find("\\", start, end) < 0:
            return range(start, end + 1)
        found = _CHARACTER.finditer(self.text, start, end)
        return [*(character.start() for character in found if not character["fold"]), end]

    def _match(self, pattern: re.Pattern[str], at: int) -> int:
        match = pattern.match(self.text, at)
        assert match is not None
        return match.end()

    def _skip(self, at: int) -> int:
        return self._match(_FILLER, at)

    def _key(self, at: int) -> tuple[tuple[str, ...], int]:
        end = self._match(_KEY, at)
        names: list[str] = []
        nested = tomllib.loads(f"{self.text[at:end]} = {{}}")
        while nested:
            name, nested = nested.popitem()
            names.append(name)
        return tuple(names), end

    def _entry(self, table: Path, at: int) -> int:
        names, end = self._key(at)
        for count in range(1, len(names)):
            self._spans.setdefault((*table, *names[:count]), Offsets(at, at, end))
        return self._value((*table, *names), at, self._skip(end))

    def _value(self, path: Path, key: int, start: int) -> int:
        closer = {"[": "]", "{": "}"}.get(self.text[start])
        if closer is None:
            end = self._match(_SCALAR, start)
        else:
            at, count = self._skip(start + 1), 0
            while self.text[at] != closer:
                at = self._value((*path, count), at, at) if closer == "]" else self._entry(path, at)
                at, count = self._skip(at), count + 1
            end = at + 1
        self._spans[path] = Offsets(key, start, end)
        return end
