"""The values that a name goes through: in the rows of a table, or from variant to variant."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symbayes.kernel.errors import InputError, Place
from symbayes.kernel.terms import Term
from symbayes.language.problems.keys import is_text, list_of
from symbayes.language.problems.positions import Path
from symbayes.language.problems.reader import Entry, Reader
from symbayes.language.problems.schema import VALUES, is_value
from symbayes.language.resolution.vocabulary import plain_name

_STEPS = ("from", "to", "step")


@dataclass(frozen=True)
class Choices:
    """One of three forms is given: values `listed`, a set of `members`, or from, to and step."""

    place: Place = field(compare=False, repr=False)
    listed: tuple[Entry, ...] = ()
    members: Entry | None = None
    steps: tuple[Entry, ...] = ()

    @property
    def bounds(self) -> list[Term]:
        """The terms that decide how many values there are."""
        return [entry.term for entry in (*self.steps, self.members) if entry is not None]


@dataclass(frozen=True)
class Variation:
    """The constants that vary, in the file's order, and the conditions that they must meet."""

    choices: Mapping[str, Choices]
    conditions: tuple[Entry, ...]
    place: Place = field(compare=False, repr=False)


def read_choices(reader: Reader, value: Any, path: Path) -> Choices:
    place = reader.key_place(path)
    if isinstance(value, str):
        return Choices(place, members=reader.entry(value, path))
    if isinstance(value, list) and value and all(map(is_value, value)):
        return Choices(place, tuple(reader.entry(x, (*path, k)) for k, x in enumerate(value)))
    if isinstance(value, dict) and set(value) == set(_STEPS) and all(map(is_value, value.values())):
        return Choices(place, steps=tuple(reader.entry(value[k], (*path, k)) for k in _STEPS))
    raise InputError(f"{path[-1]} must be {VALUES.words}", "", place)


def read_variation(reader: Reader, table: Mapping[str, Any]) -> Variation:
    place = reader.key_place(("variants",))
    choices: dict[str, Choices] = {}
    for key, value in table.items():
        if key == "require":
            continue
        name, found = plain_name(key.strip()), read_choices(reader, value, ("variants", key))
        if choices.setdefault(name, found) is not found:
            raise InputError(f"{name} is given twice", "Remove one.", found.place)
    if not choices:
        raise InputError(
            "[variants] names no constant", 'Add a line such as n = "{20..60}".', place
        )
    required = table.get("require", [])
    required = [required] if is_text(required) else required
    if not list_of(is_text)(required):
        cause = 'require must be a condition in quotes, or a list of them, such as ["k < n"]'
        raise InputError(cause, "", reader.key_place(("variants", "require")))
    conditions = (reader.entry(x, ("variants", "require", k)) for k, x in enumerate(required))
    return Variation(choices, tuple(conditions), place)
