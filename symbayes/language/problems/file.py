"""Reading a problem file into unresolved statements and questions, each with its place."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from symbayes.kernel.errors import InputError, Place
from symbayes.language.notation.parse import parse_model
from symbayes.language.problems.choices import Variation, read_variation
from symbayes.language.problems.exhibits import Exhibit, read_exhibits
from symbayes.language.problems.files import read_text
from symbayes.language.problems.positions import Path
from symbayes.language.problems.reader import Entry, Reader, Setting
from symbayes.language.problems.schema import PartTable, ProblemTable
from symbayes.language.resolution.statements import Statement

__all__ = ["Entry", "Part", "ProblemFile", "Setting", "parse_problem", "read_problem"]


@dataclass(frozen=True)
class Part:
    """Exactly one of `ask` and `prove` is given. `space` is the room to answer in."""

    prompt: str
    marks: Fraction | None
    ask: Entry | None
    prove: Entry | None
    expect: Entry | None
    settings: Mapping[str, Setting]
    place: Place = field(compare=False, repr=False)
    space: str | None = None


@dataclass(frozen=True)
class ProblemFile:
    """`statement` is the problem in words; `statements` are the lines of `model`, as read.

    `text` is the whole file, and `place` is where its statement stands.
    """

    path: str
    title: str
    source: str
    tags: tuple[str, ...]
    statement: str
    model: str
    statements: tuple[Statement, ...]
    parts: tuple[Part, ...]
    exhibits: tuple[Exhibit, ...] = ()
    variation: Variation | None = None
    text: str = field(default="", compare=False, repr=False)
    place: Place | None = field(default=None, compare=False, repr=False)


def read_problem(path: str | os.PathLike[str]) -> ProblemFile:
    return parse_problem(read_text(path), os.fspath(path))


def parse_problem(text: str, file: str = "<problem>") -> ProblemFile:
    """The problem that a file with this text would hold."""
    reader = Reader(text, file)
    if "problems" in reader.table and "model" not in reader.table:
        mend = "Name the problem files that it lists, or build it with `symbayes sheet`."
        raise InputError(f"{file} is a sheet file, not a problem", mend)
    table = reader.validated(ProblemTable)
    return ProblemFile(
        path=file,
        title=table.title,
        source=table.source,
        tags=tuple(table.tags),
        statement=table.statement,
        model=table.model,
        statements=parse_model(table.model, reader.origin(("model",))),
        parts=tuple(_part(reader, part, ("part", k)) for k, part in enumerate(table.part)),
        exhibits=read_exhibits(reader, table),
        variation=None if table.variants is None else read_variation(reader, table.variants),
        text=text,
        place=reader.key_place(("statement",)),
    )


def _part(reader: Reader, table: PartTable, path: Path) -> Part:
    place = reader.key_place(path)
    if (table.ask is None) == (table.prove is None):
        cause = "has neither ask nor prove" if table.ask is None else "has both ask and prove"
        mend = 'Give each part one question, such as ask = "P(A | B)".'
        raise InputError(f"this part {cause}", mend, place)
    settings = reader.settings(table.set, path)
    ask, prove, expect = (
        None if value is None else reader.entry(value, (*path, key))
        for key, value in [("ask", table.ask), ("prove", table.prove), ("expect", table.expect)]
    )
    marks = None if table.marks is None else Fraction(table.marks)
    return Part(table.prompt, marks, ask, prove, expect, settings, place, table.space)
