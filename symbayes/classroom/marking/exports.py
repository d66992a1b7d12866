"""The reports of Moodle, Canvas and Microsoft Forms, known by their shape in any language."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from html.parser import HTMLParser
from itertools import count
from statistics import mode
from typing import Literal

from symbayes.classroom.marking.quiz_text import instructions
from symbayes.classroom.marking.tables import Cell, Row
from symbayes.classroom.marking.targets import numeral
from symbayes.kernel.errors import InputError

_NUMBERED = re.compile(r"(\D+?) ?(\d{1,3})(\D*)")  # Response 1, Antwort 1, 1. válasz
_NUMBER_FIRST = re.compile(r"()(\d{1,3})(\. \D+)")
_OUT_OF = re.compile(r"\D+/ ?\d+([.,]\d+)?")  # Grade/10.00
_GRADE_OF_QUESTION = re.compile(r"\D{1,8}\d+ ?/ ?\d+[.,]\d+")  # Q. 1 /1.00
_TIMES = 4  # Moodle's columns between the student and the grade: state, start, end, duration
_FIRST_BOX = re.compile(r"(?=\D{0,20}?(?:1\W{0,2})?[^\W\d])(\D{0,20}?)1(\D{0,12}?)[:：]")
_PROSE = 12  # letters, which the text of a question has and a numerical answer has not


@dataclass(frozen=True)
class Column:
    """A column of answers, and the columns beside it that say what was asked."""

    answer: int
    heading: str = ""  # the question's text, where all who answered in this column had the same
    question: int | None = None  # the text of each student's question
    key: int | None = None  # the platform's right answer
    points: int | None = None  # what the platform gave
    worth: Fraction | None = None  # the most that it gives
    drawn: int | None = None  # empty for a student who did not have this question
    boxes: int | None = None  # of a Cloze question
    is_html: bool = False

    def text(self, row: Row) -> str:
        return self.heading if self.question is None else row[self.question].text

    def right_answer(self, row: Row) -> str:
        """Without the ' that Moodle puts before a minus sign."""
        return "" if self.key is None else row[self.key].text.removeprefix("'")

    def is_drawn(self, row: Row) -> bool:
        return self.drawn is None or bool((row[self.drawn].text + row[self.answer].text).strip())

    def cell(self, row: Row) -> Cell:
        cell = row[self.answer]
        return Cell(_from_html(cell.text)) if self.is_html and cell.text[:1] == "<" else cell


@dataclass(frozen=True)
class Export:
    """`students` serve where no heading is known to name them. `counters` only number the rows."""

    platform: Literal["Moodle", "Canvas", "Forms"]
    columns: tuple[Column, ...]
    students: tuple[int, ...]
    counters: tuple[int, ...] = ()
    has_groups: bool = False  # each student drew only some of the columns
    is_ours: bool = False  # some question is worded as `symbayes sheet` words it

    @property
    def lacks_questions(self) -> bool:
        return self.platform == "Moodle" and self.columns[0].question is None


def recognised(header: Row, body: Sequence[Row]) -> Export | None:
    headings = [" ".join(cell.text.split()) for cell in header.cells]
    readers = (_moodle, _new_quizzes, _classic_quizzes, _microsoft_forms)
    export = next(filter(None, (reader(headings, body) for reader in readers)), None)
    if export is None:
        return None
    columns = export.columns
    has_groups = all(any(not column.is_drawn(row) for column in columns) for row in body)
    if not has_groups:
        columns = tuple(replace(column, drawn=None) for column in columns)
    texts = {column.text(row) for column in columns for row in body}
    is_ours = any(any(instructions(text)) for text in texts)
    return replace(export, columns=columns, has_groups=has_groups, is_ours=is_ours)


def is_blank(text: str) -> bool:
    """Moodle writes - for no answer."""
    return text.strip() in ("", "-")


def boxes(response: str) -> list[str] | None:
    """The answers in Moodle's summary of a Cloze question: `part 1: 0.3; part 2: 0.4`."""
    if not (first := _FIRST_BOX.match(response := " ".join(response.split()))):
        return None
    found, rest = [], response[first.end() :]
    for number in count(2):
        label = f"; {first[1]}{number}{first[2]}{first[0][-1]}"
        if rest.count(label) > 1:  # one of them was typed
            return None
        answer, is_more, rest = rest.partition(label)
        found.append(answer.strip())
        if not is_more:
            break
    return found


def _moodle(headings: Sequence[str], body: Sequence[Row]) -> Export | None:
    """After the grade, each question has one to three columns that bear its number."""
    grades = [k for k, heading in enumerate(headings) if _OUT_OF.fullmatch(heading)]
    grade = min(grades, default=0)
    if body and grades and any(map(_GRADE_OF_QUESTION.fullmatch, headings)):
        cause = "this is Moodle's Grades report, which holds marks and no answers"
        raise InputError(cause, "Download the Responses report, with its question text.")
    labelled = _labelled(headings)
    after = {word: ks for word, ks in labelled.items() if min(ks.values()) > grade}
    if "response" in labelled:
        roles = [labelled.get(label, {}) for label in ("question", "response", "right answer")]
    elif body and "right answer" in labelled:
        cause = "this report of Moodle's has the right answers, but not the students' responses"
        raise InputError(cause, "Download it again, with its question text and response.")
    elif grade > _TIMES and 0 < len(after) <= 3 and _are_words(after):
        roles = _roles(after, body)
    else:
        return None
    questions, responses, keys = roles
    columns = (
        Column(k, question=questions.get(n), key=keys.get(n), boxes=_count_boxes(k, body))
        for n, k in sorted(responses.items())
    )
    first = min(k for each in roles for k in each.values())
    return Export("Moodle", tuple(columns), tuple(range(min(grade - _TIMES, first))))


def _labelled(headings: Sequence[str]) -> dict[str, dict[int, int]]:
    """The column of each label, such as Response, by the question's number."""
    labelled: dict[str, dict[int, int]] = {}
    for k, heading in enumerate(headings):
        found = _NUMBERED.fullmatch(heading) or _NUMBER_FIRST.fullmatch(heading)
        if found:
            labelled.setdefault((found[1] + found[3]).casefold(), {})[int(found[2])] = k
    return labelled


def _are_words(labelled: dict[str, dict[int, int]]) -> bool:
    """Not a table's own Q1 and Q2, nor a row of answers such as x/2 and ln 3."""
    return all(len(label) > 1 and 1 in numbers for label, numbers in labelled.items())


def _roles(labelled: dict[str, dict[int, int]], body: Sequence[Row]) -> list[dict[int, int]]:
    """The question, the response and the right answer come in that order; two may be left out."""
    columns = list(labelled.values())
    if len(columns) != 2:
        return columns if len(columns) == 3 else [{}, columns[0], {}]
    first, second = (
        [row[k].text for k in each.values() for row in body if not is_blank(row[k].text)]
        for each in columns
    )
    is_prose = all(sum(map(str.isalpha, x)) >= _PROSE and not boxes(x) for x in first)
    shorter, longer = labelled  # as in Antwort and Richtige Antwort
    is_question = is_prose and first and second and shorter not in longer
    return [*columns, {}] if is_question else [{}, *columns]


def _count_boxes(column: int, body: Sequence[Row]) -> int | None:
    filled = [boxes(row[column].text) for row in body if not is_blank(row[column].text)]
    counts = [len(each) for each in filled if each]
    return mode(counts) if 2 * len(counts) > len(filled) else None


def _classic_quizzes(headings: Sequence[str], body: Sequence[Row]) -> Export | None:
    """`1041: the question`, and then a column of points that is headed by their maximum."""
    columns = []
    for k, (heading, after) in enumerate(zip(headings, [*headings[1:], ""], strict=True)):
        found, worth = re.fullmatch(r"(\d+): (.*[^\W\d].*)", heading), numeral(after)
        if found and worth is not None:
            column = Column(k, found[2], points=k + 1, worth=Fraction(worth), drawn=k + 1)
            is_only_text = not worth and body and not any(row[k].text.strip() for row in body)
            columns += [] if is_only_text else [column]
        elif found and len(found[1]) > 2:  # its points have been deleted
            columns.append(Column(k, found[2]))
    if not columns:
        return None
    return Export("Canvas", tuple(columns), tuple(range(min(columns[0].answer, 2))))


def _new_quizzes(headings: Sequence[str], body: Sequence[Row]) -> Export | None:
    """`ItemID`, `ItemType`, the question, `EarnedPoints` and `Status`, for each question."""
    plain = [re.sub(r"\W", "", heading.casefold()) for heading in headings]
    columns = []
    for k in range(2, len(headings)):
        if plain[k - 2 : k] == ["itemid", "itemtype"]:
            is_one_item = len({row[k - 2].text.strip() for row in body} - {""}) <= 1
            heading = _from_html(headings[k]) if headings[k][:1] == "<" else headings[k]
            columns.append(
                Column(k, heading if is_one_item else "", points=k + 1, drawn=k - 2, is_html=True)
            )
    return Export("Canvas", tuple(columns), (0, 1)) if columns else None


def _microsoft_forms(headings: Sequence[str], body: Sequence[Row]) -> Export | None:
    """Each question is followed by `Points - the question` and `Feedback - the question`."""
    about = ["".join(re.split(" [-–] ", heading, maxsplit=1)[1:]) for heading in headings]
    columns = tuple(
        Column(k) for k, x in enumerate(headings) if x and about[k + 1 : k + 3] == [x, x]
    )
    if not columns:
        return None
    if columns[0].answer < 5:  # its ID, start, end, email and name are not all there
        return Export("Forms", columns, ())
    return Export("Forms", columns, (3, 4), counters=(0,))


class _Essay(HTMLParser):
    """What was typed in a rich text box. A formula is an image that carries its LaTeX."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            self.text += dict(attrs).get("data-equation-content") or " [an image] "
        else:
            self.text += {"sup": "^(", "sub": "_", "br": "\n"}.get(tag, "")

    def handle_endtag(self, tag: str) -> None:
        self.text += {"sup": ")", "p": "\n", "div": "\n", "li": "\n", "td": ", "}.get(tag, "")

    def handle_data(self, data: str) -> None:
        self.text += data


def _from_html(source: str) -> str:
    essay = _Essay()
    essay.feed(source)
    essay.close()
    return essay.text.strip()
