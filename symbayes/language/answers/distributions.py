"""A distribution as people write it: a family in words, and the clause that gives a support."""

from __future__ import annotations

import re

from symbayes.language.answers.context import AnswerContext
from symbayes.language.answers.functions import family_called
from symbayes.language.answers.items import outermost

_IN_WORDS = re.compile(
    r"(?<![^=~ ])(?:an? )?([A-Za-z]+)(?: distribution| distributed| density)?,? "
    r"(with|on|over|between) (.+)"
)
_PARAMETER = re.compile(
    r"(?:(?:an? )?([^\W\d][\w ]*?(?:\^\(?2\)?)?)(?: parameter)?(?: of | ?= ?| ))?(.+)"
)
_TWO_WORDS = re.compile(
    r"\b(inv(?:erse)?|neg(?:ative)?|beta|chi|log|student'?s?)[- ]"
    r"(gamma|bin(?:om(?:ial)?)?|prime|sq(?:uared?)?|normal|t)\b",
    re.IGNORECASE,
)
_SQUARED_SPREAD = re.compile(r"(?:σ|sigma)\^\(?2\)? ?=")
_BRACKETED_ENDS = re.compile(r"\b(U|[Uu]nif(?:orm)?) ?(?:[(\[]([^()\[\]{}]+)[)\]]|(\{.*\}))$")

_ELSEWHERE = re.compile(
    r"[,;]? \(?(?:and )?(?:is )?(?:0|zero),? (?:otherwise|elsewhere|else)\)?$", re.IGNORECASE
)
_JOINT = r"[,;]? (?:for(?: all)?|where|when|with|on|if) |[,;] ?"
_NEXT_PIECE = re.compile(r"(?:[,;] (?:and )?| and )(?=[^,;<>≤≥]+ (?:for|if|when|on) )")
_INDICATOR = re.compile(r"(.+?)(?: ?\*? ?(?<![\w.^])[I1]_?| )[({]([^(){}]*[<>≤≥][^(){}]*)[)}]")
_INEQUALITIES = re.compile(r"(?:[^,;<>≤≥=]+[<>≤≥]=? ?){1,3}[^,;<>≤≥=]+")
_MEMBER = re.compile(r"(?:([^\W\d]\w*) ?(?:∈| in ) ?)?([(\[].+[,;].+[)\]]|\{.+\})")
_ONE_VALUE = re.compile(r"([^\W\d]\w*) ?= ?-?\d+")
_LISTED = re.compile(r"([^\W\d]\w*) ?= ?([^=]*(?:,|\.\.)[^=]*)")


def as_call(text: str) -> str:
    """`Gamma with shape 7 and rate 4` and `U[2, 4]`, in the form `Family(a, b)`."""
    text = _TWO_WORDS.sub(r"\1\2", re.sub(r"(?:χ|chi)\^\(?2\)? ?(?=\()", "ChiSquared", text))
    text = re.sub(r"^an? (?=[A-Z][a-z]+\()", "", text)
    if (found := _IN_WORDS.search(text)) and family_called(found[1]):
        before, family = text[: found.start()], found[1]
        if found[2] in ("on", "over"):
            text = f"{before}{family}{found[3].removeprefix('the interval ')}"
        else:
            given = re.split(r",? and |, ", re.sub(r"^parameters? ", "", found[3]))
            text = f"{before}{family}({'; '.join(map(_argument, given))})"
    text = _BRACKETED_ENDS.sub(lambda ends: f"Uniform({ends[2] or _spaced(ends[3])})", text)
    return _SQUARED_SPREAD.sub("var =", text)


def _argument(words: str) -> str:
    found = _PARAMETER.fullmatch(words.replace("standard deviation", "sd"))
    return f"{found[1]} = {found[2]}" if found and found[1] else words


def in_pieces(text: str, context: AnswerContext, *, elsewhere: str = "0") -> str:
    """`f for x > 2` and its kin, as `f if x > 2 else 0`. It is `elsewhere` that goes unsaid."""
    stated = _ELSEWHERE.sub("", text)
    if " else " in stated:
        return text
    pieces = _NEXT_PIECE.split(stated)
    cases = [_case(piece, context) for piece in pieces]
    if None in cases:
        cases = [_case(stated, context)]
    last = elsewhere if stated == text else "0"
    return text if None in cases else " else ".join([*filter(None, cases), last])


def _case(text: str, context: AnswerContext) -> str | None:
    """One piece of a density, in the form `f if event`."""
    for joint in outermost(_JOINT, text):
        if event := _event(text[joint.end() :], context):
            return f"{text[: joint.start()]} if {event}"
    if (found := _INDICATOR.fullmatch(text)) and (event := _event(found[2], context)):
        return f"{found[1]} if {event}"
    return None


def _event(clause: str, context: AnswerContext) -> str | None:
    clause = clause.replace("…", "...").strip()
    if all(map(_INEQUALITIES.fullmatch, parts := re.split(r",? and |, ", clause))):
        return " and ".join(parts)
    if (one := _ONE_VALUE.fullmatch(clause)) and {one[1], one[1].swapcase()} & context.arguments:
        return clause
    if listed := _LISTED.fullmatch(clause):
        return f"{listed[1]} in {_spaced('{' + listed[2] + '}')}"
    if (member := _MEMBER.fullmatch(clause)) and (name := member[1] or context.variable):
        return f"{name} in {_spaced(member[2])}"
    return None


def _spaced(members: str) -> str:
    """A set whose commas are not taken for decimal commas, and whose dots lead somewhere."""
    if ";" not in members:
        members = re.sub(r" ?, ?", "; ", members)
    members = re.sub(r";? ?\.\.\.;? ?(?=[^}])", "; ...; ", members)
    return re.sub(r";? ?\.\.\.\}$", "; ...; inf}", members)
