"""The fixed words of an exported question, and how its text is known again in a report.

Quizzes that have been sat are read by these words, so they are a stored format.
"""

from __future__ import annotations

import html
import re
from unicodedata import normalize

from symbayes.classroom.marking.targets import INSTRUCTION

Numerals = tuple[str, ...]
EARLIER_PARTS = "Earlier parts asked:"
OWN_NUMBERS = "This question has its own numbers, which may differ from those of earlier parts."
NO_BOX = "This part is not answered in the quiz."
_PART = re.compile(r"Part (?:\([a-z]+\)|\d+\.\d+), [\d./]+ marks?\.", re.IGNORECASE)
_REMARK = re.compile("|".join(map(re.escape, (EARLIER_PARTS, OWN_NUMBERS, NO_BOX))))
_RULE = re.compile("--+")


def part_heading(label: str, marks: str) -> str:
    """What begins each part of a question that holds several."""
    return f"Part {label}, {marks} mark{'s' * (marks != '1')}."


def fingerprint(text: str) -> str:
    """What is left of a question's own words, whichever platform has turned them into plain text.

    Canvas drops tags and entities, and joins what was either side. Moodle puts bold in capitals,
    and writes emphasis, lists and rules as _, * and -----.
    """
    text = normalize("NFC", " ".join(text.split()))
    for fixed in (_PART, INSTRUCTION, _REMARK, _RULE):
        text = fixed.sub("", text)
    return "".join(re.findall(r"[^\W_]|[-+.,/%{}]", text.casefold()))


def fingerprint_of_html(source: str) -> str:
    return fingerprint(html.unescape(re.sub(r"<[^<>]*>", "", source)))


def numerals(fingerprint: str) -> Numerals:
    return tuple(re.findall(r"-?(?:frac\{)?\d+(?:\.\d+)?%?", fingerprint))


def instructions(text: str) -> list[re.Match[str] | None]:
    """How each part in a question was to be answered; None for a part that had no box."""
    first, *parts = _PART.split(" ".join(text.split()))
    return [INSTRUCTION.search(part) for part in parts or [first]]
