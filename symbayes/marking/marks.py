"""The marks of a class. An answer that cannot be judged gets no mark, and goes to a person."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.core.errors import InputError, SymbayesError, explained
from symbayes.grade.judge import Judge, Verdict
from symbayes.marking.columns import Layout
from symbayes.marking.tables import Cell, Row

BLANK = "blank"
_MONTH = (
    r"(?:jan|ene|f[eé][bv]|m[aä]r|mrz|a[pbv]r|ma[yi]|ju[nil]|a[ug][go]|sep|o[ck]t|nov|d[eéi][cz])"
    r"[a-zé]*\.?"
)
_DATE = re.compile(
    rf"(?:\d{{1,4}}\.?[- /]?{_MONTH}(?:[- /]\d{{2,4}})?|{_MONTH}[- /]\d{{1,4}}(?:, \d{{4}})?"
    r"|\d{1,2}([-/.])\d{1,2}\1(?:19|20)?\d\d|(?:19|20)\d\d([-/.])\d\d?\2\d\d?|\d+月\d+日"
    r"|\d+:\d\d:\d\d(?: [ap]m)?|0\d:\d\d)(?:[ t]\d+:\d\d(?::\d\d)?)?",
    re.IGNORECASE,
)
_VARIANT = re.compile(r"(?:v(?:ariant|ersion)?|no\.?|#)? ?0*([1-9]\d{0,8})(?:\.0)?", re.IGNORECASE)
_GUARDED = re.compile(r"^'(?=[-=+@])")  # Moodle's guard against formulas


@dataclass(frozen=True)
class Task:
    """A part to mark. `position` is its place among all the parts of all the problems."""

    name: str
    ask: str
    marks: Fraction
    position: int


@dataclass(frozen=True)
class Marked:
    """`verdict` is a `Verdict`'s, or `blank`. `mark` is None where a person must decide."""

    answer: str
    verdict: str
    mark: Fraction | None
    feedback: str
    read_as: str = ""
    mistakes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Script:
    """One row of the responses: who it is, and an entry for each task."""

    row: int
    student: tuple[str, ...]
    variant: str
    answers: tuple[Marked, ...]

    @property
    def name(self) -> str:
        return " ".join(filter(None, self.student))

    @property
    def total(self) -> Fraction:
        """Of the answers that have a mark."""
        return sum((each.mark for each in self.answers if each.mark), Fraction(0))


@dataclass(frozen=True)
class Marks:
    """`headings` name the entries of each script's `student`. `columns` were read for the tasks."""

    headings: tuple[str, ...]
    tasks: tuple[Task, ...]
    columns: tuple[str, ...]
    scripts: tuple[Script, ...]
    notes: tuple[str, ...] = ()

    @property
    def to_review(self) -> list[tuple[Script, Task, Marked]]:
        return [
            (script, task, marked)
            for script in self.scripts
            for task, marked in zip(self.tasks, script.answers, strict=True)
            if marked.mark is None
        ]

    def verdicts(self, task: int) -> Counter[str]:
        return Counter(script.answers[task].verdict for script in self.scripts)

    def mistakes(self, task: int) -> Counter[str]:
        return Counter(code for script in self.scripts for code in script.answers[task].mistakes)


Judges = Callable[[Task, int | None], Judge]  # for a task and the number of a variant
Progress = Callable[[int, int], None]


def mark_rows(
    rows: Sequence[Row],
    layout: Layout,
    tasks: Sequence[Task],
    judges: Judges,
    progress: Progress | None = None,
) -> Marks:
    header = layout.header
    chosen = [(t, k) for t, k in zip(tasks, layout.answers, strict=True) if k is not None]
    body = [row for row in rows if row.number > header.number]
    if not body:
        raise InputError(f"there are no responses below the header in row {header.number}")
    scripts = []
    for done, row in enumerate(body):
        if progress:
            progress(done, len(body))
        variant = "" if layout.variant is None else row[layout.variant].text.strip()
        number = _VARIANT.fullmatch(variant)
        fault = ""
        if len(row.cells) > len(header.cells):
            fault = "The row is longer than the header, so its answers may be in the wrong columns."
        elif layout.variant is not None and not number:
            fault = f"The variant must be a number from 1, but is {variant or 'missing'}."
        answers = tuple(
            _marked(row[k], task, judges, int(number[1]) if number else None, fault)
            for task, k in chosen
        )
        student = tuple(" ".join(row[k].text.split()) for k in layout.students)
        scripts.append(Script(row.number, student, variant, answers))
    if progress:
        progress(len(body), len(body))
    marks = Marks(
        tuple(header[k].text.strip() or "student" for k in layout.students),
        tuple(task for task, _ in chosen),
        tuple(header[k].text.strip() for _, k in chosen),
        tuple(scripts),
    )
    above = [str(row.number) for row in rows if row.number < header.number]
    notes = [f"Above the header, and not marked: row {', '.join(above)}."] if above else []
    return replace(marks, notes=(*notes, *_repeats(scripts)))


def _repeats(scripts: Sequence[Script]) -> list[str]:
    rows: dict[str, list[str]] = {}
    for script in scripts:
        rows.setdefault(script.name, []).append(str(script.row))
    repeated = [f"{n} (rows {', '.join(r[:5])})" for n, r in rows.items() if n and len(r) > 1]
    if not repeated:
        return []
    more = f" and {len(repeated) - 5} more" if len(repeated) > 5 else ""
    return [f"Each row is marked, but these have several: {'; '.join(repeated[:5])}{more}."]


def _marked(cell: Cell, task: Task, judges: Judges, variant: int | None, fault: str) -> Marked:
    typed = _GUARDED.sub("", cell.text.strip())
    if fault and (typed or "longer" in fault):
        return Marked(typed, "unreadable", None, fault)
    if typed in ("", "-"):
        return Marked(typed, BLANK, Fraction(0), "No answer was given.")
    if cell.kind == "date" or _DATE.fullmatch(typed):
        feedback = (
            "A spreadsheet seems to have turned this into a date or a time: see the original."
        )
        return Marked(typed, "unreadable", None, feedback)
    try:
        judge = judges(task, variant)
    except SymbayesError as error:
        return Marked(typed, "undecided", None, f"There is no result to judge by: {error.cause}.")
    try:
        verdict = judge(typed)
    except Exception as error:  # one answer does not lose the marks of the class
        return Marked(typed, "undecided", None, f"This was not judged: {explained(error).cause}.")
    if cell.kind == "number" and verdict.verdict == "wrong" and _lost_zero(typed, judge):
        feedback = "This is right if it ended in a zero, which the spreadsheet would have dropped."
        verdict = Verdict("undecided", verdict.read_as, False, feedback, (), verdict.read_as_text)
    mark = task.marks if verdict.is_right else Fraction(0) if verdict.verdict == "wrong" else None
    return Marked(
        typed, verdict.verdict, mark, verdict.message, verdict.read_as_text, verdict.mistakes
    )


def _lost_zero(typed: str, judge: Judge) -> bool:
    found = re.fullmatch(r"(-?\d+)(\.\d+)?(e.*|%)?", typed)
    return found is not None and judge(f"{found[1]}{found[2] or '.'}0{found[3] or ''}").is_right
