"""Marks as a table for each student, and as a summary for the grader."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from symbayes.classroom.marking.marks import BLANK, Marks
from symbayes.classroom.marking.tables import openpyxl
from symbayes.printing.text import printable

Entry = str | int | Decimal
VERDICTS = ("exact", "rounded", "wrong", BLANK, "unreadable", "undecided")
SUFFIXES = (".csv", ".xlsx")
_EACH = ("answer", "read as", "verdict", "mark", "mistakes", "feedback")
_COMMONEST = 3
_LONGEST_CELL = 32_767
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _number(mark: Fraction) -> Entry:
    return mark.numerator if mark.denominator == 1 else Decimal(mark.numerator) / mark.denominator


def table(marks: Marks) -> Iterator[list[Entry]]:
    varies = any(script.variant for script in marks.scripts)
    each = [f"{task.name} {word}" for task in marks.tasks for word in _EACH]
    yield [*marks.headings, *["variant"] * varies, "row", "total", "out of", "to review", *each]
    most = _number(sum((task.marks for task in marks.tasks), Fraction(0)))
    for script in marks.scripts:
        pairs = zip(marks.tasks, script.answers, strict=True)
        waiting = ", ".join(task.name for task, marked in pairs if marked.mark is None)
        row: list[Entry] = [*script.student, *[script.variant] * varies, script.row]
        is_marked = any(marked.mark is not None for marked in script.answers)
        row += [_number(script.total) if is_marked else "", most, waiting]
        for marked in script.answers:
            mark = "" if marked.mark is None else _number(marked.mark)
            row += [marked.answer, marked.read_as, marked.verdict, mark]
            row += [" ".join(marked.mistakes), marked.feedback]
        yield row


def _commonest(counts: Counter[str]) -> str:
    return ", ".join(f"{printable(k)[:40]} ({n})" for k, n in counts.most_common(_COMMONEST))


def _unexplained(marks: Marks, task: int) -> Counter[str]:
    """The wrong answers that several students gave, and that no known mistake explains."""
    answers = (script.answers[task] for script in marks.scripts)
    counts = Counter(a.read_as for a in answers if a.verdict == "wrong" and not a.mistakes)
    return Counter({answer: count for answer, count in counts.items() if count > 1})


def _overview(marks: Marks) -> Iterator[list[Entry]]:
    yield ["part", "question", "column", *VERDICTS, "commonest mistakes", "other wrong answers"]
    for k, (task, column) in enumerate(zip(marks.tasks, marks.columns, strict=True)):
        verdicts = marks.verdicts(k)
        found = [_commonest(marks.mistakes(k)), _commonest(_unexplained(marks, k))]
        yield [task.name, task.ask, column, *(verdicts[kind] for kind in VERDICTS), *found]


def _review(marks: Marks) -> Iterator[list[Entry]]:
    yield ["row", "student", "part", "answer", "why"]
    for script, task, marked in marks.to_review:
        yield [script.row, script.name, task.name, marked.answer, marked.feedback]


def summary(marks: Marks, most_listed: int = 50) -> str:
    count = len(marks.scripts)
    lines = [f"Marked {count:,} row{'s' * (count != 1)}.", *marks.notes]
    for k, (task, column) in enumerate(zip(marks.tasks, marks.columns, strict=True)):
        verdicts = marks.verdicts(k)
        source = f", from the column {column[:50]}" if column else ""
        lines += ["", f"{task.name}: {task.ask}{source}"]
        lines.append("  " + ", ".join(f"{verdicts[v]} {v}" for v in VERDICTS if verdicts[v]))
        if mistakes := marks.mistakes(k):
            lines.append(f"  commonest mistakes: {_commonest(mistakes)}")
        if others := _unexplained(marks, k):
            lines.append(f"  other wrong answers: {_commonest(others)}")
    if waiting := marks.to_review:
        lines += ["", f"{len(waiting):,} left unmarked, for a person:"]
        for script, task, marked in waiting[:most_listed]:
            where = ", ".join(filter(None, [f"row {script.row}", script.name[:40], task.name]))
            lines.append(f"  {where}: {marked.answer[:40]}  ({marked.feedback})")
        if len(waiting) > most_listed:
            lines.append("  The column `to review` of the output shows the rest.")
    return "\n".join(map(printable, lines))


def as_csv(marks: Marks) -> bytes:
    """Text that a spreadsheet would run as a formula gets a ' before it."""
    out = io.StringIO(newline="")
    csv.writer(out).writerows([*map(_guarded, row)] for row in table(marks))
    return out.getvalue().encode("utf-8-sig", "replace")


def _guarded(entry: Entry) -> Entry:
    is_formula = isinstance(entry, str) and entry != "-" and entry.startswith(tuple("=+-@\t\r"))
    return f"'{entry}" if is_formula else entry


def as_xlsx(marks: Marks) -> bytes:
    module = openpyxl()
    book = module.Workbook(write_only=True)

    def cells(sheet: object, row: Sequence[Entry]) -> Iterator[object]:
        for entry in row:
            if not isinstance(entry, str) or not entry:
                yield entry if entry != "" else None
            elif (text := _NOT_XML.sub("\ufffd", entry)[:_LONGEST_CELL])[0] not in "=#":
                yield text
            else:
                cell = module.cell.WriteOnlyCell(sheet, text)
                cell.data_type = "s"
                yield cell

    for title, rows in (("marks", table), ("summary", _overview), ("to review", _review)):
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for row in rows(marks):
            sheet.append(list(cells(sheet, row)))
    book.save(out := io.BytesIO())
    return out.getvalue()
