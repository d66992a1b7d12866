"""The marks of a class. An answer that cannot be judged gets no mark, and goes to a person."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from unicodedata import normalize

from symbayes.classroom.marking import targets
from symbayes.classroom.marking.columns import Arrangement
from symbayes.classroom.marking.exports import is_blank
from symbayes.classroom.marking.paper import Paper, Task, Variant
from symbayes.classroom.marking.responses import Response
from symbayes.grading.judge import Judge
from symbayes.kernel.errors import SymbayesError
from symbayes.runtime.failures import explained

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
_GUARDED = re.compile(r"^'(?=[-=+@])")  # Moodle's guard against formulas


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


Progress = Callable[[int, int], None]
Responses = Mapping[Task, Response]  # of one row, for each task that is marked


def mark_rows(
    layout: Arrangement, rows: Sequence[Responses], paper: Paper, progress: Progress | None = None
) -> Marks:
    """`rows` are the responses in each row of the layout's body."""
    header, tasks = layout.header, tuple(rows[0])
    platform = layout.export.platform if layout.export else None
    if layout.variant is not None and paper.count is None:
        rows = _with_unproven_variants(rows, paper)
    scripts = []
    for done, (row, responses) in enumerate(zip(layout.body, rows, strict=True)):
        if progress:
            progress(done, len(rows))
        answers = tuple(_marked(responses[task], task, paper, platform) for task in tasks)
        student = tuple(normalize("NFC", " ".join(row[k].text.split())) for k in layout.students)
        variant = _variants(responses) if layout.variant is None else row[layout.variant].text
        scripts.append(Script(row.number, student, variant.strip(), answers))
    if progress:
        progress(len(rows), len(rows))
    return Marks(
        tuple(header[k].text.strip() or "student" for k in layout.students),
        tasks,
        tuple(_source(layout, {row[task].column for row in rows}) for task in tasks),
        tuple(scripts),
        tuple(_repeats(scripts)),
    )


def _source(layout: Arrangement, columns: set[int | None]) -> str:
    """The heading of a task's column; where it has several, their numbers."""
    found = sorted(k for k in columns if k is not None)
    if len(found) == 1:
        return " ".join(layout.header[found[0]].text.split())
    return ", ".join(str(k + 1) for k in found)


def _variants(responses: Responses) -> str:
    """The variant that a quiz drew for a student; for each part, if they differ."""
    known = {task.name: x.variants[0] for task, x in responses.items() if len(x.variants) == 1}
    numbers = {name: number for name, number in known.items() if number is not None}
    if len(set(numbers.values())) == 1:
        return str(min(numbers.values()))
    return "; ".join(f"{name}: {number}" for name, number in numbers.items())


def _with_unproven_variants(rows: Sequence[Responses], paper: Paper) -> list[Responses]:
    """Where it is not said how many variants were made, the class's answers show it.

    An answer that is right for variant k, and not for the first, shows that 1 to k were made.
    """

    def shows(task: Task, response: Response) -> bool:
        as_first = replace(response, variants=(1,))
        own, first = (_marked(x, task, paper, None).verdict for x in (response, as_first))
        return own in ("exact", "rounded") and first == "wrong"

    given = [(x.variants[0] or 0, task, x) for row in rows for task, x in row.items()]
    given.sort(key=lambda each: -each[0])
    made = next((number for number, task, x in given if number > 1 and shows(task, x)), 1)

    def doubted(response: Response) -> Response:
        if (number := response.variants[0] or 0) <= made:
            return response
        doubt = f"No answer shows that a variant {number} was made. Say how many, with --variants."
        return replace(response, doubt=doubt)

    return [{task: doubted(response) for task, response in row.items()} for row in rows]


def _repeats(scripts: Sequence[Script]) -> list[str]:
    rows: dict[str, list[str]] = {}
    for script in scripts:
        rows.setdefault(script.name, []).append(str(script.row))
    repeated = [f"{n} (rows {', '.join(r[:5])})" for n, r in rows.items() if n and len(r) > 1]
    if not repeated:
        return []
    more = f" and {len(repeated) - 5} more" if len(repeated) > 5 else ""
    return [f"Each row is marked, but these have several: {'; '.join(repeated[:5])}{more}."]


def _marked(response: Response, task: Task, paper: Paper, platform: str | None) -> Marked:
    typed = _GUARDED.sub("", response.cell.text.strip())
    if response.fault:
        return Marked(typed, "unreadable", None, response.fault)
    if is_blank(typed):
        return Marked(typed, BLANK, Fraction(0), "No answer was given.")
    if response.cell.kind == "date" or _DATE.fullmatch(typed):
        feedback = (
            "A spreadsheet seems to have turned this into a date or a time: see the original."
        )
        return Marked(typed, "unreadable", None, feedback)
    found = []
    for variant in response.variants:
        marked = _judged(typed, response, task, variant, paper)
        if marked.verdict == "wrong" and platform in ("Moodle", "Canvas"):
            marked = _as_the_quiz_asked(marked, response, task, variant, paper, platform)
        found.append(marked)
    if len({marked.verdict == "wrong" for marked in found}) > 1:
        return _undecided(found[0], "The question fits several variants, whose answers differ.")
    if found[0].verdict == "wrong" and response.doubt:
        return _undecided(found[0], response.doubt)
    return found[0]


def _undecided(marked: Marked, why: str) -> Marked:
    return Marked(marked.answer, "undecided", None, why, marked.read_as)


def _judged(typed: str, response: Response, task: Task, variant: Variant, paper: Paper) -> Marked:
    try:
        judge = paper.judge(task, variant)
    except SymbayesError as error:
        return Marked(typed, "undecided", None, f"There is no result to judge by: {error.cause}.")
    try:
        verdict = judge(typed)
    except Exception as error:  # one answer does not lose the marks of the class
        return Marked(typed, "undecided", None, f"This was not judged: {explained(error).cause}.")
    mark = task.marks if verdict.is_right else Fraction(0) if verdict.verdict == "wrong" else None
    marked = Marked(
        typed, verdict.verdict, mark, verdict.message, verdict.read_as_text, verdict.mistakes
    )
    if response.cell.kind == "number" and verdict.verdict == "wrong" and _lost_zero(typed, judge):
        why = "This is right if it ended in a zero, which the spreadsheet would have dropped."
        return _undecided(marked, why)
    return marked


def _as_the_quiz_asked(
    wrong: Marked, response: Response, task: Task, variant: Variant, paper: Paper, platform: str
) -> Marked:
    """A quiz accepts a little more than a right rounding, and may have asked for a logarithm."""
    if (number := paper.number(task, variant)) is None:
        return wrong
    is_canvas = platform == "Canvas"
    try:
        if response.instruction:
            target = targets.instructed(number, response.instruction)
        else:
            target = targets.target(number, targets.QUIZ_DIGITS, is_canvas=is_canvas)
    except targets.Ungradable:
        return wrong
    if not target.accepts(wrong.answer, is_canvas=is_canvas):
        key = response.key if response.instruction else ""
        if targets.numeral(key) is None or target.accepts(key, is_canvas=is_canvas):
            return wrong
        return _undecided(wrong, f"The quiz had another right answer, {key}.")
    if not (response.instruction or target.is_log):
        why = "This is not rightly rounded, but a quiz that symbayes wrote would accept it."
        return _undecided(wrong, why)
    what = "The logarithm is right" if target.is_log else "This is right"
    feedback = f"{what}, to the precision that the quiz asked for."
    return Marked(wrong.answer, "rounded", task.marks, feedback, wrong.read_as)


def _lost_zero(typed: str, judge: Judge) -> bool:
    found = re.fullmatch(r"(-?\d+)(\.\d+)?(e.*|%)?", typed)
    return found is not None and judge(f"{found[1]}{found[2] or '.'}0{found[3] or ''}").is_right
