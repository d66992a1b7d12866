"""Marking a class: the parts that it was set, and the result that each student's is judged by."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from os import PathLike
from pathlib import Path

from symbayes.api.checking import judge_of, solved
from symbayes.api.model import placed
from symbayes.api.problem import Problem
from symbayes.api.selection import Selection, select
from symbayes.api.variants import variant as variant_of
from symbayes.core.errors import Failed, InputError, SymbayesError, naming
from symbayes.core.output import require_writable, save
from symbayes.core.watch import piece
from symbayes.grade.judge import Judge
from symbayes.marking import reports
from symbayes.marking.columns import Layout, Wanted, find_layout
from symbayes.marking.marks import Judges, Marks, Progress, Task, mark_rows
from symbayes.marking.tables import openpyxl, read_rows

File = str | PathLike[str]


def mark(
    problems: Problem | File | Sequence[Problem | File],
    responses: File,
    output: File | None = None,
    *,
    seed: int | None = None,
    students: Sequence[str] = (),
    answers: Sequence[str] = (),
    variant: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
    failed: Failed | None = None,
) -> Marks:
    """Mark a CSV or xlsx file of responses, and write the marks to `output` if it is given.

    `problems` can include sheet files, whose choice and order of parts are followed.
    `students`, `answers` (one for each part, in order) and `variant` name columns; what is not
    named is found from the headings. `progress` is called with the rows done, and their number.
    A part with no result stops the run, unless `failed` is given: it is then told of each, and
    their answers are left to a person.
    """
    found = select(problems, failed=failed)
    if found.errors:  # with a file's parts unknown, no column can be trusted to be the right one
        raise found.errors[0]
    inputs = [Path(responses), *found.inputs]
    target = None if output is None else _target(output, inputs)
    tasks = _tasks(found)
    askable = [task for task in tasks if task.ask]
    rows, notes = read_rows(Path(responses), sheet, encoding)
    layout = find_layout(rows, [len(tasks), len(askable)], Wanted(students, answers, variant))
    if not any(item.problem.has_variants for item in found.items):
        layout = replace(layout, variant=None)
    seed, remarks = _seed(seed, found, layout)
    judges = _judges(found, seed)
    chosen = tasks if len(layout.answers) == len(tasks) else askable
    answered = [t for t, k in zip(chosen, layout.answers, strict=True) if t.ask and k is not None]
    _require_results(answered, judges, None if layout.variant is None else 1, failed)
    marks = mark_rows(rows, layout, chosen, judges, progress)
    marks = replace(marks, notes=(*notes, *remarks, *marks.notes))
    if target is not None:
        is_csv = target.suffix.lower() == ".csv"
        save({target: reports.as_csv(marks) if is_csv else reports.as_xlsx(marks)}, inputs)
    return marks


def _target(output: File, inputs: Iterable[Path]) -> Path:
    path = Path(output)
    if path.suffix.lower() not in reports.SUFFIXES:
        raise InputError(f"{path} does not end in {' or '.join(reports.SUFFIXES)}")
    if path.suffix.lower() == ".xlsx":
        openpyxl()
    require_writable(path, inputs)
    return path


def _tasks(found: Selection) -> list[Task]:
    """The chosen parts, numbered as the sheet shows them."""
    tasks: list[Task] = []
    for number, item in enumerate(found.items, found.settings.get("start", 1)):
        for shown, part in enumerate((item.problem.parts[k - 1] for k in item.parts), 1):
            name = f"part {shown}" if len(found.items) == 1 else f"part {number}.{shown}"
            worth = Fraction(1) if part.marks is None else part.marks
            tasks.append(Task(name, part.ask.text if part.ask else "", worth, len(tasks)))
    return tasks


def _seed(given: int | None, found: Selection, layout: Layout) -> tuple[int, list[str]]:
    """The seed of the variants, and what the marker should be told about it."""
    if not any(item.problem.has_variants for item in found.items):
        return 0, []
    seed, remarks = given, []
    if seed is None and "seed" in found.settings and "variants" in found.settings:
        seed = found.settings["seed"]
        remarks = [f"The seed is {seed}, from the sheet file."]
    if seed is not None and layout.variant is None:
        mend = "Name it with --variant COLUMN."
        raise InputError("no column says which variant each student had", mend)
    if seed is None and layout.variant is not None:
        mend = "Give the --seed that the sheets were made with: 0, if they were given none."
        raise InputError("the students had variants, but there is no seed", mend)
    if seed is None:
        return 0, ["With no --seed, the answers are judged by the problem's own numbers."]
    return seed, remarks


def _require_results(
    tasks: Sequence[Task], judges: Judges, number: int | None, failed: Failed | None
) -> None:
    errors = []
    for task in tasks:
        try:
            judges(task, number)
        except SymbayesError as error:
            if failed is None:
                raise
            errors.append(error)
            failed(error)
    if errors and len(errors) == len(tasks):
        raise errors[0]


def _judges(found: Selection, seed: int) -> Judges:
    """Each part of each variant is solved once, or fails once."""
    places = [(p, number - 1) for p, item in enumerate(found.items) for number in item.parts]

    @cache
    def version(p: int, number: int | None) -> Problem:
        problem = found.items[p].problem
        return problem if number is None else variant_of(problem, seed, number)

    @cache
    def outcome(p: int, k: int, number: int | None) -> Judge | SymbayesError:
        try:
            with placed(found.items[p].problem.parts[k].place), piece((p, k, number)):
                problem = version(p, number)
                return judge_of(solved(problem, problem.parts[k]))
        except Exception as error:
            return naming(found.items[p].problem.file.path, error)

    def judges(task: Task, number: int | None) -> Judge:
        p, k = places[task.position]
        judge = outcome(p, k, number if found.items[p].problem.has_variants else None)
        if isinstance(judge, SymbayesError):
            raise judge.with_traceback(None)
        return judge

    return judges
