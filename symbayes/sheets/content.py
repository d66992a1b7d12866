"""One problem, solved and written out for a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from symbayes.api import problem as api
from symbayes.api.constants import as_settings, defined, fixed
from symbayes.api.model import placed
from symbayes.api.pages import DIGITS
from symbayes.api.proof import Proof
from symbayes.api.result import Result
from symbayes.core.errors import InputError
from symbayes.core.terms import Apply, Name, Term, Var, call, head
from symbayes.explain import grids
from symbayes.explain.narrate import Detail
from symbayes.model.scope import Scope
from symbayes.model.vocabulary import has_question
from symbayes.problems.exhibits import Exhibit
from symbayes.problems.file import Part, ProblemFile
from symbayes.problems.sheet import points
from symbayes.render.background import with_background
from symbayes.render.page import (
    Block,
    Equations,
    Inline,
    Line,
    Page,
    Paragraph,
    Prose,
    decimals,
    lines_of,
    separated,
)
from symbayes.render.text import text
from symbayes.render.writer import Writer
from symbayes.sheets import document
from symbayes.sheets.exhibits import figures
from symbayes.sheets.exhibits.captions import caption
from symbayes.sheets.exhibits.tables import table
from symbayes.sheets.formats import FORMATS

_LONG_ANSWER = 70  # characters of an exact value that a key gives only as a decimal
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"))
LONG_MODEL = 30  # lines; worked solutions show only the ends of a longer one
_COMMENT = re.compile(r'("[^"\n]*")|[ \t]*#.*')


@dataclass(frozen=True)
class Layout:
    """How one problem is to be written. `parts` count from 1, and `room` is in ems."""

    suffix: str
    show: document.Show
    number: int
    parts: tuple[int, ...]
    numbering: str
    detail: Detail
    digits: int | None
    background: str
    space: str
    room: float
    tables_before: int = 0
    figures_before: int = 0
    style: Mapping[str, Any] = field(default_factory=dict)
    restyle: figures.Restyle | None = None

    def label(self, position: int) -> str:
        """What a part is called, where the problem has several."""
        if len(self.parts) == 1:
            return ""
        if self.numbering == "1.1":
            return f"{self.number}.{position}"
        return f"({_roman(position) if self.numbering == '1i' else _letters(position)})"


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(ord("a") + (number - 1) % 26) if number else ""


def _roman(number: int) -> str:
    size, letters = next((pair for pair in _ROMAN if pair[0] <= number), (1, "i"))
    return letters + _roman(number - size) if number else ""


def solved(problem: api.Problem, part: Part) -> Result | Proof:
    """A failing `expect`, or a false identity, stops the sheet."""
    result = problem.solve_part(part)
    if (error := api.failure(part, result)) is not None:
        raise error
    return result


def verified(problem: api.Problem, layout: Layout) -> None:
    for number in layout.parts:
        if (part := problem.parts[number - 1]).expect is not None:
            solved(problem, part)


def _is_worded(file: ProblemFile) -> bool:
    return bool(file.statement or any(part.prompt for part in file.parts))


def statement(problem: api.Problem, writer: Writer, *, is_whole: bool = True) -> str:
    """The problem in words; with none, its model, less the comments that may hold answers."""
    file = problem.file
    with placed(file.place):
        if _is_worded(file):
            return writer.page([Prose(file.statement)])
        lines = _COMMENT.sub(lambda found: found[1] or "", file.model).splitlines()
        lines = [line for line in lines if line.strip()]
        if len(lines) > LONG_MODEL and not is_whole:
            lines[6:-4] = [f"... {len(lines) - 10:,} more lines ..."]
        return writer.verbatim(lines)


def prompt(problem: api.Problem, part: Part, background: str) -> Page:
    """The author's words, or the question itself. An identity to be proved is always shown."""
    words: list[Block] = [Prose(part.prompt)] if part.prompt else []
    if part.prove is not None:
        claim = Scope(problem.file.statements).question(part.prove.term, True, part.prove.place)
        left, right = claim.children if head(claim) == "eq" else (None, claim)
        shown: Page = (Equations((Line(left, right),)),)
        shown = with_background(shown, background) if background else shown
        return (*(words or [Paragraph(("Show that",))]), *shown)
    if words or part.ask is None:
        return tuple(words)
    question = problem.model.resolved(part.ask.term, {}, part.ask.place)[0]
    given = [call("eq", Name(name), value.term) for name, value in part.settings.items()]
    if _is_worded(problem.file):  # so the model, which defines the constants, is not shown
        given += _constants(problem, part, question)
    where = (", where ", *separated(given, ", ")) if given else ()
    return (Paragraph(("Find ", question, *where, ".")),)


def _constants(problem: api.Problem, part: Part, question: Term) -> Iterator[Apply]:
    """The values of the constants that a question names, unless they may rest on an answer."""
    if any(has_question(value.term) for value in part.settings.values()):
        return
    for name in defined(problem.file):
        if Var(name) in question.variables and name not in part.settings:
            with suppress(InputError):  # it is a function of variables
                value = fixed(problem.model, Name(name), as_settings(part.settings), part.place)
                yield call("eq", Name(name), value)


def answer(result: Result | Proof, digits: int, background: str) -> Page:
    """The result alone, for a key."""
    if isinstance(result, Proof):
        return (Paragraph(("A proof: see the worked solutions.",)),)
    goal, value = result.derivation.main.goal, result.value
    found: Block
    if head(value) == "table":
        found = grids.distribution(goal, value)
    else:
        boxed = [x for block in result.page("brief", digits) for x in lines_of(block) if x.boxed]
        last = boxed[-1] if boxed else Line(goal, value)
        left = last.left if head(goal) == "Dist" and last.left else goal
        parts: Sequence[Inline] = [replace(last, left=left, reason="", boxed=False)]
        if last.approximately and (len(text(value)) > _LONG_ANSWER or not result.closed_form):
            parts = [goal, " ≈ ", *decimals(value, last.approximately)]
        provisos = [x for each in result.report.provisos for x in (", wherever ", each)]
        found = Paragraph((*parts, *provisos, "."))
    return with_background((found,), background) if background else (found,)


def _steps(page: Page) -> list[Page]:
    """Each paragraph with the displays that follow it. One that only ends a sentence joins on."""
    steps: list[Page] = []
    for block in page:
        first = block.parts[0] if isinstance(block, Paragraph) and block.parts else None
        goes_on = first is None or (isinstance(first, str) and first[:1].islower())
        if steps and (goes_on or (block is page[-1] and len(steps[-1]) > 1)):
            steps[-1] += (block,)
        else:
            steps.append((block,))
    return steps


def shown_exhibits(problem: api.Problem, parts: Sequence[int]) -> list[Exhibit]:
    """Those that follow the chosen parts, in the order in which they will stand."""
    return [each for part in parts for each in problem.file.exhibits if each.after == part]


def _exhibit(
    problem: api.Problem, exhibit: Exhibit, layout: Layout, writer: Writer
) -> document.Exhibit:
    digits, is_figure = layout.digits or DIGITS, exhibit.kind != "table"
    alike = [x for x in shown_exhibits(problem, layout.parts) if (x.kind != "table") == is_figure]
    number = 1 + next(k for k, each in enumerate(alike) if each is exhibit)
    with placed(exhibit.place):
        shown, plain = caption(problem.model, exhibit, writer)
        if not is_figure:
            body = writer.page([table(problem.model, exhibit, digits)])
            number += layout.tables_before
            return document.Exhibit(False, number, shown, body=body)
        with figures.styled(layout.style):
            width = min(figures.WIDTH, layout.room * 11 / 72.27)
            drawn = figures.figure(problem.model, exhibit, digits, width)
            if layout.restyle is not None:
                layout.restyle(drawn)
            images = {form: figures.saved(drawn, form) for form in FORMATS[layout.suffix].images}
        return document.Exhibit(
            True,
            number + layout.figures_before,
            shown,
            plain,
            images=images,
            width=round(drawn.get_figwidth(), 2),
        )


def written(problem: api.Problem, layout: Layout) -> document.Problem:
    """Every part is solved, even for a question sheet, but only what is to be shown is returned."""
    form, digits = FORMATS[layout.suffix], layout.digits or DIGITS
    writer, show = form.writer(layout.room), layout.show
    parts: list[document.Part] = []
    earlier: list[tuple[str, Result]] = []
    for position, number in enumerate(layout.parts, 1):
        part, label = problem.parts[number - 1], layout.label(position)
        result = solved(problem, part)
        with placed(part.place):
            asked = (
                "" if show == "answers" else writer.page(prompt(problem, part, layout.background))
            )
            pages: list[Page] = []
            if show == "answers":
                pages = [answer(result, digits, layout.background)]
            elif show == "solutions":
                told = result.following(earlier) if isinstance(result, Result) else result
                page = told.page(layout.detail, digits, layout.background)
                pages = _steps(page) if form.folds else [page]
            steps = tuple(map(writer.page, pages))
        earlier += [(f"part {label}", result)] if isinstance(result, Result) else []
        after = shown_exhibits(problem, [number]) if show == "solutions" else []
        exhibits = tuple(_exhibit(problem, each, layout, writer) for each in after)
        space = points(part.space or layout.space) if show == "questions" else 0
        parts.append(document.Part(writer.words(label), asked, part.marks, space, steps, exhibits))
    numbers = (call("eq", Name(name), value) for name, value in problem.values.items())
    return document.Problem(
        layout.number,
        writer.words(problem.file.title),
        writer.words(problem.file.source) if show == "solutions" else "",
        "" if show == "answers" else statement(problem, writer, is_whole=show == "questions"),
        writer.run(separated(numbers, ", ")) if show == "answers" else "",
        tuple(parts),
    )
