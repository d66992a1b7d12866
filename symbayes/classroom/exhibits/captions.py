"""The caption of a table or a figure: its author's, or else one that says what it shows."""

from __future__ import annotations

from symbayes.api.model import Model
from symbayes.classroom.exhibits.plots import question
from symbayes.kernel.terms import Name, Term, call, head
from symbayes.language.problems.exhibits import Exhibit
from symbayes.pages.formats.writer import PageWriter
from symbayes.pages.page import Cell, separated
from symbayes.pages.prose.blocks import in_plain_words
from symbayes.pages.prose.read import as_cell, as_spans

_MOST_NAMED = 3  # questions


def caption(model: Model, exhibit: Exhibit, writer: PageWriter) -> tuple[str, str]:
    """As it is set, and in plain words for those who cannot see a figure."""
    words = as_cell(exhibit.caption) or _usual(model, exhibit)
    shown = writer.run(as_spans(exhibit.caption) or words)
    return shown, writer.words(in_plain_words(words))


def _usual(model: Model, exhibit: Exhibit) -> Cell:
    if exhibit.population:
        return (f"Of {exhibit.population:,} {exhibit.noun or 'cases'}, the numbers to expect.",)
    if exhibit.kind == "tree":
        return ("The probability of each branch.",)
    if exhibit.kind == "posterior":
        return ("The posterior." if exhibit.prior is False else "The prior and the posterior.",)
    subject = _subject(list(dict.fromkeys(question(model, series) for series in exhibit.series)))
    if exhibit.over is not None:
        subject += (" against " if exhibit.kind == "curve" else " for each ", Name(exhibit.over))
    shared = [
        call("eq", Name(name), value.term)
        for name, value in exhibit.settings.items()
        if all(series.settings[name].term == value.term for series in exhibit.series)
    ]
    return (*subject, *[", where "] * bool(shared), *separated(shared, ", "), ".")


def _subject(asked: list[Term]) -> Cell:
    *others, last = asked
    is_distribution = all(head(term) == "Dist" for term in asked)
    if len(asked) > _MOST_NAMED:
        return ("The distributions" if is_distribution else "The value of each quantity",)
    noun = "The distribution{} " if is_distribution else "The value{} of "
    listed = (*separated(others, ", "), " and ", last) if others else (last,)
    return (noun.format("s" * bool(others)), *listed)
