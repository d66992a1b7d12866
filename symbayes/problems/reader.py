"""Reading a TOML file so that each value keeps its digits and its place."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce
from operator import getitem
from typing import Any

from symbayes.core import limits
from symbayes.core.errors import InputError, Place, Unsupported
from symbayes.core.terms import Term
from symbayes.model.vocabulary import plain_name
from symbayes.notation.parse import parse_expression
from symbayes.notation.source import Document, Origin
from symbayes.problems.keys import K, validate
from symbayes.problems.positions import Path, Positions
from symbayes.problems.schema import SET, Value, is_value

_SINGLE_QUOTES = "In double quotes a backslash begins an escape. Use single quotes: '$\\beta$'."
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_MATHS = re.compile(r"\$\$.+?\$\$|\$[^$]+\$(?!\d)", re.DOTALL)
# What is left of \theta, \rho or \nu once TOML has read its first two characters as an escape.
_LOST_COMMAND = re.compile(r"[\t\r][a-z]|\n(?:u|e|eq|eg|ot|otin|abla|mid|leq|geq)\b")
_TOML_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    """An unresolved term, with the text that it was read from and where that begins."""

    term: Term
    text: str
    place: Place = field(compare=False, repr=False)


@dataclass(frozen=True)
class Setting(Entry):
    """A value in a part's `set`. `key` is where its name stands."""

    key: Place = field(compare=False, repr=False)


def read_text(path: str | os.PathLike[str]) -> str:
    name, most = os.fspath(path), limits.current().file
    try:
        if os.path.isdir(name):
            raise InputError(f"{name} is a folder", "Name a problem file, such as coin.toml.")
        with open(name, "rb") as file:
            data = file.read(int(most * 10**6) + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}", "Check the path.") from None
    if len(data) > most * 10**6:
        raise limits.past("file", f"{name} is larger than {most:,} MB, the limit")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        readable = Document(name, error.object.decode("utf-8", "replace").replace("\0", ""))
        place = readable.place(len(error.object[: error.start].decode("utf-8")))
        shown = place if place.text.isprintable() else None
        raise InputError(f"{name} is not UTF-8 text", "Save it as UTF-8.", shown) from None


class Reader:
    def __init__(self, text: str, file: str) -> None:
        self.document = document = Document(file, re.sub(r"\r\n?", "\n", text))
        try:
            self.table = tomllib.loads(document.text, parse_float=Decimal)
            self.positions = Positions(document.text)
        except tomllib.TOMLDecodeError as error:
            raise _not_toml(str(error), document) from None
        except (ValueError, ArithmeticError, RecursionError):
            cause = f"{document.file} holds a number too long, or a list too deeply nested, to read"
            raise Unsupported(cause, "Put a long number in quotes.") from None

    def validated(self, kind: type[K]) -> K:
        table = validate(kind, self.table, self.key_place)
        self.check_escapes(self.table, ())
        return table

    def at(self, path: Path) -> Any:
        """The value as TOML gives it."""
        return reduce(getitem, path, self.table)  # type: ignore[arg-type]

    def settings(self, given: Mapping[str, Value], path: Path) -> dict[str, Setting]:
        """The `set` of the table at `path`."""
        settings: dict[str, Setting] = {}
        for key, value in given.items():
            name, place = plain_name(key.strip()), self.key_place((*path, "set", key))
            if not is_value(value):
                raise InputError(f"set must be {SET.words}", "", place)
            if name in settings:
                raise InputError(f"{name} is set twice", "Remove one.", place)
            entry = self.entry(value, (*path, "set", key))
            settings[name] = Setting(entry.term, entry.text, entry.place, place)
        return settings

    def entry(self, value: Value, path: Path) -> Entry:
        """A TOML number or list is read from the file's own text, so that it keeps its digits."""
        span = self.positions.span(path)
        if isinstance(value, str):
            text, origin = value, self.origin(path)
        else:
            text = self.document.text[span.start : span.end]
            if not isinstance(value, list):
                text = str(value) if text[:2] in ("0x", "0o", "0b") else text.replace("_", "")
            origin = Origin(self.document.file, self.document, range(span.start, span.end + 1))
        place = self.document.place(origin.offsets[len(text) - len(text.lstrip())])
        return Entry(parse_expression(text, origin), text.strip(), place)

    def origin(self, path: Path) -> Origin:
        return Origin(self.document.file, self.document, self.positions.offsets(path))

    def key_place(self, path: Path) -> Place:
        return self.document.place(self.positions.span(path).key)

    def check_escapes(self, value: Any, path: Path) -> None:
        """Refuse LaTeX whose backslashes TOML has taken for escapes."""
        if isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self.check_escapes(item, (*path, key))
        elif isinstance(value, str):
            suspects = list(_CONTROL.finditer(value))
            for maths in _MATHS.finditer(value):
                suspects += _LOST_COMMAND.finditer(value, maths.start(), maths.end())
            offsets = self.positions.offsets(path) if suspects else ()
            for offset in sorted(offsets[suspect.start()] for suspect in suspects):
                if (escape := self.document.text[offset : offset + 2]).startswith("\\"):
                    cause = f"{escape} is read as a control character"
                    raise InputError(cause, _SINGLE_QUOTES, self.document.place(offset))


def _not_toml(message: str, document: Document) -> InputError:
    found = _TOML_PLACE.fullmatch(message)
    cause, place = found[1] if found else message, document.place(len(document.text.rstrip()))
    if found and found[2]:
        line = document.text.split("\n")[int(found[2]) - 1]
        place = Place(document.file, int(found[2]), int(found[3]), line)
    mend = ""
    if "\0" in document.text:
        return InputError(f"{document.file} is not UTF-8 text", "Save it as UTF-8.")
    if "'\\'" in cause or "hex value" in cause:
        mend = _SINGLE_QUOTES
    elif re.match(r"[“”‘’„\u00a0]", place.text[place.column - 1 :]):
        mend = "Outside its strings, TOML needs straight quotes and ordinary spaces."
    elif place.text.lstrip().startswith("```"):
        mend = "Remove the ``` lines of the Markdown fence."
    elif "overwrite" in cause or "twice" in cause:
        mend = "A key is given twice. Begin each part with a [[part]] line."
    elif found and not found[2]:
        mend = "Is a closing quote or bracket missing?"
    elif "after a key" in cause:
        mend = "Each line is key = value. Lines of a model go between model = ''' and '''."
    elif "Invalid value" in cause or "after a statement" in cause or "Unclosed" in cause:
        mend = "Put text and formulas in quotes, as in expect = \"1/3\"; use ''' for several lines."
    return InputError(f"this is not valid TOML: {cause[0].lower()}{cause[1:]}", mend, place)
